//! A failure with its cause, the evidence for it and the fix.

mod code;

use std::{borrow::Cow, fmt, ops::Deref};

use serde::Serialize;

pub use code::{Code, Status};

use crate::support::json::{Json, JsonBuf};

pub type Result<T, E = Problem> = std::result::Result<T, E>;

/// Boxed, so that a `Result` stays small on the paths that succeed.
#[derive(Clone, Debug, Serialize)]
#[serde(transparent)]
pub struct Problem(Box<Details>);

#[derive(Clone, Debug, Serialize)]
pub struct Details {
    pub code: Code,
    pub message: String,
    pub hint: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub evidence: Vec<Evidence>,
    /// The server's JSON-RPC error object, exactly as sent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rpc: Option<JsonBuf>,
    /// A report on stdout has said it all, so only `--json` repeats it.
    #[serde(skip)]
    pub is_reported: bool,
}

/// One thing that was seen.
#[derive(Clone, Debug, Serialize)]
pub struct Evidence {
    pub label: Cow<'static, str>,
    pub text: String,
}

impl Problem {
    /// A problem whose hint is the usual fix for its code.
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        let hint = code.fix().to_owned();
        Self(Box::new(Details {
            code,
            message: message.into(),
            hint,
            evidence: Vec::new(),
            rpc: None,
            is_reported: false,
        }))
    }

    /// A stored file whose format has a version that we do not read.
    pub fn unknown_format(path: &std::path::Path, found: u64, known: u64) -> Self {
        Self::file("read", path, format!("its format is version {found}, and this mcpcli knows {known}"))
            .hint("upgrade mcpcli")
    }

    pub fn usage(message: impl Into<String>) -> Self {
        Self::new(Code::Usage, message)
    }

    /// A file that could not be read or written. `action` is a verb.
    pub fn file(action: &str, path: &std::path::Path, error: impl fmt::Display) -> Self {
        Self::new(Code::File, format!("cannot {action} {}: {error}", path.display()))
    }

    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.0.hint = hint.into();
        self
    }

    /// Adds evidence, unless there is none to show.
    pub fn with_evidence(mut self, label: impl Into<Cow<'static, str>>, text: impl Into<String>) -> Self {
        let text = text.into();
        if !text.is_empty() {
            self.0.evidence.push(Evidence { label: label.into(), text });
        }
        self
    }

    pub fn with_all_evidence(self, evidence: impl IntoIterator<Item = Evidence>) -> Self {
        evidence.into_iter().fold(self, |problem, seen| problem.with_evidence(seen.label, seen.text))
    }

    pub fn with_rpc(mut self, error: JsonBuf) -> Self {
        self.0.rpc = Some(error);
        self
    }

    /// Reads a problem back from its JSON, as another of our processes wrote it.
    pub fn from_json(json: Json<'_>) -> Option<Self> {
        let code = *Code::ALL.iter().find(|code| json.get_str("code").is_some_and(|id| id == code.id()))?;
        let problem = Self::new(code, json.get_str("message")?).hint(json.get_str("hint")?);
        let problem = json.get("rpc").into_iter().fold(problem, |problem, error| problem.with_rpc(error.to_buf()));
        json.items("evidence").try_fold(problem, |problem, seen| {
            Some(problem.with_evidence(seen.get_str("label")?.into_owned(), seen.get_str("text")?))
        })
    }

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
