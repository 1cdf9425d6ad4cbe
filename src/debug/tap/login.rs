//! Lends the user's stored login to the requests of a host that has none.

use std::sync::Arc;

use bytes::Bytes;
use http::{HeaderValue, Method, StatusCode, header::AUTHORIZATION};
use url::Url;

use crate::{
    client::{
        Options,
        oauth::{Attempts, AuthOptions, Authorizer, Policy, User},
        trace::Trace,
        transport::http::{HttpError, Origin},
    },
    protocol::wire::{RequestHead, ResponseHead},
    support::{
        problem::{Problem, Result},
        secret::mask_url,
    },
};

pub struct StoredLogin {
    /// It alone holds the token. Requests that get no login go through another.
    origin: Arc<Origin>,
    authorizer: Authorizer,
    user: Arc<dyn User>,
}

impl StoredLogin {
    /// `None` if the user has given other credentials.
    pub async fn load(url: &Url, options: &Options) -> Result<Option<Self>> {
        let origin = Arc::new(Origin::new(url, &options.http, options.message_limit)?);
        // A host's request must not open a browser. A refresh is not the host's traffic, so it is not traced.
        let auth = AuthOptions { policy: Policy::StoredOnly, ..options.auth.clone() };
        let Some(authorizer) = Authorizer::new(url, &auth, &options.http, &origin, &Trace::default())? else {
            return Ok(None);
        };
        if !authorizer.has_token().await {
            return Err(Problem::usage(format!("no login is stored for {}", mask_url(url)))
                .hint(format!("run `{}` first", auth.login_command)));
        }
        Ok(Some(Self { origin, authorizer, user: auth.user }))
    }

    /// Whether a request for the MCP endpoint may have the login.
    pub(super) fn is_lent_to(request: &RequestHead) -> bool {
        // The listener lets pages on loopback in. A browser marks a page's GET only by `Sec-Fetch-Site`.
        let is_from_page = request.headers.contains_key("origin")
            || request.header("sec-fetch-site").is_some_and(|site| site != "none");
        let is_mcp = matches!(request.method, Method::POST | Method::GET | Method::DELETE);
        is_mcp && !is_from_page && !request.headers.contains_key(AUTHORIZATION)
    }

    /// The request as it is recorded. The token is not in it, even under `--show-secrets`.
    pub(super) fn as_recorded(request: &RequestHead) -> RequestHead {
        let mut recorded = request.clone();
        recorded.headers.insert(AUTHORIZATION, HeaderValue::from_static("Bearer ***"));
        recorded
    }

    /// Sends a request with the token. After a 401, which says that it has not run, it is sent again with a new one.
    pub(super) async fn execute(&self, request: &RequestHead, body: Option<Bytes>) -> Result<reqwest::Response> {
        self.authorizer.keep_fresh().await;
        let mut attempts = Attempts::default();
        loop {
            let request = self.origin.pass_on(request.clone());
            let response = self.origin.execute(&request, body.clone()).await?;
            if response.status() != StatusCode::UNAUTHORIZED {
                return Ok(response);
            }
            let head = ResponseHead { status: response.status(), headers: response.headers().clone() };
            let proxy = self.origin.proxy.clone();
            let refusal = HttpError { request, head, body: Bytes::new(), message: None, overridden: Vec::new(), proxy };
            if let Err(problem) = self.authorizer.recover(&refusal, &mut attempts).await {
                self.user.warn(&problem.message);
                self.user.note(&problem.hint.to_string());
                return Ok(response);
            }
        }
    }
}
