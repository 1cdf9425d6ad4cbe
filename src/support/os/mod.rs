//! Everything that differs between operating systems.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::fmt;

use serde::{Deserialize, Serialize};
#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;

/// A request from outside to stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// Zero is left to mean that there is no request.
    Interrupt = 1,
    Terminate,
    HangUp,
}

/// How a process ended.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Exit {
    Status(i32),
    Signal(String),
}

impl fmt::Display for Exit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Status(status) => write!(f, "exited with status {status}"),
            Self::Signal(name) => write!(f, "was killed by {name}"),
        }
    }
}

/// The path of a folder of ours under the user's state directory. It may not exist.
pub fn state_path(name: &str) -> std::io::Result<std::path::PathBuf> {
    use etcetera::BaseStrategy;
    let folders = etcetera::choose_base_strategy().map_err(std::io::Error::other)?;
    Ok(folders.state_dir().unwrap_or_else(|| folders.data_dir()).join("mcpcli").join(name))
}

/// That folder, created so that only the user can enter it.
pub fn private_folder(name: &str) -> std::io::Result<std::path::PathBuf> {
    state_path(name).and_then(|path| make_private_folder(&path).map(|()| path))
}

/// A file to lock, in that folder. Both are created if need be.
pub fn lock_file(folder: &str, path: &std::path::Path) -> std::io::Result<std::fs::File> {
    private_folder(folder).and_then(|_| private_file().create(true).append(true).open(path))
}
