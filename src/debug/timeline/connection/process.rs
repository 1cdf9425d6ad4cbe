//! A server's stderr and its exit, and the calls that they are about.

use std::time::Duration;

use super::{Connection, MAX_OPEN, is_work};
use crate::{
    debug::timeline::{
        Call, EntryKind,
        outputs::OutputChecker,
        selection::Selection,
        stderr::{Claim, Lines, MAX_LAG, Mark, Section, StderrLog},
    },
    protocol::pairing::Pairing,
    support::{os::Exit, problem::Excerpt},
};

/// The further stderr of a call that stays open through many others is shown by itself.
const MAX_PASSAGES: usize = 32;

#[derive(Default)]
pub struct Process {
    log: StderrLog,
    /// Where in the log the call that ended last began, and where it ended.
    last_call_began: Mark,
    last_call_ended: Mark,
    /// When the last failure was that `--errors` shows, unless a request has been sent since.
    failed_at: Option<Duration>,
    pub has_input_ended: bool,
}

impl Connection {
    /// Starts the stderr of a new request. What follows is no longer about an earlier call.
    pub(super) fn begin_stderr(&mut self, selection: &mut Selection) -> Mark {
        if selection.held_on(self.id).is_some() {
            selection.release();
        }
        self.process.failed_at = None;
        self.process.log.cut()
    }

    /// Gives a call of the client's that has ended its stderr.
    pub(super) fn end_stderr(&mut self, call: &mut Call, selection: &Selection) {
        let process = &mut self.process;
        process.last_call_began = call.stderr_from;
        process.last_call_ended = process.log.cut();
        if call.is_error() || !call.findings.is_empty() {
            process.log.explain_failure(call, self.last_event_at);
            if selection.filter.has_only_failures() && selection.filter.matches(&call.request) {
                process.failed_at = Some(self.last_event_at);
            }
        } else {
            process.log.give_own(call, |owner| self.pairing.get(owner).is_some());
        }
    }

    pub(super) fn add_stderr(&mut self, line: &[u8], selection: &mut Selection) {
        let now = self.last_event_at;
        let owner = self.newest_working_call();
        let is_lagging = self.add_if_lagging(line, owner.is_some(), selection);
        let mut claim = match owner {
            Some(owner) if !is_lagging => Claim::Owned(owner),
            _ => Claim::Shown,
        };
        let follows_failure = self.process.failed_at.is_some_and(|at| now.saturating_sub(at) <= MAX_LAG);
        let is_alone = !is_lagging && owner.is_none();
        if is_alone || selection.gives_every_line {
            let entry = selection.entry_of_event(EntryKind::Stderr(Excerpt::from_iter([line]).text()));
            if selection.gives_every_line {
                selection.push_before_held(entry);
            } else if follows_failure {
                selection.push(entry);
            } else {
                selection.offer(entry);
            }
        }
        if follows_failure && owner.is_none() {
            claim = Claim::ByFailure;
        }
        if let Some(oldest) = self.process.log.hold(now, line, claim, selection) {
            self.hand_over(&oldest, selection);
        }
    }

    /// Adds a line to the call that has just ended, if it is probably about that one.
    fn add_if_lagging(&self, line: &[u8], is_another_open: bool, selection: &mut Selection) -> bool {
        let position = selection.position;
        let is_brief = selection.filter.has_only_failures();
        let Some(held) = selection.held_on(self.id) else { return false };
        let lacks_explanation = held.call.is_error() && held.call.stderr.is_empty();
        if is_another_open && !lacks_explanation {
            return false;
        }
        held.lagging.get_or_insert_with(|| Box::new(Lines::new(self.last_event_at, 0, is_brief))).push(line, position);
        true
    }

    /// Saves a section that the log has no more room for.
    fn hand_over(&mut self, section: &Section, selection: &mut Selection) {
        let Claim::Owned(owner) = section.claim else { return };
        match self.pairing.get_mut(owner) {
            Some(Some(call)) if call.stderr.len() < MAX_PASSAGES => section.lines.add_to(call, false),
            _ if selection.gives_every_line => {}
            _ => selection.offer(section.lines.to_entry()),
        }
    }

    /// A call that hangs must not keep its stderr from someone who is watching.
    pub fn show_held_stderr(&mut self, selection: &mut Selection) {
        if selection.filter.is_empty() && !selection.gives_every_line {
            for entry in self.process.log.take_owned() {
                selection.push(entry);
            }
        }
    }

    pub(super) fn add_exit(&mut self, exit: &Exit, selection: &mut Selection) {
        let now = self.last_event_at;
        let is_crash = *exit != Exit::Status(0);
        let mut open_calls = self.take_open_calls();
        let remark = EntryKind::Remark { text: format!("the server {exit}"), is_failure: is_crash };
        let remark = selection.entry_of_event(remark);
        if is_crash && selection.filter.has_only_failures() && selection.filter.matches_entry(&remark) {
            let from = self.start_of_crash(&open_calls);
            for entry in self.process.log.explain_crash(from) {
                selection.push(entry);
            }
            self.process.failed_at = Some(now);
        }
        selection.offer(remark);
        for call in open_calls.iter_mut().filter(|call| is_crash && !call.is_cancelled && is_work(call)) {
            self.process.log.share_latest(call, now);
        }
        for call in open_calls {
            if is_crash && is_work(&call) { selection.hold(self.id, call) } else { selection.add_call(call) }
        }
        self.outputs = OutputChecker::default();
    }

    /// From where on stderr may explain a crash: the calls that it cut short, and all since the last reply.
    fn start_of_crash(&self, open_calls: &[Box<Call>]) -> Mark {
        match open_calls.iter().find(|call| is_work(call)) {
            Some(oldest) => oldest.stderr_from.min(self.process.last_call_ended),
            None if self.process.has_input_ended => self.process.last_call_ended,
            // Nothing has happened since the last call, so its handler may have logged the cause before it replied.
            None => self.process.last_call_began,
        }
    }

    /// The calls that are still open, oldest first, each with its stderr.
    #[expect(clippy::vec_box, reason = "a call is boxed all its life, and a row takes the box")]
    pub fn take_open_calls(&mut self) -> Vec<Box<Call>> {
        let mut pairing = std::mem::replace(&mut self.pairing, Pairing::new(MAX_OPEN));
        let keys: Vec<_> = pairing.open_keys().collect();
        let mut calls = Vec::new();
        for key in keys {
            if let Some(mut call) = pairing.remove(key).flatten() {
                self.process.log.give_own(&mut call, |owner| owner != key);
                calls.push(call);
            }
        }
        calls
    }

    /// Copies of the calls that are still open, each with its stderr so far.
    pub fn open_calls(&self) -> impl Iterator<Item = Box<Call>> {
        self.pairing.open_keys().filter_map(|key| {
            let mut call = Box::new(self.open_call(key)?.clone());
            self.process.log.lend(&mut call, key);
            Some(call)
        })
    }
}
