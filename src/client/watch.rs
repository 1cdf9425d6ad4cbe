//! Subscribes to changes. The notifications themselves arrive on the trace.

use std::time::Duration;

use tokio::time::timeout;

use super::{Client, Request, Timeouts};
use crate::{
    client::transport::{Target, Transport, daemon},
    protocol::wire::DefectKind,
    support::{
        json::Object,
        problem::{Code, Problem, Result},
        text::quoted,
    },
};

#[derive(Clone, Default)]
pub struct Interest {
    pub uris: Vec<String>,
}

impl Client {
    /// Stays subscribed to list changes and to these resources, and returns when that has ended.
    /// `on_ready` is called once the server has agreed.
    pub async fn watch(&self, interest: &Interest, on_ready: impl FnOnce()) -> Result<()> {
        if !interest.uris.is_empty() && !self.identity.declares(&["resources", "subscribe"]) {
            return Err(Problem::new(
                Code::RpcMethodNotFound,
                "the server does not declare resources.subscribe, so it sends no resource updates",
            )
            .hint("leave the URIs out to follow list changes and logs"));
        }
        if !self.revision().has().handshake {
            let filter = self
                .changing_lists()
                .fold(Object::new(), |filter, list| filter.value(&format!("{list}ListChanged"), true));
            let filter = filter.maybe("resourceSubscriptions", (!interest.uris.is_empty()).then_some(&interest.uris));
            if filter.is_empty() {
                return Err(nothing_to_watch("declares no listChanged capability"));
            }
            let listen = Request::new("subscriptions/listen", Object::new().object("notifications", &filter));
            return self.subscribe(&Request { timeouts: Some(Timeouts::NONE), ..listen }, interest, on_ready).await;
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
        self.listen().await;
        match &self.connection.transport {
            Transport::Http(http) if http.is_listening() => Ok(()),
            Transport::Http(http) if http.has_streamed() => Err(stream_lost()),
            Transport::Http(_) => Err(nothing_to_watch("offers no GET stream")),
            _ if matches!(self.target, Target::Kept(_)) => self.ask_keeper(daemon::OPEN_NOTIFICATIONS).await,
            _ => Ok(()),
        }
    }

    /// Fails when they no longer can.
    pub async fn end_of_notifications(&self) -> Result<()> {
        match &self.connection.transport {
            Transport::Http(http) => {
                while http.is_listening() {
                    tokio::time::sleep(Duration::from_millis(100)).await;
                }
                Err(stream_lost())
            }
            _ if matches!(self.target, Target::Kept(_)) => self.ask_keeper(daemon::END_OF_NOTIFICATIONS).await,
            transport => Err(transport.ended().await.clone()),
        }
    }

    async fn ask_keeper(&self, method: &str) -> Result<()> {
        let request = Request { timeouts: Some(Timeouts::NONE), ..Request::new(method, Object::new()) };
        self.result(&request).await.map(drop)
    }

    /// The lists whose changes the server says that it announces.
    pub fn changing_lists(&self) -> impl Iterator<Item = &'static str> {
        ["tools", "prompts", "resources"].into_iter().filter(|list| self.identity.declares(&[list, "listChanged"]))
    }

    async fn subscribe(&self, listen: &Request, interest: &Interest, on_ready: impl FnOnce()) -> Result<()> {
        let mut acknowledgements = self.connection.acknowledgements();
        let mut subscription = std::pin::pin!(self.result(listen));
        let unacknowledged = |_| {
            let message = "subscriptions/listen was not acknowledged in time; a proxy may be buffering its stream";
            Problem::new(Code::Buffered, message)
        };
        tokio::select! {
            biased;
            heard = timeout(self.options.timeouts.idle, acknowledgements.changed()) => drop(heard.map_err(unacknowledged)?),
            ended = &mut subscription => return ended.map(drop),
        }
        let granted = acknowledgements.borrow().clone();
        let is_granted = |uri: &&String| {
            granted
                .iter()
                .flat_map(|filter| filter.view().items("resourceSubscriptions"))
                .any(|one| one.plain() == **uri)
        };
        if let Some(refused) = interest.uris.iter().find(|uri| !is_granted(uri)) {
            return Err(Problem::new(
                Code::RpcInvalidParams,
                format!("the server did not agree to send updates of {}", quoted(refused)),
            ));
        }
        let (heard, refused): (Vec<_>, Vec<_>) = self
            .changing_lists()
            .partition(|list| granted.as_ref().is_some_and(|filter| filter.view().flag(&format!("{list}ListChanged"))));
        if heard.is_empty() && interest.uris.is_empty() {
            return Err(nothing_to_watch("granted no part of the subscription"));
        }
        if !refused.is_empty() {
            let evidence = format!(
                "listChanged is declared for {}, and the subscription to it was not granted",
                refused.join(" and ")
            );
            self.trace().defect(DefectKind::UnservedCapability, evidence);
        }
        on_ready();
        subscription.await.map(drop)
    }
}

fn stream_lost() -> Problem {
    Problem::new(Code::ConnectionLost, "the GET stream ended and could not be opened again")
}

fn nothing_to_watch(why: &str) -> Problem {
    Problem::new(Code::RpcMethodNotFound, format!("the server {why}, so it cannot announce changes"))
        .hint("run `list` again to see what it has now")
}
