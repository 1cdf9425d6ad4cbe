//! An entry as it would be with the tap in front, in its own host's shape.

use std::net::SocketAddr;

use serde_json::{Value, json};
use url::Url;

use super::{Entry, Reach};
use crate::{diagnostic::Result, secret::mask_pair};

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
                    list @ Value::Array(_) => *list = json!(words),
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
                let key =
                    ["httpUrl", "url", "serverUrl"].into_iter().find(|key| entry.get(key).is_some()).unwrap_or("url");
                entry[key] = format!("http://{listen}{}", url.path()).into();
                upstream = Some(url);
            }
        }
        mask_literals(&mut entry);
        let text = match self.source.is_toml() {
            true => toml::to_string(&json!({"mcp_servers": { &self.name: entry }})).unwrap_or_default(),
            false => format!("{:#}", json!({ &self.name: entry })),
        };
        Ok((text, upstream))
    }
}

fn mask_literals(value: &mut Value) {
    for (name, member) in value.as_object_mut().into_iter().flatten().filter(|(name, _)| !name.contains("env_")) {
        match member {
            Value::String(text) if !text.contains('$') && !text.contains("{env:") && !text.contains("{file:") => {
                *text = mask_pair(name, text).into()
            }
            other => mask_literals(other),
        }
    }
}
