//! Tools as a model API's function definitions, with an account of all that had to change.

mod gemini;
mod names;
mod schema;

use std::collections::HashSet;

use indexmap::{IndexMap, map::Entry};
use serde_json::{Value, json};

use crate::{json::Json, protocol::catalogue::Listing, rules::portability::Api, text::preview};

/// The members of a tool that tell a host something, and that a function definition has no place for.
const WITHOUT_A_PLACE: [&str; 2] = ["outputSchema", "annotations"];

pub struct Function {
    /// The tool's own name, and the one that the API gets.
    pub tool: String,
    pub name: String,
    pub definition: Value,
    pub changes: Vec<String>,
    pub left_out: Vec<&'static str>,
}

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
                _ = place.insert(function(&tool, names::of_function(&tool, api, &mut taken), item, api))
            }
        }
    }
    functions.into_values().collect()
}

fn function(tool: &str, name: String, item: Json<'_>, api: Api) -> Function {
    let renamed = (name != tool).then(|| format!("renamed to {name}, as {} requires", api.name()));
    let mut changes = Changes(renamed.into_iter().collect());
    let mut function = json!({ "name": name });
    if let Some(description) = item.get_str("description").or_else(|| item.get_str("title")) {
        function["description"] = description.into();
    }
    let mut schema = schema::portable(item.get("inputSchema"), api, &mut changes);
    let definition = match api {
        Api::Openai => {
            function["parameters"] = schema;
            json!({"type": "function", "function": function})
        }
        Api::Anthropic => {
            names::rename_parameters(&mut schema, &mut changes);
            function["input_schema"] = schema;
            function
        }
        Api::Gemini => {
            let schema = gemini::subset(&schema, &mut changes);
            // Gemini refuses an object with no properties, and wants the member left out.
            if schema["properties"] != json!({}) {
                function["parameters"] = schema;
            }
            function
        }
    };
    let left_out = WITHOUT_A_PLACE.into_iter().filter(|member| item.get(member).is_some()).collect();
    Function { tool: tool.to_owned(), name, definition, changes: changes.0, left_out }
}

/// The value of a request's `tools` member.
pub fn tools_member(functions: &[Function], api: Api) -> Value {
    let definitions: Vec<&Value> = functions.iter().map(|function| &function.definition).collect();
    if api == Api::Gemini && !definitions.is_empty() {
        json!([{ "functionDeclarations": definitions }])
    } else {
        json!(definitions)
    }
}
