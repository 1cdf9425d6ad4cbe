//! Reads what a person types: a line, a yes, or a value for each field of a schema.

use std::time::Duration;

use rustyline::{Behavior, Config, DefaultEditor, error::ReadlineError};

use crate::{
    cli::{
        output::Output,
        render::{Style, catalogue::field, inline},
    },
    schema::{
        Checker, Property, Type,
        arguments::{self, Word},
    },
    support::{json::Json, os, secret::mask, text::some_of},
};

/// The prompt to give rustyline. On a terminal that it cannot drive, it would write one to stdout, among the results.
pub fn prompt_for_editor(prompt: &str) -> &str {
    let terminal = std::env::var("TERM").unwrap_or_default().to_ascii_lowercase();
    if !["dumb", "cons25", "emacs"].contains(&&*terminal) {
        return prompt;
    }
    let _ = std::io::Write::write_all(&mut std::io::stderr(), prompt.as_bytes());
    ""
}

/// One line from the keyboard. `None` is Ctrl-D, or Ctrl-C, which also stops the command.
pub fn read_line(output: &Output, prompt: &str, initial: &str) -> Option<String> {
    output.clear_status();
    os::save_terminal();
    let mut editor = DefaultEditor::with_config(Config::builder().behavior(Behavior::PreferTerm).build()).ok()?;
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
        // The command must hear of it before it can take the empty answer and go on.
        std::thread::sleep(Duration::from_millis(50));
    }
    line.ok()
}

/// Only a yes is a yes.
pub fn confirm(output: &Output, question: &str) -> bool {
    read_line(output, &format!("{question} [y/N] "), "")
        .is_some_and(|answer| matches!(&*answer.trim().to_lowercase(), "y" | "yes"))
}

/// Asks for each field until its value is valid. An empty line leaves an optional one out.
pub fn ask_fields(
    output: &Output,
    schema: Json<'_>,
    fields: &[Property],
    earlier: &[Word],
    asserts_formats: bool,
) -> Option<Vec<Word>> {
    let checker = Checker::new(schema, asserts_formats);
    let mut words = Vec::new();
    for property in fields {
        let name = property.name.to_string();
        output.say(field(output.stderr_paint(), &name, property, 2).trim_end());
        let titled = [&property.wants, &property.wants.element(0)].map(|wants| {
            let titled = wants
                .schemas()
                .filter_map(|arm| Some(format!("{} ({})", arm.get("const")?.plain(), arm.get_str("title")?)));
            some_of(titled, 50)
        });
        titled
            .iter()
            .filter(|choices| !choices.is_empty())
            .for_each(|choices| output.say(&format!("      {}", output.stderr_paint().block(6, choices))));
        let before = earlier
            .iter()
            .filter_map(|word| if let Word::Text(key, text) = word { (*key == name).then_some(&**text) } else { None });
        let default = property.wants.keyword("default").map(|default| default.plain().into_owned());
        let mut typed = Some(before.collect::<Vec<_>>().join(", ")).filter(|text| !text.is_empty()).unwrap_or_default();
        loop {
            typed = read_line(output, &format!("  {name}> "), &typed)?;
            let Some(text) = Some(typed.clone()).filter(|text| !text.is_empty()).or(default.clone()) else {
                if property.is_required {
                    continue;
                }
                break;
            };
            let answer = words_for(property, &text);
            let faults = match arguments::build(&answer, Some(schema)) {
                Ok(object) => {
                    let violations = checker.check(object.view()).unwrap_or_default();
                    some_of(
                        violations
                            .iter()
                            .filter(|fault| fault.path.split(['.', '[']).next() == Some(&name) || fault.path == name)
                            .map(|fault| &fault.message),
                        3,
                    )
                }
                Err(problem) => problem.message.clone(),
            };
            if faults.is_empty() {
                words.extend(answer);
                break;
            }
            output.say(&format!("      {}", output.stderr_paint().styled(Style::Bad, &faults)));
            typed.clear();
        }
    }
    Some(words)
}

/// A typed answer as arguments: `y` and `n` are booleans, and commas part the elements of a list.
fn words_for(property: &Property, text: &str) -> Vec<Word> {
    let word = |text: &str| Word::Text(property.name.to_string(), text.to_owned());
    let types = property.wants.types();
    match &*text.to_lowercase() {
        "y" | "yes" if types == [Type::Boolean] => vec![word("true")],
        "n" | "no" if types == [Type::Boolean] => vec![word("false")],
        _ if types.contains(&Type::Array) && !text.starts_with(['[', '{']) => {
            text.split(',').map(str::trim).map(word).collect()
        }
        _ => vec![word(text)],
    }
}
