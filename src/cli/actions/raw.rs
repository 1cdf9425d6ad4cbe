//! `raw`: any method, or exact bytes.

use clap::Args;

use super::Action;
use crate::{
    cli::{render::json, session::Session},
    client::{Request, SendMode},
    protocol::{
        catalogue::{StringProperty, strings_schema},
        headers, rpc,
        wire::Message,
    },
    schema::arguments::{self, Word},
    support::{
        json::Json,
        problem::{Code, Problem, Result},
    },
    verify::test::learn_secrets,
};

/// Params that are strings in every method, whatever they look like.
const STRING_PARAMS: [&str; 5] = ["name", "uri", "cursor", "taskId", "protocolVersion"];

#[derive(Args, Clone)]
pub struct Raw {
    /// The method; one that starts with notifications/ is sent with no id
    #[arg(required_unless_present = "frame")]
    method: Option<String>,
    /// Its params: name=value, name:=JSON, name@FILE, or a whole JSON object
    #[arg(value_name = "ARG")]
    words: Vec<String>,
    /// Send exactly this text once connected, and print the whole reply
    #[arg(long, value_name = "TEXT", conflicts_with = "method")]
    frame: Option<String>,
}

impl Action for Raw {
    fn words(&self) -> &[String] {
        &self.words
    }

    async fn perform(&self, session: &Session, words: Vec<Word>) -> Result<()> {
        let client = &session.client;
        let method = self.method.as_deref().unwrap_or("the frame");
        let schema = strings_schema(STRING_PARAMS.map(StringProperty::optional));
        let params = arguments::build(&words, Some(schema.view()))?;
        learn_secrets(params.view());
        let request = Request::with_params(method, Some(params.view()));
        let reply = match &self.frame {
            Some(text) => send_exactly(session, text).await?,
            None if method.starts_with("notifications/") => client.start(&request).outcome().await?,
            None => Some(client.reply(&request, |_| {}).await?),
        };
        let Some(reply) = reply else { return Ok(()) };
        let shown = if self.frame.is_some() { Some(reply.json.view()) } else { reply.result() };
        if let Some(shown) = shown {
            print(session, shown)?;
        }
        if let Some(error) = reply.error() {
            return Err(rpc::problem(method, error));
        }
        if reply.result().is_some_and(|result| result.flag("isError")) {
            return Err(Problem::new(Code::ToolError, "the tool reported an error").hint("its result is on stdout"));
        }
        Ok(())
    }
}

/// Sends the text as one frame, and gives the reply if the frame calls for one.
async fn send_exactly(session: &Session, text: &str) -> Result<Option<Message>> {
    let client = &session.client;
    let mut outgoing = client.connection.outgoing(text.to_owned());
    if outgoing.is_stateless {
        let routing = outgoing.frame.message().map(headers::routing).unwrap_or_default();
        outgoing.headers = routing.into_iter().collect();
        outgoing.headers.entry(headers::VERSION).or_insert_with(|| headers::encode(client.revision().date()));
    }
    let outcome = client.connection.start(outgoing, SendMode::Tolerant, client.timeouts()).outcome().await;
    // A reply may also come under an HTTP error status.
    if let Err(error) = &outcome
        && let Some(response) = error.http_error()
        && let Some(reply) = &response.message
    {
        print(session, reply.json.view())?;
    }
    Ok(outcome?)
}

fn print(session: &Session, value: Json<'_>) -> Result<()> {
    let output = &session.plan.output;
    session.remember(&value.to_buf());
    output.result(
        |out, paint| {
            if output.is_json() { json::write(out, paint, value) } else { json::write_pretty(out, paint, value) }
        },
    )
}
