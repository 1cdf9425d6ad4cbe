//! What a SERVER word means.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use crate::{
    cli::{
        argv::trailing_command,
        flags::values::parse_header,
        output::Output,
        prompt::keyboard::confirm,
        render::{inline, servers},
    },
    client::{
        Timeouts,
        transport::{HeaderEdits, Launch, Target, daemon},
    },
    hosts::config::{Configured, Definition, Entry, OauthSettings, Reach},
    support::{
        problem::{Code, Problem, Result},
        text::{near_miss, quoted, shell_line, some_of},
    },
};

const USUAL_TIMEOUT: Duration = Duration::from_secs(60);

pub struct Resolved {
    pub target: Target,
    /// What a configuration adds.
    pub headers: HeaderEdits,
    pub oauth: OauthSettings,
    /// The wait for a reply, unless `--timeout` is given.
    pub timeout: Duration,
}

impl From<Target> for Resolved {
    fn from(target: Target) -> Self {
        Self { target, headers: Vec::new(), oauth: OauthSettings::default(), timeout: USUAL_TIMEOUT }
    }
}

pub fn resolve(output: &Output, word: &str, config: Option<&PathBuf>) -> Result<Resolved> {
    if let Some(words) = trailing_command(word) {
        return Ok(Target::Command(Launch::new(words)).into());
    }
    if word == "demo" {
        let this = std::env::current_exe()
            .map_err(|error| Problem::new(Code::CannotStart, format!("cannot find mcpcli's own file: {error}")))?;
        return Ok(Target::Command(Launch::new(vec![this.to_string_lossy().into(), "demo".to_owned()])).into());
    }
    // A named file is asked first, since a name in it may have spaces.
    let named = config.map(|path| Configured::load(Some(path))).transpose()?;
    if named.as_ref().is_none_or(|named| named.entries.iter().all(|entry| entry.name != word))
        && let Some(target) = Target::parse(word)?
    {
        // Hosts allow spaces in a name, which makes it look like a command.
        let may_be_name = named.is_none() && matches!(&target, Target::Command(launch) if is_no_program(launch));
        let configured = if may_be_name { Configured::load(None)? } else { Configured::default() };
        return configured.find(word)?.map_or_else(|| Ok(target.into()), |entry| from_entry(output, entry));
    }
    let configured = named.map_or_else(|| Configured::load(None), Ok)?;
    match configured.find(word)? {
        Some(entry) => from_entry(output, entry),
        None => Err(unknown(word, &configured)),
    }
}

fn is_no_program(launch: &Launch) -> bool {
    launch.words.first().is_some_and(|program| !program.contains(['/', '\\']) && which::which(program).is_err())
}

fn unknown(word: &str, configured: &Configured) -> Problem {
    let names = || configured.entries.iter().map(|entry| entry.name.as_str());
    let open = daemon::names().iter().any(|name| name == word).then(|| format!("@{word}"));
    let meant = open.as_deref().or_else(|| near_miss(word, names().chain(["demo"])));
    let suggestion = meant.map(|meant| format!("; did you mean {}?", quoted(meant)));
    let problem = Problem::new(
        Code::UnknownServer,
        format!("{} is not a URL, a command or a known name{}", quoted(word), suggestion.unwrap_or_default()),
    )
    .with_evidence("known", some_of(names(), 12))
    .with_evidence("files", configured.broken.join("\n"));
    if Path::new(word).is_file() {
        problem.hint(format!("to run that file, write ./{word}, or 'INTERPRETER {word}' in quotes"))
    } else if word.contains(['.', ':']) {
        problem.hint(format!("only a loopback address may leave out the scheme: write https://{word}"))
    } else {
        problem
    }
}

/// A project's file may have come with a clone, so nothing in it is used unasked.
fn ask_trust(output: &Output, entry: &Entry, definition: &Definition) -> Result<()> {
    let shown = servers::in_full(entry, definition);
    let refusal = Problem::new(
        Code::Untrusted,
        format!("the server {} comes from this project's files, and was not used", quoted(&entry.name)),
    )
    .hint(format!("if you trust it, add --config {}", shell_line([entry.source.path.to_string_lossy()])));
    if !output.is_interactive() {
        return Err(refusal.with_evidence("in", entry.place()).with_evidence("entry", shown));
    }
    let (place, block) = (entry.place(), output.stderr_paint().block(2, &shown));
    output.say(&format!("{} defines {} as:\n  {block}", inline(&place), inline(&entry.name)));
    confirm(output, "Project files may have come with a clone. Use it?").then_some(()).ok_or(refusal)
}

fn from_entry(output: &Output, entry: &Entry) -> Result<Resolved> {
    if let (true, Ok(definition)) = (entry.source.is_project, &entry.definition) {
        ask_trust(output, entry, definition)?;
    }
    let (Definition { reach, oauth, timeout, .. }, warnings) =
        entry.resolve(&|id, variable| ask_input(output, id, variable))?;
    warnings.iter().take(3).for_each(|warning| output.warn(&format!("{}: {warning}", entry.place())));
    let in_entry = |problem: Problem| problem.with_evidence("in", entry.place());
    let (target, headers) = match reach {
        Reach::Command { words, env, cwd, .. } => {
            (Target::Command(Launch { env, cwd: cwd.map(PathBuf::from), ..Launch::new(words) }), Vec::new())
        }
        Reach::Url { url, headers, .. } => {
            let target = Target::url(&url).map_err(in_entry)?;
            let headers = headers.iter().map(|(name, value)| parse_header(&format!("{name}:{value}"), &quoted(name)));
            let in_entry =
                |problem| in_entry(problem).hint("correct the entry; each host has its own form of variable");
            (target, headers.collect::<Result<_>>().map_err(in_entry)?)
        }
    };
    // Hosts differ on the unit and on what a timeout covers, so an entry may only lengthen the wait.
    let timeout = timeout.unwrap_or_default().clamp(USUAL_TIMEOUT, Timeouts::NONE.total);
    Ok(Resolved { target, headers, oauth, timeout })
}

/// An input is often a key, so it is never echoed.
fn ask_input(output: &Output, id: &str, variable: &str) -> Option<String> {
    output.is_interactive().then_some(())?;
    output.say(&format!("The entry needs the input {} (or set {variable}). It is not shown as you type:", inline(id)));
    console::Term::stderr()
        .read_secure_line()
        .ok()
        .filter(|value| !value.is_empty())
        .inspect(|value| crate::support::secret::learn(value))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_can_lengthen_the_wait_for_a_reply() {
        let cases = [
            (r#""timeout": 600000"#, 600),
            (r#""startup_timeout_sec": 90, "tool_timeout_sec": 120"#, 120),
            (r#""startup_timeout_ms": 90000"#, 90),
            (r#""timeout": 30"#, 60),
            (r#""timeout": -1, "tool_timeout_sec": "long""#, 60),
            (r#""tool_timeout_sec": 1e18"#, Timeouts::NONE.total.as_secs()),
        ];
        let output = Output::new(Default::default());
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("servers.json");
        for (members, seconds) in cases {
            std::fs::write(&file, format!(r#"{{"servers": {{"s": {{"command": "x", {members}}}}}}}"#)).unwrap();
            assert_eq!(resolve(&output, "s", Some(&file)).unwrap().timeout.as_secs(), seconds, "{members}");
        }
    }
}
