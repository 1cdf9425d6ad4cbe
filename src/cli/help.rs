//! The overview in `--help`, and the examples that end each command's help.

use std::fmt::Write;

use clap::Command;

const GROUPS: [(&str, &[&str]); 4] = [
    ("Use", &["init", "list", "describe", "call", "read", "prompt", "watch", "repl"]),
    ("Debug", &["doctor", "raw", "tap", "show", "replay", "ask"]),
    ("Test", &["check", "diff", "bench"]),
    ("Set up", &["servers", "login", "logout", "open", "close", "demo", "completions"]),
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
    let (header, literal) = (*styles.get_header(), *styles.get_literal());
    let mut groups = String::new();
    for (group, names) in GROUPS {
        let _ = writeln!(groups, "{header}{group}:{header:#}");
        for named in names.iter().filter_map(|name| command.find_subcommand(name)) {
            let _ = writeln!(
                groups,
                "  {literal}{:12}{literal:#}{}",
                named.get_name(),
                named.get_about().unwrap_or_default()
            );
        }
        groups.push('\n');
    }
    let template = format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{groups}{header}Options:{header:#}\n{{options}}{{after-help}}"
    );
    command.help_template(template).after_help(OVERVIEW_END)
}

macro_rules! examples {
    ($($name:ident $($before:literal =>)? [$($example:literal),+])*) => {
        $(pub const $name: &str = concat!($($before, "\n\n",)? "Examples:", $("\n  mcpcli ", $example),+);)*
    };
}

examples! {
    INIT ["init demo", "init demo --json", "init demo --protocol 2025-06-18 -v"]
    LIST ["list demo", "list demo tools --json", "list demo tools --format openai"]
    DESCRIBE ["describe demo get_time", "describe demo explain --json"]
    CALL "ARG is one of:
  count=3  user.name=Ada  rows[0].id=7   a value, typed by the tool's schema
  tag=a tag=b                            an array
  filter:='{\"a\":null}'                   literal JSON
  body@notes.md                          a file's text (- is stdin)
  '{\"count\":3}'  @args.json  -           the whole object; later words override it" =>
        ["call demo calculate expression='(1+2)*3'", "call demo get_time timezone=Asia/Shanghai --json", "call demo greet --answer name=Ada"]
    READ ["read demo demo://about", "read demo 'demo://time/{timezone}' timezone=Europe/Paris"]
    PROMPT ["prompt demo explain topic=pagination", "prompt demo explain topic=SSE level=expert --json"]
    RAW ["raw demo tools/list", "raw demo resources/read uri=demo://about", "raw demo --protocol 2025-11-25 --frame '{\"jsonrpc\":\"2.0\",\"id\":\"a\",\"method\":\"ping\"}'"]
    DOCTOR ["doctor demo", "doctor demo --protocol 2025-03-26 --json"]
    WATCH ["watch demo --protocol 2025-11-25", "watch demo --protocol 2025-11-25 --json"]
    REPL ["repl demo", "repl demo --json --keep-going"]
    SERVERS ["servers", "servers --json"]
    COMPLETIONS ["completions bash", "completions fish"]
    LOGIN ["login https://example.com/mcp", "login https://example.com/mcp --client-credentials --client-id ci --client-key key.pem"]
    LOGOUT ["logout https://example.com/mcp", "logout https://example.com/mcp --json"]
    CHECK ["check demo", "check demo --call 'calculate expression=6*7' --strict", "check --explain stdio-stdout-clean"]
    TAP ["tap --record demo.jsonl -- mcpcli demo", "tap --record http.jsonl --listen 127.0.0.1:8765 http://127.0.0.1:8000/mcp", "tap github --print-config"]
    SHOW ["show demo.jsonl", "show demo.jsonl --errors -v", "show demo.jsonl --html report.html"]
    REPLAY ["replay demo.jsonl", "replay demo.jsonl --listen 127.0.0.1:8000"]
    DIFF ["diff demo demo", "diff demo.json demo --strict"]
    ASK ["ask demo 'What is 6*7?' --model NAME --model-url http://localhost:8080/v1 --allow calculate", "ask demo 'What time is it in Tokyo?' --model NAME --model-url http://localhost:8080/v1 --dry-run"]
    BENCH ["bench demo calculate expression='6*7' -n 1000 -c 4", "bench demo get_time --duration 1s --rate 200 --max-p99 1s"]
    OPEN ["open demo --as d", "open demo --as e --idle 5m --protocol 2025-11-25"]
    CLOSE ["close @d", "close @e --json"]
    DEMO ["demo", "demo --listen 127.0.0.1:8000"]
}
