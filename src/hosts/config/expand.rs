//! Fills in an entry's variables by the rules of the host that owns it.

use std::path::{MAIN_SEPARATOR_STR, Path, PathBuf};

use super::{
    Definition, Reach,
    hosts::{Source, Syntax},
};
use crate::support::{files, secret, text::quoted};

/// Asks for a VS Code input, given its id and the variable that could supply it.
pub type AskInput<'a> = &'a dyn Fn(&str, &str) -> Option<String>;

struct Expander<'a> {
    source: &'a Source,
    ask: AskInput<'a>,
    warnings: Vec<String>,
}

pub(super) fn expand(
    definition: &Definition,
    source: &Source,
    ask: AskInput,
) -> Result<(Definition, Vec<String>), String> {
    let mut expander = Expander { source, ask, warnings: Vec::new() };
    let mut definition = definition.clone();
    let texts: Vec<&mut String> = match &mut definition.reach {
        Reach::Command { words, env, cwd, env_file } => {
            words.iter_mut().chain(env.iter_mut().map(|(_, value)| value)).chain(cwd).chain(env_file).collect()
        }
        Reach::Url { url, headers, .. } => headers.iter_mut().map(|(_, value)| value).chain([url]).collect(),
    };
    for text in texts.into_iter().chain(definition.oauth.texts()) {
        *text = expander.text(text)?;
    }
    match &mut definition.reach {
        Reach::Command { env, cwd, env_file, .. } => {
            let folder = cwd.as_ref().map(|cwd| expander.workspace().join(cwd)).or(source.root.clone());
            *cwd = folder.map(|folder| folder.to_string_lossy().into());
            if let Some(path) = env_file.take().map(|path| expander.workspace().join(path)) {
                env.splice(..0, read_env_file(&path)?);
            }
        }
        Reach::Url { headers, from_variables, .. } => {
            for wanted in from_variables.drain(..) {
                headers.push((wanted.header, format!("{}{}", wanted.prefix, variable(&wanted.variable)?)));
            }
        }
    }
    if definition.has_helper {
        expander.warnings.push("its headersHelper is a command, and is not run; give those headers with -H".to_owned());
    }
    // What looks like `$NAME` by now is part of a value.
    definition.learn_secrets(&[]);
    Ok((definition, expander.warnings))
}

fn read_env_file(path: &Path) -> Result<Vec<(String, String)>, String> {
    let text = files::read_text(path).map_err(|problem| problem.message.clone())?.replace("\r\n", "\n");
    let pairs = dotenvy::from_read_iter(text.as_bytes()).enumerate();
    pairs
        .map(|(index, pair)| pair.map_err(|_| format!("entry {} of {} is not NAME=value", index + 1, path.display())))
        .collect()
}

fn variable(name: &str) -> Result<String, String> {
    std::env::var(name).map_err(|_| format!("the variable {name} is not set"))
}

fn is_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

impl Expander<'_> {
    fn workspace(&self) -> PathBuf {
        self.source.root.clone().or_else(|| std::env::current_dir().ok()).unwrap_or_default()
    }

    fn text(&mut self, mut rest: &str) -> Result<String, String> {
        let mut filled = String::new();
        while let Some(start) = rest.find(['$', '{']) {
            filled += &rest[..start];
            let (syntax, inner, length) = placeholder(&rest[start..])
                .map_or((None, "", 1), |(syntax, inner, length)| (Some(syntax), inner, length));
            let written = &rest[start..start + length];
            match syntax {
                Some(syntax) if self.source.syntaxes.contains(&syntax) => filled += &self.value(syntax, inner)?,
                Some(Syntax::Bare) | None => filled += written,
                Some(_) => {
                    self.warnings.push(format!(
                        "{} does not expand {}, so it is passed on as it is",
                        self.source.host,
                        quoted(written)
                    ));
                    filled += written;
                }
            }
            rest = &rest[start + length..];
        }
        Ok(filled + rest)
    }

    fn value(&self, syntax: Syntax, inner: &str) -> Result<String, String> {
        let lossy = |path: &Path| path.to_string_lossy().into_owned();
        match (syntax, inner.split_once(':')) {
            (Syntax::Braced, Some((name, default))) => {
                Ok(variable(name).ok().filter(|value| !value.is_empty()).unwrap_or(default[1..].into()))
            }
            (Syntax::Braced | Syntax::Bare, _) => variable(inner),
            (_, Some(("env", name))) => variable(name),
            (_, Some(("file", path))) => {
                let home = path.strip_prefix("~/").zip(std::env::home_dir()).map(|(rest, home)| home.join(rest));
                let path = home.unwrap_or_else(|| self.source.path.with_file_name("").join(path));
                files::read_text(&path).map(|text| text.trim().to_owned()).map_err(|problem| problem.message.clone())
            }
            (_, Some((_, id))) => {
                let name =
                    format!("MCPCLI_INPUT_{}", id.to_uppercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_"));
                let value = variable(&name).ok().or_else(|| (self.ask)(id, &name));
                value
                    .inspect(|value| secret::learn_pair(id, value))
                    .ok_or_else(|| format!("the input {id} has no value, and the variable {name} is not set"))
            }
            _ => Ok(match inner {
                "userHome" => lossy(&std::env::home_dir().unwrap_or_default()),
                "workspaceFolder" => lossy(&self.workspace()),
                "workspaceFolderBasename" => lossy(self.workspace().file_name().unwrap_or_default().as_ref()),
                _ => MAIN_SEPARATOR_STR.to_owned(),
            }),
        }
    }
}

/// Another host's form counts too, except for `$NAME`, which a password may look like.
pub(super) fn has_placeholder(text: &str, syntaxes: &[Syntax]) -> bool {
    let mut found = text.match_indices(['$', '{']).filter_map(|(at, _)| placeholder(&text[at..]));
    found.any(|(syntax, ..)| syntax != Syntax::Bare || syntaxes.contains(&syntax))
}

/// The placeholder that the text starts with: its syntax, what is inside it, and its length.
fn placeholder(text: &str) -> Option<(Syntax, &str, usize)> {
    const EDITOR_NAMES: [&str; 5] = ["userHome", "workspaceFolder", "workspaceFolderBasename", "pathSeparator", "/"];
    let has_prefix = |inner: &str| ["env:", "file:", "input:"].iter().any(|prefix| inner.starts_with(prefix));
    if let Some((inner, _)) = text.strip_prefix("${").and_then(|rest| rest.split_once('}')) {
        let is_editor = has_prefix(inner) || EDITOR_NAMES.contains(&inner);
        let is_braced = is_name(inner.split(":-").next()?);
        return (is_editor || is_braced).then_some((
            if is_editor { Syntax::Editor } else { Syntax::Braced },
            inner,
            inner.len() + 3,
        ));
    }
    if let Some(rest) = text.strip_prefix('$') {
        let name = rest.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next()?;
        return is_name(name).then_some((Syntax::Bare, name, name.len() + 1));
    }
    let (inner, _) = text.strip_prefix('{').filter(|rest| has_prefix(rest))?.split_once('}')?;
    Some((Syntax::Opencode, inner, inner.len() + 2))
}
