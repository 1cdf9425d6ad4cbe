//! One server's entry, in whichever host's shape it is written.

use std::time::Duration;

use serde_json::Value;

use super::{hosts::Syntax, placeholder::has_placeholder};
use crate::support::secret;

pub(super) const URL_KEYS: [&str; 3] = ["httpUrl", "url", "serverUrl"];

type Pairs = Vec<(String, String)>;

/// How a server is started or reached.
#[derive(Clone, Debug, PartialEq)]
pub enum Connection {
    Stdio(StdioServer),
    Http(HttpServer),
}

#[derive(Clone, Debug, PartialEq)]
pub struct StdioServer {
    /// The program, then its arguments.
    pub words: Vec<String>,
    pub env: Pairs,
    pub cwd: Option<String>,
    pub env_file: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct HttpServer {
    pub url: String,
    pub headers: Pairs,
    pub variable_headers: Vec<VariableHeader>,
}

/// A header whose value is in a variable, as Codex writes them.
#[derive(Clone, Debug, PartialEq)]
pub struct VariableHeader {
    pub name: String,
    /// What goes before the variable's value.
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
    pub connection: Connection,
    pub is_disabled: bool,
    pub oauth: OauthSettings,
    /// The longest of its timeouts.
    pub timeout: Option<Duration>,
    /// It has a `headersHelper`, which is a command and is not run.
    pub has_headers_helper: bool,
}

/// The first of these keys that the object has, with its value. Null counts as absent.
fn first<'a>(object: &'a Value, keys: &[&'a str]) -> Option<(&'a str, &'a Value)> {
    let key = *keys.iter().find(|&&key| !object[key].is_null())?;
    Some((key, &object[key]))
}

/// People write ports and switches without quotes, so those count as text.
fn scalar(key: &str, value: &Value) -> Result<String, String> {
    match value {
        Value::String(text) => Ok(text.clone()),
        Value::Number(_) | Value::Bool(_) => Ok(value.to_string()),
        _ => Err(format!("{key} must hold text")),
    }
}

fn text(object: &Value, keys: &[&str]) -> Result<Option<String>, String> {
    let Some((key, value)) = first(object, keys) else { return Ok(None) };
    scalar(key, value).map(Some)
}

fn list(object: &Value, key: &str) -> Result<Vec<String>, String> {
    match &object[key] {
        Value::Null => Ok(Vec::new()),
        Value::Array(items) => items.iter().map(|item| scalar(key, item)).collect(),
        _ => Err(format!("{key} must be a list")),
    }
}

/// Sorted, so that entries can be compared.
fn pairs(object: &Value, keys: &[&str]) -> Result<Pairs, String> {
    let Some((key, value)) = first(object, keys) else { return Ok(Vec::new()) };
    let members = value.as_object().ok_or_else(|| format!("{key} must map names to values"))?;
    let mut pairs = Vec::new();
    for (name, value) in members {
        if !value.is_null() {
            pairs.push((name.clone(), scalar(key, value)?));
        }
    }
    pairs.sort();
    Ok(pairs)
}

fn longest_timeout(entry: &Value) -> Option<Duration> {
    const SECONDS_PER_UNIT: [(&str, f64); 4] =
        [("timeout", 0.001), ("startup_timeout_ms", 0.001), ("startup_timeout_sec", 1.0), ("tool_timeout_sec", 1.0)];
    let mut longest = None;
    for (key, unit) in SECONDS_PER_UNIT {
        if let Some(amount) = entry[key].as_f64() {
            longest = longest.max(Duration::try_from_secs_f64(amount * unit).ok());
        }
    }
    longest
}

impl Connection {
    fn read(entry: &Value) -> Result<Self, String> {
        let has_command = !entry["command"].is_null();
        match text(entry, &URL_KEYS)? {
            Some(_) if has_command => Err("it has both a command and a URL".to_owned()),
            Some(url) => HttpServer::read(entry, url).map(Self::Http),
            None if has_command => StdioServer::read(entry).map(Self::Stdio),
            None => Err("it has neither a command nor a URL".to_owned()),
        }
    }
}

impl StdioServer {
    fn read(entry: &Value) -> Result<Self, String> {
        let command = &entry["command"];
        // Older Zed files nest the program, its arguments and its variables in `command`.
        let holder = if command.is_object() { command } else { entry };
        let mut words = if command.is_array() {
            list(entry, "command")?
        } else {
            vec![text(holder, &["command", "path"])?.unwrap_or_default()]
        };
        if words.first().is_none_or(String::is_empty) {
            return Err("its command is empty".to_owned());
        }
        words.extend(list(holder, "args")?);
        Ok(Self {
            words,
            env: pairs(holder, &["env", "environment"])?,
            cwd: text(entry, &["cwd"])?,
            env_file: text(entry, &["envFile"])?,
        })
    }
}

impl HttpServer {
    fn read(entry: &Value, url: String) -> Result<Self, String> {
        let mut variable_headers = Vec::new();
        if let Some(variable) = text(entry, &["bearer_token_env_var"])? {
            variable_headers.push(VariableHeader { name: "Authorization".into(), prefix: "Bearer ", variable });
        }
        for (name, variable) in pairs(entry, &["env_http_headers"])? {
            variable_headers.push(VariableHeader { name, prefix: "", variable });
        }
        Ok(Self { url, headers: pairs(entry, &["headers", "http_headers"])?, variable_headers })
    }
}

impl OauthSettings {
    /// A login can do without scopes or a redirect, so ones that make no sense do not break the entry.
    fn read(entry: &Value) -> Result<Self, String> {
        let oauth = first(entry, &["oauth", "auth"]).map_or(&Value::Null, |(_, oauth)| oauth);
        let mut scopes = scopes_in(oauth);
        // Codex has them in the entry itself.
        if scopes.is_none() && entry["scopes"].is_array() {
            scopes = scopes_in(entry);
        }
        Ok(Self {
            client_id: text(oauth, &["clientId", "client_id", "CLIENT_ID"])?,
            client_secret: text(oauth, &["clientSecret", "client_secret", "CLIENT_SECRET"])?,
            scopes,
            redirect_uri: redirect_uri_in(oauth),
        })
    }
}

fn scopes_in(object: &Value) -> Option<String> {
    let (key, scopes) = first(object, &["scopes", "scope"])?;
    match scopes {
        Value::String(text) => Some(text.clone()),
        _ => Some(list(object, key).ok()?.join(" ")),
    }
}

fn redirect_uri_in(oauth: &Value) -> Option<String> {
    if let Some(uri) = oauth["redirectUri"].as_str() {
        return Some(uri.to_owned());
    }
    // This is the URI that Claude Code makes of the port, and so the one that is registered.
    let port = scalar("callbackPort", &oauth["callbackPort"]).ok()?;
    Some(format!("http://localhost:{port}/callback"))
}

impl Definition {
    /// The error says why the entry cannot be understood.
    pub(super) fn read(entry: &Value, syntaxes: &[Syntax]) -> Result<Self, String> {
        let transport = first(entry, &["type", "transport"]).and_then(|(_, transport)| transport.as_str());
        if matches!(transport, Some("ws" | "websocket")) {
            return Err("it uses WebSocket, which is not a transport of MCP".to_owned());
        }
        let definition = Self {
            connection: Connection::read(entry)?,
            is_disabled: entry["disabled"] == true || entry["enabled"] == false,
            oauth: OauthSettings::read(entry)?,
            timeout: longest_timeout(entry),
            has_headers_helper: entry.get("headersHelper").is_some(),
        };
        definition.learn_secrets(syntaxes);
        Ok(definition)
    }

    /// Has its credentials masked. A placeholder is not one: an error must be able to name it, and the user to see it.
    pub(super) fn learn_secrets(&self, syntaxes: &[Syntax]) {
        let is_literal = |value: &str| !has_placeholder(value, syntaxes);
        let (words, pairs) = match &self.connection {
            Connection::Stdio(server) => (&server.words[..], &server.env),
            Connection::Http(server) => (std::slice::from_ref(&server.url), &server.headers),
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
