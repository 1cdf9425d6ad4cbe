//! The private folder of `tap --save`, which is kept to a bounded size.
//!
//! Each tap writes a file of its own, and holds a lock beside it for as long as it runs. The lock is a second file
//! because on Windows a lock keeps readers out. A tap makes room when it starts and after every few MiB, by deleting
//! the oldest recordings that nobody writes. If its own file is full, or there is still no room, it renames the file to
//! a numbered part, which may be deleted in its turn. The [`Recorder`](super::Recorder) then starts again at the path.

use std::{
    fs::{self, File},
    io::{self, Read},
    path::{Path, PathBuf},
    sync::LazyLock,
    time::SystemTime,
};

use regex::bytes::Regex;

use crate::{
    debug::recording::LINE_START,
    support::{files::folder_of, os},
};

const FOLDER: &str = "recordings";
const MAX_LABEL_CHARS: usize = 40;

#[derive(Clone, Copy)]
pub struct Limits {
    pub folder_bytes: u64,
    pub files: usize,
    pub file_bytes: u64,
    /// How much a tap writes before it measures the folder again.
    pub step_bytes: u64,
}

pub const LIMITS: Limits = Limits { folder_bytes: 512 << 20, files: 200, file_bytes: 128 << 20, step_bytes: 1 << 20 };

/// The folder's path. It may not exist.
pub fn folder() -> io::Result<PathBuf> {
    os::state_path(FOLDER)
}

/// A new path in the folder, such as `20261001T090000Z-4242-notes.jsonl`.
pub fn new_path(label: &str) -> io::Result<PathBuf> {
    let safe = |c: char| if c.is_ascii_alphanumeric() || c == '_' { c } else { '-' };
    let label: String = label.chars().take(MAX_LABEL_CHARS).map(safe).collect();
    let time = jiff::Timestamp::now().strftime("%Y%m%dT%H%M%SZ");
    Ok(os::private_folder(FOLDER)?.join(format!("{time}-{}-{label}.jsonl", std::process::id())))
}

/// The recording that was written to last.
pub fn newest(folder: &Path) -> Option<PathBuf> {
    list(folder).pop().map(|saved| saved.path)
}

/// The recording that was written to next, once the tap of this one has ended.
pub fn successor(path: &Path) -> Option<PathBuf> {
    if is_being_written(path) {
        return None;
    }
    let mut all = list(folder_of(path));
    match all.iter().position(|saved| saved.path == path) {
        Some(index) => all.into_iter().nth(index + 1).map(|saved| saved.path),
        None => all.pop().map(|saved| saved.path),
    }
}

/// The right to write one recording in the folder.
pub struct Slot {
    path: PathBuf,
    limits: Limits,
    _lock: File,
    parts: usize,
    /// The file's length when the folder was last measured.
    measured_at: u64,
}

impl Slot {
    /// This comes before the file is made, so that no other tap sees the file without its lock.
    pub fn take(path: &Path, limits: Limits) -> io::Result<Self> {
        let lock = os::private_file().create(true).write(true).truncate(false).open(lock_path(path))?;
        lock.try_lock()?;
        prune(folder_of(path), Limits { files: limits.files - 1, ..limits });
        Ok(Self { path: path.to_owned(), limits, _lock: lock, parts: 0, measured_at: 0 })
    }

    /// To be called before each write.
    pub fn make_room(&mut self) -> io::Result<()> {
        let length = self.path.metadata().map_or(0, |metadata| metadata.len());
        if length.abs_diff(self.measured_at) < self.limits.step_bytes {
            return Ok(());
        }
        self.measured_at = length;
        let folder = folder_of(&self.path);
        let has_room = prune(folder, self.limits);
        if length >= self.limits.file_bytes || (!has_room && length >= self.limits.step_bytes) {
            self.parts += 1;
            fs::rename(&self.path, self.path.with_extension(format!("{}.jsonl", self.parts)))?;
            self.measured_at = 0;
            prune(folder, Limits { files: self.limits.files - 1, ..self.limits });
        }
        Ok(())
    }
}

/// Ordered by age.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Saved {
    modified: SystemTime,
    path: PathBuf,
    bytes: u64,
}

/// The regular files that are named as ours are, oldest first.
fn list(folder: &Path) -> Vec<Saved> {
    static NAME: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?-u)^\d{8}T\d{6}Z-\d+-[\w-]*(\.\d+)?\.jsonl$").expect("the pattern is valid"));
    let mut all = Vec::new();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if NAME.is_match(entry.file_name().as_encoded_bytes())
            && let Ok(metadata) = fs::symlink_metadata(entry.path())
            && metadata.is_file()
            && let Ok(modified) = metadata.modified()
        {
            all.push(Saved { modified, path: entry.path(), bytes: metadata.len() });
        }
    }
    all.sort();
    all
}

/// Deletes the oldest recordings that nobody writes. False if the folder is too large even so.
fn prune(folder: &Path, limits: Limits) -> bool {
    let mut all = list(folder);
    all.retain(|saved| is_recording(&saved.path));
    let mut bytes: u64 = all.iter().map(|saved| saved.bytes).sum();
    let mut files = all.len();
    for saved in all.iter().filter(|saved| !is_being_written(&saved.path)) {
        let _ = fs::remove_file(lock_path(&saved.path));
        if bytes <= limits.folder_bytes && files <= limits.files {
            continue;
        }
        // Another tap may have been quicker.
        if fs::remove_file(&saved.path).is_ok() || !saved.path.exists() {
            bytes -= saved.bytes;
            files -= 1;
        }
    }
    bytes <= limits.folder_bytes
}

/// An empty file counts, since a full disk leaves one.
fn is_recording(path: &Path) -> bool {
    let mut start = Vec::new();
    let read = File::open(path).and_then(|file| file.take(LINE_START.len() as u64).read_to_end(&mut start));
    read.is_ok() && LINE_START.starts_with(&start)
}

fn is_being_written(path: &Path) -> bool {
    match File::open(lock_path(path)) {
        Ok(lock) => lock.try_lock_shared().is_err(),
        Err(error) => error.kind() != io::ErrorKind::NotFound,
    }
}

fn lock_path(recording: &Path) -> PathBuf {
    recording.with_file_name(format!(".{}.lock", recording.file_stem().unwrap_or_default().display()))
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    const SMALL: Limits = Limits { folder_bytes: 1000, files: 50, file_bytes: 400, step_bytes: 100 };

    fn slot(folder: &Path, number: usize) -> Slot {
        Slot::take(&folder.join(format!("20260101T000000Z-{number}-x.jsonl")), SMALL).unwrap()
    }

    fn write(slot: &mut Slot) {
        slot.make_room().unwrap();
        let mut file = File::options().create(true).append(true).open(&slot.path).unwrap();
        file.write_all(&[LINE_START, &[b' '; 42]].concat()).unwrap();
    }

    #[test]
    fn taps_that_never_end_stay_within_the_bound_and_keep_their_files() {
        for taps in [1, 6] {
            let folder = tempfile::tempdir().unwrap();
            let mut slots: Vec<Slot> = (0..taps).map(|number| slot(folder.path(), number)).collect();
            for _ in 0..60 {
                slots.iter_mut().for_each(write);
                let all = list(folder.path());
                let bytes: u64 = all.iter().map(|saved| saved.bytes).sum();
                assert!(bytes <= SMALL.folder_bytes + taps as u64 * SMALL.step_bytes, "{bytes} bytes of {taps} taps");
                assert!(all.iter().all(|saved| saved.bytes <= SMALL.file_bytes));
                assert!(slots.iter().all(|slot| slot.path.exists()));
            }
        }
    }
}
