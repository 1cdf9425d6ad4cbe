//! Reads a filter. Its words are `KEY:VALUE` or text, each perhaps after a `-` that negates it.
//!
//! Double quotes keep spaces and commas in a word, and a word that starts with one is always text. An open quote runs
//! to the end, since a filter is also read while it is being typed. An apostrophe is text, as in `can't`.

use std::{mem::discriminant, time::Duration};

use globset::Glob;

use super::{Condition, Filter, Name, Phrase, Status, Term};
use crate::{
    debug::timeline::Outcome,
    support::text::{near_miss, quoted},
};

const KEYS: [&str; 6] = ["tool", "method", "status", "slower", "faster", "id"];
const MAX_FILTER_BYTES: usize = 4096;

impl Filter {
    /// The error is one short sentence.
    pub fn parse(text: &str) -> Result<Self, String> {
        if text.len() > MAX_FILTER_BYTES {
            return Err(format!("a filter is longer than the limit of {MAX_FILTER_BYTES} bytes"));
        }
        let mut filter = Self::default();
        for word in split_outside_quotes(text, char::is_whitespace) {
            let (is_negated, word) = match word.strip_prefix(['-', '!']) {
                // `-32602` is an error code to look for.
                Some(rest) if !rest.is_empty() && !is_negative_number(word) => (true, rest),
                _ => (false, word),
            };
            filter.add(Condition { terms: terms_of(word)?, is_negated });
        }
        Ok(filter)
    }

    /// No call has two tools, so `tool:a tool:b` means either, as the flags do.
    fn add(&mut self, condition: Condition) {
        let Some(first) = condition.terms.first() else { return };
        let has_one_value = matches!(first, Term::Tool(_) | Term::Method(_) | Term::Status(_) | Term::Id(_));
        let is_alike = |other: &&mut Condition| {
            other.is_negated == condition.is_negated
                && other.terms.first().map(discriminant) == Some(discriminant(first))
        };
        match self.conditions.iter_mut().find(is_alike) {
            Some(earlier) if has_one_value => earlier.terms.extend(condition.terms),
            _ => self.conditions.push(condition),
        }
    }
}

fn is_negative_number(word: &str) -> bool {
    word.starts_with('-') && word.parse::<f64>().is_ok_and(f64::is_finite)
}

/// The parts keep their quotes, and none is empty.
fn split_outside_quotes(text: &str, is_separator: fn(char) -> bool) -> Vec<&str> {
    let mut is_quoted = false;
    let parts = text.split(|character| {
        is_quoted ^= character == '"';
        !is_quoted && is_separator(character)
    });
    parts.filter(|part| !part.is_empty()).collect()
}

fn unquoted(word: &str) -> &str {
    match word.strip_prefix('"') {
        Some(inner) => inner.strip_suffix('"').unwrap_or(inner),
        None => word,
    }
}

fn terms_of(word: &str) -> Result<Vec<Term>, String> {
    if let Some((key, values)) = word.split_once(':')
        && key.bytes().all(|byte| byte.is_ascii_alphabetic())
    {
        if KEYS.contains(&key) {
            let values = split_outside_quotes(values, |character| character == ',');
            if values.is_empty() {
                return Err(format!("{key}: needs a value, with no space before it"));
            }
            return values.into_iter().map(|value| term(key, unquoted(value))).collect();
        }
        // Any other word with a colon is text, such as a URL or `KeyError:`.
        let meant =
            near_miss(key, KEYS).or_else(|| KEYS.into_iter().find(|known| key.len() > 3 && known.starts_with(key)));
        if let Some(meant) = meant
            && !values.is_empty()
        {
            return Err(format!("there is no {key}:; write {meant}:, or put text in double quotes"));
        }
    }
    let text = unquoted(word);
    Ok(if text.is_empty() { Vec::new() } else { vec![Term::Text(Phrase::new(text))] })
}

fn term(key: &str, value: &str) -> Result<Term, String> {
    Ok(match key {
        "tool" => Term::Tool(name(value)?),
        "method" => Term::Method(name(value)?),
        "status" => Term::Status(status(value)?),
        "slower" => Term::Slower(time(key, value)?),
        "faster" => Term::Faster(time(key, value)?),
        _ => Term::Id(value.strip_prefix('#').unwrap_or(value).to_owned()),
    })
}

fn name(value: &str) -> Result<Name, String> {
    if !value.contains('*') {
        return Ok(Name::Exact(value.to_owned()));
    }
    let pattern = Glob::new(value).map_err(|error| format!("{} is no pattern: {}", quoted(value), error.kind()))?;
    Ok(Name::Pattern(pattern.compile_matcher()))
}

fn status(value: &str) -> Result<Status, String> {
    Ok(match value {
        "ok" => Status::Of(Outcome::Ok),
        "error" => Status::Of(Outcome::Error),
        "unanswered" => Status::Of(Outcome::Unanswered),
        "defect" => Status::Defect,
        "failed" => Status::Failed,
        _ => {
            let refusal = |_| "status: takes ok, error, unanswered, defect, failed or an error's code".to_owned();
            Status::Code(value.parse().map_err(refusal)?)
        }
    })
}

/// A bare number is refused, since it might be meant as seconds or as milliseconds.
fn time(key: &str, value: &str) -> Result<Duration, String> {
    humantime::parse_duration(value).map_err(|_| format!("{key}: takes a time with its unit, such as 500ms or 2s"))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::{
        debug::timeline::{Entry, EntryKind},
        support::json::tests::seeded,
    };

    fn finds(filter: &str, text: &str) -> bool {
        let kind = EntryKind::Stderr(text.to_owned());
        Filter::parse(filter).unwrap().matches_entry(&Entry { at: Duration::ZERO, number: 0, positions: vec![], kind })
    }

    #[test]
    fn what_only_looks_like_syntax_is_text() {
        for text in ["https://host/a", "KeyError:", "can't", "-32602", "-", r"C:\tmp", "a,b", r#"{"a":1}"#, "Tools:"] {
            assert!(finds(text, text) && !finds(text, "other"), "{text}");
        }
        assert!(finds(r#""tool:a b"#, "tool:a b"));
    }

    #[test]
    fn a_mistake_is_refused() {
        for filter in ["tool:", "tools:a", "slow:1s", "status:bad", "slower:500", "tool:[*", "tool: a"] {
            assert!(Filter::parse(filter).is_err(), "{filter}");
        }
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn any_text_is_a_filter_or_has_a_reason(text in r#"(tool:|status:|slower:|id:|ok|1|ms|É|[-!"*,: \[\\{]){0,12}"#) {
            if let Err(reason) = Filter::parse(&text) {
                prop_assert!(!reason.is_empty() && !reason.contains('\n'));
            }
        }

        #[test]
        fn a_quoted_phrase_finds_itself_and_its_negation_does_not(phrase in r#"[^"Σ]{1,12}"#, before in r"\PC{0,4}") {
            let text = format!("{before}{phrase}.");
            let quoted = format!("\"{phrase}\"");
            let negated = format!("-{quoted}");
            prop_assert!(finds(&quoted, &text) && !finds(&negated, &text));
        }

        #[test]
        fn words_must_all_hold_in_any_order(words in prop::collection::vec("-?[a-c]{1,2}", 0..4), text in "[a-cA-C ]{0,8}") {
            let holds = |word: &String| text.to_lowercase().contains(word.trim_start_matches('-')) != word.starts_with('-');
            prop_assert_eq!(finds(&words.join("  "), &text), words.iter().all(holds));
        }
    }
}
