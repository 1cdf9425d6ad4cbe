//! `diff`: compares two catalogues, each from a server or a saved file.

use std::sync::Arc;

use clap::Args;

use crate::{
    cli::{
        output::Output,
        render::diff::{self as view, Shown},
        reports::{ReportFlags, Reports},
        saved,
        session::{Plan, ServerFlags},
    },
    client::transport::Target,
    protocol::catalogue::Listing,
    support::{
        problem::{Code, Problem, Result},
        text::count,
    },
    verify::diff::{self, Item, report::Report},
};

#[derive(Args)]
pub struct Diff {
    /// A SERVER, or a file saved from `list --json`
    old: String,
    /// The same; -- COMMAND stands for it
    new: String,
    /// Also fail on changed wording, and on changes whose effect cannot be told
    #[arg(long)]
    strict: bool,
    /// Show only the breaking changes; the summary still counts all
    #[arg(long, conflicts_with = "strict")]
    breaking: bool,
    #[command(flatten)]
    reports: ReportFlags,
    #[command(flatten)]
    flags: ServerFlags,
}

enum Side {
    Saved(Vec<Arc<Listing>>),
    Live(Box<Plan>),
}

impl Diff {
    pub async fn run(self, output: &Output) -> Result<()> {
        for word in [&self.old, &self.new] {
            if saved::is_data(word) {
                saved::protect(word)?;
            }
        }
        let mut reports = self.reports.open("diff", output)?;
        let items = reports.or_publish(self.compare(output).await)?;
        let mut report = Report { items, fixed: Vec::new(), is_strict: self.strict };
        report.fixed = reports.accept(&report.entries(), |entry| report.tests(entry))?;
        report.mark_known(|entry| reports.is_accepted(entry));
        deliver(output, &reports, &report, if self.breaking { Shown::Breaking } else { Shown::All })
    }

    async fn compare(&self, output: &Output) -> Result<Vec<Item>> {
        let old = self.side(&self.old, output)?;
        let new = self.side(&self.new, output)?;
        if are_on_different_origins(&old, &new) && self.flags.has_credentials() {
            let message = "the two servers are on different origins, and the credentials given would go to both";
            return Err(Problem::usage(message).hint(
                "save each side with `list --json` and compare the files, or use `login` for each; MCPCLI_TOKEN counts too",
            ));
        }
        let old = old.listings().await?;
        let new = new.listings().await?;
        if !old.iter().any(|old| new.iter().any(|new| new.kind == old.kind)) {
            return Err(Problem::usage("the two catalogues have no kind of list in common")
                .hint("save both with `list SERVER --json`"));
        }
        Ok(diff::compare(&old, &new))
    }

    fn side(&self, word: &str, output: &Output) -> Result<Side> {
        if saved::is_data(word) {
            return Ok(Side::Saved(saved::read(word)?));
        }
        Ok(Side::Live(self.flags.prepare(word, output)?.into()))
    }
}

/// Prints and saves the changes. Failing ones decide the exit code, even if printing failed too.
fn deliver(output: &Output, reports: &Reports, report: &Report, shown: Shown) -> Result<()> {
    let published = reports.publish(|| view::suite(report));
    let printed = if output.is_json() {
        output.json_report(&view::json(report, shown))
    } else {
        output.report(&view::human(output.stdout_paint(), report, shown))
    };
    published?;
    match report.failures() {
        0 => printed,
        failed => Err(Problem::new(Code::Findings, format!("{} failed", count(failed, "change"))).reported()),
    }
}

fn are_on_different_origins(old: &Side, new: &Side) -> bool {
    let (Side::Live(old), Side::Live(new)) = (old, new) else { return false };
    let (Target::Url(old), Target::Url(new)) = (&old.target, &new.target) else { return false };
    old.origin() != new.origin()
}

impl Side {
    async fn listings(self) -> Result<Vec<Listing>> {
        let listings = match self {
            Self::Saved(listings) => listings,
            Self::Live(plan) => plan.with_client(async |session| session.client.list_all().await).await?,
        };
        match listings.iter().find(|listing| listing.looped_on.is_some()) {
            Some(partial) => Err(Problem::new(
                Code::CursorLoop,
                format!("{} does not end, so what was removed cannot be told", partial.kind.names().method),
            )),
            None => Ok(listings.into_iter().map(Arc::unwrap_or_clone).collect()),
        }
    }
}
