//! Turns an entry into a server to start or reach, by the rules of the host that owns it.

use std::path::PathBuf;

use super::{
    Connection, Definition,
    definition::{HttpServer, Pairs, StdioServer},
    env_file,
    fill::{AskInput, Filler, Spot, read_text},
    redirect,
    source::Source,
};
use crate::hosts::profile::config::Tilde;

pub struct Expanded {
    pub definition: Definition,
    /// Changes to the environment that a stdio server inherits. `None` removes a variable.
    pub inherited: Vec<(String, Option<String>)>,
    /// The placeholders that the host itself would send as they are written.
    pub unfilled: Vec<String>,
    pub warnings: Vec<String>,
}

/// The error says what could not be filled in.
pub(super) fn expand(written: &Definition, source: &Source, ask: AskInput) -> Result<Expanded, String> {
    let mut filler = Filler::new(source, &written.input_defaults, ask);
    let mut definition = written.clone();
    let oauth = &mut definition.oauth;
    for setting in [&mut oauth.client_id, &mut oauth.client_secret, &mut oauth.scopes, &mut oauth.redirect_uri] {
        let Some(text) = setting else { continue };
        *text = filler.text(text, Spot::Elsewhere)?;
    }
    let mut inherited = Vec::new();
    match &mut definition.connection {
        Connection::Stdio(server) => {
            expand_command(server, source, &mut filler)?;
            expand_variables(server, source, &mut filler)?;
            inherited = inherited_changes(server, &filler);
            filler.warnings.extend(filler.environment.start_warnings.drain(..));
        }
        Connection::Http(server) => expand_http(server, &mut filler)?,
    }
    if let Connection::Http(server) = &definition.connection
        && definition.oauth.redirect_uri.is_none()
    {
        definition.oauth.redirect_uri = redirect::of_host(&definition, &server.url, source.redirect());
    }
    // What looks like `$NAME` by now is part of a value.
    definition.learn_secrets(&[]);
    let warnings = written.warnings.iter().cloned().chain(filler.warnings).collect();
    Ok(Expanded { definition, inherited, unfilled: filler.unfilled, warnings })
}

fn expand_command(server: &mut StdioServer, source: &Source, filler: &mut Filler) -> Result<(), String> {
    let tilde = source.start().tilde;
    for word in &mut server.words {
        *word = expand_tilde(filler.text(word, Spot::Elsewhere)?, tilde);
    }
    if tilde == Tilde::AsWritten && server.words.first().is_some_and(|program| program.starts_with("~/")) {
        filler.warn(format!(
            "{} does not expand the ~ in its command, and cannot start it; write the whole path",
            source.host()
        ));
    }
    let folder = match &server.cwd {
        Some(cwd) => Some(source.workspace().join(expand_tilde(filler.text(cwd, Spot::Elsewhere)?, tilde))),
        None => source.root.clone(),
    };
    server.cwd = folder.map(|folder| folder.to_string_lossy().into_owned());
    Ok(())
}

fn expand_tilde(word: String, tilde: Tilde) -> String {
    if tilde == Tilde::Home
        && let Some(rest) = word.strip_prefix('~')
        && (rest.is_empty() || rest.starts_with(['/', '\\']))
        && let Some(home) = std::env::home_dir()
    {
        return format!("{}{rest}", home.display());
    }
    word
}

/// Of two variables with one name the later wins, so the entry's own come last.
fn expand_variables(server: &mut StdioServer, source: &Source, filler: &mut Filler) -> Result<(), String> {
    let start = source.start();
    let mut variables = Pairs::new();
    for name in &server.forwarded {
        if let Some(value) = filler.environment.get(name) {
            variables.push((name.clone(), value));
        }
    }
    if let Some(file) = server.env_file.take() {
        let path = source.workspace().join(filler.text(&file, Spot::Elsewhere)?);
        variables.extend(env_file::as_vs_code(&read_text(&path)?));
    }
    variables.retain(|(name, _)| !server.removed.contains(name));
    for (name, written) in &server.env {
        if start.blocked_variables.iter().any(|blocked| blocked.eq_ignore_ascii_case(name)) {
            filler.warn(format!(
                "{} does not let an entry set {name}, so it is left out; -e sets it here",
                source.host()
            ));
            continue;
        }
        let mut value = filler.text(written, Spot::InMap)?;
        if start.appends_path && name.eq_ignore_ascii_case("PATH") {
            let from_file = variables.iter().rfind(|(known, _)| known == name).map(|(_, path)| path.clone());
            if let Some(inherited) = from_file.or_else(|| filler.environment.get(name)) {
                value = append_path(&inherited, &value).unwrap_or(value);
            }
        }
        variables.push((name.clone(), value));
    }
    server.env = variables;
    Ok(())
}

fn append_path(inherited: &str, added: &str) -> Option<String> {
    if inherited.is_empty() {
        return None;
    }
    let folders: Vec<PathBuf> = std::env::split_paths(inherited).chain(std::env::split_paths(added)).collect();
    std::env::join_paths(folders).ok()?.into_string().ok()
}

fn inherited_changes(server: &StdioServer, filler: &Filler) -> Vec<(String, Option<String>)> {
    let added = filler.environment.passed_on.iter().map(|(name, value)| (name.clone(), Some(value.clone())));
    added.chain(server.removed.iter().map(|name| (name.clone(), None))).collect()
}

fn expand_http(server: &mut HttpServer, filler: &mut Filler) -> Result<(), String> {
    for (_, value) in &mut server.headers {
        *value = filler.text(value, Spot::InMap)?;
    }
    server.url = filler.text(&server.url, Spot::Elsewhere)?;
    for header in server.variable_headers.drain(..) {
        let variable = &header.variable;
        match filler.environment.get(variable).filter(|value| !value.trim().is_empty()) {
            Some(value) => server.headers.push((header.name, format!("{}{value}", header.prefix))),
            None if header.is_required => return Err(format!("the variable {variable} is not set")),
            None => {
                filler.warn(format!("the variable {variable} is not set, so the header {} is left out", header.name))
            }
        }
    }
    Ok(())
}
