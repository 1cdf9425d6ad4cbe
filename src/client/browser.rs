//! Opens a web page for the user.

use std::process::{Command, Stdio};

use url::Url;

use crate::{client::transport::OWN_VARIABLES, support::os};

/// Starts `$BROWSER`, or the system's opener, and does not wait. Only an http(s) URL is ever
/// opened, as one argument and never through a shell. False if nothing could be started.
pub fn open(url: &Url) -> bool {
    let chosen =
        std::env::var("BROWSER").ok().and_then(|line| os::split_command(&line).ok()).filter(|words| !words.is_empty());
    let mut words = chosen.unwrap_or_else(|| os::OPENER.iter().map(|&word| word.to_owned()).collect());
    match words.iter().position(|word| word == "%s") {
        Some(place) => words[place] = url.to_string(),
        None => words.push(url.to_string()),
    }
    let mut command = Command::new(&words[0]);
    OWN_VARIABLES.iter().for_each(|name| _ = command.env_remove(name));
    command.args(&words[1..]).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    matches!(url.scheme(), "http" | "https") && os::spawn_detached(&mut command).is_ok()
}
