//! Credentials: a type that cannot be printed by accident, and masking for text that may hold one.
//!
//! The list of known secrets is global, so that no path to the screen or a recording can lack it.

mod known;
pub mod spot;

use std::{
    borrow::Cow,
    fmt,
    sync::{
        LazyLock,
        atomic::{AtomicBool, Ordering},
    },
};

use parking_lot::Mutex;

use serde::{Deserialize, Serialize};
use url::Url;

pub use self::spot::is_secret_name;
use self::{known::Known, spot::split_scheme};

pub const MASK: &str = "***";

static SHOWN: AtomicBool = AtomicBool::new(false);
static KNOWN: LazyLock<Mutex<Known>> = LazyLock::new(Mutex::default);

/// A credential. Making one is enough to have it masked everywhere.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "String")]
pub struct Secret(String);

impl Secret {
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

/// Learns the value of a header, variable or parameter, if its name or its form marks it as secret.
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
        KNOWN.lock().overhear(secrets);
    }
}

/// The bytes with every known secret replaced.
pub fn mask_bytes(bytes: &[u8]) -> Cow<'_, [u8]> {
    if are_shown() { Cow::Borrowed(bytes) } else { replace_all(bytes) }
}

/// Every known secret, for another of our processes to mask too.
pub fn all() -> Vec<Secret> {
    KNOWN.lock().all().cloned().map(Secret).collect()
}

fn replace_all(bytes: &[u8]) -> Cow<'_, [u8]> {
    let searcher = KNOWN.lock().searcher();
    let Some(searcher) = searcher.filter(|searcher| searcher.is_match(bytes)) else {
        return Cow::Borrowed(bytes);
    };
    Cow::Owned(searcher.replace_all_bytes(bytes, &vec![MASK; searcher.patterns_len()]))
}

/// Whether a text holds a known secret, even under `--show-secrets`.
pub fn holds_one(text: &str) -> bool {
    KNOWN.lock().searcher().is_some_and(|searcher| searcher.is_match(text))
}

/// Whether a word, or the value in `name=value`, is a URL with a password or a secret parameter.
pub fn has_secret_url(word: &str) -> bool {
    [word, word.split_once('=').unwrap_or_default().1].iter().any(|text| !spot::in_pair("", text).is_empty())
}

pub fn mask(text: &str) -> Cow<'_, str> {
    if are_shown() { Cow::Borrowed(text) } else { mask_always(text) }
}

/// For text that goes to a third party, whatever `--show-secrets` says.
pub fn mask_always(text: &str) -> Cow<'_, str> {
    match replace_all(text.as_bytes()) {
        Cow::Borrowed(_) => Cow::Borrowed(text),
        Cow::Owned(bytes) => Cow::Owned(String::from_utf8_lossy(&bytes).into_owned()),
    }
}

/// The value of a header or variable as it may be shown.
pub fn mask_pair<'a>(name: &str, value: &'a str) -> Cow<'a, str> {
    if is_secret_name(name) && !are_shown() {
        Cow::Owned(format!("{}{MASK}", split_scheme(value).0))
    } else {
        mask(value)
    }
}

/// A URL with no user, password, fragment or secret parameter.
pub fn without_secrets(url: &Url) -> Url {
    let mut public = url.clone();
    let _ = (public.set_username(""), public.set_password(None));
    let is_public = |pair: &&str| !pair.is_empty() && !is_secret_name(pair.split('=').next().unwrap_or_default());
    let query = url.query().unwrap_or_default().split('&').filter(is_public).collect::<Vec<_>>().join("&");
    public.set_query(Some(&*query).filter(|query| !query.is_empty()));
    public.set_fragment(None);
    public
}

/// A URL as it may be shown.
pub fn mask_url(url: &Url) -> String {
    let mut shown = url.clone();
    if url.password().is_some() && !are_shown() {
        let _ = shown.set_password(Some(MASK));
    }
    let mask_parameter = |pair: &str| match pair.split_once('=') {
        Some((name, value)) => format!("{name}={}", mask_pair(name, value)),
        None => pair.to_owned(),
    };
    let query = url.query().map(|query| query.split('&').map(mask_parameter).collect::<Vec<_>>().join("&"));
    shown.set_query(query.as_deref());
    mask(shown.as_str()).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_masked_in_each_spelling() {
        learn_pair("Authorization", "Bearer p/q\"r s-unit");
        assert_eq!(mask(r#"p/q"r s-unit "p/q\"r s-unit" ?t=p%2Fq%22r+s-unit"#), r#"*** "***" ?t=***"#);
    }

    #[test]
    fn a_token_is_learned_from_deep_in_a_body() {
        learn_body(br#"{"ok":true,"user":{"id":"plain-unit-value","access_token":"nested-unit-token"}}"#);
        assert_eq!(mask("plain-unit-value nested-unit-token"), "plain-unit-value ***");
        learn_body(b"unit_secret=abc&x=1");
        assert_eq!(mask("abc unit_secret=abc&x=1"), "abc ***&x=1");
    }

    #[test]
    fn a_command_line_gives_up_its_secrets() {
        let line = "s --api-key first-unit --token=second-unit postgres://u:third-unit@db/x --name kept-unit";
        learn_words(&line.split(' ').map(String::from).collect::<Vec<_>>());
        assert_eq!(mask(line), "s --api-key *** --token=*** postgres://u:***@db/x --name kept-unit");
    }

    #[test]
    fn short_secrets_are_masked_by_their_place() {
        let url = Url::parse("http://u:pw@h/mcp?key=k1&page=2").unwrap();
        assert_eq!(mask_url(&url), "http://u:***@h/mcp?key=***&page=2");
    }
}
