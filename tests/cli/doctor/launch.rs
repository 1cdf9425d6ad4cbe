//! The usual mistakes in a server's command. Shell scripts stand in for Docker and npx.

use std::os::unix::fs::symlink;

use super::fix_in;
use crate::support::*;

const SERVE: &str = concat!("exec '", env!("CARGO_BIN_EXE_mcpcli"), "' demo");

/// Like `docker run`, where the images `picky` and `terse` need a variable.
const DOCKER: &str = r#"#!/bin/sh
case " $* " in
  *" -it "* | *" -t "*) echo "the input device is not a TTY" >&2; exit 1 ;;
  *" -d "*) echo 4f2a9c; exit 0 ;;
  *" -i "*) ;;
  *) exit 0 ;;
esac
case " $* " in
  *" -e NOTES_DIR "*) ;;
  *" picky "*) echo "NOTES_DIR is not set" >&2; exit 1 ;;
  *" terse "*) exit 1 ;;
esac
"#;

/// Writes an executable file. A shell writes it, since a file that this process has had open may not be run yet.
fn script(sandbox: &Sandbox, name: &str, content: &str) {
    sandbox.write("content", content);
    sandbox.shell("sh", &format!("cp content {name} && chmod +x {name}")).run().exits(0);
}

fn with_docker() -> Sandbox {
    let sandbox = Sandbox::new();
    script(&sandbox, "docker", &format!("{DOCKER}{SERVE}\n"));
    sandbox
}

/// `doctor` must give this advice, and a command that works.
#[track_caller]
fn repaired(sandbox: &Sandbox, server: &str, advice: &str) -> Outcome {
    let report = sandbox.run(&format!("doctor {server}")).fails(3, "server-exited").says(advice);
    sandbox.run(fix_in(&report)).exits(0);
    report
}

#[test]
fn dockers_flags() {
    let cases = [
        ("'./docker run --rm notes'", "add -i"),
        ("'./docker run -it notes'", "use -i without -t"),
        ("'./docker run -i -d notes'", "leave -d out"),
        ("'./docker run -i picky' -e NOTES_DIR=/notes", "add -e NOTES_DIR"),
        ("'NOTES_DIR=/notes ./docker run -i terse'", "add -e NOTES_DIR"),
    ];
    let sandbox = with_docker();
    snapshot!(cases.map(|(server, advice)| repaired(&sandbox, server, advice)));
}

#[test]
fn any_command_names_a_likely_mistake_and_no_other() {
    let sandbox = with_docker();
    sandbox.run("list './docker run notes'").fails(3, "server-exited").says("add -i");
    sandbox.run("list 'sh ~/notes.sh'").fails(3, "server-exited").says("nothing expands the ~");
    sandbox.run("list 'sh -c false ~/notes'").fails(3, "server-exited").never_says("expands");
}

#[test]
fn a_variable_that_stays_outside_the_container_is_a_warning_if_the_server_starts() {
    let sandbox = with_docker();
    sandbox
        .run("doctor './docker run -i notes' -e NOTES_DIR=/notes")
        .exits(0)
        .says("warn  command")
        .says("-e NOTES_DIR");
    sandbox.run("doctor './docker run -i -e NOTES_DIR notes' -e NOTES_DIR=/notes").exits(0).never_says("warn");
}

#[test]
fn a_damaged_first_line() {
    // The shell that runs it for want of an interpreter lacks the variable.
    let body = format!("[ \"$PROPER\" ] || const sdk || exit 1\n{SERVE}\n");
    let cases = [
        ("\u{feff}#!/usr/bin/env PROPER=1 sh\n", "byte order mark"),
        ("\n#!/usr/bin/env PROPER=1 sh\n", "not at its very start"),
        ("#!/usr/bin/env sh\r\nPROPER=1\n", "ends in CRLF"),
    ];
    each(cases, |(start, advice)| {
        let sandbox = Sandbox::new();
        script(&sandbox, "notes", &format!("{start}{body}"));
        repaired(&sandbox, "./notes", advice);
        script(&sandbox, "npx", "#!/bin/sh\n./notes\n");
        sandbox.run("doctor './npx notes'").exits(3).says(advice);
    });
}

#[test]
fn a_missing_first_line_is_blamed_only_for_another_language() {
    let sandbox = Sandbox::new();
    script(&sandbox, "npx", "#!/bin/sh\n./notes\n");
    script(&sandbox, "notes", "const sdk = 1;\n");
    sandbox.run("doctor './npx notes'").exits(3).says("notes has no #! line");
    script(&sandbox, "notes", "absent-command\n");
    sandbox.run("doctor './npx notes'").exits(3).never_says("#!");
}

#[test]
fn a_main_module_guard_behind_a_link() {
    let sandbox = Sandbox::new();
    script(&sandbox, "index", &format!("#!/bin/sh\necho \"$BANNER\" >&2\n[ -L \"$0\" ] && exit\n{SERVE}\n"));
    symlink("index", sandbox.path("notes")).unwrap();
    for server in ["./notes", "'sh notes'", "./notes -e BANNER=hello"] {
        repaired(&sandbox, server, "main-module guard");
    }
    script(&sandbox, "npx", "#!/bin/sh\n./notes\n");
    sandbox.run("doctor './npx notes'").exits(3).says("when npx starts it through a link");

    script(&sandbox, "index", "#!/bin/sh\necho 'usage: notes serve' >&2\n");
    sandbox.run("doctor ./notes").exits(3).never_says("guard");
}

#[test]
fn a_path_that_only_a_shell_would_expand() {
    let sandbox = Sandbox::new();
    sandbox.write("notes.sh", format!("[ -d \"${{DIR-.}}\" ] || exit 1\n{SERVE}\n"));
    for server in ["'sh ~/notes.sh'", "'sh $HOME/notes.sh'", "'sh notes.sh' -e DIR=~/"] {
        repaired(&sandbox, server, "nothing expands");
    }
    script(&sandbox, "notes", &format!("#!/bin/sh\n{SERVE}\n"));
    sandbox.run("doctor '~/notes'").exits(0).says("a host may not expand the ~");
}
