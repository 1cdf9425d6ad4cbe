//! What a server says of itself.

use serde::Serialize;

use super::versions::listed;
use crate::{
    protocol::{Revision, meta},
    support::{
        json::{Json, JsonBuf},
        text::preview,
    },
};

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
            supported_versions: listed(result, "supportedVersions"),
        }
    }

    /// The server's name, fit for a sentence.
    pub fn name(&self) -> String {
        match self.server_info.as_ref().and_then(|info| info.view().get_str("name")) {
            Some(name) => preview(&*name, 60),
            None => "the server".to_owned(),
        }
    }

    /// Whether a capability is declared, and not as `false`.
    pub fn declares(&self, path: &[&str]) -> bool {
        self.capabilities.view().at(path).is_some_and(|value| value.as_bool() != Some(false))
    }
}
