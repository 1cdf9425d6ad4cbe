//! Appends events to a recording.
//!
//! Each event is one appending write, so runs can share a file and a kill loses at most a line. An event can be read
//! only after its run's `start` line and its connection's `open` line. So if the file is emptied, rotated or deleted
//! under us, the recorder opens the path again and repeats those lines.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
    time::Duration,
};

use indexmap::IndexMap;
use parking_lot::Mutex;

use crate::{
    cli::output::Output,
    client::trace::Sink,
    debug::recording::{LINE_START, event_line, start_line},
    protocol::{
        event::{Event, EventKind},
        wire::{Defect, DefectKind},
    },
    support::{
        files, os,
        problem::{Problem, Result},
    },
};

/// How many of the latest connections are opened again in a new file.
const MAX_CONNECTIONS: usize = 256;

pub struct Recorder {
    output: Output,
    /// As the user gave it.
    path: PathBuf,
    /// `None` once a write has failed.
    writer: Mutex<Option<Writer>>,
}

impl Recorder {
    pub fn open(output: &Output, path: &Path) -> Result<Self> {
        let failed = |error: io::Error| {
            let problem = Problem::file("record to", path, &error);
            if error.kind() == io::ErrorKind::AlreadyExists { problem.hint("choose another name") } else { problem }
        };
        os::survive_file_size_limit();
        let file = open_recording(path).map_err(failed)?;
        // Only now is the file sure to exist, and so to have an identity.
        files::protect(path)?;
        let now = jiff::Timestamp::now();
        let run = format!("{:x}-{:x}", std::process::id(), now.as_microsecond() % (1 << 24));
        let writer = Writer {
            // The daemon leaves its working directory.
            path: std::path::absolute(path).map_err(failed)?,
            file,
            start_line: start_line(&run, now),
            run,
            position: None,
            open_connections: IndexMap::new(),
            latest: Duration::ZERO,
        };
        let recorder = Self { output: output.clone(), path: path.to_owned(), writer: Mutex::new(Some(writer)) };
        recorder.write(Writer::start_run);
        Ok(recorder)
    }

    /// Notes on every open connection that events are missing here, so that no rule blames the server for it.
    pub fn mark_gap(&self, evidence: &str) {
        self.write(|writer| writer.mark_gap(evidence));
    }

    /// Gives up with a warning at the first failure.
    fn write(&self, write: impl FnOnce(&mut Writer) -> io::Result<()>) {
        let mut writer = self.writer.lock();
        let Some(open) = writer.as_mut() else { return };
        if let Err(error) = write(open) {
            *writer = None;
            drop(writer);
            self.output.warn(&format!("the recording to {} has stopped: {error}", self.path.display()));
        }
    }
}

impl Sink for Recorder {
    fn event(&self, event: &Event) {
        self.write(|writer| writer.record(event));
    }
}

struct Writer {
    path: PathBuf,
    file: File,
    run: String,
    start_line: Vec<u8>,
    /// `None` for a pipe or a device, which cannot be emptied.
    position: Option<Position>,
    /// The `Opened` event of each connection that has not ended.
    open_connections: IndexMap<u64, Event>,
    /// The time of the latest event.
    latest: Duration,
}

struct Position {
    /// Where our `start` line is.
    start: u64,
    /// The file's length, unless someone else has changed it.
    end: u64,
}

impl Writer {
    fn start_run(&mut self) -> io::Result<()> {
        let metadata = self.file.metadata()?;
        let ends_in_mid_line = metadata.is_file()
            && metadata.len() > 0
            && read_at(&self.path, metadata.len() - 1, 1).ok().is_none_or(|last| last != b"\n");
        let separator: &[u8] = if ends_in_mid_line { b"\n" } else { b"" };
        self.file.write_all(&[separator, &self.start_line].concat())?;
        self.position = None;
        if metadata.is_file() {
            let end = self.file.stream_position()?;
            self.position = Some(Position { start: end.saturating_sub(self.start_line.len() as u64), end });
        }
        Ok(())
    }

    fn record(&mut self, event: &Event) -> io::Result<()> {
        self.latest = event.at;
        let Some(line) = event_line(&self.run, event) else { return Ok(()) };
        if self.has_lost_start() {
            self.restart()?;
        }
        match event.kind {
            EventKind::Opened { .. } => {
                if self.open_connections.len() == MAX_CONNECTIONS {
                    self.open_connections.shift_remove_index(0);
                }
                self.open_connections.insert(event.connection, event.clone());
            }
            EventKind::Exit(_) => {
                self.open_connections.shift_remove(&event.connection);
            }
            _ => {}
        }
        self.append(&line)
    }

    fn append(&mut self, line: &[u8]) -> io::Result<()> {
        if let Some(position) = &mut self.position {
            position.end += line.len() as u64;
        }
        self.file.write_all(line)
    }

    /// Whether the file at our path no longer has our `start` line. The usual case costs one `stat`.
    fn has_lost_start(&mut self) -> bool {
        let Some(position) = &mut self.position else { return false };
        let length = match self.path.metadata() {
            Ok(metadata) => metadata.len(),
            Err(error) => return error.kind() == io::ErrorKind::NotFound && files::folder_of(&self.path).exists(),
        };
        if length == position.end {
            return false;
        }
        position.end = length;
        read_at(&self.path, position.start, self.start_line.len()).is_ok_and(|found| found != self.start_line)
    }

    fn restart(&mut self) -> io::Result<()> {
        self.file = open_recording(&self.path)?;
        self.start_run()?;
        let opened: Vec<Event> = self.open_connections.values().cloned().collect();
        self.append_events(&opened)?;
        self.mark_gap("the file was emptied or rotated, so this connection's earlier events are not in it")
    }

    fn mark_gap(&mut self, evidence: &str) -> io::Result<()> {
        let mut gaps = Vec::new();
        for opened in self.open_connections.values() {
            let kind = EventKind::Defect(Defect::new(DefectKind::Unrecorded, evidence));
            gaps.push(Event { at: self.latest, exchange: None, kind, ..opened.clone() });
        }
        self.append_events(&gaps)
    }

    fn append_events(&mut self, events: &[Event]) -> io::Result<()> {
        for event in events {
            if let Some(line) = event_line(&self.run, event) {
                self.append(&line)?;
            }
        }
        Ok(())
    }
}

/// Opens a file for appending, unless it holds something other than a recording.
fn open_recording(path: &Path) -> io::Result<File> {
    let file = os::private_file().create(true).append(true).open(path)?;
    if !file.metadata()?.is_file() {
        return Ok(file);
    }
    if read_at(path, 0, LINE_START.len()).is_ok_and(|start| !LINE_START.starts_with(&start)) {
        return Err(io::Error::new(io::ErrorKind::AlreadyExists, "it exists, and is not a recording"));
    }
    os::keep_private(&file)?;
    Ok(file)
}

/// Up to `length` bytes of a file.
fn read_at(path: &Path, offset: u64, length: usize) -> io::Result<Vec<u8>> {
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(offset))?;
    let mut bytes = Vec::new();
    file.take(length as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}
