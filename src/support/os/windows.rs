//! Windows. A job object stands in for the process group, and there are no signals to send.

use std::{
    convert::Infallible,
    ffi::OsString,
    fmt,
    fs::{File, OpenOptions},
    io::{self, Read, Write},
    os::windows::{
        io::{AsRawHandle, FromRawHandle},
        process::CommandExt,
    },
    path::{Path, PathBuf},
    process::{ExitStatus, Stdio},
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
};

use etcetera::BaseStrategy;
use process_wrap::tokio::{ChildWrapper, CommandWrap, CreationFlags, JobObject, KillOnDrop};
use tokio::{
    io::{Empty, Sink},
    process::{Child, ChildStderr, ChildStdin, ChildStdout, Command},
    signal::windows::{self, CtrlBreak, CtrlC, CtrlClose},
    sync::Notify,
};

use super::{Exit, Stop, TappedPipes};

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

/// The process behind the stdio tap. It is in a job too, since nothing else ends it when a host terminates the tap.
pub struct TappedProcess(ProcessTree);

impl TappedProcess {
    pub fn spawn(command: Command) -> io::Result<(Self, TappedPipes)> {
        let mut tree = ProcessTree::spawn(command)?;
        let Some((stdin, stdout, stderr)) = tree.pipes() else { return Err(io::ErrorKind::BrokenPipe.into()) };
        let pipes = TappedPipes {
            stdin: File::from(stdin.into_owned_handle()?),
            stdout: OutputPipe(File::from(stdout.into_owned_handle()?)),
            stderr: OutputPipe(File::from(stderr.into_owned_handle()?)),
        };
        Ok((Self(tree), pipes))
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
pub struct OutputPipe(File);

impl OutputPipe {
    /// No writer is left once the pipe has ended.
    pub fn hand_over(self, _: impl Into<Stdio>) {}
}

impl Read for OutputPipe {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

/// Starts a process that may outlive us, as a browser must.
pub fn spawn_detached(command: &mut std::process::Command) -> io::Result<std::process::Child> {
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

static INTERRUPTED: Notify = Notify::const_new();

/// The console events that ask us to stop. From its creation on, they no longer end the process.
struct ConsoleEvents {
    ctrl_c: CtrlC,
    ctrl_break: CtrlBreak,
    close: CtrlClose,
}

impl ConsoleEvents {
    fn listen() -> io::Result<Self> {
        Ok(Self { ctrl_c: windows::ctrl_c()?, ctrl_break: windows::ctrl_break()?, close: windows::ctrl_close()? })
    }

    async fn next(&mut self) -> Stop {
        tokio::select! {
            () = INTERRUPTED.notified() => Stop::Interrupt,
            _ = self.ctrl_c.recv() => Stop::Interrupt,
            _ = self.ctrl_break.recv() => Stop::Terminate,
            _ = self.close.recv() => Stop::HangUp,
        }
    }
}

/// Catches the events that ask us to stop. Each is stored in `pending`, and then `on_stop` runs on a thread of its own.
pub fn listen_for_stops(pending: Arc<AtomicUsize>, mut on_stop: impl FnMut() + Send + 'static) -> io::Result<()> {
    let mut events = ConsoleEvents::listen()?;
    std::thread::Builder::new().spawn(move || {
        // The console's handler wakes its listeners directly, so this runtime needs no driver.
        let Ok(runtime) = tokio::runtime::Builder::new_current_thread().build() else { return };
        loop {
            let stop = runtime.block_on(events.next());
            pending.store(stop as usize, Ordering::SeqCst);
            on_stop();
        }
    })?;
    Ok(())
}

/// A console event that reached the tap.
#[derive(Clone, Copy)]
pub struct ForwardedSignal(Stop);

impl ForwardedSignal {
    pub fn asks_to_stop(self) -> bool {
        true
    }
}

impl fmt::Display for ForwardedSignal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.0 {
            Stop::Interrupt => "CTRL_C_EVENT",
            Stop::Terminate => "CTRL_BREAK_EVENT",
            Stop::HangUp => "CTRL_CLOSE_EVENT",
        })
    }
}

pub struct ForwardedSignals(ConsoleEvents);

impl ForwardedSignals {
    pub fn listen() -> io::Result<Self> {
        Ok(Self(ConsoleEvents::listen()?))
    }

    pub async fn next(&mut self) -> ForwardedSignal {
        ForwardedSignal(self.0.next().await)
    }
}

/// Acts as Ctrl-C does, for when a line editor has read that key as text.
pub fn interrupt_self() {
    INTERRUPTED.notify_one();
}

/// There is no job control.
pub struct JobControl;

impl JobControl {
    pub fn listen() -> io::Result<Self> {
        Ok(Self)
    }

    pub fn take_stop(&self) -> bool {
        false
    }

    pub fn take_continue(&self) -> bool {
        false
    }

    pub fn take_quit(&self) -> bool {
        false
    }

    pub fn stop_job(&self) {}

    pub fn quit(&self) {}
}

/// There is no such limit.
pub fn survive_file_size_limit() {}

pub fn enable_color() {
    let _ = colored::control::set_virtual_terminal(true);
}

/// A standard stream. Its reads and writes always wait here.
pub struct Blocking<T>(pub T);

impl<T: Read> Read for Blocking<T> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl<T: Write> Write for Blocking<T> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// The console takes UTF-16, which only the standard handle writes.
pub fn raw_stdout() -> io::Result<io::Stdout> {
    Ok(io::stdout())
}

/// Our stdout, as its only handle: dropping it shows the reader the end.
pub fn take_stdout() -> io::Result<File> {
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
    let Ok(folders) = etcetera::choose_base_strategy() else { return Vec::new() };
    vec![folders.config_dir()]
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

/// Descriptors have no paths.
pub fn names_descriptor(_: &Path) -> bool {
    false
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

pub async fn spawn_with_words(_: Command, _: &[OsString]) -> io::Result<(Child, Empty)> {
    no_kept_connections()
}

pub fn words_from_parent() -> io::Result<Vec<OsString>> {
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
