//! What `logs` shows: the server's stderr and log messages, and the daemon's restarts. It outlasts a restart.

use std::collections::VecDeque;

use parking_lot::Mutex;

use super::outbox::Outbox;
use crate::{
    client::{trace::Sink, transport::daemon::log_notification},
    protocol::{
        event::{Direction, Event, EventKind},
        wire::Message,
    },
    support::text::count,
};

const MAX_LINES: usize = 10_000;
const MAX_BYTES: usize = 4 << 20;

#[derive(Default)]
pub struct Log(Mutex<State>);

#[derive(Default)]
struct State {
    lines: VecDeque<String>,
    bytes: usize,
    dropped_lines: usize,
    followers: Vec<Outbox>,
    /// What the next command is told about a restart that it did not ask for.
    untold: Option<String>,
}

impl Log {
    fn add(&self, line: String) {
        let mut state = self.0.lock();
        for follower in &state.followers {
            follower.send_notification(log_notification(&line));
        }
        state.bytes += line.len();
        state.lines.push_back(line);
        while (state.lines.len() > MAX_LINES || state.bytes > MAX_BYTES)
            && let Some(oldest) = state.lines.pop_front()
        {
            state.bytes -= oldest.len();
            state.dropped_lines += 1;
        }
    }

    /// Adds words of our own, marked so that they are not taken for the server's.
    pub(super) fn remark(&self, text: &str) {
        for line in text.lines() {
            self.add(format!("mcpcli: {line}"));
        }
    }

    pub(super) fn set_untold(&self, text: Option<String>) {
        self.0.lock().untold = text;
    }

    pub(super) fn take_untold(&self) -> Option<String> {
        self.0.lock().untold.take()
    }

    /// Sends the lines so far to a command, and with `follows` each later one too.
    pub(super) fn send_to(&self, command: &Outbox, follows: bool) {
        let mut state = self.0.lock();
        if state.dropped_lines > 0 {
            command.send(log_notification(&format!("mcpcli: {} no longer kept", count(state.dropped_lines, "line"))));
        }
        for line in &state.lines {
            command.send(log_notification(line));
        }
        if follows {
            state.followers.push(command.clone());
        }
    }

    pub(super) fn remove_follower(&self, command: &Outbox) {
        self.0.lock().followers.retain(|follower| follower != command);
    }
}

impl Sink for Log {
    fn event(&self, event: &Event) {
        match &event.kind {
            EventKind::Stderr(line) => self.add(String::from_utf8_lossy(line).into_owned()),
            EventKind::Exit(exit) => self.remark(&format!("the server {exit}")),
            _ => {}
        }
        for message in event.messages(Direction::ToClient) {
            if message.method() == "notifications/message" {
                self.add(log_message(message));
            }
        }
    }
}

fn log_message(message: &Message) -> String {
    let [level, logger, data] =
        ["level", "logger", "data"].map(|name| message.param(name).map(|value| value.plain()).unwrap_or_default());
    format!("[{}] {data}", format!("{level} {logger}").trim_end())
}
