//! Starting a stdio server.

use std::{
    ffi::OsString,
    io::ErrorKind,
    path::{Path, PathBuf},
    process::Stdio,
};

use tokio::process::{ChildStderr, ChildStdin, ChildStdout, Command};

use crate::support::{
    os::{self, ProcessTree},
    problem::{Code, Problem, Result},
    secret,
    text::{preview, quoted, shell_line},
};

/// Variables that are ours alone, most of them credentials. No process that we start inherits them.
pub const OWN_VARIABLES: [&str; 4] = ["MCPCLI_KEEPER", "MCPCLI_TOKEN", "MCPCLI_CLIENT_SECRET", "MCPCLI_MODEL_KEY"];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Launch {
    /// The program, then its arguments.
    pub words: Vec<String>,
    pub env: Vec<(String, String)>,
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
        let is_name = |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        while let [first, _, ..] = &launch.words[..]
            && let Some((name, value)) = first.split_once('=').filter(|(name, _)| is_name(name))
        {
            launch.env.push((name.to_owned(), value.to_owned()));
            launch.words.remove(0);
        }
        Ok(launch)
    }

    pub fn line(&self) -> String {
        shell_line(&self.words)
    }

    /// The command with the variables that were set for it, masked.
    pub fn shown(&self) -> String {
        let variables = self.env.iter().map(|(name, value)| format!("{name}={}", secret::mask_pair(name, value)));
        shell_line(variables.chain(self.words.iter().map(|word| secret::mask(word).into())))
    }

    fn search_path(&self) -> Option<OsString> {
        let given = self.env.iter().rfind(|(name, _)| name == "PATH");
        given.map(|(_, path)| path.into()).or_else(|| std::env::var_os("PATH"))
    }

    /// The file that will run. On Windows this is what finds `npx.cmd`.
    pub fn resolve(&self) -> Result<PathBuf> {
        let name = self.words.first().map_or("", String::as_str);
        let cwd = self.cwd.as_deref().unwrap_or(Path::new("."));
        if !cwd.is_dir() {
            return Err(Problem::file("enter", cwd, "it is not a directory").hint("correct --cwd"));
        }
        let home = name.strip_prefix("~/").zip(std::env::home_dir());
        let program = home.map_or_else(|| PathBuf::from(name), |(rest, home)| home.join(rest));
        let cwd = std::path::absolute(cwd).map_err(|error| Problem::file("enter", cwd, error))?;
        which::which_in(&program, self.search_path(), &cwd).map_err(|_| {
            let file = cwd.join(&program);
            match (program.components().count() > 1, file.exists()) {
                (true, true) => Problem::new(Code::CannotStart, format!("{} is not an executable file", quoted(name))),
                (true, false) => Problem::new(Code::CommandNotFound, format!("there is no file {}", quoted(name)))
                    .with_evidence("tried", file.components().collect::<PathBuf>().display().to_string())
                    .hint("correct the path; a relative one starts at --cwd if that is given"),
                (false, is_here) => {
                    let problem =
                        Problem::new(Code::CommandNotFound, format!("the command {} is not on PATH", quoted(name)))
                            .with_evidence("PATH", self.search_path().unwrap_or_default().to_string_lossy());
                    match () {
                        () if name.contains(' ') => {
                            problem.hint("after --, give the command as separate words, without quotes around it")
                        }
                        () if ["cd", "source", ".", "export", "set"].contains(&name) => problem.hint(
                            "no shell runs the command: use --cwd DIR and -e KEY=VALUE, or give sh -c with the line in quotes",
                        ),
                        () if is_here && file.is_file() => {
                            problem.hint(format!("it is in the working directory: write ./{name}"))
                        }
                        () => problem,
                    }
                }
            }
        })
    }

    pub fn spawn(&self) -> Result<(ProcessTree, (ChildStdin, ChildStdout, ChildStderr))> {
        let program = self.resolve()?;
        let mut command = Command::new(&program);
        if self.is_bare {
            command
                .env_clear()
                .envs(os::HOST_VARIABLES.iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
        }
        for name in OWN_VARIABLES.into_iter().filter(|name| std::env::var_os(name).is_some()) {
            command.env_remove(name);
        }
        if let Some(cwd) = &self.cwd {
            command.current_dir(cwd);
        }
        command.args(&self.words[1..]).envs(self.env.iter().map(|(name, value)| (name, value)));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut family = ProcessTree::spawn(command).map_err(|error| {
            let problem = Problem::new(Code::CannotStart, format!("cannot start {}: {error}", program.display()));
            // The file was found, so what is missing is the interpreter that it names.
            let script = std::fs::read(&program).ok().filter(|_| error.kind() == ErrorKind::NotFound);
            match script.as_ref().and_then(|script| script.split(|&byte| byte == b'\n').next()) {
                Some(line) if line.ends_with(b"\r") => {
                    problem.hint("its #! line ends in CRLF: save it with LF line ends")
                }
                Some(line) if line.starts_with(b"#!") => {
                    problem.with_evidence("line 1", preview(line, 200)).hint("install that interpreter")
                }
                _ => problem,
            }
        })?;
        let pipes = family.pipes().ok_or_else(|| Problem::new(Code::CannotStart, "the server's pipes did not open"))?;
        Ok((family, pipes))
    }
}
