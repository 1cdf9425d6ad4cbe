//! The REPL: the command line's actions on one connection, from a keyboard or a script.

mod complete;
mod editor;
mod history;
mod line;
mod script;
mod state;

use std::{io::IsTerminal, sync::Arc, time::Duration};

use clap::Args;
use editor::{Keyboard, Typed};
use line::Step;
use script::Script;
use state::State;

use crate::{
    cli::{
        output::Output,
        render::{Style, inline, problem},
        session::{Server, Session},
        signals::{interrupted, until_stopped},
    },
    support::{
        os::Stop,
        problem::{Problem, Result},
        text::duration,
    },
};

const RESUBSCRIBE_AFTER: Duration = Duration::from_secs(2);

#[derive(Args)]
pub struct Repl {
    #[command(flatten)]
    server: Server,
    /// In a script, go on after a failure; the exit code is the first one's
    #[arg(long)]
    keep_going: bool,
}

enum Input {
    Keyboard(Keyboard),
    Script(Script),
}

struct Loop {
    output: Output,
    input: Input,
    state: Arc<State>,
    keeps_going: bool,
    /// `--json` was given for the whole run, and not for one line.
    is_json: bool,
    first_failure: Option<Problem>,
    /// Why the last `reconnect` left no connection.
    failed_reconnect: Option<Problem>,
}

impl Repl {
    pub async fn run(self, output: &Output) -> Result<()> {
        let mut plan = self.server.prepare(output)?;
        let state = Arc::new(State::new(output.clone()));
        plan.trace = plan.trace.with(state.clone());
        let mut session = Session::open(plan, true).await?;
        let input = match std::io::stdin().is_terminal() {
            true => Keyboard::start(&session, state.clone()).map(Input::Keyboard),
            false => Script::start().map(Input::Script),
        };
        let outcome = match input {
            Ok(input) => {
                let (keeps_going, is_json) = (self.keep_going, output.is_json());
                Loop {
                    output: output.clone(),
                    input,
                    state,
                    keeps_going,
                    is_json,
                    first_failure: None,
                    failed_reconnect: None,
                }
                .run(&mut session)
                .await
            }
            Err(problem) => Err(problem),
        };
        session.close().await;
        outcome
    }
}

impl Loop {
    fn is_interactive(&self) -> bool {
        matches!(self.input, Input::Keyboard(_))
    }

    async fn run(mut self, session: &mut Session) -> Result<()> {
        if self.is_interactive() {
            self.refresh(session).await;
            let paint = self.output.stderr_paint();
            let client = &session.client;
            let about = format!("({}, {}): {}", client.revision(), client.transport, self.state.catalogue().summary());
            self.output.say(&format!("{} {}", paint.styled(Style::Name, &client.identity.name()), inline(&about)));
            self.output.say(&paint.dim("Type a tool's name, or help. Tab completes, Ctrl-D quits."));
        }
        loop {
            let (state, follows_lists) = (self.state.clone(), self.is_interactive());
            let step = tokio::select! {
                step = self.serve(session) => step?,
                never = stay_subscribed(session, &state, follows_lists) => never,
            };
            if step == Step::Quit {
                return self.first_failure.map_or(Ok(()), |problem| Err(problem.reported()));
            }
            let printed = self.output.results_printed();
            let outcome = self.reconnect(session).await;
            self.failed_reconnect = outcome.clone().err();
            self.conclude(outcome, printed)?;
        }
    }

    /// Runs lines until one needs a new connection, or there are no more.
    async fn serve(&mut self, session: &Session) -> Result<Step> {
        let mut knows_of_end = session.client.connection.ended().is_some();
        loop {
            self.output.set_json(self.is_json);
            let Some(line) =
                until_stopped(self.next_line(session, &mut knows_of_end)).await.map_err(|_| interrupted())??
            else {
                return Ok(Step::Quit);
            };
            let printed = self.output.results_printed();
            self.state.start_line();
            let started = session.client.connection.clock().now();
            let outcome = match until_stopped(line::run(&line, session, &self.state)).await {
                Ok(outcome) => outcome,
                Err(Stop::Interrupt) if self.is_interactive() => {
                    self.output.clear_status();
                    self.output.note(if self.state.has_called() {
                        "cancelled; the tool may have run"
                    } else {
                        "cancelled"
                    });
                    Ok(Step::Done)
                }
                Err(_) => return Err(interrupted()),
            };
            self.output.clear_status();
            self.state.stop_noting();
            session.plan.terminal.wait_for_keyboard().await;
            match outcome {
                Ok(step @ (Step::Quit | Step::Reconnect)) => return Ok(step),
                Ok(Step::Blank) => continue,
                Ok(Step::Timed) if self.is_interactive() => {
                    let taken = session.client.connection.clock().now() - started;
                    self.output.say(&self.output.stderr_paint().dim(&format!("({})", duration(taken))));
                }
                _ => {}
            }
            knows_of_end = session.client.connection.ended().is_some();
            self.conclude(outcome.map(drop).map_err(|problem| self.explain(session, problem)), printed)?;
        }
    }

    fn explain(&self, session: &Session, problem: Problem) -> Problem {
        let Some(ended) = session.client.connection.ended() else { return session.locate_stderr(problem) };
        match &self.failed_reconnect {
            // That end is the old server's, which we closed ourselves.
            Some(why) if problem.code == ended.code => {
                Problem::new(why.code, format!("nothing was sent, since the last reconnect failed: {}", why.message))
                    .with_all_evidence(why.evidence.clone())
            }
            _ => problem,
        }
        .hint("`reconnect` starts it again")
    }

    /// Waits for a line, and meanwhile keeps the catalogue fresh and answers Tab.
    async fn next_line(&mut self, session: &Session, knows_of_end: &mut bool) -> Result<Option<String>> {
        let keyboard = match &mut self.input {
            Input::Script(script) => return script.next().await,
            Input::Keyboard(keyboard) => keyboard,
        };
        let _prompt = keyboard.prompt(session);
        loop {
            tokio::select! {
                typed = keyboard.next() => match typed {
                    Typed::Line(line) => return Ok(line),
                    Typed::Tab(request, answer) => _ = answer.send(complete::ask_server(&session.client, request).await),
                },
                () = self.state.list_changed.notified() => {
                    let changes = self.state.refresh(&session.client).await.unwrap_or_else(|problem| problem.message.clone());
                    (!changes.is_empty()).then(|| self.output.note(&changes));
                }
                ended = session.client.connection.transport.ended(), if !*knows_of_end => {
                    *knows_of_end = true;
                    self.output.problem(&ended.clone().hint("`reconnect` starts it again"));
                }
            }
        }
    }

    /// Reports how a line went. In a JSON script, each line gives exactly one line of stdout.
    fn conclude(&mut self, outcome: Result<()>, printed_before: usize) -> Result<()> {
        let Input::Script(script) = &self.input else {
            outcome.err().iter().for_each(|problem| self.output.problem(problem));
            return Ok(());
        };
        let outcome = outcome.map_err(|problem| problem.with_evidence("line", script.line.to_string()));
        if self.output.is_json() && self.output.results_printed() == printed_before {
            self.output.report(&outcome.as_ref().map_or_else(problem::json, |()| "{}".to_owned()))?;
        }
        match outcome {
            Err(problem) if self.keeps_going && !self.output.has_reader_left() => {
                self.output.problem(&problem);
                self.first_failure.get_or_insert(problem);
                Ok(())
            }
            outcome => outcome,
        }
    }

    async fn refresh(&self, session: &Session) -> String {
        let refreshed = crate::cli::signals::interruptible(self.state.refresh(&session.client)).await;
        refreshed.inspect_err(|problem| self.output.problem(problem)).unwrap_or_default()
    }

    async fn reconnect(&mut self, session: &mut Session) -> Result<()> {
        if !self.is_interactive() && session.client.connection.ended().is_none() {
            self.refresh(session).await;
        }
        session.close().await;
        session.plan.live.forget_warnings();
        let mut plan = session.plan.clone();
        plan.options.log_level = self.state.log_level.lock().clone().or(plan.options.log_level);
        let reopened = Session::open(plan, true).await?;
        *session = Session { last_result: session.last_result.clone(), ..reopened };
        let knew_tools = self.state.catalogue().is_loaded();
        let changes = self.refresh(session).await;
        let news = if !knew_tools {
            self.state.catalogue().summary()
        } else if changes.is_empty() {
            "no tool changed".to_owned()
        } else {
            changes
        };
        self.output.note(&format!("reconnected in {}; {news}", duration(session.client.connect_time)));
        Ok(())
    }
}

/// Keeps the subscription to list changes, and to what `watch` has named, for as long as the connection lasts.
async fn stay_subscribed(session: &Session, state: &State, follows_lists: bool) -> Step {
    let mut interests = state.interest.subscribe();
    loop {
        let interest = interests.borrow_and_update().clone();
        let watch = async {
            if follows_lists || interest.is_some() {
                let outcome = session
                    .client
                    .watch(&interest.unwrap_or_default(), || _ = state.subscribed.send_replace(Ok(())))
                    .await;
                let may_pass = outcome
                    .as_ref()
                    .err()
                    .is_none_or(|problem| problem.code == crate::support::problem::Code::ConnectionLost);
                let _ = state.subscribed.send_replace(outcome);
                if may_pass && session.client.connection.ended().is_none() {
                    return tokio::time::sleep(RESUBSCRIBE_AFTER).await;
                }
            }
            std::future::pending().await
        };
        tokio::select! { () = watch => {}, _ = interests.changed() => {} }
    }
}
