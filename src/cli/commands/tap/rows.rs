//! A line on stderr for each call that passes the HTTP tap, as `show` prints it.

use std::time::Duration;

use crate::{
    cli::{output::Output, render::timeline as view},
    client::trace::Sink,
    debug::{
        tap::{Backlog, Entry},
        timeline::{EntryKind, Filter, Timeline},
    },
    protocol::event::Event,
    support::text::count,
};

const MAX_BACKLOG_BYTES: usize = 64 << 20;
/// A rough size for an event's heads and its index, which its bytes leave out.
const EVENT_BYTES: usize = 1024;
const STALL_TIMEOUT: Duration = Duration::from_secs(2);

/// The rows are made on a thread of their own, since checking a large result would hold up the traffic.
pub struct Rows(Backlog<Event>);

impl Rows {
    pub fn start(output: &Output) -> Self {
        let output = output.clone();
        let mut timeline = Timeline::new(Filter::default());
        Self(Backlog::start(MAX_BACKLOG_BYTES, STALL_TIMEOUT, move |entry| match entry {
            Entry::Item(event) => print_rows(&output, &mut timeline, &event),
            Entry::Dropped(dropped) => {
                output.warn(&format!("the lines fell behind, and lack {}", count(dropped, "event")))
            }
        }))
    }

    pub async fn flush(&self) -> bool {
        self.0.flush().await
    }
}

impl Sink for Rows {
    fn event(&self, event: &Event) {
        self.0.push(event.clone(), EVENT_BYTES + event.bytes().map_or(0, |bytes| bytes.len()));
    }
}

fn print_rows(output: &Output, timeline: &mut Timeline, event: &Event) {
    for entry in timeline.add(event) {
        if !matches!(entry.kind, EntryKind::Notification { .. }) {
            output.say_masked(&view::human(output.stderr_paint(), &entry, false));
        }
    }
    // The timeline keeps each request until it is asked for this.
    while timeline.next_waiting(Duration::MAX).is_some() {}
}
