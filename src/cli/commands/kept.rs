//! `logs` and `restart`: look after the server of a kept connection.

use clap::Args;

use crate::{
    cli::{
        output::Output,
        render::visible,
        signals::{interruptible, serve},
    },
    client::daemon,
    support::{json::Object, problem::Result, secret::share_bytes},
};

#[derive(Args)]
pub struct Logs {
    /// A kept connection
    #[arg(value_name = "@NAME", id = "kept")]
    name: String,
    /// Go on printing lines as they come, also across restarts
    #[arg(short, long)]
    follow: bool,
}

impl Logs {
    pub async fn run(self, output: &Output) -> Result<()> {
        let show = |line: &str| {
            let masked = share_bytes(line.as_bytes());
            let line = String::from_utf8_lossy(&masked);
            if output.is_json() {
                output.json_report(&Object::new().value("line", &line))?;
            } else {
                output.report_masked(&visible(&line))?;
            }
            Ok(!output.has_reader_left())
        };
        let reading = daemon::read_log(self.name.trim_start_matches('@'), self.follow, show);
        if self.follow { serve(reading).await } else { interruptible(reading).await }
    }
}

#[derive(Args)]
pub struct Restart {
    /// A kept connection
    #[arg(value_name = "@NAME", id = "kept")]
    name: String,
}

impl Restart {
    pub async fn run(self, output: &Output) -> Result<()> {
        let name = self.name.trim_start_matches('@');
        let changes = interruptible(daemon::restart(name)).await?;
        if output.is_json() {
            return output.json_report(&Object::new().value("restarted", format!("@{name}")).value("changes", changes));
        }
        // The daemon of an older mcpcli does not say what has changed.
        let details = if changes.is_empty() { changes } else { format!("; {}", changes.replace('\n', "\n  ")) };
        output.report(&visible(&format!("@{name} is restarted{details}")))
    }
}
