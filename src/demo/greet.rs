//! The `greet` tool: asks the user a question, in whichever way the revision provides.

use rmcp::model::{
    CallToolResponse, CallToolResult, ClientCapabilities, ClientResult, ElicitRequest, ElicitRequestParams,
    ElicitResult, ElicitationAction, ElicitationCapability, ElicitationSchema, InputRequest, InputRequiredResult,
    InputResponses, ProtocolVersion, ServerRequest, Tool,
};
use rmcp::service::PeerRequestOptions;
use rmcp::{ErrorData, ServiceError, object};
use serde::Deserialize;
use serde_json::json;

use super::server::{Context, is_stateless};
use super::tools::{failure, success};

pub const NAME: &str = "greet";

/// Pairs the question with its answer in an `input_required` round.
const KEY: &str = "who";

#[derive(Deserialize)]
struct Form {
    name: String,
    #[serde(default)]
    style: Style,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Style {
    #[default]
    Casual,
    Formal,
}

pub fn tool() -> Tool {
    let input = object!({ "type": "object", "properties": {} });
    Tool::new(NAME, "Ask the user for their name in a form, then greet them.", input).with_title("Greeting")
}

pub async fn call(responses: Option<InputResponses>, context: &Context) -> Result<CallToolResponse, ErrorData> {
    if is_stateless(context) {
        return ask_in_result(responses, context);
    }
    let revision_can_ask = context.protocol_version().is_some_and(|version| version >= ProtocolVersion::V_2025_06_18);
    let outcome = if revision_can_ask && shows_forms(context) {
        match ask_by_request(question()?, context).await {
            Ok(answer) => reply(answer),
            Err(error) => Err(format!("Could not ask the user: {error}")),
        }
    } else {
        Err("This tool needs a client with the form elicitation capability, on revision 2025-06-18 or later.".into())
    };
    Ok(outcome.unwrap_or_else(failure).into())
}

fn shows_forms(context: &Context) -> bool {
    context.client_capabilities().and_then(|client| client.elicitation).is_some_and(|modes| modes.supports_form())
}

fn question() -> Result<ElicitRequest, ErrorData> {
    let requested_schema = ElicitationSchema::from_json_schema(object!({
        "type": "object",
        "properties": {
            "name": { "type": "string", "title": "Name", "description": "What you would like to be called." },
            "style": {
                "type": "string",
                "title": "Style",
                "description": "How you would like to be greeted.",
                "enum": ["casual", "formal"],
                "default": "casual"
            }
        },
        "required": ["name"]
    }))
    .map_err(|error| ErrorData::internal_error(error.to_string(), None))?;
    let message = "Who should I greet?".into();
    Ok(ElicitRequest::new(ElicitRequestParams::FormElicitationParams { meta: None, message, requested_schema }))
}

/// Without a handshake the question is the result, and the client calls again with the answer.
fn ask_in_result(responses: Option<InputResponses>, context: &Context) -> Result<CallToolResponse, ErrorData> {
    if let Some(answer) = responses.and_then(|mut responses| responses.remove(KEY)) {
        let answer = ElicitResult::deserialize(answer)
            .map_err(|error| ErrorData::invalid_params(format!("Invalid input response `{KEY}`: {error}"), None))?;
        let nameless = answer.content.as_ref().is_none_or(|content| content.get("name").is_none());
        // The specification says to ask again for what is missing, not to fail.
        if !(answer.action == ElicitationAction::Accept && nameless) {
            return Ok(reply(answer).unwrap_or_else(failure).into());
        }
    }
    if !shows_forms(context) {
        let mut required = ClientCapabilities::default();
        required.elicitation = Some(ElicitationCapability::new().with_form(Default::default()));
        return Err(ErrorData::missing_required_client_capability(required));
    }
    Ok(InputRequiredResult::from_input_requests([(KEY.into(), InputRequest::Elicitation(question()?))].into()).into())
}

async fn ask_by_request(question: ElicitRequest, context: &Context) -> Result<ElicitResult, ServiceError> {
    let request = ServerRequest::ElicitRequest(question);
    let mut pending = context.peer.send_cancellable_request(request, PeerRequestOptions::no_options()).await?;
    let Some(response) = context.ct.run_until_cancelled(&mut pending.rx).await else {
        // Withdraw the question, so that the client can close its form.
        pending.cancel(Some("The call was cancelled.".into())).await?;
        return Err(ServiceError::Cancelled { reason: None });
    };
    match response.map_err(|_| ServiceError::TransportClosed)?? {
        ClientResult::ElicitResult(answer) => Ok(answer),
        _ => Err(ServiceError::UnexpectedResponse),
    }
}

fn reply(answer: ElicitResult) -> Result<CallToolResult, String> {
    // Saying no is the user's right, so it is not reported as an error.
    Ok(success(match answer.action {
        ElicitationAction::Accept => {
            let Form { name, style } = Form::deserialize(answer.content.unwrap_or_else(|| json!({})))
                .map_err(|error| format!("The answer does not fit the form: {error}."))?;
            match style {
                Style::Casual => format!("Hello, {name}!"),
                Style::Formal => format!("Good day, {name}."),
            }
        }
        ElicitationAction::Decline => "No greeting: the user declined to give a name.".into(),
        _ => "No greeting: the user cancelled the question.".into(),
    }))
}
