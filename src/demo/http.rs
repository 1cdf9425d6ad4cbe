//! Serves the demo over Streamable HTTP.

use std::sync::Arc;

use axum::body::{Body, to_bytes};
use axum::extract::{Request, State};
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use http::{Method, StatusCode, header, request::Parts};
use rmcp::model::ServerJsonRpcMessage;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use serde_json::{Value, json};

use super::{batch, errors, server::Demo};

const MAX_BODY: usize = 4 << 20;

type Service = StreamableHttpService<Demo, LocalSessionManager>;

/// The MCP endpoint, at `/mcp`. The caller must check the `Host` and `Origin` headers.
pub fn router() -> axum::Router {
    let config = StreamableHttpServerConfig::default().disable_allowed_hosts();
    let service = Service::new(|| Ok(Demo::default()), Arc::default(), config);
    axum::Router::new().route("/mcp", axum::routing::any(serve)).with_state(service)
}

fn bad_request(reply: Value) -> Response {
    (StatusCode::BAD_REQUEST, [(header::CONTENT_TYPE, "application/json")], reply.to_string()).into_response()
}

async fn serve(State(service): State<Service>, request: Request) -> Response {
    if request.method() != Method::POST {
        return service.handle(request).await.into_response();
    }
    let (head, body) = request.into_parts();
    let Ok(body) = to_bytes(body, MAX_BODY).await else { return StatusCode::PAYLOAD_TOO_LARGE.into_response() };
    if let Ok(message) = serde_json::from_slice(&body)
        && let Some(reply) = errors::of_log_level(&message)
    {
        return bad_request(json!(reply));
    }
    let takes_batches = head.headers.get("mcp-protocol-version").is_none_or(|version| version == batch::REVISION);
    if takes_batches && let Some((batch, messages)) = batch::split(&body) {
        return serve_batch(&service, head, messages, &batch.replies).await;
    }
    service.handle(Request::from_parts(head, Body::from(body))).await.into_response()
}

/// Hands rmcp the messages of a batch one by one, and joins their event streams.
async fn serve_batch(
    service: &Service,
    head: Parts,
    messages: Vec<Vec<u8>>,
    errors: &[ServerJsonRpcMessage],
) -> Response {
    let events: String = errors.iter().map(|error| format!("data: {}\n\n", json!(error))).collect();
    let mut streams = vec![Body::from(events).into_data_stream()];
    let mut first_head = None;
    for message in messages {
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
        None if errors.is_empty() => StatusCode::ACCEPTED.into_response(),
        None => bad_request(json!(errors)),
    }
}
