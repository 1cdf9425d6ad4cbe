//! A quick reading of the line that most of a recording consists of: a frame, laid out as our encoder does it.
//!
//! Any other line, damaged or not, is left to serde.

use crate::{
    debug::recording::{JSON_MEMBER, LINE_START},
    protocol::event::Direction,
};

#[derive(Debug, PartialEq, Eq)]
pub struct FrameLine<'a> {
    pub run: &'a str,
    pub us: u64,
    pub conn: u64,
    pub exchange: Option<u64>,
    pub from: Direction,
    /// It has not been checked.
    pub json: &'a [u8],
}

impl<'a> FrameLine<'a> {
    pub fn read(line: &'a [u8]) -> Option<Self> {
        let rest = line.strip_prefix(LINE_START)?;
        let length = rest.iter().position(|byte| !byte.is_ascii_alphanumeric() && *byte != b'-')?;
        let (run, rest) = rest.split_at(length);
        let (us, rest) = number(rest.strip_prefix(br#"","kind":"frame","us":"#)?)?;
        let (conn, mut rest) = number(rest.strip_prefix(br#","conn":"#)?)?;
        let mut exchange = None;
        if let Some(digits) = rest.strip_prefix(br#","exchange":"#) {
            let (id, after) = number(digits)?;
            exchange = Some(id);
            rest = after;
        }
        let (from, rest) = match rest.strip_prefix(br#","from":"client""#) {
            Some(rest) => (Direction::ToServer, rest),
            None => (Direction::ToClient, rest.strip_prefix(br#","from":"server""#)?),
        };
        let json = rest.strip_prefix(JSON_MEMBER)?.strip_suffix(b"}")?;
        Some(Self { run: str::from_utf8(run).ok()?, us, conn, exchange, from, json })
    }
}

/// The whole number at the start, and what follows it.
fn number(text: &[u8]) -> Option<(u64, &[u8])> {
    let length = text.iter().position(|byte| !byte.is_ascii_digit())?;
    let (digits, rest) = text.split_at(length);
    if matches!(digits, [] | [b'0', _, ..]) {
        return None;
    }
    let mut value: u64 = 0;
    for digit in digits {
        value = value.checked_mul(10)?.checked_add(u64::from(digit - b'0'))?;
    }
    Some((value, rest))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::{debug::recording::Line, support::json::tests::seeded};

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn what_it_reads_is_what_serde_reads(
            us in "[0-9]{0,21}",
            exchange in r#"(,"exchange":[1-9][0-9]{0,3})?"#,
            run in r#"[a-z0-9\\"-]{0,4}"#,
            from in "client|server|other",
        ) {
            let line = format!(r#"{{"run":"{run}","kind":"frame","us":{us},"conn":1{exchange},"from":"{from}","json":{{}}}}"#);
            let by_serde = serde_json::from_str::<Line>(&line).ok().map(|line| FrameLine {
                run: line.run,
                us: line.us.unwrap(),
                conn: 1,
                exchange: line.exchange,
                from: line.from.unwrap(),
                json: b"{}",
            });
            prop_assert_eq!(FrameLine::read(line.as_bytes()), by_serde);
        }
    }
}
