//! The overview in `--help`, and the examples that end each command's help.

pub mod layout;

use clap::Command;

use crate::support::os;

const GROUPS: [(&str, &[&str]); 4] = [
    ("Use", &["init", "list", "describe", "call", "read", "prompt", "watch", "repl"]),
    ("Debug", &["doctor", "raw", "tap", "show", "replay", "ask"]),
    ("Test", &["check", "test", "fuzz", "diff", "bench"]),
    ("Set up", &["servers", "login", "logout", "open", "logs", "restart", "close", "demo", "completions"]),
];

const OVERVIEW_END: &str = "\
SERVER is one of:
  https://host/mcp, localhost:8000/mcp   a URL
  'npx -y some-server', ./server         a command, or -- COMMAND at the very end
  github                                 a name from `mcpcli servers`
  @name                                  a connection kept by `mcpcli open`
  demo                                   the built-in server

Examples:
  mcpcli list demo
  mcpcli call demo calculate expression='(1+2)*3'
  mcpcli doctor demo";

/// Puts the commands in their groups, which clap cannot do by itself.
pub fn with_overview(command: Command) -> Command {
    let styles = command.get_styles();
    let header = *styles.get_header();
    let literal = *styles.get_literal();
    let mut groups = String::new();
    for (group, names) in GROUPS {
        groups += &format!("{header}{group}:{header:#}\n");
        for name in names {
            let about = command.find_subcommand(name).and_then(Command::get_about).unwrap_or_default();
            groups += &format!("  {literal}{name:12}{literal:#}{about}\n");
        }
        groups.push('\n');
    }
    let template = format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{groups}{header}Options:{header:#}\n{{options}}{{after-help}}"
    );
    command.help_template(template).after_help(os::examples(OVERVIEW_END))
}

pub const INIT: &str = "\
Examples:
  mcpcli init demo
  mcpcli init demo --json
  mcpcli init demo --protocol 2025-06-18 -v";

pub const LIST: &str = "\
Examples:
  mcpcli list demo
  mcpcli list demo --grep 'time zone'
  mcpcli list demo tools --names
  mcpcli list demo --tokens
  mcpcli list demo tools --json
  mcpcli list demo --jq '.tools[].name'
  mcpcli list demo tools --format openai";

pub const DESCRIBE: &str = "\
Examples:
  mcpcli describe demo get_time
  mcpcli describe demo count_down delay_ms
  mcpcli describe demo 'demo://time/{timezone}'
  mcpcli describe demo explain --json";

pub const CALL: &str = r#"ARG is one of:
  count=3  user.name=Ada  rows[0].id=7   a value, typed by the tool's schema
  tag=a tag=b                            an array
  filter:='{"a":null}'                   literal JSON
  body@notes.md                          a file's text (- is stdin)
  '{"count":3}'  @args.json  -           the whole object; later words override it

Examples:
  mcpcli call demo calculate expression='(1+2)*3'
  mcpcli call demo get_time timezone=Asia/Shanghai --json
  mcpcli call demo get_time --jq .timezone
  mcpcli call demo greet --answer name=Ada
  mcpcli call demo get_time --help"#;

pub const READ: &str = "\
Examples:
  mcpcli read demo demo://about
  mcpcli read demo 'demo://time/{timezone}' timezone=Europe/Paris";

pub const PROMPT: &str = "\
Examples:
  mcpcli prompt demo explain topic=pagination
  mcpcli prompt demo explain topic=SSE level=expert --json";

pub const RAW: &str = r#"Examples:
  mcpcli raw demo tools/list
  mcpcli raw demo resources/read uri=demo://about
  mcpcli raw demo --protocol 2025-11-25 --frame '{"jsonrpc":"2.0","id":"a","method":"ping"}'"#;

pub const DOCTOR: &str = "\
Examples:
  mcpcli doctor demo
  mcpcli doctor demo --protocol 2025-03-26 --json";

pub const WATCH: &str = "\
Examples:
  mcpcli watch demo --protocol 2025-11-25
  mcpcli watch demo --protocol 2025-11-25 --json";

pub const REPL: &str = "\
Examples:
  mcpcli repl demo
  mcpcli repl demo --json --keep-going
  mcpcli repl 'python server.py' --watch '*.py' --stderr";

pub const SERVERS: &str = "\
Examples:
  mcpcli servers
  mcpcli servers --json";

pub const COMPLETIONS: &str = "\
Examples:
  mcpcli completions bash
  mcpcli completions fish";

pub const LOGIN: &str = "\
Examples:
  mcpcli login https://example.com/mcp
  mcpcli login https://example.com/mcp --client-credentials --client-id ci --client-key key.pem";

pub const LOGOUT: &str = "\
Examples:
  mcpcli logout https://example.com/mcp
  mcpcli logout https://example.com/mcp --json";

pub const CHECK: &str = "\
Examples:
  mcpcli check demo
  mcpcli check demo --call 'calculate expression=6*7' --strict
  mcpcli check --explain stdio-stdout-clean";

pub const TEST: &str = r#"A test is a REPL script in a .mcp file, and its expressions are jq:
  new = create_issue title=abc           keep a value
  get_issue id:=$new.id                  use it
  expect .title == "abc"                 a condition on the last value
  expect snapshot del(.id)               compare with the file beside the test
  get_issue id=999
  expect error "no issue"                the server refuses

Examples:
  mcpcli test demo tests/ --update
  mcpcli test tests/ --junit mcp.xml -- python server.py"#;

pub const TAP: &str = "\
Examples:
  mcpcli tap --save -- mcpcli demo
  mcpcli tap --record http.jsonl --listen 127.0.0.1:8765 http://127.0.0.1:8000/mcp
  mcpcli tap --save --login https://mcp.example.com/mcp
  mcpcli tap --save --print-config -- python server.py";

pub const SHOW: &str = "\
Examples:
  mcpcli show -i -f
  mcpcli show demo.jsonl
  mcpcli show demo.jsonl --errors -v
  mcpcli show demo.jsonl --filter 'tool:count_down slower:500ms'
  mcpcli show demo.jsonl --script
  mcpcli show demo.jsonl --html report.html";

pub const REPLAY: &str = "\
Examples:
  mcpcli replay demo.jsonl
  mcpcli replay demo.jsonl --listen 127.0.0.1:8000";

pub const DIFF: &str = "\
Examples:
  mcpcli diff demo demo
  mcpcli diff demo.json demo --strict";

pub const ASK: &str = "\
Examples:
  mcpcli ask demo 'What is 6*7?' --model NAME --model-url http://localhost:8080/v1 --allow calculate
  mcpcli ask demo 'What time is it in Tokyo?' --model NAME --model-url http://localhost:8080/v1 --dry-run";

pub const BENCH: &str = "\
Examples:
  mcpcli bench demo calculate expression='6*7' -n 1000 -c 4
  mcpcli bench demo get_time --duration 1s --rate 200 --max-p99 1s";

pub const OPEN: &str = "\
Examples:
  mcpcli open demo --as d
  mcpcli open demo --as e --idle 5m --protocol 2025-11-25
  mcpcli open 'node server.js' --as s --watch src";

pub const LOGS: &str = "\
Examples:
  mcpcli logs @d
  mcpcli logs @d --follow";

pub const RESTART: &str = "\
Examples:
  mcpcli restart @d
  mcpcli restart @d --json";

pub const CLOSE: &str = "\
Examples:
  mcpcli close @d
  mcpcli close @e --json";

pub const DEMO: &str = "\
Examples:
  mcpcli demo
  mcpcli demo --listen 127.0.0.1:8000";

pub const FUZZ: &str = "\
The tools really run, and a call that shows a bug is repeated to confirm and shrink it.

Examples:
  mcpcli fuzz demo calculate
  mcpcli fuzz demo get_time --seed 7 --json";
