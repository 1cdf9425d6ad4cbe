//! Which entries to give: `tool:search status:error slower:500ms some text`.

mod parse;
mod text;

use std::time::Duration;

use globset::GlobMatcher;

use self::text::Phrase;
use super::{Call, Entry, EntryKind, Outcome, entry::tool_of};
use crate::protocol::wire::Message;

/// An entry must meet all its conditions. The default has none.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    conditions: Vec<Condition>,
}

/// It is met if any of its terms holds, or if none does and it is negated.
#[derive(Clone, Debug)]
struct Condition {
    terms: Vec<Term>,
    is_negated: bool,
}

#[derive(Clone, Debug)]
enum Term {
    Tool(Name),
    Method(Name),
    Status(Status),
    Slower(Duration),
    Faster(Duration),
    Id(String),
    Text(Phrase),
}

#[derive(Clone, Debug)]
enum Name {
    Exact(String),
    Pattern(GlobMatcher),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Status {
    Of(Outcome),
    Defect,
    /// All that `--errors` shows.
    Failed,
    /// An HTTP error status or a JSON-RPC error code.
    Code(i64),
}

impl Filter {
    /// The filter of `--method`, `--tool` and `--errors`.
    pub fn of_flags(methods: &[String], tools: &[String], only_failures: bool) -> Self {
        let mut filter = Self::default();
        filter.require(methods.iter().map(|name| Term::Method(Name::Exact(name.clone()))).collect());
        filter.require(tools.iter().map(|name| Term::Tool(Name::Exact(name.clone()))).collect());
        if only_failures {
            filter.require(vec![Term::Status(Status::Failed)]);
        }
        filter
    }

    /// The entries that have this text, in any case.
    pub fn phrase(text: &str) -> Self {
        let mut filter = Self::default();
        filter.require(vec![Term::Text(Phrase::new(text))]);
        filter
    }

    /// The entries that both filters give.
    pub fn and(mut self, other: Self) -> Self {
        self.conditions.extend(other.conditions);
        self
    }

    fn require(&mut self, terms: Vec<Term>) {
        if !terms.is_empty() {
            self.conditions.push(Condition { terms, is_negated: false });
        }
    }

    pub fn is_empty(&self) -> bool {
        self.conditions.is_empty()
    }

    /// Whether it asks about nothing but methods and tools, so that a request is enough to decide.
    pub fn has_only_names(&self) -> bool {
        self.conditions.iter().all(Condition::is_about_names)
    }

    /// Whether it asks for what `--errors` shows.
    pub fn has_only_failures(&self) -> bool {
        let is_failed = |term: &Term| matches!(term, Term::Status(Status::Failed));
        self.conditions.iter().any(|condition| !condition.is_negated && condition.terms.iter().any(is_failed))
    }

    /// Whether a request or notification is among the named methods and tools.
    pub fn matches(&self, message: &Message) -> bool {
        let mut about_names = self.conditions.iter().filter(|condition| condition.is_about_names());
        about_names.all(|condition| condition.is_met(|term| term.names(message)))
    }

    pub fn matches_entry(&self, entry: &Entry) -> bool {
        self.conditions.iter().all(|condition| condition.is_met(|term| term.holds(entry)))
    }
}

impl Condition {
    fn is_about_names(&self) -> bool {
        self.terms.iter().all(|term| matches!(term, Term::Tool(_) | Term::Method(_)))
    }

    fn is_met(&self, holds: impl Fn(&Term) -> bool) -> bool {
        self.terms.iter().any(holds) != self.is_negated
    }
}

impl Term {
    fn names(&self, message: &Message) -> bool {
        match self {
            Self::Tool(name) => tool_of(message).is_some_and(|tool| name.matches(&tool)),
            Self::Method(name) => name.matches(&message.method()),
            _ => false,
        }
    }

    fn holds(&self, entry: &Entry) -> bool {
        match (self, &entry.kind) {
            (Self::Text(phrase), _) => phrase.is_in_entry(entry),
            (Self::Status(Status::Failed), _) => entry.has_failed(),
            (Self::Status(Status::Defect), EntryKind::Defect(_)) => true,
            (_, EntryKind::Call(call)) => self.holds_for_call(call),
            (_, EntryKind::Notification { message, .. }) => self.names(message),
            _ => false,
        }
    }

    fn holds_for_call(&self, call: &Call) -> bool {
        match self {
            Self::Status(Status::Of(outcome)) => call.outcome == *outcome,
            Self::Status(Status::Defect) => !call.findings.is_empty(),
            Self::Status(Status::Code(code)) => {
                let rpc_code = call.reply.as_ref().and_then(|reply| reply.error()?.code());
                rpc_code == Some(*code) || call.status.is_some_and(|status| i64::from(status.as_u16()) == *code)
            }
            Self::Slower(time) => call.latency.is_some_and(|latency| latency > *time),
            Self::Faster(time) => call.latency.is_some_and(|latency| latency < *time),
            Self::Id(id) => call.request.normalized_id().as_ref() == Some(id),
            _ => self.names(&call.request),
        }
    }
}

impl Name {
    fn matches(&self, name: &str) -> bool {
        match self {
            Self::Exact(exact) => exact == name,
            Self::Pattern(pattern) => pattern.is_match(name),
        }
    }
}
