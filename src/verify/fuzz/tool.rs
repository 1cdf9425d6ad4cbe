//! A tool as `fuzz` sees it: what it may do, and so what it may be given.

use crate::{
    protocol::content::OutputSchema,
    schema::generate::{Role, words_of},
    support::json::{Json, JsonBuf},
};

const READING_VERBS: [&str; 10] =
    ["get", "list", "search", "find", "read", "query", "fetch", "show", "describe", "lookup"];
const CREATING_VERBS: [&str; 12] =
    ["create", "add", "new", "insert", "register", "open", "start", "make", "save", "write", "post", "upload"];
const REMOVING_VERBS: [&str; 8] = ["delete", "remove", "cancel", "drop", "close", "clear", "destroy", "purge"];

/// What the annotations say that a tool does. Without them, the specification presumes the worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    ReadOnly,
    Additive,
    MayDestroy,
}

impl Effect {
    pub fn of(entry: Json<'_>) -> Self {
        match (hint(entry, "readOnlyHint"), hint(entry, "destructiveHint")) {
            (Some(true), _) => Self::ReadOnly,
            (_, Some(false)) => Self::Additive,
            _ => Self::MayDestroy,
        }
    }
}

pub struct Tool {
    pub name: String,
    pub entry: JsonBuf,
    pub input_schema: JsonBuf,
    pub output_schema: Option<OutputSchema>,
    pub effect: Effect,
    /// The words of its name.
    pub words: Vec<String>,
}

impl Tool {
    pub fn of(entry: Json<'_>) -> Self {
        let name = entry.get_str("name").unwrap_or_default().into_owned();
        let effect = Effect::of(entry);
        let input_schema = match entry.get("inputSchema") {
            Some(schema) => schema.to_buf(),
            None => JsonBuf::of(&serde_json::json!({"type": "object"})),
        };
        Self {
            words: words_of(&name),
            name,
            entry: entry.to_buf(),
            input_schema,
            output_schema: OutputSchema::of(entry),
            effect,
        }
    }

    fn has_word(&self, wanted: &[&str]) -> bool {
        self.words.iter().any(|word| wanted.contains(&word.as_str()))
    }

    /// Whether an id in its result may be that of something that the call has made. Most tools have no annotations, so
    /// the name must tell a writer from a reader.
    pub fn is_writer(&self) -> bool {
        let declares_writing = hint(self.entry.view(), "readOnlyHint") == Some(false);
        let seems_to_write = self.effect == Effect::Additive || declares_writing || self.has_word(&CREATING_VERBS);
        let starts_as_reader = self.words.iter().take(2).any(|word| READING_VERBS.contains(&word.as_str()));
        let starts_as_writer = self.words.first().is_some_and(|word| CREATING_VERBS.contains(&word.as_str()));
        self.effect != Effect::ReadOnly && seems_to_write && (starts_as_writer || !starts_as_reader)
    }

    /// Whether a record is probably gone once this tool has been given its id.
    pub fn removes(&self) -> bool {
        self.effect == Effect::MayDestroy
            && (self.has_word(&REMOVING_VERBS) || hint(self.entry.view(), "destructiveHint") == Some(true))
    }

    /// Whether its honest results may hold a stack trace.
    pub fn returns_logs(&self) -> bool {
        const TOPICS: [&str; 8] = ["log", "trace", "traceback", "stacktrace", "error", "exception", "crash", "console"];
        let description = words_of(&self.entry.view().get_str("description").unwrap_or_default());
        let is_described_so =
            description.iter().take(20).any(|word| word != "error" && TOPICS.contains(&word.as_str()));
        !self.is_writer() && (self.has_word(&TOPICS) || is_described_so)
    }

    /// Whether it runs the caller's code or SQL, so that an exception is the caller's and not its own.
    pub fn runs_code(&self) -> bool {
        self.input_schema.view().entries("properties").any(|(name, schema)| {
            let description = schema.get_str("description").unwrap_or_default();
            matches!(Role::of(&name, "", &description), Role::Code | Role::Sql)
        })
    }
}

fn hint(entry: Json<'_>, name: &str) -> Option<bool> {
    entry.at(&["annotations", name])?.as_bool()
}
