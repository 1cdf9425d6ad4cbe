//! A value written out again, with no tree in between.

use std::fmt;

use serde::{Serialize, Serializer};

use super::{Decimal, Json, Kind, string::decode_in_pieces, to_text};

/// Serializes as the tree of [`Json::to_value`] would, which takes many times the memory.
struct AsParsed<'a>(Json<'a>);

impl Serialize for AsParsed<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let json = self.0;
        match json.kind() {
            Kind::Object => serializer.collect_map(json.members().map(|(key, value)| (key, AsParsed(value)))),
            Kind::Array => serializer.collect_seq(json.elements().map(AsParsed)),
            Kind::String => serializer.collect_str(&fmt::from_fn(|f| write_content(json, f))),
            Kind::Null | Kind::Boolean | Kind::Number => json.to_value().serialize(serializer),
        }
    }
}

fn write_content(string: Json<'_>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let mut written = Ok(());
    decode_in_pieces(string.text(), |piece| written = written.and_then(|()| f.write_str(piece)));
    written
}

impl<'a> Json<'a> {
    /// The value as a program that has parsed it would write it. Large numbers are rounded.
    pub fn as_parsed(self) -> impl Serialize + use<'a> {
        AsParsed(self)
    }

    /// A text that is the same for equal values, whatever the order of their keys and the spelling of their strings
    /// and numbers.
    pub fn canonical(self) -> String {
        let mut text = String::with_capacity(self.text().len());
        self.push_canonical(&mut text);
        text
    }

    pub fn push_canonical(self, text: &mut String) {
        match self.kind() {
            Kind::Object => {
                let mut members: Vec<_> = self.members().map(|(key, value)| (to_text(&key), value)).collect();
                members.sort_unstable_by(|(first, _), (second, _)| first.cmp(second));
                text.push('{');
                for (position, (key, value)) in members.into_iter().enumerate() {
                    text.extend([if position == 0 { "" } else { "," }, &key, ":"]);
                    value.push_canonical(text);
                }
                text.push('}');
            }
            Kind::Array => {
                text.push('[');
                for (position, element) in self.elements().enumerate() {
                    text.push_str(if position == 0 { "" } else { "," });
                    element.push_canonical(text);
                }
                text.push(']');
            }
            Kind::String if self.text().contains('\\') => {
                text.push('"');
                decode_in_pieces(self.text(), |piece| {
                    let quoted = to_text(piece);
                    text.push_str(&quoted[1..quoted.len() - 1]);
                });
                text.push('"');
            }
            Kind::Number => text.push_str(&Decimal::parse(self.text()).to_string()),
            Kind::String | Kind::Null | Kind::Boolean => text.push_str(self.text()),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use crate::support::json::{
        JsonBuf,
        tests::{any_value, seeded},
        to_text,
    };

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_value_is_written_as_its_tree_is(value in any_value()) {
            let json = JsonBuf::parse(format!("{value:#}")).unwrap();
            prop_assert_eq!(to_text(&json.view().as_parsed()), json.view().to_value().to_string());
        }
    }
}
