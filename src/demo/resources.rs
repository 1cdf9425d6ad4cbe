//! The demo's fixed resource and its resource template.

use percent_encoding::percent_decode_str;
use rmcp::ErrorData;
use rmcp::model::{CacheScope, ReadResourceResult, Resource, ResourceContents, ResourceTemplate};
use serde_json::json;

use super::time::Now;

pub const ABOUT_URI: &str = "demo://about";
pub const TIME_TEMPLATE: &str = "demo://time/{timezone}";

const TEXT: &str = "text/plain";
const ABOUT: &str = "This is the demo server built into mcpcli. It offers a few harmless tools, resources and a \
    prompt, so that there is something to try the client on.";

pub fn list() -> Vec<Resource> {
    vec![Resource::new(ABOUT_URI, "about").with_description("What this server is for.").with_mime_type(TEXT)]
}

pub fn templates() -> Vec<ResourceTemplate> {
    let time = ResourceTemplate::new(TIME_TEMPLATE, "time");
    vec![time.with_description("The current time in an IANA time zone, such as Europe/Paris.").with_mime_type(TEXT)]
}

pub fn read(uri: &str) -> Result<ReadResourceResult, ErrorData> {
    let (text, ttl_ms) = match uri {
        ABOUT_URI => (ABOUT.to_owned(), 60_000),
        _ => (time(uri).ok_or_else(|| not_found(uri))?.to_string(), 0),
    };
    let contents = ResourceContents::text(text, uri).with_mime_type(TEXT);
    Ok(ReadResourceResult::new(vec![contents]).with_ttl_ms(ttl_ms).with_cache_scope(CacheScope::Public))
}

fn time(uri: &str) -> Option<Now> {
    Now::in_zone(&percent_decode_str(uri.strip_prefix("demo://time/")?).decode_utf8().ok()?)
}

/// rmcp changes the code to the one the revision uses.
fn not_found(uri: &str) -> ErrorData {
    ErrorData::resource_not_found(format!("Resource not found: {uri}"), Some(json!({ "uri": uri })))
}
