//! Who we are to an authorization server: a given client, a metadata document, or a new registration.

use http::{HeaderMap, HeaderValue, Method, header};
use url::Url;

use super::{
    AuthOptions, Discovery, Redirect, Web,
    hints::OauthError,
    store::{AuthMethod, OauthClient},
    web::Page,
};
use crate::{
    protocol::wire::JSON,
    support::{
        json::Json,
        problem::{Code, Problem, Result},
        secret::Secret,
        text::preview,
    },
};

const METHODS: &str = "token_endpoint_auth_methods_supported";

/// Basic is the default of RFC 8414, so the body is used only where the server lists that alone.
fn secret_method(discovery: &Discovery) -> AuthMethod {
    let only_in_body =
        discovery.lists(METHODS, "client_secret_post") && !discovery.lists(METHODS, "client_secret_basic");
    if only_in_body { AuthMethod::ClientSecretPost } else { AuthMethod::ClientSecretBasic }
}

/// The client that the flags describe, if the authorization server can take it.
pub(super) fn client_from_flags(options: &AuthOptions, discovery: &Discovery) -> Option<OauthClient> {
    let id = match (&options.client_id, &options.metadata_url) {
        (Some(id), _) => id,
        (None, Some(url)) if discovery.metadata.view().flag("client_id_metadata_document_supported") => url,
        _ => return None,
    };
    let (auth_method, secret) = match (&options.client_key, &options.client_secret) {
        (Some(_), _) => (AuthMethod::PrivateKeyJwt, None),
        (None, Some(secret)) if options.client_id.is_some() => (secret_method(discovery), Some(secret.clone())),
        _ => (AuthMethod::None, None),
    };
    Some(OauthClient {
        id: id.clone(),
        secret,
        key_file: options.client_key.clone(),
        key_id: options.client_key_id.clone(),
        auth_method,
        is_dynamic: false,
        callback_port: options.callback_port,
        redirect_uri: options.redirect_uri.as_ref().map(Redirect::to_string),
    })
}

/// Where a client can register itself.
pub(super) fn endpoint(web: &Web, options: &AuthOptions, discovery: &Discovery) -> Result<Url> {
    if let Some(endpoint) = discovery.endpoint(web, "registration_endpoint")? {
        return Ok(endpoint);
    }
    let hint = format!(
        "register one there with a redirect URI such as http://localhost:8080/callback, and run `{} --client-id ID \
         --redirect-uri URL`; or give --client-metadata-url, or a token with --token",
        options.login_command
    );
    Err(Problem::new(Code::OauthClient, format!("{} does not register clients by itself", discovery.issuer)).hint(hint))
}

/// A public client if possible. Failing that the secret goes in the body, since servers disagree on how Basic is
/// encoded, and on whether the body must then name the client too.
fn method_to_register(discovery: &Discovery) -> AuthMethod {
    if discovery.metadata.get(METHODS).is_none() || discovery.lists(METHODS, "none") {
        AuthMethod::None
    } else if discovery.lists(METHODS, "client_secret_post") {
        AuthMethod::ClientSecretPost
    } else {
        AuthMethod::ClientSecretBasic
    }
}

/// A client that was registered for us.
pub(super) struct Registration {
    pub client: OauthClient,
    /// What to try if the token endpoint refuses the client's method, which the response has left in doubt.
    pub other_methods: Vec<AuthMethod>,
    /// The redirect URI that the server has registered in place of ours.
    pub other_redirect: Option<Redirect>,
}

/// Dynamic client registration, RFC 7591.
pub(super) async fn register(
    web: &Web,
    options: &AuthOptions,
    discovery: &Discovery,
    endpoint: &Url,
    redirect: &Redirect,
    scopes: &[String],
) -> Result<Registration> {
    let mut request = serde_json::json!({
        "client_name": "mcpcli",
        "application_type": "native",
        "redirect_uris": [redirect.to_string()],
        "grant_types": ["authorization_code", "refresh_token"],
        "response_types": ["code"],
        "token_endpoint_auth_method": method_to_register(discovery),
    });
    if !scopes.is_empty() {
        request["scope"] = scopes.join(" ").into();
    }
    let headers = HeaderMap::from_iter([(header::CONTENT_TYPE, HeaderValue::from_static(JSON))]);
    let page = web.send(Method::POST, endpoint, headers, Some(request.to_string().into())).await?;
    let response = match &page.json {
        Some(json) if page.status.is_success() => json.view(),
        _ => return Err(refused(discovery, endpoint, &page)),
    };
    let id = response.get_str("client_id").ok_or_else(|| refused(discovery, endpoint, &page))?;
    web.report_step(&format!("registered as the client {id}"));

    let secret = response.get_str("client_secret").filter(|secret| !secret.is_empty());
    let secret = secret.map(|secret| Secret::from(secret.into_owned()));
    let mut methods = likely_methods(web, discovery, response, secret.is_some());
    let client = OauthClient {
        id: id.into_owned(),
        secret,
        key_file: None,
        key_id: None,
        auth_method: methods.remove(0),
        is_dynamic: true,
        callback_port: None,
        redirect_uri: options.redirect_uri.as_ref().map(Redirect::to_string),
    };
    Ok(Registration { client, other_methods: methods, other_redirect: other_redirect(web, response, redirect) })
}

fn refused(discovery: &Discovery, endpoint: &Url, page: &Page) -> Problem {
    let problem = if discovery.is_guess() {
        Problem::new(Code::OauthDiscovery, "the server has no OAuth metadata, nor the default endpoints")
            .with_evidence("tried", discovery.tried.join("\n"))
    } else {
        Problem::new(Code::OauthClient, format!("{} refused to register a client", discovery.issuer))
    };
    let problem = problem.with_evidence("register", format!("{endpoint}: {}", page.summary()));
    let Some(response) = &page.json else { return problem };
    let code = response.view().get_str("error").unwrap_or_default();
    let description = response.view().get_str("error_description").unwrap_or_default();
    OauthError { code: &code, description: &description }.explain(problem, Some(&discovery.resource))
}

/// The ways in which a new client may have to authenticate, the likeliest first. There is always one.
///
/// The server may assign another method than we asked for (RFC 7591, 3.2.1). Supabase names none and wants the secret
/// in the body, and others give a secret to a public client.
fn likely_methods(web: &Web, discovery: &Discovery, response: Json<'_>, has_secret: bool) -> Vec<AuthMethod> {
    use AuthMethod::{ClientSecretBasic, ClientSecretPost};

    let name = response.get_str("token_endpoint_auth_method").unwrap_or_default();
    let warn = |what: &str| web.warn(&format!("the registration names the method {}, {what}", preview(&*name, 60)));
    if !has_secret {
        if !name.is_empty() && name != "none" {
            warn("and gives no client secret; going on as a public client");
        }
        return vec![AuthMethod::None];
    }
    let is_offered = |name: &str| discovery.metadata.get(METHODS).is_none() || discovery.lists(METHODS, name);
    let mut methods = match &*name {
        "client_secret_basic" => vec![ClientSecretBasic, ClientSecretPost],
        "client_secret_post" => vec![ClientSecretPost, ClientSecretBasic],
        _ if is_offered("client_secret_post") => vec![ClientSecretPost, ClientSecretBasic],
        _ => vec![ClientSecretBasic, ClientSecretPost],
    };
    match &*name {
        "client_secret_basic" | "client_secret_post" if is_offered(&name) => methods.truncate(1),
        "client_secret_basic" | "client_secret_post" => warn("which the metadata does not list; trying each method"),
        "" => methods.push(AuthMethod::None),
        _ => {
            warn("and gives a client secret all the same; trying with the secret and without");
            let takes_secrets = is_offered("client_secret_post") || is_offered("client_secret_basic");
            methods.insert(if takes_secrets { methods.len() } else { 0 }, AuthMethod::None);
        }
    }
    methods
}

/// The URI to listen at, if the server has not registered ours and has registered another on loopback.
fn other_redirect(web: &Web, response: Json<'_>, ours: &Redirect) -> Option<Redirect> {
    let listed: Vec<_> = response.items("redirect_uris").filter_map(Json::as_str).collect();
    let on_loopback: Vec<Redirect> = listed.iter().filter_map(|uri| Redirect::parse(uri)).collect();
    if listed.is_empty() || on_loopback.iter().any(|registered| ours.is_covered_by(registered)) {
        return None;
    }
    let other = on_loopback.into_iter().find(Redirect::has_port);
    let outcome = match &other {
        Some(other) => format!("using its {other}"),
        None => "if the page refuses it, choose another with --redirect-uri".to_owned(),
    };
    web.warn(&format!("the registration does not list the redirect URI {ours} that was asked for; {outcome}"));
    other
}
