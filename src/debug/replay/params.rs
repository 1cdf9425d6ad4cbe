//! Finds what was recorded for a request's params, where a masked value matches any.
//!
//! Params are compared by their key, which is canonical JSON. Recorded params with masked strings are also indexed by
//! what is left without those strings. A request is then looked up once for each way in which the recorded ones are
//! masked, and those ways are few, however many the calls are.

use std::collections::{BTreeMap, HashMap};

use indexmap::IndexMap;

use crate::{
    protocol::wire::Message,
    support::{
        fingerprint::Fingerprint,
        json::{Json, JsonBuf, Kind, Object, array, to_text},
        secret::{is_masked, matches_masked},
    },
};

/// The params as canonical JSON, without what differs between two runs of one conversation.
pub fn key_of(request: &Message) -> String {
    let Some(params) = request.params() else { return "{}".to_owned() };
    // It is written in place, since the arguments may be very large.
    let mut key = String::from("{");
    let is_initialize = request.method() == "initialize";
    for (name, value) in params.members().collect::<BTreeMap<_, _>>() {
        let counts = match &*name {
            // Every host describes itself in its own words.
            name if is_initialize => name == "protocolVersion",
            "_meta" => false,
            "arguments" => !is_null_or_empty(value),
            _ => true,
        };
        if counts {
            key.extend([if key.len() > 1 { "," } else { "" }, &to_text(&name), ":"]);
            value.push_canonical(&mut key);
        }
    }
    key + "}"
}

fn is_null_or_empty(arguments: Json<'_>) -> bool {
    arguments.is(Kind::Null) || (arguments.is(Kind::Object) && arguments.members().next().is_none())
}

/// A map from the key of recorded params to a value. It keeps no key but a masked one, since params may be large.
#[derive(Default)]
pub struct ByParams<T> {
    values: IndexMap<Fingerprint, T>,
    /// For each way of masking, the patterns by their unmasked rest.
    patterns: IndexMap<MaskedPlaces, HashMap<Fingerprint, Vec<Pattern>>>,
}

/// Recorded params that have masked strings.
struct Pattern {
    masked: Vec<JsonBuf>,
    /// Their place in `values`.
    index: usize,
}

impl<T: Default> ByParams<T> {
    pub fn get_or_insert(&mut self, key: &str) -> &mut T {
        let fingerprint = Fingerprint::of(key);
        if is_masked(key) && !self.values.contains_key(&fingerprint) {
            self.add_pattern(key, self.values.len());
        }
        self.values.entry(fingerprint).or_default()
    }

    fn add_pattern(&mut self, key: &str, index: usize) {
        let Ok(params) = JsonBuf::parse(key) else { return };
        let Some(places) = MaskedPlaces::find(params.view()) else { return };
        let mut masked = Vec::new();
        let rest = places.cut_out(params.view(), &mut masked);
        self.patterns
            .entry(places)
            .or_default()
            .entry(Fingerprint::of(rest))
            .or_default()
            .push(Pattern { masked, index });
    }

    /// The value for exactly this key, or else for the first masked one that matches it.
    pub fn find(&mut self, key: &str) -> Option<&mut T> {
        let index = self.values.get_index_of(&Fingerprint::of(key)).or_else(|| self.find_pattern(key))?;
        Some(&mut self.values[index])
    }

    fn find_pattern(&self, key: &str) -> Option<usize> {
        let params = JsonBuf::parse(key).ok()?;
        for (places, by_rest) in &self.patterns {
            let mut values = Vec::new();
            let rest = places.cut_out(params.view(), &mut values);
            let Some(candidates) = by_rest.get(&Fingerprint::of(rest)) else { continue };
            if let Some(pattern) = candidates.iter().find(|pattern| pattern.matches(&values)) {
                return Some(pattern.index);
            }
        }
        None
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.values.values()
    }
}

impl Pattern {
    fn matches(&self, values: &[JsonBuf]) -> bool {
        self.masked.iter().zip(values).all(|(masked, value)| matches_masked(masked.view(), value.view()))
    }
}

/// Where in a value the masked strings are.
#[derive(PartialEq, Eq, Hash)]
enum MaskedPlaces {
    Here,
    InMembers(BTreeMap<String, MaskedPlaces>),
    InElements(BTreeMap<usize, MaskedPlaces>),
}

impl MaskedPlaces {
    /// `None` if nothing in this canonical value is masked.
    fn find(value: Json<'_>) -> Option<Self> {
        match value.kind() {
            Kind::String if is_masked(value.text()) => Some(Self::Here),
            Kind::Object => {
                let masked = value.members().filter_map(|(key, member)| Some((key.into_owned(), Self::find(member)?)));
                let masked: BTreeMap<_, _> = masked.collect();
                if masked.is_empty() { None } else { Some(Self::InMembers(masked)) }
            }
            Kind::Array => {
                let masked = value.elements().enumerate().filter_map(|(at, element)| Some((at, Self::find(element)?)));
                let masked: BTreeMap<_, _> = masked.collect();
                if masked.is_empty() { None } else { Some(Self::InElements(masked)) }
            }
            _ => None,
        }
    }

    /// The text of a canonical value with null at each of these places. What was there is added to `cut`.
    fn cut_out(&self, value: Json<'_>, cut: &mut Vec<JsonBuf>) -> String {
        match (self, value.kind()) {
            (Self::Here, _) => {
                cut.push(value.to_buf());
                "null".to_owned()
            }
            (Self::InMembers(places), Kind::Object) => {
                let mut rest = Object::new();
                for (key, member) in value.members() {
                    rest = match places.get(&*key) {
                        Some(inner) => rest.text(&key, inner.cut_out(member, cut)),
                        None => rest.json(&key, member),
                    };
                }
                rest.to_text()
            }
            (Self::InElements(places), Kind::Array) => {
                let mut rest = Vec::new();
                for (at, element) in value.elements().enumerate() {
                    rest.push(match places.get(&at) {
                        Some(inner) => inner.cut_out(element, cut),
                        None => element.text().to_owned(),
                    });
                }
                array(rest)
            }
            _ => value.text().to_owned(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::support::json::tests::json;

    /// Which of the recorded params these ones find.
    fn found(recorded: &[&str], sent: &str) -> Option<usize> {
        let mut by_params = ByParams::default();
        for (index, params) in recorded.iter().enumerate() {
            *by_params.get_or_insert(&json(params).view().canonical()) = index;
        }
        by_params.find(&json(sent).view().canonical()).copied()
    }

    #[test]
    fn a_masked_value_matches_any_and_the_rest_must_agree() {
        let recorded = [r#"{"user":"ada","keys":[1,{"pin":"***"}]}"#, r#"{"user":"bob","keys":[1,{"pin":"***"}]}"#];
        for pin in [r#""secret""#, "1234", "null", r#"{"a":[]}"#] {
            assert_eq!(found(&recorded, &format!(r#"{{"keys":[1,{{"pin":{pin}}}],"user":"bob"}}"#)), Some(1), "{pin}");
        }
        for other in [
            r#"{"user":"eve","keys":[1,{"pin":"x"}]}"#,
            r#"{"user":"ada","keys":[2,{"pin":"x"}]}"#,
            r#"{"user":"ada","keys":[1,{}]}"#,
            r#"{"user":"ada","keys":[1,{"pin":"x"},3]}"#,
            r#"{"user":"ada","keys":null}"#,
        ] {
            assert_eq!(found(&recorded, other), None, "{other}");
        }
    }

    #[test]
    fn the_text_around_a_mask_must_agree() {
        let recorded =
            [r#"{"url":"db://u:***@one/?k=***"}"#, r#"{"url":"db://u:***@two/?k=***"}"#, r#"{"url":"ab***bc"}"#];
        assert_eq!(found(&recorded, r#"{"url":"db://u:p@ss@two/?k=1"}"#), Some(1));
        for other in [r#"{"url":"db://u:pass@three/?k=1"}"#, r#"{"url":"abc"}"#, r#"{"url":7}"#] {
            assert_eq!(found(&recorded, other), None, "{other}");
        }
    }

    #[test]
    fn an_exact_match_comes_before_a_masked_one() {
        assert_eq!(found(&[r#"{"a":"***"}"#, r#"{"a":"plain"}"#], r#"{"a":"plain"}"#), Some(1));
    }
}
