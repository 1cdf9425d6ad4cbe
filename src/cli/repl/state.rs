//! What the REPL remembers between lines.

use std::{
    collections::HashMap,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use parking_lot::Mutex;
use tokio::sync::{Notify, watch};

use crate::{
    cli::{
        output::Output,
        render::live::{is_announcement, notification},
    },
    client::{Client, Interest, trace::Sink},
    protocol::{
        catalogue::{ListKind, Listing},
        event::{Direction, Event, EventKind},
        wire::{Frame, Role},
    },
    support::{
        json::Json,
        problem::Result,
        text::{count, some_of},
    },
};

const MAX_FRAMES_NOTED: usize = 200;

#[derive(Clone, Default)]
pub struct Catalogue(pub Vec<Arc<Listing>>);

impl Catalogue {
    pub fn is_loaded(&self) -> bool {
        !self.0.is_empty()
    }

    pub fn named(&self, kind: ListKind) -> impl Iterator<Item = (std::borrow::Cow<'_, str>, Json<'_>)> {
        self.0.iter().filter(move |listing| listing.kind == kind).flat_map(|listing| listing.named())
    }

    pub fn find(&self, kind: ListKind, name: &str) -> Option<Json<'_>> {
        self.named(kind).find(|(known, _)| known == name).map(|(_, item)| item)
    }

    pub fn summary(&self) -> String {
        let shown = self.0.iter().filter(|listing| listing.kind == ListKind::Tools || !listing.items.is_empty());
        shown.map(|listing| count(listing.items.len(), listing.kind.words().noun)).collect::<Vec<_>>().join(", ")
    }

    /// What was added, removed and changed since an earlier catalogue.
    fn changes_since(&self, old: &Self) -> String {
        let mut changes = Vec::new();
        for kind in ListKind::ALL {
            let (before, now): (HashMap<_, _>, HashMap<_, _>) = (old.named(kind).collect(), self.named(kind).collect());
            let differs = |name: &str, item: Json| {
                before.get(name).is_some_and(|was| was.text() != item.text() && was.canonical() != item.canonical())
            };
            let groups = [
                (
                    "added",
                    some_of(self.named(kind).filter(|(name, _)| !before.contains_key(name)).map(|(name, _)| name), 10),
                ),
                (
                    "removed",
                    some_of(old.named(kind).filter(|(name, _)| !now.contains_key(name)).map(|(name, _)| name), 10),
                ),
                (
                    "changed",
                    some_of(self.named(kind).filter(|(name, item)| differs(name, *item)).map(|(name, _)| name), 10),
                ),
            ];
            changes.extend(
                groups
                    .iter()
                    .filter(|(_, names)| !names.is_empty())
                    .map(|(verb, names)| format!("{}s {verb}: {names}", kind.words().noun)),
            );
        }
        changes.join("; ")
    }
}

pub struct State {
    pub output: Output,
    catalogue: Mutex<Catalogue>,
    pub list_changed: Notify,
    /// What `watch` has asked for, and how the last attempt to subscribe went.
    pub interest: watch::Sender<Option<Interest>>,
    pub subscribed: watch::Sender<Result<()>>,
    /// What `log` has set, for a new connection to ask for too.
    pub log_level: Mutex<Option<String>>,
    /// The frames of the user's last request, and whether more of them may come.
    last: Mutex<(Vec<(Direction, Frame)>, bool)>,
    /// Whether the present line has sent a call.
    has_called: AtomicBool,
}

impl State {
    pub fn new(output: Output) -> Self {
        Self {
            output,
            catalogue: Mutex::default(),
            list_changed: Notify::new(),
            interest: watch::Sender::new(None),
            subscribed: watch::Sender::new(Ok(())),
            log_level: Mutex::default(),
            last: Mutex::default(),
            has_called: AtomicBool::new(false),
        }
    }

    pub fn catalogue(&self) -> Catalogue {
        self.catalogue.lock().clone()
    }

    /// Lists everything again, and says what changed.
    pub async fn refresh(&self, client: &Client) -> Result<String> {
        let new = Catalogue(client.list_all().await?);
        let old = std::mem::replace(&mut *self.catalogue.lock(), new.clone());
        Ok(if old.is_loaded() { new.changes_since(&old) } else { String::new() })
    }

    pub fn start_line(&self) {
        self.has_called.store(false, Ordering::Relaxed);
    }

    pub fn has_called(&self) -> bool {
        self.has_called.load(Ordering::Relaxed)
    }

    pub fn start_noting(&self) {
        self.last.lock().1 = true;
    }

    pub fn stop_noting(&self) {
        self.last.lock().1 = false;
    }

    pub fn last_exchange(&self) -> Vec<(Direction, Frame)> {
        self.last.lock().0.clone()
    }
}

impl Sink for State {
    fn event(&self, event: &Event) {
        if let (EventKind::Frame(direction, frame), (frames, true)) = (&event.kind, &mut *self.last.lock()) {
            if event.messages(Direction::ToServer).iter().any(|message| message.role == Role::Request) {
                frames.clear();
            }
            // The reply comes last, and matters more than a flood before it.
            frames.truncate(MAX_FRAMES_NOTED - 1);
            frames.push((*direction, frame.clone()));
        }
        if event.messages(Direction::ToServer).iter().any(|message| message.method() == "tools/call") {
            self.has_called.store(true, Ordering::Relaxed);
        }
        for message in event.messages(Direction::ToClient).iter().filter(|message| is_announcement(message)) {
            match &*message.method() {
                "notifications/message" => {}
                method if method.ends_with("/list_changed") && self.catalogue.lock().is_loaded() => {
                    self.list_changed.notify_one()
                }
                _ if self.output.is_quiet() => {}
                _ => self.output.say(&notification(self.output.stderr_paint(), message)),
            }
        }
    }
}
