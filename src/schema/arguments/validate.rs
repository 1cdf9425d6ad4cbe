//! Decides whether arguments may be sent.

use super::refuse;
use crate::{
    schema::{Checker, Constraints, SchemaDefect},
    support::{
        json::{Json, Kind},
        problem::Problem,
        text::{near_miss, preview, quoted},
    },
};

const MAX_UNDECLARED: usize = 100;

#[derive(Default)]
pub struct Validation {
    pub refusal: Option<Problem>,
    /// Keys that the schema does not declare and does not forbid.
    pub undeclared: Vec<String>,
    /// Why some of the schema was not checked.
    pub flaws: Vec<SchemaDefect>,
}

/// Checks the arguments for the tool, prompt or template called `name`.
pub fn validate(name: &str, schema: Json<'_>, arguments: Json<'_>) -> Validation {
    let wants = Constraints::of(Some(schema));
    let mut strays = Vec::new();
    find_undeclared(&wants, arguments, "", &mut strays);

    let checker = Checker::new(schema, false);
    let mut flaws = checker.flaws.clone();
    // Arguments are always an object, so a root of another type is the server's slip.
    let is_usable = wants.types().is_empty() || wants.types().contains(&crate::schema::Type::Object);
    let verdict = if is_usable { checker.check(arguments) } else { Ok(Vec::new()) };
    let mut violations = verdict.map_err(|flaw| flaws.push(flaw)).unwrap_or_default();

    let name = preview(name, 100);
    let slips: Vec<_> = strays.iter().filter_map(|(typed, meant)| Some((typed, meant.as_ref()?))).collect();
    violations.retain(|violation| !slips.iter().any(|(typed, meant)| [*typed, *meant].contains(&&violation.path)));
    let mut slips = slips
        .iter()
        .map(|(typed, meant)| format!("{name} has no parameter {}; did you mean {}?", quoted(typed), quoted(meant)));
    let headline =
        slips.next().or_else(|| (!violations.is_empty()).then(|| format!("the arguments do not fit {name}")));
    let refusal = headline.map(|headline| {
        let faults = slips.chain(violations.iter().map(<_>::to_string)).collect::<Vec<_>>().join("\n");
        refuse(headline)
            .with_evidence("wrong", faults)
            .with_evidence("usage", [vec![name.clone()], wants.signature()].concat().join(" "))
    });
    Validation { refusal, undeclared: strays.into_iter().map(|(path, _)| path).collect(), flaws }
}

/// Collects the path of each undeclared key, with the declared one that it is a slip for.
fn find_undeclared(wants: &Constraints, value: Json<'_>, path: &str, found: &mut Vec<(String, Option<String>)>) {
    if wants.schemas().next().is_none() {
        return;
    }
    let is_container = |value: &Json| matches!(value.kind(), Kind::Object | Kind::Array);
    for (index, element) in value.elements().enumerate().filter(|(_, element)| is_container(element)) {
        find_undeclared(&wants.element(index), element, &format!("{path}[{index}]"), found);
    }
    let child = |name: &str| if path.is_empty() { name.to_owned() } else { format!("{path}.{name}") };
    for (name, member) in value.members() {
        if !wants.declares(&name) && found.len() < MAX_UNDECLARED {
            let declared = wants.schemas().flat_map(|schema| schema.entries("properties")).map(|(name, _)| name);
            let meant = near_miss(&name, declared.filter(|declared| value.member(declared).is_none()));
            if meant.is_some() || !wants.invites_other_members() {
                found.push((child(&name), meant.map(|meant| child(&meant))));
            }
        }
        if is_container(&member) {
            find_undeclared(&wants.member(&name), member, &child(&name), found);
        }
    }
}
