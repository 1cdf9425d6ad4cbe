//! Finds the parts of a schema that cannot be used and takes them out, so that the rest still can be.

use std::mem::replace;

use serde_json::{Value, json};

use super::{
    NAMED, REFERENCES, References, SchemaDefect, SchemaDefectKind, Target, UNNAMED, compiler::Compiler, dialect, steps,
    walk,
};
use crate::support::{
    json::{Json, JsonBuf},
    text::{preview, quoted},
};

/// Each takes one pass over the schema.
const MAX_INVALID: usize = 20;

/// Without the first keyword, the second would refuse more than it should.
const DEPENDENTS: [(&str, &str); 3] =
    [("patternProperties", "additionalProperties"), ("prefixItems", "items"), ("minContains", "contains")];

struct Repair<'r, 'a> {
    references: &'r References<'a>,
    tree: Value,
    flaws: Vec<SchemaDefect>,
    cuts: usize,
}

/// The flaws of a document, and what is left of it if something was taken out.
pub(super) fn repair(references: &References<'_>, compiler: &Compiler) -> (Vec<SchemaDefect>, Option<JsonBuf>) {
    let mut repair = Repair { references, tree: references.root().to_value(), flaws: Vec::new(), cuts: 0 };
    // The parts that are each held to one meta-schema.
    let mut parts = Vec::new();
    for (top, schema) in references.tops() {
        walk(schema, top, &mut |pointer, schema| {
            repair.cut_references(pointer, schema);
            repair.cut_patterns(pointer, schema, compiler);
            if pointer.len() == top.len() || schema.get_str("$schema").is_some() {
                parts.push((pointer.to_owned(), schema));
            }
        });
    }
    // Inner parts go first, and stay out of the tree while those around them are validated.
    parts.sort_by_key(|(pointer, _)| pointer.len());
    let mended: Vec<_> = parts.iter().rev().map(|(pointer, schema)| repair.take_valid(pointer, *schema)).collect();
    for ((pointer, _), part) in parts.iter().zip(mended.into_iter().rev()) {
        if let Some((place, part)) = repair.tree.pointer_mut(pointer).zip(part) {
            *place = part;
        }
    }
    (repair.flaws, (repair.cuts > 0).then(|| JsonBuf::of(&repair.tree)))
}

fn shown(pointer: &str) -> String {
    preview(format!("#{pointer}"), 120)
}

impl Repair<'_, '_> {
    fn cut_keyword(&mut self, pointer: &str, keyword: &str, flaw: SchemaDefect) {
        self.flaws.push(flaw);
        self.cuts += 1;
        if let Some(schema) = self.tree.pointer_mut(pointer) {
            cut(schema, &[keyword.to_owned()]);
        }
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
            self.cut_keyword(pointer, keyword, SchemaDefect::new(kind, detail));
        }
    }

    fn cut_patterns(&mut self, pointer: &str, schema: Json<'_>, compiler: &Compiler) {
        let keyed = schema.entries("patternProperties").map(|(pattern, _)| ("patternProperties", pattern));
        for (keyword, pattern) in keyed.chain(schema.get_str("pattern").map(|pattern| ("pattern", pattern))) {
            if compiler.pattern(&pattern).is_none() {
                let detail =
                    format!("has a pattern at {} that cannot be compiled: {}", shown(pointer), quoted(&pattern));
                self.cut_keyword(pointer, keyword, SchemaDefect::new(SchemaDefectKind::Pattern, detail));
            }
        }
    }

    /// Takes a part out of the tree, and gives it back without what breaks its meta-schema.
    fn take_valid(&mut self, pointer: &str, schema: Json<'_>) -> Option<Value> {
        let unknown = schema.get_str("$schema").filter(|uri| dialect::named(uri).is_none());
        if let Some(uri) = &unknown {
            let detail = format!("names the unsupported dialect {}, and is read as 2020-12", quoted(uri));
            self.flaws.push(SchemaDefect::new(SchemaDefectKind::Dialect, detail));
        }
        let mut part = replace(self.tree.pointer_mut(pointer)?, json!({}));
        for _ in 0..MAX_INVALID {
            let Err(error) = dialect::validate(self.references.dialect(schema), &part) else { break };
            let at = error.instance_path().to_string();
            // What is wrong in 2020-12 may be right in a dialect that is not known.
            if unknown.is_none() {
                let (at, why) = (shown(&format!("{pointer}{at}")), preview(error.to_string(), 160));
                self.flaws.push(SchemaDefect::new(
                    SchemaDefectKind::Invalid,
                    format!("is not a valid schema at {at}: {why}"),
                ));
            }
            self.cuts += 1;
            cut(&mut part, &Vec::from_iter(steps(&at)));
        }
        Some(part)
    }
}

/// Takes out the innermost keyword on a path. A schema at its end is emptied instead: a property must stay declared,
/// or `additionalProperties` would refuse it.
fn cut(schema: &mut Value, path: &[String]) {
    let (Some(members), [keyword, rest @ ..]) = (schema.as_object_mut(), path) else {
        *schema = json!({});
        return;
    };
    let inner = match (members.get_mut(keyword), rest) {
        (Some(Value::Object(named)), [name, rest @ ..]) if NAMED.contains(&&**keyword) => {
            named.get_mut(name).zip(Some(rest))
        }
        (Some(Value::Array(listed)), [at, rest @ ..]) if UNNAMED.contains(&&**keyword) => {
            at.parse().ok().and_then(|at: usize| listed.get_mut(at)).zip(Some(rest))
        }
        (Some(one), [_, ..]) if UNNAMED.contains(&&**keyword) => Some((one, rest)),
        _ => None,
    };
    if let Some((inner, rest)) = inner {
        return cut(inner, rest);
    }
    members.shift_remove(keyword);
    for (_, dependent) in DEPENDENTS.iter().filter(|(first, _)| first == keyword) {
        members.shift_remove(*dependent);
    }
}
