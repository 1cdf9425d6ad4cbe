//! The selected call as a command line, or as a test.

use super::{
    document::Document,
    index::{Index, Marks},
    keys::Way,
    summary::{CallSummary, State, Summary, id_start},
};
use crate::{
    cli::render::{Style, json, visible},
    debug::{
        script::{command, script},
        timeline::Filter,
    },
    protocol::{
        event::{Direction, Event},
        wire::{Message, Role},
    },
    support::os,
};

/// How many calls may lie between two rounds of one.
const MAX_CALLS_BETWEEN_ROUNDS: usize = 500;
const MAX_ROUNDS: usize = 32;

#[derive(Clone, Copy)]
pub enum Export {
    Command,
    Test,
}

pub struct Exported {
    pub title: &'static str,
    pub document: Document,
    /// Safe for a terminal, and for the shell that it is pasted into.
    pub text: String,
}

/// The rows of one call, first to last. It has several if the server asked for input under 2026-07-28.
pub fn rounds(index: &Index, row: usize) -> Vec<Summary> {
    let Some(selected) = index.summary(row) else { return Vec::new() };
    let follow = |way| {
        let next = move |(row, summary): &(usize, Summary)| next_round(index, *row, summary, way);
        let rounds = std::iter::successors(Some((row, selected.clone())), next);
        Vec::from_iter(rounds.take(MAX_ROUNDS).map(|(_, summary)| summary))
    };
    follow(Way::Up).into_iter().skip(1).rev().chain(follow(Way::Down)).collect()
}

fn next_round(index: &Index, row: usize, summary: &Summary, way: Way) -> Option<(usize, Summary)> {
    let call = summary.call.as_ref()?;
    let goes_on = |call: &CallSummary, is_down| if is_down { call.has_round_after } else { call.has_round_before };
    if !goes_on(call, way == Way::Down) {
        return None;
    }
    let calls = index.beyond(row, way, Marks::CALL).take(MAX_CALLS_BETWEEN_ROUNDS);
    calls.filter_map(|row| Some((row, index.summary(row)?))).find(|(_, other)| {
        let continues = |other: &CallSummary| other.arguments == call.arguments && goes_on(other, way == Way::Up);
        other.title == summary.title && other.call.as_ref().is_some_and(continues)
    })
}

/// Where the events of these rounds are, after the one that opened their connection.
pub fn positions(rounds: &[Summary]) -> Vec<u64> {
    let mut positions = Vec::new();
    for round in rounds {
        positions.extend(round.call.as_ref().and_then(|call| call.opened_at));
        positions.extend(&round.positions);
    }
    positions.sort_unstable();
    positions.dedup();
    positions
}

impl Export {
    /// The error says why there is none.
    pub fn of(self, rounds: &[Summary], events: &[Event]) -> Result<Exported, &'static str> {
        let request = first_request(rounds, events).ok_or("this row is no request of the client's")?;
        let mut document = Document::default();
        let (title, text) = match self {
            Self::Command => {
                let has_failed = rounds.last().is_some_and(|last| last.state == State::Failed);
                let command = command(events, request, has_failed).ok_or("no command sends this method")?;
                for note in &command.notes {
                    document.add_text(0, Style::Warn, &format!("note: {note}"));
                }
                ("as a command", os::command_line(command.words))
            }
            Self::Test => {
                let script = script(events, &Filter::default());
                if script.calls == 0 {
                    return Err("a test needs a call, a read or a prompt that got its result; c gives a command");
                }
                ("as a test", script.text)
            }
        };
        let text = visible(&json::safe(text.trim_end())).into_owned();
        document.add_text(0, Style::Plain, &text);
        Ok(Exported { title, document, text })
    }
}

fn first_request<'a>(rounds: &[Summary], events: &'a [Event]) -> Option<&'a Message> {
    let call = rounds.first()?.call.as_ref()?;
    let mut sent = events.iter().flat_map(|event| event.messages(Direction::ToServer));
    sent.find(|message| message.role == Role::Request && message.id().is_some_and(|id| id_start(id.text()) == call.id))
}
