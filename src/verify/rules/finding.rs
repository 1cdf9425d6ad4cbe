//! A rule's judgements. Reports are made to be shared, so a finding holds only masked text.

use indexmap::IndexSet;
use serde::Serialize;

use super::{
    Rule,
    evidence::{Place, show_json, show_request, show_response},
    subject::Subject,
};
use crate::{
    protocol::{
        Revision,
        event::Direction,
        transcript::{StderrLine, Turn},
        wire::{Defect, Message},
    },
    support::{
        json::Json,
        problem::Excerpt,
        secret::{share_bytes, share_json, share_text},
        text::preview,
    },
};

const MAX_ARGUMENTS_CHARS: usize = 2000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Pass,
    Fail,
    Warn,
    /// A rule is broken in a way that no host minds. That never fails a run.
    Note,
    Skip,
}

/// One way in which a rule was broken.
#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub subject: Subject,
    /// The subjects of later occurrences that differ only in what a key leaves out.
    #[serde(skip)]
    pub repeats: IndexSet<Subject>,
    pub message: String,
    /// The frame, or the part of one, that breaks the rule. Where a request got no answer, it is that request.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frame: Option<String>,
    /// What the client sent or did that led to it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trigger: Option<String>,
    /// Where the frame is, by which the judge finds its trigger.
    #[serde(skip)]
    pub(super) place: Option<Place>,
    /// The arguments of the call that it is about, as JSON.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub arguments: Option<String>,
    /// What the server wrote to stderr at the time.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stderr: Option<String>,
    /// The side that broke the rule. The judge sets this and the revision.
    pub side: Direction,
    pub revision: Option<Revision>,
    /// No host would ever meet it, so a rule that has only such findings is a note.
    #[serde(skip)]
    pub(super) is_minor: bool,
    /// A baseline has it.
    pub known: bool,
}

impl Finding {
    pub(super) fn new(subject: Subject, message: impl AsRef<str>) -> Self {
        Self {
            subject,
            repeats: IndexSet::new(),
            message: share_text(message.as_ref()).into_owned(),
            frame: None,
            trigger: None,
            place: None,
            arguments: None,
            stderr: None,
            side: Direction::ToClient,
            revision: None,
            is_minor: false,
            known: false,
        }
    }

    pub(super) fn of_defect(defect: &Defect) -> Self {
        Self::new(Subject::of_defect(defect), &defect.evidence)
    }

    pub(super) fn labelled(label: &'static str, message: impl AsRef<str>) -> Self {
        Self::new(Subject::Label(label), message)
    }

    pub(super) fn named(name: impl AsRef<str>, message: impl AsRef<str>) -> Self {
        Self::new(Subject::name(name), message)
    }

    /// Shows the message that breaks the rule, if there is one.
    pub(super) fn with_frame<'a>(self, message: impl Into<Option<&'a Message>>) -> Self {
        let Some(message) = message.into() else { return self };
        self.with_part(message.json.view())
    }

    /// Shows the part of a message that breaks the rule.
    pub(super) fn with_part(self, part: Json<'_>) -> Self {
        Self { frame: Some(show_json(part)), place: Some(Place::of(part)), ..self }
    }

    /// Shows a request and what came of it.
    pub(super) fn with_turn<'a>(self, turn: impl Into<Option<&'a Turn>>) -> Self {
        let Some(turn) = turn.into() else { return self };
        let request = show_request(turn);
        Self { frame: Some(show_response(turn).unwrap_or_else(|| request.clone())), trigger: Some(request), ..self }
    }

    /// Names a trigger that is no message.
    pub(super) fn with_trigger(self, trigger: impl AsRef<str>) -> Self {
        Self { trigger: Some(share_text(trigger.as_ref()).into_owned()), ..self }
    }

    pub(super) fn with_arguments(self, arguments: &str) -> Self {
        Self { arguments: Some(preview(&*share_json(arguments), MAX_ARGUMENTS_CHARS)), ..self }
    }

    pub(super) fn with_stderr(self, lines: &[StderrLine]) -> Self {
        let mut excerpt = Excerpt::default();
        for line in lines {
            excerpt.push(&share_bytes(&line.bytes));
        }
        if excerpt.is_empty() {
            return self;
        }
        Self { stderr: Some(share_text(&excerpt.text()).into_owned()), ..self }
    }
}

/// A rule with its verdict.
pub struct Judged {
    pub rule: &'static Rule,
    pub verdict: Verdict,
    pub findings: Vec<Finding>,
    /// Why it was skipped.
    pub reason: Option<&'static str>,
}

impl Judged {
    /// The findings that no baseline has.
    pub fn new_findings(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| !finding.known)
    }

    /// The link for the revision in which the rule was first broken.
    pub fn spec(&self) -> String {
        match self.findings.iter().find_map(|finding| finding.revision) {
            Some(revision) => self.rule.spec_in(revision),
            None => self.rule.spec(),
        }
    }
}
