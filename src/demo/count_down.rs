//! The `count_down` tool: a slow call that reports progress and can be cancelled.

use std::ops::RangeInclusive;
use std::time::Duration;

use rmcp::model::{CallToolResult, ProgressNotificationParam, Tool};
use rmcp::object;

use super::arguments::Arguments;
use super::server::Context;
use super::tools::success;

pub const NAME: &str = "count_down";

const STEPS: RangeInclusive<u32> = 1..=100;
const DEFAULT_STEPS: u32 = 5;
const DELAY_MS: RangeInclusive<u32> = 0..=10_000;
const DEFAULT_DELAY_MS: u32 = 500;

pub fn tool() -> Tool {
    let input = object!({
        "type": "object",
        "properties": {
            "steps": {
                "type": "integer",
                "description": "The number to count down from.",
                "minimum": STEPS.start(),
                "maximum": STEPS.end(),
                "default": DEFAULT_STEPS
            },
            "delay_ms": {
                "type": "integer",
                "description": "How long each step takes, in milliseconds.",
                "minimum": DELAY_MS.start(),
                "maximum": DELAY_MS.end(),
                "default": DEFAULT_DELAY_MS
            }
        }
    });
    Tool::new(NAME, "Count down slowly to zero, reporting progress after each step.", input).with_title("Countdown")
}

pub async fn call(arguments: &Arguments, context: &Context) -> Result<CallToolResult, String> {
    let steps = arguments.integer("steps", STEPS)?.unwrap_or(DEFAULT_STEPS);
    let delay = Duration::from_millis(arguments.integer("delay_ms", DELAY_MS)?.unwrap_or(DEFAULT_DELAY_MS).into());
    context.ct.run_until_cancelled(count(steps, delay, context)).await.ok_or("The countdown was cancelled.")?;
    Ok(success(format!("Counted down from {steps}. Lift-off!")))
}

async fn count(steps: u32, delay: Duration, context: &Context) {
    for done in 1..=steps {
        tokio::time::sleep(delay).await;
        if let Some(token) = context.meta.get_progress_token() {
            let progress = ProgressNotificationParam::new(token, done.into())
                .with_total(steps.into())
                .with_message(format!("{} to go", steps - done));
            // A lost report is no reason to fail the call.
            let _ = context.peer.notify_progress(progress).await;
        }
    }
}
