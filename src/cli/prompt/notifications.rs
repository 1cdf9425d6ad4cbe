//! Lets a command hear the server's notifications, beside the handler that answers its requests.

use std::sync::Arc;

use futures_util::future::BoxFuture;

use crate::{
    cli::render::live::is_announcement,
    client::{Answer, Options, RequestHandler, ServerRequest, transport::daemon},
    protocol::{Revision, wire::Message},
    support::json::Object,
};

/// Has `listener` called with each notification, in order, except those that only serve a request, such as progress.
pub fn on_notification(options: &mut Options, listener: impl Fn(&Message) + Send + Sync + 'static) {
    options.handler = Arc::new(Listening { inner: options.handler.clone(), listener });
}

struct Listening<F> {
    inner: Arc<dyn RequestHandler>,
    listener: F,
}

impl<F: Fn(&Message) + Send + Sync> RequestHandler for Listening<F> {
    fn notification(&self, notification: &Message, exchange: Option<u64>) {
        self.inner.notification(notification, exchange);
        if is_announcement(notification) && daemon::warning_text(notification).is_none() {
            (self.listener)(notification);
        }
    }

    fn capabilities(&self, revision: Revision) -> Object {
        self.inner.capabilities(revision)
    }

    fn answer(&self, request: ServerRequest) -> BoxFuture<'_, Answer> {
        self.inner.answer(request)
    }

    fn withdrawn(&self) {
        self.inner.withdrawn();
    }

    fn task_status(&self, status: &str) {
        self.inner.task_status(status);
    }

    fn session_renewed(&self) {
        self.inner.session_renewed();
    }
}
