//! A server's command as one line, by the rules that Windows programs read their own command line with.

use crate::support::os::shell::in_double_quotes;

/// Only double quotes group, and two of them inside quotes are one. Backslashes are part of paths, unless a quote follows.
pub fn split_command(line: &str) -> Result<Vec<String>, shell_words::ParseError> {
    let mut words = Vec::new();
    let mut word: Option<String> = None;
    let mut is_quoted = false;
    let mut chars = line.chars().peekable();
    while let Some(c) = chars.next() {
        if c.is_ascii_whitespace() && !is_quoted {
            words.extend(word.take());
            continue;
        }
        let word = word.get_or_insert_default();
        match c {
            '\\' => {
                let mut backslashes = 1;
                while chars.next_if_eq(&'\\').is_some() {
                    backslashes += 1;
                }
                let is_before_quote = chars.peek() == Some(&'"');
                word.push_str(&r"\".repeat(if is_before_quote { backslashes / 2 } else { backslashes }));
                if is_before_quote && backslashes % 2 == 1 {
                    word.extend(chars.next());
                }
            }
            '"' if is_quoted && chars.peek() == Some(&'"') => word.extend(chars.next()),
            '"' => is_quoted = !is_quoted,
            _ => word.push(c),
        }
    }
    if is_quoted {
        return Err(shell_words::ParseError);
    }
    words.extend(word);
    Ok(words)
}

/// The line that [`split_command`] reads back as these words.
pub fn join_command(words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut written = Vec::new();
    for word in words {
        let word = word.as_ref();
        let is_plain = !word.is_empty() && !word.contains(|c: char| c == '"' || c.is_whitespace());
        written.push(if is_plain { word.to_owned() } else { in_double_quotes(word) });
    }
    written.join(" ")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::support::json::tests::seeded;

    #[test]
    fn backslashes_are_escapes_only_before_a_quote() {
        let words = split_command(r#" "C:\Program Files\x.exe"  \\host\a\ "" a\"b "c\\" it's"#).unwrap();
        assert_eq!(words, [r"C:\Program Files\x.exe", r"\\host\a\", "", "a\"b", r"c\", "it's"]);
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_joined_command_splits_back_into_its_words(words in prop::collection::vec(r#"[aé'" \t\\]{0,6}"#, 0..4)) {
            prop_assert_eq!(split_command(&join_command(&words)).unwrap(), words);
        }
    }
}
