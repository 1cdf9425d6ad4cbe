//! The lock that gives a name to one daemon.

use std::{fs::File, path::PathBuf};

use crate::{
    client::transport::daemon::{FOLDER, command_line, socket_path},
    support::{
        os,
        problem::{Code, Problem, Result},
    },
};

/// The sole right to a name. Dropping it removes the socket.
pub struct Claim {
    socket: PathBuf,
    _lock: File,
}

impl Claim {
    pub fn take(name: &str) -> Result<Self> {
        let socket = socket_path(name)?;
        let lock_path = socket.with_extension("lock");
        let lock = os::lock_file(FOLDER, &lock_path).map_err(|error| Problem::file("open", &lock_path, error))?;
        if lock.try_lock().is_err() {
            return Err(Problem::usage(format!("@{name} is open already"))
                .hint(format!("`{}` ends it; --as gives another name", command_line("close", name))));
        }
        // Whatever socket is there was left by a daemon that was killed.
        let _ = std::fs::remove_file(&socket);
        Ok(Self { socket, _lock: lock })
    }

    pub fn listen(&self) -> Result<os::LocalListener> {
        os::LocalListener::bind(&self.socket).map_err(|error| {
            Problem::new(Code::Listen, format!("cannot listen on {}: {error}", self.socket.display()))
                .hint("if the path is too long for a socket, set XDG_STATE_HOME to a shorter one")
        })
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(&self.socket);
    }
}
