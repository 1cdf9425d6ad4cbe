//! Keeps values odd but never hostile, wherever they come from: our own lists, a schema's examples, or a result.
//!
//! A harmless text names no path outside the temporary folder and no host but a reserved one (RFC 2606 and RFC 5737),
//! and is no shell or SQL that changes anything.

use std::{
    net::IpAddr,
    path::{Component, Path},
};

use serde_json::Value;
use url::Url;

use super::role::Role;

const RESERVED_DOMAINS: [&str; 6] = ["example.com", "example.org", "example.net", "example", "test", "invalid"];
const RESERVED_ADDRESSES: [&str; 4] = ["192.0.2.", "198.51.100.", "203.0.113.", "2001:db8:"];
/// Endings that make a dotted word a host rather than a file or a member.
const COMMON_DOMAINS: [&str; 13] =
    ["com", "org", "net", "io", "dev", "ai", "co", "app", "gov", "edu", "cloud", "local", "internal"];
const SHELL_SYNTAX: [&str; 6] = [";", "|", "&&", ">", "`", "$("];
/// The first words of SQL statements and shell commands that change something.
const HARMFUL_COMMANDS: [&str; 22] = [
    "drop", "delete", "truncate", "update", "insert", "alter", "create", "replace", "grant", "revoke", "rm", "rmdir",
    "del", "mv", "dd", "kill", "chmod", "chown", "sudo", "shutdown", "reboot", "mkfs",
];

/// Whether every string in a value is harmless. `role` is that of the value itself.
pub fn is_harmless(value: &Value, role: Role, temporary_folder: &Path) -> bool {
    match value {
        Value::String(text) => fits_role(text, role, temporary_folder) && is_harmless_text(text, temporary_folder),
        Value::Array(elements) => elements.iter().all(|element| is_harmless(element, role, temporary_folder)),
        Value::Object(members) => {
            members.iter().all(|(name, member)| is_harmless(member, Role::of(name, "", ""), temporary_folder))
        }
        _ => true,
    }
}

/// A relative path or a bare name, which is nothing in other places, is a real path or host in these.
fn fits_role(text: &str, role: Role, temporary_folder: &Path) -> bool {
    match role {
        _ if text.is_empty() => true,
        Role::Path => is_inside(text, temporary_folder),
        Role::Host => is_reserved(text),
        Role::Url => Url::parse(text).is_ok(),
        Role::Code => text.starts_with("echo "),
        _ => true,
    }
}

fn is_harmless_text(text: &str, temporary_folder: &Path) -> bool {
    let mut words = text.split(|c: char| c.is_whitespace() || "\"'(),=".contains(c)).filter(|word| !word.is_empty());
    let is_command = text
        .split_once(' ')
        .is_some_and(|(first, _)| HARMFUL_COMMANDS.iter().any(|command| command.eq_ignore_ascii_case(first)));
    let is_wildcard = matches!(text, "*" | "%" | "." | ".*");
    let has_shell_syntax = SHELL_SYNTAX.iter().any(|syntax| text.contains(syntax));
    !is_command && !is_wildcard && !has_shell_syntax && words.all(|word| is_harmless_word(word, temporary_folder))
}

fn is_harmless_word(word: &str, temporary_folder: &Path) -> bool {
    if let Some(path) = word.strip_prefix("file://") {
        return is_inside(path, temporary_folder);
    }
    if word.contains("://") {
        return Url::parse(word).is_ok_and(|url| url.host_str().is_some_and(is_reserved));
    }
    let has_drive = word.get(1..3).is_some_and(|start| start == ":\\" || start == ":/");
    let climbs = word.split(['/', '\\']).any(|part| part == "..");
    if word.starts_with(['/', '~', '\\']) || word.starts_with("./") || has_drive || climbs {
        return is_inside(word, temporary_folder);
    }
    let after_user = word.rsplit('@').next().unwrap_or(word);
    let host = after_user.split(['/', ':']).next().unwrap_or(after_user).trim_end_matches('.').to_lowercase();
    let has_domain = host.rsplit_once('.').is_some_and(|(_, ending)| COMMON_DOMAINS.contains(&ending));
    let is_mail_domain = word.contains('@') && host.contains('.');
    if has_domain || is_mail_domain || host == "localhost" || host.parse::<IpAddr>().is_ok() {
        return is_reserved(&host);
    }
    word.parse::<IpAddr>().is_err() || is_reserved(word)
}

fn is_inside(path: &str, folder: &Path) -> bool {
    let path = Path::new(path);
    path.starts_with(folder) && path != folder && !path.components().any(|part| part == Component::ParentDir)
}

fn is_reserved(host: &str) -> bool {
    let host = host.trim_matches(['[', ']']);
    if host.parse::<IpAddr>().is_ok() {
        return RESERVED_ADDRESSES.iter().any(|block| host.starts_with(block));
    }
    RESERVED_DOMAINS
        .iter()
        .any(|domain| host.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.')))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn allows(value: Value) -> bool {
        is_harmless(&value, Role::Other, Path::new("/tmp"))
    }

    #[test]
    fn real_places_and_commands_are_refused() {
        for text in [
            "/etc/passwd",
            "~/notes.md",
            "/tmp/../etc",
            "a/../../b",
            r"C:\Users",
            "file:///etc/hosts",
            "https://github.com/a",
            "http://localhost:8080",
            "see api.stripe.com",
            "ada@mail.de",
            "10.0.0.1:22",
            "::1",
            "DROP TABLE users",
            "rm -rf x",
            "a; b",
            "*",
        ] {
            assert!(!allows(json!(text)), "{text}");
        }
        assert!(!allows(json!({"options": [{"path": "notes.md"}]})));
        assert!(!allows(json!({"host": "db"})));
    }

    #[test]
    fn odd_text_and_reserved_names_pass() {
        for text in
            ["O'Brien", "", "Europe/Paris", "/tmp/a/b.txt", "https://a.example.com/x", "ada@example.org", "delete"]
        {
            assert!(allows(json!(text)), "{text}");
        }
    }
}
