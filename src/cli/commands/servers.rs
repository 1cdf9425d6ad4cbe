//! `servers`: lists the configured servers and the kept connections.

use std::{collections::BTreeSet, path::PathBuf};

use clap::Args;

use crate::{
    cli::render::{json, screen, servers as view},
    client::transport::daemon,
    hosts::config::Configured,
    support::problem::Result,
};

#[derive(Args)]
pub struct Servers {
    /// Read this file, rather than those of every host
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Print only the names, for shell completion
    #[arg(long)]
    names: bool,
}

impl Servers {
    pub async fn run(self) -> Result<()> {
        let configured = Configured::load(self.config.as_ref())?;
        if self.names {
            return print_names(&configured);
        }
        configured.broken.iter().for_each(|broken| screen::warn(broken));
        let mut open = Vec::new();
        for name in daemon::names() {
            open.extend(daemon::join(&name).await.map(|(greeting, ..)| (format!("@{name}"), greeting)));
        }
        if screen::settings().is_json {
            json::print_report(&view::json(&configured, &open))
        } else {
            screen::report(&view::list(screen::out(), &configured.entries, &open))
        }
    }
}

fn print_names(configured: &Configured) -> Result<()> {
    // A name from a cloned project must not reach a shell as anything but a word.
    let is_plain =
        |name: &String| name.chars().all(|c| c.is_alphanumeric() || "@_-./".contains(c)) && !name.starts_with('-');
    let kept = daemon::names().into_iter().map(|name| format!("@{name}"));
    let names = configured.entries.iter().map(|entry| entry.name.clone()).chain(["demo".to_owned()]).chain(kept);
    let names: BTreeSet<String> = names.filter(is_plain).collect();
    screen::result(|out, _| names.iter().try_for_each(|name| writeln!(out, "{name}")))
}
