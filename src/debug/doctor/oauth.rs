//! Collects the steps of OAuth for the report.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use url::Url;

use crate::client::oauth::User;

/// Stands in for the user, and keeps each step that they are told of.
pub(super) struct StepCollector {
    user: Arc<dyn User>,
    steps: Mutex<Vec<String>>,
}

impl StepCollector {
    pub fn new(user: Arc<dyn User>) -> Self {
        Self { user, steps: Mutex::default() }
    }

    pub fn steps(&self) -> Vec<String> {
        self.steps.lock().clone()
    }
}

impl User for StepCollector {
    fn is_present(&self) -> bool {
        self.user.is_present()
    }

    fn agrees(&self, question: String) -> BoxFuture<'_, bool> {
        self.user.agrees(question)
    }

    fn visit(&self, page: Url) -> BoxFuture<'_, String> {
        self.user.visit(page)
    }

    fn on_step(&self, step: &str) {
        self.steps.lock().push(step.to_owned());
        self.user.on_step(step);
    }
}
