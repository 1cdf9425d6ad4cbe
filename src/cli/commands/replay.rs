//! `replay`: serves a recording on stdio or HTTP.

use std::{net::SocketAddr, path::PathBuf, sync::Arc};

use clap::Args;

use crate::{
    cli::{
        flags::OutputFlags,
        recording,
        render::{live::Live, screen},
        signals,
    },
    client::{
        listen::{Listener, parse_address},
        trace::Trace,
    },
    debug::replay::{self, Script},
    protocol::transcript::conversations,
    support::problem::{Problem, Result},
};

#[derive(Args)]
pub struct Replay {
    /// A recording
    file: PathBuf,
    /// Serve Streamable HTTP on this address, rather than stdio
    #[arg(long, value_name = "ADDRESS", value_parser = parse_address)]
    listen: Option<SocketAddr>,
}

impl Replay {
    pub async fn run(self, output: &OutputFlags) -> Result<()> {
        let script = Script::of(&conversations(&recording::load(&self.file)?));
        if script.is_empty() {
            return Err(
                Problem::file("replay", &self.file, "it has no request with a reply").hint("`show` tells what it has")
            );
        }
        let live = Live::new(output.detail());
        live.show_only_frames();
        let trace = Trace::default().with(Arc::new(live));
        let Some(address) = self.listen else {
            return signals::serve(replay::serve_stdio(script, trace, |line| {
                _ = screen::result(|out, _| writeln!(out, "{line}"))
            }))
            .await;
        };
        let listener = Listener::bind(address).await?;
        screen::say(&format!("listening on http://{}/mcp", listener.address));
        signals::serve(listener.serve(replay::router(script, trace))).await
    }
}
