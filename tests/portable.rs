//! Drives the real binary through what differs between systems. Unlike `tests/cli`, it needs no Unix.

use std::{
    io::{BufRead, BufReader},
    process::{Child, Command, Stdio},
};

use tempfile::TempDir;

const MCPCLI: &str = env!("CARGO_BIN_EXE_mcpcli");
const SUM: &str = "expression=6*7";

/// A folder that is both the home and the working directory.
struct Home(TempDir);

impl Home {
    fn new() -> Self {
        // The temporary folder of macOS is too deep for a socket's path.
        let parent = if cfg!(target_os = "macos") { "/tmp".into() } else { std::env::temp_dir() };
        Self(tempfile::tempdir_in(parent).unwrap())
    }

    fn command(&self, words: &[&str]) -> Command {
        let mut command = Command::new(MCPCLI);
        command.args(words).current_dir(&self.0).env_clear().stdin(Stdio::null());
        for name in ["HOME", "USERPROFILE", "APPDATA"] {
            command.env(name, self.0.path());
        }
        // Windows has no sockets without SYSTEMROOT.
        for name in ["PATH", "PATHEXT", "SYSTEMROOT"] {
            command.envs(std::env::var_os(name).map(|value| (name, value)));
        }
        command
    }

    /// Gives stdout. It reads both streams to their ends, so it would wait for a daemon that held on to either.
    #[track_caller]
    fn run(&self, words: &[&str]) -> String {
        let output = self.command(words).output().unwrap();
        assert!(output.status.success(), "{words:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }
}

struct Listener(Child);

impl Drop for Listener {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[test]
fn a_call_on_stdio_with_jq() {
    assert_eq!(Home::new().run(&["call", "demo", "calculate", SUM]), "42\n");
    assert_eq!(Home::new().run(&["list", "demo", "--jq", ".tools[1].name"]), "calculate\n");
}

#[test]
fn a_call_on_http_and_the_lock_of_the_logins() {
    let home = Home::new();
    let mut demo = Listener(home.command(&["demo", "--listen", "127.0.0.1:0"]).stderr(Stdio::piped()).spawn().unwrap());
    let mut line = String::new();
    BufReader::new(demo.0.stderr.as_mut().unwrap()).read_line(&mut line).unwrap();
    let url = line.split_whitespace().last().unwrap();
    assert_eq!(home.run(&["call", url, "calculate", SUM]), "42\n");
    home.run(&["logout", url]);
}

#[test]
fn a_tap_saves_what_passes() {
    let home = Home::new();
    // It adds the drive, for a run under Wine.
    let tap = std::path::absolute(MCPCLI).unwrap();
    assert_eq!(home.run(&["call", "calculate", SUM, "--", tap.to_str().unwrap(), "tap", "--save", "demo"]), "42\n");
    assert!(home.run(&["show"]).contains("calculate"));
}

#[test]
fn a_kept_connection_is_used_restarted_and_closed() {
    let home = Home::new();
    home.run(&["open", "demo", "--as", "d", "--idle", "2m"]);
    assert_eq!(home.run(&["call", "@d", "calculate", SUM]), "42\n");
    home.run(&["restart", "@d"]);
    assert!(home.run(&["logs", "@d"]).contains("restart"));
    home.run(&["close", "@d"]);
    assert_eq!(home.command(&["list", "@d"]).output().unwrap().status.code(), Some(3));
}

/// Has a launcher pass a word on as the name of a recording.
#[cfg(windows)]
fn assert_launcher_passes(name: &str) {
    let home = Home::new();
    std::fs::write(home.0.path().join("serve.cmd"), format!("@\"{MCPCLI}\" tap --record %1 demo\r\n")).unwrap();
    assert_eq!(home.run(&["call", "calculate", SUM, "--", r".\serve.cmd", name]), "42\n");
    assert!(home.0.path().join(name).exists());
}

#[test]
#[cfg(windows)]
fn a_cmd_launcher_gets_its_arguments_as_text() {
    assert_launcher_passes("a & b (c).jsonl");
}

/// It fails under Wine, whose cmd expands text again that it has just put in.
#[test]
#[cfg(windows)]
fn a_cmd_launcher_expands_no_variable_in_an_argument() {
    assert_launcher_passes("%SYSTEMROOT%.jsonl");
}
