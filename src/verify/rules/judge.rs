//! Runs the rules over conversations, and gives them the means to say what they saw.

use std::{borrow::Cow, collections::HashSet};

use serde::Serialize;

use super::{Rule, probe_value};
use crate::{
    protocol::{
        Revision,
        catalogue::ListKind,
        event::Direction,
        headers, rpc,
        transcript::{Conversation, ServerMessage, Turn},
        wire::{DefectKind, Message, Role},
    },
    support::{json::Json, secret::mask, text::preview},
};

const FRAME_CHARS: usize = 400;

/// Where the conversations come from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    /// Our own probes. They misbehave on purpose, so the client is not judged.
    Live,
    Recording,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Pass,
    Fail,
    Warn,
    Skip,
}

#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    /// What it is about, in words that stay the same from run to run. Baselines keep it.
    pub subject: String,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frame: Option<String>,
    /// The side that broke the rule.
    pub side: Direction,
    pub revision: Option<Revision>,
    /// A baseline has it.
    pub known: bool,
}

pub struct Judged {
    pub rule: &'static Rule,
    pub verdict: Verdict,
    pub findings: Vec<Finding>,
    /// Why it was skipped.
    pub reason: Option<&'static str>,
}

/// One rule's view of one conversation.
pub struct Judge<'a> {
    pub talk: &'a Conversation,
    pub all: &'a [Conversation],
    pub source: Source,
    side: Direction,
    is_exercised: bool,
    subjects: HashSet<String>,
    findings: Vec<Finding>,
}

impl Judged {
    /// The findings that no baseline has.
    pub fn new_findings(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| !finding.known)
    }

    /// The link for the revision in which the rule was first broken.
    pub fn spec(&self) -> String {
        let revision = self.findings.iter().find_map(|finding| finding.revision);
        revision.map_or_else(|| self.rule.spec(), |revision| self.rule.spec_in(revision))
    }
}

pub fn judge(all: &[Conversation], source: Source, rules: impl Iterator<Item = &'static Rule>) -> Vec<Judged> {
    let applies = |rule: &&Rule| rule.side == Direction::ToClient || source == Source::Recording;
    rules.filter(applies).map(|rule| judge_one(all, source, rule)).collect()
}

fn judge_one(all: &[Conversation], source: Source, rule: &'static Rule) -> Judged {
    let skipped = |reason| Judged { rule, verdict: Verdict::Skip, findings: Vec::new(), reason: Some(reason) };
    let mut talks: Vec<_> = all.iter().filter(|talk| rule.transports.contains(&talk.transport)).collect();
    if talks.is_empty() {
        return skipped("it is for another transport");
    }
    // Where no revision was agreed, only what has always held is asked.
    talks.retain(|talk| rule.revisions.contains(&talk.revision.unwrap_or(Revision::OLDEST)));
    let Some(talk) = talks.first() else { return skipped("it is for other revisions") };
    let mut judge = Judge {
        talk,
        all,
        source,
        side: rule.side,
        is_exercised: false,
        subjects: HashSet::new(),
        findings: Vec::new(),
    };
    for talk in &talks {
        judge.talk = talk;
        (rule.judge)(&mut judge);
    }
    if !judge.is_exercised {
        return skipped("nothing that the server offers or sent puts it to the test");
    }
    let verdict = if judge.findings.is_empty() { Verdict::Pass } else { rule.level.when_broken(source) };
    Judged { rule, verdict, findings: judge.findings, reason: None }
}

/// Whether it got a reply or a refusal. Silence is one rule's business, and no other's.
pub fn is_answered(turn: &Turn) -> bool {
    turn.reply.is_some() || turn.status() >= Some(400)
}

/// Whether the server has only asked for more, which is neither a yes nor a no.
pub fn is_interim(turn: &Turn) -> bool {
    turn.result().and_then(|result| result.get_str("resultType")).is_some_and(|kind| kind == "input_required")
}

pub fn error_data(turn: &Turn) -> Option<Json<'_>> {
    turn.reply.as_ref()?.error()?.data()
}

/// The session that a request names.
pub fn session(turn: &Turn) -> Option<Cow<'_, str>> {
    turn.header(headers::SESSION.as_str())
}

/// What came of a turn: `400 Bad Request and error -32600 (…)`.
pub fn outcome(turn: &Turn) -> String {
    // On HTTP+SSE every POST gets 202, whatever the reply.
    let head = turn.response.as_ref().filter(|head| head.status != 202 || turn.reply.is_none());
    let body = turn.body.as_ref().filter(|_| turn.status() >= Some(400)).map(|body| preview(body.trim_ascii(), 120));
    let body = body.filter(|body| !body.is_empty()).map(|body| format!(" ({body})")).unwrap_or_default();
    let status = head.map(|head| format!("{}{body}", head.status));
    let reply = turn.reply.as_ref().map(|reply| match reply.error() {
        Some(error) => format!("error {}", preview(rpc::summary(error), 120)),
        None if reply.result().is_some_and(|result| result.flag("isError")) => "a result with isError".to_owned(),
        None => "a result".to_owned(),
    });
    let parts: Vec<String> = status.into_iter().chain(reply).collect();
    if parts.is_empty() { "no reply".to_owned() } else { parts.join(" and ") }
}

impl<'a> Judge<'a> {
    pub fn revision(&self) -> Revision {
        self.talk.revision.unwrap_or(Revision::NEWEST_WITH_HANDSHAKE)
    }

    /// Records that the rule was put to the test, and what is wrong if it does not hold.
    pub fn expect(
        &mut self,
        holds: bool,
        subject: impl AsRef<str>,
        frame: Option<&Message>,
        message: impl FnOnce() -> String,
    ) {
        self.is_exercised = true;
        if holds {
            return;
        }
        let subject = preview(&*mask(subject.as_ref()), 400);
        if self.subjects.insert(subject.clone()) {
            let frame = frame.map(|frame| preview(frame.json.view().text(), FRAME_CHARS));
            self.findings.push(Finding {
                subject,
                message: message(),
                frame,
                side: self.side,
                revision: self.talk.revision,
                known: false,
            });
        }
    }

    pub fn pass(&mut self) {
        self.is_exercised = true;
    }

    pub fn pass_if(&mut self, was_tested: bool) {
        self.is_exercised |= was_tested;
    }

    /// A fault whose words are the same from run to run.
    pub fn fault(&mut self, message: String) {
        self.expect(false, message.clone(), None, || message);
    }

    /// Judges how a provocation was answered. `what` names it.
    pub fn answered(&mut self, turn: &Turn, what: &str, holds: bool) {
        // A server that guards or throttles the request has said nothing about the rule.
        if !matches!(turn.status(), Some(401 | 403 | 429)) || holds {
            let frame = turn.reply.as_ref().or(turn.message.as_ref());
            self.expect(holds, what, frame, || format!("{what} got {}", outcome(turn)));
        }
    }

    /// Each of these turns that got a final answer must have got this error.
    pub fn expect_error(&mut self, turns: impl Iterator<Item = &'a Turn>, what: &str, code: i64) {
        turns
            .filter(|turn| is_answered(turn) && !is_interim(turn))
            .for_each(|turn| self.answered(turn, what, turn.code() == Some(code)));
    }

    /// The requests of a method whose subject is the bait.
    pub fn baited(&self, method: &'a str) -> impl Iterator<Item = &'a Turn> + use<'a> {
        let talk = self.talk;
        talk.calls(method).filter(move |turn| {
            [probe_value::NAME, probe_value::URI].contains(&&*turn.subject())
                && super::http::mismatch(talk, turn).is_none()
        })
    }

    /// Fails on defects of these kinds, which any reply could have shown.
    pub fn forbid(&mut self, kinds: &[DefectKind]) {
        self.forbid_where(self.has_heard(), kinds);
    }

    /// Fails on defects of these kinds, and passes without them if the rule `was_tested`.
    pub fn forbid_where(&mut self, was_tested: bool, kinds: &[DefectKind]) {
        self.pass_if(was_tested);
        let (talk, side) = (self.talk, self.side);
        let is_fair = |turn: &Turn| side == Direction::ToServer || (!turn.is_unreadable() && !talk.is_foreign(turn));
        for (_, defect, _) in talk.defects.iter().filter(|(from, defect, turn)| {
            *from == side && kinds.contains(&defect.kind) && turn.is_none_or(|turn| is_fair(&talk.turns[turn]))
        }) {
            // Ids, times and ports differ from run to run.
            let subject: String = defect
                .evidence
                .split(": {")
                .next()
                .unwrap_or_default()
                .chars()
                .filter(|c| !c.is_ascii_digit())
                .collect();
            let stream = if side == Direction::ToServer { "stdin" } else { "stdout" };
            self.expect(false, subject, None, || defect.evidence.replacen("stdout", stream, 1));
        }
    }

    pub fn has_heard(&self) -> bool {
        self.talk.turns.iter().any(|turn| turn.reply.is_some())
    }

    /// The server's notifications or requests of a method.
    pub fn heard(&self, method: &'a str) -> impl Iterator<Item = &'a ServerMessage> + use<'a> {
        self.talk.heard.iter().filter(move |heard| heard.message.method() == method)
    }

    pub fn server_requests(&self) -> impl Iterator<Item = &'a Message> + use<'a> {
        self.talk.heard.iter().map(|heard| &heard.message).filter(|message| message.role == Role::Request)
    }

    pub fn requests(&self) -> impl Iterator<Item = &'a Turn> + use<'a> {
        self.talk.own_turns().filter(|turn| turn.is_request())
    }

    /// Each result, with the request that it answers.
    pub fn results(&self) -> impl Iterator<Item = (&'a Turn, Json<'a>)> + use<'a> {
        self.requests().filter_map(|turn| Some((turn, turn.result()?)))
    }

    pub fn results_of(&self, method: &'a str) -> impl Iterator<Item = (&'a Turn, Json<'a>)> + use<'a> {
        self.results().filter(move |(turn, _)| turn.method() == method)
    }

    /// Each reading of a list from its first page, as its pages.
    pub fn readings(&self, kind: ListKind) -> Vec<Vec<Json<'a>>> {
        let mut readings: Vec<Vec<Json>> = Vec::new();
        for (turn, page) in self.results_of(kind.words().method) {
            let Some(cursor) = turn.param("cursor") else {
                readings.push(vec![page]);
                continue;
            };
            // A page that is fetched again, or by a made-up cursor, continues nothing.
            let leads_here = |last: &Json| last.get("nextCursor").is_some_and(|next| next.plain() == cursor.plain());
            if let Some(pages) = readings.last_mut().filter(|pages| pages.last().is_some_and(leads_here)) {
                pages.push(page);
            }
        }
        readings
    }

    /// The items of the first reading of a list, each with its name or URI.
    pub fn items(&self, kind: ListKind) -> Vec<(String, Json<'a>)> {
        let pages = self.readings(kind).into_iter().next().unwrap_or_default();
        let items = pages.into_iter().flat_map(|page| page.items(kind.words().member));
        items.filter_map(|item| Some((kind.key_of(item)?.into_owned(), item))).collect()
    }

    /// Whether the server declares a capability, or `None` if its greeting was not seen.
    pub fn declares(&self, path: &[&str]) -> Option<bool> {
        let capabilities = self.talk.greeting()?.get("capabilities");
        Some(capabilities.and_then(|all| all.at(path)).is_some_and(|value| value.as_bool() != Some(false)))
    }
}
