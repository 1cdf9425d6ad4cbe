//! What hosts and model APIs refuse in a tool. The hazard rules and the exports both read this.
//!
//! The limits are those reported up to September 2026.

use crate::{
    schema::{References, Type, subschemas, walk},
    support::{
        json::{Json, Kind},
        text::quoted,
    },
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Api {
    Openai,
    Anthropic,
    Gemini,
}

impl Api {
    pub const ALL: [Self; 3] = [Self::Openai, Self::Anthropic, Self::Gemini];

    pub fn name(self) -> &'static str {
        match self {
            Self::Openai => "OpenAI",
            Self::Anthropic => "Anthropic",
            Self::Gemini => "Gemini",
        }
    }

    pub fn longest_name(self) -> usize {
        if self == Self::Anthropic { 128 } else { 64 }
    }

    pub fn allows_in_name(self, position: usize, c: char) -> bool {
        match self {
            Self::Gemini if position == 0 => c.is_ascii_alphabetic() || c == '_',
            _ => c.is_ascii_alphanumeric() || "_-".contains(c) || (self == Self::Gemini && ".:".contains(c)),
        }
    }

    pub fn accepts_name(self, name: &str) -> bool {
        (1..=self.longest_name()).contains(&name.len())
            && name.chars().enumerate().all(|(position, c)| self.allows_in_name(position, c))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HazardKind {
    PropertyName,
    RootCombinator,
    ArrayWithoutItems,
    ObjectWithoutProperties,
    Pattern,
    BooleanSchema,
    ExternalRef,
    /// Outside the subset of JSON Schema that Gemini's `parameters` takes.
    GeminiSubset,
}

impl HazardKind {
    pub fn refused_by(self, api: Api) -> bool {
        match self {
            Self::PropertyName => api == Api::Anthropic,
            Self::ArrayWithoutItems => api != Api::Anthropic,
            Self::ObjectWithoutProperties | Self::Pattern => api == Api::Openai,
            Self::GeminiSubset => api == Api::Gemini,
            Self::RootCombinator | Self::BooleanSchema | Self::ExternalRef => true,
        }
    }
}

/// One thing in an input schema that someone refuses.
pub struct Hazard {
    pub kind: HazardKind,
    /// The subschema, and the keyword or property name within it.
    pub pointer: String,
    pub keyword: String,
    pub detail: String,
}

/// Keywords that Gemini is reported to refuse.
const NOT_IN_GEMINI: [&str; 6] =
    ["const", "exclusiveMinimum", "exclusiveMaximum", "propertyNames", "patternProperties", "multipleOf"];

pub const MAX_PROPERTY_NAME: usize = 64;

pub fn accepts_property_name(name: &str) -> bool {
    (1..=MAX_PROPERTY_NAME).contains(&name.len())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "_.-".contains(c))
}

/// The construct in a pattern that some engine refuses.
fn unportable(pattern: &str) -> Option<&'static str> {
    let has = |parts: &[&str]| parts.iter().any(|part| pattern.contains(part));
    let (mut chars, mut in_class) = (pattern.chars(), false);
    while let Some(c) = chars.next() {
        match c {
            '\\' if chars.next().is_some_and(|next| {
                next.is_ascii_punctuation() && !r"^$\.*+?()[]{}|/".contains(next) && !(in_class && next == '-')
            }) =>
            {
                return Some("an escape that JavaScript's unicode mode refuses");
            }
            '[' if in_class => return Some("a bare [ inside a class"),
            '[' | ']' => in_class = c == '[',
            _ => {}
        }
    }
    let lookaround = has(&["(?=", "(?!", "(?<=", "(?<!"]).then_some("lookaround");
    lookaround.or(has(&[r"\p{", r"\P{"]).then_some(r"a \p{…} class"))
}

pub fn hazards(root: Json<'_>) -> Vec<Hazard> {
    use HazardKind::*;
    let (references, mut hazards) = (References::of(root), Vec::new());
    walk(root, "", &mut |pointer, schema| {
        let needs_an_object = subschemas(schema).filter(|child| matches!(&*child.keyword, "properties" | "items"));
        for child in needs_an_object.filter(|child| child.schema.is(Kind::Boolean)) {
            let detail = format!("is the boolean schema {}", child.schema.text());
            hazards.push(Hazard {
                kind: BooleanSchema,
                pointer: child.pointer(pointer),
                keyword: String::new(),
                detail,
            });
        }
        let mut add = |kind, keyword: &str, detail: String| {
            hazards.push(Hazard { kind, pointer: pointer.to_owned(), keyword: keyword.to_owned(), detail })
        };
        let is = |wanted| Type::declared(schema).any(|declared| declared == wanted);
        if is(Type::Array) && schema.get("items").is_none() {
            add(ArrayWithoutItems, "items", "is an array with no items".to_owned());
        }
        if pointer.is_empty() && schema.get("properties").is_none() {
            add(ObjectWithoutProperties, "properties", "has no properties member".to_owned());
        }
        for (name, _) in
            schema.entries("properties").filter(|(name, _)| pointer.is_empty() && !accepts_property_name(name))
        {
            add(PropertyName, &name, format!("has the property {}", quoted(&name)));
        }
        for (keyword, value) in schema.members() {
            match &*keyword {
                "anyOf" | "oneOf" | "allOf" | "not" | "enum" if pointer.is_empty() => {
                    add(RootCombinator, &keyword, format!("has {keyword} at its root"))
                }
                "pattern" if let Some(construct) = unportable(&value.plain()) => {
                    add(Pattern, &keyword, format!("has a pattern with {construct}"))
                }
                "$ref" if !value.plain().starts_with('#') && references.follow(schema).is_none() => {
                    add(ExternalRef, &keyword, format!("refers to the external {}", quoted(&value.plain())));
                }
                "type" if value.is(Kind::Array) => add(GeminiSubset, &keyword, "has a list as its type".to_owned()),
                "enum" if value.elements().any(|choice| !choice.is(Kind::String)) => {
                    add(GeminiSubset, &keyword, "has an enum that is not of strings".to_owned())
                }
                "format" if is(Type::String) && !["enum", "date-time"].contains(&&*value.plain()) => {
                    add(GeminiSubset, &keyword, format!("has the format {}", quoted(&value.plain())))
                }
                name if NOT_IN_GEMINI.contains(&name) => add(GeminiSubset, name, format!("has {name}")),
                _ => {}
            }
        }
    });
    hazards
}

/// Roughly how many tokens a text costs a model: one for four bytes.
pub fn tokens(text: &str) -> usize {
    text.len().div_ceil(4)
}

/// The same for the parts of a tool that a model is shown.
pub fn tokens_of_tool(tool: Json<'_>) -> usize {
    ["name", "description", "inputSchema"]
        .iter()
        .filter_map(|key| tool.get(key))
        .map(|part| tokens(&part.one_line()))
        .sum()
}
