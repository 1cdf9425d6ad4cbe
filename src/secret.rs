//! Credentials: a type that cannot be printed by accident, and masking for text that may hold one.
//!
//! The list of known secrets is global, so that no path to the screen or a recording can lack it.

use std::{
    borrow::Cow,
    fmt,
    sync::{
        LazyLock,
        atomic::{AtomicBool, Ordering},
    },
};

use aho_corasick::{AhoCorasick, MatchKind};
use parking_lot::Mutex;
use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};
use url::{Url, form_urlencoded};

pub const MASK: &str = "***";

/// Shorter values, such as `true` or `8080`, turn up in ordinary text. They are masked only
/// where their name stands beside them.
const SHORTEST_SEARCHED: usize = 6;

static SHOWN: AtomicBool = AtomicBool::new(false);
static KNOWN: LazyLock<Mutex<Known>> = LazyLock::new(Mutex::default);

#[derive(Default)]
struct Known {
    spellings: Vec<String>,
    searcher: Option<AhoCorasick>,
    has_environment: bool,
}

impl Known {
    fn add(&mut self, value: &str) {
        if value.len() < SHORTEST_SEARCHED {
            return;
        }
        let quoted = crate::json::to_text(value);
        let in_json = quoted[1..quoted.len() - 1].to_owned();
        let in_url = form_urlencoded::byte_serialize(value.as_bytes()).collect();
        for spelling in [value.to_owned(), in_json.replace('/', "\\/"), in_json, in_url] {
            if !self.spellings.contains(&spelling) {
                self.spellings.push(spelling);
                self.searcher = None;
            }
        }
    }

    fn searcher(&mut self) -> Option<AhoCorasick> {
        // A stdio server inherits our variables and may print them.
        if !std::mem::replace(&mut self.has_environment, true) {
            for (name, value) in std::env::vars_os() {
                let value = value.to_string_lossy();
                secrets_in_pair(&name.to_string_lossy(), &value).iter().for_each(|secret| self.add(secret));
            }
        }
        if self.searcher.is_none() && !self.spellings.is_empty() {
            let mut builder = AhoCorasick::builder();
            self.searcher = builder.match_kind(MatchKind::LeftmostLongest).build(&self.spellings).ok();
        }
        self.searcher.clone()
    }
}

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

pub fn learn(value: &str) {
    KNOWN.lock().add(value);
}

/// Learns the value of a header, variable or parameter, if its name or its form marks it as secret.
pub fn learn_pair(name: &str, value: &str) {
    secrets_in_pair(name, value).iter().for_each(|secret| learn(secret));
}

pub fn learn_url(url: &Url) {
    secrets_in_url(url).iter().for_each(|secret| learn(secret));
}

/// Learns from the JSON object or form of an OAuth exchange, where `code` is a secret too.
pub fn learn_body(body: &[u8]) {
    let json = crate::json::JsonBuf::parse(&*String::from_utf8_lossy(&body[..body.len().min(1 << 20)])).ok();
    let mut pending: Vec<_> = json.iter().flat_map(|json| json.view().members()).collect();
    let members = std::iter::from_fn(|| pending.pop().inspect(|(_, value)| pending.extend(value.members())))
        .filter_map(|(name, value)| Some((name, value.as_str()?)));
    let fields = form_urlencoded::parse(if json.is_none() && body.len() < 1 << 16 { body } else { b"" });
    let is_secret = |name: &str| name.len() < 64 && !name.contains(' ') && is_secret_name(name);
    members
        .filter(|(name, _)| is_secret(name))
        .chain(fields.filter(|(name, _)| name == "code" || is_secret(name)))
        .for_each(|(name, value)| match value.len() {
            1..SHORTEST_SEARCHED => {
                [format!("{name}={value}"), format!(r#""{name}":"{value}""#)].iter().for_each(|pair| learn(pair))
            }
            _ => learn(&value),
        });
}

/// Learns from a command line: `--api-key VALUE`, `TOKEN=VALUE`, `'X-Api-Key: VALUE'` and URLs.
pub fn learn_words(words: &[String]) {
    let mut flag = "";
    for word in words {
        learn_pair(flag, word);
        // The value of a flag may be a pair too, as in `--env=TOKEN=VALUE`.
        let inner = word.split_once('=').filter(|_| word.starts_with('-')).unwrap_or_default().1;
        let pairs = [word, inner].into_iter().filter_map(|text| text.split_once(['=', ':']));
        pairs.filter(|(name, _)| !name.contains([' ', '/'])).for_each(|(name, value)| learn_pair(name, value.trim()));
        flag = if word.starts_with('-') && !word.contains('=') { word } else { "" };
    }
}

fn secrets_in_pair(name: &str, value: &str) -> Vec<String> {
    if name.eq_ignore_ascii_case("cookie") || name.eq_ignore_ascii_case("set-cookie") {
        let cookies = if name.len() == "cookie".len() { usize::MAX } else { 1 };
        let values = value.split(';').take(cookies).filter_map(|pair| pair.split_once('='));
        values.map(|(_, value)| value.trim().to_owned()).collect()
    } else if is_secret_name(name) && !value.starts_with("--") {
        vec![split_scheme(value).1.to_owned()]
    } else if value.contains("://") {
        Url::parse(value).map(|url| secrets_in_url(&url)).unwrap_or_default()
    } else {
        Vec::new()
    }
}

fn secrets_in_url(url: &Url) -> Vec<String> {
    let pairs = url.query().unwrap_or("").split('&').filter_map(|pair| pair.split_once('='));
    // On the web, a user name with no password is how a token is given.
    let token = Some(url.username()).filter(|user| !user.is_empty() && matches!(url.scheme(), "http" | "https"));
    let written =
        pairs.filter(|(name, _)| is_secret_name(name)).map(|(_, value)| value).chain(url.password().or(token));
    written.flat_map(|value| [value.to_owned(), percent_decode_str(value).decode_utf8_lossy().into()]).collect()
}

/// Parts `Bearer abc` into its scheme, with the space, and the credential.
fn split_scheme(value: &str) -> (&str, &str) {
    let is_scheme = |word: &str| ["bearer", "basic", "token", "dpop"].iter().any(|s| s.eq_ignore_ascii_case(word));
    match value.split_once(' ') {
        Some((scheme, _)) if is_scheme(scheme) => value.split_at(scheme.len() + 1),
        _ => ("", value),
    }
}

/// Whether a header, parameter or variable of this name holds a credential.
pub fn is_secret_name(name: &str) -> bool {
    const ANYWHERE: [&str; 9] =
        ["token", "secret", "password", "passwd", "passphrase", "credential", "apikey", "authorization", "cookie"];
    const WORDS: [&str; 10] =
        ["key", "auth", "pass", "pat", "jwt", "sig", "signature", "bearer", "assertion", "verifier"];
    const ONLY_ABOUT_ONE: [&str; 17] = [
        "url",
        "uri",
        "endpoint",
        "file",
        "path",
        "dir",
        "sock",
        "type",
        "name",
        "limit",
        "count",
        "ttl",
        "tokens",
        "method",
        "mode",
        "timeout",
        "parallelism",
    ];
    let lower = name.to_ascii_lowercase();
    let words = || lower.split(|c: char| !c.is_ascii_alphanumeric());
    let marked = ANYWHERE.iter().any(|mark| lower.contains(mark))
        || words().any(|word| WORDS.contains(&word))
        || name.ends_with("Key")
        || lower.ends_with("_pwd");
    marked && !words().next_back().is_some_and(|last| ONLY_ABOUT_ONE.contains(&last))
}

/// The bytes with every known secret replaced.
pub fn mask_bytes(bytes: &[u8]) -> Cow<'_, [u8]> {
    if are_shown() { Cow::Borrowed(bytes) } else { replace_all(bytes) }
}

/// Every known secret, for another of our processes to mask too.
pub fn all() -> Vec<Secret> {
    let mut known = KNOWN.lock();
    known.searcher();
    known.spellings.iter().cloned().map(Secret).collect()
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
    [word, word.split_once('=').unwrap_or_default().1].iter().any(|text| !secrets_in_pair("", text).is_empty())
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
    fn names_mark_secrets() {
        for name in ["Authorization", "X-Api-Key", "GITHUB_TOKEN", "apiKey", "--password", "MYSQL_PWD", "sig"] {
            assert!(is_secret_name(name), "{name}");
        }
        for name in ["WWW-Authenticate", "PWD", "PATH", "keyboard", "TOKEN_URL", "max_tokens", "SSH_AUTH_SOCK"] {
            assert!(!is_secret_name(name), "{name}");
        }
    }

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
