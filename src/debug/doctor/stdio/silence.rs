//! The experiments on a stdio server that says nothing: is its reply elsewhere, or does it want other input?

use std::{sync::Arc, time::Duration};

use tokio::{
    io::AsyncWriteExt,
    process::ChildStdin,
    time::{sleep, timeout},
};
use url::Url;

use super::{Diagnosis, REPLY_TIMEOUT, SILENCE_TIMEOUT};
use crate::{
    client::{
        Request,
        trace::{Collector, Sink},
        transport::{Launch, Tail, Target, read_frames},
    },
    debug::doctor::{
        Doctor,
        experiments::{Change, Experiment},
        has_server_message,
        http::sibling_paths,
    },
    protocol::{
        Revision,
        event::{Direction, Event},
        wire::Message,
    },
    support::{
        os::{self, PipeGauge},
        problem::{Code, Problem},
        text::preview,
    },
};

/// The id of a connection's first request.
const FIRST_ID: &str = "1";
const MAX_PORTS: usize = 4;
const POLL_INTERVAL: Duration = Duration::from_millis(10);

/// When a fresh process answered the input that it read.
#[derive(Clone, Copy, PartialEq)]
enum Answered {
    BeforeEndOfInput,
    AfterEndOfInput,
    Never,
}

/// What the server did with the same request in two framings.
struct Framings {
    with_content_length: Answered,
    as_line: Answered,
}

impl Framings {
    /// A server that reads lines may answer the framed request too, so the plain line decides first.
    fn problem(&self) -> Option<Problem> {
        if self.as_line == Answered::AfterEndOfInput {
            let problem = Problem::new(Code::Unflushed, "the server's reply comes only when its input ends");
            return Some(problem.so("it does not flush stdout, or reads all its input first"));
        }
        if self.as_line == Answered::Never && self.with_content_length != Answered::Never {
            let message = "the server answers only a request framed with a Content-Length header";
            return Some(Problem::new(Code::ContentLength, message));
        }
        None
    }
}

impl Doctor<'_> {
    /// Runs beside the real attempt to connect, and ends only if it finds why the server says nothing.
    pub(super) async fn explain_silence(&self, launch: &Launch) -> Diagnosis {
        sleep(SILENCE_TIMEOUT.min(self.options.timeouts.idle / 3)).await;
        let mut has_tried_framings = false;
        // An experiment takes time, in which a slow server may speak after all.
        while self.is_silent() {
            if let Some(problem) = self.misplaced_reply() {
                return problem.into();
            }
            if let Some(diagnosis) = self.find_http_server().await
                && self.is_silent()
            {
                return diagnosis;
            }
            if !has_tried_framings && let Some(framings) = self.try_framings(launch).await {
                has_tried_framings = true;
                if let Some(problem) = framings.problem()
                    && self.is_silent()
                {
                    return problem.into();
                }
            }
            sleep(REPLY_TIMEOUT).await;
        }
        std::future::pending().await
    }

    fn is_silent(&self) -> bool {
        !self.has_seen(has_server_message)
    }

    fn misplaced_reply(&self) -> Option<Problem> {
        let tail = Tail::default();
        self.events.look(|events| {
            for event in events {
                tail.event(event);
            }
        });
        Some(tail.misplaced_reply(FIRST_ID)?.with_all_evidence(tail.evidence()))
    }

    /// Only ports that the server's own processes listen on are dialled.
    async fn find_http_server(&self) -> Option<Diagnosis> {
        for address in os::listening_descendants().into_iter().take(MAX_PORTS) {
            let root = Url::parse(&format!("http://{address}/")).ok()?;
            let mut urls = sibling_paths(&root);
            urls.push(root);
            for url in urls {
                let experiment =
                    Experiment::at(Target::Url(url)).with(Change::NoCredentials).with(Change::Transport(None));
                let attempt = self.attempt(experiment).await;
                if attempt.outcome.is_ok() {
                    let message =
                        format!("the command starts an HTTP server on {address} and does not answer on stdout");
                    return Some(Diagnosis { problem: Problem::new(Code::NotStdio, message), fix: Some(attempt.fix) });
                }
            }
        }
        None
    }

    /// `None` if a fresh process did not get as far as reading.
    async fn try_framings(&self, launch: &Launch) -> Option<Framings> {
        let request = Request::initialize(Revision::NEWEST_WITH_HANDSHAKE, self.options.handler.as_ref());
        let body = Message::envelope()
            .value("id", 1)
            .value("method", &request.method)
            .object("params", &request.params)
            .to_text();
        Some(Framings {
            with_content_length: self.feed(launch, &format!("Content-Length: {}\r\n\r\n{body}", body.len())).await?,
            as_line: self.feed(launch, &format!("{body}\n")).await?,
        })
    }

    /// Gives a fresh process some input. `None` if it does not read it.
    async fn feed(&self, launch: &Launch, input: &str) -> Option<Answered> {
        let (_processes, (stdin, stdout, stderr)) = launch.spawn().ok()?;
        let events = Arc::new(Collector::default());
        let trace = self.user_trace.new_connection().with(events.clone());
        trace.note(format!("trying a fresh process with {}", preview(input, 40)));
        let reading = async {
            let frames = read_frames(stdout, self.options.message_limit, Direction::ToClient, &trace);
            let _ = tokio::join!(frames, Arc::new(Tail::default()).read_stderr(stderr, trace.clone()));
            std::future::pending().await
        };
        tokio::select! {
            answered = self.write_and_wait(stdin, input, &events) => answered,
            never = reading => never,
        }
    }

    async fn write_and_wait(&self, mut stdin: ChildStdin, input: &str, events: &Collector) -> Option<Answered> {
        stdin.write_all(input.as_bytes()).await.ok()?;
        // A server that is still starting has not read the input, and that time does not count.
        if let Some(gauge) = PipeGauge::of(&stdin)
            && !holds_within(self.options.timeouts.idle, || !gauge.has_unread()).await
        {
            return None;
        }
        let has_answered = || events.look(|events| events.iter().any(has_result));
        if holds_within(REPLY_TIMEOUT, has_answered).await {
            return Some(Answered::BeforeEndOfInput);
        }
        drop(stdin);
        if holds_within(REPLY_TIMEOUT, has_answered).await {
            return Some(Answered::AfterEndOfInput);
        }
        Some(Answered::Never)
    }
}

fn has_result(event: &Event) -> bool {
    event.messages(Direction::ToClient).iter().any(|message| message.result().is_some())
}

/// Polls a condition until it holds or the time is up.
async fn holds_within(limit: Duration, condition: impl Fn() -> bool) -> bool {
    let polling = async {
        while !condition() {
            sleep(POLL_INTERVAL).await;
        }
    };
    timeout(limit, polling).await.is_ok()
}
