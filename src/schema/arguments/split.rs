//! Splits a line as a shell does, except that JSON needs no quotes around it.

use crate::support::{
    json::Nesting,
    problem::{Problem, Result},
};

#[derive(Debug, PartialEq, Eq)]
pub struct Token {
    pub start: usize,
    pub end: usize,
    pub text: String,
}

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

/// Whether the text starts as a JSON container does, and not as `[WIP]` or `{name}`.
fn opens_json(text: &str) -> bool {
    let Some(inside) = text.strip_prefix(['{', '[']).map(str::trim_start) else { return false };
    let is_array = text.starts_with('[');
    let starts_value = |c: char| "{[]-".contains(c) || c.is_ascii_digit();
    inside.is_empty()
        || inside.starts_with(['"', '}'])
        || (is_array
            && (inside.starts_with(starts_value)
                || ["true", "false", "null"].iter().any(|word| inside.starts_with(word))))
}

pub fn split(line: &str) -> Split {
    let mut split = Split { words: Vec::new(), is_open: false };
    let mut rest = line.trim_start();
    while !rest.is_empty() {
        if rest.starts_with('#') {
            rest = rest.split_once('\n').map_or("", |(_, after)| after).trim_start();
            continue;
        }
        let start = line.len() - rest.len();
        let mut text = String::new();
        while let Some(c) = rest.chars().next().filter(|c| !c.is_whitespace()) {
            let after = &rest[c.len_utf8()..];
            let starts_value = text.is_empty() || text.find('=') == Some(text.len() - 1);
            let read = match c {
                _ if starts_value && opens_json(rest) => {
                    Nesting::default().closes_at(rest.as_bytes()).map(|end| (rest[..end].to_owned(), &rest[end..]))
                }
                '\'' => after.split_once('\'').map(|(quoted, after)| (quoted.to_owned(), after)),
                '"' => double_quoted(after),
                '\\' => {
                    after.chars().next().map(|next| (next.to_string().replace('\n', ""), &after[next.len_utf8()..]))
                }
                _ => Some((c.to_string(), after)),
            };
            split.is_open |= read.is_none();
            let piece;
            (piece, rest) = read.unwrap_or_else(|| (rest.trim_start_matches(['\'', '"']).to_owned(), ""));
            text += &piece;
        }
        let is_continuation = text.is_empty() && line[start..].starts_with('\\');
        split.words.extend((!is_continuation).then_some(Token { start, end: line.len() - rest.len(), text }));
        rest = rest.trim_start();
    }
    split
}

fn double_quoted(text: &str) -> Option<(String, &str)> {
    let mut quoted = String::new();
    let mut chars = text.chars();
    loop {
        match chars.next()? {
            '"' => return Some((quoted, chars.as_str())),
            '\\' if chars.as_str().starts_with(['"', '\\', '$', '`']) => quoted.extend(chars.next()),
            other => quoted.push(other),
        }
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

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_shell_line_gives_back_its_words(sent in prop::collection::vec(any::<String>(), 0..4)) {
            prop_assert_eq!(words(&shell_line(&sent)), sent);
        }

        #[test]
        fn bare_json_is_one_word(value in any_value()) {
            let json = format!("{:#}", serde_json::json!({ "k": value }));
            prop_assert_eq!(words(&format!("t a:={json} {json}")), ["t".to_owned(), format!("a:={json}"), json]);
        }
    }
}
