//! The results of tools, resources and prompts.

use std::io::{self, Write};

use super::{Paint, Style, json::write_pretty, visible};
use crate::support::{
    json::{Json, Kind},
    text::{preview, size},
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
    one_or_many(result.get("content")).for_each(|block| add_block(block, &mut pieces));
    let has_several = result.items("contents").nth(1).is_some();
    for contents in one_or_many(result.get("contents")) {
        pieces.extend(has_several.then(|| Piece::Heading(contents.get_str("uri").unwrap_or_default().into())));
        add_contents(contents, &mut pieces);
    }
    for message in result.items("messages") {
        pieces.push(Piece::Heading(message.get_str("role").unwrap_or_default().into()));
        one_or_many(message.get("content")).for_each(|block| add_block(block, &mut pieces));
    }
    let is_known = ["content", "contents", "messages"].iter().any(|key| result.member(key).is_some());
    if pieces.is_empty() {
        let whole = (!is_known
            && result.members().any(|(key, _)| !["resultType", "_meta", "isError"].contains(&&*key)))
        .then_some(result);
        pieces.extend(result.get("structuredContent").or(whole).map(Piece::Data));
    }
    pieces
}

fn one_or_many(value: Option<Json<'_>>) -> impl Iterator<Item = Json<'_>> {
    value.into_iter().flat_map(|value| value.elements().chain((!value.is(Kind::Array)).then_some(value)))
}

fn binary<'a>(what: &'static str, holder: Json<'a>, base64: Json<'a>) -> Piece<'a> {
    Piece::Binary(Binary { what, media_type: holder.get_str("mimeType").unwrap_or_default().into(), base64 })
}

fn add_block<'a>(block: Json<'a>, pieces: &mut Vec<Piece<'a>>) {
    match (block.get_str("type").as_deref(), block.get("text"), block.get("data"), block.get("resource")) {
        (Some("text") | None, Some(text), ..) => pieces.push(Piece::Text(text)),
        (Some("image"), _, Some(data), _) => pieces.push(binary("image", block, data)),
        (Some("audio"), _, Some(data), _) => pieces.push(binary("audio", block, data)),
        (Some("resource_link"), ..) => pieces.push(Piece::Link(block)),
        (Some("resource"), .., Some(resource)) => {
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
    let structured = result.get("structuredContent")?;
    // SDKs wrap a plain return value as {"result": ...}, beside its text.
    let is_wrapper = structured.members().map(|(key, _)| key).eq(["result"]) && !pieces.is_empty();
    let repeats = |piece: &Piece| match piece {
        Piece::Text(text) => {
            text.text().get(1..2) == structured.text().get(..1)
                || structured.members().any(|(_, value)| value.text() == text.text())
        }
        Piece::Data(data) => std::ptr::eq(data.text(), structured.text()),
        _ => false,
    };
    (!is_wrapper && !pieces.iter().take(8).any(repeats)).then_some(structured)
}

impl Binary<'_> {
    fn summary(&self) -> String {
        let digits = self.base64.text().trim_matches(['"', '=']).len();
        format!("[{} {}, {}]", self.what, preview(&self.media_type, 60), size(digits * 3 / 4))
    }
}

pub fn write(out: &mut dyn Write, paint: Paint, pieces: &[Piece<'_>]) -> io::Result<()> {
    pieces.iter().try_for_each(|piece| match piece {
        Piece::Text(text) => {
            text.with_str(|text| write_text(out, paint, text)).unwrap_or_else(|| write_pretty(out, paint, *text))
        }
        Piece::Binary(binary) => writeln!(out, "{}", paint.dim(&binary.summary())),
        Piece::Link(link) => {
            let details: Vec<_> =
                ["name", "mimeType", "description"].iter().filter_map(|key| link.get_str(key)).collect();
            let uri = paint.styled(Style::Name, &link.get_str("uri").unwrap_or_default());
            writeln!(
                out,
                "{} {uri} {}",
                paint.dim("[link]"),
                paint.dim(&format!("({})", preview(details.join(", "), 200)))
            )
        }
        Piece::Data(data) => write_pretty(out, paint, *data),
        Piece::Heading(heading) => writeln!(out, "{}", paint.dim(&format!("[{heading}]"))),
    })
}

fn write_text(out: &mut dyn Write, paint: Paint, text: &str) -> io::Result<()> {
    out.write_all(if paint.is_terminal { visible(text) } else { text.into() }.as_bytes())?;
    if text.ends_with('\n') { Ok(()) } else { writeln!(out) }
}
