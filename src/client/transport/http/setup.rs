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
/// Common servers close an idle connection at 5 s, and a call that races with that cannot be repeated.
const POOL_IDLE_TIMEOUT: Duration = Duration::from_secs(4);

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
    /// Use a new connection for each request, so that a load balancer chooses anew.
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
        let setting = match &self.proxy {
            Some(value) => Setting { source: "--proxy", value: value.clone() },
            None => match proxy_variable_for(url) {
                Some(variable) => variable,
                None => return Ok(None),
            },
        };
        let Setting { source, value } = setting;
        if value.is_empty() {
            return Ok(None);
        }
        let with_scheme = if value.contains("://") { value } else { format!("http://{value}") };
        let url = Url::parse(&with_scheme)
            .map_err(|error| Problem::usage(format!("{source} is not a URL")).because(error))?;
        secret::learn_url(&url);
        Ok(Some(Proxy { url, source }))
    }

    pub(super) fn client(&self, url: &Url, proxy: Option<&Proxy>) -> Result<Client> {
        let mut builder = Client::builder()
            .redirect(redirect::Policy::none())
            .retry(retry::never())
            .connect_timeout(CONNECT_TIMEOUT)
            .pool_idle_timeout(POOL_IDLE_TIMEOUT)
            .no_proxy();
        #[expect(deprecated, reason = "ring has no post-quantum key exchange, but aws-lc adds 29 ms to every command")]
        let provider = rustls::crypto::ring::default_provider();
        let uses_tls = url.scheme() == "https" || proxy.is_some_and(|proxy| proxy.url.scheme() == "https");
        if uses_tls {
            let config = tls::configure(self, provider.into()).map_err(|error| tls_problem(&error))?;
            builder = builder.tls_backend_preconfigured(config);
        } else {
            // It fails only when a provider is installed already.
            let _ = provider.install_default();
            // Loading the system's roots takes longer than a whole local call.
            builder = builder.tls_certs_only([]);
        }
        if let Some(proxy) = proxy {
            let unusable =
                |error| Problem::usage(format!("the proxy {proxy} cannot be used")).because(error_chain(&error));
            builder = builder.proxy(reqwest::Proxy::all(proxy.url.clone()).map_err(unusable)?);
        }
        if self.fresh_connections {
            builder = builder.pool_max_idle_per_host(0);
        }
        builder.build().map_err(|error| tls_problem(&error))
    }
}

fn tls_problem(error: &(dyn std::error::Error + 'static)) -> Problem {
    Problem::new(Code::Tls, "cannot set up TLS").because(error_chain(error)).hint(
        "check that --cert and --key belong together, and that the system has root certificates or --cacert gives one",
    )
}

/// The value of a flag or variable.
struct Setting {
    source: &'static str,
    value: String,
}

/// The first of these variables that is set and not empty.
fn first_variable(names: &[&'static str]) -> Option<Setting> {
    for &name in names {
        if let Ok(value) = std::env::var(name)
            && !value.is_empty()
        {
            return Some(Setting { source: name, value });
        }
    }
    None
}

fn proxy_variable_for(url: &Url) -> Option<Setting> {
    if is_loopback(url) || is_exempt_from_proxy(url) {
        return None;
    }
    let of_scheme = if url.scheme() == "https" { ["https_proxy", "HTTPS_PROXY"] } else { ["http_proxy", "HTTP_PROXY"] };
    first_variable(&of_scheme).or_else(|| first_variable(&["all_proxy", "ALL_PROXY"]))
}

/// Whether `NO_PROXY` covers the URL. hyper-util matches that list only as part of a proxy, so it is given a dummy.
fn is_exempt_from_proxy(url: &Url) -> bool {
    let hosts = first_variable(&["no_proxy", "NO_PROXY"]).map(|variable| variable.value).unwrap_or_default();
    let matcher = Matcher::builder().all("http://proxy").no(hosts).build_lossy();
    let Ok(origin) = url.origin().ascii_serialization().parse() else { return true };
    matcher.intercept(&origin).is_none()
}

/// An outgoing proxy.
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
