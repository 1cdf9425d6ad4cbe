//! The stages of a stdio connection, and the experiments on a server that stays silent.

use std::{path::Path, sync::Arc, time::Duration};

use tokio::{
    io::AsyncWriteExt,
    time::{sleep, timeout},
};
use url::Url;

use super::{Change, Exam, Fix, Verdict, agreement, cures::siblings};
use crate::{
    client::{
        Client, Request,
        trace::{Collector, Sink},
        transport::{Launch, Tail, Target, Transport, read_frames, read_stderr},
    },
    protocol::{
        Revision,
        event::{Direction, Event, EventKind},
        wire::Message,
    },
    support::{
        os,
        problem::{Cause, Code, Problem, Result},
        text::{preview, some_of},
    },
};

pub(super) const STAGES: &[&str] = &["command", "start", "framing", "handshake", "catalogue", "exit", "environment"];

/// How long a server may be silent before the experiments start. The real attempt goes on meanwhile.
const SUSPICIOUS_SILENCE: Duration = Duration::from_millis(2500);
const REPLY_TIMEOUT: Duration = Duration::from_millis(1500);
const FIRST_ID: &str = "1";

impl Exam<'_> {
    pub(super) async fn over_stdio(&mut self, launch: &Launch) -> Result<()> {
        let program = launch.resolve().map_err(|problem| self.fail("command", problem))?;
        self.end("command", Verdict::Ok, program.display().to_string());
        let connected = tokio::select! {
            connected = Client::connect(self.target.clone(), self.options.clone(), &self.trace) => connected.map_err(|problem| (problem, None)),
            found = self.explain_silence(launch) => Err(found),
        };
        let client = match connected {
            Ok(client) => client,
            Err((problem, cure)) => return Err(self.fail_to_start(launch, problem, cure).await),
        };
        let (started, first) = self.events.look(|events| {
            (events.first().map(|event| event.at), events.iter().find(|event| has_reply(event)).map(|event| event.at))
        });
        let start_up = first.unwrap_or_default().saturating_sub(started.unwrap_or_default());
        self.end_in("start", Verdict::Ok, "until its first message", start_up);
        let is_clean = self.events.look(|events| {
            events.iter().all(|event| !matches!(&event.kind, EventKind::Frame(_, frame) if !frame.defects.is_empty()))
        });
        let (verdict, detail) =
            if is_clean { (Verdict::Ok, "one message on each line") } else { (Verdict::Warn, "stdout needed repair") };
        self.end_in("framing", verdict, detail, Duration::ZERO);
        self.end_in("handshake", Verdict::Ok, agreement(&client), client.connect_time.saturating_sub(start_up));
        self.since = std::time::Instant::now();

        let listed = self.catalogue(&client).await;
        let exits = matches!(&client.connection.transport, Transport::Stdio(stdio) if stdio.close().await);
        listed?;
        match exits {
            true => self.end("exit", Verdict::Ok, "it exits when its input ends"),
            false => {
                self.end("exit", Verdict::Warn, "it keeps running after its input ends, so hosts may leave it behind")
            }
        }
        self.options.timeouts.idle = self.options.timeouts.idle.min(client.connect_time * 3 + REPLY_TIMEOUT);
        self.environment(launch, &program).await;
        Ok(())
    }

    async fn fail_to_start(&mut self, launch: &Launch, problem: Problem, cure: Option<Fix>) -> Problem {
        let stage = match problem.code {
            Code::CannotStart | Code::NotStdio => "start",
            Code::ServerExited if !self.events.look(|events| events.iter().any(has_reply)) => "start",
            Code::ContentLength | Code::Unflushed | Code::BadMessage | Code::Limit => "framing",
            _ => "handshake",
        };
        if stage != "start" {
            self.end_in("start", Verdict::Ok, "the process started", Duration::ZERO);
        }
        if stage == "handshake" && self.events.look(|events| events.iter().any(has_reply)) {
            self.end_in("framing", Verdict::Ok, "messages come back", Duration::ZERO);
        }
        let problem = self.fail(stage, problem);
        let with_variable = |name| vec![Fix::new(Target::Command(launch.clone()), vec![Change::Variable(name, "1")])];
        self.report.cure = cure;
        self.options.timeouts.idle = self.options.timeouts.idle.min(SUSPICIOUS_SILENCE);
        let candidates = match problem.code {
            Code::Unflushed => with_variable("PYTHONUNBUFFERED"),
            Code::ServerExited if problem.cause == Some(Cause::StreamsNotUtf8) => with_variable("PYTHONUTF8"),
            Code::Timeout | Code::HandshakeRefused | Code::UnsupportedVersion | Code::BadMessage => {
                self.other_protocols().into_iter().take(2).collect()
            }
            _ => Vec::new(),
        };
        // One at a time, since two copies of a server may not get along.
        for candidate in candidates {
            if self.try_cures(vec![candidate]).await {
                break;
            }
        }
        problem
    }

    /// Ends only if it finds why the server says nothing.
    async fn explain_silence(&self, launch: &Launch) -> (Problem, Option<Fix>) {
        let is_silent = || !self.events.look(|events| events.iter().any(has_reply));
        let mut pause = SUSPICIOUS_SILENCE.min(self.options.timeouts.idle / 3);
        let mut has_tried_framing = false;
        loop {
            sleep(std::mem::replace(&mut pause, REPLY_TIMEOUT)).await;
            if !is_silent() {
                continue;
            }
            let tail = Tail::default();
            self.events.look(|events| events.iter().for_each(|event| tail.event(event)));
            if let Some(problem) = tail.misplaced_reply(FIRST_ID) {
                return (problem.with_all_evidence(tail.evidence()), None);
            }
            if let Some(found) = self.find_http_server().await.filter(|_| is_silent()) {
                return found;
            }
            if !has_tried_framing && let Some(found) = self.try_framings(launch).await {
                has_tried_framing = true;
                if let Some(problem) = found.filter(|_| is_silent()) {
                    return (problem, None);
                }
            }
        }
    }

    /// Only ports that the server's own processes listen on are dialled.
    async fn find_http_server(&self) -> Option<(Problem, Option<Fix>)> {
        for address in os::listening_descendants().into_iter().take(4) {
            let root = Url::parse(&format!("http://{address}/")).ok()?;
            for url in siblings(&root).into_iter().chain([root]) {
                if let Ok(cure) = self
                    .attempt(&Fix::new(Target::Url(url), vec![Change::NoCredentials, Change::Transport(None)]))
                    .await
                {
                    return Some((
                        Problem::new(
                            Code::NotStdio,
                            format!("the command starts an HTTP server on {address} and does not answer on stdout"),
                        ),
                        Some(cure),
                    ));
                }
            }
        }
        None
    }

    /// `None` if a fresh process did not get as far as reading, and `Some(None)` if it read and nothing helped.
    async fn try_framings(&self, launch: &Launch) -> Option<Option<Problem>> {
        let hello = Request::initialize(Revision::NEWEST_WITH_HANDSHAKE, self.options.host.as_ref());
        let hello =
            Message::envelope().value("id", 1).value("method", &hello.method).object("params", &hello.params).to_text();
        let framed = self.feed(launch, format!("Content-Length: {}\r\n\r\n{hello}", hello.len())).await?;
        let is_framed = |(before_end, after_end): (bool, bool)| before_end || after_end;
        // A line reader also answers the framed request, with an error for the header. So compare with a plain one.
        Some(match self.feed(launch, format!("{hello}\n")).await? {
            (false, true) => Some(Problem::new(
                Code::Unflushed,
                "the server's reply comes only when its input ends, so it does not flush stdout, or reads all its input first",
            )),
            (false, false) if is_framed(framed) => Some(Problem::new(
                Code::ContentLength,
                "the server answers only a request framed with a Content-Length header",
            )),
            _ => None,
        })
    }

    /// Gives a fresh process some input. Says whether a result came before that input ended, and whether after.
    async fn feed(&self, launch: &Launch, input: String) -> Option<(bool, bool)> {
        let (_family, (mut stdin, stdout, stderr)) = launch.spawn().ok()?;
        let events = Arc::new(Collector::default());
        let trace = self.outer.new_connection().with(events.clone());
        trace.note(format!("trying a fresh process with {}", preview(&input, 40)));
        let has_result = || {
            events.look(|events| {
                events
                    .iter()
                    .flat_map(|event| event.messages(Direction::ToClient))
                    .any(|message| message.result().is_some())
            })
        };
        let experiment = async {
            stdin.write_all(input.as_bytes()).await.ok()?;
            let gauge = os::PipeGauge::of(&stdin);
            let has_read = async {
                while gauge.as_ref().is_some_and(os::PipeGauge::has_unread) {
                    sleep(Duration::from_millis(10)).await
                }
            };
            timeout(self.options.timeouts.idle, has_read).await.ok()?;
            let wait = || {
                timeout(REPLY_TIMEOUT, async {
                    while !has_result() {
                        sleep(Duration::from_millis(10)).await
                    }
                })
            };
            let before_end = wait().await.is_ok();
            drop((gauge, stdin));
            Some((before_end, !before_end && wait().await.is_ok()))
        };
        let reading = async {
            let _ = tokio::join!(
                read_frames(stdout, self.options.message_limit, Direction::ToClient, &trace),
                read_stderr(stderr, trace.clone())
            );
            std::future::pending().await
        };
        tokio::select! { outcome = experiment => outcome, never = reading => never }
    }

    /// Starts the server as a desktop host would: few variables, and not in the current directory.
    async fn environment(&mut self, launch: &Launch, program: &Path) {
        let here = launch.cwd.clone().unwrap_or_else(|| ".".into());
        let absolute = |word: &String| {
            let is_file = word.contains(['/', '.']) && here.join(word).exists();
            std::path::absolute(here.join(word))
                .ok()
                .filter(|_| is_file)
                .map_or_else(|| word.clone(), |path| path.to_string_lossy().into())
        };
        let in_place = Launch { is_bare: true, ..launch.clone() };
        let root = std::env::current_dir().ok().and_then(|dir| dir.ancestors().last().map(Path::to_owned));
        let mut words: Vec<String> = launch.words.iter().map(absolute).collect();
        // A virtual environment or a version manager is on this shell's PATH only.
        if let Some(first) = words.first_mut().filter(|first| !first.contains(['/', '\\']))
            && !os::SYSTEM_PROGRAMS.iter().any(|folder| program.starts_with(folder))
        {
            *first = program.to_string_lossy().into();
        }
        let in_host = Launch { words, cwd: launch.cwd.clone().or(root), ..in_place.clone() };
        let verdict = match in_host.words != launch.words {
            true => format!("a host starts it elsewhere, so give it absolute paths: {}", in_host.shown()),
            false => "it also starts with a host's few variables, in another directory".to_owned(),
        };
        let Err(problem) = self.start(in_host).await else { return self.end("environment", Verdict::Ok, verdict) };
        let need = match self.start(in_place.clone()).await {
            Ok(_) => "this working directory; set cwd in the host's configuration, or use absolute paths".to_owned(),
            Err(_) => format!(
                "{} from this shell; set that under env in the host's configuration",
                self.needed_variables(&in_place).await
            ),
        };
        self.end(
            "environment",
            Verdict::Warn,
            format!("it fails in a host's bare environment, because it needs {need}"),
        );
        let said = problem
            .evidence
            .iter()
            .filter_map(|seen| seen.text.lines().last())
            .map(|line| format!(": {line}"))
            .next_back();
        self.report.hazards.push(format!("in a bare environment {problem}{}", said.unwrap_or_default()));
    }

    async fn start(&self, launch: Launch) -> Result<Fix> {
        self.attempt(&Fix::new(Target::Command(launch), Vec::new())).await
    }

    /// Halves our variables for as long as one half is enough.
    async fn needed_variables(&self, bare: &Launch) -> String {
        let ours =
            std::env::vars_os().filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
        let is_withheld = |name: &str| {
            !os::HOST_VARIABLES.contains(&name) && !crate::client::transport::OWN_VARIABLES.contains(&name)
        };
        let mut suspects: Vec<_> = ours.filter(|(name, _)| is_withheld(name)).collect();
        'narrow: while suspects.len() > 1 {
            for half in suspects.clone().chunks(suspects.len().div_ceil(2)) {
                if self.start(Launch { env: [half, &bare.env].concat(), ..bare.clone() }).await.is_ok() {
                    suspects = half.to_vec();
                    continue 'narrow;
                }
            }
            return format!("several of {}", some_of(suspects.iter().map(|(name, _)| name), 12));
        }
        suspects.pop().map_or_else(|| "something".to_owned(), |(name, _)| name)
    }
}

fn has_reply(event: &Event) -> bool {
    !event.messages(Direction::ToClient).is_empty()
}
