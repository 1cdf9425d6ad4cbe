//! Runs a [`Writer`] on a thread of its own, while the command's thread reads the next events and prints.
//!
//! Events go there in batches, and each batch comes back with its text. It is emptied on the thread that filled it,
//! which is the cheapest place to free memory.

use std::{
    sync::mpsc::{Receiver, Sender, channel},
    thread::{self, JoinHandle},
};

use super::writer::Writer;
use crate::{
    protocol::event::Event,
    support::problem::{Code, Problem, Result},
};

/// A batch is full when its events weigh this many bytes. The weight of each stands for its parsed form.
const BATCH_BYTES: usize = 1 << 18;
const EVENT_BYTES: usize = 512;
/// How many bytes may be on their way. One large frame is more, so it is never held together with another.
const MAX_BYTES_SENT: usize = 8 * BATCH_BYTES;
/// As much as a main thread has, for checking a deep result against its schema.
const STACK_BYTES: usize = 8 << 20;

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
    text: String,
}

impl Batch {
    fn write(&mut self, writer: &mut Writer) {
        for event in &self.events {
            writer.add(event, &mut self.text);
        }
        match self.then {
            Then::More => {}
            Then::Pause => writer.pause(&mut self.text),
            Then::End => writer.end(&mut self.text),
        }
    }
}

pub struct Worker {
    filling: Batch,
    bytes_sent: usize,
    batches_sent: usize,
    to_thread: Sender<Batch>,
    from_thread: Receiver<Batch>,
    thread: JoinHandle<Writer>,
}

impl Worker {
    pub fn start(mut writer: Writer) -> Result<Self> {
        let (to_thread, batches) = channel::<Batch>();
        let (done, from_thread) = channel();
        let work = move || {
            for mut batch in batches {
                batch.write(&mut writer);
                if done.send(batch).is_err() {
                    break;
                }
            }
            writer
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

    /// Sends the events so far, and adds the text that is ready. Unless more events follow, it waits for all.
    pub fn exchange(&mut self, then: Then, text: &mut String) -> Result<()> {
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
            text.push_str(&batch.text);
            batch.text.clear();
            batch.events.clear();
            self.filling = Batch { bytes: 0, ..batch };
        }
        Ok(())
    }

    pub fn stop(self) -> Result<Writer> {
        drop(self.to_thread);
        self.thread.join().map_err(|_| failure("it has stopped"))
    }
}

fn failure(why: impl std::fmt::Display) -> Problem {
    Problem::new(Code::CannotStart, format!("cannot read the recording on a second thread: {why}"))
}
