//! The secrets that are searched for, in each spelling that a text may give them.

use aho_corasick::{AhoCorasick, MatchKind};
use indexmap::IndexSet;
use url::form_urlencoded;

use super::spot;

/// Shorter values, such as `true` or `8080`, turn up in ordinary text. They are masked only
/// where their name stands beside them.
pub const MIN_SEARCHED: usize = 6;
/// A balancer may set a new cookie with each response, and the searcher is rebuilt for each new secret.
const MAX_OVERHEARD: usize = 256;

#[derive(Default)]
pub struct Known {
    kept: IndexSet<String>,
    /// The one seen longest ago comes first.
    overheard: IndexSet<String>,
    searcher: Option<AhoCorasick>,
    has_environment: bool,
}

impl Known {
    pub fn keep(&mut self, secrets: impl IntoIterator<Item = String>) {
        for secret in secrets.into_iter().filter(|secret| secret.len() >= MIN_SEARCHED) {
            if self.kept.insert(secret) {
                self.searcher = None;
            }
        }
    }

    pub fn overhear(&mut self, secrets: Vec<String>) {
        // Room is made first, so that the message at hand is masked however many secrets it holds.
        self.overheard.drain(..self.overheard.len().saturating_sub(MAX_OVERHEARD));
        let (again, new): (Vec<_>, Vec<_>) = secrets
            .into_iter()
            .filter(|secret| secret.len() >= MIN_SEARCHED && !self.kept.contains(secret))
            .partition(|secret| self.overheard.contains(secret));
        again.iter().for_each(|secret| _ = self.overheard.shift_remove(secret));
        if !new.is_empty() {
            self.searcher = None;
        }
        self.overheard.extend(again.into_iter().chain(new));
    }

    pub fn all(&mut self) -> impl Iterator<Item = &String> {
        // A stdio server inherits our variables and may print them.
        if !std::mem::replace(&mut self.has_environment, true) {
            let variables = std::env::vars_os();
            self.keep(
                variables.flat_map(|(name, value)| spot::in_pair(&name.to_string_lossy(), &value.to_string_lossy())),
            );
        }
        self.kept.iter().chain(&self.overheard)
    }

    /// `None` while there is nothing to search for.
    pub fn searcher(&mut self) -> Option<AhoCorasick> {
        if self.searcher.is_none() {
            let spellings: IndexSet<String> = self.all().flat_map(|secret| spellings(secret)).collect();
            let build = || AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(&spellings).ok();
            self.searcher = (!spellings.is_empty()).then(build).flatten();
        }
        self.searcher.clone()
    }
}

fn spellings(secret: &str) -> [String; 4] {
    let quoted = crate::support::json::to_text(secret);
    let in_json = &quoted[1..quoted.len() - 1];
    let in_url = form_urlencoded::byte_serialize(secret.as_bytes()).collect();
    [secret.to_owned(), in_json.replace('/', "\\/"), in_json.to_owned(), in_url]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_overheard_secrets_that_have_not_come_again_are_forgotten() {
        let mut known = Known::default();
        known.keep(["the-users-own".to_owned()]);
        for turn in 0..3 * MAX_OVERHEARD {
            known.overhear(vec![format!("rotating-{turn:04}"), "sent-each-time".to_owned()]);
        }
        let searcher = known.searcher().unwrap();
        let recent = format!("rotating-{:04}", 2 * MAX_OVERHEARD + 1);
        assert!(["the-users-own", "sent-each-time", &recent].iter().all(|secret| searcher.is_match(secret)));
        assert!(!searcher.is_match("rotating-0000"));
    }

    #[test]
    fn one_message_may_hold_more_than_are_remembered() {
        let mut known = Known::default();
        known.overhear((0..2 * MAX_OVERHEARD).map(|number| format!("in-bulk-{number:04}")).collect());
        assert!(known.searcher().unwrap().is_match("in-bulk-0000"));
    }
}
