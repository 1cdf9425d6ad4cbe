//! Recognises the forms in which hosts write a variable.

use crate::hosts::profile::config::Syntax;

const PREFIXES: [&str; 3] = ["env:", "file:", "input:"];
const HOST_STATE_PREFIXES: [&str; 3] = ["config:", "command:", "user_config."];
const EDITOR_NAMES: [&str; 3] = ["userHome", "pathSeparator", "/"];
/// These may be followed by `:` and the name of one of the workspace's folders.
const FOLDER_NAMES: [&str; 4] =
    ["workspaceFolder", "workspaceFolderBasename", "workspaceRoot", "workspaceRootFolderName"];

pub(super) struct Placeholder<'a> {
    pub syntax: Syntax,
    /// What is between the braces, or after the `$`.
    pub inner: &'a str,
    /// All of it.
    pub written: &'a str,
}

impl<'a> Placeholder<'a> {
    /// The characters with which one may start.
    pub const STARTS: [char; 2] = ['$', '{'];

    pub fn at_start_of(text: &'a str) -> Option<Self> {
        if let Some(rest) = text.strip_prefix("${") {
            let (inner, _) = rest.split_once('}')?;
            return Some(Self { syntax: braced_syntax(inner)?, inner, written: &text[.."${}".len() + inner.len()] });
        }
        if let Some(rest) = text.strip_prefix('$') {
            let inner = rest.split(|c| !is_name_character(c)).next()?;
            let written = &text[.."$".len() + inner.len()];
            return is_name(inner).then_some(Self { syntax: Syntax::Bare, inner, written });
        }
        let rest = text.strip_prefix('{')?;
        if !has_prefix(rest) {
            return None;
        }
        let (inner, _) = rest.split_once('}')?;
        Some(Self { syntax: Syntax::Opencode, inner, written: &text[.."{}".len() + inner.len()] })
    }
}

/// Another host's form counts too, except for `$NAME`, which a password may look like.
pub(super) fn has_placeholder(text: &str, syntaxes: &[Syntax]) -> bool {
    text.match_indices(Placeholder::STARTS)
        .filter_map(|(at, _)| Placeholder::at_start_of(&text[at..]))
        .any(|found| found.syntax != Syntax::Bare || syntaxes.contains(&Syntax::Bare))
}

/// Whose form `${inner}` is.
fn braced_syntax(inner: &str) -> Option<Syntax> {
    if inner.starts_with("env:") {
        return Some(Syntax::Prefixed);
    }
    if HOST_STATE_PREFIXES.iter().any(|prefix| inner.starts_with(prefix)) {
        return Some(Syntax::HostState);
    }
    if has_prefix(inner) || EDITOR_NAMES.contains(&inner) || FOLDER_NAMES.contains(&inner.split(':').next()?) {
        return Some(Syntax::Editor);
    }
    let name = inner.split(":-").next()?;
    is_name(name).then_some(Syntax::Braced)
}

fn has_prefix(text: &str) -> bool {
    PREFIXES.iter().any(|prefix| text.starts_with(prefix))
}

fn is_name(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit()) && name.chars().all(is_name_character)
}

fn is_name_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}
