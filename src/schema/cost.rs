//! How much work a schema can ask for, which is measured before it is compiled.

use std::collections::HashMap;

use super::{Address, References, subschemas, walk};
use crate::support::json::Json;

const MAX_SUBSCHEMAS: usize = 100_000;
const MAX_POINTER_BYTES: usize = 32 << 20;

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
    const LEAST: Self = Self { subschemas: 1, chain: 1 };
    pub const LIMIT: Self = Self { subschemas: 10_000, chain: 64 };

    /// `None` past the limit.
    pub fn of(references: &References<'_>) -> Option<Self> {
        let mut known = HashMap::new();
        references.schemas().try_fold(Self::LEAST, |most, schema| {
            let Self { subschemas, chain } = Self::at(references, schema, 0, &mut known)?;
            Some(Self { subschemas: subschemas.max(most.subschemas), chain: chain.max(most.chain) })
        })
    }

    /// A cycle is a chain with no end, so the limit on `depth` finds it.
    fn at<'a>(
        references: &References<'a>,
        schema: Json<'a>,
        depth: usize,
        known: &mut HashMap<Address, Self>,
    ) -> Option<Self> {
        if let Some(&cost) = known.get(&Address::of(schema)) {
            return Some(cost);
        }
        let nested = subschemas(schema).filter(|child| APPLIED_IN_PLACE.contains(&&*child.keyword));
        let mut cost = Self::LEAST;
        for next in nested.map(|child| child.schema).chain(references.follow_all(schema)) {
            let next = (depth < Self::LIMIT.chain).then(|| Self::at(references, next, depth + 1, known))??;
            cost = Self { subschemas: cost.subschemas + next.subschemas, chain: cost.chain.max(next.chain + 1) };
        }
        known.insert(Address::of(schema), cost);
        (cost.subschemas <= Self::LIMIT.subschemas && cost.chain <= Self::LIMIT.chain).then_some(cost)
    }
}

fn pointer_bytes(schema: Json<'_>, pointer: &str) -> usize {
    let mut bytes = 0usize;
    walk(schema, pointer, &mut |pointer, _| bytes = bytes.saturating_add(pointer.len()));
    bytes
}

/// Whoever keeps each subschema's pointer must ask first: a long name over many of them would fill the memory.
pub fn has_too_long_pointers(schema: Json<'_>) -> bool {
    // A subschema takes three bytes or more, and an escape at most doubles a name.
    let size = schema.text().len();
    size.saturating_mul(size) > MAX_POINTER_BYTES && pointer_bytes(schema, "") > MAX_POINTER_BYTES
}

pub(super) fn is_too_large(references: &References<'_>) -> bool {
    let bytes = references.tops().map(|(pointer, schema)| pointer_bytes(schema, pointer));
    references.schemas().len() > MAX_SUBSCHEMAS || bytes.fold(0, usize::saturating_add) > MAX_POINTER_BYTES
}
