//! The same work done by mcpcli and by mcp-repl, both with `--json`.

use crate::{
    Result, Table,
    fixtures::Fixtures,
    measure::{Run, in_turn},
};

pub fn mcp_repl(line: &str, words: &[&str]) -> Run {
    Run::new("mcp-repl", &[&["--json", "-e", line], words].concat())
}

pub fn run(fixtures: &Fixtures, filter: &str) -> Result {
    let (few, many) = (fixtures.stdio("few")?, fixtures.stdio("many")?);
    let (json, sse) = (format!("{}/mcp", fixtures.url), format!("{}/sse", fixtures.url));
    let on_stdio = |call: &[&str], server: &[String]| {
        [Run::mcpcli(&[&["call", "--json"], call].concat()).on(server), mcp_repl(&call.join(" "), &[]).on(server)]
    };
    let on_http = |call: &[&str], url: &str| {
        [Run::mcpcli(&[&["call", "--json", url], call].concat()), mcp_repl(&call.join(" "), &["--http", url])]
    };
    let echo = &["echo", "message=hi"];
    let listing = [Run::mcpcli(&["list", "--json"]), mcp_repl("tools", &[])];
    let cases = [
        ("One small call, stdio", on_stdio(echo, &few)),
        ("One small call, HTTP", on_http(echo, &json)),
        ("50 MB text result, stdio", on_stdio(&["text"], &few)),
        ("The same as one SSE event", on_http(&["text"], &sse)),
        ("11 MB structured result, 200,000 rows", on_stdio(&["rows"], &few)),
        ("List 5,000 tools", listing.map(|run| run.on(&many).giving(0, "tool_04999"))),
        ("One call among 5,000 tools", on_stdio(echo, &many)),
    ];
    let mut table = Table::new("Beside mcp-repl", &["mcpcli", "mcp-repl", "Ratio"], filter);
    cases.iter().try_for_each(|(name, runs)| {
        table.row(name, || {
            let costs = in_turn(runs)?;
            let ratio = costs[1].time.div_duration_f64(costs[0].time);
            Ok(vec![costs[0].to_string(), costs[1].to_string(), format!("{ratio:.1}x")])
        })
    })
}
