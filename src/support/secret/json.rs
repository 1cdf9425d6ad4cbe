//! Masks the string values of JSON, and leaves every other byte as it is.
//!
//! One pass reads the brackets and strings, and builds no tree. The keys on the way to a string say what it is for:
//! the protocol's own names and the schemas are [`Scope::Structural`], and all in a tool's arguments or results is
//! free. The pass accepts any text, so that a message with a syntax error is masked in the same way.

use serde::de::IgnoredAny;

use super::{
    class::Class,
    escapes::Escapes,
    known::MAX_OVERHEARD,
    names::{is_secret_name, is_unmistakable},
    places::{Pair, may_have_data, pairs, scheme_length},
    search::{Edit, Scope, Searcher, merged},
};

/// How deep JSON in a string of JSON is read as JSON. Below that it is text.
const MAX_EMBEDDING: usize = 3;
/// A longer value under a secret's name is masked there, and not searched for elsewhere.
const MAX_REMEMBERED_LENGTH: usize = 8 * 1024;

/// Whose words the keys are.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Zone {
    /// Those of MCP, of a model's API, or of a report of ours.
    Protocol,
    Schema,
    /// Those of a tool or a user, for which `name` and `id` mean nothing special.
    Data,
}

#[derive(Clone, Copy)]
struct Container<'a> {
    zone: Zone,
    is_object: bool,
    /// The key of the member that is being read. An array has the key that it stands under.
    key: &'a [u8],
}

pub struct JsonMask<'s> {
    searcher: &'s Searcher,
    /// Whether values are also masked under unmistakable names.
    masks_by_name: bool,
    /// The first values that were masked by their names.
    pub named: Vec<String>,
    embedding: usize,
}

impl<'s> JsonMask<'s> {
    pub fn of_known_secrets(searcher: &'s Searcher) -> Self {
        Self { searcher, masks_by_name: false, named: Vec::new(), embedding: 0 }
    }

    pub fn for_sharing(searcher: &'s Searcher) -> Self {
        Self { masks_by_name: true, ..Self::of_known_secrets(searcher) }
    }

    /// The edits that mask a text, in order and apart.
    pub fn edits(&mut self, text: &[u8]) -> Vec<Edit> {
        let may_hold_known = self.searcher.may_match(text);
        let mut edits = Vec::new();
        if !may_hold_known && !self.masks_by_name {
            return edits;
        }
        let zone = if self.embedding == 0 { Zone::Protocol } else { Zone::Data };
        let root = Container { zone, is_object: false, key: b"" };
        let mut current = root;
        let mut outer = Vec::new();
        let mut at = 0;
        while let Some(&byte) = text.get(at) {
            at += 1;
            match byte {
                b'{' | b'[' => {
                    let inner = current.child(byte == b'{', outer.last());
                    outer.push(current);
                    current = inner;
                }
                b'}' | b']' => current = outer.pop().unwrap_or(root),
                b'"' => {
                    let start = at;
                    let written = &text[start..closing_quote(text, start)];
                    at += written.len() + 1;
                    if text.get(at..).is_some_and(|rest| rest.trim_ascii_start().starts_with(b":")) {
                        current.key = written;
                    } else {
                        let found = self.string(written, current, may_hold_known);
                        edits.extend(found.into_iter().map(|edit| edit.shifted(start)));
                    }
                }
                _ => {}
            }
        }
        edits
    }

    /// The edits for the inside of one string value.
    fn string(&mut self, written: &[u8], container: Container<'_>, may_hold_known: bool) -> Vec<Edit> {
        let is_named = self.masks_by_name && container.zone != Zone::Schema && container.has_unmistakable_key();
        let may_be_json = container.zone != Zone::Schema && starts_like_json(written);
        let may_hold_named = self.masks_by_name && may_have_data(written) && container.scope() != Scope::Structural;
        if written.is_empty() || !(is_named || may_be_json || may_hold_known || may_hold_named) {
            return Vec::new();
        }
        let unescaped = Escapes::Backslash.decode(written);
        let decoded = unescaped.as_deref().unwrap_or(written);
        if is_named {
            self.remember(decoded);
            return vec![Edit::mask(0..written.len())];
        }
        let mut edits = if may_be_json && self.embedding < MAX_EMBEDDING && is_json(decoded) {
            self.embedded(decoded)
        } else {
            let mut edits = if may_hold_named { self.named_in_text(decoded) } else { Vec::new() };
            if self.searcher.may_match(decoded) {
                edits.extend(self.searcher.edits(decoded, container.scope()));
            }
            merged(edits)
        };
        if !edits.is_empty() {
            Escapes::Backslash.trace_back(written, &mut edits);
        }
        edits
    }

    /// A text may hold data without being JSON: after a status line, in a code block, or as Python prints it.
    fn named_in_text(&mut self, text: &[u8]) -> Vec<Edit> {
        let mut edits = Vec::new();
        for pair in pairs(text, |name| is_unmistakable(name.as_bytes())).into_iter().filter(Pair::is_data) {
            // The text may be documentation, whose example values are ordinary words.
            if Class::of(&text[pair.value.clone()]) == Class::Random {
                self.remember(&text[pair.value.clone()]);
            }
            edits.push(Edit::mask(pair.value));
        }
        edits
    }

    /// Many tools give their result as JSON in a text, and that must stay JSON too.
    pub fn embedded(&mut self, json: &[u8]) -> Vec<Edit> {
        self.embedding += 1;
        let edits = self.edits(json);
        self.embedding -= 1;
        edits
    }

    fn remember(&mut self, value: &[u8]) {
        let credential = &value[scheme_length(value)..];
        if self.named.len() < MAX_OVERHEARD && credential.len() <= MAX_REMEMBERED_LENGTH {
            self.named.push(String::from_utf8_lossy(credential).trim().to_owned());
        }
    }
}

impl Container<'_> {
    /// The object or array that opens as this one's current value.
    fn child(self, is_object: bool, parent: Option<&Self>) -> Self {
        let is_in_function = parent.is_some_and(|parent| parent.key == b"function");
        let zone = match self.key {
            _ if self.zone != Zone::Protocol => self.zone,
            b"inputSchema" | b"outputSchema" | b"requestedSchema" => Zone::Schema,
            b"parameters" if is_in_function => Zone::Schema,
            b"structuredContent" => Zone::Data,
            // A prompt's `arguments` and a result's `content` are lists in the protocol's own words.
            b"arguments" | b"data" | b"input" if is_object && self.is_object => Zone::Data,
            _ => Zone::Protocol,
        };
        Self { zone, is_object, key: if is_object { b"" } else { self.key } }
    }

    fn has_unmistakable_key(&self) -> bool {
        if !self.key.contains(&b'\\') {
            return is_unmistakable(self.key);
        }
        Escapes::Backslash.decode(self.key).is_some_and(|key| is_unmistakable(&key))
    }

    /// What the current value is for.
    fn scope(&self) -> Scope {
        let key = str::from_utf8(self.key).unwrap_or_default();
        let is_structural = match self.zone {
            Zone::Schema => true,
            Zone::Protocol => CURSOR_KEYS.contains(&key) || STRUCTURAL_KEYS.contains(&key),
            Zone::Data => CURSOR_KEYS.contains(&key),
        };
        if is_structural {
            Scope::Structural
        } else if key != "key" && is_secret_name(key) {
            Scope::Credential
        } else {
            Scope::Free
        }
    }
}

const CURSOR_KEYS: [&str; 8] = [
    "cursor",
    "nextCursor",
    "next_cursor",
    "pageToken",
    "page_token",
    "nextPageToken",
    "next_page_token",
    "progressToken",
];

#[rustfmt::skip]
const STRUCTURAL_KEYS: &[&str] = &[
    // JSON-RPC and MCP.
    "jsonrpc", "id", "method", "name", "title", "description", "type", "role", "audience", "level", "logger", "mode",
    "action", "status", "resultType", "stopReason", "mimeType", "blob", "uri", "uriTemplate", "version",
    "protocolVersion", "supportedVersions", "supported", "requested", "io.modelcontextprotocol/protocolVersion",
    "requestId", "requestState", "taskId", "elicitationId", "taskSupport", "cacheScope", "lastModified",
    // Chat completions.
    "model", "tool_call_id", "finish_reason",
    // Our reports.
    "tool", "rule", "verdict", "code", "kind", "outcome", "transport", "revision", "from",
];

/// The offset of the quote that closes a string, or the end of the text.
fn closing_quote(text: &[u8], start: usize) -> usize {
    // Most strings end before a vector search has paid for itself.
    const SHORT_STRING_BYTES: usize = 16;
    let mut at = start;
    while at < start + SHORT_STRING_BYTES {
        match text.get(at) {
            Some(b'"') => return at,
            Some(b'\\') | None => break,
            Some(_) => at += 1,
        }
    }
    while let Some(offset) = text.get(at..).and_then(|rest| memchr::memchr2(b'"', b'\\', rest)) {
        if text[at + offset] == b'"' {
            return at + offset;
        }
        at += offset + 2;
    }
    text.len()
}

/// Whether a string, still escaped, starts with a bracket after any white space.
fn starts_like_json(mut written: &[u8]) -> bool {
    loop {
        match written {
            [b' ', rest @ ..] | [b'\\', b'n' | b'r' | b't', rest @ ..] => written = rest,
            _ => return matches!(written.first(), Some(b'{' | b'[')),
        }
    }
}

/// Whether the text is one valid object or array.
pub fn is_json(text: &[u8]) -> bool {
    matches!(text.trim_ascii_start().first(), Some(b'{' | b'[')) && serde_json::from_slice::<IgnoredAny>(text).is_ok()
}
