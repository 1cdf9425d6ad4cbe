//! Starting a stdio server, and the usual mistakes that keep one from starting.

mod docker;
mod paths;
mod shebang;
mod suspect;

use std::{
    ffi::OsString,
    io::{self, ErrorKind},
    path::{Path, PathBuf},
    process::Stdio,
};

use tokio::process::{ChildStderr, ChildStdin, ChildStdout, Command};

use self::shebang::FirstLine;
pub use self::{paths::has_script_extension, suspect::Likelihood};
use crate::{
    protocol::{TransportKind, event::EventKind},
    support::{
        files,
        os::{self, ProcessTree},
        problem::{Code, Problem, Result},
        secret,
        text::{preview, quoted},
    },
};

/// Variables that hold our own credentials. No process that we start inherits them.
pub const OWN_VARIABLES: [&str; 3] = ["MCPCLI_TOKEN", "MCPCLI_CLIENT_SECRET", "MCPCLI_MODEL_KEY"];

/// Words that start a command line only in a shell.
const SHELL_BUILTINS: [&str; 5] = ["cd", "source", ".", "export", "set"];

/// The command of a stdio server, and the surroundings to start it in.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Launch {
    /// The program, then its arguments.
    pub words: Vec<String>,
    pub env: Vec<(String, String)>,
    /// Changes to the environment that the server inherits, under `env`. `None` removes a variable. They are not shown.
    pub inherited: Vec<(String, Option<String>)>,
    pub cwd: Option<PathBuf>,
    /// Pass on only the few variables that hosts do.
    pub is_bare: bool,
}

impl Launch {
    pub fn new(words: Vec<String>) -> Self {
        secret::learn_words(&words);
        Self { words, ..Self::default() }
    }

    /// Splits a line as a shell splits words. Leading `NAME=value` words set variables.
    pub fn parse(line: &str) -> Result<Self> {
        if Path::new(line).is_file() {
            return Ok(Self::new(vec![line.to_owned()]));
        }
        let words = os::split_command(line)
            .map_err(|_| Problem::usage("the server's command has a quote that is not closed"))?;
        let mut launch = Self::new(words);
        while launch.words.len() > 1
            && let Some(variable) = parse_assignment(&launch.words[0])
        {
            launch.env.push(variable);
            launch.words.remove(0);
        }
        Ok(launch)
    }

    /// The command with the variables that were set for it, masked.
    pub fn shown(&self) -> String {
        let variables = self.env.iter().map(|(name, value)| format!("{name}={}", secret::mask_pair(name, value)));
        os::join_command(variables.chain(secret::mask_words(&self.words)))
    }

    /// The first event of a connection to this command.
    pub fn opened(&self) -> EventKind {
        let cwd = self.cwd.as_deref().map(|cwd| files::absolute(cwd).display().to_string());
        EventKind::Opened { transport: TransportKind::Stdio, server: self.shown(), cwd }
    }

    /// The file that a word of the command would name.
    fn path_of(&self, word: &str) -> PathBuf {
        self.cwd.clone().unwrap_or_default().join(word)
    }

    fn with_words(&self, words: Vec<String>) -> Self {
        Self { words, ..self.clone() }
    }

    fn search_path(&self) -> Option<OsString> {
        let given = self.env.iter().rfind(|(name, _)| os::is_same_variable(name, "PATH"));
        given.map(|(_, path)| path.into()).or_else(|| std::env::var_os("PATH"))
    }

    /// The file that will run. On Windows this is what finds `npx.cmd`.
    pub fn resolve(&self) -> Result<PathBuf> {
        let cwd = self.cwd.as_deref().unwrap_or(Path::new("."));
        if !cwd.is_dir() {
            return Err(Problem::file("enter", cwd, "it is not a directory").hint("correct --cwd"));
        }
        let cwd = std::path::absolute(cwd).map_err(|error| Problem::file("enter", cwd, error))?;
        let name = self.words.first().map_or("", String::as_str);
        let program = expand_home(name);
        if let Ok(found) = which::which_in(&program, self.search_path(), &cwd) {
            return Ok(found);
        }
        let file = cwd.join(&program);
        let is_path = program.components().count() > 1;
        Err(if is_path { explain_bad_path(name, &file) } else { self.explain_not_on_path(name, &file) })
    }

    /// `local_file` is where the command would be in the working directory.
    fn explain_not_on_path(&self, name: &str, local_file: &Path) -> Problem {
        let problem = Problem::new(Code::CommandNotFound, format!("the command {} is not on PATH", quoted(name)))
            .with_evidence("PATH", self.search_path().unwrap_or_default().to_string_lossy());
        if name.contains(' ') {
            problem.hint("after --, give the command as separate words, without quotes around it")
        } else if SHELL_BUILTINS.contains(&name) {
            problem.hint(
                "no shell runs the command: use --cwd DIR and -e KEY=VALUE, or give sh -c with the line in quotes",
            )
        } else if local_file.is_file() {
            problem.hint(format!("it is in the working directory: write ./{name}"))
        } else {
            problem
        }
    }

    /// Starts the server, so that all its processes can be ended together.
    pub fn spawn(&self) -> Result<(ProcessTree, (ChildStdin, ChildStdout, ChildStderr))> {
        let mut tree = self.spawn_with(ProcessTree::spawn)?;
        let pipes = tree.pipes().ok_or_else(|| Problem::new(Code::CannotStart, "the server's pipes did not open"))?;
        Ok((tree, pipes))
    }

    /// Has `start` run the command, whose three streams are piped, and explains its failure.
    pub fn spawn_with<T>(&self, start: impl FnOnce(Command) -> io::Result<T>) -> Result<T> {
        let program = self.resolve()?;
        let mut command = Command::new(&program);
        command.args(self.words.iter().skip(1));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        if let Some(cwd) = &self.cwd {
            command.current_dir(cwd);
        }
        self.set_environment(&mut command);
        start(command).map_err(|error| explain_failed_start(&program, &error))
    }

    fn set_environment(&self, command: &mut Command) {
        if self.is_bare {
            command.env_clear();
            for name in os::HOST_VARIABLES {
                if let Some(value) = std::env::var_os(name) {
                    command.env(name, value);
                }
            }
        }
        for (name, value) in &self.inherited {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        for name in OWN_VARIABLES {
            // Any edit makes the standard library copy the whole environment, so none is made without need.
            if std::env::var_os(name).is_some() {
                command.env_remove(name);
            }
        }
        for (name, value) in &self.env {
            command.env(name, value);
        }
    }
}

/// The name of a program without its folder, or an ending such as `.exe`.
fn program_name(word: &str) -> &str {
    Path::new(word).file_stem().and_then(|name| name.to_str()).unwrap_or_default()
}

/// The name and the value in a word such as `DEBUG=1`.
fn parse_assignment(word: &str) -> Option<(String, String)> {
    let (name, value) = word.split_once('=')?;
    if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
        return None;
    }
    Some((name.to_owned(), value.to_owned()))
}

fn expand_home(name: &str) -> PathBuf {
    if let Some(rest) = name.strip_prefix("~/")
        && let Some(home) = std::env::home_dir()
    {
        return home.join(rest);
    }
    PathBuf::from(name)
}

fn explain_bad_path(name: &str, file: &Path) -> Problem {
    if file.exists() {
        return Problem::new(Code::CannotStart, format!("{} is not an executable file", quoted(name)));
    }
    let without_dots: PathBuf = file.components().collect();
    Problem::new(Code::CommandNotFound, format!("there is no file {}", quoted(name)))
        .with_evidence("tried", without_dots.display().to_string())
        .hint("correct the path; a relative one starts at --cwd if that is given")
}

fn explain_failed_start(program: &Path, error: &io::Error) -> Problem {
    let problem = Problem::new(Code::CannotStart, format!("cannot start {}", program.display())).because(error);
    if error.kind() != ErrorKind::NotFound {
        return problem;
    }
    // The file was found, so what is missing is the interpreter that it names.
    match FirstLine::of(program) {
        Some(FirstLine::Crlf(_)) => problem.hint(format!("its #! line {}", shebang::CRLF)),
        Some(FirstLine::Sound(command)) => {
            problem.with_evidence("line 1", preview(format!("#!{command}"), 200)).hint("install that interpreter")
        }
        _ => problem,
    }
}
