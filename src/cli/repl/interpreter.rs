//! Runs lines on a session, for the REPL and for `test` alike.
//!
//! It runs one line when it is asked to, and says how that went. Where the lines come from, what is printed about a
//! failure and whether the next line runs are for its caller to decide.

use std::{
    cell::{Cell, Ref, RefCell},
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{
    answers::LineAnswers,
    draft::Draft,
    line::{Command, Invocation, Line, LineFlags, is_command},
    local,
    state::State,
    subscription,
};
use crate::{
    cli::{
        actions::Action,
        filter,
        input::read_text,
        output::{Output, detail_of},
        prompt::notifications::on_notification,
        render::frames::Detail,
        session::{Plan, Session},
    },
    client::{Answers, Client, Timeouts},
    protocol::{catalogue::ListKind, wire::Message},
    schema::arguments::Word,
    support::{
        files,
        problem::{Code, Problem, Result, Status},
        text::quoted,
    },
    verify::test::{
        assertion::{Assertion, LastCommand, Outcome},
        discover::is_test,
        snapshots::Snapshots,
        statement::{ComputedArgument, is_assertion},
    },
};

/// What a line turned out to be, which tells the caller how to go on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Step {
    Done,
    /// It went to the server, so its time is worth showing.
    Timed,
    Reconnect,
    Quit,
}

/// Where the lines come from.
#[derive(PartialEq, Eq)]
pub enum Origin {
    Keyboard,
    Script,
    Test,
}

pub struct Interpreter {
    pub state: Arc<State>,
    origin: Origin,
    /// Where the files that arguments name are, if not in the working directory.
    folder: Option<PathBuf>,
    answers: Arc<LineAnswers>,
    last: RefCell<Option<LastCommand>>,
    draft: RefCell<Draft>,
    /// How much of the traffic is shown for a line without `-v`.
    detail: Cell<Option<Detail>>,
}

impl Interpreter {
    /// Makes the plan's connections report to the interpreter, and take their answers from it.
    pub fn attach(plan: &mut Plan, origin: Origin) -> Self {
        let state = Arc::new(State::new(plan.output.clone(), origin == Origin::Keyboard));
        let answers = Arc::new(LineAnswers::new(plan.answers.clone(), plan.terminal.clone()));
        plan.trace = plan.trace.with(state.clone());
        plan.options.handler = answers.clone();
        let listener = state.clone();
        on_notification(&mut plan.options, move |message| listener.show_notification(message));
        Self {
            state,
            origin,
            folder: None,
            answers,
            last: RefCell::default(),
            draft: RefCell::default(),
            detail: Cell::new(plan.output.detail()),
        }
    }

    pub fn read_files_in(&mut self, folder: &Path) {
        self.folder = Some(folder.to_owned());
    }

    pub fn last_command(&self) -> Ref<'_, Option<LastCommand>> {
        self.last.borrow()
    }

    /// Runs a line, whose text is `source`. Dropping the future cancels it.
    pub async fn run(
        &self,
        line: &Line,
        source: &str,
        session: &Session,
        snapshots: Option<&mut Snapshots>,
    ) -> Result<Step> {
        self.state.start_line();
        match line {
            Line::Help(text) => local::print_text(&session.plan.output, "help", text)?,
            Line::Expect(assertion) => {
                self.check(assertion, session, snapshots).await?;
                self.add_to_draft(|draft| draft.add_assertion(source.trim()));
            }
            Line::Command(invocation) => return self.run_command(invocation, source, session).await,
        }
        Ok(Step::Done)
    }

    /// Reads and runs a line that has just arrived. `None` if it is blank.
    pub async fn run_text(&self, text: &str, session: &Session) -> Result<Option<Step>> {
        match Line::parse(text) {
            Ok(Some(line)) => self.run(&line, text, session, None).await.map(Some),
            Ok(None) => Ok(None),
            Err(problem) => {
                self.state.start_line();
                if !is_assertion(text) {
                    self.note_failure(&problem, session);
                }
                Err(problem)
            }
        }
    }

    /// Keeps an assertion from taking the command before a failed one for the last.
    fn note_failure(&self, problem: &Problem, session: &Session) {
        self.last.replace(Some(LastCommand {
            label: String::new(),
            request: None,
            outcome: Outcome::Failed(problem.clone()),
        }));
        self.forget_value(None, session);
    }

    async fn check(&self, assertion: &Assertion, session: &Session, snapshots: Option<&mut Snapshots>) -> Result<()> {
        let Some(last) = self.last.borrow().clone() else {
            return Err(Problem::usage("there is no command to expect anything of").hint("first run a command"));
        };
        if let Assertion::Snapshot { expression } = assertion
            && self.origin == Origin::Keyboard
        {
            filter::print(session, expression).await?;
            session.plan.output.note("only `mcpcli test` compares snapshots; `save FILE.mcp` keeps this line for it");
            return Ok(());
        }
        assertion.check(&last, &session.scope, &session.client, snapshots).await
    }

    async fn run_command(&self, invocation: &Invocation, source: &str, session: &Session) -> Result<Step> {
        warn_of_hidden_tool(&invocation.words[0], session);
        let _settings = LineSettings::apply(&invocation.flags, self, session);
        let command = &invocation.command;
        if !command.has_value() {
            let outcome = self.run_local(command, session).await;
            if let Err(problem) = &outcome {
                self.note_failure(problem, session);
            }
            return outcome;
        }

        // This is what stays if the line is cancelled.
        let cancelled = Outcome::Failed(Problem::new(Code::Interrupted, "it was cancelled"));
        self.last.replace(Some(LastCommand { label: String::new(), request: None, outcome: cancelled }));
        let gives_result = command.runs_a_handler() || matches!(command, Command::Raw(_));
        session.plan.output.set_cuts_results(gives_result && self.origin == Origin::Keyboard);
        let performed = self.run_action(command, session).await;
        let request = self.state.request_of_line();
        let outcome = match &performed {
            Ok(()) => Outcome::Succeeded,
            Err(problem) => classify(problem, command, request.as_ref(), &session.client),
        };
        self.keep_value(invocation, &outcome, session);
        let last = LastCommand { label: invocation.label(), request, outcome };
        let given = self.answers.take_given();
        self.add_to_draft(|draft| draft.add_command(invocation, source, &last, session.scope.last_result(), given));
        self.last.replace(Some(last));
        performed?;
        Ok(if gives_result { Step::Timed } else { Step::Done })
    }

    fn keep_value(&self, invocation: &Invocation, outcome: &Outcome, session: &Session) {
        match outcome {
            Outcome::Failed(_) => return self.forget_value(invocation.variable.as_deref(), session),
            Outcome::Refused(problem) if problem.rpc.is_some() => session.scope.set_last(problem.rpc.clone()),
            Outcome::Refused(_) | Outcome::Succeeded => {}
        }
        if let Some(name) = &invocation.variable {
            session.scope.name_last(name);
        }
    }

    /// A script that goes on after a failure must not act on an older value. A person who made a typo will want it.
    fn forget_value(&self, variable: Option<&str>, session: &Session) {
        if self.origin == Origin::Keyboard && self.state.request_of_line().is_none() {
            return;
        }
        session.scope.set_last(None);
        if let Some(name) = variable {
            session.scope.forget(name);
        }
    }

    /// A test must lose the server's state where the session did.
    pub fn note_restart(&self) {
        self.add_to_draft(Draft::add_restart);
    }

    fn add_to_draft(&self, add: impl FnOnce(&mut Draft)) {
        if self.origin != Origin::Test {
            add(&mut self.draft.borrow_mut());
        }
    }

    async fn run_action(&self, command: &Command, session: &Session) -> Result<()> {
        files::start_command();
        let mut words = Vec::new();
        for word in command.argument_words() {
            words.push(match ComputedArgument::of_word(word) {
                Some(argument) => Word::Literal(argument.key.to_owned(), session.scope.compute(&argument).await?),
                None => Word::parse(word, |path| self.read_file(path))?,
            });
        }
        self.state.start_capturing();
        match command {
            Command::Call(action) => action.run(session, words).await,
            Command::Read(action) => action.run(session, words).await,
            Command::Prompt(action) => action.run(session, words).await,
            Command::Raw(action) => {
                // A notification has no result to take the place of the last.
                session.scope.set_last(None);
                action.run(session, words).await
            }
            Command::List(action) => action.run(session, words).await,
            Command::Describe(action) => action.run(session, words).await,
            Command::Init(action) => action.run(session, words).await,
            _ => Ok(()),
        }
    }

    fn read_file(&self, path: &str) -> Result<String> {
        match &self.folder {
            Some(folder) => files::read_text(&folder.join(path)),
            None => read_text(path),
        }
    }

    async fn run_local(&self, command: &Command, session: &Session) -> Result<Step> {
        let output = &session.plan.output;
        // `save` must not replace a file that the command before it has read or written.
        if !matches!(command, Command::Save { .. }) {
            files::start_command();
        }
        match command {
            Command::Ping => local::ping(session, &self.state).await?,
            Command::Watch { uris } => subscription::add(uris.clone(), &self.state).await?,
            Command::Log { level } => local::set_log_level(level, session, &self.state).await?,
            Command::Frames { switch } => self.detail.set(if switch == "on" { Some(Detail::Frames) } else { None }),
            Command::Stderr { switch } => session.plan.live.set_shows_stderr(switch == "on"),
            Command::Last => local::print_last(output, &self.state)?,
            Command::Save { file } if is_test(file) => self.save_test(file, output)?,
            Command::Save { file } => local::save(file, session)?,
            Command::Reconnect => {
                self.add_to_draft(|draft| draft.add_line("reconnect"));
                return Ok(Step::Reconnect);
            }
            Command::Quit => return Ok(Step::Quit),
            _ => {}
        }
        Ok(Step::Done)
    }

    fn save_test(&self, file: &Path, output: &Output) -> Result<()> {
        self.draft.borrow_mut().save(file)?;
        output.note(&format!(
            "saved the session to {}; `mcpcli test` with --update writes its snapshots",
            file.display()
        ));
        if let Some(warning) = self.draft.borrow().warning() {
            output.warn(&warning);
        }
        Ok(())
    }

    /// Does some work on the session, while a subscription keeps the notifications coming.
    pub async fn subscribed<T>(&self, session: &Session, work: impl Future<Output = T>) -> T {
        tokio::select! {
            outcome = work => outcome,
            never = subscription::maintain(&session.client, &self.state) => match never {},
        }
    }

    /// Gives the session a new connection in place of one that has been closed. The variables stay.
    pub async fn connect_again(&self, session: &mut Session) -> Result<()> {
        let mut plan = session.plan.clone();
        if let Some(level) = self.state.log_level.lock().clone() {
            plan.options.log_level = Some(level);
        }
        session.client = plan.connect().await?;
        Ok(())
    }
}

fn warn_of_hidden_tool(name: &str, session: &Session) {
    if is_command(name) && session.client.cached(ListKind::Tools).is_some_and(|tools| tools.find(name).is_some()) {
        session
            .plan
            .output
            .warn(&format!("this is the REPL's own `{name}`; the server's tool of that name is `call {name}`"));
    }
}

/// Tells the server's own no to this very command from every other failure.
fn classify(problem: &Problem, command: &Command, request: Option<&Message>, client: &Client) -> Outcome {
    let is_answer = problem.code == Code::ToolError || (problem.rpc.is_some() && problem.status() == Status::Refused);
    // With no request of its own, what was refused is the list that it needed.
    if !is_answer || (command.runs_a_handler() && request.is_none()) {
        return Outcome::Failed(problem.clone());
    }
    match request.and_then(|request| unlisted_name(request, client)) {
        Some(unlisted) => Outcome::Failed(unlisted),
        None => Outcome::Refused(problem.clone()),
    }
}

/// Under `--no-validate` a misspelt name reaches the server, which refuses it as it would refuse anything.
fn unlisted_name(request: &Message, client: &Client) -> Option<Problem> {
    let kind = match &*request.method() {
        "tools/call" => ListKind::Tools,
        "prompts/get" => ListKind::Prompts,
        _ => return None,
    };
    let name = request.subject()?;
    if client.cached(kind)?.find(&name).is_some() {
        return None;
    }
    Some(Problem::new(Code::UnknownName, format!("the server has no {} {}", kind.names().noun, quoted(&name))))
}

/// What the flags of a line have changed. Dropping it puts that back, also when the line is cancelled.
struct LineSettings<'a> {
    interpreter: &'a Interpreter,
    session: &'a Session,
}

impl<'a> LineSettings<'a> {
    fn apply(flags: &LineFlags, interpreter: &'a Interpreter, session: &'a Session) -> Self {
        let Session { plan, client, .. } = session;
        plan.output.set_json(plan.output.is_json() || flags.json);
        interpreter.answers.take_given();
        interpreter.answers.set(flags.answers());
        let usual = client.options.timeouts;
        client.set_timeouts(Some(Timeouts {
            idle: flags.timeout.unwrap_or(usual.idle),
            total: flags.max_time.unwrap_or(usual.total),
        }));
        plan.live.set_detail(detail_of(flags.verbose).or(interpreter.detail.get()));
        Self { interpreter, session }
    }
}

impl Drop for LineSettings<'_> {
    fn drop(&mut self) {
        self.interpreter.answers.set(Answers::default());
        self.session.client.set_timeouts(None);
        self.session.plan.output.set_cuts_results(false);
        self.session.plan.live.set_detail(self.interpreter.detail.get());
    }
}
