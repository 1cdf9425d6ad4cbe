//! A finding as calls that a person or `mcpcli test` can make again.

use std::time::Duration;

use serde_json::json;

use super::{
    report::{Finding, Step},
    symptom::Kind,
};
use crate::{
    protocol::wire::{Frame, Medium},
    schema::arguments::split,
    support::json::JsonBuf,
    verify::test::generate::{Call, End, Entry, paragraphs},
};

/// How long a saved test waits for a call that hung, so that it does not take the usual minute to fail.
const HANG_TIMEOUT: Duration = Duration::from_secs(10);

impl Step {
    fn entry(&self, flags: Vec<String>, assertions: Vec<String>) -> Option<Entry> {
        let params = json!({"name": self.tool, "arguments": self.arguments});
        let request = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params});
        let request = Frame::read(request.to_string(), Medium::Stdio).message()?.clone();
        let result = JsonBuf::of(&json!({"content": [], "structuredContent": self.value.as_deref()}));
        Some(Entry::Call(Call { flags, assertions, ..Call::new(request, End::Result(result)) }.into()))
    }
}

impl Finding {
    /// The lines for each call. A test skips our validation, so that it still runs once the schema is tighter.
    fn paragraphs(&self, is_test: bool) -> Vec<String> {
        let mut entries = Vec::new();
        for step in &self.steps {
            let mut flags = Vec::new();
            if is_test || step.is_invalid {
                flags.push("--no-validate".to_owned());
            }
            if is_test && self.kind == Kind::Hang {
                flags.extend(["--timeout".to_owned(), humantime::format_duration(HANG_TIMEOUT).to_string()]);
            }
            entries.extend(step.entry(flags, vec!["expect handled".to_owned()]));
        }
        paragraphs(&entries)
    }

    /// A test that fails until the bug is fixed.
    pub fn test(&self) -> String {
        format!("# Found by `mcpcli fuzz`: {}.\n\n{}\n", self.kind.id(), self.paragraphs(true).join("\n\n"))
    }

    /// The calls as the lines of a REPL script.
    pub fn script(&self) -> Vec<String> {
        let paragraphs = self.paragraphs(false);
        paragraphs.iter().filter_map(|paragraph| paragraph.lines().rev().nth(1)).map(String::from).collect()
    }

    /// The words after `mcpcli call SERVER`, if a single call shows it.
    pub fn call_words(&self) -> Option<Vec<String>> {
        let ([step], [line]) = (&self.steps[..], &self.script()[..]) else { return None };
        let mut words = split(line).whole().ok()?;
        if words.first() != Some(&step.tool) {
            words.remove(0);
        }
        Some(words)
    }
}
