//! `tap`: runs the tap, or prints the entry that puts it in front of a configured server.

use std::{
    net::{IpAddr, Ipv4Addr, SocketAddr},
    path::Path,
};

use clap::Args;

use crate::{
    cli::{output::Output, render::json, session::Server, signals},
    client::{
        listen::{Listener, parse_address},
        transport::{Target, http::Origin},
    },
    debug::tap,
    hosts::config::Configured,
    support::{
        os,
        problem::{Problem, Result},
        secret::{self, MASK, mask_url},
        text::shell_line,
    },
};

const DEFAULT_ADDRESS: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::LOCALHOST), 8765);

#[derive(Args)]
#[command(mut_args = crate::cli::flags::unused::hide("tap"))]
pub struct Tap {
    #[command(flatten)]
    server: Server,
    /// For a URL: where the host should connect [default: 127.0.0.1:8765]
    #[arg(long, value_name = "ADDRESS", value_parser = parse_address)]
    listen: Option<SocketAddr>,
    /// For a configured name: print the entry to paste into the host's file, and run nothing
    #[arg(long)]
    print_config: bool,
}

impl Tap {
    pub async fn run(mut self, output: &Output) -> Result<()> {
        if self.print_config {
            return self.print_entry(output);
        }
        // The host must get its server even when the recording cannot be made.
        let record = self.server.flags.connect.record.take();
        let mut plan = self.server.prepare(output)?;
        match record.as_deref().map(|path| crate::cli::recording::Recorder::open(output, path)) {
            Some(Ok(recorder)) => plan.trace = plan.trace.with(std::sync::Arc::new(recorder)),
            Some(Err(problem)) => output.warn(&format!("{problem}; the traffic passes unrecorded")),
            None if output.verbosity() == 0 => output.warn("nothing is recorded or shown; add --record FILE or -v"),
            None => {}
        }
        plan.live.show_only_frames();
        match &plan.target {
            Target::Command(_) if self.listen.is_some() => {
                Err(Problem::usage("--listen is for a URL; a command is tapped on stdio")
                    .hint("leave it out, and put this command line in the host's configuration"))
            }
            Target::Command(launch) => os::exit_as(tap::relay(launch, plan.options.message_limit, &plan.trace).await?),
            Target::Kept(_) => Err(plan.refuse_kept("tap")),
            Target::Url(url) => {
                let origin = Origin::new(url, &plan.options.http, plan.options.message_limit)?;
                let listener = Listener::bind(self.listen.unwrap_or(DEFAULT_ADDRESS)).await?;
                output.say(&format!("listening on http://{}{}", listener.address, url.path()));
                signals::serve(listener.serve(tap::router(origin, url.clone(), plan.trace.clone()))).await
            }
        }
    }

    fn print_entry(&self, output: &Output) -> Result<()> {
        let (name, flags) = (&self.server.word, &self.server.flags.connect);
        let configured = Configured::load(flags.config.as_ref())?;
        let entry = configured.find(name)?.ok_or_else(|| {
            Problem::usage("--print-config needs a configured name").hint("`mcpcli servers` lists them")
        })?;
        // A host starts its servers in a directory and with a PATH of its own.
        let default = format!("{}.jsonl", name.replace(std::path::is_separator, "-"));
        let record = flags.record.as_deref().unwrap_or(Path::new(&default));
        let [this, record] = [std::env::current_exe(), std::path::absolute(record)]
            .map(|path| path.unwrap_or_default().to_string_lossy().into_owned());
        let prefix = [this, "tap".into(), "--record".into(), record, "--".into()];
        let listen = self.listen.unwrap_or(DEFAULT_ADDRESS);
        let (text, upstream) = entry.through_tap(&prefix, listen)?;
        if let Some(url) = upstream {
            let words = [&prefix[..4], &["--listen".into(), listen.to_string(), mask_url(&url)]].concat();
            output.note(&format!("keep this running while the host uses the entry: {}", shell_line(words)));
        }
        output.note(&format!("put this in place of the entry at {}", entry.place()));
        if secret::mask(&text).contains(MASK) {
            output.warn("secrets stand as ***: keep the entry's own, or print them with --show-secrets");
        }
        output.report(&json::safe(&text))
    }
}
