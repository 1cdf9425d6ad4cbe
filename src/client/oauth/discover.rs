//! From a challenge to the authorization server's endpoints: RFC 9728, RFC 8414 and OpenID discovery.

use http::{HeaderMap, HeaderValue, Method};
use url::Url;

use super::{AuthOptions, Challenge, Discovery, Web, metadata::Basis};
use crate::{
    protocol::{Revision, headers, wire::DefectKind},
    support::{
        json::{Json, JsonBuf},
        problem::{Code, Problem, Result},
        secret::{mask_url, without_secrets},
        text::preview,
    },
};

const MAX_ISSUERS: usize = 4;

struct Search<'a> {
    web: &'a Web,
    headers: HeaderMap,
    tried: Vec<String>,
}

impl Search<'_> {
    /// The first document that has this member, with its URL. Anything else is a miss, and the search goes on.
    async fn first(&mut self, urls: Vec<Url>, member: &str) -> Option<(Url, JsonBuf)> {
        for url in indexmap::IndexSet::<Url>::from_iter(urls) {
            let page = self.web.send(Method::GET, &url, self.headers.clone(), None).await;
            let found = page
                .as_ref()
                .ok()
                .filter(|page| page.status.is_success())
                .and_then(|page| page.json.clone())
                .filter(|json| json.get(member).is_some());
            let outcome = match page {
                Ok(_) if found.is_some() => "found".to_owned(),
                Ok(page) if page.status.is_success() && page.json.is_none() => {
                    format!("{}, not JSON (probably a catch-all page)", page.status)
                }
                Ok(page) if page.status.is_success() => format!("{}, without `{member}`", page.status),
                Ok(page) if matches!(page.status.as_u16(), 401 | 403) => {
                    format!("{} (metadata must need no authorization)", page.status)
                }
                Ok(page) => page.status.to_string(),
                Err(problem) => problem.message.clone(),
            };
            let line = format!("{}: {outcome}", mask_url(&url));
            self.web.trace.note(format!("OAuth: {line}"));
            self.tried.push(line);
            if let Some(document) = found {
                return Some((url, document));
            }
        }
        None
    }

    /// The `issuer` and the metadata of an authorization server that the resource names.
    async fn issuer(&mut self, named: &str, options: &AuthOptions) -> Result<(String, JsonBuf)> {
        let urls = metadata_urls(&self.web.validate("authorization server", named)?);
        let Some((_, metadata)) = self.first(urls, "issuer").await else {
            return Err(self.in_vain(format!("the authorization server {} has no metadata", preview(named, 200))));
        };
        Ok((check_issuer(&metadata, named, |issuer| issuer == named, options)?, metadata))
    }

    /// The same, for the one to log in at. If none can be used, the first one's problem is told.
    async fn choose_issuer(
        &mut self,
        protected: Json<'_>,
        options: &AuthOptions,
        last_issuer: Option<&str>,
    ) -> Result<(String, JsonBuf)> {
        let named: Vec<_> = protected.items("authorization_servers").filter_map(Json::as_str).collect();
        let preferred = [options.trusted_issuer.as_deref(), last_issuer];
        if let Some(chosen) = preferred.into_iter().flatten().find(|issuer| named.iter().any(|named| named == issuer)) {
            return self.issuer(chosen, options).await;
        }
        // A given client belongs to one of them, and its secret must not go to another when that one is down.
        let most = if options.client_id.is_some() { 1 } else { MAX_ISSUERS };
        let mut first_problem = None;
        for named in named.iter().take(most) {
            match self.issuer(named, options).await {
                Ok(found) => return Ok(found),
                Err(problem) => first_problem = first_problem.or(Some(problem)),
            }
        }
        Err(first_problem.unwrap_or_else(|| {
            Problem::new(Code::OauthMetadata, "the protected resource metadata names no authorization server")
                .hint("add authorization_servers to it")
        }))
    }

    fn in_vain(&self, message: impl Into<String>) -> Problem {
        Problem::new(Code::OauthDiscovery, message).with_evidence("tried", self.tried.join("\n"))
    }
}

fn at_path(base: &Url, path: &str) -> Url {
    let mut url = base.clone();
    url.set_path(path);
    url.set_query(None);
    url
}

fn metadata_urls(issuer: &Url) -> Vec<Url> {
    let path = issuer.path().trim_end_matches('/');
    let paths = [
        format!("/.well-known/oauth-authorization-server{path}"),
        format!("/.well-known/openid-configuration{path}"),
        format!("{path}/.well-known/openid-configuration"),
    ];
    paths.iter().map(|path| at_path(issuer, path)).collect()
}

/// RFC 9728 keeps the query and a last slash. Many servers publish without them, or at the root.
fn resource_metadata_urls(server: &Url) -> [Url; 3] {
    let under = |path: &str| at_path(server, &format!("/.well-known/oauth-protected-resource{path}"));
    let mut exact = under(own_path(server));
    exact.set_query(server.query());
    [exact, under(server.path().trim_end_matches('/')), under("")]
}

/// The path, without the slash that a URL parser gives to an origin.
fn own_path(url: &Url) -> &str {
    if url.path() == "/" { "" } else { url.path() }
}

/// `last_issuer` is that of the server's stored login, which is kept to while the server still names it.
pub async fn discover(
    web: &Web,
    challenge: &Challenge,
    options: &AuthOptions,
    last_issuer: Option<&str>,
) -> Result<Discovery> {
    let server = &web.server;
    let mut search = Search { web, headers: HeaderMap::new(), tried: Vec::new() };
    let advertised = challenge.metadata_url.as_ref().map(|url| match server.join(url) {
        Ok(own) if own.origin() == server.origin() => Ok(own),
        _ => web.validate("resource_metadata in the challenge", url),
    });
    let urls = advertised.transpose()?.into_iter().chain(resource_metadata_urls(server)).collect();
    let Some((place, protected)) = search.first(urls, "resource").await else {
        return of_2025_03_26(search, challenge, options).await;
    };
    if challenge.is_renamed {
        web.trace.defect(
            DefectKind::Challenge,
            "the challenge came as x-amzn-remapped-www-authenticate, as AWS API Gateway renames it",
        );
    } else if challenge.is_refusal && challenge.metadata_url.is_none() {
        web.trace
            .defect(DefectKind::Challenge, "the refusal names no resource_metadata, so the well-known URLs were tried");
    }
    let resource = check_resource(web, protected.view(), Some(&place).filter(|_| challenge.metadata_url.is_none()))?;
    let (issuer, metadata) = search.choose_issuer(protected.view(), options, last_issuer).await?;
    let resource_scopes = protected.view().items("scopes_supported").map(|scope| scope.plain().into()).collect();
    Ok(Discovery { resource, resource_scopes, issuer, metadata, basis: Basis::ResourceMetadata, tried: search.tried })
}

/// Metadata that claims another's issuer could get at that issuer's codes and stored clients.
fn check_issuer(metadata: &JsonBuf, named: &str, fits: impl Fn(&str) -> bool, options: &AuthOptions) -> Result<String> {
    let issuer = metadata.view().get_str("issuer").unwrap_or_default().into_owned();
    if fits(&issuer) || options.trusted_issuer.as_ref() == Some(&issuer) {
        return Ok(issuer);
    }
    Err(Problem::new(Code::OauthMetadata, "the authorization server's issuer is not the one that the MCP server names (RFC 8414, 3.3)")
        .with_evidence("named", preview(named, 300))
        .with_evidence("issuer", preview(&issuer, 300))
        .hint("make the two identical, to the trailing slash; if you know them to be one server, accept the issuer with --trust-issuer ISSUER"))
}

/// A token is good at its resource, so the resource must be this server or a parent of it.
///
/// RFC 9728, 3.3 wants the server's own URL, or the one from which `guessed_place` was derived. Many servers name a
/// parent regardless. That gets a warning only, because the store keeps each URL's token to that URL.
fn check_resource(web: &Web, protected: Json<'_>, guessed_place: Option<&Url>) -> Result<String> {
    let (server, resource) = (&web.server, protected.get_str("resource").unwrap_or_default());
    let folder = |url: &Url| format!("{}/", url.path().trim_end_matches('/'));
    let covers_server = |url: &Url| {
        url.origin() == server.origin()
            && folder(server).starts_with(&folder(url))
            // A query may be all that tells two tenants apart.
            && without_secrets(url).query_pairs().all(|pair| server.query_pairs().any(|ours| ours == pair))
            && url.fragment().is_none()
    };
    let Some(url) = Url::parse(&resource).ok().filter(covers_server) else {
        let message = "the protected resource metadata is for another resource, so no token was requested";
        return Err(Problem::new(Code::OauthMetadata, message)
            .with_evidence("resource", preview(&*resource, 300))
            .with_evidence("server", server.as_str())
            .hint("connect by that URL, or correct the public base URL in the server's configuration"));
    };
    let [own_place, ..] = resource_metadata_urls(&url);
    if url.path() != server.path() && guessed_place != Some(&own_place) {
        web.trace.defect(DefectKind::ResourceMismatch, format!("the metadata's resource is {url}, not {server}"));
    }
    Ok(resource.into())
}

/// Before protected resource metadata, the MCP server's origin was its own authorization server.
async fn of_2025_03_26(mut search: Search<'_>, challenge: &Challenge, options: &AuthOptions) -> Result<Discovery> {
    let server = search.web.server.clone();
    let origin = server.origin().ascii_serialization();
    search.headers.insert(headers::VERSION, HeaderValue::from_static(Revision::Mar2025.date()));
    let found = search.first(metadata_urls(&at_path(&server, "/")), "issuer").await.map(|(_, metadata)| metadata);
    // Only later revisions name their metadata, and they have no default endpoints to send a secret to.
    if found.is_none() && challenge.metadata_url.is_some() {
        return Err(search.in_vain("the server does not serve the metadata that its challenge names"));
    }
    let is_own = |issuer: &str| Url::parse(issuer).is_ok_and(|issuer| issuer.origin() == server.origin());
    let issuer = match &found {
        Some(metadata) => check_issuer(metadata, &origin, is_own, options)?,
        None => origin.clone(),
    };
    let defaults = || {
        JsonBuf::of(&serde_json::json!({
            "authorization_endpoint": format!("{origin}/authorize"),
            "token_endpoint": format!("{origin}/token"),
            "registration_endpoint": format!("{origin}/register"),
            "code_challenge_methods_supported": ["S256"],
        }))
    };
    let resource = format!("{origin}{}", own_path(&server));
    let basis = if found.is_some() { Basis::IssuerMetadata } else { Basis::Guess };
    Ok(Discovery {
        resource,
        resource_scopes: Vec::new(),
        issuer,
        metadata: found.unwrap_or_else(defaults),
        basis,
        tried: search.tried,
    })
}
