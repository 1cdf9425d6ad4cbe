//! Configured servers and kept connections, with their secrets masked.

use std::fmt::Write;

use unicode_width::UnicodeWidthStr;

use super::{Paint, Style, fit, inline};
use crate::{
    client::transport::daemon::Greeting,
    hosts::config::{Configured, Definition, Entry, OauthSettings, Reach},
    support::{
        json::{Object, array},
        secret::{MASK, mask, mask_words},
        text::shell_line,
    },
};

/// The command or URL as it is written.
fn reach(definition: &Definition) -> String {
    match &definition.reach {
        Reach::Url { url, .. } => mask(url).into_owned(),
        Reach::Command { words, .. } => shell_line(mask_words(words)),
    }
}

/// All that an entry would do, for someone who must decide whether to trust it.
pub fn in_full(entry: &Entry, definition: &Definition) -> String {
    let pair =
        |separator| move |(name, value): &(String, String)| format!("{name}{separator}{}", entry.mask(name, value));
    let labelled =
        |(label, value): (&str, &Option<String>)| Some(format!("{label}: {}", entry.mask(label, value.as_ref()?)));
    let (first, details): (String, Vec<String>) = match &definition.reach {
        Reach::Command { words, env, cwd, env_file } => {
            let folders = [("cwd", cwd), ("envFile", env_file)].into_iter().filter_map(labelled);
            (shell_line(mask_words(words)), env.iter().map(pair("=")).chain(folders).collect())
        }
        Reach::Url { url, headers, from_variables } => {
            let named =
                from_variables.iter().map(|wanted| format!("{}: {}${}", wanted.header, wanted.prefix, wanted.variable));
            (url.clone(), headers.iter().map(pair(": ")).chain(named).collect())
        }
    };
    let OauthSettings { client_id, client_secret, scopes, redirect_uri } = &definition.oauth;
    let oauth =
        [("client id", client_id), ("client secret", client_secret), ("scopes", scopes), ("redirect", redirect_uri)];
    let lines = [first].into_iter().chain(details).chain(oauth.into_iter().filter_map(labelled));
    let text = lines.map(|line| inline(&mask(&line)).into_owned()).collect::<Vec<_>>().join("\n");
    // The entry decides what counts as a secret, and could hide any part of itself so.
    if text.contains(MASK) { format!("{text}\n(--show-secrets shows what stands as {MASK})") } else { text }
}

/// Rows of a name and what it is, under a heading.
fn group(paint: Paint, heading: &str, place: &str, rows: &[(&str, String)]) -> String {
    let column = rows.iter().map(|(name, _)| name.width()).max().unwrap_or(0).min(30);
    let mut text = format!("{}  {}", paint.bold(heading), paint.dim(place)).trim_end().to_owned() + "\n";
    for (name, what) in rows {
        let width = if paint.is_terminal { paint.width.saturating_sub(column + 4).max(20) } else { usize::MAX / 4 };
        let gap = " ".repeat(column.saturating_sub(name.width()));
        let _ = writeln!(text, "  {}{gap}  {}", paint.styled(Style::Name, name), fit(&inline(&mask(what)), width));
    }
    text
}

fn by_file(paint: Paint, entries: &[Entry]) -> Vec<String> {
    let file = |entries: &[Entry]| {
        let what = |entry: &Entry| match &entry.definition {
            Ok(definition) => {
                format!("{}{}", if definition.is_disabled { "(disabled) " } else { "" }, reach(definition))
            }
            Err(why) => format!("broken at line {}: {why}", entry.line),
        };
        let source = &entries[0].source;
        let place = format!("{}{}", source.path.display(), if source.is_project { " (this project)" } else { "" });
        group(paint, source.host, &place, &entries.iter().map(|entry| (&*entry.name, what(entry))).collect::<Vec<_>>())
    };
    entries.chunk_by(|one, next| one.source.path == next.source.path).map(file).collect()
}

/// `kept` has each kept connection, by its `@name`.
pub fn list(paint: Paint, entries: &[Entry], kept: &[(String, Greeting)]) -> String {
    let state = |greeting: &Greeting| if greeting.ended.is_some() { "(dead) " } else { "" };
    let rows: Vec<_> =
        kept.iter().map(|(name, greeting)| (&**name, format!("{}{}", state(greeting), greeting.server))).collect();
    let mut groups = by_file(paint, entries);
    groups.extend((!rows.is_empty()).then(|| group(paint, "Kept open", "", &rows)));
    groups.push(group(paint, "Built in", "", &[("demo", "a small server to try things on".to_owned())]));
    groups.join("\n")
}

pub fn json(configured: &Configured, kept: &[(String, Greeting)]) -> Object {
    let connection = |(name, greeting): &(String, Greeting)| {
        let named = Object::new().value("name", name).value("server", &greeting.server);
        named.value("alive", greeting.ended.is_none()).to_text()
    };
    Object::new()
        .text("servers", array(configured.entries.iter().map(entry_json)))
        .text("kept", array(kept.iter().map(connection)))
        .value("unreadable", &configured.broken)
}

fn entry_json(entry: &Entry) -> String {
    let definition = entry.definition.as_ref().ok();
    let key = if matches!(definition, Some(Definition { reach: Reach::Url { .. }, .. })) { "url" } else { "command" };
    Object::new()
        .value("name", &entry.name)
        .value("host", entry.source.host)
        .value("file", entry.source.path.to_string_lossy())
        .value("line", entry.line)
        .value("project", entry.source.is_project)
        .maybe(key, definition.map(reach))
        .maybe("disabled", definition.map(|definition| definition.is_disabled))
        .maybe("error", entry.definition.as_ref().err())
        .to_text()
}
