//! A bounded queue with a thread that works it off, for whatever may block and must not hold up the traffic.
//!
//! When the queue is full, new items are dropped. The worker is told how many, at the place where they would have been.

use std::{
    collections::VecDeque,
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use parking_lot::{Condvar, Mutex};

/// What an item costs beside its payload.
const ITEM_BYTES: usize = 256;
const FLUSH_POLL_INTERVAL: Duration = Duration::from_millis(1);

pub enum Entry<T> {
    Item(T),
    /// This many items were dropped here.
    Dropped(usize),
}

/// Its clones share the queue. The worker's thread lasts as long as the process.
pub struct Backlog<T>(Arc<Shared<T>>);

struct Shared<T> {
    max_bytes: usize,
    stall_timeout: Duration,
    state: Mutex<State<T>>,
    pushed: Condvar,
    taken: Condvar,
}

struct State<T> {
    queue: VecDeque<Queued<T>>,
    bytes: usize,
    /// How many entries the worker has finished.
    finished: usize,
    /// When the worker began the entry that it is on.
    busy_since: Option<Instant>,
}

struct Queued<T> {
    entry: Entry<T>,
    bytes: usize,
}

impl<T> Clone for Backlog<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T: Send + 'static> Backlog<T> {
    /// A worker that spends longer than `stall_timeout` on one entry counts as blocked, and nobody waits for it.
    pub fn start(max_bytes: usize, stall_timeout: Duration, mut work: impl FnMut(Entry<T>) + Send + 'static) -> Self {
        let state = Mutex::new(State { queue: VecDeque::new(), bytes: 0, finished: 0, busy_since: None });
        let shared =
            Arc::new(Shared { max_bytes, stall_timeout, state, pushed: Condvar::new(), taken: Condvar::new() });
        let backlog = Self(shared.clone());
        thread::spawn(move || {
            loop {
                work(shared.take());
                let mut state = shared.state.lock();
                state.finished += 1;
                state.busy_since = None;
            }
        });
        backlog
    }

    /// Never waits. An item of any size is taken as long as the queue is not full.
    pub fn push(&self, item: T, payload_bytes: usize) {
        self.0.add(&mut self.0.state.lock(), item, payload_bytes);
    }

    /// Waits for room while the worker is merely slow, and drops the item only if the worker is blocked.
    pub fn push_or_wait(&self, item: T, payload_bytes: usize) {
        let mut state = self.0.state.lock();
        while state.bytes >= self.0.max_bytes && !self.0.is_blocked(&state) {
            self.0.taken.wait_for(&mut state, self.0.stall_timeout / 10);
        }
        self.0.add(&mut state, item, payload_bytes);
    }

    /// Waits until all that has been pushed so far is done. False if the worker is blocked.
    pub async fn flush(&self) -> bool {
        let goal = self.0.state.lock().entries_so_far();
        loop {
            {
                let state = self.0.state.lock();
                if state.finished >= goal {
                    return true;
                }
                if self.0.is_blocked(&state) {
                    return false;
                }
            }
            tokio::time::sleep(FLUSH_POLL_INTERVAL).await;
        }
    }
}

impl<T> State<T> {
    fn entries_so_far(&self) -> usize {
        self.finished + usize::from(self.busy_since.is_some()) + self.queue.len()
    }
}

impl<T> Shared<T> {
    fn is_blocked(&self, state: &State<T>) -> bool {
        state.busy_since.is_some_and(|since| since.elapsed() >= self.stall_timeout)
    }

    fn add(&self, state: &mut State<T>, item: T, payload_bytes: usize) {
        if state.bytes < self.max_bytes {
            let bytes = ITEM_BYTES + payload_bytes;
            state.bytes += bytes;
            state.queue.push_back(Queued { entry: Entry::Item(item), bytes });
        } else if let Some(Queued { entry: Entry::Dropped(count), .. }) = state.queue.back_mut() {
            *count += 1;
        } else {
            state.queue.push_back(Queued { entry: Entry::Dropped(1), bytes: 0 });
        }
        self.pushed.notify_one();
    }

    fn take(&self) -> Entry<T> {
        let mut state = self.state.lock();
        loop {
            if let Some(Queued { entry, bytes }) = state.queue.pop_front() {
                state.bytes -= bytes;
                state.busy_since = Some(Instant::now());
                self.taken.notify_all();
                return entry;
            }
            self.pushed.wait(&mut state);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    /// A backlog with room for two items. Its worker blocks until each entry is received, and has begun on item 0.
    fn held_backlog(stall_timeout: Duration) -> (Backlog<u32>, mpsc::Receiver<String>) {
        let (sender, receiver) = mpsc::sync_channel(0);
        let backlog = Backlog::start(2 * ITEM_BYTES, stall_timeout, move |entry| {
            let _ = sender.send(match entry {
                Entry::Item(number) => format!("{number}"),
                Entry::Dropped(count) => format!("dropped {count}"),
            });
        });
        backlog.push(0, 0);
        while backlog.0.state.lock().busy_since.is_none() {
            thread::yield_now();
        }
        (backlog, receiver)
    }

    #[tokio::test]
    async fn a_blocked_worker_holds_up_nobody_and_is_told_what_it_missed() {
        let (backlog, entries) = held_backlog(Duration::ZERO);
        for number in 1..=5 {
            backlog.push_or_wait(number, 0);
        }
        assert!(!backlog.flush().await);
        assert_eq!(Vec::from_iter(entries.iter().take(4)), ["0", "1", "2", "dropped 3"]);
        backlog.push(6, 0);
        assert_eq!(entries.recv().unwrap(), "6");
    }

    #[tokio::test]
    async fn a_slow_worker_is_waited_for() {
        let (backlog, entries) = held_backlog(Duration::from_secs(3600));
        let reader = thread::spawn(move || Vec::from_iter(entries.iter().take(100)));
        for number in 1..100 {
            backlog.push_or_wait(number, 0);
        }
        assert!(backlog.flush().await);
        assert_eq!(reader.join().unwrap(), Vec::from_iter((0..100).map(|number| number.to_string())));
    }
}
