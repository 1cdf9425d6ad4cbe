//! Finds the places in a text where a credential would stand: after a name, and in an address.
//!
//! The text may be a shell line, a connection string, a URL or a log line, and nothing says which. So no grammar is
//! applied. Each name is read with what follows it, and the punctuation before the name tells where its value ends.

use std::ops::Range;

use memchr::{memchr, memchr_iter, memmem};

use super::{class::Class, names::is_secret_name};

const MAX_NAME: usize = 64;
/// How far from its `://` or `@` an address is read.
const MAX_USER_INFO: usize = 1024;
const AUTH_SCHEMES: [&str; 5] = ["bearer ", "basic ", "token ", "dpop ", "apikey "];

/// What joins a name to its value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Joint {
    /// `name=value`
    Equals,
    /// `Name: value`
    Colon,
    /// `"name": value`
    Member,
    /// `--name value`
    Flag,
}

pub struct Pair<'a> {
    pub name: &'a str,
    pub joint: Joint,
    /// Without its quotes, or a scheme such as `Bearer`.
    pub value: Range<usize>,
    pub is_quoted: bool,
    pub is_in_query: bool,
}

impl Pair<'_> {
    /// Whether it is a member or a URL's parameter. Any looser form may be a sentence, such as `password: too short`.
    pub fn is_data(&self) -> bool {
        self.is_in_query || (self.joint == Joint::Member && self.is_quoted)
    }
}

/// A quick test that is false only if the text, with or without its escapes, has no pair that [`Pair::is_data`].
pub fn may_have_data(text: &[u8]) -> bool {
    memchr::memchr2_iter(b':', b'=', text).any(|at| {
        let before = &text[..at];
        if text[at] == b':' {
            return before.trim_ascii_end().last().copied().is_some_and(is_quote);
        }
        let name_length = before.iter().rev().take_while(|&&byte| is_name_byte(byte)).count();
        is_query(&before[..at - name_length])
    })
}

/// The pairs that hold a credential, going by their names.
pub fn secret_pairs(text: &[u8]) -> Vec<Pair<'_>> {
    // ODBC calls its password `PWD`.
    let mut found = pairs(text, |name| is_secret_name(name) || name.eq_ignore_ascii_case("pwd"));
    found
        .retain(|pair| pair.name != "key" || pair.is_in_query || Class::of(&text[pair.value.clone()]) == Class::Random);
    found
}

/// The pairs with a wanted name and a value, in order.
pub fn pairs(text: &[u8], is_wanted: impl Fn(&str) -> bool) -> Vec<Pair<'_>> {
    let mut found = Vec::new();
    let mut at = 0;
    while at < text.len() {
        let name = at..skip(text, at, is_name_byte);
        at = name.end.max(at + 1);
        if let Some(pair) = pair_at(text, name, &is_wanted) {
            at = pair.value.end;
            found.push(pair);
        }
    }
    found
}

fn pair_at(text: &[u8], name: Range<usize>, is_wanted: impl Fn(&str) -> bool) -> Option<Pair<'_>> {
    if name.is_empty() || name.len() > MAX_NAME {
        return None;
    }
    let (joint, start) = joint_after(text, name.clone())?;
    let before = &text[..name.start];
    let name = str::from_utf8(&text[name]).ok()?;
    if !is_wanted(name) {
        return None;
    }
    let (value, is_quoted) = match quoted_value(text, start, joint) {
        Some(value) => (value.start + scheme_length(&text[value.clone()])..value.end, true),
        None => {
            let start = start + scheme_length(&text[start..]);
            let ends = value_ends(before, name, joint);
            (start..skip(text, start, |byte| !ends.contains(&byte)), false)
        }
    };
    if value.is_empty() {
        return None;
    }
    Some(Pair { name, joint, value, is_quoted, is_in_query: is_query(before) })
}

/// What follows a name, and where the value starts.
fn joint_after(text: &[u8], name: Range<usize>) -> Option<(Joint, usize)> {
    let after_spaces = |at| skip(text, at, |byte| byte == b' ');
    let is_quoted = text.get(name.end).copied().is_some_and(is_quote);
    let end = name.end + usize::from(is_quoted);
    let next = after_spaces(end);
    let is_flag = text[name.start] == b'-';
    match text.get(next)? {
        // In a shell, `TOKEN= server` sets nothing.
        b'=' if next == end => Some((Joint::Equals, next + 1)),
        b'=' => Some((Joint::Equals, after_spaces(next + 1))),
        b':' if is_quoted => Some((Joint::Member, after_spaces(next + 1))),
        b':' if is_header_name(text, name) => Some((Joint::Colon, after_spaces(next + 1))),
        // A list of arguments, as a program prints it.
        b',' if is_flag && is_quoted => Some((Joint::Flag, after_spaces(next + 1))),
        b'-' => None,
        _ if is_flag && next > end => Some((Joint::Flag, next)),
        _ => None,
    }
}

/// False for a URL's scheme, a host with its port, an image with its tag, a folder in a list of them, and `${NAME:-}`.
fn is_header_name(text: &[u8], name: Range<usize>) -> bool {
    let is_in_path = matches!(text[..name.start].last(), Some(b'/' | b'\\' | b'@'));
    let is_variable = text[..name.start].ends_with(b"${");
    !is_in_path && !is_variable && !text[name.end..].starts_with(b"://") && !text[name].contains(&b'.')
}

/// The inside of the quotes, or of ODBC's braces, that open at `start`. Unclosed ones reach to the end of the text.
fn quoted_value(text: &[u8], start: usize, joint: Joint) -> Option<Range<usize>> {
    let close = match text[start..] {
        [quote, ..] if is_quote(quote) => quote,
        // Bash's quotes for a text with escapes.
        [b'$', b'\'', ..] => return quoted_value(text, start + 1, joint),
        [b'{', next, ..] if joint == Joint::Equals && !is_quote(next) => b'}',
        _ => return None,
    };
    let mut at = start + 1;
    while at < text.len() {
        match text[at..] {
            [b'}', b'}', ..] if close == b'}' => at += 2,
            [b'\\', _, ..] if close != b'}' => at += 2,
            [byte, ..] if byte == close => break,
            _ => at += 1,
        }
    }
    Some(start + 1..at)
}

/// The bytes that end an unquoted value, given the text before its name.
fn value_ends(before: &[u8], name: &str, joint: Joint) -> &'static [u8] {
    let is_variable = name != "PWD" && !name.contains(|c: char| c.is_ascii_lowercase());
    match (joint, before.trim_ascii_end().last()) {
        (Joint::Colon | Joint::Member, _) => b" \t\r\n\"',;{}[]",
        (Joint::Equals, _) if is_query(before) => b" \t\r\n\"'&#;",
        // ADO.NET and ODBC allow spaces in a value.
        (Joint::Equals, Some(b';')) if !is_variable => b"\r\n\"';",
        (Joint::Equals, Some(b',')) => b" \t\r\n\"',",
        _ => b" \t\r\n\"';",
    }
}

fn is_query(before: &[u8]) -> bool {
    matches!(before.last(), Some(b'?' | b'&' | b'#')) && !before.ends_with(b"&&")
}

/// The length of the `Bearer ` or the like that a value starts with.
pub fn scheme_length(value: &[u8]) -> usize {
    for scheme in AUTH_SCHEMES {
        if value.get(..scheme.len()).is_some_and(|start| start.eq_ignore_ascii_case(scheme.as_bytes())) {
            return scheme.len();
        }
    }
    0
}

/// The passwords of URLs, and of addresses that have no scheme.
pub fn passwords(text: &[u8]) -> Vec<Range<usize>> {
    let mut found: Vec<_> = memmem::find_iter(text, "://").filter_map(|at| url_password(text, at)).collect();
    found.extend(memchr_iter(b'@', text).filter_map(|at| address_password(text, at)));
    found.retain(|password| !password.is_empty());
    found
}

/// A URL parser would not do: people leave `#`, `/` and `@` unescaped in passwords, and list several hosts.
fn url_password(text: &[u8], scheme_end: usize) -> Option<Range<usize>> {
    let start = scheme_end + "://".len();
    let near = &text[start..text.len().min(start + MAX_USER_INFO)];
    let rest = &near[..skip(near, 0, |byte| !byte.is_ascii_whitespace() && byte != b'"')];
    let first_at = memchr(b'@', rest)?;
    let host_end = skip(rest, first_at, |byte| !b"/?,;".contains(&byte));
    let user_info_end = memchr::memrchr(b'@', &rest[..host_end])?;
    let user_end = skip(rest, 0, |byte| !b":/?#[;".contains(&byte));
    if user_end > user_info_end {
        // On the web, a user name with no password is how a token is given.
        let is_web = text[..scheme_end].ends_with(b"http") || text[..scheme_end].ends_with(b"https");
        return is_web.then_some(start..start + user_info_end);
    }
    let port_end = skip(rest, user_end + 1, |byte| byte.is_ascii_digit());
    let is_port = port_end > user_end + 1 && matches!(rest.get(port_end), Some(b'/' | b'?' | b';' | b','));
    if rest[user_end] != b':' || is_port {
        return None;
    }
    Some(start + user_end + 1..start + user_info_end)
}

/// In `user:password@tcp(host)/db` of Go's MySQL driver, `user:password@host:port`, and Oracle's `user/password@host`.
fn address_password(text: &[u8], at_sign: usize) -> Option<Range<usize>> {
    let host_end = skip(text, at_sign + 1, is_name_byte);
    let port_end = skip(text, host_end + 1, |byte| byte.is_ascii_digit());
    let is_address = match text.get(host_end) {
        Some(b'(' | b'/') => true,
        // An image's `@sha256:…` has no port.
        Some(b':') => port_end > host_end + 1 && !text.get(port_end).is_some_and(u8::is_ascii_alphanumeric),
        _ => false,
    };
    if !is_address {
        return None;
    }
    let near = &text[at_sign.saturating_sub(MAX_USER_INFO)..at_sign];
    let word = near.rsplit(|&byte| byte.is_ascii_whitespace() || is_quote(byte)).next()?;
    if memmem::find(word, b"://").is_some() {
        return None;
    }
    // Without a port or `//`, it might be `owner/repository@branch/file`.
    let is_oracle_host = text[host_end] == b':' || text[at_sign..].starts_with(b"@//");
    let is_oracle =
        memmem::find(word, b"jdbc:oracle:").is_some() || (is_oracle_host && starts_with_user_and_slash(word));
    let separator = if is_oracle { b'/' } else { b':' };
    Some(at_sign - word.len() + memchr(separator, word)? + 1..at_sign)
}

/// Whether a word starts with `user/`, or with `NAME=user/`.
fn starts_with_user_and_slash(word: &[u8]) -> bool {
    let Some(slash) = memchr(b'/', word) else { return false };
    let user = word[..slash].rsplit(|&byte| byte == b'=').next().unwrap_or_default();
    !user.is_empty() && user.iter().all(|byte| byte.is_ascii_alphanumeric() || b"_#$".contains(byte))
}

/// The first offset from `start` on whose byte is not to be skipped.
fn skip(text: &[u8], start: usize, is_skipped: impl Fn(u8) -> bool) -> usize {
    start + text.iter().skip(start).take_while(|&&byte| is_skipped(byte)).count()
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.')
}

fn is_quote(byte: u8) -> bool {
    matches!(byte, b'"' | b'\'')
}
