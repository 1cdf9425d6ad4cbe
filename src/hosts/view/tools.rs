//! The tools as a host offers them to its model.

use indexmap::IndexMap;
use serde::Serialize;
use serde_json::value::RawValue;

use super::{
    Catalogue, Impact,
    catalogue::Listed,
    head,
    javascript::stringify,
    names::Namer,
    normalize::normalize_text,
    reactions,
    schema::{self, Edited},
    utf16_length,
};
use crate::hosts::profile::{Collision, Effect, Host, Trigger};

#[derive(Serialize)]
pub struct Offered {
    pub name: String,
    pub description: String,
    pub parameters: Box<RawValue>,
    /// The server's own name for it.
    pub tool: String,
}

/// The tools that the model gets, in the server's order. What is lost or changed is added to `impacts`.
pub fn offer(host: Host, server: &str, catalogue: &Catalogue<'_>, impacts: &mut Vec<Impact>) -> Vec<Offered> {
    impacts.extend(reactions(host, &catalogue.triggers));
    let namer = Namer::new(host, server, catalogue.tools.iter().map(|tool| &*tool.name));
    let mut offered: IndexMap<String, Offered> = IndexMap::new();
    for tool in &catalogue.tools {
        let mut own = Vec::new();
        let prepared = prepare(host, server, &namer, tool, &mut own);
        // What would have been changed in a tool that is lost does not matter.
        if prepared.is_none() {
            own.retain(|impact| removes_tool(impact.effect));
        }
        impacts.extend(own.into_iter().map(|impact| impact.on(&tool.name)));
        if let Some(prepared) = prepared
            && let Some(loser) = add(&mut offered, prepared, namer.collision())
        {
            impacts.push(Impact::new(Trigger::SameName, Effect::LosesTool).on(&loser.tool));
        }
    }
    // The limit is on all the servers together, so which tools go is not certain.
    if let Some(limit) = host.fact(|facts| facts.max_tools)
        && offered.len() > limit
    {
        impacts.push(Impact::past_limit(Trigger::TooManyTools, Effect::LosesTool, limit));
    }
    if impacts.iter().any(|impact| impact.effect == Effect::LosesAllTools) {
        impacts.retain(|impact| impact.effect == Effect::LosesAllTools);
        return Vec::new();
    }
    offered.into_values().collect()
}

fn removes_tool(effect: Effect) -> bool {
    matches!(effect, Effect::LosesAllTools | Effect::LosesTool | Effect::Hides)
}

/// Adds a tool, and gives the one that lost its name, if two have the same.
fn add(offered: &mut IndexMap<String, Offered>, tool: Offered, collision: Collision) -> Option<Offered> {
    if collision != Collision::LastWins && offered.contains_key(&tool.name) {
        return Some(tool);
    }
    offered.insert(tool.name.clone(), tool)
}

fn prepare(host: Host, server: &str, namer: &Namer, tool: &Listed<'_>, impacts: &mut Vec<Impact>) -> Option<Offered> {
    for mut impact in reactions(host, &tool.triggers) {
        // Only a call of the tool makes the host broken for this: see `receive`.
        if impact.trigger == Trigger::RequiresTask {
            impact.effect = Effect::Risks;
        }
        let is_never_read = matches!(impact.trigger, Trigger::LaterPage | Trigger::LateTool);
        impacts.push(impact);
        if is_never_read {
            return None;
        }
    }
    if impacts.iter().any(|impact| removes_tool(impact.effect)) {
        return None;
    }
    let name = namer.name(&read_text(host, &tool.name), impacts)?;
    let Edited { parameters, preface } = schema::edit(host, tool.json.get("inputSchema"), impacts)?;
    let parameters =
        if host.does(|facts| facts.rounds_numbers) { stringify(&parameters) } else { parameters.to_string() };
    let parameters = RawValue::from_string(parameters).ok()?;
    let description = describe(host, server, tool, impacts);
    Some(Offered { name, description: preface + &description, parameters, tool: tool.name.to_string() })
}

fn read_text(host: Host, text: &str) -> String {
    if host.does(|facts| facts.normalizes_text) { normalize_text(text) } else { text.to_owned() }
}

fn describe(host: Host, server: &str, tool: &Listed<'_>, impacts: &mut Vec<Impact>) -> String {
    let given = read_text(host, &tool.json.get_str("description").unwrap_or_default());
    let description = if host.does(|facts| facts.trims_description) { given.trim() } else { &given };
    if description.is_empty()
        && let Some(template) = host.fact(|facts| facts.default_description)
    {
        return template.replace("{server}", server).replace("{tool}", &tool.name);
    }
    match host.fact(|facts| facts.max_description) {
        Some(limit) if utf16_length(description) > limit => {
            impacts.push(Impact::past_limit(Trigger::LongDescription, Effect::Cuts, limit));
            format!("{}… [truncated]", head(description, limit))
        }
        _ => description.to_owned(),
    }
}
