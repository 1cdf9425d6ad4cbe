//! `servers`.

use std::{collections::BTreeSet, path::PathBuf};

use clap::Args;

use crate::{
    config::Configured,
    diagnostic::Result,
    json::{Object, array},
    render::{json, screen, servers as view},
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
    pub fn run(self) -> Result<()> {
        let configured = Configured::load(self.config.as_ref())?;
        if self.names {
            // A name from a cloned project must not reach a shell as anything but a word.
            let is_plain = |name: &&str| {
                name.chars().all(|c| c.is_alphanumeric() || "@_-./".contains(c)) && !name.starts_with('-')
            };
            let names: BTreeSet<&str> =
                configured.entries.iter().map(|entry| &*entry.name).chain(["demo"]).filter(is_plain).collect();
            return screen::result(|out, _| names.iter().try_for_each(|name| writeln!(out, "{name}")));
        }
        configured.broken.iter().for_each(|broken| screen::warn(broken));
        if screen::settings().is_json {
            let servers = Object::new().text("servers", array(configured.entries.iter().map(view::json)));
            return json::print_report(&servers.value("unreadable", &configured.broken));
        }
        let mut groups = view::by_file(screen::out(), &configured.entries);
        groups.push(view::group(
            screen::out(),
            "Built in",
            "",
            &[("demo", "a small server to try things on".to_owned())],
        ));
        screen::report(&groups.join("\n"))
    }
}
