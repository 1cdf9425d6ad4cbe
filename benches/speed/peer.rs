//! The same work done by mcpcli and by mcp-repl, both with `--json`.

use crate::{
    Result, Table, everything,
    fixtures::Fixtures,
    measure::{Run, in_turn},
};

const ECHO: &[&str] = &["echo", "message=hi"];

pub fn mcp_repl(line: &str, words: &[&str]) -> Run {
    Run::new("mcp-repl", &[&["--json", "-e", line], words].concat())
}

fn on_stdio(call: &[&str], server: &[String]) -> [Run; 2] {
    [Run::mcpcli(&[&["call", "--json"], call].concat()).on(server), mcp_repl(&call.join(" "), &[]).on(server)]
}

fn on_http(call: &[&str], url: &str) -> [Run; 2] {
    [Run::mcpcli(&[&["call", "--json", url], call].concat()), mcp_repl(&call.join(" "), &["--http", url])]
}

fn listing(server: &[String]) -> [Run; 2] {
    [Run::mcpcli(&["list", "--json"]), mcp_repl("tools", &[])].map(|run| run.on(server).giving(0, "tool_04999"))
}

/// The server's own start, one reply and exit, which no client can save, beside mcp-repl's small call.
fn floor(fixtures: &Fixtures, server: &[String]) -> Result<[Run; 2]> {
    let words: Vec<&str> = server.iter().map(String::as_str).collect();
    let [_, peer] = on_stdio(ECHO, server);
    Ok([Run::new(words[0], &words[1..]).reading(fixtures.calls_to("echo", 1)?), peer])
}

fn compare(runs: [Run; 2]) -> Result<Vec<String>> {
    let costs = in_turn(&runs)?;
    let ratio = costs[1].time.div_duration_f64(costs[0].time);
    Ok(vec![costs[0].to_string(), costs[1].to_string(), format!("{ratio:.1}x")])
}

pub fn run(fixtures: &Fixtures, filter: &str) -> Result {
    let (few, many, pydantic) = (fixtures.stdio("few")?, fixtures.stdio("many")?, fixtures.stdio("pydantic")?);
    let (json, sse) = (format!("{}/mcp", fixtures.url), format!("{}/sse", fixtures.url));
    let cases = [
        ("One small call, stdio", on_stdio(ECHO, &few)),
        ("Its floor: the server with no client", floor(fixtures, &few)?),
        ("One small call, HTTP", on_http(ECHO, &json)),
        ("50 MB text result, stdio", on_stdio(&["text"], &few)),
        ("The same as one SSE event", on_http(&["text"], &sse)),
        ("11 MB structured result, 200,000 rows", on_stdio(&["rows"], &few)),
        ("List 5,000 tools", listing(&many)),
        ("One call among 5,000 tools", on_stdio(ECHO, &many)),
        ("List 5,000 tools in the style of pydantic", listing(&pydantic)),
        ("One call among 5,000 tools in that style", on_stdio(ECHO, &pydantic)),
    ];
    let mut table = Table::new("Beside mcp-repl", &["mcpcli", "mcp-repl", "Ratio"], filter);
    for (name, runs) in cases {
        table.row(name, || compare(runs))?;
    }
    let echoed = |runs: [Run; 2]| compare(runs.map(|run| run.giving(0, "Echo: hi")));
    table.row("One call to server-everything, stdio", || echoed(on_stdio(ECHO, &everything::stdio()?)))?;
    table.row("One call to server-everything, HTTP", || {
        let server = everything::Http::start()?;
        echoed(on_http(ECHO, &server.url))
    })
}
