//! Prints above the line that is being typed.
//!
//! rustyline's printer blocks until the editor has redrawn, and the editor may be waiting for us to answer Tab. So
//! text waits in a backlog, and a thread prints it.

use std::sync::Arc;

use parking_lot::{Condvar, Mutex};

use crate::support::text::count;

/// How far the terminal may fall behind a flood. Past that, lines are counted and dropped.
const MAX_BACKLOG_BYTES: usize = 8 << 20;

#[derive(Default)]
pub struct Printer {
    backlog: Mutex<Backlog>,
    has_text: Condvar,
}

#[derive(Default)]
struct Backlog {
    text: String,
    dropped_lines: usize,
}

impl Backlog {
    fn take(&mut self) -> String {
        let Self { mut text, dropped_lines } = std::mem::take(self);
        if dropped_lines > 0 {
            text += &format!(
                "warning: {} could not be shown, because the terminal fell behind\n",
                count(dropped_lines, "line")
            );
        }
        text
    }
}

impl Printer {
    /// Starts the thread, which calls `print` with all that has gathered since its last call.
    pub fn start(mut print: impl FnMut(String) + Send + 'static) -> Arc<Self> {
        let printer = Arc::new(Self::default());
        let shared = printer.clone();
        std::thread::spawn(move || {
            loop {
                print(shared.wait_for_text());
            }
        });
        printer
    }

    fn wait_for_text(&self) -> String {
        let mut backlog = self.backlog.lock();
        while backlog.text.is_empty() {
            self.has_text.wait(&mut backlog);
        }
        backlog.take()
    }

    /// `text` is whole lines.
    pub fn push(&self, text: &str) {
        let mut backlog = self.backlog.lock();
        if backlog.text.len() >= MAX_BACKLOG_BYTES {
            backlog.dropped_lines += text.lines().count();
            return;
        }
        backlog.text += text;
        self.has_text.notify_one();
    }

    /// What is still to be printed, for when the prompt is gone and the caller can print it directly.
    pub fn take_backlog(&self) -> String {
        self.backlog.lock().take()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_past_the_backlog_are_counted() {
        let printer = Printer::default();
        printer.push(&"\n".repeat(MAX_BACKLOG_BYTES));
        printer.push("one\ntwo\n");
        assert_eq!(
            printer.wait_for_text().trim(),
            "warning: 2 lines could not be shown, because the terminal fell behind"
        );
        printer.push("three\n");
        assert_eq!(printer.take_backlog(), "three\n");
    }
}
