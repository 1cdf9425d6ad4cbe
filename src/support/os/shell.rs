//! Command lines that the user's shell can paste. Every hint and report that prints one gets it here.
//!
//! Windows has two shells, and which one runs us is a guess. So a word is written as both read it wherever that is
//! possible: bare, or in double quotes. Only one with a quote, `$`, `%` or the like depends on the guess.
//! Lines of the REPL and of test files are the same on every system, and come from [`shell_line`].

use std::{fmt::Write, sync::LazyLock};

use regex::Regex;

use crate::support::text::shell_line;

/// PowerShell takes the typographic quotes for the plain ones.
const SINGLE_QUOTES: [char; 5] = ['\'', '‘', '’', '‚', '‛'];
const DOUBLE_QUOTES: [char; 4] = ['"', '“', '”', '„'];

#[derive(Clone, Copy, PartialEq)]
enum Syntax {
    Posix,
    /// 7.3 or later. Earlier ones drop an empty word, and the double quotes inside one.
    PowerShell,
    Cmd,
}

/// Git Bash sets MSYSTEM and cmd sets PROMPT, while PowerShell leaves no sign.
fn current_shell() -> Syntax {
    if !cfg!(windows) || std::env::var_os("MSYSTEM").is_some() {
        Syntax::Posix
    } else if std::env::var_os("PROMPT").is_some() {
        Syntax::Cmd
    } else {
        Syntax::PowerShell
    }
}

/// One word of a command line.
pub fn quote(word: &str) -> String {
    current_shell().quote(word)
}

/// The command line that runs a program with its arguments.
pub fn command_line(words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    current_shell().command_line(words)
}

/// The commands that run a program with these lines as its input.
pub fn command_with_input(words: &[String], lines: &[String]) -> String {
    current_shell().command_with_input(words, lines)
}

/// Whether a backslash continues a command on the next line.
pub fn can_continue_lines() -> bool {
    current_shell() == Syntax::Posix
}

/// Fixed text of ours whose examples are written for a POSIX shell. It must hold nothing from a user or a server.
pub fn examples(text: &str) -> String {
    current_shell().examples(text)
}

impl Syntax {
    fn quote(self, word: &str) -> String {
        match self {
            Self::Posix => shell_line([word]),
            _ if is_bare_on_windows(word) => word.to_owned(),
            Self::PowerShell if needs_single_quotes(word) => in_single_quotes(word),
            Self::PowerShell => format!("\"{word}\""),
            Self::Cmd => {
                // Nothing escapes a line break, or a percent sign inside quotes.
                let word = word.replace(['\r', '\n'], " ");
                Vec::from_iter(word.split('%').map(in_double_quotes)).join("^%")
            }
        }
    }

    fn command_line(self, words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
        let line = Vec::from_iter(words.into_iter().map(|word| self.quote(word.as_ref()))).join(" ");
        let starts_with_a_string = self == Self::PowerShell && line.starts_with(['"', '\'']);
        if starts_with_a_string { format!("& {line}") } else { line }
    }

    fn command_with_input(self, words: &[String], lines: &[String]) -> String {
        let command = self.command_line(words);
        let mut text = String::new();
        match self {
            // Unlike a here-document, this can be pasted with the indentation that a report gives it.
            Self::Posix => {
                for line in lines {
                    let _ = writeln!(text, "  {} \\", self.quote(line));
                }
                format!("printf '%s\\n' \\\n{text}  | {command}")
            }
            Self::PowerShell => {
                let lines = Vec::from_iter(lines.iter().map(|line| in_single_quotes(line)));
                format!("{} |\n  {command}", lines.join(",\n"))
            }
            // cmd would parse the left side of a pipe twice.
            Self::Cmd => {
                const FILE: &str = r#""%TEMP%\mcpcli-input.txt""#;
                for (index, line) in lines.iter().enumerate() {
                    let redirection = if index == 0 { ">" } else { ">>" };
                    let _ = writeln!(text, "{redirection}{FILE} echo({}", with_carets(line));
                }
                format!("{text}{command} <{FILE}")
            }
        }
    }

    fn examples(self, text: &str) -> String {
        /// A word in single quotes or the name of a kept connection, with what stands before it.
        static WORD: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?-u)([ =])'([ -&(-~]*)'|(mcpcli [a-z]+ )(@\w+)").expect("the pattern is valid")
        });
        if self == Self::Posix {
            return text.to_owned();
        }
        let requote = |found: &regex::Captures| {
            let (_, [before, word]) = found.extract();
            format!("{before}{}", self.quote(word))
        };
        WORD.replace_all(text, requote).into_owned()
    }
}

/// PowerShell reads `@name` as splatting, splits `-a.b` and `-a:b`, and keeps `--` from a script such as npm's launcher.
fn is_bare_on_windows(word: &str) -> bool {
    let is_short_flag = word.starts_with('-') && !word.starts_with("--");
    let is_special =
        word.is_empty() || word == "--" || word.starts_with('@') || (is_short_flag && word.contains(['.', ':']));
    !is_special && word.chars().all(|c| c.is_alphanumeric() || r"_-./:=@+\".contains(c))
}

fn needs_single_quotes(word: &str) -> bool {
    word.contains(['$', '`']) || word.contains(DOUBLE_QUOTES)
}

fn in_single_quotes(word: &str) -> String {
    let mut text = String::from('\'');
    for c in word.chars() {
        text.push(c);
        if SINGLE_QUOTES.contains(&c) {
            text.push(c);
        }
    }
    text + "'"
}

/// A word as a Windows program reads it from its command line. A quote in it is doubled, since cmd would take `\"` for
/// the end of the quotes. Backslashes are escapes only before a quote.
pub(super) fn in_double_quotes(word: &str) -> String {
    let mut text = String::new();
    for part in word.split('"') {
        let backslashes = &part[part.trim_end_matches('\\').len()..];
        let _ = write!(text, "\"{part}{backslashes}\"");
    }
    text
}

/// Text for cmd's `echo`.
fn with_carets(line: &str) -> String {
    let mut text = String::new();
    for c in line.chars() {
        match c {
            '\r' | '\n' => text.push(' '),
            // A caret does not escape it, but makes a name that no variable has.
            '%' | '^' | '&' | '|' | '<' | '>' | '(' | ')' | '"' => text.extend(['^', c]),
            _ => text.push(c),
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_shells_of_windows_get_the_same_line_where_one_suits_both() {
        let words =
            ["mcpcli", "call", "@d", r"C:\a\b.js", "a b", "x=it's&more", "a,b", "-a.b", "--a.b", "--", "me@host"];
        let line = r#"mcpcli call "@d" C:\a\b.js "a b" "x=it's&more" "a,b" "-a.b" --a.b "--" me@host"#;
        assert_eq!(Syntax::PowerShell.command_line(words), line);
        assert_eq!(Syntax::Cmd.command_line(words), line);
    }

    #[test]
    fn what_a_shell_would_expand_stays_text() {
        let rows = [
            ("$(x) it's", "'$(x) it''s'", r#""$(x) it's""#),
            (r#"{"a":"&"}"#, r#"'{"a":"&"}'"#, r#""{""a"":""&""}""#),
            ("%PATH%", r#""%PATH%""#, r#"""^%"PATH"^%"""#),
            (r"C:\a b\", r#""C:\a b\""#, r#""C:\a b\\""#),
            ("”;x’", "'”;x’’'", r#""”;x’""#),
            ("a\nb", "\"a\nb\"", r#""a b""#),
        ];
        for (word, in_powershell, in_cmd) in rows {
            assert_eq!(Syntax::PowerShell.quote(word), in_powershell);
            assert_eq!(Syntax::Cmd.quote(word), in_cmd);
        }
    }

    #[test]
    fn powershell_needs_an_operator_to_run_a_quoted_program() {
        assert_eq!(Syntax::PowerShell.command_line([r"C:\a b\x.exe", "tap"]), r#"& "C:\a b\x.exe" tap"#);
    }

    #[test]
    fn lines_of_input_stay_text() {
        let (words, lines) = (["repl".to_owned()], ["a x='%&'".to_owned(), "b".to_owned()]);
        assert_eq!(Syntax::PowerShell.command_with_input(&words, &lines), "'a x=''%&''',\n'b' |\n  repl");
        let in_cmd = Syntax::Cmd.command_with_input(&words, &lines).replace(r#""%TEMP%\mcpcli-input.txt""#, "F");
        assert_eq!(in_cmd, ">F echo(a x='^%^&'\n>>F echo(b\nrepl <F");
    }

    #[test]
    fn examples_are_quoted_again_and_apostrophes_are_left() {
        let text = "the server's and the host's:\n  mcpcli call @d sum e='(1+2)*3' --proxy ''";
        assert_eq!(Syntax::Posix.examples(text), text);
        let on_windows = "the server's and the host's:\n  mcpcli call \"@d\" sum e=\"(1+2)*3\" --proxy \"\"";
        assert_eq!(Syntax::Cmd.examples(text), on_windows);
    }
}
