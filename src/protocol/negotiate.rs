//! Finding the revision: pure decisions on what a server answered.

use serde::Serialize;

use super::{Revision, meta, rpc};
use crate::{
    protocol::wire::{Defect, DefectKind, RpcError},
    support::{
        json::{Json, JsonBuf},
        problem::{Code, Problem, Result},
        text::{quoted, some_of},
    },
};

/// What a server says of itself.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Identity {
    #[serde(rename = "protocolVersion")]
    pub revision: Revision,
    pub server_info: Option<JsonBuf>,
    pub capabilities: JsonBuf,
    pub instructions: Option<JsonBuf>,
    /// Only a stateless server lists its revisions.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub supported_versions: Vec<String>,
}

impl Identity {
    /// Reads the result of `initialize` or `server/discover`.
    pub fn read(revision: Revision, result: Json<'_>) -> Self {
        Self {
            revision,
            server_info: result.at(&["_meta", meta::SERVER_INFO]).or(result.get("serverInfo")).map(Json::to_buf),
            capabilities: result.get("capabilities").map_or_else(|| JsonBuf::of(&serde_json::Map::new()), Json::to_buf),
            instructions: result.get("instructions").map(Json::to_buf),
            supported_versions: strings(result, "supportedVersions"),
        }
    }

    pub fn name(&self) -> String {
        let name = self.server_info.as_ref().and_then(|info| info.view().get_str("name"));
        name.map_or_else(|| "the server".to_owned(), |name| crate::support::text::preview(&*name, 60))
    }

    /// Whether a capability is declared, and not as `false`.
    pub fn declares(&self, path: &[&str]) -> bool {
        self.capabilities.view().at(path).is_some_and(|value| value.as_bool() != Some(false))
    }
}

fn strings(object: Json<'_>, key: &str) -> Vec<String> {
    object.items(key).map(|version| version.plain().into_owned()).collect()
}

/// Whether only a server of 2026-07-28 or later sends this error.
pub fn is_stateless_error(error: RpcError<'_>) -> bool {
    matches!(error.code(), Some(rpc::HEADER_MISMATCH | rpc::MISSING_CAPABILITY | rpc::UNSUPPORTED_VERSION))
}

/// The versions that a refusal offers instead of `asked`: its `supported` list, or else the dates in its words.
pub fn offered(error: Option<RpcError<'_>>, words: &str, asked: Revision) -> Vec<String> {
    let listed = error.and_then(RpcError::data).map(|data| strings(data, "supported")).unwrap_or_default();
    if !listed.is_empty() || !words.to_ascii_lowercase().contains("version") {
        return listed;
    }
    let dates = words.split(|c: char| !c.is_ascii_digit() && c != '-').filter(|word| is_date(word));
    dates.filter(|date| *date != asked.date()).map(String::from).collect()
}

fn is_date(word: &str) -> bool {
    word.len() == 10 && word.bytes().enumerate().all(|(at, byte)| byte.is_ascii_digit() != (at == 4 || at == 7))
}

/// The newest of the server's versions that we speak, and that the user allows.
pub fn choose(offered: &[String], pinned: Option<Revision>) -> Result<Revision> {
    let spoken = offered.iter().filter_map(|date| date.parse::<Revision>().ok());
    let newest = spoken.clone().max();
    spoken.filter(|revision| pinned.is_none_or(|pin| pin == *revision)).max().ok_or_else(|| {
        let theirs = if offered.is_empty() { "(none listed)".to_owned() } else { some_of(offered, 10) };
        match (pinned, newest) {
            (Some(pin), Some(newest)) => Problem::new(
                Code::UnsupportedVersion,
                format!("the server does not speak {pin}, which --protocol asks for"),
            )
            .with_evidence("server", theirs)
            .hint(format!("leave --protocol out, or use --protocol {newest}")),
            _ => Problem::new(Code::UnsupportedVersion, "the server speaks no revision that mcpcli does")
                .with_evidence("server", theirs)
                .with_evidence("mcpcli", Revision::all_dates()),
        }
    })
}

/// The revision to speak after an `initialize` that asked for `asked` was answered with `result`.
pub fn settle(result: Json<'_>, asked: Revision, pinned: Option<Revision>) -> Result<(Revision, Option<Defect>)> {
    let version = result.get("protocolVersion").map(|version| version.plain().into_owned()).unwrap_or_default();
    let assumed = match version.parse::<Revision>() {
        Ok(revision) if revision.has().handshake => return Ok((choose(&[version], pinned)?, None)),
        Ok(_) => asked,
        // Nobody can say what a later revision changed.
        Err(_) if is_date(&version) && version.as_str() > Revision::NEWEST.date() => {
            return choose(&[version], None).map(|revision| (revision, None));
        }
        Err(_) if is_date(&version) => {
            Revision::ALL.into_iter().rfind(|revision| revision.date() <= version.as_str()).unwrap_or(Revision::OLDEST)
        }
        Err(_) => asked,
    };
    if pinned.is_some_and(|pin| pin != assumed) {
        return choose(&[version], pinned).map(|revision| (revision, None));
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
