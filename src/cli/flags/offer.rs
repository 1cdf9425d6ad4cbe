//! The flags that add to, or take from, the optional parts of what we send.

use clap::Args;

use super::{unused, values::parse_pair};
use crate::{
    client::Offer,
    support::{
        json::{JsonBuf, Kind, Object},
        secret,
    },
};

const APPS_EXTENSION: &str = "io.modelcontextprotocol/ui";
const APPS_SETTINGS: &str = r#"{"mimeTypes":["text/html;profile=mcp-app"]}"#;

#[derive(Args, Clone)]
#[command(next_help_heading = unused::OFFER)]
pub struct OfferFlags {
    /// Add a string to each request's _meta; KEY:=JSON adds any value
    #[arg(long, value_name = "KEY=VALUE", value_parser = parse_meta)]
    meta: Vec<Member>,
    /// Declare an extension: apps, or an identifier with any settings
    #[arg(long, value_name = "NAME[=JSON]", value_parser = parse_extension)]
    extension: Vec<Member>,
    /// Declare no client capabilities
    #[arg(long, conflicts_with_all = ["extension", "root"])]
    no_capabilities: bool,
    /// Send no progress token
    #[arg(long)]
    no_progress: bool,
    /// Do not open the optional GET stream
    #[arg(long)]
    no_get_stream: bool,
}

#[derive(Clone)]
struct Member {
    key: String,
    value: JsonBuf,
}

impl OfferFlags {
    pub fn resolve(&self) -> Offer {
        Offer {
            capabilities: self.no_capabilities.then(Object::new),
            extensions: to_object(&self.extension),
            meta: to_object(&self.meta),
            omits_progress_token: self.no_progress,
            omits_get_stream: self.no_get_stream,
            ..Offer::default()
        }
    }
}

fn to_object(members: &[Member]) -> Object {
    let mut object = Object::new();
    for member in members {
        object = object.json(&member.key, member.value.view());
    }
    object
}

/// The key is taken whole, since those of `_meta` have dots and slashes. Credentials are masked from now on.
fn parse_meta(word: &str) -> Result<Member, String> {
    let (key, text) = parse_pair(word)?;
    let member = match key.strip_suffix(':') {
        Some("") => return Err("write KEY:=JSON".to_owned()),
        Some(key) => Member { key: key.to_owned(), value: parse_json(&text)? },
        None => Member { key, value: JsonBuf::of(&text) },
    };
    secret::learn_pair(&member.key, &member.value.view().plain());
    Ok(member)
}

fn parse_extension(word: &str) -> Result<Member, String> {
    let (name, settings) = match word.split_once('=') {
        Some((name, settings)) => (name.strip_suffix(':').unwrap_or(name), Some(settings)),
        None => (word, None),
    };
    let key = if name.eq_ignore_ascii_case("apps") { APPS_EXTENSION } else { name };
    if !key.contains('/') {
        return Err("write apps, or an identifier with its prefix, such as com.example/name".to_owned());
    }
    let default_settings = if key == APPS_EXTENSION { APPS_SETTINGS } else { "{}" };
    let value = parse_json(settings.unwrap_or(default_settings))?;
    if !value.view().is(Kind::Object) {
        return Err("an extension's settings are a JSON object".to_owned());
    }
    Ok(Member { key: key.to_owned(), value })
}

fn parse_json(text: &str) -> Result<JsonBuf, String> {
    JsonBuf::parse(text).map_err(|error| format!("the value is not JSON: {error}"))
}
