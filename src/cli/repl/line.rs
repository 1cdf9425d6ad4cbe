//! The commands of the REPL.

use std::{
    path::{Path, PathBuf},
    sync::LazyLock,
    time::Instant,
};

use clap::{CommandFactory, Parser, Subcommand};

use super::{state::State, subscription};
use crate::{
    cli::{
        actions::{Action, Call, Describe, Init, List, Prompt, Raw, Read},
        argv::usage_problem,
        destination::Destination,
        input::parse_words,
        output::Output,
        render::{frames::Detail, visible},
        session::Session,
    },
    protocol::{LOG_LEVELS, catalogue::ListKind},
    schema::arguments::split,
    support::{
        files,
        json::{Object, array},
        problem::{Problem, Result},
        secret::{mask, mask_json},
        text::duration,
    },
};

/// What a line turned out to be, which tells the REPL how to go on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Step {
    Blank,
    Done,
    /// It went to the server, so its time is worth showing.
    Timed,
    Reconnect,
    Quit,
}

#[derive(Parser)]
#[command(
    name = "",
    no_binary_name = true,
    disable_help_flag = true,
    color = clap::ColorChoice::Never,
    help_template = "{subcommands}{after-help}",
    after_help = "A tool's name is a command too: get_time timezone=UTC\n`help COMMAND` shows a command's arguments."
)]
struct Line {
    #[command(subcommand)]
    command: Command,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// List tools, resources, templates and prompts
    List(List),
    /// Show one tool or prompt in full
    Describe(Describe),
    /// Call a tool, even one named like a command
    Call(Call),
    /// Read a resource; arguments fill a URI template
    Read(Read),
    /// Get a prompt
    Prompt(Prompt),
    /// Follow the updates of resources
    Watch { uris: Vec<String> },
    /// Send any method, or exact bytes
    Raw(Raw),
    /// Show the server's identity and capabilities
    Init(Init),
    /// Time a round trip
    Ping,
    /// Show the server's log from this level up
    Log {
        #[arg(value_parser = LOG_LEVELS)]
        level: String,
    },
    /// Show every frame, or stop
    Frames {
        #[arg(value_parser = ["on", "off"])]
        switch: String,
    },
    /// Show the last exchange, raw
    Last,
    /// Save the last result; as JSON if the name ends in .json
    Save { file: PathBuf },
    /// Start the server or connection again, and say what changed
    Reconnect,
    /// Leave; so does Ctrl-D
    #[command(alias = "exit")]
    Quit,
}

/// Built once, since Tab tests the name of each tool.
static COMMANDS: LazyLock<clap::Command> = LazyLock::new(Line::command);

/// Whether a word is one of the REPL's own commands, which win over tools of the same name.
pub fn is_command(word: &str) -> bool {
    word == "help" || COMMANDS.find_subcommand(word).is_some()
}

pub fn command_names() -> Vec<String> {
    COMMANDS.get_subcommands().map(clap::Command::get_name).chain(["help"]).map(String::from).collect()
}

/// Whether a script would lose nothing by ending before this line.
pub fn is_blank_or_quit(line: &str) -> bool {
    split(line).words.first().is_none_or(|first| ["quit", "exit"].contains(&&*first.text))
}

pub async fn run(line: &str, session: &Session, state: &State) -> Result<Step> {
    let output = &session.plan.output;
    let mut words = split(line).whole()?;
    let Some(first) = words.first() else { return Ok(Step::Blank) };
    if !is_command(first) {
        words.insert(0, "call".to_owned());
    } else if session.client.cached(ListKind::Tools).is_some_and(|tools| tools.find(first).is_some()) {
        output.warn(&format!("this is the REPL's own `{first}`; the server's tool of that name is `call {first}`"));
    }
    match Line::try_parse_from(with_help_as_command(words)) {
        Ok(line) => {
            output.set_json(output.is_json() || line.json);
            line.command.run(session, state).await
        }
        Err(help) if !help.use_stderr() => {
            print_text(output, "help", &help.render().to_string())?;
            Ok(Step::Done)
        }
        Err(error) => Err(usage_problem(&error).hint("`help` lists the commands")),
    }
}

/// Turns `TOOL --help` into `describe TOOL`, and `COMMAND --help` into `help COMMAND`.
fn with_help_as_command(mut words: Vec<String>) -> Vec<String> {
    let Some(position) = words.iter().position(|word| word == "--help" || word == "-h") else { return words };
    if words[0] == "call" && position > 1 {
        vec!["describe".into(), words.remove(1)]
    } else {
        vec!["help".into(), words.remove(0)]
    }
}

/// Prints a result of the REPL's own. Under `--json` it is an object with this one key.
fn print_text(output: &Output, key: &str, text: &str) -> Result<()> {
    if output.is_json() { output.json_report(&Object::new().value(key, text)) } else { output.report(&visible(text)) }
}

impl Command {
    async fn run(self, session: &Session, state: &State) -> Result<Step> {
        // `save` must not replace a file that the command before it has read or written.
        if !matches!(self, Self::Save { .. }) {
            files::start_command();
        }
        let step = match self {
            Self::Call(_) | Self::Read(_) | Self::Prompt(_) | Self::Raw(_) => Step::Timed,
            _ => Step::Done,
        };
        match self {
            Self::Call(action) => run_action(action, session, state).await?,
            Self::Read(action) => run_action(action, session, state).await?,
            Self::Prompt(action) => run_action(action, session, state).await?,
            Self::Raw(action) => run_action(action, session, state).await?,
            Self::List(action) => run_action(action, session, state).await?,
            Self::Describe(action) => run_action(action, session, state).await?,
            Self::Init(action) => run_action(action, session, state).await?,
            Self::Ping => ping(session, state).await?,
            Self::Watch { uris } => subscription::add(uris, state).await?,
            Self::Log { level } => set_log_level(level, session, state).await?,
            Self::Frames { switch } => {
                session.plan.live.set_detail(if switch == "on" { Some(Detail::Frames) } else { None })
            }
            Self::Last => print_last(&session.plan.output, state)?,
            Self::Save { file } => save(&file, session)?,
            Self::Reconnect => return Ok(Step::Reconnect),
            Self::Quit => return Ok(Step::Quit),
        }
        Ok(step)
    }
}

async fn run_action(action: impl Action, session: &Session, state: &State) -> Result<()> {
    state.start_capturing();
    action.run(session, parse_words(action.words())?).await
}

async fn ping(session: &Session, state: &State) -> Result<()> {
    let started = Instant::now();
    state.start_capturing();
    session.client.ping().await?;
    print_text(&session.plan.output, "ping", &format!("answered in {}", duration(started.elapsed())))
}

async fn set_log_level(level: String, session: &Session, state: &State) -> Result<()> {
    session.plan.live.set_log_level(Some(&level));
    session.client.set_log_level(&level).await?;
    *state.log_level.lock() = Some(level);
    Ok(())
}

fn save(file: &Path, session: &Session) -> Result<()> {
    let Some(result) = session.last_result.borrow().clone() else {
        return Err(Problem::usage("there is no result to save yet").hint("first run call, read, prompt or raw"));
    };
    Destination::save(&session.plan.output, file, result.view())
}

fn print_last(output: &Output, state: &State) -> Result<()> {
    let frames = state.captured_frames();
    if frames.is_empty() {
        return Err(Problem::usage("nothing has been sent yet").hint("first run a command that goes to the server"));
    }
    if !output.is_json() {
        let mut lines = String::new();
        for (direction, frame) in &frames {
            let text = String::from_utf8_lossy(&frame.bytes);
            let masked = if frame.messages.is_empty() { mask(&text) } else { mask_json(&text) };
            lines += &format!("{} {masked}\n", direction.arrow());
        }
        return output.report_masked(&visible(&lines));
    }
    let mut entries = Vec::new();
    for (direction, frame) in &frames {
        for message in &frame.messages {
            entries
                .push(Object::new().value("from", direction.sender()).json("message", message.json.view()).to_text());
        }
    }
    output.json_report(&Object::new().text("last", array(entries)))
}
