//! The URI templates of resources (RFC 6570).

use iri_string::{
    spec::UriSpec,
    template::{
        UriTemplateStr,
        simple_context::{SimpleContext, Value},
    },
};
use serde_json::json;

use super::catalogue::strings_schema;
use crate::support::{
    json::{Json, JsonBuf, Kind},
    problem::{Code, Problem, Result},
};

pub struct Template<'a>(&'a UriTemplateStr);

impl<'a> Template<'a> {
    /// `None` for a URI that has no variables.
    pub fn parse(text: &'a str) -> Option<Self> {
        UriTemplateStr::new(text).ok().filter(|_| text.contains('{')).map(Self)
    }

    pub fn expand(&self, values: Json<'_>) -> Result<String> {
        let mut context = SimpleContext::new();
        for (name, value) in values.members() {
            let list = || Value::List(value.elements().map(|element| element.plain().into()).collect());
            context.insert(name, if value.is(Kind::Array) { list() } else { Value::String(value.plain().into()) });
        }
        let expanded = self.0.expand::<UriSpec, _>(&context).map(|uri| uri.to_string());
        expanded.map_err(|error| Problem::new(Code::BadArguments, format!("the template cannot be filled: {error}")))
    }
}

struct Variable<'a> {
    name: &'a str,
    is_required: bool,
    is_exploded: bool,
}

/// iri-string lists the names, but not their operators and modifiers.
fn variables(template: &str) -> impl Iterator<Item = Variable<'_>> {
    template.split('{').skip(1).filter_map(|rest| rest.split('}').next()).flat_map(|expression| {
        let is_required = !expression.starts_with(['?', '&', ';', '#']);
        expression.trim_start_matches(['+', '#', '.', '/', ';', '?', '&']).split(',').map(move |spec| Variable {
            name: spec.split([':', '*']).next().unwrap_or(spec),
            is_required,
            is_exploded: spec.ends_with('*'),
        })
    })
}

/// The variables as a schema. Those of a query or fragment may be left out, and an exploded one takes a list.
pub fn schema(template: &str) -> JsonBuf {
    let fields = variables(template).map(|variable| (variable.name.into(), None, variable.is_required));
    let mut schema = strings_schema(fields).view().to_value();
    for Variable { name, .. } in variables(template).filter(|variable| variable.is_exploded) {
        schema["properties"][name] = json!({"type": ["string", "array"], "items": {"type": "string"}});
    }
    JsonBuf::of(&schema)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_exploded_variable_takes_a_list() {
        let schema = schema("x://{a}{/data*}{?q:3}").view().to_value();
        let types = ["a", "data", "q"].map(|name| schema["properties"][name]["type"].clone());
        assert_eq!(types, [json!("string"), json!(["string", "array"]), json!("string")]);
        assert_eq!(schema["required"], json!(["a", "data"]));
    }
}
