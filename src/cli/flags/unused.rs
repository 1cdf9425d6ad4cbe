//! Every command that takes SERVER accepts the same flags. Those that cannot apply to it are left out of its help.

use clap::{Arg, ArgMatches, Command, parser::ValueSource};

/// Each command with the headings and the single flags that do nothing in it.
const IDLE: [(&str, &[&str]); 3] = [
    ("login", &[ANSWERS, "env", "cwd", "login"]),
    (
        "logout",
        &[ANSWERS, OAUTH, "env", "cwd", "token", "transport", "protocol", "timeout", "max-time", "max-message-size"],
    ),
    ("tap", &[ANSWERS, OAUTH, "transport", "protocol", "timeout", "max-time"]),
];
pub const ANSWERS: &str = "Answering the server";
pub const OAUTH: &str = "OAuth";

fn is_idle(command: &str, flag: &Arg) -> bool {
    let names = IDLE.iter().filter(|(name, _)| *name == command).flat_map(|(_, names)| *names);
    names.into_iter().any(|name| [flag.get_long(), flag.get_help_heading()].contains(&Some(name)))
}

pub fn hide(command: &'static str) -> impl FnMut(Arg) -> Arg {
    move |flag| if is_idle(command, &flag) { flag.hide(true) } else { flag }
}

/// A warning for each such flag on the command line.
pub fn warnings(cli: &Command, matches: &ArgMatches) -> Vec<String> {
    let Some((name, given)) = matches.subcommand() else { return Vec::new() };
    let flags = cli.find_subcommand(name).into_iter().flat_map(Command::get_arguments);
    flags
        .filter(|flag| {
            is_idle(name, flag) && given.value_source(flag.get_id().as_str()) == Some(ValueSource::CommandLine)
        })
        .filter_map(Arg::get_long)
        // Any command warns about these two where it starts no server.
        .filter(|flag| !["env", "cwd"].contains(flag))
        .map(|flag| format!("--{flag} does nothing for {name}"))
        .collect()
}
