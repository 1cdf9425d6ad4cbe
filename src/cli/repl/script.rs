//! Lines from a pipe or a file.

use std::io::{self, BufRead, BufReader, Read};

use tokio::sync::mpsc;

use crate::{
    cli::input::take_stdin,
    support::{
        files,
        problem::{Problem, Result},
    },
    verify::test::statement::Assembler,
};

/// How many lines may wait while a command runs.
const MAX_LINES_AHEAD: usize = 64;

pub struct Script {
    lines: mpsc::Receiver<io::Result<String>>,
    assembler: Assembler,
    /// The number of the line on which the current command starts.
    pub line: usize,
}

impl Script {
    /// Each line runs as it arrives, so another program can hold a conversation through the pipe.
    pub fn start() -> Result<Self> {
        let stdin = take_stdin()?;
        let (sender, lines) = mpsc::channel(MAX_LINES_AHEAD);
        std::thread::spawn(move || send_lines(files::decoded(stdin), &sender));
        Ok(Self { lines, assembler: Assembler::default(), line: 0 })
    }

    /// The next command, which goes on over several lines while a quote or bracket is open.
    pub async fn next(&mut self) -> Result<Option<String>> {
        self.line = self.assembler.lines_read() + 1;
        while let Some(line) = self.next_line().await? {
            if let Some(source) = self.assembler.add_line(&line) {
                return Ok(Some(source.text));
            }
        }
        Ok(self.assembler.finish().map(|source| source.text))
    }

    async fn next_line(&mut self) -> Result<Option<String>> {
        let Some(line) = self.lines.recv().await else { return Ok(None) };
        match line {
            // UTF-16 without a byte order mark reads as UTF-8 that is full of NULs.
            Ok(line) if !line.contains('\0') => Ok(Some(line)),
            _ => {
                let why = format!("line {} is not UTF-8 text", self.assembler.lines_read() + 1);
                Err(Problem::file("read", "the script".as_ref(), why)
                    .hint("save it as UTF-8, or as UTF-16 with a byte order mark"))
            }
        }
    }
}

/// Sends each line, until the input ends or the script is dropped.
fn send_lines(input: impl Read, sender: &mpsc::Sender<io::Result<String>>) {
    for line in BufReader::new(input).lines() {
        let lines = match line {
            // Without this, a script whose lines end in CR alone could pass as one long comment.
            Ok(text) => text.split('\r').map(|line| Ok(line.to_owned())).collect(),
            Err(error) => vec![Err(error)],
        };
        for line in lines {
            if sender.blocking_send(line).is_err() {
                return;
            }
        }
    }
}
