//! Windows. A job object stands in for the process group, and there are no signals to send.

use std::{
    convert::Infallible,
    fs::{File, OpenOptions},
    io,
    os::windows::{
        io::{AsRawHandle, FromRawHandle},
        process::CommandExt,
    },
    path::{Path, PathBuf},
    process::ExitStatus,
};

use etcetera::BaseStrategy;
use process_wrap::tokio::{ChildWrapper, CommandWrap, CreationFlags, JobObject, KillOnDrop};
use tokio::{
    io::{Empty, Sink},
    process::{ChildStderr, ChildStdin, ChildStdout, Command},
    signal::windows::{self, CtrlBreak, CtrlC, CtrlClose},
    sync::Notify,
};

use super::{Exit, Stop};

const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;

/// The variables that hosts built on the official SDKs pass to a server.
pub const HOST_VARIABLES: &[&str] = &[
    "APPDATA",
    "HOMEDRIVE",
    "HOMEPATH",
    "LOCALAPPDATA",
    "PATH",
    "PATHEXT",
    "PROCESSOR_ARCHITECTURE",
    "PROGRAMFILES",
    "SYSTEMDRIVE",
    "SYSTEMROOT",
    "TEMP",
    "USERNAME",
    "USERPROFILE",
];

/// The folders that are on the PATH of a host that no shell has started.
pub const SYSTEM_PROGRAMS: &[&str] = &[r"C:\Windows", r"C:\Program Files"];

/// `cmd /c start` would read a URL's ampersands as its own syntax.
pub const OPENER: &[&str] = &["rundll32", "url.dll,FileProtocolHandler"];

/// Backslashes are part of paths here, not escapes.
pub fn split_command(line: &str) -> Result<Vec<String>, shell_words::ParseError> {
    Ok(winsplit::split(line))
}

/// A process and all that it starts. They die with the job's handle, and so with us.
pub struct ProcessTree(Box<dyn ChildWrapper>);

impl ProcessTree {
    /// The process leads a group of its own, so Ctrl-C reaches only us and we can cancel politely.
    pub fn spawn(command: Command) -> io::Result<Self> {
        let flags = CreationFlags(CREATE_NEW_PROCESS_GROUP);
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

    pub fn forward(&mut self, _: Stop) {
        self.kill();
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

/// Ends this process as a child ended.
pub fn exit_as(status: ExitStatus) -> ! {
    std::process::exit(status.code().unwrap_or(1))
}

/// A child's pipes for threads that block on them.
pub fn blocking((stdin, stdout, stderr): (ChildStdin, ChildStdout, ChildStderr)) -> io::Result<[File; 3]> {
    Ok([stdin.into_owned_handle()?, stdout.into_owned_handle()?, stderr.into_owned_handle()?].map(File::from))
}

/// Starts a process that may outlive us, as a browser must.
pub fn spawn_detached(command: &mut std::process::Command) -> io::Result<std::process::Child> {
    command.creation_flags(CREATE_NEW_PROCESS_GROUP).spawn()
}

/// No process can leave the job.
pub fn end_strays() {}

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

static INTERRUPTED: Notify = Notify::const_new();

/// The console events that ask us to stop. From its creation on, they no longer end the process.
pub struct Stops(CtrlC, CtrlBreak, CtrlClose);

pub type Forwarded = Stops;

impl Stops {
    pub fn listen() -> io::Result<Self> {
        Ok(Self(windows::ctrl_c()?, windows::ctrl_break()?, windows::ctrl_close()?))
    }

    pub async fn next(&mut self) -> Stop {
        tokio::select! {
            () = INTERRUPTED.notified() => Stop::Interrupt,
            _ = self.0.recv() => Stop::Interrupt,
            _ = self.1.recv() => Stop::Terminate,
            _ = self.2.recv() => Stop::HangUp,
        }
    }
}

/// Acts as Ctrl-C does, for when a line editor has read that key as text.
pub fn interrupt_self() {
    INTERRUPTED.notify_one();
}

pub fn survive_file_size_limit() {}

pub fn enable_color() {
    let _ = colored::control::set_virtual_terminal(true);
}

/// The console takes UTF-16, which only the standard handle writes.
pub fn raw_stdout() -> io::Result<impl io::Write + Send> {
    Ok(io::stdout())
}

/// Our stdout, as its only handle: dropping it shows the reader the end.
pub fn take_stdout() -> io::Result<impl io::Write + Send> {
    // SAFETY: the handle is open, and the one caller writes nothing to stdout by another way.
    Ok(unsafe { File::from_raw_handle(io::stdout().as_raw_handle()) })
}

/// The shell resets the console's modes at each prompt.
pub fn save_terminal() {}

pub fn restore_terminal() {}

/// A console signals for any event, not for a whole line, so a read could always block.
pub fn stdin_is_ready() -> bool {
    false
}

/// Where desktop applications keep their settings.
pub fn application_folders() -> Vec<PathBuf> {
    etcetera::choose_base_strategy().map(|folders| folders.config_dir()).into_iter().collect()
}

/// Files and folders inherit the access list of the user's profile.
pub(super) fn make_private_folder(path: &Path) -> io::Result<()> {
    std::fs::create_dir_all(path)
}

pub fn private_file() -> OpenOptions {
    OpenOptions::new()
}

pub fn keep_private(_: &File) -> io::Result<()> {
    Ok(())
}

fn no_kept_connections<T>() -> io::Result<T> {
    Err(io::Error::new(io::ErrorKind::Unsupported, "kept connections need Linux or macOS"))
}

pub fn detach() -> io::Result<()> {
    no_kept_connections()
}

pub async fn connect_local(_: &Path) -> io::Result<(Empty, Sink)> {
    no_kept_connections()
}

pub struct LocalListener(Infallible);

impl LocalListener {
    pub fn bind(_: &Path) -> io::Result<Self> {
        no_kept_connections()
    }

    pub async fn accept(&self) -> io::Result<(Empty, Sink)> {
        match self.0 {}
    }

    pub fn close(self) {
        match self.0 {}
    }
}
