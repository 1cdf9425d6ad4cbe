//! The guided call: asks for the required arguments that are missing, and then offers the optional ones.

use super::keyboard::{Form, confirm, read_line_with};
use crate::{
    cli::output::Output,
    schema::{
        Checker, Constraints, Property, Type,
        arguments::{self, Word},
    },
    support::{
        json::{Json, JsonBuf, Kind},
        text::{quoted, shell_line, some_of},
    },
};

/// An object below this depth is typed as JSON, so that a schema which requires itself comes to an end.
const MAX_DEPTH: usize = 4;
const MAX_NAMES_SHOWN: usize = 30;

/// An object whose members are asked for.
struct Place<'a> {
    /// Empty for the arguments themselves.
    path: String,
    depth: usize,
    constraints: Constraints<'a>,
    given: Option<Json<'a>>,
}

impl<'a> Place<'a> {
    fn path_of(&self, name: &str) -> String {
        if self.path.is_empty() { name.to_owned() } else { format!("{}.{name}", self.path) }
    }

    fn given_member(&self, name: &str) -> Option<Json<'a>> {
        self.given?.member(name)
    }

    /// The member as a place of its own, if the user has given a part of it.
    fn begun(&self, property: &Property<'a>) -> Option<Self> {
        let given = self.given_member(&property.name).filter(|given| given.is(Kind::Object))?;
        let path = self.path_of(&property.name);
        Some(Self { path, depth: self.depth + 1, constraints: property.constraints.clone(), given: Some(given) })
    }

    fn as_empty(&self) -> Word {
        Word::Literal(self.path.clone(), JsonBuf::of(&serde_json::Map::new()))
    }

    fn lacks_required(&self) -> bool {
        self.constraints.properties().iter().any(|property| match self.begun(property) {
            Some(nested) => nested.lacks_required(),
            None => {
                property.is_required
                    && self.given_member(&property.name).is_none()
                    && property.constraints.keyword("default").is_none()
            }
        })
    }
}

/// The words that the user adds to `given`, or `None` if they give up.
///
/// Unless `was_asked_for`, nothing is asked when all that is required is there or has a default.
pub fn ask_for_arguments(output: &Output, schema: Json<'_>, given: Json<'_>, was_asked_for: bool) -> Option<Vec<Word>> {
    let root = Place { path: String::new(), depth: 0, constraints: Constraints::of(Some(schema)), given: Some(given) };
    // A typo in a name is better answered with its correction than with a question.
    let has_typo = given.members().any(|(name, _)| !root.constraints.declares(&name));
    if has_typo || !(was_asked_for || root.lacks_required()) {
        return Some(Vec::new());
    }
    let mut guide = Guide {
        output,
        schema,
        given,
        checker: Checker::of_arguments(schema),
        form: Form::new(output, schema, false),
        words: Vec::new(),
    };
    guide.fill(&root)?;
    Some(guide.words)
}

/// The answers as they would be typed on a line.
pub fn as_typed(words: &[Word]) -> String {
    let mut typed = Vec::new();
    for word in words {
        match word {
            Word::Text(key, text) => typed.push(format!("{}={}", written_key(key), shell_line([text]))),
            Word::Literal(key, json) => typed.push(format!("{}:={}", written_key(key), json.view().text())),
            Word::File(..) | Word::Object(_) => {}
        }
    }
    typed.join(" ")
}

fn written_key(key: &str) -> String {
    if key.contains([' ', '\'', '"', '\\', '#']) { shell_line([key]) } else { key.to_owned() }
}

/// Each method that asks gives `None` if the user gives up.
struct Guide<'a> {
    output: &'a Output,
    schema: Json<'a>,
    given: Json<'a>,
    checker: Checker,
    form: Form<'a>,
    words: Vec<Word>,
}

impl Guide<'_> {
    fn fill(&mut self, place: &Place<'_>) -> Option<()> {
        let mut open = Vec::new();
        for property in place.constraints.properties() {
            if place.given_member(&property.name).is_none() {
                open.push(property);
            } else if let Some(nested) = place.begun(&property).filter(Place::lacks_required) {
                self.fill(&nested)?;
            }
        }
        let mut is_empty = place.given.is_none();
        while !open.is_empty() {
            let property = match self.first_required(place, &open, is_empty) {
                Some(position) => Property { is_required: true, ..open.remove(position) },
                None => match self.offer(place, &open)? {
                    Some(position) => open.remove(position),
                    None => break,
                },
            };
            let words_before = self.words.len();
            self.ask(place, property)?;
            is_empty &= self.words.len() == words_before;
        }
        // An object in which nothing is set is still sent.
        if is_empty {
            self.words.push(place.as_empty());
        }
        Some(())
    }

    /// What a union requires depends on the answers so far, so the validator is asked which members it misses.
    fn first_required(&self, place: &Place<'_>, open: &[Property<'_>], is_empty: bool) -> Option<usize> {
        if let Some(position) = open.iter().position(|property| property.is_required) {
            return Some(position);
        }
        let mut words = vec![Word::Object(self.given.to_buf())];
        words.extend(self.words.iter().cloned());
        words.extend(is_empty.then(|| place.as_empty()));
        let so_far = arguments::build(&words, Some(self.schema)).ok()?;
        let violations = self.checker.check(so_far.view()).unwrap_or_default();
        open.iter()
            .position(|property| violations.iter().any(|violation| violation.path == place.path_of(&property.name)))
    }

    /// Lets the user pick an optional member by name, since a tool may have dozens. The inner `None` is no more.
    fn offer(&self, place: &Place<'_>, optional: &[Property<'_>]) -> Option<Option<usize>> {
        let prompt = if place.path.is_empty() { "  add> ".to_owned() } else { format!("  add to {}> ", place.path) };
        let names: Vec<String> = optional.iter().map(|property| property.name.to_string()).collect();
        let offer = format!("optional: {} (type a name, or Enter for none)", some_of(&names, MAX_NAMES_SHOWN));
        self.output.say(&format!("  {}", self.output.stderr_paint().block(2, &offer)));
        loop {
            let typed = read_line_with(self.output, &prompt, "", &names)?;
            let position = names.iter().position(|name| name == typed.trim());
            if position.is_some() || typed.trim().is_empty() {
                return Some(position);
            }
            self.output.warn(&format!("{} is not one of those; Tab completes a name", quoted(typed.trim())));
        }
    }

    fn ask(&mut self, place: &Place<'_>, property: Property<'_>) -> Option<()> {
        let path = place.path_of(&property.name);
        let property = Property { name: path.clone().into(), ..property };
        self.form.describe(&property);
        let depth = place.depth + 1;
        if depth < MAX_DEPTH && has_fields(&property.constraints) {
            return self.fill(&Place { path, depth, constraints: property.constraints, given: None });
        }
        let is_array = property.constraints.types().contains(&Type::Array);
        if depth < MAX_DEPTH && is_array && has_fields(&property.constraints.element(0)) {
            return self.fill_elements(&property, depth);
        }
        let answer = self.form.ask(&property, &self.words, String::new())?;
        self.words.extend(answer);
        Some(())
    }

    fn fill_elements(&mut self, array: &Property<'_>, depth: usize) -> Option<()> {
        for index in 0.. {
            let path = format!("{}[{index}]", array.name);
            self.fill(&Place { path, depth, constraints: array.constraints.element(index), given: None })?;
            if !confirm(self.output, &format!("  Another of {}?", array.name)) {
                break;
            }
        }
        Some(())
    }
}

/// Whether a value can only be an object, or null, and has members to ask for.
fn has_fields(constraints: &Constraints<'_>) -> bool {
    let is_object = constraints.types().iter().all(|kind| matches!(kind, Type::Object | Type::Null));
    is_object && !constraints.properties().is_empty()
}
