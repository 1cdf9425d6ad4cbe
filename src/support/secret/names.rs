//! Which names mark a value as a credential.

/// These mark a name wherever they are in it, as in `PGPASSWORD`.
const SECRET_PARTS: [&str; 13] = [
    "token",
    "secret",
    "password",
    "passwd",
    "passphrase",
    "credential",
    "apikey",
    "accesskey",
    "authkey",
    "appkey",
    "privatekey",
    "authorization",
    "cookie",
];
/// These mark a name only as whole words, which spares `keyboard` and `author`.
const SECRET_WORDS: [&str; 14] = [
    "key",
    "keys",
    "auth",
    "pass",
    "pw",
    "pwd",
    "creds",
    "pat",
    "jwt",
    "sig",
    "signature",
    "bearer",
    "assertion",
    "verifier",
];
/// These and `pass`, `pwd` or `pw` make one word for a password, as in `PGPASS`. `bypass` and `OLDPWD` are none.
const PASSWORD_OWNERS: [&str; 16] = [
    "db", "pg", "sql", "mysql", "redis", "mongo", "ssh", "ftp", "smtp", "mail", "ldap", "proxy", "store", "admin",
    "root", "user",
];
/// A name that starts so is a switch, as `--no-auth` is.
const SWITCH_WORDS: [&str; 8] = ["no", "skip", "disable", "enable", "use", "require", "without", "show"];
/// A name that ends so says something about a credential, as `TOKEN_URL` does.
const SETTING_WORDS: [&str; 33] = [
    "url", "uri", "endpoint", "host", "server", "port", "domain", "issuer", "audience", "provider", "file", "path",
    "dir", "sock", "type", "name", "user", "username", "limit", "count", "length", "ttl", "expiry", "method",
    "methods", "mode", "timeout", "enabled", "required", "scope", "scopes", "prefix", "stdin",
];
/// Before `key` or `token`, these name one that opens nothing.
const PUBLIC_KINDS: [&str; 14] = [
    "sort",
    "partition",
    "foreign",
    "cache",
    "idempotency",
    "routing",
    "public",
    "project",
    "issue",
    "page",
    "next",
    "continuation",
    "progress",
    "pagination",
];
/// Before `tokens`, these name credentials. Any other `tokens` is a count of a model's.
const CREDENTIAL_KINDS: [&str; 6] = ["api", "auth", "access", "bearer", "refresh", "secret"];
/// The endings, in lower case and without separators, of the names that mean a credential in anyone's data.
const UNMISTAKABLE_ENDINGS: [&str; 16] = [
    "password",
    "passwd",
    "passphrase",
    "secret",
    "apikey",
    "privatekey",
    "secretkey",
    "secretaccesskey",
    "accesstoken",
    "refreshtoken",
    "authtoken",
    "apitoken",
    "bearertoken",
    "sessiontoken",
    "authorization",
    "passwordconfirmation",
];

/// Whether a header, parameter, flag or variable of this name holds a credential.
pub fn is_secret_name(name: &str) -> bool {
    let spaced = spaced_words(name);
    let words: Vec<&str> = spaced.split_whitespace().collect();
    let is_marked = words.iter().any(|word| marks_a_secret(word));
    if !is_marked || SWITCH_WORDS.contains(&words[0]) {
        return false;
    }
    match words[..] {
        // The first is the shell's working directory.
        ["pwd" | "keys" | "tokens"] => false,
        [.., kind, "tokens"] => CREDENTIAL_KINDS.contains(&kind),
        [.., kind, "key" | "keys" | "token"] => !PUBLIC_KINDS.contains(&kind),
        [.., last] => !SETTING_WORDS.contains(&last),
        [] => false,
    }
}

/// As [`is_secret_name`]. A header that repeats a tool's argument is judged as that argument is.
pub fn is_secret_header(name: &str) -> bool {
    if name.to_ascii_lowercase().starts_with("mcp-param-") {
        is_unmistakable(name.as_bytes())
    } else {
        is_secret_name(name)
    }
}

/// Whether a name has a secret's word in it, even if the rest says that it is something else.
pub fn mentions_a_secret(name: &str) -> bool {
    spaced_words(name).split(' ').any(marks_a_secret)
}

fn marks_a_secret(word: &str) -> bool {
    if word.starts_with("tokeniz") {
        return false;
    }
    let owner = ["pass", "pwd", "pw"].iter().find_map(|ending| word.strip_suffix(ending));
    owner.is_some_and(|owner| PASSWORD_OWNERS.contains(&owner))
        || SECRET_WORDS.contains(&word)
        || SECRET_PARTS.iter().any(|part| word.contains(part))
}

/// `X-ApiKey` as `x api key`.
fn spaced_words(name: &str) -> String {
    let mut spaced = String::with_capacity(name.len() + 4);
    let mut is_in_lower_case = false;
    for character in name.chars() {
        if is_in_lower_case && character.is_ascii_uppercase() {
            spaced.push(' ');
        }
        spaced.push(if character.is_ascii_alphanumeric() { character.to_ascii_lowercase() } else { ' ' });
        if !character.is_ascii_digit() {
            is_in_lower_case = character.is_ascii_lowercase();
        }
    }
    spaced
}

/// Whether the name means a credential even in a tool's arguments or results, where `key` and `token` seldom do.
pub fn is_unmistakable(name: &[u8]) -> bool {
    // This runs for each member of a recorded message, and most names are settled by their last letter.
    let may_match = name.len() >= "secret".len() && name.last().is_some_and(|last| b"detynDETYN".contains(last));
    if !may_match {
        return false;
    }
    // Nearly all the others are settled by the letter before it.
    let before_last = letters(name).nth_back(1);
    let has_ending = |ending: &&str| ending.bytes().nth_back(1) == before_last && ends_with(name, ending);
    UNMISTAKABLE_ENDINGS.iter().any(has_ending) || is_spelled(name, "idtoken")
}

/// The header of Streamable HTTP, or the parameter in an endpoint of HTTP+SSE.
pub fn is_session_id(name: &[u8]) -> bool {
    is_spelled(name, "mcpsessionid") || is_spelled(name, "sessionid")
}

fn letters(name: &[u8]) -> impl DoubleEndedIterator<Item = u8> {
    name.iter().filter(|byte| byte.is_ascii_alphanumeric()).map(u8::to_ascii_lowercase)
}

fn is_spelled(name: &[u8], word: &str) -> bool {
    letters(name).eq(word.bytes())
}

fn ends_with(name: &[u8], ending: &str) -> bool {
    letters(name).rev().take(ending.len()).eq(ending.bytes().rev())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_mark_secrets() {
        let secret = "Authorization X-Api-Key GITHUB_TOKEN apiKey --password MYSQL_PWD sig API_KEYS API_TOKENS \
            AccountKey PGPASSWORD REDISCLI_AUTH PGPASS DBPWD SSHPASS TS_AUTHKEY --oauth2Bearer";
        for name in secret.split(' ') {
            assert!(is_secret_name(name), "{name}");
        }
        let public = "WWW-Authenticate PWD PATH keyboard TOKEN_URL max_tokens SSH_AUTH_SOCK SORT_KEY --no-auth \
            nextPageToken SharedAccessKeyName TOKENIZERS_PARALLELISM --tokens OLDPWD --bypass GIT_ASKPASS";
        for name in public.split(' ') {
            assert!(!is_secret_name(name), "{name}");
        }
    }

    #[test]
    fn few_names_are_unmistakable() {
        for name in ["password", "newPassword", "access_token", "X-API-Key", "client_secret", "id_token"] {
            assert!(is_unmistakable(name.as_bytes()), "{name}");
        }
        for name in ["key", "token", "cursor", "pageToken", "progressToken", "valid_token", "password_hint"] {
            assert!(!is_unmistakable(name.as_bytes()), "{name}");
        }
    }
}
