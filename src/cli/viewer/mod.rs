//! `show -i`: a recording's timeline in the terminal, live.
//!
//! Two threads share an `index`. The `worker` makes a `pass` through the `source`, and puts a `summary` of each row into
//! the index. On request it reads one row's events again, for the `detail` or an `export`. This thread takes keys to the
//! `app`, and draws. It never reads the recording, so a key takes the same time whatever that holds.

mod app;
mod canvas;
mod detail;
mod document;
mod draw;
mod export;
mod finder;
mod index;
mod input;
mod keys;
mod list;
mod pane;
mod pass;
mod screen;
mod source;
mod summary;
mod worker;

use std::{
    io,
    ops::ControlFlow,
    time::{Duration, Instant},
};

use ratatui::crossterm::event::{self, Event, KeyEventKind};

use self::{
    app::{App, Effect},
    pass::Query,
    screen::Screen,
};
pub use self::{screen::restore as restore_screen, source::Source};
use crate::{
    cli::{output::Output, signals::until_stopped},
    debug::timeline::Filter,
    support::problem::{Code, Problem, Result},
};

/// How long the screen may wait for the worker, to be drawn once and not twice.
const PATIENCE: Duration = Duration::from_millis(10);
/// How soon news from the worker, or a signal, is noticed. crossterm rounds a wait down to whole milliseconds and spins
/// for the rest, so this is a little over a whole number.
const TICK: Duration = Duration::from_micros(40_050);

/// Fails unless the output is for a person, at a terminal that can show the viewer.
pub fn check_terminal(output: &Output) -> Result<()> {
    if output.is_json() {
        return Err(Problem::usage("show -i prints no JSON").hint("leave out -i or --json"));
    }
    let is_dumb = std::env::var_os("TERM").is_some_and(|term| term == "dumb");
    if output.stdout_paint().is_terminal && !is_dumb {
        return Ok(());
    }
    Err(Problem::usage("show -i needs a terminal").hint("without -i, `show` prints the same rows, and -f follows them"))
}

/// `filter_text` is the filter in words, for the user to edit.
pub async fn view(output: &Output, source: Source, filter: Filter, filter_text: String, follows: bool) -> Result<()> {
    let mut query = Query::default();
    query.set_filter(filter_text, filter);
    let mut app = App::new(source, query, follows)?;
    // The screen is taken once signals are caught, and given back before anything is printed.
    let Ok(ending) = until_stopped(run(&mut app, output.stdout_paint().has_color)).await else { return Ok(()) };
    match ending? {
        Some(text) => output.result(|stdout, _| writeln!(stdout, "{text}")),
        None => Ok(()),
    }
}

/// Gives the text to print at the end, if there is any.
async fn run(app: &mut App, has_color: bool) -> Result<Option<String>> {
    // A file that is no recording is refused before the screen flashes.
    app.catch_up(Instant::now() + PATIENCE)?;
    let mut screen = Screen::take().map_err(terminal_failed)?;
    let mut is_stale = true;
    loop {
        is_stale |= screen.obey_signals().map_err(terminal_failed)?;
        is_stale |= app.catch_up(Instant::now() + if is_stale { PATIENCE } else { Duration::ZERO })?;
        if is_stale {
            screen.draw(|frame| draw::draw(frame, app, has_color)).map_err(terminal_failed)?;
        }
        is_stale = event::poll(TICK).map_err(terminal_failed)?;
        if is_stale {
            let event = event::read().map_err(terminal_failed)?;
            if let ControlFlow::Break(text) = handle(event, app, &mut screen).map_err(terminal_failed)? {
                return Ok(text);
            }
        }
        tokio::task::yield_now().await;
    }
}

fn handle(event: Event, app: &mut App, screen: &mut Screen) -> io::Result<ControlFlow<Option<String>>> {
    let effect = match event {
        // Windows also reports a key's release.
        Event::Key(key) if key.kind != KeyEventKind::Release => app.press(key),
        Event::Paste(text) => {
            app.paste(&text);
            None
        }
        _ => None,
    };
    match effect {
        Some(Effect::Quit) => return Ok(ControlFlow::Break(None)),
        Some(Effect::Print(text)) => return Ok(ControlFlow::Break(Some(text))),
        Some(Effect::Copy(text)) => screen.copy(&text)?,
        Some(Effect::Suspend) => screen.suspend()?,
        Some(Effect::Redraw) => screen.enter()?,
        None => {}
    }
    Ok(ControlFlow::Continue(()))
}

fn terminal_failed(error: io::Error) -> Problem {
    Problem::new(Code::Unwritten, format!("cannot use the terminal: {error}"))
}
