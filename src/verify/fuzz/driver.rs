//! Makes calls on a server, watches what else the server does meanwhile, and starts it again when asked.

use std::{collections::VecDeque, rc::Rc, sync::Arc, time::Duration};

use parking_lot::Mutex;
use serde_json::Value;
use tokio::time::{Instant, sleep_until, timeout};

use super::{
    call::{Call, converted},
    symptom::{self, Kind, Symptom},
    wording::without_prefix,
};
use crate::{
    client::{
        Client, Options,
        trace::{Sink, Trace},
        transport::{Target, Transport},
    },
    protocol::{
        event::{Direction, Event, EventKind},
        value::value_of,
        wire::DefectKind,
    },
    schema::generate::Breach,
    support::{
        json::JsonBuf,
        problem::{Code, Result, Status},
        text::{duration, preview},
    },
};

/// How many earlier calls are kept, to find those that a bug depends on.
const MAX_HISTORY: usize = 4096;
const MAX_STDERR_LINES: usize = 400;

/// A call as it went out on the present connection.
#[derive(Clone)]
pub struct Sent {
    pub call: Rc<Call>,
    /// With the ids that this server gave.
    pub arguments: Value,
    /// The value of its result, if other calls take an id from that.
    pub value: Option<Rc<Value>>,
}

#[derive(Default)]
pub struct Outcome {
    /// The value of the result, if the call succeeded.
    pub value: Option<Rc<Value>>,
    pub symptom: Option<Symptom>,
    /// The server's words, if it refused.
    pub refusal: Option<String>,
    pub latency: Duration,
}

/// What a server has done besides reply, since this was last taken.
#[derive(Default)]
struct SideEffects {
    stray_line: Option<String>,
    stderr: Vec<String>,
    has_progressed: bool,
}

#[derive(Default)]
struct Observer(Mutex<SideEffects>);

impl Sink for Observer {
    fn event(&self, event: &Event) {
        let mut seen = self.0.lock();
        match &event.kind {
            EventKind::Stderr(line) if seen.stderr.len() < MAX_STDERR_LINES => {
                seen.stderr.push(String::from_utf8_lossy(line).into_owned());
            }
            EventKind::Frame(Direction::ToClient, frame) => {
                if frame.defects.iter().any(|defect| defect.kind == DefectKind::StrayOutput) {
                    seen.stray_line.get_or_insert_with(|| preview(&frame.bytes, 200));
                }
                seen.has_progressed |=
                    frame.messages.iter().any(|message| message.method() == "notifications/progress");
            }
            _ => {}
        }
    }
}

/// A result that later calls take an id from.
struct Source {
    call: Rc<Call>,
    value: Rc<Value>,
    /// A tool has removed what it names.
    is_used_up: bool,
}

pub struct Driver {
    pub client: Client,
    trace: Trace,
    observer: Arc<Observer>,
    /// The shortest time between two calls.
    interval: Duration,
    next_call_at: Instant,
    pub calls_sent: u64,
    /// The calls on the present connection, oldest first.
    pub history: VecDeque<Sent>,
    sources: Vec<Source>,
    /// The server has died or hung.
    is_broken: bool,
}

impl Driver {
    pub async fn connect(target: Target, options: Options, trace: &Trace, interval: Duration) -> Result<Self> {
        let observer = Arc::new(Observer::default());
        let trace = trace.with(observer.clone());
        let client = Client::connect(target, options, &trace).await?;
        Ok(Self {
            client,
            trace,
            observer,
            interval,
            next_call_at: Instant::now(),
            calls_sent: 0,
            history: VecDeque::new(),
            sources: Vec::new(),
            is_broken: false,
        })
    }

    /// Whether a restart gives a new process, and not only a new connection.
    pub fn owns_server(&self) -> bool {
        matches!(self.client.target, Target::Command(_))
    }

    pub fn is_broken(&self) -> bool {
        self.is_broken
    }

    /// Makes sure that the server has had no call yet.
    pub async fn make_fresh(&mut self) -> Result<()> {
        if self.history.is_empty() && !self.is_broken {
            return Ok(());
        }
        self.client.close().await;
        // The revision is known by now, which saves a probe.
        let options = Options { protocol: Some(self.client.revision()), ..self.client.options.clone() };
        self.client = Client::connect(self.client.target.clone(), options, &self.trace).await?;
        self.history.clear();
        self.sources.clear();
        self.is_broken = false;
        Ok(())
    }

    /// Makes a call, after any that it needs an id from. Fails only if fuzzing cannot go on.
    pub async fn perform(&mut self, call: &Rc<Call>, limit: Duration) -> Result<Outcome> {
        if self.is_broken {
            self.make_fresh().await?;
        }
        if self.history.is_empty() {
            // What a server prints as it starts is no tool's doing.
            self.take_side_effects();
        } else if let Some(symptom) = self.late_symptom(Duration::ZERO).await {
            return Ok(Outcome { symptom: Some(symptom), ..Outcome::default() });
        }
        let mut arguments = call.arguments.clone();
        for binding in &call.bindings {
            let source = &binding.origin.call;
            if self.source(source, call).is_none() {
                let outcome = Box::pin(self.perform(source, self.client.options.timeouts.idle)).await?;
                if self.is_broken {
                    return Ok(Outcome { symptom: outcome.symptom, ..Outcome::default() });
                }
            }
            let id = self.source(source, call).and_then(|value| binding.origin.location.find(value));
            let Some(argument) = arguments.pointer_mut(&binding.pointer) else { continue };
            // An id from another server's run may name anything here, so without a new one there is no call.
            let Some(id) = id.and_then(|id| converted(&id, argument.is_string())) else {
                return Ok(Outcome::default());
            };
            *argument = id;
        }
        self.send(Sent { call: call.clone(), arguments, value: None }, limit).await
    }

    fn source(&self, source: &Rc<Call>, user: &Call) -> Option<&Value> {
        let found = self.sources.iter().rev().find(|found| Rc::ptr_eq(&found.call, source))?;
        if found.is_used_up && user.tool.removes() { None } else { Some(&found.value) }
    }

    async fn send(&mut self, sent: Sent, limit: Duration) -> Result<Outcome> {
        if !self.interval.is_zero() {
            sleep_until(self.next_call_at).await;
            self.next_call_at = Instant::now() + self.interval;
        }
        let call = sent.call.clone();
        let tool = &call.tool;
        let arguments = JsonBuf::of(&sent.arguments);
        self.calls_sent += 1;
        if self.history.len() == MAX_HISTORY {
            self.history.pop_front();
        }
        self.history.push_back(sent);
        self.take_side_effects();

        let started = Instant::now();
        let reply = timeout(limit, self.client.call(&tool.name, Some(tool.entry.view()), arguments.view())).await;
        let mut outcome = Outcome { latency: started.elapsed(), ..Outcome::default() };
        match reply {
            Ok(reply) => self.judge(&call, reply, &mut outcome)?,
            // A tool that reports progress is slow, and not stuck.
            Err(_) if self.observer.0.lock().has_progressed => {}
            Err(_) => {
                outcome.symptom = Some(Symptom::new(Kind::Hang, format!("no reply came within {}", duration(limit))))
            }
        }
        if outcome.symptom.is_none() {
            outcome.symptom = self.stray_symptom();
        }
        if let Some(symptom) = outcome.symptom.take() {
            outcome.symptom = Some(self.with_stderr(symptom).await);
        }
        Ok(outcome)
    }

    fn judge(&mut self, call: &Rc<Call>, reply: Result<JsonBuf>, outcome: &mut Outcome) -> Result<()> {
        outcome.symptom = symptom::of_outcome(&call.tool, self.client.revision(), &reply);
        match reply {
            Ok(result) if result.view().flag("isError") => {
                let text = result.view().items("content").find_map(|block| block.get_str("text"));
                outcome.refusal = Some(preview(without_prefix(&text.unwrap_or_default()), 400));
            }
            Ok(result) => {
                let value = Rc::new(value_of(result.view()).view().to_value());
                self.remember(call, value.clone());
                outcome.value = Some(value);
                if call.breach == Some(Breach::Bound) && outcome.symptom.is_none() {
                    outcome.symptom = symptom::of_accepted(&call.tool, JsonBuf::of(&call.arguments).view());
                }
            }
            Err(_) if outcome.symptom.is_some() => {}
            Err(problem)
                if problem.status() == Status::Refused
                    || matches!(problem.code, Code::Unanswered | Code::BadRequest) =>
            {
                outcome.refusal = Some(preview(&problem.message, 200));
            }
            Err(problem) => return Err(problem),
        }
        Ok(())
    }

    /// Keeps the result only while something, such as a harvested id, may still refer to its call.
    fn remember(&mut self, call: &Rc<Call>, value: Rc<Value>) {
        for source in &mut self.sources {
            source.is_used_up |= call.tool.removes()
                && call.bindings.iter().any(|binding| Rc::ptr_eq(&binding.origin.call, &source.call));
        }
        self.sources.retain(|source| source.call.is_source.get() && !Rc::ptr_eq(&source.call, call));
        if call.is_source.get()
            && let Some(sent) = self.history.back_mut()
        {
            sent.value = Some(value.clone());
        }
        self.sources.push(Source { call: call.clone(), value, is_used_up: false });
    }

    /// Waits for what a call may do after its reply.
    pub async fn late_symptom(&mut self, wait: Duration) -> Option<Symptom> {
        if !wait.is_zero() {
            let _ = timeout(wait, self.client.connection.transport.ended()).await;
        }
        let symptom = match self.client.connection.ended() {
            Some(problem) => Symptom::new(Kind::Exit, &problem.message),
            None => self.stray_symptom()?,
        };
        Some(self.with_stderr(symptom).await)
    }

    fn stray_symptom(&self) -> Option<Symptom> {
        let line = self.observer.0.lock().stray_line.take()?;
        Some(Symptom::new(Kind::StrayStdout, format!("it printed to stdout, which is for messages only: {line}")))
    }

    async fn with_stderr(&mut self, symptom: Symptom) -> Symptom {
        self.is_broken |= symptom.kind.is_fatal();
        // The end of a traceback may still be in the pipe.
        if let Transport::Stdio(stdio) = &self.client.connection.transport {
            stdio.tail().settled_evidence().await;
        }
        symptom.with_stderr(self.take_side_effects().stderr.join("\n"))
    }

    fn take_side_effects(&self) -> SideEffects {
        std::mem::take(&mut self.observer.0.lock())
    }
}
