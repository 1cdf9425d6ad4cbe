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
    support::{json::Json, text::preview},
};

/// How often progress is drawn on a terminal, and how often it gets a line in a log.
const PROGRESS_PACE: (Duration, Duration) = (Duration::from_millis(30), Duration::from_secs(1));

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
    shows_only_frames: bool,
    hides_progress: bool,
}

impl Live {
    pub fn new(output: Output) -> Self {
        let frames = FrameView::new(output.stderr_paint());
        Self(Mutex::new(State {
            frames,
            detail: output.detail(),
            output,
            log_level: severity("warning"),
            warned: HashSet::new(),
            last_progress: None,
            shows_only_frames: false,
            hides_progress: false,
        }))
    }

    pub fn set_detail(&self, detail: Option<Detail>) {
        self.0.lock().detail = detail;
    }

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

impl Sink for Live {
    fn event(&self, event: &Event) {
        let mut state = self.0.lock();
        let output = state.output.clone();
        if let Some(text) = state.detail.and_then(|detail| state.frames.show(event, detail)) {
            output.say(&text);
        }
        if state.shows_only_frames {
            return;
        }
        // A reply that cannot be read is the error of its request.
        let is_an_error = matches!(&event.kind, EventKind::Frame(_, frame) if frame.unreadable_reply().is_some());
        if let (Direction::ToClient, defects) = event.defects()
            && !is_an_error
        {
            defects
                .iter()
                .filter(|defect| state.warned.insert(defect.kind))
                .for_each(|defect| output.warn(&warning(defect)));
        }
        if output.is_quiet() {
            return;
        }
        for message in event.messages(Direction::ToClient) {
            match &*message.method() {
                "notifications/progress" if !state.hides_progress => state.progress(message),
                "notifications/message" => {
                    let level = message.param("level").and_then(|level| severity(&level.plain()));
                    if state.log_level.is_some_and(|least| level.is_none_or(|level| level >= least)) {
                        output.say(&notification(output.stderr_paint(), message));
                    }
                }
                _ => {}
            }
        }
    }
}

impl State {
    fn progress(&mut self, message: &Message) {
        let number = |key| message.param(key).and_then(Json::as_f64);
        let (done, total) = (number("progress").unwrap_or(0.0), number("total").filter(|total| *total > 0.0));
        let pace = if self.output.stderr_paint().is_terminal { PROGRESS_PACE.0 } else { PROGRESS_PACE.1 };
        if self.last_progress.is_some_and(|last| last.elapsed() < pace) && total != Some(done) {
            return;
        }
        self.last_progress = Some(Instant::now());
        let words =
            message.param("message").map(|words| format!(" {}", preview(&*words.plain(), 200))).unwrap_or_default();
        let text = total.map_or_else(|| format!("{done}{words}"), |total| format!("{done}/{total}{words}"));
        if !self.output.status(&text, total.map(|total| done / total)) {
            self.output.say(&format!("{} {}", self.output.stderr_paint().dim("progress:"), inline(&text)));
        }
    }
}

pub fn warning(defect: &Defect) -> String {
    format!("{} — {}", inline(&defect.evidence), defect.kind.consequence())
}

/// A notification in one line.
pub fn notification(paint: Paint, message: &Message) -> String {
    let text = |key| message.param(key).map(|value| preview(&*value.plain(), 4000)).unwrap_or_default();
    let method = message.method();
    let (label, style, rest) = match method.strip_prefix("notifications/").unwrap_or(&method) {
        "message" => {
            let style = if severity(&text("level")) >= severity("error") { Style::Bad } else { Style::Dim };
            (format!("[{}]", [text("level"), text("logger")].join(" ").trim_end()), style, text("data"))
        }
        "resources/updated" => ("updated".to_owned(), Style::Name, text("uri")),
        name => match name.strip_suffix("/list_changed") {
            Some(list) => ("changed".to_owned(), Style::Name, format!("the list of {list}")),
            None => (
                name.to_owned(),
                Style::Name,
                message.params().map(|params| preview(params.text(), 400)).unwrap_or_default(),
            ),
        },
    };
    format!("{} {}", paint.styled(style, &label), inline(&rest)).trim_end().to_owned()
}

/// Whether a notification is news, and not the plumbing of a request.
pub fn is_announcement(message: &Message) -> bool {
    let plumbing = ["progress", "cancelled", "subscriptions/acknowledged", "tasks", "tasks/status"];
    message.role == Role::Notification
        && !message.method().strip_prefix("notifications/").is_some_and(|name| plumbing.contains(&name))
}
