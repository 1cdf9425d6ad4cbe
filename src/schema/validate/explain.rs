//! Puts the validator's errors into words, at the paths by which arguments are typed.

use jsonschema::{ValidationError, error::ValidationErrorKind};

use super::{MAX_VIOLATIONS, Violation};
use crate::{
    schema::{compiler::formats::lacks_only_offset, member_path, structure::pointer_steps},
    support::{
        json::{Json, Kind},
        text::{preview, some_of},
    },
};

/// The place in the value that an error is about.
struct Culprit {
    path: String,
    /// The value there, as a message shows it.
    shown: String,
}

impl Culprit {
    fn of(error: &ValidationError<'_>, root: Json<'_>) -> Self {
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
        Self { path, shown }
    }
}

/// Adds the violations that one error stands for.
pub(super) fn add_violations(error: &ValidationError<'_>, root: Json<'_>, violations: &mut Vec<Violation>) {
    let Culprit { path, shown } = Culprit::of(error, root);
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
            // Where only one arm is of the value's type, its errors are the useful ones.
            let of_same_type: Vec<_> = arms.iter().filter(|arm| !refuses_the_type(arm, error)).collect();
            if let [arm] = of_same_type[..] {
                for inner in arm.iter().take(MAX_VIOLATIONS) {
                    add_violations(inner, root, violations);
                }
                return;
            }
            let reasons = arms.iter().filter_map(|arm| Some(arm.first()?.masked_with("it").to_string()));
            let message = format!("{shown} fits none of the allowed forms ({})", some_of(reasons, 4));
            violations.push(Violation { path, message, is_bound });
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

/// Whether the errors of one arm of a union say that the value itself is of the wrong type.
fn refuses_the_type(arm: &[ValidationError<'_>], union: &ValidationError<'_>) -> bool {
    arm.iter().any(|error| {
        matches!(error.kind(), ValidationErrorKind::Type { .. }) && error.instance_path() == union.instance_path()
    })
}
