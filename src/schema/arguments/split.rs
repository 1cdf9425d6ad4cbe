//! Splits a line as a shell does, except that JSON needs no quotes around it, nor an expression in brackets after `:=`.
//!
//! It is a state machine that reads each character once and can stop at the end of any line. So a script can ask after
//! each line whether its command is complete, at no cost for the lines before.

use crate::support::problem::{Problem, Result};

/// A word, without its quotes, and the bytes of the line that it was written in.
#[derive(Debug, PartialEq, Eq)]
pub struct Token {
    pub start: usize,
    pub end: usize,
    pub text: String,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Split {
    pub words: Vec<Token>,
    /// A quote or bracket is not closed, so the line goes on.
    pub is_open: bool,
}

impl Split {
    /// The words of a line that has no more to come.
    pub fn whole(self) -> Result<Vec<String>> {
        if self.is_open {
            return Err(Problem::usage("a quote or bracket is not closed")
                .hint("close it, or put a backslash before a quote that is text"));
        }
        Ok(self.words.into_iter().map(|word| word.text).collect())
    }
}

pub fn split(line: &str) -> Split {
    let mut splitter = Splitter::default();
    splitter.add_line(line);
    splitter.finish()
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum State {
    /// Outside any quote or bracket.
    #[default]
    Plain,
    Comment,
    AfterBackslash,
    SingleQuoted,
    DoubleQuoted,
    DoubleQuotedAfterBackslash,
    /// After a bracket that starts a value, until the first thing inside it tells whether that is JSON.
    AfterBracket {
        bracket: char,
    },
    Json {
        depth: usize,
    },
    JsonString {
        depth: usize,
    },
    JsonStringAfterBackslash {
        depth: usize,
    },
}

/// The word that is being read.
struct OpenWord {
    start: usize,
    text: String,
    first_equals_sign: Option<usize>,
}

impl OpenWord {
    /// What has been read after `:=`, if the word has that.
    fn after_colon_equals(&self) -> Option<&str> {
        let (key, rest) = self.text.split_at(self.first_equals_sign?);
        if key.ends_with(':') { Some(&rest[1..]) } else { None }
    }
}

/// Splits a command that arrives line by line.
#[derive(Default)]
pub struct Splitter {
    state: State,
    words: Vec<Token>,
    word: Option<OpenWord>,
    /// The offset of the character that is being read.
    offset: usize,
    has_lines: bool,
    /// The white space read in [`State::AfterBracket`]. It belongs to the word only if that is JSON.
    space_after_bracket: String,
}

impl Splitter {
    /// Reads one more line, which is given without its newline.
    pub fn add_line(&mut self, line: &str) {
        if self.has_lines {
            self.read("\n");
        }
        self.has_lines = true;
        self.read(line);
    }

    /// Whether a quote or bracket is not closed, so the command goes on.
    pub fn is_open(&self) -> bool {
        !matches!(self.state, State::Plain | State::Comment)
    }

    fn finish(mut self) -> Split {
        let is_open = self.is_open();
        if self.state == State::AfterBackslash {
            self.begin_word(self.offset - 1).text.push('\\');
        }
        self.end_word(self.offset);
        Split { words: self.words, is_open }
    }

    fn read(&mut self, text: &str) {
        for (at, c) in text.char_indices() {
            if let State::AfterBracket { bracket } = self.state
                && !c.is_whitespace()
            {
                self.state = self.settle_bracket(bracket, &text[at..]);
            }
            self.state = self.step(c);
            self.offset += c.len_utf8();
        }
    }

    /// Takes one character, and gives the state after it.
    fn step(&mut self, c: char) -> State {
        match (self.state, c) {
            (State::Plain, _) => self.step_plain(c),
            (State::Comment, '\n') => State::Plain,
            (State::Comment, _) => State::Comment,
            (State::AfterBackslash, '\n') => State::Plain,
            (State::AfterBackslash, _) => {
                self.begin_word(self.offset - 1);
                self.push(c);
                State::Plain
            }
            (State::SingleQuoted, '\'') | (State::DoubleQuoted, '"') => State::Plain,
            (State::DoubleQuoted, '\\') => State::DoubleQuotedAfterBackslash,
            (State::SingleQuoted | State::DoubleQuoted, _) => {
                self.push(c);
                self.state
            }
            (State::DoubleQuotedAfterBackslash, _) => {
                if !matches!(c, '"' | '\\' | '$' | '`') {
                    self.push('\\');
                }
                self.push(c);
                State::DoubleQuoted
            }
            (State::AfterBracket { .. }, _) => {
                self.space_after_bracket.push(c);
                self.state
            }
            (State::Json { .. } | State::JsonString { .. } | State::JsonStringAfterBackslash { .. }, _) => {
                self.push(c);
                // An expression has round brackets too, which JSON has only in its strings.
                let counted = match c {
                    '(' if self.after_colon_equals().is_some() => '[',
                    ')' if self.after_colon_equals().is_some() => ']',
                    other => other,
                };
                next_json_state(self.state, counted)
            }
        }
    }

    fn step_plain(&mut self, c: char) -> State {
        match c {
            '#' if self.word.is_none() => State::Comment,
            '\\' => State::AfterBackslash,
            '\'' | '"' => {
                self.begin_word(self.offset);
                if c == '"' { State::DoubleQuoted } else { State::SingleQuoted }
            }
            '{' | '[' if self.is_at_start_of_value() => {
                self.push(c);
                State::AfterBracket { bracket: c }
            }
            '(' | '[' if self.is_in_expression() => {
                self.push(c);
                State::Json { depth: 1 }
            }
            _ if c.is_whitespace() => {
                self.end_word(self.offset);
                State::Plain
            }
            _ => {
                self.push(c);
                State::Plain
            }
        }
    }

    /// The state in which to read `inside`, the first text after an opening bracket that is not white space.
    fn settle_bracket(&mut self, bracket: char, inside: &str) -> State {
        let space = std::mem::take(&mut self.space_after_bracket);
        // After `:=` it is JSON or an expression, unless it is quoted as for a shell.
        let is_expression = self.after_colon_equals().is_some() && !inside.starts_with(['\\', '\'']);
        if is_expression || continues_as_json(bracket, inside) {
            self.begin_word(self.offset).text.push_str(&space);
            return State::Json { depth: 1 };
        }
        if !space.is_empty() {
            self.end_word(self.offset - space.len());
        }
        State::Plain
    }

    fn after_colon_equals(&self) -> Option<&str> {
        self.word.as_ref()?.after_colon_equals()
    }

    /// Whether what has been read after `:=` cannot be the start of JSON with a bracket to follow.
    fn is_in_expression(&self) -> bool {
        self.after_colon_equals()
            .is_some_and(|value| value.is_empty() || value.trim_start_matches('[').starts_with(['$', '(']))
    }

    /// Whether nothing has been read of this word, or only `name=`.
    fn is_at_start_of_value(&self) -> bool {
        let Some(word) = &self.word else { return true };
        word.text.is_empty() || word.first_equals_sign == Some(word.text.len() - 1)
    }

    /// The word that is being read. If there is none, one begins at `start`.
    fn begin_word(&mut self, start: usize) -> &mut OpenWord {
        self.word.get_or_insert(OpenWord { start, text: String::new(), first_equals_sign: None })
    }

    fn push(&mut self, c: char) {
        let word = self.begin_word(self.offset);
        if c == '=' && word.first_equals_sign.is_none() {
            word.first_equals_sign = Some(word.text.len());
        }
        word.text.push(c);
    }

    fn end_word(&mut self, end: usize) {
        if let Some(OpenWord { start, text, .. }) = self.word.take() {
            self.words.push(Token { start, end, text });
        }
    }
}

/// Whether a bracket is followed as a JSON container's is, and not as in `[WIP]` or `{name}`.
fn continues_as_json(bracket: char, inside: &str) -> bool {
    if inside.starts_with(['"', '}']) {
        return true;
    }
    let starts_element = inside.starts_with(|c: char| "{[]-".contains(c) || c.is_ascii_digit())
        || ["true", "false", "null"].iter().any(|word| inside.starts_with(word));
    bracket == '[' && starts_element
}

/// Counts the brackets outside strings, until the outermost one closes.
fn next_json_state(state: State, c: char) -> State {
    match (state, c) {
        (State::Json { depth }, '"') => State::JsonString { depth },
        (State::Json { depth }, '{' | '[') => State::Json { depth: depth + 1 },
        (State::Json { depth: 1 }, '}' | ']') => State::Plain,
        (State::Json { depth }, '}' | ']') => State::Json { depth: depth - 1 },
        (State::JsonString { depth }, '"') => State::Json { depth },
        (State::JsonString { depth }, '\\') => State::JsonStringAfterBackslash { depth },
        (State::JsonStringAfterBackslash { depth }, _) => State::JsonString { depth },
        _ => state,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::support::{
        json::tests::{any_value, seeded},
        text::shell_line,
    };

    fn words(line: &str) -> Vec<String> {
        split(line).words.into_iter().map(|word| word.text).collect()
    }

    #[test]
    fn quotes_comments_and_plain_brackets() {
        assert_eq!(
            words(r#"t a="x \"y\"" b=[WIP] c=#1 u://{id} # note"#),
            ["t", r#"a=x "y""#, "b=[WIP]", "c=#1", "u://{id}"]
        );
        assert_eq!(words("t a=1 \\\n b=2"), ["t", "a=1", "b=2"]);
        for open in ["t {", "t a='x", "t a:={\"b\": [1,", "t \\"] {
            assert!(split(open).is_open, "{open}");
        }
    }

    #[test]
    fn an_expression_in_brackets_is_one_word() {
        let expressions =
            [r#"a:=$x["b c"].d"#, "a:=($x.n + 1)", "a:=[$x, $y]", "a:={id: $x}", r#"a:=[$x | scan("[)]")][0]"#];
        assert_eq!(words(&expressions.join(" ")), expressions);
        assert_eq!(words(r#"a=(b c) d=[$e f] g:={\"h\":1}"#), ["a=(b", "c)", "d=[$e", "f]", r#"g:={"h":1}"#]);
    }

    #[test]
    fn a_bracket_at_the_end_of_a_line_waits_for_what_follows() {
        assert_eq!(words("t a={\n\n \"b\": \"}\"} c"), ["t", "a={\n\n \"b\": \"}\"}", "c"]);
        assert_eq!(words("t a={\n b}"), ["t", "a={", "b}"]);
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_shell_line_gives_back_its_words(sent in prop::collection::vec(any::<String>(), 0..4)) {
            prop_assert_eq!(words(&shell_line(&sent)), sent);
        }

        #[test]
        fn lines_split_alike_one_by_one_and_all_at_once(text in r#"([ \n'"\\{}\[\]#=a1é]|true){0,24}"#) {
            let mut splitter = Splitter::default();
            for line in text.split('\n') {
                splitter.add_line(line);
            }
            prop_assert_eq!(splitter.finish(), split(&text));
        }

        #[test]
        fn bare_json_is_one_word(value in any_value()) {
            let json = format!("{:#}", serde_json::json!({ "k": value }));
            prop_assert_eq!(words(&format!("t a:={json} {json}")), ["t".to_owned(), format!("a:={json}"), json]);
        }
    }
}
