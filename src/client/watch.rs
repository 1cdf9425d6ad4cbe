//! Subscribes to changes. The notifications themselves arrive on the trace.

use std::time::Duration;

use tokio::time::timeout;

use super::{Client, Request, Timeouts};
use crate::{
    diagnostic::{Code, Problem, Result},
    json::Object,
    text::quoted,
    transport::Transport,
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
            let changes = ["tools", "prompts", "resources"]
                .into_iter()
                .filter(|list| self.identity.declares(&[list, "listChanged"]));
            let filter = changes.fold(Object::new(), |filter, list| filter.value(&format!("{list}ListChanged"), true));
            let filter = filter.maybe("resourceSubscriptions", (!interest.uris.is_empty()).then_some(&interest.uris));
            if filter.is_empty() {
                return Err(nothing_to_watch("declares no listChanged capability"));
            }
            let listen = Request::new("subscriptions/listen", Object::new().object("notifications", &filter));
            return self.subscribe(&Request { timeouts: Some(Timeouts::NONE), ..listen }, interest, on_ready).await;
        }
        self.listen().await;
        for uri in &interest.uris {
            self.result(&Request::new("resources/subscribe", Object::new().value("uri", uri))).await?;
        }
        let Transport::Http(http) = &self.connection.transport else {
            on_ready();
            return Err(self.connection.transport.ended().await.clone());
        };
        if !http.is_listening() {
            return Err(nothing_to_watch("offers no GET stream"));
        }
        on_ready();
        while http.is_listening() {
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
        Err(Problem::new(Code::ConnectionLost, "the GET stream ended and could not be opened again"))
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
        on_ready();
        subscription.await.map(drop)
    }
}

fn nothing_to_watch(why: &str) -> Problem {
    Problem::new(Code::RpcMethodNotFound, format!("the server {why}, so it cannot announce changes"))
        .hint("run `list` again to see what it has now")
}
