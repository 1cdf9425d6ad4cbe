//! Finds the files of tests.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use walkdir::{DirEntry, WalkDir};

use super::EXTENSION;
use crate::support::{
    problem::{Problem, Result},
    text::some_of,
};

/// The files that are named, and the tests under the folders that are, each once. With no path, those under `.`.
pub fn find(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let here = [PathBuf::from(".")];
    let paths = if paths.is_empty() { &here } else { paths };
    let mut files = Vec::new();
    for path in paths {
        let metadata = path.metadata().map_err(|error| Problem::file("read", path, error).hint("check the path"))?;
        if metadata.is_dir() {
            files.extend(tests_under(path)?);
        } else {
            files.push(path.clone());
        }
    }
    if files.is_empty() {
        let places = some_of(paths.iter().map(|path| path.to_string_lossy()), 5);
        return Err(Problem::usage(format!("there is no .{EXTENSION} file under {places}"))
            .hint(format!("write one, or make one with `save FILE.{EXTENSION}` in the REPL")));
    }
    Ok(without_repeats(files))
}

fn tests_under(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_searched) {
        let path = entry.map_err(|error| Problem::file("read", folder, error))?.into_path();
        if is_test(&path) && !path.is_dir() {
            files.push(path.strip_prefix(".").unwrap_or(&path).to_owned());
        }
    }
    Ok(files)
}

/// Hidden files are those of editors and tools, and a dependency's tests are not for this server.
fn is_searched(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    entry.depth() == 0 || !(name.starts_with('.') || name == "node_modules")
}

pub fn is_test(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(EXTENSION))
}

/// A file that two paths lead to must not make its calls twice.
fn without_repeats(files: Vec<PathBuf>) -> Vec<PathBuf> {
    let mut seen = HashSet::new();
    let mut unique = Vec::new();
    for file in files {
        let is_new = seen.insert(file.canonicalize().unwrap_or_else(|_| file.clone()));
        if is_new {
            unique.push(file);
        }
    }
    unique
}
