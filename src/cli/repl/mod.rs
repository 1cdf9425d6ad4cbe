//! The REPL: the command line's actions on one connection, from a keyboard or a script.
//!
//! Lines run one at a time. Beside them a subscription keeps the notifications coming. Both borrow the session, so
//! both end for a `reconnect`, and start again on the new one.

mod answers;
mod catalogue;
mod complete;
mod draft;
mod editor;
mod history;
mod interpreter;
mod line;
mod local;
mod printer;
mod reconnect;
mod script;
mod state;
mod subscription;

use std::{io::IsTerminal, rc::Rc, sync::Arc, time::Duration};

use clap::Args;
use editor::{Keyboard, KeyboardEvent, ShownPrompt};
pub use interpreter::{Interpreter, Origin, Step};
pub use line::{Invocation, Line};
use reconnect::{Reason, daemon_status, open_when_mended};
use script::Script;
use state::State;

use crate::{
    cli::{
        output::Output,
        render::{Style, inline, problem},
        session::{Mode, Server, Session},
        signals::{interrupted, interruptible, until_stopped},
        sources::{Sources, WatchFlags, next_change},
    },
    support::{
        os::Stop,
        problem::{Code, Problem, Result, Status},
        shutdown,
        text::{count, duration},
    },
    verify::test::statement::{Statement, is_assertion},
};

#[derive(Args)]
pub struct Repl {
    #[command(flatten)]
    server: Server,
    /// In a script, go on after a failure; the exit code is the first one's
    #[arg(long)]
    keep_going: bool,
    #[command(flatten)]
    watch: WatchFlags,
}

impl Repl {
    pub async fn run(self, output: &Output) -> Result<()> {
        let mut plan = self.server.prepare(output)?;
        let origin = if std::io::stdin().is_terminal() { Origin::Keyboard } else { Origin::Script };
        let interpreter = Interpreter::attach(&mut plan, origin);
        let sources = self.watch.start(&plan)?;
        let mut session = match &sources {
            Some(sources) if interpreter.state.is_interactive => open_when_mended(plan, sources).await?,
            _ => Session::open(plan, Mode::Repl).await?,
        };
        let outcome = self.run_on(&mut session, interpreter, sources).await;
        session.close().await;
        outcome
    }

    async fn run_on(&self, session: &mut Session, interpreter: Interpreter, sources: Option<Sources>) -> Result<()> {
        let state = interpreter.state.clone();
        let input = if state.is_interactive {
            Input::Keyboard(Keyboard::start(session, state.clone())?)
        } else {
            Input::Script(Script::start()?)
        };
        let runner = Runner {
            output: state.output.clone(),
            input,
            keeps_going: self.keep_going,
            is_json: state.output.is_json(),
            state,
            interpreter: Rc::new(interpreter),
            unjudged_failure: None,
            first_failure: None,
            failed_reconnect: None,
            has_reported_end: false,
            sources,
            prompt: None,
            postponed_line: None,
        };
        runner.run(session).await
    }
}

fn accepts_failure(line: &str) -> bool {
    matches!(Statement::parse(line), Ok(Some(Statement::Expect(assertion))) if assertion.accepts_failure())
}

enum Input {
    Keyboard(Keyboard),
    Script(Script),
}

/// What the REPL does next.
enum Next {
    Line(String),
    Reconnect(Reason),
    End,
}

struct Runner {
    output: Output,
    input: Input,
    state: Arc<State>,
    interpreter: Rc<Interpreter>,
    keeps_going: bool,
    /// `--json` was given for the whole run, and not for one line.
    is_json: bool,
    /// The failure of the last command, which an `expect error` may yet accept.
    unjudged_failure: Option<Problem>,
    first_failure: Option<Problem>,
    /// Why the last `reconnect` left no connection.
    failed_reconnect: Option<Problem>,
    /// The user knows that the connection has ended.
    has_reported_end: bool,
    sources: Option<Sources>,
    /// It stays up while the server is started again, with what has been typed so far.
    prompt: Option<ShownPrompt>,
    /// A line that waits for the server to be started again.
    postponed_line: Option<String>,
}

impl Runner {
    async fn run(mut self, session: &mut Session) -> Result<()> {
        if self.state.is_interactive {
            if self.cancellable(self.refresh(session)).await?.is_none() {
                self.output.problem(&interrupted());
            }
            self.print_banner(session);
        }
        loop {
            let interpreter = self.interpreter.clone();
            let Some(reason) = interpreter.subscribed(session, self.run_lines(session)).await? else {
                return self.first_failure.or(self.unjudged_failure).map_or(Ok(()), |problem| Err(problem.reported()));
            };
            if !matches!(reason, Reason::Asked) {
                self.interpreter.note_restart();
            }
            let printed_before = self.output.results_printed();
            let outcome = self
                .cancellable(self.reconnect_to_latest(session, &reason))
                .await?
                .unwrap_or_else(|| Err(interrupted()));
            self.failed_reconnect = outcome.clone().err();
            if matches!(reason, Reason::Asked) {
                self.conclude(outcome, printed_before, false)?;
            } else if let Err(problem) = outcome {
                self.output.problem(&problem.hint(self.reconnect_hint()));
            }
        }
    }

    fn print_banner(&self, session: &Session) {
        let paint = self.output.stderr_paint();
        let client = &session.client;
        let about = format!("({}, {}): {}", client.revision(), client.transport, self.state.catalogue().summary());
        self.output.say(&format!("{} {}", paint.styled(Style::Name, &client.identity.name()), inline(&about)));
        self.output.say(&paint.dim("Type a tool's name, or help. Tab completes, Ctrl-D quits."));
    }

    /// `None` if Ctrl-C at the keyboard cancels the work. Any other signal, and any in a script, ends the REPL.
    async fn cancellable<T>(&self, work: impl Future<Output = T>) -> Result<Option<T>> {
        match until_stopped(work).await {
            Ok(outcome) => Ok(Some(outcome)),
            Err(Stop::Interrupt) if self.state.is_interactive => {
                shutdown::resume();
                self.output.clear_status();
                Ok(None)
            }
            Err(_) => Err(interrupted()),
        }
    }

    /// Runs lines until a new connection is needed, and says why. `None` when there are no more.
    async fn run_lines(&mut self, session: &Session) -> Result<Option<Reason>> {
        loop {
            self.output.set_json(self.is_json);
            self.has_reported_end = session.client.connection.ended().is_some();
            let line = match interruptible(self.next_input(session)).await? {
                Next::Line(line) => line,
                Next::Reconnect(reason) => return Ok(Some(reason)),
                Next::End => return Ok(None),
            };
            self.require_reader(&line)?;

            let printed_before = self.output.results_printed();
            let outcome = match self.run_line(&line, session).await? {
                Ok(Some(Step::Quit)) => return Ok(None),
                Ok(Some(Step::Reconnect)) => return Ok(Some(Reason::Asked)),
                Ok(None) => continue,
                Ok(Some(Step::Done | Step::Timed)) => Ok(()),
                Err(problem) => Err(self.explain(session, problem)),
            };
            let has_failed = outcome.is_err();
            self.conclude(outcome, printed_before, is_assertion(&line))?;
            if !has_failed && self.unjudged_failure.is_some() && accepts_failure(&line) {
                self.unjudged_failure = None;
            }
        }
    }

    /// The inner result is the line's own. The outer one fails if a signal ends the REPL.
    async fn run_line(&self, line: &str, session: &Session) -> Result<Result<Option<Step>>> {
        let clock = session.client.connection.clock();
        let started = clock.now();
        let outcome = self.cancellable(self.interpreter.run_text(line, session)).await?;
        self.output.clear_status();
        if outcome.is_none() {
            let has_called = self.state.has_line_called();
            self.output.note(if has_called { "cancelled; the tool may have run" } else { "cancelled" });
        }
        self.state.stop_capturing();
        session.plan.terminal.wait_for_keyboard().await;
        self.finish_guided_call(line, session);
        if self.state.is_interactive && matches!(outcome, Some(Ok(Some(Step::Timed)))) {
            self.print_time(clock.now() - started);
        }
        Ok(outcome.unwrap_or(Ok(Some(Step::Done))))
    }

    fn print_time(&self, taken: Duration) {
        self.output.say(&self.output.stderr_paint().dim(&format!("({})", duration(taken))));
    }

    /// A script stops when nobody reads its results. If it has commands left, it has not done its job.
    fn require_reader(&self, next_line: &str) -> Result<()> {
        let Input::Script(script) = &self.input else { return Ok(()) };
        if !self.output.has_reader_left() || line::is_blank_or_quit(next_line) {
            return Ok(());
        }
        let message = format!("stdout was closed, so the script was stopped before line {}", script.line);
        Err(Problem::new(Code::Unwritten, message).hint("read all of its output, or send that to /dev/null"))
    }

    /// Once the connection has ended, a line's problem says how to get it back.
    fn explain(&self, session: &Session, problem: Problem) -> Problem {
        let Some(ended) = session.client.connection.ended() else { return problem };
        match &self.failed_reconnect {
            // That end is the old server's, which we closed ourselves.
            Some(why) if problem.code == ended.code => {
                Problem::new(why.code, format!("nothing was sent, since the last reconnect failed: {}", why.message))
                    .with_all_evidence(why.evidence.clone())
                    .hint(self.reconnect_hint())
            }
            _ => problem.hint(self.reconnect_hint()),
        }
    }

    /// The next line, unless the server is to be started again before it runs.
    async fn next_input(&mut self, session: &Session) -> Result<Next> {
        if let Some(line) = self.postponed_line.take() {
            return Ok(Next::Line(line));
        }
        let next = self.wait_for_input(session).await?;
        if let Next::Line(line) = &next
            && !line::is_blank_or_quit(line)
            && let Some(reason) = self.overdue_reconnect(session).await
        {
            self.postponed_line = Some(line.clone());
            return Ok(Next::Reconnect(reason));
        }
        Ok(next)
    }

    /// Waits for a line, and meanwhile keeps the catalogue fresh, answers Tab and watches the sources.
    async fn wait_for_input(&mut self, session: &Session) -> Result<Next> {
        let hint = self.reconnect_hint();
        let keyboard = match &mut self.input {
            Input::Script(script) => return Ok(script.next().await?.map_or(Next::End, Next::Line)),
            Input::Keyboard(keyboard) => keyboard,
        };
        self.prompt.get_or_insert_with(|| keyboard.show_prompt(session));
        loop {
            tokio::select! {
                event = keyboard.next() => match event {
                    KeyboardEvent::Line(line) => {
                        self.prompt = None;
                        return Ok(Next::Line(line));
                    }
                    KeyboardEvent::EndOfInput => {
                        self.prompt = None;
                        return Ok(Next::End);
                    }
                    KeyboardEvent::Tab { request, suggestions } => {
                        let _ = suggestions.send(complete::ask_server(&session.client, *request).await);
                    }
                },
                files = next_change(self.sources.as_ref()) => return Ok(Next::Reconnect(Reason::Saved { files })),
                () = self.state.list_changed.notified() => self.state.report_list_changes(session).await,
                ended = session.client.connection.transport.ended(), if !self.has_reported_end => {
                    // If the new server did not start, joining it says why.
                    if daemon_status(session).await.is_some() {
                        return Ok(Next::Reconnect(Reason::RestartedByDaemon));
                    }
                    self.has_reported_end = true;
                    self.output.problem(&ended.clone().hint(hint));
                }
            }
        }
    }

    /// Leaves the whole command that a guided call came to in the history.
    fn finish_guided_call(&self, line: &str, session: &Session) {
        let added = std::mem::take(&mut *session.plan.terminal.guided_words.lock());
        if let Input::Keyboard(keyboard) = &self.input
            && !added.is_empty()
        {
            keyboard.add_to_history(history::finished_line(line, &added));
        }
    }

    /// Reports how a line went, and fails if that ends the script. Under `--json` each line prints exactly one line.
    fn conclude(&mut self, outcome: Result<()>, printed_before: usize, is_assertion: bool) -> Result<()> {
        let Input::Script(script) = &self.input else {
            if let Err(problem) = &outcome {
                self.output.problem(problem);
            }
            return Ok(());
        };
        let outcome = outcome.map_err(|problem| self.place_in_script(problem, script.line));
        if self.output.is_json() && self.output.results_printed() == printed_before {
            match &outcome {
                Ok(()) => self.output.report("{}")?,
                Err(problem) => self.output.report_masked(&problem::json(problem))?,
            }
        }
        if !is_assertion || outcome.is_err() {
            self.first_failure = self.first_failure.take().or(self.unjudged_failure.take());
        }
        let Err(problem) = outcome else { return Ok(()) };
        if !self.keeps_going {
            return Err(problem);
        }
        self.output.problem(&problem);
        if is_assertion {
            self.first_failure.get_or_insert(problem);
        } else {
            self.unjudged_failure = Some(problem);
        }
        Ok(())
    }

    /// Exit code 2 says that nothing was sent, and in a script that is true only of the line.
    fn place_in_script(&self, problem: Problem, line: usize) -> Problem {
        let problem = problem.with_evidence("line", line.to_string());
        let earlier_calls = self.state.calls_before_line();
        if problem.status() != Status::Usage || earlier_calls == 0 {
            return problem;
        }
        problem.with_evidence("sent", format!("{} by earlier lines", count(earlier_calls, "tool call")))
    }
}
