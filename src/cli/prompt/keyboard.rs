//! Reads what a person types: a line, a yes, or a value for each field of a schema.

use std::{io::Write, time::Duration};

use rustyline::{
    Behavior, CompletionType, Config, Context, Editor, Helper, completion::Completer, error::ReadlineError,
    highlight::Highlighter, hint::Hinter, history::DefaultHistory, validate::Validator,
};

use crate::{
    cli::{
        output::Output,
        render::{Style, catalogue::field, inline},
    },
    schema::{
        Checker, Constraints, Property, Type,
        arguments::{self, Word},
    },
    support::{json::Json, os, secret::mask, text::some_of},
};

/// The values of TERM that rustyline does not drive.
const UNSUPPORTED_TERMINALS: [&str; 3] = ["dumb", "cons25", "emacs"];
/// How long the command gets to hear of Ctrl-C, before it could take the empty answer and go on.
const INTERRUPT_DELAY: Duration = Duration::from_millis(50);

/// The prompt to give rustyline. On a terminal that it cannot drive, it would write one to stdout, among the results.
pub fn prompt_for_editor(prompt: &str) -> &str {
    let terminal = std::env::var("TERM").unwrap_or_default().to_ascii_lowercase();
    if !UNSUPPORTED_TERMINALS.contains(&&*terminal) {
        return prompt;
    }
    let _ = std::io::stderr().write_all(prompt.as_bytes());
    ""
}

/// The editor's settings, at the REPL's prompt and at a question alike.
pub fn editor_config() -> rustyline::config::Builder {
    Config::builder()
        .behavior(Behavior::PreferTerm)
        .completion_type(CompletionType::List)
        .completion_show_all_if_ambiguous(true)
}

/// What Tab offers at a question.
struct Choices(Vec<String>);

impl Completer for Choices {
    type Candidate = String;

    /// It completes what follows the last comma, since commas part the elements of a list.
    fn complete(&self, line: &str, cursor: usize, _: &Context<'_>) -> rustyline::Result<(usize, Vec<String>)> {
        let typed = line[..cursor].rsplit(',').next().unwrap_or_default().trim_start();
        Ok((cursor - typed.len(), self.0.iter().filter(|choice| choice.starts_with(typed)).cloned().collect()))
    }
}

impl Hinter for Choices {
    type Hint = String;
}

impl Highlighter for Choices {}
impl Validator for Choices {}
impl Helper for Choices {}

/// One line from the keyboard. `None` is Ctrl-D, or Ctrl-C, which also stops the command.
pub fn read_line(output: &Output, prompt: &str, initial: &str) -> Option<String> {
    read_line_with(output, prompt, initial, &[])
}

/// Like [`read_line`], with choices for Tab. The editor shows them as they are, so an unsafe or secret one is left out.
pub fn read_line_with(output: &Output, prompt: &str, initial: &str, choices: &[String]) -> Option<String> {
    output.clear_status();
    os::save_terminal();
    let mut editor = Editor::<Choices, DefaultHistory>::with_config(editor_config().build()).ok()?;
    let safe = choices.iter().filter(|choice| inline(&mask(choice)) == **choice);
    editor.set_helper(Some(Choices(safe.cloned().collect())));
    let line = loop {
        match editor.readline_with_initial(prompt_for_editor(&mask(&inline(prompt))), (&inline(initial), "")) {
            Err(ReadlineError::Io(error)) if error.kind() == std::io::ErrorKind::InvalidData => {
                output.warn("that is not UTF-8")
            }
            line => break line,
        }
    };
    drop(editor);
    if let Err(ReadlineError::Interrupted) = line {
        os::interrupt_self();
        std::thread::sleep(INTERRUPT_DELAY);
    }
    line.ok()
}

/// Asks a yes-or-no question. Anything but a yes is a no.
pub fn confirm(output: &Output, question: &str) -> bool {
    read_line(output, &format!("{question} [y/N] "), "")
        .is_some_and(|answer| matches!(&*answer.trim().to_lowercase(), "y" | "yes"))
}

/// Asks for each field until its value is valid. `earlier` are the answers to edit, and `None` is Ctrl-D.
pub fn ask_fields(
    output: &Output,
    schema: Json<'_>,
    fields: &[Property],
    earlier: &[Word],
    asserts_formats: bool,
) -> Option<Vec<Word>> {
    let form = Form::new(output, schema, asserts_formats);
    let mut words = Vec::new();
    for property in fields {
        form.describe(property);
        words.extend(form.ask(property, &[], earlier_answer(earlier, &property.name))?);
    }
    Some(words)
}

/// Asks for the fields of a schema. A property's name may be a path into it.
pub struct Form<'a> {
    output: &'a Output,
    schema: Json<'a>,
    checker: Checker,
}

impl<'a> Form<'a> {
    pub fn new(output: &'a Output, schema: Json<'a>, asserts_formats: bool) -> Self {
        let checker = if asserts_formats { Checker::asserting_formats(schema) } else { Checker::of_arguments(schema) };
        Self { output, schema, checker }
    }

    pub fn describe(&self, property: &Property) {
        let paint = self.output.stderr_paint();
        self.output.say(field(paint, &property.name, property, 2).trim_end());
        for choices in [titled_choices(&property.constraints), titled_choices(&property.constraints.element(0))] {
            if !choices.is_empty() {
                self.output.say(&format!("      {}", paint.block(6, &choices)));
            }
        }
    }

    /// The answer for one field. An empty line takes the default, or else leaves an optional field out.
    ///
    /// It is judged together with the answers `before` it, without which a later element of a list would leave a gap.
    pub fn ask(&self, property: &Property, before: &[Word], mut initial: String) -> Option<Vec<Word>> {
        let default = property.constraints.keyword("default").map(Json::plain);
        let choices = listed_values(&property.constraints);
        loop {
            let typed = read_line_with(self.output, &format!("  {}> ", property.name), &initial, &choices)?;
            initial.clear();
            let answer = match &default {
                _ if !typed.is_empty() => words_for(property, &typed),
                Some(default) => words_for(property, default),
                None if property.is_required => continue,
                None => return Some(Vec::new()),
            };
            let violations = self.violations_of(&property.name, &[before, &answer].concat());
            if violations.is_empty() {
                return Some(answer);
            }
            self.output.say(&format!("      {}", self.output.stderr_paint().styled(Style::Bad, &violations)));
        }
    }

    /// What is wrong with the answer for one field. That the other fields are missing does not count.
    fn violations_of(&self, name: &str, answer: &[Word]) -> String {
        let object = match arguments::build(answer, Some(self.schema)) {
            Ok(object) => object,
            Err(problem) => return problem.message.clone(),
        };
        let is_in_field =
            |path: &str| path.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']));
        let violations = self.checker.check(object.view()).unwrap_or_default();
        some_of(
            violations.iter().filter(|violation| is_in_field(&violation.path)).map(|violation| &violation.message),
            3,
        )
    }
}

/// The values that a schema lists for a field or its elements, as they are typed.
pub fn listed_values(constraints: &Constraints) -> Vec<String> {
    let choices = [constraints.choices(), constraints.element(0).choices()].concat();
    let mut values: Vec<String> = choices.into_iter().map(|choice| choice.plain().into()).collect();
    if constraints.types().contains(&Type::Boolean) {
        values.extend(["true", "false"].map(String::from));
    }
    values
}

/// The choices of a titled enum, as "value (title)".
fn titled_choices(constraints: &Constraints) -> String {
    let titled = |arm: Json| Some(format!("{} ({})", arm.get("const")?.plain(), arm.get_str("title")?));
    some_of(constraints.schemas().filter_map(titled), 50)
}

/// What was typed for a field before, as it would be typed again.
fn earlier_answer(earlier: &[Word], name: &str) -> String {
    let mut texts = Vec::new();
    for word in earlier {
        if let Word::Text(key, text) = word
            && key == name
        {
            texts.push(text.as_str());
        }
    }
    texts.join(", ")
}

/// A typed answer as arguments: `y` and `n` are booleans, and commas part the elements of a list.
fn words_for(property: &Property, text: &str) -> Vec<Word> {
    let word = |text: &str| Word::Text(property.name.to_string(), text.to_owned());
    let types = property.constraints.types();
    match &*text.to_lowercase() {
        "y" | "yes" if types == [Type::Boolean] => vec![word("true")],
        "n" | "no" if types == [Type::Boolean] => vec![word("false")],
        _ if types.contains(&Type::Array) && !text.starts_with(['[', '{']) => {
            text.split(',').map(str::trim).map(word).collect()
        }
        _ => vec![word(text)],
    }
}
