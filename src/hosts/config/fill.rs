//! Fills in the placeholders of an entry's texts.

use std::{
    collections::HashMap,
    path::{MAIN_SEPARATOR_STR, Path},
};

use indexmap::IndexSet;

use super::{environment::HostEnvironment, placeholder::Placeholder, source::Source};
use crate::{
    hosts::profile::config::{Syntax, Unset},
    support::{files, secret, text::quoted},
};

/// One of VS Code's inputs.
pub struct Input<'a> {
    pub id: &'a str,
    /// The variable that could supply it.
    pub variable: &'a str,
    pub has_default: bool,
}

/// Asks the user for an input. `None` if there is no answer.
pub type AskInput<'a> = &'a dyn Fn(&Input) -> Option<String>;

/// Where in an entry a text stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Spot {
    /// In `env` or `headers`.
    InMap,
    Elsewhere,
}

pub(super) struct Filler<'a> {
    source: &'a Source,
    input_defaults: &'a HashMap<String, String>,
    ask: AskInput<'a>,
    /// The inputs that have a value, so that none is asked for twice.
    inputs: HashMap<String, String>,
    pub environment: HostEnvironment,
    /// The placeholders that stay because their variable is not set.
    pub unfilled: Vec<String>,
    pub warnings: IndexSet<String>,
}

impl<'a> Filler<'a> {
    pub fn new(source: &'a Source, input_defaults: &'a HashMap<String, String>, ask: AskInput<'a>) -> Self {
        let environment = HostEnvironment::of(source);
        let warnings = environment.warnings.iter().cloned().collect();
        Self { source, input_defaults, ask, inputs: HashMap::new(), environment, unfilled: Vec::new(), warnings }
    }

    pub fn warn(&mut self, warning: String) {
        self.warnings.insert(warning);
    }

    /// The error says what could not be filled in.
    pub fn text(&mut self, text: &str, spot: Spot) -> Result<String, String> {
        let mut filled = String::new();
        let mut rest = text;
        while let Some(start) = rest.find(Placeholder::STARTS) {
            filled += &rest[..start];
            rest = &rest[start..];
            let placeholder = Placeholder::at_start_of(rest).filter(|found| !self.has_own_form_inside(found));
            let length = placeholder.as_ref().map_or(1, |found| found.written.len());
            match placeholder {
                Some(placeholder) => filled += &self.replacement(&placeholder, spot)?,
                None => filled += &rest[..length],
            }
            rest = &rest[length..];
        }
        Ok(filled + rest)
    }

    fn expands(&self, syntax: Syntax) -> bool {
        self.source.variables().syntaxes.contains(&syntax)
    }

    /// opencode takes `${env:NAME}` for a dollar sign and its own `{env:NAME}`.
    fn has_own_form_inside(&self, placeholder: &Placeholder) -> bool {
        placeholder.syntax == Syntax::Prefixed && !self.expands(Syntax::Prefixed) && self.expands(Syntax::Opencode)
    }

    /// The placeholder's value, or the placeholder itself if this host does not expand its form.
    fn replacement(&mut self, placeholder: &Placeholder, spot: Spot) -> Result<String, String> {
        let Placeholder { syntax, inner, written } = *placeholder;
        if let (Some(plugin), Some(name)) = (&self.source.plugin, inner.strip_prefix("user_config."))
            && let Some(value) = plugin.option(name)
        {
            secret::learn_pair(name, &value);
            return Ok(value);
        }
        if !self.expands(syntax) {
            let host = self.source.host();
            match syntax {
                // It is more likely meant for a shell, or part of a password.
                Syntax::Bare => {}
                Syntax::HostState => {
                    self.warn(format!("only the host knows {}, so it is passed on as it is", quoted(written)))
                }
                _ => self.warn(format!("{host} does not expand {}, so it is passed on as it is", quoted(written))),
            }
            return Ok(written.to_owned());
        }
        if matches!(syntax, Syntax::Braced | Syntax::Bare) {
            return match inner.split_once(":-") {
                Some((name, default)) => Ok(self.variable_or(name, default)),
                None => self.variable(inner, placeholder, spot),
            };
        }
        match inner.split_once(':') {
            Some(("env", name)) => self.variable(name, placeholder, spot),
            Some(("file", path)) => self.file(path),
            Some(("input", id)) => self.input(id),
            Some((name, folder)) if self.workspace_name() == folder => Ok(self.editor_value(name)),
            Some((_, folder)) => {
                Err(format!("it names the workspace folder {}, which is not this one", quoted(folder)))
            }
            None => Ok(self.editor_value(inner)),
        }
    }

    fn variable_or(&self, name: &str, default: &str) -> String {
        let is_missing = |value: &String| value.is_empty() && self.source.variables().empty_gets_default;
        self.environment.get(name).filter(|value| !is_missing(value)).unwrap_or_else(|| default.to_owned())
    }

    fn variable(&mut self, name: &str, placeholder: &Placeholder, spot: Spot) -> Result<String, String> {
        if let Some(value) = self.environment.get(name) {
            return Ok(value);
        }
        let stays = match self.source.variables().unset {
            Unset::Unknown => return Err(format!("the variable {name} is not set")),
            Unset::Empty => false,
            Unset::AsWritten => true,
            Unset::EmptyInMaps => spot == Spot::Elsewhere,
        };
        // What follows the dollar sign in a password must not be shown.
        let may_be_secret = placeholder.syntax == Syntax::Bare && name.contains(char::is_lowercase);
        let subject =
            if may_be_secret { "a $ starts a variable that".to_owned() } else { format!("the variable {name}") };
        let outcome = if stays { "stays as written" } else { "is empty" };
        let host = self.source.host();
        self.warn(format!("{subject} is not set, so it {outcome}"));
        if let Some(path) = &self.environment.untrusted_file {
            self.warn(format!("{} is not read, since {host} does not trust this folder", path.display()));
        }
        if !stays {
            return Ok(String::new());
        }
        self.unfilled.push(placeholder.written.to_owned());
        Ok(placeholder.written.to_owned())
    }

    fn file(&self, written: &str) -> Result<String, String> {
        let path = match (written.strip_prefix("~/"), std::env::home_dir()) {
            (Some(rest), Some(home)) => home.join(rest),
            _ => self.source.path.with_file_name("").join(written),
        };
        Ok(read_text(&path)?.trim().to_owned())
    }

    fn input(&mut self, id: &str) -> Result<String, String> {
        let variable = format!("MCPCLI_INPUT_{}", id.to_uppercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_"));
        let default = self.input_defaults.get(id);
        let known = self.inputs.get(id).cloned().or_else(|| std::env::var(&variable).ok());
        let given = known.or_else(|| (self.ask)(&Input { id, variable: &variable, has_default: default.is_some() }));
        let Some(value) = given.or(default.cloned()) else {
            return Err(format!("the input {id} has no value, and the variable {variable} is not set"));
        };
        secret::learn_pair(id, &value);
        self.inputs.insert(id.to_owned(), value.clone());
        Ok(value)
    }

    fn editor_value(&self, name: &str) -> String {
        match name {
            "userHome" => std::env::home_dir().unwrap_or_default().to_string_lossy().into_owned(),
            "workspaceFolder" | "workspaceRoot" => self.source.workspace().to_string_lossy().into_owned(),
            "workspaceFolderBasename" | "workspaceRootFolderName" => self.workspace_name(),
            // `pathSeparator`, or `/` for short.
            _ => MAIN_SEPARATOR_STR.to_owned(),
        }
    }

    fn workspace_name(&self) -> String {
        self.source.workspace().file_name().unwrap_or_default().to_string_lossy().into_owned()
    }
}

pub(super) fn read_text(path: &Path) -> Result<String, String> {
    files::read_text(path).map_err(|problem| problem.to_string())
}
