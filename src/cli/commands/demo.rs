//! `demo`.

use std::net::SocketAddr;

use clap::Args;

use crate::{
    cli::{output::Output, signals},
    client::listen::{Listener, parse_address},
    demo,
    support::problem::{Code, Problem, Result},
};

#[derive(Args)]
pub struct Demo {
    /// Serve Streamable HTTP at /mcp on this address, rather than stdio
    #[arg(long, value_name = "ADDRESS", value_parser = parse_address)]
    listen: Option<SocketAddr>,
}

impl Demo {
    pub async fn run(self, output: &Output) -> Result<()> {
        let Some(address) = self.listen else {
            if output.is_interactive() {
                output.note("this is the server, waiting for JSON-RPC on stdin; `mcpcli repl demo` talks to it");
            }
            return demo::serve_stdio()
                .await
                .map_err(|error| Problem::new(Code::ConnectionLost, format!("the demo server stopped: {error}")));
        };
        let listener = Listener::bind(address).await?;
        output.say(&format!("listening on http://{}/mcp", listener.address));
        signals::serve(listener.serve(demo::router())).await
    }
}
