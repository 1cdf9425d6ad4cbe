//! Serves a recording as a mock server.
//!
//! At the start, `calls` takes from the recording each request with all that the server sent because of it, and the
//! [`Responder`] indexes those calls by method, by `params` and by `validity`. For each request of a host it then gives
//! an answer: the recorded messages, readdressed to that request. `server` sends an answer, and pauses at each request
//! in it until the host responds. `stdio` and `http` are the transports around that.

mod calls;
mod http;
mod params;
mod responder;
mod server;
mod stdio;
mod validity;

pub use self::{http::router, responder::Responder, stdio::serve_stdio};
