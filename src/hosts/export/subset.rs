//! The tools that the user has chosen.

use crate::{
    protocol::catalogue::Listing,
    support::{
        problem::{Code, Problem, Result},
        text::{near_miss, quoted},
    },
};

/// The tools that any of the patterns matches, in the server's order; with no pattern, all of them.
/// A pattern is a name, or several with commas between them, in which `*` stands for any text.
pub fn subset(tools: &Listing, patterns: &[String]) -> Result<Listing> {
    let mut chosen = tools.clone();
    if patterns.is_empty() {
        return Ok(chosen);
    }
    let mut single = Vec::new();
    for pattern in patterns {
        if tools.find(pattern).is_some() {
            single.push(pattern.as_str());
        } else {
            single.extend(pattern.split(',').map(str::trim));
        }
    }
    if let Some(unmatched) = single.iter().find(|pattern| !tools.names().any(|name| matches(pattern, &name))) {
        return Err(no_such_tool(tools, unmatched));
    }
    let is_chosen = |name: &str| single.iter().any(|pattern| matches(pattern, name));
    chosen.items.retain(|item| tools.kind.key_of(item.view()).is_some_and(|name| is_chosen(&name)));
    Ok(chosen)
}

fn matches(pattern: &str, name: &str) -> bool {
    let Some((start, after_start)) = pattern.split_once('*') else { return pattern == name };
    let (middle, end) = after_start.rsplit_once('*').unwrap_or(("", after_start));
    let Some(mut rest) = name.strip_prefix(start).and_then(|rest| rest.strip_suffix(end)) else { return false };
    for part in middle.split('*') {
        let Some((_, after)) = rest.split_once(part) else { return false };
        rest = after;
    }
    true
}

fn no_such_tool(tools: &Listing, pattern: &str) -> Problem {
    let mut message = format!("the server has no tool {}", quoted(pattern));
    if let Some(meant) = near_miss(pattern, tools.names()) {
        message += &format!("; did you mean {}?", quoted(&meant));
    }
    Problem::new(Code::UnknownName, message).hint("correct --tool; `list` shows the names")
}
