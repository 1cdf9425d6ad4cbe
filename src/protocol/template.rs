//! The URI templates of resources (RFC 6570).

use iri_string::{
    spec::UriSpec,
    template::{
        UriTemplateStr,
        simple_context::{SimpleContext, Value},
    },
};
use serde_json::json;

use super::catalogue::{StringProperty, strings_schema};
use crate::support::{
    json::{Json, JsonBuf, Kind},
    problem::{Code, Problem, Result},
};

/// A valid URI template with at least one variable.
pub struct Template<'a>(&'a UriTemplateStr);

impl<'a> Template<'a> {
    /// `None` for a URI that has no variables, and for an invalid template.
    pub fn parse(text: &'a str) -> Option<Self> {
        if !text.contains('{') {
            return None;
        }
        UriTemplateStr::new(text).ok().map(Self)
    }

    /// The URI for an object of values.
    pub fn expand(&self, values: Json<'_>) -> Result<String> {
        let mut context = SimpleContext::new();
        for (name, value) in values.members() {
            let value = if value.is(Kind::Array) {
                Value::List(value.elements().map(|element| element.plain().into()).collect())
            } else {
                Value::String(value.plain().into())
            };
            context.insert(name, value);
        }
        match self.0.expand::<UriSpec, _>(&context) {
            Ok(uri) => Ok(uri.to_string()),
            Err(error) => Err(Problem::new(Code::BadArguments, format!("the template cannot be filled: {error}"))),
        }
    }
}

struct Variable<'a> {
    name: &'a str,
    is_required: bool,
    is_exploded: bool,
}

/// iri-string lists the names, but not their operators and modifiers.
fn variables(template: &str) -> Vec<Variable<'_>> {
    let mut variables = Vec::new();
    for after_brace in template.split('{').skip(1) {
        let expression = after_brace.split('}').next().unwrap_or_default();
        let is_required = !expression.starts_with(['?', '&', ';', '#']);
        let without_operator = expression.trim_start_matches(['+', '#', '.', '/', ';', '?', '&']);
        for varspec in without_operator.split(',') {
            let name = varspec.split([':', '*']).next().unwrap_or(varspec);
            variables.push(Variable { name, is_required, is_exploded: varspec.ends_with('*') });
        }
    }
    variables
}

/// The variables as a schema. Those of a query or fragment may be left out, and an exploded one takes a list.
pub fn schema(template: &str) -> JsonBuf {
    let variables = variables(template);
    let properties = variables.iter().map(|variable| StringProperty {
        name: variable.name.into(),
        description: None,
        is_required: variable.is_required,
    });
    let mut schema = strings_schema(properties).view().to_value();
    for variable in variables.iter().filter(|variable| variable.is_exploded) {
        schema["properties"][variable.name] = json!({"type": ["string", "array"], "items": {"type": "string"}});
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
