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
mod script;
mod state;
mod subscription;

use std::{
    io::IsTerminal,
    rc::Rc,
    sync::Arc,
    time::{Duration, Instant},
};

use clap::Args;
use editor::{Keyboard, KeyboardEvent};
pub use interpreter::{Interpreter, Origin, Step};
pub use line::{Invocation, Line};
use script::Script;
use state::State;

use crate::{
    cli::{
        output::Output,
        render::{Style, inline, problem},
        session::{Server, Session},
        signals::{interrupted, interruptible, until_stopped},
    },
    client::{daemon, transport::Target},
    support::{
        os::Stop,
        problem::{Code, Problem, Result, Status},
        shutdown,
        text::{count, duration},
    },
    verify::test::statement::{Statement, is_assertion},
};

const RECONNECT_HINT: &str = "`reconnect` starts it again";

#[derive(Args)]
pub struct Repl {
    #[command(flatten)]
    server: Server,
    /// In a script, go on after a failure; the exit code is the first one's
    #[arg(long)]
    keep_going: bool,
}

impl Repl {
    pub async fn run(self, output: &Output) -> Result<()> {
        let mut plan = self.server.prepare(output)?;
        let origin = if std::io::stdin().is_terminal() { Origin::Keyboard } else { Origin::Script };
        let interpreter = Interpreter::attach(&mut plan, origin);
        let mut session = Session::open(plan, true).await?;
        let outcome = self.run_on(&mut session, interpreter).await;
        session.close().await;
        outcome
    }

    async fn run_on(&self, session: &mut Session, interpreter: Interpreter) -> Result<()> {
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
            let step = interpreter.subscribed(session, self.run_lines(session)).await?;
            if step == Step::Quit {
                return self.first_failure.or(self.unjudged_failure).map_or(Ok(()), |problem| Err(problem.reported()));
            }
            let printed_before = self.output.results_printed();
            let outcome = self.cancellable(self.reconnect(session)).await?.unwrap_or_else(|| Err(interrupted()));
            self.failed_reconnect = outcome.clone().err();
            self.conclude(outcome, printed_before, false)?;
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

    /// Runs lines until one needs a new connection, or there are no more.
    async fn run_lines(&mut self, session: &Session) -> Result<Step> {
        loop {
            self.output.set_json(self.is_json);
            self.has_reported_end = session.client.connection.ended().is_some();
            let Some(line) = interruptible(self.next_line(session)).await? else { return Ok(Step::Quit) };
            self.require_reader(&line)?;

            let printed_before = self.output.results_printed();
            let outcome = match self.run_line(&line, session).await? {
                Ok(Some(step @ (Step::Quit | Step::Reconnect))) => return Ok(step),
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
                    .hint(RECONNECT_HINT)
            }
            _ => problem.hint(RECONNECT_HINT),
        }
    }

    /// Waits for a line, and meanwhile keeps the catalogue fresh and answers Tab.
    async fn next_line(&mut self, session: &Session) -> Result<Option<String>> {
        let keyboard = match &mut self.input {
            Input::Script(script) => return script.next().await,
            Input::Keyboard(keyboard) => keyboard,
        };
        let _prompt = keyboard.show_prompt(session);
        loop {
            tokio::select! {
                event = keyboard.next() => match event {
                    KeyboardEvent::Line(line) => return Ok(Some(line)),
                    KeyboardEvent::EndOfInput => return Ok(None),
                    KeyboardEvent::Tab { request, suggestions } => {
                        let _ = suggestions.send(complete::ask_server(&session.client, *request).await);
                    }
                },
                () = self.state.list_changed.notified() => self.state.report_list_changes(&session.client).await,
                ended = session.client.connection.transport.ended(), if !self.has_reported_end => {
                    self.has_reported_end = true;
                    self.output.problem(&ended.clone().hint(RECONNECT_HINT));
                }
            }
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

    /// Lists everything again, and says what changed. A failure is reported, and is not the line's.
    async fn refresh(&self, session: &Session) -> String {
        match self.state.refresh(&session.client).await {
            Ok(changes) => changes,
            Err(problem) => {
                self.output.problem(&problem);
                String::new()
            }
        }
    }

    async fn reconnect(&self, session: &mut Session) -> Result<()> {
        // A script has listed nothing so far, and the changes need something to be compared with.
        if !self.state.is_interactive && session.client.connection.ended().is_none() {
            self.refresh(session).await;
        }
        session.client.close().await;
        session.plan.live.forget_warnings();

        let started = Instant::now();
        if let Target::Kept(name) = &session.plan.target {
            daemon::restart(name).await?;
        }
        self.interpreter.connect_again(session).await?;
        let taken = duration(started.elapsed());

        let knew_tools = self.state.catalogue().is_loaded();
        let changes = self.refresh(session).await;
        let summary = if !knew_tools {
            self.state.catalogue().summary()
        } else if changes.is_empty() {
            "no tool changed".to_owned()
        } else {
            changes
        };
        self.output.note(&format!("reconnected in {taken}; {summary}"));
        Ok(())
    }
}
