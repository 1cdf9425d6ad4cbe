//! Reads the files of tests, and finds their mistakes before anything runs.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
    time::Duration,
};

use crate::{
    cli::{
        render::{
            cases::{Case, Location, Outcome, Suite},
            fit,
        },
        repl::{Invocation, Line},
    },
    schema::arguments::Word,
    support::{
        files,
        problem::{EvidenceKind, Problem, Result},
        text::count,
    },
    verify::test::{
        scope::{Scope, Usage},
        shared_line,
        snapshots::{Mode, Snapshots},
        statement::{self, ComputedArgument, Source},
    },
};

/// Expressions are only compiled here, so this has nothing to do with the server's speed.
const COMPILE_TIMEOUT: Duration = Duration::from_secs(60);
const MAX_SHOWN_COLUMNS: usize = 300;
const MAX_LISTED_MISTAKES: usize = 20;

pub struct TestFile {
    pub path: PathBuf,
    pub lines: Vec<TestLine>,
    pub snapshots: Snapshots,
}

pub struct TestLine {
    pub source: Source,
    pub line: Line,
}

/// A line that cannot be run. The problem's message starts with its place.
pub struct Mistake {
    pub location: Location,
    pub problem: Problem,
}

/// The outer error is a file that cannot be read. The inner one has the mistakes of all the files, and is not empty.
pub async fn read_all(paths: &[PathBuf], mode: Mode) -> Result<Result<Vec<TestFile>, Vec<Mistake>>> {
    let mut reader = Reader::default();
    let mut tests = Vec::new();
    for path in paths {
        let lines = reader.read(path)?;
        tests.push(TestFile { path: path.clone(), lines, snapshots: Snapshots::read(path, mode)? });
    }
    let mut mistakes = reader.finish().await;
    mistakes.sort_by_cached_key(|Mistake { location, .. }| {
        (paths.iter().position(|path| *path == location.file), location.line)
    });
    Ok(if mistakes.is_empty() { Ok(tests) } else { Err(mistakes) })
}

/// The first mistake, with the others listed under it.
pub fn problem_of(mistakes: &[Mistake]) -> Problem {
    let mut listed: Vec<String> =
        mistakes.iter().skip(1).take(MAX_LISTED_MISTAKES).map(|other| other.problem.to_string()).collect();
    let left_out = mistakes.len() - 1 - listed.len();
    if left_out > 0 {
        listed.push(format!("… and {left_out} more"));
    }
    mistakes[0].problem.clone().with_evidence("also", listed.join("\n"))
}

pub fn suite_of(mistakes: Vec<Mistake>) -> Suite {
    let summary = format!("{}, so nothing was run", count(mistakes.len(), "mistake"));
    let mut cases = Vec::new();
    for Mistake { location, problem } in mistakes {
        let case = Case::of_problem(format!("{}:{}", location.file.display(), location.line), Outcome::Error, &problem);
        cases.push(Case { location: Some(location), ..case });
    }
    Suite { title: "the tests".to_owned(), summary, cases }
}

impl Mistake {
    fn at(path: &Path, source: &Source, problem: &Problem) -> Self {
        let first_line = source.text.trim().lines().next().unwrap_or_default();
        let problem = Problem::new(problem.code, format!("{}:{}: {problem}", path.display(), source.line))
            .with_typed_evidence(EvidenceKind::Value, "line", fit(&shared_line(first_line), MAX_SHOWN_COLUMNS))
            .with_hint(problem.hint.clone());
        Self { location: Location { file: path.to_owned(), line: source.line }, problem }
    }
}

#[derive(Default)]
struct Reader<'a> {
    /// They are compiled together, once all the files have been read.
    expressions: Vec<Expression<'a>>,
    mistakes: Vec<Mistake>,
}

struct Expression<'a> {
    path: &'a Path,
    source: Source,
    usage: Usage,
}

impl<'a> Reader<'a> {
    fn read(&mut self, path: &'a Path) -> Result<Vec<TestLine>> {
        let mut lines = Vec::new();
        let mut variables = HashSet::new();
        let mut has_value = false;
        for source in statement::sources(&files::read_text(path)?) {
            let mut line = match parse(&source.text, has_value) {
                Ok(Some(line)) => line,
                Ok(None) => continue,
                Err(problem) => {
                    self.mistakes.push(Mistake::at(path, &source, &problem));
                    has_value = true;
                    continue;
                }
            };
            for expression in line.expressions() {
                let usage = Usage::of(expression, |name| variables.contains(name));
                self.expressions.push(Expression { path, source: source.clone(), usage });
            }
            if let Line::Command(invocation) = &mut line {
                if let Err(problem) = check_arguments(invocation) {
                    self.mistakes.push(Mistake::at(path, &source, &problem));
                }
                invocation.command.write_in(files::folder_of(path));
                has_value |= invocation.command.has_value();
                if let Some(variable) = &invocation.variable {
                    variables.insert(variable.clone());
                }
            }
            lines.push(TestLine { source, line });
        }
        Ok(lines)
    }

    /// Compiles the expressions, and gives every mistake that was found.
    async fn finish(mut self) -> Vec<Mistake> {
        let scope = Scope::new(COMPILE_TIMEOUT);
        if scope.are_all_right(self.expressions.iter().map(|expression| &expression.usage)).await {
            return self.mistakes;
        }
        for Expression { path, source, usage } in &self.expressions {
            if let Err(problem) = scope.check_usage(usage).await {
                self.mistakes.push(Mistake::at(path, source, &problem));
            }
        }
        self.mistakes
    }
}

/// `has_value` says whether a command before the line gives one.
fn parse(text: &str, has_value: bool) -> Result<Option<Line>> {
    let line = Line::parse(text)?;
    if matches!(line, Some(Line::Expect(_))) && !has_value {
        return Err(Problem::usage("no command comes before this assertion").hint("put it after a call"));
    }
    Ok(line)
}

/// The files that arguments name are not read yet, since an earlier line may write them.
fn check_arguments(invocation: &Invocation) -> Result<()> {
    for word in invocation.command.argument_words() {
        if ComputedArgument::of_word(word).is_none() {
            Word::parse(word, |path| match path {
                "-" => Err(Problem::usage("a test cannot read stdin").hint("put the value in a file beside the test")),
                _ => Ok("{}".to_owned()),
            })?;
        }
    }
    Ok(())
}
