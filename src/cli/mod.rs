//! The command line: its definition, dispatch and exit codes.

pub mod actions;
mod argv;
mod commands;
mod destination;
mod filter;
mod flags;
mod help;
pub mod input;
mod man;
mod output;
mod prompt;
mod recording;
pub mod render;
mod repl;
mod reports;
mod row_limit;
mod saved;
mod session;
mod signals;
mod sources;
mod viewer;

use std::{ffi::OsString, io};

use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand, error::ErrorKind};
use futures_util::future::LocalBoxFuture;
use tokio::runtime::Runtime;

use self::{
    actions::{Action, Browse, Call, Describe, Init, List, Lists, Prompt, Raw, Read},
    commands::{
        ask, bench, check, completions, demo, diff, doctor, fuzz, kept, login, open, replay, servers, show, tap, test,
        watch,
    },
    flags::OutputFlags,
    output::{Output, Settings},
    session::Server,
};
use crate::support::{
    jq, os,
    problem::{Code, Problem, Result, Status},
    secret,
    shutdown::ExitGuard,
};

const PROGRAM: &str = "mcpcli";

/// A command-line client and protocol debugger for the Model Context Protocol
#[derive(Parser)]
#[command(
    name = PROGRAM,
    bin_name = PROGRAM,
    version,
    arg_required_else_help = true,
    disable_help_subcommand = false,
    max_term_width = 110
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    output: OutputFlags,
    #[arg(skip)]
    warnings: Vec<String>,
}

// An action that the REPL has too, with the server to run it on.
#[derive(Args)]
struct On<A: Args> {
    #[command(flatten)]
    server: Server,
    #[command(flatten)]
    action: A,
}

// Only the chosen command's flags are built, which keeps start-up short.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Connect, and show the server's identity, revision and capabilities
    #[command(after_help = help::INIT)]
    Init(On<Init>),
    /// List tools, resources, templates and prompts
    #[command(after_help = help::LIST)]
    List(On<List>),
    /// Show one tool, prompt or template in full, with a command to copy
    #[command(after_help = help::DESCRIBE)]
    Describe(On<Describe>),
    /// Validate the arguments, call a tool, and show its result
    #[command(after_help = help::CALL)]
    Call(On<Call>),
    /// Read a resource; arguments fill a URI template
    #[command(after_help = help::READ)]
    Read(On<Read>),
    /// Get a prompt
    #[command(after_help = help::PROMPT)]
    Prompt(On<Prompt>),
    /// Follow list changes, resource updates and logs
    #[command(after_help = help::WATCH)]
    Watch(watch::Watch),
    /// Work with a server on one connection, by hand or by script
    #[command(after_help = help::REPL)]
    Repl(repl::Repl),
    /// Send any method, or exact bytes
    #[command(after_help = help::RAW)]
    Raw(On<Raw>),
    /// Find why a connection fails, and print the command that works
    #[command(after_help = help::DOCTOR)]
    Doctor(doctor::Doctor),
    /// List the servers that your hosts have configured
    #[command(after_help = help::SERVERS)]
    Servers(servers::Servers),
    /// Print a completion script for a shell
    #[command(after_help = help::COMPLETIONS)]
    Completions(completions::Completions),
    /// Log in to a server with OAuth
    #[command(after_help = help::LOGIN)]
    Login(login::Login),
    /// Revoke and forget a login
    #[command(after_help = help::LOGOUT)]
    Logout(login::Logout),
    /// Test conformance to the specification, and portability to hosts
    #[command(after_help = help::CHECK)]
    Check(check::Check),
    /// Run your own tests of a server's tools
    #[command(after_help = help::TEST)]
    Test(test::Test),
    /// Call the tools with odd input, to find the bugs in their handlers
    #[command(after_help = help::FUZZ)]
    Fuzz(fuzz::Fuzz),
    /// Sit between a real host and its server, and record
    #[command(after_help = help::TAP)]
    Tap(tap::Tap),
    /// Read a recording as a timeline
    #[command(after_help = help::SHOW)]
    Show(show::Show),
    /// Serve a recording as a mock server
    #[command(after_help = help::REPLAY)]
    Replay(replay::Replay),
    /// Find the changes between two catalogues that break callers
    #[command(after_help = help::DIFF)]
    Diff(diff::Diff),
    /// See which tools a model picks for a question
    #[command(after_help = help::ASK)]
    Ask(ask::Ask),
    /// Measure the latency and throughput of a call
    #[command(after_help = help::BENCH)]
    Bench(bench::Bench),
    /// Keep a connection running, for later commands to use as @NAME
    #[command(after_help = help::OPEN)]
    Open(open::Open),
    /// Show what the server of a kept connection has logged
    #[command(after_help = help::LOGS)]
    Logs(kept::Logs),
    /// Start the server of a kept connection again
    #[command(after_help = help::RESTART)]
    Restart(kept::Restart),
    /// End a kept connection
    #[command(after_help = help::CLOSE)]
    Close(open::Close),
    /// Run the built-in server
    #[command(after_help = help::DEMO)]
    Demo(demo::Demo),
}

impl Command {
    /// Boxed, so that a command's stack frame and code are not those of all the commands together.
    fn run(self, output: &Output) -> LocalBoxFuture<'_, Result<()>> {
        match self {
            Self::Init(on) => Box::pin(on.run(output)),
            Self::List(on) => Box::pin(on.browse(output)),
            Self::Describe(on) => Box::pin(on.browse(output)),
            Self::Call(on) => Box::pin(on.run(output)),
            Self::Read(on) => Box::pin(on.run(output)),
            Self::Prompt(on) => Box::pin(on.run(output)),
            Self::Raw(on) => Box::pin(on.run(output)),
            Self::Doctor(command) => Box::pin(command.run(output)),
            Self::Watch(command) => Box::pin(command.run(output)),
            Self::Repl(command) => Box::pin(command.run(output)),
            Self::Servers(command) => Box::pin(command.run(output)),
            Self::Completions(command) => Box::pin(async { command.run(Cli::command(), output) }),
            Self::Login(command) => Box::pin(command.run(output)),
            Self::Logout(command) => Box::pin(command.run(output)),
            Self::Check(command) => Box::pin(command.run(output)),
            Self::Test(command) => Box::pin(command.run(output)),
            Self::Fuzz(command) => Box::pin(command.run(output)),
            Self::Tap(command) => Box::pin(command.run(output)),
            Self::Show(command) => Box::pin(command.run(output)),
            Self::Replay(command) => Box::pin(command.run(output)),
            Self::Diff(command) => Box::pin(command.run(output)),
            Self::Ask(command) => Box::pin(command.run(output)),
            Self::Bench(command) => Box::pin(command.run(output)),
            Self::Open(command) => Box::pin(command.run(output)),
            Self::Logs(command) => Box::pin(command.run(output)),
            Self::Restart(command) => Box::pin(command.run(output)),
            Self::Close(command) => Box::pin(command.run(output)),
            Self::Demo(demo) => Box::pin(demo.run(output)),
        }
    }
}

impl<A: Args + Action> On<A> {
    async fn run(self, output: &Output) -> Result<()> {
        let words = input::parse_words(self.action.words()).map_err(with_advice)?;
        let mut plan = self.server.prepare(output)?;
        self.action.adjust(&mut plan)?;
        plan.with_client(async |session| self.action.run(session, words).await).await
    }
}

impl<A: Args + Action + Browse> On<A> {
    /// SERVER may be a saved list too.
    async fn browse(self, output: &Output) -> Result<()> {
        let Server { word, flags } = &self.server;
        if saved::is_catalogue(word, flags.connect.config.as_ref()) {
            return self.action.browse(&Lists::saved_in(word, output)?).await;
        }
        self.run(output).await
    }
}

/// An ARG that cannot be parsed is often the rest of a server's command that was not quoted.
fn with_advice(problem: Problem) -> Problem {
    match argv::advice(&as_text(&open::command_line()), None) {
        Some(advice) => problem.hint(advice),
        None => problem,
    }
}

fn as_text(words: &[OsString]) -> Vec<String> {
    words.iter().map(|word| word.to_string_lossy().into_owned()).collect()
}

/// The definition with no command but this one. Clap would copy the global flags into each, which slows every start.
fn with_one_command(name: &OsString) -> Option<clap::Command> {
    let command = Cli::command().find_subcommand(name)?.clone();
    Some(OutputFlags::augment_args(clap::Command::new(PROGRAM).bin_name(PROGRAM).subcommand(command)))
}

fn parse(words: Vec<OsString>) -> Result<Cli, clap::Error> {
    let words = argv::arrange(words, Cli::command)?;
    let named = words.get(1).and_then(with_one_command);
    let mut command = named.unwrap_or_else(|| help::with_overview(Cli::command()));
    let mut matches = match command.try_get_matches_from_mut(&words) {
        Err(help) if help.kind() == ErrorKind::DisplayHelp => return answer_help(words, help),
        parsed => parsed?,
    };
    let warnings = flags::unused::warnings(&command, &matches);
    Ok(Cli { warnings, ..Cli::from_arg_matches_mut(&mut matches)? })
}

/// A command's help, as clap's error. If the words name a tool or prompt, it is the `describe` of that instead.
fn answer_help(words: Vec<OsString>, overview: clap::Error) -> Result<Cli, clap::Error> {
    if let Some(describe) = as_describe(&words) {
        return Ok(describe);
    }
    let mut built = Cli::command();
    built.build();
    let before_flag = words.iter().skip(1).take_while(|word| !is_help_flag(word));
    let command = before_flag.filter(|word| *word != "help").find_map(|word| built.find_subcommand(word));
    let Some(command) = command else { return Err(overview) };
    let text = help::layout::text(command, words.iter().any(|word| word == "-h"));
    let with_text = Cli::command().mut_subcommand(command.get_name(), |command| command.override_help(text));
    Err(with_text.try_get_matches_from(words).err().unwrap_or(overview))
}

fn is_help_flag(word: &OsString) -> bool {
    word == "--help" || word == "-h"
}

fn as_describe(words: &[OsString]) -> Option<Cli> {
    let cli = Cli::try_parse_from(words.iter().filter(|word| !is_help_flag(word))).ok()?;
    let (server, name) = match cli.command {
        Command::Call(on) => (on.server, on.action.tool),
        Command::Prompt(on) => (on.server, on.action.name),
        _ => return None,
    };
    let matches =
        Describe::augment_args(clap::Command::new("describe")).try_get_matches_from(["", "--", &name]).ok()?;
    let action = Describe::from_arg_matches(&matches).ok()?;
    Some(Cli { command: Command::Describe(On { server, action }), ..cli })
}

/// Help goes to stdout. A mistake goes to stderr, masked, and last in JSON if that was asked for.
fn report_usage(error: &clap::Error, words: &[String]) -> Status {
    if !error.use_stderr() {
        let _ = error.print();
        return Status::Success;
    }
    secret::learn_words(words);
    let mut text = error.render().to_string();
    if let Some(advice) = argv::advice(words, argv::unknown_flag(error).as_deref()) {
        text = text.replacen("\n\n", &format!("\n\n  tip: {advice}\n\n"), 1);
    }
    let output = Output::new(Settings::default());
    output.say(&render::visible(text.trim_end()));
    let asks_for_json = words.iter().take_while(|word| *word != "--").any(|word| word == "--json");
    if asks_for_json {
        output.json_problem(&argv::usage_problem(error));
    }
    Status::Usage
}

fn run(cli: Cli, output: &Output, runtime: io::Result<Runtime>) -> Result<()> {
    if cli.output.show_secrets {
        secret::show();
    }
    for warning in &cli.warnings {
        output.warn(warning);
    }
    let runtime = runtime.map_err(|error| {
        Problem::new(Code::CannotStart, format!("cannot start: {error}")).hint("check the limit on open files")
    })?;
    let reporter = output.clone();
    signals::report_with(move |problem| reporter.problem(problem));
    let outcome = runtime.block_on(cli.command.run(output));
    runtime.block_on(ExitGuard::all_released());
    // A thread that still waits for stdin must not hold up the exit.
    runtime.shutdown_background();
    os::restore_terminal();
    os::end_strays();
    outcome
}

/// Runs the command line, and gives the exit code.
pub fn main() -> u8 {
    let words = open::command_line();
    if words.get(1).is_some_and(|word| word == jq::worker::ARGUMENT) {
        return jq::worker::main();
    }
    if let [_, first, folder] = &words[..]
        && first == man::ARGUMENT
    {
        return man::write(Cli::command(), folder.as_ref()) as u8;
    }
    // One thread starts faster than several, and a client mostly waits.
    main_with(words, || tokio::runtime::Builder::new_current_thread().enable_all().build())
}

/// [`main`] with other words, the program's name first, and on another runtime. Tests give one whose clock is paused.
pub fn main_with(words: Vec<OsString>, runtime: impl FnOnce() -> io::Result<Runtime>) -> u8 {
    let cli = match parse(words.clone()) {
        Ok(cli) => cli,
        Err(error) => return report_usage(&error, &as_text(&words)) as u8,
    };
    let output = cli.output.output();
    let status = match run(cli, &output, runtime()) {
        Ok(()) => Status::Success,
        Err(problem) => {
            output.problem(&problem);
            problem.status()
        }
    };
    output.clear_status();
    status as u8
}
