//! From a challenge to the authorization server's endpoints: RFC 9728, RFC 8414 and OpenID discovery.

use http::{HeaderMap, HeaderValue, Method};
use indexmap::IndexSet;
use url::Url;

use super::{
    AuthOptions, Challenge, Discovery, Web,
    hints::OR_TOKEN,
    metadata::{Basis, defect_about},
    web::Page,
};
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

/// A search for metadata, which remembers each URL that it has tried.
struct Search<'a> {
    web: &'a Web,
    headers: HeaderMap,
    tried: Vec<String>,
}

/// A metadata document, and where it was found.
struct Document {
    url: Url,
    json: JsonBuf,
}

struct AuthorizationServer {
    issuer: String,
    metadata: JsonBuf,
}

impl Search<'_> {
    /// The first document that has this member. Anything else is a miss, and the search goes on.
    async fn first(&mut self, urls: Vec<Url>, member: &str) -> Option<Document> {
        for url in IndexSet::<Url>::from_iter(urls) {
            let fetched = self.fetch(&url, member).await;
            let outcome = match &fetched {
                Ok(_) => "found",
                Err(miss) => miss,
            };
            let line = format!("{}: {outcome}", mask_url(&url));
            self.web.report_step(&line);
            self.tried.push(line);
            if let Ok(json) = fetched {
                return Some(Document { url, json });
            }
        }
        None
    }

    /// The document at a URL, or the words for what is there instead.
    async fn fetch(&self, url: &Url, member: &str) -> Result<JsonBuf, String> {
        let sent = self.web.send(Method::GET, url, self.headers.clone(), None).await;
        let Page { status, json, .. } = sent.map_err(|problem| problem.message.clone())?;
        if matches!(status.as_u16(), 401 | 403) {
            return Err(format!("{status} (metadata must need no authorization)"));
        }
        if !status.is_success() {
            return Err(status.to_string());
        }
        match json {
            Some(json) if json.get(member).is_some() => Ok(json),
            Some(_) => Err(format!("{status}, without `{member}`")),
            None => Err(format!("{status}, not JSON (probably a catch-all page)")),
        }
    }

    /// Finds the metadata of an authorization server that the resource names.
    async fn authorization_server(&mut self, named: &str, options: &AuthOptions) -> Result<AuthorizationServer> {
        let urls = metadata_urls(&self.web.validate("authorization server", named)?);
        let Some(document) = self.first(urls, "issuer").await else {
            return Err(self.not_found(format!("the authorization server {} has no metadata", preview(named, 200))));
        };
        let issuer = check_issuer(&document.json, named, |issuer| issuer == named, options)?;
        Ok(AuthorizationServer { issuer, metadata: document.json })
    }

    /// The authorization server to log in at. If none can be used, the problem is that of the first.
    async fn choose_authorization_server(
        &mut self,
        resource_metadata: Json<'_>,
        options: &AuthOptions,
        last_issuer: Option<&str>,
    ) -> Result<AuthorizationServer> {
        let named: Vec<_> = resource_metadata.items("authorization_servers").filter_map(Json::as_str).collect();
        for preferred in [options.trusted_issuer.as_deref(), last_issuer] {
            if let Some(issuer) = named.iter().find(|issuer| Some(issuer.as_ref()) == preferred) {
                return self.authorization_server(issuer, options).await;
            }
        }
        // A given client belongs to one of them, and its secret must not go to another when that one is down.
        let max_tries = if options.client_id.is_some() { 1 } else { MAX_ISSUERS };
        let mut first_problem = None;
        for issuer in named.iter().take(max_tries) {
            match self.authorization_server(issuer, options).await {
                Ok(found) => return Ok(found),
                Err(problem) => first_problem = first_problem.or(Some(problem)),
            }
        }
        Err(first_problem.unwrap_or_else(|| {
            Problem::new(Code::OauthMetadata, "the protected resource metadata names no authorization server")
                .hint(format!("add authorization_servers to it; {OR_TOKEN}"))
        }))
    }

    fn not_found(&self, message: impl Into<String>) -> Problem {
        Problem::new(Code::OauthDiscovery, message).with_evidence("tried", self.tried.join("\n"))
    }
}

fn at_path(base: &Url, path: &str) -> Url {
    let mut url = base.clone();
    url.set_path(path);
    url.set_query(None);
    url
}

/// Where an issuer may publish its metadata: as RFC 8414 says, and in the two ways of OpenID.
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

/// Finds how to log in to a server.
///
/// `last_issuer` is that of the server's stored login, which is preferred while the server still names it.
pub async fn discover(
    web: &Web,
    challenge: &Challenge,
    options: &AuthOptions,
    last_issuer: Option<&str>,
) -> Result<Discovery> {
    let mut urls = Vec::new();
    if let Some(advertised) = &challenge.metadata_url {
        urls.push(match web.server.join(advertised) {
            Ok(own) if own.origin() == web.server.origin() => own,
            _ => web.validate("resource_metadata in the challenge", advertised)?,
        });
    }
    urls.extend(resource_metadata_urls(&web.server));
    let mut search = Search { web, headers: HeaderMap::new(), tried: Vec::new() };
    let Some(document) = search.first(urls, "resource").await else {
        return discover_as_in_2025_03_26(search, challenge, options).await;
    };
    report_challenge_defect(web, challenge);

    let resource_metadata = document.json.view();
    let guessed_url = if challenge.metadata_url.is_none() { Some(&document.url) } else { None };
    let resource = check_resource(web, resource_metadata, guessed_url)?;
    let AuthorizationServer { issuer, metadata } =
        search.choose_authorization_server(resource_metadata, options, last_issuer).await?;
    let resource_scopes = resource_metadata.items("scopes_supported").map(|scope| scope.plain().into()).collect();
    Ok(Discovery { resource, resource_scopes, issuer, metadata, basis: Basis::ResourceMetadata, tried: search.tried })
}

fn report_challenge_defect(web: &Web, challenge: &Challenge) {
    if let Some(status) = challenge.redirect_status {
        let evidence = format!("the challenge came on a redirect ({status}), not on a 401");
        web.trace.defects([defect_about("redirect", DefectKind::Challenge, evidence)]);
    } else if challenge.is_renamed {
        let header = "x-amzn-remapped-www-authenticate";
        let evidence = format!("the challenge came as {header}, as AWS API Gateway renames it");
        web.trace.defects([defect_about(header, DefectKind::Challenge, evidence)]);
    } else if challenge.was_rejected && challenge.metadata_url.is_none() {
        let evidence = "the refusal names no resource_metadata, so the well-known URLs were tried";
        web.trace.defects([defect_about("resource_metadata", DefectKind::Challenge, evidence)]);
    }
}

/// The metadata's issuer. One that claims to be another could get at that issuer's codes and stored clients.
fn check_issuer(metadata: &JsonBuf, named: &str, fits: impl Fn(&str) -> bool, options: &AuthOptions) -> Result<String> {
    let issuer = metadata.view().get_str("issuer").unwrap_or_default().into_owned();
    if fits(&issuer) || options.trusted_issuer.as_ref() == Some(&issuer) {
        return Ok(issuer);
    }
    let message = "the authorization server's issuer is not the one that the MCP server names (RFC 8414, 3.3)";
    let hint = format!(
        "make the two identical, to the trailing slash; if you know them to be one server, accept the issuer with \
         --trust-issuer ISSUER; {OR_TOKEN}"
    );
    Err(Problem::new(Code::OauthMetadata, message)
        .with_evidence("named", preview(named, 300))
        .with_evidence("issuer", preview(&issuer, 300))
        .hint(hint))
}

/// The metadata's resource. A token is good at all of it, so it must be this server or a parent of it.
///
/// RFC 9728, 3.3 asks for the server's own URL, or the one from which `guessed_url` was derived. Many servers name a
/// parent regardless. That gets a warning only, because the store keeps each URL's token to that URL.
fn check_resource(web: &Web, resource_metadata: Json<'_>, guessed_url: Option<&Url>) -> Result<String> {
    let server = &web.server;
    let resource = resource_metadata.get_str("resource").unwrap_or_default();
    let Some(url) = Url::parse(&resource).ok().filter(|url| covers(url, server)) else {
        return Err(Problem::new(Code::OauthMetadata, "the protected resource metadata is for another resource")
            .so("no token was requested")
            .with_evidence("resource", preview(&*resource, 300))
            .with_evidence("server", server.as_str())
            .hint(format!(
                "connect by that URL, or correct the public base URL in the server's configuration; {OR_TOKEN}"
            )));
    };
    let [own_metadata_url, ..] = resource_metadata_urls(&url);
    if url.path() != server.path() && guessed_url != Some(&own_metadata_url) {
        let evidence = format!("the metadata's resource is {url}, not {server}");
        web.trace.defects([defect_about(url.as_str(), DefectKind::ResourceMismatch, evidence)]);
    }
    Ok(resource.into())
}

/// Whether a resource is the server, or a parent path of it.
fn covers(resource: &Url, server: &Url) -> bool {
    let as_folder = |url: &Url| format!("{}/", url.path().trim_end_matches('/'));
    // A query may be all that tells two tenants apart.
    let shares_query =
        without_secrets(resource).query_pairs().all(|pair| server.query_pairs().any(|ours| ours == pair));
    resource.origin() == server.origin()
        && as_folder(server).starts_with(&as_folder(resource))
        && shares_query
        && resource.fragment().is_none()
}

/// Before protected resource metadata, the MCP server's origin was its own authorization server.
async fn discover_as_in_2025_03_26(
    mut search: Search<'_>,
    challenge: &Challenge,
    options: &AuthOptions,
) -> Result<Discovery> {
    let server = &search.web.server;
    let origin = server.origin().ascii_serialization();
    let resource = format!("{origin}{}", own_path(server));
    search.headers.insert(headers::VERSION, HeaderValue::from_static(Revision::Mar2025.date()));
    let (issuer, metadata, basis) = match search.first(metadata_urls(&at_path(server, "/")), "issuer").await {
        Some(Document { json, .. }) => {
            let is_own = |issuer: &str| Url::parse(issuer).is_ok_and(|issuer| issuer.origin() == server.origin());
            (check_issuer(&json, &origin, is_own, options)?, json, Basis::IssuerMetadata)
        }
        // Only later revisions name their metadata, and they have no default endpoints to send a secret to.
        None if challenge.metadata_url.is_some() => {
            return Err(search.not_found("the server does not serve the metadata that its challenge names"));
        }
        None => (origin.clone(), default_metadata(&origin), Basis::Guess),
    };
    Ok(Discovery { resource, resource_scopes: Vec::new(), issuer, metadata, basis, tried: search.tried })
}

fn default_metadata(origin: &str) -> JsonBuf {
    JsonBuf::of(&serde_json::json!({
        "authorization_endpoint": format!("{origin}/authorize"),
        "token_endpoint": format!("{origin}/token"),
        "registration_endpoint": format!("{origin}/register"),
        "code_challenge_methods_supported": ["S256"],
    }))
}
