//! An OpenAI-compatible chat-completions endpoint.

use std::time::Duration;

use http::{HeaderMap, HeaderValue, Method, header};
use url::Url;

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
        problem::{Code, Problem, Result},
        secret::{Secret, mask_json_always, mask_url},
        text::{duration, preview},
    },
};

const MAX_RESPONSE: usize = 16 << 20;

pub struct Endpoint {
    origin: Origin,
    url: Url,
    model: String,
    has_key: bool,
    patience: Duration,
    trace: Trace,
}

impl Endpoint {
    /// `network` is the MCP server's; only its proxy and its trust are used, never its credentials.
    pub fn new(
        base: &Url,
        model: &str,
        key: Option<Secret>,
        network: &HttpOptions,
        patience: Duration,
        trace: &Trace,
    ) -> Result<Self> {
        let mut url = base.clone();
        url.set_path(&format!(
            "{}/chat/completions",
            base.path().trim_end_matches('/').trim_end_matches("/chat/completions")
        ));
        let has_key = key.is_some();
        let origin = Origin::new(&url, &HttpOptions { token: key, ..network.anonymous() }, MAX_RESPONSE)?;
        Ok(Self { origin, url, model: model.to_owned(), has_key, patience, trace: trace.new_connection() })
    }

    /// The model's next choice: its `message`, and its `finish_reason`.
    pub async fn complete(&self, messages: &[String], tools: Option<&String>) -> Result<JsonBuf> {
        let mut request = Object::new().value("model", &self.model).text("messages", array(messages));
        if let Some(tools) = tools {
            request = request.text("tools", tools.as_str());
        }
        let body = mask_json_always(&request.to_text()).into_owned();
        let headers = HeaderMap::from_iter(
            [header::CONTENT_TYPE, header::ACCEPT].map(|name| (name, HeaderValue::from_static(JSON))),
        );
        let trace = self.trace.new_exchange();
        let exchange = async {
            let head = RequestHead { method: Method::POST, url: self.url.clone(), headers };
            let mut reply = self.origin.fetch(head, &Vec::new(), &Payload::Other(body.into()), &trace).await?;
            Ok::<_, Problem>((reply.bytes(MAX_RESPONSE).await?, reply.head))
        };
        let silent = |_| {
            Problem::new(Code::Timeout, format!("the model did not answer within {}", duration(self.patience)))
                .hint("allow more with --timeout")
        };
        let unreachable = |problem: Problem| {
            Problem::new(Code::Model, format!("the model's endpoint failed: {problem}"))
                .with_all_evidence(problem.evidence.clone())
        };
        let (body, head) = tokio::time::timeout(self.patience, exchange).await.map_err(silent)?.map_err(unreachable)?;
        trace.emit(EventKind::Body(Direction::ToClient, body.clone()));
        let json = JsonBuf::parse(&*String::from_utf8_lossy(&body)).ok();
        let choice = json
            .as_ref()
            .filter(|_| head.status.is_success())
            .and_then(|json| json.view().items("choices").next())
            .filter(|choice| choice.get("message").is_some_and(|message| message.is(Kind::Object)));
        choice.map(Json::to_buf).ok_or_else(|| {
            let said = json
                .as_ref()
                .and_then(|json| json.view().at(&["error", "message"]).or(json.get("error")))
                .map(|said| preview(&*said.plain(), 600));
            self.explain(&head, &said.unwrap_or_else(|| preview(&body, 300)))
        })
    }

    fn explain(&self, head: &ResponseHead, said: &str) -> Problem {
        let because =
            |code, cause: &str| Problem::new(code, format!("the model's endpoint answered {}: {cause}", head.status));
        let mentions = |words: &[&str]| words.iter().any(|word| said.to_lowercase().contains(word));
        let problem = match head.status.as_u16() {
            401 | 403 => because(Code::ModelKey, if self.has_key { "it refused the key" } else { "it wants a key" }),
            429 => because(Code::Model, "a rate limit or quota was reached")
                .with_evidence("retry after", head.header("retry-after").unwrap_or_default())
                .hint("wait and ask again, or check the account's quota"),
            400 | 422 | 500 if mentions(&["context", "too long", "maximum length"]) => {
                because(Code::Model, "the request is too large for the model")
                    .hint("`list --tokens` shows what each tool costs; --max-result-size cuts results shorter")
            }
            400 | 422 | 500 if mentions(&["schema", "function", "tool"]) => {
                because(Code::Model, "it refused the tools or their schemas")
                    .hint("`mcpcli check SERVER --only 'host-*'` finds what model APIs refuse")
            }
            404 => because(Code::Model, "there is no such path or model")
                .hint("--model-url usually ends in /v1; also check --model"),
            200..300 => because(Code::Model, "that is not a chat completion"),
            _ => because(Code::Model, "it refused the request"),
        };
        problem.with_evidence("request", format!("POST {}", mask_url(&self.url))).with_evidence("said", said)
    }
}
