//! How a baseline of version 1 spelled a finding's subject.
//!
//! It took many subjects from the wording of their messages. The texts here are that wording, and never change. Where a
//! message went on with words that a [`Subject`] does not hold, an entry is known by its start and one later part.

use std::collections::BTreeSet;

use super::Accepted;
use crate::{
    protocol::{
        shape::{Difference, Holder, ShapePlace},
        wire::{DefectKind, DefectSubject, EnvelopeDefect},
    },
    support::{
        secret::{is_masked, text_matches_masked},
        text::{preview, quoted},
    },
    verify::rules::{Crash, DefectDetail, SchemaPlace, Subject},
};

const MAX_CHARS: usize = 400;

pub struct Entries<'a> {
    all: &'a BTreeSet<Accepted>,
    /// Masking then also hid words that it now leaves alone.
    masked: Vec<&'a Accepted>,
}

enum Spelling {
    Whole(String),
    Parts { start: String, later: String },
}

impl<'a> Entries<'a> {
    pub fn new(all: &'a BTreeSet<Accepted>) -> Self {
        Self { all, masked: all.iter().filter(|entry| is_masked(&entry.subject)).collect() }
    }

    /// The entries that hide a finding of this rule.
    pub fn hiding(&self, rule: &str, subject: &Subject) -> Vec<&'a Accepted> {
        if self.all.is_empty() {
            return Vec::new();
        }
        // A crash had no rule of its own, and counted against the request that it left unanswered.
        let rule = if matches!(subject, Subject::Crash(_)) { "jsonrpc-answers" } else { rule };
        spellings(rule, subject).into_iter().flat_map(|spelling| self.spelled(rule, spelling)).collect()
    }

    fn spelled(&self, rule: &str, spelling: Spelling) -> Vec<&'a Accepted> {
        match spelling {
            Spelling::Whole(text) => {
                let wanted = Accepted::new(rule, preview(text, MAX_CHARS));
                if let Some(entry) = self.all.get(&wanted) {
                    return vec![entry];
                }
                let of_rule = self.masked.iter().copied().filter(|entry| entry.rule == rule);
                of_rule.filter(|entry| text_matches_masked(&entry.subject, &wanted.subject)).collect()
            }
            Spelling::Parts { start, later } => self
                .all
                .range(Accepted::new(rule, start.clone())..)
                .take_while(|entry| entry.rule == rule && entry.subject.starts_with(&start))
                .filter(|entry| entry.subject[start.len()..].contains(&later))
                .collect(),
        }
    }
}

fn parts(start: impl Into<String>, later: impl Into<String>) -> Spelling {
    Spelling::Parts { start: start.into(), later: later.into() }
}

fn spellings(rule: &str, subject: &Subject) -> Vec<Spelling> {
    let spelling = match (rule, subject) {
        (_, Subject::Defect { kind, about }) => return of_defect(*kind, about),
        (_, Subject::Crash(crash)) => return of_crash(crash),
        (_, Subject::Field(place)) => of_field(subject, place),
        (_, Subject::Call { tool, .. }) => Spelling::Whole(format!("the call of {}", quoted(tool))),
        ("tool-header-annotation", Subject::Name(tool)) => parts(format!("in {}, ", quoted(tool)), ""),
        ("tool-header-no-secrets", Subject::Parameter { tool, name }) => Spelling::Whole(format!("{tool} {name}")),
        ("model-parameter-type", _) => Spelling::Whole(format!("{subject} has no type")),
        ("model-parameter-description", _) => Spelling::Whole(format!("{subject} has no description")),
        (_, Subject::Schema { tool, place }) => of_schema(rule, tool, place),
        _ => Spelling::Whole(subject.to_string()),
    };
    vec![spelling]
}

fn of_schema(rule: &str, tool: &str, SchemaPlace { member, pointer, keyword, value }: &SchemaPlace) -> Spelling {
    if rule == "tool-schema-valid" {
        let after = if keyword.is_empty() { ":" } else { " that" };
        let place = preview(format!("#{pointer}"), 120);
        return parts(format!("the {member} of {} ", quoted(tool)), format!(" at {place}{after}"));
    }
    let later = match value {
        _ if rule == "host-property-name" => quoted(keyword),
        Some(value) => quoted(value),
        None => keyword.clone(),
    };
    parts(format!("in {}, {member}{pointer} ", quoted(tool)), later)
}

fn of_crash(crash: &Crash) -> Vec<Spelling> {
    let (Some(method), Some(tool)) = (&crash.open_method, &crash.open_tool) else { return Vec::new() };
    vec![Spelling::Whole(method.clone()), parts(of_evidence(&format!("the call of {tool} failed: the server")), "")]
}

fn of_field(subject: &Subject, place: &ShapePlace) -> Spelling {
    let Difference::Wrong { found, .. } = &place.difference else {
        return Spelling::Whole(without_indexes(&subject.to_string()));
    };
    let holder = match &place.holder {
        Holder::Result(method) => format!("the {method} result"),
        Holder::Params(method) => format!("the params of {method}"),
    };
    let path = &place.unnumbered_path;
    let field = if path.is_empty() { holder } else { format!("in {holder}, {path}") };
    let item = place.item.as_ref().map(|name| format!(" (in {})", quoted(name))).unwrap_or_default();
    parts(without_indexes(&format!("{field} is {found}, not ")), without_indexes(&item))
}

fn without_indexes(text: &str) -> String {
    let mut pieces = text.split('[');
    let mut kept = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        kept.push('[');
        kept += piece.trim_start_matches(|c: char| c.is_ascii_digit());
    }
    kept
}

/// A defect's subject was its evidence, up to any JSON object and without digits.
fn of_evidence(evidence: &str) -> String {
    let before_json = evidence.split(": {").next().unwrap_or_default();
    preview(before_json.replace(|c: char| c.is_ascii_digit(), ""), MAX_CHARS)
}

fn of_defect(kind: DefectKind, about: &DefectDetail) -> Vec<Spelling> {
    let start = start_of(kind);
    let subject = match about {
        DefectDetail::None => return vec![parts(start, "")],
        DefectDetail::Recorded(evidence) => return vec![Spelling::Whole(of_evidence(evidence))],
        DefectDetail::Subject(subject) => subject,
    };
    let whole = |evidence: String| Spelling::Whole(of_evidence(&evidence));
    match subject {
        DefectSubject::Line(line) => {
            let evidence = format!("{start}: {}", preview(line, 120));
            vec![whole(format!("{evidence} (that is dotenv; DOTENV_CONFIG_QUIET=true silences it)")), whole(evidence)]
        }
        DefectSubject::BesideMessage(text) => {
            vec![whole(format!("stdout has other text on a message's line: {}", preview(text, 120)))]
        }
        DefectSubject::Excerpt(excerpt) => vec![parts(start, of_evidence(&format!(", in {excerpt}")))],
        DefectSubject::Value(value) => vec![parts(start, of_evidence(&words_of_value(kind, value)))],
        DefectSubject::Envelope(defect) => vec![parts(start_of_envelope(*defect), "")],
        DefectSubject::TimedOut(label) => vec![whole(format!("{label} got no reply in time"))],
        DefectSubject::Request(label) if kind == DefectKind::ProbeKills => {
            vec![parts(of_evidence(&format!("after {label},")), "")]
        }
        DefectSubject::Request(label) => ["got no reply before", "got no usable reply", "failed:", "was neither"]
            .map(|outcome| parts(of_evidence(&format!("{label} {outcome}")), ""))
            .into(),
    }
}

fn start_of(kind: DefectKind) -> &'static str {
    match kind {
        DefectKind::StrayOutput => "stdout has a line that is not a message",
        DefectKind::ContentLength => "stdout has a header line",
        DefectKind::StrayEvent => "an event or body is not a JSON-RPC message",
        DefectKind::Malformed => "a message is not valid JSON",
        DefectKind::InvalidUtf8 => "a message is not UTF-",
        DefectKind::LoneSurrogate => "a string holds half a surrogate pair",
        DefectKind::ByteOrderMark => "a message starts with a byte order mark",
        DefectKind::TooDeep => "a message is nested deeper",
        DefectKind::SplitMessage => "a message on stdout spans",
        DefectKind::JoinedMessages => "messages came with nothing between them",
        DefectKind::UnterminatedLine => "a message on stdout does not end with a newline",
        DefectKind::UnterminatedEvent => "an SSE event is not ended by a blank line",
        DefectKind::EventName => "a message came in an SSE event",
        DefectKind::ReplyStatus => "a result came with the status",
        DefectKind::ContentType => "a reply that is",
        DefectKind::Compressed => "a reply is compressed",
        DefectKind::NoOauth => "the server answers and has no OAuth metadata",
        DefectKind::OfflineScope => "the resource's scopes_supported",
        DefectKind::ResourceMismatch => "the metadata's resource",
        _ => "",
    }
}

fn start_of_envelope(defect: EnvelopeDefect) -> &'static str {
    match defect {
        EnvelopeDefect::Version => "a message lacks",
        EnvelopeDefect::Id => "a message has an id",
        EnvelopeDefect::Params => "a message has params",
        EnvelopeDefect::ResultAndError => "a message has both",
        EnvelopeDefect::NoResultOrError => "a message has neither",
        EnvelopeDefect::ErrorShape => "a message has an error",
    }
}

fn words_of_value(kind: DefectKind, value: &str) -> String {
    match (kind, value) {
        (DefectKind::ContentType, "") => "no Content-Type".to_owned(),
        (DefectKind::ContentType | DefectKind::EventName, _) => quoted(value),
        (DefectKind::Compressed, _) => format!("with {value},"),
        (DefectKind::ResourceMismatch, _) => format!("is {value},"),
        (DefectKind::OauthMetadata, "S256") => "does not declare PKCE".to_owned(),
        // A discovery that failed was the only one to end with its evidence in brackets.
        (DefectKind::OauthMetadata, "discovery") => "(".to_owned(),
        _ => value.to_owned(),
    }
}
