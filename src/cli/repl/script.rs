//! Lines from a pipe or a file.

use std::io::{BufRead, BufReader};

use tokio::sync::mpsc;

use crate::{
    cli::input::take_stdin,
    schema::arguments::split,
    support::{
        files,
        problem::{Problem, Result},
    },
};

pub struct Script {
    lines: mpsc::Receiver<std::io::Result<String>>,
    read: usize,
    /// The number of the line on which the current command starts.
    pub line: usize,
}

impl Script {
    /// Each line runs as it arrives, so another program can hold a conversation through the pipe.
    pub fn start() -> Result<Self> {
        let stdin = take_stdin()?;
        let (sender, lines) = mpsc::channel(64);
        std::thread::spawn(move || {
            BufReader::new(files::decoded(stdin)).lines().try_for_each(|line| match line {
                // Without this, a script whose lines end in CR alone could pass as one long comment.
                Ok(line) => line.split('\r').try_for_each(|line| sender.blocking_send(Ok(line.to_owned())).ok()),
                unreadable => sender.blocking_send(unreadable).ok(),
            })
        });
        Ok(Self { lines, read: 0, line: 0 })
    }

    pub async fn next(&mut self) -> Result<Option<String>> {
        self.line = self.read + 1;
        let mut command: Option<String> = None;
        while let Some(line) = self.lines.recv().await {
            self.read += 1;
            let not_text = || {
                Problem::file("read", "the script".as_ref(), format!("line {} is not UTF-8 text", self.read))
                    .hint("save it as UTF-8, or as UTF-16 with a byte order mark")
            };
            let line = line.ok().filter(|line| !line.contains('\0')).ok_or_else(not_text)?;
            // Splitting a long command again at each indented line would take quadratic time.
            let may_close =
                command.as_ref().is_none_or(|so_far| so_far.len() < 1 << 16) || !line.starts_with([' ', '\t']);
            let so_far = match &mut command {
                Some(so_far) => {
                    so_far.push('\n');
                    so_far
                }
                None => command.insert(String::new()),
            };
            so_far.push_str(&line);
            if may_close && !split(so_far).is_open {
                break;
            }
        }
        Ok(command)
    }
}
