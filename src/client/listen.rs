//! Every HTTP listener of ours: on loopback unless told otherwise, and deaf to other sites' pages.

use std::net::{Ipv4Addr, SocketAddr};

use axum::{
    Router,
    extract::{Request, State},
    middleware::{Next, from_fn_with_state},
    response::{IntoResponse, Response},
    serve::ListenerExt,
};
use http::StatusCode;
use tokio::net::TcpListener;
use url::{Host, Url};

use crate::{
    client::transport::is_loopback,
    protocol::wire::header_text,
    support::problem::{Code, Problem, Result},
};

/// `127.0.0.1:8000`, `localhost:8000`, or a port alone, which is on loopback.
pub fn parse_address(text: &str) -> Result<SocketAddr, String> {
    let port = text.strip_prefix("localhost").unwrap_or(text).trim_start_matches(':').parse();
    let on_loopback = port.map(|port: u16| (Ipv4Addr::LOCALHOST, port).into());
    text.parse().or(on_loopback).map_err(|_| "give a port, or an address such as 127.0.0.1:8000".to_owned())
}

pub struct Listener {
    socket: TcpListener,
    pub address: SocketAddr,
}

impl Listener {
    pub async fn bind(address: SocketAddr) -> Result<Self> {
        let bound =
            TcpListener::bind(address).await.and_then(|socket| Ok(Self { address: socket.local_addr()?, socket }));
        bound.map_err(|error| Problem::new(Code::Listen, format!("cannot listen on {address}: {error}")))
    }

    pub async fn serve(self, router: Router) -> Result<()> {
        let guarded = router.layer(from_fn_with_state(self.address, guard));
        let served = axum::serve(self.socket.tap_io(|stream| _ = stream.set_nodelay(true)), guarded).await;
        served.map_err(|error| Problem::new(Code::Listen, format!("the listener failed: {error}")))
    }
}

/// DNS rebinding needs a name, so a listener that was opened to the network takes any address as its Host.
async fn guard(State(address): State<SocketAddr>, request: Request, next: Next) -> Response {
    let host = header_text(request.headers(), "host").and_then(|host| Url::parse(&format!("http://{host}")).ok());
    let is_ours = |host: &Url| {
        is_loopback(host) || (!address.ip().is_loopback() && !matches!(host.host(), Some(Host::Domain(_))))
    };
    let Some(host) = host.filter(is_ours) else {
        return (StatusCode::FORBIDDEN, "Forbidden: invalid Host header").into_response();
    };
    let origin = header_text(request.headers(), "origin").map(|origin| Url::parse(&origin));
    if origin.is_some_and(|origin| !origin.is_ok_and(|origin| is_loopback(&origin) || origin.origin() == host.origin()))
    {
        return (StatusCode::FORBIDDEN, "Forbidden: invalid Origin header").into_response();
    }
    next.run(request).await
}
