//! The redirect URI that an entry's host would use, which is the one that its client has registered.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use ring::digest::{SHA256, digest};
use url::Url;

use super::Definition;
use crate::hosts::profile::config::Redirect;

/// How much of the hash of a server's URL Codex puts in the path.
const SERVER_ID_BYTES: usize = 9;

/// What an entry or its file says of the redirect URI, short of giving it whole.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Callback {
    pub port: Option<u16>,
    /// Codex's for this one server, which gets no server id.
    pub own_url: Option<String>,
    /// Codex's for all servers.
    pub shared_url: Option<String>,
}

/// `None` if any will do: the entry says nothing of it, and its client is yet to be registered.
pub(super) fn of_host(definition: &Definition, server_url: &str, host: Option<&Redirect>) -> Option<String> {
    let callback = &definition.callback;
    let has_registered_uri = host.is_some() && definition.oauth.client_id.is_some();
    if *callback == Callback::default() && !has_registered_uri {
        return None;
    }
    let host = host.unwrap_or(&Redirect::USUAL);
    let written = callback.own_url.as_deref().or(callback.shared_url.as_deref());
    let mut uri = Url::parse(written.unwrap_or(host.uri)).ok()?;
    if written.is_none() || uri.port().is_none() {
        uri.set_port(callback.port.or(uri.port()).or(Some(0))).ok()?;
    }
    if host.ends_with_server_id && callback.own_url.is_none() {
        let hash = digest(&SHA256, Url::parse(server_url).ok()?.as_str().as_bytes());
        let server_id = BASE64_URL_SAFE_NO_PAD.encode(&hash.as_ref()[..SERVER_ID_BYTES]);
        uri.path_segments_mut().ok()?.pop_if_empty().push(&server_id);
    }
    Some(uri.into())
}

#[cfg(test)]
mod tests {
    use crate::hosts::config::Configured;

    fn redirect_uri(file: &str, text: &str) -> Option<String> {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join(file);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, text).unwrap();
        let configured = Configured::load(Some(&path)).unwrap();
        configured.entries[0].expand(&|_| None).unwrap().definition.oauth.redirect_uri
    }

    #[test]
    fn a_registered_client_gets_the_redirect_uri_of_its_host() {
        let cases = [
            (".mcp.json", r#"{"callbackPort": 81}"#, Some("http://localhost:81/callback")),
            (".cursor/mcp.json", r#"{"CLIENT_ID": "c"}"#, Some("http://localhost:8787/callback")),
            (".cursor/mcp.json", "{}", None),
            (".vscode/mcp.json", r#"{"clientId": "c"}"#, Some("http://127.0.0.1:33418/")),
            ("opencode.json", r#"{"callbackPort": 81}"#, Some("http://127.0.0.1:81/mcp/oauth/callback")),
            (".gemini/settings.json", r#"{"clientId": "c"}"#, Some("http://localhost:0/oauth/callback")),
            (".gemini/settings.json", r#"{"redirectUri": "http://localhost:81/x"}"#, Some("http://localhost:81/x")),
            ("any.json", r#"{"clientId": "c"}"#, None),
        ];
        for (file, oauth, expected) in cases {
            let text = format!(r#"{{"mcpServers": {{"s": {{"url": "https://mcp.invalid", "oauth": {oauth}}}}}}}"#);
            assert_eq!(redirect_uri(file, &text).as_deref(), expected, "{file} {oauth}");
        }
    }

    /// The expected values are those that Codex 0.177.4 gave.
    #[test]
    fn codex_adds_a_hash_of_the_servers_url() {
        let cases = [
            ("mcp_oauth_callback_port = 4321", "http://127.0.0.1:4321/callback/rTi2N_8yxW_m"),
            ("mcp_oauth_callback_url = 'http://localhost:4322/cb'", "http://localhost:4322/cb/rTi2N_8yxW_m"),
            ("mcp_servers.s.oauth.callback_port = 4323", "http://127.0.0.1:4323/callback/rTi2N_8yxW_m"),
            ("mcp_servers.s.oauth.callback_url = 'http://localhost:4324/cb'", "http://localhost:4324/cb"),
        ];
        for (setting, expected) in cases {
            let text = format!("{setting}\nmcp_servers.s.url = 'http://127.0.0.1:18099/mcp'");
            assert_eq!(redirect_uri(".codex/config.toml", &text).unwrap(), expected);
        }
    }
}
