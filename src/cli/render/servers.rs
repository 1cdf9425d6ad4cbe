//! Configured servers and kept connections, with their secrets masked.

use unicode_width::UnicodeWidthStr;

use super::{Paint, Style, fit, inline};
use crate::{
    hosts::config::{Configured, Connection, Definition, Entry},
    support::{
        json::{Object, array},
        os,
        secret::{MASK, is_masked, mask, mask_words},
    },
};

/// One long name must not push every description to the right.
const MAX_NAME_COLUMN: usize = 30;
const MIN_DESCRIPTION_WIDTH: usize = 20;

pub struct KeptConnection {
    /// With its `@`.
    pub name: String,
    pub server: String,
    pub is_alive: bool,
}

struct Row<'a> {
    name: &'a str,
    description: String,
}

/// The command or URL as it is written.
fn command_or_url(definition: &Definition) -> String {
    match &definition.connection {
        Connection::Http(server) => mask(&server.url).into_owned(),
        Connection::Stdio(server) => os::join_command(mask_words(&server.words)),
    }
}

/// All that an entry would do, for someone who must decide whether to trust it.
pub fn in_full(entry: &Entry, definition: &Definition) -> String {
    let mut lines = vec![command_or_url(definition)];
    let mut settings = Vec::new();
    match &definition.connection {
        Connection::Stdio(server) => {
            for (name, value) in &server.env {
                lines.push(format!("{name}={}", entry.mask(name, value)));
            }
            for name in &server.forwarded {
                lines.push(format!("{name}=${name}"));
            }
            settings.extend([("cwd", &server.cwd), ("envFile", &server.env_file)]);
        }
        Connection::Http(server) => {
            for (name, value) in &server.headers {
                lines.push(format!("{name}: {}", entry.mask(name, value)));
            }
            for header in &server.variable_headers {
                lines.push(format!("{}: {}${}", header.name, header.prefix, header.variable));
            }
        }
    }
    let oauth = &definition.oauth;
    settings.extend([
        ("client id", &oauth.client_id),
        ("client secret", &oauth.client_secret),
        ("scopes", &oauth.scopes),
        ("redirect", &oauth.redirect_uri),
    ]);
    for (label, value) in settings {
        if let Some(value) = value {
            lines.push(format!("{label}: {}", entry.mask(label, value)));
        }
    }
    for path in entry.project_env_files() {
        lines.push(format!("more variables from {}", path.display()));
    }
    let shown: Vec<String> = lines.iter().map(|line| inline(&mask(line)).into_owned()).collect();
    let text = shown.join("\n");
    // The entry decides what counts as a secret, and could use that to hide any part of itself.
    if is_masked(&text) { format!("{text}\n(--show-secrets shows what stands as {MASK})") } else { text }
}

/// The table for people: a group for each file, then the kept connections, then `demo`.
pub fn list(paint: Paint, entries: &[Entry], kept: &[KeptConnection]) -> String {
    let files = entries.chunk_by(|one, next| one.source.path == next.source.path);
    let mut groups: Vec<String> = files.map(|entries| file_group(paint, entries)).collect();
    if !kept.is_empty() {
        let rows: Vec<Row> = kept.iter().map(kept_row).collect();
        groups.push(group(paint, "Kept open", "", &rows));
    }
    let demo = Row { name: "demo", description: "a small server to try things on".to_owned() };
    groups.push(group(paint, "Built in", "", &[demo]));
    groups.join("\n")
}

/// `entries` are those of one file, and at least one.
fn file_group(paint: Paint, entries: &[Entry]) -> String {
    let source = &entries[0].source;
    let place = format!("{}{}", source.path.display(), if source.is_project { " (this project)" } else { "" });
    let rows: Vec<Row> = entries.iter().map(entry_row).collect();
    group(paint, source.host(), &place, &rows)
}

fn entry_row(entry: &Entry) -> Row<'_> {
    let description = match &entry.definition {
        Ok(definition) if entry.is_overridden => format!("(overridden) {}", command_or_url(definition)),
        Ok(definition) if definition.is_disabled => format!("(disabled) {}", command_or_url(definition)),
        Ok(definition) => command_or_url(definition),
        Err(reason) => format!("broken at line {}: {reason}", entry.line),
    };
    Row { name: &entry.name, description }
}

fn kept_row(kept: &KeptConnection) -> Row<'_> {
    let state = if kept.is_alive { "" } else { "(dead) " };
    Row { name: &kept.name, description: format!("{state}{}", kept.server) }
}

fn group(paint: Paint, heading: &str, place: &str, rows: &[Row]) -> String {
    let column = rows.iter().map(|row| row.name.width()).max().unwrap_or(0).min(MAX_NAME_COLUMN);
    let width = paint.width.saturating_sub(column + 4).max(MIN_DESCRIPTION_WIDTH);
    let title = format!("{}  {}", paint.bold(heading), paint.dim(place));
    let mut text = format!("{}\n", title.trim_end());
    for row in rows {
        let gap = " ".repeat(column.saturating_sub(row.name.width()));
        let whole = inline(&mask(&row.description)).into_owned();
        let description = if paint.is_terminal { fit(&whole, width).into_owned() } else { whole };
        text += &format!("  {}{gap}  {description}\n", paint.styled(Style::Name, row.name));
    }
    text
}

pub fn json(configured: &Configured, kept: &[KeptConnection]) -> Object {
    Object::new()
        .text("servers", array(configured.entries.iter().map(entry_json)))
        .text("kept", array(kept.iter().map(kept_json)))
        .value("unreadable", &configured.broken)
}

fn kept_json(kept: &KeptConnection) -> String {
    Object::new().value("name", &kept.name).value("server", &kept.server).value("alive", kept.is_alive).to_text()
}

fn entry_json(entry: &Entry) -> String {
    let object = Object::new()
        .value("name", &entry.name)
        .value("host", entry.source.host())
        .value("file", entry.source.path.to_string_lossy())
        .value("line", entry.line)
        .value("project", entry.source.is_project);
    let definition = match &entry.definition {
        Ok(definition) => definition,
        Err(reason) => return object.value("error", reason).to_text(),
    };
    let key = match definition.connection {
        Connection::Http(_) => "url",
        Connection::Stdio(_) => "command",
    };
    object
        .value(key, command_or_url(definition))
        .value("disabled", definition.is_disabled)
        .value("overridden", entry.is_overridden)
        .to_text()
}
