//! `replay`: serves a recording on stdio or HTTP.

use std::{net::SocketAddr, path::PathBuf, sync::Arc};

use clap::Args;

use crate::{
    cli::{output::Output, recording, render::live::Live, signals},
    client::{
        listen::{Listener, parse_address},
        trace::Trace,
    },
    debug::replay::{self, Responder},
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
    pub async fn run(self, output: &Output) -> Result<()> {
        let responder = Responder::of(recording::read_conversations(output, &self.file)?);
        if responder.is_empty() {
            let problem = Problem::file("replay", &self.file, "it has no request with a reply");
            return Err(problem.hint("`show` tells what it has"));
        }
        let mut trace = Trace::default();
        if output.detail().is_some() {
            let live = Live::new(output.clone());
            live.show_only_frames();
            trace = trace.with(Arc::new(live));
        }
        let Some(address) = self.listen else {
            let output = output.clone();
            let write_line = move |line| output.result(|stdout, _| writeln!(stdout, "{line}"));
            return signals::serve(replay::serve_stdio(responder, trace, write_line)).await;
        };
        let listener = Listener::bind(address).await?;
        output.say(&format!("listening on http://{}/mcp", listener.address));
        signals::serve(listener.serve(replay::router(responder, trace))).await
    }
}
