//! Whether a result's text and its `structuredContent` carry the same data.
//!
//! The two may differ in form: the Python SDK wraps a value in `{"result": …}` and writes one text block for each item
//! of a list, and authors write tables and summaries. So only their words and numbers are compared. Text that is JSON
//! must have no value that the data lacks. Prose has words of its own, so it is reported only where one side plainly
//! has the answer and the other does not.

use super::words::{Vocabulary, Words, is_number, parse_container, words_of, words_of_scalar};
use crate::{
    schema::member_path,
    support::json::{Json, JsonBuf, Kind},
};

/// Prose with this many words of its own is more than a sentence about the data.
const MIN_DOCUMENT_WORDS: usize = 30;
/// Prose with no more words than this, and nothing of the data, is only a placeholder.
const MAX_PLACEHOLDER_WORDS: usize = 12;
/// Fewer words or numbers than this may be missing by chance: a status, a rounded figure, a duration.
const MIN_LOST: usize = 3;
/// A number with this many digits may be a Unix time, which prose spells in other numbers.
const UNIX_TIME_DIGITS: usize = 10;
/// The words of keys that tell how an answer was made, and not what it is.
const METADATA_WORDS: &str = "meta metadata cache cached hit quality confidence source provider model version request \
                              trace id duration elapsed latency took time timestamp ms tokens usage truncated format";

#[derive(Debug, PartialEq)]
pub enum Disagreement {
    /// Both have this member, with other values.
    Differs {
        path: String,
    },
    OnlyInJsonText {
        path: String,
    },
    OnlyInProse,
    OnlyInData,
}

/// What a model misses if its host passes on only the other side.
#[derive(Debug, PartialEq)]
pub struct Uniqueness {
    pub of_text: bool,
    pub of_data: bool,
}

/// Compares blocks of content with `data`. What the call's `arguments` say is known to the model in any case.
pub fn compare(blocks: &[Json<'_>], data: Json<'_>, arguments: Option<Json<'_>>) -> Option<Disagreement> {
    Sides::of(blocks, data, arguments).compare(data)
}

/// Which sides have something of their own. This is stricter than [`compare`]: a summary is no mistake of the server's,
/// but a model that gets only the summary has lost the data.
pub fn uniqueness(blocks: &[Json<'_>], data: Json<'_>, arguments: Option<Json<'_>>) -> Uniqueness {
    let sides = Sides::of(blocks, data, arguments);
    let (of_text, of_data) = match sides.compare(data) {
        Some(Disagreement::Differs { .. }) => (true, true),
        Some(Disagreement::OnlyInJsonText { .. } | Disagreement::OnlyInProse) => (true, false),
        Some(Disagreement::OnlyInData) => (false, true),
        None => (false, false),
    };
    // Prose has other spellings for numbers and flags.
    let is_name = |word: &&String| !is_number(word) && *word != "true" && *word != "false";
    let lost = sides.words_only_in_data().filter(is_name).count();
    let lacks_data = lost > 0 && lost * 2 >= sides.data.values.len();
    let own = words_of(&sides.prose).iter().filter(|word| !sides.is_known_without_text(word)).count();
    Uniqueness { of_text: of_text || (lacks_data && own >= lost), of_data: of_data || lacks_data }
}

struct Sides {
    /// The text blocks that are JSON, and the others.
    documents: Vec<JsonBuf>,
    prose: String,
    /// Of all the blocks, since a link or an image may carry what the text does not.
    content: Vocabulary,
    data: Vocabulary,
    asked: Vocabulary,
}

impl Sides {
    fn of(blocks: &[Json<'_>], data: Json<'_>, arguments: Option<Json<'_>>) -> Self {
        let mut documents = Vec::new();
        let mut prose = String::new();
        let mut content = Vocabulary::default();
        for block in blocks {
            content.add(*block);
            let Some(text) = block.get_str("text") else { continue };
            match parse_container(&text) {
                Some(document) => documents.push(document),
                None => prose += &format!("{text}\n"),
            }
        }
        let asked = arguments.map(Vocabulary::of).unwrap_or_default();
        Self { documents, prose, content, data: Vocabulary::of(data), asked }
    }

    fn compare(&self, data: Json<'_>) -> Option<Disagreement> {
        if self.documents.is_empty() {
            self.compare_prose(&self.prose)
        } else {
            self.compare_json(&self.documents, data)
        }
    }

    fn compare_json(&self, documents: &[JsonBuf], data: Json<'_>) -> Option<Disagreement> {
        if let [only] = documents
            && let Some(path) = first_difference(only.view(), data, "")
        {
            return Some(Disagreement::Differs { path });
        }
        if let Some(path) = documents.iter().find_map(|document| self.first_value_not_in_data(document.view(), "")) {
            return Some(Disagreement::OnlyInJsonText { path });
        }
        let lost = self.words_only_in_data().count();
        if lost >= MIN_LOST && lost * 2 > self.data.values.len() {
            return Some(Disagreement::OnlyInData);
        }
        None
    }

    fn first_value_not_in_data(&self, value: Json<'_>, path: &str) -> Option<String> {
        match value.kind() {
            Kind::Object => {
                value.members().find_map(|(key, member)| self.first_value_not_in_data(member, &member_path(path, &key)))
            }
            Kind::Array => {
                let mut elements = value.elements().enumerate();
                elements.find_map(|(index, element)| self.first_value_not_in_data(element, &format!("{path}[{index}]")))
            }
            // A flag such as `"ok": true` belongs to the text's own envelope.
            Kind::Boolean | Kind::Null => None,
            Kind::String | Kind::Number => {
                let words = Vocabulary::of(value).values;
                // Zeros come and go with the spelling of a time or an offset.
                let is_carried = words.iter().all(|word| word == "0" || self.is_known_without_text(word));
                if is_carried { None } else { Some(path.to_owned()) }
            }
        }
    }

    fn compare_prose(&self, prose: &str) -> Option<Disagreement> {
        let words = words_of(prose);
        let own: Vec<&String> = words.iter().filter(|word| !self.is_known_without_text(word)).collect();
        let shared = self.shared_words(prose, &words);
        if self.is_answer_only_in_prose(&own, &shared) {
            return Some(Disagreement::OnlyInProse);
        }
        let is_placeholder = shared.is_empty() && words.len() <= MAX_PLACEHOLDER_WORDS;
        let lost = self.words_only_in_data().count();
        if is_placeholder && lost > MIN_LOST && lost > words.len() / 2 {
            return Some(Disagreement::OnlyInData);
        }
        None
    }

    /// The data's values and counts that the prose repeats.
    fn shared_words(&self, prose: &str, words: &Words) -> Vec<String> {
        let without_separators = words_of(&prose.replace(',', ""));
        let is_shared = |word: &&String| self.data.values.contains(*word) || self.data.is_length(word);
        words.union(&without_separators).filter(is_shared).cloned().collect()
    }

    /// `own` are the words that only the prose has.
    fn is_answer_only_in_prose(&self, own: &[&String], shared: &[String]) -> bool {
        let is_metadata = |key: &String| key != "id" && METADATA_WORDS.split(' ').any(|word| word == key);
        let has_only_metadata = self.data.keys.iter().all(|key| key == "id" || is_metadata(key))
            && (self.data.keys.is_empty() || self.data.keys.iter().any(is_metadata));
        if has_only_metadata && shared.is_empty() && own.len() > MIN_LOST {
            return true;
        }
        // A summary is smaller than what it sums up.
        if own.len() <= self.data.values.len() {
            return false;
        }
        let is_document = own.len() >= MIN_DOCUMENT_WORDS && own.len() > 2 * self.data.values.len();
        let is_unrelated = shared.is_empty() && own.len() > MAX_PLACEHOLDER_WORDS;
        is_document || is_unrelated || self.has_figures_only_in_prose(own, shared)
    }

    fn has_figures_only_in_prose(&self, own: &[&String], shared: &[String]) -> bool {
        let longest_list = self.data.lengths.iter().copied().max().unwrap_or_default();
        let is_list_position = |word: &str| word.parse().is_ok_and(|position: usize| position <= longest_list);
        let figures = own.iter().filter(|word| is_number(word) && !is_list_position(word)).count();
        let has_unix_time = self.data.values.iter().any(|word| is_number(word) && word.len() >= UNIX_TIME_DIGITS);
        figures >= MIN_LOST && !has_unix_time && !shared.iter().any(|word| is_number(word))
    }

    fn is_known_without_text(&self, word: &str) -> bool {
        self.data.has(word) || self.asked.has(word)
    }

    fn words_only_in_data(&self) -> impl Iterator<Item = &String> {
        self.data.values.iter().filter(|word| !self.content.has(word) && !self.asked.has(word))
    }
}

/// A member that two objects both have, as numbers or booleans that differ, or as strings with no word in common.
fn first_difference(text: Json<'_>, data: Json<'_>, path: &str) -> Option<String> {
    if text.kind() != data.kind() {
        return None;
    }
    let differs = match text.kind() {
        Kind::Object => {
            let mut members = text.members();
            return members
                .find_map(|(key, member)| first_difference(member, data.get(&key)?, &member_path(path, &key)));
        }
        Kind::Number => text.as_decimal() != data.as_decimal(),
        Kind::Boolean => text.as_bool() != data.as_bool(),
        Kind::String => {
            let words = words_of_scalar(text);
            !words.is_empty() && words.is_disjoint(&words_of_scalar(data))
        }
        Kind::Array | Kind::Null => false,
    };
    if differs { Some(path.to_owned()) } else { None }
}

#[cfg(test)]
mod tests;
