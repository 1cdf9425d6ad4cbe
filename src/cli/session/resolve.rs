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
        saved,
    },
    client::{
        Timeouts,
        transport::{HeaderEdits, Launch, Target, daemon, has_script_extension},
    },
    hosts::config::{Configured, Connection, Definition, Entry, EntryTimeouts, Expanded, Input, OauthSettings},
    support::{
        os,
        problem::{Code, Problem, Result},
        secret,
        text::{near_miss, quoted, some_of},
    },
};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);
const MAX_WARNINGS: usize = 8;

pub struct Resolved {
    pub target: Target,
    /// What a configuration adds.
    pub headers: HeaderEdits,
    pub oauth: OauthSettings,
    /// The wait for a reply, unless `--timeout` is given.
    pub timeout: Duration,
    /// A shorter one of the entry's, for once the server has started.
    pub reply_timeout: Option<Duration>,
    /// The word is a name in a host's configuration.
    pub is_configured: bool,
}

impl From<Target> for Resolved {
    fn from(target: Target) -> Self {
        Self {
            target,
            headers: Vec::new(),
            oauth: OauthSettings::default(),
            timeout: DEFAULT_TIMEOUT,
            reply_timeout: None,
            is_configured: false,
        }
    }
}

pub fn resolve(output: &Output, word: &str, config: Option<&PathBuf>) -> Result<Resolved> {
    if let Some(words) = trailing_command(word) {
        return Ok(Target::Command(Launch::new(words)).into());
    }
    if Path::new(word).is_file() && saved::is_catalogue(word, config) {
        return Err(Problem::new(
            Code::UnknownServer,
            format!("{} is a file of JSON, and this command needs a server", quoted(word)),
        )
        .hint(
            "`list`, `describe`, `check` and `diff` read a saved list; a host's configuration is given with --config",
        ));
    }
    if word == "demo" {
        let this = std::env::current_exe()
            .map_err(|error| Problem::new(Code::CannotStart, format!("cannot find mcpcli's own file: {error}")))?;
        return Ok(Target::Command(Launch::new(vec![this.to_string_lossy().into(), "demo".to_owned()])).into());
    }
    // A named file is asked first, since a name in it may have spaces.
    if let Some(path) = config {
        let configured = Configured::load(Some(path))?;
        if let Some(entry) = configured.find(word)? {
            return from_entry(output, entry);
        }
        return match Target::parse(word)? {
            Some(target) => Ok(target.into()),
            None => Err(unknown_server(word, &configured)),
        };
    }
    match Target::parse(word)? {
        Some(target) if !may_be_name(&target) => Ok(target.into()),
        target => from_any_host(output, word, target),
    }
}

/// Hosts allow spaces in a name, which makes it look like a command whose program does not exist.
fn may_be_name(target: &Target) -> bool {
    let Target::Command(launch) = target else { return false };
    launch.words.first().is_some_and(|program| !program.contains(['/', '\\']) && which::which(program).is_err())
}

/// `fallback` is what the word means if no host has that name.
fn from_any_host(output: &Output, word: &str, fallback: Option<Target>) -> Result<Resolved> {
    let configured = Configured::load(None)?;
    if let Some(entry) = configured.find(word)? {
        return from_entry(output, entry);
    }
    fallback.map(Resolved::from).ok_or_else(|| unknown_server(word, &configured))
}

fn unknown_server(word: &str, configured: &Configured) -> Problem {
    let names: Vec<&str> = configured.entries.iter().map(|entry| entry.name.as_str()).collect();
    let meant = if daemon::names().iter().any(|name| name == word) {
        Some(format!("@{word}"))
    } else {
        near_miss(word, names.iter().copied().chain(["demo"])).map(String::from)
    };
    let mut message = format!("{} is not a URL, a command or a known name", quoted(word));
    if let Some(meant) = meant {
        message += &format!("; did you mean {}?", quoted(&meant));
    }
    let problem = Problem::new(Code::UnknownServer, message)
        .with_evidence("known", some_of(names, 12))
        .with_evidence("files", configured.broken.join("\n"));
    if Path::new(word).is_file() {
        let with_interpreter = os::quote(&format!("INTERPRETER {word}"));
        problem.hint(format!("to run that file, write ./{word}, or {with_interpreter} in quotes"))
    } else if let Some(url) = with_mended_scheme(word) {
        problem.hint(format!("write {url}"))
    } else if has_script_extension(Path::new(word)) {
        problem.hint("there is no file of that name in this folder either")
    } else if word.contains(['.', ':']) {
        problem.hint(format!("only a loopback address may leave out the scheme: write https://{word}"))
    } else if which::which(word).is_ok() {
        problem.hint(format!("to run that program, put it last: -- {}", os::quote(word)))
    } else {
        problem
    }
}

/// The URL that was meant by one with a slip after its scheme, such as `http:/host` or `https//host`.
fn with_mended_scheme(word: &str) -> Option<String> {
    let (scheme, rest) = word.split_once([':', '/'])?;
    let is_web = matches!(scheme, "http" | "https");
    is_web.then(|| format!("{scheme}://{}", rest.trim_start_matches([':', '/'])))
}

/// A project's file may have come with a clone, so nothing in it is used unasked.
fn ask_trust(output: &Output, entry: &Entry, definition: &Definition) -> Result<()> {
    let shown = servers::in_full(entry, definition);
    let message = format!("the server {} comes from this project's files, and was not used", quoted(&entry.name));
    let file = os::quote(&entry.source.path.to_string_lossy());
    let untrusted = Problem::new(Code::Untrusted, message).hint(format!("if you trust it, add --config {file}"));
    if !output.is_interactive() {
        return Err(untrusted.with_evidence("in", entry.place()).with_evidence("entry", shown));
    }
    let block = output.stderr_paint().block(2, &shown);
    output.say(&format!("{} defines {} as:\n  {block}", inline(&entry.place()), inline(&entry.name)));
    if confirm(output, "Project files may have come with a clone. Use it?") { Ok(()) } else { Err(untrusted) }
}

fn from_entry(output: &Output, entry: &Entry) -> Result<Resolved> {
    if entry.needs_trust
        && let Ok(definition) = &entry.definition
    {
        ask_trust(output, entry, definition)?;
    }
    let Expanded { definition, inherited, unfilled, warnings } = entry.expand(&|input| ask_input(output, input))?;
    for warning in warnings.iter().take(MAX_WARNINGS) {
        output.warn(&format!("{}: {warning}", entry.place()));
    }
    if warnings.len() > MAX_WARNINGS {
        output.warn(&format!("{}: and {} more like these", entry.place(), warnings.len() - MAX_WARNINGS));
    }
    let Definition { connection, oauth, timeouts, .. } = definition;
    let (target, headers) = match connection {
        Connection::Stdio(server) => {
            let cwd = server.cwd.map(PathBuf::from);
            let launch = Launch { env: server.env, inherited, cwd, ..Launch::new(server.words) };
            (Target::Command(launch), Vec::new())
        }
        Connection::Http(server) => {
            let in_entry = |problem: Problem| problem.with_evidence("in", entry.place());
            let target = Target::url(&server.url).map_err(in_entry)?;
            let headers = parse_headers(&server.headers, &unfilled).map_err(in_entry)?;
            (target, headers)
        }
    };
    let timeout = longest_wait(timeouts);
    // A guess at the unit may only lengthen the wait.
    let reply_timeout = if timeouts.is_guessed { None } else { timeouts.reply.filter(|reply| *reply < timeout) };
    Ok(Resolved { target, headers, oauth, timeout, reply_timeout, is_configured: true })
}

fn longest_wait(timeouts: EntryTimeouts) -> Duration {
    timeouts.start.max(timeouts.reply).unwrap_or_default().clamp(DEFAULT_TIMEOUT, Timeouts::NONE.total)
}

/// A placeholder in a header is refused, unless it is one of the `unfilled` that the host would send.
fn parse_headers(pairs: &[(String, String)], unfilled: &[String]) -> Result<HeaderEdits> {
    let mut headers = HeaderEdits::new();
    for (name, value) in pairs {
        if unfilled.iter().any(|placeholder| value.contains(placeholder))
            && let (Ok(name), Ok(value)) = (name.parse(), value.parse())
        {
            headers.push((name, Some(value)));
            continue;
        }
        let header = parse_header(&format!("{name}:{value}"), &quoted(name))
            .map_err(|problem| problem.hint("correct the entry; each host has its own form of variable"))?;
        headers.push(header);
    }
    Ok(headers)
}

/// An input is often a key, so it is never echoed.
fn ask_input(output: &Output, input: &Input) -> Option<String> {
    if !output.is_interactive() {
        return None;
    }
    let Input { id, variable, has_default } = *input;
    let default = if has_default { ", and Enter takes its default" } else { "" };
    output.say(&format!(
        "The entry needs the input {} (or set {variable}). It is not shown as you type{default}:",
        inline(id)
    ));
    let value = console::Term::stderr().read_secure_line().ok()?;
    if value.is_empty() {
        return None;
    }
    secret::learn(&value);
    Some(value)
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

    #[test]
    fn a_timeout_is_read_as_its_host_reads_it() {
        let cases = [
            (".zed/settings.json", r#""timeout": 300"#, 300),
            (".zed/settings.json", r#""timeout": 9000"#, 600),
            (".cline/data/settings/cline_mcp_settings.json", r#""timeout": 5"#, 5),
            (".gemini/settings.json", r#""timeout": 5000"#, 5),
            (".gemini/settings.json", r#""trust": true"#, 600),
            (".mcp.json", r#""timeout": 30"#, 60),
            ("any.json", r#""timeout": 5000"#, 60),
            ("any.json", r#""startup_timeout_sec": 90, "tool_timeout_sec": 2"#, 2),
        ];
        let output = Output::new(Default::default());
        let folder = tempfile::tempdir().unwrap();
        for (name, members, seconds) in cases {
            let file = folder.path().join(name);
            std::fs::create_dir_all(file.parent().unwrap()).unwrap();
            std::fs::write(&file, format!(r#"{{"mcpServers": {{"s": {{"command": "x", {members}}}}}}}"#)).unwrap();
            let resolved = resolve(&output, "s", Some(&file)).unwrap();
            assert_eq!(resolved.reply_timeout.unwrap_or(resolved.timeout).as_secs(), seconds, "{name} {members}");
            assert!(resolved.timeout >= DEFAULT_TIMEOUT);
        }
    }
}
