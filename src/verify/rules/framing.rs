//! Bytes, lines, encodings and the server's process.

use super::{
    Level, Rule,
    ending::{
        Ending, SHUTDOWN_TIMEOUT, ends_in, ends_in_provocation, is_provocation, shutdown_time, unanswered_requests,
    },
    evidence::END_OF_INPUT,
    finding::Finding,
    judge::Judge,
    scope::{ALL_REVISIONS, ALL_TRANSPORTS, STDIO},
    subject::{Crash, Subject},
    turns::is_ping,
};
use crate::{
    protocol::{
        TransportKind,
        event::Direction,
        transcript::{Conversation, Turn},
        wire::{DefectKind, DefectSubject},
    },
    support::os::Exit,
};

pub(super) static RULES: &[Rule] = &[
    STDIO_STDOUT_CLEAN,
    STDIO_ONE_LINE,
    STDIO_EXITS,
    STDIO_NO_CRASH,
    MESSAGE_UTF8,
    MESSAGE_JSON,
    MESSAGE_PARSES_EVERYWHERE,
    SERVER_SURVIVES,
];

const STDIO_STDOUT_CLEAN: Rule = Rule {
    id: "stdio-stdout-clean",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: STDIO,
    page: "basic/transports/stdio",
    expects: "Stdout carries nothing but MCP messages.",
    fix: "Write logs and banners to stderr, and use no Content-Length headers.",
    judge: stdout_clean,
};

fn stdout_clean(judge: &mut Judge) {
    judge.forbid(&[DefectKind::StrayOutput, DefectKind::ContentLength]);
}

const STDIO_ONE_LINE: Rule = Rule {
    id: "stdio-one-line",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: STDIO,
    page: "basic/transports/stdio",
    expects: "Each message is one line, ended by a newline.",
    fix: "Write compact JSON, then one newline.",
    judge: one_line,
};

fn one_line(judge: &mut Judge) {
    judge.forbid(&[DefectKind::SplitMessage, DefectKind::JoinedMessages, DefectKind::UnterminatedLine]);
}

const STDIO_EXITS: Rule = Rule {
    id: "stdio-exits",
    level: Level::Should,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: STDIO,
    page: "basic/transports/stdio#shutdown",
    expects: "The server exits promptly when its input ends.",
    fix: "Exit at the end of stdin, and stop any timers that keep the process alive.",
    judge: exits_promptly,
};

fn exits_promptly(judge: &mut Judge) {
    let Some((_, exit)) = &judge.conversation.exit else { return };
    let Some(time) = shutdown_time(judge.conversation) else { return };
    let is_prompt = time < SHUTDOWN_TIMEOUT;
    if is_prompt && judge.facts.ending == Ending::Stopped {
        // Its host did not wait to see.
        return;
    }
    let is_minor = judge.server.conversations.iter().any(exits_slowly_by_itself);
    judge.expect(is_prompt, || {
        let message = format!("it was still running a second after its input ended, and then {exit}");
        Finding { is_minor, ..Finding::labelled("exit", message) }.with_trigger(END_OF_INPUT)
    });
}

/// A large Python server takes most of a second to tear down, and on a busy machine more. That is no timer left running.
fn exits_slowly_by_itself(conversation: &Conversation) -> bool {
    let is_clean = matches!(conversation.exit, Some((_, Exit::Status(0))));
    is_clean && shutdown_time(conversation).is_some_and(|time| (SHUTDOWN_TIMEOUT / 3..SHUTDOWN_TIMEOUT).contains(&time))
}

const STDIO_NO_CRASH: Rule = Rule {
    id: "stdio-no-crash",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: STDIO,
    page: "basic/transports/stdio#shutdown",
    expects: "The server does not exit with an error, while it is in use or when its input ends.",
    fix: "Correct what its stderr shows. Catch a handler's errors and answer with them, and exit with 0 at the end of \
          stdin.",
    judge: no_crash,
};

/// The request that was open at a crash may have had no part in it, so the finding names none.
fn no_crash(judge: &mut Judge) {
    let conversation = judge.conversation;
    let Some((_, exit)) = &conversation.exit else { return };
    if judge.facts.ending == Ending::Clean {
        judge.mark_tested();
    }
    if judge.facts.ending != Ending::Crashed {
        return;
    }
    let open = unanswered_requests(judge.facts).into_iter().rfind(|turn| !is_ping(turn));
    let crash = Crash {
        code: match exit {
            Exit::Status(status) | Exit::AfterSignal { status, .. } => status.to_string(),
            Exit::Signal(name) => name.clone(),
        },
        is_at_end_of_input: shutdown_time(conversation).is_some(),
        open_method: open.map(|turn| turn.method().into_owned()),
        open_tool: open.map(|turn| turn.subject().into_owned()),
    };
    let when = if crash.is_at_end_of_input { "when its input ended" } else { "while it was in use" };
    let is_at_end_of_input = crash.is_at_end_of_input;
    let mut finding = Finding::new(Subject::Crash(crash), format!("the server {exit} {when}"));
    if is_at_end_of_input {
        finding = finding.with_trigger(END_OF_INPUT);
    }
    judge.report(finding.with_stderr(&conversation.stderr));
}

const MESSAGE_UTF8: Rule = Rule {
    id: "message-utf8",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: "basic/transports",
    expects: "Messages are UTF-8, with no byte order mark.",
    fix: "Set the output's encoding to UTF-8 without a BOM; for Python, PYTHONUTF8=1.",
    judge: utf8,
};

fn utf8(judge: &mut Judge) {
    judge.forbid(&[DefectKind::InvalidUtf8, DefectKind::ByteOrderMark]);
}

const MESSAGE_JSON: Rule = Rule {
    id: "message-json",
    level: Level::Must,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: "basic#messages",
    expects: "Every message, body and message event is one valid JSON-RPC value.",
    fix: "Write messages with a JSON library, without NaN or Infinity; send keep-alives as SSE comments.",
    judge: valid_json,
};

fn valid_json(judge: &mut Judge) {
    judge.forbid(&[DefectKind::Malformed, DefectKind::StrayEvent]);
    // On stdio these have rules of their own.
    if judge.conversation.transport != TransportKind::Stdio {
        judge.forbid(&[DefectKind::StrayOutput, DefectKind::JoinedMessages]);
    }
}

const MESSAGE_PARSES_EVERYWHERE: Rule = Rule {
    id: "message-parses-everywhere",
    level: Level::Hazard,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: "https://www.rfc-editor.org/rfc/rfc8259#section-8.2",
    expects: "No string holds half a surrogate pair, and no value is nested hundreds deep.",
    fix: "Cut strings between characters, and flatten deep values.",
    judge: parses_everywhere,
};

fn parses_everywhere(judge: &mut Judge) {
    judge.forbid(&[DefectKind::LoneSurrogate, DefectKind::TooDeep]);
}

const SERVER_SURVIVES: Rule = Rule {
    id: "server-survives",
    level: Level::Hazard,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: "basic/versioning#backward-compatibility-with-initialization-based-versions",
    expects: "No message that a client may send, or send by mistake, stops the server.",
    fix: "Answer what is not understood with an error, and keep reading. On stdio, stopping at a line that is no message is only a note.",
    judge: survives,
};

fn survives(judge: &mut Judge) {
    let (conversation, facts) = (judge.conversation, judge.facts);
    if conversation.turns.iter().any(|turn| is_provocation(facts, turn)) && !ends_in_provocation(facts) {
        judge.mark_tested_by_any_reply();
    }
    // A crash has its own rule, which shows the stderr.
    let stderr = if facts.ending == Ending::Provoked { conversation.stderr.as_slice() } else { &[] };
    // The Go SDK exits at a line that is no message. No host writes one, and the process serves nobody else.
    let ended_at_malformed_line =
        conversation.transport == TransportKind::Stdio && ends_in(conversation, Turn::is_unreadable);
    for defect in judge.defects(&[DefectKind::ProbeKills]) {
        let is_minor =
            ended_at_malformed_line && defect.subject != Some(DefectSubject::Request("server/discover".to_owned()));
        judge.report(Finding { is_minor, ..judge.defect_finding(defect).with_stderr(stderr) });
    }
}
