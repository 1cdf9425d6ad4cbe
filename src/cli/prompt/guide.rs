//! The guided call: asks for the required arguments that are missing, and then offers the optional ones.

use super::keyboard::{Form, confirm, read_line_with};
use crate::{
    cli::output::Output,
    schema::{Constraints, Property, Type, arguments::Word},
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
        Some(Self { path, depth: self.depth + 1, constraints: property.wants.clone(), given: Some(given) })
    }

    fn lacks_required(&self) -> bool {
        self.constraints.properties().iter().any(|property| match self.begun(property) {
            Some(nested) => nested.lacks_required(),
            None => property.is_required && self.given_member(&property.name).is_none(),
        })
    }
}

/// The words that the user adds to `given`, or `None` if they give up.
///
/// Unless `was_asked_for`, nothing is asked when all that is required is there.
pub fn ask_for_arguments(output: &Output, schema: Json<'_>, given: Json<'_>, was_asked_for: bool) -> Option<Vec<Word>> {
    let root = Place { path: String::new(), depth: 0, constraints: Constraints::of(Some(schema)), given: Some(given) };
    // A typo in a name is better answered with its correction than with a question.
    let has_typo = given.members().any(|(name, _)| !root.constraints.declares(&name));
    if has_typo || !(was_asked_for || root.lacks_required()) {
        return Some(Vec::new());
    }
    let mut guide = Guide { output, form: Form::new(output, schema, false), words: Vec::new() };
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

/// Each of its methods gives `None` if the user gives up.
struct Guide<'a> {
    output: &'a Output,
    form: Form<'a>,
    words: Vec<Word>,
}

impl Guide<'_> {
    fn fill(&mut self, place: &Place<'_>) -> Option<()> {
        let mut optional = Vec::new();
        for property in place.constraints.properties() {
            if place.given_member(&property.name).is_some() {
                if let Some(nested) = place.begun(&property).filter(Place::lacks_required) {
                    self.fill(&nested)?;
                }
            } else if property.is_required {
                self.ask(place, property)?;
            } else {
                optional.push(property);
            }
        }
        self.offer(place, optional)
    }

    /// Lets the user pick optional members by name, since a tool may have dozens.
    fn offer(&mut self, place: &Place<'_>, mut optional: Vec<Property<'_>>) -> Option<()> {
        let paint = self.output.stderr_paint();
        let prompt = if place.path.is_empty() { "  add> ".to_owned() } else { format!("  add to {}> ", place.path) };
        while !optional.is_empty() {
            let names: Vec<String> = optional.iter().map(|property| property.name.to_string()).collect();
            let offer = format!("optional: {} (type a name, or Enter for none)", some_of(&names, MAX_NAMES_SHOWN));
            self.output.say(&format!("  {}", paint.block(2, &offer)));
            let typed = read_line_with(self.output, &prompt, "", &names)?;
            let typed = typed.trim();
            if typed.is_empty() {
                break;
            }
            match names.iter().position(|name| name == typed) {
                Some(position) => self.ask(place, optional.remove(position))?,
                None => self.output.warn(&format!("{} is not one of those; Tab completes a name", quoted(typed))),
            }
        }
        Some(())
    }

    fn ask(&mut self, place: &Place<'_>, property: Property<'_>) -> Option<()> {
        let path = place.path_of(&property.name);
        let property = Property { name: path.clone().into(), ..property };
        self.form.describe(&property);
        let depth = place.depth + 1;
        if depth < MAX_DEPTH && has_fields(&property.wants) {
            return self.fill_new(&Place { path, depth, constraints: property.wants, given: None });
        }
        let is_array = property.wants.types().contains(&Type::Array);
        if depth < MAX_DEPTH && is_array && has_fields(&property.wants.element(0)) {
            return self.fill_elements(&property, depth);
        }
        let answer = self.form.ask(&property, &self.words, String::new())?;
        self.words.extend(answer);
        Some(())
    }

    /// An object in which nothing is set is still sent.
    fn fill_new(&mut self, place: &Place<'_>) -> Option<()> {
        let words_before = self.words.len();
        self.fill(place)?;
        if self.words.len() == words_before {
            self.words.push(Word::Literal(place.path.clone(), JsonBuf::of(&serde_json::Map::new())));
        }
        Some(())
    }

    fn fill_elements(&mut self, array: &Property<'_>, depth: usize) -> Option<()> {
        for index in 0.. {
            let path = format!("{}[{index}]", array.name);
            self.fill_new(&Place { path, depth, constraints: array.wants.element(index), given: None })?;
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
