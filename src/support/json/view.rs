//! Reading a JSON value in place.

use std::{borrow::Cow, fmt, sync::Arc};

use bytestring::ByteString;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Visitor, ser::Error};
use serde_json::{Value, value::RawValue};

use super::{Document, JsonBuf, Place, index};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Null,
    Boolean,
    Number,
    String,
    Array,
    Object,
}

impl Kind {
    /// The kind as a phrase: "an object".
    pub fn phrase(self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Boolean => "a boolean",
            Self::Number => "a number",
            Self::String => "a string",
            Self::Array => "an array",
            Self::Object => "an object",
        }
    }
}

/// A borrowed JSON value. Asking for what it is not gives `None` or nothing, never a panic.
#[derive(Clone, Copy)]
pub struct Json<'a> {
    pub(super) document: &'a Arc<Document>,
    pub(super) place: Place,
}

impl<'a> Json<'a> {
    /// The exact text of the value.
    #[inline]
    pub fn text(self) -> &'a str {
        &self.document.text[self.place.start as usize..self.place.end as usize]
    }

    #[inline]
    pub fn kind(self) -> Kind {
        match self.document.text.as_bytes()[self.place.start as usize] {
            b'n' => Kind::Null,
            b't' | b'f' => Kind::Boolean,
            b'"' => Kind::String,
            b'[' => Kind::Array,
            b'{' => Kind::Object,
            _ => Kind::Number,
        }
    }

    pub fn is(self, kind: Kind) -> bool {
        self.kind() == kind
    }

    pub fn to_buf(self) -> JsonBuf {
        JsonBuf { document: self.document.clone(), place: self.place }
    }

    /// A member, even a null one.
    pub fn member(self, key: &str) -> Option<Json<'a>> {
        let mut members = self.members();
        std::iter::from_fn(|| members.next_raw()).find(|(name, _)| name.spells(key)).map(|(_, value)| value)
    }

    /// Whether this key is that text. An escape makes a key longer, so most are told apart without decoding.
    #[inline]
    fn spells(self, key: &str) -> bool {
        let written = &self.document.text.as_bytes()[self.place.start as usize + 1..self.place.end as usize - 1];
        match written.len() >= key.len() && written.contains(&b'\\') {
            true => self.as_str().is_some_and(|name| name == key),
            false => written == key.as_bytes(),
        }
    }

    /// Where the value is, for [`JsonBuf::part`] to find it again at no cost.
    pub fn place(self) -> Place {
        self.place
    }

    /// A member. Null counts as absent, which is what serializers that write it mean.
    pub fn get(self, key: &str) -> Option<Json<'a>> {
        self.member(key).filter(|value| !value.is(Kind::Null))
    }

    pub fn at(self, path: &[&str]) -> Option<Json<'a>> {
        path.iter().try_fold(self, |value, key| value.get(key))
    }

    pub fn get_str(self, key: &str) -> Option<Cow<'a, str>> {
        self.get(key)?.as_str()
    }

    /// Whether the member is `true`.
    pub fn flag(self, key: &str) -> bool {
        self.get(key).and_then(Json::as_bool) == Some(true)
    }

    /// The elements of a member that is an array.
    pub fn items(self, key: &str) -> impl Iterator<Item = Json<'a>> + use<'a> {
        self.get(key).into_iter().flat_map(Json::elements)
    }

    /// The members of a member that is an object.
    pub fn entries(self, key: &str) -> impl Iterator<Item = (Cow<'a, str>, Json<'a>)> + use<'a> {
        self.get(key).into_iter().flat_map(Json::members)
    }

    pub fn members(self) -> Members<'a> {
        Members(self.children(Kind::Object))
    }

    pub fn elements(self) -> Elements<'a> {
        self.children(Kind::Array)
    }

    fn children(self, kind: Kind) -> Elements<'a> {
        let Place { start, end, span } = self.place;
        let has_span = self.document.spans.get(span as usize).is_some_and(|own| own.start == start);
        let start = if self.is(kind) { start + 1 } else { end };
        let rest = Place { start, end: end - 1, span: span + u32::from(has_span) };
        Elements { document: self.document, rest }
    }

    pub fn as_bool(self) -> Option<bool> {
        self.text().parse().ok()
    }

    pub fn as_f64(self) -> Option<f64> {
        self.text().parse().ok()
    }

    /// The value of a whole number, also one written as `7.0`.
    pub fn as_i64(self) -> Option<i64> {
        let whole = |number: &f64| number.fract() == 0.0 && number.abs() < 2f64.powi(53);
        self.text().parse().ok().or_else(|| self.as_f64().filter(whole).map(|number| number as i64))
    }

    pub fn is_integer(self) -> bool {
        self.is(Kind::Number)
            && (!self.text().contains(['.', 'e', 'E']) || self.as_f64().is_some_and(|number| number.fract() == 0.0))
    }

    /// The decoded string. Half a surrogate pair becomes U+FFFD.
    #[inline]
    pub fn as_str(self) -> Option<Cow<'a, str>> {
        let inner = self.text().strip_prefix('"')?.strip_suffix('"')?;
        if inner.as_bytes().contains(&b'\\') {
            self.with_str(str::to_owned).map(Cow::Owned)
        } else {
            Some(Cow::Borrowed(inner))
        }
    }

    /// Lends the decoded string, which saves a copy of a large one.
    pub fn with_str<T>(self, read: impl FnOnce(&str) -> T) -> Option<T> {
        let mut text = serde_json::Deserializer::from_str(self.text());
        self.is(Kind::String).then(|| text.deserialize_bytes(Wtf8(read)).ok())?
    }

    /// A string's content, or any other value's JSON text.
    pub fn plain(self) -> Cow<'a, str> {
        self.as_str().unwrap_or_else(|| self.one_line())
    }

    /// The text, with the white space between tokens removed if it spans lines.
    pub fn one_line(self) -> Cow<'a, str> {
        let text = self.text();
        if memchr::memchr2(b'\n', b'\r', text.as_bytes()).is_none() {
            return Cow::Borrowed(text);
        }
        let mut line = String::with_capacity(text.len());
        let mut at = 0;
        while let Some(&byte) = text.as_bytes().get(at) {
            let end = if byte == b'"' { index::string_end(text.as_bytes(), at) } else { at + 1 };
            if !byte.is_ascii_whitespace() {
                line.push_str(&text[at..end]);
            }
            at = end;
        }
        Cow::Owned(line)
    }

    pub(super) fn shared_line(self) -> ByteString {
        match self.one_line() {
            Cow::Borrowed(text) => self.document.text.slice_ref(text),
            Cow::Owned(text) => text.into(),
        }
    }

    /// Builds a tree, for libraries that need one. Large numbers are rounded.
    pub fn to_value(self) -> Value {
        match self.kind() {
            Kind::Object => self.members().map(|(key, value)| (key, value.to_value())).collect(),
            Kind::Array => self.elements().map(Json::to_value).collect(),
            Kind::String => self.plain().into(),
            _ => serde_json::from_str(self.text())
                .unwrap_or_else(|_| self.as_f64().map(|huge| huge.clamp(f64::MIN, f64::MAX)).into()),
        }
    }

    /// A text that is the same for values that differ only in key order and spelling.
    pub fn canonical(self) -> String {
        match self.kind() {
            Kind::Object => {
                let member = |(key, value): (Cow<str>, Json)| format!("{}:{}", super::to_text(&key), value.canonical());
                let mut members: Vec<String> = self.members().map(member).collect();
                members.sort_unstable();
                format!("{{{}}}", members.join(","))
            }
            Kind::Array => super::array(self.elements().map(Json::canonical)),
            Kind::String => super::to_text(&self.plain()),
            _ => self.as_i64().map_or_else(|| self.text().to_owned(), |whole| whole.to_string()),
        }
    }
}

impl fmt::Debug for Json<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.text())
    }
}

impl Serialize for Json<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let line = self.one_line();
        let mut text = serde_json::Deserializer::from_str(&line);
        <&RawValue>::deserialize(&mut text).map_err(S::Error::custom)?.serialize(serializer)
    }
}

/// serde_json decodes a lone surrogate only when asked for bytes, which it then gives as WTF-8.
struct Wtf8<F>(F);

impl<T, F: FnOnce(&str) -> T> Visitor<'_> for Wtf8<F> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<T, E> {
        if let Ok(text) = str::from_utf8(bytes) {
            return Ok(self.0(text));
        }
        // A surrogate is three bad bytes, of which only the first is 0xED.
        let pieces = bytes
            .utf8_chunks()
            .flat_map(|chunk| [chunk.valid(), if chunk.invalid().starts_with(&[0xED]) { "\u{FFFD}" } else { "" }]);
        Ok(self.0(&pieces.collect::<String>()))
    }
}

#[derive(Clone)]
pub struct Elements<'a> {
    document: &'a Arc<Document>,
    rest: Place,
}

impl<'a> Iterator for Elements<'a> {
    type Item = Json<'a>;

    #[inline]
    fn next(&mut self) -> Option<Json<'a>> {
        let text = self.document.text.as_bytes();
        let Place { mut start, end: limit, span } = self.rest;
        while start < limit && matches!(text[start as usize], b',' | b':' | ..=b' ') {
            start += 1;
        }
        if start >= limit {
            return None;
        }
        let (end, next) = match self.document.spans.get(span as usize) {
            Some(known) if known.start == start => (known.end, known.next),
            _ => (index::value_end(text, start as usize) as u32, span),
        };
        self.rest = Place { start: end, end: limit, span: next };
        Some(Json { document: self.document, place: Place { start, end, span } })
    }
}

#[derive(Clone)]
pub struct Members<'a>(Elements<'a>);

impl<'a> Members<'a> {
    /// The next member, with its key as it was written.
    #[inline]
    pub fn next_raw(&mut self) -> Option<(Json<'a>, Json<'a>)> {
        Some((self.0.next()?, self.0.next()?))
    }
}

impl<'a> Iterator for Members<'a> {
    type Item = (Cow<'a, str>, Json<'a>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let (key, value) = self.next_raw()?;
        Some((key.as_str()?, value))
    }
}
