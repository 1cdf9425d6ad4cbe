//! `--watch`: tells when a server's source files have been saved.
//!
//! It compares the sizes and times of the files with those at its last look. That works alike on every file system,
//! and sees a save by rename as it sees any other.

use std::{
    cell::RefCell,
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, SystemTime},
};

use clap::Args;
use globset::{GlobBuilder, GlobMatcher};
use walkdir::{DirEntry, WalkDir};

use crate::{
    cli::{output::Output, session::Plan},
    client::transport::Target,
    support::{
        os,
        problem::{Code, Problem, Result},
        text::{quoted, some_of},
    },
};

const POLL_INTERVAL: Duration = Duration::from_millis(200);
/// Editors and formatters save in bursts, so the files must stay as they are for this long.
const SETTLE_TIME: Duration = Duration::from_millis(100);
/// A file that never stops changing holds up a restart for only so many waits.
const MAX_SETTLE_WAITS: usize = 20;
const MAX_ENTRIES: usize = 50_000;
const MAX_FILES_NAMED: usize = 3;
const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];
/// These hold other people's code, or what running the server writes.
const SKIPPED_FOLDERS: [&str; 4] = ["node_modules", "__pycache__", "target", "venv"];
/// A server that writes such a file into a watched folder as it starts would restart without end.
const DATA_EXTENSIONS: [&str; 12] = [
    "log",
    "jsonl",
    "pid",
    "tmp",
    "db",
    "db-journal",
    "db-shm",
    "db-wal",
    "sqlite",
    "sqlite-journal",
    "sqlite-shm",
    "sqlite-wal",
];

#[derive(Args)]
pub struct WatchFlags {
    /// Restart the server when these files are saved: a file, a folder, or a quoted glob such as '*.py'
    #[arg(long, value_name = "GLOB")]
    watch: Vec<String>,
}

impl WatchFlags {
    /// Takes the first look. Call it before the server starts, so that no save is missed.
    pub fn start(&self, plan: &Plan) -> Result<Option<Sources>> {
        if self.watch.is_empty() {
            return Ok(None);
        }
        if matches!(plan.target, Target::Url(_)) {
            return Err(Problem::usage("--watch cannot restart a server that is reached by URL")
                .hint("give the server's command, or leave --watch out"));
        }
        Sources::new(&self.watch, &plan.output).map(Some)
    }
}

/// The files under `root` that match.
struct Pattern {
    root: PathBuf,
    matcher: GlobMatcher,
    max_depth: usize,
    /// It names no kind of file, as a folder does not.
    takes_any_name: bool,
}

#[derive(PartialEq, Eq)]
struct Stamp {
    modified: Option<SystemTime>,
    size: u64,
}

type Stamps = BTreeMap<PathBuf, Stamp>;

impl Pattern {
    /// A glob with no folder in it matches at any depth, as in `.gitignore`.
    fn parse(text: &str, cwd: &Path) -> Result<Self> {
        let mut root = cwd.to_owned();
        let mut parts = Vec::new();
        let is_path = cwd.join(text).exists();
        for component in Path::new(text).components() {
            let part = component.as_os_str().to_string_lossy();
            if is_path || (parts.is_empty() && !part.contains(WILDCARDS)) {
                root.push(component);
            } else {
                parts.push(part);
            }
        }
        let glob = match &parts[..] {
            [] => "**".to_owned(),
            [name] if name == text && name != "**" => format!("**/{name}"),
            _ => parts.join("/"),
        };
        let built = GlobBuilder::new(&glob).literal_separator(true).build().map_err(|error| {
            Problem::usage(format!("{} is not a glob: {}", quoted(text), error.kind()))
                .hint(os::examples("write one such as 'src/**/*.ts'"))
        })?;
        let max_depth = if glob.contains("**") { usize::MAX } else { parts.len() };
        Ok(Self { root, matcher: built.compile_matcher(), max_depth, takes_any_name: glob.ends_with('*') })
    }

    fn entries(&self) -> impl Iterator<Item = DirEntry> {
        let walk = WalkDir::new(&self.root).max_depth(self.max_depth).into_iter();
        walk.filter_entry(|entry| !is_skipped(entry)).filter_map(|entry| entry.ok())
    }

    fn matches(&self, path: &Path) -> bool {
        let is_data = DATA_EXTENSIONS.iter().any(|data| path.extension().is_some_and(|extension| extension == *data));
        !(is_data && self.takes_any_name) && self.matcher.is_match(path.strip_prefix(&self.root).unwrap_or(path))
    }

    fn stamps(&self) -> Stamps {
        let mut stamps = Stamps::new();
        for entry in self.entries().take(MAX_ENTRIES) {
            if (entry.depth() == 0 || self.matches(entry.path()))
                && let Ok(metadata) = entry.path().metadata()
                && metadata.is_file()
            {
                stamps.insert(entry.into_path(), Stamp { modified: metadata.modified().ok(), size: metadata.len() });
            }
        }
        stamps
    }
}

/// Whether it is hidden, an editor's backup, or a folder that holds no source. What the user has named never is.
fn is_skipped(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    let is_skipped_folder = entry.file_type().is_dir() && SKIPPED_FOLDERS.contains(&&*name);
    entry.depth() > 0 && (name.starts_with(['.', '#']) || name.ends_with('~') || is_skipped_folder)
}

pub struct Sources {
    cwd: PathBuf,
    patterns: Arc<[Pattern]>,
    stamps: RefCell<Stamps>,
}

impl Sources {
    fn new(globs: &[String], output: &Output) -> Result<Self> {
        let cwd = std::env::current_dir().map_err(|error| Problem::file("watch", ".".as_ref(), error))?;
        let mut patterns = Vec::new();
        let mut stamps = Stamps::new();
        for glob in globs {
            let pattern = Pattern::parse(glob, &cwd)?;
            if pattern.entries().nth(MAX_ENTRIES).is_some() {
                let message = format!("--watch {} has more than {MAX_ENTRIES} files to look through", quoted(glob));
                return Err(Problem::new(Code::Limit, message)
                    .hint(os::examples("start the glob with a folder, as in 'src/**/*.py'")));
            }
            let found = pattern.stamps();
            if found.is_empty() {
                output.warn(&format!("--watch {} matches no file yet", quoted(glob)));
            }
            stamps.extend(found);
            patterns.push(pattern);
        }
        Ok(Self { cwd, patterns: patterns.into(), stamps: RefCell::new(stamps) })
    }

    async fn scan(&self) -> Option<Stamps> {
        let patterns = self.patterns.clone();
        tokio::task::spawn_blocking(move || patterns.iter().flat_map(Pattern::stamps).collect()).await.ok()
    }

    /// The names of the files that have changed since they were last given. Cancelling it loses no change.
    pub async fn take_changes(&self) -> Option<String> {
        let mut now = self.scan().await?;
        if now == *self.stamps.borrow() {
            return None;
        }
        for _ in 0..MAX_SETTLE_WAITS {
            tokio::time::sleep(SETTLE_TIME).await;
            let later = self.scan().await?;
            if later == now {
                break;
            }
            now = later;
        }
        let names = self.changed_names(&now);
        self.stamps.replace(now);
        if names.is_empty() { None } else { Some(some_of(names, MAX_FILES_NAMED)) }
    }

    fn changed_names(&self, now: &Stamps) -> Vec<String> {
        let before = self.stamps.borrow();
        let saved = now.keys().filter(|path| before.get(*path) != now.get(*path));
        let removed = before.keys().filter(|path| !now.contains_key(*path));
        saved.chain(removed).map(|path| path.strip_prefix(&self.cwd).unwrap_or(path).display().to_string()).collect()
    }
}

/// Waits for files to change, and gives their names. With nothing to watch, it waits for ever.
pub async fn next_change(sources: Option<&Sources>) -> String {
    let Some(sources) = sources else { return std::future::pending().await };
    loop {
        tokio::time::sleep(POLL_INTERVAL).await;
        if let Some(names) = sources.take_changes().await {
            return names;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_is_a_file_a_folder_or_a_glob() {
        let folder = tempfile::tempdir().unwrap();
        for file in
            ["a.py", ".#a.py", "src/b.py", "src/b.py~", "src/run.log", "src/[id].ts", ".venv/c.py", "node_modules/d.ts"]
        {
            let path = folder.path().join(file);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, "").unwrap();
        }
        for (glob, expected) in [
            ("a.py", &["a.py"][..]),
            ("*.py", &["a.py", "b.py"]),
            ("./*.py", &["a.py"]),
            ("src", &["[id].ts", "b.py"]),
            ("src/[id].ts", &["[id].ts"]),
            ("**/*.{ts,js}", &["[id].ts"]),
            (".venv/*.py", &["c.py"]),
            ("*.log", &["run.log"]),
            ("absent.py", &[]),
        ] {
            let stamps = Pattern::parse(glob, folder.path()).unwrap().stamps();
            let names: Vec<_> = stamps.keys().map(|path| path.file_name().unwrap()).collect();
            assert_eq!(names, expected, "{glob}");
        }
    }
}
