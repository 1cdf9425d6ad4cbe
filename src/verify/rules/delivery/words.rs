//! The words and numbers in a text or a JSON value, which stay the same when it is laid out in another way.

use std::collections::HashSet;

use crate::support::json::{Json, JsonBuf, Kind};

pub type Words = HashSet<String>;

/// The runs of letters and of digits, in lower case and with no leading zeros. `maxAge2` is three. A lone ASCII letter
/// is none, so that the `T` and `Z` of a timestamp do not count.
pub fn words_of(text: &str) -> Words {
    let mut words = Words::new();
    let mut start = 0;
    let mut previous = ' ';
    for (position, c) in text.char_indices() {
        let continues = previous.is_alphanumeric()
            && c.is_alphanumeric()
            && previous.is_numeric() == c.is_numeric()
            && !(previous.is_lowercase() && c.is_uppercase());
        if !continues {
            add_word(&mut words, &text[start..position]);
            start = position;
        }
        previous = c;
    }
    add_word(&mut words, &text[start..]);
    words
}

fn add_word(words: &mut Words, run: &str) {
    if is_number(run) {
        let digits = run.trim_start_matches('0');
        words.insert(if digits.is_empty() { "0" } else { digits }.to_owned());
    } else if run.len() > 1 && run.starts_with(char::is_alphanumeric) {
        words.insert(run.to_lowercase());
    }
}

pub fn is_number(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_digit())
}

/// The words of a string, number or boolean. `5.0` is `5`.
pub fn words_of_scalar(value: Json<'_>) -> Words {
    match value.as_decimal() {
        Some(number) => words_of(&number.to_string()),
        None if value.is(Kind::Null) => Words::new(),
        None => words_of(&value.plain()),
    }
}

/// The object or array that a text spells.
pub fn parse_container(text: &str) -> Option<JsonBuf> {
    if !text.trim_start().starts_with(['{', '[']) {
        return None;
    }
    JsonBuf::parse(text.to_owned()).ok()
}

/// What some JSON values hold, without their structure.
#[derive(Default)]
pub struct Vocabulary {
    pub keys: Words,
    /// The words of strings, numbers and booleans.
    pub values: Words,
    /// The lengths of arrays, which a summary often gives.
    pub lengths: HashSet<usize>,
}

impl Vocabulary {
    pub fn of(value: Json<'_>) -> Self {
        let mut vocabulary = Self::default();
        vocabulary.add(value);
        vocabulary
    }

    pub fn add(&mut self, value: Json<'_>) {
        match value.kind() {
            Kind::Object => {
                for (key, member) in value.members() {
                    self.keys.extend(words_of(&key));
                    self.add(member);
                }
            }
            Kind::Array => {
                self.lengths.insert(value.elements().count());
                for element in value.elements() {
                    self.add(element);
                }
            }
            // JSON inside a string has escapes, which are no part of its words.
            _ => match parse_container(&value.plain()) {
                Some(inner) => self.add(inner.view()),
                None => self.values.extend(words_of_scalar(value)),
            },
        }
    }

    pub fn has(&self, word: &str) -> bool {
        self.values.contains(word) || self.keys.contains(word) || self.is_length(word)
    }

    pub fn is_length(&self, word: &str) -> bool {
        word.parse().is_ok_and(|number| self.lengths.contains(&number))
    }
}
