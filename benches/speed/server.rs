//! A server that costs next to nothing: it copies prepared results from files.
//!
//! It speaks only 2025-11-25, so both clients use one revision and mcpcli pays for a probe that fails.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, BufWriter, Read, Write},
    net::{TcpListener, TcpStream},
    os::fd::AsFd,
    path::Path,
    thread,
};

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::Result;

const GREETING: &str =
    r#"{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"bench","version":"1"}}"#;
const ECHO: &str = r#"{"content":[{"type":"text","text":"the end"}]}"#;
const NO_RECORDS: &str =
    r#"{"content":[{"type":"text","text":"{\"records\":[]}"}],"structuredContent":{"records":[]}}"#;

#[derive(Deserialize)]
struct Request<'a> {
    #[serde(borrow)]
    id: Option<&'a RawValue>,
    method: &'a str,
    #[serde(default)]
    params: Params<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Params<'a> {
    name: &'a str,
    arguments: Arguments,
    #[serde(rename = "_meta")]
    meta: Meta<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Arguments {
    count: usize,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Meta<'a> {
    #[serde(borrow)]
    progress_token: Option<&'a RawValue>,
}

/// A message: its start, then perhaps a file, then a closing brace.
struct Reply(String, Option<File>);

impl Reply {
    fn to(request: &Request, folder: &Path, tools: &str) -> io::Result<Option<Self>> {
        let Some(id) = request.id else { return Ok(None) };
        let open = |name: &str| File::open(folder.join(name)).map(Some);
        let (member, text, file) = match (request.method, request.params.name) {
            ("initialize", _) => ("result", GREETING, None),
            ("ping", _) => ("result", "{}", None),
            ("tools/list", _) => ("result", "", open(tools)?),
            ("tools/call", name @ ("text" | "rows" | "image")) => ("result", "", open(name)?),
            ("tools/call", "echo" | "swallow" | "progress" | "log") => ("result", ECHO, None),
            ("tools/call", name) if name.starts_with("tool_") => ("result", NO_RECORDS, None),
            ("tools/call", _) => ("error", r#"{"code":-32602,"message":"Unknown tool"}"#, None),
            _ => ("error", r#"{"code":-32601,"message":"Method not found"}"#, None),
        };
        Ok(Some(Self(format!(r#"{{"jsonrpc":"2.0","id":{id},"{member}":{text}"#), file)))
    }

    fn len(&self) -> io::Result<usize> {
        Ok(self.0.len() + self.1.as_ref().map_or(Ok(0), |file| file.metadata().map(|about| about.len()))? as usize + 1)
    }

    fn write(self, out: &mut impl Write) -> io::Result<()> {
        out.write_all(self.0.as_bytes())?;
        if let Some(mut file) = self.1 {
            io::copy(&mut file, out)?;
        }
        out.write_all(b"}")
    }
}

pub fn stdio(folder: &Path, tools: &str) -> Result {
    let mut input = BufReader::with_capacity(1 << 16, io::stdin());
    let mut out = BufWriter::with_capacity(1 << 16, File::from(io::stdout().as_fd().try_clone_to_owned()?));
    let mut line = Vec::new();
    while input.read_until(b'\n', &mut line)? > 0 {
        if let Ok(request) = serde_json::from_slice::<Request>(&line) {
            if request.params.name == "log" {
                for number in 1..=request.params.arguments.count {
                    let params = format_args!(r#"{{"level":"info","data":"{number:09} {}"}}"#, "lazy dogs ".repeat(30));
                    writeln!(out, r#"{{"jsonrpc":"2.0","method":"notifications/message","params":{params}}}"#)?;
                }
            } else if let Some(token) = request.params.meta.progress_token {
                let total = request.params.arguments.count;
                for done in 1..=total {
                    let params = format_args!(r#"{{"progressToken":{token},"progress":{done},"total":{total}}}"#);
                    writeln!(out, r#"{{"jsonrpc":"2.0","method":"notifications/progress","params":{params}}}"#)?;
                }
            }
            if let Some(reply) = Reply::to(&request, folder, tools)? {
                reply.write(&mut out).and_then(|()| out.write_all(b"\n"))?;
            }
        }
        line.clear();
        if input.buffer().is_empty() {
            out.flush()?;
        }
    }
    Ok(())
}

/// Prints its URL, then answers in JSON, or with one SSE event under `/sse`.
pub fn http(folder: &Path) -> Result {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    println!("http://{}", listener.local_addr()?);
    thread::scope(|scope| {
        loop {
            let (stream, _) = listener.accept()?;
            scope.spawn(move || converse(&stream, folder).is_ok());
        }
    })
}

fn converse(stream: &TcpStream, folder: &Path) -> Result {
    stream.set_nodelay(true)?;
    let (mut input, mut out) = (BufReader::new(stream), BufWriter::new(stream));
    let (mut head, mut body) = (String::new(), Vec::new());
    loop {
        head.clear();
        while !head.ends_with("\r\n\r\n") {
            if input.read_line(&mut head)? == 0 {
                return Ok(());
            }
        }
        head.make_ascii_lowercase();
        let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")).map_or(Ok(0), str::parse)?;
        body.resize(length, 0);
        input.read_exact(&mut body)?;
        if !head.starts_with("post ") {
            out.write_all(b"HTTP/1.1 405 Method Not Allowed\r\ncontent-length: 0\r\n\r\n")?;
        } else if let Some(reply) = Reply::to(&serde_json::from_slice(&body)?, folder, "few")? {
            let (kind, before, after) = if head.starts_with("post /sse") {
                ("text/event-stream", "data: ", "\n\n")
            } else {
                ("application/json", "", "")
            };
            let length = before.len() + reply.len()? + after.len();
            write!(out, "HTTP/1.1 200 OK\r\ncontent-type: {kind}\r\ncontent-length: {length}\r\n\r\n{before}")?;
            reply.write(&mut out).and_then(|()| out.write_all(after.as_bytes()))?;
        } else {
            out.write_all(b"HTTP/1.1 202 Accepted\r\ncontent-length: 0\r\n\r\n")?;
        }
        out.flush()?;
    }
}
