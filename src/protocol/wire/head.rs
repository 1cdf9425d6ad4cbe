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

pub fn header_text<'a>(headers: &'a HeaderMap, name: &str) -> Option<Cow<'a, str>> {
    headers.get(name).map(|value| String::from_utf8_lossy(value.as_bytes()))
}

impl RequestHead {
    /// The names of the headers that carry credentials.
    pub fn credentials(&self) -> impl Iterator<Item = &str> {
        self.headers.keys().map(|name| name.as_str()).filter(|name| spot::is_secret_name(name) && *name != "cookie")
    }

    pub fn header(&self, name: &str) -> Option<Cow<'_, str>> {
        header_text(&self.headers, name)
    }
}

impl ResponseHead {
    /// The credentials that it hands out: in cookies, and in the URL of a redirect.
    pub fn secrets(&self, requested: &Url) -> Vec<String> {
        let location = self.header("location").and_then(|to| requested.join(&to).ok());
        let in_location =
            |to: &Url| [spot::in_url(to), spot::in_body(to.query().unwrap_or_default().as_bytes())].concat();
        let cookies = self.headers.get_all(SET_COOKIE).iter().map(|cookie| String::from_utf8_lossy(cookie.as_bytes()));
        cookies
            .flat_map(|cookie| spot::in_pair("set-cookie", &cookie))
            .chain(location.iter().flat_map(in_location))
            .collect()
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
