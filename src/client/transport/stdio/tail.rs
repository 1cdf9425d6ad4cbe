//! What a server last wrote besides messages, and what that says about its exit.

use std::collections::VecDeque;

use parking_lot::Mutex;

use super::pipes::MAX_STDERR_LINE;
use crate::{
    client::trace::Sink,
    protocol::event::{Direction, Event, EventKind},
    support::{
        os::Exit,
        problem::{Code, Evidence, Problem},
        text::count,
    },
};

/// The last lines of stderr, and of whatever else stdout carried besides messages.
#[derive(Default)]
pub struct Tail(Mutex<[Lines; 2]>);

#[derive(Default)]
struct Lines {
    kept: VecDeque<Vec<u8>>,
    dropped: usize,
}

impl Tail {
    const LINES: usize = 20;
    const SHOWN_CHARS: usize = 300;

    pub fn evidence(&self) -> Vec<Evidence> {
        let shown = |line: &Vec<u8>| {
            let indent = line.iter().take(16).take_while(|&&byte| byte == b' ').count();
            " ".repeat(indent) + &crate::support::text::preview(line, Self::SHOWN_CHARS)
        };
        let streams = self.0.lock();
        let texts = streams.iter().map(|lines| {
            let cut = (lines.dropped > 0).then(|| format!("… {}", count(lines.dropped, "earlier line")));
            cut.into_iter().chain(lines.kept.iter().map(shown)).collect::<Vec<_>>().join("\n")
        });
        ["stdout", "stderr"]
            .into_iter()
            .zip(texts)
            .filter(|(_, text)| !text.is_empty())
            .map(|(label, text)| Evidence { label: label.into(), text })
            .collect()
    }

    /// Why a reply that was written for this id was not taken as one. Only a silence shows that it was no log line.
    pub fn misplaced_reply(&self, id: &str) -> Option<Problem> {
        let bare = |text: &[u8]| text.iter().filter(|byte| !b"\"'\\ \r\n".contains(byte)).copied().collect::<Vec<u8>>();
        let marks = ["result", "error"].map(|key| bare(format!("id:{id},{key}:").as_bytes()));
        let [stdout, stderr] = self.0.lock().each_ref().map(|lines| {
            let text: Vec<u8> = lines.kept.iter().flatten().copied().collect();
            let stripped = bare(&text);
            marks.iter().any(|mark| memchr::memmem::find(&stripped, mark).is_some()).then_some(text)
        });
        let (fault, hint) = match (stdout, stderr) {
            (Some(text), _) if memchr::memmem::find(&text, br#"\"id\""#).is_some() => {
                ("is a JSON string with the message inside", "encode each message once, not twice")
            }
            (Some(_), _) => (
                "is printed as a language shows its objects, not as JSON",
                "write it with json.dumps or JSON.stringify",
            ),
            (None, Some(_)) => {
                ("is on stderr, and not on stdout", "write messages to stdout, flush it, and keep stderr for logs")
            }
            (None, None) => return None,
        };
        Some(Problem::new(Code::BadMessage, format!("the server's reply {fault}")).hint(hint))
    }

    pub fn explain(&self, exit: &Exit) -> Problem {
        let evidence = self.evidence();
        let said = |words: &[&str]| evidence.iter().any(|seen| words.iter().any(|word| seen.text.contains(word)));
        let hint = match exit {
            Exit::Signal(name) if name == "SIGKILL" => {
                "mcpcli did not send that signal: probably memory ran out, or another process killed it"
            }
            _ if said(&["'charmap' codec", "UnicodeEncodeError", "UnicodeDecodeError"]) => {
                "its streams are probably not UTF-8: add -e PYTHONUTF8=1"
            }
            _ if said(&["ModuleNotFoundError", "Cannot find module", "ERR_MODULE_NOT_FOUND"]) => {
                "a module is missing: check the path, install the server's dependencies, or run it from its own folder with --cwd"
            }
            _ if said(&["EADDRINUSE", "ddress already in use"]) => {
                "it tried to listen on a port, so it is probably an HTTP server: give its URL as SERVER"
            }
            Exit::Status(0) => {
                "it ended by itself, with no error: check that this command serves MCP on stdio until its input ends"
            }
            _ if !evidence.is_empty() => {
                "its output probably says why; -e KEY=VALUE sets a variable and --cwd the directory"
            }
            _ => Code::ServerExited.fix(),
        };
        Problem::new(Code::ServerExited, format!("the server {exit}")).with_all_evidence(evidence).hint(hint)
    }
}

impl Sink for Tail {
    fn event(&self, event: &Event) {
        let (stream, line) = match &event.kind {
            EventKind::Frame(_, frame) if frame.messages.is_empty() => (0, &frame.bytes),
            // An old server's complaints about the probe would read as if they were about the call.
            EventKind::Frame(Direction::ToServer, frame) if frame.messages[0].method() == "tools/call" => {
                let stderr = &mut self.0.lock()[1];
                if stderr.kept.iter().any(|line| memchr::memmem::find(line, b"server/discover").is_some()) {
                    *stderr = Lines::default();
                }
                return;
            }
            EventKind::Stderr(line) if !line.trim_ascii().is_empty() => (1, line),
            _ => return,
        };
        let lines = &mut self.0.lock()[stream];
        if lines.kept.len() == Tail::LINES {
            lines.kept.pop_front();
            lines.dropped += 1;
        }
        lines.kept.push_back(line[..line.len().min(MAX_STDERR_LINE)].to_vec());
    }
}
