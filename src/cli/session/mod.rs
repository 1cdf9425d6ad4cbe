//! From SERVER and its flags to a connected client.

pub mod resolve;
pub mod retype;

use std::{
    cell::RefCell,
    path::Path,
    sync::{Arc, atomic::Ordering},
    time::Duration,
};

use clap::Args;

use super::{
    argv::trailing_command,
    destination::Destination,
    filter,
    flags::{AnswerFlags, AuthFlags, ConnectFlags, OfferFlags},
    prompt::Terminal,
    recording::Recorder,
    session::resolve::{Resolved, resolve},
    signals::{interruptible, until_stopped},
};
use crate::{
    cli::{output::Output, render::live::Live},
    client::{
        Answers, Client, Inputs, Options, Timeouts,
        trace::Trace,
        transport::{HeaderEdits, Launch, Target},
    },
    protocol::TransportKind,
    support::{
        files,
        json::JsonBuf,
        os,
        problem::{Problem, Result},
        secret::mask_words,
    },
    verify::test::scope::Scope,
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
    offer: OfferFlags,
    #[command(flatten)]
    pub auth: AuthFlags,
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
    /// Those of the headers in `options` that come from the entry of a configured name.
    pub configured_headers: HeaderEdits,
    /// The word is a name in a host's configuration.
    pub is_configured: bool,
    /// The entry's wait for a reply once the server has started, if that is shorter than the one in `options`.
    pub reply_timeout: Option<Duration>,
    pub target: Target,
    pub options: Options,
    /// What the handler in `options` answers with.
    pub answers: Answers,
    pub trace: Trace,
    pub output: Output,
    pub live: Arc<Live>,
    pub terminal: Arc<Terminal>,
}

/// Where a session's commands come from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// The command line, which has one.
    Command,
    /// The lines of the REPL, of a script or of a test.
    Repl,
}

/// A connected server, as an action sees it.
pub struct Session {
    pub plan: Plan,
    pub client: Client,
    mode: Mode,
    /// For the REPL's `save`.
    pub last_result: RefCell<Option<JsonBuf>>,
    /// The values for expressions.
    pub scope: Scope,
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

    /// Resolves SERVER and the flags. Nothing is started or sent yet.
    pub fn prepare(&self, word: &str, output: &Output) -> Result<Plan> {
        let flags = &self.connect;
        let terminal = Arc::new(Terminal::new(output.clone()));
        let Resolved { mut target, headers, oauth, timeout, reply_timeout, is_configured } =
            resolve(output, word, flags.config.as_ref())?;
        let answers = self.answers.resolve()?;
        let mut options = Options {
            auth: self.auth.resolve(terminal.clone(), oauth)?,
            http: flags.http.resolve()?,
            transport: flags.transport,
            protocol: flags.protocol,
            asks_for: None,
            offer: self.offer.resolve(),
            timeouts: Timeouts { idle: flags.timeout.unwrap_or(timeout), total: flags.max_time },
            message_limit: flags.max_message_size,
            log_level: self.answers.log_level.clone(),
            handler: Arc::new(Inputs::new(answers.clone(), terminal.clone())),
        };
        let configured_headers = self.without_overridden(headers, &options);
        options.http.headers.extend(configured_headers.clone());
        if let Target::Command(launch) = &mut target {
            launch.env.extend(flags.env.clone());
            launch.cwd = flags.cwd.clone().or(launch.cwd.take());
            protect_files_of(launch)?;
        }
        self.check_against(&target, &options, output)?;

        let live = Arc::new(Live::new(output.clone()));
        if let Some(level) = &options.log_level {
            live.set_log_level(Some(level));
        }
        let mut trace = Trace::default().with(live.clone());
        if let Some(path) = &flags.record {
            trace = trace.with(Arc::new(Recorder::open(output, path)?));
        }
        let mut plan = Plan {
            word: word.to_owned(),
            flags: flags.clone(),
            configured_headers,
            is_configured,
            reply_timeout: if flags.timeout.is_none() { reply_timeout } else { None },
            target,
            options,
            answers,
            trace,
            live,
            terminal,
            output: output.clone(),
        };
        plan.options.auth.login_command = os::command_line(plan.unmasked_line("login", Vec::new()));
        Ok(plan)
    }

    fn has_typed_token(&self, options: &Options) -> bool {
        options.http.token.is_some() && self.connect.http.is_token_typed()
    }

    /// The command line wins over the configuration, and that over a token left in the environment.
    fn without_overridden(&self, mut configured: HeaderEdits, options: &Options) -> HeaderEdits {
        configured.retain(|(name, _)| options.http.headers.iter().all(|(given, _)| given != name));
        if self.has_typed_token(options) {
            configured.retain(|(name, _)| name != http::header::AUTHORIZATION);
        }
        configured
    }

    /// Refuses the flags that contradict this kind of target, and warns of those that do nothing for it.
    fn check_against(&self, target: &Target, options: &Options, output: &Output) -> Result<()> {
        let flags = &self.connect;
        let is_command = matches!(target, Target::Command(_));
        if !is_command && (!flags.env.is_empty() || flags.cwd.is_some()) {
            output.warn("-e and --cwd apply only where a command is started");
        }
        if output.shows_stderr() && matches!(target, Target::Url(_)) {
            output
                .warn("--stderr shows nothing of a server that is reached by URL; --log-level debug asks for its log");
        }
        let has_headers = !flags.http.header.is_empty();
        if matches!(target, Target::Kept(_)) {
            let has_credentials =
                self.has_typed_token(options) || flags.http.cert.is_some() || options.auth.client_id.is_some();
            if has_headers || has_credentials {
                return Err(Problem::usage(format!(
                    "{target} keeps the headers and credentials that it was opened with"
                ))
                .hint("leave them out, or give them to `open` for a connection of its own"));
            }
            return Ok(());
        }
        if let Some(kind) = flags.transport
            && (kind == TransportKind::Stdio) != is_command
        {
            let what = if is_command { "a command" } else { "a URL" };
            return Err(Problem::usage(format!("{kind} cannot reach {what}")).hint("leave --transport out"));
        }
        if is_command && has_headers {
            output.warn("-H does nothing for a stdio server; -e KEY=VALUE gives it a variable");
        }
        Ok(())
    }
}

/// Keeps this command's outputs from replacing the server's script, or another file that its command names.
fn protect_files_of(launch: &Launch) -> Result<()> {
    let cwd = launch.cwd.as_deref().unwrap_or(Path::new(""));
    for word in &launch.words {
        let path = cwd.join(word);
        if path.is_file() {
            files::protect(&path)?;
        }
    }
    Ok(())
}

impl Plan {
    pub async fn connect(&self) -> Result<Client> {
        let mut connecting = std::pin::pin!(Client::connect(self.target.clone(), self.options.clone(), &self.trace));
        let outcome = match tokio::time::timeout(SPINNER_AFTER, &mut connecting).await {
            Ok(outcome) => outcome,
            Err(_) => {
                if !self.terminal.is_logging_in.load(Ordering::Relaxed) {
                    self.output.status("waiting for the server", None);
                }
                connecting.await
            }
        };
        self.output.clear_status();
        let mut client = outcome?;
        if let Some(timeout) = self.reply_timeout {
            client.options.timeouts.idle = timeout;
        }
        self.terminal.set_server(client.identity.name());
        Ok(client)
    }

    /// Connects, does the work, and closes. The work prints its result before the server is waited for.
    pub async fn with_client<T>(self, work: impl AsyncFnOnce(&Session) -> Result<T>) -> Result<T> {
        let session = Session::open(self, Mode::Command).await?;
        let outcome = interruptible(work(&session)).await;
        session.close().await;
        outcome
    }

    /// For a command that needs the server's own wire, which the daemon hides.
    pub fn refuse_kept(&self, command: &str) -> Problem {
        Problem::usage(format!("{command} needs a connection of its own, and {} is a kept one", self.target))
            .hint("give the server itself; `mcpcli servers` shows what it is")
    }

    /// A command line for this server, for the user to copy.
    pub fn command_line(&self, command: &str, rest: Vec<String>) -> Vec<String> {
        mask_words(&self.unmasked_line(command, rest))
    }

    fn unmasked_line(&self, command: &str, rest: Vec<String>) -> Vec<String> {
        let start = vec!["mcpcli".to_owned(), command.to_owned()];
        if let Some(server_command) = trailing_command(&self.word) {
            return [start, rest, vec!["--".to_owned()], server_command].concat();
        }
        if matches!(self.target, Target::Url(_)) && self.word.contains("://") {
            return [start, vec![self.target.to_string()], rest].concat();
        }
        let mut words = [start, vec![self.word.clone()], rest].concat();
        if let Some(path) = &self.flags.config {
            words.extend(["--config".to_owned(), path.display().to_string()]);
        }
        words
    }
}

impl Session {
    pub async fn open(plan: Plan, mode: Mode) -> Result<Self> {
        let client = interruptible(Box::pin(plan.connect())).await?;
        Ok(Self::new(plan, client, mode))
    }

    pub fn new(plan: Plan, client: Client, mode: Mode) -> Self {
        let scope = Scope::new(plan.options.timeouts.idle);
        Self { client, plan, mode, last_result: RefCell::default(), scope }
    }

    pub fn is_repl(&self) -> bool {
        self.mode == Mode::Repl
    }

    /// Keeps a result for expressions, and for the REPL's `save`.
    pub fn remember(&self, result: &JsonBuf) {
        self.last_result.replace(Some(result.clone()));
        self.scope.set_last(Some(result.clone()));
    }

    /// Keeps a list or a description for the expressions of later lines. Only a script pays for its JSON.
    pub fn remember_data(&self, json: impl FnOnce() -> String) {
        if self.is_repl() {
            self.scope.set_last(JsonBuf::parse(json()).ok());
        }
    }

    /// Prints or saves a result.
    pub async fn deliver(&self, destination: &Destination, result: &JsonBuf) -> Result<()> {
        self.remember(result);
        match &destination.filter.jq {
            // An error has another shape than the expression was written for, and is shown whole.
            Some(expression) if !result.view().flag("isError") => filter::print(self, expression).await,
            _ => destination.deliver(&self.plan.output, result.view()),
        }
    }

    /// A second Ctrl-C does not wait for the server.
    pub async fn close(&self) {
        self.plan.output.clear_status();
        let _ = until_stopped(self.client.close()).await;
    }
}
