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
use crate::support::text::shell_line;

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

/// The line that [`split_command`] reads back as these words.
pub fn join_command(words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    shell_line(words)
}

/// Prepares the process, and runs the program.
pub fn run_main(main: fn() -> u8) -> u8 {
    #[cfg(all(target_os = "linux", target_env = "gnu", target_feature = "crt-static"))]
    super::use_built_in_name_services();
    main()
}
