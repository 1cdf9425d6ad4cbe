//! Values and lines as a failure or a snapshot has them. Both are made to be shared, so both are masked.

use std::time::Duration;

use similar::{ChangeTag, TextDiff};

use crate::{
    protocol::wire::Message,
    schema::arguments::split,
    support::{
        json::{Json, JsonBuf, Kind, Object, to_text},
        problem::{Evidence, EvidenceKind},
        secret::{MASK, mask_json_always, share_json, share_text},
        text::{count, preview},
    },
};

const MAX_EXCERPT_CHARS: usize = 300;
/// A value up to this long is shown on one line.
const MAX_INLINE_BYTES: usize = 68;
const MAX_SHOWN_LINES: usize = 60;
const MAX_SHOWN_LINE_CHARS: usize = 2000;
const DIFF_CONTEXT_LINES: usize = 3;
/// After this, a diff is still right, and may not be the shortest.
const DIFF_TIMEOUT: Duration = Duration::from_secs(1);

/// Notes the values that a message has under names such as `password`, to mask them where they stand alone too.
pub fn learn_secrets(message: Json<'_>) {
    share_json(message.text());
}

pub fn excerpt(text: &str) -> String {
    preview(&*share_text(text), MAX_EXCERPT_CHARS)
}

/// A tool's own data, masked.
pub fn shared(value: Json<'_>) -> JsonBuf {
    mask_as_data(value, |text| share_json(text).into_owned())
}

/// The same for a file, which has no known credential in it whatever `--show-secrets` says.
pub fn stored(value: Json<'_>) -> JsonBuf {
    mask_as_data(value, |text| mask_json_always(&share_json(text)).into_owned())
}

/// Masking spares the protocol's own members, such as `name`, unless it sees that they are in a tool's data.
fn mask_as_data(value: Json<'_>, mask: fn(&str) -> String) -> JsonBuf {
    const START: &str = r#"{"structuredContent":["#;
    const END: &str = "]}";
    let masked = mask(&format!("{START}{}{END}", value.text()));
    let inside = masked.strip_prefix(START).and_then(|rest| rest.strip_suffix(END)).unwrap_or_default();
    JsonBuf::parse(inside).unwrap_or_else(|_| JsonBuf::of(&()))
}

/// A line of a script, masked, also in words such as `password=VALUE`.
pub fn shared_line(line: &str) -> String {
    let mut shown = String::new();
    let mut copied = 0;
    for word in split(line).words {
        let Some((key, value)) = word.text.split_once('=') else { continue };
        let name = key.trim_end_matches(':').rsplit('.').next().unwrap_or_default();
        let is_computed = key.ends_with(':') && value.starts_with('$');
        let masked = shared(JsonBuf::of(&serde_json::json!({ name: value })).view());
        if !is_computed && masked.view().get_str(name).is_some_and(|masked| masked == MASK) {
            shown += &line[copied..word.start];
            shown += &format!("{}={}", key.trim_end_matches(':'), MASK);
            copied = word.end;
        }
    }
    share_text(&(shown + &line[copied..])).into_owned()
}

/// A value on lines that compare well: keys in order, and a text of several lines as those lines.
pub fn layout(value: Json<'_>) -> String {
    if let Some(text) = value.as_str()
        && can_be_block(&text)
    {
        let lines: Vec<String> = text.split('\n').map(|line| format!("| {line}").trim_end().to_owned()).collect();
        return lines.join("\n");
    }
    let mut text = String::new();
    write_indented(value, 0, &mut text);
    text
}

/// Editors trim the ends of lines and change their line ends, so a text with either stays a JSON string.
fn can_be_block(text: &str) -> bool {
    let has_other_control = text.contains(|c: char| c.is_control() && c != '\n' && c != '\t');
    text.contains('\n') && !has_other_control && text.split('\n').all(|line| !line.ends_with(char::is_whitespace))
}

fn write_indented(value: Json<'_>, depth: usize, text: &mut String) {
    let (open, close) = match value.kind() {
        Kind::Object => ('{', '}'),
        Kind::Array => ('[', ']'),
        Kind::String => return text.push_str(&to_text(&value.plain())),
        _ => return text.push_str(value.text()),
    };
    let mut members: Vec<_> = value.members().collect();
    members.sort_by(|(one, _), (other, _)| one.cmp(other));
    let labelled_members = members.into_iter().map(|(key, member)| (format!("{}: ", to_text(&key)), member));
    let children: Vec<_> = labelled_members.chain(value.elements().map(|element| (String::new(), element))).collect();

    text.push(open);
    for (index, (label, child)) in children.iter().enumerate() {
        text.push_str(if index == 0 { "\n" } else { ",\n" });
        text.push_str(&"  ".repeat(depth + 1));
        text.push_str(label);
        write_indented(*child, depth + 1, text);
    }
    if !children.is_empty() {
        text.push('\n');
        text.push_str(&"  ".repeat(depth));
    }
    text.push(close);
}

pub fn is_short(value: Json<'_>) -> bool {
    value.text().len() <= MAX_INLINE_BYTES
}

pub fn value_evidence(label: &'static str, value: Json<'_>) -> Evidence {
    let masked = shared(value);
    if is_short(masked.view()) {
        return Evidence::new(EvidenceKind::Value, label, masked.view().one_line());
    }
    lines_evidence(label, &layout(masked.view()))
}

/// `text` is masked already, so it can be cut anywhere.
pub fn lines_evidence(label: &'static str, text: &str) -> Evidence {
    let mut lines = text.lines();
    let mut shown: Vec<String> = lines.by_ref().take(MAX_SHOWN_LINES).map(shorten).collect();
    let left_out = lines.count();
    if left_out > 0 {
        shown.push(format!("… {} left out", count(left_out, "line")));
    }
    Evidence::new(EvidenceKind::Value, label, shown.join("\n"))
}

fn shorten(line: &str) -> String {
    match line.char_indices().nth(MAX_SHOWN_LINE_CHARS) {
        Some((cut, _)) => format!("{}…", &line[..cut]),
        None => line.to_owned(),
    }
}

/// The lines that differ between two layouts, with a few around them.
pub fn diff_evidence(expected: &str, actual: &str) -> Evidence {
    let old: Vec<&str> = expected.lines().collect();
    let new: Vec<&str> = actual.lines().collect();
    let diff = TextDiff::configure().timeout(DIFF_TIMEOUT).diff_slices(&old, &new);
    let mut text = "(- expected, + actual)\n".to_owned();
    for (index, group) in diff.grouped_ops(DIFF_CONTEXT_LINES).iter().enumerate() {
        if index > 0 {
            text += "  …\n";
        }
        for change in group.iter().flat_map(|operation| diff.iter_changes(operation)) {
            let sign = match change.tag() {
                ChangeTag::Delete => '-',
                ChangeTag::Insert => '+',
                ChangeTag::Equal => ' ',
            };
            text += &format!("{sign} {}\n", change.value());
        }
    }
    lines_evidence("diff", &text)
}

/// A call, a read or a prompt with the arguments that were sent, as a line that the REPL takes.
pub fn request_evidence(request: &Message) -> Evidence {
    let subject = request.subject().unwrap_or_default();
    let command = match &*request.method() {
        "tools/call" => "",
        "prompts/get" => "prompt ",
        _ => "read ",
    };
    let arguments = match request.param("arguments") {
        Some(arguments) => shared(arguments).view().one_line().into_owned(),
        None => Object::new().to_text(),
    };
    let line = format!("{command}{} {arguments}", excerpt(&subject));
    lines_evidence("call", line.strip_suffix(" {}").unwrap_or(&line))
}
