//! The loopback listener that a browser is sent back to, and the checks on what it brings.

use std::{collections::HashMap, net::Ipv4Addr, time::Duration};

use axum::{Router, extract::RawQuery, response::Html, routing::get};
use tokio::sync::mpsc;
use url::{Url, form_urlencoded};

use super::{Discovery, User};
use crate::{
    diagnostic::{Code, Problem, Result},
    listen::Listener,
    secret::Secret,
    text::{duration, preview},
};

const PATIENCE: Duration = Duration::from_secs(600);

/// It shows nothing from the request, which may have come from anywhere.
const PAGE: &str = "<!doctype html><meta charset=utf-8><title>mcpcli</title>\
    <body style='font:1.1rem system-ui;margin:20vh auto;max-width:28rem'>\
    <h1>Back to the terminal</h1><p>mcpcli has the answer, and shows there how the login went. You can close this tab.";

pub(super) struct Callback {
    listener: Listener,
    pub uri: Url,
}

impl Callback {
    pub async fn listen(port: Option<u16>) -> Result<Self> {
        let listener = Listener::bind((Ipv4Addr::LOCALHOST, port.unwrap_or(0)).into()).await?;
        let uri = Url::parse(&format!("http://{}/callback", listener.address))
            .expect("an IPv4 address and a port make a URL");
        Ok(Self { listener, uri })
    }

    /// Sends the user to the page, and gives the query that comes back: by the browser, or pasted.
    pub async fn wait(self, user: &dyn User, page: Url) -> Result<String> {
        let (sender, mut queries) = mpsc::channel(1);
        let receive = async move |RawQuery(query): RawQuery| {
            query.into_iter().for_each(|query| _ = sender.try_send(query));
            ([("connection", "close"), ("referrer-policy", "no-referrer")], Html(PAGE))
        };
        tokio::select! {
            Some(query) = queries.recv() => Ok(query),
            pasted = user.visit(page) => Ok(pasted.trim().split('#').next().and_then(|url| url.splitn(2, '?').last()).unwrap_or_default().to_owned()),
            Err(problem) = self.listener.serve(Router::new().route("/callback", get(receive))) => Err(problem),
            () = tokio::time::sleep(PATIENCE) => Err(Problem::new(Code::OauthLogin, format!("the login was not finished within {}", duration(PATIENCE)))),
        }
    }
}

/// The authorization code, once `state` and `iss` (RFC 9207) have shown whose answer this is.
pub(super) fn code_in(query: &str, state: &str, discovery: &Discovery) -> Result<Secret> {
    let fields: HashMap<_, _> = form_urlencoded::parse(query.as_bytes()).collect();
    let field = |name: &str| fields.get(name).map(|value| &**value);
    let code = field("code").map(|code| Secret::from(code.to_owned()));
    let refuse = |why: &str| Problem::new(Code::OauthLogin, format!("the login failed: {why}"));
    if field("state") != Some(state) {
        return Err(refuse("the redirect's state is not the one that was sent, so it belongs to another login"));
    }
    let promises_iss = discovery.metadata.view().flag("authorization_response_iss_parameter_supported");
    if field("iss").map_or(promises_iss, |iss| iss != discovery.issuer) {
        return Err(refuse("the redirect's iss is not the issuer that the login was started with")
            .saw("issuer", &discovery.issuer)
            .saw("iss", preview(field("iss").unwrap_or("(missing, though the metadata promises it)"), 300))
            .hint(
                "another server may be answering in its place; if not, make its iss identical to its metadata's issuer",
            ));
    }
    match field("error") {
        Some(error) => {
            let problem = refuse(&preview(error, 100))
                .saw("reason", preview(field("error_description").unwrap_or_default(), 500));
            Err(if error == "invalid_target" {
                problem
                    .saw("resource", &discovery.resource)
                    .hint("register that resource, exactly so, with the authorization server")
            } else {
                problem
            })
        }
        None => code.ok_or_else(|| refuse("the redirect has no code")),
    }
}
