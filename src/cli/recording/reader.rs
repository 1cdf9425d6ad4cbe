//! Reads a recording back, also while it is being written.

use std::{
    fs::File,
    io::{self, Read, Seek},
    path::{Path, PathBuf},
};

use bytes::Bytes;
use same_file::Handle;

use crate::{
    cli::{input::take_stdin, output::Output},
    debug::recording::{BadLine, Decoder, LINE_START, VERSION},
    protocol::{
        event::Event,
        wire::{LineEnds, LineSplitter},
    },
    support::{
        files,
        problem::{Problem, Result},
        text::count,
    },
};

/// A line holds one message, which JSON's escapes can make several times as long.
const MAX_LINE_BYTES: usize = u32::MAX as usize;
/// A recording opens with a short line, so a file with a longer one is refused before it is read whole.
const MAX_FIRST_LINE_BYTES: usize = 4096;
const CHUNK_BYTES: usize = 1 << 16;
/// After a longer line, the buffer that grew for it is given up.
const LONG_LINE_BYTES: usize = 1 << 20;

pub struct Reader {
    path: PathBuf,
    source: Source,
    lines: LineSplitter,
    chunk: Vec<u8>,
    pub decoder: Decoder,
    lines_read: usize,
    /// The offsets of the line that was read last and of the next, in the text of this file as UTF-8.
    line_start: u64,
    next_line_start: u64,
    damaged_lines: usize,
    first_damaged_line: Option<usize>,
    /// The end has been reached before, so a caller that reads on is following the file.
    is_following: bool,
    /// The file to go on with at the end of this one.
    next_path: Option<PathBuf>,
}

struct Source {
    text: Box<dyn Read>,
    /// The file behind `text`, if it is a regular one. The two share their position.
    file: Option<Handle>,
}

impl Source {
    fn open(path: &Path) -> io::Result<Self> {
        let file = File::open(path)?;
        let handle = if file.metadata()?.is_file() { Some(Handle::from_file(file.try_clone()?)?) } else { None };
        Ok(Self { text: Box::new(files::decoded(file)), file: handle })
    }

    /// Whether the file has been emptied, or another has taken its place at `path`.
    fn is_replaced(&self, path: &Path) -> bool {
        let Some(ours) = &self.file else { return false };
        let Ok(current) = Handle::from_path(path) else { return false };
        let (Ok(position), Ok(metadata)) = (ours.as_file().stream_position(), current.as_file().metadata()) else {
            return false;
        };
        *ours != current || metadata.len() < position
    }
}

impl Reader {
    /// `-` is stdin.
    pub fn open(path: &Path) -> Result<Self> {
        let source = if path == "-" {
            Source { text: Box::new(files::decoded(take_stdin()?)), file: None }
        } else {
            files::protect(path)?;
            Source::open(path).map_err(|error| Problem::file("read", path, error))?
        };
        Ok(Self::of_source(path, source))
    }

    /// For text that is UTF-8 already. `path` only names it.
    pub fn over(path: &Path, text: impl Read + 'static) -> Self {
        Self::of_source(path, Source { text: Box::new(text), file: None })
    }

    fn of_source(path: &Path, source: Source) -> Self {
        Self {
            path: path.to_owned(),
            source,
            lines: LineSplitter::new(LineEnds::Lf, MAX_LINE_BYTES),
            chunk: vec![0; CHUNK_BYTES],
            decoder: Decoder::default(),
            lines_read: 0,
            line_start: 0,
            next_line_start: 0,
            damaged_lines: 0,
            first_damaged_line: None,
            is_following: false,
            next_path: None,
        }
    }

    /// Goes on with another recording once this one is read to its end.
    pub fn then_read(&mut self, path: &Path) {
        self.next_path = Some(path.to_owned());
    }

    /// The next event, or `None` where the file ends for now.
    pub fn next_event(&mut self) -> Result<Option<Event>> {
        loop {
            while let Some(line) = self.next_line()? {
                if let Some(event) = self.decode(&line)? {
                    return Ok(Some(event));
                }
            }
            if self.lines_read == 0 && self.lines.rest().len() > MAX_FIRST_LINE_BYTES {
                return Err(self.not_a_recording());
            }
            if !self.read_more().map_err(|error| Problem::file("read", &self.path, error))? {
                return Ok(None);
            }
        }
    }

    /// Where the line of the last event starts, in the file's text as UTF-8 with no byte order mark.
    pub fn position(&self) -> u64 {
        self.line_start
    }

    pub fn damaged_lines(&self) -> usize {
        self.damaged_lines
    }

    /// The event of a last line that is whole but for its newline. That may yet come, and is then a blank line.
    pub fn event_without_newline(&mut self) -> Option<Event> {
        let rest = self.lines.rest();
        // A long one would be copied and read again each time that the caller looks.
        if !rest.ends_with(b"}") || rest.len() > LONG_LINE_BYTES {
            return None;
        }
        let event = self.decoder.decode(&Bytes::copy_from_slice(rest)).ok()??;
        self.line_start = self.next_line_start;
        self.next_line_start += self.lines.take_rest().len() as u64;
        Some(event)
    }

    fn next_line(&mut self) -> Result<Option<Bytes>> {
        let too_long = |_| Problem::file("read", &self.path, "a line is longer than the limit of 4 GiB");
        let Some(line) = self.lines.next_line().map_err(too_long)? else { return Ok(None) };
        self.line_start = self.next_line_start;
        self.next_line_start += line.len() as u64 + 1;
        if line.len() > LONG_LINE_BYTES {
            let rest = self.lines.take_rest();
            self.lines = LineSplitter::new(LineEnds::Lf, MAX_LINE_BYTES);
            self.lines.buffer().extend_from_slice(&rest);
        }
        Ok(Some(line))
    }

    /// False where the file ends for now.
    fn read_more(&mut self) -> io::Result<bool> {
        // This is asked first, so that what is written just before a rotation is still read.
        let is_replaced = self.is_following && self.source.is_replaced(&self.path);
        let length = self.source.text.read(&mut self.chunk)?;
        if length > 0 {
            self.lines.buffer().extend_from_slice(&self.chunk[..length]);
            return Ok(true);
        }
        if is_replaced || self.next_path.is_some() {
            if !is_replaced && let Some(next) = self.next_path.take() {
                self.path = next;
            }
            self.source = Source::open(&self.path)?;
            self.lines.take_rest();
            self.next_line_start = 0;
            return Ok(true);
        }
        self.is_following = true;
        Ok(false)
    }

    fn not_a_recording(&self) -> Problem {
        Problem::file("read", &self.path, "it is not a recording").hint("make one with --record FILE, or with `tap`")
    }

    fn decode(&mut self, line: &Bytes) -> Result<Option<Event>> {
        self.lines_read += 1;
        match self.decoder.decode(line) {
            Ok(event) => Ok(event),
            Err(BadLine::Version(other)) => Err(Problem::unknown_format(&self.path, other, VERSION)),
            Err(BadLine::Damaged) if self.decoder.started.is_none() && !line.starts_with(LINE_START) => {
                Err(self.not_a_recording())
            }
            Err(BadLine::Damaged) => {
                self.damaged_lines += 1;
                self.first_damaged_line.get_or_insert(self.lines_read);
                Ok(None)
            }
        }
    }

    /// The event of a last line that has no newline. Warns of the lines that could not be read.
    pub fn finish(&mut self, output: &Output) -> Result<Option<Event>> {
        let rest = self.lines.take_rest();
        self.line_start = self.next_line_start;
        let last = self.decode(&rest)?;
        if self.decoder.started.is_none() {
            return Err(self.not_a_recording());
        }
        if let Some(first) = self.first_damaged_line {
            output.warn(&format!(
                "{} of {} cannot be read, from line {first} on, as when a run is killed while it writes",
                count(self.damaged_lines, "line"),
                self.path.display()
            ));
        }
        Ok(last)
    }
}

/// Every event of a recording.
pub fn load(output: &Output, path: &Path) -> Result<Vec<Event>> {
    let mut reader = Reader::open(path)?;
    let mut events = Vec::new();
    while let Some(event) = reader.next_event()? {
        events.push(event);
    }
    if let Some(last) = reader.finish(output)? {
        events.push(last);
    }
    Ok(events)
}
