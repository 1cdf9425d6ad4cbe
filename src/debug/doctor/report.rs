//! What `doctor` found.

use std::time::Duration;

use serde::{Serialize, Serializer};

use crate::{
    client::{Options, transport::Target},
    protocol::wire::Defect,
    support::{problem::Problem, text::milliseconds},
};

#[derive(Default)]
pub struct Report {
    pub stages: Vec<StageResult>,
    /// The one failure that blocks the rest.
    pub diagnosis: Option<Problem>,
    pub fix: Option<Fix>,
    /// The failing HTTP request as the words of a curl command, without secrets.
    pub curl: Option<Vec<String>>,
    /// The first defect of each kind that was tolerated on the way.
    pub defects: Vec<Defect>,
    /// What works here and may not in a host.
    pub hazards: Vec<String>,
    /// Each step of OAuth that was taken.
    pub oauth_steps: Vec<String>,
}

/// A way to connect that was tried and worked.
#[derive(Clone)]
pub struct Fix {
    /// The very values that were connected with. The command for the user is written from these.
    pub target: Target,
    pub options: Options,
    /// Whether the address is all that differs from what the user gave.
    pub changes_only_address: bool,
    /// What answered.
    pub found: String,
}

/// A part of connecting that can fail by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Resolve,
    Connect,
    Tls,
    Endpoint,
    Transport,
    Authorization,
    Session,
    Streaming,
    Command,
    Start,
    Framing,
    Handshake,
    Catalogue,
    Exit,
    Environment,
}

impl Stage {
    pub fn name(self) -> &'static str {
        match self {
            Self::Resolve => "resolve",
            Self::Connect => "connect",
            Self::Tls => "tls",
            Self::Endpoint => "endpoint",
            Self::Transport => "transport",
            Self::Authorization => "authorization",
            Self::Session => "session",
            Self::Streaming => "streaming",
            Self::Command => "command",
            Self::Start => "start",
            Self::Framing => "framing",
            Self::Handshake => "handshake",
            Self::Catalogue => "catalogue",
            Self::Exit => "exit",
            Self::Environment => "environment",
        }
    }
}

impl Serialize for Stage {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Ok,
    Warn,
    Fail,
    Skip,
}

#[derive(Serialize)]
pub struct StageResult {
    #[serde(rename = "name")]
    pub stage: Stage,
    pub verdict: Verdict,
    pub detail: String,
    #[serde(rename = "ms", serialize_with = "as_milliseconds")]
    pub time: Option<Duration>,
}

fn as_milliseconds<S: Serializer>(time: &Option<Duration>, serializer: S) -> Result<S::Ok, S::Error> {
    time.map(milliseconds).serialize(serializer)
}
