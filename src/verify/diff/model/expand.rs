//! Multiplies a schema out into arms.
//!
//! First its references and `allOf`s are followed, which gives its [`Factors`]: the schemas that always apply, and the
//! unions among them. Each alternative of those unions is multiplied out in the same way. The arms are then every
//! combination of one arm from each union, with the schemas that always apply.

use std::collections::HashSet;

use super::{Arm, Budget, Pick, Union};
use crate::{
    schema::{Address, REFERENCES, References},
    support::json::Json,
};

/// The longest chain of references and combinators at one place.
const MAX_CHAIN: usize = 256;
/// How much the arms of one place may weigh, beyond one step for each byte of their document. A plain union of any size
/// weighs less than its bytes, so only a product can pass this.
const MAX_EXTRA_WEIGHT: usize = 50_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ExpandError {
    /// A reference leads out of the document, to nothing, or back to itself.
    Unresolvable,
    /// A limit was reached, or the budget is spent.
    TooLarge,
}

/// The list under one `anyOf` or `oneOf`.
#[derive(Clone, Copy)]
pub struct Alternatives<'a> {
    list: Json<'a>,
    is_one_of: bool,
}

/// A place before it is multiplied out. A value must fit `common`, and an alternative of each of the `unions`.
pub struct Factors<'a> {
    document: &'a References<'a>,
    common: Arm<'a>,
    unions: Vec<Alternatives<'a>>,
}

impl<'a> Factors<'a> {
    /// The factors of the place where all of these schemas apply.
    pub fn of(document: &'a References<'a>, schemas: &[Json<'a>], budget: &Budget) -> Result<Self, ExpandError> {
        Expander::new(document, budget).factors(schemas)
    }

    pub fn multiply_out(&self, budget: &Budget) -> Result<Union<'a>, ExpandError> {
        let arms = Expander::new(self.document, budget).product(self)?;
        Ok(Union::of(arms, budget))
    }

    /// Each factor as a union of its own, `common` first. A value must fit them all.
    pub fn separately(&self, budget: &Budget) -> Result<Vec<Union<'a>>, ExpandError> {
        let mut unions = vec![Union::of(vec![self.common.clone()], budget)];
        for alternatives in &self.unions {
            unions.push(Union::of(Expander::new(self.document, budget).arms_of(*alternatives)?, budget));
        }
        Ok(unions)
    }
}

/// The schemas that always apply at one place, as they are found.
#[derive(Default)]
struct Conjuncts<'a> {
    schemas: Vec<Json<'a>>,
    seen: HashSet<Address>,
}

struct Expander<'a, 'b> {
    document: &'a References<'a>,
    budget: &'b Budget,
    /// The schemas and lists that lead to the one at hand. Meeting one of them again is a cycle.
    chain: Vec<Address>,
}

impl<'a, 'b> Expander<'a, 'b> {
    fn new(document: &'a References<'a>, budget: &'b Budget) -> Self {
        Self { document, budget, chain: Vec::new() }
    }

    fn factors(&mut self, schemas: &[Json<'a>]) -> Result<Factors<'a>, ExpandError> {
        let mut conjuncts = Conjuncts::default();
        for schema in schemas {
            self.collect(*schema, &mut conjuncts)?;
        }
        let mut unions = Vec::new();
        for schema in &conjuncts.schemas {
            for keyword in ["anyOf", "oneOf"] {
                if let Some(list) = schema.get(keyword) {
                    unions.push(Alternatives { list, is_one_of: keyword == "oneOf" });
                }
            }
        }
        let common = Arm::of(self.document, conjuncts.schemas);
        self.budget.spend(common.weight);
        Ok(Factors { document: self.document, common, unions })
    }

    /// Adds a schema, with those that its `allOf` and its references bring in.
    fn collect(&mut self, schema: Json<'a>, conjuncts: &mut Conjuncts<'a>) -> Result<(), ExpandError> {
        self.enter(schema)?;
        if conjuncts.seen.insert(Address::of(schema)) {
            conjuncts.schemas.push(schema);
            for part in schema.items("allOf") {
                self.collect(part, conjuncts)?;
            }
            for keyword in REFERENCES {
                if let Some(target) = self.document.target(schema, keyword) {
                    self.collect(target.schema().ok_or(ExpandError::Unresolvable)?, conjuncts)?;
                }
            }
        }
        self.chain.pop();
        Ok(())
    }

    /// Makes a schema or a list the next link of the chain.
    fn enter(&mut self, link: Json<'a>) -> Result<(), ExpandError> {
        if self.chain.contains(&Address::of(link)) {
            return Err(ExpandError::Unresolvable);
        }
        if self.chain.len() >= MAX_CHAIN || self.budget.is_spent() {
            return Err(ExpandError::TooLarge);
        }
        self.chain.push(Address::of(link));
        Ok(())
    }

    fn product(&mut self, factors: &Factors<'a>) -> Result<Vec<Arm<'a>>, ExpandError> {
        let mut arms = vec![factors.common.clone()];
        for alternatives in &factors.unions {
            let others = self.arms_of(*alternatives)?;
            let copies_of_arms = total_weight(&arms).saturating_mul(others.len());
            let weight = copies_of_arms.saturating_add(total_weight(&others).saturating_mul(arms.len()));
            self.check_weight(weight)?;
            self.budget.spend(arms.len() * others.len());
            arms = arms.iter().flat_map(|arm| others.iter().map(|other| arm.and(other))).collect();
        }
        Ok(arms)
    }

    /// The arms of all the alternatives of one union.
    fn arms_of(&mut self, alternatives: Alternatives<'a>) -> Result<Vec<Arm<'a>>, ExpandError> {
        self.enter(alternatives.list)?;
        let mut arms = Vec::new();
        let mut weight = 0;
        for taken in alternatives.list.elements() {
            let factors = self.factors(&[taken])?;
            for mut arm in self.product(&factors)? {
                if alternatives.is_one_of {
                    arm.picks.push(Pick { among: alternatives.list, taken });
                }
                if arm.variants.is_empty() {
                    arm.variants.push(taken);
                }
                weight += arm.weight;
                arms.push(arm);
            }
            self.check_weight(weight)?;
        }
        self.chain.pop();
        Ok(arms)
    }

    fn check_weight(&self, weight: usize) -> Result<(), ExpandError> {
        if weight > MAX_EXTRA_WEIGHT + self.document.root().text().len() {
            return Err(ExpandError::TooLarge);
        }
        Ok(())
    }
}

fn total_weight(arms: &[Arm<'_>]) -> usize {
    arms.iter().map(|arm| arm.weight).sum()
}
