//! What a server is and offers: `init`, `list` and `describe`.

mod describe;
mod tokens;

use std::fmt::Write;

use unicode_width::UnicodeWidthStr;

pub use self::{
    describe::{Description, field},
    tokens::{cost_of_tool, estimate, ranking},
};
use super::{Paint, Style, fit, inline, problem::labelled};
use crate::{
    client::Client,
    protocol::catalogue::{ListKind, Listing, prompt_schema},
    schema::Constraints,
    support::{
        json::{Json, Kind},
        text::{duration, some_of},
    },
};

pub fn identity(paint: Paint, client: &Client) -> String {
    let identity = &client.identity;
    let info = |key| identity.server_info.as_ref().and_then(|info| info.view().get_str(key)).unwrap_or_default();
    let others = some_of(identity.supported_versions.iter().filter(|version| *version != identity.revision.date()), 8);
    let revision = if others.is_empty() {
        identity.revision.to_string()
    } else {
        format!("{} (also {others})", identity.revision)
    };
    let rows = [
        ("title", info("title").into()),
        ("revision", revision),
        ("transport", client.transport.to_string()),
        ("capabilities", capabilities(identity.capabilities.view())),
        ("connected in", duration(client.connect_time)),
        ("instructions", identity.instructions.as_ref().map(|text| text.view().plain().into()).unwrap_or_default()),
    ];
    let rows = labelled(paint, 2, rows.iter().map(|(label, text): &(_, String)| (*label, text.as_str())));
    format!("{} {}\n{rows}", paint.styled(Style::Name, &identity.name()), inline(&info("version")))
}

/// Each capability with its options: `tools (listChanged), logging`.
fn capabilities(declared: Json<'_>) -> String {
    let mut names = Vec::new();
    for (name, capability) in declared.members().filter(|(_, capability)| !capability.is(Kind::Null)) {
        let enabled = capability.members().filter(|(_, value)| value.as_bool() != Some(false));
        let options: Vec<_> = enabled.map(|(option, _)| option).collect();
        names.push(if options.is_empty() { name.into_owned() } else { format!("{name} ({})", options.join(", ")) });
    }
    if names.is_empty() { "none".to_owned() } else { names.join(", ") }
}

/// The words of an item's signature after its name.
pub fn parameters(kind: ListKind, item: Json<'_>) -> Vec<String> {
    match kind {
        ListKind::Tools => Constraints::of(item.get("inputSchema")).signature(),
        ListKind::Prompts => Constraints::of(Some(prompt_schema(item).view())).signature(),
        _ => match item.get_str("mimeType") {
            Some(media_type) => vec![format!("({media_type})")],
            None => Vec::new(),
        },
    }
}

/// The first line that says what an item is for.
pub fn summary(kind: ListKind, item: Json<'_>) -> String {
    let mut text = item.get_str("description").or_else(|| item.get_str("title"));
    // A resource is listed by its URI, so its name adds something.
    if text.is_none() && kind.names().key != "name" {
        text = item.get_str("name");
    }
    text.unwrap_or_default().lines().map(str::trim).find(|line| !line.is_empty()).unwrap_or_default().to_owned()
}

/// What a tool's annotations state outright. Without them any tool may be destructive, and marking all would say nothing.
fn mark(tool: Json<'_>) -> Option<(Style, &'static str)> {
    let annotations = tool.get("annotations")?;
    if annotations.flag("readOnlyHint") {
        return Some((Style::Text, "(read-only)"));
    }
    annotations.flag("destructiveHint").then_some((Style::Warn, "(destructive)"))
}

/// `out_of` is the length of the list that these items were chosen from.
pub fn heading(paint: Paint, listing: &Listing, out_of: Option<usize>) -> String {
    let out_of = out_of.map(|all| format!(" of {all}")).unwrap_or_default();
    let count = format!("({}{out_of})", listing.items.len());
    format!("{} {}\n", paint.bold(&format!("{}s", listing.kind.names().noun)), paint.dim(&count))
}

pub fn listing(paint: Paint, listing: &Listing) -> String {
    let mut text = heading(paint, listing, None);
    write_items(&mut text, paint, listing, |_| None);
    text
}

/// `note` adds a remark after an item's signature.
pub fn write_items<'a>(
    text: &mut String,
    paint: Paint,
    listing: &'a Listing,
    note: impl Fn(Json<'a>) -> Option<String>,
) {
    let kind = listing.kind;
    let summary_width = if paint.is_terminal { paint.width.saturating_sub(7).max(20) } else { 200 };
    for item in listing.items.iter().map(|item| item.view()) {
        let parameters = parameters(kind, item);
        let note = note(item);
        let words = parameters.iter().map(|word| (Style::Plain, word.as_str()));
        let words = words.chain(mark(item)).chain(note.as_deref().map(|note| (Style::Dim, note)));
        write_signature(text, paint, &kind.key_of(item).unwrap_or("(unnamed)".into()), words);
        let summary = summary(kind, item);
        if !summary.is_empty() {
            let _ = write!(text, "\n      {}", paint.dim(&fit(&summary, summary_width)));
        }
        text.push('\n');
    }
}

/// Writes a name and the words after it, wrapped to the width of a terminal.
fn write_signature<'w>(text: &mut String, paint: Paint, name: &str, words: impl Iterator<Item = (Style, &'w str)>) {
    let _ = write!(text, "  {}", paint.styled(Style::Name, name));
    let mut column = 2 + name.width();
    for (style, word) in words {
        column += 1 + word.width();
        if paint.is_terminal && column > paint.width {
            column = 4 + word.width();
            text.push_str("\n    ");
        } else {
            text.push(' ');
        }
        text.push_str(&paint.escaped(style, &inline(word)));
    }
}
