//! Figures that are not the time of one command: rates, added latency, and a key press.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    process::Stdio,
    time::{Duration, Instant},
};

use expectrl::Expect;
use serde_json::{Value, json};

use crate::{
    Result, Table, everything,
    fixtures::Fixtures,
    measure::{Run, in_turn, median},
    peer::mcp_repl,
};

const ROUNDS: usize = 3;
const TAP_STARTS: usize = 21;

fn echo_request() -> Value {
    json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "echo", "arguments": {"message": "hi"}}})
}

/// mcpcli's `bench`, in calls a second.
fn own_rate(run: &Run) -> Result<f64> {
    let report: Value = serde_json::from_str(&run.clone().giving(0, r#""failed":0,"#).report()?)?;
    Ok(report["perSecond"].as_f64().ok_or("no rate")?)
}

fn rates_in_turn(ours: &Run, peer: &str, peer_rate: impl Fn() -> Result<f64>) -> Result<Vec<String>> {
    let rounds: Vec<[f64; 2]> = (0..ROUNDS).map(|_| Ok([own_rate(ours)?, peer_rate()?])).collect::<Result<_>>()?;
    let [ours, theirs] = [0, 1].map(|side| median(rounds.clone(), |rates| rates[side] as u64)[side]);
    Ok(vec![format!("{ours:.0} calls/s"), format!("{peer}: {theirs:.0} calls/s"), format!("{:.2}x", ours / theirs)])
}

fn stdio_load(server: &[String], at_once: &str) -> Result<Vec<String>> {
    let ours = Run::mcpcli(&["bench", "--json", "echo", "message=hi", "-n", "50000", "-c", at_once]).on(server);
    let theirs = mcp_repl(&format!("bench echo message=hi --n 50000 --concurrency {at_once}"), &[]).on(server);
    rates_in_turn(&ours, "mcp-repl", || {
        let report: Value = serde_json::from_str(&theirs.clone().giving(0, r#""errors":0,"#).report()?)?;
        Ok(50_000.0 * 1e3 / report["totalMs"].as_f64().ok_or("no time")?)
    })
}

fn http_load(fixtures: &Fixtures, at_once: &str) -> Result<Vec<String>> {
    let (url, script) = (format!("{}/mcp", fixtures.url), fixtures.path("wrk.lua"));
    let headers = r#"{["content-type"] = "application/json", accept = "application/json, text/event-stream", ["mcp-protocol-version"] = "2025-11-25"}"#;
    fs::write(
        &script,
        format!(
            "wrk.method = 'POST'\nwrk.body = '{}'\nfor name, value in pairs({headers}) do wrk.headers[name] = value end",
            echo_request()
        ),
    )?;
    let ours = Run::mcpcli(&["bench", "--json", &url, "echo", "message=hi", "--duration", "2s", "-c", at_once]);
    let theirs = Run::new("wrk", &["-t1", "-d2s", "-c", at_once, "-s", &script, &url]).giving(0, "Requests/sec:");
    rates_in_turn(&ours, "wrk", || Ok(theirs.report()?.split_whitespace().last().ok_or("no rate")?.parse()?))
}

/// The median time from writing a request to reading its reply.
fn round_trip(run: &Run) -> Result<Duration> {
    let mut child = run.command()?.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let (mut input, output) = child.stdin.take().zip(child.stdout.take()).ok_or("no pipes")?;
    let (request, mut replies) = (format!("{}\n", echo_request()), BufReader::new(output).lines());
    let trip = |_| {
        let started = Instant::now();
        input.write_all(request.as_bytes())?;
        replies.next().ok_or("no reply")??;
        Ok(started.elapsed())
    };
    let times = (0..2000).map(trip).collect::<Result<Vec<_>>>()?;
    drop(input);
    child.wait()?;
    Ok(median(times, |time| *time))
}

fn tap(fixtures: &Fixtures, server: &[String]) -> Result<Vec<String>> {
    let alone = Run::new(&server[0], &[&server[1], &server[2], &server[3]]);
    let behind_tap = Run::mcpcli(&["tap", "--record", &fixtures.path("tap.jsonl")]).on(server);
    // A trip's time depends on which cores its processes happen to get, so each is started many times.
    let (mut direct, mut tapped) = (Vec::new(), Vec::new());
    for _ in 0..TAP_STARTS {
        direct.push(round_trip(&alone)?);
        tapped.push(round_trip(&behind_tap)?);
    }
    let [direct, tapped] = [direct, tapped].map(|times| median(times, |time| *time));
    let microseconds = |time: Duration| format!("{} µs", time.as_micros());
    let added = microseconds(tapped.saturating_sub(direct));
    Ok(vec![microseconds(tapped), format!("no tap: {}", microseconds(direct)), format!("+{added}")])
}

fn show(fixtures: &Fixtures, server: &[String], message_bytes: usize) -> Result<Vec<String>> {
    let (part, whole) = (fixtures.path(&format!("part-{message_bytes}.jsonl")), fixtures.path("whole.jsonl"));
    let message = format!("message={}", "x".repeat(message_bytes));
    own_rate(
        &Run::mcpcli(&["bench", "--json", "echo", &message, "-n", "20000", "-c", "8", "--record", &part]).on(server),
    )?;
    let (mut file, mut bytes) = (fs::File::create(&whole)?, 0);
    while bytes < 1_000_000_000 {
        bytes += std::io::copy(&mut fs::File::open(&part)?, &mut file)?;
    }
    let cost = in_turn(&[Run::mcpcli(&["show", &whole]).giving(0, "tools/call")])?[0];
    fs::remove_file(whole)?;
    Ok(vec![cost.to_string(), String::new(), format!("{:.0} MB/s", bytes as f64 / 1e6 / cost.time.as_secs_f64())])
}

/// Does some work while a connection to the server is kept. The work gets its `@NAME`.
fn while_kept<T>(server: &[String], work: impl FnOnce(&str) -> Result<T>) -> Result<T> {
    let name = format!("@bench-{}", std::process::id());
    Run::mcpcli(&["open", "--as", &name[1..], "--idle", "1m"]).on(server).command()?.output()?;
    let outcome = work(&name);
    Run::mcpcli(&["close", &name]).command()?.output()?;
    outcome
}

fn kept() -> Result<Vec<String>> {
    let server = everything::stdio()?;
    let call = Run::mcpcli(&["call", "echo", "message=the end", "--json"]);
    let costs = while_kept(&server, |name| in_turn(&[call.clone().with(&[name]), call.on(&server)]))?;
    let (kept, cold) = (costs[0], costs[1]);
    Ok(vec![kept.to_string(), format!("from cold: {cold}"), format!("{:.0}x", cold.time.div_duration_f64(kept.time))])
}

fn logs(server: &[String]) -> Result<Vec<String>> {
    let costs = while_kept(server, |name| {
        Run::mcpcli(&["call", name, "log", "count=10000", "-q"]).report()?;
        in_turn(&[Run::mcpcli(&["logs", name]).giving(0, "000010000")])
    })?;
    Ok(vec![costs[0].to_string(), String::new(), String::new()])
}

fn fuzz(fixtures: &Fixtures) -> Result<Vec<String>> {
    let run = Run::mcpcli(&["fuzz", "--seed", "1", "-n", "10000"]).on(&fixtures.stdio("pydantic")?);
    let cost = in_turn(&[run.giving(0, "10000 calls")])?[0];
    Ok(vec![cost.to_string(), String::new(), format!("{:.0} calls/s", 10_000.0 / cost.time.as_secs_f64())])
}

/// The median time from Tab to the completed name on the screen.
pub fn tab(fixtures: &Fixtures) -> Result<Duration> {
    let mut command =
        Run::mcpcli(&["repl"]).on(&fixtures.stdio("many")?).saving_in(fixtures.path("state")).command()?;
    command.env("TERM", "xterm").stdin(Stdio::inherit());
    let mut terminal = expectrl::Session::spawn(command)?;
    terminal.expect("> ")?;
    let press = |_| {
        terminal.send("\x15describe swal").and_then(|()| terminal.expect("swal"))?;
        let started = Instant::now();
        terminal.send("\t").and_then(|()| terminal.expect("low"))?;
        Ok(started.elapsed())
    };
    Ok(median((0..21).map(press).collect::<Result<_>>()?, |time| *time))
}

pub fn run(fixtures: &Fixtures, filter: &str) -> Result {
    let server = fixtures.stdio("few")?;
    let mut table = Table::new("Rates and latencies", &["mcpcli", "Beside", "Result"], filter);
    table.row("A kept call to server-everything", kept)?;
    table.row("`logs`, 10,000 lines", || logs(&server))?;
    table.row("`fuzz`, 10,000 calls to 5,000 tools in the style of pydantic", || fuzz(fixtures))?;
    for at_once in ["1", "16"] {
        table.row(&format!("`bench` on stdio, {at_once} at once"), || stdio_load(&server, at_once))?;
        table.row(&format!("`bench` on HTTP, {at_once} at once"), || http_load(fixtures, at_once))?;
    }
    table.row("A stdio round trip through `tap`", || tap(fixtures, &server))?;
    table.row("`show` on 1 GB of 1 kB calls", || show(fixtures, &server, 1000))?;
    table.row("`show` on 1 GB of the smallest calls", || show(fixtures, &server, 1))
}
