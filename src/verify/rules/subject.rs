//! What a finding is about.
//!
//! A baseline knows a finding by its rule and by [`Subject::key`], so the spellings in this file, and the labels that
//! rules pass as [`Subject::Label`], are a stored format. A finding's message is free to change; these are not.

use std::fmt;

use serde::{Serialize, Serializer};

use crate::{
    protocol::{
        headers::Mismatch,
        shape::{Difference, Holder, ShapePlace},
        wire::{Defect, DefectKind, DefectSubject},
    },
    support::{
        json::JsonBuf,
        secret::share_text,
        text::{preview, quoted},
    },
};

const MAX_KEY_CHARS: usize = 400;
/// How much of a server's stray text tells it from other such text.
const MAX_STRAY_CHARS: usize = 80;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    /// One of the few fixed cases that a rule tells apart, such as a probe.
    Label(&'static str),
    /// A tool, prompt, URI, method, key or version, as it was sent.
    Name(String),
    /// The result of a method.
    ResultOf(String),
    ErrorCode {
        code: i64,
        method: String,
    },
    /// The reading of a resource, by its URI.
    Read(String),
    /// One call of a tool. The arguments are canonical JSON, masked for sharing.
    Call {
        tool: String,
        arguments: String,
    },
    /// Any call of this tool that asks for no task.
    PlainCall(String),
    /// Any call of this tool that asks for a task.
    TaskCall(String),
    /// The description of this tool.
    Description(String),
    Parameter {
        tool: String,
        name: String,
    },
    Schema {
        tool: String,
        place: SchemaPlace,
    },
    Field(ShapePlace),
    Header(BadHeader),
    RequestWith(BadHeader),
    CallWith {
        tool: String,
        header: BadHeader,
    },
    /// A defect that the client or a frame's reader noted.
    Defect {
        kind: DefectKind,
        about: DefectDetail,
    },
    Crash(Crash),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum DefectDetail {
    /// The kind says it all.
    None,
    Subject(DefectSubject),
    /// Its text, which is all that an older recording has.
    Recorded(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SchemaPlace {
    /// `inputSchema` or `outputSchema`.
    pub member: &'static str,
    pub pointer: String,
    /// The keyword or property in the subschema. It is empty if the pointer says it all.
    pub keyword: String,
    pub value: Option<String>,
}

/// A header that does not say what the body says.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum BadHeader {
    Missing(String),
    Wrong(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Crash {
    /// The status or the signal's name.
    pub code: String,
    pub is_at_end_of_input: bool,
    /// The method and the tool of the last request that got no reply. They depend on timing, so no key holds them.
    pub open_method: Option<String>,
    pub open_tool: Option<String>,
}

/// A finding as one of several that have the same cause.
pub struct Repetition {
    /// What they have in common.
    pub pattern: String,
    /// The tool, parameter or other item that this one is in.
    pub item: String,
}

impl Subject {
    pub fn repetition(&self) -> Option<Repetition> {
        let (pattern, item) = match self {
            Self::Name(name) | Self::Read(name) => (String::new(), name.clone()),
            Self::Description(tool) => ("description".to_owned(), tool.clone()),
            Self::Parameter { tool, name } => ("parameter".to_owned(), format!("{tool}.{name}")),
            Self::Schema { tool, place } => {
                let path = place.pointer.replace("/properties/", ".");
                (format!("{} {} {:?}", place.member, place.keyword, place.value), format!("{tool}{path}"))
            }
            Self::Field(place) => {
                (Self::Field(ShapePlace { item: None, ..place.clone() }).to_string(), place.item.clone()?)
            }
            _ => return None,
        };
        Some(Repetition { pattern, item: preview(&*share_text(&item), MAX_STRAY_CHARS) })
    }

    pub fn name(name: impl AsRef<str>) -> Self {
        Self::Name(name.as_ref().to_owned())
    }

    pub fn of_defect(defect: &Defect) -> Self {
        let about = match &defect.subject {
            Some(subject) => DefectDetail::Subject(subject.clone()),
            None if is_told_by_kind(defect.kind) => DefectDetail::None,
            None => DefectDetail::Recorded(defect.evidence.clone()),
        };
        Self::Defect { kind: defect.kind, about }
    }

    /// The subject as reports and baselines have it: masked, on one line, and the same from run to run.
    pub fn key(&self) -> String {
        let spelled = share_text(&self.to_string()).into_owned();
        let key = preview(&spelled, MAX_KEY_CHARS);
        if matches!(self, Self::Call { .. }) && key != spelled {
            // Two calls may differ only in what the preview leaves out.
            let digest = ring::digest::digest(&ring::digest::SHA256, spelled.as_bytes());
            let digits: String = digest.as_ref()[..6].iter().map(|byte| format!("{byte:02x}")).collect();
            return format!("{key} ({digits})");
        }
        key
    }
}

impl From<&Mismatch> for BadHeader {
    fn from(mismatch: &Mismatch) -> Self {
        match mismatch {
            Mismatch::Missing(name) => Self::Missing(name.to_string()),
            Mismatch::Wrong(name) => Self::Wrong(name.to_string()),
        }
    }
}

impl fmt::Display for BadHeader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing(name) => write!(f, "no {name} header"),
            Self::Wrong(name) => write!(f, "a wrong {name} header"),
        }
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Label(label) => f.write_str(label),
            Self::Name(name) => f.write_str(name),
            Self::ResultOf(method) => write!(f, "the {method} result"),
            Self::ErrorCode { code, method } => write!(f, "{code} {method}"),
            Self::Read(uri) => write!(f, "reading {}", quoted(uri)),
            Self::Call { tool, arguments } => write!(f, "the call of {} with {arguments}", quoted(tool)),
            Self::PlainCall(tool) => write!(f, "a plain call of {}", quoted(tool)),
            Self::TaskCall(tool) => write!(f, "a call of {} as a task", quoted(tool)),
            Self::Description(tool) => write!(f, "the description of {}", quoted(tool)),
            Self::Parameter { tool, name } => write!(f, "the parameter {} of {}", quoted(name), quoted(tool)),
            Self::Schema { tool, place: SchemaPlace { member, pointer, keyword, value } } => {
                let value = value.as_deref().map(quoted).unwrap_or_default();
                write!(f, "in {}, {member}{pointer} {keyword} {value}", quoted(tool))
            }
            Self::Field(place) => write_field(f, place),
            Self::Header(header) => write!(f, "{header}"),
            Self::RequestWith(header) => write!(f, "a request with {header}"),
            Self::CallWith { tool, header } => write!(f, "the call of {} has {header}", quoted(tool)),
            Self::Defect { kind, about } => write_defect(f, *kind, about),
            Self::Crash(crash) if crash.is_at_end_of_input => write!(f, "exit {} at the end of input", crash.code),
            Self::Crash(crash) => write!(f, "exit {}", crash.code),
        }
    }
}

impl Serialize for Subject {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.key())
    }
}

/// A field without its position in a list, which changes when an item is added, and without its value.
fn write_field(f: &mut fmt::Formatter<'_>, place: &ShapePlace) -> fmt::Result {
    let holder = match &place.holder {
        Holder::Result(method) => format!("the {method} result"),
        Holder::Params(method) => format!("the params of {method}"),
    };
    match place.unnumbered_path.as_str() {
        "" => write!(f, "{holder}")?,
        path => write!(f, "in {holder}, {path}")?,
    }
    match &place.difference {
        Difference::Null => write!(f, " is null")?,
        Difference::Lacks(field) => write!(f, " lacks {field}")?,
        Difference::Wrong { .. } => write!(f, " is wrong")?,
        Difference::UnknownTag { tag, found, revision } => {
            write!(f, " has {tag} \"{found}\", which {revision} does not define")?;
        }
    }
    match &place.item {
        Some(name) => write!(f, " (in {})", quoted(name)),
        None => Ok(()),
    }
}

fn write_defect(f: &mut fmt::Formatter<'_>, kind: DefectKind, about: &DefectDetail) -> fmt::Result {
    let kind = stored_name(kind);
    let subject = match about {
        DefectDetail::None => return f.write_str(&kind),
        DefectDetail::Recorded(text) => return write!(f, "{kind}: {}", stable_words(text)),
        DefectDetail::Subject(subject) => subject,
    };
    match subject {
        DefectSubject::Line(text) => write!(f, "{kind}: {}", stable_stray_text(text)),
        DefectSubject::BesideMessage(text) => write!(f, "{kind} beside a message: {}", stable_stray_text(text)),
        // An excerpt is a window of so many bytes, which moves with the length of any id or time in it.
        DefectSubject::Excerpt(_) => f.write_str(&kind),
        DefectSubject::Value(value) => write!(f, "{kind}: {}", stable_words(value)),
        DefectSubject::Envelope(defect) => write!(f, "{kind}: {}", stored_name(defect)),
        DefectSubject::Request(label) => write!(f, "{kind}: {label}"),
        DefectSubject::TimedOut(label) => write!(f, "{label} got no reply in time"),
    }
}

/// The name under which recordings store a value.
fn stored_name(value: impl Serialize) -> String {
    JsonBuf::of(&value).view().plain().into_owned()
}

/// Whether two defects of this kind are always the same finding.
fn is_told_by_kind(kind: DefectKind) -> bool {
    matches!(
        kind,
        DefectKind::ByteOrderMark
            | DefectKind::TooDeep
            | DefectKind::SplitMessage
            | DefectKind::JoinedMessages
            | DefectKind::UnterminatedLine
            | DefectKind::UnterminatedEvent
            | DefectKind::ReplyStatus
            | DefectKind::NoOauth
            | DefectKind::OfflineScope
    )
}

/// The start of what a server printed. A dumped object is left out, since any of its members may vary.
fn stable_stray_text(text: &str) -> String {
    let plain = console::strip_ansi_codes(text);
    let stable = match plain.split_once('{') {
        Some((before, _)) => format!("{} {{…}}", stable_words(before)),
        None => stable_words(&plain),
    };
    preview(stable, MAX_STRAY_CHARS)
}

/// The words of a text, with one `#` for each run of those that differ from run to run: ids, times, ports and the like.
fn stable_words(text: &str) -> String {
    let is_in_word = |c: char| c.is_alphanumeric() || c == '-' || c == '_';
    let mut words = Vec::new();
    for word in text.split(|c| !is_in_word(c)).filter(|word| !word.is_empty()) {
        if !is_volatile(word) {
            words.push(word);
        } else if words.last() != Some(&"#") {
            words.push("#");
        }
    }
    if words.is_empty() { text.trim().to_owned() } else { words.join(" ") }
}

fn is_volatile(word: &str) -> bool {
    const TIME_WORDS: &str = "jan feb mar apr may jun jul aug sep oct nov dec january february march april june july \
                              august september october november december mon tue wed thu fri sat sun monday tuesday \
                              wednesday thursday friday saturday sunday am pm ms s";
    let has_digit = word.contains(|c: char| c.is_ascii_digit());
    let is_hex = word.len() >= 6 && word.chars().all(|c| c.is_ascii_hexdigit() || c == '-');
    let is_temporary_name = word.len() > 3 && word.starts_with("tmp");
    let is_random =
        word.len() >= 16 && word.matches(char::is_uppercase).count() >= 5 && word.contains(char::is_lowercase);
    let is_time = TIME_WORDS.split(' ').any(|known| known.eq_ignore_ascii_case(word));
    has_digit || is_hex || is_temporary_name || is_random || is_time
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key_of_line(line: &str) -> String {
        Subject::of_defect(&Defect::new(DefectKind::StrayOutput, "any wording").about(DefectSubject::line(line))).key()
    }

    #[test]
    fn a_stray_line_is_known_whatever_id_time_or_port_it_has() {
        let long = "word ".repeat(40);
        for (first, second) in [
            ("instance 0e1f7c52-abcd-4bde-9a55-0f6d3c1b2a90 up", "instance fa3b9d10-77e2-4c01-beef-aa01b2c3d4e5 up"),
            ("Mon Jan 4 9:05:01 AM started", "Tue Feb 16 11:45:59 PM started"),
            ("[2027-01-04T09:05:01.5Z] ready in 950ms", "[2027-02-16T23:45:59.123Z] ready in 1.2 s"),
            ("using /tmp/tmpqzkxwvut", "using /tmp/tmp8a_k3zzq"),
            ("commit deadbeef", "commit 01ab23cd"),
            (r#"{"host":"alpha","msg":"up"}"#, r#"{"host":"beta","msg":"up"}"#),
            (&*format!("port 999 {long}"), &*format!("port 54321 {long}")),
        ] {
            assert_eq!(key_of_line(first), key_of_line(second));
        }
        assert_eq!(key_of_line("listening on 127.0.0.1:8080"), "stray-output: listening on #");
    }

    #[test]
    fn lines_with_other_words_are_other_findings() {
        assert_ne!(key_of_line("worker 1 started"), key_of_line("worker 1 failed"));
        assert_ne!(key_of_line("\u{1b}[32mready"), key_of_line("\u{1b}[32mbroken"));
    }

    #[test]
    fn long_calls_that_differ_at_their_ends_have_different_keys() {
        let key = |last| Subject::Call { tool: "t".to_owned(), arguments: format!("{}{last}", "x".repeat(900)) }.key();
        assert_ne!(key('a'), key('b'));
    }
}
