//! The temporary folder that made-up paths point into.

use std::{
    cell::RefCell,
    collections::BTreeMap,
    fs, io,
    path::{Path, PathBuf},
};

use super::report::Report;
use crate::{
    client::transport::Target,
    schema::generate::Vocabulary,
    support::problem::{Problem, Result},
};

/// The usual string. No real record is likely to have it as its name.
const WORD: &str = "mcpcli";

pub struct Scratch<'a> {
    pub vocabulary: Vocabulary,
    /// A folder under the system's temporary one that the server was started with.
    pub server_folder: Option<PathBuf>,
    report: &'a RefCell<Report>,
}

impl<'a> Scratch<'a> {
    /// A server that is confined to a temporary folder would refuse a path elsewhere, so ours is made inside it.
    pub fn create(target: &Target, seed: u64, report: &'a RefCell<Report>) -> Result<Self> {
        let temporary_folder = std::env::temp_dir();
        let server_folder = server_folder(target, &temporary_folder);
        let parent = server_folder.as_ref().unwrap_or(&temporary_folder);
        let folder = create_folder(parent, seed).map_err(|error| Problem::file("write in", parent, error))?;
        let vocabulary = Vocabulary {
            word: WORD.to_owned(),
            folder,
            extension: "txt".to_owned(),
            temporary_folder,
            known: BTreeMap::new(),
            descriptions: BTreeMap::new(),
            is_read_only: false,
            is_destructive: true,
        };
        Ok(Self { vocabulary, server_folder, report })
    }
}

fn server_folder(target: &Target, temporary_folder: &Path) -> Option<PathBuf> {
    let Target::Command(launch) = target else { return None };
    let words = launch.words.iter().skip(1).chain(launch.env.iter().map(|(_, value)| value));
    let mut paths = words.map(|word| Path::new(word.rsplit('=').next().unwrap_or(word)));
    let real_temporary_folder = temporary_folder.canonicalize().ok()?;
    let is_temporary = |path: &&Path| {
        let is_inside = path.canonicalize().is_ok_and(|real| real.starts_with(&real_temporary_folder));
        is_inside && path.starts_with(temporary_folder) && path.is_dir()
    };
    paths.find(is_temporary).map(Path::to_owned)
}

/// The name follows from the seed, so that a repeated run makes the same calls. It holds one file for readers to find.
fn create_folder(parent: &Path, seed: u64) -> io::Result<PathBuf> {
    let mut folder = parent.join(format!("{WORD}-fuzz-{seed}"));
    if fs::create_dir(&folder).is_err() {
        folder = tempfile::Builder::new().prefix(&format!("{WORD}-fuzz-")).tempdir_in(parent)?.keep();
    }
    fs::write(folder.join(format!("{WORD}.txt")), "one\ntwo\nthree\n")?;
    Ok(folder)
}

impl Drop for Scratch<'_> {
    /// The folder stays if a finding needs it to be reproduced.
    fn drop(&mut self) {
        let name = self.vocabulary.folder.file_name().unwrap_or_default().to_string_lossy();
        let report = self.report.borrow();
        let mut steps = report.findings.iter().flat_map(|finding| &finding.steps);
        if !steps.any(|step| step.arguments.to_string().contains(&*name)) {
            let _ = fs::remove_dir_all(&self.vocabulary.folder);
        }
    }
}
