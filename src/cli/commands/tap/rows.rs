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
pub struct Rows(Backlog<Job>);

enum Job {
    Add(Event),
    Finish,
}

impl Rows {
    pub fn start(output: &Output) -> Self {
        let output = output.clone();
        let mut timeline = Timeline::new(Filter::default());
        Self(Backlog::start(MAX_BACKLOG_BYTES, STALL_TIMEOUT, move |entry| match entry {
            Entry::Item(job) => print_rows(&output, &mut timeline, job),
            Entry::Dropped(dropped) => {
                output.warn(&format!("the lines fell behind, and lack {}", count(dropped, "event")))
            }
        }))
    }

    /// Prints the calls that got no reply, and waits for all lines.
    pub async fn finish(&self) -> bool {
        self.0.push(Job::Finish, 0);
        self.0.flush().await
    }
}

impl Sink for Rows {
    fn event(&self, event: &Event) {
        self.0.push(Job::Add(event.clone()), EVENT_BYTES + event.bytes().map_or(0, |bytes| bytes.len()));
    }
}

fn print_rows(output: &Output, timeline: &mut Timeline, job: Job) {
    let paint = output.stderr_paint();
    let entries: Vec<_> = match job {
        Job::Add(event) => timeline.add(&event).collect(),
        Job::Finish => timeline.finish().collect(),
    };
    for entry in entries {
        // A failure such as a refused connection is shown under the calls that it may have cut off.
        let is_failure = matches!(entry.kind, EntryKind::Remark { is_failure: true, .. });
        while let Some(call) = timeline.next_waiting(entry.at) {
            if is_failure {
                output.say_masked(&view::waiting(paint, call));
            }
        }
        if !matches!(entry.kind, EntryKind::Notification { .. }) {
            output.say_masked(&view::human(paint, &entry, false));
        }
    }
}
