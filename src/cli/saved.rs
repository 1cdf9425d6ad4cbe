//! A saved `list --json`, which stands for its server where only the lists are needed.

use std::{
    fs::File,
    io::{BufReader, Read},
    path::{Path, PathBuf},
    sync::Arc,
};

use crate::{
    cli::{argv::trailing_command, input::read_text},
    client::transport::Target,
    hosts::config::Configured,
    protocol::catalogue::{ListKind, Listing},
    support::{
        files,
        json::{Json, JsonBuf, Kind},
        problem::{Problem, Result},
    },
};

/// Whether a word names a file that must never be run: stdin, a `.json` path, or a file that is not executable.
pub fn is_data(word: &str) -> bool {
    let path = Path::new(word);
    let is_url_or_command =
        word.contains("://") || trailing_command(word).is_some() || (word.contains(' ') && !path.exists());
    if word == "-" || (has_json_ending(word) && !is_url_or_command) {
        return true;
    }
    let is_file = word != "demo" && path.exists() && !path.is_dir();
    is_file && which::which(Path::new(".").join(path)).is_err()
}

/// Whether SERVER names a saved list. A configured name wins, and a script that lacks its permission stays a command.
pub fn is_catalogue(word: &str, config: Option<&PathBuf>) -> bool {
    if word == "-" {
        return true;
    }
    if !is_data(word) || !(has_json_ending(word) || may_be_json(word.as_ref())) {
        return false;
    }
    match Target::parse(word) {
        Ok(Some(Target::Command(_))) | Err(_) => true,
        Ok(Some(_)) => false,
        Ok(None) => {
            !Configured::load(config).is_ok_and(|configured| configured.entries.iter().any(|entry| entry.name == word))
        }
    }
}

/// Keeps a report from replacing the file, even one of a run that fails before it has read it.
pub fn protect(word: &str) -> Result<()> {
    if word == "-" { files::protect_stdin() } else { files::protect(word.as_ref()) }
}

fn has_json_ending(word: &str) -> bool {
    word.to_lowercase().ends_with(".json")
}

/// A pipe can be read only once, so it is taken on trust.
fn may_be_json(path: &Path) -> bool {
    if !path.is_file() {
        return true;
    }
    let Ok(file) = File::open(path) else { return false };
    let mut bytes = BufReader::new(files::decoded(file)).bytes().map_while(std::result::Result::ok);
    matches!(bytes.find(|byte| !byte.is_ascii_whitespace()), Some(b'{' | b'['))
}

/// The lists that a file has. It may also be the whole reply to `tools/list`, or the array of tools alone.
pub fn read(word: &str) -> Result<Vec<Arc<Listing>>> {
    let unusable = |why: String| {
        Problem::file("read", word.as_ref(), why).hint("save a catalogue with `mcpcli list SERVER --json`")
    };
    let saved = JsonBuf::parse(read_text(word)?).map_err(|error| unusable(format!("it is not JSON: {error}")))?;
    let saved = saved.get("result").unwrap_or(saved.view());
    let listing = |kind, items: Json| {
        Arc::new(Listing { items: items.elements().map(Json::to_buf).collect(), ..Listing::new(kind) })
    };
    if saved.elements().any(|item| item.get("inputSchema").is_some()) {
        return Ok(vec![listing(ListKind::Tools, saved)]);
    }
    let mut listings = Vec::new();
    for kind in ListKind::ALL {
        if let Some(items) = saved.get(kind.names().member).filter(|items| items.is(Kind::Array)) {
            listings.push(listing(kind, items));
        }
    }
    if !listings.is_empty() {
        return Ok(listings);
    }
    let problem = unusable("it has no list of tools, resources, templates or prompts".to_owned());
    if saved.get("mcpServers").or(saved.get("servers")).is_some() {
        return Err(
            problem.hint("it looks like a host's configuration: give a server's name, and the file with --config")
        );
    }
    Err(problem)
}
