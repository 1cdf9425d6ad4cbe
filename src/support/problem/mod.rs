//! A failure that stops a command: what happened, the evidence for it and the fix.
//!
//! The message, the hint and the labels are for people. Code decides by the [`Code`], by the [`Cause`] where the code
//! is too coarse, and by the [`EvidenceKind`]s.

mod code;
mod evidence;
mod excerpt;
mod relay;
mod table;

use std::{borrow::Cow, fmt, ops::Deref, path::Path};

use serde::{Deserialize, Serialize, Serializer};

pub use self::{
    code::{Code, Status},
    evidence::{Evidence, EvidenceKind},
    excerpt::Excerpt,
};
use crate::support::json::JsonBuf;

pub type Result<T, E = Problem> = std::result::Result<T, E>;

/// Boxed, so that a `Result` stays small on the paths that succeed.
#[derive(Clone, Debug, Serialize)]
#[serde(transparent)]
pub struct Problem(Box<Details>);

/// It serializes as the documented `--json` error.
#[derive(Clone, Debug, Serialize)]
pub struct Details {
    pub code: Code,
    #[serde(skip)]
    pub cause: Option<Cause>,
    pub message: String,
    /// The start of the message, if an explanation was added to it.
    #[serde(skip)]
    headline: Option<String>,
    pub hint: Hint,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub evidence: Vec<Evidence>,
    /// The server's JSON-RPC error object, exactly as sent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rpc: Option<JsonBuf>,
    /// A report on stdout has said it all, so only `--json` repeats it.
    #[serde(skip)]
    pub is_reported: bool,
}

/// Why a problem arose, where other code needs to know more than its [`Code`] says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Cause {
    /// A name is probably a typo, and the message suggests the right one.
    NearMiss,
    /// Plain HTTP was sent to a port that speaks TLS.
    PortSpeaksTls,
    /// The port accepted a connection, and closed it without a byte of response.
    HungUp,
    /// A Python server died because its streams are not UTF-8.
    StreamsNotUtf8,
    /// The server exited with status 0.
    ExitedCleanly,
    /// The server wants a session id, and none has reached us.
    SessionIdNotReceived,
}

/// What to do about a problem.
#[derive(Clone, Debug)]
pub struct Hint {
    /// Empty if running `doctor` is all that we can suggest.
    pub advice: String,
    /// What `doctor` would try. It is apart so that `doctor` does not recommend itself.
    pub doctor: Option<String>,
}

impl fmt::Display for Hint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.doctor {
            None => f.write_str(&self.advice),
            Some(doctor) if self.advice.is_empty() => f.write_str(doctor),
            Some(doctor) => write!(f, "{}; {doctor}", self.advice),
        }
    }
}

impl Serialize for Hint {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl Problem {
    /// A problem whose hint is the usual fix for its code.
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            code,
            cause: None,
            message: message.into(),
            headline: None,
            hint: code.hint(),
            evidence: Vec::new(),
            rpc: None,
            is_reported: false,
        }))
    }

    /// A stored file whose format has a version that we do not read.
    pub fn unknown_format(path: &Path, found: u64, known: u64) -> Self {
        Self::file("read", path, format!("its format is version {found}, and this mcpcli knows {known}"))
            .hint("upgrade mcpcli")
    }

    pub fn usage(message: impl Into<String>) -> Self {
        Self::new(Code::Usage, message)
    }

    /// A file that could not be read or written. `action` is a verb.
    pub fn file(action: &str, path: &Path, error: impl fmt::Display) -> Self {
        Self::new(Code::File, format!("cannot {action} {}", path.display())).because(error)
    }

    /// Adds ": REASON" to the message.
    pub fn because(self, reason: impl fmt::Display) -> Self {
        self.explained(&format!(": {reason}"))
    }

    /// Adds ", so CONCLUSION" to the message.
    pub fn so(self, conclusion: impl fmt::Display) -> Self {
        self.explained(&format!(", so {conclusion}"))
    }

    fn explained(mut self, explanation: &str) -> Self {
        if self.headline.is_none() {
            self.0.headline = Some(self.message.clone());
        }
        self.0.message += explanation;
        self
    }

    /// What happened: the message without what [`Problem::because`] and [`Problem::so`] added.
    pub fn headline(&self) -> &str {
        self.headline.as_deref().unwrap_or(&self.message)
    }

    /// Takes the message and the headline of another problem.
    pub fn with_wording_of(mut self, other: &Self) -> Self {
        self.0.message = other.message.clone();
        self.0.headline = other.headline.clone();
        self
    }

    /// The same failure under another code, with the usual hint of that code.
    pub fn with_code(mut self, code: Code) -> Self {
        self.0.code = code;
        self.0.hint = code.hint();
        self
    }

    pub fn with_cause(mut self, cause: Cause) -> Self {
        self.0.cause = Some(cause);
        self
    }

    /// Replaces the whole hint.
    pub fn hint(self, advice: impl Into<String>) -> Self {
        self.with_hint(Hint { advice: advice.into(), doctor: None })
    }

    pub fn with_hint(mut self, hint: Hint) -> Self {
        self.0.hint = hint;
        self
    }

    /// Ends the hint with what `doctor` would try.
    pub fn doctor_hint(mut self, text: &str) -> Self {
        self.0.hint.doctor = Some(text.to_owned());
        self
    }

    /// Adds evidence that only people read, unless the text is empty.
    pub fn with_evidence(self, label: impl Into<Cow<'static, str>>, text: impl Into<String>) -> Self {
        self.with_typed_evidence(EvidenceKind::Other, label, text)
    }

    /// Adds evidence that code may look for, unless the text is empty.
    pub fn with_typed_evidence(
        self,
        kind: EvidenceKind,
        label: impl Into<Cow<'static, str>>,
        text: impl Into<String>,
    ) -> Self {
        self.with_all_evidence([Evidence::new(kind, label, text)])
    }

    pub fn with_all_evidence(mut self, evidence: impl IntoIterator<Item = Evidence>) -> Self {
        self.0.evidence.extend(evidence.into_iter().filter(|seen| !seen.text.is_empty()));
        self
    }

    /// Gives each piece of evidence of this kind another text.
    pub fn with_evidence_replaced(mut self, kind: EvidenceKind, text: &str) -> Self {
        for seen in self.0.evidence.iter_mut().filter(|seen| seen.kind == kind) {
            seen.text = text.to_owned();
        }
        self
    }

    /// The text of the first evidence of a kind.
    pub fn evidence_of(&self, kind: EvidenceKind) -> Option<&str> {
        let found = self.evidence.iter().find(|seen| seen.kind == kind)?;
        Some(&found.text)
    }

    pub fn has_evidence(&self, kind: EvidenceKind) -> bool {
        self.evidence_of(kind).is_some()
    }

    pub fn with_rpc(mut self, error: JsonBuf) -> Self {
        self.0.rpc = Some(error);
        self
    }

    /// Marks the problem as one that a report on stdout has shown already.
    pub fn reported(mut self) -> Self {
        self.0.is_reported = true;
        self
    }

    pub fn status(&self) -> Status {
        self.code.status()
    }
}

impl Deref for Problem {
    type Target = Details;

    fn deref(&self) -> &Details {
        &self.0
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Problem {}
