//! Everything that differs between operating systems. `unix` and `windows` offer the same items.

#[cfg(target_os = "linux")]
mod allocator;
mod shell;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::{
    fmt,
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use bytes::Bytes;
use etcetera::BaseStrategy;
use serde::{Deserialize, Serialize};
pub use shell::*;
use tokio::{io::AsyncRead, sync::mpsc};
use tokio_util::io::StreamReader;
#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;

/// A request from outside to stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    // Zero is left to mean that there is no request.
    Interrupt = 1,
    Terminate,
    HangUp,
}

/// How a process ended.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Exit {
    Status(i32),
    Signal(String),
    /// It exited with an error after the tap had passed on the host's signal to stop.
    #[serde(rename = "after-signal")]
    AfterSignal {
        signal: String,
        status: i32,
    },
}

impl fmt::Display for Exit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Status(status) => write!(f, "exited with status {status}"),
            Self::Signal(name) => write!(f, "was killed by {name}"),
            Self::AfterSignal { signal, status } => write!(f, "exited with status {status} after {signal}"),
        }
    }
}

/// The pipes of a [`TappedProcess`], for threads that block on them.
pub struct TappedPipes {
    pub stdin: File,
    pub stdout: OutputPipe,
    pub stderr: OutputPipe,
}

/// Windows ignores the case of a variable's name, and itself writes `Path`.
pub fn is_same_variable(one: &str, other: &str) -> bool {
    if cfg!(windows) { one.eq_ignore_ascii_case(other) } else { one == other }
}

/// Whether hosts built on the official SDKs pass this variable to a server.
pub fn is_host_variable(name: &str) -> bool {
    HOST_VARIABLES.iter().any(|known| is_same_variable(known, name))
}

/// The path of a folder of ours under the user's state directory. It may not exist.
pub fn state_path(name: &str) -> io::Result<PathBuf> {
    let folders = etcetera::choose_base_strategy().map_err(io::Error::other)?;
    let state = folders.state_dir().unwrap_or_else(|| folders.data_dir());
    Ok(state.join("mcpcli").join(name))
}

/// That folder, created so that only the user can enter it.
pub fn private_folder(name: &str) -> io::Result<PathBuf> {
    let path = state_path(name)?;
    make_private_folder(&path)?;
    Ok(path)
}

/// A file to lock, in that folder. Both are created if need be.
pub fn lock_file(folder: &str, path: &Path) -> io::Result<File> {
    private_folder(folder)?;
    // Windows does not lock a file that is open only for appending.
    private_file().create(true).write(true).truncate(false).open(path)
}

/// Like `tokio::io::stdin`, which however fails on a stdin that is non-blocking.
pub fn async_stdin() -> impl AsyncRead + Unpin + Send + 'static {
    let (sender, mut chunks) = mpsc::channel(1);
    std::thread::spawn(move || {
        let mut buffer = vec![0; 64 * 1024];
        loop {
            let chunk = match Blocking(io::stdin()).read(&mut buffer) {
                Ok(0) => return,
                Ok(length) => Ok(Bytes::copy_from_slice(&buffer[..length])),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                Err(error) => Err(error),
            };
            if sender.blocking_send(chunk).is_err() {
                return;
            }
        }
    });
    StreamReader::new(futures_util::stream::poll_fn(move |context| chunks.poll_recv(context)))
}

/// Keeps a static glibc to its built-in name services. It would load others, such as mDNS, from the system, and they
/// work only with the very version of glibc that they were built for.
#[cfg(all(target_os = "linux", target_env = "gnu", target_feature = "crt-static"))]
fn use_built_in_name_services() {
    use std::ffi::{c_char, c_int};

    unsafe extern "C" {
        /// Declared in `nss.h`.
        fn __nss_configure_lookup(database: *const c_char, services: *const c_char) -> c_int;
    }
    // SAFETY: the strings end in NUL and live for ever.
    unsafe {
        __nss_configure_lookup(c"hosts".as_ptr(), c"files dns".as_ptr());
        __nss_configure_lookup(c"passwd".as_ptr(), c"files".as_ptr());
    }
}
