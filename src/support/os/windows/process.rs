//! The processes that we start.

use std::{convert::Infallible, io, os::windows::process::CommandExt, process::ExitStatus};

use process_wrap::tokio::{ChildWrapper, CommandWrap, CreationFlags, JobObject, KillOnDrop};
use tokio::process::{ChildStderr, ChildStdin, ChildStdout, Command};
use windows_sys::Win32::System::Threading::{CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW};

use super::{daemon::is_daemon, handles};
use crate::support::os::{Exit, Stop};

/// A process and all that it starts. They die with the job's handle, and so with us.
pub struct ProcessTree(Box<dyn ChildWrapper>);

impl ProcessTree {
    /// The process leads a group of its own, so Ctrl-C reaches only us and we can cancel politely.
    pub fn spawn(command: Command) -> io::Result<Self> {
        handles::withhold_streams();
        // A daemon's server must not end with the user's console, nor get a window once the daemon has left that.
        let console = if is_daemon() { CREATE_NO_WINDOW } else { 0 };
        let flags = CreationFlags(CREATE_NEW_PROCESS_GROUP | console);
        CommandWrap::from(command).wrap(flags).wrap(KillOnDrop).wrap(JobObject).spawn().map(Self)
    }

    pub fn pipes(&mut self) -> Option<(ChildStdin, ChildStdout, ChildStderr)> {
        Some((self.0.stdin().take()?, self.0.stdout().take()?, self.0.stderr().take()?))
    }

    /// Waits for the process itself; the job would wait for every member.
    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        self.0.inner_mut().wait().await
    }

    /// Nobody can be asked to stop, so there is nobody to wait for.
    pub fn signal(&mut self, _: Stop) -> bool {
        false
    }

    pub fn has_members(&mut self) -> bool {
        matches!(self.0.try_wait(), Ok(None))
    }

    pub fn kill(&mut self) {
        let _ = self.0.start_kill();
    }
}

pub fn exit_of(status: ExitStatus) -> Exit {
    Exit::Status(status.code().unwrap_or(-1))
}

/// Starts a process that may outlive us, as a browser must.
pub fn spawn_detached(command: &mut std::process::Command) -> io::Result<std::process::Child> {
    handles::withhold_all();
    command.creation_flags(CREATE_NEW_PROCESS_GROUP).spawn()
}

/// No process can leave the job.
pub fn end_strays() {}

/// Our exit closes the jobs, which does it.
pub fn kill_process_trees() {}

pub fn listening_descendants() -> Vec<std::net::SocketAddr> {
    Vec::new()
}

/// A pipe's writing end does not tell what is unread.
pub struct PipeGauge(Infallible);

impl PipeGauge {
    pub fn of(_: &ChildStdin) -> Option<Self> {
        None
    }

    pub fn has_unread(&self) -> bool {
        match self.0 {}
    }
}
