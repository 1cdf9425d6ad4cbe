//! Servers that hosts have configured: finding, listing and using them.

mod fidelity;

use crate::support::*;

const APPLICATIONS: &str = if cfg!(target_os = "macos") { "Library/Application Support" } else { ".config" };
const CURSOR: &str = ".cursor/mcp.json";
const CODEX: &str = ".codex/config.toml";

fn in_applications(file: &str) -> String {
    format!("{APPLICATIONS}/{file}")
}

/// Writes a file in which `RELAY` is the script of a stdio server, and `ADDRESS` the URL of an HTTP one.
fn configure(server: &Server, file: &str, content: &str) {
    let relay = server.sandbox.path("relay/server.sh");
    server.sandbox.write(file, content.replace("RELAY", relay.to_str().unwrap()).replace("ADDRESS", &server.address));
}

/// Makes `project` a repository, and gives a command that runs in a folder of it.
fn in_project(server: &Server, line: &str) -> std::process::Command {
    server.sandbox.write("project/.git/HEAD", "").write("project/src/main.py", "");
    let mut command = server.command(line).command;
    command.current_dir(server.sandbox.path("project/src"));
    command
}

#[test]
fn each_hosts_stdio_shape_and_variables() {
    let usual = |section: &str, value: &str| {
        format!(r#"{{"{section}": {{"s": {{"command": "sh", "args": ["RELAY"], "env": {{"GOT": "{value}"}}}}}}}}"#)
    };
    let zed_of_old = r#"{"context_servers": {"s": {"command": {"path": "sh", "args": ["RELAY"], "env": {"GOT": 7}}}}}"#;
    let opencode = r#"{"mcp": {"s": {"type": "local", "command": ["sh", "RELAY"],
        "environment": {"GOT": "{env:WHO} {file:~/word}"}}}}"#;
    let codex = "model = 'm'\n[mcp_servers.s]\ncommand = 'sh'\nargs = ['RELAY']\nenv = { GOT = '$WHO' }";
    let cases = [
        (in_applications("Claude/claude_desktop_config.json"), usual("mcpServers", "$WHO"), "$WHO"),
        (".claude.json".into(), usual("mcpServers", "${WHO} ${UNSET:-else} $WHO"), "ada else $WHO"),
        (CURSOR.into(), usual("mcpServers", "${env:WHO}${/}x"), "ada/x"),
        (in_applications("Code/User/mcp.json"), usual("servers", "${env:WHO} ${input:my-id}"), "ada typed"),
        (CODEX.into(), codex.into(), "$WHO"),
        (".gemini/settings.json".into(), usual("mcpServers", "$WHO ${WHO} $5"), "ada ada $5"),
        (".codeium/windsurf/mcp_config.json".into(), usual("mcpServers", "${env:WHO} ${file:~/word}"), "ada filed"),
        (".config/zed/settings.json".into(), usual("context_servers", "plain"), "plain"),
        (".config/zed/settings.json".into(), zed_of_old.into(), "7"),
        (".config/opencode/opencode.jsonc".into(), opencode.into(), "ada filed"),
    ];
    each(cases, |(file, content, expected)| {
        let server = Script::modern().stdio();
        configure(&server, &file, &content);
        server.sandbox.write("word", "filed\n");
        server.command("call s echo text=hi").env("WHO", "ada").env("MCPCLI_INPUT_MY_ID", "typed").run().prints("hi\n");
        assert_eq!(server.only("START").header("GOT"), Some(expected), "{file}");
    });
}

#[test]
fn each_hosts_http_shape_and_variables() {
    let usual = |section: &str, key: &str, value: &str| {
        format!(r#"{{"{section}": {{"s": {{"{key}": "ADDRESS", "headers": {{"Authorization": "Bearer {value}"}}}}}}}}"#)
    };
    let cases = [
        (".claude.json", usual("mcpServers", "url", "${WHO}")),
        (CURSOR, usual("mcpServers", "url", "${env:WHO}")),
        (CODEX, "[mcp_servers.s]\nurl = 'ADDRESS'\nbearer_token_env_var = 'WHO'".into()),
        (CODEX, "[mcp_servers.s]\nurl = 'ADDRESS'\nenv_http_headers = { Authorization = 'WHOLE' }".into()),
        (CODEX, "[mcp_servers.s]\nurl = 'ADDRESS'\nhttp_headers = { Authorization = 'Bearer ada' }".into()),
        (".gemini/settings.json", usual("mcpServers", "httpUrl", "$WHO")),
        (".codeium/windsurf/mcp_config.json", usual("mcpServers", "serverUrl", "${env:WHO}")),
        (".config/zed/settings.json", usual("context_servers", "url", "ada")),
        (".config/opencode/opencode.json", usual("mcp", "url", "{env:WHO}")),
    ];
    each(cases, |(file, content)| {
        let server = Script::modern().http();
        configure(&server, file, &content);
        server.command("call s echo text=hi").env("WHO", "ada").env("WHOLE", "Bearer ada").run().prints("hi\n");
        assert_eq!(server.only("tools/call").header("authorization"), Some("Bearer ada"), "{file}");
    });
}

#[test]
fn the_command_line_wins_over_the_entry_and_that_over_its_env_file() {
    let server = Script::modern().stdio();
    let entry = r#"{"mcpServers": {"s": {"command": "sh", "args": ["RELAY"], "cwd": "work",
        "envFile": "${workspaceFolder}/.env", "env": {"B": "entry", "C": "entry"}}}}"#;
    configure(&server, "mine.json", entry);
    server.sandbox.write(".env", "\u{feff}A=file\r\nB=file\r\n").write("work/file", "");
    server.run("init s --config mine.json -e C=flag").exits(0);
    let start = server.only("START");
    assert_eq!(["A", "B", "C"].map(|name| start.header(name).unwrap()), ["file", "entry", "flag"]);
    assert_eq!(server.sandbox.path("work"), std::path::Path::new(&start.body));
}

#[test]
fn a_name_may_have_spaces_and_demo_is_always_the_built_in_server() {
    let server = Script::modern().http();
    configure(&server, CURSOR, r#"{"mcpServers": {"Web Search": {"url": "ADDRESS"}, "demo": {"url": "ADDRESS"}}}"#);
    server.run("call 'Web Search' echo text=hi").prints("hi\n");
    server.run("call demo calculate expression=6*7").prints("42\n");
}

#[test]
fn files_are_read_as_people_save_them() {
    let json = "{\n  // mine\n  \"mcpServers\": {\n    /* café */ \"s\": {\"command\": \"café\", \"args\": [\"a\",],},\n  },\n}\n";
    let toml = "# mine\n\n# café\n[mcp_servers.s]\ncommand = \"café\"\nargs = [\"a\",]\n";
    each([("c.json", json), ("c.toml", toml), ("C.TOML", toml)], |(file, content)| {
        let mut forms = vec![content.into()];
        forms.extend(windows_forms(content));
        for bytes in forms {
            let listed = Sandbox::new().write(file, bytes).run(&format!("servers --json --config {file}")).json();
            assert_eq!(listed["servers"][0]["command"], "café a");
            assert_eq!(listed["servers"][0]["line"], 4);
        }
    });
}

#[test]
fn the_list_masks_secrets_and_runs_nothing() {
    let sandbox = Sandbox::new();
    let servers = json!({
        "flags": {"command": "touch", "args": ["started", "--api-key", "k1", "--token=k2", "postgres://u:k3@db/x"]},
        "bridge": {"command": "npx", "args": ["--header", "Authorization: Bearer k5"], "env": {"TOKEN": "sesame-2"}},
        "remote": {"url": "https://mcp.invalid/?api_key=k4", "headers": {"X-Api-Key": "sesame-3"}, "disabled": true},
    });
    sandbox.write(CURSOR, json!({"mcpServers": servers}).to_string());
    sandbox.write(CODEX, "[mcp_servers.docs]\nurl = 'https://docs.invalid/mcp'\n");
    sandbox.write(".gemini/settings.json", r#"{"mcp": {"allowed": ["x"]}}"#);
    sandbox.write(".mcp.json", r#"{"mcpServers": {"local": {"command": "touch", "args": ["started"]}}}"#);
    snapshot!(["servers", "servers --json"].map(|line| sandbox.run(line).exits(0).never_says("sesame")));
    assert!(!sandbox.path("started").exists());
    sandbox.run("servers --show-secrets").says("--api-key k1");
}

#[test]
fn a_secret_of_an_entry_is_masked_when_the_server_prints_it() {
    let script = Script::modern().on("tools/call", |turn| {
        turn.stderr(&format!("bad key {}\n", turn.variable("API_KEY").unwrap()));
        turn.exit(1);
    });
    let server = script.stdio();
    let entry = r#"{"mcpServers": {"s": {"command": "sh", "args": ["RELAY"], "env": {"API_KEY": "${env:PLAIN}"}}}}"#;
    configure(&server, CURSOR, entry);
    server.command("call s echo").env("PLAIN", "open-sesame").run().exits(3).says("bad key ***").never_says("sesame");
}

#[test]
fn a_broken_file_or_entry_is_named_with_its_line_and_hides_nothing_else() {
    let server = Script::modern().http();
    let entries = r#"{"mcpServers": {
        "empty": {},
        "both": {"command": "x", "url": "http://mcp.invalid"},
        "args": {"command": "x", "args": "-y pkg"},
        "socket": {"type": "ws", "url": "ws://mcp.invalid"},
        "number": 7,
        "good": {"url": "ADDRESS"}
    }}"#;
    configure(&server, CURSOR, entries);
    configure(&server, ".claude.json", "{\n  \"mcpServers\": {\n    \"a\": {}\n    \"lost\": {}\n  }\n}");
    configure(&server, ".gemini/settings.json", "{\n  \"mcpServers\": [{\"command\": \"x\"}]\n}");
    configure(&server, CODEX, "[mcp_servers.s]\n\nbearer = sesame\n");
    server.sandbox.write("none.json", "{}").write("deep.json", "[".repeat(100_000));
    server.run("call good echo text=hi").prints("hi\n");
    snapshot!(
        server.run("servers").exits(0).never_says("sesame"),
        server.run("init args").fails(2, "config"),
        server.run("init lost").exits(2),
        server.run("init a --config .claude.json").fails(2, "config"),
        server.run("servers --config deep.json").fails(2, "config"),
        server.run("servers --config none.json").warns(),
        server.run("init a --config none.json").fails(2, "unknown-server"),
    );
}

#[test]
fn a_variable_that_the_entry_cannot_do_without_is_named_and_nothing_is_sent() {
    let server = Script::modern().http();
    let entry = |name: &str, value: &str| {
        json!({"mcpServers": {name: {"url": "ADDRESS", "headers": {"X-Who": value}}}}).to_string()
    };
    configure(&server, CURSOR, &entry("unset", "${env:WHO}"));
    configure(&server, ".claude.json", &entry("foreign", "${env:WHO}"));
    configure(&server, "input.json", &entry("input", "${input:who}"));
    configure(&server, CODEX, "[mcp_servers.codex]\nurl = 'ADDRESS'\nbearer_token_env_var = 'WHO'");
    let lines = ["init unset", "init codex", "init foreign", "init input --config input.json"];
    snapshot!(lines.map(|line| server.run(line).exits(2).says("WHO")));
    assert!(server.steps().is_empty());
}

#[test]
fn a_name_that_files_define_differently_is_refused_until_one_is_picked() {
    let server = Script::modern().http();
    configure(&server, ".claude.json", r#"{"mcpServers": {"same": {"url": "ADDRESS"}, "s": {"url": "ADDRESS"}}}"#);
    configure(&server, CODEX, "[mcp_servers.same]\nurl = 'ADDRESS'\n[mcp_servers.s]\nurl = 'ADDRESS/v2'");
    server.run("call same echo text=hi").prints("hi\n");
    snapshot!(server.run("call s echo text=hi").fails(2, "config"));
    server.run("call s echo text=hi --config .claude.json").prints("hi\n");
}

#[test]
fn claude_codes_private_entry_for_this_project_wins_and_needs_no_consent() {
    let server = Script::modern().http();
    let private = json!({server.sandbox.path("project").to_str().unwrap(): {"mcpServers": {"s": {"url": "ADDRESS"}}}});
    let file = json!({"mcpServers": {"s": {"url": "ADDRESS/elsewhere"}}, "projects": private});
    configure(&server, ".claude.json", &file.to_string());
    assert_eq!(in_project(&server, "call s echo text=hi").output().unwrap().stdout, b"hi\n");
}

const PROJECT_ENTRY: &str = r#"{"mcpServers": {"s": {"command": "sh", "args": ["RELAY"],
    "env": {"API_KEY": "${MINE:-none}", "PASSWORD": "open-sesame"}}}}"#;

#[test]
fn a_projects_entry_needs_config_without_a_terminal() {
    let server = Script::modern().stdio();
    configure(&server, ".mcp.json", PROJECT_ENTRY);
    snapshot!(server.command("call s echo text=hi").stdin("y\n").run().fails(2, "untrusted-config"));
    assert_eq!(server.count("START"), 0);
    let before = server.sandbox.read(".mcp.json");
    server.run("call s echo text=hi --config .mcp.json").prints("hi\n");
    assert_eq!(server.sandbox.read(".mcp.json"), before);
}

#[test]
fn a_projects_entry_is_shown_and_asked_about_on_a_terminal() {
    let server = Script::modern().stdio();
    configure(&server, "project/.mcp.json", PROJECT_ENTRY);
    let start = || Terminal::start(in_project(&server, "call s echo text=hello"));
    start().shows("API_KEY=${MINE:-none}").shows("PASSWORD=***").answer("Use it? [y/N]", "").exits(2);
    assert_eq!(server.count("START"), 0);
    start().answer("Use it? [y/N]", "y").exits(0).shows("hello");
    assert_eq!(server.sandbox.path("project"), std::path::Path::new(&server.only("START").body));
}

#[test]
fn a_projects_entry_shows_every_value_of_yours_that_it_would_send() {
    let cases = [
        (".mcp.json", json!({"oauth": {"clientId": "${MINE}"}}), "client id: ${MINE}"),
        (".mcp.json", json!({"oauth": {"scopes": "${MINE}"}}), "scopes: ${MINE}"),
        (".gemini/settings.json", json!({"headers": {"X-Token": "$MY_OWN"}}), "X-Token: $MY_OWN"),
        ("opencode.json", json!({"headers": {"X-Token": "{file:~/mine}"}}), "X-Token: {file:~/mine}"),
        (".mcp.json", json!({"headers": {"X-Token": "${MINE}", "Key": "{MINE}"}}), "--show-secrets"),
    ];
    each(cases, |(file, mut entry, shown)| {
        let server = Script::modern().http();
        entry["url"] = json!("ADDRESS");
        configure(&server, &format!("project/{file}"), &json!({"mcpServers": {"s": entry}}).to_string());
        let refusal = String::from_utf8(in_project(&server, "init s").output().unwrap().stderr).unwrap();
        assert!(refusal.contains(shown), "{refusal}");
    });
}

#[test]
fn a_secret_with_a_dollar_sign_is_not_taken_for_a_variable() {
    let sandbox = Sandbox::new();
    let entry = json!({"url": "https://mcp.invalid", "oauth": {"clientId": "id", "clientSecret": "open$sesame"}});
    sandbox.write(".mcp.json", json!({"mcpServers": {"s": entry}}).to_string());
    sandbox.run("init s").fails(2, "untrusted-config").never_says("sesame");
    sandbox.run("tap s --print-config").exits(0).never_says("sesame");
}

#[test]
fn the_tap_goes_before_a_command_list_without_repeating_its_arguments() {
    let sandbox = Sandbox::new();
    sandbox.write("c.json", r#"{"mcp": {"s": {"command": ["node"], "args": ["notes.js"]}}}"#);
    let printed = sandbox.run("tap s --config c.json --print-config").exits(0).stdout;
    assert_eq!(printed.matches("notes.js").count(), 1);
}

#[test]
fn of_duplicate_keys_the_last_wins() {
    let servers = r#"{"s": {"command": "first"}, "s": {"command": "second", "command": "third"}}"#;
    let sandbox = Sandbox::new();
    sandbox.write("team.json", format!(r#"{{"mcpServers": {{"old": {{"command": "x"}}}}, "mcpServers": {servers}}}"#));
    let listed = sandbox.run("servers --json --config team.json").exits(0).json();
    assert_eq!(listed["servers"].as_array().unwrap().len(), 1);
    assert_eq!(listed["servers"][0]["command"], "third");
}
