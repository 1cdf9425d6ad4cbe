//! The `format` keyword as the TypeScript SDK enforces it on a tool's output, in every dialect.
//!
//! The SDK uses ajv-formats 3, which departs from the RFCs in both directions: it takes a space in a `date-time`, and
//! refuses an `email` whose domain has no dot. The formats that are not listed here are the same in both, or unknown
//! to both.

use std::net::Ipv4Addr;

use base64::{Engine, engine::general_purpose::STANDARD};
use iri_string::types::UriReferenceStr;
use serde_json::Number;

type Check<T> = fn(&T) -> bool;

pub(super) const OF_STRINGS: [(&str, Check<str>); 16] = [
    ("date-time", |text| date_time_offset(text) == Some(Offset::Present)),
    ("time", |text| time_offset(text) == Some(Offset::Present)),
    ("iso-date-time", |text| date_time_offset(text).is_some()),
    ("iso-time", |text| time_offset(text).is_some()),
    ("duration", is_duration),
    ("email", is_email),
    ("hostname", is_hostname),
    ("uri", is_uri),
    ("uri-reference", |text| has_uri_syntax(&text.replace('"', ""))),
    ("url", is_public_url),
    ("uuid", is_uuid),
    ("byte", |text| text.split('\n').any(is_padded_base64)),
    // It does not know the first two, and takes as a pattern nearly any text.
    ("iri", |_| true),
    ("iri-reference", |_| true),
    ("regex", |_| true),
    ("date", is_date),
];

pub(super) const OF_NUMBERS: [(&str, Check<Number>); 2] = [
    ("int32", |number| whole(number).is_some_and(|value| (f64::from(i32::MIN)..=f64::from(i32::MAX)).contains(&value))),
    ("int64", |number| whole(number).is_some()),
];

/// Whether a time says how far it is from UTC.
#[derive(PartialEq)]
enum Offset {
    Present,
    Absent,
}

/// Whether an offset from UTC is all that a text lacks to be of this format, as with Python's naive `datetime`.
pub fn lacks_only_offset(format: &str, text: &str) -> bool {
    match format {
        "date-time" => date_time_offset(text) == Some(Offset::Absent),
        "time" => time_offset(text) == Some(Offset::Absent),
        _ => false,
    }
}

fn whole(number: &Number) -> Option<f64> {
    number.as_f64().filter(|value| value.fract() == 0.0)
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_two_digits_up_to(text: &str, max: u8) -> bool {
    text.len() == 2 && is_digits(text) && text.parse::<u8>().is_ok_and(|value| value <= max)
}

fn is_date(text: &str) -> bool {
    let lengths: Vec<usize> = text.splitn(4, '-').map(str::len).collect();
    lengths == [4, 2, 2] && text.parse::<jiff::civil::Date>().is_ok()
}

/// `None` if it is no date with a time.
fn date_time_offset(text: &str) -> Option<Offset> {
    let (date, time) = text.split_once(|c: char| c == 'T' || c == 't' || c.is_whitespace())?;
    if is_date(date) { time_offset(time) } else { None }
}

/// `None` if it is no time.
fn time_offset(text: &str) -> Option<Offset> {
    let (clock, offset) = text.split_at(text.find(['Z', 'z', '+', '-']).unwrap_or(text.len()));
    let (clock, fraction) = clock.split_once('.').unwrap_or((clock, "0"));
    let parts: Vec<&str> = clock.splitn(4, ':').collect();
    let [hour, minute, second] = parts[..] else { return None };
    // A leap second ends a day in UTC, which may be any minute in another zone.
    let may_leap = offset.len() > 1 || (hour == "23" && minute == "59");
    let is_valid = is_two_digits_up_to(hour, 23)
        && is_two_digits_up_to(minute, 59)
        && is_two_digits_up_to(second, if may_leap { 60 } else { 59 })
        && is_digits(fraction);
    match offset {
        "" if is_valid => Some(Offset::Absent),
        _ if is_valid && is_offset(offset) => Some(Offset::Present),
        _ => None,
    }
}

/// `Z`, `+01`, `+0100` or `+01:00`.
fn is_offset(text: &str) -> bool {
    let Some(digits) = text.strip_prefix(['+', '-']) else { return text.eq_ignore_ascii_case("z") };
    let Some((hours, rest)) = digits.split_at_checked(2) else { return false };
    let minutes = rest.strip_prefix(':').unwrap_or(rest);
    is_two_digits_up_to(hours, 23) && (rest.is_empty() || is_two_digits_up_to(minutes, 59))
}

/// It has no sign and no fraction, both of which pydantic writes for a `timedelta`.
fn is_duration(text: &str) -> bool {
    let Some(amounts) = text.strip_prefix('P') else { return false };
    match amounts.split_once('T') {
        Some((date, time)) => has_units(date, "YMD") && !time.is_empty() && has_units(time, "HMS"),
        None => !amounts.is_empty() && (has_units(amounts, "YMD") || has_units(amounts, "W")),
    }
}

/// Whether it is whole numbers, each followed by one of these units, in their order.
fn has_units(mut text: &str, units: &str) -> bool {
    for unit in units.chars() {
        if let Some((amount, rest)) = text.split_once(unit)
            && is_digits(amount)
        {
            text = rest;
        }
    }
    text.is_empty()
}

fn is_email(text: &str) -> bool {
    let Some((mailbox, domain)) = text.split_once('@') else { return false };
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "!#$%&'*+-/=?^_`{|}~".contains(c);
    let is_mailbox = mailbox.split('.').all(|atom| !atom.is_empty() && atom.chars().all(is_allowed));
    is_mailbox && domain.contains('.') && domain.split('.').all(is_label)
}

fn is_hostname(text: &str) -> bool {
    let name = text.strip_suffix('.').unwrap_or(text);
    name.len() <= 253 && name.split('.').all(|label| label.len() <= 63 && is_label(label))
}

fn is_label(label: &str) -> bool {
    let has_inner_hyphens_only = !label.starts_with('-') && !label.ends_with('-');
    !label.is_empty() && has_inner_hyphens_only && label.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
}

fn is_uri(text: &str) -> bool {
    let Some((scheme, rest)) = text.split_once(':') else { return false };
    let is_scheme = scheme.starts_with(|c: char| c.is_ascii_alphabetic())
        && scheme.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c));
    let has_path = !rest.is_empty() && !rest.starts_with(['?', '#']);
    is_scheme && has_path && has_uri_syntax(text)
}

/// Whatever is no valid authority, such as a port that is a word, may pass as a path.
fn has_uri_syntax(text: &str) -> bool {
    UriReferenceStr::new(text).is_ok() || UriReferenceStr::new(&format!("./{text}")).is_ok()
}

/// OpenAPI's `url` is an address on the internet, so `localhost` and private networks are refused.
fn is_public_url(text: &str) -> bool {
    let Ok(url) = url::Url::parse(text) else { return false };
    let Some(host) = url.host_str() else { return false };
    let is_public = match host.parse::<Ipv4Addr>() {
        Ok(address) => !(address.is_private() || address.is_loopback() || address.is_link_local()),
        Err(_) => host.contains('.') && host.split('.').all(is_label),
    };
    is_public && matches!(url.scheme(), "http" | "https" | "ftp") && !text.contains(char::is_whitespace)
}

fn is_uuid(text: &str) -> bool {
    let lowercase = text.to_ascii_lowercase();
    let digits = lowercase.strip_prefix("urn:uuid:").unwrap_or(&lowercase);
    let lengths: Vec<usize> = digits.splitn(6, '-').map(str::len).collect();
    lengths == [8, 4, 4, 4, 12] && digits.chars().all(|c| c.is_ascii_hexdigit() || c == '-')
}

fn is_padded_base64(line: &str) -> bool {
    match STANDARD.decode(line.trim_end_matches('\r')) {
        Ok(_) => true,
        Err(error) => matches!(error, base64::DecodeError::InvalidLastSymbol { .. }),
    }
}

#[cfg(test)]
mod tests;
