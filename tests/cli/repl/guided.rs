//! Guided calls, and a tool's help.

use super::{PROMPT, quit, repl_with, shop};
use crate::support::*;

const UP: &str = "\x1b[A";

#[test]
fn it_offers_optional_and_nested_fields_and_leaves_the_command_in_the_history() {
    let server = shop(Script::modern()).http();
    let mut terminal = repl_with(&server, "");
    terminal.answer(PROMPT, "ship count=2").answer("item>", "p\t").says("optional: fragile, to");
    terminal.answer("add>", "t\t").answer("add to to>", "city").answer("to.city>", "Den Haag").answer("add>", "");
    terminal.at(PROMPT).press(UP).at("scripted> ship count=2 item=pear to.city='Den Haag'").finish("\r");
    quit(&mut terminal);
    let sent = Vec::from_iter(server.all("tools/call").iter().map(|call| call.params()["arguments"].clone()));
    assert_eq!(sent, vec![json!({"count": 2, "item": "pear", "to": {"city": "Den Haag"}}); 2]);
}

#[test]
fn it_asks_for_each_element_of_a_list_of_objects() {
    let row = json!({"type": "object", "properties": {"id": {"type": "integer"}}, "required": ["id"]});
    let schema =
        json!({"type": "object", "properties": {"rows": {"type": "array", "items": row}}, "required": ["rows"]});
    let server = Script::modern().tool(json!({"name": "insert", "inputSchema": schema})).http();
    let mut terminal = repl_with(&server, "");
    terminal.answer(PROMPT, "insert").answer("rows[0].id>", "x").answer("rows[0].id>", "1").answer("[y/N]", "y");
    quit(terminal.answer("rows[1].id>", "2").answer("[y/N]", ""));
    assert_eq!(server.only("tools/call").params()["arguments"], json!({"rows": [{"id": 1}, {"id": 2}]}));
}

#[test]
fn it_asks_for_what_the_chosen_arm_of_a_union_requires() {
    let arm = |kind: &str, size: &str| json!({"type": "object", "properties": {"kind": {"const": kind}, size: {"type": "number"}}, "required": ["kind", size]});
    let properties = json!({
        "shape": {"oneOf": [arm("square", "side"), arm("circle", "radius")]},
        "hole": {"anyOf": [arm("dot", "width"), {"type": "null"}]},
    });
    let schema = json!({"type": "object", "properties": properties, "required": ["shape"]});
    let server = Script::modern().tool(json!({"name": "draw", "inputSchema": schema})).http();
    let mut terminal = repl_with(&server, "");
    terminal
        .answer(PROMPT, "draw")
        .answer("shape.kind>", "c\t")
        .answer("shape.radius>", "2")
        .answer("add to shape>", "");
    quit(terminal.answer("add>", "hole").answer("hole.kind>", "dot").answer("hole.width>", "1"));
    let sent = json!({"shape": {"kind": "circle", "radius": 2}, "hole": {"kind": "dot", "width": 1}});
    assert_eq!(server.only("tools/call").params()["arguments"], sent);
}

#[test]
fn the_flag_asks_although_nothing_is_required_and_needs_a_terminal() {
    let server = Script::modern().http();
    let mut terminal = repl_with(&server, "");
    terminal.answer(PROMPT, "echo --guided").answer("add>", "text").answer("text>", "hi");
    terminal.at(PROMPT).press(UP).at("scripted> echo text=hi").press(CTRL_C);
    quit(&mut terminal);
    server.run("call SERVER echo --guided").fails(2, "usage");
    assert_eq!(server.count("tools/call"), 1);
}

#[test]
fn a_tools_help_is_its_description_and_calls_nothing() {
    let server = shop(Script::modern()).http();
    let described = server.run("describe SERVER ship").exits(0).stdout;
    server.run("call SERVER ship count=1 --help").prints(&described);
    server.command("repl SERVER").stdin("help ship\n").run().says("What to send.");
    server.run("call SERVER --help").says("Usage: mcpcli call");
    assert_eq!(server.count("tools/call"), 0);
}

#[test]
fn a_commands_help_has_the_connection_flags_last_and_only_in_full() {
    let help = mcpcli("call --help").exits(0).stdout;
    let places = ["--no-validate", "Examples:", "--header"].map(|text| help.find(text).unwrap());
    assert!(places.is_sorted(), "{help}");
    for line in ["call -h", "-v call -h"] {
        mcpcli(line).exits(0).says("--no-validate").says("Examples:").never_says("--header");
    }
}
