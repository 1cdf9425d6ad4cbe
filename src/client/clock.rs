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

/// Questions beyond this many in a counted second are not for a person. A flood of them must not stop the clock.
const MAX_PAUSES_A_SECOND: usize = 32;

pub struct Clock(Mutex<State>);

struct State {
    counted: Duration,
    since: Instant,
    pauses: usize,
    /// The second of the last pause, and how many were asked for in it.
    recent: (u64, usize),
}

impl Default for Clock {
    fn default() -> Self {
        Self(Mutex::new(State { counted: Duration::ZERO, since: Instant::now(), pauses: 0, recent: (0, 0) }))
    }
}

impl Clock {
    pub fn now(&self) -> Duration {
        let state = self.0.lock();
        state.counted + if state.pauses == 0 { state.since.elapsed() } else { Duration::ZERO }
    }

    /// Stops the clock until the guard is dropped.
    pub fn pause(&self) -> Option<impl Drop> {
        struct Pause<'a>(&'a Clock);
        impl Drop for Pause<'_> {
            fn drop(&mut self) {
                let mut state = self.0.0.lock();
                (state.pauses, state.since) = (state.pauses - 1, Instant::now());
            }
        }
        let now = self.now();
        let mut state = self.0.lock();
        state.recent = (now.as_secs(), if state.recent.0 == now.as_secs() { state.recent.1 + 1 } else { 1 });
        if state.recent.1 > MAX_PAUSES_A_SECOND {
            return None;
        }
        (state.counted, state.pauses) = (now, state.pauses + 1);
        Some(Pause(self))
    }

    /// Waits until the clock shows the deadline, which may move later meanwhile.
    pub async fn reach(&self, deadline: impl Fn() -> Duration) {
        while let Some(left) = deadline().checked_sub(self.now()).filter(|left| !left.is_zero()) {
            tokio::time::sleep(left.min(Duration::from_secs(3600))).await;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_endless_chain_of_pauses_does_not_hold_the_clock() {
        let clock = Clock::default();
        let _last = (0..1000).fold(clock.pause(), |_earlier, _| clock.pause());
        let before = clock.now();
        std::thread::sleep(Duration::from_millis(2));
        assert!(clock.now() > before);
    }
}
