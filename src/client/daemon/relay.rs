//! Sends a command's request on to the server.

use super::{
    Upstream,
    outbox::Outbox,
    router::{Relayed, Router},
};
use crate::{
    client::{Exchange, Request, Timeouts, transport::Transport},
    protocol::{catalogue::ListKind, failure, meta, wire::Message},
    support::{
        json::{JsonBuf, Object},
        problem::{Code, Result},
    },
};

/// The server's response to a command's request. Until it comes, what the server sends about it goes to `outbox`.
pub(super) async fn relay(upstream: &Upstream, original: &Message, outbox: &Outbox) -> Result<Message> {
    let client = &upstream.client;
    let mut request = for_server(original);
    let mut arguments_to_mirror = None;
    if request.method == "tools/call" {
        client.ensure_get_stream().await;
        if client.mirrors_parameters() {
            arguments_to_mirror = original.param("arguments");
        }
    }
    let Some(arguments) = arguments_to_mirror else {
        return send(upstream, &request, original, outbox).await;
    };

    // The socket carries no headers, so the `Mcp-Param-*` ones are made here.
    let tool = original.subject().unwrap_or_default();
    if let Ok(tools) = client.listing(ListKind::Tools).await {
        request.mirrored = client.call_request(&tool, tools.find(&tool), arguments).mirrored;
    }
    match send(upstream, &request, original, outbox).await {
        // The server did not run it, and its schema may have changed since it was listed.
        Err(mismatch) if mismatch.code == Code::HeaderMismatch => {
            let corrected = client.with_current_headers(&request, &tool, arguments).await?.ok_or(mismatch)?;
            send(upstream, &corrected, original, outbox).await
        }
        outcome => outcome,
    }
}

/// The request with no timeout, since the command keeps the time, and without its progress token, which another
/// command may use too. The client gives it a token of its own, and fits its capabilities to the connection.
fn for_server(original: &Message) -> Request {
    let mut request = Request::with_params(&original.method(), original.params());
    request.timeouts = Some(Timeouts::NONE);
    request.omits_progress_token = original.meta(meta::PROGRESS_TOKEN).is_none();
    request.relayed_capabilities = original.meta(meta::CAPABILITIES).map(Object::from);
    if let Some(given) = &request.meta {
        let rest = Object::from(given.view()).without(meta::PROGRESS_TOKEN).without(meta::CAPABILITIES);
        request.meta = JsonBuf::parse(rest.to_text()).ok();
    }
    request
}

async fn send(upstream: &Upstream, request: &Request, original: &Message, outbox: &Outbox) -> Result<Message> {
    let mut in_flight = InFlight { router: &upstream.router, id: None };
    let on_start = |exchange: &Exchange| in_flight.start(exchange, original, outbox);
    let outcome = upstream.client.reply(request, on_start).await;
    if let Some(id) = in_flight.id.take() {
        match &outcome {
            Ok(response) => upstream.router.finish_request(&id, response),
            // The stream broke, and the server may still be at work.
            Err(problem) if problem.code == Code::ConnectionLost => upstream.router.abandon_request(&id),
            Err(_) => upstream.router.forget_request(&id),
        }
    }
    // What the server logs about a failure must reach the command ahead of it.
    if let Transport::Stdio(stdio) = &upstream.client.connection.transport
        && outcome.as_ref().is_ok_and(is_failure)
    {
        stdio.tail().settled_evidence().await;
    }
    outcome
}

fn is_failure(response: &Message) -> bool {
    response.result().is_none_or(failure::is_failure)
}

/// A request's entry in the router. Dropping it before the outcome marks the request as abandoned.
struct InFlight<'a> {
    router: &'a Router,
    id: Option<String>,
}

impl InFlight<'_> {
    /// Called for each attempt. An earlier one was refused, as after a token has expired.
    fn start(&mut self, exchange: &Exchange, original: &Message, outbox: &Outbox) {
        if let Some(refused) = &self.id {
            self.router.forget_request(refused);
        }
        self.id = exchange.request_id();
        if let Some(id) = &self.id {
            let relayed =
                Relayed { command: outbox.clone(), original: original.clone(), exchange: exchange.id(), task_id: None };
            self.router.add_request(id.clone(), relayed);
        }
    }
}

impl Drop for InFlight<'_> {
    fn drop(&mut self) {
        if let Some(id) = &self.id {
            self.router.abandon_request(id);
        }
    }
}
