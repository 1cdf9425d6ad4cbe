//! Decides whether arguments may be sent.
//!
//! They may not if they break the schema, or if a key looks like a typo for a declared one. Most schemas allow
//! undeclared keys, so a server would ignore the typo and run the tool without that argument.

use std::borrow::Cow;

use indexmap::IndexSet;

use super::{arm::chosen_at, bad_arguments, locate};
use crate::{
    schema::{Checker, Constraints, SchemaDefect, Type, Violation},
    support::{
        json::{Json, Kind},
        problem::{EvidenceKind, Problem},
        text::{near_miss, preview, quoted},
    },
};

const MAX_UNDECLARED: usize = 100;
const MAX_NESTED_USAGES: usize = 3;
/// How many pairs of an undeclared and a declared name are compared. Past it, keys are left for the server to judge.
const MAX_NAME_COMPARISONS: usize = 100_000;

#[derive(Default)]
pub struct Validation {
    /// Why the arguments may not be sent.
    pub refusal: Option<Problem>,
    /// Keys that the schema does not declare and does not forbid.
    pub undeclared: Vec<String>,
    /// Why some of the schema was not checked.
    pub defects: Vec<SchemaDefect>,
}

/// Checks the arguments for the tool, prompt or template called `name`.
pub fn validate(name: &str, schema: Json<'_>, arguments: Json<'_>) -> Validation {
    let constraints = Constraints::of(Some(schema));
    let mut search = KeySearch { undeclared: Vec::new(), typos: Vec::new(), comparisons_left: MAX_NAME_COMPARISONS };
    search.visit(&constraints, arguments, "");

    let checker = Checker::of_arguments(schema);
    let mut defects = checker.defects.clone();
    let mut violations = Vec::new();
    // Arguments are always an object, so a root of another type is the server's mistake.
    let types = constraints.types();
    if types.is_empty() || types.contains(&Type::Object) {
        match checker.check(arguments) {
            Ok(found) => violations = found,
            Err(defect) => defects.push(defect),
        }
    }
    let problem = explain(&preview(name, 100), &constraints, arguments, &search, &violations);
    Validation { refusal: problem, undeclared: search.undeclared, defects }
}

/// The problem with the arguments, if there is one. The first typo is its headline.
fn explain(
    name: &str,
    constraints: &Constraints,
    arguments: Json<'_>,
    search: &KeySearch,
    violations: &[Violation],
) -> Option<Problem> {
    let typos = &search.typos;
    if typos.is_empty() && violations.is_empty() {
        return None;
    }
    let mut lines = Vec::new();
    for Typo { typed, meant } in typos {
        lines.push(format!("{name} has no parameter {}; did you mean {}?", quoted(typed), quoted(meant)));
    }
    let headline = if lines.is_empty() { format!("the arguments do not fit {name}") } else { lines.remove(0) };
    for violation in violations {
        if !typos.iter().any(|typo| typo.explains(violation)) {
            lines.push(violation.to_string());
        }
    }
    // Beside a missing name, an unknown one is probably what was typed for it.
    for key in &search.undeclared {
        if typos.iter().all(|typo| typo.typed != *key) && violations.iter().all(|violation| violation.path != *key) {
            lines.push(format!("{}: is not declared", preview(key, 100)));
        }
    }
    let mut usage = [vec![name.to_owned()], constraints.signature()].concat().join(" ");
    let paths = typos.iter().map(|typo| &typo.meant).chain(violations.iter().map(|violation| &violation.path));
    let parents: IndexSet<&str> = paths.filter_map(|path| parent_of(path)).collect();
    for parent in parents.into_iter().take(MAX_NESTED_USAGES) {
        if let Some(signature) = signature_at(constraints, arguments, parent) {
            usage += &format!("\nin {parent}: {signature}");
        }
    }
    let problem = bad_arguments(headline).with_typed_evidence(EvidenceKind::Violations, "wrong", lines.join("\n"));
    Some(problem.with_evidence("usage", usage))
}

fn parent_of(path: &str) -> Option<&str> {
    Some(path.rsplit_once('.')?.0)
}

/// The members that the given object at a path may have.
fn signature_at(root: &Constraints, arguments: Json<'_>, path: &str) -> Option<String> {
    let (constraints, object) = chosen_at(root, &locate(root, path).ok()?.0, arguments);
    Some(constraints.for_object(object?).signature().join(" ")).filter(|signature| !signature.is_empty())
}

/// The path of an undeclared key, and that of the declared one which it resembles.
struct Typo {
    typed: String,
    meant: String,
}

impl Typo {
    /// The key is not allowed, the one that was meant is missing, or their object fits no arm of its union.
    fn explains(&self, violation: &Violation) -> bool {
        [Some(&*self.typed), Some(&*self.meant), parent_of(&self.meant)].contains(&Some(&*violation.path))
    }
}

/// A walk over the arguments in search of undeclared keys.
struct KeySearch {
    undeclared: Vec<String>,
    typos: Vec<Typo>,
    comparisons_left: usize,
}

impl KeySearch {
    fn visit(&mut self, constraints: &Constraints, value: Json<'_>, path: &str) {
        if constraints.schemas().next().is_none() {
            return;
        }
        let constraints = &*constraints.for_object(value);
        for (index, element) in value.elements().enumerate() {
            if is_container(element) {
                self.visit(&constraints.element(index), element, &format!("{path}[{index}]"));
            }
        }
        for (name, member) in value.members() {
            if self.undeclared.len() < MAX_UNDECLARED && !constraints.declares(&name) {
                self.note_undeclared(constraints, value, path, &name);
            }
            if is_container(member) {
                self.visit(&constraints.member(&name), member, &join(path, &name));
            }
        }
    }

    fn note_undeclared(&mut self, constraints: &Constraints, object: Json<'_>, path: &str, name: &str) {
        if let Some(meant) = self.likely_meant(constraints, object, name) {
            self.typos.push(Typo { typed: join(path, name), meant: join(path, &meant) });
        } else if constraints.invites_other_members() {
            return;
        }
        self.undeclared.push(join(path, name));
    }

    /// The declared name that the object lacks and that `typed` is most like.
    fn likely_meant<'a>(
        &mut self,
        constraints: &Constraints<'a>,
        object: Json<'_>,
        typed: &str,
    ) -> Option<Cow<'a, str>> {
        let declared = constraints.schemas().flat_map(|schema| schema.entries("properties"));
        let mut names: Vec<_> = declared.take(self.comparisons_left).map(|(name, _)| name).collect();
        self.comparisons_left -= names.len();
        names.retain(|name| object.member(name).is_none());
        near_miss(typed, names)
    }
}

fn is_container(value: Json<'_>) -> bool {
    matches!(value.kind(), Kind::Object | Kind::Array)
}

fn join(path: &str, name: &str) -> String {
    if path.is_empty() { name.to_owned() } else { format!("{path}.{name}") }
}
