//! Recordings: making them with `--record` and `tap`, and using them with `show` and `replay`.

mod errors;
mod format;
mod large;
mod replay;
mod saved;
mod script;
mod show;
mod tap_http;
mod tap_stdio;
mod viewer;
mod written;

use std::{
    io::{Read, Write},
    net::TcpStream,
};

use crate::support::*;

const SECRET: &str = "s3cret-of-the-test";
/// Two runs that overlap, with one of each thing that a recording can hold. Later versions must still read it.
const VERSION_1: &str = include_str!("recording/version-1.jsonl");

fn with_fixture() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("rec", VERSION_1);
    sandbox
}

fn recorded(sandbox: &Sandbox) -> String {
    String::from_utf8(sandbox.read("rec")).unwrap()
}

/// The recording, once a process that is still running has written this to it.
fn recorded_with(sandbox: &Sandbox, text: &str) -> String {
    eventually(text, || Some(recorded(sandbox)).filter(|all| all.contains(text) && all.ends_with('\n')))
}

fn lines_of(text: &str) -> Vec<Value> {
    text.lines().filter(|line| !line.is_empty()).map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// One member of each recorded line of a kind.
fn members(recording: &str, kind: &str, member: &str) -> Vec<Value> {
    lines_of(recording).iter().filter(|line| line["kind"] == kind).map(|line| line[member].clone()).collect()
}

/// Starts a command that listens, and gives its URL and what keeps it running.
fn listening(sandbox: &Sandbox, line: &str) -> (String, impl Sized + use<>) {
    let process = sandbox.command(&format!("{line} --listen 0")).spawn();
    (process.url(), process)
}

/// Sends one request to a listener of ours. `start` is its method and target, and `headers` ends each line itself.
fn send(url: &str, start: &str, headers: &str, body: &str) -> TcpStream {
    let address = url.split('/').nth(2).unwrap();
    let host = if headers.contains("Host:") { String::new() } else { format!("Host: {address}\r\n") };
    let mut socket = TcpStream::connect(address).unwrap();
    socket.set_read_timeout(Some(HUNG)).unwrap();
    let framing = format!("Connection: close\r\nContent-Length: {}", body.len());
    socket.write_all(format!("{start} HTTP/1.1\r\n{host}{headers}{framing}\r\n\r\n{body}").as_bytes()).unwrap();
    socket
}

pub fn fetch(url: &str, start: &str, headers: &str, body: &str) -> String {
    let mut response = String::new();
    send(url, start, headers, body).read_to_string(&mut response).unwrap();
    response
}

#[track_caller]
fn assert_refuses_strangers(url: &str) {
    assert!(url.starts_with("http://127.0.0.1:"), "{url}");
    for stranger in ["Host: other.invalid\r\n", "Origin: https://other.invalid\r\n", "Origin: null\r\n"] {
        let response = fetch(url, "POST /mcp", stranger, r#"{"jsonrpc":"2.0","id":1,"method":"ping"}"#);
        assert!(response.starts_with("HTTP/1.1 403"), "{stranger}{response}");
    }
}
