//! Man pages, made from the help. The packaging asks the binary for them, so they cannot go stale.

use std::path::Path;

use clap::Command;

use super::output::{Output, Settings};
use crate::support::problem::Status;

/// The first argument that asks for the pages. The second is the folder for them.
pub const ARGUMENT: &str = "--write-man-pages";

pub fn write(command: Command, folder: &Path) -> Status {
    let Err(error) = clap_mangen::generate_to(command, folder) else { return Status::Success };
    Output::new(Settings::default()).say(&format!("cannot write the man pages: {error}"));
    Status::Usage
}
