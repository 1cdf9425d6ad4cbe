//! The results of tools, resources and prompts.

use std::io::{self, Write};

use super::{Paint, Style, json::write_pretty, visible};
use crate::{
    protocol::value::one_or_many,
    support::{
        json::{Json, JsonBuf, Kind},
        text::{preview, size},
    },
};

/// One part of a result.
pub enum Piece<'a> {
    Text(Json<'a>),
    Binary(Binary<'a>),
    Link(Json<'a>),
    /// Structured content, or a block of a type that we do not know.
    Data(Json<'a>),
    /// Says whose or what the next piece is.
    Heading(String),
}

pub struct Binary<'a> {
    pub what: &'static str,
    pub media_type: String,
    pub base64: Json<'a>,
}

/// The pieces of the result of `tools/call`, `resources/read` or `prompts/get`.
pub fn pieces(result: Json<'_>) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    for block in one_or_many(result.get("content")) {
        add_block(block, &mut pieces);
    }
    let all_contents = one_or_many(result.get("contents"));
    for contents in &all_contents {
        if all_contents.len() > 1 {
            pieces.push(Piece::Heading(contents.get_str("uri").unwrap_or_default().into()));
        }
        add_contents(*contents, &mut pieces);
    }
    for message in result.items("messages") {
        pieces.push(Piece::Heading(message.get_str("role").unwrap_or_default().into()));
        for block in one_or_many(message.get("content")) {
            add_block(block, &mut pieces);
        }
    }
    if pieces.is_empty() {
        if let Some(structured) = result.get("structuredContent") {
            pieces.push(Piece::Data(structured));
        } else if has_unknown_shape(result) {
            pieces.push(Piece::Data(result));
        }
    }
    pieces
}

/// Whether a result carries its data in members of its own, and in none of the specification's.
fn has_unknown_shape(result: Json<'_>) -> bool {
    let has_known_member = ["content", "contents", "messages"].iter().any(|key| result.member(key).is_some());
    !has_known_member && result.members().any(|(key, _)| !matches!(&*key, "resultType" | "_meta" | "isError"))
}

fn binary<'a>(what: &'static str, holder: Json<'a>, base64: Json<'a>) -> Piece<'a> {
    Piece::Binary(Binary { what, media_type: holder.get_str("mimeType").unwrap_or_default().into(), base64 })
}

fn add_block<'a>(block: Json<'a>, pieces: &mut Vec<Piece<'a>>) {
    match block.get_str("type").as_deref() {
        Some("text") | None if let Some(text) = block.get("text") => pieces.push(Piece::Text(text)),
        Some("image") if let Some(data) = block.get("data") => pieces.push(binary("image", block, data)),
        Some("audio") if let Some(data) = block.get("data") => pieces.push(binary("audio", block, data)),
        Some("resource_link") => pieces.push(Piece::Link(block)),
        Some("resource") if let Some(resource) = block.get("resource") => {
            pieces.push(Piece::Heading(format!("resource {}", resource.get_str("uri").unwrap_or_default())));
            add_contents(resource, pieces);
        }
        _ if block.is(Kind::String) => pieces.push(Piece::Text(block)),
        _ => pieces.push(Piece::Data(block)),
    }
}

fn add_contents<'a>(contents: Json<'a>, pieces: &mut Vec<Piece<'a>>) {
    pieces.push(match (contents.get("text"), contents.get("blob")) {
        (Some(text), _) => Piece::Text(text),
        (_, Some(blob)) => binary("binary", contents, blob),
        _ => Piece::Data(contents),
    });
}

/// The structured content of a result, if its pieces do not already say the same.
pub fn unshown<'a>(result: Json<'a>, pieces: &[Piece<'a>]) -> Option<Json<'a>> {
    const MAX_COMPARED: usize = 8;
    let structured = result.get("structuredContent")?;
    // The Python SDK wraps a plain return value as {"result": ...}, beside its text.
    let is_wrapper = structured.members().map(|(key, _)| key).eq(["result"]) && !pieces.is_empty();
    if is_wrapper || pieces.iter().take(MAX_COMPARED).any(|piece| repeats(piece, structured)) {
        return None;
    }
    Some(structured)
}

/// Whether a piece seems to hold the structured content, or one of its members. It does not parse a large text.
fn repeats(piece: &Piece<'_>, structured: Json<'_>) -> bool {
    match piece {
        Piece::Text(text) => {
            // The text's first character, after its quote, is the bracket that the structured content opens with.
            let opens_alike = text.text().get(1..2) == structured.text().get(..1);
            opens_alike || structured.members().any(|(_, value)| value.text() == text.text())
        }
        Piece::Data(data) => std::ptr::eq(data.text(), structured.text()),
        _ => false,
    }
}

impl Binary<'_> {
    fn summary(&self) -> String {
        let digits = self.base64.text().trim_matches(['"', '=']).len();
        format!("[{} {}, {}]", self.what, preview(&self.media_type, 60), size(digits * 3 / 4))
    }
}

pub fn write(out: &mut dyn Write, paint: Paint, pieces: &[Piece<'_>]) -> io::Result<()> {
    for piece in pieces {
        match piece {
            Piece::Text(text) => match text.with_str(|text| write_text(out, paint, text)) {
                Some(written) => written?,
                None => write_pretty(out, paint, *text)?,
            },
            Piece::Binary(binary) => writeln!(out, "{}", paint.dim(&binary.summary()))?,
            Piece::Link(link) => write_link(out, paint, *link)?,
            Piece::Data(data) => write_pretty(out, paint, *data)?,
            Piece::Heading(heading) => writeln!(out, "{}", paint.dim(&format!("[{heading}]")))?,
        }
    }
    Ok(())
}

fn write_link(out: &mut dyn Write, paint: Paint, link: Json<'_>) -> io::Result<()> {
    let uri = paint.styled(Style::Name, &link.get_str("uri").unwrap_or_default());
    let details: Vec<_> = ["name", "mimeType", "description"].iter().filter_map(|key| link.get_str(key)).collect();
    let details = format!("({})", preview(details.join(", "), 200));
    writeln!(out, "{} {uri} {}", paint.dim("[link]"), paint.dim(&details))
}

/// Most tools return their JSON as text, which a terminal gets laid out.
fn write_text(out: &mut dyn Write, paint: Paint, text: &str) -> io::Result<()> {
    if paint.is_terminal
        && text.trim_start().starts_with(['{', '['])
        && let Ok(json) = JsonBuf::parse(text)
    {
        return write_pretty(out, paint, json.view());
    }
    out.write_all(if paint.is_terminal { visible(text) } else { text.into() }.as_bytes())?;
    if text.ends_with('\n') { Ok(()) } else { writeln!(out) }
}
