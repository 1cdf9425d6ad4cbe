//! `expect handled`: the assertion that a call shows none of the symptoms that `fuzz` looks for.

use tokio::time::timeout;

use super::{
    isolate::LATE_WAIT,
    symptom::{self, Symptom},
    tool::Tool,
};
use crate::{
    client::Client,
    protocol::{TransportKind, catalogue::ListKind, wire::Message},
    support::{
        json::JsonBuf,
        problem::{Problem, Result},
    },
};

/// What is wrong with how a server handled a call, if anything. Stray output is left to the rules that judge every test.
pub async fn symptom_of_call(client: &Client, request: &Message, outcome: &Result<JsonBuf, Problem>) -> Option<String> {
    let name = request.subject().unwrap_or_default();
    let tools = client.cached(ListKind::Tools);
    let unlisted = JsonBuf::of(&serde_json::json!({ "name": name }));
    let tool = Tool::of(tools.as_ref().and_then(|tools| tools.find(&name)).unwrap_or(unlisted.view()));
    if let Some(Symptom { message, .. }) = symptom::of_outcome(&tool, client.revision(), outcome) {
        return Some(message);
    }
    if outcome.as_ref().is_ok_and(|result| !result.view().flag("isError"))
        && let Some(arguments) = request.param("arguments")
        && let Some(accepted) = symptom::of_accepted(&tool, arguments)
    {
        return Some(accepted.message);
    }
    if client.connection.kind() != TransportKind::Stdio {
        return None;
    }
    let ended = timeout(LATE_WAIT, client.connection.transport.ended()).await.ok()?;
    Some(format!("after the reply, {ended}"))
}
