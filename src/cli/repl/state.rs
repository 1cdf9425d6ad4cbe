//! What the REPL remembers between lines.

use parking_lot::Mutex;
use tokio::sync::{Notify, watch};

use super::catalogue::Catalogue;
use crate::{
    cli::{output::Output, render::live::notification, session::Session},
    client::{Interest, trace::Sink},
    protocol::{
        event::{Direction, Event, EventKind},
        wire::{Frame, Message, Role},
    },
    support::problem::Result,
    verify::test::traffic::runs_a_handler,
};

const MAX_CAPTURED_FRAMES: usize = 200;

pub struct State {
    pub output: Output,
    /// The lines come from a keyboard, and not from a script.
    pub is_interactive: bool,
    catalogue: Mutex<Catalogue>,
    pub list_changed: Notify,
    /// What `watch` has asked for.
    pub interest: watch::Sender<Option<Interest>>,
    /// How the last attempt to subscribe went.
    pub subscribed: watch::Sender<Result<()>>,
    /// What `log` has set, for a new connection to ask for too.
    pub log_level: Mutex<Option<String>>,
    traffic: Mutex<Traffic>,
}

#[derive(Default)]
struct Traffic {
    /// The user's last request and what followed it, for `last`.
    frames: Vec<(Direction, Frame)>,
    is_capturing: bool,
    /// The first call, read or prompt request of the present line.
    request: Option<Message>,
    calls_sent: usize,
    calls_before_line: usize,
}

impl State {
    pub fn new(output: Output, is_interactive: bool) -> Self {
        Self {
            output,
            is_interactive,
            catalogue: Mutex::default(),
            list_changed: Notify::new(),
            interest: watch::Sender::new(None),
            subscribed: watch::Sender::new(Ok(())),
            log_level: Mutex::default(),
            traffic: Mutex::default(),
        }
    }

    pub fn catalogue(&self) -> Catalogue {
        self.catalogue.lock().clone()
    }

    /// Lists everything again, and says what changed.
    pub async fn refresh(&self, session: &Session) -> Result<String> {
        let new = Catalogue { listings: session.plan.live.folding_lists(session.client.list_all()).await? };
        let old = std::mem::replace(&mut *self.catalogue.lock(), new.clone());
        Ok(if old.is_loaded() { new.changes_since(&old) } else { String::new() })
    }

    /// Acts on a `list_changed` notification.
    pub async fn report_list_changes(&self, session: &Session) {
        match self.refresh(session).await {
            Ok(changes) if changes.is_empty() => {}
            Ok(changes) => self.output.note(&changes),
            Err(problem) => self.output.note(&problem.message),
        }
    }

    pub fn start_line(&self) {
        let mut traffic = self.traffic.lock();
        traffic.calls_before_line = traffic.calls_sent;
        traffic.request = None;
    }

    pub fn request_of_line(&self) -> Option<Message> {
        self.traffic.lock().request.clone()
    }

    /// How many tool calls the lines before the present one have sent.
    pub fn calls_before_line(&self) -> usize {
        self.traffic.lock().calls_before_line
    }

    pub fn has_line_called(&self) -> bool {
        let traffic = self.traffic.lock();
        traffic.calls_sent > traffic.calls_before_line
    }

    /// Keeps the frames from now on, for `last`. The REPL's own requests, such as Tab's, are left out this way.
    pub fn start_capturing(&self) {
        self.traffic.lock().is_capturing = true;
    }

    pub fn stop_capturing(&self) {
        self.traffic.lock().is_capturing = false;
    }

    pub fn captured_frames(&self) -> Vec<(Direction, Frame)> {
        self.traffic.lock().frames.clone()
    }

    pub fn show_notification(&self, message: &Message) {
        let method = message.method();
        // Every command shows the log, so the REPL need not.
        if method == "notifications/message" {
            return;
        }
        if method.ends_with("/list_changed") && self.is_interactive && self.catalogue.lock().is_loaded() {
            self.list_changed.notify_one();
        } else if !self.output.is_quiet() {
            self.output.say(&notification(self.output.stderr_paint(), message));
        }
    }
}

impl Traffic {
    fn add(&mut self, direction: Direction, frame: &Frame) {
        let is_sent = direction == Direction::ToServer;
        if is_sent {
            self.calls_sent += frame.messages.iter().filter(|message| message.method() == "tools/call").count();
        }
        if is_sent && self.request.is_none() {
            self.request = frame.messages.iter().find(|message| runs_a_handler(message)).cloned();
        }
        if !self.is_capturing {
            return;
        }
        if is_sent && frame.messages.iter().any(|message| message.role == Role::Request) {
            self.frames.clear();
        }
        // The response comes last, and matters more than a flood before it.
        self.frames.truncate(MAX_CAPTURED_FRAMES - 1);
        self.frames.push((direction, frame.clone()));
    }
}

impl Sink for State {
    fn event(&self, event: &Event) {
        if let EventKind::Frame(direction, frame) = &event.kind {
            self.traffic.lock().add(*direction, frame);
        }
    }
}
