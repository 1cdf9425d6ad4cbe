//! The messages that wait for one command to read them.

use std::sync::Arc;

use parking_lot::Mutex;
use tokio::{
    io::{AsyncWrite, AsyncWriteExt, BufWriter},
    sync::Notify,
};

use crate::{
    client::transport::daemon::{stderr_notification, warning_notification},
    support::text::count,
};

/// How far a command may fall behind. Past that, notifications and stderr are dropped, and the command is told.
const MAX_BACKLOG_BYTES: usize = 32 << 20;

/// Its clones share one queue and are equal, so it also identifies the command.
#[derive(Clone, Default)]
pub(super) struct Outbox(Arc<Shared>);

#[derive(Default)]
struct Shared {
    queue: Mutex<Queue>,
    has_changed: Notify,
}

#[derive(Default)]
struct Queue {
    messages: Vec<String>,
    bytes: usize,
    dropped_notifications: usize,
    dropped_stderr_lines: usize,
    is_closed: bool,
}

impl Queue {
    fn is_full(&self) -> bool {
        self.bytes >= MAX_BACKLOG_BYTES
    }

    fn push(&mut self, message: String) {
        if !self.is_closed {
            self.bytes += message.len();
            self.messages.push(message);
        }
    }

    /// Says what was dropped, at the place in the stream where it is missing.
    fn report_dropped(&mut self) {
        if self.dropped_notifications > 0 {
            let lost = count(self.dropped_notifications, "notification");
            self.dropped_notifications = 0;
            self.push(warning_notification(&format!("the daemon dropped {lost}, because this command fell behind")));
        }
        if self.dropped_stderr_lines > 0 {
            let lost = count(self.dropped_stderr_lines, "line");
            self.dropped_stderr_lines = 0;
            self.push(stderr_notification(format!("… {lost} dropped by mcpcli's daemon").as_bytes()));
        }
    }
}

impl Outbox {
    fn update(&self, change: impl FnOnce(&mut Queue)) {
        change(&mut self.0.queue.lock());
        self.0.has_changed.notify_one();
    }

    /// Queues a message that must not be lost, such as a response.
    pub fn send(&self, message: String) {
        self.update(|queue| {
            queue.report_dropped();
            queue.push(message);
        });
    }

    /// Queues a warning of the daemon's own.
    pub fn warn(&self, text: &str) {
        self.send(warning_notification(text));
    }

    pub fn send_notification(&self, notification: String) {
        self.update(|queue| {
            if queue.is_full() {
                queue.dropped_notifications += 1;
            } else {
                queue.push(notification);
            }
        });
    }

    pub fn send_stderr(&self, line: &[u8]) {
        self.update(|queue| {
            if queue.is_full() {
                queue.dropped_stderr_lines += 1;
            } else {
                queue.push(stderr_notification(line));
            }
        });
    }

    /// Takes no more messages. Those that are queued still go out.
    pub fn close(&self) {
        self.update(|queue| {
            queue.report_dropped();
            queue.is_closed = true;
        });
    }

    /// All that is queued, once there is something. `None` when it is closed and empty.
    async fn next_batch(&self) -> Option<Vec<String>> {
        loop {
            {
                let mut queue = self.0.queue.lock();
                queue.report_dropped();
                if !queue.messages.is_empty() {
                    queue.bytes = 0;
                    return Some(std::mem::take(&mut queue.messages));
                }
                if queue.is_closed {
                    return None;
                }
            }
            self.0.has_changed.notified().await;
        }
    }

    /// Writes the messages to the command's socket, one on each line, until the outbox is closed.
    pub async fn write_to(&self, socket: impl AsyncWrite + Unpin) -> std::io::Result<()> {
        let mut socket = BufWriter::new(socket);
        while let Some(batch) = self.next_batch().await {
            for message in batch {
                socket.write_all(message.as_bytes()).await?;
                socket.write_all(b"\n").await?;
            }
            socket.flush().await?;
        }
        Ok(())
    }
}

impl PartialEq for Outbox {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn what_is_dropped_is_counted_ahead_of_the_next_response() {
        let outbox = Outbox::default();
        outbox.send_notification("x".repeat(MAX_BACKLOG_BYTES));
        for _ in 0..3 {
            outbox.send_notification("dropped".to_owned());
        }
        outbox.send_stderr(b"dropped");
        outbox.send("response".to_owned());

        let batch = outbox.next_batch().await.unwrap();
        assert_eq!(batch.len(), 4);
        assert!(batch[1].contains("dropped 3 notifications"));
        assert!(batch[2].contains("1 line dropped"));
        assert_eq!(batch[3], "response");

        outbox.send_notification("there is room again".to_owned());
        assert_eq!(outbox.next_batch().await.unwrap(), ["there is room again"]);
    }

    #[tokio::test]
    async fn a_drop_is_reported_although_nothing_follows_it() {
        let outbox = Outbox::default();
        outbox.send_notification("x".repeat(MAX_BACKLOG_BYTES));
        outbox.send_notification("dropped".to_owned());
        assert!(outbox.next_batch().await.unwrap()[1].contains("dropped 1 notification,"));
    }
}
