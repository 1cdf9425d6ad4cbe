//! Decides whether arguments may be sent.
//!
//! They may not if they break the schema, or if a key looks like a typo for a declared one. Most schemas allow
//! undeclared keys, so a server would ignore the typo and run the tool without that argument.

use std::borrow::Cow;

use super::bad_arguments;
use crate::{
    schema::{Checker, Constraints, SchemaDefect, Type, Violation},
    support::{
        json::{Json, Kind},
        problem::{EvidenceKind, Problem},
        text::{near_miss, preview, quoted},
    },
};

const MAX_UNDECLARED: usize = 100;
/// How many pairs of an undeclared and a declared name are compared. Past it, keys are left for the server to judge.
const MAX_NAME_COMPARISONS: usize = 100_000;

#[derive(Default)]
pub struct Validation {
    /// Why the arguments may not be sent.
    pub refusal: Option<Problem>,
    /// Keys that the schema does not declare and does not forbid.
    pub undeclared: Vec<String>,
    /// Why some of the schema was not checked.
    pub flaws: Vec<SchemaDefect>,
}

/// Checks the arguments for the tool, prompt or template called `name`.
pub fn validate(name: &str, schema: Json<'_>, arguments: Json<'_>) -> Validation {
    let constraints = Constraints::of(Some(schema));
    let mut search = KeySearch { undeclared: Vec::new(), typos: Vec::new(), comparisons_left: MAX_NAME_COMPARISONS };
    search.visit(&constraints, arguments, "");

    let checker = Checker::new(schema, false);
    let mut defects = checker.flaws.clone();
    let mut violations = Vec::new();
    // Arguments are always an object, so a root of another type is the server's mistake.
    let types = constraints.types();
    if types.is_empty() || types.contains(&Type::Object) {
        match checker.check(arguments) {
            Ok(found) => violations = found,
            Err(defect) => defects.push(defect),
        }
    }
    let problem = explain(&preview(name, 100), &constraints, &search.typos, &violations);
    Validation { refusal: problem, undeclared: search.undeclared, flaws: defects }
}

/// The problem with the arguments, if there is one. The first typo is its headline.
fn explain(name: &str, constraints: &Constraints, typos: &[Typo], violations: &[Violation]) -> Option<Problem> {
    if typos.is_empty() && violations.is_empty() {
        return None;
    }
    let mut lines = Vec::new();
    for Typo { typed, meant } in typos {
        lines.push(format!("{name} has no parameter {}; did you mean {}?", quoted(typed), quoted(meant)));
    }
    let headline = if lines.is_empty() { format!("the arguments do not fit {name}") } else { lines.remove(0) };
    for violation in violations {
        let follows_from_typo = typos.iter().any(|typo| typo.typed == violation.path || typo.meant == violation.path);
        if !follows_from_typo {
            lines.push(violation.to_string());
        }
    }
    let usage = [vec![name.to_owned()], constraints.signature()].concat().join(" ");
    let problem = bad_arguments(headline).with_typed_evidence(EvidenceKind::Violations, "wrong", lines.join("\n"));
    Some(problem.with_evidence("usage", usage))
}

/// The path of an undeclared key, and that of the declared one which it resembles.
struct Typo {
    typed: String,
    meant: String,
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
