//! Fills in an entry's variables by the rules of the host that owns it.

use std::path::{MAIN_SEPARATOR_STR, Path, PathBuf};

use super::{
    Connection, Definition,
    definition::{HttpServer, StdioServer},
    hosts::{Source, Syntax},
    placeholder::Placeholder,
};
use crate::support::{files, secret, text::quoted};

/// Asks for a VS Code input, given its id and the variable that could supply it.
pub type AskInput<'a> = &'a dyn Fn(&str, &str) -> Option<String>;

pub struct Expanded {
    pub definition: Definition,
    /// About what was left as it is.
    pub warnings: Vec<String>,
}

/// The error says what could not be filled in.
pub(super) fn expand(definition: &Definition, source: &Source, ask: AskInput) -> Result<Expanded, String> {
    let mut expander = Expander { source, ask, warnings: Vec::new() };
    let mut definition = definition.clone();
    match &mut definition.connection {
        Connection::Stdio(server) => expander.stdio(server)?,
        Connection::Http(server) => expander.http(server)?,
    }
    let oauth = &mut definition.oauth;
    for setting in [&mut oauth.client_id, &mut oauth.client_secret, &mut oauth.scopes, &mut oauth.redirect_uri] {
        let Some(text) = setting else { continue };
        *text = expander.text(text)?;
    }
    let mut warnings = expander.warnings;
    if definition.has_headers_helper {
        warnings.push("its headersHelper is a command, and is not run; give those headers with -H".to_owned());
    }
    // What looks like `$NAME` by now is part of a value.
    definition.learn_secrets(&[]);
    Ok(Expanded { definition, warnings })
}

struct Expander<'a> {
    source: &'a Source,
    ask: AskInput<'a>,
    warnings: Vec<String>,
}

impl Expander<'_> {
    fn stdio(&mut self, server: &mut StdioServer) -> Result<(), String> {
        for word in &mut server.words {
            *word = self.text(word)?;
        }
        for (_, value) in &mut server.env {
            *value = self.text(value)?;
        }
        let folder = match &server.cwd {
            Some(cwd) => Some(self.workspace().join(self.text(cwd)?)),
            None => self.source.root.clone(),
        };
        server.cwd = folder.as_deref().map(path_text);
        if let Some(file) = server.env_file.take() {
            let path = self.workspace().join(self.text(&file)?);
            // The entry's own variables come last, and so win.
            server.env.splice(..0, read_env_file(&path)?);
        }
        Ok(())
    }

    fn http(&mut self, server: &mut HttpServer) -> Result<(), String> {
        for (_, value) in &mut server.headers {
            *value = self.text(value)?;
        }
        server.url = self.text(&server.url)?;
        for header in server.variable_headers.drain(..) {
            server.headers.push((header.name, format!("{}{}", header.prefix, variable(&header.variable)?)));
        }
        Ok(())
    }

    fn text(&mut self, text: &str) -> Result<String, String> {
        let mut filled = String::new();
        let mut rest = text;
        while let Some(start) = rest.find(Placeholder::STARTS) {
            match Placeholder::at_start_of(&rest[start..]) {
                Some(placeholder) => {
                    filled += &rest[..start];
                    filled += &self.replacement(&placeholder)?;
                    rest = &rest[start + placeholder.written.len()..];
                }
                None => {
                    filled += &rest[..=start];
                    rest = &rest[start + 1..];
                }
            }
        }
        Ok(filled + rest)
    }

    /// The placeholder's value, or the placeholder itself if this host does not expand its form.
    fn replacement(&mut self, placeholder: &Placeholder) -> Result<String, String> {
        let Placeholder { syntax, inner, written } = *placeholder;
        if !self.source.syntaxes.contains(&syntax) {
            // A `$NAME` is more likely meant for a shell, or part of a password.
            if syntax != Syntax::Bare {
                let host = self.source.host;
                self.warnings.push(format!("{host} does not expand {}, so it is passed on as it is", quoted(written)));
            }
            return Ok(written.to_owned());
        }
        match syntax {
            Syntax::Braced | Syntax::Bare => variable_or_default(inner),
            Syntax::Editor | Syntax::Opencode => match inner.split_once(':') {
                Some(("env", name)) => variable(name),
                Some(("file", path)) => self.file(path),
                Some((_, id)) => self.input(id),
                None => Ok(self.editor_value(inner)),
            },
        }
    }

    fn file(&self, written: &str) -> Result<String, String> {
        let path = match (written.strip_prefix("~/"), std::env::home_dir()) {
            (Some(rest), Some(home)) => home.join(rest),
            _ => self.source.path.with_file_name("").join(written),
        };
        Ok(read_text(&path)?.trim().to_owned())
    }

    fn input(&self, id: &str) -> Result<String, String> {
        let name = format!("MCPCLI_INPUT_{}", id.to_uppercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_"));
        let Some(value) = variable(&name).ok().or_else(|| (self.ask)(id, &name)) else {
            return Err(format!("the input {id} has no value, and the variable {name} is not set"));
        };
        secret::learn_pair(id, &value);
        Ok(value)
    }

    fn editor_value(&self, name: &str) -> String {
        match name {
            "userHome" => path_text(&std::env::home_dir().unwrap_or_default()),
            "workspaceFolder" => path_text(&self.workspace()),
            "workspaceFolderBasename" => path_text(self.workspace().file_name().unwrap_or_default().as_ref()),
            // `pathSeparator`, or `/` for short.
            _ => MAIN_SEPARATOR_STR.to_owned(),
        }
    }

    fn workspace(&self) -> PathBuf {
        self.source.root.clone().or_else(|| std::env::current_dir().ok()).unwrap_or_default()
    }
}

fn variable(name: &str) -> Result<String, String> {
    std::env::var(name).map_err(|_| format!("the variable {name} is not set"))
}

/// `NAME` or `NAME:-default`. As in a shell, an empty variable gets the default too.
fn variable_or_default(written: &str) -> Result<String, String> {
    let Some((name, default)) = written.split_once(":-") else { return variable(written) };
    match variable(name) {
        Ok(value) if !value.is_empty() => Ok(value),
        _ => Ok(default.to_owned()),
    }
}

fn read_env_file(path: &Path) -> Result<Vec<(String, String)>, String> {
    let text = read_text(path)?.replace("\r\n", "\n");
    let mut variables = Vec::new();
    for (index, parsed) in dotenvy::from_read_iter(text.as_bytes()).enumerate() {
        // dotenvy's error quotes the line, which may hold a secret.
        variables.push(parsed.map_err(|_| format!("entry {} of {} is not NAME=value", index + 1, path.display()))?);
    }
    Ok(variables)
}

fn read_text(path: &Path) -> Result<String, String> {
    files::read_text(path).map_err(|problem| problem.to_string())
}

fn path_text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}
