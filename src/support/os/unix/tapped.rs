//! The process behind the stdio tap, which must live and die as if the host had started it.

use std::{
    fs::File,
    io::{self, PipeReader, PipeWriter, Read},
    os::fd::AsFd,
    process::{ExitStatus, Stdio},
};

use nix::{
    poll::{PollFd, PollFlags, PollTimeout, poll},
    sys::signal::kill,
};
use tokio::process::{Child, Command};

use super::{
    ForwardedSignal,
    process::{pid_of, spawn_as_hosts_do},
};
use crate::support::os::TappedPipes;

/// The most that a pipe holds, and so the most that a server can have written and left unread when it exits.
const MAX_PIPE_BYTES: usize = 1 << 20;

/// It stays in our process group, which is where the host would have put it. Its children are left alone.
pub struct TappedProcess {
    child: Child,
    /// Closed to wake the readers of both [`OutputPipe`]s.
    release: Option<PipeWriter>,
}

impl TappedProcess {
    pub fn spawn(mut command: Command) -> io::Result<(Self, TappedPipes)> {
        die_with_us(&mut command);
        let mut child = spawn_as_hosts_do(command)?;
        let (Some(stdin), Some(stdout), Some(stderr)) = (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err(io::ErrorKind::BrokenPipe.into());
        };
        let (released, release) = io::pipe()?;
        let pipes = TappedPipes {
            stdin: stdin.into_owned_fd()?.into(),
            stdout: OutputPipe::new(stdout.into_owned_fd()?.into(), released.try_clone()?),
            stderr: OutputPipe::new(stderr.into_owned_fd()?.into(), released),
        };
        Ok((Self { child, release: Some(release) }, pipes))
    }

    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        self.child.wait().await
    }

    pub fn forward(&mut self, signal: ForwardedSignal) {
        if let Some(pid) = pid_of(&self.child) {
            let _ = kill(pid, signal.0);
        }
    }

    /// Makes the output pipes end once they are empty, even if the server's children still have them open.
    pub fn release_pipes(&mut self) {
        self.release = None;
    }
}

/// A host's SIGKILL is meant for the server, and cannot be forwarded. Only Linux can pass it on.
fn die_with_us(_command: &mut Command) {
    #[cfg(target_os = "linux")]
    // SAFETY: the hook makes one system call, and allocates nothing.
    unsafe {
        _command.pre_exec(|| Ok(nix::sys::prctl::set_pdeathsig(nix::sys::signal::Signal::SIGKILL)?));
    }
}

/// Whether any process has the other end of a pipe that we write to.
pub fn has_reader(pipe: &File) -> bool {
    let mut polled = [PollFd::new(pipe.as_fd(), PollFlags::POLLOUT)];
    let _ = poll(&mut polled, PollTimeout::ZERO);
    !events_of(&polled[0]).intersects(PollFlags::POLLERR | PollFlags::POLLHUP)
}

fn events_of(polled: &PollFd) -> PollFlags {
    polled.revents().unwrap_or(PollFlags::empty())
}

/// The server's stdout or stderr. Reads block until there are bytes, the pipe ends, or it is released.
pub struct OutputPipe {
    pipe: File,
    released: PipeReader,
    read_since_release: usize,
    /// It ended by being released, and some process may still write to it.
    is_left_open: bool,
}

impl OutputPipe {
    fn new(pipe: File, released: PipeReader) -> Self {
        Self { pipe, released, read_since_release: 0, is_left_open: false }
    }

    /// Leaves a `cat` to copy what is written after we have gone, since the writer would otherwise die of SIGPIPE.
    pub fn hand_over(self, destination: impl Into<Stdio>) {
        if self.is_left_open {
            let mut cat = std::process::Command::new("cat");
            let _ = cat.stdin(self.pipe).stdout(destination).stderr(Stdio::null()).spawn();
        }
    }
}

impl Read for OutputPipe {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut polled =
            [PollFd::new(self.pipe.as_fd(), PollFlags::POLLIN), PollFd::new(self.released.as_fd(), PollFlags::POLLIN)];
        poll(&mut polled, PollTimeout::NONE)?;
        let events = events_of(&polled[0]);
        let is_released = !events_of(&polled[1]).is_empty();
        let has_writer = !events.contains(PollFlags::POLLHUP);
        if !is_released || !has_writer {
            return self.pipe.read(buffer);
        }
        if events.is_empty() || self.read_since_release >= MAX_PIPE_BYTES {
            self.is_left_open = true;
            return Ok(0);
        }
        let length = self.pipe.read(buffer)?;
        self.read_since_release += length;
        Ok(length)
    }
}
