//! The tap for an HTTP server: a reverse proxy to one origin.

use std::{io, sync::Arc};

use axum::{
    Router,
    body::Body,
    extract::{Request, State},
    response::{IntoResponse, Response},
};
use futures_util::{StreamExt, TryStreamExt};
use http::{HeaderMap, HeaderValue, StatusCode, header};
use tokio::sync::mpsc;
use url::Url;

use super::observe::{Connections, Observation};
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
    upstream: Url,
    connections: Arc<Connections>,
}

pub fn router(origin: Origin, upstream: Url, trace: Trace) -> Router {
    let connections = Arc::new(Connections::new(&upstream, origin.limit, trace));
    Router::new().fallback(forward).with_state(Arc::new(Tap { origin, upstream, connections }))
}

/// Without the headers that concern one connection only, which include any that `Connection` names.
fn end_to_end(mut headers: HeaderMap) -> HeaderMap {
    let lists = headers.get_all(header::CONNECTION).iter().filter_map(|names| names.to_str().ok());
    let named: Vec<String> = lists.flat_map(|names| names.split(',')).map(|name| name.trim().to_owned()).collect();
    named.iter().map(String::as_str).chain(HOP_BY_HOP).for_each(|name| _ = headers.remove(name));
    headers
}

fn refuse(status: StatusCode, why: &str) -> Response {
    (status, format!("mcpcli tap: {}", secret::mask_always(why))).into_response()
}

async fn forward(State(tap): State<Arc<Tap>>, request: Request) -> Response {
    let (parts, body) = request.into_parts();
    let Ok(body) = axum::body::to_bytes(body, tap.origin.limit).await else {
        return refuse(StatusCode::PAYLOAD_TOO_LARGE, "the request broke off, or is larger than --max-message-size");
    };
    let mut url = tap.upstream.clone();
    url.set_path(parts.uri.path());
    url.set_query(parts.uri.query().or(tap.upstream.query().filter(|_| url.path() == tap.upstream.path())));
    secret::overhear([spot::in_url(&url), spot::in_headers(&parts.headers)].concat());
    let ours = format!("http://{}", header_text(&parts.headers, "host").unwrap_or_default());
    let mut headers = end_to_end(parts.headers);
    headers.remove(header::HOST);
    let head = tap.origin.pass_on(RequestHead { method: parts.method, url, headers });

    let mut observation = Observation::of_request(&tap.connections, &head, &body);
    let response = match tap.origin.execute(&head, Some(body).filter(|body| !body.is_empty())).await {
        Ok(response) => response,
        Err(problem) => {
            observation.broke(problem.message.clone());
            return refuse(StatusCode::BAD_GATEWAY, &problem.message);
        }
    };
    let answer = ResponseHead { status: response.status(), headers: response.headers().clone() };
    let mut passed = end_to_end(answer.headers.clone());
    secret::overhear([spot::in_headers(&answer.headers), answer.secrets(&head.url)].concat());
    // Otherwise the host would follow a redirect around the tap.
    let location = answer.header("location").and_then(|location| head.url.join(&location).ok());
    if let Some(location) = location.filter(|location| tap.origin.serves(location)) {
        let through_us = HeaderValue::try_from(format!("{ours}{}", &location[url::Position::BeforePath..]));
        passed.extend(through_us.map(|location| (header::LOCATION, location)));
    }

    let (copy, copies) = mpsc::unbounded_channel();
    let status = answer.status;
    observation.answered(&answer);
    tokio::spawn(observation.read_body(answer, copies));
    let chunks = response.bytes_stream().map_err(|error| io::Error::other(error.without_url())).inspect(move |chunk| {
        let _ = copy.send(chunk.as_ref().cloned().map_err(|error| io::Error::other(error.to_string())));
    });
    let mut response = Response::new(Body::from_stream(chunks));
    (*response.status_mut(), *response.headers_mut()) = (status, passed);
    response
}
