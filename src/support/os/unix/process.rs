//! The processes that we start.

use std::{
    collections::BTreeSet,
    io,
    os::{
        fd::{AsFd, AsRawFd, OwnedFd},
        unix::process::{CommandExt, ExitStatusExt},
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
use parking_lot::Mutex;
use tokio::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command};

#[cfg(target_os = "linux")]
use super::linux;
use super::signals::signal_of;
use crate::support::os::{Exit, Stop};

/// The process group of each [`ProcessTree`] that may still have members.
static GROUPS: Mutex<BTreeSet<Pid>> = Mutex::new(BTreeSet::new());

/// A process and all that it starts. Dropping it kills them.
pub struct ProcessTree {
    child: Child,
    /// `None` once the group is empty, since its id may then be given to a stranger.
    group: Option<Pid>,
    #[cfg(target_os = "linux")]
    _supervision: linux::Supervision,
}

impl ProcessTree {
    /// The process leads a group of its own, so Ctrl-C reaches only us and we can cancel its requests first.
    pub fn spawn(mut command: Command) -> io::Result<Self> {
        #[cfg(target_os = "linux")]
        linux::adopt_orphans();
        command.process_group(0);
        let child = spawn_as_hosts_do(command)?;
        let leader = pid_of(&child).ok_or(io::ErrorKind::NotFound)?;
        GROUPS.lock().insert(leader);
        Ok(Self {
            child,
            group: Some(leader),
            #[cfg(target_os = "linux")]
            _supervision: linux::Supervision::start(leader),
        })
    }

    pub fn pipes(&mut self) -> Option<(ChildStdin, ChildStdout, ChildStderr)> {
        Some((self.child.stdin.take()?, self.child.stdout.take()?, self.child.stderr.take()?))
    }

    /// Waits for the process itself, and not for what it started.
    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        self.child.wait().await
    }

    /// Asks every member to stop. False if none is left.
    pub fn signal(&mut self, stop: Stop) -> bool {
        self.send(Some(signal_of(stop)))
    }

    pub fn has_members(&mut self) -> bool {
        let Some(group) = self.group else { return false };
        // Orphans that we adopted count until they are reaped. The leader's status is left to `wait`.
        let is_leader_reaped = self.child.id().is_none();
        if is_leader_reaped {
            reap_group(group);
        }
        self.send(None)
    }

    pub fn kill(&mut self) {
        self.send(Some(Signal::SIGKILL));
        self.forget_group();
    }

    /// False if the group is empty, or on macOS holds only zombies (EPERM). With no signal, it only tests that.
    fn send(&mut self, signal: Option<Signal>) -> bool {
        let Some(group) = self.group else { return false };
        let was_sent = killpg(group, signal).is_ok();
        if !was_sent {
            self.forget_group();
        }
        was_sent
    }

    fn forget_group(&mut self) {
        if let Some(group) = self.group.take() {
            GROUPS.lock().remove(&group);
        }
    }
}

impl Drop for ProcessTree {
    fn drop(&mut self) {
        self.kill();
    }
}

/// Also runs a script that has no `#!` line, with `sh`.
pub(super) fn spawn_as_hosts_do(mut command: Command) -> io::Result<Child> {
    let child = match command.spawn() {
        Err(error) if error.raw_os_error() == Some(libc::ENOEXEC) => {
            // Any hook makes the standard library use execvp, which falls back to the shell.
            // SAFETY: the hook does nothing.
            unsafe { command.pre_exec(|| Ok(())) };
            command.spawn()?
        }
        spawned => spawned?,
    };
    #[cfg(target_os = "linux")]
    linux::widen_stdout(&child);
    Ok(child)
}

/// `None` once the child has been reaped.
pub(super) fn pid_of(child: &Child) -> Option<Pid> {
    Some(Pid::from_raw(child.id()? as i32))
}

fn reap_group(group: Pid) {
    let any_member = Pid::from_raw(-group.as_raw());
    while let Ok(status) = waitpid(any_member, Some(WaitPidFlag::WNOHANG)) {
        if status == WaitStatus::StillAlive {
            return;
        }
    }
}

/// Kills every [`ProcessTree`] and every stray, for an exit that runs no destructors.
pub fn kill_process_trees() {
    for group in GROUPS.lock().iter() {
        let _ = killpg(*group, Signal::SIGKILL);
    }
    end_strays();
}

pub fn exit_of(status: ExitStatus) -> Exit {
    let Some(number) = status.signal() else { return Exit::Status(status.code().unwrap_or(-1)) };
    match Signal::try_from(number) {
        Ok(signal) => Exit::Signal(signal.to_string()),
        Err(_) => Exit::Signal(format!("signal {number}")),
    }
}

/// Tells whether a server has read what was written to it, and so whether it has started.
pub struct PipeGauge(OwnedFd);

impl PipeGauge {
    /// The gauge holds the pipe open. Only Linux reports on a pipe's writing end.
    pub fn of(pipe: &ChildStdin) -> Option<Self> {
        if !cfg!(target_os = "linux") {
            return None;
        }
        pipe.as_fd().try_clone_to_owned().ok().map(Self)
    }

    pub fn has_unread(&self) -> bool {
        let mut unread: libc::c_int = 0;
        // SAFETY: FIONREAD writes one int, and the descriptor is ours.
        unsafe { libc::ioctl(self.0.as_raw_fd(), libc::FIONREAD, &mut unread) };
        unread > 0
    }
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
    command.process_group(0).spawn()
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
        let mut tree = ProcessTree::spawn(command).unwrap();
        tree.wait().await.unwrap();
        assert!(tree.signal(Stop::Terminate));
        let emptied = async {
            while tree.has_members() {
                tokio::time::sleep(std::time::Duration::from_millis(5)).await;
            }
        };
        tokio::time::timeout(std::time::Duration::from_secs(60), emptied).await.unwrap();
    }
}
