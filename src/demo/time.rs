//! The `get_time` tool, and the clock behind the time resource.

use std::fmt;

use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};
use rmcp::model::{CallToolResult, ContentBlock, Tool};
use rmcp::object;
use serde_json::json;

use super::arguments::Arguments;

pub const NAME: &str = "get_time";

pub fn tool() -> Tool {
    let input = object!({
        "type": "object",
        "properties": {
            "timezone": {
                "type": "string",
                "description": "The IANA name of a time zone, such as Europe/Paris.",
                "default": "UTC"
            }
        }
    });
    let output = object!({
        "type": "object",
        "properties": {
            "timezone": { "type": "string", "description": "The IANA name of the time zone." },
            "datetime": { "type": "string", "description": "The local date and time with its offset, as in RFC 3339." },
            "unix_seconds": { "type": "integer", "description": "The seconds since 1970-01-01T00:00:00Z." }
        },
        "required": ["timezone", "datetime", "unix_seconds"]
    });
    Tool::new(NAME, "Get the current date and time in a time zone.", input)
        .with_title("Current time")
        .with_raw_output_schema(output.into())
}

pub fn call(arguments: &Arguments) -> Result<CallToolResult, String> {
    let name = arguments.string("timezone")?.unwrap_or("UTC");
    let now = Now::in_zone(name)
        .ok_or_else(|| format!("Unknown time zone {name:?}. Use an IANA name such as Europe/Paris."))?;
    // The specification asks for the JSON as text too, which `structured` adds.
    let mut result = CallToolResult::structured(json!({
        "timezone": now.zone,
        "datetime": now.time.strftime("%Y-%m-%dT%H:%M:%S%:z").to_string(),
        "unix_seconds": now.time.timestamp().as_second(),
    }));
    result.content.insert(0, ContentBlock::text(now.to_string()));
    Ok(result)
}

/// The current time in a named zone. It displays as a sentence.
pub struct Now {
    zone: String,
    time: ZonedDateTime,
}

impl Now {
    pub fn in_zone(name: &str) -> Option<Self> {
        // UTC has to work on systems without a time zone database.
        let zone = if name.eq_ignore_ascii_case("UTC") { TimeZone::UTC } else { TimeZone::get(name).ok()? };
        Some(Self { zone: zone.iana_name()?.to_owned(), time: Timestamp::now().to_zoned_datetime(zone) })
    }
}

impl fmt::Display for Now {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "It is {} in {}.", self.time.strftime("%H:%M:%S on %A, %-d %B %Y"), self.zone)
    }
}
