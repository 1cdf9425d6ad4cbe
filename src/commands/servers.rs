//! `servers`: lists the configured servers and the kept connections.

use std::{collections::BTreeSet, path::PathBuf};

use clap::Args;

use crate::{
    config::Configured,
    diagnostic::Result,
    json::{Object, array},
    render::{json, screen, servers as view},
    transport::kept::{self, Greeting},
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
            // A name from a cloned project must not reach a shell as anything but a word.
            let is_plain = |name: &&str| {
                name.chars().all(|c| c.is_alphanumeric() || "@_-./".contains(c)) && !name.starts_with('-')
            };
            let kept: Vec<String> = kept::names().iter().map(|name| format!("@{name}")).collect();
            let names: BTreeSet<&str> = configured
                .entries
                .iter()
                .map(|entry| &*entry.name)
                .chain(["demo"])
                .chain(kept.iter().map(String::as_str))
                .filter(is_plain)
                .collect();
            return screen::result(|out, _| names.iter().try_for_each(|name| writeln!(out, "{name}")));
        }
        configured.broken.iter().for_each(|broken| screen::warn(broken));
        if let Some(path) = self.config.as_ref().filter(|_| configured.entries.is_empty()) {
            screen::warn(&format!("{} defines no servers; most hosts put them under \"mcpServers\"", path.display()));
        }
        let mut open = Vec::new();
        for name in kept::names() {
            open.extend(kept::join(&name).await.map(|(greeting, ..)| (format!("@{name}"), greeting)));
        }
        if screen::settings().is_json {
            let entry = |(name, greeting): &(String, Greeting)| {
                Object::new()
                    .value("name", name)
                    .value("server", &greeting.server)
                    .value("alive", greeting.ended.is_none())
                    .to_text()
            };
            let servers = Object::new().text("servers", array(configured.entries.iter().map(view::json)));
            return json::print_report(
                &servers.text("kept", array(open.iter().map(entry))).value("unreadable", &configured.broken),
            );
        }
        let mut groups = view::by_file(screen::out(), &configured.entries);
        let rows: Vec<_> = open
            .iter()
            .map(|(name, greeting)| {
                (&**name, format!("{}{}", if greeting.ended.is_some() { "(dead) " } else { "" }, greeting.server))
            })
            .collect();
        groups.extend((!rows.is_empty()).then(|| view::group(screen::out(), "Kept open", "", &rows)));
        groups.push(view::group(
            screen::out(),
            "Built in",
            "",
            &[("demo", "a small server to try things on".to_owned())],
        ));
        screen::report(&groups.join("\n"))
    }
}
