//! Finds the entries in a file, each with its line.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use jsonc_parser::{CollectOptions, ParseOptions, ast, common::Ranged, parse_to_ast};
use serde::Deserialize;
use serde_json::Value;
use toml::Spanned;

use super::{
    Definition, Entry,
    hosts::{Source, project_folders},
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
}

struct SyntaxError {
    offset: usize,
    reason: String,
}

pub(super) fn entries(source: &Source) -> Result<Vec<Entry>> {
    let text = files::read_text(&source.path)?;
    let newlines: Vec<usize> = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
    let line_of = |offset: usize| 1 + newlines.partition_point(|newline| *newline < offset);
    let parsed = if source.is_toml() { in_toml(&text) } else { in_json(&text) };
    let found = parsed.map_err(|error| {
        let message = format!("{}:{} cannot be read: {}", source.path.display(), line_of(error.offset), error.reason);
        Problem::new(Code::Config, message).hint("correct that line")
    })?;
    let mut entries = Vec::new();
    for Found { name, offset, value } in found {
        let definition = Definition::read(&value, source.syntaxes);
        entries.push(Entry { name, source: source.clone(), line: line_of(offset), written: value, definition });
    }
    Ok(entries)
}

fn in_toml(text: &str) -> Result<Vec<Found>, SyntaxError> {
    #[derive(Deserialize)]
    struct Codex {
        #[serde(default)]
        mcp_servers: BTreeMap<Spanned<String>, Value>,
    }
    // Only the message is used: the error's own text quotes the line, which may hold a secret.
    let file: Codex = toml::from_str(text).map_err(|error| SyntaxError {
        offset: error.span().unwrap_or_default().start,
        reason: error.message().to_owned(),
    })?;
    let mut found = Vec::new();
    for (name, value) in file.mcp_servers {
        found.push(Found { offset: name.span().start, name: name.into_inner(), value });
    }
    found.sort_by_key(|entry| entry.offset);
    Ok(found)
}

fn in_json(text: &str) -> Result<Vec<Found>, SyntaxError> {
    let Some(root) = parse_object(text)? else { return Ok(Vec::new()) };
    if let Some(section) = SECTIONS.iter().find_map(|path| property(&root, path[0]))
        && !matches!(section.value, ast::Value::Object(_) | ast::Value::NullKeyword(_))
    {
        let reason = format!("{} must map names to servers", section.name.as_str());
        return Err(SyntaxError { offset: section.start(), reason });
    }
    let own = SECTIONS.iter().find_map(|path| object_at(&root, path));
    // Claude Code keeps each project's private servers in the user's file, and they win over the user's own.
    let private =
        project_folders().iter().find_map(|folder| object_at(&root, &["projects", folder.to_str()?, "mcpServers"]));
    let mut by_name = IndexMap::new();
    for section in [own, private] {
        let Some(section) = section else { continue };
        for property in &section.properties {
            let name = property.name.as_str();
            by_name.insert(
                name,
                Found { name: name.to_owned(), offset: property.start(), value: property.value.clone().into() },
            );
        }
    }
    // Gemini CLI's `mcp` holds settings, such as a list of allowed names.
    if root.get("mcp").is_some() && root.get("mcpServers").is_none() {
        by_name.retain(|_, entry| entry.value.is_object());
    }
    Ok(by_name.into_values().collect())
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
