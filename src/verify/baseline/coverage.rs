//! Whether a run of tests can show that a baseline's finding is fixed.
//!
//! Only some tests provoke a finding, so the baseline names them.

use std::{
    collections::BTreeSet,
    path::{self, Path},
};

use super::Baseline;
use crate::verify::test::report::FileReport;

#[derive(Clone, Copy, PartialEq)]
pub enum Coverage {
    Whole,
    /// A test stopped early, or one that had a finding was left out.
    Partial,
}

impl Baseline {
    /// Says how far these files cover the baseline, and adds those that have a finding to its tests.
    pub fn note_tests(&mut self, files: &[FileReport]) -> Coverage {
        self.tests.retain(|name| self.folder.join(name).exists());
        let mut ran = BTreeSet::new();
        for file in files {
            let name = name_from(&self.folder, &file.path);
            if file.has_findings {
                self.tests.insert(name.clone());
            }
            ran.insert(name);
        }
        let is_whole = files.iter().all(|file| file.failure.is_none()) && self.tests.is_subset(&ran);
        if is_whole { Coverage::Whole } else { Coverage::Partial }
    }
}

/// A test's path from the baseline's folder, which is the same in every checkout and on every system.
fn name_from(folder: &Path, test: &Path) -> String {
    let resolve = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let relative = pathdiff::diff_paths(resolve(test), resolve(folder)).unwrap_or_else(|| test.to_owned());
    relative.to_string_lossy().replace(path::MAIN_SEPARATOR, "/")
}
