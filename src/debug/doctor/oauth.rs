//! Watches OAuth for `doctor`: keeps its steps for the report, and announces each other origin that it goes to.

use std::{collections::HashSet, sync::Arc};

use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use url::Url;

use crate::client::oauth::User;

/// Stands in for the user, and keeps each step that they are told of.
pub(super) struct StepCollector {
    user: Arc<dyn User>,
    steps: Mutex<Vec<String>>,
    announced_origins: Arc<Mutex<HashSet<String>>>,
}

impl StepCollector {
    pub fn new(user: Arc<dyn User>) -> Self {
        Self { user, steps: Mutex::default(), announced_origins: Arc::default() }
    }

    /// A collector whose steps stay out of this one's, and which announces no origin a second time.
    pub fn for_experiments(&self) -> Self {
        Self { announced_origins: self.announced_origins.clone(), ..Self::new(self.user.clone()) }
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

    fn note(&self, text: &str) {
        self.user.note(text);
    }

    fn warn(&self, text: &str) {
        self.user.warn(text);
    }

    fn on_other_origin(&self, origin: &str) {
        let is_new = self.announced_origins.lock().insert(origin.to_owned());
        if is_new {
            self.note(&format!("contacting {origin}, another origin that the server names for OAuth"));
        }
    }

    fn on_step(&self, step: &str) {
        self.steps.lock().push(step.to_owned());
        self.user.on_step(step);
    }
}
