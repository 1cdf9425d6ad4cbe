//! A list of tools, with all in it that some host minds. It is read once for all the hosts.

use std::{borrow::Cow, collections::HashSet};

use super::schema::is_older_dialect;
use crate::{
    hosts::{
        portability::{Api, HazardKind, hazards},
        profile::Trigger,
    },
    protocol::{
        Revision,
        shape::{self, Difference, ShapePlace},
    },
    schema::{References, has_too_long_pointers, is_valid_in_an_older_dialect, walk},
    support::json::{Json, Kind},
};

#[derive(Default)]
pub struct Catalogue<'a> {
    pub(super) tools: Vec<Listed<'a>>,
    /// Those of the list as a whole.
    pub(super) triggers: Vec<Trigger>,
}

pub(super) struct Listed<'a> {
    pub name: Cow<'a, str>,
    pub json: Json<'a>,
    pub triggers: Vec<Trigger>,
}

impl<'a> Catalogue<'a> {
    /// `pages` are the results of `tools/list`, as far as they were followed.
    pub fn read(pages: &[Json<'a>]) -> Self {
        let mut catalogue = Self { tools: Vec::new(), triggers: cursor_triggers(pages) };
        let mut earlier_pages = HashSet::new();
        for (number, page) in pages.iter().enumerate() {
            let invalid = tools_with_invalid_member(*page);
            // A cursor that loops brings the same tools again.
            for json in page.items("tools").filter(|json| !earlier_pages.contains(json.text())) {
                let Some(name) = json.get_str("name") else { continue };
                let mut triggers = if number > 0 { vec![Trigger::LaterPage] } else { Vec::new() };
                if invalid.contains(&*name) {
                    triggers.push(Trigger::InvalidMember);
                }
                triggers.extend(input_triggers(json));
                triggers.extend(other_triggers(&name, json));
                catalogue.tools.push(Listed { name, json, triggers });
            }
            earlier_pages.extend(page.items("tools").map(Json::text));
        }
        catalogue
    }

    /// Adds the tools of a later listing that this one did not have.
    pub fn add_late(&mut self, pages: &[Json<'a>]) {
        let known: HashSet<Cow<'a, str>> = self.tools.iter().map(|tool| tool.name.clone()).collect();
        for mut tool in Self::read(pages).tools {
            if !known.contains(&tool.name) {
                tool.triggers.insert(0, Trigger::LateTool);
                self.tools.push(tool);
            }
        }
    }
}

fn cursor_triggers(pages: &[Json<'_>]) -> Vec<Trigger> {
    let cursors: Vec<Json> = pages.iter().filter_map(|page| page.member("nextCursor")).collect();
    let distinct: HashSet<&str> = cursors.iter().map(|cursor| cursor.text()).collect();
    let mut triggers = Vec::new();
    if distinct.contains("null") {
        triggers.push(Trigger::NullCursor);
    }
    if distinct.len() < cursors.len() {
        triggers.push(Trigger::CursorLoop);
    }
    // In a recording of a host that reads one page, the cursor is all that shows of the others.
    if let [only] = pages
        && only.get_str("nextCursor").is_some_and(|cursor| !cursor.is_empty())
    {
        triggers.push(Trigger::LaterPage);
    }
    triggers
}

fn tools_with_invalid_member(page: Json<'_>) -> HashSet<String> {
    let violations = shape::in_result(Revision::NEWEST_WITH_HANDSHAKE, "tools/list", page, usize::MAX);
    let places = violations.into_iter().map(|violation| violation.place);
    places.filter(is_invalid_member).filter_map(|place| place.item).collect()
}

/// What is wrong with the root of a schema has triggers of its own.
fn is_invalid_member(place: &ShapePlace) -> bool {
    match place.unnumbered_path.as_str() {
        "tools[]" | "tools[].inputSchema" | "tools[].inputSchema.type" | "tools[].inputSchema.$schema" => false,
        path if path.starts_with("tools[].outputSchema") => place.difference == Difference::Null,
        _ => true,
    }
}

fn input_triggers(tool: Json<'_>) -> Vec<Trigger> {
    let Some(schema) = tool.get("inputSchema").filter(|schema| schema.is(Kind::Object)) else {
        return vec![Trigger::NoInputSchema];
    };
    let mut triggers = Vec::new();
    if !is_of_type_object(schema) {
        triggers.push(Trigger::RootNotObject);
    }
    if has_boolean_property(schema) {
        triggers.push(Trigger::BooleanProperty);
    }
    if has_too_long_pointers(schema) {
        return triggers;
    }
    if hazards(schema).iter().any(|hazard| hazard.kind == HazardKind::ArrayWithoutItems) {
        triggers.push(Trigger::ArrayWithoutItems);
    }
    if !jsonschema::draft202012::meta::is_valid(&schema.to_value()) && !is_valid_in_an_older_dialect(schema) {
        triggers.push(Trigger::InvalidInAnyDialect);
    }
    triggers
}

fn other_triggers(name: &str, tool: Json<'_>) -> Vec<Trigger> {
    let mut triggers = Vec::new();
    if let Some(schema) = tool.get("outputSchema") {
        if !is_of_type_object(schema) || has_boolean_property(schema) {
            triggers.push(Trigger::OutputNotObject);
        }
        if schema.get_str("$schema").is_some_and(|dialect| is_older_dialect(&dialect)) {
            triggers.push(Trigger::OutputDialect);
        }
        if has_dangling_reference(schema) {
            triggers.push(Trigger::DanglingOutputRef);
        }
    }
    // It hides the constructor by which some versions of zod know a plain object.
    let has_constructor = |schema| tool.at(&[schema, "properties", "constructor"]).is_some();
    if has_constructor("inputSchema") || has_constructor("outputSchema") {
        triggers.push(Trigger::ConstructorProperty);
    }
    if requires_task(tool) {
        triggers.push(Trigger::RequiresTask);
    }
    let visibility = tool.at(&["_meta", "ui", "visibility"]).filter(|list| list.is(Kind::Array));
    if visibility.is_some_and(|list| list.elements().all(|audience| audience.plain() != "model")) {
        triggers.push(Trigger::AppOnly);
    }
    if !Api::Openai.accepts_name(name) {
        triggers.push(Trigger::ApiName);
    }
    triggers
}

pub(super) fn requires_task(tool: Json<'_>) -> bool {
    tool.at(&["execution", "taskSupport"]).is_some_and(|support| support.plain() == "required")
}

fn has_dangling_reference(root: Json<'_>) -> bool {
    let references = References::of(root);
    let mut is_dangling = false;
    walk(root, "", &mut |_, schema| {
        is_dangling |= references.target(schema, "$ref").is_some_and(|target| target.schema().is_none());
    });
    is_dangling
}

fn is_of_type_object(schema: Json<'_>) -> bool {
    schema.get_str("type").is_some_and(|name| name == "object")
}

/// Hosts look only at the root's own properties.
fn has_boolean_property(schema: Json<'_>) -> bool {
    schema.entries("properties").any(|(_, property)| property.is(Kind::Boolean))
}
