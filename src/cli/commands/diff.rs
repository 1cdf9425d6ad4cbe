//! `diff`.

use std::path::Path;

use clap::Args;

use crate::{
    cli::{
        input::read_text,
        output::Output,
        render::diff as view,
        session::{Plan, ServerFlags},
    },
    client::transport::Target,
    protocol::catalogue::{ListKind, Listing},
    support::{
        json::{Json, JsonBuf, Kind, Object},
        problem::{Code, Problem, Result},
        text::count,
    },
    verify::diff::{self, Severity},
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
    flags: ServerFlags,
}

enum Side {
    Saved(Vec<Listing>),
    Live(Box<Plan>),
}

/// A catalogue must never be run by mistake, so any doubt falls on its side.
fn is_saved(word: &str) -> bool {
    let path = Path::new(word);
    let is_named_so = word.to_lowercase().ends_with(".json")
        && !word.contains("://")
        && !word.contains('\0')
        && (!word.contains(' ') || path.exists());
    word == "-"
        || is_named_so
        || (word != "demo" && path.exists() && !path.is_dir() && which::which(Path::new(".").join(path)).is_err())
}

fn read_saved(word: &str) -> Result<Vec<Listing>> {
    let unusable = |why: String| {
        Problem::file("read", word.as_ref(), why).hint("save a catalogue with `mcpcli list SERVER --json`")
    };
    let saved = JsonBuf::parse(read_text(word)?).map_err(|error| unusable(format!("it is not JSON: {error}")))?;
    let listing = |kind: ListKind| {
        Some(Listing {
            items: saved
                .get(kind.words().member)
                .filter(|items| items.is(Kind::Array))?
                .elements()
                .map(Json::to_buf)
                .collect(),
            ..Listing::new(kind)
        })
    };
    let listings: Vec<Listing> = ListKind::ALL.into_iter().filter_map(listing).collect();
    if listings.is_empty() {
        Err(unusable("it has no list of tools, resources, templates or prompts".to_owned()))
    } else {
        Ok(listings)
    }
}

impl Diff {
    pub async fn run(self, output: &Output) -> Result<()> {
        let side = |word: &str| {
            if is_saved(word) {
                read_saved(word).map(Side::Saved)
            } else {
                self.flags.prepare(word, output).map(|plan| Side::Live(plan.into()))
            }
        };
        let (old, new) = (side(&self.old)?, side(&self.new)?);
        if let (Side::Live(old), Side::Live(new)) = (&old, &new)
            && let (Target::Url(one), Target::Url(two)) = (&old.target, &new.target)
            && one.origin() != two.origin()
            && self.flags.has_credentials()
        {
            return Err(Problem::usage("the two servers are on different origins, and the credentials given would go to both")
                .hint("save each side with `list --json` and compare the files, or use `login` for each; MCPCLI_TOKEN counts too"));
        }
        let (old, new) = (old.listings().await?, new.listings().await?);
        if !old.iter().any(|old| new.iter().any(|new| new.kind == old.kind)) {
            return Err(Problem::usage("the two catalogues have no kind of list in common")
                .hint("save both with `list SERVER --json`"));
        }
        let items = diff::compare(&old, &new);
        let failing: &[Severity] = if self.strict {
            &[Severity::Breaking, Severity::Unknown, Severity::Wording]
        } else {
            &[Severity::Breaking]
        };
        let failures: usize = failing.iter().map(|severity| diff::tally(&items, *severity)).sum();
        let printed = match output.is_json() {
            true => output.json_report(
                &Object::new()
                    .value("ok", failures == 0)
                    .value("breaking", diff::tally(&items, Severity::Breaking))
                    .value("items", &items),
            ),
            false => output.report(&view::human(output.stdout_paint(), &items)),
        };
        if failures == 0 {
            printed
        } else {
            Err(Problem::new(Code::Findings, format!("{} failed", count(failures, "change"))).reported())
        }
    }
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
            None => Ok(listings.into_iter().map(std::sync::Arc::unwrap_or_clone).collect()),
        }
    }
}
