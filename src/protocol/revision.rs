//! The revisions that we speak, and how they differ.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize, Serializer};

use super::{rpc, wire::Medium};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Revision {
    Nov2024,
    Mar2025,
    Jun2025,
    Nov2025,
    Jul2026,
}

/// What a revision has.
#[derive(Clone, Copy)]
pub struct Features {
    pub date: &'static str,
    /// `initialize`, and with it sessions, resumption, pings and server requests.
    /// Without it, every request carries `_meta` and routing headers.
    pub handshake: bool,
    /// A stream from the server that the client opens with GET.
    pub get_stream: bool,
    /// `logging/setLevel`. Without it, each request carries the level in `_meta`.
    pub set_level: bool,
    /// A list says how long it may be cached.
    pub list_expiry: bool,
    /// A result has a `resultType`.
    pub result_types: bool,
    /// On HTTP, parameters that are marked `x-mcp-header` are copied into headers.
    pub parameter_headers: bool,
    /// JSON-RPC batches.
    pub batches: bool,
    /// Closing an HTTP response cancels its request, and no notification is sent.
    pub cancels_by_closing: bool,
    /// The `completions` capability. Before it, a server could only be asked.
    pub declares_completions: bool,
    pub elicitation: bool,
    /// Elicitation by URL as well as by form.
    pub elicitation_modes: bool,
    /// Tasks that the client asks for. From 2026-07-28 the server decides, under an extension.
    pub requested_tasks: bool,
    /// A server that requires OAuth must publish protected resource metadata.
    pub resource_metadata: bool,
    /// The error code for a resource that does not exist.
    pub resource_not_found: i64,
}

const FIRST: Features = Features {
    date: "2024-11-05",
    handshake: true,
    get_stream: true,
    set_level: true,
    list_expiry: false,
    result_types: false,
    parameter_headers: false,
    batches: false,
    cancels_by_closing: false,
    declares_completions: false,
    elicitation: false,
    elicitation_modes: false,
    requested_tasks: false,
    resource_metadata: false,
    resource_not_found: rpc::RESOURCE_NOT_FOUND,
};

/// In the order of the variants of [`Revision`].
const TABLE: [Features; 5] = [
    FIRST,
    Features { date: "2025-03-26", batches: true, declares_completions: true, ..FIRST },
    Features { date: "2025-06-18", declares_completions: true, elicitation: true, resource_metadata: true, ..FIRST },
    Features {
        date: "2025-11-25",
        declares_completions: true,
        elicitation: true,
        elicitation_modes: true,
        requested_tasks: true,
        resource_metadata: true,
        ..FIRST
    },
    Features {
        date: "2026-07-28",
        handshake: false,
        get_stream: false,
        set_level: false,
        list_expiry: true,
        result_types: true,
        parameter_headers: true,
        cancels_by_closing: true,
        declares_completions: true,
        elicitation: true,
        elicitation_modes: true,
        resource_metadata: true,
        resource_not_found: rpc::INVALID_PARAMS,
        ..FIRST
    },
];

impl Revision {
    pub const ALL: [Self; 5] = [Self::Nov2024, Self::Mar2025, Self::Jun2025, Self::Nov2025, Self::Jul2026];
    pub const OLDEST: Self = Self::Nov2024;
    pub const NEWEST: Self = Self::Jul2026;
    pub const NEWEST_WITH_HANDSHAKE: Self = Self::Nov2025;

    /// Reads as a question: `revision.has().batches`.
    pub fn has(self) -> Features {
        TABLE[self as usize]
    }

    pub fn date(self) -> &'static str {
        self.has().date
    }

    /// Every revision, as a list for people.
    pub fn all_dates() -> String {
        Self::ALL.map(Self::date).join(", ")
    }
}

impl FromStr for Revision {
    type Err = String;

    fn from_str(date: &str) -> Result<Self, String> {
        let found = Self::ALL.into_iter().find(|revision| revision.date() == date);
        found.ok_or_else(|| format!("the revisions are {}", Self::all_dates()))
    }
}

impl fmt::Display for Revision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.date())
    }
}

impl Serialize for Revision {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.date())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TransportKind {
    Stdio,
    /// Streamable HTTP.
    Http,
    /// HTTP+SSE, the transport of 2024-11-05.
    Sse,
}

impl TransportKind {
    pub fn medium(self) -> Medium {
        if self == Self::Stdio { Medium::Stdio } else { Medium::Http }
    }
}

impl fmt::Display for TransportKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Stdio => "stdio",
            Self::Http => "Streamable HTTP",
            Self::Sse => "HTTP+SSE",
        })
    }
}
