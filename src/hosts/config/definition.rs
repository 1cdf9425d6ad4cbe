//! One server's entry, in whichever host's shape it is written.

use std::time::Duration;

use serde_json::Value;

use super::{expand::has_placeholder, hosts::Syntax};
use crate::support::secret;

pub(super) const URL_KEYS: [&str; 3] = ["httpUrl", "url", "serverUrl"];

type Pairs = Vec<(String, String)>;

#[derive(Clone, Debug, PartialEq)]
pub enum Reach {
    Command { words: Vec<String>, env: Pairs, cwd: Option<String>, env_file: Option<String> },
    Url { url: String, headers: Pairs, from_variables: Vec<VariableHeader> },
}

/// A header whose value is in a variable, as Codex writes them.
#[derive(Clone, Debug, PartialEq)]
pub struct VariableHeader {
    pub header: String,
    pub prefix: &'static str,
    pub variable: String,
}

#[derive(Clone, Debug, Default)]
pub struct OauthSettings {
    pub client_id: Option<String>,
    pub client_secret: Option<String>,
    /// With spaces between them.
    pub scopes: Option<String>,
    pub redirect_uri: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Definition {
    pub reach: Reach,
    pub is_disabled: bool,
    pub oauth: OauthSettings,
    /// The longest of its timeouts.
    pub timeout: Option<Duration>,
    /// It has a `headersHelper`, which is a command and is not run.
    pub has_helper: bool,
}

/// The first of these keys that the object has.
fn first<'a>(object: &'a Value, keys: &[&'a str]) -> Option<(&'a str, &'a Value)> {
    keys.iter().find_map(|key| Some((*key, object.get(key).filter(|value| !value.is_null())?)))
}

fn scalar(key: &str, value: &Value) -> Result<String, String> {
    match value {
        Value::String(text) => Ok(text.clone()),
        Value::Number(_) | Value::Bool(_) => Ok(value.to_string()),
        _ => Err(format!("{key} must hold text")),
    }
}

fn text(object: &Value, keys: &[&str]) -> Result<Option<String>, String> {
    first(object, keys).map(|(key, value)| scalar(key, value)).transpose()
}

fn list(object: &Value, key: &str) -> Result<Vec<String>, String> {
    let Some((_, value)) = first(object, &[key]) else { return Ok(Vec::new()) };
    value.as_array().ok_or_else(|| format!("{key} must be a list"))?.iter().map(|item| scalar(key, item)).collect()
}

fn pairs(object: &Value, keys: &[&str]) -> Result<Pairs, String> {
    let Some((key, value)) = first(object, keys) else { return Ok(Vec::new()) };
    let members = value.as_object().ok_or_else(|| format!("{key} must map names to values"))?;
    let mut pairs = members
        .iter()
        .filter(|(_, value)| !value.is_null())
        .map(|(name, value)| Ok((name.clone(), scalar(key, value)?)))
        .collect::<Result<Pairs, String>>()?;
    pairs.sort();
    Ok(pairs)
}

fn timeout(entry: &Value) -> Option<Duration> {
    let units =
        [("timeout", 0.001), ("startup_timeout_ms", 0.001), ("startup_timeout_sec", 1.0), ("tool_timeout_sec", 1.0)];
    units
        .into_iter()
        .filter_map(|(key, seconds)| Duration::try_from_secs_f64(entry[key].as_f64()? * seconds).ok())
        .max()
}

impl Reach {
    fn read(entry: &Value) -> Result<Self, String> {
        match (first(entry, &["command"]), text(entry, &URL_KEYS)?) {
            (Some(_), Some(_)) => Err("it has both a command and a URL".to_owned()),
            (None, None) => Err("it has neither a command nor a URL".to_owned()),
            (Some((_, command)), None) => Self::command(entry, command),
            (None, Some(url)) => Self::url(entry, url),
        }
    }

    fn command(entry: &Value, command: &Value) -> Result<Self, String> {
        // Older Zed files nest the program, its arguments and its variables in `command`.
        let holder = if command.is_object() { command } else { entry };
        let program = if command.is_array() {
            list(entry, "command")?
        } else {
            text(holder, &["command", "path"])?.into_iter().collect()
        };
        if program.first().is_none_or(String::is_empty) {
            return Err("its command is empty".to_owned());
        }
        Ok(Self::Command {
            words: [program, list(holder, "args")?].concat(),
            env: pairs(holder, &["env", "environment"])?,
            cwd: text(entry, &["cwd"])?,
            env_file: text(entry, &["envFile"])?,
        })
    }

    fn url(entry: &Value, url: String) -> Result<Self, String> {
        let bearer = text(entry, &["bearer_token_env_var"])?.map(|variable| VariableHeader {
            header: "Authorization".into(),
            prefix: "Bearer ",
            variable,
        });
        let others = pairs(entry, &["env_http_headers"])?.into_iter().map(|(header, variable)| VariableHeader {
            header,
            prefix: "",
            variable,
        });
        Ok(Self::Url {
            url,
            headers: pairs(entry, &["headers", "http_headers"])?,
            from_variables: bearer.into_iter().chain(others).collect(),
        })
    }
}

impl OauthSettings {
    /// A login can do without scopes or a redirect, so ones that make no sense do not break the entry.
    fn read(entry: &Value) -> Result<Self, String> {
        let oauth = first(entry, &["oauth", "auth"]).map_or(&Value::Null, |(_, oauth)| oauth);
        let scopes = |holder: &Value| match first(holder, &["scopes", "scope"])? {
            (key, Value::Array(_)) => Some(list(holder, key).ok()?.join(" ")),
            (_, other) => other.as_str().map(String::from),
        };
        // This is the URI that Claude Code makes of the port, and so the one that is registered.
        let of_port = || Some(format!("http://localhost:{}/callback", text(oauth, &["callbackPort"]).ok()??));
        Ok(Self {
            client_id: text(oauth, &["clientId", "client_id", "CLIENT_ID"])?,
            client_secret: text(oauth, &["clientSecret", "client_secret", "CLIENT_SECRET"])?,
            scopes: scopes(oauth).or_else(|| entry["scopes"].is_array().then(|| scopes(entry))?),
            redirect_uri: oauth["redirectUri"].as_str().map(String::from).or_else(of_port),
        })
    }

    pub(super) fn texts(&mut self) -> impl Iterator<Item = &mut String> {
        [&mut self.client_id, &mut self.client_secret, &mut self.scopes, &mut self.redirect_uri].into_iter().flatten()
    }
}

impl Definition {
    pub(super) fn read(entry: &Value, syntaxes: &[Syntax]) -> Result<Self, String> {
        if text(entry, &["type", "transport"]).is_ok_and(|kind| matches!(kind.as_deref(), Some("ws" | "websocket"))) {
            return Err("it uses WebSocket, which is not a transport of MCP".to_owned());
        }
        let definition = Self {
            reach: Reach::read(entry)?,
            is_disabled: entry["disabled"] == true || entry["enabled"] == false,
            oauth: OauthSettings::read(entry)?,
            timeout: timeout(entry),
            has_helper: entry.get("headersHelper").is_some(),
        };
        definition.learn_secrets(syntaxes);
        Ok(definition)
    }

    /// A placeholder is no secret: an error must be able to name it, and the user to see it.
    pub(super) fn learn_secrets(&self, syntaxes: &[Syntax]) {
        let is_literal = |value: &str| !has_placeholder(value, syntaxes);
        let (words, pairs) = match &self.reach {
            Reach::Command { words, env, .. } => (&words[..], env),
            Reach::Url { url, headers, .. } => (std::slice::from_ref(url), headers),
        };
        let mut literal_words = Vec::new();
        for word in words {
            // A URL or a shell line may have a password beside its placeholder.
            secret::learn_pair("", word);
            literal_words.push(if is_literal(word) { word.clone() } else { String::new() });
        }
        secret::learn_words(&literal_words);
        for (name, value) in pairs {
            secret::learn_pair(if is_literal(value) { name } else { "" }, value);
        }
        if let Some(client_secret) = &self.oauth.client_secret
            && is_literal(client_secret)
        {
            secret::learn(client_secret);
        }
    }
}
