//! A script whose `#!` line is missing or damaged.
//!
//! Such a script is run by `sh`, also when a launcher such as npx starts it, and the complaints of `sh` name its file.

use std::{
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

use super::{
    Launch,
    suspect::{Likelihood, Suspect, Symptoms},
};
use crate::support::text::preview;

pub(super) const CRLF: &str = "ends in CRLF: save it with LF line ends";
const BOM: char = '\u{feff}';
const MAX_HEAD_BYTES: u64 = 1024;

/// Words that start a line of JavaScript or Python, and that `sh` finds no command for.
const FOREIGN_WORDS: [&str; 10] = ["const", "var", "let", "use strict", "import", "from", "def", "class", "//", "/**"];
const PYTHON_WORDS: [&str; 2] = ["from", "def"];

/// How a text file begins. Each variant holds the command that follows its `#!`.
#[derive(Debug, PartialEq)]
pub(super) enum FirstLine {
    Sound(String),
    Crlf(String),
    AfterBom(String),
    /// The `#!` line comes after something else.
    Displaced(String),
    Missing,
}

impl FirstLine {
    /// `None` unless it is a regular file of text. It is read as bytes, since decoding would hide a BOM.
    pub fn of(path: &Path) -> Option<Self> {
        if !path.is_file() {
            return None;
        }
        let mut head = Vec::new();
        File::open(path).ok()?.take(MAX_HEAD_BYTES).read_to_end(&mut head).ok()?;
        if head.contains(&0) { None } else { Some(Self::read(&String::from_utf8_lossy(&head))) }
    }

    fn read(head: &str) -> Self {
        for (index, line) in head.split('\n').enumerate() {
            let Some(rest) = line.trim_start_matches([BOM, ' ', '\t']).strip_prefix("#!") else { continue };
            let command = rest.trim().to_owned();
            return if head.starts_with(BOM) {
                Self::AfterBom(command)
            } else if index > 0 || !line.starts_with("#!") {
                Self::Displaced(command)
            } else if line.ends_with('\r') {
                Self::Crlf(command)
            } else {
                Self::Sound(command)
            };
        }
        Self::Missing
    }
}

/// A line such as `./server: line 1: const: command not found`. Dash leaves out the word `line`.
struct ShellError<'a> {
    file: &'a str,
    text: &'a str,
}

impl<'a> ShellError<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let (file, rest) = line.split_once(": ")?;
        let (number, text) = rest.strip_prefix("line ").unwrap_or(rest).split_once(": ")?;
        number.parse::<u32>().ok()?;
        Some(Self { file, text })
    }

    fn is_about_any(&self, words: &[&str]) -> bool {
        self.text.split_once(": ").is_some_and(|(command, _)| words.contains(&command))
    }

    fn is_syntax_error(&self) -> bool {
        self.text.to_lowercase().starts_with("syntax error")
    }
}

pub(super) fn suspect(launch: &Launch, symptoms: &Symptoms) -> Option<Suspect> {
    let errors: Vec<ShellError> = symptoms.output.lines().filter_map(ShellError::parse).collect();
    let program = launch.resolve().ok()?;
    let file = errors.first().map_or(program.clone(), |error| launch.path_of(error.file));
    damaged_file(launch, &file, &program, &errors).or_else(|| from_output_alone(symptoms, &errors))
}

/// Looks at the script itself, which is the program or the file that `sh` has complained of.
fn damaged_file(launch: &Launch, file: &Path, program: &Path, errors: &[ShellError]) -> Option<Suspect> {
    let name = preview(file.as_os_str().as_encoded_bytes(), 300);
    let (advice, interpreter) = match FirstLine::of(file)? {
        FirstLine::Crlf(command) => (format!("the #! line of {name} {CRLF}"), command),
        FirstLine::AfterBom(command) => {
            (format!("a byte order mark hides the #! line of {name}: save it as UTF-8 without a BOM"), command)
        }
        FirstLine::Displaced(command) if !errors.is_empty() => {
            (format!("the #! line of {name} is not at its very start, so sh ran it: move it there"), command)
        }
        FirstLine::Missing if is_foreign(file, errors) => {
            let interpreter = likely_interpreter(file, errors);
            (missing_line(&name, interpreter), interpreter.to_owned())
        }
        _ => return None,
    };
    // What a launcher would have passed to the script is not known.
    if file != program {
        return Some(Suspect::likely(advice));
    }
    let mut words: Vec<String> = interpreter.split_whitespace().map(String::from).collect();
    words.push(file.to_str()?.to_owned());
    words.extend_from_slice(&launch.words[1..]);
    Some(Suspect { advice, likelihood: Likelihood::Likely, repaired: Some(launch.with_words(words)) })
}

fn missing_line(name: &str, interpreter: &str) -> String {
    format!("{name} has no #! line, so sh ran it: make its first line one such as #!/usr/bin/env {interpreter}")
}

/// The extension of a script, which npm's link to it lacks.
fn extension_of(file: &Path) -> PathBuf {
    file.canonicalize().unwrap_or_default().extension().unwrap_or_default().into()
}

/// Whether `sh` has stumbled over another language, and not over a mistake in a shell script.
fn is_foreign(file: &Path, errors: &[ShellError]) -> bool {
    let may_be_foreign = extension_of(file) != Path::new("sh");
    may_be_foreign && errors.iter().any(|error| error.is_about_any(&FOREIGN_WORDS) || error.is_syntax_error())
}

fn likely_interpreter(file: &Path, errors: &[ShellError]) -> &'static str {
    let is_python =
        extension_of(file) == Path::new("py") || errors.iter().any(|error| error.is_about_any(&PYTHON_WORDS));
    if is_python { "python3" } else { "node" }
}

/// For a script that we cannot find or read, as in a container.
fn from_output_alone(symptoms: &Symptoms, errors: &[ShellError]) -> Option<Suspect> {
    let is_about_interpreter = |line: &&str| line.contains("env: ") || line.contains("bad interpreter");
    if let Some(line) = symptoms.output.lines().find(is_about_interpreter) {
        if ["\r", "\\r", "^M"].iter().any(|spelling| line.contains(spelling)) {
            return Some(Suspect::likely(format!("the #! line of the server's script {CRLF}")));
        }
        if line.contains("No such file") && !line.contains("#!") && !line.contains(".env: ") {
            return Some(Suspect::likely(
                "the interpreter on the script's #! line is not found: install it, or put it on PATH",
            ));
        }
    }
    if errors.iter().any(|error| error.text.starts_with(BOM)) {
        return Some(Suspect::likely("a byte order mark hides the script's #! line: save it as UTF-8 without a BOM"));
    }
    let error = errors.iter().find(|error| error.is_about_any(&FOREIGN_WORDS))?;
    let file = Path::new(error.file);
    if matches!(FirstLine::of(file), Some(FirstLine::Sound(_))) {
        return None;
    }
    Some(Suspect::likely(missing_line(&preview(error.file, 300), likely_interpreter(file, errors))))
}
