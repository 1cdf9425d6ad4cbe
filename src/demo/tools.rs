//! Lists the demo's tools and runs one by name.
//!
//! The schemas are written by hand: derived ones use nullable unions and integer formats that some model APIs refuse.

use rmcp::ErrorData;
use rmcp::model::{CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Tool, ToolAnnotations};

use super::arguments::Arguments;
use super::server::Context;
use super::{calculate, count_down, greet, time};

pub fn list() -> Vec<Tool> {
    // No tool changes anything or reaches outside the process.
    let harmless = ToolAnnotations::new().read_only(true).destructive(false).idempotent(true).open_world(false);
    [time::tool(), calculate::tool(), count_down::tool(), greet::tool()]
        .map(|tool| tool.with_annotations(harmless.clone()))
        .into()
}

pub async fn call(request: CallToolRequestParams, context: &Context) -> Result<CallToolResponse, ErrorData> {
    let arguments = Arguments::new(request.arguments);
    let outcome = match &*request.name {
        time::NAME => time::call(&arguments),
        calculate::NAME => calculate::call(&arguments),
        count_down::NAME => count_down::call(&arguments, context).await,
        greet::NAME => return greet::call(request.input_responses, context).await,
        name => return Err(ErrorData::invalid_params(format!("Unknown tool: {name}"), None)),
    };
    Ok(outcome.unwrap_or_else(failure).into())
}

pub fn success(text: impl Into<String>) -> CallToolResult {
    CallToolResult::success(vec![ContentBlock::text(text)])
}

pub fn failure(text: impl Into<String>) -> CallToolResult {
    CallToolResult::error(vec![ContentBlock::text(text)])
}
