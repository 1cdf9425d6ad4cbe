//! Compares two schemas by the values that they accept.
//!
//! An input breaks callers if it accepts less than before, and an output if it may be more than before. Both come down
//! to one question: does one schema, the *wide* side, accept every value that the other, the *narrow* side, does?
//! Each thing that the wide side refuses is a *gap*. The question is asked in both directions: the gaps of one break
//! callers, and those of the other are the compatible changes.
//!
//! It is answered from the root down, one place at a time:
//!
//! 1. `place` multiplies both sides out into arms, and sees to it that each pair of places is compared once.
//! 2. `unions` finds, for each narrow arm and each type, the wide arm that should accept those values.
//! 3. `one_of` checks that no second arm of a `oneOf` takes them too.
//! 4. `keywords` and `containers` compare the two arms, and come back to step 1 for their members and elements.
//!
//! What is not worked out, such as `not` and `pattern`, is no change if `likeness` finds it written the same, and is
//! otherwise of unknown effect. But a changed place that is too large for the [`Budget`] counts as breaking: a
//! comparison that gave up must not pass.

mod containers;
mod keywords;
mod likeness;
mod one_of;
mod place;
mod unions;

use self::{likeness::Comparer, place::Places};
use super::{
    Change,
    Severity::{Breaking, Compatible, Unknown, Wording},
    Versions,
    change::without_repeats,
    model::Budget,
};
use crate::{schema::References, support::json::Json};

/// The changes from an old schema to a new one.
pub(super) fn compare_schemas(schemas: Versions<Json<'_>>, role: Role) -> Vec<Change> {
    if schemas.old.canonical() == schemas.new.canonical() {
        return Vec::new();
    }
    let documents = schemas.map(References::of);
    let mut changes = Inclusion::new(documents.as_ref(), role, role.breaking_direction()).gaps();
    for mut gap in Inclusion::new(documents.as_ref(), role, role.compatible_direction()).gaps() {
        if gap.severity != Wording {
            gap.severity = Compatible;
        }
        changes.push(gap);
    }
    without_repeats(changes)
}

/// Whether callers write the values of a schema, or read them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Input,
    Output,
}

impl Role {
    fn breaking_direction(self) -> Direction {
        if self == Self::Input { Direction::Narrowed } else { Direction::Widened }
    }

    fn compatible_direction(self) -> Direction {
        if self == Self::Input { Direction::Widened } else { Direction::Narrowed }
    }
}

/// The change that is looked for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    /// The narrow side is the old one, so a gap is a value that is no longer accepted.
    Narrowed,
    /// The narrow side is the new one, so a gap is a value that is accepted only now.
    Widened,
}

impl Direction {
    fn sides<T>(self, Versions { old, new }: Versions<T>) -> Sides<T> {
        match self {
            Self::Narrowed => Sides { narrow: old, wide: new },
            Self::Widened => Sides { narrow: new, wide: old },
        }
    }

    fn versions<T>(self, Sides { narrow, wide }: Sides<T>) -> Versions<T> {
        match self {
            Self::Narrowed => Versions { old: narrow, new: wide },
            Self::Widened => Versions { old: wide, new: narrow },
        }
    }
}

/// One thing of each schema. The wide side should accept all that the narrow side does.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Sides<T> {
    narrow: T,
    wide: T,
}

impl<T> Sides<T> {
    fn map<U>(self, convert: impl Fn(T) -> U) -> Sides<U> {
        Sides { narrow: convert(self.narrow), wide: convert(self.wide) }
    }

    fn as_ref(&self) -> Sides<&T> {
        Sides { narrow: &self.narrow, wide: &self.wide }
    }
}

/// The search for gaps in one direction. It takes each gap for breaking, and words it as a change from old to new.
struct Inclusion<'a> {
    documents: Sides<&'a References<'a>>,
    role: Role,
    direction: Direction,
    comparer: Comparer<'a>,
    budget: Budget,
    places: Places<'a>,
}

impl<'a> Inclusion<'a> {
    fn new(documents: Versions<&'a References<'a>>, role: Role, direction: Direction) -> Self {
        let bytes = documents.old.root().text().len() + documents.new.root().text().len();
        let documents = direction.sides(documents);
        Self {
            documents,
            role,
            direction,
            comparer: Comparer::new(documents, bytes),
            budget: Budget::for_bytes(bytes),
            places: Places::default(),
        }
    }

    fn seeks_breaking_changes(&self) -> bool {
        self.direction == self.role.breaking_direction()
    }

    /// A gap, with its wording for a new schema that has become narrower and for one that has become wider.
    fn gap(&self, path: &str, if_narrowed: impl Into<String>, if_widened: impl Into<String>) -> Change {
        match self.direction {
            Direction::Narrowed => Change::new(Breaking, path, if_narrowed),
            Direction::Widened => Change::new(Breaking, path, if_widened),
        }
    }

    /// The gap for a keyword that only the wide side has.
    fn one_sided_gap(&self, path: &str, keyword: &str) -> Change {
        self.gap(path, format!("it has a new {keyword}"), format!("its {keyword} was removed"))
    }
}

/// The change for a keyword that differs, and whose effect is not worked out.
fn unknown_effect(path: &str, keyword: &str) -> Change {
    Change::new(Unknown, path, format!("`{keyword}` differs, and the effect cannot be told"))
}

/// The change for a part that is not compared by its values, and whose descriptions changed.
fn reworded(path: &str) -> Change {
    Change::new(Wording, path, "wording inside it changed")
}

#[cfg(test)]
mod tests;
