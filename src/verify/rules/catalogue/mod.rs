//! Rules that read the lists and nothing else, so that a saved catalogue is enough for them.

mod characters;
mod combinations;
mod contradictions;
mod defaults;
mod required;

use std::collections::HashSet;

use super::{
    Rule, apps,
    finding::Finding,
    judge::Judge,
    subject::{SchemaPlace, Subject},
};
use crate::{
    schema::{Address, References, subschemas, walk},
    support::{
        json::{Json, Kind},
        text::{preview, quoted},
    },
};

const INPUT: &str = "inputSchema";
const OUTPUT: &str = "outputSchema";
const MAX_POINTER_CHARS: usize = 120;
/// Each finding shows its subschema, so many in a large one would take quadratic time.
const MAX_PER_SUBSCHEMA: usize = 20;

pub(super) static RULES: &[Rule] = &[
    required::SCHEMA_REQUIRED_DEFINED,
    contradictions::SCHEMA_CONSISTENT,
    contradictions::SCHEMA_ENUM_CHOICES,
    defaults::SCHEMA_DEFAULT_FITS,
    characters::TEXT_VISIBLE,
    apps::APP_TOOL_META,
    apps::APP_TOOL_META_READ,
];

/// The `inputSchema` or the `outputSchema` of one tool.
struct ToolSchema<'a> {
    tool: &'a str,
    member: &'static str,
    references: References<'a>,
}

/// A place in a [`ToolSchema`] at which it disagrees with itself.
struct Contradiction {
    keyword: &'static str,
    /// What tells it from others at the same keyword.
    value: Option<String>,
    /// A clause that follows the place.
    detail: String,
}

impl Contradiction {
    fn new(keyword: &'static str, detail: impl Into<String>) -> Self {
        Self { keyword, value: None, detail: detail.into() }
    }
}

/// These members of each tool, where they are schemas.
fn tool_schemas<'a>(judge: &Judge<'a>, members: &[&'static str]) -> Vec<ToolSchema<'a>> {
    let mut schemas = Vec::new();
    for tool in judge.facts.tools() {
        for member in members {
            if let Some(root) = tool.json.get(member).filter(|schema| schema.is(Kind::Object)) {
                schemas.push(ToolSchema { tool: &tool.name, member, references: References::of(root) });
            }
        }
    }
    schemas
}

impl<'a> ToolSchema<'a> {
    /// Reports what `find` says of each subschema, outermost first. Those in a `not` or an `if` only test a value, and
    /// are left out.
    fn report_each(&self, judge: &mut Judge, mut find: impl FnMut(Json<'a>) -> Vec<Contradiction>) {
        judge.mark_tested();
        let mut conditions = HashSet::new();
        walk(self.references.root(), "", &mut |pointer, schema| {
            let is_condition = conditions.contains(&Address::of(schema));
            for child in subschemas(schema) {
                if is_condition || matches!(&*child.keyword, "not" | "if") {
                    conditions.insert(Address::of(child.schema));
                }
            }
            if is_condition {
                return;
            }
            for contradiction in find(schema).into_iter().take(MAX_PER_SUBSCHEMA) {
                let is_masked = schema.get(contradiction.keyword).is_some_and(|value| judge.is_masked(value.text()));
                if !is_masked {
                    judge.report(self.finding(pointer, contradiction).with_part(schema));
                }
            }
        });
    }

    fn finding(&self, pointer: &str, Contradiction { keyword, value, detail }: Contradiction) -> Finding {
        let pointer = preview(pointer, MAX_POINTER_CHARS);
        let message = format!("in {}, {}{pointer} {detail}", quoted(self.tool), self.member);
        let place = SchemaPlace { member: self.member, pointer, keyword: keyword.to_owned(), value };
        Finding::new(Subject::Schema { tool: self.tool.to_owned(), place }, message)
    }
}

/// A value as a message shows it.
fn shown(value: Json<'_>) -> String {
    preview(value.text(), 60)
}
