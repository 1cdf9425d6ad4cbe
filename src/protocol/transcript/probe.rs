//! The probes of `check` that look like any client's traffic, and so need a mark.
//!
//! The mark is a note in the trace. It names an exchange, or else the connection that it is on, or else the next
//! connection to open. Recordings and baselines store the labels, so a label is never changed.

const NOTE_PREFIX: &str = "probe: ";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Probe {
    /// A connection that is opened while another is in use. On stdio it is a second process.
    SecondClient,
    /// A connection that is opened after another has ended.
    LaterClient,
    /// A connection that only tries an `initialize` with an unknown version, unknown capabilities or optional members.
    OddHandshake,
    /// A process that is started in the root directory, with few variables.
    HostStart,
    /// A process that is started in our own directory, with few variables.
    BareStart,

    FirstClientAgain,
    ZeroId,
    NegativeId,
    LargeId,
    EmptyId,
    UuidId,
    NonAsciiId,
    NonAsciiText,
    ProgressToken,
    NumericProgressToken,
    ForeignMeta,
    ForeignMetaInCall,
    UnknownCapabilities,
    EmptyParams,
    NoArguments,
    NoClientInfo,
    LargeRequest,
}

const LABELS: [(Probe, &str); 22] = [
    (Probe::SecondClient, "a second client beside the first"),
    (Probe::LaterClient, "a second client after the first had left"),
    (Probe::OddHandshake, "an unusual handshake"),
    (Probe::HostStart, "a start in the root directory"),
    (Probe::BareStart, "a start without the shell's variables"),
    (Probe::FirstClientAgain, "a request of the first client once a second had come"),
    (Probe::ZeroId, "a request with the id 0"),
    (Probe::NegativeId, "a request with a negative id"),
    (Probe::LargeId, "a request with an id beyond 32 bits"),
    (Probe::EmptyId, "a request with an empty string as its id"),
    (Probe::UuidId, "a request with a UUID as its id"),
    (Probe::NonAsciiId, "a request with a non-ASCII id"),
    (Probe::NonAsciiText, "a request with non-ASCII text"),
    (Probe::ProgressToken, "a list with a progress token in _meta"),
    (Probe::NumericProgressToken, "a list with a number as its progress token in _meta"),
    (Probe::ForeignMeta, "a list with a host's own key in _meta"),
    (Probe::ForeignMetaInCall, "a call with a host's own key in _meta"),
    (Probe::UnknownCapabilities, "a request with unknown client capabilities"),
    (Probe::EmptyParams, "a list with empty params"),
    (Probe::NoArguments, "a call without arguments"),
    (Probe::NoClientInfo, "a request without clientInfo"),
    (Probe::LargeRequest, "a large request"),
];

impl Probe {
    pub fn label(self) -> &'static str {
        LABELS.iter().find(|(probe, _)| *probe == self).map_or("", |(_, label)| label)
    }

    pub fn of_label(label: &str) -> Option<Self> {
        LABELS.iter().find(|(_, known)| *known == label).map(|(probe, _)| *probe)
    }

    /// The text of the note that marks it.
    pub fn note(self) -> String {
        format!("{NOTE_PREFIX}{}", self.label())
    }

    pub fn of_note(note: &str) -> Option<Self> {
        Self::of_label(note.strip_prefix(NOTE_PREFIX)?)
    }
}
