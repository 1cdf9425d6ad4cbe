//! Reads the values of flags: times, sizes, pairs and headers.

use std::{convert::Infallible, time::Duration};

use http::{HeaderName, HeaderValue};

use crate::support::{
    problem::{Code, Problem, Result},
    secret::{self, Secret},
    text::quoted,
};

/// `30s`, `1m30s`, `250ms`, or a number of seconds.
pub fn parse_duration(text: &str) -> Result<Duration, String> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let time = seconds.or_else(|| humantime::parse_duration(text).ok()).filter(|time| !time.is_zero());
    time.map(|time| time.min(crate::client::Timeouts::NONE.total))
        .ok_or_else(|| "give a time above zero, such as 30s, 2m or 250ms".to_owned())
}

pub fn parse_size(text: &str) -> Result<usize, String> {
    let size =
        text.parse::<bytesize::ByteSize>().ok().and_then(|size| u32::try_from(size.0).ok()).filter(|size| *size > 0);
    size.map(|size| size as usize).ok_or_else(|| "give a size under 4GiB, such as 512MiB".to_owned())
}

pub fn parse_pair(text: &str) -> Result<(String, String), String> {
    let (key, value) = text.split_once('=').filter(|(key, _)| !key.is_empty()).ok_or("write KEY=VALUE")?;
    Ok((key.to_owned(), value.to_owned()))
}

pub fn parse_variable(text: &str) -> Result<(String, String), String> {
    parse_pair(text).inspect(|(key, value)| secret::learn_pair(key, value))
}

/// Parsing is what marks the value. An empty one, as from an unset variable, marks nothing.
pub fn parse_secret(text: &str) -> Result<Secret, Infallible> {
    Ok(Secret::marked(text))
}

/// `Name: value`. With no value it leaves out a header of ours, as curl does. An error never quotes the value.
pub fn parse_header(line: &str, source: &str) -> Result<(HeaderName, Option<HeaderValue>)> {
    let refuse = |why: &str| Problem::usage(format!("{source} is not a header: {why}")).hint("write -H 'Name: value'");
    let (name, value) = line.split_once(':').ok_or_else(|| refuse("it has no colon"))?;
    let (name, value) = (name.trim(), value.trim());
    secret::learn_pair(name, value);
    let name = HeaderName::try_from(name).map_err(|_| refuse("its name has a character that HTTP does not allow"))?;
    refuse_placeholder(&format!("the header {name}"), value)?;
    let header = HeaderValue::from_str(value).map_err(|_| refuse("its value has a line break or control character"))?;
    Ok((name, (!value.is_empty()).then_some(header)))
}

pub fn refuse_placeholder(what: &str, value: &str) -> Result<()> {
    let braced = ["${", "{env:"]
        .iter()
        .find_map(|open| Some(&value[value.find(open)?..]))
        .and_then(|rest| rest.get(..=rest.find('}')?));
    let is_name = |name: &str| name.len() > 2 && name.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_');
    let bare = value.rsplit(' ').next().filter(|word| {
        word.strip_prefix('$').or_else(|| word.strip_prefix('%')?.strip_suffix('%')).is_some_and(is_name)
    });
    match braced.or(bare).map(|found| found.trim_matches(['$', '{', '}', '%'])) {
        Some(name) => Err(Problem::new(
            Code::Placeholder,
            format!("{what} holds a placeholder for the variable {}, which was never expanded", quoted(name)),
        )),
        None => Ok(()),
    }
}
