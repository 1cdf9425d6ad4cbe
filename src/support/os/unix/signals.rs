//! The signals that we receive.

use std::{
    fmt, io,
    os::unix::process::ExitStatusExt,
    process::ExitStatus,
    sync::{Arc, atomic::AtomicUsize},
    task::Poll,
};

use nix::{libc, sys::signal::Signal, unistd::Pid};
use signal_hook::iterator::Signals;
use tokio::signal::unix::{self, SignalKind};

use crate::support::os::Stop;

pub(super) fn signal_of(stop: Stop) -> Signal {
    match stop {
        Stop::Interrupt => Signal::SIGINT,
        Stop::Terminate => Signal::SIGTERM,
        Stop::HangUp => Signal::SIGHUP,
    }
}

/// Catches the signals that ask us to stop. Each is stored in `pending`, and then `on_stop` runs on a thread of its own.
pub fn listen_for_stops(pending: Arc<AtomicUsize>, mut on_stop: impl FnMut() + Send + 'static) -> io::Result<()> {
    let mut signals = Signals::new::<_, libc::c_int>([])?;
    let handle = signals.handle();
    std::thread::Builder::new().spawn(move || {
        for _ in signals.forever() {
            on_stop();
        }
    })?;
    for stop in [Stop::Interrupt, Stop::Terminate, Stop::HangUp] {
        // A signal's actions run in the order of their registration.
        signal_hook::flag::register_usize(signal_of(stop) as i32, pending.clone(), stop as usize)?;
        handle.add_signal(signal_of(stop) as i32)?;
    }
    Ok(())
}

/// Acts as Ctrl-C does, for when a line editor has read that key as text.
pub fn interrupt_self() {
    let _ = nix::sys::signal::kill(Pid::this(), Signal::SIGINT);
}

/// Makes a write past `ulimit -f` fail, rather than end the process.
pub fn survive_file_size_limit() {
    static CATCH: std::sync::Once = std::sync::Once::new();
    // The signal is caught and not ignored, because a child would inherit the ignoring.
    CATCH.call_once(|| {
        let _ = signal_hook::flag::register(libc::SIGXFSZ, Arc::default());
    });
}

/// A signal that the host sent to the tap.
#[derive(Clone, Copy)]
pub struct ForwardedSignal(pub(super) Signal);

impl ForwardedSignal {
    pub fn asks_to_stop(self) -> bool {
        !matches!(self.0, Signal::SIGUSR1 | Signal::SIGUSR2)
    }
}

impl fmt::Display for ForwardedSignal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.as_str())
    }
}

/// The signals that a host may send to what it takes for its server.
pub struct ForwardedSignals(Vec<(Signal, unix::Signal)>);

impl ForwardedSignals {
    pub fn listen() -> io::Result<Self> {
        let signals =
            [Signal::SIGINT, Signal::SIGTERM, Signal::SIGHUP, Signal::SIGQUIT, Signal::SIGUSR1, Signal::SIGUSR2];
        let mut listeners = Vec::new();
        for signal in signals {
            listeners.push((signal, unix::signal(SignalKind::from_raw(signal as i32))?));
        }
        Ok(Self(listeners))
    }

    pub async fn next(&mut self) -> ForwardedSignal {
        std::future::poll_fn(|context| {
            for (signal, listener) in &mut self.0 {
                if listener.poll_recv(context).is_ready() {
                    return Poll::Ready(ForwardedSignal(*signal));
                }
            }
            Poll::Pending
        })
        .await
    }
}

/// Ends this process as a child ended: with its status, or by its signal.
pub fn exit_as(status: ExitStatus) -> ! {
    if let Some(signal) = status.signal() {
        // SAFETY: both calls take plain numbers, and nothing runs after them.
        unsafe {
            libc::signal(signal, libc::SIG_DFL);
            libc::raise(signal);
        }
    }
    std::process::exit(status.code().unwrap_or(1))
}
