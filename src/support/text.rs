//! Small pieces of wording that every layer needs: previews, sizes and suggestions.

use std::time::Duration;

use crate::support::secret::{self, MAX_SECRET_LENGTH};

const MAX_BYTES_PER_CHAR: usize = 4;

/// A one-line excerpt for a message. Secrets are masked first, so that the cut cannot leave half of one.
pub fn preview(bytes: impl AsRef<[u8]>, max_chars: usize) -> String {
    let bytes = bytes.as_ref();
    let head = secret::mask_bytes(&bytes[..bytes.len().min(max_chars * MAX_BYTES_PER_CHAR + MAX_SECRET_LENGTH)]);
    if head.len() <= max_chars && head.iter().all(u8::is_ascii_graphic) {
        return String::from_utf8_lossy(&head).into_owned();
    }
    let text = String::from_utf8_lossy(&head).split_whitespace().collect::<Vec<_>>().join(" ");
    match text.char_indices().nth(max_chars) {
        Some((cut, _)) => format!("{}…", &text[..cut]),
        None => text,
    }
}

/// A name or short value in double quotes.
pub fn quoted(text: &str) -> String {
    format!("\"{}\"", preview(text, 100))
}

pub fn size(bytes: usize) -> String {
    if bytes < 1024 {
        return [itoa::Buffer::new().format(bytes), " B"].concat();
    }
    bytesize::ByteSize(bytes as u64).to_string()
}

/// A measured time, to the precision that a person reads.
pub fn duration(time: Duration) -> String {
    match time.as_secs_f64() {
        // A timeline has millions of these, and formatting a float is slow.
        seconds if seconds < 0.1 => {
            let tenths = (time.subsec_micros() + 50) / 100;
            [itoa::Buffer::new().format(tenths / 10), ".", itoa::Buffer::new().format(tenths % 10), " ms"].concat()
        }
        seconds if seconds < 1.0 => format!("{:.0} ms", seconds * 1e3),
        seconds => format!("{seconds:.1} s"),
    }
}

/// A measured time for a JSON report.
pub fn milliseconds(time: Duration) -> f64 {
    time.as_micros() as f64 / 1e3
}

/// "1 tool", "2 tools".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The first few items, and how many more there are.
pub fn some_of(items: impl IntoIterator<Item = impl AsRef<str>>, max: usize) -> String {
    let mut items = items.into_iter();
    let shown: Vec<String> = items.by_ref().take(max).map(|item| preview(item.as_ref(), 80)).collect();
    match items.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// The candidate that `typed` is most likely a typo for.
pub fn near_miss<T: AsRef<str>>(typed: &str, candidates: impl IntoIterator<Item = T>) -> Option<T> {
    const MAX_COMPARED: usize = 256;
    let typed = fold(typed);
    let max_distance = match typed.chars().count() {
        0..=3 => 0,
        4..=8 => 1,
        9..=MAX_COMPARED => 2,
        _ => return None,
    };
    let mut nearest = None;
    let mut least_distance = max_distance + 1;
    for candidate in candidates {
        let folded = fold(candidate.as_ref());
        // Comparing is quadratic, so a name of quite another length is passed over.
        if folded.len().abs_diff(typed.len()) > max_distance * MAX_BYTES_PER_CHAR {
            continue;
        }
        let distance = strsim::osa_distance(&typed, &folded);
        if distance < least_distance {
            least_distance = distance;
            nearest = Some(candidate);
        }
    }
    nearest
}

/// A name without its case and separators.
fn fold(name: &str) -> String {
    name.to_lowercase().replace(['_', '-', '.', ' '], "")
}

/// A command line that a POSIX shell reads back as these words.
pub fn shell_line(words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let quoted: Vec<String> = words.into_iter().map(|word| shell_word(word.as_ref())).collect();
    quoted.join(" ")
}

fn shell_word(word: &str) -> String {
    let is_plain = !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "_-./:=@,+%".contains(c));
    if is_plain { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

/// An error with its causes, each said once.
pub fn error_chain(error: &(dyn std::error::Error + 'static)) -> String {
    let mut parts: Vec<String> =
        std::iter::successors(Some(error), |error| error.source()).map(ToString::to_string).collect();
    parts.dedup();
    parts.join(": ")
}

/// The words of a name such as `issue_id` or `issueId`, in lower case.
pub fn name_parts(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut is_after_lower = false;
    for c in name.chars() {
        if c.is_uppercase() && is_after_lower {
            spaced.push(' ');
        }
        is_after_lower = c.is_lowercase() || c.is_numeric();
        spaced.push(if c.is_alphanumeric() { c.to_ascii_lowercase() } else { ' ' });
    }
    spaced.split_whitespace().map(String::from).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn near_misses_are_typos_and_not_other_words() {
        let names = ["dry_run", "timezone", "id", "path"];
        assert_eq!(near_miss("dryrun", names), Some("dry_run"));
        assert_eq!(near_miss("timezon", names), Some("timezone"));
        assert_eq!(near_miss("paht", names), Some("path"));
        assert_eq!(near_miss("ID", names), Some("id"));
        assert_eq!(near_miss("ip", names), None);
        assert_eq!(near_miss("timeout", names), None);
    }

    #[test]
    fn a_preview_never_ends_in_half_a_secret() {
        secret::learn("preview-unit-secret");
        assert_eq!(preview("key:\n preview-unit-secret and more", 12), "key: *** and…");
    }

    #[test]
    fn a_shell_line_splits_back_into_its_words() {
        let words = ["a=b", "it's", "$(x)", "", "~", "a b", "*", "!x"];
        assert_eq!(shell_words::split(&shell_line(words)).unwrap(), words);
        assert_eq!(shell_line(["a=b", "$(x)"]), "a=b '$(x)'");
    }
}
