//! Reading the versions that a server names, and choosing among them.

use crate::{
    protocol::{
        Revision, rpc,
        wire::{Defect, DefectKind, RpcError},
    },
    support::{
        json::Json,
        problem::{Code, Problem, Result},
        text::{quoted, some_of},
    },
};

/// The versions in an array that is a member of `object`.
pub fn listed(object: Json<'_>, key: &str) -> Vec<String> {
    object.items(key).map(|version| version.plain().into_owned()).collect()
}

/// Whether only a server of 2026-07-28 or later sends this error.
pub fn is_stateless_error(error: RpcError<'_>) -> bool {
    matches!(error.code(), Some(rpc::HEADER_MISMATCH | rpc::MISSING_CAPABILITY | rpc::UNSUPPORTED_VERSION))
}

/// The versions that an error offers instead of `asked`: its `supported` list, or else the dates in its text.
pub fn offered(error: Option<RpcError<'_>>, text: &str, asked: Revision) -> Vec<String> {
    let supported = error.and_then(RpcError::data).map(|data| listed(data, "supported")).unwrap_or_default();
    if !supported.is_empty() || !text.to_ascii_lowercase().contains("version") {
        return supported;
    }
    let dates = text.split(|c: char| !c.is_ascii_digit() && c != '-').filter(|word| is_date(word));
    dates.filter(|date| *date != asked.date()).map(String::from).collect()
}

/// Whether a word has the form `YYYY-MM-DD`.
fn is_date(word: &str) -> bool {
    let fits = |(at, byte): (usize, u8)| if at == 4 || at == 7 { byte == b'-' } else { byte.is_ascii_digit() };
    word.len() == 10 && word.bytes().enumerate().all(fits)
}

/// The newest of the server's versions that we speak, and that the user allows.
pub fn choose(offered: &[String], pinned: Option<Revision>) -> Result<Revision> {
    let spoken: Vec<Revision> = offered.iter().filter_map(|date| date.parse().ok()).collect();
    let Some(newest) = spoken.iter().copied().max() else { return Err(none_in_common(offered)) };
    match pinned {
        None => Ok(newest),
        Some(pin) if spoken.contains(&pin) => Ok(pin),
        Some(pin) => {
            let message = format!("the server does not speak {pin}, which --protocol asks for");
            Err(Problem::new(Code::UnsupportedVersion, message)
                .with_evidence("server", some_of(offered, 10))
                .hint(format!("leave --protocol out, or use --protocol {newest}")))
        }
    }
}

fn none_in_common(offered: &[String]) -> Problem {
    let theirs = if offered.is_empty() { "(none listed)".to_owned() } else { some_of(offered, 10) };
    Problem::new(Code::UnsupportedVersion, "the server speaks no revision that mcpcli does")
        .with_evidence("server", theirs)
        .with_evidence("mcpcli", Revision::all_dates())
}

/// The revision to speak after an `initialize` that asked for `asked` was answered with `result`.
/// If the server named no published revision with a handshake, there is a defect too.
pub fn settle(result: Json<'_>, asked: Revision, pinned: Option<Revision>) -> Result<(Revision, Option<Defect>)> {
    let stated = result.get("protocolVersion").or(result.get("protocol_version"));
    let version = stated.map(|version| version.plain().into_owned()).unwrap_or_default();
    let assumed = match version.parse::<Revision>() {
        Ok(revision) if revision.has().handshake => return Ok((choose(&[version], pinned)?, None)),
        // Nobody can say what a later revision changed.
        Err(_) if is_date(&version) && version.as_str() > Revision::NEWEST.date() => {
            return Err(none_in_common(&[version]));
        }
        Err(_) if is_date(&version) => {
            Revision::ALL.into_iter().rfind(|revision| revision.date() <= version.as_str()).unwrap_or(Revision::OLDEST)
        }
        _ => asked,
    };
    if pinned.is_some_and(|pin| pin != assumed) {
        return Ok((choose(&[version], pinned)?, None));
    }
    let evidence = format!("initialize was answered with protocol version {}, read as {assumed}", quoted(&version));
    Ok((assumed, Some(Defect::new(DefectKind::UnknownVersion, evidence))))
}

#[cfg(test)]
mod tests {
    use super::{Revision::*, *};
    use crate::support::json::tests::json;

    #[test]
    fn versions_are_found_in_plain_words() {
        let words = "Unsupported protocol version: 2025-11-25. Supported versions: 2024-11-05, 2025-03-26";
        assert_eq!(choose(&offered(None, words, Nov2025), None).unwrap(), Mar2025);
        assert!(offered(None, "down since 2025-03-26", Nov2025).is_empty());
    }

    #[test]
    fn an_odd_handshake_version_is_tolerated_unless_it_is_from_the_future() {
        let settled = |version: &str, pin| {
            let result = json(&format!(r#"{{"protocolVersion":"{version}"}}"#));
            settle(result.view(), Nov2025, pin).ok().map(|(revision, defect)| (revision, defect.is_some()))
        };
        assert_eq!(settled("2025-03-26", None), Some((Mar2025, false)));
        assert_eq!(settled("2024-10-07", None), Some((Nov2024, true)));
        assert_eq!(settled("2026-07-28", None), Some((Nov2025, true)));
        assert_eq!(settled("2031-01-01", None), None);
        assert_eq!(settled("2025-03-26", Some(Nov2025)), None);
        assert_eq!(settled("2025-01-01", Some(Nov2025)), None);
    }
}
