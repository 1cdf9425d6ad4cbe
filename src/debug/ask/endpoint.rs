//! An OpenAI-compatible chat-completions endpoint.

use std::time::Duration;

use bytes::Bytes;
use http::{HeaderMap, HeaderValue, Method, header};
use url::Url;

use super::error::{ModelError, Reason};
use crate::{
    client::{
        trace::Trace,
        transport::http::{HttpOptions, Origin, Payload},
    },
    protocol::{
        event::{Direction, EventKind},
        wire::{JSON, RequestHead, ResponseHead},
    },
    support::{
        json::{Json, JsonBuf, Kind, Object, array},
        os,
        problem::{Code, Problem, Result},
        secret::{Secret, mask_json_always, mask_url},
        text::{duration, quoted},
    },
};

const MAX_RESPONSE: usize = 16 << 20;

/// The members of a request that the dialogue sets, each with the way to change it.
const OWN_MEMBERS: [(&str, &str); 3] =
    [("model", "use --model"), ("messages", "they start with QUESTION"), ("tools", "choose them with --tool")];

pub struct Endpoint {
    origin: Origin,
    url: Url,
    model: String,
    /// What the user adds to each request.
    extra: Object,
    has_key: bool,
    timeout: Duration,
    trace: Trace,
}

impl Endpoint {
    /// `network` is the MCP server's; only its proxy and its trust are used, never its credentials.
    pub fn new(
        base: &Url,
        model: &str,
        key: Option<Secret>,
        network: &HttpOptions,
        timeout: Duration,
        trace: &Trace,
    ) -> Result<Self> {
        let mut url = base.clone();
        let prefix = base.path().trim_end_matches('/').trim_end_matches("/chat/completions");
        url.set_path(&format!("{prefix}/chat/completions"));
        let has_key = key.is_some();
        let origin = Origin::new(&url, &HttpOptions { token: key, ..network.anonymous() }, MAX_RESPONSE)?;
        Ok(Self {
            origin,
            url,
            model: model.to_owned(),
            extra: Object::new(),
            has_key,
            timeout,
            trace: trace.new_connection(),
        })
    }

    /// Adds the members of an object to each request.
    pub fn with_members(self, members: Json<'_>) -> Result<Self> {
        for (name, remedy) in OWN_MEMBERS {
            if members.member(name).is_some() {
                return Err(Problem::usage(format!("--param cannot set {name}")).hint(remedy));
            }
        }
        if members.flag("stream") {
            return Err(Problem::usage("--param cannot set stream").hint("leave it out; `ask` reads whole replies"));
        }
        Ok(Self { extra: Object::from(members), ..self })
    }

    /// The model's next choice: its `message`, and its `finish_reason`. `messages` and `tools` are JSON text.
    pub async fn complete(&self, messages: &[String], tools: Option<&str>) -> Result<JsonBuf> {
        let mut request = self.extra.clone().value("model", &self.model).text("messages", array(messages));
        if let Some(tools) = tools {
            request = request.text("tools", tools);
        }
        let request = mask_json_always(&request.to_text()).into_owned();
        let Ok(answered) = tokio::time::timeout(self.timeout, self.post(request)).await else {
            let message = format!("the model did not answer within {}", duration(self.timeout));
            return Err(Problem::new(Code::Timeout, message).hint("allow more with --timeout"));
        };
        let (head, body) = answered.map_err(|problem| {
            Problem::new(Code::Model, format!("the model's endpoint failed: {problem}"))
                .with_all_evidence(problem.evidence.clone())
        })?;
        let json = JsonBuf::parse(&*String::from_utf8_lossy(&body)).ok();
        if head.status.is_success()
            && let Some(choice) = json.as_ref().and_then(first_choice)
        {
            return Ok(choice.to_buf());
        }
        Err(self.explain(&head, &ModelError::read(json.as_ref().map(JsonBuf::view), &body)))
    }

    async fn post(&self, request: String) -> Result<(ResponseHead, Bytes)> {
        let mut headers = HeaderMap::new();
        headers.insert(header::CONTENT_TYPE, HeaderValue::from_static(JSON));
        headers.insert(header::ACCEPT, HeaderValue::from_static(JSON));
        let head = RequestHead { method: Method::POST, url: self.url.clone(), headers };
        let trace = self.trace.new_exchange();
        let mut response = self.origin.fetch(head, &Vec::new(), &Payload::Other(request.into()), &trace).await?;
        let body = response.bytes(MAX_RESPONSE).await?;
        trace.emit(EventKind::Body(Direction::ToClient, body.clone()));
        Ok((response.head, body))
    }

    fn explain(&self, head: &ResponseHead, error: &ModelError) -> Problem {
        let because =
            |code, cause: &str| Problem::new(code, format!("the model's endpoint answered {}: {cause}", head.status));
        let problem = match error.reason(head.status) {
            Reason::Key if self.has_key => because(Code::ModelKey, "it refused the key"),
            Reason::Key => because(Code::ModelKey, "it wants a key"),
            Reason::Quota => because(Code::Model, "a rate limit or quota was reached")
                .with_evidence("retry after", head.header("retry-after").unwrap_or_default())
                .hint("wait and ask again, or check the account's quota"),
            Reason::TooLarge => because(Code::Model, "the request is too large for the model")
                .hint("`list --tokens` shows what each tool costs; --max-result-size cuts results shorter"),
            Reason::TooManyTools => because(Code::Model, "it takes fewer tools").hint("choose some with --tool"),
            Reason::Tools => because(Code::Model, "it refused the tools or their schemas")
                .hint(os::examples("`mcpcli check SERVER --only 'host-*'` finds what model APIs refuse")),
            Reason::ReasoningEffort => because(Code::Model, "it refused the reasoning effort")
                .hint("some models take tools only with --param reasoning_effort=none"),
            Reason::Member(name) => because(Code::Model, &format!("it refused the request's {}", quoted(name)))
                .hint("set or correct that member with --param"),
            Reason::NotFound => because(Code::Model, "there is no such path or model")
                .hint("--model-url usually ends in /v1; also check --model"),
            Reason::Unknown if head.status.is_success() => because(Code::Model, "that is not a chat completion"),
            Reason::Unknown => because(Code::Model, "it refused the request"),
        };
        problem.with_evidence("request", format!("POST {}", mask_url(&self.url))).with_evidence("said", &error.said)
    }
}

fn first_choice(completion: &JsonBuf) -> Option<Json<'_>> {
    let choice = completion.view().items("choices").next()?;
    choice.get("message")?.is(Kind::Object).then_some(choice)
}
