//! What a peer can get wrong while its meaning stays clear.
//!
//! The client carries on and warns once per kind; `check` fails the same defects.

use serde::{Deserialize, Serialize};

use crate::{
    schema::{SchemaDefect, SchemaDefectKind},
    support::text::preview,
};

/// Enough of a stray line to know it again, once its ids and times are taken out.
const MAX_LINE_CHARS: usize = 600;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Defect {
    pub kind: DefectKind,
    /// What was seen, as a clause for people.
    pub evidence: String,
    /// What tells it from other defects of its kind. It is absent where the kind says it all, and in older recordings.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subject: Option<DefectSubject>,
}

/// What a defect is about. Recordings store these names in kebab case, so a name is never changed.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum DefectSubject {
    /// A line, event or body that is no message.
    Line(String),
    /// Text on the same line as a message.
    BesideMessage(String),
    /// The text around the place where a message could not be read.
    Excerpt(String),
    /// A name or a header's value, as the peer gave it.
    Value(String),
    Envelope(EnvelopeDefect),
    /// The request or probe that the server did not survive, or gave no usable reply to.
    Request(String),
    /// The request that the server left unanswered for as long as we waited.
    TimedOut(String),
}

/// The ways in which a message breaks JSON-RPC's envelope.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum EnvelopeDefect {
    Version,
    Id,
    Params,
    ResultAndError,
    NoResultOrError,
    ErrorShape,
}

impl EnvelopeDefect {
    /// The words that follow "a message".
    pub fn clause(self) -> &'static str {
        match self {
            Self::Version => r#"lacks "jsonrpc":"2.0""#,
            Self::Id => "has an id that is null or not a string or integer",
            Self::Params => "has params that are null or not an object",
            Self::ResultAndError => "has both result and error (even a null one counts)",
            Self::NoResultOrError => "has neither result nor error",
            Self::ErrorShape => "has an error without an integer code and a message",
        }
    }
}

impl Defect {
    pub fn new(kind: DefectKind, evidence: impl Into<String>) -> Self {
        Self { kind, evidence: evidence.into(), subject: None }
    }

    pub fn about(self, subject: DefectSubject) -> Self {
        Self { subject: Some(subject), ..self }
    }

    /// The warning for a defect of the schema called `name`. Regex dialects differ within the
    /// specification, so a pattern is never held against the server.
    pub fn of_schema(name: &str, defect: &SchemaDefect) -> Self {
        let is_broken = matches!(defect.kind, SchemaDefectKind::Invalid | SchemaDefectKind::DanglingRef);
        let kind = if is_broken { DefectKind::BadSchema } else { DefectKind::UncheckedSchema };
        Self::new(kind, format!("{name} {}", defect.detail))
    }

    /// A copy with `mask` applied to every text that it holds.
    pub fn masked(&self, mask: impl Fn(&str) -> String) -> Self {
        let mut subject = self.subject.clone();
        if let Some(text) = subject.as_mut().and_then(DefectSubject::text_mut) {
            *text = mask(text);
        }
        Self { kind: self.kind, evidence: mask(&self.evidence), subject }
    }
}

impl DefectSubject {
    pub fn line(text: &str) -> Self {
        Self::Line(preview(text, MAX_LINE_CHARS))
    }

    pub fn beside_message(text: &str) -> Self {
        Self::BesideMessage(preview(text, MAX_LINE_CHARS))
    }

    fn text_mut(&mut self) -> Option<&mut String> {
        match self {
            Self::Line(text)
            | Self::BesideMessage(text)
            | Self::Excerpt(text)
            | Self::Value(text)
            | Self::Request(text)
            | Self::TimedOut(text) => Some(text),
            Self::Envelope(_) => None,
        }
    }
}

/// Recordings store these names in kebab case, so a name is never changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum DefectKind {
    StrayOutput,
    StrayEvent,
    Malformed,
    TooDeep,
    ByteOrderMark,
    InvalidUtf8,
    LoneSurrogate,
    SplitMessage,
    JoinedMessages,
    UnterminatedLine,
    ContentLength,
    Envelope,
    Batch,
    IdChanged,
    Unsolicited,
    NullField,
    Shape,
    ServerRequest,
    ForeignSubscription,
    UnknownVersion,
    ProbeKills,
    CursorLoop,
    UndeclaredCapability,
    UnservedCapability,
    BadSchema,
    UncheckedSchema,
    HeaderAnnotation,
    OutputMismatch,
    Redirect,
    OldTransport,
    NotificationStatus,
    ReplyStatus,
    ContentType,
    Compressed,
    UnterminatedEvent,
    EventName,
    GetRefused,
    CapabilitiesRefused,
    GetBlocks,
    GetUnanswered,
    FieldSpelling,
    FailureForm,
    Charset,
    StaleEncoding,
    SessionSplit,
    DeadSessionStatus,
    Unanswered,
    NoOauth,
    OauthMetadata,
    Challenge,
    ResourceMismatch,
    OfflineScope,
    /// A tap left some traffic out of its recording. It is nobody's mistake, and no rule forbids it.
    Unrecorded,
}

impl DefectKind {
    pub const ALL: &[DefectKind] = &[
        Self::StrayOutput,
        Self::StrayEvent,
        Self::Malformed,
        Self::TooDeep,
        Self::ByteOrderMark,
        Self::InvalidUtf8,
        Self::LoneSurrogate,
        Self::SplitMessage,
        Self::JoinedMessages,
        Self::UnterminatedLine,
        Self::ContentLength,
        Self::Envelope,
        Self::Batch,
        Self::IdChanged,
        Self::Unsolicited,
        Self::NullField,
        Self::Shape,
        Self::ServerRequest,
        Self::ForeignSubscription,
        Self::UnknownVersion,
        Self::ProbeKills,
        Self::CursorLoop,
        Self::UndeclaredCapability,
        Self::UnservedCapability,
        Self::BadSchema,
        Self::UncheckedSchema,
        Self::HeaderAnnotation,
        Self::OutputMismatch,
        Self::Redirect,
        Self::OldTransport,
        Self::NotificationStatus,
        Self::ReplyStatus,
        Self::ContentType,
        Self::Compressed,
        Self::UnterminatedEvent,
        Self::EventName,
        Self::GetRefused,
        Self::CapabilitiesRefused,
        Self::GetBlocks,
        Self::GetUnanswered,
        Self::FieldSpelling,
        Self::FailureForm,
        Self::Charset,
        Self::StaleEncoding,
        Self::SessionSplit,
        Self::DeadSessionStatus,
        Self::Unanswered,
        Self::NoOauth,
        Self::OauthMetadata,
        Self::Challenge,
        Self::ResourceMismatch,
        Self::OfflineScope,
        Self::Unrecorded,
    ];

    /// What strict hosts do about it, and the fix.
    pub fn consequence(self) -> &'static str {
        match self {
            Self::StrayOutput => "strict hosts report a parse error or disconnect; write logs to stderr",
            Self::StrayEvent => "strict hosts report a parse error; send anything else as an SSE comment",
            Self::Malformed => "every host drops such a message; write it with a JSON library",
            Self::TooDeep => "most hosts cannot parse it either; flatten the value",
            Self::ByteOrderMark => "some hosts drop the message silently and time out; write UTF-8 without a BOM",
            Self::InvalidUtf8 => {
                "the bad bytes are shown as U+FFFD, and strict hosts drop the message; write UTF-8 (for Python, \
                 set PYTHONUTF8=1)"
            }
            Self::LoneSurrogate => "strict JSON parsers and model APIs refuse it; cut strings between characters",
            Self::SplitMessage => "hosts read one message per line and fail on each piece; do not pretty-print",
            Self::JoinedMessages => "hosts read one message at a time and drop them all; end each with a newline",
            Self::UnterminatedLine => "hosts wait for the newline and time out; end each message with one",
            Self::ContentLength => "MCP is not framed like LSP, and hosts fail on it; write one message per line",
            Self::Envelope => "strict hosts drop the message; follow JSON-RPC 2.0",
            Self::Batch => "only revision 2025-03-26 has batches, and other hosts drop them; send messages singly",
            Self::IdChanged => "strict hosts never match the reply and time out; return the id exactly as it came",
            Self::Unsolicited => "strict hosts report an error; answer each request once, and never a notification",
            Self::NullField => {
                "it is read as absent here, but TypeScript hosts reject the whole result; leave the field out"
            }
            Self::Shape => "strict hosts reject the whole message; `check` lists every such field",
            Self::ServerRequest => "hosts refuse it or never answer; ask as the agreed revision does",
            Self::ForeignSubscription => {
                "hosts drop it; give each notification the id of its subscriptions/listen request"
            }
            Self::UnknownVersion => "strict hosts disconnect; answer with a published revision",
            Self::ProbeKills => {
                "it was started again, but hosts that probe for 2026-07-28 may give up; answer unknown methods \
                 with -32601"
            }
            Self::CursorLoop => "hosts repeat the items or never finish; leave nextCursor out on the last page",
            Self::UndeclaredCapability => "hosts never ask for what is not declared; add it to the capabilities",
            Self::UnservedCapability => "some hosts fail to connect; serve it, or take it out of the capabilities",
            Self::BadSchema => {
                "the rest is still checked, but strict hosts hide the tool or all tools; correct the schema"
            }
            Self::UncheckedSchema => "the server is left to judge that part",
            Self::HeaderAnnotation => "hosts on HTTP must leave the tool out; correct the annotation",
            Self::OutputMismatch => {
                "hosts that validate turn the result into an error; make the result and outputSchema agree"
            }
            Self::Redirect => "some hosts and gateways do not follow redirects",
            Self::OldTransport => "it is deprecated; in a host's configuration its type is \"sse\", not \"http\"",
            Self::NotificationStatus => "strict hosts fail to connect; answer 202 Accepted with no body",
            Self::ReplyStatus => "hosts treat it as a failure; send results with 200",
            Self::ContentType => "hosts refuse the reply; label it application/json or text/event-stream, as it is",
            Self::Compressed => "hosts that do not decode it fail to parse the reply; honour Accept-Encoding",
            Self::UnterminatedEvent => "hosts discard an incomplete event and time out; end each with a blank line",
            Self::EventName => "hosts read only events named message; leave the name out",
            Self::GetRefused => "some hosts reconnect in a loop; answer 405 when there is no stream to offer",
            Self::CapabilitiesRefused => {
                "mcpcli goes on without them, but hosts that declare them fail to connect; ignore unknown capabilities"
            }
            Self::GetBlocks => {
                "hosts open it and then fail; let it hold up no request and end no session, or answer GET with 405"
            }
            Self::GetUnanswered => {
                "hosts that wait for it hang; send the stream's head at once, through any proxy too, or answer 405"
            }
            Self::FieldSpelling => {
                "it is read as meant here, but hosts miss it or reject the message; write MCP's camelCase, not snake_case"
            }
            Self::FailureForm => {
                "it counts as a failure here, but hosts take it for success or reject it; set isError to true"
            }
            Self::Charset => {
                "it is decoded here, but hosts read UTF-8, and what the charset lacks is lost; write and declare UTF-8"
            }
            Self::StaleEncoding => {
                "hosts fail to decompress it; a proxy that decodes a body must drop Content-Encoding"
            }
            Self::SessionSplit => {
                "requests will fail at random; give the load balancer session affinity, or run the server \
                 stateless"
            }
            Self::DeadSessionStatus => "hosts start a new session only after a 404, so they never recover; answer 404",
            Self::Unanswered => "a host waits until it times out; answer every request",
            Self::NoOauth => "hosts cannot log in; publish protected resource metadata",
            Self::OauthMetadata => "hosts refuse to log in; correct the metadata",
            Self::Challenge => {
                "hosts that do not guess the well-known URLs cannot log in; send WWW-Authenticate with \
                 resource_metadata"
            }
            Self::ResourceMismatch => "strict hosts refuse to log in; make `resource` the server's exact URL",
            Self::Unrecorded => "the recording is incomplete, which is not the server's doing",
            Self::OfflineScope => {
                "clients ask for refresh tokens that they may not want; take offline_access out of \
                 scopes_supported"
            }
        }
    }
}
