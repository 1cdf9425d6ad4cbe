//! A saved list as SERVER.

use super::{saved, tracker};
use crate::support::{Sandbox, json, mcpcli};

#[test]
fn it_reads_as_its_server_does() {
    let sandbox = Sandbox::new();
    sandbox.write("demo.json", mcpcli("list demo --json").stdout);
    for line in [
        "list {}",
        "list {} --jq .prompts[].name",
        "list {} --format openai",
        "describe {} explain",
        "describe {} get_time --json",
    ] {
        let live = mcpcli(&line.replace("{}", "demo")).exits(0).stdout.replace("prompt demo", "prompt SERVER");
        assert_eq!(sandbox.run(&line.replace("{}", "demo.json")).exits(0).stdout, live, "{line}");
    }
    sandbox.run("list demo.json --host gemini-cli").exits(0).says("count_down");
}

#[test]
fn it_may_be_saved_in_any_usual_way() {
    let sandbox = saved(tracker());
    let expected = sandbox.run("list tools.json --tokens").exits(0).stdout;
    let pretty = format!("\u{feff}{:#}\n", json!({"tools": tracker()})).replace('\n', "\r\n");
    sandbox.write("utf16.txt", pretty.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>());
    sandbox.write("my tools", &pretty).write("array.json", tracker().to_string());
    sandbox.write("reply.json", json!({"jsonrpc": "2.0", "id": 1, "result": {"tools": tracker()}}).to_string());
    for file in ["utf16.txt", "'my tools'", "./array.json", "reply.json"] {
        assert_eq!(sandbox.run(&format!("list {file} --tokens")).exits(0).stdout, expected, "{file}");
    }
    assert_eq!(sandbox.command("list - --tokens").stdin(pretty).run().exits(0).stdout, expected);
}

#[test]
fn what_a_file_cannot_do_is_said() {
    let sandbox = saved(tracker());
    sandbox.write("mcp.json", r#"{"mcpServers": {}}"#).write("server.sh", "#!/bin/sh\n");
    sandbox.run("call ./tools.json board_search").exits(2).says("needs a server").never_says("chmod");
    sandbox.run("list tools.json prompts").exits(2).says("saved without the prompts");
    sandbox.run("list absent.json").exits(2).says("cannot read absent.json");
    sandbox.run("list mcp.json").exits(2).says("--config");
    sandbox.run("list ./server.sh").says("chmod +x");
}

#[test]
fn check_judges_the_lists_and_skips_the_rest() {
    let broken = json!({"name": "a b", "description": null, "inputSchema": {"type": "object", "properties": {"n": {"type": "int"}}}});
    let sandbox = saved(json!([broken]));
    let report = sandbox.run("check tools.json --json").exits(1).json();
    let verdict =
        |id: &str| report["rules"].as_array().unwrap().iter().find(|rule| rule["id"] == id).unwrap()["verdict"].clone();
    let verdicts =
        ["tool-schema-valid", "message-no-null", "tool-name-unique", "jsonrpc-answers", "cache-fields"].map(verdict);
    assert_eq!(verdicts, ["fail", "fail", "pass", "skip", "skip"]);
    sandbox.run("check tools.json --call x").exits(2).says("needs a server");

    sandbox.write("demo.json", mcpcli("list demo --json").stdout);
    sandbox.run("check demo.json --strict").exits(0).says("demo.json (a saved list").never_says("--call");
}
