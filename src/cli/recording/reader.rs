//! Reads a recording back, also while it is being written.

use std::{
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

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
const MAX_LINE: usize = u32::MAX as usize;

pub struct Reader {
    path: PathBuf,
    source: Box<dyn Read>,
    lines: LineSplitter,
    chunk: Vec<u8>,
    pub decoder: Decoder,
    line: usize,
    damaged: Vec<usize>,
}

impl Reader {
    pub fn open(path: &Path) -> Result<Self> {
        files::protect(path)?;
        let source: Box<dyn Read> = match path == "-" {
            true => Box::new(files::decoded(take_stdin()?)),
            false => Box::new(files::decoded(File::open(path).map_err(|error| Problem::file("read", path, error))?)),
        };
        let lines = LineSplitter::new(LineEnds::Lf, MAX_LINE);
        Ok(Self {
            path: path.to_owned(),
            source,
            lines,
            chunk: vec![0; 1 << 16],
            decoder: Decoder::default(),
            line: 0,
            damaged: Vec::new(),
        })
    }

    /// The next event, or `None` where the file ends for now.
    pub fn next_event(&mut self) -> Result<Option<Event>> {
        loop {
            while let Some(line) = self
                .lines
                .next_line()
                .map_err(|_| Problem::file("read", &self.path, "a line is longer than the limit of 4 GiB"))?
            {
                if let Some(event) = self.decode(&line)? {
                    return Ok(Some(event));
                }
            }
            let is_new = self.line == 0 && self.lines.rest().len() > 4096;
            match self.source.read(&mut self.chunk).map_err(|error| Problem::file("read", &self.path, error))? {
                _ if is_new => return Err(self.not_a_recording()),
                0 => return Ok(None),
                read => self.lines.buffer().extend_from_slice(&self.chunk[..read]),
            }
        }
    }

    fn not_a_recording(&self) -> Problem {
        Problem::file("read", &self.path, "it is not a recording").hint("make one with --record FILE, or with `tap`")
    }

    fn decode(&mut self, line: &bytes::Bytes) -> Result<Option<Event>> {
        self.line += 1;
        match self.decoder.decode(line) {
            Err(BadLine::Version(other)) => Err(Problem::unknown_format(&self.path, other, VERSION)),
            Err(BadLine::Damaged) if self.decoder.started.is_none() && !line.starts_with(LINE_START) => {
                Err(self.not_a_recording())
            }
            Err(BadLine::Damaged) => {
                self.damaged.extend((self.damaged.len() < 1 << 16).then_some(self.line));
                Ok(None)
            }
            Ok(event) => Ok(event),
        }
    }

    /// The event of a last line that has no newline. Says which lines could not be read.
    pub fn finish(&mut self, output: &Output) -> Result<Option<Event>> {
        let rest = self.lines.take_rest();
        let last = self.decode(&rest)?;
        if self.decoder.started.is_none() {
            return Err(self.not_a_recording());
        }
        if let Some(first) = self.damaged.first() {
            output.warn(&format!(
                "{} of {} cannot be read, from line {first} on, as when a run is killed while it writes",
                count(self.damaged.len(), "line"),
                self.path.display()
            ));
        }
        Ok(last)
    }
}

pub fn load(output: &Output, path: &Path) -> Result<Vec<Event>> {
    let mut reader = Reader::open(path)?;
    let mut events = std::iter::from_fn(|| reader.next_event().transpose()).collect::<Result<Vec<_>>>()?;
    events.extend(reader.finish(output)?);
    Ok(events)
}
