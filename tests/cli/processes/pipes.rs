//! For tests that choose a command's streams themselves: pipes that are full or non-blocking.

use std::{
    io::{self, PipeReader, PipeWriter, Write},
    os::fd::AsFd,
    path::PathBuf,
    process::{Child, Command},
};

use nix::{
    fcntl::{FcntlArg, OFlag, fcntl},
    sys::{
        signal::{Signal, kill},
        stat::Mode,
    },
    unistd::{Pid, mkfifo},
};

use crate::support::*;

pub fn set_non_blocking(pipe: impl AsFd) {
    fcntl(pipe, FcntlArg::F_SETFL(OFlag::O_NONBLOCK)).unwrap();
}

/// A pipe on which the next write blocks.
pub fn full_pipe() -> (PipeReader, PipeWriter) {
    let (reader, mut writer) = io::pipe().unwrap();
    set_non_blocking(&writer);
    while writer.write(&[b'.'; 4096]).is_ok() {}
    fcntl(&writer, FcntlArg::F_SETFL(OFlag::empty())).unwrap();
    (reader, writer)
}

pub fn make_fifo(sandbox: &Sandbox, name: &str) -> PathBuf {
    let path = sandbox.path(name);
    mkfifo(&path, Mode::S_IRWXU).unwrap();
    path
}

/// A running command. Dropping it kills it.
pub struct Process(pub Child);

impl Process {
    /// The command is dropped, and with it this process's copies of the streams that `set_streams` gave it.
    pub fn start(mut command: Command, set_streams: impl FnOnce(&mut Command) -> &mut Command) -> Self {
        Self(set_streams(&mut command).spawn().unwrap())
    }

    pub fn signal(&self, signal: Signal) {
        kill(Pid::from_raw(self.0.id() as i32), signal).unwrap();
    }

    /// Its exit code, or `None` if a signal killed it.
    #[track_caller]
    pub fn wait(&mut self) -> Option<i32> {
        eventually("the end of the command", || self.0.try_wait().unwrap()).code()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
