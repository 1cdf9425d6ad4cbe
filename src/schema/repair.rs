//! Finds the parts of a schema that cannot be used and takes them out, so that the rest still can be.
//!
//! The validator refuses a whole schema for one bad keyword. So the schema is copied into a tree, from which are cut
//! the references that lead nowhere, the patterns that do not compile, and then whatever breaks the meta-schema.
//! A cut must only ever make the schema accept more, or a valid call would be refused.

use serde_json::{Map, Value, json};

use super::{
    REFERENCES, References, SchemaDefect, SchemaDefectKind, Target,
    compiler::Compiler,
    dialect,
    references::Located,
    structure::{NAMED_SUBSCHEMAS, UNNAMED_SUBSCHEMAS, pointer_steps},
    walk,
};
use crate::support::{
    json::{Json, JsonBuf},
    text::{preview, quoted},
};

/// How many invalid keywords are cut from one part. Each takes a pass over that part.
const MAX_INVALID_KEYWORDS: usize = 20;

pub(super) struct Repaired {
    pub defects: Vec<SchemaDefect>,
    /// What is left of the schema, if something was taken out.
    pub remainder: Option<JsonBuf>,
}

struct Repair<'r, 'a> {
    references: &'r References<'a>,
    tree: Value,
    defects: Vec<SchemaDefect>,
    has_cut: bool,
}

pub(super) fn repair(references: &References<'_>, compiler: &Compiler) -> Repaired {
    let mut repair = Repair { references, tree: references.root().to_value(), defects: Vec::new(), has_cut: false };
    // The parts that are each held to one meta-schema.
    let mut parts = Vec::new();
    for outermost in references.outermost() {
        walk(outermost.schema, &outermost.pointer, &mut |pointer, schema| {
            repair.cut_references(pointer, schema);
            repair.cut_patterns(pointer, schema, compiler);
            if pointer == outermost.pointer || schema.get_str("$schema").is_some() {
                parts.push(Located { pointer: pointer.to_owned(), schema });
            }
        });
    }
    repair.cut_invalid_keywords(parts);
    let remainder = if repair.has_cut { Some(JsonBuf::of(&repair.tree)) } else { None };
    Repaired { defects: repair.defects, remainder }
}

/// A pointer as a message shows it.
fn shown(pointer: &str) -> String {
    preview(format!("#{pointer}"), 120)
}

impl Repair<'_, '_> {
    /// Cuts a keyword from the schema that the defect points to.
    fn cut_keyword(&mut self, keyword: &str, defect: SchemaDefect) {
        if let Some(schema) = self.tree.pointer_mut(&defect.pointer) {
            cut(schema, &[keyword.to_owned()]);
        }
        self.defects.push(defect);
        self.has_cut = true;
    }

    fn cut_references(&mut self, pointer: &str, schema: Json<'_>) {
        for keyword in REFERENCES {
            let (kind, why) = match self.references.target(schema, keyword) {
                Some(Target::Dangling) => (SchemaDefectKind::DanglingRef, "that points to nothing"),
                Some(Target::External) => {
                    (SchemaDefectKind::ExternalRef, "to an external document, which is never fetched")
                }
                Some(Target::Ambiguous) => (SchemaDefectKind::TooCostly, "whose target depends on how it is reached"),
                Some(Target::Schema(_) | Target::MetaSchema(_)) | None => continue,
            };
            let reference = quoted(&schema.get_str(keyword).unwrap_or_default());
            let detail = format!("has a {keyword} at {} {why}: {reference}", shown(pointer));
            self.cut_keyword(keyword, SchemaDefect::at(pointer, kind, detail));
        }
    }

    fn cut_patterns(&mut self, pointer: &str, schema: Json<'_>, compiler: &Compiler) {
        let mut patterns: Vec<_> =
            schema.entries("patternProperties").map(|(pattern, _)| ("patternProperties", pattern)).collect();
        if let Some(pattern) = schema.get_str("pattern") {
            patterns.push(("pattern", pattern));
        }
        for (keyword, pattern) in patterns {
            if compiler.pattern(&pattern).is_none() {
                let detail =
                    format!("has a pattern at {} that cannot be compiled: {}", shown(pointer), quoted(&pattern));
                self.cut_keyword(keyword, SchemaDefect::at(pointer, SchemaDefectKind::Pattern, detail));
            }
        }
    }

    /// Holds each part to its own meta-schema. Inner parts go first, and stay out of the tree while those around them
    /// are validated, since their dialect may be another.
    fn cut_invalid_keywords(&mut self, mut parts: Vec<Located<'_>>) {
        parts.sort_by_key(|part| part.pointer.len());
        let mut taken_out = Vec::new();
        for part in parts.iter().rev() {
            if let Some(place) = self.tree.pointer_mut(&part.pointer) {
                let mut subtree = std::mem::replace(place, json!({}));
                self.make_valid(part, &mut subtree);
                taken_out.push((&part.pointer, subtree));
            }
        }
        for (pointer, subtree) in taken_out.into_iter().rev() {
            if let Some(place) = self.tree.pointer_mut(pointer) {
                *place = subtree;
            }
        }
    }

    /// Cuts from the tree of one part what breaks its meta-schema.
    fn make_valid(&mut self, part: &Located<'_>, subtree: &mut Value) {
        let unknown_dialect = part.schema.get_str("$schema").filter(|uri| dialect::named(uri).is_none());
        if let Some(uri) = &unknown_dialect {
            let detail = format!("names the unsupported dialect {}, and is read as 2020-12", quoted(uri));
            self.defects.push(SchemaDefect::at(&part.pointer, SchemaDefectKind::Dialect, detail));
        }
        for _ in 0..MAX_INVALID_KEYWORDS {
            let Err(error) = dialect::validate(self.references.dialect(part.schema), subtree) else { break };
            let within_part = error.instance_path().to_string();
            // What is wrong in 2020-12 may be right in a dialect that is not known.
            if unknown_dialect.is_none() {
                let pointer = format!("{}{within_part}", part.pointer);
                let detail =
                    format!("is not a valid schema at {}: {}", shown(&pointer), preview(error.to_string(), 160));
                self.defects.push(SchemaDefect::at(&pointer, SchemaDefectKind::Invalid, detail));
            }
            cut(subtree, &Vec::from_iter(pointer_steps(&within_part)));
            self.has_cut = true;
        }
    }
}

/// Takes out the innermost keyword on a path. A schema at its end is emptied instead: a property must stay declared,
/// or `additionalProperties` would refuse it.
fn cut(schema: &mut Value, path: &[String]) {
    let (Some(members), [keyword, rest @ ..]) = (schema.as_object_mut(), path) else {
        *schema = json!({});
        return;
    };
    if let Some((subschema, rest)) = enter_subschema(members, keyword, rest) {
        return cut(subschema, rest);
    }
    members.shift_remove(keyword);
    if let Some(dependent) = dependent_keyword(keyword) {
        members.shift_remove(dependent);
    }
}

/// The subschema under a keyword that a path goes on into, with the rest of that path.
fn enter_subschema<'v, 'p>(
    schema: &'v mut Map<String, Value>,
    keyword: &str,
    path: &'p [String],
) -> Option<(&'v mut Value, &'p [String])> {
    let (step, rest) = path.split_first()?;
    let value = schema.get_mut(keyword)?;
    if NAMED_SUBSCHEMAS.contains(&keyword) {
        return Some((value.as_object_mut()?.get_mut(step)?, rest));
    }
    if !UNNAMED_SUBSCHEMAS.contains(&keyword) {
        return None;
    }
    match value {
        Value::Array(list) => Some((list.get_mut(step.parse::<usize>().ok()?)?, rest)),
        single => Some((single, path)),
    }
}

/// The keyword that would refuse more than it should if this one were gone.
fn dependent_keyword(keyword: &str) -> Option<&'static str> {
    match keyword {
        "patternProperties" => Some("additionalProperties"),
        "prefixItems" => Some("items"),
        "minContains" => Some("contains"),
        _ => None,
    }
}
