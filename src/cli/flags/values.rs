//! Reads the values of flags: times, sizes, pairs and headers.

use std::{convert::Infallible, time::Duration};

use bytesize::ByteSize;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use http::{HeaderName, HeaderValue};

use crate::{
    client::Timeouts,
    protocol::{Revision, TransportKind},
    support::{
        os,
        problem::{Code, Problem, Result},
        secret::{self, Secret},
        text::quoted,
    },
};

pub fn transport_parser() -> impl TypedValueParser<Value = TransportKind> {
    PossibleValuesParser::new(["stdio", "http", "sse"]).try_map(|name| serde_json::from_value(name.into()))
}

pub fn revision_parser() -> impl TypedValueParser<Value = Revision> {
    PossibleValuesParser::new(Revision::ALL.map(Revision::date)).try_map(|date| date.parse::<Revision>())
}

/// `30s`, `1m30s`, `250ms`, or a number of seconds.
pub fn parse_duration(text: &str) -> Result<Duration, String> {
    let time = match text.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => humantime::parse_duration(text).ok(),
    };
    match time {
        Some(time) if !time.is_zero() => Ok(time.min(Timeouts::NONE.total)),
        _ => Err("give a time above zero, such as 30s, 2m or 250ms".to_owned()),
    }
}

/// Calls a second.
pub fn parse_rate(text: &str) -> Result<f64, &'static str> {
    match text.trim_end_matches("/s").parse() {
        Ok(rate) if (1e-6..1e9).contains(&rate) => Ok(rate),
        _ => Err("give a number of calls a second, above zero"),
    }
}

pub fn parse_size(text: &str) -> Result<usize, String> {
    match text.parse() {
        Ok(ByteSize(bytes)) if bytes > 0 && bytes <= u32::MAX.into() => Ok(bytes as usize),
        _ => Err("give a size under 4GiB, such as 512MiB".to_owned()),
    }
}

pub fn parse_pair(text: &str) -> Result<(String, String), String> {
    match text.split_once('=') {
        Some((key, value)) if !key.is_empty() => Ok((key.to_owned(), value.to_owned())),
        _ => Err("write KEY=VALUE".to_owned()),
    }
}

/// A pair whose credentials are masked from now on.
pub fn parse_variable(text: &str) -> Result<(String, String), String> {
    let (name, value) = parse_pair(text)?;
    secret::learn_pair(&name, &value);
    Ok((name, value))
}

/// Parsing is what marks the value. An empty one, as from an unset variable, marks nothing.
pub fn parse_secret(text: &str) -> Result<Secret, Infallible> {
    Ok(Secret::marked(text))
}

/// `Name: value`. With no value it leaves out a header of ours, as curl does. An error never quotes the value.
pub fn parse_header(line: &str, source: &str) -> Result<(HeaderName, Option<HeaderValue>)> {
    let refuse = |why: &str| {
        Problem::usage(format!("{source} is not a header: {why}")).hint(os::examples("write -H 'Name: value'"))
    };
    let (name, value) = line.split_once(':').ok_or_else(|| refuse("it has no colon"))?;
    let name = name.trim();
    let value = value.trim();
    secret::learn_pair(name, value);
    let name = HeaderName::try_from(name).map_err(|_| refuse("its name has a character that HTTP does not allow"))?;
    refuse_placeholder(&format!("the header {name}"), value)?;
    let header = HeaderValue::from_str(value).map_err(|_| refuse("its value has a line break or control character"))?;
    Ok((name, if value.is_empty() { None } else { Some(header) }))
}

/// Fails if a credential is still a variable's name, which a server would refuse for no visible reason.
pub fn refuse_placeholder(what: &str, value: &str) -> Result<()> {
    let Some(placeholder) = braced_placeholder(value).or_else(|| bare_placeholder(value)) else { return Ok(()) };
    let name = quoted(placeholder.trim_matches(['$', '{', '}', '%']));
    let message = format!("{what} holds a placeholder for the variable {name}, which was never expanded");
    Err(Problem::new(Code::Placeholder, message))
}

/// `${NAME}` or `{env:NAME}`, anywhere in the value.
fn braced_placeholder(value: &str) -> Option<&str> {
    let start = value.find("${").or_else(|| value.find("{env:"))?;
    let length = value[start..].find('}')?;
    Some(&value[start..=start + length])
}

/// `$NAME` or `%NAME%`, as the value's last word.
fn bare_placeholder(value: &str) -> Option<&str> {
    let word = value.rsplit(' ').next()?;
    let name = word.strip_prefix('$').or_else(|| word.strip_prefix('%')?.strip_suffix('%'))?;
    let is_variable = name.len() > 2 && name.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_');
    is_variable.then_some(word)
}
