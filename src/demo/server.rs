//! Says what the demo server is and hands each request to the module that answers it.

use rmcp::handler::server::common::reject_cursor;
use rmcp::model::{
    CacheScope, CallToolRequestParams, CallToolResponse, CompleteRequestParams, CompleteResult, CustomRequest,
    CustomResult, ErrorCode, GetPromptRequestParams, GetPromptResponse, Implementation, ListPromptsResult,
    ListResourceTemplatesResult, ListResourcesResult, ListToolsResult, MetaObject, PaginatedRequestParams,
    ReadResourceRequestParams, ReadResourceResponse, ServerCapabilities, ServerConfig, SubscriptionFilter,
};
use rmcp::service::{RequestContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::json;
use tokio_util::sync::CancellationToken;

use super::{completion, prompts, resources, tools};

pub type Context = RequestContext<RoleServer>;

const INSTRUCTIONS: &str = "A demo server without side effects. Use get_time for the current time, calculate for \
    arithmetic, count_down to see progress reports and greet to ask the user a question.";

/// The lists change only when the program does.
const LIST_TTL_MS: u64 = 60_000;

#[derive(Default)]
pub struct Demo {
    /// Cancelled when the client has gone, so that slow requests do not hold up the exit.
    pub closing: CancellationToken,
}

impl ServerHandler for Demo {
    fn get_info(&self) -> ServerConfig {
        let capabilities =
            ServerCapabilities::builder().enable_tools().enable_resources().enable_prompts().enable_completions();
        ServerConfig::new(capabilities.build()).with_server_info(identity()).with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        page: Option<PaginatedRequestParams>,
        context: Context,
    ) -> Result<ListToolsResult, ErrorData> {
        reject_cursor(page.as_ref())?;
        let list =
            ListToolsResult { meta: server_info_meta(&context), ..ListToolsResult::with_all_items(tools::list()) };
        Ok(list.with_ttl_ms(LIST_TTL_MS).with_cache_scope(CacheScope::Public))
    }

    async fn call_tool(&self, request: CallToolRequestParams, context: Context) -> Result<CallToolResponse, ErrorData> {
        let mut response = tokio::select! {
            // The call goes first, so that one which needs no waiting is answered even after the input has ended.
            biased;
            response = tools::call(request, &context) => response?,
            () = self.closing.cancelled() => tools::failure("Stopped because the server is shutting down.").into(),
        };
        match &mut response {
            CallToolResponse::Complete(result) => result.meta = server_info_meta(&context),
            CallToolResponse::InputRequired(result) => result.meta = server_info_meta(&context),
            _ => {}
        }
        Ok(response)
    }

    async fn list_resources(
        &self,
        page: Option<PaginatedRequestParams>,
        context: Context,
    ) -> Result<ListResourcesResult, ErrorData> {
        reject_cursor(page.as_ref())?;
        let list = ListResourcesResult {
            meta: server_info_meta(&context),
            ..ListResourcesResult::with_all_items(resources::list())
        };
        Ok(list.with_ttl_ms(LIST_TTL_MS).with_cache_scope(CacheScope::Public))
    }

    async fn list_resource_templates(
        &self,
        page: Option<PaginatedRequestParams>,
        context: Context,
    ) -> Result<ListResourceTemplatesResult, ErrorData> {
        reject_cursor(page.as_ref())?;
        let list = ListResourceTemplatesResult {
            meta: server_info_meta(&context),
            ..ListResourceTemplatesResult::with_all_items(resources::templates())
        };
        Ok(list.with_ttl_ms(LIST_TTL_MS).with_cache_scope(CacheScope::Public))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        context: Context,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let mut result = resources::read(&request.uri)?;
        result.meta = server_info_meta(&context);
        Ok(result.into())
    }

    async fn list_prompts(
        &self,
        page: Option<PaginatedRequestParams>,
        context: Context,
    ) -> Result<ListPromptsResult, ErrorData> {
        reject_cursor(page.as_ref())?;
        let list = ListPromptsResult {
            meta: server_info_meta(&context),
            ..ListPromptsResult::with_all_items(prompts::list())
        };
        Ok(list.with_ttl_ms(LIST_TTL_MS).with_cache_scope(CacheScope::Public))
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        context: Context,
    ) -> Result<GetPromptResponse, ErrorData> {
        let mut result = prompts::get(request)?;
        result.meta = server_info_meta(&context);
        Ok(result.into())
    }

    async fn complete(&self, request: CompleteRequestParams, context: Context) -> Result<CompleteResult, ErrorData> {
        let mut result = completion::complete(&request)?;
        result.meta = server_info_meta(&context);
        Ok(result)
    }

    /// Every 2026-07-28 server has to support subscriptions, but nothing here changes, so none is taken up.
    fn accepted_subscription_filter(&self, _: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        Some(SubscriptionFilter::default())
    }

    async fn listen(&self, subscription: SubscriptionContext) -> Result<(), ErrorData> {
        self.closing.run_until_cancelled(subscription.cancelled()).await;
        Ok(())
    }

    /// rmcp also sends known methods here when their parameters do not parse, and would call them unknown.
    async fn on_custom_request(&self, request: CustomRequest, _: Context) -> Result<CustomResult, ErrorData> {
        Err(match request.method.as_str() {
            method @ ("initialize"
            | "tools/list"
            | "resources/list"
            | "resources/templates/list"
            | "resources/read"
            | "prompts/list"
            | "prompts/get"
            | "completion/complete"
            | "subscriptions/listen") => ErrorData::invalid_params(format!("Invalid parameters for {method}"), None),
            method => ErrorData::new(ErrorCode::METHOD_NOT_FOUND, format!("Method not found: {method}"), None),
        })
    }
}

/// Whether the request belongs to a revision without a handshake.
pub fn is_stateless(context: &Context) -> bool {
    context.protocol_version().is_some_and(|version| !version.has_initialize())
}

fn identity() -> Implementation {
    Implementation::new("mcpcli-demo", env!("CARGO_PKG_VERSION"))
}

/// Without a handshake every result should name the server; rmcp does that only for `server/discover`.
fn server_info_meta(context: &Context) -> Option<MetaObject> {
    if !is_stateless(context) {
        return None;
    }
    let mut meta = MetaObject::new();
    meta.insert("io.modelcontextprotocol/serverInfo".into(), json!(identity()));
    Some(meta)
}
