//! Our own standard streams.

use std::{io, os::fd::AsFd};

use nix::sys::termios;

/// Every Unix terminal understands escape sequences as it is.
pub fn enable_color() {}

/// Stdout without the line buffer, which would search a large result for newlines and write it in pieces.
pub fn raw_stdout() -> io::Result<impl io::Write + Send> {
    io::stdout().as_fd().try_clone_to_owned().map(std::fs::File::from)
}

/// Our stdout, as its only handle: dropping it shows the reader the end.
pub fn take_stdout() -> io::Result<impl io::Write + Send> {
    let taken = raw_stdout()?;
    nix::unistd::dup2_stdout(std::fs::File::options().write(true).open("/dev/null")?)?;
    Ok(taken)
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

/// Leaves the terminal and the directory behind. Stdout goes last, since its end is what the parent waits for.
pub fn detach() -> io::Result<()> {
    let nowhere = std::fs::File::options().read(true).write(true).open("/dev/null")?;
    nix::unistd::setsid()?;
    std::env::set_current_dir("/")?;
    nix::unistd::dup2_stdin(&nowhere)?;
    nix::unistd::dup2_stderr(&nowhere)?;
    Ok(nix::unistd::dup2_stdout(&nowhere)?)
}
