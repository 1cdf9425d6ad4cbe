//! One server's entry, in whichever host's shape it is written.

use std::{collections::HashMap, sync::Arc, time::Duration};

use serde_json::Value;

use super::{parse::Settings, placeholder::has_placeholder, redirect::Callback, source::Source};
use crate::{
    hosts::profile::config::{Start, Syntax, Timeout},
    support::secret,
};

pub(super) const URL_KEYS: [&str; 3] = ["httpUrl", "url", "serverUrl"];

pub(super) type Pairs = Vec<(String, String)>;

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
    /// The host's own variables that Codex is asked to pass on.
    pub forwarded: Vec<String>,
    /// Those that are taken out of the environment.
    pub removed: Vec<String>,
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
    /// Whether the entry cannot be used without it.
    pub is_required: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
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
    pub timeouts: EntryTimeouts,
    pub(super) callback: Callback,
    /// The defaults of VS Code's inputs, by their id.
    pub(super) input_defaults: Arc<HashMap<String, String>>,
    /// About its members that have no effect.
    pub(super) warnings: Vec<String>,
}

/// How long the host would wait, where the entry or the host's profile says.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct EntryTimeouts {
    pub start: Option<Duration>,
    pub reply: Option<Duration>,
    /// The unit of `reply` is a guess, since the host is not known to read it.
    pub is_guessed: bool,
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

fn duration(amount: &Value, unit: Duration) -> Option<Duration> {
    let time = Duration::try_from_secs_f64(amount.as_f64()? * unit.as_secs_f64()).ok()?;
    if time.is_zero() { None } else { Some(time) }
}

impl EntryTimeouts {
    fn read(entry: &Value, host: Option<&Timeout>, settings: &Settings) -> Self {
        const SECOND: Duration = Duration::from_secs(1);
        const MILLISECOND: Duration = Duration::from_millis(1);
        let start =
            duration(&entry["startup_timeout_sec"], SECOND).or(duration(&entry["startup_timeout_ms"], MILLISECOND));
        if let Some(reply) = duration(&entry["tool_timeout_sec"], SECOND) {
            return Self { start, reply: Some(reply), is_guessed: false };
        }
        let rules = host.unwrap_or(&Timeout::MILLISECONDS);
        let written = duration(&entry["timeout"], rules.unit).or(duration(&settings.timeout, rules.unit));
        let reply =
            written.filter(|time| *time >= rules.min).or(rules.default).map(|time| time.min(rules.max.unwrap_or(time)));
        Self { start, reply, is_guessed: host.is_none() }
    }
}

impl Connection {
    fn read(entry: &Value, start: &Start) -> Result<Self, String> {
        // Cline nests it in `transport`.
        let entry = if entry["transport"].is_object() { &entry["transport"] } else { entry };
        let has_command = !entry["command"].is_null();
        match text(entry, &URL_KEYS)? {
            Some(_) if has_command => Err("it has both a command and a URL".to_owned()),
            Some(url) => HttpServer::read(entry, url).map(Self::Http),
            None if has_command => StdioServer::read(entry, start).map(Self::Stdio),
            None => Err("it has neither a command nor a URL".to_owned()),
        }
    }
}

impl StdioServer {
    fn read(entry: &Value, start: &Start) -> Result<Self, String> {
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
        let member = |key| if start.ignored_members.contains(&key) { Ok(None) } else { text(entry, &[key]) };
        Ok(Self {
            words,
            env: pairs(holder, &["env", "environment"])?,
            cwd: member("cwd")?,
            env_file: member("envFile")?,
            forwarded: forwarded_names(entry),
            removed: if start.null_removes { null_members(&holder["env"]) } else { Vec::new() },
        })
    }
}

/// Each of Codex's `env_vars` is a name, or a table with one.
fn forwarded_names(entry: &Value) -> Vec<String> {
    let Some(items) = entry["env_vars"].as_array() else { return Vec::new() };
    items.iter().filter_map(|item| item.as_str().or(item["name"].as_str())).map(String::from).collect()
}

fn null_members(object: &Value) -> Vec<String> {
    let Some(members) = object.as_object() else { return Vec::new() };
    members.iter().filter(|(_, value)| value.is_null()).map(|(name, _)| name.clone()).collect()
}

impl HttpServer {
    fn read(entry: &Value, url: String) -> Result<Self, String> {
        let mut variable_headers = Vec::new();
        if let Some(variable) = text(entry, &["bearer_token_env_var"])? {
            variable_headers.push(VariableHeader {
                name: "Authorization".into(),
                prefix: "Bearer ",
                variable,
                is_required: true,
            });
        }
        for (name, variable) in pairs(entry, &["env_http_headers"])? {
            variable_headers.push(VariableHeader { name, prefix: "", variable, is_required: false });
        }
        Ok(Self { url, headers: pairs(entry, &["headers", "http_headers"])?, variable_headers })
    }
}

impl OauthSettings {
    /// A login can do without scopes or a redirect, so ones that make no sense do not break the entry.
    fn read(entry: &Value) -> Result<Self, String> {
        let oauth = oauth_of(entry);
        let mut scopes = scopes_in(oauth);
        // Codex has them in the entry itself.
        if scopes.is_none() && entry["scopes"].is_array() {
            scopes = scopes_in(entry);
        }
        Ok(Self {
            client_id: text(oauth, &["clientId", "client_id", "CLIENT_ID"])?.or(text(entry, &["oauthClientId"])?),
            client_secret: text(oauth, &["clientSecret", "client_secret", "CLIENT_SECRET"])?,
            scopes,
            redirect_uri: oauth["redirectUri"].as_str().map(String::from),
        })
    }
}

/// Cline has its client in `oauthClient`, and the state of its login in `oauth`.
fn oauth_of(entry: &Value) -> &Value {
    first(entry, &["oauthClient", "oauth", "auth"]).map_or(&Value::Null, |(_, oauth)| oauth)
}

fn scopes_in(object: &Value) -> Option<String> {
    let (key, scopes) = first(object, &["scopes", "scope"])?;
    match scopes {
        Value::String(text) => Some(text.clone()),
        _ => Some(list(object, key).ok()?.join(" ")),
    }
}

fn callback_of(entry: &Value, shared: &Callback) -> Callback {
    let oauth = oauth_of(entry);
    let port = text(oauth, &["callbackPort", "callback_port"]).unwrap_or_default();
    Callback {
        port: port.and_then(|port| port.parse().ok()).or(shared.port),
        own_url: oauth["callback_url"].as_str().map(String::from),
        shared_url: shared.shared_url.clone(),
    }
}

/// What the user may expect of an entry's members, and will not get.
fn warnings_about(entry: &Value, source: &Source) -> Vec<String> {
    let mut warnings = Vec::new();
    if entry["sandboxEnabled"] == true {
        warnings.push("VS Code confines this server (sandboxEnabled), and here it runs with no sandbox".to_owned());
    }
    if entry.get("headersHelper").is_some() {
        warnings.push("its headersHelper is a command, and is not run; give those headers with -H".to_owned());
    }
    for member in source.start().ignored_members.iter().filter(|member| !entry[**member].is_null()) {
        warnings.push(format!("{} ignores an entry's {member}, so it is not used", source.host()));
    }
    warnings
}

impl Definition {
    /// The error says why the entry cannot be understood.
    pub(super) fn read(entry: &Value, source: &Source, settings: &Settings) -> Result<Self, String> {
        let transport = first(entry, &["type", "transport"]).and_then(|(_, transport)| transport.as_str());
        if matches!(transport, Some("ws" | "websocket")) {
            return Err("it uses WebSocket, which is not a transport of MCP".to_owned());
        }
        let definition = Self {
            connection: Connection::read(entry, source.start())?,
            is_disabled: entry["disabled"] == true
                || entry["enabled"] == false
                || source.plugin.as_ref().is_some_and(|plugin| plugin.is_disabled),
            oauth: OauthSettings::read(entry)?,
            timeouts: EntryTimeouts::read(entry, source.timeout(), settings),
            callback: callback_of(entry, &settings.callback),
            input_defaults: settings.input_defaults.clone(),
            warnings: warnings_about(entry, source),
        };
        definition.learn_secrets(source.variables().syntaxes);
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
