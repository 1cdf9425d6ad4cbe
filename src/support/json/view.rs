//! Reading a JSON value in place.

use std::{borrow::Cow, fmt, sync::Arc};

use bytestring::ByteString;
use serde::{Deserialize, Serialize, Serializer, ser::Error};
use serde_json::{Value, value::RawValue};

use super::{Decimal, Document, JsonBuf, Place, index::Span, scan, string};

/// An `Option<Place>` in the size of a place, for what is kept by the million. No value ends at offset 0.
#[derive(Clone, Copy, Debug)]
pub struct OptionalPlace(Place);

impl OptionalPlace {
    pub fn of(value: Option<Json<'_>>) -> Self {
        Self(value.map_or(Place { start: 0, end: 0, span: 0 }, Json::place))
    }

    #[inline]
    pub fn get(self) -> Option<Place> {
        (self.0.end > 0).then_some(self.0)
    }
}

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

    #[inline]
    pub fn is(self, kind: Kind) -> bool {
        self.kind() == kind
    }

    pub fn to_buf(self) -> JsonBuf {
        JsonBuf { document: self.document.clone(), place: self.place }
    }

    /// A member, even a null one.
    pub fn member(self, key: &str) -> Option<Json<'a>> {
        if let Some(mut candidates) = self.document.index.keys.candidates(self.place.start, key) {
            return candidates.find_map(|start| self.members_from(start).next_value_if_named(key));
        }
        let mut members = self.members();
        while let Some((name, value)) = members.next_raw() {
            if name.is_key(key) {
                return Some(value);
            }
        }
        None
    }

    /// The members of this object from the key at that offset on.
    fn members_from(self, key_start: u32) -> Members<'a> {
        let span = self.document.index.spans.partition_point(|span| span.start < key_start) as u32;
        let rest = Place { start: key_start, end: self.place.end - 1, span };
        Members { keys_and_values: Elements { document: self.document, rest } }
    }

    /// Whether this key is that text.
    #[inline]
    fn is_key(self, name: &str) -> bool {
        let written = &self.document.text.as_bytes()[self.place.start as usize + 1..self.place.end as usize - 1];
        // An escape makes a key longer, so a shorter one needs no decoding.
        if self.document.index.keys.has_escapes && written.len() >= name.len() {
            return self.as_str().is_some_and(|decoded| decoded == name);
        }
        written == name.as_bytes()
    }

    /// The name that a key from [`Members::next_raw`] spells.
    #[inline]
    pub fn as_key(self) -> Cow<'a, str> {
        if self.document.index.keys.has_escapes {
            return self.plain();
        }
        Cow::Borrowed(&self.document.text[self.place.start as usize + 1..self.place.end as usize - 1])
    }

    /// Where the value is, for [`JsonBuf::part`] to find it again at no cost.
    pub fn place(self) -> Place {
        self.place
    }

    /// A member. Null counts as absent, which is what serializers that write it mean.
    pub fn get(self, key: &str) -> Option<Json<'a>> {
        self.member(key).filter(|value| !value.is(Kind::Null))
    }

    /// The value at the end of a path of keys. Null counts as absent.
    pub fn at(self, path: &[&str]) -> Option<Json<'a>> {
        let mut value = self;
        for key in path {
            value = value.get(key)?;
        }
        Some(value)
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
        self.get(key).map_or_else(|| self.no_children(), Json::elements)
    }

    /// The members of a member that is an object.
    pub fn entries(self, key: &str) -> impl Iterator<Item = (Cow<'a, str>, Json<'a>)> + use<'a> {
        self.get(key).map_or_else(|| Members { keys_and_values: self.no_children() }, Json::members)
    }

    /// The members of an object. Of those with one key, only the last is given.
    #[inline]
    pub fn members(self) -> Members<'a> {
        Members { keys_and_values: self.children(Kind::Object) }
    }

    /// Every key and value in the text of an object, even those that a later duplicate overrides. This is for code
    /// that shows or rewrites the text.
    pub fn members_as_written(self) -> impl Iterator<Item = (Json<'a>, Json<'a>)> + use<'a> {
        let mut members = self.members();
        std::iter::from_fn(move || members.next_as_written())
    }

    #[inline]
    pub fn elements(self) -> Elements<'a> {
        self.children(Kind::Array)
    }

    /// How many elements or members it has.
    #[inline]
    pub fn child_count(self) -> usize {
        match self.own_span() {
            Some(span) if self.is(Kind::Array) || self.document.index.keys.are_all_distinct() => span.children as usize,
            _ => self.count_children(),
        }
    }

    fn count_children(self) -> usize {
        let mut members = self.members();
        self.elements().count() + std::iter::from_fn(|| members.next_raw()).count()
    }

    #[inline]
    fn own_span(self) -> Option<&'a Span> {
        self.document.index.spans.get(self.place.span as usize).filter(|span| span.start == self.place.start)
    }

    /// The values between the brackets, if this is a container of that kind.
    #[inline]
    fn children(self, kind: Kind) -> Elements<'a> {
        if !self.is(kind) {
            return self.no_children();
        }
        let Place { start, end, span } = self.place;
        let has_span = self.own_span().is_some();
        let rest = Place { start: start + 1, end: end - 1, span: span + u32::from(has_span) };
        Elements { document: self.document, rest }
    }

    fn no_children(self) -> Elements<'a> {
        Elements { document: self.document, rest: Place { start: 0, end: 0, span: 0 } }
    }

    pub fn as_bool(self) -> Option<bool> {
        self.text().parse().ok()
    }

    pub fn as_f64(self) -> Option<f64> {
        self.text().parse().ok()
    }

    /// The exact value of a number.
    pub fn as_decimal(self) -> Option<Decimal> {
        if self.is(Kind::Number) { Some(Decimal::parse(self.text())) } else { None }
    }

    /// The value of a whole number, also one written as `7.0`.
    pub fn as_i64(self) -> Option<i64> {
        self.text().parse().ok().or_else(|| self.as_decimal()?.to_i64())
    }

    /// Whether this is a whole number, also one written as `7.0`.
    pub fn is_integer(self) -> bool {
        let is_written_whole = || !self.text().bytes().any(|byte| matches!(byte, b'.' | b'e' | b'E'));
        self.is(Kind::Number) && (is_written_whole() || Decimal::parse(self.text()).is_integer())
    }

    /// The decoded string. Half a surrogate pair becomes U+FFFD.
    #[inline]
    pub fn as_str(self) -> Option<Cow<'a, str>> {
        string::decode(self.text())
    }

    /// Lends the decoded string, which saves a copy of a large one.
    pub fn with_str<T>(self, read: impl FnOnce(&str) -> T) -> Option<T> {
        string::with_decoded(self.text(), read)
    }

    /// A string's content, or any other value's JSON text.
    pub fn plain(self) -> Cow<'a, str> {
        self.as_str().unwrap_or_else(|| self.one_line())
    }

    /// The text, with the white space between tokens removed if it spans lines.
    pub fn one_line(self) -> Cow<'a, str> {
        let text = self.text();
        if !self.document.index.has_line_breaks || memchr::memchr2(b'\n', b'\r', text.as_bytes()).is_none() {
            return Cow::Borrowed(text);
        }
        let mut line = String::with_capacity(text.len());
        let mut at = 0;
        while let Some(&byte) = text.as_bytes().get(at) {
            let end = if byte == b'"' { scan::string_end(text.as_bytes(), at) } else { at + 1 };
            if !byte.is_ascii_whitespace() {
                line.push_str(&text[at..end]);
            }
            at = end;
        }
        Cow::Owned(line)
    }

    /// As [`Self::one_line`], but sharing the document's text where it can.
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
            Kind::Null => Value::Null,
            Kind::Boolean => self.as_bool().into(),
            Kind::Number => match serde_json::from_str(self.text()) {
                Ok(number) => number,
                // serde_json refuses a number beyond the range of a double.
                Err(_) => self.as_f64().map(|huge| huge.clamp(f64::MIN, f64::MAX)).into(),
            },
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

#[derive(Clone)]
pub struct Elements<'a> {
    document: &'a Arc<Document>,
    /// The text that is still to be read.
    rest: Place,
}

impl<'a> Iterator for Elements<'a> {
    type Item = Json<'a>;

    #[inline]
    fn next(&mut self) -> Option<Json<'a>> {
        self.step()
    }
}

impl<'a> Elements<'a> {
    /// Inlined, so that a key and its value have a copy each, whose branches are predicted apart.
    #[inline(always)]
    fn step(&mut self) -> Option<Json<'a>> {
        let text = self.document.text.as_bytes();
        let Place { mut start, end: limit, span } = self.rest;
        while start < limit && matches!(text[start as usize], b',' | b':' | ..=b' ') {
            start += 1;
        }
        if start >= limit {
            return None;
        }
        let (end, next) = match self.document.index.spans.get(span as usize) {
            Some(known) if known.start == start => (known.end, known.next),
            _ => (scan::value_end(text, start as usize) as u32, span),
        };
        self.rest = Place { start: end, end: limit, span: next };
        Some(Json { document: self.document, place: Place { start, end, span } })
    }
}

#[derive(Clone)]
pub struct Members<'a> {
    keys_and_values: Elements<'a>,
}

impl<'a> Members<'a> {
    /// The next member, with its key not yet decoded.
    #[inline]
    pub fn next_raw(&mut self) -> Option<(Json<'a>, Json<'a>)> {
        loop {
            let (key, value) = self.next_as_written()?;
            if !key.document.index.keys.is_overridden(key.place.start) {
                return Some((key, value));
            }
        }
    }

    #[inline]
    fn next_as_written(&mut self) -> Option<(Json<'a>, Json<'a>)> {
        let key = self.keys_and_values.step()?;
        let value = self.keys_and_values.step()?;
        Some((key, value))
    }

    fn next_value_if_named(mut self, name: &str) -> Option<Json<'a>> {
        let (key, value) = self.next_as_written()?;
        key.is_key(name).then_some(value)
    }
}

impl<'a> Iterator for Members<'a> {
    type Item = (Cow<'a, str>, Json<'a>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let (key, value) = self.next_raw()?;
        Some((key.as_key(), value))
    }
}
