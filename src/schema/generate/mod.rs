//! Makes values from a schema: a usual one, those at its edges, random ones, and ones that break it.
//!
//! The generator reads a schema loosely ([`place`]) and proposes values. The validator then decides: a proposal that
//! is meant to be valid and is not, or the reverse, is dropped. Every string passes [`harmless`], and [`role`] picks
//! strings that suit a parameter's name.

mod edges;
mod example;
mod harmless;
mod invalid;
mod numbers;
mod pattern;
mod random;
mod role;
mod strings;
#[cfg(test)]
mod tests;

use std::{
    cell::Cell,
    collections::{BTreeMap, HashSet},
    path::PathBuf,
};

use fastrand::Rng;
use serde_json::{Map, Value};

pub(super) use self::numbers::MAX_SAFE_INTEGER;
pub use self::{
    example::example,
    harmless::is_harmless,
    invalid::{Breach, InvalidValue},
    role::{Role, descriptions_in, words_of},
};
use self::{
    numbers::Numbers,
    role::{is_file_path, is_name},
};
use super::{
    Checker, References, Type,
    compiler::Compiler,
    place::{self, Arm, Place},
};
use crate::support::json::{Json, JsonBuf};

/// Below this depth only what is required is filled in, so that a recursive schema ends.
const MAX_OPTIONAL_DEPTH: usize = 6;
const MAX_DEPTH: usize = 24;
const MAX_ELEMENTS: usize = 200;
/// How many places one request for values may visit. Recursive unions have exponentially many.
const MAX_STEPS: usize = 20_000;
/// How many random values are tried when the usual one breaks a keyword that the generator does not read.
const MAX_GUESSES: usize = 64;

/// What the generator may say, apart from what the schema tells it.
#[derive(Clone)]
pub struct Vocabulary {
    /// The usual string.
    pub word: String,
    /// The folder that made-up paths are in.
    pub folder: PathBuf,
    /// The ending of a made-up file's name, without its dot.
    pub extension: String,
    /// The system's temporary folder. No path lies outside it.
    pub temporary_folder: PathBuf,
    /// The usual values of the properties with these names, such as ids that are known to exist.
    pub known: BTreeMap<String, Value>,
    /// What is said elsewhere of the properties with these names, for those that have no description.
    pub descriptions: BTreeMap<String, String>,
    pub is_read_only: bool,
    /// The values go to something that may destroy what they name, so an id is a known one or one that nothing has.
    pub is_destructive: bool,
}

/// Which members of an object are filled in.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Members {
    Required,
    All,
}

pub struct Generator<'a> {
    root: Place<'a>,
    references: References<'a>,
    checker: Checker,
    compiler: Compiler,
    pub vocabulary: Vocabulary,
    steps_left: Cell<usize>,
}

impl<'a> Generator<'a> {
    pub fn new(schema: Json<'a>, vocabulary: Vocabulary) -> Self {
        Self {
            root: Place::root(schema),
            references: References::of(schema),
            checker: Checker::asserting_formats(schema),
            compiler: Compiler::default(),
            vocabulary,
            steps_left: Cell::new(MAX_STEPS),
        }
    }

    pub fn is_valid(&self, value: &Value) -> bool {
        self.checker.check(JsonBuf::of(value).view()).is_ok_and(|violations| violations.is_empty())
    }

    /// A plausible value with only the required members. `None` if no valid and harmless one was found.
    pub fn smallest(&self) -> Option<Value> {
        self.steps_left.set(MAX_STEPS);
        for members in [Members::Required, Members::All] {
            for arm in self.arms(&self.root) {
                if let Some(value) = self.usual_for(&arm, members)
                    && self.is_valid(&value)
                {
                    return Some(value);
                }
            }
        }
        let mut rng = Rng::with_seed(0);
        (0..MAX_GUESSES).find_map(|_| self.random(&mut rng))
    }

    /// A plausible value with the optional members too.
    pub fn fullest(&self) -> Option<Value> {
        self.steps_left.set(MAX_STEPS);
        self.usual(&self.root, Members::All).filter(|value| self.is_valid(value))
    }

    /// Valid values at the schema's edges, the likeliest to find a bug first. They are the same in every run.
    pub fn edge_cases(&self, limit: usize) -> Vec<Value> {
        self.steps_left.set(MAX_STEPS);
        let proposed = distinct(self.edges(&self.root));
        proposed.into_iter().filter(|value| self.is_valid(value)).take(limit).collect()
    }

    /// A random valid value, or `None` if this try gave an invalid one.
    pub fn random(&self, rng: &mut Rng) -> Option<Value> {
        self.steps_left.set(MAX_STEPS);
        self.random_at(&self.root, rng).filter(|value| self.is_valid(value))
    }

    /// Values that each break the schema in one place.
    pub fn invalid_cases(&self, limit: usize) -> Vec<InvalidValue> {
        self.steps_left.set(MAX_STEPS);
        let mut proposed = self.invalid_at(&self.root);
        proposed.sort_by_key(|case| case.breach);
        proposed.into_iter().filter(|case| !self.is_valid(&case.value)).take(limit).collect()
    }

    /// The name, role and type of each string or integer in the schema, for filling [`Vocabulary::known`].
    pub fn parameters(&self) -> Vec<Parameter> {
        self.steps_left.set(MAX_STEPS);
        let mut parameters = Vec::new();
        let mut places = std::collections::VecDeque::from([self.root.clone()]);
        while let Some(place) = places.pop_front() {
            for arm in self.arms(&place) {
                match arm.kind {
                    _ if arm.depth > MAX_OPTIONAL_DEPTH || arm.choices().is_some() => {}
                    Type::Object => places.extend(arm.fields().into_iter().map(|field| field.place)),
                    Type::Array => places.push_back(arm.element(0)),
                    Type::String | Type::Integer | Type::Number => {
                        let parameter =
                            Parameter { name: arm.name.to_string(), role: self.role_of(&arm), kind: arm.kind };
                        if !parameters.contains(&parameter) {
                            parameters.push(parameter);
                        }
                    }
                    Type::Boolean | Type::Null => {}
                }
            }
        }
        parameters
    }

    /// A place's arms, or none once the budget or the depth has run out.
    fn arms(&self, place: &Place<'a>) -> Vec<Arm<'a>> {
        if self.steps_left.get() == 0 || place.depth > MAX_DEPTH {
            return Vec::new();
        }
        let arms = place.arms(&self.references);
        self.steps_left.set(self.steps_left.get().saturating_sub(arms.len().max(1)));
        arms
    }

    fn usual(&self, place: &Place<'a>, members: Members) -> Option<Value> {
        self.arms(place).iter().find_map(|arm| self.usual_for(arm, members))
    }

    fn usual_for(&self, arm: &Arm<'a>, members: Members) -> Option<Value> {
        match arm.kind {
            Type::Object if arm.choices().is_none() => self.usual_object(arm, members).map(Value::Object),
            Type::Array if arm.choices().is_none() => self.usual_array(arm, members).map(Value::Array),
            _ => self.scalars(arm).next(),
        }
    }

    fn usual_object(&self, arm: &Arm<'a>, members: Members) -> Option<Map<String, Value>> {
        let fills_optional = members == Members::All && arm.depth < MAX_OPTIONAL_DEPTH;
        let min_members = arm.at_least("minProperties");
        let mut object = Map::new();
        for field in arm.fields() {
            if field.is_required {
                object.insert(field.place.name.to_string(), self.usual(&field.place, members)?);
            } else if (fills_optional || object.len() < min_members)
                && let Some(value) = self.usual(&field.place, members)
            {
                object.insert(field.place.name.to_string(), value);
            }
        }
        if object.is_empty() && min_members > 0 {
            let key = self.vocabulary.word.clone();
            object.insert(key.clone(), self.usual(&arm.undeclared_member(key.into()), members)?);
        }
        Some(object)
    }

    /// One element, since an empty array reaches less code, or as many as the schema calls for.
    fn usual_array(&self, arm: &Arm<'a>, members: Members) -> Option<Vec<Value>> {
        let required = arm.at_least("minItems");
        let wanted = if arm.depth < MAX_OPTIONAL_DEPTH { arm.tuple_length().max(required).max(1) } else { required };
        let elements = self.elements(arm, wanted.min(arm.at_most("maxItems").unwrap_or(usize::MAX)), members);
        if elements.len() < required { None } else { Some(elements) }
    }

    /// Up to `count` usual elements, which differ where they must.
    fn elements(&self, arm: &Arm<'a>, count: usize, members: Members) -> Vec<Value> {
        let must_differ = arm.values_of("uniqueItems").any(|unique| unique.as_bool() == Some(true));
        let mut elements = Vec::new();
        for index in 0..count.min(MAX_ELEMENTS) {
            let place = arm.element(index);
            let mut element = self.usual(&place, members);
            if must_differ && element.as_ref().is_some_and(|element| elements.contains(element)) {
                element = self.edges(&place).into_iter().find(|other| !elements.contains(other));
            }
            let Some(element) = element else { break };
            elements.push(element);
        }
        elements
    }

    /// The values of an arm that has no parts, the most usual first.
    fn scalars(&self, arm: &Arm<'a>) -> impl Iterator<Item = Value> {
        let role = self.role_of(arm);
        let choices = arm.choices();
        // A member of an enum is no path or host, whatever its parameter is called.
        let judged_as = if choices.is_some() { Role::Other } else { role };
        let proposed = match choices {
            Some(choices) => choices,
            None if self.is_pinned(arm) => self.pinned_id(arm),
            None => self.free_scalars(arm, role),
        };
        proposed.into_iter().filter(move |value| self.fits(arm, value) && self.allows(value, judged_as))
    }

    fn free_scalars(&self, arm: &Arm<'a>, role: Role) -> Vec<Value> {
        let mut values = Vec::new();
        if let Some(known) = self.known(arm) {
            values.push(known.clone());
        }
        // An example may be a real record's name, a long wait or a real command.
        let is_name = self.vocabulary.is_destructive && arm.kind == Type::String && is_name(&arm.name);
        if !is_name && !matches!(role, Role::Delay | Role::Code | Role::Path) {
            values.extend(arm.suggestions().into_iter().filter(|suggestion| *suggestion != ""));
        }
        match arm.kind {
            Type::String => {
                values.extend(strings::candidates(arm, role, &self.vocabulary).into_iter().map(Value::from))
            }
            Type::Integer | Type::Number => {
                let numbers = Numbers::of(arm, role);
                values.push(numbers.usual(&arm.name));
                values.extend(numbers.edges(&arm.name));
            }
            Type::Boolean => values.extend([Value::Bool(false), Value::Bool(true)]),
            Type::Null => values.push(Value::Null),
            Type::Array | Type::Object => {}
        }
        values
    }

    fn role_of(&self, arm: &Arm<'a>) -> Role {
        let own_description = arm.text_of("description");
        let description = match self.vocabulary.descriptions.get(&*arm.name) {
            Some(from_elsewhere) if own_description.is_empty() => from_elsewhere.as_str(),
            _ => &own_description,
        };
        let role = Role::of(&arm.name, &arm.text_of("format"), description);
        let suggests_a_file = || arm.suggestions().iter().filter_map(Value::as_str).any(is_file_path);
        if role == Role::Other && suggests_a_file() { Role::Path } else { role }
    }

    fn known(&self, arm: &Arm<'a>) -> Option<&Value> {
        let known = self.vocabulary.known.get(&*arm.name)?;
        let has_the_type = match arm.kind {
            Type::String => known.is_string(),
            Type::Integer | Type::Number => known.is_number(),
            _ => false,
        };
        has_the_type.then_some(known)
    }

    /// Whether an arm is an id that must not be varied, since another value could name a real record.
    fn is_pinned(&self, arm: &Arm<'a>) -> bool {
        let is_numbered = arm.kind != Type::String && words_of(&arm.name).last().is_some_and(|word| word == "number");
        let is_text_or_number = matches!(arm.kind, Type::String | Type::Integer | Type::Number);
        self.vocabulary.is_destructive
            && is_text_or_number
            && (self.role_of(arm) == Role::Id || is_numbered && arm.name != "number")
    }

    fn pinned_id(&self, arm: &Arm<'a>) -> Vec<Value> {
        if let Some(known) = self.known(arm) {
            return vec![known.clone()];
        }
        let unused = if arm.kind == Type::String {
            let candidates = strings::candidates(arm, Role::Id, &self.vocabulary).into_iter().map(Value::from);
            // A short id that fits a pattern, such as `A-1`, may well exist.
            let is_unlikely = |id: &Value| id.as_str().is_some_and(|id| id.len() >= 12 || id == self.vocabulary.word);
            candidates.into_iter().find(|id| is_unlikely(id) && self.fits(arm, id))
        } else {
            Numbers::of(arm, Role::Id).unused_id()
        };
        Vec::from_iter(unused)
    }

    /// Whether a string has a length and a form that its arm allows. Other values are left to the validator.
    fn fits(&self, arm: &Arm<'a>, value: &Value) -> bool {
        let Value::String(text) = value else { return true };
        let lengths = arm.at_least("minLength")..=arm.at_most("maxLength").unwrap_or(usize::MAX);
        let mut patterns = arm.values_of("pattern").filter_map(|pattern| self.compiler.pattern(&pattern.plain()));
        lengths.contains(&text.chars().count()) && patterns.all(|pattern| pattern.is_valid(value))
    }

    fn allows(&self, value: &Value, role: Role) -> bool {
        is_harmless(value, role, &self.vocabulary.temporary_folder)
    }
}

/// A string or a number that a schema takes, at any depth.
#[derive(Clone, PartialEq, Eq)]
pub struct Parameter {
    pub name: String,
    pub role: Role,
    pub kind: Type,
}

/// The values in their order, each once.
fn distinct(mut values: Vec<Value>) -> Vec<Value> {
    let mut seen = HashSet::new();
    values.retain(|value| seen.insert(value.clone()));
    values
}

/// The first of each list, then the second of each, and so on, so that a cut costs every list alike.
fn interleave<T>(lists: Vec<Vec<T>>) -> Vec<T> {
    let mut ranked = Vec::new();
    for list in lists {
        ranked.extend(list.into_iter().enumerate());
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, item)| item).collect()
}

/// A copy of an object with one member set.
fn with_member(object: &Map<String, Value>, name: &str, value: Value) -> Map<String, Value> {
    let mut changed = object.clone();
    changed.insert(name.to_owned(), value);
    changed
}
