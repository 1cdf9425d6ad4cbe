//! `bench`.

use std::{cell::RefCell, time::Duration};

use clap::Args;

use crate::{
    cli::{
        actions::Arguments,
        flags::values::{parse_duration, parse_rate},
        input::parse_words,
        output::Output,
        render::bench as view,
        session::{Server, Session},
    },
    protocol::catalogue::ListKind,
    schema::arguments::Word,
    support::{
        json::JsonBuf,
        problem::{Code, Problem, Result},
    },
    verify::bench::{self, Load, Tally},
};

const DEFAULT_CALLS: u64 = 100;
/// At a fixed rate, calls must be able to overlap, or a slow one would hold back the next.
const CONCURRENCY_AT_A_RATE: u16 = 256;

#[derive(Args)]
pub struct Bench {
    #[command(flatten)]
    server: Server,
    /// The tool's name. It really runs, each time
    tool: String,
    #[command(flatten)]
    arguments: Arguments,
    /// How many calls to make [default: 100]
    #[arg(short = 'n', long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..), conflicts_with = "duration")]
    calls: Option<u64>,
    /// Keep calling for this long
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    duration: Option<Duration>,
    /// How many calls at once [default: 1, or 256 with --rate]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=10_000))]
    concurrency: Option<u16>,
    /// Send this many calls a second, each timed from when it was due
    #[arg(long, value_name = "N", value_parser = parse_rate)]
    rate: Option<f64>,
    /// Fail if the 99th percentile is slower than this
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    max_p99: Option<Duration>,
    /// Fail if more than this share of calls fails: 1% or 0.01
    #[arg(long, value_name = "SHARE", value_parser = parse_share)]
    max_error_rate: Option<f64>,
}

fn parse_share(text: &str) -> Result<f64, &'static str> {
    let share = match text.strip_suffix('%') {
        Some(percent) => percent.parse().map(|percent: f64| percent / 100.0),
        None => text.parse(),
    };
    match share {
        Ok(share) if (0.0..=1.0).contains(&share) => Ok(share),
        _ => Err("give a share from 0 to 1, or a percentage such as 1%"),
    }
}

impl Bench {
    pub async fn run(self, output: &Output) -> Result<()> {
        let words = parse_words(&self.arguments.words)?;
        // Kept out here, so that what was measured outlives a Ctrl-C.
        let tally = RefCell::new(Tally::default());
        let plan = self.server.prepare(output)?;
        let outcome = plan.with_client(async |session| self.measure(session, words, &tally).await).await;
        let tally = tally.into_inner();
        if outcome.as_ref().is_err_and(|problem| problem.code == Code::Interrupted) && tally.calls() > 0 {
            print(output, &tally)?;
        }
        outcome?;
        self.check_thresholds(&tally)
    }

    fn load(&self) -> Load {
        let calls = if self.duration.is_some() { None } else { Some(self.calls.unwrap_or(DEFAULT_CALLS)) };
        let default_concurrency = if self.rate.is_some() { CONCURRENCY_AT_A_RATE } else { 1 };
        let concurrency = self.concurrency.unwrap_or(default_concurrency).into();
        Load { calls, duration: self.duration, concurrency, rate: self.rate }
    }

    /// Validates the call once, runs the load, and prints the report.
    async fn measure(&self, session: &Session, words: Vec<Word>, tally: &RefCell<Tally>) -> Result<()> {
        let client = &session.client;
        let output = &session.plan.output;
        let tool = self.arguments.find(session, ListKind::Tools, &self.tool).await?;
        let tool = tool.as_ref().map(JsonBuf::view);
        let schema = tool.and_then(|tool| tool.get("inputSchema"));
        let arguments = self.arguments.build(session, &self.tool, schema, words).await?;
        let request = client.call_request(&self.tool, tool, arguments.view());
        client.ensure_get_stream().await;
        session.plan.live.hide_progress();

        // The clock starts here, so that connecting is not measured.
        tally.replace(Tally::default());
        let load = self.load();
        tokio::select! {
            () = bench::run(client, &request, load, tally) => {}
            () = show_progress(output, load, tally), if output.stderr_paint().is_terminal => {}
        }
        print(output, &tally.borrow())?;
        match client.connection.ended() {
            Some(problem) => Err(problem.clone()),
            None => Ok(()),
        }
    }

    fn check_thresholds(&self, tally: &Tally) -> Result<()> {
        let share = tally.failed() as f64 / tally.calls().max(1) as f64;
        let p99 = tally.percentile(99.0);
        let message = match (self.max_error_rate, self.max_p99) {
            (Some(limit), _) if share > limit => format!(
                "{:.2}% of the calls failed, more than the --max-error-rate of {:.2}%",
                share * 100.0,
                limit * 100.0
            ),
            (None, _) if share == 1.0 => "every call failed".to_owned(),
            (_, Some(limit)) if p99 > limit => {
                format!("p99 is {}, more than the --max-p99 of {}", view::latency(p99), view::latency(limit))
            }
            _ => return Ok(()),
        };
        Err(Problem::new(Code::Findings, message).hint("the report has the figures"))
    }
}

fn print(output: &Output, tally: &Tally) -> Result<()> {
    if output.is_json() {
        output.json_report(&view::json(tally))
    } else {
        output.report(&view::human(output.stdout_paint(), tally))
    }
}

async fn show_progress(output: &Output, load: Load, tally: &RefCell<Tally>) {
    loop {
        tokio::time::sleep(Duration::from_millis(200)).await;
        let tally = tally.borrow();
        let done = match (load.calls, load.duration) {
            (Some(calls), _) => Some(tally.calls() as f64 / calls as f64),
            (None, Some(duration)) => Some(tally.elapsed.div_duration_f64(duration)),
            (None, None) => None,
        };
        output.status(
            &format!("{} calls, {:.0} a second, {} failed", tally.calls(), tally.per_second(), tally.failed()),
            done,
        );
    }
}
