//! A tiny forward proxy. Whatever host it is asked for, it reaches only the one server that it was made for.

use std::{
    io::{self, BufReader, Write},
    net::{Shutdown, TcpStream},
    ops::Deref,
    sync::Arc,
    thread,
};

use super::{
    Received, Server,
    http::{accept, loopback, read_request},
    journal::Journal,
};

/// It dereferences to a [`Journal`] of its requests. One that refuses is a `Script` with a closure on `*`.
pub struct Proxy {
    pub url: String,
    journal: Arc<Journal>,
    stop: Box<dyn Fn() + Send + Sync>,
}

impl Proxy {
    pub fn to(server: &Server) -> Self {
        let listener = loopback();
        let journal = Arc::new(Journal::default());
        let url = format!("http://{}", listener.local_addr().unwrap());
        let upstream = server.origin.split_once("://").unwrap().1.to_owned();
        let seen = journal.clone();
        let stop = accept(listener, move |client, number| {
            let _ = relay(client, &upstream, &seen, number);
        });
        Self { url, journal, stop }
    }
}

fn relay(mut client: TcpStream, upstream: &str, journal: &Journal, number: usize) -> io::Result<()> {
    let mut requests = BufReader::new(client.try_clone()?);
    let mut server = TcpStream::connect(upstream)?;
    server.set_nodelay(true)?;
    let mut from_server = server.try_clone()?;
    let mut to_client = client.try_clone()?;
    thread::spawn(move || {
        let _ = io::copy(&mut from_server, &mut to_client);
        let _ = to_client.shutdown(Shutdown::Write);
    });
    while let Some(got) = read_request(&mut requests, number) {
        journal.record(&got);
        if got.verb == "CONNECT" {
            client.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
            io::copy(&mut requests, &mut server)?;
        } else {
            server.write_all(onward(&got).as_bytes())?;
        }
    }
    server.shutdown(Shutdown::Write)
}

/// The request as a proxy sends it on: with a path in place of its URL, and without the proxy's own headers.
fn onward(got: &Received) -> String {
    let url = url::Url::parse(&got.target).unwrap();
    let headers = got.headers.iter().filter(|(name, _)| !name.starts_with("proxy-"));
    let headers: String = headers.map(|(name, value)| format!("{name}: {value}\r\n")).collect();
    format!("{} {} HTTP/1.1\r\n{headers}\r\n{}", got.verb, &url[url::Position::BeforePath..], got.body)
}

impl Deref for Proxy {
    type Target = Journal;

    fn deref(&self) -> &Journal {
        &self.journal
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        (self.stop)();
    }
}
