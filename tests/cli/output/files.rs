//! Saving: what a failure leaves, and which files an output may not replace.

use std::{
    fs,
    os::unix::fs::{PermissionsExt, symlink},
};

use super::returning;
use crate::support::*;

/// Gives the file `input` two more names, and returns all four ways to spell it.
fn spellings(sandbox: &Sandbox) -> [&'static str; 4] {
    symlink("input", sandbox.path("soft")).unwrap();
    fs::hard_link(sandbox.path("input"), sandbox.path("hard")).unwrap();
    ["input", "./input", "soft", "hard"]
}

#[test]
fn a_save_that_fails_loses_neither_the_old_file_nor_the_result() {
    let long = "x".repeat(9000);
    let server = returning(text(&long));
    let sandbox = Sandbox::new();
    sandbox.write("input", "earlier");
    for name in spellings(&sandbox) {
        // A limit on the size of files fails a write half way, as a full disk does.
        let script = format!("ulimit -f 2; exec mcpcli call {} echo -o {name}", shell_words::quote(&server.address));
        assert_eq!(sandbox.shell("sh", &script).run().fails(3, "cannot-write").json()["content"][0]["text"], long);
        assert_eq!(sandbox.read(name), b"earlier");
        assert_eq!(fs::read_dir(sandbox.path("")).unwrap().count(), 3);
    }
}

#[test]
fn a_file_that_is_replaced_keeps_its_permissions() {
    let sandbox = Sandbox::new();
    for line in ["call demo get_time -o out", "check demo --junit out"] {
        fs::set_permissions(sandbox.write("out", "").path("out"), PermissionsExt::from_mode(0o640)).unwrap();
        sandbox.run(line).exits(0);
        let saved = sandbox.path("out").metadata().unwrap();
        assert!(saved.len() > 0 && saved.permissions().mode() & 0o777 == 0o640, "{line}");
    }
}

#[test]
fn a_save_through_a_link_leaves_the_link() {
    let server = returning(text("new"));
    server.sandbox.write("folder/old", "old");
    for target in ["old", "absent"] {
        let link = server.sandbox.path(&format!("folder/to-{target}"));
        symlink(target, &link).unwrap();
        server.run(&format!("{ECHO} -o folder/to-{target}")).exits(0);
        assert!(link.is_symlink());
        assert_eq!(server.sandbox.read(&format!("folder/{target}")), b"new");
    }
    assert_eq!(server.run(&format!("{ECHO} -o /dev/stdout")).exits(0).stdout, "new");
}

#[test]
fn no_output_replaces_an_input_by_any_name() {
    let config = json!({"mcpServers": {"s": {"command": "absent"}}}).to_string();
    let recording = include_str!("../recording/version-1.jsonl");
    let cases = [
        ("hi", "call SERVER echo text@input -o"),
        (r#"{"text": "hi"}"#, "call SERVER echo @input -o"),
        ("X-Team: blue", "call SERVER echo -H @input -o"),
        ("a key", "call SERVER echo --client-id ci --client-key input -o"),
        (&*config, "call SERVER echo --config input -o"),
        (recording, "call SERVER echo --record input -o"),
        (recording, "check --trace input --junit"),
        (recording, "check SERVER --call echo --record input --junit"),
        (recording, "show input --html"),
        ("hi", "check SERVER --call 'echo text@input' --junit"),
        (r#"{"version": 1, "findings": []}"#, "check SERVER --call echo --baseline input --junit"),
    ];
    each(cases, |(content, line)| {
        let server = Script::modern().http();
        server.sandbox.write("input", content);
        for name in spellings(&server.sandbox) {
            server.run(&format!("{line} {name}")).fails(2, "file").says("another name");
            assert!(server.sandbox.read(name).starts_with(content.as_bytes()), "{line} {name}");
        }
        assert_eq!(server.count("tools/call"), 0, "{line}");
    });
}

#[test]
fn no_output_replaces_the_file_behind_stdin() {
    let sandbox = Sandbox::new();
    for (content, line) in
        [("1+1", "call demo calculate expression@- -o input"), ("get_time\nsave input\n", "repl demo")]
    {
        sandbox.write("input", content).shell("sh", &format!("mcpcli {line} <input")).run().fails(2, "file");
        assert_eq!(sandbox.read("input"), content.as_bytes());
    }
}

#[test]
fn two_outputs_may_not_share_a_file_that_does_not_exist_yet() {
    let sandbox = Sandbox::new();
    sandbox.run("check demo --junit new --baseline ./new --update-baseline").fails(2, "file");
    sandbox.run("check demo --junit rec --record ./rec").fails(2, "file");
}

#[test]
fn a_later_line_of_a_script_may_replace_what_an_earlier_one_read() {
    let server = Script::modern().http();
    let script = "echo text=one -o note\necho text@note\necho text=two -o note\n";
    server.command("repl SERVER").stdin(script).run().exits(0);
    assert_eq!(server.sandbox.read("note"), b"two");
}
