//! What is shown on stderr while a command runs: frames, warnings, progress and the server's log.

use std::{
    collections::HashSet,
    time::{Duration, Instant},
};

use parking_lot::Mutex;

use super::{
    Paint, Style,
    frames::{Detail, FrameView},
    inline,
};
use crate::{
    cli::output::Output,
    client::trace::Sink,
    protocol::{
        event::{Direction, Event, EventKind},
        severity,
        wire::{Defect, DefectKind, Message, Role},
    },
    support::{json::Json, secret::share_bytes, text::preview},
};

/// How often progress is drawn on a terminal.
const TERMINAL_PROGRESS_INTERVAL: Duration = Duration::from_millis(30);
/// How often progress gets a line when stderr is a log.
const LOG_PROGRESS_INTERVAL: Duration = Duration::from_secs(1);

pub struct Live(Mutex<State>);

struct State {
    output: Output,
    frames: FrameView,
    detail: Option<Detail>,
    /// The least severe level that is shown, as a position in `LOG_LEVELS`.
    log_level: Option<usize>,
    /// The kinds of defect that have had their warning.
    warned: HashSet<DefectKind>,
    last_progress: Option<Instant>,
    shows_stderr: bool,
    shows_only_frames: bool,
    hides_progress: bool,
}

impl Live {
    pub fn new(output: Output) -> Self {
        let frames = FrameView::new(output.stderr_paint());
        Self(Mutex::new(State {
            frames,
            detail: output.detail(),
            shows_stderr: output.shows_stderr(),
            output,
            log_level: severity("warning"),
            warned: HashSet::new(),
            last_progress: None,
            shows_only_frames: false,
            hides_progress: false,
        }))
    }

    /// `None` shows no frames.
    pub fn set_detail(&self, detail: Option<Detail>) {
        self.0.lock().detail = detail;
    }

    pub fn set_shows_stderr(&self, shows_stderr: bool) {
        self.0.lock().shows_stderr = shows_stderr;
    }

    /// Does work that fetches lists which the user has not asked to see, so `-v` folds them.
    pub async fn folding_lists<T>(&self, work: impl Future<Output = T>) -> T {
        self.0.lock().frames.folds_lists = true;
        let _unfold = UnfoldOnDrop(self);
        work.await
    }

    /// `None` shows no log messages.
    pub fn set_log_level(&self, level: Option<&str>) {
        self.0.lock().log_level = level.and_then(severity);
    }

    /// For a command whose own report covers the defects.
    pub fn mute_warnings(&self) {
        self.0.lock().warned.extend(DefectKind::ALL);
    }

    /// For a command that only passes traffic on.
    pub fn show_only_frames(&self) {
        self.0.lock().shows_only_frames = true;
    }

    /// For a command that shows a progress of its own.
    pub fn hide_progress(&self) {
        self.0.lock().hides_progress = true;
    }

    /// For a new connection, whose server may have been changed.
    pub fn forget_warnings(&self) {
        self.0.lock().warned.clear();
    }
}

struct UnfoldOnDrop<'a>(&'a Live);

impl Drop for UnfoldOnDrop<'_> {
    fn drop(&mut self) {
        self.0.0.lock().frames.folds_lists = false;
    }
}

impl Sink for Live {
    fn event(&self, event: &Event) {
        let mut state = self.0.lock();
        state.show_frames(event);
        state.show_stderr(event);
        if state.shows_only_frames {
            return;
        }
        state.warn_of_defects(event);
        if state.output.is_quiet() {
            return;
        }
        for message in event.messages(Direction::ToClient) {
            match &*message.method() {
                "notifications/progress" if !state.hides_progress => state.show_progress(message),
                "notifications/message" => state.show_log_message(message),
                _ => {}
            }
        }
    }
}

impl State {
    fn show_frames(&mut self, event: &Event) {
        let Some(detail) = self.detail else { return };
        if let Some(text) = self.frames.show(event, detail) {
            self.output.say_masked(&text);
        }
    }

    /// With frames on, the line has been shown among them.
    fn show_stderr(&self, event: &Event) {
        if self.shows_stderr
            && self.detail.is_none()
            && let EventKind::Stderr(line) = &event.kind
        {
            self.output.server_stderr(&share_bytes(line));
        }
    }

    /// Warns once of each kind of defect in the server's traffic.
    fn warn_of_defects(&mut self, event: &Event) {
        // A reply that cannot be read is reported as the error of its request.
        if matches!(&event.kind, EventKind::Frame(_, frame) if frame.unreadable_reply().is_some()) {
            return;
        }
        let (Direction::ToClient, defects) = event.defects() else { return };
        for defect in defects {
            let is_new = self.warned.insert(defect.kind);
            if is_new {
                self.output.warn(&warning(defect));
            }
        }
    }

    /// A message whose level is unknown is shown.
    fn show_log_message(&self, message: &Message) {
        let Some(least) = self.log_level else { return };
        let level = message.param("level").and_then(|level| severity(&level.plain()));
        if level.is_none_or(|level| level >= least) {
            self.output.say(&notification(self.output.stderr_paint(), message));
        }
    }

    fn show_progress(&mut self, message: &Message) {
        let paint = self.output.stderr_paint();
        let done = message.param("progress").and_then(Json::as_f64).unwrap_or(0.0);
        let total = message.param("total").and_then(Json::as_f64).filter(|total| *total > 0.0);
        let interval = if paint.is_terminal { TERMINAL_PROGRESS_INTERVAL } else { LOG_PROGRESS_INTERVAL };
        let is_too_soon = self.last_progress.is_some_and(|last| last.elapsed() < interval);
        let is_complete = total == Some(done);
        if is_too_soon && !is_complete {
            return;
        }
        self.last_progress = Some(Instant::now());
        let mut text = match total {
            Some(total) => format!("{done}/{total}"),
            None => done.to_string(),
        };
        if let Some(words) = message.param("message") {
            text += &format!(" {}", preview(&*words.plain(), 200));
        }
        let is_shown_as_bar = self.output.status(&text, total.map(|total| done / total));
        if !is_shown_as_bar {
            self.output.say(&format!("{} {}", paint.dim("progress:"), inline(&text)));
        }
    }
}

/// A defect in one line: what was seen, and what it leads to.
pub fn warning(defect: &Defect) -> String {
    format!("{} — {}", inline(&defect.evidence), defect.kind.consequence())
}

/// A notification in one line.
pub fn notification(paint: Paint, message: &Message) -> String {
    let method = message.method();
    let name = method.strip_prefix("notifications/").unwrap_or(&method);
    if name == "message" {
        return log_message(paint, message);
    }
    if name == "resources/updated" {
        return labelled(paint, Style::Name, "updated", &param_text(message, "uri"));
    }
    if let Some(list) = name.strip_suffix("/list_changed") {
        return labelled(paint, Style::Name, "changed", &format!("the list of {list}"));
    }
    let params = message.params().map(|params| preview(params.text(), 400)).unwrap_or_default();
    labelled(paint, Style::Name, name, &params)
}

fn log_message(paint: Paint, message: &Message) -> String {
    let level = param_text(message, "level");
    let style = if severity(&level) >= severity("error") { Style::Bad } else { Style::Dim };
    let source = format!("{level} {}", param_text(message, "logger"));
    labelled(paint, style, &format!("[{}]", source.trim_end()), &param_text(message, "data"))
}

fn param_text(message: &Message, name: &str) -> String {
    message.param(name).map(|value| preview(&*value.plain(), 4000)).unwrap_or_default()
}

fn labelled(paint: Paint, style: Style, label: &str, text: &str) -> String {
    format!("{} {}", paint.styled(style, label), inline(text)).trim_end().to_owned()
}

/// Whether a message is a notification that stands by itself, and is not part of some request's course.
pub fn is_announcement(message: &Message) -> bool {
    const ABOUT_A_REQUEST: [&str; 5] = ["progress", "cancelled", "subscriptions/acknowledged", "tasks", "tasks/status"];
    let method = message.method();
    let is_about_a_request = method.strip_prefix("notifications/").is_some_and(|name| ABOUT_A_REQUEST.contains(&name));
    message.role == Role::Notification && !is_about_a_request
}
