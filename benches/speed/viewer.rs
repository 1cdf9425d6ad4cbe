//! `show -i` on a gigabyte: its first screen, its slowest key, and its memory.

use std::{
    fs::{self, File},
    io::{BufWriter, ErrorKind, Write},
    process::Stdio,
    thread,
    time::{Duration, Instant},
};

use expectrl::session::OsSession;
use memchr::memmem;

use crate::{
    Result, Table,
    fixtures::Fixtures,
    measure::{Run, wait},
};

const RECORDING_BYTES: usize = 1_000_000_000;
/// Each screen ends by hiding the cursor, or by showing it.
const END_OF_SCREEN: &str = "\x1b[?25";
/// The viewer draws its progress much more often than this while it reads.
const QUIET: Duration = Duration::from_secs(2);
const TIMEOUT: Duration = Duration::from_secs(60);

/// Calls whose results have a text of so many bytes. The last one fails.
fn write_recording(path: &str, text_bytes: usize) -> Result {
    let mut file = BufWriter::new(File::create(path)?);
    writeln!(file, r#"{{"run":"a","kind":"start","version":1,"time":"2026-10-01T09:00:00Z"}}"#)?;
    writeln!(file, r#"{{"run":"a","kind":"open","us":0,"conn":1,"transport":"stdio","server":"server"}}"#)?;
    let words = r"lazy dog\n".repeat(100);
    let mut written = 0;
    for id in 1u64.. {
        let frame = |us: u64, from: &str| {
            format!(
                r#"{{"run":"a","kind":"frame","us":{us},"conn":1,"from":"{from}","json":{{"jsonrpc":"2.0","id":{id},"#
            )
        };
        let request = frame(id * 100, "client") + r#""method":"tools/call","params":{"name":"echo"}}}"#;
        let reply = frame(id * 100 + 50, "server") + r#""result":{"content":[{"type":"text","text":""#;
        write!(file, "{request}\n{reply}")?;
        // In pieces, since a child's peak memory starts from ours.
        for start in (0..text_bytes).step_by(words.len()) {
            file.write_all(&words.as_bytes()[..words.len().min(text_bytes - start)])?;
        }
        written += request.len() + reply.len() + text_bytes + "\n\"}]}}}\n".len();
        if written >= RECORDING_BYTES {
            writeln!(file, r#""}}],"isError":true}}}}}}"#)?;
            break;
        }
        writeln!(file, r#""}}]}}}}}}"#)?;
    }
    Ok(file.flush()?)
}

struct Viewer(OsSession);

impl Viewer {
    /// Whether this text is drawn within a time.
    fn draws(&mut self, text: &str, within: Duration) -> Result<bool> {
        let (started, mut received, mut buffer) = (Instant::now(), Vec::new(), [0; 1 << 14]);
        while started.elapsed() < within {
            match self.0.try_read(&mut buffer) {
                Ok(length) => received.extend(&buffer[..length]),
                Err(error) if error.kind() == ErrorKind::WouldBlock => thread::sleep(Duration::from_micros(200)),
                Err(error) => return Err(error.into()),
            }
            if memmem::find(&received, text.as_bytes()).is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn time_to(&mut self, key: &str, text: &str) -> Result<Duration> {
        let started = Instant::now();
        self.0.write_all(key.as_bytes())?;
        if self.draws(text, TIMEOUT)? { Ok(started.elapsed()) } else { Err(format!("{key:?} drew no {text:?}").into()) }
    }

    fn wait_until_read(&mut self) -> Result {
        while self.draws(END_OF_SCREEN, QUIET)? {}
        Ok(())
    }

    /// While it reads it draws all the time, so only a key with a screen of its own can be timed.
    fn slowest_key_while_reading(&mut self) -> Result<Duration> {
        let mut slowest = Duration::ZERO;
        for _ in 0..20 {
            slowest = slowest.max(self.time_to("?", "suspend")?).max(self.time_to("q", "echo")?);
        }
        Ok(slowest)
    }
}

fn measure(fixtures: &Fixtures, text_bytes: usize) -> Result<Vec<String>> {
    let path = fixtures.path("viewed.jsonl");
    write_recording(&path, text_bytes)?;
    let mut command = Run::mcpcli(&["show", "-i", &path]).command()?;
    command.env("TERM", "xterm").env("XDG_STATE_HOME", fixtures.path("state")).stdin(Stdio::inherit());

    let started = Instant::now();
    let mut viewer = Viewer(expectrl::Session::spawn(command)?);
    viewer.time_to("", "echo")?;
    let first_screen = started.elapsed();
    let mut slowest = viewer.slowest_key_while_reading()?;
    viewer.wait_until_read()?;
    let whole_file = started.elapsed() - QUIET;

    for key in ["j", " ", "G", "b", "g", "e", "\r", "G", "-", "+", "q", "f", "s", "\r"] {
        slowest = slowest.max(viewer.time_to(key, END_OF_SCREEN)?);
        viewer.wait_until_read()?;
    }
    viewer.0.write_all(b"Q")?;
    let (_, megabytes) = wait(viewer.0.get_process().pid().as_raw());
    fs::remove_file(path)?;
    let milliseconds = |time: Duration| format!("{:.0} ms", time.as_secs_f64() * 1e3);
    let seconds = format!("{:.1} s", whole_file.as_secs_f64());
    Ok(vec![milliseconds(first_screen), milliseconds(slowest), format!("{megabytes:.0} MB"), seconds])
}

pub fn run(fixtures: &Fixtures, filter: &str) -> Result {
    let mut table = Table::new("The viewer on 1 GB", &["First screen", "Slowest key", "Memory", "All read"], filter);
    for (name, text_bytes) in
        [("The smallest calls", 1), ("1 kB calls", 1000), ("10 MB calls", 10_000_000), ("50 MB calls", 50_000_000)]
    {
        table.row(name, || measure(fixtures, text_bytes))?;
    }
    Ok(())
}
