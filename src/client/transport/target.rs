//! What a SERVER word points at.

use std::{fmt, path::Path};

use url::{Host, Url};

use super::Launch;
use crate::support::{
    os,
    problem::{Problem, Result},
    secret,
    text::quoted,
};

#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    Command(Launch),
    Url(Url),
    /// A connection that `open` has kept, by its name.
    Kept(String),
}

impl Target {
    /// Reads a URL or a command. A bare word, which may be a configured name, is `None`.
    pub fn parse(word: &str) -> Result<Option<Self>> {
        let word = word.trim();
        // With a slash it is an npm package, such as `@scope/server`.
        if let Some(name) = word.strip_prefix('@')
            && !name.contains('/')
        {
            return Ok(Some(Self::Kept(name.to_owned())));
        }
        let has_scheme = word.split_once("://").is_some_and(|(scheme, _)| scheme.chars().all(char::is_alphanumeric));
        if has_scheme {
            return Self::url(word).map(Some);
        }
        let is_path = word.starts_with(['/', '.', '~', '\\']) || Path::new(word).is_absolute();
        if is_path || word.contains(char::is_whitespace) {
            return Ok(Some(Self::Command(Launch::parse(word)?)));
        }
        match Url::parse(&format!("http://{word}")) {
            // A number alone parses as an address, but nobody means it so.
            Ok(url) if is_loopback(&url) && word.contains(['.', ':', '/']) => Self::url(url.as_str()).map(Some),
            _ => Ok(None),
        }
    }

    pub fn url(text: &str) -> Result<Self> {
        let url = Url::parse(text).map_err(|error| {
            // The user and the query may hold secrets, which cannot be learned from a URL that does not parse.
            let without_user = text.rsplit('@').next().unwrap_or(text);
            let shown = without_user.split('?').next().unwrap_or_default();
            Problem::usage(format!("{} is not a URL", quoted(shown))).because(error)
        })?;
        secret::learn_url(&url);
        if !matches!(url.scheme(), "http" | "https") {
            return Err(Problem::usage(format!("MCP has no transport for {}:// URLs", url.scheme()))
                .hint("give an http:// or https:// URL, or a command"));
        }
        Ok(Self::Url(url))
    }

    /// The same port and path under another scheme.
    pub fn url_with_scheme(url: &Url, scheme: &str) -> Option<Url> {
        let mut other = url.clone();
        other.set_scheme(scheme).ok()?;
        other.set_port(url.port_or_known_default()).ok()?;
        Some(other)
    }
}

/// The form that SERVER takes on a command line, with secrets masked.
impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Command(launch) => f.write_str(&os::join_command(secret::mask_words(&launch.words))),
            Self::Kept(name) => write!(f, "@{name}"),
            Self::Url(url) => f.write_str(&secret::mask_url(url)),
        }
    }
}

/// Whether the URL names this machine. `0.0.0.0` does, since servers print it as their address.
pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
        Some(Host::Ipv4(address)) => address.is_loopback() || address.is_unspecified(),
        Some(Host::Ipv6(address)) => address.to_canonical().is_loopback() || address.is_unspecified(),
        None => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(word: &str) -> Option<String> {
        Target::parse(word).unwrap().map(|target| target.to_string())
    }

    #[test]
    fn only_loopback_may_leave_out_the_scheme() {
        assert_eq!(shown("localhost:8000/mcp").unwrap(), "http://localhost:8000/mcp");
        assert_eq!(shown("[::1]:80/x").unwrap(), "http://[::1]/x");
        for bare in ["example.com/mcp", "github", "0", "localhost.example.com:80"] {
            assert_eq!(shown(bare), None, "{bare}");
        }
    }

    #[test]
    fn a_command_is_split_and_never_expanded() {
        let words = ["npx", "remote", "http://h/mcp", "a b", "$HOME"];
        assert_eq!(shown(r#"npx remote http://h/mcp "a b" $HOME"#).unwrap(), os::join_command(words));
        assert!(Target::parse("node \"unclosed").is_err());
    }
}
