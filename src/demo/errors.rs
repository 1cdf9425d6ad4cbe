//! The errors that rmcp leaves out, for both transports.

use rmcp::ErrorData;
use rmcp::model::{ClientJsonRpcMessage, GetMeta, ProtocolVersion, RequestId, ServerJsonRpcMessage};
use serde::Deserialize;
use serde_json::Value;

const LOG_LEVEL: &str = "io.modelcontextprotocol/logLevel";

/// The answer JSON-RPC asks for when bytes are not a valid message. Notifications and responses never get one.
pub fn of_unreadable(bytes: &[u8]) -> Option<ServerJsonRpcMessage> {
    if bytes.trim_ascii().is_empty() {
        return None;
    }
    let Ok(value) = serde_json::from_slice::<Value>(bytes) else {
        return Some(ServerJsonRpcMessage::error(ErrorData::parse_error("Parse error", None), None));
    };
    let is_notification = value["method"].is_string() && value.get("id").is_none();
    let is_response = value.get("method").is_none() && value.get("result").or(value.get("error")).is_some();
    let id = RequestId::deserialize(&value["id"]).ok();
    if is_notification || is_response {
        return None;
    }
    Some(ServerJsonRpcMessage::error(ErrorData::invalid_request("Invalid request", None), id))
}

/// rmcp reads an unknown log level as none.
pub fn of_log_level(message: &ClientJsonRpcMessage) -> Option<ServerJsonRpcMessage> {
    let ClientJsonRpcMessage::Request(envelope) = message else { return None };
    let meta = envelope.request.get_meta();
    let is_unknown = meta.protocol_version() == Some(ProtocolVersion::V_2026_07_28)
        && meta.get(LOG_LEVEL).is_some_and(|level| !level.is_null())
        && meta.log_level().is_none();
    if !is_unknown {
        return None;
    }
    let error = ErrorData::invalid_params("Unknown log level", None);
    Some(ServerJsonRpcMessage::error(error, Some(envelope.id.clone())))
}
