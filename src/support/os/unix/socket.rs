//! The private sockets of kept connections.

use std::{
    ffi::{OsStr, OsString},
    io::{self, Read},
    os::{
        fd::{AsFd, OwnedFd},
        unix::{ffi::OsStrExt, fs::PermissionsExt},
    },
    path::Path,
};

use nix::libc;
use tokio::{
    io::AsyncWriteExt,
    net::{UnixListener, UnixStream},
    process::{Child, Command},
};

type Halves = (tokio::net::unix::OwnedReadHalf, tokio::net::unix::OwnedWriteHalf);

/// A socket's folder is private already. Each end also checks that the other is the same user.
fn split_if_same_user(stream: UnixStream) -> io::Result<Halves> {
    // SAFETY: geteuid takes nothing and cannot fail.
    let is_ours = stream.peer_cred()?.uid() == unsafe { libc::geteuid() };
    if !is_ours {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    Ok(stream.into_split())
}

pub async fn connect_local(path: &Path) -> io::Result<Halves> {
    split_if_same_user(UnixStream::connect(path).await?)
}

pub struct LocalListener(UnixListener);

impl LocalListener {
    pub fn bind(path: &Path) -> io::Result<Self> {
        let listener = UnixListener::bind(path)?;
        std::fs::set_permissions(path, PermissionsExt::from_mode(0o600))?;
        Ok(Self(listener))
    }

    pub async fn accept(&self) -> io::Result<Halves> {
        split_if_same_user(self.0.accept().await?.0)
    }

    pub fn close(self) {
        drop(self.0);
    }
}

/// Starts a process, hands it words that no other process can see, and gives it with its stdout.
///
/// That stdout is a socket, from which the process first reads the words. Its stdin and stderr stay the user's.
pub async fn spawn_with_words(mut command: Command, words: &[OsString]) -> io::Result<(Child, UnixStream)> {
    let (ours, theirs) = std::os::unix::net::UnixStream::pair()?;
    let child = command.stdout(OwnedFd::from(theirs)).spawn()?;
    // It holds a copy of their end, which would keep us from seeing the end of the output.
    drop(command);

    ours.set_nonblocking(true)?;
    let mut ours = UnixStream::from_std(ours)?;
    ours.write_all(words.join(OsStr::new("\0")).as_bytes()).await?;
    ours.shutdown().await?;
    Ok((child, ours))
}

/// The words that [`spawn_with_words`] has handed to this process. It fails if stdout is not a socket.
pub fn words_from_parent() -> io::Result<Vec<OsString>> {
    let mut socket = std::os::unix::net::UnixStream::from(io::stdout().as_fd().try_clone_to_owned()?);
    let mut bytes = Vec::new();
    socket.read_to_end(&mut bytes)?;
    Ok(bytes.split(|&byte| byte == 0).map(|word| OsStr::from_bytes(word).to_owned()).collect())
}
