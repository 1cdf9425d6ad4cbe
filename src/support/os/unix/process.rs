//! The processes that we start.

use std::{
    io,
    os::{
        fd::{AsFd, AsRawFd, OwnedFd},
        unix::process::ExitStatusExt,
    },
    process::ExitStatus,
};

use nix::{
    libc,
    sys::{
        signal::{Signal, killpg},
        wait::{WaitPidFlag, WaitStatus, waitpid},
    },
    unistd::Pid,
};
use tokio::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command};

#[cfg(target_os = "linux")]
use super::linux;
use super::signals::signal_of;
use crate::support::os::{Exit, Stop};

/// A process and all that it starts. Dropping it kills them.
pub struct ProcessTree {
    child: Child,
    group: Option<Pid>,
    #[cfg(target_os = "linux")]
    _lifeline: Option<[OwnedFd; 2]>,
}

impl ProcessTree {
    /// The process leads a group of its own, so Ctrl-C reaches only us and we can cancel politely.
    pub fn spawn(mut command: Command) -> io::Result<Self> {
        #[cfg(target_os = "linux")]
        linux::adopt_orphans();
        let child = match command.process_group(0).spawn() {
            // A script without a #! line. Any hook makes the spawn use execvp, which runs it with sh as hosts do.
            // SAFETY: the hook does nothing.
            Err(error) if error.raw_os_error() == Some(libc::ENOEXEC) => unsafe { command.pre_exec(|| Ok(())) }.spawn(),
            spawned => spawned,
        }?;
        let group = child.id().map(|id| Pid::from_raw(id as i32));
        #[cfg(target_os = "linux")]
        child.stdout.iter().for_each(linux::widen);
        Ok(Self {
            child,
            group,
            #[cfg(target_os = "linux")]
            _lifeline: group.and_then(linux::lifeline),
        })
    }

    pub fn pipes(&mut self) -> Option<(ChildStdin, ChildStdout, ChildStderr)> {
        Some((self.child.stdin.take()?, self.child.stdout.take()?, self.child.stderr.take()?))
    }

    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        self.child.wait().await
    }

    /// Asks every member to stop. False if none is left.
    pub fn signal(&mut self, stop: Stop) -> bool {
        self.send(Some(signal_of(stop)))
    }

    pub fn forward(&mut self, signal: Signal) {
        self.send(Some(signal));
    }

    pub fn has_members(&mut self) -> bool {
        // Orphans that we adopted count until they are reaped. The leader's status is left to `wait`.
        if let Some(group) = self.group.filter(|_| self.child.id().is_none()) {
            let reap = || waitpid(Pid::from_raw(-group.as_raw()), Some(WaitPidFlag::WNOHANG));
            while reap().is_ok_and(|status| status != WaitStatus::StillAlive) {}
        }
        self.send(None)
    }

    pub fn kill(&mut self) {
        self.send(Some(Signal::SIGKILL));
        self.group = None;
    }

    fn send(&mut self, signal: Option<Signal>) -> bool {
        // An empty group's id may be given to a stranger, so it is forgotten.
        self.group = self.group.filter(|group| killpg(*group, signal).is_ok());
        self.group.is_some()
    }
}

impl Drop for ProcessTree {
    fn drop(&mut self) {
        self.kill();
    }
}

/// For an exit that runs no destructors.
pub fn kill_process_trees() {
    end_strays();
}

pub fn exit_of(status: ExitStatus) -> Exit {
    match status.signal() {
        Some(number) => {
            Exit::Signal(Signal::try_from(number).map_or_else(|_| format!("signal {number}"), |s| s.to_string()))
        }
        None => Exit::Status(status.code().unwrap_or(-1)),
    }
}

/// Tells whether a server has read what was written to it, and so whether it has started.
pub struct PipeGauge(OwnedFd);

impl PipeGauge {
    /// The gauge holds the pipe open. Only Linux reports on a pipe's writing end.
    pub fn of(pipe: &ChildStdin) -> Option<Self> {
        cfg!(target_os = "linux").then(|| pipe.as_fd().try_clone_to_owned().ok().map(Self))?
    }

    pub fn has_unread(&self) -> bool {
        let mut unread: libc::c_int = 0;
        // SAFETY: FIONREAD writes one int, and the descriptor is ours.
        unsafe { libc::ioctl(self.0.as_raw_fd(), libc::FIONREAD, &mut unread) };
        unread > 0
    }
}

/// A child's pipes for threads that block on them.
pub fn blocking((stdin, stdout, stderr): (ChildStdin, ChildStdout, ChildStderr)) -> io::Result<[std::fs::File; 3]> {
    Ok([stdin.into_owned_fd()?, stdout.into_owned_fd()?, stderr.into_owned_fd()?].map(std::fs::File::from))
}

/// Kills what a server started outside its process group. It is the last thing that we do.
pub fn end_strays() {
    #[cfg(target_os = "linux")]
    linux::end_strays();
}

/// Starts a process that may outlive us, as a browser must.
pub fn spawn_detached(command: &mut std::process::Command) -> io::Result<std::process::Child> {
    #[cfg(target_os = "linux")]
    let _ = nix::sys::prctl::set_child_subreaper(false);
    std::os::unix::process::CommandExt::process_group(command, 0).spawn()
}

/// The local addresses on which processes that we started are listening. Only Linux says.
pub fn listening_descendants() -> Vec<std::net::SocketAddr> {
    #[cfg(target_os = "linux")]
    return linux::listening_descendants();
    #[cfg(not(target_os = "linux"))]
    Vec::new()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn an_orphan_that_has_ended_is_no_member() {
        let mut command = Command::new("sh");
        command.args(["-c", "sleep 120 &"]);
        let mut family = ProcessTree::spawn(command).unwrap();
        family.wait().await.unwrap();
        assert!(family.signal(Stop::Terminate));
        let emptied = async {
            while family.has_members() {
                tokio::time::sleep(std::time::Duration::from_millis(5)).await;
            }
        };
        tokio::time::timeout(std::time::Duration::from_secs(60), emptied).await.unwrap();
    }
}
