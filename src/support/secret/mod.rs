//! Credentials: a type that cannot be printed by accident, and masking for text that may hold one.
//!
//! Masking has two steps. Where configuration or traffic enters, [`spot`] picks out the credentials, and they become
//! known. Where text leaves, it is searched for them with its escapes undone, and only the bytes that spell one are
//! replaced. A secret's `Class` says how sure a match must be, so that a password such as `postgres` renames nothing.
//!
//! | The text is | For the screen | To be shared |
//! |---|---|---|
//! | Prose | [`mask`] | [`share_text`] |
//! | JSON | [`mask_json`] | [`share_json`] |
//! | Bytes from a peer | [`mask_bytes`], [`StreamMask`] | [`share_bytes`], [`share_sse_line`] |
//! | A header, a URL, a command | [`mask_pair`], [`mask_url`], [`mask_words`] | The same |
//!
//! The known secrets are global, so that no path to the screen or a recording can lack them.

mod class;
mod escapes;
mod json;
mod known;
mod masked;
mod names;
mod places;
mod search;
mod share;
pub mod spot;
mod stream;

use std::{
    borrow::Cow,
    fmt,
    sync::{
        LazyLock, Once,
        atomic::{AtomicBool, Ordering},
    },
};

use parking_lot::{Mutex, MutexGuard};
use serde::{Deserialize, Serialize};
use url::{Position, Url};

use self::{
    class::Class,
    json::JsonMask,
    known::{Entry, Known},
    search::{Edit, Scope, Searcher, apply},
};
pub use self::{
    masked::{differs_only_by_plain_secrets, is_masked, matches_masked, text_matches_masked},
    names::is_secret_name,
    share::{session_stand_in, share_bytes, share_json, share_sse_line, share_text},
    stream::StreamMask,
};

pub const MASK: &str = "***";
/// How much must be read past the place where a text is cut, so that the cut leaves no half of a secret.
pub const MAX_SECRET_LENGTH: usize = 16 * 1024;

/// Headers, by the start of their names, whose values are the words of HTTP or MCP.
const STRUCTURAL_HEADERS: [&str; 9] = [
    "accept",
    "access-control-",
    "allow",
    "cache-control",
    "connection",
    "content-",
    "mcp-method",
    "mcp-name",
    "mcp-protocol-version",
];

static SHOWN: AtomicBool = AtomicBool::new(false);
static KNOWN: LazyLock<Mutex<Known>> = LazyLock::new(Mutex::default);
static MARKED: Mutex<Vec<String>> = Mutex::new(Vec::new());

/// A credential. Making one is enough to have it masked everywhere.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "String")]
pub struct Secret(String);

impl Secret {
    /// A value that the user has called secret. It is masked in free text however short it is.
    pub fn marked(value: &str) -> Self {
        KNOWN.lock().keep_as(value, Class::Word);
        MARKED.lock().push(value.to_owned());
        Self(value.to_owned())
    }

    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl From<String> for Secret {
    fn from(value: String) -> Self {
        learn(&value);
        Self(value)
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(MASK)
    }
}

/// Turns masking off, for `--show-secrets`.
pub fn show() {
    SHOWN.store(true, Ordering::Relaxed);
}

pub fn are_shown() -> bool {
    SHOWN.load(Ordering::Relaxed)
}

/// Masks a value for as long as the process runs.
pub fn learn(value: &str) {
    KNOWN.lock().keep([value.to_owned()]);
}

/// Learns the value of a header, variable or parameter if its name marks it as secret, and any credentials inside it.
pub fn learn_pair(name: &str, value: &str) {
    KNOWN.lock().keep(spot::in_pair(name, value));
}

pub fn learn_url(url: &Url) {
    KNOWN.lock().keep(spot::in_url(url));
}

pub fn learn_body(body: &[u8]) {
    KNOWN.lock().keep(spot::in_body(body));
}

pub fn learn_words(words: &[String]) {
    KNOWN.lock().keep(spot::in_words(words));
}

/// Masks secrets seen in traffic, which may bring new ones without end, until many newer ones have been seen.
pub fn overhear(secrets: Vec<String>) {
    if !secrets.is_empty() {
        KNOWN.lock().overhear(secrets.into_iter().map(|secret| (secret.clone(), Entry::of(&secret))));
    }
}

/// The known secrets with those of our environment, which a stdio server inherits and may print.
fn known_with_environment() -> MutexGuard<'static, Known> {
    static READ_ENVIRONMENT: Once = Once::new();
    READ_ENVIRONMENT.call_once(|| {
        for (name, value) in std::env::vars_os() {
            learn_pair(&name.to_string_lossy(), &value.to_string_lossy());
        }
    });
    KNOWN.lock()
}

/// Every known secret, for another of our processes to mask too.
pub fn all() -> Vec<Secret> {
    known_with_environment().all().map(|(secret, _)| Secret(secret.clone())).collect()
}

/// The `--secret` flags that a later command needs to mask what this one does, as they may be shown.
pub fn marking_flags() -> Vec<String> {
    let shown = |value: &String| format!("--secret={}", if are_shown() { value } else { MASK });
    MARKED.lock().iter().map(shown).collect()
}

fn searcher() -> Searcher {
    known_with_environment().searcher()
}

fn edited_text(text: &str, edits: Vec<Edit>) -> Cow<'_, str> {
    match apply(text.as_bytes(), edits) {
        Cow::Borrowed(_) => Cow::Borrowed(text),
        Cow::Owned(bytes) => Cow::Owned(String::from_utf8_lossy(&bytes).into_owned()),
    }
}

/// Whether a text holds a known secret, even under `--show-secrets`.
pub fn holds_one(text: &str) -> bool {
    !searcher().edits(text.as_bytes(), Scope::Free).is_empty()
}

/// Whether a text holds a known secret that cannot be in it by chance, even under `--show-secrets`.
pub fn holds_unmistakable(text: &str) -> bool {
    searcher()
        .edits(text.as_bytes(), Scope::Free)
        .iter()
        .any(|edit| !Class::is_ordinary(&text.as_bytes()[edit.range.clone()]))
}

/// Whether a word has a URL with a password or a secret parameter in it.
pub fn has_secret_url(word: &str) -> bool {
    word.contains("://") && !spot::in_pair("", word).is_empty()
}

/// Prose with the known secrets replaced. JSON needs [`mask_json`], since a secret may be spelled like a key or a number.
pub fn mask(text: &str) -> Cow<'_, str> {
    if are_shown() { Cow::Borrowed(text) } else { mask_always(text) }
}

/// As [`mask`], for text that goes to a third party, whatever `--show-secrets` says.
pub fn mask_always(text: &str) -> Cow<'_, str> {
    edited_text(text, searcher().edits(text.as_bytes(), Scope::Free))
}

/// As [`mask`], for text that may not be UTF-8.
pub fn mask_bytes(bytes: &[u8]) -> Cow<'_, [u8]> {
    if are_shown() { Cow::Borrowed(bytes) } else { apply(bytes, searcher().edits(bytes, Scope::Free)) }
}

/// A name or an id. It is masked only for a secret that cannot be in it by chance.
pub fn mask_name(name: &str) -> Cow<'_, str> {
    if are_shown() {
        Cow::Borrowed(name)
    } else {
        edited_text(name, searcher().edits(name.as_bytes(), Scope::Structural))
    }
}

/// JSON text with the known secrets in its strings replaced. It stays JSON of the same shape.
pub fn mask_json(json: &str) -> Cow<'_, str> {
    if are_shown() { Cow::Borrowed(json) } else { mask_json_always(json) }
}

/// As [`mask_json`], for JSON that goes to a third party, whatever `--show-secrets` says.
pub fn mask_json_always(json: &str) -> Cow<'_, str> {
    edited_text(json, JsonMask::of_known_secrets(&searcher()).edits(json.as_bytes()))
}

/// For a text that goes to a third party and may be JSON, as a tool's result may. Then it stays JSON.
pub fn mask_text_or_json_always(text: &str) -> Cow<'_, str> {
    if !json::is_json(text.as_bytes()) {
        return mask_always(text);
    }
    edited_text(text, JsonMask::of_known_secrets(&searcher()).embedded(text.as_bytes()))
}

/// The value of a header, variable or parameter as it may be shown or shared.
pub fn mask_pair<'a>(name: &str, value: &'a str) -> Cow<'a, str> {
    if are_shown() {
        return Cow::Borrowed(value);
    }
    if names::is_session_id(name.as_bytes()) {
        return Cow::Owned(session_stand_in(value));
    }
    if names::is_secret_header(name) && spot::is_credential(name, value) {
        return Cow::Owned(format!("{}{MASK}", &value[..places::scheme_length(value.as_bytes())]));
    }
    if encoded_header_value(value).is_some_and(|decoded| share_text(&decoded) != decoded) {
        return Cow::Owned(MASK.to_owned());
    }
    let lower_name = name.to_ascii_lowercase();
    let is_structural = STRUCTURAL_HEADERS.iter().any(|start| lower_name.starts_with(start));
    let scope = if is_structural { Scope::Structural } else { Scope::Free };
    edited_text(value, share::searcher().edits(value.as_bytes(), scope))
}

/// From 2026-07-28, a header that repeats an argument has it in base64 if it is not plain ASCII.
fn encoded_header_value(value: &str) -> Option<String> {
    spot::from_base64(value.strip_prefix("=?base64?")?.strip_suffix("?=")?)
}

/// The words of a command as they may be shown or shared. A short secret is known only by the flag before it.
pub fn mask_words(words: &[String]) -> Vec<String> {
    let mut shown = Vec::new();
    let mut flag = "";
    for word in words {
        let is_marked = is_secret_name(flag) && !spot::is_placeholder(word);
        let masked = if is_marked { mask_pair(flag, word) } else { mask(word) };
        shown.push(masked.into_owned());
        flag = spot::as_flag(word);
    }
    shown
}

/// A URL with no user, password, fragment or secret parameter.
pub fn without_secrets(url: &Url) -> Url {
    let mut public = url.clone();
    // These fail only for a URL that can have neither.
    let _ = public.set_username("");
    let _ = public.set_password(None);
    let is_public = |pair: &&str| !pair.is_empty() && !is_secret_name(pair.split('=').next().unwrap_or_default());
    let parameters: Vec<&str> = url.query().unwrap_or_default().split('&').filter(is_public).collect();
    let query = parameters.join("&");
    public.set_query(if query.is_empty() { None } else { Some(&query) });
    public.set_fragment(None);
    public
}

/// A URL as it may be shown or shared. It stays a URL.
pub fn mask_url(url: &Url) -> String {
    if are_shown() {
        return url.to_string();
    }
    let scheme = &url[..Position::BeforeUsername];
    let mut shown = scheme.to_owned();
    if url.password().is_some() {
        shown += &format!("{}:{MASK}@", mask_name(url.username()));
    } else if !url.username().is_empty() {
        shown += &format!("{}@", mask(url.username()));
    }
    shown += &mask_name(&url[Position::BeforeHost..Position::AfterHost]);
    shown += &url[Position::AfterHost..Position::BeforePath];
    shown += &share_text(url.path());
    if let Some(query) = url.query() {
        let parameters: Vec<String> = query.split('&').map(mask_parameter).collect();
        shown += &format!("?{}", parameters.join("&"));
    }
    shown += &share_text(&url[Position::AfterQuery..]);
    // A secret may span the parts, as one that is the whole URL does.
    let masked = mask_name(&shown);
    if masked.starts_with(scheme) { masked.into_owned() } else { format!("{scheme}{MASK}") }
}

fn mask_parameter(parameter: &str) -> String {
    match parameter.split_once('=') {
        Some((name, value)) => format!("{name}={}", mask_pair(name, value)),
        None => mask(parameter).into_owned(),
    }
}

#[cfg(test)]
mod tests;
