//! A value to show to a person, who will put their own in its place.
//!
//! It differs from a value that is made to be sent: free text is a placeholder such as `PATH`, and an array or an object
//! is never empty, since that would teach nothing.

use std::{collections::BTreeMap, path::PathBuf};

use serde_json::{Map, Value};

use super::{
    Generator, MAX_ELEMENTS, MAX_OPTIONAL_DEPTH, MAX_STEPS, Members, Role, Vocabulary,
    place::{Arm, Field, Place},
    strings,
};
use crate::{
    schema::Type,
    support::{json::Json, text::name_parts},
};

/// What one try is after.
#[derive(Clone, Copy)]
struct Aim<'p> {
    /// The rest of the path to a member that is to be filled in, even if it is optional.
    branch: &'p str,
    /// The schema's own examples and defaults may break it, so a second try does without them.
    takes_suggestions: bool,
}

/// Arguments for an input schema, with its required members and the one at `branch`. They are valid if any can be found.
pub fn example(schema: Json<'_>, branch: &str) -> Value {
    let vocabulary = Vocabulary {
        word: "text".to_owned(),
        folder: PathBuf::from("/tmp/example"),
        extension: "txt".to_owned(),
        temporary_folder: PathBuf::from("/tmp"),
        known: BTreeMap::new(),
        descriptions: BTreeMap::new(),
        is_read_only: false,
        is_destructive: false,
    };
    let generator = Generator::new(schema, vocabulary);
    let mut first = None;
    for takes_suggestions in [true, false] {
        generator.steps_left.set(MAX_STEPS);
        for arm in generator.arms(&generator.root).iter().filter(|arm| arm.kind == Type::Object) {
            let Some(value) = generator.example_object(arm, Aim { branch, takes_suggestions }) else { continue };
            if generator.is_valid(&value) {
                return value;
            }
            first.get_or_insert(value);
        }
    }
    generator.smallest().filter(Value::is_object).or(first).unwrap_or_else(|| Map::new().into())
}

impl<'a> Generator<'a> {
    fn example_at(&self, place: &Place<'a>, aim: Aim<'_>) -> Option<Value> {
        let mut arms = self.arms(place);
        if !aim.branch.is_empty() {
            arms.sort_by_key(|arm| {
                arm.kind != Type::Array && !arm.fields().iter().any(|field| aim.inside(field).is_some())
            });
        }
        let mut empty = None;
        for value in arms.iter().filter_map(|arm| self.example_for(arm, aim)) {
            if !is_empty(&value) {
                return Some(value);
            }
            empty.get_or_insert(value);
        }
        empty
    }

    fn example_for(&self, arm: &Arm<'a>, aim: Aim<'_>) -> Option<Value> {
        let choices = arm.choices();
        if aim.takes_suggestions && aim.branch.is_empty() {
            let is_usable = |value: &Value| {
                !is_empty(value) && self.fits(arm, value) && choices.as_ref().is_none_or(|all| all.contains(value))
            };
            if let Some(suggestion) = arm.suggestions().into_iter().find(is_usable) {
                return Some(suggestion);
            }
        }
        if let Some(choices) = choices {
            return choices.iter().find(|choice| !is_empty(choice)).or(choices.first()).cloned();
        }
        match arm.kind {
            Type::Object => self.example_object(arm, aim),
            Type::Array => self.example_array(arm, aim),
            Type::String => self.example_string(arm).or_else(|| self.usual_scalar(arm, aim)),
            _ => self.usual_scalar(arm, aim),
        }
    }

    fn usual_scalar(&self, arm: &Arm<'a>, aim: Aim<'_>) -> Option<Value> {
        let suggestions = if aim.takes_suggestions { Vec::new() } else { arm.suggestions() };
        let mut values = self.free_scalars(arm, self.role_of(arm));
        values.retain(|value| self.fits(arm, value));
        values.iter().find(|value| !is_empty(value) && !suggestions.contains(value)).or(values.first()).cloned()
    }

    fn example_string(&self, arm: &Arm<'a>) -> Option<Value> {
        if strings::has_spellings(&arm.text_of("format")) {
            return None;
        }
        let mut proposed = Vec::from_iter(example_in(&arm.text_of("description")));
        if matches!(self.role_of(arm), Role::Id | Role::Path | Role::Code | Role::Delay | Role::Other) {
            proposed.extend(strings::conventional(&arm.name).map(String::from));
            let placeholder = name_parts(&arm.name).join("_").to_uppercase();
            let longest = arm.at_most("maxLength").unwrap_or(usize::MAX).min(strings::MAX_LENGTH);
            proposed.push(strings::stretched(
                &placeholder,
                placeholder.chars().count().max(arm.at_least("minLength")).min(longest),
            ));
        }
        // zod gives a time or a local date-time only a pattern.
        if arm.values_of("pattern").next().is_some() {
            proposed.extend(["text", "2030-01-15T10:30:00", "10:30:00"].map(String::from));
        }
        proposed.into_iter().map(Value::from).find(|value| !is_empty(value) && self.fits(arm, value))
    }

    fn example_object(&self, arm: &Arm<'a>, aim: Aim<'_>) -> Option<Value> {
        let fields = arm.fields();
        let beside = Aim { branch: "", ..aim };
        let mut object = Map::new();
        for field in &fields {
            let on_branch = aim.inside(field);
            if field.is_required || on_branch.is_some() {
                object
                    .insert(field.place.name.to_string(), self.example_at(&field.place, on_branch.unwrap_or(beside))?);
            }
        }
        if arm.depth == 0
            && object.is_empty()
            && let Some(field) = fields.iter().find(|field| self.is_worth_showing(field))
            && let Some(value) = self.example_at(&field.place, beside)
        {
            object.insert(field.place.name.to_string(), value);
        }
        let wanted = arm.at_least("minProperties").max(usize::from((1..MAX_OPTIONAL_DEPTH).contains(&arm.depth)));
        for field in &fields {
            if object.len() < wanted
                && !object.contains_key(&*field.place.name)
                && let Some(value) = self.example_at(&field.place, beside).filter(|value| !is_empty(value))
            {
                object.insert(field.place.name.to_string(), value);
            }
        }
        if object.len() < wanted
            && let Some(value) = self.example_at(&arm.undeclared_member("value".into()), beside)
            && let Some(Value::String(key)) = self.example_at(&arm.member_names("key".into()), beside)
        {
            object.insert(key, value);
        }
        Some(object.into())
    }

    /// Whether an optional parameter adds something to a call that needs none. A placeholder would only make it fail.
    fn is_worth_showing(&self, field: &Field<'a>) -> bool {
        self.arms(&field.place).first().is_some_and(|arm| match arm.kind {
            Type::Object => !arm.fields().is_empty(),
            Type::Boolean | Type::Null => false,
            _ => arm.choices().is_some() || arm.suggestions().iter().any(|value| !is_empty(value)),
        })
    }

    fn example_array(&self, arm: &Arm<'a>, aim: Aim<'_>) -> Option<Value> {
        let least = arm.at_least("minItems");
        if least > 1 && arm.values_of("uniqueItems").next().is_some() {
            return self.usual_array(arm, Members::Required).map(Value::Array);
        }
        let wanted = least.max(arm.tuple_length()).max(usize::from(arm.depth < MAX_OPTIONAL_DEPTH));
        let count = wanted.min(arm.at_most("maxItems").unwrap_or(MAX_ELEMENTS)).min(MAX_ELEMENTS);
        let elements: Vec<Value> = (0..count).map_while(|index| self.example_at(&arm.element(index), aim)).collect();
        if elements.len() < least { None } else { Some(elements.into()) }
    }
}

impl<'p> Aim<'p> {
    /// The aim inside a field that the branch leads through.
    fn inside(self, field: &Field<'_>) -> Option<Self> {
        let rest = self.branch.strip_prefix(&*field.place.name).filter(|_| !self.branch.is_empty())?;
        let branch = if rest.is_empty() { rest } else { rest.strip_prefix('.')? };
        Some(Self { branch, ..self })
    }
}

fn is_empty(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.is_empty(),
        Value::Array(elements) => elements.is_empty(),
        Value::Object(members) => members.is_empty(),
        Value::Bool(_) | Value::Number(_) => false,
    }
}

/// The value that a description gives after "e.g." or the like: a quoted one, or one word that ends its phrase.
fn example_in(description: &str) -> Option<String> {
    const CUES: [&str; 5] = ["e.g.", "such as ", "for example", "example:", "examples:"];
    let lower = description.to_ascii_lowercase();
    let start = CUES.iter().filter_map(|cue| Some(lower.find(cue)? + cue.len())).min()?;
    let rest = description[start..].trim_start_matches([',', ':', ' ']);
    if rest.starts_with(['\'', '"', '`']) {
        return strings::quoted_in(rest).into_iter().next().filter(|quoted| rest[1..].starts_with(quoted.as_str()));
    }
    let word = rest.split_whitespace().next()?;
    let mut value = word.trim_end_matches([',', '.', ';']);
    if value.matches(')').count() > value.matches('(').count() {
        value = value.strip_suffix(')')?;
    }
    let ends_phrase = value.len() < word.len() || rest.trim_end() == word;
    (ends_phrase && !value.starts_with(['[', '{'])).then(|| value.to_owned())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::support::json::tests::seeded;

    #[test]
    fn a_description_gives_an_example_only_after_a_cue() {
        for (description, expected) in [
            ("The key (e.g., 'PROJ-1', 'PROJ-2')", Some("PROJ-1")),
            ("A region (e.g. nyc3)", Some("nyc3")),
            ("Numbers, such as (1+2)*3.", Some("(1+2)*3")),
            ("Use 'list_items' to find it", None),
            ("A place, such as a city", None),
            ("Names, e.g. ['a', 'b']", None),
        ] {
            assert_eq!(example_in(description).as_deref(), expected, "{description}");
        }
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn an_example_is_a_part_of_its_description(description in r#"(e\.g\.|Such as |[ ,.()'"`İé\[a]){0,12}"#) {
            prop_assert!(example_in(&description).is_none_or(|example| description.contains(&example)));
        }
    }
}
