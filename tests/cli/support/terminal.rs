//! Runs a command on a pseudo-terminal, and keeps the screen that a person would see.

use std::{io::Write, process::Command, time::Instant};

use expectrl::{Session, process::unix::WaitStatus, session::OsSession};
use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};

use super::{HUNG, eventually};

pub const CTRL_C: &str = "\x03";
pub const CTRL_D: &str = "\x04";

pub struct Terminal {
    session: OsSession,
    received: Vec<u8>,
}

/// Rows that never wrap or scroll away, and a cursor.
#[derive(Default)]
struct Screen {
    rows: Vec<Vec<char>>,
    row: usize,
    column: usize,
}

impl Screen {
    /// Obeys the few control sequences that a line editor, a progress bar and the viewer use.
    fn of(output: &str) -> Self {
        let mut screen = Self { rows: vec![Vec::new()], ..Self::default() };
        let mut chars = output.chars();
        while let Some(c) = chars.next() {
            match c {
                '\x1b' => {
                    let Some(sequence) = chars.as_str().strip_prefix('[') else { continue };
                    let Some(end) = sequence.find(|c: char| c.is_ascii_alphabetic()) else { break };
                    screen.obey(&sequence[..end], sequence.as_bytes()[end]);
                    chars = sequence[end + 1..].chars();
                }
                '\r' => screen.column = 0,
                '\n' => screen.row += 1,
                '\x07' => {}
                _ => {
                    let row = &mut screen.rows[screen.row];
                    row.resize(row.len().max(screen.column + 1), ' ');
                    row[screen.column] = c;
                    screen.column += 1;
                }
            }
            screen.rows.resize(screen.rows.len().max(screen.row + 1), Vec::new());
        }
        screen
    }

    fn obey(&mut self, parameters: &str, command: u8) {
        let number = parameters.parse().ok();
        let steps = number.unwrap_or(1);
        match command {
            b'A' => self.row = self.row.saturating_sub(steps),
            b'B' => self.row += steps,
            b'C' => self.column += steps,
            b'D' => self.column = self.column.saturating_sub(steps),
            b'K' => self.rows[self.row].truncate(if number == Some(2) { 0 } else { self.column }),
            b'H' => {
                let (row, column) = parameters.split_once(';').unwrap_or(("1", "1"));
                [self.row, self.column] = [row, column].map(|place| place.parse::<usize>().unwrap() - 1);
            }
            b'J' if number == Some(2) => self.rows.clear(),
            b'l' if parameters == "?1049" => *self = Self::default(),
            _ => {}
        }
    }

    fn line(&self, row: usize) -> String {
        String::from_iter(&self.rows[row]).trim_end().to_owned()
    }

    fn text(&self) -> String {
        Vec::from_iter((0..self.rows.len()).map(|row| self.line(row))).join("\n")
    }
}

impl Terminal {
    pub fn start(mut command: Command) -> Self {
        if command.get_envs().all(|(name, _)| name != "TERM") {
            command.env("TERM", "xterm");
        }
        Self { session: Session::spawn(command).unwrap(), received: Vec::new() }
    }

    fn screen(&mut self) -> Screen {
        let mut buffer = [0; 4096];
        while let Ok(length @ 1..) = self.session.try_read(&mut buffer) {
            self.received.extend(&buffer[..length]);
        }
        Screen::of(&String::from_utf8_lossy(&self.received))
    }

    pub fn text(&mut self) -> String {
        self.screen().text()
    }

    /// All that was written, control sequences included.
    pub fn raw(&self) -> String {
        String::from_utf8_lossy(&self.received).into()
    }

    #[track_caller]
    fn until(&mut self, what: &str, holds: impl Fn(&Screen) -> bool) -> &mut Self {
        let started = Instant::now();
        loop {
            let screen = self.screen();
            if holds(&screen) {
                return self;
            }
            assert!(started.elapsed() < HUNG / 2, "gave up waiting for {what:?} on:\n{}", screen.text());
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
    }

    /// Waits for this text anywhere on the screen.
    #[track_caller]
    pub fn shows(&mut self, text: &str) -> &mut Self {
        self.until(text, |screen| screen.text().contains(text))
    }

    /// The viewer's screen, once it has this text, is drawn to its end, and waits for nothing.
    #[track_caller]
    pub fn whole_screen(&mut self, text: &str) -> String {
        eventually(text, || {
            let screen = self.shows(text).text();
            let raw = self.raw();
            let (_, after_cursor_mode) = raw.rsplit_once("\x1b[?25")?;
            let is_whole = after_cursor_mode.len() <= "h\x1b[24;80H".len();
            (is_whole && !screen.contains("reading")).then_some(screen)
        })
    }

    pub fn resize(&mut self, columns: u16, rows: u16) -> &mut Self {
        self.session.get_process_mut().set_window_size(columns, rows).unwrap();
        self
    }

    pub fn signal(&mut self, signal: Signal) -> &mut Self {
        kill(Pid::from_raw(self.session.get_process().pid().as_raw()), signal).unwrap();
        self
    }

    /// Waits for these words, wherever a line break falls between them.
    #[track_caller]
    pub fn says(&mut self, words: &str) -> &mut Self {
        self.until(words, |screen| Vec::from_iter(screen.text().split_whitespace()).join(" ").contains(words))
    }

    /// Waits until the cursor's row is exactly this.
    #[track_caller]
    pub fn at(&mut self, line: &str) -> &mut Self {
        self.until(line, |screen| screen.line(screen.row) == line)
    }

    pub fn press(&mut self, keys: &str) -> &mut Self {
        self.send(keys.as_bytes())
    }

    pub fn send(&mut self, bytes: &[u8]) -> &mut Self {
        self.session.write_all(bytes).unwrap();
        self
    }

    /// Presses keys that end the line, and waits until the cursor has left it.
    #[track_caller]
    pub fn finish(&mut self, keys: &str) -> &mut Self {
        let row = self.screen().row;
        self.press(keys).until("the next row", |screen| screen.row > row)
    }

    /// Waits for a prompt, and types a line at it.
    #[track_caller]
    pub fn answer(&mut self, prompt: &str, line: &str) -> &mut Self {
        self.until(prompt, |screen| screen.line(screen.row).ends_with(prompt)).finish(&format!("{line}\r"))
    }

    #[track_caller]
    pub fn exits(&mut self, code: i32) -> &mut Self {
        let status = eventually("the end of the command", || {
            // A command whose output is not read cannot end.
            self.screen();
            match self.session.get_process().status().unwrap() {
                WaitStatus::StillAlive => None,
                status => Some(status),
            }
        });
        self.screen();
        assert!(matches!(status, WaitStatus::Exited(_, got) if got == code), "{status:?} after:\n{}", self.text());
        self
    }
}
