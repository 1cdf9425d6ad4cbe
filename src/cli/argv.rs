//! Two things that clap cannot express: a command's flags before its name, and `-- COMMAND` in place of SERVER.

use std::ffi::OsString;

use clap::{Command, error::ErrorKind};

use crate::support::problem::Problem;

/// Joins the words after `--` into one argument. No real argument can contain it.
const JOINT: &str = "\0";

/// The words of a SERVER that was given after `--`.
pub fn trailing_command(server: &str) -> Option<Vec<String>> {
    Some(server.strip_prefix(JOINT)?.split(JOINT).map(String::from).collect())
}

pub fn arrange(mut words: Vec<OsString>, command: fn() -> Command) -> Result<Vec<OsString>, clap::Error> {
    let trailing = words.iter().position(|word| word == "--").map(|at| words.split_off(at).split_off(1));
    if words.get(1).is_some_and(|word| word.as_encoded_bytes().starts_with(b"-"))
        && let Some(at) = find_name(&words, command())
    {
        words[1..=at].rotate_right(1);
    }
    let (Some(trailing), Some(name)) = (trailing, words.get(1)) else { return Ok(words) };
    let refuse = |message: &str| clap::Error::raw(ErrorKind::InvalidValue, format!("{message}\n"));
    let trailing: Option<Vec<&str>> = trailing.iter().map(|word| word.to_str()).collect();
    let trailing = trailing.ok_or_else(|| refuse("the server's command is not valid UTF-8"))?;
    let position = match name.to_str() {
        _ if trailing.is_empty() => return Err(refuse("-- must be followed by the server's command")),
        Some("show" | "replay" | "servers" | "close" | "demo" | "completions") => {
            return Err(refuse("this command takes no server after --"));
        }
        Some("diff") => words.len(),
        _ => 2,
    };
    words.insert(position, format!("{JOINT}{}", trailing.join(JOINT)).into());
    Ok(words)
}

/// What to do about the two usual slips, for a command line that was refused.
pub fn advice(words: &[String], refused_flag: Option<&str>) -> Option<String> {
    const LAUNCHERS: [&str; 9] = ["node", "npx", "bun", "deno", "python", "python3", "uv", "uvx", "java"];
    match (words, refused_flag.and_then(|flag| flag.strip_prefix("--"))) {
        ([_, _, launcher, next, ..], _) if LAUNCHERS.contains(&&**launcher) => Some(format!(
            "a server's command is one word: write '{launcher} {next}' in quotes, or put it last, after --"
        )),
        ([_, command, ..], Some(name)) if ["call", "prompt", "read", "bench"].contains(&&**command) => {
            Some(format!("an argument for the server is written {name}=VALUE"))
        }
        _ => None,
    }
}

/// The position of the first word that names a command and is not the value of one of its flags.
fn find_name(words: &[OsString], mut command: Command) -> Option<usize> {
    command.build();
    (2..words.len()).find(|&at| {
        let before = words[at - 1].to_string_lossy();
        let names = |flag: &clap::Arg| {
            flag.get_long().is_some_and(|long| before.strip_prefix("--") == Some(long))
                || flag.get_short().is_some_and(|short| before == format!("-{short}"))
        };
        let takes_it =
            |named: &Command| named.get_arguments().any(|flag| flag.get_action().takes_values() && names(flag));
        command.find_subcommand(&words[at]).is_some_and(|named| !takes_it(named))
    })
}

pub fn usage_problem(error: &clap::Error) -> Problem {
    let text = error.render().to_string();
    Problem::usage(crate::support::text::preview(
        text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: "),
        500,
    ))
}
