//! `diff`: compares two catalogues, each from a server or a saved file.

use std::{path::Path, sync::Arc};

use clap::Args;

use crate::{
    cli::{
        input::read_text,
        output::Output,
        render::diff as view,
        reports::{ReportFlags, Reports},
        session::{Plan, ServerFlags},
    },
    client::transport::Target,
    protocol::catalogue::{ListKind, Listing},
    support::{
        files,
        json::{Json, JsonBuf, Kind},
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
    #[command(flatten)]
    reports: ReportFlags,
    #[command(flatten)]
    flags: ServerFlags,
}

enum Side {
    Saved(Vec<Listing>),
    Live(Box<Plan>),
}

/// Whether a word names a saved catalogue. One must never be run by mistake, so in doubt it does.
fn is_saved(word: &str) -> bool {
    let path = Path::new(word);
    let is_url_or_command = word.contains("://") || word.contains('\0') || (word.contains(' ') && !path.exists());
    if word == "-" || (word.to_lowercase().ends_with(".json") && !is_url_or_command) {
        return true;
    }
    let is_file = word != "demo" && path.exists() && !path.is_dir();
    is_file && which::which(Path::new(".").join(path)).is_err()
}

fn read_saved(word: &str) -> Result<Vec<Listing>> {
    let unusable = |why: String| {
        Problem::file("read", word.as_ref(), why).hint("save a catalogue with `mcpcli list SERVER --json`")
    };
    let saved = JsonBuf::parse(read_text(word)?).map_err(|error| unusable(format!("it is not JSON: {error}")))?;
    let mut listings = Vec::new();
    for kind in ListKind::ALL {
        if let Some(items) = saved.get(kind.words().member).filter(|items| items.is(Kind::Array)) {
            listings.push(Listing { items: items.elements().map(Json::to_buf).collect(), ..Listing::new(kind) });
        }
    }
    if listings.is_empty() {
        return Err(unusable("it has no list of tools, resources, templates or prompts".to_owned()));
    }
    Ok(listings)
}

impl Diff {
    pub async fn run(self, output: &Output) -> Result<()> {
        // Even a run that fails before it has read them writes its report, which must not replace them.
        for word in [&self.old, &self.new] {
            if word == "-" {
                files::protect_stdin()?;
            } else if is_saved(word) {
                files::protect(word.as_ref())?;
            }
        }
        let mut reports = self.reports.open("diff", output)?;
        let items = reports.or_publish(self.compare(output).await)?;
        let mut report = Report { items, fixed: Vec::new(), is_strict: self.strict };
        report.fixed = reports.accept(&report.entries(), |entry| report.tests(entry))?;
        report.mark_known(|entry| reports.is_accepted(entry));
        deliver(output, &reports, &report)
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
        if is_saved(word) {
            return Ok(Side::Saved(read_saved(word)?));
        }
        Ok(Side::Live(self.flags.prepare(word, output)?.into()))
    }
}

/// Prints and saves the changes. Failing ones decide the exit code, even if printing failed too.
fn deliver(output: &Output, reports: &Reports, report: &Report) -> Result<()> {
    let saved = reports.publish(|| view::suite(report));
    let printed = if output.is_json() {
        output.json_report(&view::json(report))
    } else {
        output.report(&view::human(output.stdout_paint(), report))
    };
    saved?;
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
            Self::Saved(listings) => return Ok(listings),
            Self::Live(plan) => plan.with_client(async |session| session.client.list_all().await).await?,
        };
        match listings.iter().find(|listing| listing.looped_on.is_some()) {
            Some(partial) => Err(Problem::new(
                Code::CursorLoop,
                format!("{} does not end, so what was removed cannot be told", partial.kind.words().method),
            )),
            None => Ok(listings.into_iter().map(Arc::unwrap_or_clone).collect()),
        }
    }
}
