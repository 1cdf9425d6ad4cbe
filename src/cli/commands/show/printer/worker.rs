//! Runs a timeline on a thread of its own, while the command's thread reads the next events and prints the last rows.
//!
//! Events go there in batches, and each batch comes back with its rows. It is emptied on the thread that filled it,
//! which is the cheapest place to free memory.

use std::{
    sync::mpsc::{Receiver, Sender, channel},
    thread::{self, JoinHandle},
    time::Duration,
};

use crate::{
    debug::timeline::{Call, Entry, Tallies, Timeline},
    protocol::event::{Event, EventKind},
    support::problem::{Code, Problem, Result},
};

/// A batch is full when its events weigh this many bytes. The weight of each stands for its parsed form.
const BATCH_BYTES: usize = 1 << 18;
const EVENT_BYTES: usize = 512;
/// How many bytes may be on their way. One large frame is more, so it is never held together with another.
const MAX_BYTES_SENT: usize = 8 * BATCH_BYTES;
/// As much as a main thread has, for checking a deep result against its schema.
const STACK_BYTES: usize = 8 << 20;

pub enum Row {
    Entry(Entry),
    /// A call is shown when it ends. One that is overtaken is mentioned first, so that a cause stands above its effect.
    Waiting(Box<Call>),
    /// An HTTP head or body.
    Http(Box<Event>),
}

/// Which rows are wanted besides the entries.
#[derive(Clone, Copy)]
pub struct Wanted {
    pub has_waiting: bool,
    pub has_http: bool,
}

/// What comes after the events of a batch.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Then {
    #[default]
    More,
    Pause,
    End,
}

#[derive(Default)]
struct Batch {
    events: Vec<Event>,
    bytes: usize,
    then: Then,
    rows: Vec<Row>,
}

pub struct Worker {
    filling: Batch,
    bytes_sent: usize,
    batches_sent: usize,
    to_thread: Sender<Batch>,
    from_thread: Receiver<Batch>,
    thread: JoinHandle<Tallies>,
}

impl Worker {
    pub fn start(timeline: Timeline, wanted: Wanted) -> Result<Self> {
        let (to_thread, batches) = channel::<Batch>();
        let (done, from_thread) = channel();
        let mut maker = RowMaker { timeline, wanted, entries: Vec::new() };
        let work = move || {
            for mut batch in batches {
                maker.fill(&mut batch);
                if done.send(batch).is_err() {
                    break;
                }
            }
            maker.timeline.into_tallies()
        };
        let thread = thread::Builder::new().stack_size(STACK_BYTES).spawn(work).map_err(failure)?;
        Ok(Self { filling: Batch::default(), bytes_sent: 0, batches_sent: 0, to_thread, from_thread, thread })
    }

    /// Takes an event, and says whether it is time to [`Self::exchange`].
    pub fn add(&mut self, event: Event) -> bool {
        self.filling.bytes += EVENT_BYTES + event.bytes().map_or(0, |bytes| bytes.len());
        self.filling.events.push(event);
        self.filling.bytes >= BATCH_BYTES
    }

    /// Sends the events so far, and shows the rows that are ready. Unless more events follow, it waits for all.
    pub fn exchange(&mut self, then: Then, mut show: impl FnMut(Row)) -> Result<()> {
        let batch = Batch { then, ..std::mem::take(&mut self.filling) };
        self.bytes_sent += batch.bytes;
        self.batches_sent += 1;
        self.to_thread.send(batch).map_err(failure)?;
        while self.batches_sent > 0 {
            let mut batch = if then != Then::More || self.bytes_sent > MAX_BYTES_SENT {
                self.from_thread.recv().map_err(failure)?
            } else {
                let Ok(batch) = self.from_thread.try_recv() else { break };
                batch
            };
            self.bytes_sent -= batch.bytes;
            self.batches_sent -= 1;
            batch.rows.drain(..).for_each(&mut show);
            batch.events.clear();
            self.filling = Batch { bytes: 0, ..batch };
        }
        Ok(())
    }

    pub fn into_tallies(self) -> Result<Tallies> {
        drop(self.to_thread);
        self.thread.join().map_err(|_| failure("it has stopped"))
    }
}

fn failure(why: impl std::fmt::Display) -> Problem {
    Problem::new(Code::CannotStart, format!("cannot read the recording on a second thread: {why}"))
}

/// The thread's side.
struct RowMaker {
    timeline: Timeline,
    wanted: Wanted,
    /// The entries of the event at hand. Its memory serves for all events.
    entries: Vec<Entry>,
}

impl RowMaker {
    fn fill(&mut self, batch: &mut Batch) {
        let rows = &mut batch.rows;
        for event in &batch.events {
            if self.wanted.has_http
                && matches!(event.kind, EventKind::Request(_) | EventKind::Response(_) | EventKind::Body(..))
            {
                rows.push(Row::Http(Box::new(event.clone())));
            }
            self.entries.extend(self.timeline.add(event));
            self.add_entries(rows);
        }
        match batch.then {
            Then::More => return,
            Then::Pause => self.entries.extend(self.timeline.pause()),
            Then::End => self.entries.extend(self.timeline.finish()),
        }
        self.add_entries(rows);
        add_waiting(&mut self.timeline, self.wanted, Duration::MAX, rows);
    }

    fn add_entries(&mut self, rows: &mut Vec<Row>) {
        for entry in self.entries.drain(..) {
            add_waiting(&mut self.timeline, self.wanted, entry.at, rows);
            rows.push(Row::Entry(entry));
        }
    }
}

fn add_waiting(timeline: &mut Timeline, wanted: Wanted, before: Duration, rows: &mut Vec<Row>) {
    while wanted.has_waiting
        && let Some(call) = timeline.next_waiting(before)
    {
        rows.push(Row::Waiting(Box::new(call.clone())));
    }
}
