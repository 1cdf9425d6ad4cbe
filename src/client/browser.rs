//! Opens a web page for the user.

use std::process::{Command, Stdio};

use url::Url;

use crate::{client::transport::OWN_VARIABLES, support::os};

/// Starts `$BROWSER`, or the system's opener, and does not wait. Only an http(s) URL is ever
/// opened, as one argument and never through a shell. False if nothing could be started.
pub fn open(url: &Url) -> bool {
    if !matches!(url.scheme(), "http" | "https") {
        return false;
    }
    let mut words = browser_command();
    match words.iter().position(|word| word == "%s") {
        Some(place) => words[place] = url.to_string(),
        None => words.push(url.to_string()),
    }
    let mut command = Command::new(&words[0]);
    for name in OWN_VARIABLES {
        command.env_remove(name);
    }
    command.args(&words[1..]).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    os::spawn_detached(&mut command).is_ok()
}

/// It has at least one word.
fn browser_command() -> Vec<String> {
    let chosen = std::env::var("BROWSER").unwrap_or_default();
    match os::split_command(&chosen) {
        Ok(words) if !words.is_empty() => words,
        _ => os::OPENER.iter().map(|word| word.to_string()).collect(),
    }
}
