//! Turns one recorded request into the command line that sends it again.
//!
//! Arguments are given as one JSON object. As words they would be typed by the schema, which could mend the very mistake
//! that the host made.

use super::calls::recorded_calls;
use crate::{
    protocol::{
        TransportKind,
        event::{Event, EventKind},
        transcript::conversations,
        wire::Message,
    },
    support::{
        json::{Kind, Object},
        secret::is_masked,
    },
};

pub struct Command {
    pub words: Vec<String>,
    /// What its user must see to.
    pub notes: Vec<String>,
}

/// The events are those of the request, after that which opened its connection. `None` if its method would be
/// read as a flag.
pub fn command(events: &[Event], request: &Message, has_failed: bool) -> Option<Command> {
    if request.method().starts_with('-') {
        return None;
    }
    let (verb, mut rest) = action(request, has_failed);
    let mut notes = Vec::new();
    let conversations = conversations(events);
    if let Some(call) = recorded_calls(&conversations).iter().find(|call| is_same(call.request, request)) {
        rest.extend(call.answers.flags());
        notes = call.answers.notes();
    }
    let start = vec!["mcpcli".to_owned(), verb.to_owned()];
    let words = match events.iter().find_map(server_of) {
        Some(Server::Named(name)) => [start, vec![name], rest].concat(),
        Some(Server::Command(tail)) => [start, rest, tail].concat(),
        None => {
            notes.push("the recording does not name the server. Put it in place of SERVER.".to_owned());
            [start, vec!["SERVER".to_owned()], rest].concat()
        }
    };
    if words.iter().any(|word| is_masked(word)) {
        notes.push("*** was masked. Give its value.".to_owned());
    }
    if events
        .iter()
        .any(|event| matches!(&event.kind, EventKind::Request(head) if head.headers.contains_key("authorization")))
    {
        notes.push("the host sent credentials. Add --token, or log in first.".to_owned());
    }
    Some(Command { words, notes })
}

fn is_same(one: &Message, other: &Message) -> bool {
    one.json.view().text() == other.json.view().text()
}

/// The command, and the words that follow its server.
fn action(request: &Message, has_failed: bool) -> (&'static str, Vec<String>) {
    let method = request.method();
    let verb = match &*method {
        "tools/call" => "call",
        "prompts/get" => "prompt",
        "resources/read" => "read",
        "initialize" | "server/discover" => return ("init", Vec::new()),
        _ => "raw",
    };
    let arguments = request.param("arguments");
    // Such a name would be read as a flag or as a template.
    let name = request.subject().filter(|name| !name.starts_with('-') && !name.contains('{'));
    let (Some(name), true) = (name, verb != "raw" && arguments.is_none_or(|value| value.is(Kind::Object))) else {
        let params = request.params().map(|params| Object::new().merge(params).without("_meta"));
        let params = params.filter(|params| !params.is_empty()).map(|params| params.to_text());
        return ("raw", [method.into_owned()].into_iter().chain(params).collect());
    };
    let mut words = vec![name.into_owned()];
    if let Some(arguments) = arguments.filter(|arguments| arguments.members().next().is_some()) {
        words.push(arguments.one_line().into_owned());
    }
    // Our own validation might stop the call before the server could refuse it again.
    if has_failed && verb != "read" {
        words.push("--no-validate".to_owned());
    }
    (verb, words)
}

enum Server {
    /// A URL, or a kept connection.
    Named(String),
    /// The flags for its directory and variables, `--`, and its words.
    Command(Vec<String>),
}

fn server_of(event: &Event) -> Option<Server> {
    let EventKind::Opened { transport, server, cwd } = &event.kind else { return None };
    if *transport != TransportKind::Stdio {
        return server.starts_with("http").then(|| Server::Named(server.clone()));
    }
    if server.starts_with('@') {
        return Some(Server::Named(server.split(' ').next()?.to_owned()));
    }
    let words = shell_words::split(server).ok()?;
    let is_variable = |word: &String| word.split_once('=').is_some_and(|(name, _)| !name.contains(['/', '\\', '-']));
    let (variables, command) = words.split_at(words.iter().position(|word| !is_variable(word))?);
    let mut tail = Vec::new();
    if let Some(cwd) = cwd {
        tail.extend(["--cwd".to_owned(), cwd.clone()]);
    }
    for variable in variables {
        tail.extend(["-e".to_owned(), variable.clone()]);
    }
    tail.push("--".to_owned());
    tail.extend_from_slice(command);
    Some(Server::Command(tail))
}
