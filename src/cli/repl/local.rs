//! The REPL's own commands, which the command line does not have.

use std::{path::Path, time::Instant};

use super::state::State;
use crate::{
    cli::{destination::Destination, output::Output, render::visible, session::Session},
    support::{
        json::{Object, array},
        problem::{Problem, Result},
        secret::{mask, mask_json},
        text::duration,
    },
};

/// Prints a result of the REPL's own. Under `--json` it is an object with this one key.
pub fn print_text(output: &Output, key: &str, text: &str) -> Result<()> {
    if output.is_json() { output.json_report(&Object::new().value(key, text)) } else { output.report(&visible(text)) }
}

pub async fn ping(session: &Session, state: &State) -> Result<()> {
    let started = Instant::now();
    state.start_capturing();
    session.client.ping().await?;
    print_text(&session.plan.output, "ping", &format!("answered in {}", duration(started.elapsed())))
}

pub async fn set_log_level(level: &str, session: &Session, state: &State) -> Result<()> {
    session.plan.live.set_log_level(Some(level));
    session.client.set_log_level(level).await?;
    *state.log_level.lock() = Some(level.to_owned());
    Ok(())
}

pub fn save(file: &Path, session: &Session) -> Result<()> {
    let Some(result) = session.last_result.borrow().clone() else {
        return Err(Problem::usage("there is no result to save yet").hint("first run call, read, prompt or raw"));
    };
    Destination::save(&session.plan.output, file, result.view())
}

pub fn print_last(output: &Output, state: &State) -> Result<()> {
    let frames = state.captured_frames();
    if frames.is_empty() {
        return Err(Problem::usage("nothing has been sent yet").hint("first run a command that goes to the server"));
    }
    if !output.is_json() {
        let mut lines = String::new();
        for (direction, frame) in &frames {
            let text = String::from_utf8_lossy(&frame.bytes);
            let masked = if frame.messages.is_empty() { mask(&text) } else { mask_json(&text) };
            lines += &format!("{} {masked}\n", direction.arrow());
        }
        return output.report_masked(&visible(&lines));
    }
    let mut entries = Vec::new();
    for (direction, frame) in &frames {
        for message in &frame.messages {
            entries
                .push(Object::new().value("from", direction.sender()).json("message", message.json.view()).to_text());
        }
    }
    output.json_report(&Object::new().text("last", array(entries)))
}
