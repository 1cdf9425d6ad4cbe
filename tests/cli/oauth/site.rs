//! An MCP server that wants a token, its authorization server, and a user with a browser.

use std::{
    collections::HashMap,
    io::{BufRead, BufReader, Write},
    net::TcpStream,
    sync::Arc,
};

use base64::prelude::*;
use parking_lot::{Mutex, MutexGuard};
use ring::{digest, signature};
use url::{Url, form_urlencoded};

use crate::support::*;

pub const CREDENTIALS: &str = ".local/state/mcpcli/oauth/credentials.json";
/// The secret of the client `machine`, with characters that Basic authentication must encode.
pub const SECRET: &str = "open:sesame+1";

pub type Fields = HashMap<String, String>;

/// What the two servers know. It starts correct, and a test changes one thing.
#[derive(Default)]
pub struct SiteState {
    /// The header of a 401 or 403, and its value.
    pub challenge: Option<(&'static str, String)>,
    /// The challenge comes on a 302 to this page, not on a 401.
    pub login_page: Option<String>,
    /// The token endpoint refuses a client that does not authenticate in this way.
    pub client_method: Option<&'static str>,
    /// The protected resource metadata, and the authorization server's. `Null` is not served.
    pub resource: Value,
    pub metadata: Value,
    /// Replaces fields of the redirect. An empty value removes one.
    pub redirect: Vec<(&'static str, &'static str)>,
    /// Steps of the authorization server, by path, that answer with this status and body instead.
    pub failing: HashMap<&'static str, (u16, Value)>,
    /// The seconds that the next token lasts, if not an hour.
    pub next_life: Option<u64>,
    /// The audience of new tokens, if not the resource that was asked for.
    pub audience: Option<&'static str>,
    /// A scope that the user never grants.
    pub withheld: &'static str,
    /// The scope that `tools/call` needs.
    pub call_needs: &'static str,
    /// Only refresh tokens can be revoked.
    pub keeps_access_tokens: bool,
    /// The token endpoint waits until this is false again.
    pub holds_token_responses: bool,
    pub public_key: Vec<u8>,
    /// The live tokens, each with its scopes.
    pub access: HashMap<String, String>,
    pub refresh: HashMap<String, String>,
    /// Every code and token that was ever issued.
    pub issued: Vec<String>,
    codes: HashMap<String, Fields>,
}

pub struct Site {
    pub server: Server,
    pub issuer: Server,
    state: Arc<Mutex<SiteState>>,
}

pub fn fields(encoded: &str) -> Fields {
    form_urlencoded::parse(encoded.as_bytes()).into_owned().collect()
}

pub fn query(url: &str) -> Fields {
    fields(url.split_once('?').unwrap_or_default().1)
}

/// Gets a page on loopback, and returns where it redirects to.
pub fn visit(page: &str) -> Option<String> {
    let url = Url::parse(page).unwrap();
    let host = if url.host_str() == Some("[::1]") { "::1" } else { "127.0.0.1" };
    let mut socket = TcpStream::connect((host, url.port().unwrap())).unwrap();
    let request = format!("GET {} HTTP/1.1\r\nHost: {}\r\n\r\n", &url[url::Position::BeforePath..], url.authority());
    socket.write_all(request.as_bytes()).unwrap();
    let head = Vec::from_iter(BufReader::new(socket).lines().map(Result::unwrap).take_while(|line| !line.is_empty()));
    assert!(head[0].contains(" 200 ") || head[0].contains(" 302 "), "{head:?}");
    head.iter().find_map(|line| line.strip_prefix("Location: ")).map(String::from)
}

impl Site {
    pub fn new() -> Self {
        Self::serving(Script::modern())
    }

    pub fn serving(script: Script) -> Self {
        let state = Arc::new(Mutex::new(SiteState { call_needs: "read", ..SiteState::default() }));
        let guarding = state.clone();
        let issuing = state.clone();
        let server = script.on("*", move |turn| guard(&guarding, turn)).http();
        let issuer = Script::modern().on("*", move |turn| {
            if turn.got.path() == "/token" {
                eventually("the token response to be let go", || (!issuing.lock().holds_token_responses).then_some(()));
            }
            issuing.lock().serve(turn);
        });
        let issuer = issuer.http();
        let origin = &server.origin;
        let at = &issuer.origin;
        let site = &mut *state.lock();
        let challenge = format!(r#"Bearer resource_metadata="{origin}/.well-known/oauth-protected-resource/mcp""#);
        site.challenge = Some(("WWW-Authenticate", challenge));
        site.resource =
            json!({"resource": server.address, "authorization_servers": [at], "scopes_supported": ["read"]});
        site.metadata = json!({
            "issuer": at,
            "authorization_endpoint": format!("{at}/authorize"),
            "token_endpoint": format!("{at}/token"),
            "registration_endpoint": format!("{at}/register"),
            "revocation_endpoint": format!("{at}/revoke"),
            "response_types_supported": ["code"],
            "code_challenge_methods_supported": ["S256"],
            "authorization_response_iss_parameter_supported": true,
        });
        Self { server, issuer, state: state.clone() }
    }

    pub fn state(&self) -> MutexGuard<'_, SiteState> {
        self.state.lock()
    }

    pub fn with(self, change: impl FnOnce(&mut SiteState)) -> Self {
        change(&mut self.state());
        self
    }

    pub fn logged_in(self) -> Self {
        self.browse("login SERVER", 1).exits(0);
        self
    }

    /// Has a step of the authorization server give this answer.
    pub fn answering(self, path: &'static str, status: u16, body: Value) -> Self {
        self.state().failing.insert(path, (status, body));
        self
    }

    /// Runs a command that must open no page.
    pub fn run(&self, line: &str) -> Outcome {
        self.browse(line, 0)
    }

    /// Runs a command, and agrees on each of the pages that it opens.
    pub fn browse(&self, line: &str, pages: usize) -> Outcome {
        let running = self.server.command(line).env("BROWSER", fake_browser(&self.server.sandbox)).spawn();
        for _ in 0..pages {
            visit(&visit(&opened_page(&self.server.sandbox)).unwrap());
        }
        running.wait()
    }

    /// The fields of each request for a path of the authorization server.
    pub fn requests(&self, path: &str) -> Vec<Fields> {
        let wanted = self.issuer.all("*").into_iter().filter(|got| got.path() == path);
        wanted.map(|got| if got.verb == "GET" { query(&got.target) } else { fields(&got.body) }).collect()
    }

    /// The credentials that the MCP server has been sent.
    pub fn tokens_sent(&self) -> Vec<String> {
        self.server.all("*").iter().filter_map(|got| got.header("authorization").map(String::from)).collect()
    }

    pub fn grants(&self) -> Vec<String> {
        self.requests("/token").iter().map(|form| form["grant_type"].clone()).collect()
    }
}

fn guard(state: &Mutex<SiteState>, turn: &mut Turn) {
    let state = state.lock();
    if turn.got.path() == "/.well-known/oauth-protected-resource/mcp" && !state.resource.is_null() {
        return turn.respond(200, &[JSON], state.resource.to_string());
    }
    let token = turn.got.header("authorization").and_then(|value| value.strip_prefix("Bearer "));
    let needed = if turn.got.step == "tools/call" { state.call_needs } else { "read" };
    let (status, more) = match token.and_then(|token| state.access.get(token)) {
        None if turn.got.path().starts_with("/mcp") => (401, String::new()),
        Some(scopes) if !scopes.contains(needed) => (403, format!(r#", error="insufficient_scope", scope="{needed}""#)),
        _ => {
            drop(state);
            return turn.proceed();
        }
    };
    if let Some((name, value)) = &state.challenge {
        turn.set_header(name, &format!("{value}{more}"));
    }
    match &state.login_page {
        Some(page) => turn.respond(302, &[("Location", page)], ""),
        None => turn.respond(status, &[], ""),
    }
}

/// How the client of a token request authenticates.
fn method_of(got: &Received, form: &Fields) -> &'static str {
    if got.header("authorization").is_some() {
        "client_secret_basic"
    } else if form.contains_key("client_secret") {
        "client_secret_post"
    } else {
        "none"
    }
}

impl SiteState {
    fn serve(&mut self, turn: &mut Turn) {
        let form = fields(&turn.got.body);
        let (status, body) = match turn.got.path() {
            path if self.failing.contains_key(path) => self.failing[path].clone(),
            "/.well-known/oauth-authorization-server" if !self.metadata.is_null() => (200, self.metadata.clone()),
            "/register" => (201, json!({"client_id": "client-1"})),
            "/authorize" => {
                let back = self.authorize(query(&turn.got.target));
                return turn.respond(302, &[("Location", &back)], "");
            }
            "/token" => match self.grant(&turn.got, &form) {
                Ok(scopes) => (200, self.issue(&form, &scopes)),
                Err(error) => (400, json!({"error": error})),
            },
            "/revoke" if self.keeps_access_tokens && self.access.contains_key(&form["token"]) => {
                (400, json!({"error": "unsupported_token_type"}))
            }
            "/revoke" => {
                self.access.remove(&form["token"]);
                self.refresh.remove(&form["token"]);
                (200, json!({}))
            }
            _ => (404, json!({})),
        };
        turn.respond(status, &[JSON], body.to_string());
    }

    fn mint(&mut self, prefix: &str) -> String {
        let value = format!("{prefix}-number-{}-end", self.issued.len());
        self.issued.push(value.clone());
        value
    }

    fn authorize(&mut self, asked: Fields) -> String {
        let code = self.mint("code");
        let issuer = self.metadata["issuer"].as_str().unwrap().to_owned();
        let mut answer = HashMap::from([("code", &*code), ("state", &asked["state"]), ("iss", &issuer)]);
        answer.extend(self.redirect.iter().copied());
        answer.retain(|_, value| !value.is_empty());
        let back = Url::parse_with_params(&asked["redirect_uri"], answer).unwrap();
        self.codes.insert(code, asked);
        back.into()
    }

    /// The scopes that a token request is good for, or its error.
    fn grant(&mut self, got: &Received, form: &Fields) -> Result<String, &'static str> {
        if self.client_method.is_some_and(|method| method != method_of(got, form)) {
            return Err("invalid_client");
        }
        match &*form["grant_type"] {
            "authorization_code" => {
                let asked = self.codes.remove(&form["code"]).ok_or("invalid_grant")?;
                let proof =
                    BASE64_URL_SAFE_NO_PAD.encode(digest::digest(&digest::SHA256, form["code_verifier"].as_bytes()));
                let is_same = ["redirect_uri", "resource"].iter().all(|name| asked.get(*name) == form.get(*name));
                let scopes = asked.get("scope").cloned().unwrap_or_default().replace(self.withheld, "");
                (is_same && proof == asked["code_challenge"]).then_some(scopes).ok_or("invalid_grant")
            }
            // A refresh token is good once, and a second use ends the whole login.
            "refresh_token" => {
                let Some(scopes) = self.refresh.remove(&form["refresh_token"]) else {
                    self.refresh.clear();
                    self.access.clear();
                    return Err("invalid_grant");
                };
                Ok(scopes)
            }
            _ => self.knows_machine(got, form).map(|()| form["scope"].clone()).ok_or("invalid_client"),
        }
    }

    fn knows_machine(&self, got: &Received, form: &Fields) -> Option<()> {
        if let Some(assertion) = form.get("client_assertion") {
            let (signed, seal) = assertion.rsplit_once('.')?;
            let key = signature::UnparsedPublicKey::new(&signature::ECDSA_P256_SHA256_FIXED, &self.public_key);
            key.verify(signed.as_bytes(), &BASE64_URL_SAFE_NO_PAD.decode(seal).ok()?).ok()?;
            let claims: Value =
                serde_json::from_slice(&BASE64_URL_SAFE_NO_PAD.decode(signed.split_once('.')?.1).ok()?).ok()?;
            return (claims["sub"] == "machine" && claims["aud"] == self.metadata["issuer"]).then_some(());
        }
        let encoded = String::from_iter(form_urlencoded::byte_serialize(SECRET.as_bytes()));
        let basic = format!("Basic {}", BASE64_STANDARD.encode(format!("machine:{encoded}")));
        let is_posted = form.get("client_secret").is_some_and(|secret| secret == SECRET);
        (is_posted || got.header("authorization") == Some(&basic)).then_some(())
    }

    fn issue(&mut self, form: &Fields, scopes: &str) -> Value {
        let claims = json!({"aud": self.audience.or(form.get("resource").map(String::as_str))});
        let access = self.mint(&format!("e30.{}.access", BASE64_URL_SAFE_NO_PAD.encode(claims.to_string())));
        if self.audience.is_none() {
            self.access.insert(access.clone(), scopes.to_owned());
        }
        let life = self.next_life.take().unwrap_or(3600);
        let mut response = json!({"access_token": access, "token_type": "Bearer", "expires_in": life});
        if form["grant_type"] != "client_credentials" {
            let refresh = self.mint("refresh");
            self.refresh.insert(refresh.clone(), scopes.to_owned());
            response["refresh_token"] = refresh.into();
        }
        response
    }
}
