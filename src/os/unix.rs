//! Linux, macOS and the other Unix systems.

use std::{
    io,
    os::{
        fd::{AsFd, AsRawFd, OwnedFd},
        unix::{
            fs::{DirBuilderExt, OpenOptionsExt},
            process::ExitStatusExt,
        },
    },
    path::{Path, PathBuf},
    process::ExitStatus,
};

use etcetera::BaseStrategy;
use nix::{
    libc,
    sys::{
        signal::{Signal, killpg},
        termios,
    },
    unistd::Pid,
};
use tokio::{
    process::{Child, ChildStderr, ChildStdin, ChildStdout, Command},
    signal::unix::{self, SignalKind},
};

use super::Stop;
#[cfg(target_os = "linux")]
use super::linux;
use crate::trace::Exit;

/// The variables that hosts built on the official SDKs pass to a server.
pub const HOST_VARIABLES: &[&str] = &["HOME", "LOGNAME", "PATH", "SHELL", "TERM", "USER"];

pub const OPENER: &[&str] = if cfg!(target_os = "macos") { &["open"] } else { &["xdg-open"] };

/// A process and all that it starts. Dropping it kills them.
pub struct Family {
    child: Child,
    group: Option<Pid>,
}

impl Family {
    /// The process leads a group of its own, so Ctrl-C reaches only us and we can cancel politely.
    pub fn spawn(mut command: Command) -> io::Result<Self> {
        #[cfg(target_os = "linux")]
        linux::bind_to_us(&mut command);
        let child = command.process_group(0).spawn()?;
        #[cfg(target_os = "linux")]
        child.stdout.iter().for_each(linux::widen);
        Ok(Self { group: child.id().map(|id| Pid::from_raw(id as i32)), child })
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

impl Drop for Family {
    fn drop(&mut self) {
        self.kill();
    }
}

fn signal_of(stop: Stop) -> Signal {
    match stop {
        Stop::Interrupt => Signal::SIGINT,
        Stop::Terminate => Signal::SIGTERM,
        Stop::HangUp => Signal::SIGHUP,
    }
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

/// The signals that ask us to stop. From its creation on, they no longer end the process.
pub struct Stops([unix::Signal; 3]);

impl Stops {
    pub fn listen() -> io::Result<Self> {
        let [interrupt, terminate, hang_up] =
            [SignalKind::interrupt(), SignalKind::terminate(), SignalKind::hangup()].map(unix::signal);
        Ok(Self([interrupt?, terminate?, hang_up?]))
    }

    pub async fn next(&mut self) -> Stop {
        let [interrupt, terminate, hang_up] = &mut self.0;
        tokio::select! {
            _ = interrupt.recv() => Stop::Interrupt,
            _ = terminate.recv() => Stop::Terminate,
            _ = hang_up.recv() => Stop::HangUp,
        }
    }
}

pub fn split_command(line: &str) -> Result<Vec<String>, shell_words::ParseError> {
    shell_words::split(line)
}

/// Stdout without the line buffer, which would search a large result for newlines and write it in pieces.
pub fn raw_stdout() -> io::Result<impl io::Write + Send> {
    io::stdout().as_fd().try_clone_to_owned().map(std::fs::File::from)
}

/// Acts as Ctrl-C does, for when a line editor has read that key as text.
pub fn interrupt_self() {
    let _ = nix::sys::signal::kill(Pid::this(), Signal::SIGINT);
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

/// Where desktop applications keep their settings.
pub fn application_folders() -> Vec<PathBuf> {
    let strategy = etcetera::base_strategy::choose_native_strategy().ok();
    strategy
        .map(|folders| if cfg!(target_os = "macos") { folders.data_dir() } else { folders.config_dir() })
        .into_iter()
        .collect()
}

pub(super) fn make_private_folder(path: &Path) -> io::Result<()> {
    std::fs::DirBuilder::new().recursive(true).mode(0o700).create(path)
}

/// Options for a file that only the user can read, if they create it.
pub fn private_file() -> std::fs::OpenOptions {
    let mut options = std::fs::OpenOptions::new();
    options.mode(0o600);
    options
}

static TERMINAL: parking_lot::Mutex<Option<termios::Termios>> = parking_lot::Mutex::new(None);

/// Notes the terminal's modes, in case we must exit while a line editor has changed them.
pub fn save_terminal() {
    let mut saved = TERMINAL.lock();
    *saved = saved.take().or_else(|| termios::tcgetattr(io::stdin()).ok());
}

pub fn restore_terminal() {
    const END_BRACKETED_PASTE: &str = "\x1b[?2004l\n";
    if let Some(saved) =
        TERMINAL.lock().take().filter(|saved| termios::tcgetattr(io::stdin()).is_ok_and(|now| now != *saved))
    {
        let _ = termios::tcsetattr(io::stdin(), termios::SetArg::TCSANOW, &saved);
        let _ = io::Write::write_all(&mut io::stderr(), END_BRACKETED_PASTE.as_bytes());
    }
}

/// Whether a read of stdin would return at once.
pub fn stdin_is_ready() -> bool {
    use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
    poll(&mut [PollFd::new(io::stdin().as_fd(), PollFlags::POLLIN)], PollTimeout::ZERO).is_ok_and(|ready| ready > 0)
}

pub fn keep_private(file: &std::fs::File) -> io::Result<()> {
    file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o600))
}

/// Makes a write past `ulimit -f` fail, rather than end the process.
pub fn survive_file_size_limit() {
    // Dropping the listener leaves its handler in place, and a child does not inherit that.
    let _ = unix::signal(SignalKind::from_raw(libc::SIGXFSZ));
}

/// A child's pipes for threads that block on them.
pub fn blocking((stdin, stdout, stderr): (ChildStdin, ChildStdout, ChildStderr)) -> io::Result<[std::fs::File; 3]> {
    Ok([stdin.into_owned_fd()?, stdout.into_owned_fd()?, stderr.into_owned_fd()?].map(std::fs::File::from))
}

/// Our stdout, as its only handle: dropping it shows the reader the end.
pub fn take_stdout() -> io::Result<impl io::Write + Send> {
    let taken = raw_stdout()?;
    nix::unistd::dup2_stdout(std::fs::File::options().write(true).open("/dev/null")?)?;
    Ok(taken)
}

/// The signals that a host may send to what it takes for its server.
pub struct Forwarded(Vec<(Signal, unix::Signal)>);

impl Forwarded {
    pub fn listen() -> io::Result<Self> {
        let signals =
            [Signal::SIGINT, Signal::SIGTERM, Signal::SIGHUP, Signal::SIGQUIT, Signal::SIGUSR1, Signal::SIGUSR2];
        signals
            .into_iter()
            .map(|signal| Ok((signal, unix::signal(SignalKind::from_raw(signal as i32))?)))
            .collect::<io::Result<_>>()
            .map(Self)
    }

    pub async fn next(&mut self) -> Signal {
        std::future::poll_fn(|context| {
            let arrived = self
                .0
                .iter_mut()
                .find_map(|(signal, listener)| listener.poll_recv(context).is_ready().then_some(*signal));
            arrived.map_or(std::task::Poll::Pending, std::task::Poll::Ready)
        })
        .await
    }
}

/// Ends this process as a child ended: with its status, or by its signal.
pub fn exit_as(status: ExitStatus) -> ! {
    end_strays();
    if let Some(signal) = status.signal() {
        // SAFETY: both calls take plain numbers, and nothing runs after them.
        unsafe {
            libc::signal(signal, libc::SIG_DFL);
            libc::raise(signal);
        }
    }
    std::process::exit(status.code().unwrap_or(1))
}

/// Leaves the terminal and the directory behind. Stdout goes last, since its end is what the parent waits for.
pub fn detach() -> io::Result<()> {
    let nowhere = std::fs::File::options().read(true).write(true).open("/dev/null")?;
    nix::unistd::setsid()?;
    std::env::set_current_dir("/")?;
    nix::unistd::dup2_stdin(&nowhere)?;
    nix::unistd::dup2_stderr(&nowhere)?;
    Ok(nix::unistd::dup2_stdout(&nowhere)?)
}

type Halves = (tokio::net::unix::OwnedReadHalf, tokio::net::unix::OwnedWriteHalf);

/// A socket's folder is private already. Each end also checks that the other is the same user.
fn if_ours(stream: tokio::net::UnixStream) -> io::Result<Halves> {
    // SAFETY: geteuid takes nothing and cannot fail.
    let is_ours = stream.peer_cred()?.uid() == unsafe { libc::geteuid() };
    is_ours.then(|| stream.into_split()).ok_or_else(|| io::ErrorKind::PermissionDenied.into())
}

pub async fn connect_local(path: &Path) -> io::Result<Halves> {
    if_ours(tokio::net::UnixStream::connect(path).await?)
}

pub struct LocalListener(tokio::net::UnixListener);

impl LocalListener {
    pub fn bind(path: &Path) -> io::Result<Self> {
        let listener = tokio::net::UnixListener::bind(path)?;
        std::fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o600)).map(|()| Self(listener))
    }

    pub async fn accept(&self) -> io::Result<Halves> {
        if_ours(self.0.accept().await?.0)
    }
}
