//! jq expressions, evaluated by the jaq crates in a process of their own.
//!
//! jaq cannot be interrupted, and an expression can overflow the stack, exhaust memory or make it panic. None of that
//! can be caught inside a process. So the first expression starts this program again as a `worker`, and whatever goes
//! wrong ends only that. A command that uses no expression starts nothing.
//!
//! The two speak in lines of JSON. A request is a [`Request`], then the value of each variable that the worker does
//! not have yet. The response is an array of the outputs, or a string that says what went wrong.

mod compile;
mod convert;
mod explain;
pub mod worker;

use std::{
    cell::RefCell,
    collections::HashMap,
    fmt, io,
    process::Stdio,
    time::{Duration, Instant},
};

use serde::{Deserialize, Serialize};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    process::{Child, ChildStdin, ChildStdout, Command},
};

pub use self::explain::{Comparison, Explanation};
use super::{
    json::{JsonBuf, Kind, to_text},
    text::duration,
};

/// The variable whose value is also the input, `.`.
pub const INPUT_VARIABLE: &str = "last";

/// Why an expression could not be compiled or run, in words.
#[derive(Debug)]
pub struct JqError(String);

impl fmt::Display for JqError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// A variable's name, without its `$`, and its value.
pub type Variables = Vec<(String, JsonBuf)>;

#[derive(Clone, Copy, Serialize, Deserialize)]
enum Job {
    Compile,
    Run,
    Explain,
}

#[derive(Serialize, Deserialize)]
struct Request {
    job: Job,
    expression: String,
    /// The variables that the expression may use.
    variables: Vec<String>,
    /// Those whose values follow, one on each line.
    updated: Vec<String>,
    timeout: Duration,
}

/// Whether a text can follow `$` in an expression.
pub fn is_name(text: &str) -> bool {
    !text.is_empty() && !text.starts_with(|c: char| c.is_ascii_digit()) && text.chars().all(is_in_name)
}

fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// Each name that follows a `$`. This includes all the variables that an expression uses, and may include more.
pub fn variable_names(expression: &str) -> impl Iterator<Item = &str> {
    let after_dollars = expression.split('$').skip(1);
    after_dollars.filter_map(|rest| rest.split(|c| !is_in_name(c)).next()).filter(|name| is_name(name))
}

/// Evaluates expressions, one at a time. Dropping a method's future ends the evaluation.
pub struct Jq {
    idle_worker: RefCell<Option<Worker>>,
    timeout: Duration,
}

impl Jq {
    /// `timeout` is the longest that one expression may run.
    pub fn new(timeout: Duration) -> Self {
        Self { idle_worker: RefCell::new(None), timeout }
    }

    /// Fails if the expression has a mistake, or uses a variable that is not among these.
    pub async fn compile(&self, expression: &str, variables: Vec<String>) -> Result<(), JqError> {
        let request = Request { variables, ..self.request(Job::Compile, expression) };
        self.send(request, Vec::new()).await?;
        Ok(())
    }

    /// Whether each of these would compile with its variables. One trip to the worker costs less than one for each.
    pub async fn all_compile(&self, expressions: impl Iterator<Item = (&str, Vec<String>)>) -> bool {
        let requests: Vec<String> = expressions
            .map(|(expression, variables)| {
                to_text(&Request { variables, ..self.request(Job::Compile, expression) }) + "\n"
            })
            .collect();
        if requests.is_empty() {
            return true;
        }
        let Ok(mut worker) = self.take_worker() else { return false };
        let Ok(responses) = worker.exchange_lines(&requests.concat(), requests.len()).await else { return false };
        responses.lines().all(|response| response.starts_with('['))
    }

    /// The outputs of an expression, as an array.
    pub async fn run(&self, expression: &str, variables: Variables) -> Result<JsonBuf, JqError> {
        self.send(self.request(Job::Run, expression), variables).await
    }

    /// The part of a condition that does not hold, if its form lets us tell.
    pub async fn explain(&self, condition: &str, variables: Variables) -> Option<Explanation> {
        let outputs = self.send(self.request(Job::Explain, condition), variables).await.ok()?;
        Explanation::read(outputs.view().elements().next()?)
    }

    fn request(&self, job: Job, expression: &str) -> Request {
        let expression = expression.to_owned();
        Request { job, expression, variables: Vec::new(), updated: Vec::new(), timeout: self.timeout }
    }

    async fn send(&self, request: Request, variables: Variables) -> Result<JsonBuf, JqError> {
        let mut worker = self.take_worker().map_err(|error| JqError(format!("jq cannot be started: {error}")))?;
        let started = Instant::now();
        let line = worker.exchange(request, variables).await.map_err(|_| self.explain_end(started.elapsed()))?;
        self.idle_worker.replace(Some(worker));
        let response = JsonBuf::parse(line).map_err(|error| JqError(format!("its output cannot be used: {error}")))?;
        if response.view().is(Kind::Array) { Ok(response) } else { Err(JqError(response.view().plain().into_owned())) }
    }

    /// Ctrl-C on a terminal also ends an idle worker, while the REPL goes on.
    fn take_worker(&self) -> io::Result<Worker> {
        if let Some(mut worker) = self.idle_worker.take()
            && matches!(worker.process.try_wait(), Ok(None))
        {
            return Ok(worker);
        }
        Worker::start()
    }

    fn explain_end(&self, time_taken: Duration) -> JqError {
        if time_taken >= self.timeout {
            return JqError(format!("it did not end in {}, which is the --timeout", duration(self.timeout)));
        }
        JqError("it recursed too deeply, ran out of memory or met a bug in jaq".to_owned())
    }
}

struct Worker {
    process: Child,
    requests: ChildStdin,
    responses: BufReader<ChildStdout>,
    /// The values that it has, so that a large one is sent and parsed only once.
    variables: HashMap<String, JsonBuf>,
}

impl Worker {
    fn start() -> io::Result<Self> {
        let mut command = Command::new(std::env::current_exe()?);
        command.arg(worker::ARGUMENT).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut process = command.kill_on_drop(true).spawn()?;
        let requests = process.stdin.take().ok_or(io::ErrorKind::BrokenPipe)?;
        let responses = BufReader::new(process.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?);
        Ok(Self { process, requests, responses, variables: HashMap::new() })
    }

    async fn exchange(&mut self, mut request: Request, variables: Variables) -> io::Result<String> {
        let mut value_lines = String::new();
        for (name, value) in variables {
            request.variables.push(name.clone());
            let known = self.variables.get(&name);
            if known.is_some_and(|known| std::ptr::eq(known.view().text(), value.view().text())) {
                continue;
            }
            value_lines += &value.view().one_line();
            value_lines.push('\n');
            request.updated.push(name.clone());
            self.variables.insert(name, value);
        }
        value_lines.insert_str(0, &(to_text(&request) + "\n"));
        self.exchange_lines(&value_lines, 1).await
    }

    /// Reads while it writes, since either pipe may fill.
    async fn exchange_lines(&mut self, requests: &str, expected_lines: usize) -> io::Result<String> {
        let writing = async {
            self.requests.write_all(requests.as_bytes()).await?;
            self.requests.flush().await
        };
        let reading = async {
            let mut responses = String::new();
            for _ in 0..expected_lines {
                let length = self.responses.read_line(&mut responses).await?;
                if length == 0 || !responses.ends_with('\n') {
                    return Err(io::ErrorKind::UnexpectedEof.into());
                }
            }
            Ok(responses)
        };
        let ((), responses) = tokio::try_join!(writing, reading)?;
        Ok(responses)
    }
}

#[cfg(test)]
mod tests;
