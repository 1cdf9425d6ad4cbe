//! What an export changed.

use indexmap::IndexMap;

use super::inline;
use crate::{cli::output::Output, hosts::export::Function, support::text::some_of};

/// Says what was changed to suit a model API.
pub fn report_changes(output: &Output, functions: &[Function]) {
    for function in functions {
        function.changes.iter().for_each(|change| output.note(&inline(&format!("{}: {change}", function.tool))));
    }
    let mut losers: IndexMap<&str, Vec<&str>> = IndexMap::new();
    for function in functions {
        function.left_out.iter().for_each(|member| losers.entry(member).or_default().push(&function.tool));
    }
    for (member, tools) in losers {
        output.note(&inline(&format!("a function has no place for the {member} of {}", some_of(tools, 5))));
    }
}
