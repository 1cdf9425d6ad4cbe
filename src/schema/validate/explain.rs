//! Puts the validator's errors into words, at the paths by which arguments are typed.

use indexmap::IndexSet;
use jsonschema::{ValidationError, error::ValidationErrorKind};

use super::{
    MAX_VIOLATIONS, Violation,
    union::{deciding_tag, missed_by_all, refuses_the_type},
};
use crate::{
    schema::{compiler::formats::lacks_only_offset, member_path, structure::pointer_steps},
    support::{
        json::{Json, Kind},
        text::{preview, some_of},
    },
};

/// The place in the value that an error is about.
struct Culprit<'a> {
    path: String,
    value: Option<Json<'a>>,
    /// The value there, as a message shows it.
    shown: String,
}

impl<'a> Culprit<'a> {
    fn of(error: &ValidationError<'_>, root: Json<'a>) -> Self {
        let mut path = String::new();
        let mut value = Some(root);
        // The first step leads out of the array that wraps the whole value.
        for step in pointer_steps(error.instance_path().as_str()).skip(1) {
            if value.is_some_and(|value| value.is(Kind::Array)) {
                path += &format!("[{step}]");
                value = value.and_then(|array| array.elements().nth(step.parse().ok()?));
            } else {
                path = member_path(&path, &step);
                value = value.and_then(|object| object.member(&step));
            }
        }
        let shown = value.map_or_else(|| "the value".to_owned(), |value| preview(value.text(), 60));
        Self { path, value, shown }
    }
}

/// Adds the violations that one error stands for.
pub(super) fn add_violations(error: &ValidationError<'_>, root: Json<'_>, violations: &mut Vec<Violation>) {
    let Culprit { path, shown, .. } = Culprit::of(error, root);
    let is_bound = is_about_bound(error.kind());
    match error.kind() {
        ValidationErrorKind::Required { property } => {
            let path = member_path(&path, property.as_str().unwrap_or_default());
            violations.push(Violation { path, message: "is required".to_owned(), is_bound });
        }
        ValidationErrorKind::AdditionalProperties { unexpected }
        | ValidationErrorKind::UnevaluatedProperties { unexpected } => {
            for name in unexpected.iter().take(MAX_VIOLATIONS) {
                violations.push(Violation {
                    path: member_path(&path, name),
                    message: "is not allowed".to_owned(),
                    is_bound,
                });
            }
        }
        ValidationErrorKind::Enum { options } => {
            let options = options.as_array().map(Vec::as_slice).unwrap_or_default();
            let choices = some_of(options.iter().map(ToString::to_string), 12);
            violations.push(Violation { path, message: format!("{shown} is not one of {choices}"), is_bound });
        }
        ValidationErrorKind::AnyOf { context: arms } | ValidationErrorKind::OneOfNotValid { context: arms } => {
            add_for_union(error, arms, root, violations);
        }
        ValidationErrorKind::Format { format }
            if error.instance().as_str().is_some_and(|text| lacks_only_offset(format, text)) =>
        {
            let message = format!("{shown} is not a \"{format}\", since it has no offset such as Z or +01:00");
            violations.push(Violation { path, message, is_bound });
        }
        _ => violations.push(Violation { path, message: preview(error.masked_with(shown).to_string(), 300), is_bound }),
    }
}

/// Where the value's type or tag points to one arm, that arm's errors are the useful ones.
fn add_for_union(
    error: &ValidationError<'_>,
    arms: &[Vec<ValidationError<'_>>],
    root: Json<'_>,
    violations: &mut Vec<Violation>,
) {
    let Culprit { path, shown, value } = Culprit::of(error, root);
    let of_same_type: Vec<_> = arms.iter().map(Vec::as_slice).filter(|arm| !refuses_the_type(arm, error)).collect();
    let add_all = |errors: &[ValidationError<'_>], violations: &mut Vec<Violation>| {
        for inner in errors.iter().take(MAX_VIOLATIONS) {
            add_violations(inner, root, violations);
        }
    };
    if let [arm] = of_same_type[..] {
        return add_all(arm, violations);
    }
    if let Some(tag) = deciding_tag(&of_same_type, error)
        && let Some(given) = value.and_then(|object| object.member(&tag.name))
    {
        let given = preview(given.text(), 60);
        let Some(picked) = (0..of_same_type.len()).find(|arm| tag.refusing_arms.binary_search(arm).is_err()) else {
            let choices: IndexSet<String> = tag.choices.iter().map(ToString::to_string).collect();
            let message = format!("{given} is not one of {}", some_of(choices, 12));
            return violations.push(Violation { path: member_path(&path, &tag.name), message, is_bound: true });
        };
        let start = violations.len();
        add_all(of_same_type[picked], violations);
        for violation in &mut violations[start..] {
            violation.message += &format!(" when {} is {given}", member_path(&path, &tag.name));
        }
        return;
    }
    if let Some(missing) = missed_by_all(&of_same_type, error) {
        return add_violations(missing, root, violations);
    }
    let reasons: IndexSet<String> =
        arms.iter().filter_map(|arm| Some(arm.first()?.masked_with("it").to_string())).collect();
    let message = format!("{shown} fits none of the allowed forms ({})", some_of(reasons, 4));
    violations.push(Violation { path, message, is_bound: false });
}

fn is_about_bound(kind: &ValidationErrorKind) -> bool {
    use ValidationErrorKind::*;
    matches!(
        kind,
        Enum { .. }
            | Constant { .. }
            | Minimum { .. }
            | Maximum { .. }
            | ExclusiveMinimum { .. }
            | ExclusiveMaximum { .. }
            | MinLength { .. }
            | MaxLength { .. }
            | MinItems { .. }
            | MaxItems { .. }
            | MultipleOf { .. }
    )
}
