//! Paths that work when typed in a shell, and not when a server is started without one or through a link.

use std::path::{Path, PathBuf};

use super::{
    Launch, program_name,
    shebang::FirstLine,
    suspect::{Likelihood, Suspect, Symptoms},
};
use crate::support::text::{preview, quoted};

const HOME_SPELLINGS: [&str; 4] = ["~", "$HOME", "${HOME}", "%USERPROFILE%"];
const CWD_SPELLINGS: [&str; 3] = ["$PWD", "${PWD}", "$(pwd)"];

/// These start a package's program through a link in `node_modules/.bin`.
const PACKAGE_RUNNERS: [&str; 6] = ["npx", "npm", "pnpm", "pnpx", "yarn", "bunx"];
const SCRIPT_EXTENSIONS: [&str; 5] = ["js", "mjs", "cjs", "ts", "py"];
const GUARD_FIX: &str = "have it compare import.meta.url with the real path of process.argv[1]";

pub fn has_script_extension(file: &Path) -> bool {
    SCRIPT_EXTENSIONS.iter().any(|&ending| file.extension().is_some_and(|own| own == ending))
}

/// A word that begins with something which only a shell would have replaced.
struct Expansion {
    spelling: &'static str,
    /// The path as it was written, without a `--flag=` before it.
    written: String,
    /// The whole word, as a shell would have passed it.
    expanded: String,
}

fn expand(word: &str, launch: &Launch) -> Option<Expansion> {
    let (flag, path) = word.split_at(word.find('=').map_or(0, |at| at + 1));
    let starts_path = |spelling: &&'static str| {
        path.strip_prefix(spelling).is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', '\\', ':']))
    };
    let (spelling, folder) = match HOME_SPELLINGS.into_iter().find(starts_path) {
        Some(spelling) => (spelling, std::env::home_dir()?),
        None => (CWD_SPELLINGS.into_iter().find(starts_path)?, std::path::absolute(launch.path_of(".")).ok()?),
    };
    let expanded = format!("{flag}{}{}", folder.to_str()?, &path[spelling.len()..]);
    Some(Expansion { spelling, written: path.to_owned(), expanded })
}

/// `~` or `$HOME` in an argument or a variable.
pub(super) fn unexpanded(launch: &Launch, symptoms: &Symptoms) -> Option<Suspect> {
    let mut repaired = launch.clone();
    let mut expansions = Vec::new();
    for word in repaired.words.iter_mut().skip(1) {
        if let Some(expansion) = expand(word, launch) {
            *word = expansion.expanded.clone();
            expansions.push(expansion);
        }
    }
    for (name, value) in &launch.env {
        if let Some(expansion) = expand(value, launch) {
            // The last value of a name wins.
            repaired.env.push((name.clone(), expansion.expanded.clone()));
            expansions.push(expansion);
        }
    }
    let complained_of = expansions.iter().find(|expansion| {
        let without_mount_point = expansion.written.split(':').next().unwrap_or_default();
        symptoms.mentions_any(&[without_mount_point])
    });
    let likelihood = if complained_of.is_some() { Likelihood::Likely } else { Likelihood::Possible };
    let Expansion { spelling, written, expanded } = complained_of.or(expansions.first())?;
    let advice = format!(
        "no shell starts the server, so nothing expands the {spelling} in {}: give the absolute path, {}",
        quoted(written),
        preview(expanded, 300)
    );
    Some(Suspect { advice, likelihood, repaired: Some(repaired) })
}

/// A script that runs only if it finds itself to be the main module, by a comparison of paths that a link defeats.
pub(super) fn main_guard(launch: &Launch, symptoms: &Symptoms) -> Option<Suspect> {
    let is_from_server = |line: &str| !line.is_empty() && !line.starts_with("npm ");
    let has_left_in_silence = symptoms.has_exited_cleanly && !symptoms.output.lines().any(is_from_server);

    let runner = program_name(launch.words.first()?);
    if PACKAGE_RUNNERS.contains(&runner) {
        if !symptoms.has_exited_cleanly {
            return None;
        }
        let advice = format!(
            "it ended with no error, as a package does whose main-module guard fails when {runner} starts it through a \
             link: {GUARD_FIX}, or install it and give node the real path of its script"
        );
        let likelihood = if has_left_in_silence { Likelihood::Likely } else { Likelihood::Possible };
        return Some(Suspect { advice, likelihood, repaired: None });
    }

    let (index, script) = script_of(launch)?;
    if !script.ancestors().any(Path::is_symlink) {
        return None;
    }
    let real_path = script.canonicalize().ok()?.to_str()?.to_owned();
    let advice = format!(
        "it is started through a link, so probably its main-module guard fails and it never serves: run {real_path}, \
         or {GUARD_FIX}"
    );
    let mut words = launch.words.clone();
    words[index] = real_path;
    let likelihood = if has_left_in_silence { Likelihood::Likely } else { Likelihood::Remote };
    Some(Suspect { advice, likelihood, repaired: Some(launch.with_words(words)) })
}

/// The first script among the words, with its index: the program itself, or an interpreter's argument.
fn script_of(launch: &Launch) -> Option<(usize, PathBuf)> {
    for (index, word) in launch.words.iter().enumerate() {
        let file = if index == 0 { launch.resolve().ok()? } else { launch.path_of(word) };
        if (has_script_extension(&file) && file.is_file()) || matches!(FirstLine::of(&file), Some(FirstLine::Sound(_)))
        {
            return Some((index, file));
        }
    }
    None
}
