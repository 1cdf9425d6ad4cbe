//! Tools as a model API's function definitions, with an account of all that had to change.

mod definitions;
mod editable;
mod gemini;
mod hazards;
mod names;
mod root;
mod schema;
mod subset;

use std::collections::HashSet;

use indexmap::{IndexMap, map::Entry};
use serde_json::{Value, json};

use self::editable::EditableSchema;
pub use self::subset::subset;
use crate::{
    hosts::portability::Api,
    protocol::catalogue::Listing,
    schema::has_too_long_pointers,
    support::{
        json::{Json, Kind},
        text::preview,
    },
};

/// The members of a tool that tell a host something, and that a function definition has no place for.
const UNEXPORTED_MEMBERS: [&str; 2] = ["outputSchema", "annotations"];

/// A tool in the form that one API takes.
pub struct Function {
    /// The tool's own name, and the one that the API gets.
    pub tool: String,
    pub name: String,
    pub definition: Value,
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

pub fn functions(tools: &Listing, api: Api) -> Vec<Function> {
    // Names that are fine as they are come first, so that a mapped one never takes their place.
    let mut taken: HashSet<String> = tools.names().filter(|name| api.accepts_name(name)).map(String::from).collect();
    let mut functions: IndexMap<String, Function> = IndexMap::new();
    for (tool, item) in tools.named() {
        match functions.entry(tool.to_string()) {
            Entry::Occupied(first) => first.into_mut().changes.push("a second tool of this name is left out".into()),
            Entry::Vacant(place) => {
                let name = names::of_function(&tool, api, &mut taken);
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
    let mut function = json!({ "name": name });
    if let Some(description) = item.get_str("description").or_else(|| item.get_str("title")) {
        function["description"] = description.into();
    }
    let schema = parameters(item.get("inputSchema"), api, &mut changes);
    match api {
        Api::Anthropic => function["input_schema"] = schema,
        // Gemini refuses an object with no properties, and wants the member left out.
        Api::Gemini if schema["properties"] == json!({}) => {}
        Api::Openai | Api::Gemini => function["parameters"] = schema,
    }
    let definition = match api {
        Api::Openai => Value::from_iter([("type", "function".into()), ("function", function)]),
        Api::Anthropic | Api::Gemini => function,
    };
    let left_out = UNEXPORTED_MEMBERS.into_iter().filter(|member| item.get(member).is_some()).collect();
    Function { tool: tool.to_owned(), name, definition, changes: changes.0, left_out }
}

fn parameters(schema: Option<Json<'_>>, api: Api, changes: &mut Changes) -> Value {
    let Some(source) = schema.filter(|schema| schema.is(Kind::Object)) else {
        changes.note("", "is missing or no object: the function has no parameters");
        return json!({"type": "object", "properties": {}});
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
    source.to_value()
}

/// `None` if a change nests the schema too deeply to be read again.
fn adapt(source: Json<'_>, api: Api, changes: &mut Changes) -> Option<Value> {
    let mut editable = EditableSchema::of(source);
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
    if api != Api::Gemini {
        definitions::drop_unused(&mut editable, changes)?;
    }
    let mut schema =
        if api == Api::Gemini { gemini::subset(editable.text()?.view(), changes) } else { editable.into_tree() };
    root::finish(&mut schema);
    if api != Api::Gemini && !jsonschema::draft202012::meta::is_valid(&schema) {
        changes.note("", "is not valid JSON Schema 2020-12, and may be refused as it stands; `check` says why");
    }
    if api == Api::Anthropic {
        names::rename_parameters(&mut schema, changes);
    }
    Some(schema)
}

/// How many functions an API takes in one request, by the errors with which it is reported to refuse more.
pub fn max_functions(api: Api) -> Option<usize> {
    match api {
        Api::Openai => Some(128),
        Api::Gemini => Some(512),
        Api::Anthropic => None,
    }
}

/// The value of a request's `tools` member.
pub fn tools_member(functions: &[Function], api: Api) -> Value {
    let definitions: Value = functions.iter().map(|function| function.definition.clone()).collect();
    if api == Api::Gemini && !functions.is_empty() {
        vec![Value::from_iter([("functionDeclarations", definitions)])].into()
    } else {
        definitions
    }
}
