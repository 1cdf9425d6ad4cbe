//! What makes a tool cost the tokens that it does.

use std::collections::HashSet;

use serde::Serialize;

use super::portability::{tokens, tokens_of_tool};
use crate::{
    schema::{Address, References, subschemas},
    support::json::Json,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Cause {
    Description,
    ParameterDescriptions,
    Choices,
    Examples,
    Patterns,
    Titles,
    /// Entries of `$defs` that nothing refers to.
    UnusedDefinitions,
    /// Names, types and all the rest.
    Structure,
}

const KEYWORDS: [(&str, Cause); 7] = [
    ("description", Cause::ParameterDescriptions),
    ("enum", Cause::Choices),
    ("examples", Cause::Examples),
    ("example", Cause::Examples),
    ("default", Cause::Examples),
    ("pattern", Cause::Patterns),
    ("title", Cause::Titles),
];

/// Tokens by their cause.
#[derive(Clone, Default)]
pub struct Causes(Vec<(Cause, usize)>);

impl Causes {
    /// They add up to [`tokens_of_tool`].
    pub fn of(tool: Json<'_>) -> Self {
        let mut causes = Self::default();
        if let Some(description) = tool.get("description") {
            causes.add(Cause::Description, tokens(&description.one_line()));
        }
        if let Some(schema) = tool.get("inputSchema") {
            for (cause, bytes) in bytes_by_cause(schema).0 {
                causes.add(cause, bytes / 4);
            }
        }
        causes.add(Cause::Structure, tokens_of_tool(tool).saturating_sub(causes.total()));
        causes
    }

    fn add(&mut self, cause: Cause, amount: usize) {
        match self.0.iter_mut().find(|(known, _)| *known == cause) {
            Some((_, sum)) => *sum += amount,
            None if amount > 0 => self.0.push((cause, amount)),
            None => {}
        }
    }

    pub fn merge(&mut self, other: &Self) {
        for &(cause, amount) in &other.0 {
            self.add(cause, amount);
        }
    }

    pub fn total(&self) -> usize {
        self.0.iter().map(|(_, amount)| amount).sum()
    }

    pub fn largest_first(&self) -> Vec<(Cause, usize)> {
        let mut causes = self.0.clone();
        causes.sort_by_key(|(_, amount)| std::cmp::Reverse(*amount));
        causes
    }
}

fn is_definitions(keyword: &str) -> bool {
    matches!(keyword, "$defs" | "definitions")
}

fn bytes_by_cause(root: Json<'_>) -> Causes {
    let references = References::of(root);
    let mut bytes = Causes::default();
    let mut reached = HashSet::new();
    let mut unread = vec![root];
    while let Some(schema) = unread.pop() {
        if !reached.insert(Address::of(schema)) {
            continue;
        }
        for (keyword, value) in schema.members() {
            if let Some((_, cause)) = KEYWORDS.iter().find(|(known, _)| *known == keyword) {
                bytes.add(*cause, r#""":,"#.len() + keyword.len() + value.one_line().len());
            }
        }
        unread.extend(subschemas(schema).filter(|child| !is_definitions(&child.keyword)).map(|child| child.schema));
        unread.extend(references.follow_all(schema));
    }
    for definition in subschemas(root).filter(|child| is_definitions(&child.keyword)) {
        if !has_any(definition.schema, &reached) {
            bytes.add(Cause::UnusedDefinitions, definition.schema.one_line().len());
        }
    }
    bytes
}

fn has_any(schema: Json<'_>, reached: &HashSet<Address>) -> bool {
    reached.contains(&Address::of(schema)) || subschemas(schema).any(|child| has_any(child.schema, reached))
}

/// The parameter whose own schema is the longest, and its tokens.
pub fn costliest_parameter(tool: Json<'_>) -> Option<(String, usize)> {
    let parameters = tool.get("inputSchema")?.entries("properties");
    let (name, cost) =
        parameters.map(|(name, schema)| (name, tokens(&schema.one_line()))).max_by_key(|(_, cost)| *cost)?;
    Some((name.into_owned(), cost))
}
