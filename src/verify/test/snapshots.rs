//! The file beside a test that holds what `expect snapshot` compares with.
//!
//! ```text
//! # mcpcli snapshots, version 1. `mcpcli test --update` writes this file.
//!
//! > get_issue id:=$new.id
//! > expect snapshot del(.id)
//! {
//!   "title": "Abc"
//! }
//! ```
//!
//! An entry is known by its `>` lines and not by a line number, so editing one part of a test leaves the snapshots of
//! the others as they are. No line of a value starts with `>` or `#`, or is empty.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use indexmap::IndexMap;

use super::show;
use crate::support::{
    files,
    json::{Json, JsonBuf},
    problem::{Code, Problem, Result},
    secret::{self, differs_only_by_plain_secrets, matches_masked, text_matches_masked},
};

const HEADER_START: &str = "# mcpcli snapshots, version ";
const VERSION: u64 = 1;
const HEADER_END: &str = ". `mcpcli test --update` writes this file.";

/// The text of each value, by its `>` lines.
type Entries = IndexMap<String, String>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Compare,
    Update,
}

pub struct Snapshots {
    path: PathBuf,
    mode: Mode,
    stored: Entries,
    /// Those that this run has come to.
    taken: Entries,
    /// How often each command and expression have come together.
    repeats: HashMap<String, usize>,
}

impl Snapshots {
    /// Reads those of a test. It need not have any.
    pub fn read(test: &Path, mode: Mode) -> Result<Self> {
        let path = test.with_added_extension("snap");
        let text = match mode {
            _ if !path.exists() => String::new(),
            Mode::Compare => files::read_text(&path)?,
            Mode::Update => files::read_reserved(&path)?,
        };
        let stored = parse(&text, &path)?;
        Ok(Self { path, mode, stored, taken: Entries::new(), repeats: HashMap::new() })
    }

    /// Fails unless the outputs of the expression are the stored ones. An update takes them as they are.
    pub fn compare(&mut self, command: &str, expression: &str, outputs: Json<'_>) -> Result<()> {
        let values: Vec<String> = show::stored(outputs).view().elements().map(show::layout).collect();
        if values.is_empty() {
            let message = "the expression gives no output, so there is nothing to compare";
            return Err(Problem::new(Code::Assertion, message).hint("[...] around it makes an empty array of that"));
        }
        let actual = values.join("\n---\n");
        let key = self.next_key(command, expression);
        let entry = self.find(&key);
        let stored = entry.map(|(_, value)| value);
        if let Some((stored_key, stored)) = entry
            && is_same(stored, &actual)
        {
            self.taken.insert(stored_key.clone(), stored.clone());
            return Ok(());
        }
        if self.mode == Mode::Update {
            self.taken.insert(key, actual);
            return Ok(());
        }
        let file = self.path.display();
        let (message, evidence) = match stored {
            Some(stored) => {
                (format!("the value differs from its snapshot in {file}"), show::diff_evidence(stored, &actual))
            }
            None => (format!("there is no snapshot for this line in {file}"), show::lines_evidence("actual", &actual)),
        };
        Err(Problem::new(Code::Assertion, message)
            .with_all_evidence([evidence])
            .hint("if it is right, --update writes it"))
    }

    /// Which words are secret depends on the environment, and that differs between a laptop and CI.
    fn find(&self, key: &str) -> Option<(&String, &String)> {
        let is_masked_otherwise =
            |stored: &str| differs_only_by_plain_secrets(stored, key) && !self.taken.contains_key(stored);
        self.stored.get_key_value(key).or_else(|| self.stored.iter().find(|(stored, _)| is_masked_otherwise(stored)))
    }

    fn next_key(&mut self, command: &str, expression: &str) -> String {
        let assertion = if expression == "." { String::new() } else { format!(" {}", show::excerpt(expression)) };
        let key = format!("> {}\n> expect snapshot{assertion}", show::excerpt(&show::shared_line(command)));
        let repeats = self.repeats.entry(key.clone()).or_default();
        *repeats += 1;
        if *repeats == 1 { key } else { format!("{key}\n> (number {repeats})") }
    }

    /// Under `--update`, writes the file if it has changed. Gives how many snapshots are new, different or dropped.
    ///
    /// A test that stopped early keeps the snapshots that it did not come to.
    pub fn save(mut self, has_run_to_end: bool) -> Result<usize> {
        if self.mode != Mode::Update {
            return Ok(0);
        }
        let mut changes = self.taken.iter().filter(|(key, value)| self.stored.get(*key) != Some(value)).count();
        self.stored.retain(|key, _| !self.taken.contains_key(key));
        if has_run_to_end {
            changes += self.stored.len();
        } else {
            self.taken.extend(self.stored);
        }
        if changes > 0 {
            files::replace(&self.path, write(&self.taken).as_bytes())?;
        }
        Ok(changes)
    }
}

/// Numbers are compared by their values. Under `--show-secrets` the actual value has lost its masks.
fn is_same(stored: &str, actual: &str) -> bool {
    if stored == actual || differs_only_by_plain_secrets(stored, actual) {
        return true;
    }
    match (JsonBuf::parse(stored), JsonBuf::parse(actual)) {
        (Ok(stored), Ok(actual)) if secret::are_shown() => matches_masked(stored.view(), actual.view()),
        (Ok(stored), Ok(actual)) => stored.view().canonical() == actual.view().canonical(),
        _ => secret::are_shown() && text_matches_masked(stored, actual),
    }
}

fn write(entries: &Entries) -> String {
    let mut text = format!("{HEADER_START}{VERSION}{HEADER_END}\n");
    for (key, value) in entries {
        text += &format!("\n{key}\n{value}\n");
    }
    text
}

fn parse(text: &str, path: &Path) -> Result<Entries> {
    let mut lines = text.split(['\n', '\r']).map(str::trim_end).filter(|line| !line.is_empty());
    let Some(header) = lines.next() else { return Ok(Entries::new()) };
    let version = header.strip_prefix(HEADER_START).and_then(|rest| rest.split('.').next()?.parse().ok());
    match version {
        Some(VERSION) => {}
        Some(other) => return Err(Problem::unknown_format(path, other, VERSION)),
        None => {
            return Err(Problem::file("read", path, "it is not a file of snapshots")
                .hint("move it away, and run with --update"));
        }
    }
    let mut lines = lines.filter(|line| !line.starts_with('#')).peekable();
    let mut entries = Entries::new();
    while lines.peek().is_some() {
        let key: Vec<&str> = std::iter::from_fn(|| lines.next_if(|line| line.starts_with('>'))).collect();
        let value: Vec<&str> = std::iter::from_fn(|| lines.next_if(|line| !line.starts_with('>'))).collect();
        entries.insert(key.join("\n"), value.join("\n"));
    }
    Ok(entries)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::support::json::tests::{any_value, seeded};

    fn any_snapshot() -> impl Strategy<Value = JsonBuf> {
        prop_oneof![
            any_value().prop_map(|value| JsonBuf::of(&value)),
            r"[a>#| \t\r\n-]{0,12}".prop_map(|text| JsonBuf::of(&text))
        ]
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_file_gives_back_its_values_with_any_line_ends(values in prop::collection::vec(any_snapshot(), 0..4)) {
            let entries: Entries =
                values.iter().enumerate().map(|(index, value)| (format!("> t {index}"), show::layout(value.view()))).collect();
            for line_end in ["\n", "\r\n", "\r"] {
                prop_assert_eq!(&parse(&write(&entries).replace('\n', line_end), Path::new("")).unwrap(), &entries);
            }
        }

        #[test]
        fn different_values_never_share_a_snapshot(one in any_snapshot(), other in any_snapshot()) {
            let are_equal = one.view().canonical() == other.view().canonical();
            prop_assert_eq!(is_same(&show::layout(one.view()), &show::layout(other.view())), are_equal);
        }
    }
}
