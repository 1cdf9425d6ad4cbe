//! Each server's history, private to the user and free of credentials.

use std::path::PathBuf;

use crate::{
    client::transport::Target,
    schema::arguments::split,
    support::{os, secret},
};

/// The name is a digest, since a command or URL makes a poor file name.
pub fn file_for(target: &Target) -> Option<PathBuf> {
    let digest = ring::digest::digest(&ring::digest::SHA256, target.to_string().as_bytes());
    let name: String = digest.as_ref()[..8].iter().map(|byte| format!("{byte:02x}")).collect();
    os::private_folder("history").ok().map(|folder| folder.join(name))
}

/// The line that makes the same call as a guided one, whose answers were `added`.
pub fn finished_line(line: &str, added: &str) -> String {
    let tokens = split(line).words;
    let kept = tokens.iter().filter(|token| token.text != "--guided").map(|token| &line[token.start..token.end]);
    format!("{} {added}", kept.collect::<Vec<_>>().join(" "))
}

/// Whether a line holds a known secret, or gives a value under a name that marks one.
pub fn has_credential(line: &str) -> bool {
    secret::holds_one(line) || split(line).words.iter().any(|word| gives_credential(&word.text))
}

fn gives_credential(word: &str) -> bool {
    // A bare `key` is far more often a store's than a secret.
    let has_secret_name = names_in(word).into_iter().any(|name| name != "key" && secret::is_secret_name(name));
    has_secret_name || word.split('"').flat_map(str::split_whitespace).any(secret::has_secret_url)
}

/// Whatever may name a value in a word: a flag, a member of JSON, or the key of a pair.
fn names_in(word: &str) -> Vec<&str> {
    let mut names = Vec::new();
    if let Some(flag) = word.strip_prefix("--") {
        names.push(flag);
    }
    let pieces: Vec<&str> = word.split('"').collect();
    for (index, piece) in pieces.iter().enumerate() {
        let is_member_name = pieces.get(index + 1).is_some_and(|next| next.trim_start().starts_with(':'));
        if is_member_name {
            names.push(piece);
        }
        // A value may hold a pair of its own: a variable, a header or a query.
        names.extend(piece.split_inclusive(['=', ':']).filter_map(|part| part.strip_suffix(['=', ':'])));
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_with_credentials_are_recognised() {
        for line in [
            "login password=x",
            "login 'api key'=x",
            "login --password x",
            r#"t {"user": {"apiKey" : "x"}}"#,
            "t db=postgres://u:p@h/d",
            r#"t {"db": "postgres://u:p@h/d"}"#,
            "t env=API_TOKEN=x",
            "t header='Authorization: Bearer x'",
        ] {
            assert!(has_credential(line), "{line}");
        }
        for line in ["get key=colour", r#"t {"note": "my token is lost"}"#, "describe rotate_token"] {
            assert!(!has_credential(line), "{line}");
        }
    }
}
