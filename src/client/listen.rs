//! Every HTTP listener of ours: on loopback unless told otherwise, and closed to other sites' pages.

use std::net::{Ipv4Addr, SocketAddr};

use axum::{
    Router,
    extract::{Request, State},
    middleware::{Next, from_fn_with_state},
    response::{IntoResponse, Response},
    serve::ListenerExt,
};
use http::{HeaderMap, StatusCode};
use tokio::net::TcpListener;
use url::{Host, Url};

use crate::{
    client::transport::is_loopback,
    protocol::wire::header_text,
    support::problem::{Code, Problem, Result},
};

/// `127.0.0.1:8000`, `localhost:8000`, or a port alone, which is on loopback.
pub fn parse_address(text: &str) -> Result<SocketAddr, String> {
    if let Ok(address) = text.parse() {
        return Ok(address);
    }
    let port = text.strip_prefix("localhost").unwrap_or(text).trim_start_matches(':');
    match port.parse::<u16>() {
        Ok(port) => Ok((Ipv4Addr::LOCALHOST, port).into()),
        Err(_) => Err("give a port, or an address such as 127.0.0.1:8000".to_owned()),
    }
}

pub struct Listener {
    socket: TcpListener,
    /// With the real port, if port 0 was asked for.
    pub address: SocketAddr,
}

impl Listener {
    pub async fn bind(address: SocketAddr) -> Result<Self> {
        let failed = |error| Problem::new(Code::Listen, format!("cannot listen on {address}: {error}"));
        let socket = TcpListener::bind(address).await.map_err(failed)?;
        Ok(Self { address: socket.local_addr().map_err(failed)?, socket })
    }

    pub async fn serve(self, router: Router) -> Result<()> {
        let guarded = router.layer(from_fn_with_state(self.address, refuse_other_sites));
        let socket = self.socket.tap_io(|stream| {
            let _ = stream.set_nodelay(true);
        });
        let served = axum::serve(socket, guarded).await;
        served.map_err(|error| Problem::new(Code::Listen, format!("the listener failed: {error}")))
    }
}

async fn refuse_other_sites(State(address): State<SocketAddr>, request: Request, next: Next) -> Response {
    let Some(host) = allowed_host(request.headers(), address) else {
        return (StatusCode::FORBIDDEN, "Forbidden: invalid Host header").into_response();
    };
    if !is_allowed_origin(request.headers(), &host) {
        return (StatusCode::FORBIDDEN, "Forbidden: invalid Origin header").into_response();
    }
    next.run(request).await
}

/// DNS rebinding needs a name, so a listener that was opened to the network takes any IP address as its Host.
fn allowed_host(headers: &HeaderMap, listening_on: SocketAddr) -> Option<Url> {
    let host = Url::parse(&format!("http://{}", header_text(headers, "host")?)).ok()?;
    let is_name = matches!(host.host(), Some(Host::Domain(_)));
    let is_open_to_network = !listening_on.ip().is_loopback();
    if is_loopback(&host) || (is_open_to_network && !is_name) { Some(host) } else { None }
}

/// Only browsers send an Origin, so a request without one is allowed.
fn is_allowed_origin(headers: &HeaderMap, host: &Url) -> bool {
    let Some(origin) = header_text(headers, "origin") else { return true };
    Url::parse(&origin).is_ok_and(|origin| is_loopback(&origin) || origin.origin() == host.origin())
}
