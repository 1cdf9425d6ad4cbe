//! Whether a command is in the middle of a call, which a restart for `--watch` waits for.

use std::{
    cell::Cell,
    rc::Rc,
    time::{Duration, Instant},
};

use super::server_requests::may_cause_server_requests;
use crate::{client::transport::daemon::END_OF_NOTIFICATIONS, protocol::wire::Message, support::json::Json};

/// How long a command may take between two requests that belong together, such as a list and its call.
const GRACE_TIME: Duration = Duration::from_secs(1);

pub(super) struct Activity {
    open_requests: Cell<usize>,
    /// The last call waits for input, or runs on as a task.
    has_unfinished_call: Cell<bool>,
    /// `None` for a command that makes no calls.
    last_active: Cell<Option<Instant>>,
}

/// A request that the server has yet to answer. Dropping it ends that.
pub(super) struct OpenRequest(Rc<Activity>);

impl Activity {
    pub fn new() -> Self {
        Self {
            open_requests: Cell::new(0),
            has_unfinished_call: Cell::new(false),
            last_active: Cell::new(Some(Instant::now())),
        }
    }

    pub fn is_busy(&self) -> bool {
        let is_between_requests = self.last_active.get().is_some_and(|time| time.elapsed() < GRACE_TIME);
        self.open_requests.get() > 0 || self.has_unfinished_call.get() || is_between_requests
    }

    pub fn expect_no_calls(&self) {
        self.last_active.set(None);
    }

    /// `None` for a subscription, which would never end.
    pub fn begin(self: &Rc<Self>, request: &Message) -> Option<OpenRequest> {
        if matches!(&*request.method(), "subscriptions/listen" | END_OF_NOTIFICATIONS) {
            return None;
        }
        self.open_requests.update(|open| open + 1);
        Some(OpenRequest(self.clone()))
    }

    pub fn note_response(&self, request: &Message, response: &Message) {
        let result = response.result();
        match &*request.method() {
            "tasks/get" => self.has_unfinished_call.set(result.is_some_and(is_running_task)),
            "tasks/cancel" => self.has_unfinished_call.set(false),
            _ if may_cause_server_requests(request) => self.has_unfinished_call.set(result.is_some_and(is_unfinished)),
            _ => {}
        }
    }
}

fn is_running_task(task: Json<'_>) -> bool {
    matches!(task.get_str("status").as_deref(), Some("working" | "input_required"))
}

fn is_unfinished(result: Json<'_>) -> bool {
    result.get_str("resultType").as_deref() == Some("input_required")
        || is_running_task(result.get("task").unwrap_or(result))
}

impl Drop for OpenRequest {
    fn drop(&mut self) {
        self.0.open_requests.update(|open| open - 1);
        self.0.last_active.set(Some(Instant::now()));
    }
}
