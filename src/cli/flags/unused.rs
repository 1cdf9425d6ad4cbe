//! Every command that takes SERVER accepts the same flags. Those that cannot apply to it are left out of its help.

use clap::{Arg, ArgMatches, Command, parser::ValueSource};

pub const ANSWERS: &str = "Answering the server";
pub const OAUTH: &str = "OAuth";
pub const OFFER: &str = "What is sent";

/// Whether a flag does nothing in a command.
fn is_unused(command: &str, flag: &Arg) -> bool {
    if command == "tap" && flag.get_long() == Some("login") {
        return false;
    }
    let headings_and_flags: &[&str] = match command {
        "login" => &[ANSWERS, "env", "cwd", "login"],
        "logout" => &[
            ANSWERS,
            OAUTH,
            OFFER,
            "env",
            "cwd",
            "token",
            "transport",
            "protocol",
            "timeout",
            "max-time",
            "max-message-size",
        ],
        "tap" => &[ANSWERS, OAUTH, OFFER, "transport", "protocol", "timeout", "max-time"],
        _ => &[],
    };
    headings_and_flags.iter().any(|&name| flag.get_long() == Some(name) || flag.get_help_heading() == Some(name))
}

/// A function for clap's `mut_args`, which hides the flags that do nothing in this command.
pub fn hide(command: &'static str) -> impl FnMut(Arg) -> Arg {
    move |flag| if is_unused(command, &flag) { flag.hide(true) } else { flag }
}

/// A warning for each such flag on the command line.
pub fn warnings(cli: &Command, matches: &ArgMatches) -> Vec<String> {
    let Some((name, given)) = matches.subcommand() else { return Vec::new() };
    let Some(command) = cli.find_subcommand(name) else { return Vec::new() };
    let mut warnings = Vec::new();
    for flag in command.get_arguments() {
        let Some(long) = flag.get_long() else { continue };
        // Any command warns about these two where it starts no server.
        if long == "env" || long == "cwd" || !is_unused(name, flag) {
            continue;
        }
        if given.value_source(flag.get_id().as_str()) == Some(ValueSource::CommandLine) {
            warnings.push(format!("--{long} does nothing for {name}"));
        }
    }
    warnings
}
