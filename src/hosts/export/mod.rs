//! Tools as a model API's function definitions, with an account of all that had to change.

mod definitions;
mod editable;
mod gemini;
mod hazards;
mod names;
mod plain;
mod root;
mod schema;
mod subset;

use std::{borrow::Cow, cell::LazyCell, collections::HashSet};

use indexmap::{IndexMap, map::Entry};

pub use self::subset::subset;
use self::{editable::EditableSchema, plain::PlainSchema};
use crate::{
    hosts::portability::Api,
    protocol::catalogue::Listing,
    schema::has_too_long_pointers,
    support::{
        json::{Json, Kind, Writer, to_text},
        text::preview,
    },
};

/// The members of a tool that tell a host something, and that a function definition has no place for.
const UNEXPORTED_MEMBERS: [&str; 2] = ["outputSchema", "annotations"];
/// Room for what a definition has around a tool's own members.
const WRAPPING_BYTES: usize = 32;

/// A tool in the form that one API takes.
pub struct Function {
    /// The tool's own name, and the one that the API gets.
    pub tool: String,
    pub name: String,
    /// Compact JSON text.
    pub definition: String,
    pub changes: Vec<String>,
    /// The members of the tool that the definition has no place for.
    pub left_out: Vec<&'static str>,
}

/// What was changed in one tool, as sentences for the user.
#[derive(Default)]
struct Changes(Vec<String>);

impl Changes {
    fn note(&mut self, pointer: &str, change: impl std::fmt::Display) {
        self.0.push(format!("inputSchema{} {change}", preview(pointer, 120)));
    }
}

#[derive(Debug, PartialEq)]
enum Parameters {
    /// Compact JSON text.
    Schema(String),
    /// Gemini refuses an object with no properties, and wants the member left out.
    LeftOut,
}

pub fn functions(tools: &Listing, api: Api) -> Vec<Function> {
    // Names that are fine as they are come first, so that a mapped one never takes their place.
    let mut taken: LazyCell<HashSet<String>, _> =
        LazyCell::new(|| tools.names().filter(|name| api.accepts_name(name)).map(String::from).collect());
    let mut functions: IndexMap<Cow<str>, Function> = IndexMap::with_capacity(tools.items.len());
    for (tool, item) in tools.named() {
        match functions.entry(tool.clone()) {
            Entry::Occupied(first) => first.into_mut().changes.push("a second tool of this name is left out".into()),
            Entry::Vacant(place) => {
                let name =
                    if api.accepts_name(&tool) { tool.to_string() } else { names::of_function(&tool, api, &mut taken) };
                place.insert(function(&tool, name, item, api));
            }
        }
    }
    functions.into_values().collect()
}

fn function(tool: &str, name: String, item: Json<'_>, api: Api) -> Function {
    let mut changes = Changes::default();
    if name != tool {
        changes.0.push(format!("renamed to {name}, as {} requires", api.name()));
    }
    let description =
        ["description", "title"].iter().find_map(|key| item.get(key).filter(|text| text.is(Kind::String)));
    let schema = parameters(item.get("inputSchema"), api, &mut changes);
    let write_members = |writer: &mut Writer| {
        writer.key("name").string(&name);
        if let Some(description) = description {
            writer.key("description").value(description);
        }
        if let Parameters::Schema(schema) = &schema {
            writer.key(if api == Api::Anthropic { "input_schema" } else { "parameters" }).raw(schema);
        }
    };
    let mut writer = Writer::with_capacity(item.text().len() + WRAPPING_BYTES);
    match api {
        Api::Openai => writer.object(|writer| {
            writer.key("type").string("function");
            writer.key("function").object(write_members);
        }),
        Api::Anthropic | Api::Gemini => writer.object(write_members),
    }
    let definition = writer.into_text();
    let left_out = UNEXPORTED_MEMBERS.into_iter().filter(|member| item.get(member).is_some()).collect();
    Function { tool: tool.to_owned(), name, definition, changes: changes.0, left_out }
}

fn parameters(schema: Option<Json<'_>>, api: Api, changes: &mut Changes) -> Parameters {
    let Some(source) = schema.filter(|schema| schema.is(Kind::Object)) else {
        changes.note("", "is missing or no object: the function has no parameters");
        return match api {
            Api::Gemini => Parameters::LeftOut,
            Api::Openai | Api::Anthropic => Parameters::Schema(r#"{"type":"object","properties":{}}"#.to_owned()),
        };
    };
    // An attempt that is given up has changed nothing, so its notes are kept apart.
    let mut attempted = Changes::default();
    if !has_too_long_pointers(source)
        && let Some(adapted) = adapt(source, api, &mut attempted)
    {
        changes.0.extend(attempted.0);
        return adapted;
    }
    changes.note("", "is too large to adapt, and may be refused as it stands");
    let is_empty = |properties: Json| properties.is(Kind::Object) && properties.members().next().is_none();
    if api == Api::Gemini && source.get("properties").is_some_and(is_empty) {
        return Parameters::LeftOut;
    }
    Parameters::Schema(to_text(&source.to_value()))
}

/// `None` if a change nests the schema too deeply to be read again.
fn adapt(source: Json<'_>, api: Api, changes: &mut Changes) -> Option<Parameters> {
    let Some(plain) = PlainSchema::of(source, api) else { return rewrite(source, api, changes) };
    schema::note_dialect(source, changes);
    Some(match api {
        Api::Gemini => gemini::subset(source, changes),
        Api::Openai | Api::Anthropic => Parameters::Schema(plain.to_text(changes)),
    })
}

fn rewrite(source: Json<'_>, api: Api, changes: &mut Changes) -> Option<Parameters> {
    let mut editable = EditableSchema::of(source);
    // Gemini never sees an unused definition, so there is nothing to mend or note in one.
    if api == Api::Gemini {
        definitions::drop_unused(&mut editable, &mut Changes::default())?;
    }
    let has_references = source.text().contains(r#""$ref""#);
    if has_references {
        schema::anchor_references(&mut editable, api, changes)?;
    }
    schema::modernise(&mut editable, changes)?;
    root::flatten(&mut editable, changes)?;
    hazards::mend(&mut editable, api, changes)?;
    if has_references {
        schema::drop_dangling(&mut editable, changes)?;
    }
    // Gemini's form has no definitions at all.
    if api == Api::Gemini {
        return Some(gemini::subset(editable.text()?.view(), changes));
    }
    definitions::drop_unused(&mut editable, changes)?;
    let mut schema = editable.into_tree();
    root::finish(&mut schema);
    if !jsonschema::draft202012::meta::is_valid(&schema) {
        changes.note("", "is not valid JSON Schema 2020-12, and may be refused as it stands; `check` says why");
    }
    if api == Api::Anthropic {
        names::rename_parameters(&mut schema, changes);
    }
    Some(Parameters::Schema(to_text(&schema)))
}

/// How many functions an API takes in one request, by the errors with which it is reported to refuse more.
pub fn max_functions(api: Api) -> Option<usize> {
    match api {
        Api::Openai => Some(128),
        Api::Gemini => Some(512),
        Api::Anthropic => None,
    }
}

/// The value of a request's `tools` member, as compact JSON text.
pub fn tools_member(functions: &[Function], api: Api) -> String {
    let write_definitions = |writer: &mut Writer| {
        for function in functions {
            writer.raw(&function.definition);
        }
    };
    let size: usize = functions.iter().map(|function| function.definition.len() + 1).sum();
    let mut writer = Writer::with_capacity(size + WRAPPING_BYTES);
    if api == Api::Gemini && !functions.is_empty() {
        writer.array(|writer| writer.object(|writer| writer.key("functionDeclarations").array(write_definitions)));
    } else {
        writer.array(write_definitions);
    }
    writer.into_text()
}
