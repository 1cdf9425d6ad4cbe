//! The private named pipes of kept connections.
//!
//! All users share one namespace of pipes. So a pipe has a random name that nobody can take first, and a file in the
//! user's folder holds that name, where Unix has the socket. The pipe admits only its user, on this machine. A command
//! checks who owns it, since anybody can take the name of a daemon that was killed.

use std::{
    io::{self, ErrorKind},
    os::windows::io::AsHandle,
    path::Path,
    pin::Pin,
    task::{Context, Poll},
    time::{Duration, Instant},
};

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use futures_util::StreamExt;
use ring::rand::{self, SystemRandom};
use tokio::{
    io::{AsyncRead, AsyncWrite, ReadHalf, WriteHalf},
    net::windows::named_pipe::{ClientOptions, NamedPipeClient, NamedPipeServer, ServerOptions},
    sync::Mutex,
};
use tokio_util::{
    io::{ReaderStream, StreamReader},
    sync::{CancellationToken, DropGuard},
};
use windows_sys::Win32::Foundation::ERROR_PIPE_BUSY;

use super::user::{OnlyUs, is_owned_by_us};

const PREFIX: &str = r"\\.\pipe\mcpcli-";
const BUFFER_BYTES: usize = 64 * 1024;
/// A pipe is busy from one command's arrival until the daemon has made room for the next.
const BUSY_TIMEOUT: Duration = Duration::from_secs(10);
const BUSY_RETRY_DELAY: Duration = Duration::from_millis(2);

/// A pipe that did not exist before, and its name.
pub(super) fn new_pipe() -> io::Result<(String, NamedPipeServer)> {
    let random = rand::generate::<[u8; 18]>(&SystemRandom::new()).map_err(|_| io::Error::other("no random numbers"))?;
    let name = format!("{PREFIX}{}", BASE64_URL_SAFE_NO_PAD.encode(random.expose()));
    let pipe = add_instance(&name, ServerOptions::new().first_pipe_instance(true))?;
    Ok((name, pipe))
}

/// Each client takes one instance of a pipe.
fn add_instance(name: &str, options: &mut ServerOptions) -> io::Result<NamedPipeServer> {
    let descriptor = OnlyUs::new()?;
    let mut attributes = descriptor.attributes();
    options.reject_remote_clients(true);
    // SAFETY: the attributes and their descriptor outlive the call.
    unsafe { options.create_with_security_attributes_raw(name, (&raw mut attributes).cast()) }
}

/// It fails as a socket does: `NotFound` if there is no file, and `ConnectionRefused` if nobody listens.
pub async fn connect_local(path: &Path) -> io::Result<(impl AsyncRead + Unpin + Send + use<>, LocalWriter)> {
    let name = std::fs::read_to_string(path)?;
    if !name.starts_with(PREFIX) {
        return Err(ErrorKind::ConnectionRefused.into());
    }
    let pipe = open_when_free(&name).await?;
    if !is_owned_by_us(pipe.as_handle())? {
        return Err(ErrorKind::PermissionDenied.into());
    }
    let (reader, half) = tokio::io::split(pipe);
    let closed = CancellationToken::new();
    let chunks = ReaderStream::with_capacity(reader, BUFFER_BYTES).take_until(closed.clone().cancelled_owned());
    Ok((StreamReader::new(Box::pin(chunks)), LocalWriter { half, _close: closed.drop_guard() }))
}

async fn open_when_free(name: &str) -> io::Result<NamedPipeClient> {
    let started = Instant::now();
    loop {
        match ClientOptions::new().open(name) {
            Err(error) if error.raw_os_error() == Some(ERROR_PIPE_BUSY as i32) && started.elapsed() < BUSY_TIMEOUT => {
                tokio::time::sleep(BUSY_RETRY_DELAY).await;
            }
            Err(error) if error.kind() == ErrorKind::NotFound => return Err(ErrorKind::ConnectionRefused.into()),
            opened => return opened,
        }
    }
}

/// A pipe cannot be closed in one direction. So dropping this ends the reader too, as the daemon would have done.
pub struct LocalWriter {
    half: WriteHalf<NamedPipeClient>,
    _close: DropGuard,
}

impl AsyncWrite for LocalWriter {
    fn poll_write(mut self: Pin<&mut Self>, context: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.half).poll_write(context, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.half).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.half).poll_shutdown(context)
    }
}

pub struct LocalListener {
    name: String,
    /// The instance that the next client will take.
    waiting: Mutex<NamedPipeServer>,
}

impl LocalListener {
    pub fn bind(path: &Path) -> io::Result<Self> {
        let (name, pipe) = new_pipe()?;
        std::fs::write(path, &name)?;
        Ok(Self { name, waiting: Mutex::new(pipe) })
    }

    /// Cancelling it loses no client.
    pub async fn accept(&self) -> io::Result<(ReadHalf<NamedPipeServer>, WriteHalf<NamedPipeServer>)> {
        let mut waiting = self.waiting.lock().await;
        let connected = waiting.connect().await;
        let taken = std::mem::replace(&mut *waiting, add_instance(&self.name, &mut ServerOptions::new())?);
        connected?;
        Ok(tokio::io::split(taken))
    }

    pub fn close(self) {
        drop(self.waiting);
    }
}

#[cfg(test)]
mod tests {
    use tokio::io::{AsyncReadExt, AsyncWriteExt};

    use super::*;

    #[tokio::test]
    async fn what_a_command_wrote_before_it_left_arrives() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.sock");
        let listener = LocalListener::bind(&path).unwrap();
        let (mut reader, mut writer) = connect_local(&path).await.unwrap();
        let (mut accepted, _writer) = listener.accept().await.unwrap();
        writer.write_all(b"last words").await.unwrap();
        drop(writer);
        assert_eq!(reader.read(&mut [0]).await.unwrap(), 0);
        drop(reader);

        let mut received = String::new();
        accepted.read_to_string(&mut received).await.unwrap();
        assert_eq!(received, "last words");
    }

    #[tokio::test]
    async fn a_file_that_names_no_pipe_of_ours_is_a_dead_socket() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.sock");
        assert_eq!(connect_local(&path).await.err().unwrap().kind(), ErrorKind::NotFound);
        for name in [format!("{PREFIX}gone"), path.display().to_string()] {
            std::fs::write(&path, name).unwrap();
            assert_eq!(connect_local(&path).await.err().unwrap().kind(), ErrorKind::ConnectionRefused);
        }
    }
}
