//! The time that counts against a request. It stands still while the user is answering a question.

use std::time::{Duration, Instant};

use parking_lot::Mutex;

#[derive(Clone, Copy, Debug)]
pub struct Timeouts {
    /// The wait for a reply, which starts again on progress.
    pub idle: Duration,
    /// The bound on a request, whatever its progress.
    pub total: Duration,
}

impl Timeouts {
    pub const NONE: Self = Self::both(Duration::from_secs(10 * 365 * 24 * 3600));

    pub const fn both(limit: Duration) -> Self {
        Self { idle: limit, total: limit }
    }
}

pub struct Clock(Mutex<State>);

struct State {
    counted: Duration,
    since: Instant,
    pauses: usize,
}

impl Default for Clock {
    fn default() -> Self {
        Self(Mutex::new(State { counted: Duration::ZERO, since: Instant::now(), pauses: 0 }))
    }
}

impl Clock {
    pub fn now(&self) -> Duration {
        let state = self.0.lock();
        state.counted + if state.pauses == 0 { state.since.elapsed() } else { Duration::ZERO }
    }

    /// Stops the clock until the guard is dropped.
    pub fn pause(&self) -> impl Drop {
        struct Pause<'a>(&'a Clock);
        impl Drop for Pause<'_> {
            fn drop(&mut self) {
                let mut state = self.0.0.lock();
                (state.pauses, state.since) = (state.pauses - 1, Instant::now());
            }
        }
        let now = self.now();
        let mut state = self.0.lock();
        (state.counted, state.pauses) = (now, state.pauses + 1);
        Pause(self)
    }

    /// Waits until the clock shows the deadline, which may move later meanwhile.
    pub async fn reach(&self, deadline: impl Fn() -> Duration) {
        while let Some(left) = deadline().checked_sub(self.now()).filter(|left| !left.is_zero()) {
            tokio::time::sleep(left.min(Duration::from_secs(3600))).await;
        }
    }
}
