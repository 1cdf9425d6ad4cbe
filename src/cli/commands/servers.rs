//! `servers`: lists the configured servers and the kept connections.

use std::{collections::BTreeSet, path::PathBuf};

use clap::Args;

use crate::{
    cli::{output::Output, render::servers as view},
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
    pub async fn run(self, output: &Output) -> Result<()> {
        let configured = Configured::load(self.config.as_ref())?;
        if self.names {
            return print_names(output, &configured);
        }
        configured.broken.iter().for_each(|broken| output.warn(broken));
        let mut open = Vec::new();
        for name in daemon::names() {
            open.extend(daemon::join(&name).await.map(|(greeting, ..)| (format!("@{name}"), greeting)));
        }
        if output.is_json() {
            output.json_report(&view::json(&configured, &open))
        } else {
            output.report(&view::list(output.stdout_paint(), &configured.entries, &open))
        }
    }
}

fn print_names(output: &Output, configured: &Configured) -> Result<()> {
    // A name from a cloned project must not reach a shell as anything but a word.
    let is_plain =
        |name: &String| name.chars().all(|c| c.is_alphanumeric() || "@_-./".contains(c)) && !name.starts_with('-');
    let kept = daemon::names().into_iter().map(|name| format!("@{name}"));
    let names = configured.entries.iter().map(|entry| entry.name.clone()).chain(["demo".to_owned()]).chain(kept);
    let names: BTreeSet<String> = names.filter(is_plain).collect();
    output.result(|out, _| names.iter().try_for_each(|name| writeln!(out, "{name}")))
}
