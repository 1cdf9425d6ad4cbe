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

pub fn identity(paint: Paint, client: &Client) -> String {
    let identity = &client.identity;
    let info = |key| identity.server_info.as_ref().and_then(|info| info.view().get_str(key)).unwrap_or_default();
    let capability = |(name, value): (std::borrow::Cow<str>, Json)| {
        let details: Vec<_> =
            value.members().filter(|(_, on)| on.as_bool() != Some(false)).map(|(detail, _)| detail).collect();
        if details.is_empty() { name.into_owned() } else { format!("{name} ({})", details.join(", ")) }
    };
    let capabilities: Vec<String> =
        identity.capabilities.view().members().filter(|(_, value)| !value.is(Kind::Null)).map(capability).collect();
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
        ("capabilities", if capabilities.is_empty() { "none".to_owned() } else { capabilities.join(", ") }),
        ("connected in", duration(client.connect_time)),
        ("instructions", identity.instructions.as_ref().map(|text| text.view().plain().into()).unwrap_or_default()),
    ];
    let rows = labelled(paint, 2, rows.iter().map(|(label, text): &(_, String)| (*label, text.as_str())));
    format!("{} {}\n{rows}", paint.styled(Style::Name, &identity.name()), inline(&info("version")))
}

/// The words of an item's signature after its name.
pub fn parameters(kind: ListKind, item: Json<'_>) -> Vec<String> {
    match kind {
        ListKind::Tools => Constraints::of(item.get("inputSchema")).signature(),
        ListKind::Prompts => Constraints::of(Some(prompt_schema(item).view())).signature(),
        _ => item.get_str("mimeType").map(|media_type| format!("({media_type})")).into_iter().collect(),
    }
}

/// The first line that says what an item is for.
pub fn summary(kind: ListKind, item: Json<'_>) -> String {
    let name = || item.get_str("name").filter(|_| kind.words().key != "name");
    let text = item.get_str("description").or_else(|| item.get_str("title")).or_else(name).unwrap_or_default();
    text.lines().map(str::trim).find(|line| !line.is_empty()).unwrap_or_default().to_owned()
}

/// `note` adds a remark after an item's signature.
pub fn listing<'a>(paint: Paint, listing: &'a Listing, note: impl Fn(Json<'a>) -> String) -> String {
    let kind = listing.kind;
    let heading = format!("{}s", kind.words().noun);
    let mut text = format!("{} {}\n", paint.bold(&heading), paint.dim(&format!("({})", listing.items.len())));
    for item in listing.items.iter().map(|item| item.view()) {
        let name = kind.key_of(item).unwrap_or("(unnamed)".into());
        let _ = write!(text, "  {}", paint.styled(Style::Name, &name));
        let mut column = 2 + name.width();
        for word in parameters(kind, item).into_iter().chain([note(item)]).filter(|word| !word.is_empty()) {
            column += 1 + word.width();
            let gap = if paint.is_terminal && column > paint.width {
                column = 4 + word.width();
                "\n    "
            } else {
                " "
            };
            text.extend([gap, &inline(&word)]);
        }
        let summary = summary(kind, item);
        let width = if paint.is_terminal { paint.width.saturating_sub(7).max(20) } else { 200 };
        if !summary.is_empty() {
            let _ = write!(text, "\n      {}", paint.dim(&fit(&summary, width)));
        }
        text.push('\n');
    }
    text
}

/// One tool or prompt in full. `command` is the words that come before its name in an example.
pub fn description(
    paint: Paint,
    kind: ListKind,
    item: Json<'_>,
    command: impl FnOnce(Vec<String>) -> Vec<String>,
) -> String {
    let name = kind.key_of(item).unwrap_or_default();
    let title = item.get_str("title").or_else(|| item.at(&["annotations", "title"])?.as_str());
    let mut text = format!(
        "{} {}\n",
        paint.styled(Style::Name, &name),
        paint.dim(&format!("({}{})", kind.words().noun, title.map(|title| format!(": {title}")).unwrap_or_default()))
    );
    if let Some(description) = item.get_str("description").filter(|text| !text.trim().is_empty()) {
        let _ = writeln!(text, "  {}", paint.block(2, description.trim()));
    }
    let hints = hints(item);
    if !hints.is_empty() {
        let _ = writeln!(text, "  {}", paint.dim(&format!("The server says: {hints}.")));
    }
    let of_prompt = prompt_schema(item);
    let input =
        Constraints::of(if kind == ListKind::Prompts { Some(of_prompt.view()) } else { item.get("inputSchema") });
    let output = item.get("outputSchema").map(|schema| ("output", Constraints::of(Some(schema))));
    for (heading, wants) in [("parameters", input.clone())].into_iter().chain(output) {
        let mut rows = Vec::new();
        add_rows(paint, &wants, "", 0, &mut rows);
        let nothing = if heading == "output" { wants.label() } else { "none".to_owned() };
        let _ = write!(
            text,
            "\n{}\n{}",
            paint.bold(heading),
            if rows.is_empty() { format!("  {}\n", inline(&nothing)) } else { rows.concat() }
        );
    }
    let arguments = examples(&input, "", 0);
    let words = command([name.into_owned()].into_iter().chain(arguments).collect());
    text + &format!("\n{}\n  {}\n", paint.bold("example"), inline(&shell_line(words)))
}

fn hints(item: Json<'_>) -> String {
    let known = [
        ("readOnlyHint", "read-only", "may change things"),
        ("destructiveHint", "destructive", "not destructive"),
        ("idempotentHint", "idempotent", "not idempotent"),
        ("openWorldHint", "reaches outside", "closed world"),
    ];
    let said = known
        .iter()
        .filter_map(|(key, yes, no)| Some(if item.at(&["annotations", key])?.as_bool()? { *yes } else { *no }));
    let task = item
        .at(&["execution", "taskSupport"])
        .filter(|support| support.plain() == "required")
        .map(|_| "runs as a task");
    said.chain(task).collect::<Vec<_>>().join(", ")
}

fn add_rows(paint: Paint, wants: &Constraints, prefix: &str, depth: usize, rows: &mut Vec<String>) {
    for property in wants.properties() {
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
    if depth == 0 {
        add_rows(paint, &wants.element(0), "[0].", 1, rows);
    }
}

/// A parameter with its type, constraints and description.
pub fn field(paint: Paint, name: &str, property: &Property, margin: usize) -> String {
    const BOUNDS: [(&str, &str); 13] = [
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
    let wants = &property.wants;
    let label = wants.label();
    let choices = [wants.choices(), wants.element(0).choices()].concat();
    let is_spelled_out = choices.iter().all(|choice| choice.is(Kind::Null) || label.contains(&*choice.plain()));
    let choices =
        (!is_spelled_out).then(|| format!("one of {}", some_of(choices.iter().map(|choice| choice.plain()), 50)));
    let bounds = BOUNDS
        .iter()
        .filter_map(|(keyword, word)| Some(format!("{word} {}", preview(wants.keyword(keyword)?.text(), 80))));
    let nullable = (wants.types().len() > 1 && wants.types().contains(&Type::Null)).then(|| "or null".to_owned());
    let facts: Vec<String> = [label]
        .into_iter()
        .chain(nullable)
        .chain(property.is_required.then(|| "required".to_owned()))
        .chain(choices)
        .chain(bounds)
        .collect();
    let description = wants.keyword("description").and_then(Json::as_str).filter(|text| !text.trim().is_empty());
    let description =
        description.map(|text| format!("{:1$}{2}\n", "", margin + 4, paint.block(margin + 4, text.trim())));
    format!(
        "{:margin$}{}  {}\n{}",
        "",
        paint.styled(Style::Name, name),
        paint.dim(&facts.join(", ")),
        description.unwrap_or_default()
    )
}

/// Arguments for the required parameters of an object, and for those inside them.
fn examples(object: &Constraints, prefix: &str, depth: usize) -> Vec<String> {
    const MAX_NESTED: usize = 8;
    let required = object.properties().into_iter().filter(|property| property.is_required);
    let words =
        required.take(if depth == 0 { usize::MAX } else { MAX_NESTED }).flat_map(|Property { name, wants, .. }| {
            let is_opened = depth < 2 && wants.keyword("default").or(wants.keyword("examples")).is_none();
            let inner = if is_opened { examples(&wants, &format!("{prefix}{name}."), depth + 1) } else { Vec::new() };
            if inner.is_empty() { vec![format!("{prefix}{}", example(&name, &wants))] } else { inner }
        });
    words.collect()
}

/// An argument that fits the parameter, for a command to copy.
fn example(name: &str, wants: &Constraints) -> String {
    let known = wants.keyword("examples").and_then(|examples| examples.elements().next()).or(wants.keyword("default"));
    match (known.or(wants.choices().first().copied()), wants.types().into_iter().find(|one| *one != Type::Null)) {
        (Some(value), _) if matches!(value.kind(), Kind::Array | Kind::Object) => {
            format!("{name}:={}", value.one_line())
        }
        (Some(value), _) => format!("{name}={}", value.plain()),
        (_, Some(Type::Integer | Type::Number)) => {
            format!("{name}={}", wants.keyword("minimum").map_or("1", Json::text))
        }
        (_, Some(Type::Boolean)) => format!("{name}=false"),
        (_, Some(Type::Array)) => format!("{name}:=[]"),
        (_, Some(Type::Object)) => format!("{name}:={{}}"),
        _ => format!("{name}={}", name.to_uppercase()),
    }
}
