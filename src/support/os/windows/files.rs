//! Folders, and files that only their user may read.

use std::{
    fs::{File, OpenOptions},
    io,
    path::{Component, Path, PathBuf, Prefix},
    time::{Duration, Instant},
};

use etcetera::BaseStrategy;
use windows_sys::Win32::Foundation::{ERROR_ACCESS_DENIED, ERROR_SHARING_VIOLATION};

const IN_USE_TIMEOUT: Duration = Duration::from_secs(2);
const IN_USE_RETRY_DELAY: Duration = Duration::from_millis(10);

/// Where desktop applications keep their settings.
pub fn application_folders() -> Vec<PathBuf> {
    let Ok(folders) = etcetera::choose_base_strategy() else { return Vec::new() };
    vec![folders.config_dir()]
}

/// Files and folders inherit the access list of the user's profile.
pub(in crate::support::os) fn make_private_folder(path: &Path) -> io::Result<()> {
    std::fs::create_dir_all(path)
}

pub fn private_file() -> OpenOptions {
    OpenOptions::new()
}

pub fn keep_private(_: &File) -> io::Result<()> {
    Ok(())
}

/// Whether the path stands for a device such as NUL, or a pipe, rather than for a name in a folder.
pub fn names_descriptor(path: &Path) -> bool {
    let Ok(path) = std::path::absolute(path) else { return false };
    matches!(path.components().next(), Some(Component::Prefix(start)) if matches!(start.kind(), Prefix::DeviceNS(_)))
}

/// Tries again for a moment while another process is in the way. A file that a virus scanner has open cannot be
/// replaced, and one that is being replaced cannot be opened.
pub fn retry_while_in_use<T>(mut attempt: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    let started = Instant::now();
    loop {
        let outcome = attempt();
        let code = outcome.as_ref().err().and_then(io::Error::raw_os_error).map(i32::cast_unsigned);
        if !matches!(code, Some(ERROR_ACCESS_DENIED | ERROR_SHARING_VIOLATION)) || started.elapsed() > IN_USE_TIMEOUT {
            return outcome;
        }
        std::thread::sleep(IN_USE_RETRY_DELAY);
    }
}

#[cfg(test)]
mod tests {
    use std::os::windows::fs::OpenOptionsExt;

    use super::*;

    #[test]
    fn a_file_is_replaced_once_another_process_lets_go_of_it() {
        let folder = tempfile::tempdir().unwrap();
        let (old, new) = (folder.path().join("old"), folder.path().join("new"));
        std::fs::write(&new, "new").unwrap();
        let mut scanner = Some(File::options().write(true).create_new(true).share_mode(0).open(&old).unwrap());
        let mut attempts = 0;
        let rename = || {
            attempts += 1;
            let renamed = std::fs::rename(&new, &old);
            drop(scanner.take());
            renamed
        };
        retry_while_in_use(rename).unwrap();
        assert!(attempts > 1);
        assert_eq!(std::fs::read(&old).unwrap(), b"new");
    }
}
