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
            Self::Gemini => c.is_ascii_alphanumeric() || "_-.:".contains(c),
            Self::Openai | Self::Anthropic => c.is_ascii_alphanumeric() || "_-".contains(c),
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
fn unportable_construct(pattern: &str) -> Option<&'static str> {
    let mut characters = pattern.chars();
    let mut in_class = false;
    while let Some(character) = characters.next() {
        match character {
            '\\' => {
                let Some(escaped) = characters.next() else { break };
                let is_syntax = r"^$\.*+?()[]{}|/".contains(escaped) || (in_class && escaped == '-');
                if escaped.is_ascii_punctuation() && !is_syntax {
                    return Some("an escape that JavaScript's unicode mode refuses");
                }
            }
            '[' if in_class => return Some("a bare [ inside a class"),
            '[' => in_class = true,
            ']' => in_class = false,
            _ => {}
        }
    }
    if ["(?=", "(?!", "(?<=", "(?<!"].iter().any(|opening| pattern.contains(opening)) {
        return Some("lookaround");
    }
    if pattern.contains(r"\p{") || pattern.contains(r"\P{") {
        return Some(r"a \p{…} class");
    }
    None
}

/// All that some API refuses in an input schema.
pub fn hazards(root: Json<'_>) -> Vec<Hazard> {
    let mut search = Search { references: References::of(root), found: Vec::new() };
    walk(root, "", &mut |pointer, schema| search.visit(pointer, schema));
    search.found
}

struct Search<'a> {
    references: References<'a>,
    found: Vec<Hazard>,
}

impl<'a> Search<'a> {
    fn add(&mut self, kind: HazardKind, pointer: &str, keyword: &str, detail: impl Into<String>) {
        self.found.push(Hazard {
            kind,
            pointer: pointer.to_owned(),
            keyword: keyword.to_owned(),
            detail: detail.into(),
        });
    }

    fn visit(&mut self, pointer: &str, schema: Json<'a>) {
        for child in subschemas(schema) {
            if matches!(&*child.keyword, "properties" | "items") && child.schema.is(Kind::Boolean) {
                let detail = format!("is the boolean schema {}", child.schema.text());
                self.add(HazardKind::BooleanSchema, &child.pointer(pointer), "", detail);
            }
        }
        if declares_type(schema, Type::Array) && schema.get("items").is_none() {
            self.add(HazardKind::ArrayWithoutItems, pointer, "items", "is an array with no items");
        }
        if pointer.is_empty() {
            self.visit_root_properties(schema);
        }
        for (keyword, value) in schema.members() {
            if let Some((kind, detail)) = self.judge_keyword(pointer, schema, &keyword, value) {
                self.add(kind, pointer, &keyword, detail);
            }
        }
    }

    fn visit_root_properties(&mut self, root: Json<'a>) {
        if root.get("properties").is_none() {
            self.add(HazardKind::ObjectWithoutProperties, "", "properties", "has no properties member");
        }
        for (name, _) in root.entries("properties") {
            if !accepts_property_name(&name) {
                self.add(HazardKind::PropertyName, "", &name, format!("has the property {}", quoted(&name)));
            }
        }
    }

    fn judge_keyword(
        &self,
        pointer: &str,
        schema: Json<'a>,
        keyword: &str,
        value: Json<'a>,
    ) -> Option<(HazardKind, String)> {
        match keyword {
            "anyOf" | "oneOf" | "allOf" | "not" | "enum" if pointer.is_empty() => {
                Some((HazardKind::RootCombinator, format!("has {keyword} at its root")))
            }
            "pattern" => {
                let construct = unportable_construct(&value.plain())?;
                Some((HazardKind::Pattern, format!("has a pattern with {construct}")))
            }
            "$ref" if !value.plain().starts_with('#') && self.references.follow(schema).is_none() => {
                Some((HazardKind::ExternalRef, format!("refers to the external {}", quoted(&value.plain()))))
            }
            _ => Some((HazardKind::GeminiSubset, outside_gemini_subset(schema, keyword, value)?)),
        }
    }
}

/// Whether an API refuses a keyword for its value, wherever in a schema it stands.
pub fn refuses_keyword(api: Api, schema: Json<'_>, keyword: &str, value: Json<'_>) -> bool {
    if keyword == "pattern" {
        return HazardKind::Pattern.refused_by(api) && unportable_construct(&value.plain()).is_some();
    }
    HazardKind::GeminiSubset.refused_by(api) && outside_gemini_subset(schema, keyword, value).is_some()
}

fn declares_type(schema: Json<'_>, wanted: Type) -> bool {
    Type::declared(schema).any(|declared| declared == wanted)
}

/// What Gemini refuses in this keyword, if anything.
fn outside_gemini_subset(schema: Json<'_>, keyword: &str, value: Json<'_>) -> Option<String> {
    match keyword {
        "type" if value.is(Kind::Array) => Some("has a list as its type".to_owned()),
        "enum" if value.elements().any(|choice| !choice.is(Kind::String)) => {
            Some("has an enum that is not of strings".to_owned())
        }
        "format" if declares_type(schema, Type::String) && !matches!(&*value.plain(), "enum" | "date-time") => {
            Some(format!("has the format {}", quoted(&value.plain())))
        }
        _ if NOT_IN_GEMINI.contains(&keyword) => Some(format!("has {keyword}")),
        _ => None,
    }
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
