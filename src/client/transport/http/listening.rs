//! The optional GET stream of Streamable HTTP, which carries what belongs to no request.

use std::{sync::Arc, time::Duration};

use tokio::{
    sync::oneshot,
    time::{sleep, timeout},
};
use tokio_util::task::AbortOnDropHandle;

use super::{
    Events, Streamable,
    streamable::{MIN_RETRY, RETRY},
};
use crate::{
    client::transport::TransportError,
    protocol::wire::{DefectKind, SseReader},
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
    /// What has kept a stream that was once open from being opened again.
    interruption: Option<TransportError>,
}

impl Streamable {
    /// Whether the GET stream is open, or is being opened again.
    pub fn is_listening(&self) -> bool {
        self.listening.lock().task.as_ref().is_some_and(|task| !task.is_finished())
    }

    pub fn has_listened(&self) -> bool {
        self.listening.lock().task.is_some()
    }

    pub fn has_streamed(&self) -> bool {
        self.listening.lock().has_streamed
    }

    pub fn take_interruption(&self) -> Option<TransportError> {
        self.listening.lock().interruption.take()
    }

    /// Opens the optional GET stream, and keeps it open for as long as the session lasts.
    pub async fn listen(self: &Arc<Self>) {
        let (tried, has_tried) = oneshot::channel::<()>();
        let this = self.clone();
        self.take_interruption();
        let task = tokio::spawn(async move {
            let trace = this.trace.new_exchange();
            let opened = this.open_stream(None, &trace).await;
            drop(tried);
            match opened {
                Ok(events) => {
                    this.listening.lock().has_streamed = true;
                    let interruption = this.keep_listening(events).await;
                    this.listening.lock().interruption = interruption;
                }
                Err(failure) if this.has_streamed() => this.listening.lock().interruption = Some(failure),
                Err(TransportError::Http(refusal))
                    if matches!(refusal.status(), 200..300 | 400 | 404 | 500 | 501)
                        && !refusal.mentions(&["session"]) =>
                {
                    trace.defect(
                        DefectKind::GetRefused,
                        format!("the optional {}, not 405 or an event stream", refusal.headline()),
                    );
                }
                Err(_) => {}
            }
        });
        self.listening.lock().task = Some(AbortOnDropHandle::new(task));
        let _ = timeout(GET_HEAD_TIMEOUT, has_tried).await;
    }

    async fn keep_listening(&self, mut events: Events) -> Option<TransportError> {
        let mut back_off = RETRY;
        loop {
            let opened = tokio::time::Instant::now();
            if events.deliver_all().await.is_err_and(|problem| problem.code == Code::Limit) {
                return None;
            }
            back_off = if opened.elapsed() > back_off { RETRY } else { (back_off * 2).min(MAX_BACK_OFF) };
            events = match self.reopen(&events.reader, back_off).await {
                Ok(reopened) => reopened,
                Err(failure) => return Some(failure),
            };
        }
    }

    /// A refusal is final. A network error is not, unless it lasts.
    async fn reopen(&self, previous: &SseReader, back_off: Duration) -> Result<Events, TransportError> {
        let (wait, mut failures) = (previous.retry.unwrap_or(back_off).max(MIN_RETRY), 0);
        loop {
            sleep(wait.max(wait.saturating_mul(1 << failures).min(MAX_BACK_OFF))).await;
            failures += 1;
            match self.open_stream(Some(previous), &self.trace.new_exchange()).await {
                Err(TransportError::Problem(_)) if failures < MAX_REOPENINGS => {}
                opened => return opened,
            }
        }
    }

    pub(super) fn stop_listening(&self) {
        self.listening.lock().task.take();
    }
}
