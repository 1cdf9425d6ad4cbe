//! How much work a schema can ask for, which is measured before it is compiled.
//!
//! Forty definitions that each apply the next one twice fit in a few lines, and apply 2^40 subschemas to one value.
//! The validator has no limit of its own, so such a schema must be found first.

use std::collections::HashMap;

use super::{Address, References, subschemas, walk};
use crate::support::json::Json;

const MAX_SUBSCHEMAS: usize = 100_000;
/// For the JSON Pointers of all subschemas together.
const MAX_POINTER_BYTES: usize = 32 << 20;

/// Keywords whose subschemas apply to the value itself, not to a member or element.
const APPLIED_IN_PLACE: [&str; 9] =
    ["allOf", "anyOf", "oneOf", "not", "if", "then", "else", "dependentSchemas", "dependencies"];

/// The most that a schema does with one value, not counting the values inside it.
#[derive(Clone, Copy)]
pub(super) struct Cost {
    /// The subschemas that apply, counting each way that leads to one.
    pub subschemas: u64,
    /// The longest chain of references and combinators.
    pub chain: usize,
}

impl Cost {
    const MIN: Self = Self { subschemas: 1, chain: 1 };
    pub const MAX: Self = Self { subschemas: 10_000, chain: 64 };

    /// The highest cost of any schema in a document. `None` past the limit.
    pub fn of(references: &References<'_>) -> Option<Self> {
        let mut known = HashMap::new();
        let mut highest = Self::MIN;
        for schema in references.schemas() {
            let cost = Self::of_schema(references, schema, 0, &mut known)?;
            highest.subschemas = highest.subschemas.max(cost.subschemas);
            highest.chain = highest.chain.max(cost.chain);
        }
        Some(highest)
    }

    /// A cycle is a chain with no end, so the limit on `depth` finds it.
    fn of_schema<'a>(
        references: &References<'a>,
        schema: Json<'a>,
        depth: usize,
        known: &mut HashMap<Address, Self>,
    ) -> Option<Self> {
        if depth > Self::MAX.chain {
            return None;
        }
        if let Some(&cost) = known.get(&Address::of(schema)) {
            return Some(cost);
        }
        let in_place = subschemas(schema).filter(|child| APPLIED_IN_PLACE.contains(&&*child.keyword));
        let mut cost = Self::MIN;
        for applied in in_place.map(|child| child.schema).chain(references.follow_all(schema)) {
            let inner = Self::of_schema(references, applied, depth + 1, known)?;
            cost.subschemas += inner.subschemas;
            cost.chain = cost.chain.max(inner.chain + 1);
        }
        if cost.subschemas > Self::MAX.subschemas || cost.chain > Self::MAX.chain {
            return None;
        }
        known.insert(Address::of(schema), cost);
        Some(cost)
    }
}

/// The total length of the pointers of a schema and all that lie inside it.
fn pointer_bytes(schema: Json<'_>, pointer: &str) -> usize {
    let mut bytes = 0usize;
    walk(schema, pointer, &mut |pointer, _| bytes = bytes.saturating_add(pointer.len()));
    bytes
}

/// Code that keeps the pointer of each subschema must ask this first: a long name over many of them would fill the memory.
pub fn has_too_long_pointers(schema: Json<'_>) -> bool {
    // A subschema takes three bytes or more, and an escape at most doubles a name, so the square of the size is a bound.
    let size = schema.text().len();
    size.saturating_mul(size) > MAX_POINTER_BYTES && pointer_bytes(schema, "") > MAX_POINTER_BYTES
}

pub(super) fn is_too_large(references: &References<'_>) -> bool {
    if references.schemas().len() > MAX_SUBSCHEMAS {
        return true;
    }
    let mut bytes = 0usize;
    for part in references.outermost() {
        bytes = bytes.saturating_add(pointer_bytes(part.schema, &part.pointer));
    }
    bytes > MAX_POINTER_BYTES
}
