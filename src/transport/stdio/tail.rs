//! What a server last wrote besides messages, and what that says about its exit.

use std::collections::VecDeque;

use parking_lot::Mutex;

use super::pipes::LONGEST_STDERR_LINE;
use crate::{
    diagnostic::{Code, Evidence, Problem},
    trace::{Direction, Event, EventKind, Exit, Sink},
};

/// The last lines of stderr, and of whatever else stdout carried besides messages.
#[derive(Default)]
pub struct Tail(Mutex<[VecDeque<Vec<u8>>; 2]>);

impl Tail {
    const LINES: usize = 15;
    const SHOWN_CHARS: usize = 300;

    pub fn evidence(&self) -> Vec<Evidence> {
        let shown = |line: &Vec<u8>| {
            let indent = line.iter().take(16).take_while(|&&byte| byte == b' ').count();
            " ".repeat(indent) + &crate::text::preview(line, Self::SHOWN_CHARS)
        };
        let streams = self.0.lock();
        let texts = streams.iter().map(|lines| lines.iter().map(shown).collect::<Vec<_>>().join("\n"));
        ["stdout", "stderr"]
            .into_iter()
            .zip(texts)
            .filter(|(_, text)| !text.is_empty())
            .map(|(label, text)| Evidence { label: label.into(), text })
            .collect()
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
        Problem::new(Code::ServerExited, format!("the server {exit}")).saw_all(evidence).hint(hint)
    }
}

impl Sink for Tail {
    fn event(&self, event: &Event) {
        let (stream, line) = match &event.kind {
            EventKind::Frame(_, frame) if frame.messages.is_empty() => (0, &frame.bytes),
            // An old server's complaints about the probe would read as if they were about the call.
            EventKind::Frame(Direction::ToServer, frame) if frame.messages[0].method() == "tools/call" => {
                let stderr = &mut self.0.lock()[1];
                if stderr.iter().any(|line| memchr::memmem::find(line, b"server/discover").is_some()) {
                    stderr.clear();
                }
                return;
            }
            EventKind::Stderr(line) if !line.trim_ascii().is_empty() => (1, line),
            _ => return,
        };
        let lines = &mut self.0.lock()[stream];
        if lines.len() == Tail::LINES {
            lines.pop_front();
        }
        lines.push_back(line[..line.len().min(LONGEST_STDERR_LINE)].to_vec());
    }
}
