//! The process that evaluates expressions. See the parent module for why there is one.

use std::{
    collections::HashMap,
    io::{self, BufRead, Write},
    process, thread,
    time::{Duration, Instant},
};

use jaq_core::{Ctx, Exn, Vars, data::JustLut};
use jaq_json::Val;
use parking_lot::Mutex;

use super::{
    INPUT_VARIABLE, Job, Request,
    compile::{Compiler, Filter},
    convert, explain,
};
use crate::support::{
    json::{JsonBuf, to_text},
    text::size,
};

/// The one argument that makes this program a worker.
pub const ARGUMENT: &str = "--jq-worker";

const STACK_BYTES: usize = 256 << 20;
const MAX_OUTPUTS: usize = 10_000_000;
const MAX_OUTPUT_BYTES: usize = 1 << 30;
const DEADLINE_POLL_INTERVAL: Duration = Duration::from_millis(100);

/// When the running expression must have ended. The worker keeps the time itself, so that it never outlives a parent
/// that was killed by more than that.
static DEADLINE: Mutex<Option<Instant>> = Mutex::new(None);

/// Answers requests until stdin ends, and gives the exit status.
pub fn main() -> u8 {
    let serving = thread::Builder::new().stack_size(STACK_BYTES).spawn(|| process::exit(i32::from(serve().is_err())));
    let Ok(serving) = serving else { return 1 };
    while !serving.is_finished() && DEADLINE.lock().is_none_or(|deadline| Instant::now() < deadline) {
        thread::sleep(DEADLINE_POLL_INTERVAL);
    }
    1
}

fn serve() -> io::Result<()> {
    let mut evaluator = Evaluator::default();
    let mut lines = io::stdin().lock().lines();
    while let Some(line) = lines.next() {
        let request: Request = serde_json::from_str(&line?)?;
        for name in &request.updated {
            let line = lines.next().ok_or(io::ErrorKind::UnexpectedEof)??;
            let value = JsonBuf::parse(line).map_err(|_| io::ErrorKind::InvalidData)?;
            evaluator.values.insert(name.clone(), convert::from_json(value.view()));
        }
        *DEADLINE.lock() = Instant::now().checked_add(request.timeout);
        let outcome = evaluator.evaluate(request.job, &request.expression, &request.variables);
        *DEADLINE.lock() = None;
        let response = outcome.unwrap_or_else(|why| to_text(&why)) + "\n";
        io::stdout().write_all(response.as_bytes())?;
    }
    Ok(())
}

#[derive(Default)]
pub(super) struct Evaluator {
    compiler: Compiler,
    pub values: HashMap<String, Val>,
}

impl Evaluator {
    /// The outputs as the text of an array, or else what went wrong.
    pub fn evaluate(&mut self, job: Job, expression: &str, variables: &[String]) -> Result<String, String> {
        let program = match job {
            Job::Compile | Job::Run => expression.to_owned(),
            Job::Explain => explain::program(expression).ok_or("it has no parts")?,
        };
        let filter = self.compiler.compile(program, variables)?;
        if matches!(job, Job::Compile) {
            return Ok("[]".to_owned());
        }
        let has_input = variables.iter().any(|name| name == INPUT_VARIABLE);
        let input = if has_input { self.value(INPUT_VARIABLE) } else { Val::Null };
        run(&filter, input, Vars::new(variables.iter().map(|name| self.value(name))))
    }

    fn value(&self, name: &str) -> Val {
        self.values.get(name).cloned().unwrap_or_default()
    }
}

fn run(filter: &Filter, input: Val, variables: Vars<Val>) -> Result<String, String> {
    let context = Ctx::<JustLut<Val>>::new(&filter.lut, variables);
    let mut outputs = String::from("[");
    for (index, output) in filter.id.run((context, input)).enumerate() {
        if index == MAX_OUTPUTS || outputs.len() > MAX_OUTPUT_BYTES {
            return Err(format!("it gives more than the limit of {MAX_OUTPUTS} outputs or {}", size(MAX_OUTPUT_BYTES)));
        }
        if index > 0 {
            outputs.push(',');
        }
        convert::write_json(&output.map_err(describe)?, &mut outputs)?;
    }
    Ok(outputs + "]")
}

fn describe(exception: Exn<'_, Val>) -> String {
    let Ok(error) = exception.get_err() else { return "it called halt".to_owned() };
    match error.into_val() {
        Val::TStr(text) => String::from_utf8_lossy(&text).into_owned(),
        other => other.to_string(),
    }
}
