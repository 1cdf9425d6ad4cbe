//! JSON kept as the text that it arrived in.
//!
//! A tree would round large numbers, refuse half a surrogate pair and take many times the
//! memory. One pass checks and indexes the text; these views then read it in place.
//!
//! Of duplicate keys the last wins. The others stay in the text, and only [`Json::members_as_written`] shows them.

mod decimal;
mod index;
mod keys;
mod object;
mod rewrite;
mod scan;
mod string;
mod token;
mod view;
mod write;

use std::{fmt, sync::Arc};

use bytestring::ByteString;
use serde::{Serialize, Serializer, de::IgnoredAny};

pub use decimal::Decimal;
use index::Index;
pub use object::{Object, array};
pub use scan::Nesting;
pub use view::{Elements, Json, Kind, Members, OptionalPlace};
pub use write::{Writer, indented};

/// The deepest nesting that is read. It also bounds every recursive walk over a value.
pub const MAX_DEPTH: usize = 256;

/// Why a text was not accepted.
#[derive(Debug)]
pub enum JsonError {
    Syntax(serde_json::Error),
    TooDeep,
    TooLong,
}

impl fmt::Display for JsonError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Syntax(error) => error.fmt(f),
            Self::TooDeep => write!(f, "it is nested deeper than the limit of {MAX_DEPTH} levels"),
            Self::TooLong => f.write_str("it is longer than the limit of 4 GiB"),
        }
    }
}

struct Document {
    text: ByteString,
    index: Index,
}

/// Where a value lies in its document. `span` is the first span at or after `start`.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    start: u32,
    end: u32,
    span: u32,
}

/// An owned JSON value. Cloning it, or taking a part of it, shares the text.
#[derive(Clone)]
pub struct JsonBuf {
    document: Arc<Document>,
    place: Place,
}

impl JsonBuf {
    pub fn parse(text: impl Into<ByteString>) -> Result<Self, JsonError> {
        let text = text.into();
        u32::try_from(text.len()).map_err(|_| JsonError::TooLong)?;
        let Some(index) = Index::of(&text) else {
            // serde_json says what is wrong and where. It has no limit on the nesting of what it ignores.
            return Err(
                serde_json::from_str::<IgnoredAny>(&text).map_or_else(JsonError::Syntax, |_| JsonError::TooDeep)
            );
        };
        let place = Place {
            start: (text.len() - text.trim_ascii_start().len()) as u32,
            end: text.trim_ascii_end().len() as u32,
            span: 0,
        };
        Ok(Self { document: Arc::new(Document { text, index }), place })
    }

    /// The JSON form of a small value of our own making.
    pub fn of(value: &(impl Serialize + ?Sized)) -> Self {
        Self::parse(to_text(value)).expect("our own values are shallow, valid JSON")
    }

    pub fn view(&self) -> Json<'_> {
        Json { document: &self.document, place: self.place }
    }

    /// A value whose place was taken from this one or from a part of it.
    pub fn part(&self, place: Place) -> Json<'_> {
        Json { document: &self.document, place }
    }

    /// False if the whole text that it was parsed from has no CR or LF.
    pub fn may_span_lines(&self) -> bool {
        self.document.index.has_line_breaks
    }

    /// False if the whole text that it was parsed from has no escape from `\uD800` to `\uDFFF`.
    pub fn may_have_surrogates(&self) -> bool {
        self.document.index.has_surrogate_escapes
    }

    pub fn get(&self, key: &str) -> Option<Json<'_>> {
        self.view().get(key)
    }
}

impl fmt::Debug for JsonBuf {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.view().fmt(f)
    }
}

impl Serialize for JsonBuf {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.view().serialize(serializer)
    }
}

/// Compact JSON text for a value of our own making.
pub fn to_text(value: &(impl Serialize + ?Sized)) -> String {
    serde_json::to_string(value).expect("our own values have only string keys")
}

#[cfg(test)]
pub(crate) mod tests;
