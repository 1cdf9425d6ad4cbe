//! Files of `NAME=value` lines. There is no standard for them, so each host's reading is followed.
//!
//! Neither of these two expands a `$`, and both pass over a line that they cannot read.

use super::definition::Pairs;

const QUOTES: [char; 3] = ['"', '\'', '`'];

/// As VS Code reads an `envFile`: line by line, where a quote anywhere in a line hides `=` and `#`.
pub(super) fn as_vs_code(text: &str) -> Pairs {
    let mut variables = Vec::new();
    for line in text.split(['\n', '\r']) {
        let line = without_export(line.trim());
        if line.starts_with('#') {
            continue;
        }
        let Some(separator) = find_unquoted(line, &['=', ':']) else { continue };
        let name = line[..separator].trim();
        let rest = &line[separator + 1..];
        let value = rest[..find_unquoted(rest, &['#']).unwrap_or(rest.len())].trim();
        if !name.is_empty() {
            variables.push((name.to_owned(), unquote(value)));
        }
    }
    variables
}

/// As Node's `dotenv` reads one: only quotes around a whole value count, and they may span lines.
pub(super) fn as_dotenv(text: &str) -> Pairs {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let mut variables = Vec::new();
    let mut rest = text.as_str();
    while !rest.is_empty() {
        if let Some((name, after_name)) = dotenv_name(rest) {
            let end = quoted_length(after_name).or(after_name.find(['#', '\n'])).unwrap_or(after_name.len());
            variables.push((name.to_owned(), unquote(after_name[..end].trim())));
            rest = &after_name[end..];
        }
        rest = rest.split_once('\n').map_or("", |(_, later_lines)| later_lines);
    }
    variables
}

/// The name that a text starts with, and the text from its value on.
fn dotenv_name(text: &str) -> Option<(&str, &str)> {
    const BLANKS: [char; 2] = [' ', '\t'];
    let text = without_export(text.trim_start_matches(BLANKS));
    let (name, rest) = text.split_at(text.find(|c: char| !c.is_ascii_alphanumeric() && !"_.-".contains(c))?);
    let value = rest.trim_start_matches(BLANKS).strip_prefix('=').or_else(|| rest.strip_prefix(": "))?;
    if name.is_empty() { None } else { Some((name, value.trim_start_matches(BLANKS))) }
}

/// The length of the quoted value that a text starts with, if only a comment follows that on its line.
fn quoted_length(text: &str) -> Option<usize> {
    let quote = text.chars().next().filter(|first| QUOTES.contains(first))?;
    for (position, _) in text.match_indices(quote).skip(1) {
        let after = text[position + 1..].trim_start_matches([' ', '\t']);
        if after.is_empty() || after.starts_with(['#', '\n']) {
            return Some(position + 1);
        }
        if !text[..position].ends_with('\\') {
            return None;
        }
    }
    None
}

fn without_export(line: &str) -> &str {
    line.strip_prefix("export ").map_or(line, |rest| rest.trim_start_matches(' '))
}

fn find_unquoted(text: &str, wanted: &[char]) -> Option<usize> {
    let mut open_quote = None;
    for (position, character) in text.char_indices() {
        match open_quote {
            Some(quote) if character == quote && !text[..position].ends_with('\\') => open_quote = None,
            None if QUOTES.contains(&character) => open_quote = Some(character),
            None if wanted.contains(&character) => return Some(position),
            _ => {}
        }
    }
    None
}

/// The only escapes are `\n` and `\r`, between double quotes.
fn unquote(value: &str) -> String {
    for quote in QUOTES {
        let Some(inner) = value.strip_prefix(quote).and_then(|rest| rest.strip_suffix(quote)) else { continue };
        return if quote == '"' { inner.replace("\\n", "\n").replace("\\r", "\r") } else { inner.to_owned() };
    }
    value.to_owned()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::support::json::tests::seeded;

    fn only(value: &str) -> Pairs {
        vec![("A".to_owned(), value.to_owned())]
    }

    #[test]
    fn both_keep_what_a_shell_would_change() {
        let cases = [
            ("A=pa$$word", "pa$$word"),
            ("A=\"${B} $C\"", "${B} $C"),
            (r#"A={"k":"v"}"#, r#"{"k":"v"}"#),
            (r"A=C:\new\table", r"C:\new\table"),
            ("  export A = two words # why\r\n", "two words"),
            ("# B=1\nnot a pair\nA='x # y' # z", "x # y"),
            (r#"A="one\ntwo""#, "one\ntwo"),
            (r"A='one\ntwo'", r"one\ntwo"),
            ("A: x==", "x=="),
            ("A=", ""),
            ("A=\"", "\""),
        ];
        for (text, value) in cases {
            assert_eq!(as_vs_code(text), only(value), "{text}");
            assert_eq!(as_dotenv(text), only(value), "{text}");
        }
    }

    #[test]
    fn they_differ_on_quotes() {
        assert_eq!(as_vs_code("A=it's # mine"), only("it's # mine"));
        assert_eq!(as_dotenv("A=it's # mine"), only("it's"));
        assert_eq!(as_vs_code("A=\"one\ntwo\""), only("\"one"));
        assert_eq!(as_dotenv("A=\"one\nB=two\""), only("one\nB=two"));
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_value_in_single_quotes_is_kept_whatever_follows(value in "[a-zé$#=\" ]{0,12}", rest in "[Aé=:#'\"\\\\ \r\n]{0,30}") {
            let text = format!("A='{value}'\n{rest}");
            prop_assert_eq!(&as_vs_code(&text)[..1], only(&value));
            prop_assert_eq!(&as_dotenv(&text)[..1], only(&value));
        }
    }
}
