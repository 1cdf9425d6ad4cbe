//! The probes for any transport.

use std::{collections::BTreeSet, time::Duration};

use serde_json::{Value, json};

use super::{
    Call,
    prober::{Coexistence, ProbeError, Prober, unanswered},
};
use crate::{
    client::{Request, Timeouts, transport::Outgoing},
    protocol::{
        TransportKind,
        catalogue::{ListKind, Listing},
        meta,
    },
    support::{
        json::{JsonBuf, Object},
        problem::{Code, Problem, Result, Status},
    },
    verify::rules::{app_resource_uri, probe_value},
};

/// How many resources are read, and prompts got.
const MAX_SAMPLES: usize = 3;
const MAX_APP_VIEWS: usize = 20;
/// How long after the handshake the tools are listed again, where the server says that they may change.
const LATE_TOOLS_WAIT: Duration = Duration::from_millis(1100);
pub(super) const UNKNOWN_TOOL_LABEL: &str = "a call of an unknown tool";
pub(super) const STRING_ID_LABEL: &str = "a request with a string id";

pub(super) fn bare_request(method: &str) -> Request {
    Request::new(method, Object::new())
}

pub(super) fn request(method: &str, key: &str, value: &str) -> Request {
    Request::new(method, Object::new().value(key, value))
}

pub(super) fn with_meta(request: Request, key: &str, value: &str) -> Request {
    Request { meta: Some(JsonBuf::of(&json!({ key: value }))), ..request }
}

pub(super) fn unknown_tool_call(arguments: Option<Object>) -> Request {
    let params = Object::new().value("name", probe_value::NAME);
    match arguments {
        Some(arguments) => Request::new("tools/call", params.object("arguments", &arguments)),
        None => Request::new("tools/call", params),
    }
}

fn completion(reference: Value, argument: &str) -> Request {
    let params = Object::new().value("ref", reference).value("argument", json!({"name": argument, "value": ""}));
    Request::new("completion/complete", params)
}

fn prompt_completion(prompt: &str, argument: &str) -> Request {
    completion(json!({"type": "ref/prompt", "name": prompt}), argument)
}

/// A completion of the first argument that any prompt has.
fn first_prompt_completion(prompts: &Listing) -> Option<Request> {
    prompts.named().find_map(|(name, prompt)| {
        let argument = prompt.items("arguments").next()?.get_str("name")?;
        Some(prompt_completion(&name, &argument))
    })
}

/// A completion of the first variable that any template has.
fn first_template_completion(templates: &Listing) -> Option<Request> {
    templates.names().find_map(|template| {
        let (_, after_brace) = template.split_once('{')?;
        let variable = after_brace.split('}').next()?;
        Some(completion(json!({"type": "ref/resource", "uri": template}), variable))
    })
}

impl Prober {
    /// Sends every probe that suits the present revision.
    pub(super) async fn probe_era(&mut self, calls: &[Call]) -> Result<()> {
        self.probe_get_stream().await?;
        let tools = self.list(ListKind::Tools).await?;
        let resources = self.list(ListKind::Resources).await?;
        let templates = self.list(ListKind::Templates).await?;
        let prompts = self.list(ListKind::Prompts).await?;
        if !calls.is_empty() {
            // A call may rightly bring more tools, and may be of one that comes late.
            self.probe_late_tools().await?;
            self.make_calls(calls).await?;
        }
        self.probe_undeclared_lists().await?;
        self.probe_resources(&resources).await?;
        self.probe_app_views(&tools).await?;
        self.probe_prompts(&prompts).await?;
        self.probe_completions(&prompts, &templates).await?;
        self.probe_tasks().await?;
        self.probe_utilities().await?;
        self.probe_versions().await?;
        self.probe_ids().await?;
        if self.transport() != TransportKind::Stdio {
            self.probe_headers().await?;
        }
        self.probe_variety().await?;
        // These are the likeliest to stop a server, so they come late.
        self.probe_unknown_messages().await?;
        self.probe_bad_params().await?;
        if self.client.revision().has().batches {
            self.provoke("a batch", Self::ping_in_batch).await?;
        }
        if self.transport() == TransportKind::Stdio {
            return self.end_era_on_stdio().await;
        }
        self.probe_malformed_input().await?;
        self.probe_second_client().await?;
        self.probe_late_tools().await?;
        if self.transport() == TransportKind::Http {
            self.probe_session_end().await;
        }
        Ok(())
    }

    async fn end_era_on_stdio(&mut self) -> Result<()> {
        // A second copy costs a start, and shows the same in either era.
        if self.coexistence == Coexistence::Untried {
            self.probe_second_client().await?;
        }
        // This comes late so that the other probes fill its wait.
        self.probe_late_tools().await?;
        self.probe_malformed_input().await
    }

    /// Lists the tools again, once the server has had a moment to add more. A check waits for that only once.
    async fn probe_late_tools(&mut self) -> Result<()> {
        if !self.is_usable() || !self.declares("tools") || !self.has_listed_tools() {
            return Ok(());
        }
        // Nothing starts when a stateless client connects over HTTP.
        let is_newly_started = self.transport() == TransportKind::Stdio || self.has_handshake();
        if is_newly_started && self.client.identity.declares(&["tools", "listChanged"]) && !self.has_awaited_late_tools
        {
            self.has_awaited_late_tools = true;
            tokio::time::sleep_until(self.ready_at + LATE_TOOLS_WAIT).await;
        }
        self.list(ListKind::Tools).await?;
        Ok(())
    }

    /// Whether the present connection has given a list of tools.
    pub(super) fn has_listed_tools(&self) -> bool {
        self.turns().iter().any(|turn| turn.method() == "tools/list" && turn.result().is_some())
    }

    /// A message as the revision wants it, with one change to its JSON.
    pub(super) fn altered(&self, outgoing: Outgoing, change: impl FnOnce(&mut Value)) -> Outgoing {
        let mut message = outgoing.frame.message().map(|message| message.json.view().to_value()).unwrap_or_default();
        change(&mut message);
        Outgoing { frame: self.client.connection.outgoing(message.to_string()).frame, ..outgoing }
    }

    /// Reads a list, which is empty if it is not declared or that fails.
    async fn list(&mut self, kind: ListKind) -> Result<Listing> {
        let names = kind.names();
        if !self.declares(names.capability) {
            return Ok(Listing::new(kind));
        }
        let listed = self.run(names.method, async |prober| prober.read_list(kind).await).await?;
        Ok(listed.unwrap_or_else(|| Listing::new(kind)))
    }

    async fn read_list(&self, kind: ListKind) -> Result<Listing, ProbeError> {
        match self.client.list(kind).await {
            Ok(listing) => Ok((*listing).clone()),
            Err(problem) if problem.status() == Status::Unauthorized => Err(ProbeError::Fatal(problem)),
            Err(problem) if problem.code == Code::BadMessage && self.last_request_has_reply() => Ok(Listing::new(kind)),
            Err(problem) => Err(ProbeError::Request(problem)),
        }
    }

    /// Sends a request that does real work, so that it may take the whole `--timeout` or more.
    async fn sample(&mut self, request: Request) -> Result<()> {
        self.run(&request.method, async |prober| prober.do_work(&request).await).await?;
        Ok(())
    }

    async fn do_work(&self, request: &Request) -> Result<(), ProbeError> {
        match self.client.start(request).outcome().await.map_err(Problem::from) {
            Err(problem) if problem.status() == Status::Timeout => Err(ProbeError::StillBusy),
            Err(problem) if problem.code == Code::ServerExited => Err(ProbeError::Request(problem)),
            _ => Ok(()),
        }
    }

    async fn probe_resources(&mut self, resources: &Listing) -> Result<()> {
        if !self.declares("resources") {
            return Ok(());
        }
        for uri in resources.names().take(MAX_SAMPLES) {
            self.sample(request("resources/read", "uri", &uri)).await?;
        }
        self.ask_as("reading a missing resource", &request("resources/read", "uri", probe_value::URI)).await?;
        let can_subscribe = self.has_handshake() && self.client.identity.declares(&["resources", "subscribe"]);
        if can_subscribe && let Some(uri) = resources.names().next() {
            self.ask(request("resources/subscribe", "uri", &uri)).await?;
            self.ask(request("resources/unsubscribe", "uri", &uri)).await?;
        }
        Ok(())
    }

    /// Reads the resources that tools name as their views, which need not be listed.
    async fn probe_app_views(&mut self, tools: &Listing) -> Result<()> {
        let uris: BTreeSet<_> = tools.named().filter_map(|(_, tool)| app_resource_uri(tool)).collect();
        for uri in uris.iter().filter(|uri| uri.starts_with("ui://")).take(MAX_APP_VIEWS) {
            self.sample(request("resources/read", "uri", uri)).await?;
        }
        Ok(())
    }

    async fn probe_prompts(&mut self, prompts: &Listing) -> Result<()> {
        if !self.declares("prompts") {
            return Ok(());
        }
        for name in prompts.names().take(MAX_SAMPLES) {
            self.sample(request("prompts/get", "name", &name)).await?;
        }
        self.ask_as("getting an unknown prompt", &request("prompts/get", "name", probe_value::NAME)).await
    }

    async fn probe_completions(&mut self, prompts: &Listing, templates: &Listing) -> Result<()> {
        if !self.declares("completions") {
            return Ok(());
        }
        if let Some(request) = first_prompt_completion(prompts) {
            self.ask(request).await?;
        }
        if let Some(request) = first_template_completion(templates) {
            self.ask(request).await?;
        }
        self.ask(prompt_completion(probe_value::NAME, "x")).await
    }

    async fn probe_utilities(&mut self) -> Result<()> {
        if self.declares("tools") {
            self.ask(bare_request("tools/list")).await?;
            self.ask_as(UNKNOWN_TOOL_LABEL, &unknown_tool_call(Some(Object::new()))).await?;
        }
        if let Some(kind) = ListKind::ALL.into_iter().find(|kind| self.declares(kind.names().capability)) {
            let list = request(kind.names().method, "cursor", probe_value::NAME);
            self.ask_as("a list with an invalid cursor", &list).await?;
        }
        if !self.has_handshake() {
            return self.probe_subscription().await;
        }
        if self.declares("logging") {
            // Some servers keep one level for all their clients, so this is the one that most start with.
            self.ask(request("logging/setLevel", "level", "info")).await?;
        }
        self.ask(bare_request("ping")).await
    }

    async fn probe_subscription(&mut self) -> Result<()> {
        self.prepare().await?;
        let client = &self.client;
        let Some(list) = client.changing_lists().next() else { return Ok(()) };
        let filter = Object::new().value(&format!("{list}ListChanged"), true);
        let listen = Request {
            timeouts: Some(Timeouts::NONE),
            ..Request::new("subscriptions/listen", Object::new().object("notifications", &filter))
        };
        let mut acknowledgements = client.connection.acknowledgements();
        let mut subscription = client.start(&listen);
        tokio::select! {
            _ = subscription.outcome() => {}
            _ = acknowledgements.changed() => {}
            () = tokio::time::sleep(self.probe_timeouts().idle) => {
                client.trace().defects([unanswered("subscriptions/listen", "was neither acknowledged nor refused")]);
            }
        }
        Ok(())
    }

    async fn probe_versions(&mut self) -> Result<()> {
        if self.has_handshake() {
            return Ok(());
        }
        let method = if self.declares("tools") { "tools/list" } else { "server/discover" };
        self.ask(with_meta(bare_request(method), meta::VERSION, probe_value::LATER_VERSION)).await?;
        self.provoke("a request without clientCapabilities", |prober| {
            prober.altered(prober.client.compose(&bare_request(method)), remove_capabilities)
        })
        .await
    }

    /// Ids that a careless parser changes: a string, and a string of digits.
    async fn probe_ids(&mut self) -> Result<()> {
        for prefix in ["mcpcli-", "7700"] {
            let add_prefix = |message: &mut Value| message["id"] = format!("{prefix}{}", message["id"]).into();
            let probe = async |prober: &Self| prober.expect_reply(prober.altered(prober.ping(), add_prefix)).await;
            self.run(STRING_ID_LABEL, probe).await?;
        }
        Ok(())
    }

    async fn probe_unknown_messages(&mut self) -> Result<()> {
        // Stateless HTTP has no notifications from the client.
        if self.has_handshake() || self.transport() == TransportKind::Stdio {
            let unknown = bare_request(probe_value::NOTIFICATION);
            self.provoke("an unknown notification", |prober| prober.client.compose(&unknown)).await?;
            let cancellation = request("notifications/cancelled", "requestId", probe_value::NAME);
            self.provoke("the cancellation of an unknown request", |prober| prober.client.compose(&cancellation))
                .await?;
        }
        self.ask_as("a request for an unknown method", &bare_request(probe_value::METHOD)).await
    }

    async fn probe_bad_params(&mut self) -> Result<()> {
        for (capability, method) in [("resources", "resources/read"), ("prompts", "prompts/get")] {
            if self.declares(capability) {
                self.ask_as(&format!("{method} with no params"), &bare_request(method)).await?;
            }
        }
        if self.declares("logging") {
            let unknown_level = if self.has_handshake() {
                request("logging/setLevel", "level", probe_value::NAME)
            } else {
                with_meta(bare_request("server/discover"), meta::LOG_LEVEL, probe_value::NAME)
            };
            self.ask_as("an unknown log level", &unknown_level).await?;
        }
        Ok(())
    }

    fn ping_in_batch(&self) -> Outgoing {
        self.client.connection.outgoing(format!("[{}]", String::from_utf8_lossy(&self.ping().frame.bytes)))
    }
}

fn remove_capabilities(message: &mut Value) {
    if let Some(fields) = message["params"]["_meta"].as_object_mut() {
        fields.remove(meta::CAPABILITIES);
    }
}
