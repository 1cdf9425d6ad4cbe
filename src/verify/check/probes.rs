//! The probes for any transport.

use std::time::Duration;

use super::{Call, Prober};
use crate::{
    client::{
        Client, Request, SendMode, Timeouts,
        transport::{Outgoing, TransportError},
    },
    protocol::{
        TransportKind,
        catalogue::{ListKind, Listing},
        meta,
        wire::DefectKind,
    },
    schema::arguments,
    support::{
        json::{JsonBuf, Object},
        problem::{Code, Result, Status},
    },
    verify::rules::probe_value,
};

/// How many resources are read, and prompts got.
const SAMPLE: usize = 3;
/// A call that is still running after this gets a ping beside it.
const SLOW: Duration = Duration::from_millis(100);

pub(super) fn request(method: &str, key: &str, value: &str) -> Request {
    Request::new(method, Object::new().value(key, value))
}

pub(super) fn with_meta(request: Request, key: &str, value: &str) -> Request {
    Request { meta: Some(JsonBuf::of(&serde_json::json!({ key: value }))), ..request }
}

/// A request as the revision wants it, with one change to its JSON.
fn altered(client: &Client, outgoing: Outgoing, change: impl FnOnce(&mut serde_json::Value)) -> Outgoing {
    let mut message = outgoing.frame.message().map(|message| message.json.view().to_value()).unwrap_or_default();
    change(&mut message);
    Outgoing { frame: client.connection.outgoing(message.to_string()).frame, ..outgoing }
}

impl Prober {
    fn declares(&self, capability: &str) -> bool {
        self.client.identity.declares(&[capability])
    }

    /// Whether the last list or call got a reply. What is wrong with one is for the rules on replies to say.
    fn was_answered(&self) -> bool {
        let ping = Request::ping(self.client.revision());
        let last = self.turns().into_iter().rfind(|turn| turn.is_request() && turn.method() != ping.method);
        last.is_some_and(|turn| turn.reply.is_some())
    }

    pub(super) async fn era(&mut self, calls: &[Call]) -> Result<()> {
        self.client.listen().await;
        let mut listings = Vec::new();
        for kind in ListKind::ALL {
            listings.push(self.list(kind).await?);
        }
        for call in calls {
            self.call(call).await?;
        }
        let [_, resources, templates, prompts] = &listings[..] else { return Ok(()) };
        self.resources(resources).await?;
        self.prompts(prompts, templates).await?;
        self.tasks().await?;
        self.utilities().await?;
        self.versions().await?;
        self.ids().await?;
        if self.client.connection.kind() != TransportKind::Stdio {
            self.headers().await?;
        }
        // These are the likeliest to stop a server, so they come late.
        self.unknowns().await?;
        if self.client.connection.kind() == TransportKind::Http {
            self.end_session().await?;
        }
        Ok(())
    }

    async fn list(&mut self, kind: ListKind) -> Result<Listing> {
        self.revive().await?;
        let words = kind.words();
        if !self.declares(words.capability) {
            // It may be served all the same, and need not be.
            self.provoke(words.method, |client| client.compose(&Request::new(words.method, Object::new()))).await?;
            return Ok(Listing::new(kind));
        }
        match self.client.list(kind).await {
            Ok(listing) => Ok((*listing).clone()),
            Err(problem) if problem.status() == Status::Unauthorized => Err(problem),
            Err(problem) if problem.code == Code::BadMessage && self.was_answered() => Ok(Listing::new(kind)),
            Err(problem) => self.note_failure(words.method, problem).map(|()| Listing::new(kind)),
        }
    }

    async fn call(&mut self, call: &Call) -> Result<()> {
        self.revive().await?;
        let client = &self.client;
        let tool = client.find(ListKind::Tools, &call.tool).await.map_err(|problem| match problem.code {
            Code::UnknownName => problem.hint("`list` shows the names"),
            Code::BadMessage => {
                problem.hint("--call needs the list of tools; leave it out to see what is wrong with that")
            }
            _ => problem,
        })?;
        let schema = tool.get("inputSchema");
        let arguments = arguments::build(&call.words, schema)?;
        schema
            .and_then(|schema| arguments::validate(&call.tool, schema, arguments.view()).refusal)
            .map_or(Ok(()), Err)?;
        let outcome = self.with_ping_if_slow(client.call(&call.tool, Some(tool.view()), arguments.view())).await;
        match outcome {
            Err(problem) if problem.status() == Status::Unauthorized => Err(problem),
            // The rule on calls fails it. A server that is still busy with it would seem to ignore the next probe.
            Err(problem) if problem.status() == Status::Timeout => {
                self.is_spent = true;
                Ok(())
            }
            Err(problem) if problem.status() == Status::Broken && !self.was_answered() => {
                client.trace().defect(DefectKind::Unanswered, format!("the call of {} failed: {problem}", call.tool));
                Ok(())
            }
            _ => Ok(()),
        }
    }

    async fn with_ping_if_slow<T>(&self, work: impl Future<Output = T>) -> T {
        let mut work = std::pin::pin!(work);
        if let Ok(outcome) = tokio::time::timeout(SLOW, &mut work).await {
            return outcome;
        }
        let client = &self.client;
        let ping =
            async { client.connection.start(self.ping(), SendMode::Normal, client.options.timeouts).outcome().await };
        tokio::join!(work, ping).0
    }

    /// A request that does real work, so that slowness is no fault.
    async fn sample(&mut self, request: Request) -> Result<()> {
        self.revive().await?;
        // A server that is still busy with it would seem to ignore the next probe.
        let outcome = self.client.start(&request).outcome().await;
        self.is_spent = matches!(outcome, Err(TransportError::Problem(problem)) if problem.status() == Status::Timeout);
        Ok(())
    }

    async fn resources(&mut self, resources: &Listing) -> Result<()> {
        if !self.declares("resources") {
            return Ok(());
        }
        for uri in resources.names().take(SAMPLE) {
            self.sample(request("resources/read", "uri", &uri)).await?;
        }
        self.ask_as("reading a missing resource", &request("resources/read", "uri", probe_value::URI)).await?;
        let subscribes =
            self.client.revision().has().handshake && self.client.identity.declares(&["resources", "subscribe"]);
        if let Some(uri) = resources.names().next().filter(|_| subscribes) {
            self.ask(request("resources/subscribe", "uri", &uri)).await?;
            self.ask(request("resources/unsubscribe", "uri", &uri)).await?;
        }
        Ok(())
    }

    async fn prompts(&mut self, prompts: &Listing, templates: &Listing) -> Result<()> {
        for name in prompts.names().take(SAMPLE) {
            self.sample(request("prompts/get", "name", &name)).await?;
        }
        if self.declares("prompts") {
            self.ask_as("getting an unknown prompt", &request("prompts/get", "name", probe_value::NAME)).await?;
        }
        let complete = |kind: &str, key: &str, name: &str, argument: &str| {
            let reference = Object::new().value("type", kind).value(key, name);
            Request::new(
                "completion/complete",
                Object::new()
                    .object("ref", &reference)
                    .object("argument", &Object::new().value("name", argument).value("value", "")),
            )
        };
        let of_prompt = prompts.named().find_map(|(name, prompt)| {
            Some(complete("ref/prompt", "name", &name, &prompt.items("arguments").next()?.get_str("name")?))
        });
        let of_template = templates
            .names()
            .find_map(|uri| Some(complete("ref/resource", "uri", &uri, uri.split_once('{')?.1.split('}').next()?)));
        let unknown = complete("ref/prompt", "name", probe_value::NAME, "x");
        if self.declares("completions") {
            for request in of_prompt.into_iter().chain(of_template).chain([unknown]) {
                self.ask(request).await?;
            }
        }
        Ok(())
    }

    async fn utilities(&mut self) -> Result<()> {
        let has_handshake = self.client.revision().has().handshake;
        if self.declares("tools") {
            self.ask(Request::new("tools/list", Object::new())).await?;
            let unknown = Object::new().value("name", probe_value::NAME).text("arguments", "{}");
            self.ask_as("a call of an unknown tool", &Request::new("tools/call", unknown)).await?;
        }
        if let Some(kind) = ListKind::ALL.into_iter().find(|kind| self.declares(kind.words().capability)) {
            self.ask_as("a list with an invalid cursor", &request(kind.words().method, "cursor", probe_value::NAME))
                .await?;
        }
        if self.declares("logging") && has_handshake {
            // Some servers keep one level for all their clients, so this is the one that most start with.
            self.ask(request("logging/setLevel", "level", "info")).await?;
        }
        if has_handshake {
            self.ask(Request::new("ping", Object::new())).await?;
        } else {
            self.subscribe().await;
        }
        Ok(())
    }

    async fn subscribe(&self) {
        let client = &self.client;
        let Some(list) = client.changing_lists().next() else { return };
        let filter = Object::new().value(&format!("{list}ListChanged"), true);
        let listen = Request {
            timeouts: Some(Timeouts::NONE),
            ..Request::new("subscriptions/listen", Object::new().object("notifications", &filter))
        };
        let mut acknowledgements = client.connection.acknowledgements();
        let mut subscription = client.start(&listen);
        let first = async {
            tokio::select! { _ = subscription.outcome() => {}, _ = acknowledgements.changed() => {} }
        };
        if tokio::time::timeout(self.patience().idle, first).await.is_err() {
            client.trace().defect(DefectKind::Unanswered, "subscriptions/listen was neither acknowledged nor refused");
        }
    }

    async fn versions(&mut self) -> Result<()> {
        if self.client.revision().has().handshake {
            return Ok(());
        }
        let method = if self.declares("tools") { "tools/list" } else { "server/discover" };
        self.ask(with_meta(Request::new(method, Object::new()), meta::VERSION, probe_value::VERSION)).await?;
        self.provoke("a request without clientCapabilities", |client| {
            altered(client, client.compose(&Request::new(method, Object::new())), |message| {
                message["params"]["_meta"].as_object_mut().map(|fields| fields.remove(meta::CAPABILITIES));
            })
        })
        .await
    }

    /// Ids that a careless parser changes: a string, and a string of digits.
    async fn ids(&mut self) -> Result<()> {
        for prefix in ["mcpcli-", "7700"] {
            self.revive().await?;
            let outgoing = altered(&self.client, self.ping(), |message| {
                message["id"] = format!("{prefix}{}", message["id"]).into()
            });
            self.expect_reply("a request with a string id", outgoing).await?;
        }
        Ok(())
    }

    async fn unknowns(&mut self) -> Result<()> {
        let has = self.client.revision().has();
        if has.handshake || self.client.connection.kind() == TransportKind::Stdio {
            self.provoke("an unknown notification", |client| {
                client.compose(&Request::new(probe_value::NOTIFICATION, Object::new()))
            })
            .await?;
            self.provoke("the cancellation of an unknown request", |client| {
                client.compose(&request("notifications/cancelled", "requestId", probe_value::NAME))
            })
            .await?;
        }
        self.ask_as("a request for an unknown method", &Request::new(probe_value::METHOD, Object::new())).await?;
        for (capability, method) in [("resources", "resources/read"), ("prompts", "prompts/get")] {
            if self.declares(capability) {
                self.ask_as(&format!("{method} with no params"), &Request::new(method, Object::new())).await?;
            }
        }
        if self.declares("logging") {
            let discover = Request::new("server/discover", Object::new());
            let unknown = match has.handshake {
                true => request("logging/setLevel", "level", probe_value::NAME),
                false => with_meta(discover, meta::LOG_LEVEL, probe_value::NAME),
            };
            self.ask_as("an unknown log level", &unknown).await?;
        }
        if has.batches {
            let batch = format!("[{}]", String::from_utf8_lossy(&self.ping().frame.bytes));
            self.provoke("a batch", |client| client.connection.outgoing(batch)).await?;
        }
        for (what, bytes) in [
            ("JSON that is not a request", probe_value::NOT_A_REQUEST),
            ("text that is not JSON", probe_value::NOT_JSON),
        ] {
            let headers = self.ping().headers;
            self.provoke(what, |client| Outgoing { headers, ..client.connection.outgoing(bytes) }).await?;
        }
        Ok(())
    }
}
