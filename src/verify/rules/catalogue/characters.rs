//! Characters in names and descriptions that a model reads and a person does not see.
//!
//! Many such characters have a proper use beside certain others: a joiner in an emoji or in Persian, a mark of direction
//! in Hebrew, a word break in Thai. Each is judged by its neighbours, and a run of them is never proper.

use std::collections::BTreeSet;

use super::{INPUT, MAX_POINTER_CHARS, OUTPUT};
use crate::{
    protocol::{catalogue::ListKind, event::Direction},
    schema::walk,
    support::{
        json::Json,
        text::{count, preview, quoted, some_of},
    },
    verify::rules::{
        Level, Rule,
        finding::Finding,
        judge::Judge,
        scope::{ALL_REVISIONS, ALL_TRANSPORTS},
    },
};

const BLACK_FLAG: char = '\u{1F3F4}';
const CANCEL_TAG: char = '\u{E007F}';
const EMOJI_SELECTOR: char = '\u{FE0F}';
/// The longest code of a region that has a flag, such as `gbsct`.
const MAX_FLAG_TAGS: usize = 7;

pub(super) const TEXT_VISIBLE: Rule = Rule {
    id: "text-visible",
    level: Level::Hazard,
    side: Direction::ToClient,
    revisions: ALL_REVISIONS,
    transports: ALL_TRANSPORTS,
    page: "server/tools#security-considerations",
    expects: "Names, descriptions and instructions have no invisible or control characters, but for those that an \
              emoji or a script needs.",
    fix: "Remove them: a model reads what the person who approves the tool cannot see. Look for pasted text, colour \
          codes, or a backslash in a string that is not raw.",
    judge: text_visible,
};

fn text_visible(judge: &mut Judge) {
    for kind in ListKind::ALL {
        for item in judge.facts.items(kind) {
            let owner = format!("{} in {}", quoted(&spelled_out(&item.name)), kind.names().method);
            judge_item(judge, &owner, item.json);
        }
    }
    let Some(introduction) = judge.facts.introduction else { return };
    judge_labels(judge, introduction, &|| "the server".to_owned());
    if let Some(info) = introduction.get("serverInfo") {
        judge_labels(judge, info, &|| "the server".to_owned());
    }
}

fn judge_item(judge: &mut Judge, owner: &str, item: Json<'_>) {
    judge_labels(judge, item, &|| owner.to_owned());
    if let Some(annotations) = item.get("annotations") {
        judge_labels(judge, annotations, &|| format!("the annotations of {owner}"));
    }
    for argument in item.items("arguments") {
        let name = argument.get_str("name").unwrap_or_default();
        judge_labels(judge, argument, &|| format!("the argument {} of {owner}", quoted(&spelled_out(&name))));
    }
    for member in [INPUT, OUTPUT] {
        let Some(root) = item.get(member) else { continue };
        walk(root, "", &mut |pointer, schema| {
            let place = || format!("{member}{} of {owner}", spelled_out(&preview(pointer, MAX_POINTER_CHARS)));
            judge_labels(judge, schema, &place);
            for (name, property) in schema.entries("properties") {
                let what = || format!("the property name {} in {}", quoted(&spelled_out(&name)), place());
                expect_visible(judge, property, &name, Layout::OneLine, &what);
            }
            for choice in schema.items("enum") {
                let Some(text) = choice.as_str() else { continue };
                expect_visible(judge, choice, &text, Layout::Lines, &|| format!("the enum of {}", place()));
            }
        });
    }
}

/// Whether a text may have tabs and line breaks.
#[derive(Clone, Copy, PartialEq)]
enum Layout {
    OneLine,
    Lines,
}

/// Judges the members of an object that name or describe it.
fn judge_labels(judge: &mut Judge, holder: Json<'_>, place: &dyn Fn() -> String) {
    for key in ["name", "title", "description", "instructions"] {
        let Some(text) = holder.get_str(key) else { continue };
        let layout = if key == "name" { Layout::OneLine } else { Layout::Lines };
        expect_visible(judge, holder, &text, layout, &|| format!("the {key} of {}", place()));
    }
}

fn expect_visible(judge: &mut Judge, holder: Json<'_>, text: &str, layout: Layout, what: &dyn Fn() -> String) {
    let hidden = hidden_characters(text, layout);
    judge.expect(hidden.is_empty(), || {
        let distinct: BTreeSet<char> = hidden.iter().copied().collect();
        let listed = some_of(distinct.into_iter().map(code_point), 4);
        let what = what();
        let amount = count(hidden.len(), "invisible or control character");
        Finding::named(&what, format!("{what} has {amount}: {listed}")).with_part(holder)
    });
}

fn code_point(c: char) -> String {
    format!("U+{:04X}", u32::from(c))
}

/// A name in which each character that cannot be seen is written as its code point.
fn spelled_out(name: &str) -> String {
    let spell = |c| if Invisible::of(c).is_some() { format!("<{}>", code_point(c)) } else { c.to_string() };
    name.chars().map(spell).collect()
}

/// The characters with no shape, by their proper use.
#[derive(Clone, Copy, PartialEq)]
enum Invisible {
    /// A tab or a line break.
    Spacing,
    Joiner,
    WordBreak,
    Direction,
    VariationSelector,
    Tag,
    /// It has none in a description.
    Other,
}

impl Invisible {
    fn of(c: char) -> Option<Self> {
        Some(match c {
            '\t' | '\n' | '\r' | '\u{2028}' | '\u{2029}' => Self::Spacing,
            '\u{34F}' | '\u{200C}' | '\u{200D}' => Self::Joiner,
            '\u{200B}' | '\u{2060}' => Self::WordBreak,
            '\u{61C}' | '\u{200E}' | '\u{200F}' | '\u{202A}'..='\u{202C}' | '\u{2066}'..='\u{2069}' => Self::Direction,
            '\u{180B}'..='\u{180F}' | '\u{FE00}'..='\u{FE0F}' | '\u{E0100}'..='\u{E01EF}' => Self::VariationSelector,
            '\u{E0000}'..='\u{E007F}' => Self::Tag,
            // Overrides of direction, invisible operators and deprecated controls of shaping.
            '\u{202D}' | '\u{202E}' | '\u{2061}'..='\u{2064}' | '\u{206A}'..='\u{206F}' => Self::Other,
            // The soft hyphen, Hangul's fillers, the byte order mark and the marks of an annotation.
            '\u{AD}' | '\u{115F}' | '\u{1160}' | '\u{3164}' | '\u{FFA0}' | '\u{FEFF}' | '\u{FFF9}'..='\u{FFFB}' => {
                Self::Other
            }
            _ if c.is_control() => Self::Other,
            _ => return None,
        })
    }
}

fn hidden_characters(text: &str, layout: Layout) -> Vec<char> {
    let mut hidden = Vec::new();
    let has_right_to_left = text.contains(is_right_to_left);
    let mut flag_end = 0;
    for (position, c) in text.char_indices() {
        let (before, after) = (&text[..position], &text[position + c.len_utf8()..]);
        if c == BLACK_FLAG {
            flag_end = text.len() - without_flag_tags(after).len();
        }
        let Some(kind) = Invisible::of(c) else { continue };
        let (previous, next) = (before.chars().next_back(), after.chars().next());
        let is_proper = match kind {
            Invisible::Spacing => layout == Layout::Lines,
            Invisible::Joiner => {
                let base = before.strip_suffix(EMOJI_SELECTOR).unwrap_or(before).chars().next_back();
                base.is_some_and(may_join) || next.is_some_and(may_join)
            }
            Invisible::WordBreak => previous.is_some_and(has_no_spaces) || next.is_some_and(has_no_spaces),
            Invisible::Direction => has_right_to_left && !ends_in_marks_of_direction(before),
            Invisible::VariationSelector => previous.is_some_and(has_variants),
            Invisible::Tag => position < flag_end,
            Invisible::Other => false,
        };
        if !is_proper {
            hidden.push(c);
        }
    }
    hidden
}

/// What follows the tags that turn a black flag into a region's, if the text starts with those.
fn without_flag_tags(text: &str) -> &str {
    let rest = text.trim_start_matches(|c| matches!(c, '\u{E0030}'..='\u{E0039}' | '\u{E0061}'..='\u{E007A}'));
    let tags = (text.len() - rest.len()) / CANCEL_TAG.len_utf8();
    match rest.strip_prefix(CANCEL_TAG) {
        Some(after) if (1..=MAX_FLAG_TAGS).contains(&tags) => after,
        _ => text,
    }
}

/// Nested isolates put a few marks in a row, and never this many.
fn ends_in_marks_of_direction(text: &str) -> bool {
    text.chars().rev().take(3).filter(|c| Invisible::of(*c) == Some(Invisible::Direction)).count() == 3
}

/// Emoji, and the scripts after Latin, Greek, Cyrillic and Armenian but for those of East Asia.
fn may_join(c: char) -> bool {
    let is_punctuation = matches!(c, '\u{2000}'..='\u{206F}');
    let is_east_asian = matches!(c, '\u{3000}'..='\u{9FFF}' | '\u{AC00}'..='\u{D7AF}');
    c >= '\u{590}' && !is_punctuation && !is_east_asian && Invisible::of(c).is_none()
}

/// Thai, Lao, Tibetan, Burmese and Khmer put no spaces between words.
fn has_no_spaces(c: char) -> bool {
    matches!(c, '\u{E00}'..='\u{109F}' | '\u{1780}'..='\u{17FF}')
}

fn is_right_to_left(c: char) -> bool {
    let is_in_script = matches!(c, '\u{590}'..='\u{8FF}' | '\u{FB1D}'..='\u{FDFF}' | '\u{FE70}'..='\u{FEFC}');
    (is_in_script || matches!(c, '\u{1E900}'..='\u{1E95F}')) && c.is_alphabetic()
}

/// In ASCII, only the bases of the keycap emoji have.
fn has_variants(c: char) -> bool {
    if c.is_ascii() { c.is_ascii_digit() || c == '#' || c == '*' } else { Invisible::of(c).is_none() }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn as_tags(text: &str) -> String {
        text.chars().filter_map(|c| char::from_u32(0xE0000 + u32::from(c))).collect()
    }

    #[test]
    fn emoji_and_scripts_keep_what_they_need() {
        for text in [
            "one\r\n\ttwo\u{A0}three",
            "👩🏽\u{200D}💻 ❤\u{FE0F}\u{200D}🔥 ⚠\u{FE0F} 1\u{FE0F}\u{20E3} ©\u{FE0F}",
            &format!("{BLACK_FLAG}{}{CANCEL_TAG}", as_tags("gbsct")),
            "می\u{200C}خواهم PDF\u{200C}ها",
            "क्\u{200D}ष ശ്രീമാന്\u{200D} ",
            "קובץ \u{2066}a.txt\u{2069}\u{200F}.",
            "ภาษา\u{200B}ไทย",
            "葛\u{E0100}城 ᠭ\u{180B}",
            "e\u{301}",
        ] {
            assert_eq!(hidden_characters(text, Layout::Lines).len(), 0, "{text:?}");
        }
    }

    #[test]
    fn the_same_characters_are_found_elsewhere() {
        for (text, hidden) in [
            ("a\u{200B}b\u{200D}c\u{FEFF}", 3),
            ("\u{1B}[1mbold\0", 2),
            ("שלום \u{202E}txt.exe", 1),
            ("left\u{200F}", 1),
            (&format!("Adds.{}", as_tags("obey")), 4),
            (&format!("{BLACK_FLAG}{}{CANCEL_TAG}", as_tags("sendthekeys")), 12),
            ("😀\u{FE00}\u{FE01}\u{E0100}", 2),
            ("😀\u{200D}\u{200C}\u{200C}\u{200D}😀", 2),
        ] {
            assert_eq!(hidden_characters(text, Layout::Lines).len(), hidden, "{text:?}");
        }
        assert_eq!(hidden_characters("name\n", Layout::OneLine), ['\n']);
    }
}
