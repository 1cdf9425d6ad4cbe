//! Explains a timeout from what did arrive.

use std::{sync::atomic::Ordering, time::Duration};

use super::{Connection, Timeouts, router::Slot};
use crate::{
    client::transport::{proxy_in, why_stream_is_silent},
    protocol::{TransportKind, wire::ResponseHead},
    support::{
        problem::{Code, Problem},
        text::duration,
    },
};

/// A request whose time has run out.
pub(super) struct Silence<'a> {
    pub connection: &'a Connection,
    pub slot: &'a Slot,
    pub method: &'a str,
    pub timeouts: Timeouts,
    pub waited: Duration,
}

impl Silence<'_> {
    pub fn explain(&self) -> Problem {
        let unmatched = self.connection.router.unmatched();
        let mut problem = self.likeliest_cause(!unmatched.is_empty());
        if let Some(id) = &self.slot.id
            && !unmatched.is_empty()
        {
            problem = problem.with_evidence("sent", format!("id {}", id.view().text()));
        }
        problem.with_evidence("unmatched", unmatched).with_all_evidence(self.connection.transport.evidence())
    }

    fn likeliest_cause(&self, has_unmatched: bool) -> Problem {
        let Timeouts { idle, total } = self.timeouts;
        if total != idle && self.waited >= total {
            let message = format!("{} did not finish within the --max-time of {}", self.method, duration(total));
            return Problem::new(Code::Timeout, message).hint("allow more with --max-time");
        }
        let no_reply = format!("no reply to {} came within {}", self.method, duration(idle.min(total)));
        let response = self.slot.response.lock().clone();
        let cause = match response {
            Some(head) => self.stalled_response(&head, &no_reply),
            None => self.held_back_head(&no_reply).or_else(|| self.misplaced_reply()),
        };
        if let Some(problem) = cause {
            return problem;
        }
        let problem = Problem::new(Code::Timeout, no_reply);
        if has_unmatched {
            return problem
                .hint("the server probably answered under the wrong id: a reply must carry its request's id");
        }
        problem
    }

    /// The response began, and its body brought no reply.
    fn stalled_response(&self, head: &ResponseHead, no_reply: &str) -> Option<Problem> {
        if head.is_event_stream() {
            if self.slot.has_streamed.load(Ordering::Relaxed) {
                return None;
            }
            let problem = Problem::new(Code::Buffered, no_reply)
                .because("its event stream opened and stayed empty")
                .so(why_stream_is_silent(proxy_in(head).is_some()));
            return Some(problem.with_evidence("server", head.header("server").unwrap_or_default()));
        }
        // A chunked body may be waiting for a slow tool.
        if self.connection.kind() != TransportKind::Http || head.header("transfer-encoding").is_some() {
            return None;
        }
        let problem = Problem::new(Code::Timeout, no_reply)
            .because(format!("the response began with {}, and its body did not end", head.status));
        Some(problem.hint(
            "the server probably gives no Content-Length or too large a one: \
             give the body's size in bytes, or send it in chunks",
        ))
    }

    /// No response began, and an earlier stream came through a proxy.
    fn held_back_head(&self, no_reply: &str) -> Option<Problem> {
        let stream = self.connection.router.last_stream()?;
        let proxy = proxy_in(&stream)?;
        let problem = Problem::new(Code::Buffered, format!("{no_reply}, not even the head of its stream"));
        let has_seen_proxy = true;
        Some(problem.so(why_stream_is_silent(has_seen_proxy)).with_evidence("proxy", proxy))
    }

    /// A stdio server wrote the reply, but not as a message on stdout.
    fn misplaced_reply(&self) -> Option<Problem> {
        self.connection.transport.stdio()?.tail().misplaced_reply(self.slot.id.as_ref()?.view().text())
    }
}
