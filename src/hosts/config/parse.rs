//! Finds the entries in a file, each with its line.

use std::collections::BTreeMap;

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

/// A name, the offset at which it stands, and its value.
type Found = Vec<(String, usize, Value)>;
/// An offset, and what is wrong there.
type Fault = (usize, String);

pub(super) fn entries(source: &Source) -> Result<Vec<Entry>> {
    let text = files::read_text(&source.path)?;
    let newlines: Vec<usize> = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
    let line = |offset: usize| 1 + newlines.partition_point(|newline| *newline < offset);
    let found = if source.is_toml() { in_toml(&text) } else { in_json(&text) }.map_err(|(offset, why)| {
        Problem::new(Code::Config, format!("{}:{} cannot be read: {why}", source.path.display(), line(offset)))
            .hint("correct that line")
    })?;
    let entry = |(name, offset, value)| Entry {
        name,
        source: source.clone(),
        line: line(offset),
        definition: Definition::read(&value, source.syntaxes),
        written: value,
    };
    Ok(found.into_iter().map(entry).collect())
}

fn in_toml(text: &str) -> Result<Found, Fault> {
    #[derive(Deserialize)]
    struct Codex {
        #[serde(default)]
        mcp_servers: BTreeMap<Spanned<String>, Value>,
    }
    // Only the message is used: the error's own text quotes the line, which may hold a secret.
    let file: Codex =
        toml::from_str(text).map_err(|error| (error.span().unwrap_or_default().start, error.message().to_owned()))?;
    let mut found: Found =
        file.mcp_servers.into_iter().map(|(name, value)| (name.get_ref().clone(), name.span().start, value)).collect();
    found.sort_by_key(|(_, offset, _)| *offset);
    Ok(found)
}

fn in_json(text: &str) -> Result<Found, Fault> {
    // Hosts take comments and trailing commas at most, so anything looser is a slip to be named.
    let strict = ParseOptions {
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        ..ParseOptions::default()
    };
    let parsed = parse_to_ast(text, &CollectOptions::default(), &strict)
        .map_err(|error| (error.range().start, error.kind().to_string()))?;
    let Some(root) = parsed.value else { return Ok(Vec::new()) };
    let ast::Value::Object(root) = root else { return Err((0, "it is not a JSON object".to_owned())) };
    let is_misshapen = |value: &ast::Value| !matches!(value, ast::Value::Object(_) | ast::Value::NullKeyword(_));
    if let Some(section) = SECTIONS.into_iter().find_map(|path| root.get(path[0])).filter(|it| is_misshapen(&it.value))
    {
        return Err((section.start(), format!("{} must map names to servers", section.name.as_str())));
    }
    let section = |path: &[&str]| path.iter().try_fold(&root, |object, key| object.get_object(key));
    // Claude Code keeps each project's private servers in the user's file, and they win over the user's own.
    let local = project_folders().into_iter().find_map(|folder| section(&["projects", folder.to_str()?, "mcpServers"]));
    let mut found: indexmap::IndexMap<String, (usize, Value)> = indexmap::IndexMap::new();
    for property in
        SECTIONS.into_iter().find_map(section).into_iter().chain(local).flat_map(|servers| &servers.properties)
    {
        found.insert(property.name.as_str().to_owned(), (property.start(), property.value.clone().into()));
    }
    // Gemini CLI's `mcp` holds settings, such as a list of allowed names.
    let is_settings = root.get("mcp").is_some() && root.get("mcpServers").is_none();
    let servers = found.into_iter().filter(|(_, (_, value))| value.is_object() || !is_settings);
    Ok(servers.map(|(name, (offset, value))| (name, offset, value)).collect())
}
