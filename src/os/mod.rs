//! Everything that differs between operating systems.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(unix)]
mod unix;

#[cfg(unix)]
pub use unix::*;

/// A request from outside to stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    Interrupt,
    Terminate,
    HangUp,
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
