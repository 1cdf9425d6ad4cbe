//! `tap --print-config`: the entry that puts the tap in front of a server in a host's file.

use std::{
    net::SocketAddr,
    path::{Path, PathBuf},
};

use serde_json::{Value, json};
use url::Url;

use super::{DEFAULT_ADDRESS, Tap};
use crate::{
    cli::{argv::trailing_command, output::Output, render::json},
    client::transport::{Launch, Target},
    hosts::config::{Configured, Entry},
    support::{
        files::absolute,
        os,
        problem::Result,
        secret::{self, mask_pair, mask_url, mask_words},
        text::quoted,
    },
};

/// Programs whose first argument names the package that they run.
const PACKAGE_RUNNERS: [&str; 4] = ["npx", "bunx", "pnpx", "uvx"];

impl Tap {
    pub(super) fn print_entry(&self, output: &Output) -> Result<()> {
        let word = &self.server.word;
        if trailing_command(word).is_none() {
            let configured = Configured::load(self.server.flags.connect.config.as_ref())?;
            if let Some(entry) = configured.find(word)? {
                return self.print_configured(output, entry);
            }
        }
        // Preparing would make the recording.
        let mut server = self.server.clone();
        let record = server.flags.connect.record.take();
        let plan = server.prepare(output)?;
        let command = self.command_for_host(record.as_deref());
        let entry = match &plan.target {
            Target::Command(launch) => command_entry(output, command, launch),
            Target::Url(url) => {
                self.note_command(output, command, url);
                json!({"type": "http", "url": format!("http://{}{}", self.address(), secret::mask(url.path()))})
            }
            Target::Kept(_) => return Err(plan.refuse_kept("tap")),
        };
        output.note("add this to the servers in the host's file");
        print(output, &format!("{:#}", json!({ name_of(&plan.target): entry })))
    }

    fn print_configured(&self, output: &Output, entry: &Entry) -> Result<()> {
        let default_file = PathBuf::from(format!("{}.jsonl", self.server.word.replace(std::path::is_separator, "-")));
        let record = self.server.flags.connect.record.as_ref().unwrap_or(&default_file);
        let command = self.command_for_host(if self.save { None } else { Some(record) });
        let prefix = [command.clone(), vec!["--".to_owned()]].concat();
        let (text, upstream) = entry.through_tap(&prefix, self.address())?;
        if let Some(url) = upstream {
            self.note_command(output, command, &url);
        }
        output.note(&format!("put this in place of the entry at {}", entry.place()));
        print(output, &text)
    }

    pub(super) fn address(&self) -> SocketAddr {
        self.listen.unwrap_or(DEFAULT_ADDRESS)
    }

    /// The start of the tap's command, with absolute paths, since a host has a directory and a PATH of its own.
    fn command_for_host(&self, record: Option<&Path>) -> Vec<String> {
        let program = std::env::current_exe().unwrap_or_default();
        let mut words = vec![program.display().to_string(), "tap".to_owned()];
        match record {
            Some(path) => words.extend(["--record".to_owned(), absolute(path).display().to_string()]),
            None => words.push("--save".to_owned()),
        }
        words.extend(secret::marking_flags());
        words
    }

    fn note_command(&self, output: &Output, mut words: Vec<String>, url: &Url) {
        if self.server.flags.auth.login {
            words.push("--login".to_owned());
        }
        words.extend(self.server.flags.connect.http.words());
        words.extend(["--listen".to_owned(), self.address().to_string(), mask_url(url)]);
        output.note(&format!("keep this running while the host uses the entry: {}", os::command_line(words)));
    }
}

/// An entry that runs the program that would run here, in the same directory.
fn command_entry(output: &Output, mut words: Vec<String>, launch: &Launch) -> Value {
    let cwd = absolute(launch.cwd.as_deref().unwrap_or(Path::new(".")));
    let mut server = launch.words.clone();
    if let Some(program) = server.first_mut() {
        let given_path = launch.env.iter().rfind(|(name, _)| name == "PATH").map(|(_, value)| value.into());
        match which::which_in(&*program, given_path.or_else(|| std::env::var_os("PATH")), &cwd) {
            Ok(path) => *program = absolute(&path).display().to_string(),
            Err(_) => output.warn(&format!("the program {} is not found", quoted(program))),
        }
    }
    words.extend(["--cwd".to_owned(), cwd.display().to_string(), "--".to_owned()]);
    words.extend(mask_words(&server));
    let mut entry = json!({"command": words[0], "args": words[1..]});
    for (name, value) in &launch.env {
        entry["env"][name] = mask_pair(name, value).into();
    }
    entry
}

fn print(output: &Output, text: &str) -> Result<()> {
    if secret::is_masked(text) {
        output.warn("secrets stand as ***: keep the entry's own, or print them with --show-secrets");
    }
    output.report_masked(&json::safe(text))
}

/// A short name for a server: its host, package, script or program. No other argument is used, as it may be a secret.
pub fn name_of(target: &Target) -> String {
    let launch = match target {
        Target::Command(launch) => launch,
        Target::Url(url) => return url.host_str().unwrap_or_default().replace('.', "-"),
        Target::Kept(name) => return name.clone(),
    };
    let stem = |word: &str| Path::new(word).file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let Some((program, arguments)) = launch.words.split_first() else { return String::new() };
    let cwd = launch.cwd.as_deref().unwrap_or(Path::new(""));
    let mut operands = arguments.iter().filter(|word| !word.starts_with('-'));
    let named = if PACKAGE_RUNNERS.contains(&stem(program).as_str()) {
        operands.next()
    } else {
        operands.find(|word| cwd.join(word).is_file())
    };
    let name = stem(&secret::mask(named.unwrap_or(program)));
    name.split('@').find(|part| !part.is_empty()).unwrap_or_default().to_owned()
}
