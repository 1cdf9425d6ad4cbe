//! From SERVER and its flags to a connected client.

pub mod resolve;
pub mod retype;

use std::{cell::RefCell, sync::Arc, time::Duration};

use clap::Args;

use super::{
    argv::trailing_command,
    destination::Destination,
    flags::{AnswerFlags, AuthFlags, ConnectFlags},
    prompt::Terminal,
    recording::Recorder,
    session::resolve::{Resolved, resolve},
    signals::{interruptible, until_stopped},
};
use crate::{
    cli::{output::Output, render::live::Live},
    client::{Client, Inputs, Options, Timeouts, trace::Trace, transport::Target},
    protocol::TransportKind,
    support::{
        json::JsonBuf,
        problem::{Code, Problem, Result},
    },
};

/// A connection that takes longer than this gets a spinner.
const SPINNER_AFTER: Duration = Duration::from_millis(400);

#[derive(Args, Clone)]
pub struct Server {
    /// A URL, a command, a configured name, @name, or demo
    #[arg(value_name = "SERVER")]
    pub word: String,
    #[command(flatten)]
    pub flags: ServerFlags,
}

#[derive(Args, Clone)]
pub struct ServerFlags {
    #[command(flatten)]
    pub connect: ConnectFlags,
    #[command(flatten)]
    pub answers: AnswerFlags,
    #[command(flatten)]
    auth: AuthFlags,
    #[command(flatten)]
    end: EndOfHeadings,
}

// Keeps a command's own flags from falling under the last heading of the shared ones.
#[derive(Args, Clone)]
#[command(next_help_heading = None, next_display_order = 0)]
struct EndOfHeadings {}

/// Everything needed to connect, as often as a command likes.
#[derive(Clone)]
pub struct Plan {
    /// SERVER as it was typed.
    pub word: String,
    pub flags: ConnectFlags,
    pub target: Target,
    pub options: Options,
    pub trace: Trace,
    pub output: Output,
    pub live: Arc<Live>,
    pub terminal: Arc<Terminal>,
}

/// A connected server, as an action sees it.
pub struct Session {
    pub plan: Plan,
    pub client: Client,
    pub is_repl: bool,
    /// For the REPL's `save`.
    pub last_result: RefCell<Option<JsonBuf>>,
}

impl Server {
    pub fn prepare(&self, output: &Output) -> Result<Plan> {
        self.flags.prepare(&self.word, output)
    }
}

impl ServerFlags {
    pub fn has_credentials(&self) -> bool {
        let http = &self.connect.http;
        !http.header.is_empty()
            || http.token.as_ref().is_some_and(|token| !token.expose().is_empty())
            || http.cert.is_some()
            || self.auth.has_credentials()
    }

    pub fn prepare(&self, word: &str, output: &Output) -> Result<Plan> {
        let flags = &self.connect;
        let terminal = Arc::new(Terminal::new(output.clone()));
        let Resolved { mut target, mut headers, oauth, timeout } = resolve(output, word, flags.config.as_ref())?;
        let mut options = Options {
            auth: self.auth.resolve(terminal.clone(), oauth)?,
            http: flags.http.resolve()?,
            transport: flags.transport,
            protocol: flags.protocol,
            asks_for: None,
            timeouts: Timeouts { idle: flags.timeout.unwrap_or(timeout), total: flags.max_time },
            message_limit: flags.max_message_size,
            log_level: self.answers.log_level.clone(),
            host: Arc::new(Inputs::new(self.answers.resolve()?, terminal.clone())),
        };

        // The command line wins over the configuration, and that over a token left in the environment.
        let is_token_typed = options.http.token.is_some() && flags.http.is_token_typed();
        headers.retain(|(name, _)| {
            options.http.headers.iter().all(|(given, _)| given != name)
                && !(is_token_typed && name == http::header::AUTHORIZATION)
        });
        options.http.headers.extend(headers);
        match &mut target {
            Target::Command(launch) => {
                launch.env.extend(flags.env.clone());
                launch.cwd = flags.cwd.clone().or(launch.cwd.take());
            }
            _ if !flags.env.is_empty() || flags.cwd.is_some() => {
                output.warn("-e and --cwd apply only where a command is started")
            }
            _ => {}
        }
        let has_identity = is_token_typed
            || !flags.http.header.is_empty()
            || flags.http.cert.is_some()
            || options.auth.client_id.is_some();
        if has_identity && matches!(target, Target::Kept(_)) {
            return Err(Problem::usage(format!("{target} keeps the headers and credentials that it was opened with"))
                .hint("leave them out, or give them to `open` for a connection of its own"));
        }
        let is_command = matches!(target, Target::Command(_));
        if let Some(kind) = flags
            .transport
            .filter(|kind| (*kind == TransportKind::Stdio) != is_command && !matches!(target, Target::Kept(_)))
        {
            return Err(Problem::usage(format!(
                "{kind} cannot reach {}",
                if is_command { "a command" } else { "a URL" }
            ))
            .hint("leave --transport out"));
        }
        if is_command && !flags.http.header.is_empty() {
            output.warn("-H does nothing for a stdio server; -e KEY=VALUE gives it a variable");
        }
        let live = Arc::new(Live::new(output.clone()));
        if let Some(level) = &options.log_level {
            live.set_log_level(Some(level));
        }
        let recorder = flags.record.as_deref().map(|path| Recorder::open(output, path)).transpose()?;
        let trace = recorder
            .into_iter()
            .fold(Trace::default().with(live.clone()), |trace, recorder| trace.with(Arc::new(recorder)));
        let mut plan = Plan {
            word: word.to_owned(),
            flags: flags.clone(),
            target,
            options,
            trace,
            live,
            terminal,
            output: output.clone(),
        };
        plan.options.auth.login_command = crate::support::text::shell_line(plan.unmasked_line("login", Vec::new()));
        Ok(plan)
    }
}

impl Plan {
    pub async fn connect(&self) -> Result<Client> {
        let mut connecting = std::pin::pin!(Client::connect(self.target.clone(), self.options.clone(), &self.trace));
        let client = match tokio::time::timeout(SPINNER_AFTER, &mut connecting).await {
            Ok(client) => client,
            Err(_) => {
                if !self.terminal.has_spoken.load(std::sync::atomic::Ordering::Relaxed) {
                    self.output.status("waiting for the server", None);
                }
                connecting.await
            }
        };
        self.output.clear_status();
        client.inspect(|client| self.terminal.set_server(client.identity.name()))
    }

    /// Connects, does the work, and closes. The work prints its result before the server is waited for.
    pub async fn with_client<T>(self, work: impl AsyncFnOnce(&Session) -> Result<T>) -> Result<T> {
        let session = Session::open(self, false).await?;
        let outcome = interruptible(work(&session)).await.map_err(|problem| session.locate_stderr(problem));
        session.close().await;
        outcome
    }

    /// For a command that needs the server's own wire, which a keeper hides.
    pub fn refuse_kept(&self, command: &str) -> Problem {
        Problem::usage(format!("{command} needs a connection of its own, and {} is a kept one", self.target))
            .hint("give the server itself; `mcpcli servers` shows what it is")
    }

    /// A command line for this server, for the user to copy.
    pub fn command_line(&self, command: &str, rest: Vec<String>) -> Vec<String> {
        self.unmasked_line(command, rest).iter().map(|word| crate::support::secret::mask(word).into()).collect()
    }

    fn unmasked_line(&self, command: &str, rest: Vec<String>) -> Vec<String> {
        let start = vec!["mcpcli".to_owned(), command.to_owned()];
        match (trailing_command(&self.word), &self.target) {
            (Some(trailing), _) => [start, rest, vec!["--".to_owned()], trailing].concat(),
            (None, Target::Url(_)) if self.word.contains("://") => {
                [start, vec![self.target.to_string()], rest].concat()
            }
            (None, _) => {
                let config =
                    self.flags.config.iter().flat_map(|path| ["--config".to_owned(), path.display().to_string()]);
                [start, vec![self.word.clone()], rest, config.collect()].concat()
            }
        }
    }
}

impl Session {
    pub async fn open(plan: Plan, is_repl: bool) -> Result<Self> {
        Ok(Self {
            client: interruptible(Box::pin(plan.connect())).await?,
            plan,
            is_repl,
            last_result: RefCell::default(),
        })
    }

    /// Where a failure calls for the server's stderr, says if that is out of this command's reach.
    pub fn locate_stderr(&self, problem: Problem) -> Problem {
        let is_hidden = matches!(self.plan.target, Target::Kept(_)) && self.client.transport == TransportKind::Stdio;
        let place = "the server's stderr goes to the keeper, and `open --record FILE` saves it";
        match problem.code {
            Code::RpcInternal if is_hidden => problem.hint(place),
            Code::ToolError if is_hidden => {
                let hint = format!("{}; {place}", problem.hint);
                problem.hint(hint)
            }
            _ => problem,
        }
    }

    pub fn remember(&self, result: &JsonBuf) {
        self.last_result.replace(Some(result.clone()));
    }

    pub fn deliver(&self, destination: &Destination, result: &JsonBuf) -> Result<()> {
        self.remember(result);
        destination.deliver(&self.plan.output, result.view())
    }

    /// A second Ctrl-C does not wait for the server.
    pub async fn close(&self) {
        self.plan.output.clear_status();

        let _ = until_stopped(self.client.close()).await;
    }
}
