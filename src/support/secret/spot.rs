//! Finds the credentials in headers, variables, URLs, bodies and command lines, by their names and their form.

use std::path::Path;

use base64::{Engine, prelude::BASE64_STANDARD};
use http::HeaderMap;
use percent_encoding::percent_decode_str;
use url::{Url, form_urlencoded};

pub use super::names::is_secret_name;
use super::{
    class::Class,
    names::{is_secret_header, is_unmistakable, mentions_a_secret},
    places,
};
use crate::support::json::{Json, JsonBuf, Kind};

const MAX_JSON_BODY: usize = 1 << 20;
const MIN_GENERATED_LENGTH: usize = 16;
const MAX_FORM_BODY: usize = 1 << 16;
/// How many times a value is unwrapped, as a URL in JSON in a shell line is.
const MAX_NESTING: usize = 4;
/// Values that choose a behaviour, under a name such as `--auth`.
const SETTINGS: [&str; 22] = [
    "0", "1", "true", "false", "yes", "no", "on", "off", "none", "null", "auto", "default", "enabled", "disabled",
    "required", "optional", "basic", "bearer", "token", "oauth", "oauth2", "latest",
];

/// In the JSON object or form of an OAuth exchange, where `code` is a secret too.
pub fn in_body(body: &[u8]) -> Vec<String> {
    let mut found = Vec::new();
    if body.len() <= MAX_JSON_BODY
        && let Ok(json) = JsonBuf::parse(&*String::from_utf8_lossy(body))
    {
        in_members(json.view(), &mut found);
    } else if body.len() <= MAX_FORM_BODY {
        for (name, value) in form_urlencoded::parse(body) {
            if name == "code" || is_secret_field(&name) {
                found.push(value.into_owned());
            }
        }
    }
    found
}

fn in_members(object: Json<'_>, found: &mut Vec<String>) {
    for (name, value) in object.members_as_written() {
        match value.as_str() {
            Some(text) if is_secret_field(&name.plain()) => found.push(text.into_owned()),
            _ => in_members(value, found),
        }
    }
}

/// Any text can be read as a form, and then a sentence is a name.
fn is_secret_field(name: &str) -> bool {
    name.len() < 64 && !name.contains(' ') && is_secret_name(name)
}

/// In a command line: `--api-key VALUE`, `TOKEN=VALUE`, `'X-Api-Key: VALUE'`, and whatever a word holds.
pub fn in_words(words: &[String]) -> Vec<String> {
    let mut spotter = Spotter::default();
    spotter.words(words);
    spotter.found
}

pub fn in_headers(headers: &HeaderMap) -> Vec<String> {
    let mut spotter = Spotter::default();
    for (name, value) in headers {
        let name = if is_secret_header(name.as_str()) { name.as_str() } else { "" };
        spotter.pair(name, &String::from_utf8_lossy(value.as_bytes()));
    }
    spotter.found
}

/// In the value of a header, variable or parameter: all of it if the name says so, and whatever it holds.
pub fn in_pair(name: &str, value: &str) -> Vec<String> {
    let mut spotter = Spotter::default();
    spotter.pair(name, value);
    spotter.found
}

pub fn in_url(url: &Url) -> Vec<String> {
    in_pair("", url.as_str())
}

/// Whether the value under a secret's name is a credential, and not a setting or the path of a file that has one.
pub(super) fn is_credential(name: &str, value: &str) -> bool {
    // A PEM file starts with dashes too.
    let is_next_flag = name.starts_with('-') && value.starts_with("--") && !value.starts_with("---");
    let is_setting = SETTINGS.iter().any(|setting| setting.eq_ignore_ascii_case(value));
    if value.is_empty() || is_next_flag || (is_setting && !is_unmistakable(name.as_bytes())) {
        return false;
    }
    // Base64 may start with a slash too, so an absolute path counts only if it exists. Asking about a
    // network path would make Windows connect to its host.
    let is_relative_path = ["./", "../", "~/"].iter().any(|start| value.starts_with(start));
    let is_network_path = value.starts_with("//") || value.starts_with(r"\\");
    let path = Path::new(value);
    !(is_relative_path || (path.is_absolute() && !is_network_path && path.exists()))
}

/// The flag that this word is, if the next word may be its value.
pub(super) fn as_flag(word: &str) -> &str {
    if word.starts_with('-') && !word.contains(['=', ' ']) { word } else { "" }
}

#[derive(Default)]
struct Spotter {
    found: Vec<String>,
    nesting: usize,
}

impl Spotter {
    fn words(&mut self, words: &[String]) {
        let mut flag = "";
        for word in words {
            self.pair(flag, word);
            if matches!(flag, "-u" | "--user") {
                self.user_and_password(word);
            }
            self.whole_word_pair(word);
            flag = as_flag(word);
        }
    }

    /// A word that is one pair has a value that reaches to its end, whatever punctuation is in it.
    fn whole_word_pair(&mut self, word: &str) {
        let Some((name, value)) = word.split_once(['=', ':']) else { return };
        let is_header = word[name.len()..].starts_with(':');
        if name.contains([' ', '/', '{', '"']) || value.starts_with("//") || (is_header && name.contains('.')) {
            return;
        }
        // With a space, it may be a shell line that starts with an assignment.
        let is_one_value = is_header || name.starts_with('-') || !value.contains(' ') || is_bearer_token(value);
        if name != "key" && is_one_value && !is_placeholder(value) {
            self.named(name, value);
        }
        // The value of a flag may be a pair too, as in `--env=TOKEN=VALUE`.
        if name.starts_with('-') && !value.starts_with('-') {
            self.whole_word_pair(value);
        }
        if !is_header {
            self.text(value);
        }
    }

    /// curl's `-u user:password`. Docker's `-u 1000:1000` has a group there.
    fn user_and_password(&mut self, word: &str) {
        if let Some((user, password)) = word.split_once(':')
            && user != password
            && password.parse::<u16>().is_err()
        {
            self.found.push(password.to_owned());
        }
    }

    fn pair(&mut self, name: &str, value: &str) {
        self.named(name, value);
        self.text(value);
    }

    /// Takes a value that its name marks as secret. Its form may outweigh a name such as `ROUTING_KEY`.
    fn named(&mut self, name: &str, value: &str) {
        let value = value.trim();
        if name.eq_ignore_ascii_case("cookie") {
            for cookie in value.split(';') {
                self.cookie(cookie);
            }
        } else if name.eq_ignore_ascii_case("set-cookie") {
            self.cookie(value.split(';').next().unwrap_or_default());
        } else if is_secret_name(name) {
            if is_credential(name, value) {
                self.credential(value);
            }
        } else if is_bearer_token(value) || (looks_generated(value) && mentions_a_secret(name)) {
            self.credential(value);
        }
    }

    /// Many cookies are preferences, such as `theme=contrast`.
    fn cookie(&mut self, cookie: &str) {
        let Some((name, value)) = cookie.split_once('=') else { return };
        let value = value.trim().trim_matches('"');
        let is_preference = match Class::of(value.as_bytes()) {
            Class::Short => true,
            Class::Word => value.bytes().all(|byte| byte.is_ascii_alphabetic()) && !is_secret_name(name),
            Class::Phrase | Class::Random => false,
        };
        if !is_preference {
            self.found.push(value.to_owned());
        }
    }

    /// Takes a credential, and the parts of it that a server may repeat alone.
    fn credential(&mut self, value: &str) {
        let (scheme, credential) = value.split_at(places::scheme_length(value.as_bytes()));
        self.found.push(credential.to_owned());
        // Quotes that no shell has removed, which the server may.
        for quote in ['"', '\''] {
            if let Some(inside) = credential.strip_prefix(quote).and_then(|rest| rest.strip_suffix(quote)) {
                self.found.push(inside.to_owned());
            }
        }
        // Neo4j's `user/password`.
        if let Some((user, password)) = credential.split_once('/')
            && user.bytes().all(|byte| byte.is_ascii_alphanumeric())
            && Class::of(password.as_bytes()) > Class::Short
        {
            self.found.push(password.to_owned());
        }
        if scheme.eq_ignore_ascii_case("basic ") {
            self.basic(credential);
        }
        if credential.contains([',', ':']) && !credential.contains(['{', '/']) {
            let parts = credential.split([',', ':']).map(str::trim);
            self.found.extend(parts.filter(|part| Class::of(part.as_bytes()) >= Class::Phrase).map(String::from));
        }
    }

    /// RFC 7617: the user and the password, in base64. With no password, the user is a token.
    fn basic(&mut self, encoded: &str) {
        let Some(decoded) = from_base64(encoded) else { return };
        if let Some((user, password)) = decoded.split_once(':') {
            self.found.push(if password.is_empty() { user } else { password }.to_owned());
        }
    }

    /// Looks inside a value, which may be JSON, a shell line, a URL or a connection string.
    fn text(&mut self, text: &str) {
        if self.nesting == MAX_NESTING || !text.contains(['=', ':', ' ']) {
            return;
        }
        self.nesting += 1;
        if text.trim_start().starts_with(['{', '['])
            && let Ok(json) = JsonBuf::parse(text)
        {
            self.json("", json.view());
        } else {
            self.places(text);
            self.query(text);
            self.shell_line(text);
        }
        self.nesting -= 1;
    }

    fn json(&mut self, name: &str, value: Json<'_>) {
        match value.kind() {
            Kind::Object => {
                for (name, member) in value.members_as_written() {
                    self.json(&name.plain(), member);
                }
            }
            Kind::Array => {
                let words: Vec<String> = value.elements().filter_map(Json::as_str).map(String::from).collect();
                self.words(&words);
                for element in value.elements() {
                    self.json(name, element);
                }
            }
            Kind::String if !is_placeholder(&value.plain()) => self.pair(name, &value.plain()),
            Kind::Number => self.named(name, value.text()),
            _ => {}
        }
    }

    fn places(&mut self, text: &str) {
        let bytes = text.as_bytes();
        for pair in places::secret_pairs(bytes) {
            let written = String::from_utf8_lossy(&bytes[pair.value.clone()]);
            let value = shell_default(&written).unwrap_or(&written);
            if is_placeholder(value) || !is_credential(pair.name, value) {
                continue;
            }
            // In a shell line, an operator ends the value with no space before it.
            if let Some((before, _)) = value.split_once(['|', '&', '<', '>', ')'])
                && !pair.is_quoted
                && text.contains(' ')
                && Class::of(before.as_bytes()) > Class::Short
            {
                self.found.push(before.to_owned());
            }
            if bytes[..pair.value.start].ends_with(b"Basic ") {
                self.basic(value);
            }
            self.written_and_decoded(value);
        }
        for password in places::passwords(bytes) {
            let password = String::from_utf8_lossy(&bytes[password]);
            if !is_placeholder(&password) {
                self.written_and_decoded(&password);
            }
        }
    }

    fn written_and_decoded(&mut self, written: &str) {
        self.found.push(written.to_owned());
        if written.contains('%') {
            self.found.push(percent_decode_str(written).decode_utf8_lossy().into_owned());
        }
    }

    /// A parameter may hold a whole configuration: another URL, or JSON that is percent-encoded or in base64.
    fn query(&mut self, text: &str) {
        let Some((_, query)) = text.split_once('?') else { return };
        for parameter in query.split('&') {
            let Some((_, written)) = parameter.split_once('=') else { continue };
            let value = percent_decode_str(written).decode_utf8_lossy();
            if value != written {
                self.text(&value);
            }
            let Some(decoded) = from_base64(&value) else { continue };
            let known_before = self.found.len();
            self.text(&decoded);
            if self.found.len() > known_before {
                self.found.push(value.into_owned());
            }
        }
    }

    /// Quotes and backslashes hide a value from [`Self::places`], so the line is also read as a shell reads it.
    fn shell_line(&mut self, text: &str) {
        if !text.contains(' ') || !text.contains(['"', '\'', '\\']) {
            return;
        }
        let Ok(mut words) = shell_words::split(text) else { return };
        for word in &mut words {
            let kept = if is_placeholder(word) { 0 } else { word.trim_end_matches(';').len() };
            word.truncate(kept);
        }
        self.words(&words);
    }
}

/// The `VALUE` of `${NAME:-VALUE}` or `${NAME:=VALUE}`.
fn shell_default(word: &str) -> Option<&str> {
    let (_, rest) = word.strip_prefix("${")?.strip_suffix('}')?.split_once(':')?;
    rest.strip_prefix(['-', '='])
}

fn is_bearer_token(value: &str) -> bool {
    value.strip_prefix("Bearer ").is_some_and(|token| !token.contains(' '))
}

/// Whether a value is a long run of letters and digits, and so no URL, path or name.
fn looks_generated(value: &str) -> bool {
    value.len() >= MIN_GENERATED_LENGTH
        && value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-+=".contains(&byte))
        && value.bytes().any(|byte| byte.is_ascii_digit())
        && Class::of(value.as_bytes()) == Class::Random
}

pub(super) fn from_base64(encoded: &str) -> Option<String> {
    String::from_utf8(BASE64_STANDARD.decode(encoded).ok()?).ok()
}

/// Whether a shell or a host will put something else in the value's place. The user must be able to see what.
pub(super) fn is_placeholder(value: &str) -> bool {
    let value = value.trim();
    let value = &value[places::scheme_length(value.as_bytes())..];
    let is_variable = |name: &str| name.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_');
    let has_braced = value.contains('}') && ["${", "{env:", "{file:"].iter().any(|open| value.contains(open));
    // In `{env:NAME}` after an equals sign, the braces have been taken for ODBC's quotes.
    let starts = ["${", "$(", "env:", "file:"];
    has_braced
        || starts.iter().any(|start| value.starts_with(start))
        || value.strip_prefix('$').is_some_and(is_variable)
}
