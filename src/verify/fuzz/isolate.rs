//! From a symptom to the smallest script that shows it on a fresh server.
//!
//! The last call is tried alone first. If that shows nothing, the symptom came late or needs state, so ever longer
//! tails of the connection's history are replayed, and the one that works is cut down by halves. Last, the arguments
//! of the script's last call are shrunk.

use std::{rc::Rc, time::Duration};

use serde_json::Value;
use tokio::time::Instant;

use super::{
    call::Call,
    driver::{Driver, Sent},
    shrink,
    symptom::{Kind, Symptom},
};
use crate::support::problem::Result;

/// How long a server gets to die or to print after its last reply, at first and if that showed nothing.
pub const LATE_WAIT: Duration = Duration::from_millis(400);
const LONG_LATE_WAIT: Duration = Duration::from_secs(3);
/// How many tries each stage gets. One that starts the server again is dear.
const MAX_RESTARTING_TRIES: usize = 20;
const MAX_CHEAP_TRIES: usize = 200;

/// Calls that have shown a symptom.
#[derive(Clone)]
pub struct Reproduction {
    /// Oldest first, with those that only supply an id. The last is the one to blame.
    pub calls: Vec<Sent>,
    pub symptom: Symptom,
    /// The symptom came after the last reply.
    pub is_late: bool,
    was_on_fresh_server: bool,
}

impl Reproduction {
    pub fn unconfirmed(calls: Vec<Sent>, symptom: Symptom) -> Self {
        Self { calls, symptom, is_late: false, was_on_fresh_server: false }
    }
}

pub struct Isolation<'a> {
    pub driver: &'a mut Driver,
    pub symptom: Symptom,
    /// The wait that proves a hang, and a shorter one that suggests it.
    pub timeout: Duration,
    pub quick_timeout: Duration,
    pub late_wait: Duration,
}

impl Isolation<'_> {
    /// The fewest calls of the connection's history that show the symptom again, if any do.
    pub async fn find_calls(&mut self) -> Result<Option<Reproduction>> {
        let history: Vec<Rc<Call>> = self.driver.history.iter().map(|sent| sent.call.clone()).collect();
        let mut length = 1;
        loop {
            let tail = &history[history.len().saturating_sub(length)..];
            if let Some(found) = self.try_fresh(tail, self.timeout).await? {
                let found = self.drop_calls(tail.to_vec(), found).await?;
                return Ok(Some(self.drop_bystanders(found).await?));
            }
            // A reply that came in the end was only slow, and a server that we do not own keeps its state anyway.
            if self.symptom.kind == Kind::Hang || !self.driver.owns_server() {
                return Ok(None);
            }
            if length < history.len() {
                length *= 8;
            } else if self.symptom.kind == Kind::Exit && self.late_wait < LONG_LATE_WAIT {
                self.late_wait = LONG_LATE_WAIT;
            } else {
                return Ok(None);
            }
        }
    }

    /// Removes ever smaller runs of calls, for as long as the symptom stays.
    async fn drop_calls(&mut self, mut script: Vec<Rc<Call>>, mut best: Reproduction) -> Result<Reproduction> {
        // A symptom that comes with a reply needs the call that has that reply.
        let kept_at_end = if self.symptom.kind.may_come_late() { 0 } else { 1 };
        let mut run_length = script.len().div_ceil(2);
        let mut start = 0;
        let mut tries_left = MAX_RESTARTING_TRIES;
        while tries_left > 0 && script.len() > 1 {
            let droppable = script.len() - kept_at_end;
            if start >= droppable || run_length >= droppable {
                if run_length == 1 {
                    break;
                }
                run_length = run_length.div_ceil(2);
                start = 0;
                continue;
            }
            tries_left -= 1;
            let mut shorter = script.clone();
            shorter.drain(start..droppable.min(start + run_length));
            match self.try_fresh(&shorter, self.timeout).await? {
                Some(found) => {
                    script = shorter;
                    best = found;
                }
                None => start += run_length,
            }
        }
        Ok(best)
    }

    /// Removes calls from the end. A late symptom may be that of a call which was made only to supply the last one's id.
    async fn drop_bystanders(&mut self, mut best: Reproduction) -> Result<Reproduction> {
        for _ in 0..MAX_RESTARTING_TRIES {
            let mut shorter: Vec<Rc<Call>> = best.calls.iter().map(|sent| sent.call.clone()).collect();
            shorter.pop();
            if shorter.is_empty() || !self.symptom.kind.may_come_late() {
                break;
            }
            let Some(found) = self.try_fresh(&shorter, self.timeout).await? else { break };
            best = found;
        }
        Ok(best)
    }

    /// Shrinks the arguments of the last call. `usual` are its tool's smallest usual arguments.
    pub async fn shrink(
        &mut self,
        found: Reproduction,
        usual: &Value,
        is_valid: impl Fn(&Value) -> bool,
    ) -> Result<Reproduction> {
        let Some(last) = found.calls.last() else { return Ok(found) };
        // Such a call is the usual one with a single change already.
        if last.call.breach.is_some() {
            return Ok(found);
        }
        let mut best = found.clone();
        let is_dear = self.symptom.kind.is_fatal() || found.calls.len() > 1;
        let mut tries_left = if is_dear { MAX_RESTARTING_TRIES } else { MAX_CHEAP_TRIES };
        let mut tried: Vec<Value> = Vec::new();
        while tries_left > 0
            && let Some(last) = best.calls.last()
        {
            let mut candidates = shrink::simpler_arguments(&last.call, usual).into_iter();
            let Some(arguments) = candidates.find(|arguments| !tried.contains(arguments) && is_valid(arguments)) else {
                break;
            };
            tried.push(arguments.clone());
            tries_left -= 1;
            if let Some(smaller) = self.try_arguments(&best, arguments).await? {
                best = smaller;
            }
        }
        best = self.shorten_strings(best, &is_valid).await?;
        if best.was_on_fresh_server {
            return Ok(best);
        }
        let script: Vec<Rc<Call>> = best.calls.iter().map(|sent| sent.call.clone()).collect();
        Ok(self.try_fresh(&script, self.timeout).await?.unwrap_or(found))
    }

    /// Finds the shortest start of each long string that still shows the symptom, by bisection.
    async fn shorten_strings(
        &mut self,
        mut best: Reproduction,
        is_valid: &impl Fn(&Value) -> bool,
    ) -> Result<Reproduction> {
        const MAX_STRINGS: usize = 3;
        let strings = best.calls.last().map(|last| shrink::long_strings(&last.call)).unwrap_or_default();
        for (pointer, text) in strings.into_iter().take(MAX_STRINGS) {
            let mut too_short = 0;
            let mut long_enough = text.chars().count();
            while long_enough - too_short > 1
                && let Some(last) = best.calls.last()
            {
                let length = too_short.midpoint(long_enough);
                let start: String = text.chars().take(length).collect();
                let arguments = shrink::replaced(&last.call.arguments, &pointer, start.into());
                let smaller = if is_valid(&arguments) { self.try_arguments(&best, arguments).await? } else { None };
                match smaller {
                    Some(smaller) => {
                        best = smaller;
                        long_enough = length;
                    }
                    None => too_short = length,
                }
            }
        }
        Ok(best)
    }

    /// Tries the script with other arguments in its last call.
    async fn try_arguments(&mut self, best: &Reproduction, arguments: Value) -> Result<Option<Reproduction>> {
        let mut script: Vec<Rc<Call>> = best.calls.iter().map(|sent| sent.call.clone()).collect();
        let Some(last) = script.pop() else { return Ok(None) };
        script.push(Rc::new(last.with_arguments(arguments)));
        // Earlier calls that supply no id are there for the state that they leave, which a used server already has.
        if script.len() > 1 + last.bindings.len() {
            return self.try_fresh(&script, self.quick_timeout).await;
        }
        self.try_script(&script, self.quick_timeout).await
    }

    async fn try_fresh(&mut self, script: &[Rc<Call>], timeout: Duration) -> Result<Option<Reproduction>> {
        self.driver.make_fresh().await?;
        self.try_script(script, timeout).await
    }

    async fn try_script(&mut self, script: &[Rc<Call>], timeout: Duration) -> Result<Option<Reproduction>> {
        if self.driver.is_broken() {
            self.driver.make_fresh().await?;
        }
        let was_fresh = self.driver.history.is_empty();
        let calls_before = self.driver.calls_sent;
        let started = Instant::now();
        let mut shown = None;
        for call in script {
            let symptom = self.driver.perform(call, timeout).await?.symptom;
            shown = symptom.filter(|symptom| symptom.has_the_cause_of(&self.symptom));
            if shown.is_some() || self.driver.is_broken() {
                break;
            }
        }
        let is_late = shown.is_none() && self.symptom.kind.may_come_late() && !self.driver.is_broken();
        if is_late {
            shown = self
                .driver
                .late_symptom(self.late_wait)
                .await
                .filter(|symptom| symptom.has_the_cause_of(&self.symptom));
        }
        let Some(symptom) = shown else { return Ok(None) };
        // The lag is at most what the whole script took, so later tries need not wait much longer than that.
        self.late_wait = self.late_wait.min(started.elapsed() * 2);
        let history = &self.driver.history;
        let sent = (self.driver.calls_sent - calls_before) as usize;
        let calls = history.iter().skip(history.len().saturating_sub(sent)).cloned().collect();
        let is_proven = self.symptom.kind != Kind::Hang || timeout >= self.timeout;
        Ok(Some(Reproduction { calls, symptom, is_late, was_on_fresh_server: was_fresh && is_proven }))
    }
}
