//! `tap`: runs the tap, or prints the entry that puts it in front of a server.

mod entry;
mod rows;

use std::{
    net::{IpAddr, Ipv4Addr, SocketAddr},
    path::Path,
    process::ExitStatus,
    sync::Arc,
    time::Duration,
};

use bytes::Bytes;
use clap::Args;
use url::Url;

use self::rows::Rows;
use crate::{
    cli::{
        output::{Output, write_stderr},
        recording::{BackgroundRecorder, RecordTo, WhenBehind},
        session::{Plan, Server},
        signals,
    },
    client::{
        listen::{Listener, parse_address},
        transport::{Target, http::Origin},
    },
    debug::tap::{self, Backlog, Entry, StoredLogin},
    support::{
        os,
        problem::{Problem, Result},
        text::count,
    },
};

const DEFAULT_ADDRESS: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::LOCALHOST), 8765);
const MAX_STDERR_BACKLOG_BYTES: usize = 64 << 20;
/// How long one write to stderr may take before we take it that nobody is reading.
const STDERR_STALL_TIMEOUT: Duration = Duration::from_secs(2);
const LAST_FLUSH_TIMEOUT: Duration = Duration::from_millis(500);

#[derive(Args)]
#[command(mut_args = crate::cli::flags::unused::hide("tap"))]
#[command(mut_arg("login", |flag| flag.help("For a URL: add the stored login to requests that have none")))]
pub struct Tap {
    #[command(flatten)]
    server: Server,
    /// Record into a private folder of about 512 MiB at most, where `show` looks
    #[arg(long, conflicts_with = "record")]
    save: bool,
    /// For a URL: where the host should connect [default: 127.0.0.1:8765]
    #[arg(long, value_name = "ADDRESS", value_parser = parse_address)]
    listen: Option<SocketAddr>,
    /// Print the entry to paste into the host's file, and run nothing
    #[arg(long)]
    print_config: bool,
}

impl Tap {
    pub async fn run(mut self, output: &Output) -> Result<()> {
        self.check_flags()?;
        if self.print_config {
            return self.print_entry(output);
        }
        // The plan's own recorder would block the traffic, and keep the host from its server if the file cannot be made.
        let record = self.server.flags.connect.record.take();
        let mut plan = self.server.prepare(output)?;
        plan.live.show_only_frames();
        // The tap passes the server's stderr on by itself.
        plan.live.set_shows_stderr(false);
        let background = Background::start(&mut plan, record.as_deref(), self.save).await;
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
                if self.server.flags.auth.login {
                    plan.output.warn("--login does nothing for a stdio server");
                }
                Ok(Some(tap::relay(launch, limit, &plan.trace, background.stderr.clone()).await?))
            }
            Target::Kept(_) => Err(plan.refuse_kept("tap")),
            Target::Url(url) => {
                let origin = Origin::new(url, &plan.options.http, limit)?;
                let login = self.stored_login(plan, url).await?;
                let listener = Listener::bind(self.address()).await?;
                let serve = async {
                    plan.output.say(&format!("listening on http://{}{}", listener.address, url.path()));
                    listener.serve(tap::router(origin, login, url.clone(), plan.trace.clone())).await
                };
                signals::serve(serve).await?;
                Ok(None)
            }
        }
    }

    /// The login that `--login` asks for.
    async fn stored_login(&self, plan: &Plan, url: &Url) -> Result<Option<StoredLogin>> {
        if !self.server.flags.auth.login {
            return Ok(None);
        }
        let login = StoredLogin::load(url, &plan.options).await?;
        if login.is_none() {
            plan.output.warn("--login does nothing, since other credentials are given");
        }
        Ok(login)
    }

    fn check_flags(&self) -> Result<()> {
        if self.server.flags.auth.login && !self.address().ip().is_loopback() {
            return Err(Problem::usage(format!(
                "--login would lend your login to all who can reach {}",
                self.address()
            ))
            .hint("listen on loopback, such as 127.0.0.1:8765"));
        }
        Ok(())
    }
}

/// The tap's stderr, its recording and its rows, each written by a thread of its own so that the host never waits for them.
struct Background {
    stderr: Backlog<Bytes>,
    recorder: Option<Arc<BackgroundRecorder>>,
    rows: Option<Arc<Rows>>,
}

impl Background {
    async fn start(plan: &mut Plan, record: Option<&Path>, saves: bool) -> Self {
        let output = &plan.output;
        let stderr = Backlog::start(MAX_STDERR_BACKLOG_BYTES, STDERR_STALL_TIMEOUT, print_to_stderr);
        let queue = stderr.clone();
        output.print_through(Some(Box::new(move |text| {
            let length = text.len();
            queue.push(text.into(), length);
        })));

        let is_stdio = matches!(plan.target, Target::Command(_));
        let mut background = Self { stderr, recorder: None, rows: None };
        // With -v the frames are shown instead.
        if !is_stdio && output.verbosity() == 0 && !output.is_quiet() {
            let rows = Arc::new(Rows::start(output));
            plan.trace = plan.trace.with(rows.clone());
            background.rows = Some(rows);
        }
        let to = match record {
            Some(path) => RecordTo::File(path.to_owned()),
            None if saves => RecordTo::Saved(entry::name_of(&plan.target)),
            None => {
                if is_stdio && output.verbosity() == 0 {
                    output.warn("nothing is recorded or shown; add --save, --record FILE or -v");
                }
                return background;
            }
        };
        // The stdio tap makes its events on a thread that carries no traffic.
        let when_behind = if is_stdio { WhenBehind::Wait } else { WhenBehind::Drop };
        if let Some(recorder) = BackgroundRecorder::open(output, to, when_behind).await {
            let recorder = Arc::new(recorder);
            plan.trace = plan.trace.with(recorder.clone());
            background.recorder = Some(recorder);
        }
        background
    }

    /// Writes what is left, as far as it can be written.
    async fn finish(self, output: &Output) {
        if let Some(recorder) = &self.recorder
            && !flush_unless_stopped(recorder.flush()).await
        {
            recorder.warn_unfinished();
        }
        if let Some(rows) = &self.rows {
            flush_unless_stopped(rows.finish()).await;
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
