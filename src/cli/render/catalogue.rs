//! What a server is and offers: `init`, `list` and `describe`.

use std::fmt::Write;

use unicode_width::UnicodeWidthStr;

use super::{Paint, Style, fit, inline, problem::labelled};
use crate::{
    client::Client,
    protocol::catalogue::{ListKind, Listing, prompt_schema},
    schema::{Constraints, Property, Type},
    support::{
        json::{Json, Kind},
        text::{duration, preview, shell_line, some_of},
    },
};

/// How deep `describe` goes into nested parameters, and how many rows it gives them.
const MAX_DEPTH: usize = 4;
const MAX_ROWS: usize = 2000;
/// How deep an example goes into nested parameters, and how many it gives for each nested object.
const MAX_EXAMPLE_DEPTH: usize = 2;
const MAX_NESTED_EXAMPLES: usize = 8;

/// The keywords that a parameter's row shows, each with the words before its value.
const SHOWN_KEYWORDS: [(&str, &str); 13] = [
    ("default", "default"),
    ("format", "format"),
    ("minimum", "at least"),
    ("exclusiveMinimum", "above"),
    ("maximum", "at most"),
    ("exclusiveMaximum", "below"),
    ("multipleOf", "multiple of"),
    ("minLength", "min length"),
    ("maxLength", "max length"),
    ("minItems", "min items"),
    ("maxItems", "max items"),
    ("uniqueItems", "unique:"),
    ("pattern", "pattern"),
];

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
    if text.is_none() && kind.words().key != "name" {
        text = item.get_str("name");
    }
    text.unwrap_or_default().lines().map(str::trim).find(|line| !line.is_empty()).unwrap_or_default().to_owned()
}

/// `note` adds a remark after an item's signature.
pub fn listing<'a>(paint: Paint, listing: &'a Listing, note: impl Fn(Json<'a>) -> String) -> String {
    let kind = listing.kind;
    let heading = format!("{}s", kind.words().noun);
    let mut text = format!("{} {}\n", paint.bold(&heading), paint.dim(&format!("({})", listing.items.len())));
    let summary_width = if paint.is_terminal { paint.width.saturating_sub(7).max(20) } else { 200 };
    for item in listing.items.iter().map(|item| item.view()) {
        let mut words = parameters(kind, item);
        words.push(note(item));
        write_signature(&mut text, paint, &kind.key_of(item).unwrap_or("(unnamed)".into()), &words);
        let summary = summary(kind, item);
        if !summary.is_empty() {
            let _ = write!(text, "\n      {}", paint.dim(&fit(&summary, summary_width)));
        }
        text.push('\n');
    }
    text
}

/// Writes a name and the words after it, wrapped to the width of a terminal.
fn write_signature(text: &mut String, paint: Paint, name: &str, words: &[String]) {
    let _ = write!(text, "  {}", paint.styled(Style::Name, name));
    let mut column = 2 + name.width();
    for word in words.iter().filter(|word| !word.is_empty()) {
        column += 1 + word.width();
        if paint.is_terminal && column > paint.width {
            column = 4 + word.width();
            text.push_str("\n    ");
        } else {
            text.push(' ');
        }
        text.push_str(&inline(word));
    }
}

/// One tool or prompt in full. `command` turns its name and arguments into the words of an example.
pub fn description(
    paint: Paint,
    kind: ListKind,
    item: Json<'_>,
    command: impl FnOnce(Vec<String>) -> Vec<String>,
) -> String {
    let name = kind.key_of(item).unwrap_or_default();
    let mut text = introduction(paint, kind, &name, item);

    let of_prompt = prompt_schema(item);
    let input_schema = if kind == ListKind::Prompts { Some(of_prompt.view()) } else { item.get("inputSchema") };
    let input = Constraints::of(input_schema);
    text += &section(paint, "parameters", &input, "none");
    if let Some(schema) = item.get("outputSchema") {
        let output = Constraints::of(Some(schema));
        text += &section(paint, "output", &output, &output.label());
    }

    let mut words = vec![name.into_owned()];
    words.extend(examples(&input, "", 0));
    text + &format!("\n{}\n  {}\n", paint.bold("example"), inline(&shell_line(command(words))))
}

/// An item's name, title, description and hints.
fn introduction(paint: Paint, kind: ListKind, name: &str, item: Json<'_>) -> String {
    let noun = kind.words().noun;
    let remark = match item.get_str("title").or_else(|| item.at(&["annotations", "title"])?.as_str()) {
        Some(title) => format!("({noun}: {title})"),
        None => format!("({noun})"),
    };
    let mut text = format!("{} {}\n", paint.styled(Style::Name, name), paint.dim(&remark));
    if let Some(description) = item.get_str("description").filter(|text| !text.trim().is_empty()) {
        let _ = writeln!(text, "  {}", paint.block(2, description.trim()));
    }
    let hints = hints(item);
    if !hints.is_empty() {
        let _ = writeln!(text, "  {}", paint.dim(&format!("The server says: {hints}.")));
    }
    text
}

fn hints(item: Json<'_>) -> String {
    let known = [
        ("readOnlyHint", "read-only", "may change things"),
        ("destructiveHint", "destructive", "not destructive"),
        ("idempotentHint", "idempotent", "not idempotent"),
        ("openWorldHint", "reaches outside", "closed world"),
    ];
    let mut hints = Vec::new();
    for (key, if_true, if_false) in known {
        if let Some(is_set) = item.at(&["annotations", key]).and_then(Json::as_bool) {
            hints.push(if is_set { if_true } else { if_false });
        }
    }
    if item.at(&["execution", "taskSupport"]).is_some_and(|support| support.plain() == "required") {
        hints.push("runs as a task");
    }
    hints.join(", ")
}

/// A heading, and under it a row for each member of a schema, or `if_empty`.
fn section(paint: Paint, heading: &str, root: &Constraints, if_empty: &str) -> String {
    let mut rows = Vec::new();
    add_rows(paint, root, "", 0, &mut rows);
    add_rows(paint, &root.element(0), "[0].", 1, &mut rows);
    let body = if rows.is_empty() { format!("  {}\n", inline(if_empty)) } else { rows.concat() };
    format!("\n{}\n{body}", paint.bold(heading))
}

/// Adds a row for each member of an object, and for those inside them.
fn add_rows(paint: Paint, object: &Constraints, prefix: &str, depth: usize, rows: &mut Vec<String>) {
    for property in object.properties() {
        if rows.len() >= MAX_ROWS {
            return;
        }
        let path = format!("{prefix}{}", property.name);
        rows.push(field(paint, &path, &property, 2));
        if depth < MAX_DEPTH {
            add_rows(paint, &property.wants, &format!("{path}."), depth + 1, rows);
            add_rows(paint, &property.wants.element(0), &format!("{path}[0]."), depth + 1, rows);
        }
    }
}

/// A parameter with its type, constraints and description.
pub fn field(paint: Paint, name: &str, property: &Property, margin: usize) -> String {
    let facts = paint.dim(&facts(property).join(", "));
    let mut text = format!("{:margin$}{}  {facts}\n", "", paint.styled(Style::Name, name));
    let description = property.wants.keyword("description").and_then(Json::as_str);
    if let Some(description) = description.filter(|text| !text.trim().is_empty()) {
        let margin = margin + 4;
        let _ = writeln!(text, "{:margin$}{}", "", paint.block(margin, description.trim()));
    }
    text
}

/// A parameter's type and constraints, as short phrases.
fn facts(property: &Property) -> Vec<String> {
    let constraints = &property.wants;
    let label = constraints.label();
    let choices = [constraints.choices(), constraints.element(0).choices()].concat();
    let label_has_choices = choices.iter().all(|choice| choice.is(Kind::Null) || label.contains(&*choice.plain()));
    let types = constraints.types();

    let mut facts = vec![label];
    if types.len() > 1 && types.contains(&Type::Null) {
        facts.push("or null".to_owned());
    }
    if property.is_required {
        facts.push("required".to_owned());
    }
    if !label_has_choices {
        facts.push(format!("one of {}", some_of(choices.iter().map(|choice| choice.plain()), 50)));
    }
    for (keyword, words) in SHOWN_KEYWORDS {
        if let Some(value) = constraints.keyword(keyword) {
            facts.push(format!("{words} {}", preview(value.text(), 80)));
        }
    }
    facts
}

/// Arguments for the required parameters of an object, and for those inside them.
fn examples(object: &Constraints, prefix: &str, depth: usize) -> Vec<String> {
    let most = if depth == 0 { usize::MAX } else { MAX_NESTED_EXAMPLES };
    let mut words = Vec::new();
    for property in object.properties().iter().filter(|property| property.is_required).take(most) {
        let constraints = &property.wants;
        let has_own_example = constraints.keyword("default").is_some() || constraints.keyword("examples").is_some();
        let mut nested = Vec::new();
        if depth < MAX_EXAMPLE_DEPTH && !has_own_example {
            nested = examples(constraints, &format!("{prefix}{}.", property.name), depth + 1);
        }
        if nested.is_empty() {
            words.push(format!("{prefix}{}", example(&property.name, constraints)));
        } else {
            words.extend(nested);
        }
    }
    words
}

/// An argument that fits the parameter, for a command to copy.
fn example(name: &str, constraints: &Constraints) -> String {
    let first_example = constraints.keyword("examples").and_then(|examples| examples.elements().next());
    let known = first_example.or(constraints.keyword("default")).or_else(|| constraints.choices().first().copied());
    if let Some(value) = known {
        return match value.kind() {
            Kind::Array | Kind::Object => format!("{name}:={}", value.one_line()),
            _ => format!("{name}={}", value.plain()),
        };
    }
    match constraints.types().into_iter().find(|one| *one != Type::Null) {
        Some(Type::Integer | Type::Number) => {
            format!("{name}={}", constraints.keyword("minimum").map_or("1", Json::text))
        }
        Some(Type::Boolean) => format!("{name}=false"),
        Some(Type::Array) => format!("{name}:=[]"),
        Some(Type::Object) => format!("{name}:={{}}"),
        _ => format!("{name}={}", name.to_uppercase()),
    }
}
