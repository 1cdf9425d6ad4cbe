//! Folders, and files that only their user may read.

use std::{
    io,
    os::unix::fs::{DirBuilderExt, OpenOptionsExt},
    path::{Path, PathBuf},
};

use etcetera::BaseStrategy;

/// Where desktop applications keep their settings.
pub fn application_folders() -> Vec<PathBuf> {
    let strategy = etcetera::base_strategy::choose_native_strategy().ok();
    strategy
        .map(|folders| if cfg!(target_os = "macos") { folders.data_dir() } else { folders.config_dir() })
        .into_iter()
        .collect()
}

pub(in crate::support::os) fn make_private_folder(path: &Path) -> io::Result<()> {
    std::fs::DirBuilder::new().recursive(true).mode(0o700).create(path)
}

/// Options for a file that only the user can read, if they create it.
pub fn private_file() -> std::fs::OpenOptions {
    let mut options = std::fs::OpenOptions::new();
    options.mode(0o600);
    options
}

pub fn keep_private(file: &std::fs::File) -> io::Result<()> {
    file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o600))
}
