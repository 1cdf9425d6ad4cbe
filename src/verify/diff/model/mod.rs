//! A schema in a form that can be compared.
//!
//! At one place in a value, a schema is a tree of references, `allOf`, `anyOf` and `oneOf`. Multiplied out, it is a flat
//! [`Union`] of [`Arm`]s: a value fits the schema by fitting one arm, and fits an arm by fitting all of its schemas.
//! So `{A, anyOf: [B, C]}` has the arms `A and B` and `A and C`. Members and elements are places of their own, which
//! are multiplied out only when the comparison gets there.

mod arm;
mod bounds;
mod expand;
mod union;

use std::cell::Cell;

pub use self::{
    arm::{Arm, Choices, Pick},
    bounds::{LIMITS, divisors},
    expand::{ExpandError, Factors},
    union::{Shortlist, Union},
};
use crate::{schema::References, support::json::Json};

/// Keywords that are read by people and models, and refuse no value.
pub const WORDING: [&str; 5] = ["description", "title", "default", "examples", "$comment"];

/// Aliases may form a cycle.
const MAX_ALIASES: usize = 32;

/// The schema that this one stands for, if it is only a `$ref` with some wording. Otherwise the schema itself.
pub fn without_aliases<'a>(document: &References<'a>, mut schema: Json<'a>) -> Json<'a> {
    for _ in 0..MAX_ALIASES {
        let Some(target) = document.follow(schema) else { break };
        if !schema.members().all(|(keyword, _)| keyword == "$ref" || WORDING.contains(&&*keyword)) {
            break;
        }
        schema = target;
    }
    schema
}

/// The work that one comparison may still do. A step is about one schema, name or value looked at.
pub struct Budget {
    steps_left: Cell<usize>,
}

impl Budget {
    const BASE_STEPS: usize = 1_000_000;
    const STEPS_PER_BYTE: usize = 16;

    /// It grows with the schemas, so that their size alone never uses it up.
    pub fn for_bytes(bytes: usize) -> Self {
        Self { steps_left: Cell::new(bytes.saturating_mul(Self::STEPS_PER_BYTE).saturating_add(Self::BASE_STEPS)) }
    }

    pub fn spend(&self, steps: usize) {
        self.steps_left.set(self.steps_left.get().saturating_sub(steps));
    }

    pub fn is_spent(&self) -> bool {
        self.steps_left.get() == 0
    }
}
