//! `completions`: clap's scripts, taught to offer configured names for SERVER, and the tools of a kept connection.

use clap::{Args, Command};
use clap_complete::Shell;

use crate::{cli::output::Output, support::problem::Result};

#[derive(Args)]
pub struct Completions {
    /// The shell
    shell: Shell,
}

/// The arguments that take a SERVER.
const SERVER_IDS: [&str; 3] = ["word", "old", "new"];
/// The argument that takes only `@NAME`.
const KEPT_ID: &str = "kept";

/// bash breaks words at `@`, so this joins them again. It inserts a name unquoted, so it offers only plain ones.
const BASH: &str = r#"
_mcpcli_with_servers() {
    _mcpcli "$@"
    local name word names words=()
    for word in "${COMP_WORDS[@]:0:COMP_CWORD+1}"; do
        if [[ ${#words[@]} -eq 3 && ${words[2]} == @ ]]; then words[2]+=$word; else words+=("$word"); fi
    done
    word=${words[${#words[@]}-1]}
    [[ $word == -* ]] && return 0
    case "${#words[@]} ${words[1]} ${words[2]-}" in
        "3 logs "* | "3 restart "* | "3 close "*) names=$(mcpcli servers --names 2>/dev/null | grep '^@') ;;
        "3 "*)
            [[ " COMMANDS " == *" ${words[1]} "* ]] || return 0
            names=$(mcpcli servers --names 2>/dev/null) ;;
        "4 call @"* | "4 describe @"* | "4 bench @"*) names=$(mcpcli list "${words[2]}" tools LIST_FLAGS 2>/dev/null) ;;
        "4 prompt @"*) names=$(mcpcli list "${words[2]}" prompts LIST_FLAGS 2>/dev/null) ;;
        *) return 0 ;;
    esac
    COMPREPLY=()
    while IFS= read -r name; do
        [[ $name == "$word"* && $name =~ ^[[:alnum:]@_./-]+$ ]] || continue
        [[ $word == @* && $2 != @* ]] && name=${name#@}
        COMPREPLY+=("$name")
    done <<<"$names"
    return 0
}
complete -F _mcpcli_with_servers -o bashdefault -o default mcpcli
"#;

const ZSH: &str = r#"_mcpcli_servers() {
    local -a names
    names=(${(f)"$(mcpcli servers --names 2>/dev/null)"})
    compadd -a names || _default
}

_mcpcli_kept() {
    local -a names
    names=(${(f)"$(mcpcli servers --names 2>/dev/null)"})
    compadd -- ${(M)names:#@*}
}

_mcpcli_listed() {
    local -a names
    local kind=tools
    [[ $words[1] == prompt ]] && kind=prompts
    [[ ${(Q)line[1]} == @* ]] || return 1
    names=(${(f)"$(mcpcli list ${(Q)line[1]} $kind LIST_FLAGS 2>/dev/null)"})
    compadd -a names
}

"#;

const FISH: &str = r#"complete -c mcpcli -n "__fish_seen_subcommand_from COMMANDS; and test (count (commandline -opc)) -eq 2" \
    -a "(mcpcli servers --names 2>/dev/null)" -d Server
complete -c mcpcli -n "__fish_seen_subcommand_from logs restart close; and test (count (commandline -opc)) -eq 2" \
    -f -a "(mcpcli servers --names 2>/dev/null | string match '@*')"

function __fish_mcpcli_is_after_kept
    set -l words (commandline -opc)
    test (count $words) -eq 3; and contains -- $words[2] $argv; and string match -q -- '@*' $words[3]
end
function __fish_mcpcli_listed
    mcpcli list (commandline -opc)[3] $argv LIST_FLAGS 2>/dev/null
end
complete -c mcpcli -n "__fish_mcpcli_is_after_kept call describe bench" -f -a "(__fish_mcpcli_listed tools)"
complete -c mcpcli -n "__fish_mcpcli_is_after_kept prompt" -f -a "(__fish_mcpcli_listed prompts)"
"#;

/// A server that is stuck must not hold up the shell.
const LIST_FLAGS: &str = "--names --timeout 2s";

/// It quotes `@name`, which PowerShell would read as a variable.
const POWERSHELL: &str = r#"    $isAtServer = $commandElements.Count -eq 2 + [int][bool]$wordToComplete
    if ($isAtServer -and 'COMMANDS'.Split(' ') -contains ($command -replace '^mcpcli;', '')) {
        $completions += mcpcli servers --names | ForEach-Object {
            [CompletionResult]::new(($_ -replace '^@.*', '''$&'''), $_, [CompletionResultType]::ParameterValue, 'Server')
        }
    }

"#;

impl Completions {
    pub fn run(self, mut command: Command, output: &Output) -> Result<()> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut command, "mcpcli", &mut script);
        let script = String::from_utf8_lossy(&script);
        let names: Vec<&str> =
            command.get_subcommands().filter(|one| takes_server(one)).map(Command::get_name).collect();
        let names = names.join(" ");
        let script = match self.shell {
            Shell::Bash => script.into_owned() + &BASH.replace("COMMANDS", &names),
            Shell::Fish => script.into_owned() + &FISH.replace("COMMANDS", &names),
            Shell::Zsh => {
                let mended: String = script.lines().map(|line| mend_for_zsh(line) + "\n").collect();
                insert_before(&mended, "_mcpcli() {", ZSH)
            }
            Shell::PowerShell => {
                let addition = POWERSHELL.replace("COMMANDS", &format!("{names} logs restart close"));
                insert_before(&mend_for_powershell(&script), "    $completions.Where{", &addition)
            }
            _ => script.into_owned(),
        };
        output.result(|out, _| out.write_all(script.replace("LIST_FLAGS", LIST_FLAGS).as_bytes()))
    }
}

fn takes_server(command: &Command) -> bool {
    command.get_positionals().any(|positional| SERVER_IDS.contains(&positional.get_id().as_str()))
}

fn insert_before(script: &str, mark: &str, addition: &str) -> String {
    script.replacen(mark, &format!("{addition}{mark}"), 1)
}

fn mend_for_zsh(line: &str) -> String {
    let positional_id = line.strip_prefix("':").and_then(|rest| rest.trim_start_matches(':').split(' ').next());
    let function = match positional_id {
        Some(id) if SERVER_IDS.contains(&id) => Some("_mcpcli_servers"),
        Some(KEPT_ID) => Some("_mcpcli_kept"),
        Some("tool" | "name") => Some("_mcpcli_listed"),
        _ => None,
    };
    if let Some(function) = function {
        return line.replace(":_default'", &format!(":{function}'"));
    }
    // With two colons, zsh would offer no flag after the last named argument.
    if let Some(rest) = line.strip_prefix("'*::words") {
        return format!("'*:words{rest}");
    }
    // clap does not escape the quotes in a value's name, and they would end the specification.
    if line.contains("]:'") {
        return line.replace("]:'", "]:").replace("':_default'", ":_default'");
    }
    line.to_owned()
}

/// clap takes every bare word for a subcommand, and so would offer nothing after SERVER.
fn mend_for_powershell(script: &str) -> String {
    script.replace("$i -lt $commandElements.Count", "$i -lt [Math]::Min($commandElements.Count, 2)").replace(
        r#"$_.CompletionText -like "$wordToComplete*""#,
        r#"$_.ListItemText -like "$($wordToComplete.Trim("'"))*""#,
    )
}
