//! Whether a response came through a proxy or gateway. Without a sign of one, a message offers it only as a possibility.

use crate::protocol::wire::ResponseHead;

/// What proxies call themselves in `Server`.
const PROXY_NAMES: [&str; 10] =
    ["nginx", "openresty", "apache", "cloudflare", "envoy", "caddy", "iis", "awselb", "kong", "cloudfront"];
/// Headers that only a proxy or gateway adds.
const PROXY_HEADERS: [&str; 5] = ["via", "cf-ray", "x-amz-apigw-id", "x-envoy-upstream-service-time", "x-azure-ref"];

/// The sign of a proxy or gateway in a response, for people to read.
pub fn proxy_in(head: &ResponseHead) -> Option<String> {
    if let Some(server) = head.header("server")
        && PROXY_NAMES.iter().any(|name| server.to_lowercase().contains(name))
    {
        return Some(server.into_owned());
    }
    PROXY_HEADERS.iter().find_map(|name| Some(format!("{name}: {}", head.header(name)?)))
}

pub fn why_stream_is_silent(has_seen_proxy: bool) -> &'static str {
    if has_seen_proxy {
        "a proxy probably buffers it, or the server is slow"
    } else {
        "the server is slow or does not flush it, or a proxy, if there is one, buffers it"
    }
}
