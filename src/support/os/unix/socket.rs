//! The private sockets of kept connections.

use std::{io, path::Path};

use nix::libc;

type Halves = (tokio::net::unix::OwnedReadHalf, tokio::net::unix::OwnedWriteHalf);

/// A socket's folder is private already. Each end also checks that the other is the same user.
fn if_ours(stream: tokio::net::UnixStream) -> io::Result<Halves> {
    // SAFETY: geteuid takes nothing and cannot fail.
    let is_ours = stream.peer_cred()?.uid() == unsafe { libc::geteuid() };
    is_ours.then(|| stream.into_split()).ok_or_else(|| io::ErrorKind::PermissionDenied.into())
}

pub async fn connect_local(path: &Path) -> io::Result<Halves> {
    if_ours(tokio::net::UnixStream::connect(path).await?)
}

pub struct LocalListener(tokio::net::UnixListener);

impl LocalListener {
    pub fn bind(path: &Path) -> io::Result<Self> {
        let listener = tokio::net::UnixListener::bind(path)?;
        std::fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o600)).map(|()| Self(listener))
    }

    pub async fn accept(&self) -> io::Result<Halves> {
        if_ours(self.0.accept().await?.0)
    }

    pub fn close(self) {
        drop(self.0);
    }
}
