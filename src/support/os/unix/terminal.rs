//! Our own standard streams.

use std::{
    fs::File,
    io::{self, ErrorKind, Read, Write},
    os::fd::AsFd,
};

use nix::{
    errno::Errno,
    poll::{PollFd, PollFlags, PollTimeout, poll},
    sys::{
        select::{FdSet, select},
        termios::{self, SetArg, Termios},
        time::TimeVal,
    },
    unistd,
};
use parking_lot::Mutex;

static SAVED_MODES: Mutex<Option<Termios>> = Mutex::new(None);

/// Every Unix terminal understands escape sequences as it is.
pub fn enable_color() {}

/// A stream whose reads and writes wait even if it is non-blocking, as Node leaves the pipes that it shares.
///
/// The flag itself is left alone, since the other processes that have the pipe rely on it.
pub struct Blocking<T>(pub T);

impl<T: AsFd> Blocking<T> {
    fn retry(&mut self, ready: PollFlags, mut attempt: impl FnMut(&mut T) -> io::Result<usize>) -> io::Result<usize> {
        loop {
            match attempt(&mut self.0) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => {}
                outcome => return outcome,
            }
            match poll(&mut [PollFd::new(self.0.as_fd(), ready)], PollTimeout::NONE) {
                Ok(_) | Err(Errno::EINTR) => {}
                Err(error) => return Err(error.into()),
            }
        }
    }
}

impl<T: AsFd + Read> Read for Blocking<T> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.retry(PollFlags::POLLIN, |stream| stream.read(buffer))
    }
}

impl<T: AsFd + Write> Write for Blocking<T> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.retry(PollFlags::POLLOUT, |stream| stream.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// Stdout without the line buffer, which would search a large result for newlines and write it in pieces.
pub fn raw_stdout() -> io::Result<File> {
    Ok(io::stdout().as_fd().try_clone_to_owned()?.into())
}

/// Our stdout, as its only handle: dropping it shows the reader the end.
pub fn take_stdout() -> io::Result<File> {
    let taken = raw_stdout()?;
    unistd::dup2_stdout(File::options().write(true).open("/dev/null")?)?;
    Ok(taken)
}

/// Notes the terminal's modes, in case we must exit while a line editor has changed them.
pub fn save_terminal() {
    let mut saved = SAVED_MODES.lock();
    if saved.is_none() {
        *saved = termios::tcgetattr(io::stdin()).ok();
    }
}

/// Puts back the modes that [`save_terminal`] noted, if they have changed.
pub fn restore_terminal() {
    const END_BRACKETED_PASTE: &[u8] = b"\x1b[?2004l\n";
    let Some(saved) = SAVED_MODES.lock().take() else { return };
    if termios::tcgetattr(io::stdin()).is_ok_and(|modes| modes != saved) {
        let _ = termios::tcsetattr(io::stdin(), SetArg::TCSANOW, &saved);
        let _ = io::stderr().write_all(END_BRACKETED_PASTE);
    }
}

/// Whether a read of stdin would return at once. On macOS `poll` does not support devices, and would say yes for `/dev/tty`.
pub fn stdin_is_ready() -> bool {
    let stdin = io::stdin();
    let mut readable = FdSet::new();
    readable.insert(stdin.as_fd());
    select(None, &mut readable, None, None, &mut TimeVal::new(0, 0)).is_ok_and(|ready| ready > 0)
}

/// Leaves the terminal and the directory behind. Stdout goes last, since its end is what the parent waits for.
pub fn detach() -> io::Result<()> {
    let null = File::options().read(true).write(true).open("/dev/null")?;
    unistd::setsid()?;
    std::env::set_current_dir("/")?;
    unistd::dup2_stdin(&null)?;
    unistd::dup2_stderr(&null)?;
    unistd::dup2_stdout(&null)?;
    Ok(())
}
