//! Each command in each form, at the usual sizes and at ten times them, to see how the cost grows.

use std::{cell::LazyCell, fs};

use crate::{
    Result, Table,
    fixtures::Fixtures,
    measure::{Run, in_turn},
    rates::tab,
};

const ROOM: &[&str] = &["--max-message-size", "1GiB"];

/// One line of work as a command, as a command with `--json`, and as a line in the REPL.
fn in_each_form(fixtures: &Fixtures, line: &[&str], tools: &str, proof: &'static str) -> Result<Vec<Run>> {
    let (server, script) = (fixtures.stdio(tools)?, fixtures.path("script"));
    fs::write(&script, shell_words::join(line))?;
    let runs = [Run::mcpcli(line), Run::mcpcli(line).with(&["--json"]), Run::mcpcli(&["repl"]).reading(script)];
    Ok(runs.map(|run| run.with(ROOM).on(&server).giving(0, proof)).into())
}

fn in_both_forms(run: Run) -> Result<Vec<Run>> {
    Ok(vec![run.clone(), run.with(&["--json"])])
}

fn recording(fixtures: &Fixtures, name: &str, line: &[&str]) -> Result<String> {
    let path = fixtures.path(name);
    if !fs::exists(&path)? {
        Run::mcpcli(line)
            .with(ROOM)
            .with(&["--record", &path])
            .on(&fixtures.stdio("few")?)
            .command()?
            .stdout(std::process::Stdio::null())
            .status()?;
    }
    Ok(path)
}

fn calls(fixtures: &Fixtures) -> Result<String> {
    recording(fixtures, "calls.jsonl", &["bench", "echo", "message=hi", "-n", &(10_000 * fixtures.scale).to_string()])
}

fn saving_tap(fixtures: &Fixtures, requests: String) -> Result<Vec<Run>> {
    let tap = Run::mcpcli(&["tap", "--save"]).with(ROOM).on(&fixtures.stdio("few")?);
    Ok(vec![tap.reading(requests).saving_in(fixtures.path("state"))])
}

type Work = fn(&Fixtures) -> Result<Vec<Run>>;

const WORK: &[(&str, Work)] = &[
    ("`init`", |at| in_each_form(at, &["init"], "many", "bench")),
    ("`list`, 5,000 tools", |at| in_each_form(at, &["list"], "many", "tool_04999")),
    ("`list --names`, 5,000 tools", |at| in_each_form(at, &["list", "--names"], "many", "tool_04999")),
    ("`list --grep`, 5,000 tools", |at| in_each_form(at, &["list", "--grep", "collection 4999"], "many", "tool_04999")),
    ("`list --tokens`, 5,000 tools", |at| in_each_form(at, &["list", "--tokens"], "many", "tool_04999")),
    ("`list`, a saved list of 5,000 tools", |at| {
        in_both_forms(Run::mcpcli(&["list", &at.path("many")]).giving(0, "tool_04999"))
    }),
    ("`describe`, in a saved list of 5,000 tools", |at| {
        in_both_forms(Run::mcpcli(&["describe", &at.path("many"), "tool_04999"]).giving(0, "newest"))
    }),
    ("`check`, a saved list of 5,000 tools", |at| {
        in_both_forms(Run::mcpcli(&["check", &at.path("many")]).giving(0, "pass"))
    }),
    ("`list --format openai`, 5,000 tools", |at| {
        in_each_form(at, &["list", "--format", "openai"], "many", "tool_04999")
    }),
    ("`list --host`, 5,000 tools", |at| {
        in_both_forms(Run::mcpcli(&["list", "--host", "codex"]).on(&at.stdio("many")?).giving(0, "tool_04999"))
    }),
    ("`describe`, among 5,000 tools", |at| in_each_form(at, &["describe", "echo"], "many", "message")),
    ("`call`, among 5,000 tools", |at| in_each_form(at, &["call", "echo", "message=hi"], "many", "the end")),
    ("`call -v`, among 5,000 tools", |at| {
        let runs = in_each_form(at, &["call", "echo", "message=hi"], "many", "the end")?;
        Ok(runs.into_iter().map(|run| run.with(&["-v"])).collect())
    }),
    ("`call --help`, among 5,000 tools", |at| in_each_form(at, &["call", "echo", "--help"], "many", "message")),
    ("`call`, 50 MB of text", |at| in_each_form(at, &["call", "text"], "few", "the end")),
    ("`call`, 200,000 rows", |at| in_each_form(at, &["call", "rows"], "few", "the end")),
    ("`call -v`, 200,000 rows", |at| {
        Ok(in_each_form(at, &["call", "rows"], "few", "the end")?.into_iter().map(|run| run.with(&["-v"])).collect())
    }),
    ("`call`, 200,000 progress events", |at| {
        in_each_form(at, &["call", "progress", &format!("count={}", at.progress_events())], "few", "the end")
    }),
    ("`call`, a 50 MB argument", |at| {
        in_each_form(at, &["call", "swallow", &format!("text@{}", at.path("argument"))], "few", "the end")
    }),
    ("`call -o`, a 50 MB image", |at| {
        in_each_form(at, &["call", "image", "-o", &at.path("saved.png")], "few", "saved.png")
    }),
    ("`raw`, 5,000 tools", |at| in_each_form(at, &["raw", "tools/list"], "many", "tool_04999")),
    ("`doctor`, 5,000 tools", |at| in_both_forms(Run::mcpcli(&["doctor"]).on(&at.stdio("many")?).giving(0, "tools"))),
    ("`check`, 5,000 tools", |at| in_both_forms(Run::mcpcli(&["check"]).on(&at.stdio("many")?).giving(0, "pass"))),
    ("`check --host`, 5,000 tools", |at| {
        let check = Run::mcpcli(&["check", "--host", "claude-code,codex,gemini-cli,opencode,cline"]);
        in_both_forms(check.on(&at.stdio("many")?).giving(0, "pass"))
    }),
    ("`test`, an assertion on 200,000 rows", |at| {
        let test = at.path("rows.mcp");
        fs::write(&test, "rows\nexpect .rows[-1].name == \"the end\"\n")?;
        in_both_forms(Run::mcpcli(&["test", &test]).with(ROOM).on(&at.stdio("few")?).giving(0, "rows.mcp"))
    }),
    ("`tap --save`, 100,000 calls", |at| saving_tap(at, at.calls_to("echo", 100_000 * at.scale)?)),
    ("`tap --save`, 50 MB of text", |at| saving_tap(at, at.calls_to("text", 1)?)),
    ("`diff`, 5,000 tools", |at| {
        let old = shell_words::join(at.stdio("many")?);
        in_both_forms(Run::mcpcli(&["diff", &old]).on(&at.stdio("changed")?).giving(0, "tool_04990"))
    }),
    ("`show`, 10,000 calls", |at| in_both_forms(Run::mcpcli(&["show", &calls(at)?]).giving(0, "tools/call"))),
    ("`check --trace`, 10,000 calls", |at| {
        in_both_forms(Run::mcpcli(&["check", "--trace", &calls(at)?]).giving(0, "pass"))
    }),
    ("`replay`, 10,000 calls", |at| {
        let calls_made = (10_000 * at.scale).to_string();
        let server = [crate::MCPCLI.clone(), "replay".to_owned(), calls(at)?];
        in_both_forms(
            Run::mcpcli(&["bench", "echo", "message=hi", "-n", &calls_made, "--max-error-rate", "0"])
                .on(&server)
                .giving(0, "p99"),
        )
    }),
    ("`replay`, 50 MB of text", |at| {
        let server = [crate::MCPCLI.clone(), "replay".to_owned(), recording(at, "text.jsonl", &["call", "text"])?];
        in_both_forms(Run::mcpcli(&["call", "text"]).with(ROOM).on(&server))
    }),
];

pub fn run(usual: &Fixtures, filter: &str) -> Result {
    let tenfold = LazyCell::new(|| Fixtures::new(10).map_err(|error| error.to_string()));
    for title in ["Every command", "Ten times the size"] {
        let fixtures = || if title == "Every command" { Ok(usual) } else { tenfold.as_ref().map_err(String::as_str) };
        let mut table = Table::new(title, &["For people", "`--json`", "In the REPL"], filter);
        for (name, work) in WORK {
            table.row(name, || {
                let costs = in_turn(&work(fixtures()?)?)?;
                Ok((0..3).map(|form| costs.get(form).map(ToString::to_string).unwrap_or_default()).collect())
            })?;
        }
        table.row("Tab, among 5,000 tools", || {
            Ok(vec![String::new(), String::new(), format!("{:.1} ms", tab(fixtures()?)?.as_secs_f64() * 1e3)])
        })?;
    }
    Ok(())
}
