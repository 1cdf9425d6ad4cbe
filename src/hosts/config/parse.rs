//! Finds the entries in a file, each with its line, and the settings that bear on them.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    path::Path,
    sync::Arc,
};

use indexmap::IndexMap;
use jsonc_parser::{CollectOptions, ParseOptions, ast, common::Ranged, parse_to_ast};
use serde::Deserialize;
use serde_json::Value;
use toml::Spanned;

use super::{
    Entry, claude,
    definition::URL_KEYS,
    plugin::{ROOT_VARIABLE, SERVERS},
    redirect::Callback,
    source::{Source, project_folders},
};
use crate::support::{
    files,
    problem::{Code, Problem, Result},
};

/// Where hosts put their servers. The first that a file has is the one.
const SECTIONS: [&[&str]; 5] = [&["mcpServers"], &["servers"], &["context_servers"], &["mcp", "servers"], &["mcp"]];

/// A server's entry as it is written.
struct Found {
    name: String,
    /// Where its name is in the text.
    offset: usize,
    value: Value,
    is_private: bool,
}

/// What a file says beside its entries.
#[derive(Default)]
pub(super) struct Settings {
    /// The names of servers, which may be those of the host's other files.
    pub disabled: HashSet<String>,
    pub input_defaults: Arc<HashMap<String, String>>,
    pub callback: Callback,
    /// For the entries that have none.
    pub timeout: Value,
}

impl Settings {
    /// Takes over those of a file that overrides the earlier ones.
    pub fn overlay(&mut self, later: &Self) {
        self.disabled.extend(later.disabled.iter().cloned());
        Arc::make_mut(&mut self.input_defaults).extend(HashMap::clone(&later.input_defaults));
        self.callback.port = later.callback.port.or(self.callback.port);
        if later.callback.shared_url.is_some() {
            self.callback.shared_url.clone_from(&later.callback.shared_url);
        }
        if !later.timeout.is_null() {
            self.timeout = later.timeout.clone();
        }
    }
}

/// A file's entries, which have no definition until the host's other files are known.
pub(super) struct Document {
    pub entries: Vec<Entry>,
    pub settings: Settings,
}

#[derive(Default)]
struct Parsed {
    found: Vec<Found>,
    settings: Settings,
    /// The servers are the root's own members, as a plugin may have them.
    is_flat: bool,
}

struct SyntaxError {
    offset: usize,
    reason: String,
}

impl SyntaxError {
    fn in_file(&self, path: &Path, lines: &Lines) -> Problem {
        let message = format!("{}:{} cannot be read: {}", path.display(), lines.number_at(self.offset), self.reason);
        Problem::new(Code::Config, message).hint("correct that line")
    }
}

struct Lines {
    newlines: Vec<usize>,
}

impl Lines {
    fn of(text: &str) -> Self {
        Self { newlines: memchr::memchr_iter(b'\n', text.as_bytes()).collect() }
    }

    fn number_at(&self, offset: usize) -> usize {
        1 + self.newlines.partition_point(|newline| *newline < offset)
    }
}

pub(super) fn read(mut source: Source) -> Result<Document> {
    let text = match source.content.take() {
        Some(content) => content,
        None => files::read_text(&source.path)?,
    };
    let lines = Lines::of(&text);
    let parsed = if source.is_toml() { in_toml(&text) } else { in_json(&text, source.may_be_flat()) };
    let Parsed { found, mut settings, is_flat } = parsed.map_err(|error| error.in_file(&source.path, &lines))?;
    if !source.is_project && (is_flat || text.contains(ROOT_VARIABLE)) {
        source.assume_plugin();
    }
    if source.plugin.is_none() && source.path.ends_with(SERVERS) {
        settings.disabled.extend(claude::rejected_servers(&source.workspace()));
    }
    let prefix = source.plugin.as_ref().map_or("", |plugin| &plugin.prefix);
    let mut entries = Vec::new();
    for Found { name, offset, value, is_private } in found {
        let entry = Entry::new(format!("{prefix}{name}"), source.clone(), lines.number_at(offset), value);
        entries.push(Entry { is_private, ..entry });
    }
    Ok(Document { entries, settings })
}

/// A host's JSON file that has no servers. It is null if there is no such file.
pub(super) fn read_settings(path: &Path) -> Result<Value> {
    if !path.is_file() {
        return Ok(Value::Null);
    }
    let text = files::read_text(path)?;
    let root = parse_object(&text).map_err(|error| error.in_file(path, &Lines::of(&text)))?;
    Ok(root.map(|root| ast::Value::Object(root).into()).unwrap_or_default())
}

fn in_toml(text: &str) -> Result<Parsed, SyntaxError> {
    #[derive(Deserialize)]
    struct Codex {
        #[serde(default)]
        mcp_servers: BTreeMap<Spanned<String>, Value>,
        mcp_oauth_callback_port: Option<u16>,
        mcp_oauth_callback_url: Option<String>,
    }
    // Only the message is used: the error's own text quotes the line, which may hold a secret.
    let file: Codex = toml::from_str(text).map_err(|error| SyntaxError {
        offset: error.span().unwrap_or_default().start,
        reason: error.message().to_owned(),
    })?;
    let mut found = Vec::new();
    for (name, value) in file.mcp_servers {
        found.push(Found { offset: name.span().start, name: name.into_inner(), value, is_private: false });
    }
    found.sort_by_key(|entry| entry.offset);
    let callback =
        Callback { port: file.mcp_oauth_callback_port, own_url: None, shared_url: file.mcp_oauth_callback_url };
    Ok(Parsed { found, settings: Settings { callback, ..Settings::default() }, is_flat: false })
}

fn in_json(text: &str, may_be_flat: bool) -> Result<Parsed, SyntaxError> {
    let Some(root) = parse_object(text)? else { return Ok(Parsed::default()) };
    if let Some(section) = SECTIONS.iter().find_map(|path| property(&root, path[0]))
        && !matches!(section.value, ast::Value::Object(_) | ast::Value::NullKeyword(_))
    {
        let reason = format!("{} must map names to servers", section.name.as_str());
        return Err(SyntaxError { offset: section.start(), reason });
    }
    let section = SECTIONS.iter().find_map(|path| object_at(&root, path));
    let mut found = match section {
        Some(section) => members_of(section),
        None if may_be_flat => flat_members(&root),
        None => Vec::new(),
    };
    if root.get("mcp").is_some() && root.get("mcpServers").is_none() {
        // Gemini CLI's `mcp` holds settings, such as a list of allowed names.
        found.retain(|entry| entry.value.is_object());
    }
    let is_flat = section.is_none() && !found.is_empty();
    // Claude Code keeps each project's private servers in the user's file.
    let projects = claude_projects(&root);
    let mut private = projects.iter().filter_map(|project| object_at(project, &["mcpServers"]));
    if let Some(servers) = private.find(|servers| !servers.properties.is_empty()) {
        found.extend(members_of(servers).into_iter().map(|entry| Found { is_private: true, ..entry }));
    }
    Ok(Parsed { found, settings: settings_in(&root, &projects), is_flat })
}

fn members_of(section: &ast::Object<'_>) -> Vec<Found> {
    let mut by_name = IndexMap::new();
    for property in &section.properties {
        let name = property.name.as_str();
        let value = property.value.clone().into();
        by_name.insert(name, Found { name: name.to_owned(), offset: property.start(), value, is_private: false });
    }
    by_name.into_values().collect()
}

/// The members of a file that has nothing but servers.
fn flat_members(root: &ast::Object<'_>) -> Vec<Found> {
    let members = root.properties.iter().filter(|member| !member.name.as_str().starts_with('$'));
    let Some(objects) = members.map(|member| member.value.as_object()).collect::<Option<Vec<_>>>() else {
        return Vec::new();
    };
    let is_server = |entry: &&ast::Object| ["command"].iter().chain(&URL_KEYS).any(|key| entry.get(key).is_some());
    if !objects.iter().any(is_server) {
        return Vec::new();
    }
    members_of(root).into_iter().filter(|entry| entry.value.is_object()).collect()
}

/// What Claude Code has stored for the current folder and those above it in its repository, the nearest first.
fn claude_projects<'a, 'text>(root: &'a ast::Object<'text>) -> Vec<&'a ast::Object<'text>> {
    let Some(projects) = object_at(root, &["projects"]) else { return Vec::new() };
    let keys = project_folders().into_iter().flat_map(|folder| project_keys(&folder.to_string_lossy()));
    keys.filter_map(|key| object_at(projects, &[&key])).collect()
}

/// On Windows, Claude Code writes a project's path with forward slashes.
pub(super) fn project_keys(folder: &str) -> [String; 2] {
    [folder.replace('\\', "/"), folder.to_owned()]
}

fn settings_in(root: &ast::Object<'_>, claude_projects: &[&ast::Object<'_>]) -> Settings {
    let mut lists = Vec::new();
    for project in claude_projects {
        lists.extend(["disabledMcpServers", "disabledMcpjsonServers"].map(|key| value_of(project, key)));
    }
    if let Some(gemini) = object_at(root, &["mcp"]) {
        lists.push(value_of(gemini, "excluded"));
    }
    let names = lists.iter().filter_map(Value::as_array).flatten().filter_map(Value::as_str);
    let mut input_defaults = HashMap::new();
    for input in value_of(root, "inputs").as_array().map_or(&[][..], Vec::as_slice) {
        if let (Some(id), Some(default)) = (input["id"].as_str(), input["default"].as_str()) {
            input_defaults.insert(id.to_owned(), default.to_owned());
        }
    }
    Settings {
        disabled: names.map(String::from).collect(),
        input_defaults: input_defaults.into(),
        callback: Callback::default(),
        timeout: value_of(root, "context_server_timeout"),
    }
}

fn value_of(object: &ast::Object<'_>, key: &str) -> Value {
    property(object, key).map(|property| property.value.clone().into()).unwrap_or_default()
}

/// `None` for a file with nothing in it.
fn parse_object(text: &str) -> Result<Option<ast::Object<'_>>, SyntaxError> {
    // Hosts take comments and trailing commas at most, so anything looser is a mistake to report.
    let strict = ParseOptions {
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        ..ParseOptions::default()
    };
    let parsed = parse_to_ast(text, &CollectOptions::default(), &strict)
        .map_err(|error| SyntaxError { offset: error.range().start, reason: error.kind().to_string() })?;
    match parsed.value {
        None => Ok(None),
        Some(ast::Value::Object(root)) => Ok(Some(root)),
        Some(_) => Err(SyntaxError { offset: 0, reason: "it is not a JSON object".to_owned() }),
    }
}

/// Of duplicate keys the last wins, as it does for JavaScript's `JSON.parse`.
fn property<'a, 'text>(object: &'a ast::Object<'text>, key: &str) -> Option<&'a ast::ObjectProp<'text>> {
    object.properties.iter().rfind(|property| property.name.as_str() == key)
}

fn object_at<'a, 'text>(root: &'a ast::Object<'text>, path: &[&str]) -> Option<&'a ast::Object<'text>> {
    let mut object = root;
    for key in path {
        object = property(object, key)?.value.as_object()?;
    }
    Some(object)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_windows_project_is_looked_up_with_forward_slashes_first() {
        assert_eq!(project_keys(r"C:\Users\ada\notes"), ["C:/Users/ada/notes", r"C:\Users\ada\notes"]);
    }
}
