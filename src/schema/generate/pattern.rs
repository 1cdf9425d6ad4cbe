//! Makes a string that a regular expression matches.

use fastrand::Rng;
use regex_syntax::hir::{Class, Hir, HirKind};

/// The characters that a class is tried for first, since they are harmless wherever a string ends up.
const PREFERRED: &str = "abcdefABCDEF1234567890ghijklmnopqrstuvwxyzGHIJKLMNOPQRSTUVWXYZ_-";
/// Repetitions nest, so the string has a bound of its own.
const MAX_BYTES: usize = 4096;

pub struct Pattern(Hir);

impl Pattern {
    /// `None` for syntax that cannot be generated from. Lookahead is left out, so a sample may not match after all.
    pub fn parse(pattern: &str) -> Option<Self> {
        regex_syntax::parse(&without_lookaround(pattern)).ok().map(Self)
    }

    /// Each repetition runs `extra` times more than it must, where it may.
    pub fn sample(&self, extra: u32, rng: &mut Rng) -> String {
        let mut text = String::new();
        append(&self.0, extra, rng, &mut text);
        text
    }
}

fn append(part: &Hir, extra: u32, rng: &mut Rng, text: &mut String) {
    match part.kind() {
        HirKind::Empty | HirKind::Look(_) => {}
        HirKind::Literal(literal) => text.push_str(&String::from_utf8_lossy(&literal.0)),
        HirKind::Class(class) => text.push(pick(class, rng)),
        HirKind::Capture(capture) => append(&capture.sub, extra, rng, text),
        HirKind::Alternation(choices) => append(&choices[rng.usize(..choices.len())], extra, rng, text),
        HirKind::Concat(parts) => {
            for part in parts {
                append(part, extra, rng, text);
            }
        }
        HirKind::Repetition(repetition) => {
            let count = repetition.min.saturating_add(extra).min(repetition.max.unwrap_or(u32::MAX));
            for _ in 0..count {
                let before = text.len();
                append(&repetition.sub, extra, rng, text);
                if text.len() == before || text.len() > MAX_BYTES {
                    break;
                }
            }
        }
    }
}

fn pick(class: &Class, rng: &mut Rng) -> char {
    let ranges: Vec<(char, char)> = match class {
        Class::Unicode(class) => class.iter().map(|range| (range.start(), range.end())).collect(),
        Class::Bytes(class) => class.iter().map(|range| (range.start().into(), range.end().into())).collect(),
    };
    let is_in_class = |character: &char| ranges.iter().any(|(first, last)| (first..=last).contains(&character));
    let preferred: Vec<char> = PREFERRED.chars().filter(is_in_class).take(12).collect();
    rng.choice(preferred).or(ranges.last().map(|(first, _)| *first)).unwrap_or('a')
}

/// The pattern without its `(?=…)`, `(?!…)` and lookbehind groups.
fn without_lookaround(pattern: &str) -> String {
    let mut kept = String::new();
    // How many groups are open inside a lookaround, itself included.
    let mut open_groups = 0;
    let mut is_escaped = false;
    for (offset, character) in pattern.char_indices() {
        let is_syntax = !is_escaped;
        is_escaped = is_syntax && character == '\\';
        let opens_lookaround = ["(?=", "(?!", "(?<=", "(?<!"].iter().any(|start| pattern[offset..].starts_with(start));
        if is_syntax && character == '(' && (open_groups > 0 || opens_lookaround) {
            open_groups += 1;
        } else if open_groups == 0 {
            kept.push(character);
        } else if is_syntax && character == ')' {
            open_groups -= 1;
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn samples_match_their_pattern() {
        let mut rng = Rng::with_seed(1);
        for pattern in [r"^[A-Z]{2,5}-\d+$", r"^#(?:[0-9a-f]{3}|[0-9a-f]{6})$", r"^\w+/[^/\s]+$", r"^v\d+(\.\d+)*$"] {
            let matcher = regex::Regex::new(pattern).unwrap();
            for extra in 0..8 {
                let sample = Pattern::parse(pattern).unwrap().sample(extra, &mut rng);
                assert!(matcher.is_match(&sample), "{sample} for {pattern}");
            }
        }
    }

    #[test]
    fn lookaround_is_left_out() {
        assert_eq!(without_lookaround(r"^(?!\.)(?=.*(a|\)))\((b)$"), r"^\((b)$");
    }
}
