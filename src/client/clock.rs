//! The time that counts against a request. It stands still while the user is answering a question.

use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::{Instant, sleep};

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

/// More questions than this in a counted second are not for a person. A flood of them must not stop the clock.
const MAX_PAUSES_PER_SECOND: usize = 32;
/// A longer wait is made in pieces, so that no deadline overflows the timer.
const MAX_SLEEP: Duration = Duration::from_secs(3600);

pub struct Clock(Mutex<State>);

struct State {
    /// The time that had been counted when the clock last stopped.
    counted: Duration,
    running_since: Instant,
    open_pauses: usize,
    /// The counted second in which the last pause was asked for.
    last_second: u64,
    pauses_in_last_second: usize,
}

struct Pause<'a> {
    clock: &'a Clock,
}

impl Drop for Pause<'_> {
    fn drop(&mut self) {
        let mut state = self.clock.0.lock();
        state.open_pauses -= 1;
        state.running_since = Instant::now();
    }
}

impl Default for Clock {
    fn default() -> Self {
        Self(Mutex::new(State {
            counted: Duration::ZERO,
            running_since: Instant::now(),
            open_pauses: 0,
            last_second: 0,
            pauses_in_last_second: 0,
        }))
    }
}

impl Clock {
    pub fn now(&self) -> Duration {
        let state = self.0.lock();
        if state.open_pauses > 0 { state.counted } else { state.counted + state.running_since.elapsed() }
    }

    /// Stops the clock until the guard is dropped. There is no guard if too many pauses have been asked for.
    pub fn pause(&self) -> Option<impl Drop> {
        let now = self.now();
        let mut state = self.0.lock();
        if state.last_second != now.as_secs() {
            state.last_second = now.as_secs();
            state.pauses_in_last_second = 0;
        }
        state.pauses_in_last_second += 1;
        if state.pauses_in_last_second > MAX_PAUSES_PER_SECOND {
            return None;
        }
        state.counted = now;
        state.open_pauses += 1;
        Some(Pause { clock: self })
    }

    /// Waits until the clock shows the deadline, which may move later meanwhile.
    pub async fn reach(&self, deadline: impl Fn() -> Duration) {
        loop {
            let left = deadline().saturating_sub(self.now());
            if left.is_zero() {
                return;
            }
            sleep(left.min(MAX_SLEEP)).await;
        }
    }
}

#[cfg(test)]
mod tests {
    use tokio::time::advance;

    use super::*;

    const SECOND: Duration = Duration::from_secs(1);

    #[tokio::test(start_paused = true)]
    async fn a_pause_does_not_count() {
        let clock = Clock::default();
        advance(SECOND).await;
        let pause = clock.pause();
        advance(SECOND * 60).await;
        drop(pause);
        advance(SECOND).await;
        assert_eq!(clock.now(), SECOND * 2);
    }

    #[tokio::test(start_paused = true)]
    async fn an_endless_chain_of_pauses_does_not_hold_the_clock() {
        let clock = Clock::default();
        let mut pause = clock.pause();
        for _ in 0..1000 {
            let next = clock.pause();
            drop(std::mem::replace(&mut pause, next));
        }
        advance(SECOND).await;
        assert_eq!(clock.now(), SECOND);
    }
}
