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

/// Whether a line holds a known secret, or gives a value under a name that marks one.
pub fn has_credential(line: &str) -> bool {
    // A bare `key` is far more often a store's than a secret.
    let is_marked = |name: &str| name != "key" && secret::is_secret_name(name);
    let gives_one = |word: &str| {
        let pieces = || word.split('"');
        let members = pieces().zip(pieces().skip(1)).filter(|(_, after)| after.trim_start().starts_with(':'));
        // A value may hold a pair of its own: a variable, a header or a query.
        let pairs = pieces().flat_map(|piece| piece.split_inclusive(['=', ':']));
        let keys = pairs.filter_map(|part| part.strip_suffix(['=', ':']));
        members.map(|(name, _)| name).chain(keys).chain(word.strip_prefix("--")).any(is_marked)
            || pieces().flat_map(str::split_whitespace).any(secret::has_secret_url)
    };
    secret::holds_one(line) || split(line).words.iter().any(|word| gives_one(&word.text))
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
