//! Runs one test on a connection of its own, with the REPL's interpreter.

use std::{
    sync::{Arc, atomic::Ordering},
    time::Instant,
};

use parking_lot::Mutex;

use super::file::{TestFile, TestLine};
use crate::{
    cli::{
        prompt::Terminal,
        render::live::Live,
        repl::{Interpreter, Line, Origin, Step},
        session::{Mode, Plan, Session},
    },
    client::transport::Transport,
    protocol::catalogue::ListKind,
    support::{
        files,
        problem::{Code, EvidenceKind, Excerpt, Problem, Result},
    },
    verify::test::{
        assertion::{Assertion, Outcome, with_value},
        learn_secrets,
        report::{Failure, FileReport},
        request_evidence,
        snapshots::Snapshots,
        statement::Source,
        traffic::{BrokenRule, Moment, Rulebook, Traffic},
    },
};

/// A connection that is ready for one test.
pub struct Runner {
    session: Session,
    interpreter: Interpreter,
    traffic: Traffic,
    /// What the last command would have written to stderr in the REPL.
    remarks: Arc<Mutex<Excerpt>>,
    started: Instant,
}

/// How far a test has come.
struct Progress<'a> {
    lines: &'a [TestLine],
    next: usize,
    snapshots: &'a mut Snapshots,
    /// Whether a snapshot will be taken, whose masks must not depend on which other tests have run.
    has_snapshots: bool,
    commands: Vec<&'a Source>,
    assertions: usize,
}

enum Stop {
    End,
    Reconnect,
    /// The traffic has broken a rule.
    Rule,
}

/// Runs a test, on `connected` if that is given.
pub async fn run(test: TestFile, connected: Option<Runner>, plan: &Plan, rulebook: &Rulebook<'_>) -> FileReport {
    let runner = match connected {
        Some(runner) => Ok(runner),
        None => Runner::connect(plan).await,
    };
    match runner {
        Ok(runner) => runner.run(test, rulebook).await,
        Err(problem) => {
            FileReport { path: test.path, failure: Some(Failure::of_file(problem)), ..FileReport::default() }
        }
    }
}

impl Runner {
    pub async fn connect(shared: &Plan) -> Result<Self> {
        let started = Instant::now();
        let traffic = Traffic::default();
        let remarks = Arc::new(Mutex::new(Excerpt::default()));
        let mut plan = shared.clone();
        let kept = remarks.clone();
        plan.output = shared.output.muted(move |text| kept.lock().push(text.trim_end().as_bytes()));
        plan.terminal = Arc::new(Terminal::new(plan.output.clone()));
        plan.terminal.is_busy.store(true, Ordering::Relaxed);
        plan.live = Arc::new(Live::new(shared.output.clone()));
        plan.live.show_only_frames();
        plan.trace = plan.trace.with(plan.live.clone()).with(traffic.events.clone());
        let interpreter = Interpreter::attach(&mut plan, Origin::Test);
        let client = Box::pin(plan.connect()).await?;
        Ok(Self { session: Session::new(plan, client, Mode::Repl), interpreter, traffic, remarks, started })
    }

    pub fn server_name(&self) -> String {
        self.session.client.identity.name()
    }

    pub fn is_stateless(&self) -> bool {
        !self.session.client.identity.revision.has().handshake
    }

    async fn run(mut self, test: TestFile, rulebook: &Rulebook<'_>) -> FileReport {
        let TestFile { path, lines, mut snapshots } = test;
        self.interpreter.read_files_in(files::folder_of(&path));
        let has_snapshots = lines.iter().any(|line| matches!(line.line, Line::Expect(Assertion::Snapshot { .. })));
        let mut progress = Progress {
            lines: &lines,
            next: 0,
            snapshots: &mut snapshots,
            has_snapshots,
            commands: Vec::new(),
            assertions: 0,
        };
        let outcome = self.run_to_end(&mut progress, rulebook).await;
        let Progress { commands, assertions, .. } = progress;
        let has_run_to_end = matches!(outcome, Ok(Stop::End));
        let mut report =
            FileReport { commands: commands.len(), assertions, failure: outcome.err(), ..FileReport::default() };

        self.traffic.mark();
        report.listed_tools = self.listed_tools(has_run_to_end).await;
        self.session.client.close().await;
        match self.traffic.judge(rulebook) {
            Ok(judgement) => {
                report.judged = judgement.judged;
                report.hosts = judgement.hosts;
                report.called_tools = judgement.called_tools;
                report.failure = report.failure.or(judgement.broken.map(|broken| rule_failure(broken, &commands)));
            }
            Err(problem) => report.fail(problem),
        }
        match snapshots.save(has_run_to_end) {
            Ok(changes) => report.updated_snapshots = changes,
            Err(problem) => report.fail(problem),
        }
        FileReport { path, time: self.started.elapsed(), ..report }
    }

    async fn run_to_end(&mut self, progress: &mut Progress<'_>, rulebook: &Rulebook<'_>) -> Result<Stop, Failure> {
        loop {
            let Self { session, interpreter, traffic, remarks, .. } = self;
            let lines = Lines { session, interpreter, remarks };
            let stop = interpreter.subscribed(session, lines.run(progress, traffic, rulebook)).await?;
            if !matches!(stop, Stop::Reconnect) {
                return Ok(stop);
            }
            session.client.close().await;
            let connected = Box::pin(interpreter.connect_again(session)).await;
            connected.map_err(|problem| Failure::at(&progress.lines[progress.next - 1].source, problem))?;
        }
    }

    /// The tools that the test has seen listed. If it has seen none, a server that is still sound is asked.
    async fn listed_tools(&self, is_sound: bool) -> Vec<String> {
        let client = &self.session.client;
        let mut listing = client.cached(ListKind::Tools);
        if listing.is_none() && is_sound && client.offers(ListKind::Tools) {
            listing = client.list(ListKind::Tools).await.ok();
        }
        listing.map(|listing| listing.names().map(String::from).collect()).unwrap_or_default()
    }
}

/// Runs lines on one connection.
struct Lines<'a> {
    session: &'a Session,
    interpreter: &'a Interpreter,
    remarks: &'a Mutex<Excerpt>,
}

impl Lines<'_> {
    async fn run(
        &self,
        progress: &mut Progress<'_>,
        traffic: &mut Traffic,
        rulebook: &Rulebook<'_>,
    ) -> Result<Stop, Failure> {
        let lines = progress.lines;
        while let Some(TestLine { source, line }) = lines.get(progress.next) {
            progress.next += 1;
            let is_command = matches!(line, Line::Command(_));
            if is_command {
                traffic.mark();
                progress.commands.push(source);
                *self.remarks.lock() = Excerpt::default();
            } else {
                progress.assertions += 1;
            }
            match self.interpreter.run(line, &source.text, self.session, Some(progress.snapshots)).await {
                Ok(Step::Quit) => break,
                Ok(Step::Reconnect) => return Ok(Stop::Reconnect),
                Ok(Step::Done | Step::Timed) => {}
                Err(_) if is_command && is_failure_judged(&lines[progress.next..]) => {}
                Err(problem) => return Err(Failure::at(source, self.explain(problem, is_command).await)),
            }
            if is_command && progress.has_snapshots {
                self.learn_secrets();
            }
            if is_command && traffic.must_stop(rulebook) {
                return Ok(Stop::Rule);
            }
        }
        Ok(Stop::End)
    }

    fn learn_secrets(&self) {
        if let Some(last) = &*self.interpreter.last_command()
            && let Some(request) = &last.request
        {
            learn_secrets(request.json.view());
        }
        if let Some(result) = self.session.scope.last_result() {
            learn_secrets(result.view());
        }
    }

    /// Adds to a line's problem what the REPL would have shown by then: the call, its result, warnings and stderr.
    async fn explain(&self, mut problem: Problem, is_of_command: bool) -> Problem {
        self.learn_secrets();
        let last = self.interpreter.last_command().clone();
        let mut leading = Vec::new();
        if let Some(last) = &last {
            if let Some(request) = &last.request {
                leading.push(request_evidence(request));
            }
            if is_of_command && problem.code == Code::ToolError {
                let bare = with_value(Problem::new(problem.code, ""), "result", &self.session.scope);
                leading.extend(bare.evidence.clone());
            }
            if is_of_command && matches!(last.outcome, Outcome::Refused(_)) {
                problem = problem.hint("if the server is meant to refuse this, add `expect error` on the next line");
            }
        }
        let mut explained = Problem::new(problem.code, "").with_wording_of(&problem).with_hint(problem.hint.clone());
        explained = explained.with_all_evidence(leading).with_all_evidence(problem.evidence.clone());
        explained = explained.with_evidence("remarks", self.remarks.lock().text());
        if let Transport::Stdio(stdio) = &self.session.client.connection.transport
            && !explained.has_evidence(EvidenceKind::Stderr)
            && !explained.has_evidence(EvidenceKind::Stdout)
            && last.is_some_and(|last| last.request.is_some())
        {
            explained = explained.with_all_evidence(stdio.tail().settled_evidence().await);
        }
        match &problem.rpc {
            Some(error) => explained.with_rpc(error.clone()),
            None => explained,
        }
    }
}

/// Whether one of the assertions that follow a command is about its failure.
fn is_failure_judged(following: &[TestLine]) -> bool {
    for TestLine { line, .. } in following {
        let Line::Expect(assertion) = line else { break };
        if assertion.accepts_failure() {
            return true;
        }
    }
    false
}

fn rule_failure(broken: BrokenRule, commands: &[&Source]) -> Failure {
    let BrokenRule { id, moment, problem } = broken;
    let failure = match moment {
        Moment::Command(index) => Failure::at(commands[index], problem),
        Moment::Connecting => Failure::of_file(problem.with_evidence("when", "before the first command")),
        Moment::Closing => Failure {
            line: commands.last().map_or(1, |source| source.line),
            ..Failure::of_file(problem.with_evidence("when", "after the last command"))
        },
    };
    Failure { rule: Some(id), ..failure }
}
