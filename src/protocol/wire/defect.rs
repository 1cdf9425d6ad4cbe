//! What a peer can get wrong while its meaning stays clear.
//!
//! The client carries on and warns once per kind; `check` fails the same defects.

use serde::{Deserialize, Serialize};

use crate::schema::{SchemaDefect, SchemaDefectKind};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Defect {
    pub kind: DefectKind,
    /// What was seen, as a clause.
    pub evidence: String,
}

impl Defect {
    /// The warning for a flaw of the schema called `name`. Regex dialects differ within the
    /// specification, so a pattern is never called a defect of the server.
    pub fn of_schema(name: &str, flaw: &SchemaDefect) -> Self {
        let is_broken = matches!(flaw.kind, SchemaDefectKind::Invalid | SchemaDefectKind::DanglingRef);
        let kind = if is_broken { DefectKind::BadSchema } else { DefectKind::UncheckedSchema };
        Self::new(kind, format!("{name} {}", flaw.detail))
    }

    pub fn new(kind: DefectKind, evidence: impl Into<String>) -> Self {
        Self { kind, evidence: evidence.into() }
    }
}

macro_rules! kinds {
    ($($name:ident $consequence:literal)*) => {
        /// Recordings store these names in kebab case, so a name is never changed.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[serde(rename_all = "kebab-case")]
        pub enum DefectKind { $($name),* }

        impl DefectKind {
            pub const ALL: &[DefectKind] = &[$(Self::$name),*];

            /// What strict hosts do about it, and the cure.
            pub fn consequence(self) -> &'static str {
                match self { $(Self::$name => $consequence),* }
            }
        }
    };
}

kinds! {
    StrayOutput "strict hosts report a parse error or disconnect; write logs to stderr"
    StrayEvent "strict hosts report a parse error; send anything else as an SSE comment"
    Malformed "every host drops such a message; write it with a JSON library"
    TooDeep "most hosts cannot parse it either; flatten the value"
    ByteOrderMark "some hosts drop the message silently and time out; write UTF-8 without a BOM"
    InvalidUtf8 "the bad bytes are shown as U+FFFD, and strict hosts drop the message; write UTF-8 (for Python, set PYTHONUTF8=1)"
    LoneSurrogate "strict JSON parsers and model APIs refuse it; cut strings between characters"
    SplitMessage "hosts read one message per line and fail on each piece; do not pretty-print"
    JoinedMessages "hosts read one message at a time and drop them all; end each with a newline"
    UnterminatedLine "hosts wait for the newline and time out; end each message with one"
    ContentLength "MCP is not framed like LSP, and hosts fail on it; write one message per line"
    Envelope "strict hosts drop the message; follow JSON-RPC 2.0"
    Batch "only revision 2025-03-26 has batches, and other hosts drop them; send messages singly"
    IdChanged "strict hosts never match the reply and time out; return the id exactly as it came"
    Unsolicited "strict hosts report an error; answer each request once, and never a notification"
    NullField "it is read as absent here, but TypeScript hosts reject the whole result; leave the field out"
    Shape "strict hosts reject the whole message; `check` lists every such field"
    ServerRequest "hosts refuse it or never answer; ask as the agreed revision does"
    ForeignSubscription "hosts drop it; give each notification the id of its subscriptions/listen request"
    UnknownVersion "strict hosts disconnect; answer with a published revision"
    ProbeKills "it was started again, but hosts that probe for 2026-07-28 may give up; answer unknown methods with -32601"
    CursorLoop "hosts repeat the items or never finish; leave nextCursor out on the last page"
    UndeclaredCapability "hosts never ask for what is not declared; add it to the capabilities"
    UnservedCapability "some hosts fail to connect; serve it, or take it out of the capabilities"
    BadSchema "the rest is still checked, but strict hosts hide the tool or all tools; correct the schema"
    UncheckedSchema "the server is left to judge that part"
    HeaderAnnotation "hosts on HTTP must leave the tool out; correct the annotation"
    OutputMismatch "hosts that validate turn the result into an error; make the result and outputSchema agree"
    Redirect "some hosts and gateways do not follow redirects"
    OldTransport "it is deprecated; in a host's configuration its type is \"sse\", not \"http\""
    NotificationStatus "strict hosts fail to connect; answer 202 Accepted with no body"
    ReplyStatus "hosts treat it as a failure; send results with 200"
    ContentType "hosts refuse the reply; label it application/json or text/event-stream, as it is"
    Compressed "hosts that do not decode it fail to parse the reply; honour Accept-Encoding"
    UnterminatedEvent "hosts discard an incomplete event and time out; end each with a blank line"
    EventName "hosts read only events named message; leave the name out"
    GetRefused "some hosts reconnect in a loop; answer 405 when there is no stream to offer"
    SessionSplit "requests will fail at random; give the load balancer session affinity, or run the server stateless"
    DeadSessionStatus "hosts start a new session only after a 404, so they never recover; answer 404"
    Unanswered "a host waits until it times out; answer every request"
    NoOauth "hosts cannot log in; publish protected resource metadata"
    OauthMetadata "hosts refuse to log in; correct the metadata"
    Challenge "hosts that do not guess the well-known URLs cannot log in; send WWW-Authenticate with resource_metadata"
    ResourceMismatch "strict hosts refuse to log in; make `resource` the server's exact URL"
    OfflineScope "clients ask for refresh tokens that they may not want; take offline_access out of scopes_supported"
}
