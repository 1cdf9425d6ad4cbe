//! Finds the credentials in headers, URLs, bodies and command lines, by their names and their form.

use http::HeaderMap;
use percent_encoding::percent_decode_str;
use url::{Url, form_urlencoded};

use super::known::MIN_SEARCHED;
use crate::support::json::JsonBuf;

/// In the JSON object or form of an OAuth exchange, where `code` is a secret too.
pub fn in_body(body: &[u8]) -> Vec<String> {
    let json = JsonBuf::parse(&*String::from_utf8_lossy(&body[..body.len().min(1 << 20)])).ok();
    let mut pending: Vec<_> = json.iter().flat_map(|json| json.view().members()).collect();
    let members = std::iter::from_fn(|| pending.pop().inspect(|(_, value)| pending.extend(value.members())))
        .filter_map(|(name, value)| Some((name, value.as_str()?)));
    let fields = form_urlencoded::parse(if json.is_none() && body.len() < 1 << 16 { body } else { b"" });
    let is_secret = |name: &str| name.len() < 64 && !name.contains(' ') && is_secret_name(name);
    members
        .filter(|(name, _)| is_secret(name))
        .chain(fields.filter(|(name, _)| name == "code" || is_secret(name)))
        .flat_map(|(name, value)| match value.len() {
            1..MIN_SEARCHED => vec![format!("{name}={value}"), format!(r#""{name}":"{value}""#)],
            _ => vec![value.into_owned()],
        })
        .collect()
}

/// In a command line: `--api-key VALUE`, `TOKEN=VALUE`, `'X-Api-Key: VALUE'` and URLs.
pub fn in_words(words: &[String]) -> Vec<String> {
    let (mut flag, mut found) = ("", Vec::new());
    for word in words {
        found.extend(in_pair(flag, word));
        // The value of a flag may be a pair too, as in `--env=TOKEN=VALUE`.
        let inner = word.split_once('=').filter(|_| word.starts_with('-')).unwrap_or_default().1;
        let pairs = [word, inner].into_iter().filter_map(|text| text.split_once(['=', ':']));
        found.extend(
            pairs.filter(|(name, _)| !name.contains([' ', '/'])).flat_map(|(name, value)| in_pair(name, value.trim())),
        );
        flag = if word.starts_with('-') && !word.contains('=') { word } else { "" };
    }
    found
}

pub fn in_headers(headers: &HeaderMap) -> Vec<String> {
    headers
        .iter()
        .flat_map(|(name, value)| in_pair(name.as_str(), &String::from_utf8_lossy(value.as_bytes())))
        .collect()
}

/// In the value of a header, variable or parameter.
pub fn in_pair(name: &str, value: &str) -> Vec<String> {
    if name.eq_ignore_ascii_case("cookie") || name.eq_ignore_ascii_case("set-cookie") {
        let cookies = if name.len() == "cookie".len() { usize::MAX } else { 1 };
        let values = value.split(';').take(cookies).filter_map(|pair| pair.split_once('='));
        values.map(|(_, value)| value.trim().to_owned()).collect()
    } else if is_secret_name(name) && !value.starts_with("--") {
        vec![split_scheme(value).1.to_owned()]
    } else if value.contains("://") {
        Url::parse(value).map(|url| in_url(&url)).unwrap_or_default()
    } else {
        Vec::new()
    }
}

pub fn in_url(url: &Url) -> Vec<String> {
    let pairs = url.query().unwrap_or("").split('&').filter_map(|pair| pair.split_once('='));
    // On the web, a user name with no password is how a token is given.
    let token = Some(url.username()).filter(|user| !user.is_empty() && matches!(url.scheme(), "http" | "https"));
    let written =
        pairs.filter(|(name, _)| is_secret_name(name)).map(|(_, value)| value).chain(url.password().or(token));
    written.flat_map(|value| [value.to_owned(), percent_decode_str(value).decode_utf8_lossy().into()]).collect()
}

/// Parts `Bearer abc` into its scheme, with the space, and the credential.
pub(super) fn split_scheme(value: &str) -> (&str, &str) {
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
}
