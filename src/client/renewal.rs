//! A session on Streamable HTTP: telling that it is lost, and starting one like it.

use http::StatusCode;

use super::{Client, Request, SendMode, negotiate::Greeting};
use crate::{
    client::transport::{Transport, TransportError, http::HttpError},
    protocol::{
        headers,
        wire::{DefectKind, Message},
    },
    support::{
        json::{Json, Object},
        problem::{Code, Problem, Result},
    },
};

impl Client {
    /// A bare 404 says so. Anything less clear could come from a tool that has run, so a ping must confirm it.
    pub(super) async fn has_lost_session(&self, refusal: &HttpError) -> bool {
        if !refusal.may_be_lost_session() {
            return false;
        }
        let is_clear = refusal.status() == 404
            && (refusal.error().is_none()
                || (refusal.mentions(&["session not found"]) && own_error(refusal).is_none()));
        let mut ping = self.compose(&Request::ping(self.revision()));
        ping.edits.push((headers::SESSION, refusal.request.headers.get(headers::SESSION).cloned()));
        is_clear || {
            let outcome = self.connection.start(ping, SendMode::Probe, self.options.timeouts).reply().await;
            outcome.is_err_and(|failure| {
                failure.refusal().is_some_and(|again| again.status() == refusal.status() && again.may_be_lost_session())
            })
        }
    }

    pub(super) async fn renew_session(&self, refusal: &HttpError) -> Result<()> {
        let _alone = self.renewing.lock().await;
        let Transport::Http(http) = &self.connection.transport else { return Ok(()) };
        if http.session().as_ref() != refusal.request.headers.get(headers::SESSION) {
            return Ok(());
        }
        if refusal.head.status != StatusCode::NOT_FOUND {
            let evidence = format!("a session that has ended was answered with {}", refusal.head.status);
            self.trace().defect(DefectKind::DeadSessionStatus, evidence);
        }
        self.trace().note("the session has ended; starting a new one");
        let greeting = Greeting { connection: &self.connection, options: &self.options, stops_at_challenge: false };
        let agreed = greeting.shake_hands(self.revision(), None).await?.revision;
        if agreed != self.revision() {
            let message = format!("the session has ended, and the server now speaks {agreed}, not {}", self.revision());
            let changed = Problem::new(Code::SessionLost, message).hint("connect again");
            let _ = http.ended.set(changed.clone());
            return Err(changed);
        }
        self.lists.forget();
        if http.has_listened() {
            http.listen().await;
        }
        let level = self.log_level.lock().clone().map(|level| ("logging/setLevel", "level", level));
        let uris = self.subscribed.lock().clone().into_iter().map(|uri| ("resources/subscribe", "uri", uri));
        for (method, key, value) in level.into_iter().chain(uris) {
            let _ = self.start(&Request::new(method, Object::new().value(key, value))).reply().await;
        }
        Ok(())
    }

    /// Notes what a new session would have to be told again.
    pub(super) fn note_accepted(&self, request: &Message) {
        let uri = || request.param("uri").map(|uri| uri.plain().into_owned());
        match &*request.method() {
            "resources/subscribe" => self.subscribed.lock().extend(uri()),
            "resources/unsubscribe" => _ = uri().map(|uri| self.subscribed.lock().remove(&uri)),
            _ => {}
        }
    }

    /// Opens the GET stream, where there is one and it is not open: some servers ask their questions only there.
    pub async fn listen(&self) {
        let Transport::Http(http) = &self.connection.transport else { return };
        match http.take_interruption() {
            Some(TransportError::Http(refusal)) if self.has_lost_session(&refusal).await => {
                if let Err(problem) = Box::pin(self.renew_session(&refusal)).await {
                    self.trace().note(format!("no new session could be started: {problem}"));
                    http.listen().await;
                }
            }
            None if http.has_listened() || !self.revision().has().handshake => {}
            _ => http.listen().await,
        }
    }
}

/// Our ids are numbers. An error that carries one may be the tool's, about a session of its own.
pub(super) fn own_error(refusal: &HttpError) -> Option<&Message> {
    refusal.message.as_ref().filter(|reply| reply.error().is_some() && reply.id().is_some_and(Json::is_integer))
}
