//! An entry as it would be with the tap in front, in its own host's shape.

use std::net::SocketAddr;

use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use super::{Entry, Reach, definition::URL_KEYS};
use crate::support::{problem::Result, secret::mask_words};

impl Entry {
    /// The text to paste, and for an HTTP server the URL to tap. Variables stay for the host to expand.
    pub fn through_tap(&self, prefix: &[String], listen: SocketAddr) -> Result<(String, Option<Url>)> {
        let definition = self.definition.as_ref().map_err(|why| self.broken(why))?;
        let mut entry = self.written.clone();
        let mut upstream = None;
        match &definition.reach {
            Reach::Command { words, .. } => {
                let words = [prefix, words].concat();
                match &mut entry["command"] {
                    list @ Value::Array(_) => {
                        *list = json!(words);
                        entry.as_object_mut().map(|members| members.shift_remove("args"));
                    }
                    nested @ Value::Object(_) => {
                        (nested["path"], nested["args"]) = (json!(words[0]), json!(words[1..]))
                    }
                    _ => (entry["command"], entry["args"]) = (json!(words[0]), json!(words[1..])),
                }
            }
            Reach::Url { url, .. } => {
                let filled = self
                    .resolve(&|_, _| None)
                    .ok()
                    .and_then(|(filled, _)| if let Reach::Url { url, .. } = filled.reach { Some(url) } else { None });
                let url = Url::parse(filled.as_ref().unwrap_or(url))
                    .map_err(|error| self.broken(&format!("its URL is not valid: {error}")))?;
                let key = URL_KEYS.into_iter().find(|key| !entry[key].is_null()).unwrap_or("url");
                entry[key] = format!("http://{listen}{}", url.path()).into();
                upstream = Some(url);
            }
        }
        self.mask_all(&mut entry);
        let text = match self.source.is_toml() {
            true => toml::to_string(&json!({"mcp_servers": { &self.name: entry }})).unwrap_or_default(),
            false => format!("{:#}", json!({ &self.name: entry })),
        };
        Ok((text, upstream))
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
