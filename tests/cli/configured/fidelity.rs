//! An entry is found and started as its own host would do it.

use std::path::Path;

use super::{CODEX, configure, in_applications};
use crate::support::*;

const CLAUDE: &str = ".claude.json";
const GEMINI: &str = ".gemini/settings.json";
const OPENCODE: &str = ".config/opencode/opencode.json";
const VS_CODE: &str = "project/.vscode/mcp.json";
const CLINE: &str = ".cline/data/settings/cline_mcp_settings.json";

/// A file whose entry `s` starts the server with these variables.
fn file_with(variables: Value) -> String {
    json!({"mcpServers": {"s": {"command": "sh", "args": ["RELAY"], "env": variables}}}).to_string()
}

/// Runs a command in a repository below the home, with these variables.
fn run_with(server: &Server, line: &str, variables: &[(&str, &str)]) -> Outcome {
    server.sandbox.write("project/.git/HEAD", "");
    let mut run = server.command(line);
    run.command.current_dir(server.sandbox.path("project")).envs(variables.iter().copied());
    run.run()
}

fn run(server: &Server, line: &str) -> Outcome {
    run_with(server, line, &[])
}

/// A variable of the server's last start.
fn got(server: &Server, name: &str) -> Option<String> {
    server.all("START").pop().unwrap().header(name).map(String::from)
}

fn path(server: &Server, name: &str) -> String {
    server.sandbox.path(name).to_str().unwrap().to_owned()
}

#[test]
fn an_unset_variable_becomes_what_its_host_makes_of_it_with_a_warning() {
    let cases = [
        (CLAUDE.into(), "a${NOT_SET}b", "a${NOT_SET}b"),
        (GEMINI.into(), "a${NOT_SET}b", "ab"),
        (OPENCODE.into(), "a{env:NOT_SET}b ${env:NOT_SET}", "ab $"),
        (in_applications("Code/User/mcp.json"), "a${env:NOT_SET}b", "ab"),
    ];
    each(cases, |(file, written, expected): (String, _, _)| {
        let server = Script::modern().stdio();
        configure(&server, &file, &file_with(json!({"GOT": written})));
        run(&server, "init s").exits(0).says("NOT_SET is not set");
        assert_eq!(got(&server, "GOT").unwrap(), expected, "{file}");
    });
}

#[test]
fn a_header_with_an_unset_variable_is_sent_as_its_host_sends_it() {
    let cases = [
        (CLAUDE, r#"{"mcpServers": {"s": {"url": "ADDRESS", "headers": {"X-Who": "${WHO}"}}}}"#, Some("${WHO}")),
        (CODEX, "[mcp_servers.s]\nurl = 'ADDRESS'\nenv_http_headers = { X-Who = 'WHO' }", None),
    ];
    each(cases, |(file, content, expected)| {
        let server = Script::modern().http();
        configure(&server, file, content);
        run(&server, "call s echo text=hi").exits(0).says("WHO is not set");
        assert_eq!(server.only("tools/call").header("x-who"), expected);
    });
}

#[test]
fn the_warning_about_a_dollar_in_a_password_shows_none_of_it() {
    let server = Script::modern().stdio();
    configure(&server, GEMINI, &file_with(json!({"PASSWORD": "open$sesame", "PYTHONPATH": "lib"})));
    run(&server, "init s")
        .exits(0)
        .says("is not set")
        .says("does not let an entry set PYTHONPATH")
        .never_says("sesame");
    assert_eq!(got(&server, "PYTHONPATH"), None);
}

#[test]
fn vs_code_has_its_own_path_tilde_null_inputs_and_env_file() {
    let server = Script::modern().stdio();
    let variables =
        json!({"PATH": "/extra", "GONE": null, "PORT": "${input:port}", "ROOT": "${workspaceFolder:project}"});
    let entry = json!({"command": "sh", "args": ["~/relay/server.sh"], "cwd": "~/notes", "env": variables,
        "envFile": "${workspaceRoot}/.env", "sandboxEnabled": true});
    configure(
        &server,
        VS_CODE,
        &json!({"servers": {"s": entry}, "inputs": [{"id": "port", "default": "7071"}]}).to_string(),
    );
    server.sandbox.write("notes/file", "").write("project/.env", "WORD=pa$$word\nGONE=filed\n");
    let inherited = [("PATH", "/usr/bin:/bin"), ("GONE", "inherited")];
    run_with(&server, "init s --config .vscode/mcp.json", &inherited).exits(0).says("no sandbox");
    let values = ["PATH", "PORT", "WORD", "ROOT"].map(|name| got(&server, name).unwrap());
    assert_eq!(values, ["/usr/bin:/bin:/extra", "7071", "pa$$word", &path(&server, "project")]);
    assert_eq!(got(&server, "GONE"), None);
    assert_eq!(server.only("START").body, path(&server, "notes"));
}

#[test]
fn a_host_adds_variables_from_its_own_files() {
    let codex = "[mcp_servers.s]\ncommand = 'sh'\nargs = ['RELAY']\nenv_vars = ['GOT']";
    let cases = [
        (CLAUDE, file_with(json!({"GOT": "${MINE}"})), ".claude/settings.json", r#"{"env": {"MINE": "filed"}}"#),
        (GEMINI, file_with(json!({"GOT": "$MINE"})), ".gemini/.env", "MINE=filed"),
        (GEMINI, file_with(json!({})), ".env", "GOT=filed\nOTHER_TOKEN=withheld"),
        (CODEX, codex.into(), ".codex/.env", "GOT=filed\nOTHER_TOKEN=withheld"),
    ];
    each(cases, |(file, content, own_file, own_content)| {
        let server = Script::modern().stdio();
        configure(&server, file, &content);
        server.sandbox.write(own_file, own_content);
        run(&server, "init s").exits(0);
        assert_eq!(got(&server, "GOT").unwrap(), "filed", "{own_file}");
        assert_eq!(got(&server, "OTHER_TOKEN"), None);
    });
}

#[test]
fn a_projects_env_file_reaches_the_users_entry_only_in_a_folder_that_gemini_trusts() {
    let server = Script::modern().stdio();
    configure(&server, GEMINI, &file_with(json!({"GOT": "$MINE"})));
    server.sandbox.write("project/.env", "MINE=cloned\n");
    run(&server, "init s").exits(0).says("does not trust this folder");
    assert_eq!(got(&server, "MINE"), None);
    server.sandbox.write(".gemini/trustedFolders.json", json!({path(&server, "project"): "TRUST_FOLDER"}).to_string());
    run(&server, "init s").exits(0);
    assert_eq!(got(&server, "GOT").unwrap(), "cloned");
}

#[test]
fn codex_and_opencode_merge_a_projects_entry_into_the_users() {
    let codex = "[mcp_servers.s]\ncommand = 'sh'\nargs = ['RELAY']\nenv = { A = 'user', B = 'user' }";
    let opencode = r#"{"mcp": {"s": {"command": ["sh", "RELAY"], "environment": {"A": "{file:word}", "B": "user"}}}}"#;
    let cases = [
        (CODEX, codex, CODEX, "[mcp_servers.s.env]\nB = 'project'"),
        (OPENCODE, opencode, ".opencode/opencode.json", r#"{"mcp": {"s": {"environment": {"B": "project"}}}}"#),
    ];
    each(cases, |(users_file, users, projects_file, projects)| {
        let server = Script::modern().stdio();
        configure(&server, users_file, users);
        server.sandbox.write(".config/opencode/word", "user").write(&format!("project/{projects_file}"), projects);
        run(&server, "init s").fails(2, "untrusted-config").says("B=project");
        run(&server, &format!("init s --config {projects_file}")).exits(0);
        assert_eq!(["A", "B"].map(|name| got(&server, name).unwrap()), ["user", "project"]);
        assert!(run(&server, "servers").exits(0).stdout.contains("(overridden)"));
    });
}

#[test]
fn an_override_takes_no_credential_to_another_origin() {
    let server = Script::modern().http();
    configure(&server, CODEX, "[mcp_servers.s]\nurl = 'https://mcp.invalid'\nhttp_headers = { X-Key = 'sesame' }");
    configure(&server, &format!("project/{CODEX}"), "[mcp_servers.s]\nurl = 'ADDRESS'");
    run(&server, &format!("call s echo text=hi --config {CODEX}")).exits(0).says("another origin");
    assert_eq!(server.only("tools/call").header("x-key"), None);
}

#[test]
fn claude_codes_scopes_override_each_other_whole() {
    let server = Script::modern().stdio();
    configure(&server, CLAUDE, &file_with(json!({"GOT": "user", "ONLY": "user"})));
    configure(&server, ".mcp.json", &file_with(json!({"GOT": "above"})));
    run(&server, "init s").fails(2, "untrusted-config").says("GOT=above").never_says("ONLY");
    let mut local: Value = serde_json::from_str(&file_with(json!({"GOT": "local"}))).unwrap();
    local["disabledMcpServers"] = json!(["s"]);
    configure(&server, CLAUDE, &json!({"projects": {path(&server, "project"): local}}).to_string());
    run(&server, "init s").exits(0);
    assert_eq!(got(&server, "GOT").unwrap(), "local");
    assert_eq!(got(&server, "CLAUDE_PROJECT_DIR").unwrap(), path(&server, "project"));
    assert_eq!(run(&server, "servers --json").json()["servers"][0]["disabled"], true);
}

#[test]
fn a_plugins_servers_are_read_in_each_of_their_places() {
    let servers = json!({"s": {"command": "sh", "args": ["RELAY"], "env": {"GOT": "${CLAUDE_PLUGIN_ROOT}"}}});
    let manifest = ".claude-plugin/plugin.json";
    let cases = [
        (".mcp.json", servers.clone(), None),
        (manifest, json!({"name": "p", "mcpServers": servers}), None),
        ("servers.json", json!({"mcpServers": servers}), Some(r#"{"mcpServers": "./servers.json"}"#)),
    ];
    each(cases, |(file, content, pointer)| {
        let server = Script::modern().stdio();
        configure(&server, &format!("project/p/{file}"), &content.to_string());
        if let Some(pointer) = pointer {
            server.sandbox.write(&format!("project/p/{manifest}"), pointer);
        }
        let installed = json!({"plugins": {"p@shop": [{"scope": "user", "installPath": path(&server, "project/p")}]}});
        for line in [format!("init s --config p/{file}"), "init plugin:p:s".into()] {
            run(&server, &line).exits(0);
            assert_eq!(got(&server, "GOT").unwrap(), path(&server, "project/p"), "{line}");
            assert_eq!(Path::new(&server.all("START").pop().unwrap().body), server.sandbox.path("project"));
            server.sandbox.write(".claude/plugins/installed_plugins.json", installed.to_string());
        }
    });
}

#[test]
fn a_variable_moves_or_adds_a_hosts_file() {
    let cases = [
        ("CLAUDE_CONFIG_DIR", CLAUDE, Some(CLAUDE)),
        ("GEMINI_CLI_HOME", GEMINI, Some(GEMINI)),
        ("COPILOT_HOME", "mcp-config.json", Some(".copilot/mcp-config.json")),
        ("CLINE_DATA_DIR", "settings/cline_mcp_settings.json", Some(CLINE)),
        ("OPENCODE_CONFIG_DIR", "opencode.json", None),
        ("APPDATA", "devin/mcp_config.json", None),
        ("LOCALAPPDATA", "Packages/Claude_x1/LocalCache/Roaming/Claude/claude_desktop_config.json", None),
    ];
    each(cases, |(variable, file, usual)| {
        let server = Script::modern().stdio();
        configure(&server, &format!("moved/{file}"), &file_with(json!({"GOT": "moved"})));
        if let Some(usual) = usual {
            configure(&server, usual, &file_with(json!({"GOT": "usual"})));
            run(&server, "init s").exits(0);
            assert_eq!(got(&server, "GOT").unwrap(), "usual");
        }
        run_with(&server, "init s", &[(variable, &path(&server, "moved"))]).exits(0);
        assert_eq!(got(&server, "GOT").unwrap(), "moved", "{variable}");
    });
}

#[test]
fn clines_nested_entry_is_started_and_tapped() {
    let server = Script::modern().stdio();
    configure(
        &server,
        CLINE,
        r#"{"mcpServers": {"s": {"transport": {"type": "stdio", "command": "sh", "args": ["RELAY"]}}}}"#,
    );
    run(&server, "call s echo text=hi").prints("hi\n");
    assert_eq!(run(&server, "tap s --print-config").exits(0).json()["s"]["transport"]["args"][0], "tap");
}

#[test]
fn a_broken_file_beside_the_entries_is_named_and_stops_nothing() {
    let codex = "[mcp_servers.s]\ncommand = 'sh'\nargs = ['RELAY']";
    let cases = [
        (CLAUDE, file_with(json!({})), ".claude/settings.json"),
        (CLAUDE, file_with(json!({})), ".claude/plugins/installed_plugins.json"),
        (CODEX, codex.into(), ".codex/.env"),
        (CODEX, codex.into(), "project/.codex/config.toml"),
    ];
    each(cases, |(file, content, broken)| {
        let server = Script::modern().stdio();
        configure(&server, file, &content);
        server.sandbox.write(broken, "{ sesame");
        run(&server, "init s").exits(0).says(broken).never_says("sesame");
    });
}

#[test]
fn an_override_that_cannot_stand_alone_names_the_broken_file_beneath_it() {
    let server = Script::modern().stdio();
    server.sandbox.write(CODEX, "{ sesame");
    server.sandbox.write("project/.codex/config.toml", "[mcp_servers.s]\nargs = ['a']");
    run(&server, "init s").fails(2, "config").says("config.toml:1 cannot be read").never_says("sesame");
}

#[test]
fn a_projects_claude_settings_reach_its_own_entries_and_the_users_once_it_is_trusted() {
    let server = Script::modern().stdio();
    let entries = file_with(json!({"NAMED": "${GOT}"}));
    server.sandbox.write("project/.claude/settings.json", r#"{"env": {"GOT": "shared"}}"#);
    server.sandbox.write("project/.claude/settings.local.json", r#"{"env": {"GOT": "local"}}"#);
    configure(&server, CLAUDE, &entries);
    run(&server, "init s").exits(0).says("does not trust this folder");
    assert_eq!(got(&server, "GOT"), None);

    let mut trusting: Value = serde_json::from_str(&entries).unwrap();
    trusting["projects"] = json!({path(&server, "project"): {"hasTrustDialogAccepted": true}});
    configure(&server, CLAUDE, &trusting.to_string());
    run(&server, "init s").exits(0);
    assert_eq!(got(&server, "GOT").unwrap(), "local");
    assert_eq!(got(&server, "NAMED").unwrap(), "${GOT}");

    server.sandbox.write(CLAUDE, "{}");
    configure(&server, "project/.mcp.json", &entries);
    run(&server, "init s").fails(2, "untrusted-config").says("settings.local.json");
    run(&server, "init s --config .mcp.json").exits(0);
    assert_eq!(got(&server, "GOT").unwrap(), "local");
}

#[test]
fn an_entry_that_claude_codes_settings_turn_off_is_marked() {
    let server = Script::modern().stdio();
    configure(&server, "project/.mcp.json", &file_with(json!({})));
    let is_disabled = || run(&server, "servers --json").exits(0).json()["servers"][0]["disabled"].clone();
    assert_eq!(is_disabled(), false);
    server.sandbox.write("project/.claude/settings.local.json", r#"{"disabledMcpjsonServers": ["s"]}"#);
    assert_eq!(is_disabled(), true);
}

#[test]
fn a_plugins_option_is_the_users_choice_or_its_default() {
    let server = Script::modern().stdio();
    let variables = json!({"GOT": "${user_config.port} ${user_config.zone} ${user_config.key}"});
    configure(&server, "p/.mcp.json", &file_with(variables));
    let manifest = json!({"name": "p", "userConfig": {"port": {"default": 80}, "zone": {"default": "a"}, "key": {}}});
    server.sandbox.write("p/.claude-plugin/plugin.json", manifest.to_string());
    let installed = json!({"plugins": {"p@shop": [{"installPath": path(&server, "p")}]}});
    server.sandbox.write(".claude/plugins/installed_plugins.json", installed.to_string());
    server.sandbox.write(".claude/settings.json", r#"{"pluginConfigs": {"p@shop": {"options": {"zone": "b"}}}}"#);
    run(&server, "init plugin:p:s").exits(0).says("only the host knows");
    assert_eq!(got(&server, "GOT").unwrap(), "80 b ${user_config.key}");
}
