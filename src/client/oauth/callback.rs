//! The loopback listener that a browser is sent back to, and the checks on what it brings.

use std::{
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr},
    time::Duration,
};

use axum::{Router, response::Html, routing::get};
use futures_util::future::try_join_all;
use http::{StatusCode, Uri};
use tokio::sync::mpsc;
use url::{Host, Position, Url, form_urlencoded};

use super::{Discovery, User, grant::advise_on};
use crate::{
    client::listen::Listener,
    support::{
        problem::{Code, Problem, Result},
        secret::Secret,
        text::{duration, preview},
    },
};

const TIMEOUT: Duration = Duration::from_secs(600);

/// It shows nothing from the request, which may have come from anywhere.
const PAGE: &str = "<!doctype html><meta charset=utf-8><title>mcpcli</title>\
    <body style='font:1.1rem system-ui;margin:20vh auto;max-width:28rem'>\
    <h1>Back to the terminal</h1><p>mcpcli has the answer, and shows there how the login went. You can close this tab.";

const IPV4: IpAddr = IpAddr::V4(Ipv4Addr::LOCALHOST);
const IPV6: IpAddr = IpAddr::V6(Ipv6Addr::LOCALHOST);

/// A redirect URI that we can listen at: plain http on loopback. Port 0 stands for a free one.
#[derive(Clone)]
pub struct Redirect(Url);

impl Redirect {
    pub fn parse(text: &str) -> Option<Self> {
        let url = Url::parse(text).ok().filter(|url| url.scheme() == "http" && url.fragment().is_none())?;
        let is_here =
            url.host_str() == Some("localhost") || address_of(&url).is_some_and(|address| address.is_loopback());
        is_here.then_some(Self(url))
    }

    pub(super) fn at_port(port: u16) -> Self {
        Self(Url::parse(&format!("http://{IPV4}:{port}/callback")).expect("an IPv4 address and a port make a URL"))
    }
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
    pub uri: Url,
}

impl Callback {
    pub async fn listen(redirect: Redirect) -> Result<Self> {
        let has_ipv4 = Listener::bind((IPV4, 0).into()).await.is_ok();
        Self::listen_on(if has_ipv4 { IPV4 } else { IPV6 }, redirect).await
    }

    /// `usual` takes the place of 127.0.0.1, which a machine may lack (RFC 8252, 7.3).
    async fn listen_on(usual: IpAddr, Redirect(mut uri): Redirect) -> Result<Self> {
        if address_of(&uri) == Some(IPV4) {
            let _ = uri.set_ip_host(usual);
        }
        let address = address_of(&uri);
        let first = Listener::bind(SocketAddr::new(address.unwrap_or(usual), uri.port().unwrap_or(80))).await?;
        let port = first.address.port();
        let _ = uri.set_port(Some(port));
        let mut listeners = vec![first];
        // A browser may take `localhost` for either address.
        if address.is_none() && usual == IPV4 {
            listeners.extend(Listener::bind((IPV6, port).into()).await.ok());
        }
        Ok(Self { listeners, uri })
    }

    /// Sends the user to the page, and gives the query that comes back: by the browser, or pasted.
    pub async fn wait(self, user: &dyn User, page: Url) -> Result<String> {
        let (sender, mut queries) = mpsc::channel(1);
        let path = self.uri.path().to_owned();
        // The path may be a host's, so it is compared here rather than read as a route's pattern.
        let receive = async move |asked: Uri| {
            let query = asked.query().filter(|_| asked.path() == path).ok_or(StatusCode::NOT_FOUND)?;
            let _ = sender.try_send(query.to_owned());
            Ok::<_, StatusCode>(([("connection", "close"), ("referrer-policy", "no-referrer")], Html(PAGE)))
        };
        let router = Router::new().fallback(get(receive));
        let serving = try_join_all(self.listeners.into_iter().map(|listener| listener.serve(router.clone())));
        let too_late =
            || Problem::new(Code::OauthLogin, format!("the login was not finished within {}", duration(TIMEOUT)));
        tokio::select! {
            Some(query) = queries.recv() => Ok(query),
            pasted = user.visit(page) => query_in(&pasted, &self.uri),
            Err(problem) = serving => Err(problem),
            () = tokio::time::sleep(TIMEOUT) => Err(too_late()),
        }
    }
}

fn refuse(why: &str) -> Problem {
    Problem::new(Code::OauthLogin, format!("the login failed: {why}"))
}

/// An answer that went elsewhere was meant for another client (RFC 8252, 8.10). The start of the URL may be missing.
fn query_in(pasted: &str, uri: &Url) -> Result<String> {
    let pasted = pasted.trim().split('#').next().unwrap_or_default();
    let (place, query) = pasted.split_once('?').unwrap_or(("", pasted));
    if uri[..Position::AfterPath].ends_with(place) {
        return Ok(query.to_owned());
    }
    Err(refuse("the pasted URL is not at this login's redirect URI")
        .with_evidence("pasted", preview(place, 200))
        .with_evidence("expected", uri.as_str()))
}

/// The authorization code, once `state` and `iss` (RFC 9207) have shown whose answer this is.
pub(super) fn code_in(query: &str, state: &str, discovery: &Discovery) -> Result<Secret> {
    // RFC 6749, 3.1: an empty parameter is an absent one, and none may come twice.
    let field = |name: &str| {
        let mut values =
            form_urlencoded::parse(query.as_bytes()).filter(|(key, value)| key == name && !value.is_empty());
        match (values.next(), values.next()) {
            (first, None) => Ok(first.map(|(_, value)| value.into_owned())),
            _ => Err(refuse(&format!("the redirect has more than one {name}"))),
        }
    };
    let code = field("code")?.map(Secret::from);
    if field("state")?.as_deref() != Some(state) {
        return Err(refuse("the redirect's state is not the one that was sent, so it belongs to another login"));
    }
    let (iss, promises_iss) =
        (field("iss")?, discovery.metadata.view().flag("authorization_response_iss_parameter_supported"));
    if iss.as_ref().map_or(promises_iss, |iss| *iss != discovery.issuer) {
        return Err(refuse("the redirect's iss is not the issuer that the login was started with")
            .with_evidence("issuer", &discovery.issuer)
            .with_evidence("iss", preview(iss.as_deref().unwrap_or("(missing, though the metadata promises it)"), 300))
            .hint(
                "another server may be answering in its place; if not, make its iss identical to its metadata's issuer",
            ));
    }
    let Some(error) = field("error")? else { return code.ok_or_else(|| refuse("the redirect has no code")) };
    let problem = refuse(&preview(&error, 100))
        .with_evidence("reason", preview(field("error_description")?.unwrap_or_default(), 500));
    Err(advise_on(problem, &error, &discovery.resource))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_machine_without_ipv4_is_redirected_to_ipv6() {
        if Listener::bind((IPV6, 0).into()).await.is_ok() {
            let callback = Callback::listen_on(IPV6, Redirect::at_port(0)).await.unwrap();
            assert_eq!(callback.uri.as_str(), format!("http://{}/callback", callback.listeners[0].address));
            assert_eq!(callback.uri.host_str(), Some("[::1]"));
        }
    }
}
