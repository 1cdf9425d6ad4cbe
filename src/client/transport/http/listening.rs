//! The optional GET stream of Streamable HTTP, which carries what belongs to no request.

use std::{sync::Arc, time::Duration};

use tokio::{
    sync::oneshot,
    time::{sleep, timeout},
};
use tokio_util::task::AbortOnDropHandle;

use super::{
    Events, HttpError, Streamable,
    streamable::{DEFAULT_RETRY, MIN_RETRY},
};
use crate::{
    client::transport::TransportError,
    protocol::{
        event::{Direction, EventKind},
        wire::{DefectKind, SseReader},
    },
    support::problem::Code,
};

const MAX_BACK_OFF: Duration = Duration::from_secs(30);
const MAX_REOPENINGS: u32 = 4;
/// Some servers hold back the head of the GET stream until its first event.
const GET_HEAD_TIMEOUT: Duration = Duration::from_millis(300);

#[derive(Default)]
pub(super) struct Listening {
    task: Option<AbortOnDropHandle<()>>,
    has_streamed: bool,
    /// The GET has had neither a response nor an error.
    is_pending: bool,
    /// The last GET has ended, or has failed in a way that is no refusal.
    has_broken: bool,
    trial: StreamTrial,
    /// What has kept a stream that was once open from being opened again.
    interruption: Option<TransportError>,
}

/// What is known of whether the server answers POSTs while the stream is open.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum StreamTrial {
    #[default]
    Untried,
    /// It is closed for the moment, to see whether that helps.
    Suspended,
    Trusted,
    GivenUp,
}

/// Keeps the stream from being opened, until it is dropped.
pub struct Suspension<'a>(&'a Streamable);

impl Drop for Suspension<'_> {
    fn drop(&mut self) {
        let mut listening = self.0.listening.lock();
        if listening.trial == StreamTrial::Suspended {
            listening.trial = StreamTrial::Untried;
        }
    }
}

impl Streamable {
    pub fn stream_trial(&self) -> StreamTrial {
        self.listening.lock().trial
    }

    /// Notes that the stream is not in the way of POSTs.
    pub fn trust_stream(&self) {
        let mut listening = self.listening.lock();
        if listening.trial != StreamTrial::Untried {
            return;
        }
        listening.trial = StreamTrial::Trusted;
        let is_unanswered = listening.is_pending && listening.task.is_some();
        drop(listening);
        if is_unanswered {
            let evidence =
                "the optional GET has had no response, though a later POST has, so its stream is not waited for";
            self.trace.defect(DefectKind::GetUnanswered, evidence);
        }
    }

    /// Closes the stream for a while.
    pub fn suspend_stream(&self) -> Suspension<'_> {
        let mut listening = self.listening.lock();
        listening.trial = StreamTrial::Suspended;
        listening.task = None;
        Suspension(self)
    }

    /// Closes the stream for good.
    pub fn give_up_stream(&self) {
        let mut listening = self.listening.lock();
        listening.trial = StreamTrial::GivenUp;
        listening.task = None;
    }

    /// Whether the GET stream is open, or is being opened again.
    pub fn is_listening(&self) -> bool {
        let listening = self.listening.lock();
        listening.trial == StreamTrial::Suspended || listening.task.as_ref().is_some_and(|task| !task.is_finished())
    }

    /// Whether the GET stream has been asked for.
    pub fn has_listened(&self) -> bool {
        self.listening.lock().task.is_some()
    }

    /// Whether the GET stream has ever been open.
    pub fn has_streamed(&self) -> bool {
        self.listening.lock().has_streamed
    }

    /// Whether the stream is still wanted, and its last GET has ended or failed.
    pub fn has_broken_stream(&self) -> bool {
        let listening = self.listening.lock();
        listening.has_broken && listening.task.is_some()
    }

    pub fn take_interruption(&self) -> Option<TransportError> {
        self.listening.lock().interruption.take()
    }

    /// Opens the optional GET stream, and keeps it open for as long as the session lasts.
    pub async fn listen(self: &Arc<Self>) {
        if matches!(self.stream_trial(), StreamTrial::Suspended | StreamTrial::GivenUp) {
            return;
        }
        let (head_sender, head_came) = oneshot::channel();
        self.listening.lock().interruption = None;
        self.listening.lock().is_pending = true;
        self.listening.lock().has_broken = false;
        let task = tokio::spawn(self.clone().run_stream(head_sender));
        self.listening.lock().task = Some(AbortOnDropHandle::new(task));
        let _ = timeout(GET_HEAD_TIMEOUT, head_came).await;
    }

    async fn run_stream(self: Arc<Self>, head_sender: oneshot::Sender<()>) {
        let trace = self.trace.new_exchange();
        let opened = self.open_stream(None, &trace).await;
        self.listening.lock().is_pending = false;
        self.listening.lock().has_broken = opened.as_ref().is_err_and(is_breakdown);
        let _ = head_sender.send(());
        match opened {
            Ok(events) => {
                self.listening.lock().has_streamed = true;
                let interruption = self.keep_listening(events).await;
                self.listening.lock().interruption = interruption;
            }
            Err(error) if self.has_streamed() => self.listening.lock().interruption = Some(error),
            Err(TransportError::Http(error)) if should_be_405(&error) => {
                let evidence = format!("the optional {}, not 405 or an event stream", error.headline());
                trace.defect(DefectKind::GetRefused, evidence);
            }
            Err(TransportError::Problem(problem)) if problem.code == Code::ConnectionLost => {
                trace.emit(EventKind::End(Direction::ToClient, Some(problem.message.clone())));
            }
            Err(_) => {}
        }
    }

    /// Delivers events, and reopens the stream whenever it ends. Gives the error that stopped that.
    async fn keep_listening(&self, mut events: Events) -> Option<TransportError> {
        let mut back_off = DEFAULT_RETRY;
        loop {
            let opened = tokio::time::Instant::now();
            if events.deliver_all().await.is_err_and(|problem| problem.code == Code::Limit) {
                return None;
            }
            self.listening.lock().has_broken = true;
            back_off = if opened.elapsed() > back_off { DEFAULT_RETRY } else { (back_off * 2).min(MAX_BACK_OFF) };
            events = match self.reopen(&events.reader, back_off).await {
                Ok(reopened) => reopened,
                Err(error) => return Some(error),
            };
            self.listening.lock().has_broken = false;
        }
    }

    /// An HTTP error is final. A network error is not, unless it lasts.
    async fn reopen(&self, previous: &SseReader, back_off: Duration) -> Result<Events, TransportError> {
        let least_wait = previous.retry.unwrap_or(back_off).max(MIN_RETRY);
        let mut failures = 0;
        loop {
            let grown_wait = least_wait.saturating_mul(1 << failures).min(MAX_BACK_OFF);
            sleep(least_wait.max(grown_wait)).await;
            let opened = self.open_stream(Some(previous), &self.trace.new_exchange()).await;
            failures += 1;
            if !matches!(opened, Err(TransportError::Problem(_))) || failures == MAX_REOPENINGS {
                return opened;
            }
        }
    }

    pub(super) fn stop_listening(&self) {
        self.listening.lock().task = None;
    }
}

fn is_breakdown(error: &TransportError) -> bool {
    match error {
        TransportError::Http(error) => error.status() >= 500,
        _ => true,
    }
}

/// Whether the server seems to mean that it offers no stream, for which the specification prescribes 405.
fn should_be_405(error: &HttpError) -> bool {
    matches!(error.status(), 200..300 | 400 | 404 | 500 | 501) && !error.mentions(&["session"])
}
