//! A recording as one text in UTF-8, which can be read at any offset, and again.
//!
//! A file in UTF-8 is read where it is. A pipe, or a file in UTF-16, is copied to a scratch file by a thread. When
//! another file takes over from the one that is followed, the text goes on with that.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
    sync::Arc,
    thread::{self, JoinHandle},
};

use bytes::Bytes;
use encoding_rs::{Encoding, UTF_8};
use parking_lot::Mutex;
use same_file::Handle;

use crate::{
    cli::{input::take_stdin, recording::saved},
    support::{
        files, os,
        problem::{Problem, Result},
    },
};

/// A file that is gone when we are. It avoids the folder for temporary files, which is often held in memory.
pub fn scratch_file() -> io::Result<File> {
    os::private_folder("viewer").and_then(tempfile::tempfile_in).or_else(|_| tempfile::tempfile())
}

/// One file of the text.
struct Part {
    file: File,
    /// Where it starts in the text. A newline is put before each but the first, in case the one before ends in mid-line.
    offset: u64,
    bom_length: u64,
}

type Parts = Arc<Mutex<Vec<Part>>>;

pub struct Source {
    /// That of the last part.
    pub path: PathBuf,
    parts: Parts,
    /// Set if the last part is the file at `path`, and no copy.
    original: Option<Handle>,
    copying: Option<JoinHandle<io::Result<u64>>>,
    follows_saved: bool,
    known_length: u64,
}

pub enum Growth {
    Same,
    /// The text goes on in another file.
    Continued,
    /// The text is a new one.
    Emptied,
}

/// A place in a source, which reads on from there whatever else is read meanwhile.
pub struct Cursor {
    parts: Parts,
    offset: u64,
}

impl Read for Cursor {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let parts = self.parts.lock();
        let (begun, later) = parts.split_at(parts.partition_point(|part| part.offset <= self.offset));
        let Some(part) = begun.last() else { return Ok(0) };
        let mut file = &part.file;
        file.seek(SeekFrom::Start(part.bom_length + self.offset - part.offset))?;
        let length = match later.first().map_or(u64::MAX, |next| next.offset - 1 - self.offset) {
            0 => b"\n".as_slice().read(buffer)?,
            left_in_part => file.take(left_in_part).read(buffer)?,
        };
        self.offset += length as u64;
        Ok(length)
    }
}

/// Writes to the end of a copy, which is the only part.
struct Appender(Parts);

impl Write for Appender {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let file = &mut self.0.lock()[0].file;
        file.seek(SeekFrom::End(0))?;
        file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Source {
    /// `-` is stdin.
    pub fn open(path: &Path) -> Result<Self> {
        let source = if path == "-" { Self::copy_of(path, take_stdin()?) } else { Self::of_file(path) };
        source.map_err(|error| Problem::file("read", path, error))
    }

    /// Goes on with the next recording of `tap --save` whenever a tap has ended.
    pub fn following_saved(self) -> Self {
        Self { follows_saved: true, ..self }
    }

    fn new(path: &Path, file: File, bom_length: u64) -> Self {
        let parts = Arc::new(Mutex::new(vec![Part { file, offset: 0, bom_length }]));
        Self { path: path.to_owned(), parts, original: None, copying: None, follows_saved: false, known_length: 0 }
    }

    fn of_file(path: &Path) -> io::Result<Self> {
        let mut file = File::open(path)?;
        if !file.metadata()?.is_file() {
            return Self::copy_of(path, file);
        }
        let mut first_bytes = Vec::new();
        (&file).take(3).read_to_end(&mut first_bytes)?;
        let (encoding, bom_length) = Encoding::for_bom(&first_bytes).unwrap_or((UTF_8, 0));
        if encoding != UTF_8 {
            file.rewind()?;
            return Self::copy_of(path, file);
        }
        let original = Some(Handle::from_file(file.try_clone()?)?);
        Ok(Self { original, ..Self::new(path, file, bom_length as u64) })
    }

    fn copy_of(path: &Path, stream: impl Read + Send + 'static) -> io::Result<Self> {
        let source = Self::new(path, scratch_file()?, 0);
        let mut appender = Appender(source.parts.clone());
        let copying = thread::Builder::new().spawn(move || io::copy(&mut files::decoded(stream), &mut appender))?;
        Ok(Self { copying: Some(copying), ..source })
    }

    pub fn name(&self) -> String {
        if self.path == Path::new("-") {
            return "stdin".to_owned();
        }
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub fn cursor(&self, offset: u64) -> Cursor {
        Cursor { parts: self.parts.clone(), offset }
    }

    pub fn line_at(&self, offset: u64) -> io::Result<Bytes> {
        let mut line = Vec::new();
        BufReader::new(self.cursor(offset)).read_until(b'\n', &mut line)?;
        Ok(line.into())
    }

    pub fn length(&self) -> u64 {
        let parts = self.parts.lock();
        let Some(last) = parts.last() else { return 0 };
        last.offset + last.file.metadata().map_or(0, |metadata| metadata.len().saturating_sub(last.bom_length))
    }

    /// For the end of the text: sees whether the file has been emptied, or another has taken over.
    pub fn look_for_more(&mut self) -> Result<Growth> {
        if let Some(Ok(Err(error))) = self.copying.take_if(|copying| copying.is_finished()).map(JoinHandle::join) {
            return Err(Problem::file("read", &self.path, error));
        }
        let Some(original) = &self.original else { return Ok(Growth::Same) };
        let length = self.length();
        if length < std::mem::replace(&mut self.known_length, length) {
            *self = Self { follows_saved: self.follows_saved, ..Self::open(&self.path)? };
            return Ok(Growth::Emptied);
        }
        if Handle::from_path(&self.path).is_ok_and(|current| current != *original) {
            return Ok(self.go_on_with(self.path.clone()));
        }
        if self.follows_saved
            && let Some(next) = saved::successor(&self.path)
        {
            return Ok(self.go_on_with(next));
        }
        Ok(Growth::Same)
    }

    /// A file that cannot be opened has just been removed, and the next look finds what came of it.
    fn go_on_with(&mut self, path: PathBuf) -> Growth {
        let Ok(file) = File::open(&path) else { return Growth::Same };
        let Ok(original) = file.try_clone().and_then(Handle::from_file) else { return Growth::Same };
        let offset = self.length() + 1;
        self.parts.lock().push(Part { file, offset, bom_length: 0 });
        (self.path, self.original) = (path, Some(original));
        Growth::Continued
    }
}
