//! What the lower layers need to know about the end of the process: whether a signal has asked for it, and whether
//! some work must finish first. `cli::signals` acts on both.

use std::sync::{
    Arc, LazyLock,
    atomic::{AtomicBool, AtomicUsize, Ordering},
};

use tokio::sync::Notify;

use super::os::{self, Stop};

const NO_SIGNAL: usize = 0;

/// The signal that has arrived and is not yet acted on, as `Stop as usize`. The signal handler itself writes it.
static PENDING: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);
/// A signal has been taken, and the command is winding up.
static IS_STOPPING: AtomicBool = AtomicBool::new(false);

static GUARDS: AtomicUsize = AtomicUsize::new(0);
static GUARD_DROPPED: Notify = Notify::const_new();

/// From now on a signal no longer ends the process. It becomes pending, and `on_signal` runs on a thread of its own.
pub fn listen(on_signal: impl FnMut() + Send + 'static) -> std::io::Result<()> {
    os::listen_for_stops(PENDING.clone(), on_signal)
}

/// True from the instant that a signal arrives, even during synchronous work. No call may be sent then.
pub fn is_requested() -> bool {
    has_pending_signal() || IS_STOPPING.load(Ordering::SeqCst)
}

pub fn has_pending_signal() -> bool {
    PENDING.load(Ordering::SeqCst) != NO_SIGNAL
}

/// Takes the pending signal, for the caller to act on.
pub fn take_signal() -> Option<Stop> {
    if !has_pending_signal() {
        return None;
    }
    IS_STOPPING.store(true, Ordering::SeqCst);
    let number = PENDING.swap(NO_SIGNAL, Ordering::SeqCst);
    [Stop::Interrupt, Stop::Terminate, Stop::HangUp].into_iter().find(|stop| *stop as usize == number)
}

/// The signal that was taken has had its effect and the process goes on, as the REPL does after Ctrl-C.
pub fn resume() {
    IS_STOPPING.store(false, Ordering::SeqCst);
}

/// Keeps the process alive while it exists, for work that loses data if it is cut short, such as a token refresh.
///
/// A command that ends waits for every guard, and spawned tasks go on running meanwhile. After a signal the wait
/// lasts a few seconds at most. The guard does not stop a future from being dropped, so hold it in a spawned task.
#[must_use]
pub struct ExitGuard(());

impl ExitGuard {
    pub fn hold() -> Self {
        GUARDS.fetch_add(1, Ordering::SeqCst);
        Self(())
    }

    pub fn is_any_held() -> bool {
        GUARDS.load(Ordering::SeqCst) > 0
    }

    pub async fn all_released() {
        loop {
            let dropped = GUARD_DROPPED.notified();
            if !Self::is_any_held() {
                return;
            }
            dropped.await;
        }
    }
}

impl Drop for ExitGuard {
    fn drop(&mut self) {
        GUARDS.fetch_sub(1, Ordering::SeqCst);
        GUARD_DROPPED.notify_waiters();
    }
}
