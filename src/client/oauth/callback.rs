//! The loopback listener that a browser is sent back to, and the checks on what it brings.

use std::{
    fmt,
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr},
    time::Duration,
};

use axum::{Router, response::Html, routing::get};
use futures_util::future::try_join_all;
use http::{StatusCode, Uri};
use tokio::sync::mpsc;
use url::{Host, Position, Url, form_urlencoded};

use super::{Discovery, User, hints::OauthError};
use crate::{
    client::listen::Listener,
    support::{
        problem::{Code, Problem, Result},
        secret::Secret,
        text::{duration, preview},
    },
};

const LOGIN_TIMEOUT: Duration = Duration::from_secs(600);

/// It shows nothing from the request, which may have come from anywhere.
const PAGE: &str = "<!doctype html><meta charset=utf-8><title>mcpcli</title>\
    <body style='font:1.1rem system-ui;margin:20vh auto;max-width:28rem'>\
    <h1>Back to the terminal</h1><p>mcpcli has the answer, and shows there how the login went. You can close this tab.";

const IPV4: IpAddr = IpAddr::V4(Ipv4Addr::LOCALHOST);
const IPV6: IpAddr = IpAddr::V6(Ipv6Addr::LOCALHOST);

/// A redirect URI that we can listen at: plain http on loopback. Port 0 stands for a free one.
#[derive(Clone)]
pub struct Redirect {
    url: Url,
    /// It was written without even the slash that a URL parser adds. Redirect URIs are compared as strings.
    has_no_path: bool,
}

impl fmt::Display for Redirect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = self.url.as_str();
        f.write_str(if self.has_no_path { text.trim_end_matches('/') } else { text })
    }
}

impl Redirect {
    pub fn parse(text: &str) -> Option<Self> {
        let url = Url::parse(text).ok().filter(|url| url.scheme() == "http" && url.fragment().is_none())?;
        let is_loopback =
            url.host_str() == Some("localhost") || address_of(&url).is_some_and(|address| address.is_loopback());
        let has_no_path = &url[Position::BeforePath..] == "/" && !text.ends_with('/');
        is_loopback.then_some(Self { url, has_no_path })
    }

    pub(super) fn at_port(port: u16) -> Self {
        Self::parse(&format!("http://{IPV4}:{port}/callback")).expect("an IPv4 address and a port make a URL")
    }

    /// Whether a registered URI covers this one. Without a port it covers any (RFC 8252, 7.3).
    pub(super) fn is_covered_by(&self, registered: &Self) -> bool {
        registered.url.host() == self.url.host()
            && registered.url.path() == self.url.path()
            && (!registered.has_port() || registered.url.port() == self.url.port())
    }

    pub(super) fn has_port(&self) -> bool {
        self.url.port().is_some()
    }

    /// The URI with `loopback` in place of 127.0.0.1, which a machine may lack (RFC 8252, 7.3).
    fn on(mut self, loopback: IpAddr) -> Self {
        if address_of(&self.url) == Some(IPV4) {
            let _ = self.url.set_ip_host(loopback);
        }
        self
    }
}

/// Where to listen for a redirect URI. `loopback` stands for `localhost`.
fn socket_address(uri: &Url, loopback: IpAddr) -> SocketAddr {
    SocketAddr::new(address_of(uri).unwrap_or(loopback), uri.port().unwrap_or(80))
}

fn address_of(url: &Url) -> Option<IpAddr> {
    match url.host()? {
        Host::Ipv4(address) => Some(address.into()),
        Host::Ipv6(address) => Some(address.into()),
        Host::Domain(_) => None,
    }
}

pub(super) struct Callback {
    listeners: Vec<Listener>,
    /// The redirect URI, with the port that is listened on.
    pub redirect: Redirect,
}

impl Callback {
    pub async fn listen(redirect: Redirect) -> Result<Self> {
        let has_ipv4 = Listener::bind((IPV4, 0).into()).await.is_ok();
        let loopback = if has_ipv4 { IPV4 } else { IPV6 };
        let mut redirect = redirect.on(loopback);
        let listener = Listener::bind(socket_address(&redirect.url, loopback)).await?;
        let port = listener.address.port();
        let _ = redirect.url.set_port(Some(port));

        let mut listeners = vec![listener];
        // A browser may take `localhost` for either address.
        if address_of(&redirect.url).is_none()
            && has_ipv4
            && let Ok(on_ipv6) = Listener::bind((IPV6, port).into()).await
        {
            listeners.push(on_ipv6);
        }
        Ok(Self { listeners, redirect })
    }

    /// Sends the user to the page, and gives the query that comes back: by the browser, or pasted.
    pub async fn wait(self, user: &dyn User, page: Url) -> Result<String> {
        let (sender, mut queries) = mpsc::channel(1);
        let path = self.redirect.url.path().to_owned();
        // The path may be a host's, so it is compared here rather than read as a route's pattern.
        let receive = async move |asked: Uri| {
            if asked.path() != path {
                return Err(StatusCode::NOT_FOUND);
            }
            let query = asked.query().ok_or(StatusCode::NOT_FOUND)?;
            let _ = sender.try_send(query.to_owned());
            Ok(([("connection", "close"), ("referrer-policy", "no-referrer")], Html(PAGE)))
        };
        let router = Router::new().fallback(get(receive));
        let serving = try_join_all(self.listeners.into_iter().map(|listener| listener.serve(router.clone())));
        tokio::select! {
            Some(query) = queries.recv() => Ok(query),
            pasted = user.visit(page) => query_in(&pasted, &self.redirect.url),
            Err(problem) = serving => Err(problem),
            () = tokio::time::sleep(LOGIN_TIMEOUT) => Err(not_finished(&self.redirect)),
        }
    }
}

/// An authorization server keeps some errors on its own page, so we learn of them only by its silence.
fn not_finished(redirect: &Redirect) -> Problem {
    Problem::new(Code::OauthLogin, format!("the login was not finished within {}", duration(LOGIN_TIMEOUT)))
        .with_evidence("redirect URI", redirect.to_string())
        .hint(
            "run `login` again; if the page refused the redirect URI, give the registered one with --redirect-uri, and \
             if it refused the resource, add --no-resource",
        )
}

fn login_failed(why: &str) -> Problem {
    Problem::new(Code::OauthLogin, "the login failed").because(why)
}

/// An answer that went elsewhere was meant for another client (RFC 8252, 8.10). The start of the URL may be missing.
fn query_in(pasted: &str, uri: &Url) -> Result<String> {
    let pasted = pasted.trim().split('#').next().unwrap_or_default();
    let (place, query) = pasted.split_once('?').unwrap_or(("", pasted));
    if uri[..Position::AfterPath].trim_end_matches('/').ends_with(place.trim_end_matches('/')) {
        return Ok(query.to_owned());
    }
    Err(login_failed("the pasted URL is not at this login's redirect URI")
        .with_evidence("pasted", preview(place, 200))
        .with_evidence("expected", uri.as_str()))
}

/// A parameter of the redirect. RFC 6749, 3.1: an empty one is an absent one, and none may come twice.
fn parameter(query: &str, name: &str) -> Result<Option<String>> {
    let mut pairs = form_urlencoded::parse(query.as_bytes()).filter(|(key, value)| key == name && !value.is_empty());
    let first = pairs.next();
    if pairs.next().is_some() {
        return Err(login_failed(&format!("the redirect has more than one {name}")));
    }
    Ok(first.map(|(_, value)| value.into_owned()))
}

/// The authorization code, once `state` and `iss` have shown whose answer this is.
///
/// `resource` is the parameter of that name, if it was sent.
pub(super) fn code_in(query: &str, state: &str, discovery: &Discovery, resource: Option<&str>) -> Result<Secret> {
    // Read first, so that it is masked whatever else is wrong.
    let code = parameter(query, "code")?.map(Secret::from);
    if parameter(query, "state")?.as_deref() != Some(state) {
        return Err(login_failed("the redirect's state is not the one that was sent, so it belongs to another login"));
    }
    check_iss(parameter(query, "iss")?.as_deref(), discovery)?;
    if let Some(error) = parameter(query, "error")? {
        let description = parameter(query, "error_description")?.unwrap_or_default();
        let problem = login_failed(&preview(&error, 100)).with_evidence("reason", preview(&description, 500));
        return Err(OauthError { code: &error, description: &description }.explain(problem, resource));
    }
    code.ok_or_else(|| login_failed("the redirect has no code"))
}

/// RFC 9207: `iss` must be the issuer, and may be absent only if the metadata does not promise it.
fn check_iss(iss: Option<&str>, discovery: &Discovery) -> Result<()> {
    let is_valid = match iss {
        Some(iss) => iss == discovery.issuer,
        None => !discovery.metadata.view().flag("authorization_response_iss_parameter_supported"),
    };
    if is_valid {
        return Ok(());
    }
    Err(login_failed("the redirect's iss is not the issuer that the login was started with")
        .with_evidence("issuer", &discovery.issuer)
        .with_evidence("iss", preview(iss.unwrap_or("(missing, though the metadata promises it)"), 300))
        .hint("another server may be answering in its place; if not, make its iss identical to its metadata's issuer"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_machine_without_ipv4_is_redirected_to_ipv6() {
        let cases = [
            ("http://127.0.0.1:8123/callback", "http://[::1]:8123/callback"),
            ("http://localhost:8123/callback", "http://localhost:8123/callback"),
        ];
        for (given, expected) in cases {
            let uri = Redirect::parse(given).unwrap().on(IPV6).url;
            assert_eq!(uri.as_str(), expected);
            assert_eq!(socket_address(&uri, IPV6).to_string(), "[::1]:8123");
        }
    }
}
