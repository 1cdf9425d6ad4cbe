//! The strings that an arm allows: a usual one, and odd ones.

use fastrand::Rng;

use super::{
    Vocabulary,
    pattern::Pattern,
    place::Arm,
    role::{Role, is_name, is_upper_end, words_of},
};
use crate::support::json::Json;

/// Text that people really type, and that code often forgets. The likeliest to find a bug come first.
const ODD: [&str; 22] = [
    "",
    "O'Brien",
    "Brontë",
    " ",
    "say \"hi\"",
    "{",
    "日本語 😀",
    "one\ntwo",
    "0",
    "(",
    "x",
    "100%",
    "back\\slash",
    "null",
    "one, two three",
    " Padded ",
    "[]",
    "{}",
    "-1.5",
    "constructor",
    "<b",
    "one:two@three#four?",
];
/// The lengths of long strings: just past what a `varchar(255)` holds, and the most that is ever sent.
const LONG: usize = 300;
pub const MAX_LENGTH: usize = 10_000;

/// Legal spellings of each format. The second is later than the first, for the upper end of a range.
fn spellings(format: &str) -> &'static [&'static str] {
    match format {
        "date-time" => &[
            "2030-01-15T10:30:00Z",
            "2030-02-20T18:00:00Z",
            "2030-01-15T10:30:00+02:00",
            "2030-01-15T10:30:00.123456Z",
            "2028-02-29T23:59:59-05:30",
            "1970-01-01T00:00:00+00:00",
        ],
        "date" => &["2030-01-15", "2030-02-20", "2028-02-29", "2030-12-31", "2030-01-31", "1969-12-31"],
        "time" => &["10:30:00Z", "18:00:00Z", "23:59:59.5+02:00", "00:00:00-05:30"],
        "duration" => &["PT1S", "PT2S", "PT0S", "P1DT2H", "P2W"],
        "email" | "idn-email" => {
            &["ada@example.com", "bob@example.org", "o'brien+tag@mail.example.com", "A.B@example.net"]
        }
        "uri" | "url" | "iri" | "uri-reference" => &[
            "https://example.invalid/page",
            "https://example.invalid/other",
            "https://example.invalid",
            "http://example.invalid:8080/a%20b?q=1#top",
            "https://[2001:db8::1]/",
        ],
        "hostname" | "idn-hostname" => &["example.invalid", "a-1.b.example.invalid"],
        "ipv4" => &["192.0.2.1", "192.0.2.255", "203.0.113.0"],
        "ipv6" => &["2001:db8::1", "2001:db8:0:0:0:0:0:ffff"],
        "uuid" => &["7f3c9a52-1b4e-4d8a-9c61-0e5f2a7b8d34", "C56A4180-65AA-42EC-A945-5FD21DEC0538"],
        "json-pointer" => &[""],
        "byte" | "base64" => &["aGk=", "", "AAEC"],
        _ => &[],
    }
}

pub fn has_spellings(format: &str) -> bool {
    !spellings(format).is_empty()
}

/// Strings for an arm, the most usual first. They are not yet checked against its length or pattern.
pub fn candidates(arm: &Arm<'_>, role: Role, vocabulary: &Vocabulary) -> Vec<String> {
    let format = arm.text_of("format");
    let own = spellings(&format);
    let mut candidates = if own.is_empty() { for_role(role, vocabulary) } else { owned(own) };
    if candidates.len() > 1 && is_upper_end(&arm.name) && matches!(role, Role::Date | Role::DateTime) {
        candidates.swap(0, 1);
    }
    // What is moved or copied needs a place that is free.
    if role == Role::Path
        && ["dest", "dst", "out", "new"].iter().any(|start| arm.name.starts_with(start))
        && candidates.len() > 2
    {
        candidates.swap(0, 2);
    }
    let takes_any_text =
        own.is_empty() && !matches!(role, Role::Path | Role::Url | Role::Host | Role::Sql | Role::Code);
    if takes_any_text {
        let word = &vocabulary.word;
        if role == Role::Other && !(vocabulary.is_destructive && is_name(&arm.name)) {
            candidates.extend(quoted_in(&arm.text_of("description")));
            candidates.extend(conventional(&arm.name).map(String::from));
        }
        let longest = arm.at_most("maxLength").unwrap_or(LONG).min(MAX_LENGTH);
        let shortest = arm.at_least("minLength").min(MAX_LENGTH);
        candidates.push(stretched(word, word.len().max(shortest).min(longest)));
        candidates.extend(owned(&ODD[..3]));
        candidates.push(stretched(word, longest));
        candidates.extend(owned(&ODD[3..]));
        candidates.push(stretched(word, shortest));
        candidates.push(stretched("ë'", shortest.max(2)));
        candidates.push(stretched("😀", longest.min(LONG)));
    }
    candidates.extend(samples_of_pattern(arm));
    candidates
}

/// The examples in a description, as in "The unit, such as 'km' or 'mi'".
pub fn quoted_in(description: &str) -> Vec<String> {
    const MAX_EXAMPLES: usize = 4;
    const MAX_EXAMPLE_BYTES: usize = 60;
    let mut examples = Vec::new();
    let mut rest = description;
    while examples.len() < MAX_EXAMPLES
        && let Some(opening) = rest.find(['\'', '"', '`'])
    {
        let quote = &rest[opening..=opening];
        let is_apostrophe = rest[..opening].ends_with(char::is_alphanumeric);
        rest = &rest[opening + 1..];
        if !is_apostrophe && let Some((example, after)) = rest.split_once(quote) {
            if (1..=MAX_EXAMPLE_BYTES).contains(&example.len()) {
                examples.push(example.to_owned());
            }
            rest = after;
        }
    }
    examples
}

/// A value for a name that usually means a standard code, which a handler checks before it does anything else.
pub fn conventional(name: &str) -> Option<&'static str> {
    let words = words_of(name);
    let noun = words.iter().rfind(|word| *word != "code")?;
    match noun.as_str() {
        "currency" => Some("USD"),
        "country" => Some("FR"),
        "language" | "lang" => Some("en"),
        "locale" => Some("en-US"),
        "color" | "colour" => Some("#336699"),
        "time" => Some("10:30"),
        "phone" => Some("+12025550143"),
        "version" => Some("1.2.3"),
        "encoding" | "charset" => Some("utf-8"),
        "base64" => Some("aGk="),
        "ref" | "revision" | "commit" => Some("HEAD"),
        "sheet" => Some("Sheet1"),
        "cell" => Some("A1"),
        "range" => Some("A1:B2"),
        "isbn" => Some("9780306406157"),
        "json" => Some("{\"a\":1}"),
        _ => None,
    }
}

fn for_role(role: Role, vocabulary: &Vocabulary) -> Vec<String> {
    let word = &vocabulary.word;
    match role {
        Role::Path => {
            let extension = &vocabulary.extension;
            let names = [
                format!("{word}.{extension}"),
                word.clone(),
                format!("O'Brien ë.{extension}"),
                format!("no/such/folder/file.{extension}"),
                ".hidden".to_owned(),
            ];
            let mut paths: Vec<String> = names.map(|name| vocabulary.folder.join(name).display().to_string()).into();
            paths.insert(1, vocabulary.folder.display().to_string());
            // An empty path may mean the server's own directory, which only a reader may be given.
            if vocabulary.is_read_only {
                paths.push(String::new());
            }
            paths
        }
        Role::Url => owned(spellings("uri")),
        Role::Host => owned(spellings("hostname")),
        Role::Email => owned(spellings("email")),
        Role::Date => owned(spellings("date")),
        Role::DateTime => owned(spellings("date-time")),
        Role::TimeZone => owned(&["Europe/Paris", "UTC", "Asia/Kathmandu"]),
        Role::Sql => owned(&["SELECT 1", "", "SELECT 'ë', NULL, 1.5", "select 1 where 1 = 0"]),
        Role::Code => vec![format!("echo {word}"), String::new()],
        Role::Id | Role::Delay | Role::Other => Vec::new(),
    }
}

/// From short to long. They have a seed of their own, so that the pass over a schema's edges is the same in every run.
fn samples_of_pattern(arm: &Arm<'_>) -> Vec<String> {
    let Some(pattern) = arm.values_of("pattern").find_map(Json::as_str) else { return Vec::new() };
    let Some(pattern) = Pattern::parse(&pattern) else { return Vec::new() };
    let mut rng = Rng::with_seed(0);
    let shortest = arm.at_least("minLength").min(MAX_LENGTH) as u32;
    [2, 0, 1, 3, shortest, shortest / 2, 12].into_iter().map(|extra| pattern.sample(extra, &mut rng)).collect()
}

fn owned(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|text| (*text).to_owned()).collect()
}

/// A text, repeated or cut to this many characters.
pub fn stretched(text: &str, length: usize) -> String {
    text.chars().cycle().take(length).collect()
}

/// A few odd pieces run together.
pub fn random_text(rng: &mut Rng) -> String {
    let mut text = String::new();
    for _ in 0..rng.usize(1..=3) {
        if rng.bool() {
            text.push_str(ODD[rng.usize(..ODD.len())]);
        } else {
            text.extend(std::iter::repeat_with(|| rng.alphanumeric()).take(4));
        }
    }
    text
}
