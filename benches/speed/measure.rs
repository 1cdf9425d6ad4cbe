//! Runs a program to its end, and notes the time and the peak memory.

use std::{
    fmt,
    fs::File,
    io::{self, BufRead, BufReader, Seek},
    path::PathBuf,
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use nix::libc;

use crate::{MCPCLI, Result};

/// Rounds go on until both of these are reached.
const LEAST_ROUNDS: usize = 3;
const LEAST_TIME: Duration = Duration::from_secs(2);

#[derive(Clone, Copy)]
pub struct Cost {
    pub time: Duration,
    pub megabytes: f64,
}

impl fmt::Display for Cost {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let milliseconds = self.time.as_secs_f64() * 1e3;
        write!(out, "{milliseconds:.*} ms, {:.0} MB", usize::from(milliseconds < 20.0), self.megabytes)
    }
}

/// A program that is not installed. The rows that need it are skipped.
#[derive(Debug)]
pub struct Missing(String);

impl fmt::Display for Missing {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} was not found", self.0)
    }
}

impl std::error::Error for Missing {}

pub fn require(program: &str) -> Result<PathBuf> {
    which::which(program).map_err(|_| Missing(program.to_owned()).into())
}

#[derive(Clone)]
pub struct Run {
    words: Vec<String>,
    input: Option<String>,
    state_folder: Option<String>,
    status: i32,
    proof: &'static str,
}

impl Run {
    pub fn new(program: &str, words: &[&str]) -> Self {
        let words = [program].iter().chain(words).map(|word| word.to_string()).collect();
        Self { words, input: None, state_folder: None, status: 0, proof: "the end" }
    }

    pub fn mcpcli(words: &[&str]) -> Self {
        Self::new(&MCPCLI, words)
    }

    pub fn with(mut self, words: &[&str]) -> Self {
        self.words.splice(2..2, words.iter().map(|word| word.to_string()));
        self
    }

    pub fn on(mut self, server: &[String]) -> Self {
        self.words.extend(["--".to_owned()].into_iter().chain(server.iter().cloned()));
        self
    }

    pub fn reading(self, path: String) -> Self {
        Self { input: Some(path), ..self }
    }

    /// Keeps what it saves out of the user's own folders.
    pub fn saving_in(self, folder: String) -> Self {
        Self { state_folder: Some(folder), ..self }
    }

    /// What shows that the work was done: the exit status, and a piece of the output.
    pub fn giving(self, status: i32, proof: &'static str) -> Self {
        Self { status, proof, ..self }
    }

    pub fn command(&self) -> Result<Command> {
        let mut command = Command::new(require(&self.words[0])?);
        let input = self.input.as_ref().map(File::open).transpose()?;
        // Cargo sets a library path, which the loader would search at each start.
        command.args(&self.words[1..]).env_remove("LD_LIBRARY_PATH").stdin(input.map_or_else(Stdio::null, Stdio::from));
        command.envs(self.state_folder.iter().map(|folder| ("XDG_STATE_HOME", folder)));
        Ok(command)
    }

    fn once(&self, output: &File) -> Result<Cost> {
        let mut command = self.command()?;
        command.stdout(output.try_clone()?).stderr(output.try_clone()?);
        let started = Instant::now();
        let id = command.spawn().map_err(|error| format!("{}: {error}", self.words[0]))?.id();
        let (status, megabytes) = wait(id as libc::pid_t);
        let time = started.elapsed();
        if status != self.status << 8 {
            return Err(format!("{} ended with wait status {status}", shell_words::join(&self.words)).into());
        }
        Ok(Cost { time, megabytes })
    }

    /// One run that is not timed, with its output read.
    fn prove(&self) -> Result {
        let mut output = tempfile::tempfile()?;
        self.once(&output)?;
        output.rewind()?;
        let found = aho_corasick::AhoCorasick::new([self.proof])?.stream_find_iter(output).next().transpose()?;
        found
            .map(drop)
            .ok_or_else(|| format!("{} did not print {:?}", shell_words::join(&self.words), self.proof).into())
    }

    /// The last line of stdout that contains the proof.
    pub fn report(&self) -> Result<String> {
        let output = self.command()?.output()?.stdout;
        let lines = BufReader::new(&output[..]).lines().collect::<io::Result<Vec<_>>>()?;
        lines
            .into_iter()
            .rfind(|line| line.contains(self.proof))
            .ok_or_else(|| format!("{} printed no {:?}", self.words[0], self.proof).into())
    }
}

/// Waits for a child, and gives its wait status and its peak memory in megabytes.
pub fn wait(id: libc::pid_t) -> (i32, f64) {
    // SAFETY: a zeroed rusage is valid, and wait4 writes only to it and to the status.
    let (status, usage) = unsafe {
        let (mut status, mut usage) = (0, std::mem::zeroed::<libc::rusage>());
        libc::wait4(id, &mut status, 0, &mut usage);
        (status, usage)
    };
    let unit = if cfg!(target_os = "macos") { 1.0 } else { 1024.0 };
    (status, usage.ru_maxrss as f64 * unit / 1e6)
}

/// The median cost of each program. They take turns, so that the machine's moods fall on all alike.
pub fn in_turn(runs: &[Run]) -> Result<Vec<Cost>> {
    runs.iter().try_for_each(Run::prove)?;
    let nowhere = File::options().write(true).open("/dev/null")?;
    let mut costs = vec![Vec::new(); runs.len()];
    let started = Instant::now();
    while costs[0].len() < LEAST_ROUNDS || started.elapsed() < LEAST_TIME {
        for (run, costs) in runs.iter().zip(&mut costs) {
            costs.push(run.once(&nowhere)?);
        }
    }
    Ok(costs.into_iter().map(|costs| median(costs, |cost| cost.time)).collect())
}

pub fn median<T: Copy, K: Ord>(mut samples: Vec<T>, key: impl Fn(&T) -> K) -> T {
    samples.sort_by_key(key);
    samples[samples.len() / 2]
}
