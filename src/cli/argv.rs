//! Two things that clap cannot express: a command's flags before its name, and `-- COMMAND` in place of SERVER.

use std::ffi::OsString;

use clap::{
    Arg, Command,
    error::{ContextKind, ErrorKind},
};

use crate::support::{os, problem::Problem, text::preview};

/// Joins the words after `--` into one argument. No real argument can contain it.
const SEPARATOR: &str = "\0";

/// The words of a SERVER that was given after `--`.
pub fn trailing_command(server: &str) -> Option<Vec<String>> {
    Some(server.strip_prefix(SEPARATOR)?.split(SEPARATOR).map(String::from).collect())
}

/// Moves the command's name to the front, and puts the words after `--` in SERVER's place, as one argument.
pub fn arrange(mut words: Vec<OsString>, command: fn() -> Command) -> Result<Vec<OsString>, clap::Error> {
    let mut trailing = None;
    if let Some(dashes) = words.iter().position(|word| word == "--") {
        trailing = Some(words.split_off(dashes + 1));
        words.truncate(dashes);
    }
    let starts_with_flag = words.get(1).is_some_and(|word| word.as_encoded_bytes().starts_with(b"-"));
    if starts_with_flag && let Some(position) = find_name(&words, command()) {
        words[1..=position].rotate_right(1);
    }
    let (Some(trailing), Some(name)) = (trailing, words.get(1)) else { return Ok(words) };
    let server = join_trailing(&trailing)?;
    let position = match name.to_str() {
        Some("show" | "replay" | "servers" | "close" | "logs" | "restart" | "demo" | "completions") => {
            return Err(usage_error("this command takes no server after --"));
        }
        Some("diff") => words.len(),
        _ => 2,
    };
    words.insert(position, server.into());
    Ok(words)
}

fn join_trailing(words: &[OsString]) -> Result<String, clap::Error> {
    if words.is_empty() {
        return Err(usage_error("-- must be followed by the server's command"));
    }
    let mut joined = String::new();
    for word in words {
        joined += SEPARATOR;
        joined += word.to_str().ok_or_else(|| usage_error("the server's command is not valid UTF-8"))?;
    }
    Ok(joined)
}

fn usage_error(message: &str) -> clap::Error {
    clap::Error::raw(ErrorKind::InvalidValue, format!("{message}\n"))
}

/// The position of the first word that names a command and is not the value of one of its flags.
fn find_name(words: &[OsString], command: Command) -> Option<usize> {
    for position in 2..words.len() {
        let Some(named) = command.find_subcommand(&words[position]) else { continue };
        // Building every command would take longer than a small call.
        let mut named = named.clone().args(command.get_arguments().filter(|flag| flag.is_global_set()));
        named.build();
        let previous = words[position - 1].to_string_lossy();
        let is_value = named.get_arguments().any(|flag| flag.get_action().takes_values() && spells(&previous, flag));
        if !is_value {
            return Some(position);
        }
    }
    None
}

fn spells(word: &str, flag: &Arg) -> bool {
    flag.get_long().is_some_and(|long| word == format!("--{long}"))
        || flag.get_short().is_some_and(|short| word == format!("-{short}"))
}

/// What to do about the usual mistakes, for a command line that was refused.
pub fn advice(words: &[String], unknown_flag: Option<&str>) -> Option<String> {
    const LAUNCHERS: [&str; 9] = ["node", "npx", "bun", "deno", "python", "python3", "uv", "uvx", "java"];
    if let [_, _, launcher, next, ..] = words
        && LAUNCHERS.contains(&launcher.as_str())
    {
        let command = os::quote(&format!("{launcher} {next}"));
        return Some(format!("a server's command is one word: write {command} in quotes, or put it last, after --"));
    }
    let unknown = unknown_flag?;
    if !unknown.starts_with('-') && words.windows(3).any(|three| three[0] == "--watch" && three[2] == unknown) {
        return Some(os::examples("the shell may have expanded a glob: write it in quotes, as in --watch '*.py'"));
    }
    let name = unknown.strip_prefix("--")?;
    match words.get(1)?.as_str() {
        "call" | "prompt" | "read" | "bench" => Some(format!("an argument for the server is written {name}=VALUE")),
        _ => None,
    }
}

/// The flag that clap did not know, if that is the error.
pub fn unknown_flag(error: &clap::Error) -> Option<String> {
    if error.kind() != ErrorKind::UnknownArgument {
        return None;
    }
    Some(error.get(ContextKind::InvalidArg)?.to_string())
}

/// Clap's error as a problem, without the usage and the tips that follow its first paragraph.
pub fn usage_problem(error: &clap::Error) -> Problem {
    let text = error.render().to_string();
    let first_paragraph = text.split("\n\n").next().unwrap_or_default();
    Problem::usage(preview(first_paragraph.trim_start_matches("error: "), 500))
}
