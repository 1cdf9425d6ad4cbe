//! The signals that we receive.

use std::{io, os::unix::process::ExitStatusExt, process::ExitStatus};

use nix::{libc, sys::signal::Signal, unistd::Pid};
use tokio::signal::unix::{self, SignalKind};

use super::end_strays;
use crate::support::os::Stop;

/// The signals that ask us to stop. From its creation on, they no longer end the process.
pub struct Stops([unix::Signal; 3]);

impl Stops {
    pub fn listen() -> io::Result<Self> {
        let [interrupt, terminate, hang_up] =
            [SignalKind::interrupt(), SignalKind::terminate(), SignalKind::hangup()].map(unix::signal);
        Ok(Self([interrupt?, terminate?, hang_up?]))
    }

    pub async fn next(&mut self) -> Stop {
        let [interrupt, terminate, hang_up] = &mut self.0;
        tokio::select! {
            _ = interrupt.recv() => Stop::Interrupt,
            _ = terminate.recv() => Stop::Terminate,
            _ = hang_up.recv() => Stop::HangUp,
        }
    }
}

/// Acts as Ctrl-C does, for when a line editor has read that key as text.
pub fn interrupt_self() {
    let _ = nix::sys::signal::kill(Pid::this(), Signal::SIGINT);
}

/// Makes a write past `ulimit -f` fail, rather than end the process.
pub fn survive_file_size_limit() {
    // Dropping the listener leaves its handler in place, and a child does not inherit that.
    let _ = unix::signal(SignalKind::from_raw(libc::SIGXFSZ));
}

/// The signals that a host may send to what it takes for its server.
pub struct Forwarded(Vec<(Signal, unix::Signal)>);

impl Forwarded {
    pub fn listen() -> io::Result<Self> {
        let signals =
            [Signal::SIGINT, Signal::SIGTERM, Signal::SIGHUP, Signal::SIGQUIT, Signal::SIGUSR1, Signal::SIGUSR2];
        signals
            .into_iter()
            .map(|signal| Ok((signal, unix::signal(SignalKind::from_raw(signal as i32))?)))
            .collect::<io::Result<_>>()
            .map(Self)
    }

    pub async fn next(&mut self) -> Signal {
        std::future::poll_fn(|context| {
            let arrived = self
                .0
                .iter_mut()
                .find_map(|(signal, listener)| listener.poll_recv(context).is_ready().then_some(*signal));
            arrived.map_or(std::task::Poll::Pending, std::task::Poll::Ready)
        })
        .await
    }
}

/// Ends this process as a child ended: with its status, or by its signal.
pub fn exit_as(status: ExitStatus) -> ! {
    end_strays();
    if let Some(signal) = status.signal() {
        // SAFETY: both calls take plain numbers, and nothing runs after them.
        unsafe {
            libc::signal(signal, libc::SIG_DFL);
            libc::raise(signal);
        }
    }
    std::process::exit(status.code().unwrap_or(1))
}
