//! The peak memory of the commands that hold a whole recording, beside its size.

use std::{fs, process::Stdio};

use crate::{
    Result, Table,
    fixtures::Fixtures,
    measure::{Run, in_turn},
};

const PING: &str = "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"ping\"}\n";

/// Records a command this many times into one file, and measures `check --trace` and `replay` on that.
fn measure(fixtures: &Fixtures, command: Run, times: usize) -> Result<Vec<String>> {
    let (recording, request) = (fixtures.path("held.jsonl"), fixtures.path("ping.jsonl"));
    fs::write(&request, PING)?;
    for _ in 0..times {
        let mut record = command.clone().with(&["--record", &recording]).command()?;
        if !record.stdout(Stdio::null()).status()?.success() {
            return Err("cannot make the recording".into());
        }
    }
    let megabytes = fs::metadata(&recording)?.len() as f64 / 1e6;
    let costs = in_turn(&[
        Run::mcpcli(&["check", "--trace", &recording, "--json"]).giving(0, "verdict"),
        Run::mcpcli(&["replay", &recording]).reading(request).giving(0, "result"),
    ]);
    fs::remove_file(&recording)?;
    let mut cells = vec![format!("{megabytes:.0} MB")];
    cells.extend(costs?.iter().map(|cost| format!("{cost}, {:.1}x", cost.megabytes / megabytes)));
    Ok(cells)
}

pub fn run(fixtures: &Fixtures, filter: &str) -> Result {
    let server = fixtures.stdio("few")?;
    let url = format!("{}/mcp", fixtures.url);
    let echo = |calls: &str| Run::mcpcli(&["bench", "echo", "message=x", "-c", "8", "-n", calls]);
    let call = |tool: &str| Run::mcpcli(&["call", tool, "--json"]).on(&server);
    let mut table = Table::new("Memory for a recording", &["Recording", "`check --trace`", "`replay`"], filter);
    table.row("500,000 of the smallest calls", || measure(fixtures, echo("500000").on(&server), 1))?;
    table.row("200,000 calls on HTTP", || measure(fixtures, echo("200000").with(&[&url]), 1))?;
    table.row("4 results of 50 MB", || measure(fixtures, call("text"), 4))?;
    table.row("16 results of 200,000 rows", || measure(fixtures, call("rows"), 16))
}
