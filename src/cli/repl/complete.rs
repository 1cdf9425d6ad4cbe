//! What Tab offers, and the hint of what a call still lacks.

use rustyline::completion::Pair;

use super::{
    catalogue::Catalogue,
    editor::TAB_TIMEOUT,
    line::{command_names, is_command},
};
use crate::{
    cli::{prompt::keyboard::listed_values, render::inline},
    client::{Client, Request, Timeouts},
    protocol::{
        LOG_LEVELS,
        catalogue::{ListKind, prompt_schema},
        template,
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

/// Sends a `completion/complete`, and gives the server's suggestions.
type AskServer<'a> = &'a dyn Fn(Request) -> Vec<String>;

/// The tool, prompt or URI template that the arguments on a line are for.
struct Subject<'a> {
    schema: JsonBuf,
    /// How `completion/complete` refers to it. It has no way to refer to a tool.
    reference: Option<Object>,
    /// The arguments that are on the line already.
    arguments: &'a [String],
}

impl<'a> Subject<'a> {
    fn of_line(catalogue: &Catalogue, words: &'a [String]) -> Option<Self> {
        match words {
            [first, arguments @ ..] if !is_command(first) => Self::of_tool(catalogue, first, arguments),
            [command, name, arguments @ ..] if command == "call" => Self::of_tool(catalogue, name, arguments),
            [command, name, arguments @ ..] if command == "prompt" => {
                let reference = Object::new().value("type", "ref/prompt").value("name", name);
                let schema = prompt_schema(catalogue.find(ListKind::Prompts, name)?);
                Some(Self { schema, reference: Some(reference), arguments })
            }
            [command, uri, arguments @ ..] if command == "read" => {
                let reference = Object::new().value("type", "ref/resource").value("uri", uri);
                Some(Self { schema: template::schema(uri), reference: Some(reference), arguments })
            }
            _ => None,
        }
    }

    fn of_tool(catalogue: &Catalogue, name: &str, arguments: &'a [String]) -> Option<Self> {
        let schema = catalogue.find(ListKind::Tools, name)?.get("inputSchema")?.to_buf();
        Some(Self { schema, reference: None, arguments })
    }

    fn constraints(&self) -> Constraints<'_> {
        Constraints::of(Some(self.schema.view()))
    }

    fn is_given(&self, name: &str) -> bool {
        let gives_it =
            |word: &String| word.strip_prefix(name).is_some_and(|rest| rest.starts_with(['=', ':', '@', '.', '[']));
        self.arguments.iter().any(gives_it)
    }

    /// The names of the parameters that may follow, and after `parent.` those of that object's members.
    fn name_candidates(&self, typed: &str) -> Vec<Pair> {
        let mut object = self.constraints();
        let mut prefix = String::new();
        if let Some((parent, _)) = typed.rsplit_once('.')
            && let Ok((_, nested)) = arguments::locate(&object, parent)
            && nested.keyword("properties").is_some()
        {
            object = nested;
            prefix = format!("{parent}.");
        }

        let mut candidates = Vec::new();
        for property in object.properties() {
            let path = format!("{prefix}{}", property.name);
            let has_members = property.constraints.keyword("properties").is_some();
            let takes_more =
                has_members || property.constraints.types().contains(&Type::Array) || !self.is_given(&path);
            if takes_more
                && path.starts_with(typed)
                && let Some(candidate) = candidate("", &path, if has_members { "." } else { "=" })
            {
                candidates.push(candidate);
            }
        }
        candidates
    }

    /// The values of a parameter: those that its schema lists, and those that the server suggests.
    fn value_candidates(&self, name: &str, typed: &str, ask_server: AskServer) -> Vec<Pair> {
        let parameter = arguments::locate(&self.constraints(), name).map(|(_, found)| found).unwrap_or_default();
        let mut values = listed_values(&parameter);
        values.retain(|value| value.starts_with(typed));
        if let Some(reference) = &self.reference {
            values.extend(ask_server(self.completion_request(reference, name, typed)));
        }
        let name = if name.contains(NEED_QUOTES) { shell_line([name]) } else { name.to_owned() };
        values.iter().filter_map(|value| candidate(&format!("{name}="), value, " ")).collect()
    }

    fn completion_request(&self, reference: &Object, name: &str, typed: &str) -> Request {
        let argument = Object::new().value("name", name).value("value", typed);
        let mut params = Object::new().object("ref", reference).object("argument", &argument);
        let mut given = Object::new();
        for (name, value) in self.arguments.iter().filter_map(|word| word.split_once('=')) {
            given = given.value(name, value);
        }
        if !given.is_empty() {
            params = params.object("context", &Object::new().object("arguments", &given));
        }
        Request { timeouts: Some(Timeouts::both(TAB_TIMEOUT)), ..Request::new("completion/complete", params) }
    }
}

/// The required parameters that the line does not give yet.
pub fn missing_parameters(catalogue: &Catalogue, line: &str) -> Option<String> {
    let split = split(line);
    if split.is_open {
        return None;
    }
    let words: Vec<String> = split.words.into_iter().map(|word| word.text).collect();
    let words = without_variable(words);
    let subject = Subject::of_line(catalogue, &words)?;
    // A whole object or a file may give any of them.
    if subject.arguments.iter().any(|word| word.starts_with(['{', '@'])) {
        return None;
    }
    let properties = subject.constraints().properties();
    let missing: Vec<String> = properties
        .iter()
        .filter(|property| property.is_required && !subject.is_given(&property.name))
        .map(|property| property.usage())
        .collect();
    if missing.is_empty() {
        return None;
    }
    let space = if line.ends_with(' ') { "" } else { " " };
    Some(format!("{space}{}", missing.join(" ")))
}

/// Where the word before the cursor starts, and what may replace it.
pub fn candidates(catalogue: &Catalogue, before_cursor: &str, ask_server: AskServer) -> (usize, Vec<Pair>) {
    let mut tokens = split(before_cursor).words;
    let (start, typed) = match tokens.pop_if(|last| last.end == before_cursor.len()) {
        Some(last) => (last.start, last.text),
        None => (before_cursor.len(), String::new()),
    };
    let words: Vec<String> = tokens.into_iter().map(|word| word.text).collect();
    let words = without_variable(words);
    if let Some(names) = names_after(catalogue, &words) {
        let matching = names.iter().filter(|name| name.starts_with(&typed));
        return (start, matching.filter_map(|name| candidate("", name, " ")).collect());
    }
    let Some(subject) = Subject::of_line(catalogue, &words) else { return (start, Vec::new()) };
    match typed.split_once('=') {
        Some((name, value)) => (start, subject.value_candidates(name, value, ask_server)),
        None => (start, subject.name_candidates(&typed)),
    }
}

/// The words after `NAME =`, if the line starts with that.
fn without_variable(mut words: Vec<String>) -> Vec<String> {
    if words.get(1).is_some_and(|second| second == "=") { words.split_off(2) } else { words }
}

/// The names that can follow these words. `None` where arguments follow.
fn names_after(catalogue: &Catalogue, words: &[String]) -> Option<Vec<String>> {
    use ListKind::{Prompts, Resources, Templates, Tools};
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    Some(match words[..] {
        [] | ["help"] => {
            let mut names = listed_names(catalogue, &[Tools]);
            names.retain(|name| !is_command(name));
            [names, command_names()].concat()
        }

        ["call"] => listed_names(catalogue, &[Tools]),
        ["describe"] => listed_names(catalogue, &[Tools, Prompts]),
        ["prompt"] => listed_names(catalogue, &[Prompts]),
        ["read"] => listed_names(catalogue, &[Resources, Templates]),
        ["watch", ..] => listed_names(catalogue, &[Resources]),
        ["list"] => ListKind::ALL.map(|kind| kind.name().to_owned()).into(),
        ["expect"] => ["error", "handled", "snapshot"].map(String::from).into(),
        ["frames" | "stderr"] => ["on", "off"].map(String::from).into(),
        ["log"] => LOG_LEVELS.map(String::from).into(),
        _ => return None,
    })
}

fn listed_names(catalogue: &Catalogue, kinds: &[ListKind]) -> Vec<String> {
    kinds.iter().flat_map(|kind| catalogue.named(*kind)).map(|(name, _)| name.into_owned()).collect()
}

/// Text that could not be typed safely is not offered, nor a secret, since the editor shows it unmasked.
fn candidate(prefix: &str, text: &str, suffix: &str) -> Option<Pair> {
    if inline(&mask(text)) != text {
        return None;
    }
    let is_plain_uri = text.contains("://") && !text.contains(NEED_QUOTES);
    let written = if is_plain_uri { text.to_owned() } else { shell_line([text]) };
    Some(Pair { display: text.to_owned(), replacement: format!("{prefix}{written}{suffix}") })
}

/// The server's suggestions, where it can make any.
pub async fn ask_server(client: &Client, request: Request) -> Vec<String> {
    if client.revision().has().declares_completions && !client.identity.declares(&["completions"]) {
        return Vec::new();
    }
    let Ok(result) = client.result(&request).await else { return Vec::new() };
    let Some(values) = result.view().at(&["completion", "values"]) else { return Vec::new() };
    values.elements().filter_map(Json::as_str).map(String::from).collect()
}
