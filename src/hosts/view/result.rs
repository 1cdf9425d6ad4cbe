//! Whether a host accepts a result, and what it leaves out of one.

use std::time::Duration;

use super::{
    Impact,
    catalogue::requires_task,
    layout::{self, Message},
    reactions, utf16_length,
};
use crate::{
    hosts::profile::{Effect, Host, Layout, Trigger},
    protocol::{
        Revision,
        content::{self, OutputFit, OutputSchema},
        shape,
    },
    support::{
        json::{Json, JsonBuf, Kind, Object},
        secret::is_masked,
    },
};

/// A call that has a result.
pub struct Call<'a> {
    /// The server's configured name.
    pub server: &'a str,
    pub name: &'a str,
    pub arguments: Option<Json<'a>>,
    pub result: Json<'a>,
    pub latency: Duration,
    pub output_schema: Option<&'a OutputSchema>,
    /// All that some host minds in it, but for what the output schema says.
    pub triggers: Vec<Trigger>,
}

/// What some host minds in a result of this tool.
pub fn result_triggers(tool: Option<Json<'_>>, result: Json<'_>, revision: Revision) -> Vec<Trigger> {
    let mut triggers = if tool.is_some_and(requires_task) { vec![Trigger::RequiresTask] } else { Vec::new() };
    triggers.extend(shape_triggers(result, revision));
    triggers.extend(content_triggers(result));
    triggers
}

impl Call<'_> {
    fn breaks_output_schema(&self, host: Host) -> bool {
        let Some(schema) = self.output_schema else { return false };
        let breaks = |result: Json| matches!(schema.fit_in_sdk(result), OutputFit::Breaks(_));
        if self.result.get("structuredContent").is_some() {
            return breaks(self.result);
        }
        let copies_text = host.fact(|facts| facts.layout) == Some(Layout::GeminiCli);
        match first_text_as_json(self.result) {
            Some(data) if copies_text => {
                let completed = JsonBuf::parse(Object::new().json("structuredContent", data.view()).to_text());
                completed.is_ok_and(|result| breaks(result.view()))
            }
            _ => !self.result.flag("isError"),
        }
    }
}

/// What the model gets, unless the call fails in the host or that is unknown. What is lost is added to `impacts`.
pub fn receive(host: Host, call: &Call<'_>, impacts: &mut Vec<Impact>) -> Option<Message> {
    let mut found = reactions(host, &call.triggers);
    if let Some(effect) = host.reaction(Trigger::OutputMismatch)
        && call.breaks_output_schema(host)
    {
        found.push(Impact::new(Trigger::OutputMismatch, effect));
    }
    if let Some(failure) = found.iter().find(|impact| impact.effect == Effect::FailsCall) {
        impacts.push(failure.clone().on(call.name));
        return None;
    }
    let limit = host.fact(|facts| facts.max_result).unwrap_or(usize::MAX);
    let message = match host.fact(|facts| facts.layout) {
        Some(layout) => Some(layout::lay_out(layout, limit, call, &mut found)),
        None => {
            let texts = call.result.items("content").filter_map(|block| block.get_str("text"));
            if texts.map(|text| utf16_length(&text)).sum::<usize>() > limit {
                found.push(Impact::past_limit(Trigger::LongResult, Effect::Cuts, limit));
            }
            None
        }
    };
    impacts.extend(found.into_iter().map(|impact| impact.on(call.name)));
    message
}

fn shape_triggers(result: Json<'_>, revision: Revision) -> Vec<Trigger> {
    let mut triggers = Vec::new();
    // Hosts take every kind of block whatever the revision, and the empty content where there is none.
    let revision = revision.max(Revision::NEWEST_WITH_HANDSHAKE);
    for violation in shape::in_result(revision, "tools/call", result, shape::MAX_VIOLATIONS) {
        let is_null = violation.place.difference == shape::Difference::Null;
        match violation.field {
            Some("content") if result.member("content").is_none() => {}
            Some("content") if !is_null => triggers.push(Trigger::InvalidContent),
            Some("content" | "structuredContent" | "isError" | "_meta") => triggers.push(Trigger::InvalidResultMember),
            _ => {}
        }
    }
    triggers
}

fn content_triggers(result: Json<'_>) -> Vec<Trigger> {
    let mut triggers = Vec::new();
    for block in result.items("content") {
        match block.get_str("type").as_deref() {
            Some("audio") => triggers.push(Trigger::Audio),
            Some("resource_link") => triggers.push(Trigger::ResourceLink),
            _ => {}
        }
        let binary = block.get("data").or_else(|| block.at(&["resource", "blob"]));
        if binary.is_some_and(|base64| !is_masked(base64.text()) && content::decode(base64).is_err()) {
            triggers.push(Trigger::BadBase64);
        }
    }
    if result.get("structuredContent").is_some() {
        if result.items("content").next().is_none() {
            triggers.push(Trigger::StructuredOnly);
        }
    } else if first_text_as_json(result).is_some_and(|data| !data.view().is(Kind::Object)) {
        triggers.push(Trigger::NonObjectJsonText);
    }
    triggers
}

/// Where there is no `structuredContent`, Gemini CLI takes this for it, and then checks it as such.
fn first_text_as_json(result: Json<'_>) -> Option<JsonBuf> {
    let text = result.items("content").next()?.get_str("text")?;
    JsonBuf::parse(text.into_owned()).ok()
}
