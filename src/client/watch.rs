//! Subscribes to changes. The notifications themselves go to the request handler.

use std::time::Duration;

use tokio::time::{sleep, timeout};

use super::{Client, Request, Timeouts};
use crate::{
    client::transport::{Target, Transport, daemon},
    protocol::wire::DefectKind,
    support::{
        json::{Json, JsonBuf, Object},
        problem::{Code, Problem, Result},
        text::quoted,
    },
};

/// How often to look whether the GET stream has ended for good.
const STREAM_POLL_INTERVAL: Duration = Duration::from_millis(100);

/// The resources to watch, besides the lists.
#[derive(Clone, Default)]
pub struct Interest {
    pub uris: Vec<String>,
}

impl Client {
    /// Stays subscribed to list changes and to these resources, and returns when that has ended.
    /// `on_ready` is called once the server has agreed.
    pub async fn watch(&self, interest: &Interest, on_ready: impl FnOnce()) -> Result<()> {
        if !interest.uris.is_empty() && !self.identity.declares(&["resources", "subscribe"]) {
            return Err(Problem::new(Code::RpcMethodNotFound, "the server does not declare resources.subscribe")
                .so("it sends no resource updates")
                .hint("leave the URIs out to follow list changes and logs"));
        }
        if !self.revision().has().handshake {
            return self.subscribe(interest, on_ready).await;
        }
        self.open_notifications().await?;
        for uri in &interest.uris {
            self.result(&Request::new("resources/subscribe", Object::new().value("uri", uri))).await?;
        }
        on_ready();
        self.end_of_notifications().await
    }

    /// Makes sure that notifications which belong to no request can reach us.
    pub async fn open_notifications(&self) -> Result<()> {
        self.ensure_get_stream().await;
        match &self.connection.transport {
            Transport::Http(http) if http.is_listening() => Ok(()),
            Transport::Http(http) if http.has_streamed() => Err(stream_lost()),
            Transport::Http(_) => Err(nothing_to_watch("offers no GET stream")),
            _ if matches!(self.target, Target::Kept(_)) => self.ask_daemon(daemon::OPEN_NOTIFICATIONS).await,
            _ => Ok(()),
        }
    }

    /// Waits until such notifications can no longer reach us, and fails with the reason.
    pub async fn end_of_notifications(&self) -> Result<()> {
        match &self.connection.transport {
            Transport::Http(http) => {
                while http.is_listening() {
                    sleep(STREAM_POLL_INTERVAL).await;
                }
                Err(stream_lost())
            }
            _ if matches!(self.target, Target::Kept(_)) => self.ask_daemon(daemon::END_OF_NOTIFICATIONS).await,
            transport => Err(transport.ended().await.clone()),
        }
    }

    async fn ask_daemon(&self, method: &str) -> Result<()> {
        let request = Request { timeouts: Some(Timeouts::NONE), ..Request::new(method, Object::new()) };
        self.result(&request).await.map(drop)
    }

    /// The lists whose changes the server says that it announces.
    pub fn changing_lists(&self) -> impl Iterator<Item = &'static str> {
        ["tools", "prompts", "resources"].into_iter().filter(|list| self.identity.declares(&[list, "listChanged"]))
    }

    /// 2026-07-28: one `subscriptions/listen` request stays open for as long as the subscription lasts.
    async fn subscribe(&self, interest: &Interest, on_ready: impl FnOnce()) -> Result<()> {
        let request = self.listen_request(interest)?;
        let mut acknowledgements = self.connection.acknowledgements();
        let mut subscription = std::pin::pin!(self.result(&request));
        let acknowledged = tokio::select! {
            biased;
            acknowledged = timeout(self.options.timeouts.idle, acknowledgements.changed()) => acknowledged,
            ended = &mut subscription => return ended.map(drop),
        };
        if acknowledged.is_err() {
            let message = "subscriptions/listen was not acknowledged in time; a proxy may be buffering its stream";
            return Err(Problem::new(Code::Buffered, message));
        }
        let granted = acknowledgements.borrow().clone().unwrap_or_else(|| JsonBuf::of(&()));
        self.check_granted(interest, granted.view())?;
        on_ready();
        subscription.await.map(drop)
    }

    fn listen_request(&self, interest: &Interest) -> Result<Request> {
        let mut filter = Object::new();
        for list in self.changing_lists() {
            filter = filter.value(&format!("{list}ListChanged"), true);
        }
        if !interest.uris.is_empty() {
            filter = filter.value("resourceSubscriptions", &interest.uris);
        }
        if filter.is_empty() {
            return Err(nothing_to_watch("declares no listChanged capability"));
        }
        let request = Request::new("subscriptions/listen", Object::new().object("notifications", &filter));
        Ok(Request { timeouts: Some(Timeouts::NONE), ..request })
    }

    /// Fails unless the server's filter has every resource that was asked for, and at least something.
    fn check_granted(&self, interest: &Interest, granted: Json<'_>) -> Result<()> {
        for uri in &interest.uris {
            if !granted.items("resourceSubscriptions").any(|subscribed| subscribed.plain() == *uri) {
                let message = format!("the server did not agree to send updates of {}", quoted(uri));
                return Err(Problem::new(Code::RpcInvalidParams, message));
            }
        }
        let (granted_lists, denied_lists): (Vec<_>, Vec<_>) =
            self.changing_lists().partition(|list| granted.flag(&format!("{list}ListChanged")));
        if granted_lists.is_empty() && interest.uris.is_empty() {
            return Err(nothing_to_watch("granted no part of the subscription"));
        }
        if !denied_lists.is_empty() {
            let lists = denied_lists.join(" and ");
            let evidence = format!("listChanged is declared for {lists}, and the subscription to it was not granted");
            self.trace().defect(DefectKind::UnservedCapability, evidence);
        }
        Ok(())
    }
}

fn stream_lost() -> Problem {
    Problem::new(Code::ConnectionLost, "the GET stream ended and could not be opened again")
}

fn nothing_to_watch(why: &str) -> Problem {
    Problem::new(Code::RpcMethodNotFound, format!("the server {why}"))
        .so("it cannot announce changes")
        .hint("run `list` again to see what it has now")
}
