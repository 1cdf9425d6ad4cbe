//! `tap`: runs the tap, or prints the entry that puts it in front of a configured server.

use std::{
    net::{IpAddr, Ipv4Addr, SocketAddr},
    path::Path,
    process::ExitStatus,
    sync::Arc,
    time::Duration,
};

use bytes::Bytes;
use clap::Args;

use crate::{
    cli::{
        output::{Output, write_stderr},
        recording::{BackgroundRecorder, WhenBehind},
        render::json,
        session::{Plan, Server},
        signals,
    },
    client::{
        listen::{Listener, parse_address},
        transport::{Target, http::Origin},
    },
    debug::tap::{self, Backlog, Entry},
    hosts::config::Configured,
    support::{
        os,
        problem::{Problem, Result},
        secret::{self, mask_url},
        text::{count, shell_line},
    },
};

const DEFAULT_ADDRESS: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::LOCALHOST), 8765);
const MAX_STDERR_BACKLOG_BYTES: usize = 64 << 20;
/// How long one write to stderr may take before we take it that nobody is reading.
const STDERR_STALL_TIMEOUT: Duration = Duration::from_secs(2);
const LAST_FLUSH_TIMEOUT: Duration = Duration::from_millis(500);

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
        // The plan's own recorder would block the traffic, and keep the host from its server if the file cannot be made.
        let record = self.server.flags.connect.record.take();
        let mut plan = self.server.prepare(output)?;
        plan.live.show_only_frames();
        // The tap passes the server's stderr on by itself.
        plan.live.set_shows_stderr(false);
        let background = Background::start(&mut plan, record.as_deref()).await;
        let outcome = self.pass_traffic(&plan, &background).await;
        background.finish(output).await;
        match outcome? {
            Some(server_status) => os::exit_as(server_status),
            None => Ok(()),
        }
    }

    /// Gives the exit status of a stdio server.
    async fn pass_traffic(&self, plan: &Plan, background: &Background) -> Result<Option<ExitStatus>> {
        let limit = plan.options.message_limit;
        match &plan.target {
            Target::Command(_) if self.listen.is_some() => {
                Err(Problem::usage("--listen is for a URL; a command is tapped on stdio")
                    .hint("leave it out, and put this command line in the host's configuration"))
            }
            Target::Command(launch) => {
                Ok(Some(tap::relay(launch, limit, &plan.trace, background.stderr.clone()).await?))
            }
            Target::Kept(_) => Err(plan.refuse_kept("tap")),
            Target::Url(url) => {
                let origin = Origin::new(url, &plan.options.http, limit)?;
                let listener = Listener::bind(self.listen.unwrap_or(DEFAULT_ADDRESS)).await?;
                let serve = async {
                    plan.output.say(&format!("listening on http://{}{}", listener.address, url.path()));
                    listener.serve(tap::router(origin, url.clone(), plan.trace.clone())).await
                };
                signals::serve(serve).await?;
                Ok(None)
            }
        }
    }

    fn print_entry(&self, output: &Output) -> Result<()> {
        let name = &self.server.word;
        let configured = Configured::load(self.server.flags.connect.config.as_ref())?;
        let Some(entry) = configured.find(name)? else {
            return Err(Problem::usage("--print-config needs a configured name").hint("`mcpcli servers` lists them"));
        };
        let command = self.command_for_host();
        let listen = self.listen.unwrap_or(DEFAULT_ADDRESS);
        let prefix = [command.clone(), vec!["--".to_owned()]].concat();
        let (text, upstream) = entry.through_tap(&prefix, listen)?;
        if let Some(url) = upstream {
            let words = [command, vec!["--listen".to_owned(), listen.to_string(), mask_url(&url)]].concat();
            output.note(&format!("keep this running while the host uses the entry: {}", shell_line(words)));
        }
        output.note(&format!("put this in place of the entry at {}", entry.place()));
        if secret::is_masked(&text) {
            output.warn("secrets stand as ***: keep the entry's own, or print them with --show-secrets");
        }
        output.report_masked(&json::safe(&text))
    }

    /// `mcpcli tap --record FILE` with absolute paths, since a host has a directory and a PATH of its own.
    fn command_for_host(&self) -> Vec<String> {
        let default_name = format!("{}.jsonl", self.server.word.replace(std::path::is_separator, "-"));
        let record = self.server.flags.connect.record.as_deref().unwrap_or(Path::new(&default_name));
        let record = std::path::absolute(record).unwrap_or_default();
        let program = std::env::current_exe().unwrap_or_default();
        vec![program.display().to_string(), "tap".to_owned(), "--record".to_owned(), record.display().to_string()]
    }
}

/// The tap's stderr and its recording, each written by a thread of its own so that the host never waits for them.
struct Background {
    stderr: Backlog<Bytes>,
    recorder: Option<Arc<BackgroundRecorder>>,
}

impl Background {
    async fn start(plan: &mut Plan, record: Option<&Path>) -> Self {
        let output = &plan.output;
        let stderr = Backlog::start(MAX_STDERR_BACKLOG_BYTES, STDERR_STALL_TIMEOUT, print_to_stderr);
        let queue = stderr.clone();
        output.print_through(Some(Box::new(move |text| {
            let length = text.len();
            queue.push(text.into(), length);
        })));

        let Some(path) = record else {
            if output.verbosity() == 0 {
                output.warn("nothing is recorded or shown; add --record FILE or -v");
            }
            return Self { stderr, recorder: None };
        };
        // The stdio tap makes its events on a thread that carries no traffic.
        let when_behind = if matches!(plan.target, Target::Command(_)) { WhenBehind::Wait } else { WhenBehind::Drop };
        let recorder = Arc::new(BackgroundRecorder::open(output, path, when_behind).await);
        plan.trace = plan.trace.with(recorder.clone());
        Self { stderr, recorder: Some(recorder) }
    }

    /// Writes what is left, as far as it can be written.
    async fn finish(self, output: &Output) {
        if let Some(recorder) = &self.recorder
            && !flush_unless_stopped(recorder.flush()).await
        {
            recorder.warn_unfinished();
        }
        flush_unless_stopped(self.stderr.flush()).await;
        output.print_through(None);
    }
}

/// A host may send its signal right behind the end of input, so a flush gets a moment more after one.
async fn flush_unless_stopped(flush: impl Future<Output = bool>) -> bool {
    let mut flush = std::pin::pin!(futures_util::future::maybe_done(flush));
    if signals::until_stopped(&mut flush).await.is_err() {
        let _ = tokio::time::timeout(LAST_FLUSH_TIMEOUT, &mut flush).await;
    }
    flush.take_output().unwrap_or(false)
}

fn print_to_stderr(entry: Entry<Bytes>) {
    match entry {
        Entry::Item(bytes) => write_stderr(&bytes),
        Entry::Dropped(dropped) => {
            let warning =
                format!("\nwarning: stderr was not read, so the tap dropped {} here\n", count(dropped, "write"));
            write_stderr(warning.as_bytes());
        }
    }
}
