use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;
use crate::{
    schema::arguments::{self, Word},
    support::json::tests::{any_value, seeded},
    verify::test::statement::{self, Statement},
};

fn call(tool: &str, arguments: Value, result: Value) -> Entry {
    let request =
        json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}});
    let request = Message::read(JsonBuf::of(&request).view(), &mut Vec::new()).unwrap();
    Entry::Call(Call::new(request, End::Result(JsonBuf::of(&result))).into())
}

fn data(value: Value) -> Value {
    json!({ "structuredContent": value })
}

fn statements(entries: &[Entry]) -> Vec<String> {
    script(entries).lines().skip(1).filter(|line| !line.is_empty()).map(String::from).collect()
}

#[test]
fn ids_are_passed_on_and_left_out_of_snapshots() {
    let entries = [
        call("create_user", json!({"name": "Ada L"}), data(json!({"id": 1}))),
        call(
            "create_issue",
            json!({"key": "mine-001"}),
            data(json!({"id": 1, "key": "mine-001", "at": "2027-01-04T10:00:00Z"})),
        ),
        call("upload", json!({}), json!({"content": [{"text": "Stored as f-9c41d2."}]})),
        call("link", json!({"issue_id": "1", "count": 1, "files": ["f-9c41d2"], "key": "mine-001"}), data(json!({}))),
    ];
    assert_eq!(
        statements(&entries),
        [
            "create_user name='Ada L'",
            "expect snapshot del(.id)",
            "create_issue = create_issue key=mine-001",
            "expect snapshot del(.id, .at)",
            "upload = call upload",
            r##"expect snapshot gsub("[\\w-]*\\d[\\w-]*"; "#")"##,
            r#"call link issue_id:=($create_issue.id | tostring) count:=1 files:=[[$upload | scan("[A-Za-z0-9_-]+")][2]] key=mine-001"#,
            "expect snapshot",
        ]
    );
}

#[test]
fn an_id_inside_a_text_is_passed_on() {
    let entries = [
        call("new_job", json!({}), data(json!({"id": 70_123_456, "note": "checked by sha256"}))),
        call("get_file", json!({"path": "/jobs/70123456/a (b).log", "hash": "use sha256"}), data(json!({}))),
    ];
    assert_eq!(
        statements(&entries)[2],
        r#"get_file path:=("/jobs/" + ($new_job.id | tostring) + "/a (b).log") hash='use sha256'"#
    );
}

#[test]
fn a_counter_and_a_clock_are_left_out_of_a_snapshot() {
    let entries =
        [call("add_note", json!({}), data(json!({"noteId": 7, "pages": 7, "status": "saved at 6:55:59 PM"})))];
    assert_eq!(
        statements(&entries)[1],
        r##"expect snapshot del(.noteId) | (.status | strings) |= gsub("[\\w-]*\\d[\\w-]*(\\s[AP]M)?"; "#")"##
    );
}

#[test]
fn a_masked_argument_is_marked_unless_a_result_gave_it() {
    let entries = [
        call("log_in", json!({"password": "generate-unit-secret"}), data(json!({"access_token": "***"}))),
        call(
            "who_is",
            json!({"access_token": "***"}),
            json!({"isError": true, "content": [{"text": "no user 77 here"}]}),
        ),
    ];
    assert_eq!(
        statements(&entries),
        [
            "# TODO: \"password\" was masked. Give its value, or take it from $ENV.NAME.",
            "log_in = log_in password='***'",
            "expect snapshot",
            "who_is access_token:=$log_in.access_token --no-validate",
            "expect error \"no user\"",
        ]
    );
}

#[test]
fn an_error_that_is_a_crash_is_marked() {
    let crash = json!({"isError": true, "content": [{"text": "Cannot read properties of undefined (reading 'id')"}]});
    let lines = statements(&[call("get_user", json!({}), crash)]);
    assert!(lines[0].starts_with("# TODO: this error looks like a bug"), "{lines:?}");
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn the_script_sends_the_arguments_that_were_sent(key in r#"[a-b.=@$ '"-]{0,3}"#, value in any_value(), text in any::<String>()) {
        let sent = json!({ key: value, "text": text });
        let script = script(&[call("t", sent.clone(), data(json!({})))]);
        let parsed: Vec<_> = statement::sources(&script).iter().filter_map(|source| Statement::parse(&source.text).unwrap()).collect();
        let [Statement::Command(command), Statement::Expect(_)] = &parsed[..] else { panic!("{script}") };
        let words: Vec<Word> = command.words[2..].iter().map(|word| Word::parse(word, |_| unreachable!()).unwrap()).collect();
        prop_assert_eq!(arguments::build(&words, None).unwrap().view().canonical(), JsonBuf::of(&sent).view().canonical());
    }
}
