//! The completion scripts: that those in `completions/` are current, and what they offer.

use std::path::Path;

use crate::support::*;

const SCRIPTS: [(&str, &str); 4] =
    [("bash", "mcpcli.bash"), ("zsh", "_mcpcli"), ("fish", "mcpcli.fish"), ("powershell", "_mcpcli.ps1")];

#[test]
fn the_committed_scripts_are_current_and_ask_for_server_names() {
    each(SCRIPTS, |(shell, file)| {
        let script = mcpcli(&format!("completions {shell}")).exits(0).says("mcpcli servers --names").stdout;
        let committed = std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("completions").join(file));
        assert!(committed.unwrap() == script, "run: cargo run -q -- completions {shell} > completions/{file}");
    });
}

#[test]
fn zsh_completes_server_by_our_function_and_has_no_stray_quote() {
    mcpcli("completions zsh").says("or demo:_mcpcli_servers'").never_says("or demo:_default'").never_says("]:'");
}

/// What Tab offers at the end of a line, whose words are parted by spaces.
pub fn bash_offers(sandbox: &Sandbox, line: &str) -> String {
    let script = r#"
        eval "$(mcpcli completions bash)"
        COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
        [[ $(complete -p mcpcli) =~ -F\ ([a-z_]+) ]]
        "${BASH_REMATCH[1]}" mcpcli "${COMP_WORDS[COMP_CWORD]}" "${COMP_WORDS[COMP_CWORD - 1]}"
        echo "${COMPREPLY[@]}""#;
    let script = format!("set -- {}{script}", shell_words::join(line.split(' ')));
    sandbox.shell("bash", &script).run().exits(0).stdout.trim_end().to_owned()
}

#[test]
fn bash_completes_commands_flags_and_configured_names_and_starts_nothing() {
    let sandbox = Sandbox::new();
    let entry = json!({"command": "touch", "args": ["started"]});
    let servers = json!({"mcpServers": {"github": entry, "gitlab": entry, "git$(touch started)": entry}});
    sandbox.write(".cursor/mcp.json", servers.to_string());
    let offers = |line| bash_offers(&sandbox, line);
    assert_eq!(offers("mcpcli doc"), "doctor");
    assert_eq!(offers("mcpcli call git"), "github gitlab");
    assert_eq!(offers("mcpcli repl "), "demo github gitlab");
    assert_eq!(offers("mcpcli repl demo --keep"), "--keep-going");
    assert_eq!(offers("mcpcli init demo --transport s"), "stdio sse");
    assert!(!sandbox.path("started").exists());
}
