//! Short names for types, and the signatures made of them.

use super::{Constraints, Property};
use crate::{
    schema::{ElementSchemas, Type},
    support::json::Kind,
};

/// How many levels of arrays in arrays a label shows.
const MAX_ARRAY_DEPTH: usize = 3;
const MAX_TUPLE_LENGTH: usize = 6;
/// Choices that take more bytes than this, with a separator each, are named by their type.
const MAX_CHOICES_BYTES: usize = 40;

impl Constraints<'_> {
    /// A short name for the type: `string`, `red|green`, `integer[]`.
    pub fn label(&self) -> String {
        self.label_to_depth(MAX_ARRAY_DEPTH)
    }

    fn label_to_depth(&self, depth: usize) -> String {
        if let Some(choices) = self.choices_label() {
            return choices;
        }
        let types = self.types();
        let mut names = Vec::new();
        for &one in &types {
            if one == Type::Array && depth > 0 {
                names.push(self.array_label(depth - 1));
            } else if one != Type::Null || types.len() == 1 {
                names.push(one.name().to_owned());
            }
        }
        if names.is_empty() { "any".to_owned() } else { names.join("|") }
    }

    fn array_label(&self, depth: usize) -> String {
        let length = self.schemas().map(|schema| ElementSchemas::of(schema).tuple().len()).max().unwrap_or(0);
        if length > MAX_TUPLE_LENGTH {
            return Type::Array.name().to_owned();
        }
        if length > 0 {
            let elements: Vec<String> = (0..length).map(|index| self.element(index).label_to_depth(depth)).collect();
            let has_rest = !self.element(length).types().is_empty();
            return format!("[{}{}]", elements.join(","), if has_rest { ",..." } else { "" });
        }
        let element = self.element(0).label_to_depth(depth);
        if element.contains('|') { format!("({element})[]") } else { format!("{element}[]") }
    }

    /// The choices, if nothing else is allowed and they are short.
    fn choices_label(&self) -> Option<String> {
        // Each takes a byte or more, so twice as many as there are bytes are too many, even with some nulls.
        let choices = self.first_choices(2 * MAX_CHOICES_BYTES);
        // The arms of a union may list the same value.
        let mut words = Vec::new();
        for word in choices.iter().filter(|choice| !choice.is(Kind::Null)).map(|choice| choice.plain()) {
            if !words.contains(&word) {
                words.push(word);
            }
        }
        let bytes: usize = words.iter().map(|word| word.len() + 1).sum();
        if words.is_empty()
            || choices.len() == 2 * MAX_CHOICES_BYTES
            || bytes > MAX_CHOICES_BYTES
            || !self.is_enumerated()
        {
            return None;
        }
        Some(words.join("|"))
    }

    /// The parameters as they are typed, the required ones first: `query=<string> [limit=<integer>]`.
    pub fn signature(&self) -> Vec<String> {
        let mut properties = self.properties();
        properties.sort_by_key(|property| !property.is_required);
        properties.iter().map(Property::usage).collect()
    }
}

impl Property<'_> {
    /// Its word in a signature.
    pub fn usage(&self) -> String {
        let word = format!("{}=<{}>", self.name, self.constraints.label());
        if self.is_required { word } else { format!("[{word}]") }
    }
}
