//! Finds known secrets in a text, however they are escaped, and says what to put in their place.

use std::{borrow::Cow, cell::LazyCell, collections::HashSet, ops::Range, sync::Arc};

use aho_corasick::Input;

use super::{MASK, class::Class, escapes::Escapes, known::Patterns, places};

/// JSON that is logged inside JSON inside JSON is as deep as texts go.
const MAX_BACKSLASH_LAYERS: usize = 3;

#[derive(Debug)]
pub struct Edit {
    pub range: Range<usize>,
    /// It needs no escape in a JSON string.
    pub replacement: Cow<'static, str>,
}

impl Edit {
    pub fn mask(range: Range<usize>) -> Self {
        Self { range, replacement: MASK.into() }
    }

    /// The same edit, in a text of which the edited one is the part from `offset` on.
    pub fn shifted(self, offset: usize) -> Self {
        Self { range: self.range.start + offset..self.range.end + offset, ..self }
    }
}

/// Puts edits in order, and makes one of those that overlap.
pub fn merged(mut edits: Vec<Edit>) -> Vec<Edit> {
    edits.sort_by_key(|edit| edit.range.start);
    let mut apart: Vec<Edit> = Vec::with_capacity(edits.len());
    for edit in edits {
        match apart.last_mut() {
            Some(last) if edit.range.start < last.range.end => last.range.end = last.range.end.max(edit.range.end),
            _ => apart.push(edit),
        }
    }
    apart
}

pub fn apply(text: &[u8], edits: Vec<Edit>) -> Cow<'_, [u8]> {
    if edits.is_empty() {
        return Cow::Borrowed(text);
    }
    let mut edited = Vec::with_capacity(text.len());
    let mut copied = 0;
    for edit in merged(edits) {
        edited.extend_from_slice(&text[copied..edit.range.start]);
        edited.extend_from_slice(edit.replacement.as_bytes());
        copied = edit.range.end;
    }
    edited.extend_from_slice(&text[copied..]);
    Cow::Owned(edited)
}

/// What a text is for, which decides how sure a match must be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// Prose or data.
    Free,
    /// Something that programs depend on: a name, an id, a cursor, part of a schema.
    Structural,
    /// The value of a member with a secret's name.
    Credential,
}

/// The secrets that were known at one moment.
#[derive(Default)]
pub struct Searcher {
    pub sets: Vec<Arc<Patterns>>,
}

impl Searcher {
    pub fn is_empty(&self) -> bool {
        self.sets.is_empty()
    }

    /// A quick test that is false only if no part of the text needs an edit.
    pub fn may_match(&self, text: &[u8]) -> bool {
        if self.is_empty() {
            return false;
        }
        memchr::memchr2(b'\\', b'%', text).is_some() || self.sets.iter().any(|set| set.automaton.is_match(text))
    }

    /// The edits that mask a text, in order and apart.
    pub fn edits(&self, text: &[u8], scope: Scope) -> Vec<Edit> {
        if self.is_empty() {
            return Vec::new();
        }
        self.in_layers(text, scope, MAX_BACKSLASH_LAYERS)
    }

    fn in_layers(&self, text: &[u8], scope: Scope, layers_left: usize) -> Vec<Edit> {
        let mut edits = self.as_written(text, scope);
        if let Some(decoded) = Escapes::Percent.decode(text) {
            let mut inner = self.as_written(&decoded, scope);
            Escapes::Percent.trace_back(text, &mut inner);
            edits.append(&mut inner);
        }
        if layers_left > 0
            && let Some(decoded) = Escapes::Backslash.decode(text)
        {
            let mut inner = self.in_layers(&decoded, scope, layers_left - 1);
            Escapes::Backslash.trace_back(text, &mut inner);
            edits.append(&mut inner);
        }
        merged(edits)
    }

    fn as_written(&self, text: &[u8], scope: Scope) -> Vec<Edit> {
        let places = LazyCell::new(|| credential_places(text));
        let is_one_name = LazyCell::new(|| !text.iter().any(|byte| b" \n:".contains(byte)));
        let mut edits = Vec::new();
        for set in &self.sets {
            let mut from = 0;
            while let Some(found) = set.automaton.find(Input::new(text).range(from..)) {
                let entry = &set.entries[found.pattern().as_usize()];
                let range = found.range();
                let is_sure = match (entry.class, scope) {
                    (Class::Random, _) | (Class::Phrase, Scope::Free | Scope::Credential) => true,
                    (Class::Phrase, Scope::Structural) => !*is_one_name,
                    (Class::Word, Scope::Free | Scope::Credential) => is_whole_word(text, &range),
                    (Class::Short, Scope::Credential) => range.len() == text.len(),
                    (Class::Word | Class::Short, _) => false,
                };
                if is_sure || (is_delimited(text, &range) && places.contains(&range.start)) {
                    from = range.end;
                    edits.push(Edit { range, replacement: entry.replacement() });
                } else {
                    from = range.start + 1;
                }
            }
        }
        merged(edits)
    }
}

/// The offsets at which a credential would start.
fn credential_places(text: &[u8]) -> HashSet<usize> {
    let mut starts: HashSet<usize> = places::passwords(text).iter().map(|password| password.start).collect();
    starts.extend(places::secret_pairs(text).iter().map(|pair| pair.value.start));
    // In OAuth's forms and redirects.
    let codes = places::pairs(text, |name| name == "code");
    starts.extend(codes.iter().filter(|pair| pair.joint == places::Joint::Equals).map(|pair| pair.value.start));
    starts
}

fn is_delimited(text: &[u8], range: &Range<usize>) -> bool {
    !text[..range.start].last().is_some_and(u8::is_ascii_alphanumeric)
        && !text.get(range.end).is_some_and(u8::is_ascii_alphanumeric)
}

/// False for the `postgres` in `postgres_query`, `server-postgres` and `postgres://`.
fn is_whole_word(text: &[u8], range: &Range<usize>) -> bool {
    let continues_before = match text[..range.start] {
        // The end of a terminal's colour code.
        [.., b'0'..=b'9', b'm'] => false,
        [.., byte, b'-' | b'_'] | [.., byte] => byte.is_ascii_alphanumeric(),
        [] => false,
    };
    let continues_after = match text[range.end..] {
        [b':', b'/', b'/', ..] => true,
        [b'-' | b'_', byte, ..] | [byte, ..] => byte.is_ascii_alphanumeric(),
        [] => false,
    };
    !continues_before && !continues_after
}
