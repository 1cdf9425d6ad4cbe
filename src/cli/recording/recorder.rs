//! Appends events to a recording.

use std::{
    fs::File,
    io::{Read, Write},
    path::{Path, PathBuf},
};

use parking_lot::Mutex;

use crate::{
    cli::output::Output,
    client::trace::Sink,
    debug::recording::{LINE_START, event_line, start_line},
    protocol::event::Event,
    support::{
        os,
        problem::{Problem, Result},
    },
};

pub struct Recorder {
    output: Output,
    run: String,
    path: PathBuf,
    /// `None` once a write has failed.
    file: Mutex<Option<File>>,
}

impl Recorder {
    /// Each event is one appending write, so runs can share the file and a kill loses at most a line.
    pub fn open(output: &Output, path: &Path) -> Result<Self> {
        let failed = |error| Problem::file("record to", path, error);
        let mut file = os::private_file().create(true).append(true).open(path).map_err(failed)?;
        crate::support::files::protect(path)?;
        let existing = file.metadata().map_err(failed)?;
        let has_content = existing.is_file() && existing.len() > 0;
        let mut start = Vec::new();
        if has_content
            && File::open(path).and_then(|file| file.take(LINE_START.len() as u64).read_to_end(&mut start)).is_ok()
            && !LINE_START.starts_with(&start)
        {
            return Err(
                Problem::file("record to", path, "it exists, and is not a recording").hint("choose another name")
            );
        }
        if existing.is_file() {
            os::keep_private(&file).map_err(failed)?;
        }
        os::survive_file_size_limit();
        let now = jiff::Timestamp::now();
        let run = format!("{:x}-{:x}", std::process::id(), now.as_microsecond() % (1 << 24));
        let ends_whole = !has_content || last_byte(path) == Some(b'\n');
        let opened = file.write_all(&[if ends_whole { &b""[..] } else { b"\n" }, &start_line(&run, now)].concat());
        let recorder = Self { output: output.clone(), run, path: path.to_owned(), file: Mutex::new(Some(file)) };
        opened.err().inspect(|error| recorder.give_up(error));
        Ok(recorder)
    }

    fn give_up(&self, error: &std::io::Error) {
        if self.file.lock().take().is_some() {
            self.output.warn(&format!("the recording to {} has stopped: {error}", self.path.display()));
        }
    }
}

fn last_byte(path: &Path) -> Option<u8> {
    let (mut file, mut byte) = (File::open(path).ok()?, [0]);
    std::io::Seek::seek(&mut file, std::io::SeekFrom::End(-1))
        .and_then(|_| file.read_exact(&mut byte))
        .ok()
        .map(|()| byte[0])
}

impl Sink for Recorder {
    fn event(&self, event: &Event) {
        let written =
            self.file.lock().as_mut().zip(event_line(&self.run, event)).map(|(file, line)| file.write_all(&line));
        if let Some(Err(error)) = written {
            self.give_up(&error);
        }
    }
}
