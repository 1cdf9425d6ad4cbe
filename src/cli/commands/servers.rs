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
        for reason in &configured.broken {
            output.warn(reason);
        }
        let mut kept = Vec::new();
        for name in daemon::names() {
            if let Ok((status, ..)) = daemon::join(&name).await {
                let is_alive = status.ended.is_none();
                kept.push(view::KeptConnection { name: format!("@{name}"), server: status.server, is_alive });
            }
        }
        if output.is_json() {
            output.json_report(&view::json(&configured, &kept))
        } else {
            output.report(&view::list(output.stdout_paint(), &configured.entries, &kept))
        }
    }
}

fn print_names(output: &Output, configured: &Configured) -> Result<()> {
    let mut names = BTreeSet::from(["demo".to_owned()]);
    names.extend(configured.entries.iter().map(|entry| entry.name.clone()));
    names.extend(daemon::names().iter().map(|name| format!("@{name}")));
    names.retain(|name| is_plain_word(name));
    output.result(|out, _| {
        for name in &names {
            writeln!(out, "{name}")?;
        }
        Ok(())
    })
}

/// A name from a cloned project must not reach a shell as anything but a word.
fn is_plain_word(name: &str) -> bool {
    !name.starts_with('-') && name.chars().all(|c| c.is_alphanumeric() || "@_-./".contains(c))
}
