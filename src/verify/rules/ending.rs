//! How a server's process ended, and whose doing that was.
//!
//! An exit with an error is the server's own, unless its client caused it: by a signal, by a probe that is meant to
//! provoke, or by input that is not a message.

use std::{collections::HashSet, time::Duration};

use super::{
    facts::{Facts, ServerFacts},
    turns::{has_probe_value, is_answered, is_in_batch, is_in_unknown_version, probe_of, request_id},
};
use crate::{
    protocol::{
        catalogue::ListKind,
        meta,
        transcript::{Conversation, Turn},
        wire::{DefectKind, Message},
    },
    support::os::Exit,
};

/// The wait after the end of input at which a client stops the server by force.
pub const SHUTDOWN_TIMEOUT: Duration = Duration::from_millis(950);

/// The signals by which a client, or its going away, stops a server, with their numbers. A shell or a runtime that
/// handles one exits with 128 more than that.
const STOP_SIGNALS: [(&str, i32); 6] =
    [("SIGHUP", 1), ("SIGINT", 2), ("SIGQUIT", 3), ("SIGKILL", 9), ("SIGPIPE", 13), ("SIGTERM", 15)];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    NotSeen,
    /// It exited with status 0.
    Clean,
    /// Its client stopped it.
    Stopped,
    /// It died of a provocation, or of a handshake that could not be finished.
    Provoked,
    Crashed,
}

impl Ending {
    pub fn of(facts: &Facts, server: &ServerFacts) -> Self {
        let conversation = facts.conversation;
        let Some((_, exit)) = &conversation.exit else { return Self::NotSeen };
        if *exit == Exit::Status(0) {
            return Self::Clean;
        }
        let shutdown_time = shutdown_time(conversation);
        // A check signals a server only after the end of its input. A host may do so at any time.
        let may_be_signalled = shutdown_time.is_some() || !server.was_probed;
        let was_forced = shutdown_time.is_some_and(|time| time >= SHUTDOWN_TIMEOUT);
        if was_forced || (may_be_signalled && is_by_stop_signal(exit)) {
            return Self::Stopped;
        }
        if has_aborted_handshake(conversation, server) || died_of_provocation(facts, server) {
            return Self::Provoked;
        }
        Self::Crashed
    }
}

/// How long after the end of its input the server exited. It is `None` if the server went first.
pub fn shutdown_time(conversation: &Conversation) -> Option<Duration> {
    let (exited, _) = conversation.exit.as_ref()?;
    exited.checked_sub(conversation.input_ended?)
}

fn is_by_stop_signal(exit: &Exit) -> bool {
    match exit {
        Exit::Signal(signal) => STOP_SIGNALS.iter().any(|(name, _)| name == signal),
        Exit::Status(status) => STOP_SIGNALS.iter().any(|(_, number)| 128 + number == *status),
        Exit::AfterSignal { .. } => true,
    }
}

/// Some servers exit with an error unless their connection opens with a whole handshake in a version that they know.
fn has_aborted_handshake(conversation: &Conversation, server: &ServerFacts) -> bool {
    let turns = &conversation.turns;
    if conversation.revision.is_none() {
        // A check goes on only once a connection has worked, so any other was an attempt at another era.
        let tried_other_era = server.was_probed
            || server.is_only_stateless()
            || turns.last().is_some_and(|turn| turn.method() == "server/discover");
        let was_refused = turns.last().is_some_and(|turn| turn.code().is_some());
        if tried_other_era || was_refused {
            return true;
        }
    }
    let was_left_unfinished = turns.iter().all(|turn| turn.method() == "initialize" && turn.reply.is_some());
    was_left_unfinished && shutdown_time(conversation).is_some()
}

fn died_of_provocation(facts: &Facts, server: &ServerFacts) -> bool {
    if !server.was_probed {
        // Whatever else a host sends, a server has to live with.
        return ends_in(facts.conversation, Turn::is_unreadable);
    }
    if was_stopped_by_marked_probe(facts) {
        return true;
    }
    // A check repeats the probe on a new process, and notes a defect only if that does not survive it either.
    let is_confirmed = facts.has_defect(DefectKind::ProbeKills) || facts.has_defect(DefectKind::Unanswered);
    is_confirmed && ends_in_provocation(facts)
}

/// Whether a marked probe has hung or killed the server, which is for that probe's rule to report.
pub fn was_stopped_by_marked_probe(facts: &Facts) -> bool {
    facts.conversation.defects.iter().any(|noted| probe_of(noted).is_some())
}

pub fn ends_in_provocation(facts: &Facts) -> bool {
    was_stopped_by_marked_probe(facts) || ends_in(facts.conversation, |turn| is_provocation(facts, turn))
}

/// Whether such a turn came after the last other request that was answered.
pub fn ends_in(conversation: &Conversation, is_such: impl Fn(&Turn) -> bool) -> bool {
    for turn in conversation.turns.iter().rev() {
        if is_such(turn) {
            return true;
        }
        if turn.reply.is_some() {
            return false;
        }
    }
    false
}

/// Whether it is something that a client sends only by mistake, or to see what happens.
pub fn is_provocation(facts: &Facts, turn: &Turn) -> bool {
    if turn.probe.is_some() || turn.is_unreadable() || is_in_batch(turn) || has_probe_value(turn) {
        return true;
    }
    let method = turn.method();
    let lacks_name = matches!(&*method, "resources/read" | "prompts/get") && turn.subject().is_empty();
    let lacks_capabilities = turn.is_stateless() && turn.meta(meta::CAPABILITIES).is_none();
    is_in_unknown_version(turn) || lacks_name || lacks_capabilities || asks_for_undeclared_list(facts, turn)
}

/// A list that has items is served, whether it is declared or not.
fn asks_for_undeclared_list(facts: &Facts, turn: &Turn) -> bool {
    let Some(kind) = ListKind::of_method(&turn.method()) else { return false };
    let has_items = turn.result().is_some_and(|page| page.items(kind.names().member).next().is_some());
    facts.introduction.is_some() && !facts.declares(&[kind.names().capability]) && !has_items
}

/// The requests that the server still owed a reply when the conversation ended.
pub fn unanswered_requests<'a>(facts: &Facts<'a>) -> Vec<&'a Turn> {
    let cancellations = facts.conversation.calls("notifications/cancelled");
    let cancelled: HashSet<String> =
        cancellations.filter_map(|turn| turn.param("requestId")).map(Message::normalize_id).collect();
    facts
        .requests()
        .filter(|turn| !is_answered(turn) && turn.method() != "subscriptions/listen")
        .filter(|turn| request_id(turn).is_some_and(|id| !cancelled.contains(&Message::normalize_id(id))))
        .collect()
}

/// Whether the turn shows how the server answers it. A silence shows nothing if a crash or a gap may explain it.
pub fn shows_answer(facts: &Facts, turn: &Turn) -> bool {
    is_answered(turn) || (facts.ending != Ending::Crashed && !facts.has_gap())
}
