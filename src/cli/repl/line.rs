//! The commands of the REPL, and the reading of a line.

use std::{
    path::{Path, PathBuf},
    sync::LazyLock,
    time::Duration,
};

use clap::{ArgAction, Args, CommandFactory, FromArgMatches, Parser, Subcommand};
use parking_lot::Mutex;

use crate::{
    cli::{
        actions::{Action, Call, Describe, Init, List, Prompt, Raw, Read},
        argv::usage_problem,
        destination::Destination,
        flags::values::{parse_duration, parse_pair},
    },
    client::Answers,
    protocol::LOG_LEVELS,
    schema::arguments::split,
    support::{
        problem::{Problem, Result},
        text::shell_line,
    },
    verify::test::{
        assertion::Assertion,
        statement::{CommandWords, ComputedArgument, EXPECT, Statement},
    },
};

const AFTER_HELP: &str = "\
A tool's name is a command too: get_time timezone=UTC
`help COMMAND` and `help TOOL` show the arguments. TOOL --guided asks for them.

  NAME = COMMAND         Keep its value, for arguments such as id:=$NAME.id
  expect CONDITION       Fail unless this jq condition holds for the last value
  expect error [\"TEXT\"]  Fail unless the server refused the last command
  expect handled         Fail if the last call crashed, hung or the like; a refusal is fine
  expect snapshot [EXPR] In a test, compare the last value with its snapshot";

/// A statement whose command has been understood.
pub enum Line {
    Command(Box<Invocation>),
    Expect(Assertion),
    /// The text that `help` or `--help` has asked for.
    Help(String),
}

/// A command with all that its line says about it.
pub struct Invocation {
    pub variable: Option<String>,
    /// As they were written, without the variable.
    pub words: Vec<String>,
    pub command: Command,
    pub flags: LineFlags,
}

#[derive(Parser)]
#[command(
    name = "",
    no_binary_name = true,
    disable_help_flag = true,
    color = clap::ColorChoice::Never,
    help_template = "{subcommands}{after-help}",
    after_help = AFTER_HELP
)]
struct Grammar {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    flags: LineFlags,
}

#[derive(Args)]
#[command(next_help_heading = "For this line")]
pub struct LineFlags {
    /// Print JSON
    #[arg(long, global = true)]
    pub json: bool,
    /// Show every frame; -vv cuts nothing, and adds HTTP heads and raw SSE lines
    #[arg(short, long, global = true, action = ArgAction::Count)]
    pub verbose: u8,
    /// How long to wait for a reply; progress starts it again
    #[arg(long, global = true, value_name = "TIME", value_parser = parse_duration)]
    pub timeout: Option<Duration>,
    /// The longest that a request may take, whatever its progress
    #[arg(long, global = true, value_name = "TIME", value_parser = parse_duration)]
    pub max_time: Option<Duration>,
    /// Answer a field of a form; defaults fill the others
    #[arg(long, global = true, value_name = "KEY=VALUE", value_parser = parse_pair)]
    answer: Vec<(String, String)>,
    /// Accept forms with their default values
    #[arg(long, global = true)]
    accept_defaults: bool,
    /// Reply with this when the server asks for a model's words
    #[arg(long, global = true, value_name = "TEXT")]
    sampling_reply: Option<String>,
}

impl LineFlags {
    pub fn answers(&self) -> Answers {
        Answers {
            fields: self.answer.clone(),
            accepts_defaults: self.accept_defaults,
            sampling_reply: self.sampling_reply.clone(),
            roots: Vec::new(),
        }
    }
}

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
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
    /// Show the server's stderr as it comes, or stop
    Stderr {
        #[arg(value_parser = ["on", "off"])]
        switch: String,
    },
    /// Show the last exchange, raw
    Last,
    /// Save the last result, as JSON to FILE.json; or the session, as a test, to FILE.mcp
    Save { file: PathBuf },
    /// Start the server or connection again, and say what changed
    Reconnect,
    /// Leave; so does Ctrl-D
    #[command(alias = "exit")]
    Quit,
}

/// Built once, since Tab tests the name of each tool.
static COMMANDS: LazyLock<clap::Command> = LazyLock::new(Grammar::command);

/// Whether a word is one of the REPL's own commands, which win over tools of the same name.
pub fn is_command(word: &str) -> bool {
    word == "help" || word == EXPECT || COMMANDS.find_subcommand(word).is_some()
}

pub fn command_names() -> Vec<String> {
    COMMANDS.get_subcommands().map(clap::Command::get_name).chain([EXPECT, "help"]).map(String::from).collect()
}

/// Whether a script would lose nothing by ending before this line.
pub fn is_blank_or_quit(line: &str) -> bool {
    split(line).words.first().is_none_or(|first| ["quit", "exit"].contains(&&*first.text))
}

impl Line {
    /// `None` for a blank line or a comment. Nothing is read or evaluated yet.
    pub fn parse(text: &str) -> Result<Option<Self>> {
        match Statement::parse(text)? {
            None => Ok(None),
            Some(Statement::Expect(assertion)) => Ok(Some(Self::Expect(assertion))),
            Some(Statement::Command(words)) => Self::of_command(words).map(Some),
        }
    }

    pub fn expressions(&self) -> Vec<&str> {
        match self {
            Self::Command(invocation) => invocation.expressions(),
            Self::Expect(assertion) if let Some(expression) = assertion.expression() => vec![expression],
            Self::Expect(_) | Self::Help(_) => Vec::new(),
        }
    }

    fn of_command(CommandWords { variable, words }: CommandWords) -> Result<Self> {
        let mut spelled_out = words.clone();
        if !is_command(&words[0]) {
            spelled_out.insert(0, "call".to_owned());
        }
        let Grammar { command, flags } = match parse_words(with_help_as_command(spelled_out)) {
            Ok(parsed) => parsed,
            Err(help) if !help.use_stderr() => return Ok(Self::Help(help.render().to_string())),
            Err(_) if words == ["help", EXPECT] => return Ok(Self::Help(AFTER_HELP.to_owned())),
            Err(error) => return Err(usage_problem(&error).hint("`help` lists the commands")),
        };
        if variable.is_some() && !command.has_value() {
            return Err(Problem::usage(format!("`{}` gives no value to keep", words[0]))
                .hint(format!("a tool of that name is `call {}`", words[0])));
        }
        Ok(Self::Command(Box::new(Invocation { variable, words, command, flags })))
    }
}

fn parse_words(words: Vec<String>) -> Result<Grammar, clap::Error> {
    /// Building it takes longer than a call to a quick server.
    static PARSER: LazyLock<Mutex<clap::Command>> = LazyLock::new(|| Mutex::new(Grammar::command()));
    let mut matches = PARSER.lock().try_get_matches_from_mut(words)?;
    Grammar::from_arg_matches_mut(&mut matches)
}

/// Turns `help TOOL` and `TOOL --help` into `describe TOOL`, and `COMMAND --help` into `help COMMAND`.
fn with_help_as_command(mut words: Vec<String>) -> Vec<String> {
    if words[0] == "help" && words.get(1).is_some_and(|name| !is_command(name) && !name.starts_with('-')) {
        words[0] = "describe".into();
    }
    let Some(position) = words.iter().position(|word| word == "--help" || word == "-h") else { return words };
    if words[0] == "call" && position > 1 {
        vec!["describe".into(), words.remove(1)]
    } else {
        vec!["help".into(), words.remove(0)]
    }
}

impl Invocation {
    /// What it asks for, without the flags, which do not make it another command.
    pub fn label(&self) -> String {
        let start = match &self.command {
            Command::Call(call) => call.tool.clone(),
            Command::Read(read) => format!("read {}", read.uri),
            Command::Prompt(prompt) => format!("prompt {}", prompt.name),
            _ => {
                return self.words.iter().filter(|word| !word.starts_with("-v")).cloned().collect::<Vec<_>>().join(" ");
            }
        };
        let mut label = start;
        for word in self.command.argument_words() {
            label.push(' ');
            label += &match word.split_once('=') {
                Some((key, value)) if !key.ends_with(':') => format!("{key}={}", shell_line([value])),
                _ => word.clone(),
            };
        }
        label
    }

    /// The expressions in its arguments and in `--jq`.
    fn expressions(&self) -> Vec<&str> {
        let computed = self.command.argument_words().iter().filter_map(|word| ComputedArgument::of_word(word));
        let mut expressions: Vec<&str> = computed.map(|argument| argument.expression).collect();
        let filter = match &self.command {
            Command::Call(Call { destination, .. })
            | Command::Read(Read { destination, .. })
            | Command::Prompt(Prompt { destination, .. }) => &destination.filter,
            Command::List(list) => &list.filter,
            _ => return expressions,
        };
        if let Some(expression) = &filter.jq {
            expressions.push(expression);
        }
        expressions
    }
}

impl Command {
    pub fn has_value(&self) -> bool {
        self.runs_a_handler() || matches!(self, Self::List(_) | Self::Describe(_) | Self::Raw(_) | Self::Init(_))
    }

    /// Whether it is a call, a read or a prompt, which may list before it sends its own request.
    pub fn runs_a_handler(&self) -> bool {
        matches!(self, Self::Call(_) | Self::Read(_) | Self::Prompt(_))
    }

    pub fn argument_words(&self) -> &[String] {
        match self {
            Self::Call(action) => action.words(),
            Self::Read(action) => action.words(),
            Self::Prompt(action) => action.words(),
            Self::Raw(action) => action.words(),
            _ => &[],
        }
    }

    /// Makes the files that it writes relative to a folder.
    pub fn write_in(&mut self, folder: &Path) {
        match self {
            Self::Call(Call { destination, .. })
            | Self::Read(Read { destination, .. })
            | Self::Prompt(Prompt { destination, .. }) => {
                if let Destination { output: Some(path), .. } = destination
                    && path != "-"
                {
                    *path = folder.join(&*path);
                }
            }
            Self::Save { file } if file != "-" => *file = folder.join(&*file),
            _ => {}
        }
    }
}
