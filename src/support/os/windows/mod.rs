//! Windows. A job object stands in for the process group, a named pipe for the socket, and there are no signals to send.

mod command;
mod daemon;
mod files;
mod handles;
mod pipe;
mod process;
mod signals;
mod tapped;
mod terminal;
mod user;

pub use self::{command::*, daemon::*, files::*, pipe::*, process::*, signals::*, tapped::*, terminal::*};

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

/// Runs the program with the stack that it has on Unix. The first thread here has an eighth of that.
pub fn run_main(main: fn() -> u8) -> u8 {
    const STACK_BYTES: usize = 8 << 20;
    match std::thread::Builder::new().name("main".to_owned()).stack_size(STACK_BYTES).spawn(main) {
        Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        Err(_) => main(),
    }
}
