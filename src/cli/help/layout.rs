//! A command's help: its own arguments and examples first, and the flags that it shares with others after them.

use clap::{Arg, Command};

use crate::{
    cli::flags::unused::{ANSWERS, OAUTH, OFFER},
    support::os,
};

const CONNECTION_HEADINGS: [&str; 5] = ["Connection", "HTTP", ANSWERS, OFFER, OAUTH];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Group {
    Own,
    Output,
    Connection,
}

fn group_of(command: &str, flag: &Arg) -> Group {
    let Some(heading) = flag.get_help_heading() else { return Group::Own };
    let is_its_purpose = (command == "login" && heading == OAUTH) || (command == "tap" && flag.get_id() == "record");
    if flag.is_global_set() {
        Group::Output
    } else if CONNECTION_HEADINGS.contains(&heading) && !is_its_purpose {
        Group::Connection
    } else {
        Group::Own
    }
}

/// The command with every other group hidden.
fn only(command: &Command, group: Group) -> Command {
    let name = command.get_name();
    command.clone().mut_args(|flag| if group_of(name, &flag) == group { flag } else { flag.hide(true) })
}

fn flags_of(command: &Command, group: Group) -> String {
    only(command, group).help_template("{all-args}").render_help().ansi().to_string()
}

/// The help of a command that has been built. `is_short` leaves the connection flags out.
pub fn text(command: &Command, is_short: bool) -> String {
    let own = only(command, Group::Own).render_help().ansi().to_string();
    let mut sections = vec![os::examples(&own), flags_of(command, Group::Output)];
    if command.get_arguments().any(|flag| group_of(command.get_name(), flag) == Group::Connection) {
        sections.push(if is_short {
            "--help adds the flags for connecting, such as -H, -e and --timeout.\n".to_owned()
        } else {
            flags_of(command, Group::Connection)
        });
    }
    sections.join("\n")
}
