//! What an export changed.

use indexmap::IndexMap;

use super::inline;
use crate::{
    cli::output::Output,
    hosts::{
        export::{Function, max_functions},
        portability::Api,
    },
    support::text::some_of,
};

/// Says so if the API would refuse this many functions.
pub fn report_count(output: &Output, functions: &[Function], api: Api) {
    if let Some(most) = max_functions(api).filter(|most| functions.len() > *most) {
        let api = api.name();
        let count = functions.len();
        output.note(&format!(
            "{api} refuses more than {most} tools in a request, and these are {count}; choose some with --tool"
        ));
    }
}

/// Says what was changed to suit a model API.
pub fn report_changes(output: &Output, functions: &[Function]) {
    let mut tools_by_lost_member: IndexMap<&str, Vec<&str>> = IndexMap::new();
    for function in functions {
        for change in &function.changes {
            output.note(&inline(&format!("{}: {change}", function.tool)));
        }
        for member in &function.left_out {
            tools_by_lost_member.entry(member).or_default().push(&function.tool);
        }
    }
    for (member, tools) in tools_by_lost_member {
        output.note(&inline(&format!("a function has no place for the {member} of {}", some_of(tools, 5))));
    }
}
