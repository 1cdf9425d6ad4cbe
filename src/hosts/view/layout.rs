//! How each host words a result for its model, and cuts a long one. The fixed texts are the hosts' own.

use serde_json::json;

use super::{Call, Impact, head, javascript::stringify, tail, utf16_length};
use crate::{
    hosts::profile::{Effect, Layout, Trigger},
    protocol::meta,
    support::json::{Json, JsonBuf, Kind, Object, array, to_text},
};

/// Stands for the path under which a host saves what it does not pass on.
const FILE: &str = "<file>";
/// About the 25,000 tokens past which Claude Code passes on no preview either.
const CLAUDE_CODE_MAX_PREVIEWED: usize = 100_000;
const CLAUDE_CODE_PREVIEW: usize = 2000;
const OPENCODE_MAX_LINES: usize = 2000;

/// What a model gets for a call.
pub struct Message {
    text: String,
    /// The blocks that are passed on beside the text.
    images: Vec<JsonBuf>,
    is_error: bool,
}

impl Message {
    /// In the shape of a tool's result, so that it is printed and saved as one.
    pub fn to_result(&self) -> Object {
        let mut blocks = vec![Object::new().value("type", "text").value("text", &self.text).to_text()];
        blocks.extend(self.images.iter().map(|image| image.view().one_line().into_owned()));
        Object::new().text("content", array(blocks)).value("isError", self.is_error)
    }
}

/// A text that a host has cut, and the impact of that.
struct Cut {
    text: String,
    impact: Impact,
}

impl Cut {
    fn at(limit: usize, text: String) -> Self {
        Self { text, impact: Impact::past_limit(Trigger::LongResult, Effect::Cuts, limit) }
    }
}

pub(super) fn lay_out(layout: Layout, limit: usize, call: &Call<'_>, impacts: &mut Vec<Impact>) -> Message {
    let mut text = match layout {
        Layout::ClaudeCode => claude_code(call),
        Layout::Codex => codex(call),
        Layout::GeminiCli => gemini_cli(call),
        Layout::Opencode => opencode(call),
        Layout::Cline => cline(call.result),
    };
    let cut = match layout {
        Layout::ClaudeCode => claude_code_cut(&text, limit),
        Layout::Codex => codex_cut(&text, limit),
        // It cuts only a result of one block.
        Layout::GeminiCli if call.result.items("content").count() > 1 || call.result.flag("isError") => None,
        Layout::GeminiCli => gemini_cli_cut(&text, limit),
        Layout::Opencode => opencode_cut(&text, limit),
        Layout::Cline => cline_cut(&text, limit),
    };
    if let Some(cut) = cut {
        text = cut.text;
        impacts.push(cut.impact);
    }
    // Cline has them in its text.
    let images = call.result.items("content").filter(|block| layout != Layout::Cline && kind(*block) == "image");
    Message { text, images: images.map(Json::to_buf).collect(), is_error: call.result.flag("isError") }
}

fn member(holder: Json<'_>, path: &[&str]) -> String {
    holder.at(path).map(|value| value.plain().into_owned()).unwrap_or_default()
}

fn kind(block: Json<'_>) -> String {
    member(block, &["type"])
}

/// The texts that `word` makes of the blocks.
fn join_blocks(call: &Call<'_>, separator: &str, word: impl Fn(Json<'_>) -> Option<String>) -> String {
    // The first text is added to and not copied, since it may be very large.
    let texts = call.result.items("content").filter_map(word);
    texts.reduce(|joined, text| joined + separator + &text).unwrap_or_default()
}

fn claude_code(call: &Call<'_>) -> String {
    if let Some(data) = call.result.get("structuredContent")
        && !call.result.flag("isError")
    {
        return stringify(&data.as_parsed());
    }
    let server = call.server;
    let text = join_blocks(call, "\n", |block| match kind(block).as_str() {
        "text" => Some(member(block, &["text"])),
        "image" => Some(format!("[Image: source: {FILE}]")),
        "audio" => {
            Some(format!("[Audio from {server}] Binary content ({}) saved to {FILE}", member(block, &["mimeType"])))
        }
        "resource_link" => Some(format!("[Resource link: {}] {}", member(block, &["name"]), member(block, &["uri"]))),
        "resource" => {
            let text =
                block.at(&["resource", "text"]).map_or(format!("Binary content saved to {FILE}").into(), Json::plain);
            Some(format!("[Resource from {server} at {}] {text}", member(block, &["resource", "uri"])))
        }
        _ => None,
    });
    if text.is_empty() { format!("(mcp__{server}__{} completed with no output)", call.name) } else { text }
}

fn claude_code_cut(text: &str, limit: usize) -> Option<Cut> {
    let length = utf16_length(text);
    if length > CLAUDE_CODE_MAX_PREVIEWED {
        return Some(Cut {
            text: format!(
                "Error: result ({length} characters) exceeds maximum allowed tokens. Output has been saved to {FILE}."
            ),
            impact: Impact::past_limit(Trigger::LongResult, Effect::LosesResult, CLAUDE_CODE_MAX_PREVIEWED),
        });
    }
    if length <= limit {
        return None;
    }
    let start = head(text, CLAUDE_CODE_PREVIEW);
    let preview = match start.rfind('\n') {
        Some(end) if end > start.len() / 2 => &start[..end],
        _ => start,
    };
    let notice = format!("Output too large ({:.1}KB). Full output saved to: {FILE}", length as f64 / 1024.0);
    Some(Cut::at(
        limit,
        format!("<persisted-output>\n{notice}\n\nPreview (first 2KB):\n{preview}\n...\n</persisted-output>"),
    ))
}

fn codex(call: &Call<'_>) -> String {
    let mut body = match call.result.get("structuredContent") {
        Some(data) => compact(data),
        None => join_blocks(call, "\n", |block| match kind(block).as_str() {
            "text" => Some(member(block, &["text"])),
            "image" => None,
            "audio" => Some("<audio content omitted because you do not support audio input>".to_owned()),
            _ => Some(compact(block)),
        }),
    };
    body.insert_str(0, &format!("Wall time: {:.4} seconds\nOutput:\n", call.latency.as_secs_f64()));
    body
}

/// As Codex writes a value: its strings spelled anew, and its numbers as they came.
fn compact(value: Json<'_>) -> String {
    match value.kind() {
        Kind::Object => {
            let members = value.members().map(|(key, member)| format!("{}:{}", to_text(&key), compact(member)));
            format!("{{{}}}", Vec::from_iter(members).join(","))
        }
        Kind::Array => array(value.elements().map(compact)),
        Kind::String => to_text(&value.plain()),
        Kind::Number | Kind::Boolean | Kind::Null => value.text().to_owned(),
    }
}

/// Its limit is in bytes.
fn codex_cut(text: &str, limit: usize) -> Option<Cut> {
    if text.len() <= limit {
        return None;
    }
    let start = &text[..text.floor_char_boundary(limit / 2)];
    let end = &text[text.ceil_char_boundary(text.len() - limit / 2)..];
    Some(Cut::at(limit, format!("{start}…{} tokens truncated…{end}", (text.len() - limit).div_ceil(4))))
}

fn gemini_cli(call: &Call<'_>) -> String {
    let tool = call.name;
    if call.result.flag("isError") {
        let request = json!({"name": tool, "args": call.arguments.map(Json::to_value)});
        let response = json!([{"functionResponse": {"name": tool, "response": call.result.to_value()}}]);
        let (request, response) = (stringify(&request), stringify(&response));
        return format!("MCP tool '{tool}' reported tool error for function call: {request} with response: {response}");
    }
    let untrusted = |text: Json| {
        // It is edited in place, since it may be very large.
        let mut text = text.plain().into_owned();
        if text.contains("</untrusted_context>") {
            text = text.replace("</untrusted_context>", "&lt;/untrusted_context&gt;");
        }
        text.insert_str(0, "<untrusted_context>\n");
        text + "\n</untrusted_context>"
    };
    let provided = |what: &str, holder: Json| {
        format!("[Tool '{tool}' provided the following {what} with mime-type: {}]", member(holder, &["mimeType"]))
    };
    join_blocks(call, "\n", |block| match kind(block).as_str() {
        "text" => block.get("text").map(untrusted),
        media @ ("image" | "audio") => Some(provided(&format!("{media} data"), block)),
        "resource" => {
            let resource = block.get("resource")?;
            Some(resource.get("text").map_or_else(|| provided("embedded resource", resource), untrusted))
        }
        "resource_link" => Some(format!(
            "Resource Link: {} at {}",
            block.get_str("title").or(block.get_str("name"))?,
            member(block, &["uri"])
        )),
        _ => None,
    })
}

fn gemini_cli_cut(text: &str, limit: usize) -> Option<Cut> {
    let omitted = utf16_length(text).checked_sub(limit).filter(|omitted| *omitted > 0)?;
    let (first, last) = (limit / 5, limit - limit / 5);
    let notice =
        format!("Output too large. Showing first {first} and last {last} characters. For full output see: {FILE}");
    Some(Cut::at(
        limit,
        format!("{notice}\n{}\n\n... [{omitted} characters omitted] ...\n\n{}", head(text, first), tail(text, last)),
    ))
}

fn opencode(call: &Call<'_>) -> String {
    if let Some(data) = call.result.get("structuredContent")
        && call.result.items("content").next().is_none()
    {
        return stringify(&data.as_parsed());
    }
    join_blocks(call, "\n\n", |block| Some(block.get("text").or(block.at(&["resource", "text"]))?.plain().into_owned()))
}

/// Its limit is in bytes, and it keeps only whole lines.
fn opencode_cut(text: &str, limit: usize) -> Option<Cut> {
    let mut kept = 0;
    let mut next_start = 0;
    for line in text.split('\n').take(OPENCODE_MAX_LINES) {
        if next_start + line.len() > limit {
            break;
        }
        kept = next_start + line.len();
        next_start = kept + 1;
    }
    if kept == text.len() {
        return None;
    }
    let notice = format!("The tool call succeeded but the output was truncated. Full output saved to: {FILE}");
    let text = format!("{}\n\n...{} bytes truncated...\n\n{notice}", &text[..kept], text.len() - kept);
    let impact = if kept == 0 {
        Impact::past_limit(Trigger::LongLine, Effect::LosesResult, limit)
    } else {
        Impact::new(Trigger::LongResult, Effect::Cuts)
            .with_detail(format!("limit {limit}, or {OPENCODE_MAX_LINES} lines"))
    };
    Some(Cut { text, impact })
}

/// It passes on the whole result. What only 2026-07-28 puts there, such as the server's icons, it would not be sent.
fn cline(result: Json<'_>) -> String {
    if result.get("resultType").is_none() {
        return stringify(&result.as_parsed());
    }
    let own_meta = result.get("_meta").map(Object::from).unwrap_or_default().without(meta::SERVER_INFO);
    let older = Object::from(result).without("resultType");
    let older = if own_meta.is_empty() { older.without("_meta") } else { older.object("_meta", &own_meta) };
    match JsonBuf::parse(older.to_text()) {
        Ok(older) => stringify(&older.view().as_parsed()),
        Err(_) => stringify(&result.as_parsed()),
    }
}

fn cline_cut(text: &str, limit: usize) -> Option<Cut> {
    let omitted = utf16_length(text).checked_sub(limit).filter(|omitted| *omitted > 0)?;
    let kept = format!("{}\n\n...[truncated {omitted} chars]...\n\n{}", head(text, limit / 2), tail(text, limit / 2));
    let notice = format!("Full result is temporarily saved to {FILE}.");
    Some(Cut::at(limit, json!([{"type": "text", "text": kept}, {"type": "text", "text": notice}]).to_string()))
}
