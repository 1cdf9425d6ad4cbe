//! What assertions add to a test, and how a test's cost grows.

use std::fs;

use crate::{
    Result, Table,
    fixtures::Fixtures,
    measure::{Run, in_turn},
};

const CALLS: usize = 1000;

#[derive(Clone, Copy, Debug)]
enum Assertions {
    None,
    Alike,
    /// Each must be compiled anew.
    Distinct,
}

fn test_of(fixtures: &Fixtures, calls: usize, assertions: Assertions) -> Result<Run> {
    let mut text = String::new();
    for number in 0..calls {
        text += &format!("echo message=call-{number}\n");
        match assertions {
            Assertions::None => {}
            Assertions::Alike => text += "expect . == \"the end\"\n",
            Assertions::Distinct => text += &format!("expect length == 7 and . != \"call-{number}\"\n"),
        }
    }
    let path = fixtures.path(&format!("{calls}-{assertions:?}.mcp"));
    fs::write(&path, text)?;
    Ok(Run::mcpcli(&["test", &path]).on(&fixtures.stdio("few")?).giving(0, "1 passed"))
}

fn compare(measured: Run, beside: Run) -> Result<Vec<String>> {
    let costs = in_turn(&[measured, beside])?;
    let ratio = costs[0].time.div_duration_f64(costs[1].time);
    Ok(vec![costs[0].to_string(), costs[1].to_string(), format!("{ratio:.2}x")])
}

pub fn run(fixtures: &Fixtures, filter: &str) -> Result {
    let mut table = Table::new("Tests and jq", &["Measured", "Beside", "Ratio"], filter);
    let test = |calls, assertions| test_of(fixtures, calls, assertions);
    table.row("1,000 calls with an assertion each, beside none", || {
        compare(test(CALLS, Assertions::Alike)?, test(CALLS, Assertions::None)?)
    })?;
    table.row("The same, with no two assertions alike", || {
        compare(test(CALLS, Assertions::Distinct)?, test(CALLS, Assertions::None)?)
    })?;
    table.row("10,000 calls with assertions, beside 1,000", || {
        compare(test(10 * CALLS, Assertions::Distinct)?, test(CALLS, Assertions::Distinct)?)
    })?;
    table.row("One `call` with `--jq`, beside one without", || {
        let server = fixtures.stdio("few")?;
        compare(Run::mcpcli(&["call", "echo", "--jq", "."]).on(&server), Run::mcpcli(&["call", "echo"]).on(&server))
    })
}
