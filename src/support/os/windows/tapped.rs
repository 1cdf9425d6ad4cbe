//! The process behind the stdio tap.

use std::{
    fs::File,
    io::{self, PipeReader, Read},
    os::windows::io::OwnedHandle,
    process::{ExitStatus, Stdio},
};

use tokio::process::Command;

use super::{ForwardedSignal, ProcessTree};
use crate::support::os::TappedPipes;

/// It is in a job too, since nothing else ends it when a host terminates the tap.
pub struct TappedProcess(ProcessTree);

impl TappedProcess {
    pub fn spawn(mut command: Command) -> io::Result<(Self, TappedPipes)> {
        // The pipes that a command makes for itself are overlapped, which does not suit threads that block.
        let (their_stdin, stdin) = io::pipe()?;
        let (stdout, their_stdout) = io::pipe()?;
        let (stderr, their_stderr) = io::pipe()?;
        command.stdin(their_stdin).stdout(their_stdout).stderr(their_stderr);
        let stdin = File::from(OwnedHandle::from(stdin));
        let pipes = TappedPipes { stdin, stdout: OutputPipe(stdout), stderr: OutputPipe(stderr) };
        Ok((Self(ProcessTree::spawn(command)?), pipes))
    }

    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        self.0.wait().await
    }

    pub fn forward(&mut self, _: ForwardedSignal) {
        self.0.kill();
    }

    /// A read of a pipe cannot be woken, so the processes that hold it open are ended.
    pub fn release_pipes(&mut self) {
        self.0.kill();
    }
}

/// A pipe does not tell. A server that a launcher has left behind is known by the stdout that it holds open.
pub fn has_reader(_: &File) -> bool {
    true
}

/// The server's stdout or stderr.
pub struct OutputPipe(PipeReader);

impl OutputPipe {
    /// No writer is left once the pipe has ended.
    pub fn hand_over(self, _: impl Into<Stdio>) {}
}

impl Read for OutputPipe {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}
