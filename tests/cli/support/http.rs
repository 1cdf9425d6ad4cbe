//! Serves a script as Streamable HTTP or HTTP+SSE, in raw HTTP/1.1 so that any response can be scripted.

use std::{
    io::{self, BufRead, BufReader, Read, Write},
    net::{Ipv4Addr, Ipv6Addr, Shutdown, SocketAddr, TcpListener, TcpStream},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread,
};

use mcpcli::protocol::TransportKind;
use parking_lot::Mutex;
use rustls::{ServerConfig, ServerConnection, StreamOwned};
use serde_json::{Value, json};
use tokio::net::TcpSocket;

use super::{Authority, Received, Script, Server, Turn, server::State, turn::Link};

pub const JSON: (&str, &str) = ("Content-Type", "application/json");
pub const SSE: (&str, &str) = ("Content-Type", "text/event-stream");
pub const HTML: (&str, &str) = ("Content-Type", "text/html");
pub const TEXT: (&str, &str) = ("Content-Type", "text/plain");

/// Where an HTTP+SSE server takes messages.
pub(super) const MESSAGES: &str = "/messages";

pub(super) trait Duplex: Read + Write + Send {}
impl<T: Read + Write + Send> Duplex for T {}

/// A connection. Other turns write to it while it carries a GET stream.
pub(super) type Wire = Arc<Mutex<BufReader<Box<dyn Duplex>>>>;

#[derive(PartialEq)]
enum Phase {
    Unanswered,
    Streaming,
    Ended,
    Dropped,
}

pub(super) struct Response {
    wire: Wire,
    phase: Phase,
    headers: Vec<(String, String)>,
}

impl Script {
    /// Streamable HTTP, at `/mcp`. A handshake starts a session: `session-1`, `session-2` and so on.
    pub fn http(self) -> Server {
        self.listen(loopback(), None, TransportKind::Http)
    }

    /// The HTTP+SSE transport of 2024-11-05, at `/sse`.
    pub fn legacy_sse(self) -> Server {
        self.listen(loopback(), None, TransportKind::Sse)
    }

    /// Streamable HTTP over TLS. The authority's certificate is `ca.pem` in the server's sandbox.
    pub fn https(self, authority: &Authority) -> Server {
        let server = self.listen(loopback(), Some(authority.server_config()), TransportKind::Http);
        server.sandbox.write("ca.pem", authority.pem());
        server
    }

    /// Streamable HTTP on a listener of the test's choice.
    pub fn http_on(self, listener: TcpListener) -> Server {
        self.listen(listener, None, TransportKind::Http)
    }

    fn listen(self, listener: TcpListener, tls: Option<Arc<ServerConfig>>, transport: TransportKind) -> Server {
        let state = State::new(self, transport);
        let origin = format!("http{}://{}", if tls.is_some() { "s" } else { "" }, listener.local_addr().unwrap());
        let serving = state.clone();
        let stop = accept(listener, move |socket, number| {
            let plain = socket.try_clone().unwrap();
            let stream: Box<dyn Duplex> = match &tls {
                Some(config) => Box::new(StreamOwned::new(ServerConnection::new(config.clone()).unwrap(), plain)),
                None => Box::new(plain),
            };
            serve_connection(&serving, socket, Arc::new(Mutex::new(BufReader::new(stream))), number);
        });
        Server::new(format!("{origin}{}", state.path()), origin, state, super::Sandbox::new(), stop)
    }
}

pub(super) fn loopback() -> TcpListener {
    TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap()
}

/// Handles each connection on a thread of its own, until the closure that is returned is called.
pub(super) fn accept(
    listener: TcpListener,
    handle: impl Fn(TcpStream, usize) + Send + Sync + 'static,
) -> Box<dyn Fn() + Send + Sync> {
    let address = listener.local_addr().unwrap();
    let handle = Arc::new(handle);
    let is_stopped = Arc::new(AtomicBool::new(false));
    let stopping = is_stopped.clone();
    thread::spawn(move || {
        let sockets = listener.incoming().flatten().take_while(|_| !is_stopped.load(Ordering::SeqCst));
        for (socket, number) in sockets.zip(1..) {
            let _ = socket.set_nodelay(true);
            let handle = handle.clone();
            thread::spawn(move || handle(socket, number));
        }
    });
    Box::new(move || {
        stopping.store(true, Ordering::SeqCst);
        let _ = TcpStream::connect(address);
    })
}

/// The next request, or `None` at the end of the connection or if it does not speak HTTP.
pub(super) fn read_request(reader: &mut impl BufRead, connection: usize) -> Option<Received> {
    let starts_with_method = reader.fill_buf().ok()?.first()?.is_ascii_uppercase();
    if !starts_with_method {
        return None;
    }
    let mut lines = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let start = lines.next()?;
    let (verb, rest) = start.split_once(' ')?;
    let header = |line: String| line.split_once(':').map(|(name, value)| (name.to_lowercase(), value.trim().into()));
    let headers: Vec<(String, String)> = lines.filter_map(header).collect();
    let length = headers.iter().find(|(name, _)| name == "content-length").and_then(|(_, value)| value.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    reader.read_exact(&mut body).ok()?;
    let got = Received::new(String::from_utf8_lossy(&body).into(), verb, connection);
    Some(Received { verb: verb.to_owned(), target: rest.split(' ').next()?.to_owned(), headers, ..got })
}

fn serve_connection(state: &Arc<State>, mut socket: TcpStream, wire: Wire, number: usize) {
    loop {
        let Some(got) = read_request(&mut *wire.lock(), number) else {
            // What a plain server says to TLS. A TLS server has sent its alert by now.
            let _ = wire.lock().get_mut().write_all(b"HTTP/1.1 400 Bad Request\r\nContent-Length: 0\r\n\r\n");
            break;
        };
        let response = Response { wire: wire.clone(), phase: Phase::Unanswered, headers: Vec::new() };
        let mut turn = Turn::new(got, Link::Http(response), state);
        turn.proceed();
        match turn.response().phase {
            Phase::Ended => {}
            Phase::Dropped => break,
            Phase::Unanswered | Phase::Streaming => {
                let _ = io::copy(&mut socket, &mut io::sink());
                state.journal.record(&Received { step: "CLOSED".to_owned(), ..turn.got });
                return;
            }
        }
    }
    // Closing with input unread would reset the connection, and might take what was written with it.
    let _ = socket.shutdown(Shutdown::Write);
    let _ = io::copy(&mut socket, &mut io::sink());
}

/// A client that has gone is no failure of the server's.
fn put(wire: &Wire, bytes: &[u8]) {
    let mut wire = wire.lock();
    let _ = wire.get_mut().write_all(bytes);
    let _ = wire.get_mut().flush();
}

fn put_chunk(wire: &Wire, bytes: &[u8]) {
    put(wire, &[format!("{:x}\r\n", bytes.len()).as_bytes(), bytes, b"\r\n"].concat());
}

/// What a turn can do on HTTP.
impl Turn {
    fn response(&mut self) -> &mut Response {
        let Link::Http(response) = &mut self.link else { panic!("this step is not on HTTP") };
        response
    }

    /// Adds a header to the response that follows.
    pub fn set_header(&mut self, name: &str, value: &str) {
        self.response().headers.push((name.to_owned(), value.to_owned()));
    }

    fn head(&mut self, status: u16, headers: &[(&str, &str)], framing: &str) -> String {
        let is_issued = self.response().headers.iter().any(|(name, _)| name.eq_ignore_ascii_case("mcp-session-id"));
        let is_handshake = self.got.step == "initialize" && !self.state.script.is_stateless(&self.got);
        if is_handshake && status == 200 && !is_issued && !self.state.is_old_sse {
            self.start_session();
        }
        let reason = http::StatusCode::from_u16(status).unwrap().canonical_reason().unwrap_or_default();
        let added = self.response().headers.iter().map(|(name, value)| (&**name, &**value));
        let lines: String = added.chain(headers.to_vec()).map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        format!("HTTP/1.1 {status} {reason}\r\n{lines}{framing}\r\n\r\n")
    }

    /// Sends a whole response.
    pub fn respond(&mut self, status: u16, headers: &[(&str, &str)], body: impl AsRef<[u8]>) {
        let head = self.head(status, headers, &format!("Content-Length: {}", body.as_ref().len()));
        put(&self.response().wire, &[head.as_bytes(), body.as_ref()].concat());
        self.response().phase = Phase::Ended;
    }

    /// Sends a JSON-RPC error under an HTTP status.
    pub fn refuse(&mut self, status: u16, id: Value, code: i64, message: &str) {
        let body = json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message}});
        self.respond(status, &[JSON], body.to_string());
    }

    /// Sends the head of an event stream, unless that has been done.
    pub fn open_stream(&mut self) {
        if self.response().phase == Phase::Unanswered {
            let head = self.head(200, &[SSE], "Transfer-Encoding: chunked");
            put(&self.response().wire, head.as_bytes());
            self.response().phase = Phase::Streaming;
        }
    }

    /// Ends the event stream in good order.
    pub fn end_stream(&mut self) {
        self.open_stream();
        put_chunk(&self.response().wire, b"");
        self.response().phase = Phase::Ended;
    }

    /// Writes these bytes to the socket as they are.
    pub fn write_raw(&mut self, words: &str) {
        put(&self.response().wire, words.as_bytes());
    }

    /// The same, and closes it.
    pub fn hang_up(&mut self, last_words: &str) {
        self.write_raw(last_words);
        self.response().phase = Phase::Dropped;
    }

    /// Sends a message on the newest GET stream.
    pub fn push(&mut self, message: impl ToString) {
        let wire = super::eventually("a GET stream", || self.state.streams.lock().last().cloned());
        put_chunk(&wire, format!("data: {}\n\n", message.to_string()).as_bytes());
    }

    /// Issues a new session id with the response that follows.
    pub fn start_session(&mut self) {
        let mut sessions = self.state.sessions.lock();
        sessions.push(true);
        let id = format!("session-{}", sessions.len());
        drop(sessions);
        self.set_header("Mcp-Session-Id", &id);
    }

    /// Forgets every session, as a restart does.
    pub fn forget_sessions(&mut self) {
        self.state.sessions.lock().fill(false);
    }

    pub(super) fn write_to_stream(&mut self, bytes: &[u8]) {
        let number = self.got.target.split_once("?stream=").and_then(|(_, number)| number.parse::<usize>().ok());
        let Some(number) = number else {
            self.open_stream();
            put_chunk(&self.response().wire, bytes);
            return;
        };
        if self.response().phase == Phase::Unanswered {
            // The closure may go on for long, and must not hold up the client's next POST.
            self.respond(202, &[("Connection", "close")], "Accepted");
        }
        let wire = self.state.streams.lock()[number - 1].clone();
        put_chunk(&wire, bytes);
    }

    pub(super) fn reply_over_http(&mut self, message: &str) {
        if self.state.is_old_sse {
            self.send(message);
        } else if self.state.script.streams || self.response().phase == Phase::Streaming {
            self.send(message);
            self.end_stream();
        } else {
            self.respond(200, &[JSON], message);
        }
    }

    /// Makes this response a GET stream that other turns write to, and returns its number.
    fn keep_stream(&mut self) -> usize {
        self.open_stream();
        let wire = self.response().wire.clone();
        let mut streams = self.state.streams.lock();
        streams.push(wire);
        streams.len()
    }

    /// The correct behaviour.
    pub(super) fn serve_http(&mut self) {
        match (&*self.got.verb, self.got.path()) {
            (_, path) if !self.state.serves(path) => self.respond(404, &[TEXT], "Not Found"),
            ("POST", MESSAGES) if self.got.is_request() => self.reply(self.answer()),
            ("POST", MESSAGES) => self.respond(202, &[], "Accepted"),
            ("GET", _) if self.state.is_old_sse => {
                let number = self.keep_stream();
                self.write(format!("event: endpoint\ndata: {MESSAGES}?stream={number}\n\n"));
            }
            _ if self.state.is_old_sse => self.respond(405, &[("Allow", "GET"), TEXT], "Method Not Allowed"),
            ("POST", _) if self.state.script.is_stateless(&self.got) => self.serve_stateless(),
            ("POST" | "DELETE", _) => self.serve_in_session(),
            ("GET", _) if self.state.script.streams => self.serve_in_session(),
            _ => self.respond(405, &[("Allow", "POST, DELETE"), TEXT], "Method Not Allowed"),
        }
    }

    fn serve_stateless(&mut self) {
        if !self.got.is_request() {
            self.respond(202, &[], "");
            return;
        }
        let answer = self.answer();
        let error_code = answer["error"]["code"].as_i64();
        if error_code == Some(-32022) {
            self.respond(400, &[JSON], answer.to_string());
        } else if self.got.header("mcp-method") != Some(&self.got.step) {
            self.refuse(400, self.got.id().clone(), -32020, "Header mismatch: Mcp-Method");
        } else if error_code == Some(-32601) {
            self.respond(404, &[JSON], answer.to_string());
        } else {
            self.reply(answer);
        }
    }

    fn serve_in_session(&mut self) {
        if self.got.step == "initialize" {
            self.reply(self.answer());
            return;
        }
        let Some(id) = self.got.header("mcp-session-id") else {
            self.refuse(400, Value::Null, -32000, "Bad Request: Mcp-Session-Id header is required");
            return;
        };
        let Some(session) = self.live_session(id) else {
            self.refuse(404, Value::Null, -32001, "Session not found");
            return;
        };
        if self.got.step == "GET" {
            self.keep_stream();
        } else if self.got.step == "DELETE" {
            self.state.sessions.lock()[session] = false;
            self.respond(200, &[], "");
        } else if self.got.is_request() {
            self.reply(self.answer());
        } else {
            self.respond(202, &[], "");
        }
    }

    /// The index of the session with this id, unless it has ended.
    fn live_session(&self, id: &str) -> Option<usize> {
        let number: usize = id.trim_start_matches("session-").parse().ok()?;
        let index = number.checked_sub(1)?;
        let is_live = *self.state.sessions.lock().get(index)?;
        is_live.then_some(index)
    }
}

/// A loopback port that is bound and not listened on: it refuses connections, and nobody else can take it.
pub struct ClosedPort {
    pub address: SocketAddr,
    v4: Option<TcpSocket>,
    v6: Option<TcpSocket>,
}

impl ClosedPort {
    pub fn new() -> Self {
        let v4 = TcpSocket::new_v4().unwrap();
        v4.bind((Ipv4Addr::LOCALHOST, 0).into()).unwrap();
        let address = v4.local_addr().unwrap();
        match bind_on_ipv6(address.port()) {
            Err(taken) if taken.kind() == io::ErrorKind::AddrInUse => Self::new(),
            v6 => Self { address, v4: Some(v4), v6: v6.ok() },
        }
    }

    /// Listens on 127.0.0.1. The same port of `::1` stays closed.
    pub fn open_on_ipv4(&mut self) -> TcpListener {
        self.v4 = None;
        TcpListener::bind(self.address).unwrap()
    }

    /// Listens on the same port of `::1`, if this machine has that address.
    pub fn open_on_ipv6(&mut self) -> Option<TcpListener> {
        self.v6.take()?;
        Some(TcpListener::bind((Ipv6Addr::LOCALHOST, self.address.port())).unwrap())
    }
}

fn bind_on_ipv6(port: u16) -> io::Result<TcpSocket> {
    let socket = TcpSocket::new_v6()?;
    socket.bind((Ipv6Addr::LOCALHOST, port).into())?;
    Ok(socket)
}
