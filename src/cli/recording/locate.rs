//! Finds the recording that a command is to read.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use super::saved;
use crate::{
    cli::{output::Output, signals::interruptible},
    support::problem::{Problem, Result},
};

const POLL_INTERVAL: Duration = Duration::from_millis(100);

/// The given file, or else the newest saved recording. A caller that follows it waits until there is one.
pub async fn locate(output: &Output, given: Option<&Path>, follows: bool) -> Result<PathBuf> {
    if let Some(path) = given {
        if follows && path != "-" {
            // Any other error is for the reader to report.
            let find = || (path.try_exists().ok() != Some(false)).then(|| path.to_owned());
            return wait_for(output, &path.display().to_string(), find).await;
        }
        return Ok(path.to_owned());
    }
    let folder = saved::folder().map_err(|error| Problem::usage(format!("no recording is given, and {error}")))?;
    let newest = if follows {
        wait_for(output, "a recording from `mcpcli tap --save`", || saved::newest(&folder)).await?
    } else {
        saved::newest(&folder).ok_or_else(|| {
            Problem::usage(format!("no recording is saved in {}", folder.display()))
                .hint("name a file, or make one with `mcpcli tap --save SERVER`")
        })?
    };
    output.note(&format!("reading {}", newest.display()));
    Ok(newest)
}

async fn wait_for(output: &Output, what: &str, find: impl Fn() -> Option<PathBuf>) -> Result<PathBuf> {
    if let Some(path) = find() {
        return Ok(path);
    }
    let poll = async {
        output.note(&format!("waiting for {what}"));
        loop {
            tokio::time::sleep(POLL_INTERVAL).await;
            if let Some(path) = find() {
                return Ok(path);
            }
        }
    };
    interruptible(poll).await
}
