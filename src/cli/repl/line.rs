//! The commands of the REPL.

use std::{path::PathBuf, sync::LazyLock, time::Instant};

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use super::state::State;
use crate::{
    cli::{
        actions::{Action, Call, Describe, Init, List, Prompt, Raw, Read},
        destination::Destination,
        input::parse_words,
        output::Output,
        render::{frames::Detail, visible},
        session::Session,
    },
    client::Interest,
    protocol::{LOG_LEVELS, catalogue::ListKind},
    schema::arguments::split,
    support::{
        json::{Object, array},
        problem::{Problem, Result},
        text::duration,
    },
};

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
#[command(name = "", no_binary_name = true, disable_help_flag = true, help_template = "{subcommands}{after-help}", color = clap::ColorChoice::Never)]
#[command(
    after_help = "A tool's name is a command too: get_time timezone=UTC\n`help COMMAND` shows a command's arguments."
)]
pub struct Line {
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

/// Whether a word is one of the REPL's own commands, which win over tools of the same name.
pub fn is_command(word: &str) -> bool {
    // Tab asks for each tool, and clap's own test of a name leaves out the aliases.
    static LINE: LazyLock<clap::Command> = LazyLock::new(Line::command);
    word == "help" || LINE.find_subcommand(word).is_some()
}

pub async fn run(line: &str, session: &Session, state: &State) -> Result<Step> {
    let output = &session.plan.output;
    let mut words = split(line).whole()?;
    match words.first() {
        None => return Ok(Step::Blank),
        Some(first) if !is_command(first) => words.insert(0, "call".to_owned()),
        Some(first) => {
            if session.client.cached(ListKind::Tools).is_some_and(|tools| tools.find(first).is_some()) {
                output.warn(&format!(
                    "this is the REPL's own `{first}`; the server's tool of that name is `call {first}`"
                ));
            }
        }
    }
    if let Some(flag) = words.iter().position(|word| word == "--help" || word == "-h") {
        words = if words[0] == "call" && flag > 1 {
            vec!["describe".into(), words.remove(1)]
        } else {
            vec!["help".into(), words.remove(0)]
        };
    }
    let parsed =
        Line::command().try_get_matches_from(words).and_then(|mut matches| Line::from_arg_matches_mut(&mut matches));
    match parsed {
        Ok(line) => {
            output.set_json(output.is_json() || line.json);
            line.command.run(session, state).await
        }
        Err(help) if !help.use_stderr() => tell(output, "help", help.render().to_string()),
        Err(error) => Err(crate::cli::argv::usage_problem(&error).hint("`help` lists the commands")),
    }
}

/// A small answer of the REPL's own.
fn tell(output: &Output, key: &str, text: String) -> Result<Step> {
    match output.is_json() {
        true => output.json_report(&Object::new().value(key, text)),
        false => output.report(&visible(&text)),
    }
    .map(|()| Step::Done)
}

async fn act(action: impl Action, session: &Session, state: &State) -> Result<Step> {
    state.start_noting();
    action.run(session, parse_words(action.words())?).await.map(|()| Step::Timed)
}

impl Command {
    async fn run(self, session: &Session, state: &State) -> Result<Step> {
        let output = &session.plan.output;
        match self {
            Self::Call(action) => return act(action, session, state).await,
            Self::Read(action) => return act(action, session, state).await,
            Self::Prompt(action) => return act(action, session, state).await,
            Self::Raw(action) => return act(action, session, state).await,
            Self::List(action) => _ = act(action, session, state).await?,
            Self::Describe(action) => _ = act(action, session, state).await?,
            Self::Init(action) => _ = act(action, session, state).await?,
            Self::Ping => {
                let started = Instant::now();
                state.start_noting();
                session.client.ping().await?;
                return tell(output, "ping", format!("answered in {}", duration(started.elapsed())));
            }
            Self::Watch { uris } => watch(uris, state).await?,
            Self::Log { level } => {
                session.plan.live.set_log_level(Some(&level));
                session.client.set_log_level(&level).await?;
                *state.log_level.lock() = Some(level);
            }
            Self::Frames { switch } => session.plan.live.set_detail((switch == "on").then_some(Detail::Frames)),
            Self::Last => return last(output, state),
            Self::Save { file } => {
                let result = session.last_result.borrow().clone();
                let result = result.ok_or_else(|| {
                    Problem::usage("there is no result to save yet").hint("first run call, read, prompt or raw")
                })?;
                Destination::save(output, &file, result.view())?;
            }
            Self::Reconnect => return Ok(Step::Reconnect),
            Self::Quit => return Ok(Step::Quit),
        }
        Ok(Step::Done)
    }
}

/// Adds to the subscription, and waits to hear that the server has taken it.
async fn watch(uris: Vec<String>, state: &State) -> Result<()> {
    let before = state.interest.borrow().clone();
    let mut outcomes = state.subscribed.subscribe();
    state.interest.send_replace(Some(Interest { uris: [before.clone().unwrap_or_default().uris, uris].concat() }));
    let _ = outcomes.changed().await;
    let outcome = outcomes.borrow().clone();
    outcome.inspect_err(|_| _ = state.interest.send_replace(before))
}

fn last(output: &Output, state: &State) -> Result<Step> {
    let frames = state.last_exchange();
    if frames.is_empty() {
        return Err(Problem::usage("nothing has been sent yet").hint("first run a command that goes to the server"));
    }
    if output.is_json() {
        let entries = frames.iter().flat_map(|(direction, frame)| {
            frame.messages.iter().map(|message| {
                Object::new().value("from", direction.sender()).json("message", message.json.view()).to_text()
            })
        });
        return output.json_report(&Object::new().text("last", array(entries))).map(|()| Step::Done);
    }
    let lines = frames
        .iter()
        .map(|(direction, frame)| format!("{} {}\n", direction.arrow(), String::from_utf8_lossy(&frame.bytes)));
    tell(output, "last", lines.collect())
}
