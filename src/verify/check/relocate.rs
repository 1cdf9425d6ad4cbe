//! Rewrites a server's command so that it means the same in the root directory, where desktop hosts start it.
//!
//! A word that is plainly a path is made absolute. Where one may or may not be a path, or the program finds its
//! project by the working directory, the command stays where it is. A wrong guess would raise a false alarm, or give
//! the server `/` for `.`.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use crate::client::transport::Launch;

/// Programs that read a manifest in the working directory.
const PROJECT_RUNNERS: [&str; 28] = [
    "npm",
    "pnpm",
    "yarn",
    "bun",
    "deno",
    "uv",
    "poetry",
    "pipenv",
    "pdm",
    "hatch",
    "pixi",
    "rye",
    "cargo",
    "go",
    "dotnet",
    "mvn",
    "gradle",
    "gradlew",
    "mvnw",
    "make",
    "just",
    "bundle",
    "mix",
    "swift",
    "compose",
    "docker-compose",
    "mise",
    "nix",
];
/// Programs that prefer a project's own packages, and without them download one of the same name.
const PACKAGE_RUNNERS: [&str; 3] = ["npx", "pnpx", "bunx"];

/// The same launch in the root directory. It is `None` if that cannot be done safely, or if the launch names its
/// directory, which a host then does too.
pub fn relocated(launch: &Launch) -> Option<Launch> {
    if launch.cwd.is_some() {
        return None;
    }
    let program = launch.resolve().ok()?;
    let directory = Directory::read(std::env::current_dir().ok()?)?;
    directory.relocate(launch, &program)
}

struct Directory {
    path: PathBuf,
    /// The names of its entries up to their first dot, by which modules and scripts are named.
    stems: HashSet<String>,
}

impl Directory {
    fn read(path: PathBuf) -> Option<Self> {
        let mut stems = HashSet::new();
        for entry in path.read_dir().ok()? {
            stems.insert(first_segment(&entry.ok()?.file_name().to_string_lossy()).to_owned());
        }
        stems.remove("");
        Some(Self { path, stems })
    }

    fn relocate(&self, launch: &Launch, program: &Path) -> Option<Launch> {
        if launch.words.iter().flat_map(|word| parts(word)).any(|part| self.is_project_runner(part)) {
            return None;
        }
        let mut words = vec![program.to_str()?.to_owned()];
        for word in launch.words.iter().skip(1) {
            words.push(self.relocate_word(word)?);
        }
        let mut env = Vec::new();
        for (name, value) in &launch.env {
            env.push((name.clone(), self.relocate_value(value)?));
        }
        let root = self.path.ancestors().last()?.to_owned();
        Some(Launch { words, env, cwd: Some(root), ..launch.clone() })
    }

    fn is_project_runner(&self, word: &str) -> bool {
        let name = Path::new(word).file_stem().and_then(|name| name.to_str()).unwrap_or_default();
        let has_own_packages = || self.path.ancestors().any(|folder| folder.join("node_modules").is_dir());
        PROJECT_RUNNERS.contains(&name) || (PACKAGE_RUNNERS.contains(&name) && has_own_packages())
    }

    fn relocate_word(&self, word: &str) -> Option<String> {
        if let Some((option, value)) = word.split_once('=')
            && !option.contains(char::is_whitespace)
        {
            return Some(format!("{option}={}", self.relocate_value(value)?));
        }
        // A short option may have its value attached, as in `-I.`.
        let attached = word.strip_prefix('-').filter(|rest| !rest.starts_with('-')).and_then(|rest| rest.get(1..));
        if attached.is_some_and(|value| self.may_be_local(value)) {
            return None;
        }
        self.relocate_value(word)
    }

    fn relocate_value(&self, value: &str) -> Option<String> {
        let is_one_name = parts(value).eq([value]);
        let is_existing_path = value.contains(['.', '/', '\\']) && self.path.join(value).exists();
        if Path::new(value).is_relative() && (is_existing_path || (is_one_name && starts_with_dots(value))) {
            let absolute: PathBuf = self.path.join(value).components().collect();
            return absolute.to_str().map(String::from);
        }
        if parts(value).any(|part| self.may_be_local(part)) {
            return None;
        }
        Some(value.to_owned())
    }

    /// Whether it may name a file, module or package that is found from this directory.
    fn may_be_local(&self, part: &str) -> bool {
        if part.is_empty() || Path::new(part).is_absolute() {
            return false;
        }
        let package = part.split('/').next().unwrap_or_default();
        let is_package = !package.is_empty()
            && self.path.ancestors().any(|folder| folder.join("node_modules").join(package).exists());
        let names_directory = part.contains("PWD") || part == "pwd";
        part.starts_with('.') || self.stems.contains(first_segment(part)) || is_package || names_directory
    }
}

/// The pieces of a word that may be a line of shell, a list, or a pair such as Docker's `.:/data`.
fn parts(word: &str) -> impl Iterator<Item = &str> {
    word.split(|c: char| c.is_whitespace() || ":;,='\"()`".contains(c))
}

fn first_segment(name: &str) -> &str {
    name.split(['.', '/', '\\']).next().unwrap_or_default()
}

fn starts_with_dots(value: &str) -> bool {
    matches!(value.split(['/', '\\']).next(), Some("." | ".."))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    /// The arguments after relocation from a folder with a few entries, which is shown as `HERE`.
    fn arguments(line: &str) -> Option<String> {
        let folder = tempfile::tempdir().unwrap();
        for file in ["server.js", "dist/index.js", "data/notes.db", "node_modules/tsx/package.json"] {
            let path = folder.path().join(file);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, "").unwrap();
        }
        let directory = Directory::read(folder.path().to_owned()).unwrap();
        let moved = directory.relocate(&Launch::parse(line).unwrap(), Path::new("/bin/program"))?;
        let values = moved.env.into_iter().map(|(_, value)| value).chain(moved.words.into_iter().skip(1));
        Some(values.collect::<Vec<_>>().join(" ").replace(folder.path().to_str().unwrap(), "HERE"))
    }

    #[test]
    fn plain_paths_become_absolute() {
        for (line, expected) in [
            ("node server.js stdio", "HERE/server.js stdio"),
            ("node dist/index.js . ..", "HERE/dist/index.js HERE HERE/.."),
            ("serve --root=. --db ./new.db", "--root=HERE --db HERE/new.db"),
            ("DIR=. serve /etc https://example.com/a.b @scope/name", "HERE /etc https://example.com/a.b @scope/name"),
        ] {
            assert_eq!(arguments(line).as_deref(), Some(expected), "{line}");
        }
    }

    #[test]
    fn a_command_that_may_mean_something_else_elsewhere_stays() {
        for line in [
            "node server",
            "serve data",
            "serve data/new.db",
            "python -m server",
            "node --import tsx /srv/main.ts",
            "sh -c 'node server.js'",
            "docker run -v .:/data image",
            "serve -d.",
            "npm start",
            "env uv run main",
            "npx own-tool",
        ] {
            assert_eq!(arguments(line), None, "{line}");
        }
    }
}
