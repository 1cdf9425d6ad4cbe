//! Folders, and files that only their user may read.

use std::{
    fs::{DirBuilder, File, OpenOptions, Permissions},
    io,
    os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt},
    path::{Path, PathBuf},
};

use etcetera::BaseStrategy;

/// Where desktop applications keep their settings.
pub fn application_folders() -> Vec<PathBuf> {
    let Ok(folders) = etcetera::base_strategy::choose_native_strategy() else { return Vec::new() };
    if cfg!(target_os = "macos") { vec![folders.data_dir()] } else { vec![folders.config_dir()] }
}

pub(in crate::support::os) fn make_private_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

/// Options for a file that only the user can read, if they create it.
pub fn private_file() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.mode(0o600);
    options
}

/// Makes a file that exists already readable by the user alone.
pub fn keep_private(file: &File) -> io::Result<()> {
    file.set_permissions(Permissions::from_mode(0o600))
}

/// Whether the path stands for a descriptor that is open, rather than for a name in a folder.
pub fn names_descriptor(path: &Path) -> bool {
    let is_in_proc = path.starts_with("/proc") && path.parent().is_some_and(|folder| folder.ends_with("fd"));
    is_in_proc || path.starts_with("/dev/fd")
}

/// No other process's use of a file stands in the way here.
pub fn retry_while_in_use<T>(mut attempt: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    attempt()
}
