//! The tap's recorder. It works on a thread of its own, so that a file that blocks or fails never stops the traffic.

use std::{path::PathBuf, time::Duration};

use super::{
    Recorder,
    saved::{self, Slot},
};
use crate::{
    cli::output::Output,
    client::trace::Sink,
    debug::tap::{Backlog, Entry},
    protocol::event::Event,
    support::{
        problem::{Problem, Result},
        text::count,
    },
};

const MAX_BACKLOG_BYTES: usize = 128 << 20;
/// A rough size for an event's heads and its index, which its bytes leave out.
const EVENT_BYTES: usize = 1024;
/// How long the traffic waits for the file to open. A named pipe opens only once it has a reader.
const OPEN_TIMEOUT: Duration = Duration::from_secs(1);
/// How long one event may take before the recording counts as blocked. A disk is more likely to be just slow.
const PIPE_STALL_TIMEOUT: Duration = Duration::from_secs(2);
const DISK_STALL_TIMEOUT: Duration = Duration::from_secs(30);

/// What to do with an event when the backlog is full.
#[derive(Clone, Copy)]
pub enum WhenBehind {
    /// For events that come from the thread that carries the traffic.
    Drop,
    /// Wait for room, unless the file is blocked.
    Wait,
}

/// Where a tap records to.
pub enum RecordTo {
    File(PathBuf),
    /// A new file in the folder of saved recordings, with this label in its name.
    Saved(String),
}

enum Job {
    Open,
    Write(Event),
}

pub struct BackgroundRecorder {
    output: Output,
    path: PathBuf,
    backlog: Backlog<Job>,
    when_behind: WhenBehind,
}

impl BackgroundRecorder {
    pub async fn open(output: &Output, to: RecordTo, when_behind: WhenBehind) -> Option<Self> {
        let is_saved = matches!(to, RecordTo::Saved(_));
        let path = match to {
            RecordTo::File(path) => path,
            RecordTo::Saved(label) => match saved::new_path(&label) {
                Ok(path) => path,
                Err(error) => {
                    output.warn(&format!("cannot make the folder for --save: {error}; the traffic passes unrecorded"));
                    return None;
                }
            },
        };
        let is_pipe = path.exists() && !path.is_file();
        let stall_timeout = if is_pipe { PIPE_STALL_TIMEOUT } else { DISK_STALL_TIMEOUT };
        let mut worker = Worker { output: output.clone(), path: path.clone(), is_saved, slot: None, recorder: None };
        let backlog = Backlog::start(MAX_BACKLOG_BYTES, stall_timeout, move |entry| worker.work(entry));
        backlog.push(Job::Open, 0);
        let _ = tokio::time::timeout(OPEN_TIMEOUT, backlog.flush()).await;
        Some(Self { output: output.clone(), path, backlog, when_behind })
    }

    /// Waits until the events so far are written. False if the file is blocked.
    pub async fn flush(&self) -> bool {
        self.backlog.flush().await
    }

    pub fn warn_unfinished(&self) {
        self.output.warn(&format!("the recording to {} is blocked, and its last events are lost", self.path.display()));
    }
}

impl Sink for BackgroundRecorder {
    fn event(&self, event: &Event) {
        let bytes = EVENT_BYTES + event.bytes().map_or(0, |bytes| bytes.len());
        match self.when_behind {
            WhenBehind::Drop => self.backlog.push(Job::Write(event.clone()), bytes),
            WhenBehind::Wait => self.backlog.push_or_wait(Job::Write(event.clone()), bytes),
        }
    }
}

struct Worker {
    output: Output,
    path: PathBuf,
    is_saved: bool,
    slot: Option<Slot>,
    recorder: Option<Recorder>,
}

impl Worker {
    fn open(&mut self) -> Result<Recorder> {
        if self.is_saved {
            let slot = Slot::take(&self.path, saved::LIMITS);
            self.slot = Some(slot.map_err(|error| Problem::file("record to", &self.path, error))?);
            self.output.note(&format!("recording to {}", self.path.display()));
        }
        Recorder::open(&self.output, &self.path)
    }

    fn work(&mut self, entry: Entry<Job>) {
        match (entry, &self.recorder) {
            (Entry::Item(Job::Open), _) => match self.open() {
                Ok(recorder) => self.recorder = Some(recorder),
                Err(problem) => self.output.warn(&format!("{problem}; the traffic passes unrecorded")),
            },
            (Entry::Item(Job::Write(event)), Some(recorder)) => {
                match self.slot.as_mut().map_or(Ok(()), Slot::make_room) {
                    Ok(()) => recorder.event(&event),
                    Err(error) => {
                        self.output.warn(&format!("the recording to {} has stopped: {error}", self.path.display()));
                        self.recorder = None;
                    }
                }
            }
            (Entry::Dropped(dropped), Some(recorder)) => {
                let lost = count(dropped, "event");
                self.output.warn(&format!("the recording to {} fell behind, and lost {lost}", self.path.display()));
                recorder.mark_gap(&format!("the recording fell behind the traffic, and lost {lost} here"));
            }
            (_, None) => {}
        }
    }
}
