//! Serves the demo over Streamable HTTP.

use std::sync::Arc;

use axum::body::{Body, to_bytes};
use axum::extract::{Request, State};
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use http::{Method, StatusCode};
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};

use super::{batch, server::Demo};

const LARGEST_BODY: usize = 4 << 20;

type Service = StreamableHttpService<Demo, LocalSessionManager>;

/// The MCP endpoint, at `/mcp`. The caller must check the `Host` and `Origin` headers.
pub fn router() -> axum::Router {
    let config = StreamableHttpServerConfig::default().disable_allowed_hosts();
    let service = Service::new(|| Ok(Demo::default()), Arc::default(), config);
    axum::Router::new().route("/mcp", axum::routing::any(serve)).with_state(service)
}

/// Hands rmcp the messages of a batch one by one, and joins their event streams.
async fn serve(State(service): State<Service>, request: Request) -> Response {
    let is_later = request.headers().get("mcp-protocol-version").is_some_and(|version| version != batch::REVISION);
    if request.method() != Method::POST || is_later {
        return service.handle(request).await.into_response();
    }
    let (head, body) = request.into_parts();
    let Ok(body) = to_bytes(body, LARGEST_BODY).await else { return StatusCode::PAYLOAD_TOO_LARGE.into_response() };
    let (mut first_head, mut streams) = (None, Vec::new());
    for message in batch::split(&body).unwrap_or_else(|| vec![body.into()]) {
        let response = service.handle(Request::from_parts(head.clone(), Body::from(message))).await.into_response();
        match response.status() {
            StatusCode::ACCEPTED => {}
            StatusCode::OK => {
                let (head, body) = response.into_parts();
                first_head.get_or_insert(head);
                streams.push(body.into_data_stream());
            }
            _ => return response,
        }
    }
    match first_head {
        Some(head) => Response::from_parts(head, Body::from_stream(stream::iter(streams).flatten())),
        None => StatusCode::ACCEPTED.into_response(),
    }
}
