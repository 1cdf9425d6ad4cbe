//! The heads of HTTP requests and responses.

use std::borrow::Cow;

use http::{
    HeaderMap, Method, StatusCode,
    header::{CONTENT_TYPE, SET_COOKIE},
};
use url::Url;

use crate::support::secret::spot;

pub const JSON: &str = "application/json";
pub const EVENT_STREAM: &str = "text/event-stream";

#[derive(Clone, Debug)]
pub struct RequestHead {
    pub method: Method,
    pub url: Url,
    pub headers: HeaderMap,
}

#[derive(Clone, Debug)]
pub struct ResponseHead {
    pub status: StatusCode,
    pub headers: HeaderMap,
}

/// A header's first value, with U+FFFD for what is not UTF-8.
pub fn header_text<'a>(headers: &'a HeaderMap, name: &str) -> Option<Cow<'a, str>> {
    headers.get(name).map(|value| String::from_utf8_lossy(value.as_bytes()))
}

impl RequestHead {
    /// The names of the headers that carry credentials.
    pub fn credentials(&self) -> impl Iterator<Item = &str> {
        let names = self.headers.keys().map(|name| name.as_str());
        names.filter(|name| spot::is_secret_name(name) && *name != "cookie")
    }

    pub fn header(&self, name: &str) -> Option<Cow<'_, str>> {
        header_text(&self.headers, name)
    }
}

impl ResponseHead {
    /// The credentials that it hands out: in cookies, and in the URL of a redirect.
    pub fn secrets(&self, requested: &Url) -> Vec<String> {
        let mut secrets = Vec::new();
        for cookie in self.headers.get_all(SET_COOKIE) {
            secrets.extend(spot::in_pair("set-cookie", &String::from_utf8_lossy(cookie.as_bytes())));
        }
        if let Some(location) = self.header("location")
            && let Ok(target) = requested.join(&location)
        {
            secrets.extend(spot::in_url(&target));
            // The query of an OAuth redirect is a form, in which `code` is a secret too.
            secrets.extend(spot::in_body(target.query().unwrap_or_default().as_bytes()));
        }
        secrets
    }

    pub fn header(&self, name: &str) -> Option<Cow<'_, str>> {
        header_text(&self.headers, name)
    }

    /// The content type without its parameters, in lower case. It is empty if there is none.
    pub fn media_type(&self) -> String {
        let content_type = self.header(CONTENT_TYPE.as_str()).unwrap_or_default();
        content_type.split(';').next().unwrap_or_default().trim().to_ascii_lowercase()
    }

    pub fn is_event_stream(&self) -> bool {
        self.media_type() == EVENT_STREAM
    }
}
