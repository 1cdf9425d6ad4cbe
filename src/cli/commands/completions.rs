//! `completions`: clap's scripts, taught to offer configured names for SERVER.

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

const BASH: &str = r#"
_mcpcli_with_servers() {
    _mcpcli "$@"
    local name word="${COMP_WORDS[COMP_CWORD]}"
    if [[ $COMP_CWORD -eq 2 && $word != -* && " COMMANDS " == *" ${COMP_WORDS[1]} "* ]]; then
        COMPREPLY=()
        while IFS= read -r name; do
            [[ $name == "$word"* ]] && COMPREPLY+=("$name")
        done < <(mcpcli servers --names 2>/dev/null)
    fi
    return 0
}
complete -F _mcpcli_with_servers -o bashdefault -o default mcpcli
"#;

const ZSH: &str = r#"_mcpcli_servers() {
    local -a names
    names=(${(f)"$(mcpcli servers --names 2>/dev/null)"})
    compadd -a names || _default
}

"#;

const FISH: &str = r#"complete -c mcpcli -n "__fish_seen_subcommand_from COMMANDS; and test (count (commandline -opc)) -eq 2" \
    -a "(mcpcli servers --names 2>/dev/null)" -d Server
"#;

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
                let addition = POWERSHELL.replace("COMMANDS", &names);
                insert_before(&mend_for_powershell(&script), "    $completions.Where{", &addition)
            }
            _ => script.into_owned(),
        };
        output.result(|out, _| out.write_all(script.as_bytes()))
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
    if positional_id.is_some_and(|id| SERVER_IDS.contains(&id)) {
        return line.replace(":_default'", ":_mcpcli_servers'");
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
