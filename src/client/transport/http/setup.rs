//! Builds the HTTP client: TLS, and the choice of a proxy.

use std::{fmt, time::Duration};

use hyper_util::client::proxy::matcher::Matcher;
use reqwest::{Client, redirect, retry};
use rustls::pki_types::CertificateDer;
use url::Url;

use super::tls::{self, Identity};
use crate::{
    client::transport::{HeaderEdits, is_loopback},
    support::{
        problem::{Code, Problem, Result},
        secret::{self, Secret},
        text::error_chain,
    },
};

pub(super) const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);

#[derive(Clone, Default)]
pub struct HttpOptions {
    /// The user's headers, which override ours.
    pub headers: HeaderEdits,
    pub token: Option<Secret>,
    pub extra_roots: Vec<CertificateDer<'static>>,
    pub identity: Option<Identity>,
    /// Overrides the environment. An empty one means no proxy.
    pub proxy: Option<String>,
    pub insecure: bool,

    pub fresh_connections: bool,
}

impl HttpOptions {
    /// The options for another origin: the same network, and none of the credentials.
    pub fn anonymous(&self) -> Self {
        Self {
            extra_roots: self.extra_roots.clone(),
            proxy: self.proxy.clone(),
            insecure: self.insecure,
            ..Self::default()
        }
    }

    /// Whether the user has given credentials of their own.
    pub fn has_authorization(&self) -> bool {
        self.token.is_some() || self.headers.iter().any(|(name, _)| name == http::header::AUTHORIZATION)
    }

    /// The proxy for a URL. Loopback goes through one only when `--proxy` says so.
    pub fn proxy_for(&self, url: &Url) -> Result<Option<Proxy>> {
        let variable = |names: &[&'static str]| {
            names.iter().find_map(|name| Some((*name, std::env::var(name).ok().filter(|value| !value.is_empty())?)))
        };
        let (source, value) = match &self.proxy {
            Some(value) => ("--proxy", value.clone()),
            None if is_loopback(url) => return Ok(None),
            None => {
                let own =
                    if url.scheme() == "https" { ["https_proxy", "HTTPS_PROXY"] } else { ["http_proxy", "HTTP_PROXY"] };
                let exempt = variable(&["no_proxy", "NO_PROXY"]).map(|(_, hosts)| hosts).unwrap_or_default();
                let matcher = Matcher::builder().all("http://proxy").no(exempt).build_lossy();
                let applies =
                    url.origin().ascii_serialization().parse().is_ok_and(|uri| matcher.intercept(&uri).is_some());
                variable(&own).or_else(|| variable(&["all_proxy", "ALL_PROXY"])).filter(|_| applies).unwrap_or_default()
            }
        };
        if value.is_empty() {
            return Ok(None);
        }
        let url = Url::parse(&if value.contains("://") { value } else { format!("http://{value}") })
            .map_err(|error| Problem::usage(format!("{source} is not a URL: {error}")))?;
        secret::learn_url(&url);
        Ok(Some(Proxy { url, source }))
    }

    pub(super) fn client(&self, url: &Url, proxy: Option<&Proxy>) -> Result<Client> {
        #[expect(deprecated, reason = "ring has no post-quantum key exchange, but aws-lc adds 29 ms to every command")]
        let provider = rustls::crypto::ring::default_provider();
        let failed = |error: &(dyn std::error::Error + 'static)| {
            Problem::new(Code::Tls, format!("cannot set up TLS: {}", error_chain(error)))
                .hint("check that --cert and --key belong together, and that the system has root certificates or --cacert gives one")
        };
        let mut builder = Client::builder()
            .redirect(redirect::Policy::none())
            .retry(retry::never())
            .connect_timeout(CONNECT_TIMEOUT)
            // Common servers close an idle connection at 5 s, and a call that races with that cannot be repeated.
            .pool_idle_timeout(Duration::from_secs(4))
            .no_proxy();
        let uses_tls = url.scheme() == "https" || proxy.is_some_and(|proxy| proxy.url.scheme() == "https");
        builder = match uses_tls {
            true => builder
                .tls_backend_preconfigured(tls::configure(self, provider.into()).map_err(|error| failed(&error))?),
            // Loading the system's roots takes longer than a whole local call.
            false => {
                // It fails only when a provider is installed already.
                let _ = provider.install_default();
                builder.tls_certs_only([])
            }
        };
        if let Some(proxy) = proxy {
            let unusable = |error| Problem::usage(format!("the proxy {proxy} cannot be used: {}", error_chain(&error)));
            builder = builder.proxy(reqwest::Proxy::all(proxy.url.clone()).map_err(unusable)?);
        }

        if self.fresh_connections {
            builder = builder.pool_max_idle_per_host(0);
        }
        builder.build().map_err(|error| failed(&error))
    }
}

#[derive(Clone, Debug)]
pub struct Proxy {
    pub url: Url,
    /// The flag or variable that chose it.
    pub source: &'static str,
}

impl fmt::Display for Proxy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} (from {})", secret::mask_url(&self.url), self.source)
    }
}
