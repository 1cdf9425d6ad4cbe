//! Masking, from the spotting of a credential to the text that results.

use proptest::{collection::vec, prelude::*, sample::Index};
use serde_json::{Value, json};

use super::*;
use crate::support::json::tests::{any_value, json as parsed, seeded};

const SECRET: &str = "u8Jd3Kq6Wn1Zp5";
/// Text that is dense with the punctuation and the names that the scanners look for.
const ANY_TEXT: &str = r#"(password|--token|://|@tcp\(|Bearer |\\u00|[a1é"'\\%{}\[\]=:;,&?@/ \n]){0,30}"#;

/// A searcher for only these secrets, since the global one is shared with every other test.
fn knowing(secrets: impl IntoIterator<Item = impl Into<String>>) -> Searcher {
    let mut known = Known::default();
    known.keep(secrets.into_iter().map(Into::into));
    known.searcher()
}

fn masked(searcher: &Searcher, text: &str) -> String {
    edited_text(text, searcher.edits(text.as_bytes(), Scope::Free)).into_owned()
}

fn shared(searcher: &Searcher, json: &str) -> String {
    edited_text(json, JsonMask::for_sharing(searcher).edits(json.as_bytes())).into_owned()
}

fn shared_value(secrets: &[&str], value: &Value) -> Value {
    serde_json::from_str(&shared(&knowing(secrets.iter().copied()), &value.to_string())).unwrap()
}

/// An argument of a server, as it is shown once its own secrets are known.
fn shown(word: &str) -> String {
    masked(&knowing(spot::in_words(&[word.to_owned()])), word)
}

#[test]
fn credentials_are_found_however_they_are_configured() {
    let forms = [
        "API_TOKEN=@@",
        "--api-key=@@",
        "HEADER=Bearer @@",
        "--env=DB_PASSWORD=@@",
        "Authorization: Bearer @@",
        "--header=X-Api-Key:@@",
        "cd /srv && API_TOKEN=@@ exec node server.js",
        "export DB_PASSWORD='@@'; exec server",
        "docker run -i -e GITHUB_TOKEN=@@ -e REGION=eu image",
        r#"npx remote https://h/mcp --header "Authorization: Bearer @@""#,
        "server --password @@ --verbose",
        "curl -u 'ada:@@' https://h/",
        "postgres://ada:@@@db:5432/shop?options=a@b",
        "redis://:@@@cache:6379/0",
        "amqp://guest:@@@h1:5672,h2:5672/%2f",
        "https://h/mcp?region=eu&api_key=@@&page=2",
        "https://@@@git.example/repo",
        "jdbc:postgresql://db/shop?user=ada&password=@@",
        "jdbc:sqlserver://db:1433;user=sa;password=@@;encrypt=true",
        "jdbc:oracle:thin:scott/@@@db:1521/shop",
        "Driver={ODBC Driver 18};Server=db;UID=sa;PWD={@@};",
        "Server=db;User Id=sa;Password=@@;",
        "host=db user=ada password = '@@' sslmode=require",
        "DefaultEndpointsProtocol=https;AccountName=shop;AccountKey=@@;EndpointSuffix=core.example",
        "Endpoint=sb://bus/;SharedAccessKeyName=root;SharedAccessKey=@@",
        "cache:6380,password=@@,ssl=True",
        "root:@@@tcp(db:3306)/shop",
        "scott/@@@db:1521/shop",
        "--connect=scott/@@@//db/shop",
        "TOKEN=$'@@' exec server",
        "TOKEN=${TOKEN:-@@} exec server",
        r#"{"db":{"hosts":["a"],"auth":{"user":"ada","password":"@@"}}}"#,
        r#"{"url":"mysql://ada:@@@db/shop","args":["--token","@@"]}"#,
        r#"--config={"apiKey":"@@"}"#,
        r#"HEADERS={"Authorization": "Bearer @@"}"#,
    ];
    for form in forms {
        assert_eq!(shown(&form.replace("@@", SECRET)), form.replace("@@", MASK));
    }
}

#[test]
fn a_password_keeps_its_punctuation() {
    let cases = [
        ("postgres://ada:p#s/w?d@x@db/shop", "postgres://ada:***@db/shop"),
        ("Server=db;Password=two words&more;Pooling=true", "Server=db;Password=***;Pooling=true"),
        ("UID=sa;PWD={a;b}}c d};", "UID=sa;PWD={***};"),
        ("DB_PASSWORD=a;b&c'd", "DB_PASSWORD=***"),
    ];
    for (word, expected) in cases {
        assert_eq!(shown(word), expected);
    }
}

#[test]
fn a_credential_is_found_under_an_encoding() {
    let holds = |found: Vec<String>, secret: &str| found.iter().any(|one| one == secret);
    assert!(holds(spot::in_pair("Authorization", "Basic YWRhOm9wZW4gc2VzYW1l"), "open sesame"));
    assert!(holds(spot::in_pair("DB", "mysql://ada:p%40ss%2Fword@db"), "p@ss/word"));
    assert!(holds(spot::in_pair("URL", "https://h/?config=%7B%22apiKey%22%3A%22inner%22%7D"), "inner"));
    assert!(holds(spot::in_pair("URL", "https://h/?config=eyJhcGlLZXkiOiJpbm5lciJ9"), "eyJhcGlLZXkiOiJpbm5lciJ9"));
    assert!(holds(spot::in_pair("API_KEYS", &format!("first-of-the-keys,{SECRET}")), SECRET));
    assert!(holds(spot::in_pair("NEO4J_AUTH", &format!("neo4j/{SECRET}")), SECRET));
    assert!(holds(spot::in_pair("API_TOKEN", &format!("'{SECRET}'")), SECRET));
    assert!(holds(spot::in_pair("", &format!("server --token {SECRET}|tee log")), SECRET));
    assert!(holds(spot::in_body(br#"{"user":{"id":"plain","access_token":"nested"}}"#), "nested"));
}

#[test]
fn a_key_in_a_pem_file_is_masked_whole_and_line_by_line() {
    let key = format!("-----BEGIN KEY-----\n{SECRET}\n-----END KEY-----\n");
    for found in [spot::in_pair("PRIVATE_KEY", &key), spot::in_words(&["--key".to_owned(), key.clone()])] {
        let searcher = knowing(found);
        assert_eq!(masked(&searcher, &key), "***\n");
        assert_eq!(masked(&searcher, &format!("[log] {SECRET}")), "[log] ***");
    }
}

#[test]
fn a_generated_value_outweighs_a_doubtful_name() {
    assert_eq!(spot::in_pair("ROUTING_KEY", "orders.created"), [""; 0]);
    assert_eq!(spot::in_pair("ROUTING_KEY", &SECRET.repeat(2)), [SECRET.repeat(2)]);
}

#[test]
fn settings_and_placeholders_are_not_credentials() {
    let lines = [
        "server --no-auth serve --auth oauth --token-file /run/token --max-tokens 100000",
        "docker run -e GITHUB_TOKEN -u 1000:1000 ghcr.io/acme/auth:1.2.3 image:tag@sha256:12ab",
        "npx @scope/server@1.2.3 http://auth.example:8080/@scope/x auth.example:443",
        "uvx owner/repository@branch/file ./dir/user@host:22 'TOKEN=${TOKEN:-} KEY=${KEY:-$OTHER} server'",
        "sh -c 'TOKEN=$TOKEN exec server --api-key ${KEY} --token team-${KEY}'",
        "server --credentials ./service.json SORT_KEY=created_at USE_AUTH=always AUTH=true key=colour",
    ];
    for line in lines {
        assert_eq!(spot::in_words(&shell_words::split(line).unwrap()), [""; 0], "{line}");
    }
    let existing_path = std::env::current_dir().unwrap();
    assert_eq!(spot::in_pair("GOOGLE_APPLICATION_CREDENTIALS", existing_path.to_str().unwrap()), [""; 0]);
    assert_eq!(spot::in_pair("cookie", "view=object; n=1"), [""; 0]);
}

#[test]
fn a_secret_is_masked_in_each_spelling() {
    let searcher = knowing(["p/q\"r s&é😀\r"]);
    let spellings = [
        "p/q\"r s&é😀",
        r#"p\/q\"r s\u0026\u00E9\ud83d\ude00"#,
        r#"p/q\\\"r s&\\u00e9😀"#,
        r#"p/q"r s&\xc3\xa9\xf0\x9f\x98\x80"#,
        "p%2Fq%22r+s%26%c3%a9%F0%9F%98%80",
        "p/q&quot;r s&amp;é😀",
    ];
    for spelling in spellings {
        assert_eq!(masked(&searcher, &format!(r"a\n{spelling}%20b")), r"a\n***%20b", "{spelling}");
    }
}

#[test]
fn a_common_word_is_masked_only_as_a_whole_word() {
    let searcher = knowing(["postgres", "123456"]);
    let spared = "postgres_query server-postgres postgresql 81234567 postgres://db";
    assert_eq!(masked(&searcher, spared), spared);
    assert_eq!(masked(&searcher, r"bad password 'postgres'\n123456."), r"bad password '***'\n***.");
}

#[test]
fn a_short_secret_is_masked_only_beside_a_name() {
    let searcher = knowing(["root"]);
    let text = "root: --password root, db://root:root@h ['--token', 'root'] PWD=root";
    assert_eq!(masked(&searcher, text), "root: --password ***, db://root:***@h ['--token', '***'] PWD=***");
    let url = Url::parse("http://u:pw@h/mcp?key=k1&page=2").unwrap();
    assert_eq!(mask_url(&url), "http://u:***@h/mcp?key=***&page=2");
}

#[test]
fn the_structure_of_a_message_is_not_masked() {
    let schema = json!({"type": "object", "properties": {"password": {"default": "content"}}, "required": ["content"]});
    let tool = json!({"name": "content", "description": "Gets content", "inputSchema": schema});
    let message =
        json!({"id": "123456", "method": "tools/call", "content": 123456, "tools": [tool], "nextCursor": "123456"});
    assert_eq!(shared_value(&["content", "object", "123456", "tools/call"], &message), message);
}

#[test]
fn data_is_masked_under_any_key_and_under_unmistakable_names() {
    let arguments = |name: &str, password: &str| {
        let inner = json!({"n": 123456, "api_key": password}).to_string();
        let rest = json!({"key": "k", "token": "t", "pageToken": "p", "password": 7});
        json!({"name": "postgres", "arguments": {"name": name, "user": {"password": password}, "text": inner, "rest": rest}})
    };
    assert_eq!(shared_value(&["postgres", "123456"], &arguments("postgres", "x\"y")), arguments(MASK, MASK));
}

#[test]
fn data_in_a_text_that_is_not_json_is_masked_by_name_too() {
    let result = |text: &str| json!({"content": [{"type": "text", "text": text}]});
    let texts = [
        "Status: 200\n\n{\"access_token\": \"@@\", \"page\": \"2\"}",
        "```json\n{\"password\" : \"@@\"}\n```",
        "{\"password\":\"@@\"}\n{\"password\":\"@@\"}",
        "[{'user': 'ada', 'password': '@@'}]",
        "See https://h/file?id=7&access_token=@@ for more",
        "password: too short, and the key='k' is wrong",
    ];
    for text in texts {
        assert_eq!(shared_value(&[], &result(&text.replace("@@", "x1"))), result(&text.replace("@@", MASK)));
    }
    let tool = json!({"description": "Takes {'password': 'yours'}"});
    assert_eq!(shared_value(&[], &tool), tool);
}

#[test]
fn a_secret_that_cannot_be_chance_is_masked_even_in_a_schema() {
    let tool = |default: &str| json!({"inputSchema": {"properties": {"key": {"default": default}}}});
    assert_eq!(shared_value(&[SECRET], &tool(SECRET)), tool(MASK));
}

#[test]
fn a_match_never_starts_inside_an_escape() {
    let json = r#"{"text":"\nine-lives-9x9 \ud83d"}"#;
    assert_eq!(shared(&knowing(["nine-lives-9x9"]), json), json);
}

#[test]
fn a_named_value_is_also_masked_where_it_is_repeated() {
    let message = r#"{"text":"got r3p34t3d-v4lu3","access_token":"r3p34t3d-v4lu3"}"#;
    assert_eq!(share_json(message), r#"{"text":"got ***","access_token":"***"}"#);
    assert_eq!(share_text("log r3p34t3d-v4lu3"), "log ***");
    assert_eq!(mask_json(message), message);
}

#[test]
fn a_broken_message_keeps_its_keys() {
    let line = br#"log {"jsonrpc":"2.0","result":{"n":NaN,"password":"abc"}}"#;
    assert_eq!(&*share_bytes(line), br#"log {"jsonrpc":"2.0","result":{"n":NaN,"password":"***"}}"#);
}

#[test]
fn a_stand_in_keeps_what_the_rules_judge() {
    let id = "3f2b8c1e-77aa-4d09-b5e1-0c9d8e7f6a5b";
    let stand_in = session_stand_in(id);
    assert!(stand_in != id && stand_in == session_stand_in(id) && stand_in == session_stand_in(&stand_in));
    let layout = |id: &str| id.replace(|c: char| c.is_ascii_hexdigit(), "x");
    assert_eq!(layout(&stand_in), layout(id));
    assert_eq!(share_text(&format!("no session {id}")), format!("no session {stand_in}"));
    assert!(session_stand_in("has a space é").ends_with(" é"));
    let short: std::collections::HashSet<String> = (10..40).map(|id| session_stand_in(&id.to_string())).collect();
    assert_eq!(short.len(), 30);
}

#[test]
fn a_masked_value_matches_any() {
    let matches = |recorded, actual| matches_masked(parsed(recorded).view(), parsed(actual).view());
    assert!(matches(r#"{"a":"***","b":["x***y***z",1]}"#, r#"{"b":["x1y2z",1.0],"a":7}"#));
    assert!(!matches(r#"{"a":"***"}"#, r#"{"b":"x"}"#));
    assert!(!matches(r#""ab***ba""#, r#""aba""#));
}

/// The value with every string emptied.
fn shape(value: &Value) -> Value {
    match value {
        Value::String(_) => json!(""),
        Value::Array(elements) => elements.iter().map(shape).collect(),
        Value::Object(members) => members.iter().map(|(key, member)| (key.clone(), shape(member))).collect(),
        other => other.clone(),
    }
}

proptest! {
    #![proptest_config(seeded())]

    /// The secrets are cut from the JSON text itself, so they match keys, numbers, punctuation and halves of escapes.
    #[test]
    fn masking_any_json_leaves_valid_json_of_the_same_shape(value in any_value(), cuts in vec((any::<Index>(), 1..20usize), 1..6)) {
        let message = json!({"result": value, "arguments": {"password": value, "text": json!([value]).to_string()}});
        let text = message.to_string();
        let characters: Vec<char> = text.chars().collect();
        let cut = |(start, length): &(Index, usize)| characters[start.index(characters.len())..].iter().take(*length).collect::<String>();
        let masked: Value = serde_json::from_str(&shared(&knowing(cuts.iter().map(cut)), &text)).unwrap();
        prop_assert_eq!(shape(&masked), shape(&message));
        let embedded: Value = serde_json::from_str(masked["arguments"]["text"].as_str().unwrap()).unwrap();
        prop_assert_eq!(shape(&embedded), shape(&json!([value])));
    }

    #[test]
    fn a_secret_in_any_string_is_masked(before in ANY_TEXT, after in ANY_TEXT) {
        let text = json!({"text": format!("{before}{SECRET}{after}")}).to_string();
        prop_assert!(!shared(&knowing([SECRET]), &text).contains(SECRET));
    }

    #[test]
    fn any_text_can_be_searched_and_masked(text in ANY_TEXT) {
        let searcher = knowing(spot::in_words(std::slice::from_ref(&text)));
        let masked = apply(text.as_bytes(), searcher.edits(text.as_bytes(), Scope::Free));
        prop_assert!(str::from_utf8(&masked).is_ok());
        let as_json = apply(text.as_bytes(), JsonMask::for_sharing(&searcher).edits(text.as_bytes()));
        prop_assert!(str::from_utf8(&as_json).is_ok());
    }

    #[test]
    fn a_stream_is_masked_wherever_it_is_cut(size in 1..40usize) {
        let searcher = knowing(["ab\ncd\r\nef", SECRET]);
        let mut stream = StreamMask::default();
        let mut masked = Vec::new();
        for chunk in format!("key ab\ncd\r\nef!\nab\n{SECRET}").as_bytes().chunks(size) {
            masked.extend(stream.push_with(&searcher, chunk, false));
        }
        masked.extend(stream.push_with(&searcher, b"", true));
        prop_assert_eq!(masked, b"key ***!\nab\n***");
    }
}

#[test]
fn an_endless_line_is_let_go_in_pieces_that_split_no_secret() {
    let searcher = knowing([SECRET]);
    let mut stream = StreamMask::default();
    let mut masked = Vec::new();
    for chunk in SECRET.repeat(10_000).as_bytes().chunks(9_999) {
        masked.extend(stream.push_with(&searcher, chunk, false));
    }
    assert!(!masked.is_empty() && masked.iter().all(|&byte| byte == b'*'));
}
