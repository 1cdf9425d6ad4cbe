//! What a parameter is for, told from its name and format. That decides which values are plausible, and which are safe.

use std::collections::{BTreeMap, HashSet};

use crate::support::text::name_parts;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It names a record.
    Id,
    Path,
    Url,
    Host,
    Email,
    Sql,
    /// A shell command or a program's source, which the server may run.
    Code,
    /// A time to wait, where a large value would look like a hang.
    Delay,
    Date,
    DateTime,
    TimeZone,
    Other,
}

/// The lower-case words of a name in snake, kebab or camel case, each without a plural `s`.
pub fn words_of(name: &str) -> Vec<String> {
    name_parts(name).iter().map(|word| singular(word)).collect()
}

fn singular(word: &str) -> String {
    if let Some(stem) = word.strip_suffix("ies") {
        return format!("{stem}y");
    }
    match word.strip_suffix('s') {
        Some(stem) if stem.len() > 1 && !stem.ends_with('s') => stem.to_owned(),
        _ => word.to_owned(),
    }
}

impl Role {
    pub fn of(name: &str, format: &str, description: &str) -> Self {
        let words = words_of(name);
        let last_word = words.last().map_or("", String::as_str);
        let described = words_of(description);
        let mentions = |wanted: &[&str]| described.iter().any(|word| wanted.contains(&word.as_str()));
        match (format, last_word) {
            ("uri" | "url" | "iri" | "uri-reference", _) => Self::Url,
            ("email" | "idn-email", _) => Self::Email,
            ("hostname" | "idn-hostname" | "ipv4" | "ipv6", _) => Self::Host,
            ("path" | "file-path" | "directory-path", _) => Self::Path,
            ("date", _) => Self::Date,
            ("date-time", _) => Self::DateTime,
            ("uuid", _) | (_, "id" | "uuid" | "guid" | "pid" | "sid" | "urn" | "arn") => Self::Id,
            (
                _,
                "path" | "file" | "filepath" | "filename" | "dir" | "directory" | "folder" | "cwd" | "outfile"
                | "outdir",
            ) => Self::Path,
            (_, "name") if words.iter().any(|word| word == "file") => Self::Path,
            (_, "source" | "destination" | "src" | "dest" | "dst" | "root") if description.is_empty() => Self::Path,
            (
                _,
                "source" | "destination" | "src" | "dest" | "dst" | "root" | "target" | "out" | "output" | "location",
            ) if mentions(&["path", "file", "directory", "folder"]) => Self::Path,
            (_, "url" | "uri" | "endpoint" | "link" | "href" | "webhook" | "website") => Self::Url,
            (_, "host" | "hostname" | "domain" | "server" | "ip") => Self::Host,
            (_, "email" | "recipient" | "cc" | "bcc") => Self::Email,
            (_, "sql" | "statement") => Self::Sql,
            (_, "query") if mentions(&["sql"]) => Self::Sql,
            (_, "command" | "cmd" | "script" | "shell") => Self::Code,
            (_, "code" | "function" | "expression") if mentions(&["python", "javascript", "execute", "run"]) => {
                Self::Code
            }
            (_, "timezone" | "tz") => Self::TimeZone,
            (_, "date") => Self::Date,
            (_, "datetime" | "timestamp") => Self::DateTime,
            _ if words.iter().any(|word| ["timeout", "delay", "sleep", "wait"].contains(&word.as_str())) => Self::Delay,
            (_, "time" | "duration" | "second" | "ms") if mentions(&["wait", "sleep", "operation"]) => Self::Delay,
            _ if description.contains("YYYY-MM-DDT") || description.contains("8601") => Self::DateTime,
            _ if description.contains("YYYY-MM-DD") => Self::Date,
            _ if described.iter().take(4).any(|word| word == "path") => Self::Path,
            _ => Self::Other,
        }
    }
}

/// Whether an example is plainly the path of a file. `/users/7` may be that of a web API.
pub fn is_file_path(example: &str) -> bool {
    let has_extension = example.rsplit('/').next().is_some_and(|name| name.contains('.'));
    example.starts_with("./") || example.starts_with("~/") || (example.starts_with('/') && has_extension)
}

/// The sentences of a tool's description that name just one of its parameters, by that name.
///
/// The Python SDK leaves what a docstring says of each parameter there, and not in the schema.
pub fn descriptions_in(description: &str, parameters: &[String]) -> BTreeMap<String, String> {
    let mut descriptions: BTreeMap<String, String> = BTreeMap::new();
    for sentence in description.lines().flat_map(|line| line.split(". ")) {
        let words: HashSet<&str> = sentence.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
        let mut named = parameters.iter().filter(|name| words.contains(name.as_str()));
        if let (Some(name), None) = (named.next(), named.next()) {
            *descriptions.entry(name.clone()).or_default() += &format!("{sentence} ");
        }
    }
    descriptions
}

/// Whether a name is that of the upper end of a range, which should start out above the lower.
pub fn is_upper_end(name: &str) -> bool {
    words_of(name).iter().any(|word| ["end", "to", "max", "until", "last", "before", "high"].contains(&word.as_str()))
}

/// Whether a parameter may name a record in words.
pub fn is_name(parameter: &str) -> bool {
    words_of(parameter).last().is_some_and(|word| ["name", "key", "slug", "title", "ref"].contains(&word.as_str()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sentence_describes_the_one_parameter_that_it_names() {
        let parameters = ["day", "query", "since"].map(String::from);
        let found =
            descriptions_in("Finds query after since. Today is fine.\nArgs:\n  day: as YYYY-MM-DD", &parameters);
        assert_eq!(Vec::from_iter(found), [("day".to_owned(), "  day: as YYYY-MM-DD ".to_owned())]);
    }

    #[test]
    fn names_formats_and_descriptions_give_the_role() {
        for (name, format, description, role) in [
            ("bookIds", "", "", Role::Id),
            ("valid", "", "", Role::Other),
            ("repo_path", "", "", Role::Path),
            ("fileName", "", "", Role::Path),
            ("source", "", "The language to translate from", Role::Other),
            ("target", "uri", "", Role::Url),
            ("query", "", "A SELECT SQL query", Role::Sql),
            ("query", "", "Words to search for", Role::Other),
            ("timeoutMs", "", "", Role::Delay),
        ] {
            assert_eq!(Role::of(name, format, description), role, "{name}");
        }
    }
}
