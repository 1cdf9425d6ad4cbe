//! A session on Streamable HTTP: telling that it is lost, and starting one like it.
//!
//! A renewal holds the connection's negotiation lock from `initialize` until the new session has the old one's state,
//! and every other request waits for that lock. If the task that renews is dropped half-way, the state machine is left
//! short of ready, and the next request starts the renewal again.

use std::collections::BTreeSet;

use http::StatusCode;

use super::{
    Client, Request, SendMode,
    exchange::Priority,
    negotiate::Negotiator,
    transport::{Transport, TransportError, http::HttpError},
};
use crate::{
    protocol::{
        TransportKind, headers,
        negotiate::{Input, Negotiation},
        wire::{DefectKind, Message},
    },
    support::{
        json::{Json, Object},
        problem::Result,
    },
};

/// What the server has been told, and a new session must be told again.
#[derive(Default)]
pub(super) struct SessionState {
    pub log_level: Option<String>,
    subscribed_uris: BTreeSet<String>,
}

impl SessionState {
    fn restoring_requests(&self) -> Vec<Request> {
        let mut requests = Vec::new();
        if let Some(level) = &self.log_level {
            requests.push(Request::new("logging/setLevel", Object::new().value("level", level)));
        }
        for uri in &self.subscribed_uris {
            requests.push(Request::new("resources/subscribe", Object::new().value("uri", uri)));
        }
        requests
    }
}

impl Client {
    /// A bare 404 says so. Anything less clear could come from a tool that has run, so a ping must confirm it.
    pub(super) async fn has_lost_session(&self, error: &HttpError) -> bool {
        if !error.may_be_lost_session() {
            return false;
        }
        let names_the_session = error.mentions(&["session not found"]) && handler_error(error).is_none();
        if error.status() == 404 && (error.error().is_none() || names_the_session) {
            return true;
        }
        let mut ping = self.compose(&Request::ping(self.revision()));
        ping.edits.push((headers::SESSION, error.request.headers.get(headers::SESSION).cloned()));
        match self.connection.start(ping, SendMode::Tolerant, self.options.timeouts).reply().await {
            Err(TransportError::Http(again)) => again.status() == error.status() && again.may_be_lost_session(),
            _ => false,
        }
    }

    /// Waits while the session is being renewed, and completes a renewal that another request left unfinished.
    pub(super) async fn await_session(&self) -> Result<()> {
        if self.connection.kind() != TransportKind::Http {
            return Ok(());
        }
        let mut negotiation = self.connection.negotiation.lock().await;
        if negotiation.is_ready() {
            return Ok(());
        }
        Box::pin(self.start_new_session(&mut negotiation)).await
    }

    /// Replaces the session that got this error, unless another request has done so meanwhile.
    pub(super) async fn renew_session(&self, error: &HttpError) -> Result<()> {
        let Transport::Http(http) = &self.connection.transport else { return Ok(()) };
        let mut negotiation = self.connection.negotiation.lock().await;
        if http.session().as_ref() != error.request.headers.get(headers::SESSION) {
            return Ok(());
        }
        if error.head.status != StatusCode::NOT_FOUND {
            let evidence = format!("a session that has ended was answered with {}", error.head.status);
            self.trace().defect(DefectKind::DeadSessionStatus, evidence);
        }
        self.start_new_session(&mut negotiation).await
    }

    async fn start_new_session(&self, negotiation: &mut Negotiation) -> Result<()> {
        if let Some(problem) = self.connection.ended() {
            return Err(problem.clone());
        }
        self.trace().note("the session has ended; starting a new one");
        self.options.handler.session_renewed();
        let negotiator = Negotiator::new(&self.connection, &self.options);
        negotiator.run(negotiation, Input::SessionLost).await.map_err(|error| error.last)?;
        self.restore_session().await;
        negotiation.step(Input::Restored);
        Ok(())
    }

    async fn restore_session(&self) {
        self.connection.lists.forget_all();
        if let Transport::Http(http) = &self.connection.transport
            && http.has_listened()
        {
            http.listen().await;
        }
        let requests = self.session_state.lock().restoring_requests();
        for request in requests {
            let outgoing = self.compose(&request);
            let timeouts = self.options.timeouts;
            // A resource may be gone by now, which must not fail the request that needs the session.
            let _ = self.connection.start_with(Priority::Immediate, outgoing, SendMode::Normal, timeouts).reply().await;
        }
    }

    /// Notes what a request that succeeded has changed in the session.
    pub(super) fn note_accepted(&self, request: &Message) {
        let param = |key| request.param(key).map(|value| value.plain().into_owned());
        match &*request.method() {
            "logging/setLevel" if self.revision().has().set_level => {
                self.session_state.lock().log_level = param("level")
            }
            "resources/subscribe" if let Some(uri) = param("uri") => {
                self.session_state.lock().subscribed_uris.insert(uri);
            }
            "resources/unsubscribe" if let Some(uri) = param("uri") => {
                self.session_state.lock().subscribed_uris.remove(&uri);
            }
            _ => {}
        }
    }

    /// Opens the GET stream, where there is one and it is not open: some servers send their requests only there.
    pub async fn ensure_get_stream(&self) {
        let Transport::Http(http) = &self.connection.transport else { return };
        if !self.revision().has().get_stream || self.options.offer.omits_get_stream {
            return;
        }
        // A call must not start while another task is still trying the stream.
        let _opening = self.opening_stream.lock().await;
        // A renewal that is under way opens the stream itself.
        drop(self.connection.negotiation.lock().await);
        match http.take_interruption() {
            Some(TransportError::Http(error)) if self.has_lost_session(&error).await => {
                if let Err(problem) = Box::pin(self.renew_session(&error)).await {
                    self.trace().note(format!("no new session could be started: {problem}"));
                    http.listen().await;
                }
            }
            None if http.has_listened() => {}
            _ => http.listen().await,
        }
        Box::pin(self.try_stream(http)).await;
    }
}

/// The body, if it is an error with an id like ours. It may then be a tool's, about a session of the tool's own.
pub(super) fn handler_error(error: &HttpError) -> Option<&Message> {
    error.message.as_ref().filter(|reply| reply.error().is_some() && reply.id().is_some_and(Json::is_integer))
}
