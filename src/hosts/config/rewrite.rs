//! An entry as it would be with the tap in front, in its own host's shape.

use std::net::SocketAddr;

use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use super::{Connection, Entry, definition::URL_KEYS};
use crate::support::{problem::Result, secret::mask_words};

impl Entry {
    /// The text to paste, and for an HTTP server the URL to tap. Variables stay for the host to expand.
    pub fn through_tap(&self, prefix: &[String], listen: SocketAddr) -> Result<(String, Option<Url>)> {
        let definition = self.definition.as_ref().map_err(|why| self.broken(why))?;
        let mut entry = self.written.clone();
        let transport = if entry["transport"].is_object() { &mut entry["transport"] } else { &mut entry };
        let mut upstream = None;
        match &definition.connection {
            Connection::Stdio(server) => set_command(transport, &[prefix, &server.words].concat()),
            Connection::Http(server) => {
                let url = self.upstream(&server.url)?;
                let key = URL_KEYS.into_iter().find(|key| !transport[key].is_null()).unwrap_or("url");
                transport[key] = format!("http://{listen}{}", url.path()).into();
                upstream = Some(url);
            }
        }
        self.mask_all(&mut entry);
        let text = if self.source.is_toml() {
            toml::to_string(&json!({"mcp_servers": { &self.name: entry }})).unwrap_or_default()
        } else {
            format!("{:#}", json!({ &self.name: entry }))
        };
        Ok((text, upstream))
    }

    /// The server's URL with its variables filled in, or as it is written if they cannot be.
    fn upstream(&self, written: &str) -> Result<Url> {
        let url = match self.expanded_connection() {
            Some(Connection::Http(server)) => server.url,
            _ => written.to_owned(),
        };
        Url::parse(&url).map_err(|error| self.broken(&format!("its URL is not valid: {error}")))
    }

    fn mask_all(&self, value: &mut Value) {
        let Some(members) = value.as_object_mut() else { return };
        for (name, member) in members {
            // Codex's members with `env_` in their name hold the names of variables.
            if name.contains("env_") {
                continue;
            }
            if let Some(text) = member.as_str() {
                *member = self.mask(name, text).into();
            } else if let Ok(words) = Vec::<String>::deserialize(&*member) {
                *member = mask_words(&words).into();
            } else {
                self.mask_all(member);
            }
        }
    }
}

/// Puts a program and its arguments into an entry, in the shape that its command has.
fn set_command(entry: &mut Value, words: &[String]) {
    if entry["command"].is_array() {
        entry["command"] = json!(words);
        if let Some(members) = entry.as_object_mut() {
            members.shift_remove("args");
        }
    } else if entry["command"].is_object() {
        entry["command"]["path"] = json!(words[0]);
        entry["command"]["args"] = json!(words[1..]);
    } else {
        entry["command"] = json!(words[0]);
        entry["args"] = json!(words[1..]);
    }
}
