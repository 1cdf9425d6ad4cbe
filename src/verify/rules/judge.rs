//! Runs the rules over conversations, and gives them the means to say what they saw.
//!
//! A rule's function is called once for each conversation that the rule applies to. It tells the [`Judge`] of each
//! thing that it tested, and of each finding. A rule with a finding is broken. One that tested nothing, or that met
//! something it could not judge, is skipped. Any other passes.
//!
//! The answer to a probe is judged only by the rule that it was sent for. So no rule is called for a connection that
//! was opened for one probe, [`Conversation::turns_of_agreed_era`] leaves out the marked probes, and [`Facts::results`] leaves
//! out the provocations too. A rule looks its own probes up.

use indexmap::{IndexMap, map::Entry};

use super::{
    Rule,
    evidence::{self, Evidence},
    facts::{Facts, ServerFacts},
    finding::{Finding, Judged, Verdict},
    subject::Subject,
    turns::{is_answered, is_interim, is_ping, is_side_connection, is_turned_away, issued_session, outcome, probe_of},
};
use crate::{
    protocol::{
        Revision,
        event::Direction,
        transcript::{Conversation, NotedDefect, Turn},
        wire::DefectKind,
    },
    support::{
        json::Json,
        secret::{self, share_json},
    },
};

pub const INCOMPLETE_RECORDING: &str = "the recording lacks a part of the traffic";

/// Where the conversations come from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    /// Our own probes. They misbehave on purpose, so the client is not judged.
    Live,
    Recording,
    /// Made up around a saved `list --json`.
    SavedList,
}

pub fn judge(
    conversations: &[Conversation],
    source: Source,
    rules: impl Iterator<Item = &'static Rule>,
) -> Vec<Judged> {
    if source == Source::Live {
        learn_secrets(conversations);
    }
    let server = ServerFacts::of(conversations, source);
    let ordinary = conversations.iter().filter(|conversation| !is_side_connection(conversation));
    let all_facts: Vec<Facts> = ordinary.map(|conversation| Facts::of(conversation, &server)).collect();
    let judges_client = source == Source::Recording;
    rules
        .filter(|rule| judges_client || rule.side == Direction::ToClient)
        .map(|rule| apply(rule, &all_facts, &server, source))
        .collect()
}

/// A server may repeat a password or a session id anywhere. Once masked in its own place, it is masked in all others.
fn learn_secrets(conversations: &[Conversation]) {
    for turn in conversations.iter().flat_map(|conversation| &conversation.turns) {
        if let Some(id) = issued_session(turn) {
            secret::session_stand_in(&id);
        }
        for message in [&turn.message, &turn.reply].into_iter().flatten() {
            share_json(message.json.view().text());
        }
    }
}

fn apply(rule: &'static Rule, all_facts: &[Facts], server: &ServerFacts, source: Source) -> Judged {
    let mut applicable: Vec<&Facts> =
        all_facts.iter().filter(|facts| rule.transports.contains(&facts.conversation.transport)).collect();
    if applicable.is_empty() {
        return skipped(rule, "it is for another transport");
    }
    // Where no revision was agreed, only what has always held is asked.
    applicable.retain(|facts| rule.revisions.contains(&facts.conversation.revision.unwrap_or(Revision::OLDEST)));
    if applicable.is_empty() {
        return skipped(rule, "it is for other revisions");
    }

    let mut tally = Tally::default();
    for facts in applicable {
        let mut judge =
            Judge { conversation: facts.conversation, facts, server, source, side: rule.side, evidence: None, tally };
        (rule.judge)(&mut judge);
        tally = judge.tally;
    }
    if !tally.findings.is_empty() {
        let findings: Vec<Finding> = tally.findings.into_values().collect();
        let is_minor = findings.iter().all(|finding| finding.is_minor);
        let verdict = if is_minor { Verdict::Note } else { rule.level.when_broken(source) };
        return Judged { rule, verdict, findings, reason: None };
    }
    match tally.not_judged {
        Some(reason) => skipped(rule, reason),
        None if tally.was_tested => Judged { rule, verdict: Verdict::Pass, findings: Vec::new(), reason: None },
        None => skipped(rule, "nothing that the server offers or sent puts it to the test"),
    }
}

fn skipped(rule: &'static Rule, reason: &'static str) -> Judged {
    Judged { rule, verdict: Verdict::Skip, findings: Vec::new(), reason: Some(reason) }
}

/// What one rule has seen so far, in all conversations.
#[derive(Default)]
struct Tally {
    was_tested: bool,
    /// Why something that the rule covers could not be judged.
    not_judged: Option<&'static str>,
    /// By their subjects' keys.
    findings: IndexMap<String, Finding>,
}

/// One rule's view of one conversation.
pub struct Judge<'a> {
    pub conversation: &'a Conversation,
    pub facts: &'a Facts<'a>,
    pub server: &'a ServerFacts<'a>,
    pub source: Source,
    side: Direction,
    evidence: Option<Evidence<'a>>,
    tally: Tally,
}

impl<'a> Judge<'a> {
    pub fn revision(&self) -> Revision {
        self.conversation.revision.unwrap_or(Revision::NEWEST_WITH_HANDSHAKE)
    }

    /// Whether a value was masked before it reached us, so that what the peer sent is not known.
    pub fn is_masked(&self, text: &str) -> bool {
        self.source == Source::Recording && secret::is_masked(text)
    }

    pub fn was_tested(&self) -> bool {
        self.tally.was_tested
    }

    pub fn mark_tested(&mut self) {
        self.tally.was_tested = true;
    }

    /// For a rule that any reply could have broken.
    pub fn mark_tested_by_any_reply(&mut self) {
        if self.facts.has_reply {
            self.mark_tested();
        }
    }

    /// Keeps the rule from passing, since something that it covers may or may not be right.
    pub fn cannot_judge(&mut self, reason: &'static str) {
        self.tally.not_judged = Some(reason);
    }

    /// Adds a finding, unless the rule has one about the same subject.
    pub fn report(&mut self, finding: Finding) {
        self.add(finding, None);
    }

    /// The same for one of many findings in a message, whose frame is the item that it names or else the message.
    pub fn report_in(&mut self, message: Json<'_>, finding: Finding) {
        self.add(finding, Some(message));
    }

    fn add(&mut self, finding: Finding, message: Option<Json<'_>>) {
        match self.tally.findings.entry(finding.subject.key()) {
            Entry::Vacant(slot) => {
                let finding = self.evidence.get_or_insert_with(|| Evidence::of(self.facts)).complete(finding, message);
                slot.insert(Finding { side: self.side, revision: self.conversation.revision, ..finding });
            }
            Entry::Occupied(mut first) => {
                first.get_mut().repeats.insert(finding.subject);
            }
        }
    }

    /// Marks the rule as tested, and reports the finding if it does not hold.
    pub fn expect(&mut self, holds: bool, finding: impl FnOnce() -> Finding) {
        self.mark_tested();
        if !holds {
            self.report(finding());
        }
    }

    /// Judges the form of a value. A masked one is passed over.
    pub fn expect_value(&mut self, value: &str, holds: bool, finding: impl FnOnce() -> Finding) {
        if !self.is_masked(value) {
            self.expect(holds, finding);
        }
    }

    /// Judges how a request was answered.
    pub fn expect_answer(&mut self, turn: &Turn, subject: Subject, holds: bool) {
        if is_turned_away(turn) {
            return;
        }
        self.expect(holds, || {
            let message = format!("{subject} got {}", outcome(turn));
            Finding::new(subject, message).with_turn(turn)
        });
    }

    /// If the request got a final answer, that must be this error.
    pub fn expect_error(&mut self, turn: &Turn, label: &'static str, code: i64) {
        if is_answered(turn) && !is_interim(turn) {
            self.expect_answer(turn, Subject::Label(label), turn.code() == Some(code));
        }
    }

    /// The defects of these kinds on the side that is judged, but for those that a probe has provoked.
    pub fn defects(&self, kinds: &[DefectKind]) -> Vec<&'a NotedDefect> {
        let of_kinds =
            self.conversation.defects.iter().filter(|noted| noted.side == self.side && kinds.contains(&noted.kind));
        of_kinds.filter(|noted| self.side == Direction::ToServer || !self.was_provoked(noted)).collect()
    }

    /// Whether a defect is in the answer to a marked probe, or to what was not MCP of this era.
    fn was_provoked(&self, noted: &NotedDefect) -> bool {
        if probe_of(noted).is_some() {
            return true;
        }
        let turns = &self.conversation.turns;
        if let Some(turn) = noted.carrier.map(|index| &turns[index]) {
            return turn.probe.is_some() || turn.is_unreadable() || self.conversation.is_foreign(turn);
        }
        if noted.frame.is_none() || noted.is_after_input || !self.server.was_probed {
            return false;
        }
        // On a shared stream only the order shows what a frame answers.
        let earlier = &turns[..turns.partition_point(|turn| turn.sent < noted.position)];
        let cause = earlier.iter().rfind(|turn| turn.probe.is_some() || !is_ping(turn));
        cause.is_some_and(|turn| turn.is_unreadable() || (turn.probe.is_some() && turn.is_open_at(noted.position)))
    }

    /// Reports each defect of these kinds.
    pub fn report_defects(&mut self, kinds: &[DefectKind]) {
        for defect in self.defects(kinds) {
            self.report_defect(defect);
        }
    }

    pub fn report_defect(&mut self, defect: &NotedDefect) {
        self.report(self.defect_finding(defect));
    }

    pub fn defect_finding(&self, defect: &NotedDefect) -> Finding {
        evidence::of_defect(self.conversation, defect)
    }

    /// The whole of a rule that forbids defects which any reply could have shown.
    pub fn forbid(&mut self, kinds: &[DefectKind]) {
        self.mark_tested_by_any_reply();
        self.report_defects(kinds);
    }
}
