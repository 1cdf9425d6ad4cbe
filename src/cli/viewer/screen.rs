//! The terminal while the viewer has it, and every way of giving it back.

use std::{
    io::{self, BufWriter, Stdout, Write},
    mem::ManuallyDrop,
    sync::{
        Once,
        atomic::{AtomicBool, Ordering},
    },
};

use base64::{Engine, prelude::BASE64_STANDARD};
use ratatui::{
    Frame, Terminal,
    backend::CrosstermBackend,
    crossterm::{
        cursor::Show,
        event::{DisableBracketedPaste, EnableBracketedPaste},
        execute,
        style::{Attribute, SetAttribute, force_color_output},
        terminal::{self, EnterAlternateScreen, LeaveAlternateScreen},
    },
};

use crate::support::os::{Blocking, JobControl};

/// Room for a whole screen, so that it is written in one piece.
const BUFFER_BYTES: usize = 1 << 17;

static IS_TAKEN: AtomicBool = AtomicBool::new(false);

pub struct Screen {
    /// Its destructor panics if the terminal has hung up. [`restore`] does its work.
    terminal: ManuallyDrop<Terminal<CrosstermBackend<BufWriter<Blocking<Stdout>>>>>,
    job_control: JobControl,
}

impl Screen {
    pub fn take() -> io::Result<Self> {
        static HOOK: Once = Once::new();
        // A release build aborts at a panic, so no destructor runs.
        HOOK.call_once(|| {
            let report = std::panic::take_hook();
            std::panic::set_hook(Box::new(move |panic| {
                restore();
                report(panic);
            }));
        });
        // crossterm would obey NO_COLOR against --color. The canvas decides instead.
        force_color_output(true);
        let writer = BufWriter::with_capacity(BUFFER_BYTES, Blocking(io::stdout()));
        let terminal = ManuallyDrop::new(Terminal::new(CrosstermBackend::new(writer))?);
        let mut screen = Self { terminal, job_control: JobControl::listen()? };
        screen.enter()?;
        Ok(screen)
    }

    /// Also makes the next draw a whole one.
    pub fn enter(&mut self) -> io::Result<()> {
        if !IS_TAKEN.swap(true, Ordering::SeqCst) {
            terminal::enable_raw_mode()?;
            execute!(self.terminal.backend_mut(), EnterAlternateScreen)?;
            // An old Windows console has no such mode.
            let _ = execute!(self.terminal.backend_mut(), EnableBracketedPaste);
        }
        // `Terminal::clear` would wait for the terminal to say where its cursor is.
        let size = self.terminal.size()?;
        self.terminal.resize(size.into())
    }

    pub fn draw(&mut self, draw: impl FnOnce(&mut Frame)) -> io::Result<()> {
        self.terminal.draw(draw).map(drop)
    }

    /// Hands the terminal to the shell, until the job is continued.
    pub fn suspend(&mut self) -> io::Result<()> {
        restore();
        self.job_control.stop_job();
        self.enter()
    }

    /// Acts on the signals of job control. True if the screen must be drawn again.
    pub fn obey_signals(&mut self) -> io::Result<bool> {
        if self.job_control.take_quit() {
            restore();
            self.job_control.quit();
        }
        if self.job_control.take_stop() {
            self.suspend()?;
        }
        if !self.job_control.take_continue() {
            return Ok(false);
        }
        // SIGSTOP comes unannounced, and the shell has set its own modes since.
        restore();
        self.enter()?;
        Ok(true)
    }

    /// Asks the terminal to put text on the clipboard (OSC 52), which also works through ssh.
    pub fn copy(&mut self, text: &str) -> io::Result<()> {
        let writer = self.terminal.backend_mut();
        write!(writer, "\x1b]52;c;{}\x07", BASE64_STANDARD.encode(text))?;
        writer.flush()
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        restore();
    }
}

/// Gives the terminal back, if the viewer has it. Any thread may call this.
pub fn restore() {
    if !IS_TAKEN.swap(false, Ordering::SeqCst) {
        return;
    }
    // The modes go first, since a write may block.
    let _ = terminal::disable_raw_mode();
    let mut stdout = Blocking(io::stdout());
    let _ = execute!(stdout, DisableBracketedPaste);
    let _ = execute!(stdout, SetAttribute(Attribute::Reset), LeaveAlternateScreen, Show);
}
