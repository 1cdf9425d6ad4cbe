//! `fuzz`: calls a server's tools with odd input, to find the bugs in their handlers.
//!
//! [`explore`] makes calls from each tool's schema, with ids that [`harvest`] took from earlier results. The [`driver`]
//! sends them, and [`symptom`] judges what comes back. A symptom becomes a finding only once [`isolate`] has shown it
//! again on a fresh server, with the fewest and smallest calls that it can find.

mod call;
mod driver;
mod explore;
mod handled;
mod harvest;
mod isolate;
mod report;
mod scratch;
mod script;
mod shrink;
pub mod stack_trace;
mod subject;
mod symptom;
mod tool;
mod wording;

use std::{cell::RefCell, rc::Rc, time::Duration};

pub use self::{
    driver::Driver,
    handled::symptom_of_call,
    report::{Finding, Report, ToolReport},
    symptom::Kind,
    wording::sounds_like_a_crash,
};
use self::{
    explore::Explorer,
    scratch::Scratch,
    subject::Subject,
    tool::{Effect, Tool},
};
use crate::{
    client::Client,
    protocol::catalogue::ListKind,
    support::problem::{Problem, Result},
};

const DEFAULT_CALLS_PER_TOOL: u64 = 300;
const DEFAULT_TIME_PER_TOOL: Duration = Duration::from_secs(4);
/// At a modest rate, the same time would allow too few calls.
const PACED_TIME_PER_TOOL: Duration = Duration::from_secs(10);
const MAX_DEFAULT_TIME: Duration = Duration::from_secs(300);
const DEFAULT_RANDOM_ROUNDS: u64 = 30;

/// Which tools may be called.
pub enum Selection {
    ReadOnly,
    Named(Vec<String>),
    All,
}

pub struct Settings {
    pub selection: Selection,
    pub seed: u64,
    pub calls: Option<u64>,
    pub duration: Option<Duration>,
    /// The wait that proves a hang.
    pub timeout: Option<Duration>,
    /// The shortest time between two calls.
    pub interval: Duration,
}

/// What exploring may use. Each tool has an equal share. Confirming and shrinking come on top.
struct Budget {
    calls: u64,
    /// The time that the tools take to answer.
    time: Duration,
    /// The time on the clock, which also counts restarts.
    deadline: Duration,
    random_rounds: u64,
}

impl Settings {
    fn budget(&self, tools: usize) -> Budget {
        let per_tool = if self.interval.is_zero() { DEFAULT_TIME_PER_TOOL } else { PACED_TIME_PER_TOOL };
        let default_time = (per_tool * tools as u32).min(MAX_DEFAULT_TIME);
        let deadline = self.duration.unwrap_or(Duration::MAX);
        match (self.calls, self.duration) {
            (None, None) => Budget {
                calls: DEFAULT_CALLS_PER_TOOL * tools as u64,
                time: default_time,
                deadline,
                random_rounds: DEFAULT_RANDOM_ROUNDS,
            },
            // The user has said how much to do, so random values fill all of it.
            (calls, duration) => Budget {
                calls: calls.unwrap_or(u64::MAX),
                time: duration.unwrap_or(MAX_DEFAULT_TIME),
                deadline,
                random_rounds: u64::MAX,
            },
        }
    }
}

/// The tools of a server, parted into those that will be called and the names of the others.
pub struct Tools {
    chosen: Vec<Rc<Tool>>,
    left_out: Vec<String>,
}

impl Tools {
    pub async fn select(client: &Client, selection: &Selection) -> Result<Self> {
        if let Selection::Named(names) = selection {
            for name in names {
                client.find(ListKind::Tools, name).await?;
            }
        }
        let mut tools = Self { chosen: Vec::new(), left_out: Vec::new() };
        for (name, entry) in client.listing(ListKind::Tools).await?.named() {
            let is_chosen = match selection {
                Selection::All => true,
                Selection::Named(names) => names.iter().any(|named| *named == name),
                Selection::ReadOnly => Effect::of(entry) == Effect::ReadOnly,
            };
            if is_chosen {
                tools.chosen.push(Rc::new(Tool::of(entry)));
            } else {
                tools.left_out.push(name.into_owned());
            }
        }
        if !tools.chosen.is_empty() {
            Ok(tools)
        } else if tools.left_out.is_empty() {
            Err(Problem::usage("the server has no tools").hint("`check` tests its resources and prompts"))
        } else {
            Err(Problem::usage("no tool declares readOnlyHint, so none was called")
                .with_evidence("left out", crate::support::text::some_of(&tools.left_out, 30))
                .hint("name the tools to call, or give --all on a scratch instance"))
        }
    }

    pub fn names(&self) -> Vec<&str> {
        self.chosen.iter().map(|tool| tool.name.as_str()).collect()
    }
}

/// Fuzzes the tools. `report` is kept up to date, so that it holds what was found however the run ends.
pub async fn run(driver: &mut Driver, tools: &Tools, settings: &Settings, report: &RefCell<Report>) -> Result<()> {
    report.borrow_mut().left_out = tools.left_out.clone();
    let scratch = Scratch::create(&driver.client.target, settings.seed, report)?;
    let subjects = tools.chosen.iter().map(|tool| Subject::new(tool, &scratch)).collect();
    Explorer::new(driver, subjects, settings, report).run().await
}
