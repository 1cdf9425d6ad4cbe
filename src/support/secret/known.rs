//! A set of secrets, and the automaton that finds them. It is built when it is first needed.

use std::{borrow::Cow, sync::Arc};

use aho_corasick::{AhoCorasick, MatchKind};
use indexmap::IndexMap;

use super::{MASK, class::Class, search::Searcher};

/// A balancer may set a new cookie with each response, and the automaton is rebuilt for each new secret.
pub const MAX_OVERHEARD: usize = 256;

#[derive(Clone)]
pub struct Entry {
    pub class: Class,
    /// What replaces a session id.
    pub stand_in: Option<String>,
}

impl Entry {
    pub fn of(secret: &str) -> Self {
        Self { class: Class::of(secret.as_bytes()), stand_in: None }
    }

    pub fn replacement(&self) -> Cow<'static, str> {
        self.stand_in.clone().map_or(Cow::Borrowed(MASK), Cow::Owned)
    }
}

pub struct Patterns {
    pub automaton: AhoCorasick,
    /// One for each pattern of the automaton.
    pub entries: Vec<Entry>,
    /// The secrets that have a line break in them.
    pub multi_line: Vec<String>,
}

#[derive(Default)]
pub struct Known {
    kept: IndexMap<String, Entry>,
    /// The one seen longest ago comes first.
    overheard: IndexMap<String, Entry>,
    patterns: Option<Arc<Patterns>>,
}

impl Known {
    /// Keeps secrets for good. The white space around one, such as the CR of a CRLF file, is no part of it.
    pub fn keep(&mut self, secrets: impl IntoIterator<Item = String>) {
        for secret in secrets {
            self.keep_as(&secret, Class::Short);
        }
    }

    /// Keeps a secret in at least this class.
    pub fn keep_as(&mut self, secret: &str, least: Class) {
        let secret = secret.trim();
        let class = Class::of(secret.as_bytes()).max(least);
        if secret.is_empty() || self.kept.get(secret).is_some_and(|entry| entry.class >= class) {
            return;
        }
        self.kept.insert(secret.to_owned(), Entry { class, stand_in: None });
        self.patterns = None;
    }

    /// Keeps secrets until many newer ones have come. True if any is new.
    pub fn overhear(&mut self, secrets: impl IntoIterator<Item = (String, Entry)>) -> bool {
        // Room is made first, so that the message at hand is masked however many secrets it holds.
        self.overheard.drain(..self.overheard.len().saturating_sub(MAX_OVERHEARD));
        let mut has_new = false;
        for (secret, entry) in secrets {
            if secret.is_empty() || self.kept.contains_key(&secret) {
                continue;
            }
            let was_known = self.overheard.shift_remove(&secret).is_some();
            has_new |= !was_known;
            self.overheard.insert(secret, entry);
        }
        if has_new {
            self.patterns = None;
        }
        has_new
    }

    pub fn all(&self) -> impl Iterator<Item = (&String, &Entry)> {
        self.kept.iter().chain(&self.overheard)
    }

    pub fn searcher(&mut self) -> Searcher {
        if self.patterns.is_none() {
            self.patterns = self.build().map(Arc::new);
        }
        match &self.patterns {
            Some(patterns) => Searcher { sets: vec![patterns.clone()] },
            None => Searcher::default(),
        }
    }

    /// `None` while there is nothing to search for.
    fn build(&self) -> Option<Patterns> {
        let mut spellings: IndexMap<String, Entry> = IndexMap::new();
        let mut multi_line = Vec::new();
        for (secret, entry) in self.all() {
            for spelling in spellings_of(secret) {
                spellings.entry(spelling).or_insert_with(|| entry.clone());
            }
            if secret.contains(['\n', '\r']) {
                multi_line.push(secret.clone());
                for line in telling_lines(secret) {
                    spellings.entry(line.to_owned()).or_insert_with(|| Entry::of(line));
                }
            }
        }
        if spellings.is_empty() {
            return None;
        }
        let automaton = AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(spellings.keys()).ok()?;
        Some(Patterns { automaton, entries: spellings.into_values().collect(), multi_line })
    }
}

/// The spellings that undoing backslashes and percent signs does not reveal: those of a form, a shell and HTML.
fn spellings_of(secret: &str) -> [String; 4] {
    let in_form = secret.replace(' ', "+");
    let in_shell_quotes = secret.replace('\'', r"'\''");
    let in_html = html_escape::encode_quoted_attribute(secret).into_owned();
    [secret.to_owned(), in_form, in_shell_quotes, in_html]
}

/// The lines of a secret that are masked alone too, since a logger may indent each or put a prefix before it.
/// The armour of a PEM file tells nothing, and the secrets in a JSON file are known by themselves.
fn telling_lines(secret: &str) -> Vec<&str> {
    if secret.starts_with('{') {
        return Vec::new();
    }
    let lines = secret.split(['\n', '\r']).map(str::trim);
    lines.filter(|line| !line.starts_with("-----") && Class::of(line.as_bytes()) > Class::Short).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn overhear(known: &mut Known, secrets: impl IntoIterator<Item = String>) {
        known.overhear(secrets.into_iter().map(|secret| (secret.clone(), Entry::of(&secret))));
    }

    #[test]
    fn only_overheard_secrets_that_have_not_come_again_are_forgotten() {
        let mut known = Known::default();
        known.keep(["the-users-own".to_owned()]);
        for turn in 0..3 * MAX_OVERHEARD {
            overhear(&mut known, [format!("rotating-{turn:04}"), "sent-each-time".to_owned()]);
        }
        let automaton = known.build().unwrap().automaton;
        let recent = format!("rotating-{:04}", 2 * MAX_OVERHEARD + 1);
        assert!(["the-users-own", "sent-each-time", &recent].iter().all(|secret| automaton.is_match(secret)));
        assert!(!automaton.is_match("rotating-0000"));
    }

    #[test]
    fn one_message_may_hold_more_than_are_remembered() {
        let mut known = Known::default();
        overhear(&mut known, (0..2 * MAX_OVERHEARD).map(|number| format!("in-bulk-{number:04}")));
        assert!(known.build().unwrap().automaton.is_match("in-bulk-0000"));
    }
}
