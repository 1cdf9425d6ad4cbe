//! What all places of one schema share, with what is worth working out only once.

use std::{borrow::Cow, collections::HashMap};

use parking_lot::Mutex;

use crate::{
    schema::{Address, References, Type, compiler::Compiler},
    support::json::Json,
};

/// The values of one `enum`, by the word that spells each.
type ChoicesByWord<'a> = HashMap<Cow<'a, str>, Json<'a>>;

pub(super) struct Document<'a> {
    pub references: References<'a>,
    compiler: Compiler,
    // Both are by the address of an `enum`. Without them, each of many words would read the whole of a large one.
    enum_types: Mutex<HashMap<Address, Vec<Type>>>,
    enum_words: Mutex<HashMap<Address, ChoicesByWord<'a>>>,
}

impl<'a> Document<'a> {
    pub fn of(root: Json<'a>) -> Self {
        Self {
            references: References::of(root),
            compiler: Compiler::default(),
            enum_types: Mutex::default(),
            enum_words: Mutex::default(),
        }
    }

    /// The types that a schema with no `type` suggests by its other keywords.
    pub fn implied_types(&self, schema: Json<'a>) -> Vec<Type> {
        let mut types = Vec::new();
        if let Some(list) = schema.get("enum") {
            let mut known = self.enum_types.lock();
            types.clone_from(known.entry(Address::of(list)).or_insert_with(|| distinct(list.elements().map(Type::of))));
        }
        if let Some(only) = schema.member("const") {
            types.push(Type::of(only));
        }
        if schema.get("properties").is_some() {
            types.push(Type::Object);
        }
        if schema.get("items").is_some() || schema.get("prefixItems").is_some() {
            types.push(Type::Array);
        }
        types
    }

    /// The first value of a schema's own `enum` or `const` that a word spells.
    pub fn choice_spelled(&self, schema: Json<'a>, word: &str) -> Option<Json<'a>> {
        if let Some(list) = schema.get("enum") {
            let mut known = self.enum_words.lock();
            if let Some(choice) = known.entry(Address::of(list)).or_insert_with(|| choices_by_word(list)).get(word) {
                return Some(*choice);
            }
        }
        schema.member("const").filter(|only| only.plain() == word)
    }

    /// Whether a string passes a schema's own type, lengths and pattern.
    pub fn admits_string(&self, schema: Json<'a>, text: &str) -> bool {
        if schema.get("type").is_some() && !Type::declared(schema).any(|declared| declared == Type::String) {
            return false;
        }
        let length = text.chars().count() as i64;
        let is_too_short = schema.get("minLength").and_then(Json::as_i64).is_some_and(|least| length < least);
        let is_too_long = schema.get("maxLength").and_then(Json::as_i64).is_some_and(|max| length > max);
        let breaks_pattern =
            schema.get_str("pattern").is_some_and(|pattern| self.is_match(&pattern, text) == Some(false));
        !is_too_short && !is_too_long && !breaks_pattern
    }

    /// `None` if the pattern does not compile.
    pub fn is_match(&self, pattern: &str, text: &str) -> Option<bool> {
        Some(self.compiler.pattern(pattern)?.is_valid(&text.into()))
    }
}

fn choices_by_word(list: Json<'_>) -> ChoicesByWord<'_> {
    let mut choices = HashMap::new();
    for choice in list.elements() {
        choices.entry(choice.plain()).or_insert(choice);
    }
    choices
}

/// Each type once, in the order of its first appearance.
pub(super) fn distinct(types: impl IntoIterator<Item = Type>) -> Vec<Type> {
    let mut distinct = Vec::new();
    for one in types {
        if !distinct.contains(&one) {
            distinct.push(one);
        }
    }
    distinct
}
