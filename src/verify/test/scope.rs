//! The values that expressions can use: `.`, `$last`, `$result` and those that were given a name.

use std::{
    cell::{OnceCell, RefCell},
    collections::{BTreeSet, HashMap},
    rc::Rc,
    time::Duration,
};

use super::{show, statement::ComputedArgument};
use crate::{
    protocol::value::value_of,
    support::{
        jq::{self, Explanation, INPUT_VARIABLE, Jq, JqError, Variables},
        json::JsonBuf,
        problem::{Code, Problem, Result},
        text::{count, quoted},
    },
};

const RESULT_VARIABLE: &str = "result";
pub const BUILT_IN_VARIABLES: [&str; 3] = [INPUT_VARIABLE, RESULT_VARIABLE, "ENV"];

/// A result. Its value is worked out only if an expression uses it.
struct Reply {
    result: JsonBuf,
    value: OnceCell<JsonBuf>,
}

impl Reply {
    fn value(&self) -> JsonBuf {
        self.value.get_or_init(|| value_of(self.result.view())).clone()
    }
}

/// An expression, with those of its variables that are set where it stands.
pub struct Usage {
    expression: String,
    variables: Vec<String>,
}

impl Usage {
    pub fn of(expression: &str, is_named: impl Fn(&str) -> bool) -> Self {
        let mut names = names_in(expression);
        names.retain(|name| [INPUT_VARIABLE, RESULT_VARIABLE].contains(name) || is_named(name));
        Self { expression: expression.to_owned(), variables: names.into_iter().map(String::from).collect() }
    }
}

pub struct Scope {
    jq: Jq,
    last: RefCell<Option<Rc<Reply>>>,
    named: RefCell<HashMap<String, Rc<Reply>>>,
}

impl Scope {
    /// `timeout` is the longest that one expression may run.
    pub fn new(timeout: Duration) -> Self {
        Self { jq: Jq::new(timeout), last: RefCell::default(), named: RefCell::default() }
    }

    pub fn set_last(&self, result: Option<JsonBuf>) {
        self.last.replace(result.map(|result| Rc::new(Reply { result, value: OnceCell::new() })));
    }

    pub fn last_result(&self) -> Option<JsonBuf> {
        self.last.borrow().as_ref().map(|reply| reply.result.clone())
    }

    pub fn last_value(&self) -> Option<JsonBuf> {
        self.last.borrow().as_ref().map(|reply| reply.value())
    }

    /// Gives the last value a name.
    pub fn name_last(&self, name: &str) {
        if let Some(reply) = self.last.borrow().clone() {
            self.named.borrow_mut().insert(name.to_owned(), reply);
        }
    }

    /// For a command that has failed, whose variable must not keep an older value.
    pub fn forget(&self, name: &str) {
        self.named.borrow_mut().remove(name);
    }

    /// Fails with a usage error if the expression could not run after the next command.
    pub async fn check(&self, expression: &str) -> Result<()> {
        let usage = Usage::of(expression, |name| self.named.borrow().contains_key(name));
        self.check_usage(&usage).await
    }

    /// Whether [`Self::check_usage`] would pass for each, which is much quicker to find out.
    pub async fn are_all_right<'a>(&self, usages: impl Iterator<Item = &'a Usage>) -> bool {
        self.jq.all_compile(usages.map(|usage| (usage.expression.as_str(), usage.variables.clone()))).await
    }

    pub async fn check_usage(&self, Usage { expression, variables }: &Usage) -> Result<()> {
        let compiled = self.jq.compile(expression, variables.clone()).await;
        compiled.map_err(|error| {
            Problem::usage(format!("`{}` is not a jq expression that can be run", show::excerpt(expression)))
                .because(show::excerpt(&error.to_string()))
                .hint(advice(expression))
        })
    }

    /// The outputs of an expression, as an array.
    pub async fn evaluate(&self, expression: &str) -> Result<JsonBuf> {
        match self.jq.run(expression, self.variables(expression)).await {
            Ok(outputs) => Ok(outputs),
            Err(error) => {
                // A mistake in the expression is told apart only now, so that one which works is sent only once.
                self.check(expression).await?;
                Err(self.failure(expression, &error))
            }
        }
    }

    pub async fn explain(&self, condition: &str) -> Option<Explanation> {
        self.jq.explain(condition, self.variables(condition)).await
    }

    /// The one value of `key:=EXPRESSION`.
    pub async fn compute(&self, argument: &ComputedArgument<'_>) -> Result<JsonBuf> {
        let headline = format!("the value of {} cannot be worked out", quoted(argument.key));
        let outputs = match self.evaluate(argument.expression).await {
            Ok(outputs) => outputs,
            Err(problem) if problem.code == Code::Usage => return Err(problem),
            Err(problem) => {
                let unusable = Problem::new(Code::BadArguments, headline).because(&problem);
                return Err(unusable.with_hint(problem.hint.clone()));
            }
        };
        match outputs.view().elements().collect::<Vec<_>>()[..] {
            [only] => Ok(only.to_buf()),
            ref others => Err(Problem::new(Code::BadArguments, headline)
                .because(format!("its expression gives {}", count(others.len(), "output")))
                .hint("it must give exactly one; [...] makes an array of any number")),
        }
    }

    fn variables(&self, expression: &str) -> Variables {
        let mut variables = Vec::new();
        for name in names_in(expression) {
            let value = match name {
                INPUT_VARIABLE => self.last_value(),
                RESULT_VARIABLE => self.last_result(),
                _ => self.named.borrow().get(name).map(|reply| reply.value()),
            };
            if let Some(value) = value {
                variables.push((name.to_owned(), value));
            }
        }
        variables
    }

    fn failure(&self, expression: &str, error: &JqError) -> Problem {
        let mut problem = Problem::new(Code::Expression, format!("`{}` failed", show::excerpt(expression)));
        if let Some(result) = self.last_result() {
            show::learn_secrets(result.view());
        }
        problem = problem.because(show::excerpt(&error.to_string()));
        match self.last_value() {
            Some(value) => problem.with_all_evidence([show::value_evidence("value", value.view())]),
            None => problem.hint("no command has given a value, or the last one has failed"),
        }
    }
}

/// The input is always among them.
fn names_in(expression: &str) -> BTreeSet<&str> {
    jq::variable_names(expression).chain([INPUT_VARIABLE]).collect()
}

fn advice(expression: &str) -> &'static str {
    if expression.contains('$') {
        "`NAME = COMMAND` sets $NAME for the lines after it; https://jqlang.org/manual has the language"
    } else {
        "https://jqlang.org/manual has the language"
    }
}
