//! What Tab offers, and the hint of what a call still lacks.

use clap::CommandFactory;

use super::{
    editor::TAB_TIMEOUT,
    line::{Line, is_command},
    state::Catalogue,
};
use crate::{
    cli::render::inline,
    client::{Client, Request, Timeouts},
    protocol::{
        LOG_LEVELS,
        catalogue::{
            ListKind::{self, *},
            prompt_schema,
        },
    },
    schema::{
        Constraints, Type,
        arguments::{self, split},
    },
    support::{
        json::{Json, JsonBuf, Object},
        secret::mask,
        text::shell_line,
    },
};

/// What keeps text from standing in a word as it is.
const NEED_QUOTES: [char; 4] = [' ', '\'', '"', '\\'];

/// What the arguments on a line are for.
struct Subject<'a> {
    schema: JsonBuf,
    /// How `completion/complete` refers to it. It has no way to refer to a tool.
    reference: Option<Object>,
    arguments: &'a [String],
}

fn subject<'a>(catalogue: &Catalogue, words: &'a [String]) -> Option<Subject<'a>> {
    let tool = |name: &str| Some((catalogue.find(Tools, name)?.get("inputSchema")?.to_buf(), None));
    let reference = |kind: &str, key: &str, value: &str| Some(Object::new().value("type", kind).value(key, value));
    let ((schema, reference), arguments) = match words {
        [first, arguments @ ..] if !is_command(first) => (tool(first)?, arguments),
        [command, name, arguments @ ..] => match &**command {
            "call" => (tool(name)?, arguments),
            "prompt" => {
                ((prompt_schema(catalogue.find(Prompts, name)?), reference("ref/prompt", "name", name)), arguments)
            }
            "read" => ((crate::protocol::template::schema(name), reference("ref/resource", "uri", name)), arguments),
            _ => return None,
        },
        _ => return None,
    };
    Some(Subject { schema, reference, arguments })
}

fn is_given(name: &str, arguments: &[String]) -> bool {
    arguments.iter().any(|word| word.strip_prefix(name).is_some_and(|rest| rest.starts_with(['=', ':', '@', '.', '['])))
}

/// The required parameters that the line does not give yet.
pub fn missing(catalogue: &Catalogue, line: &str) -> Option<String> {
    let split = split(line);
    let words: Vec<String> = split.words.into_iter().map(|word| word.text).collect();
    let subject = subject(catalogue, &words)
        .filter(|subject| !split.is_open && !subject.arguments.iter().any(|word| word.starts_with(['{', '@'])))?;
    let properties = Constraints::of(Some(subject.schema.view())).properties();
    let lacking: Vec<String> = properties
        .iter()
        .filter(|one| one.is_required && !is_given(&one.name, subject.arguments))
        .map(|one| one.usage())
        .collect();
    (!lacking.is_empty()).then(|| format!("{}{}", if line.ends_with(' ') { "" } else { " " }, lacking.join(" ")))
}

/// Where the word before the cursor starts, and for each candidate its label and the text to put there.
pub fn candidates(
    catalogue: &Catalogue,
    before: &str,
    ask: &dyn Fn(Request) -> Vec<String>,
) -> (usize, Vec<(String, String)>) {
    let mut tokens = split(before).words;
    let (start, typed) = tokens
        .pop_if(|last| last.end == before.len())
        .map_or((before.len(), String::new()), |last| (last.start, last.text));
    let words: Vec<String> = tokens.into_iter().map(|word| word.text).collect();
    let names = |kinds: &[ListKind]| {
        kinds.iter().flat_map(|kind| catalogue.named(*kind)).map(|(name, _)| name.into_owned()).collect::<Vec<_>>()
    };
    let fixed = |words: &[&str]| words.iter().map(|&word| word.to_owned()).collect::<Vec<_>>();
    let commands = || {
        Line::command()
            .get_subcommands()
            .map(|command| command.get_name().to_owned())
            .chain(["help".to_owned()])
            .collect::<Vec<_>>()
    };
    let offered = match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [] => [names(&[Tools]).into_iter().filter(|name| !is_command(name)).collect(), commands()].concat(),
        ["help"] => commands(),
        ["call"] => names(&[Tools]),
        ["describe"] => names(&[Tools, Prompts]),
        ["prompt"] => names(&[Prompts]),
        ["read"] => names(&[Resources, Templates]),
        ["watch", ..] => names(&[Resources]),
        ["list"] => fixed(&ListKind::ALL.map(ListKind::name)),
        ["frames"] => fixed(&["on", "off"]),
        ["log"] => fixed(&LOG_LEVELS),
        _ => {
            return (
                start,
                subject(catalogue, &words).map(|subject| arguments(&subject, &typed, ask)).unwrap_or_default(),
            );
        }
    };
    (
        start,
        offered.iter().filter(|name| name.starts_with(&typed)).filter_map(|name| candidate("", name, " ")).collect(),
    )
}

/// Text that could not be typed safely is not offered, nor a secret, since the editor shows it unmasked.
fn candidate(prefix: &str, text: &str, suffix: &str) -> Option<(String, String)> {
    let is_template = text.contains("://") && !text.contains(NEED_QUOTES);
    let written = if is_template { text.to_owned() } else { shell_line([text]) };
    (inline(&mask(text)) == text).then(|| (text.to_owned(), format!("{prefix}{written}{suffix}")))
}

fn arguments(subject: &Subject, typed: &str, ask: &dyn Fn(Request) -> Vec<String>) -> Vec<(String, String)> {
    let root = Constraints::of(Some(subject.schema.view()));
    let Some((key, partial)) = typed.split_once('=') else {
        let nested = typed
            .rsplit_once('.')
            .and_then(|(parent, _)| Some((format!("{parent}."), arguments::locate(&root, parent).ok()?.1)));
        let (prefix, parent) =
            nested.filter(|(_, parent)| parent.keyword("properties").is_some()).unwrap_or((String::new(), root));
        let offer = |property: crate::schema::Property| {
            let (path, types) = (format!("{prefix}{}", property.name), property.wants.types());
            let has_members = property.wants.keyword("properties").is_some();
            let is_open = has_members || types.contains(&Type::Array) || !is_given(&path, subject.arguments);
            candidate("", &path, if has_members { "." } else { "=" }).filter(|_| is_open && path.starts_with(typed))
        };
        return parent.properties().into_iter().filter_map(offer).collect();
    };
    let wants = arguments::locate(&root, key).map(|(_, wants)| wants).unwrap_or_default();
    let mut values: Vec<String> = [wants.choices(), wants.element(0).choices()]
        .concat()
        .into_iter()
        .map(|choice| choice.plain().into())
        .collect();
    values.extend(
        wants.types().contains(&Type::Boolean).then(|| ["true", "false"].map(String::from)).into_iter().flatten(),
    );
    values.retain(|value| value.starts_with(partial));
    if let Some(reference) = &subject.reference {
        let given = subject
            .arguments
            .iter()
            .filter_map(|word| word.split_once('='))
            .fold(Object::new(), |given, (name, value)| given.value(name, value));
        let params = Object::new()
            .object("ref", reference)
            .object("argument", &Object::new().value("name", key).value("value", partial));
        let params = if given.is_empty() {
            params
        } else {
            params.object("context", &Object::new().object("arguments", &given))
        };
        values.extend(ask(Request {
            timeouts: Some(Timeouts::both(TAB_TIMEOUT)),
            ..Request::new("completion/complete", params)
        }));
    }
    let key = if key.contains(NEED_QUOTES) { shell_line([key]) } else { key.to_owned() };
    values.iter().filter_map(|value| candidate(&format!("{key}="), value, " ")).collect()
}

/// The server's suggestions, where it can make any.
pub async fn ask_server(client: &Client, request: Request) -> Vec<String> {
    if client.revision().has().declares_completions && !client.identity.declares(&["completions"]) {
        return Vec::new();
    }
    let values = |result: JsonBuf| {
        Some(
            result
                .view()
                .at(&["completion", "values"])?
                .elements()
                .filter_map(Json::as_str)
                .map(String::from)
                .collect(),
        )
    };
    client.result(&request).await.ok().and_then(values).unwrap_or_default()
}
