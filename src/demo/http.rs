//! Serves the demo over Streamable HTTP.

use std::sync::Arc;

use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};

use super::server::Demo;

/// The MCP endpoint, at `/mcp`. The caller must check the `Host` and `Origin` headers.
pub fn router() -> axum::Router {
    let config = StreamableHttpServerConfig::default().disable_allowed_hosts();
    let sessions = Arc::new(LocalSessionManager::default());
    axum::Router::new().route_service("/mcp", StreamableHttpService::new(|| Ok(Demo::default()), sessions, config))
}
