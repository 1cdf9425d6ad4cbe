//! The tap for an HTTP server: a reverse proxy to one origin.

use std::{io, sync::Arc};

use axum::{
    Router,
    body::Body,
    extract::{Request, State},
    response::{IntoResponse, Response},
};
use bytes::Bytes;
use futures_util::{Stream, StreamExt, stream};
use http::{HeaderMap, HeaderValue, StatusCode, Uri, header};
use tokio::sync::mpsc;
use url::{Position, Url};

use super::{
    login::StoredLogin,
    observe::{BodyPart, Connections, Observation},
};
use crate::{
    client::{trace::Trace, transport::http::Origin},
    protocol::wire::{RequestHead, ResponseHead, header_text},
    support::secret::{self, spot},
};

const HOP_BY_HOP: [&str; 8] = [
    "connection",
    "keep-alive",
    "proxy-authorization",
    "proxy-connection",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
];

struct Tap {
    origin: Origin,
    login: Option<StoredLogin>,
    upstream: Url,
    connections: Arc<Connections>,
}

/// Forwards every request to the origin of `upstream`.
pub fn router(origin: Origin, login: Option<StoredLogin>, upstream: Url, trace: Trace) -> Router {
    let connections = Arc::new(Connections::new(&upstream, origin.limit, trace));
    Router::new().fallback(forward).with_state(Arc::new(Tap { origin, login, upstream, connections }))
}

async fn forward(State(tap): State<Arc<Tap>>, request: Request) -> Response {
    let (parts, body) = request.into_parts();
    let Ok(body) = axum::body::to_bytes(body, tap.origin.limit).await else {
        return refuse(StatusCode::PAYLOAD_TOO_LARGE, "the request broke off, or is larger than --max-message-size");
    };
    let url = tap.url_for(&parts.uri);
    secret::overhear([spot::in_url(&url), spot::in_headers(&parts.headers)].concat());
    let our_host = header_text(&parts.headers, "host").unwrap_or_default().into_owned();
    let mut headers = end_to_end(parts.headers);
    headers.remove(header::HOST);
    let request = RequestHead { method: parts.method, url, headers };
    let login = tap.login_for(&request);
    let request = tap.origin.pass_on(request);

    let mut observation = match login {
        Some(_) => Observation::of_request(&tap.connections, &StoredLogin::as_recorded(&request), &body),
        None => Observation::of_request(&tap.connections, &request, &body),
    };
    let body = if body.is_empty() { None } else { Some(body) };
    let sent = match login {
        Some(login) => login.execute(&request, body).await,
        None => tap.origin.execute(&request, body).await,
    };
    let upstream_response = match sent {
        Ok(response) => response,
        Err(problem) => {
            observation.broke(problem.message.clone());
            return refuse(StatusCode::BAD_GATEWAY, &problem.message);
        }
    };
    let head = ResponseHead { status: upstream_response.status(), headers: upstream_response.headers().clone() };
    secret::overhear([spot::in_headers(&head.headers), head.secrets(&request.url)].concat());
    observation.responded(&head);

    let (copy, parts) = mpsc::unbounded_channel();
    let mut response = Response::new(Body::from_stream(copied_body(upstream_response, copy)));
    *response.status_mut() = head.status;
    *response.headers_mut() = end_to_end(head.headers.clone());
    if let Some(location) = tap.location_through_us(&request, &head, &our_host) {
        response.headers_mut().insert(header::LOCATION, location);
    }
    tokio::spawn(observation.read_body(head, parts));
    response
}

impl Tap {
    fn login_for(&self, request: &RequestHead) -> Option<&StoredLogin> {
        let login = self.login.as_ref()?;
        (self.connections.is_mcp_endpoint(&request.url) && StoredLogin::is_lent_to(request)).then_some(login)
    }

    /// The host's path and query on the server's origin. The endpoint keeps its own query unless the host gives one.
    fn url_for(&self, target: &Uri) -> Url {
        let mut url = self.upstream.clone();
        url.set_path(target.path());
        if target.query().is_some() || url.path() != self.upstream.path() {
            url.set_query(target.query());
        }
        url
    }

    /// A redirect within the server's origin, pointed at us. Otherwise the host would follow it around the tap.
    fn location_through_us(
        &self,
        request: &RequestHead,
        response: &ResponseHead,
        our_host: &str,
    ) -> Option<HeaderValue> {
        let location = request.url.join(&response.header("location")?).ok()?;
        if !self.origin.serves(&location) {
            return None;
        }
        HeaderValue::try_from(format!("http://{our_host}{}", &location[Position::BeforePath..])).ok()
    }
}

/// The body's chunks as they come. Each is also sent to `copy`.
fn copied_body(
    response: reqwest::Response,
    copy: mpsc::UnboundedSender<BodyPart>,
) -> impl Stream<Item = io::Result<Bytes>> {
    let mut remaining = response.content_length();
    let mut chunks = Box::pin(response.bytes_stream());
    stream::poll_fn(move |context| {
        let next = std::task::ready!(chunks.poll_next_unpin(context));
        let next = next.map(|chunk| chunk.map_err(|error| io::Error::other(error.without_url())));
        let _ = copy.send(match &next {
            Some(Ok(chunk)) => BodyPart::Chunk(chunk.clone()),
            Some(Err(error)) => BodyPart::Broken(error.to_string()),
            None => BodyPart::End,
        });
        // hyper does not ask for more once it has sent Content-Length bytes.
        if let (Some(Ok(chunk)), Some(remaining)) = (&next, &mut remaining) {
            *remaining = remaining.saturating_sub(chunk.len() as u64);
            if *remaining == 0 {
                let _ = copy.send(BodyPart::End);
            }
        }
        std::task::Poll::Ready(next)
    })
}

/// Without the headers that concern one connection only, which include any that `Connection` names.
fn end_to_end(mut headers: HeaderMap) -> HeaderMap {
    let lists: Vec<HeaderValue> = headers.get_all(header::CONNECTION).iter().cloned().collect();
    for list in lists {
        for name in list.to_str().unwrap_or_default().split(',') {
            headers.remove(name.trim());
        }
    }
    for name in HOP_BY_HOP {
        headers.remove(name);
    }
    headers
}

fn refuse(status: StatusCode, why: &str) -> Response {
    (status, format!("mcpcli tap: {}", secret::mask_always(why))).into_response()
}
