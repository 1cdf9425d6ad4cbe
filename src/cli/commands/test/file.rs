//! Reads the files of tests, and finds their mistakes before anything runs.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
    time::Duration,
};

use crate::{
    cli::repl::{Invocation, Line},
    schema::arguments::Word,
    support::{
        files,
        problem::{EvidenceKind, Problem, Result},
    },
    verify::test::{
        scope::Scope,
        shared_line,
        snapshots::{Mode, Snapshots},
        statement::{self, ComputedArgument, Source},
    },
};

/// Expressions are only compiled here, so this has nothing to do with the server's speed.
const COMPILE_TIMEOUT: Duration = Duration::from_secs(60);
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

/// Fails with the first mistake in any of the files, and lists the others under it.
pub async fn read_all(paths: &[PathBuf], mode: Mode) -> Result<Vec<TestFile>> {
    let mut reader = Reader { scope: Scope::new(COMPILE_TIMEOUT), compiled: HashSet::new(), mistakes: Vec::new() };
    let mut tests = Vec::new();
    for path in paths {
        let lines = reader.read(path).await?;
        tests.push(TestFile { path: path.clone(), lines, snapshots: Snapshots::read(path, mode)? });
    }
    let Some((first, others)) = reader.mistakes.split_first() else { return Ok(tests) };
    let mut listed: Vec<String> = others.iter().take(MAX_LISTED_MISTAKES).map(ToString::to_string).collect();
    if others.len() > listed.len() {
        listed.push(format!("… and {} more", others.len() - listed.len()));
    }
    Err(first.clone().with_evidence("also", listed.join("\n")))
}

struct Reader {
    scope: Scope,
    /// The expressions without variables that are known to be right.
    compiled: HashSet<String>,
    mistakes: Vec<Problem>,
}

/// What the lines before a line have done.
#[derive(Default)]
struct Earlier {
    variables: HashSet<String>,
    has_value: bool,
}

impl Reader {
    async fn read(&mut self, path: &Path) -> Result<Vec<TestLine>> {
        let mut lines = Vec::new();
        let mut earlier = Earlier::default();
        for source in statement::sources(&files::read_text(path)?) {
            let mut line = match Line::parse(&source.text) {
                Ok(Some(line)) => line,
                Ok(None) => continue,
                Err(problem) => {
                    self.add_mistake(path, &source, &problem);
                    earlier.has_value = true;
                    continue;
                }
            };
            if let Err(problem) = self.check(&line, &earlier).await {
                self.add_mistake(path, &source, &problem);
            }
            if let Line::Command(invocation) = &mut line {
                invocation.command.write_in(files::folder_of(path));
                earlier.has_value |= invocation.command.has_value();
                if let Some(variable) = &invocation.variable {
                    earlier.variables.insert(variable.clone());
                }
            }
            lines.push(TestLine { source, line });
        }
        Ok(lines)
    }

    async fn check(&mut self, line: &Line, earlier: &Earlier) -> Result<()> {
        match line {
            Line::Help(_) => Ok(()),
            Line::Expect(_) if !earlier.has_value => {
                Err(Problem::usage("no command comes before this assertion").hint("put it after a call"))
            }
            Line::Expect(assertion) => match assertion.expression() {
                Some(expression) => self.check_expression(expression, earlier).await,
                None => Ok(()),
            },
            Line::Command(invocation) => {
                check_arguments(invocation)?;
                for expression in invocation.expressions() {
                    self.check_expression(expression, earlier).await?;
                }
                Ok(())
            }
        }
    }

    async fn check_expression(&mut self, expression: &str, earlier: &Earlier) -> Result<()> {
        if self.compiled.contains(expression) {
            return Ok(());
        }
        self.scope.check_with(expression, |name| earlier.variables.contains(name)).await?;
        if !expression.contains('$') {
            self.compiled.insert(expression.to_owned());
        }
        Ok(())
    }

    fn add_mistake(&mut self, path: &Path, source: &Source, problem: &Problem) {
        let first_line = source.text.trim().lines().next().unwrap_or_default();
        let shown = shared_line(first_line);
        let mistake = Problem::new(problem.code, format!("{}:{}: {problem}", path.display(), source.line));
        self.mistakes
            .push(mistake.with_typed_evidence(EvidenceKind::Value, "line", shown).with_hint(problem.hint.clone()));
    }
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
