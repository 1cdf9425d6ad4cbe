//! Where `list` and `describe` get a server's lists: from the server, or from a file.

use std::{fmt::Display, sync::Arc, time::Duration};

use crate::{
    cli::{
        filter::{self, Filter},
        output::Output,
        saved,
        session::Session,
    },
    protocol::catalogue::{ListKind, Listing},
    support::{
        json::JsonBuf,
        problem::{Problem, Result},
    },
    verify::test::scope::Scope,
};

/// How long `--jq` may run on a file.
const JQ_TIMEOUT: Duration = Duration::from_secs(60);

/// An action that needs nothing of a server but its lists.
pub trait Browse {
    fn browse(&self, lists: &Lists<'_>) -> impl Future<Output = Result<()>>;
}

pub enum Lists<'a> {
    Live(&'a Session),
    Saved { file: &'a str, listings: Vec<Arc<Listing>>, output: &'a Output },
}

impl<'a> Lists<'a> {
    pub fn saved_in(file: &'a str, output: &'a Output) -> Result<Self> {
        Ok(Self::Saved { file, listings: saved::read(file)?, output })
    }

    pub fn output(&self) -> &'a Output {
        match self {
            Self::Live(session) => &session.plan.output,
            Self::Saved { output, .. } => output,
        }
    }

    pub async fn one(&self, kind: ListKind) -> Result<Arc<Listing>> {
        match self {
            Self::Live(session) => session.client.list(kind).await,
            Self::Saved { file, listings, .. } => {
                listings.iter().find(|listing| listing.kind == kind).cloned().ok_or_else(|| {
                    Problem::usage(format!("{file} was saved without the {}", kind.name()))
                        .hint("save every list with `mcpcli list SERVER --json`")
                })
            }
        }
    }

    pub async fn all(&self) -> Result<Vec<Arc<Listing>>> {
        match self {
            Self::Live(session) => session.client.list_all().await,
            Self::Saved { listings, .. } => Ok(listings.clone()),
        }
    }

    /// Prints what `--jq` makes of the JSON, or under `--json` the JSON itself. False if neither was asked for.
    pub async fn print_data<T: Display>(&self, filter: &Filter, json: impl Fn() -> T) -> Result<bool> {
        let output = self.output();
        match (self, &filter.jq) {
            (Self::Live(session), _) => {
                if filter.print_data(session, || json().to_string()).await? {
                    return Ok(true);
                }
            }
            (Self::Saved { .. }, Some(expression)) => {
                let scope = Scope::new(JQ_TIMEOUT);
                scope.set_last(JsonBuf::parse(json().to_string()).ok());
                filter::print_outputs(output, &scope.evaluate(expression).await?)?;
                return Ok(true);
            }
            (Self::Saved { .. }, None) => {}
        }
        if output.is_json() {
            output.json_result(json())?;
        }
        Ok(output.is_json())
    }
}
