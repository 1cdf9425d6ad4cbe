//! Linux, macOS and the other Unix systems.

mod files;
mod job;
#[cfg(target_os = "linux")]
mod linux;
mod process;
mod signals;
mod socket;
mod tapped;
mod terminal;

pub use self::{files::*, job::*, process::*, signals::*, socket::*, tapped::*, terminal::*};

/// The variables that hosts built on the official SDKs pass to a server.
pub const HOST_VARIABLES: &[&str] = &["HOME", "LOGNAME", "PATH", "SHELL", "TERM", "USER"];

/// The folders that are on the PATH of a host that no shell has started.
pub const SYSTEM_PROGRAMS: &[&str] = &["/usr/bin", "/bin", "/usr/sbin", "/sbin"];

/// The command that opens a URL in the user's browser.
pub const OPENER: &[&str] = if cfg!(target_os = "macos") { &["open"] } else { &["xdg-open"] };

/// Splits a command line into words, as the shell would.
pub fn split_command(line: &str) -> Result<Vec<String>, shell_words::ParseError> {
    shell_words::split(line)
}
