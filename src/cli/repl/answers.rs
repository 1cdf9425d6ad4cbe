//! Answers the server with the flags of the running line, besides those of the whole run.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use parking_lot::Mutex;

use crate::{
    cli::prompt::Terminal,
    client::{Answer, Answers, Inputs, RequestHandler, ServerRequest},
    protocol::{Revision, wire::Message},
    support::json::{JsonBuf, Object},
};

pub struct LineAnswers {
    of_run: Answers,
    terminal: Arc<Terminal>,
    inputs: Mutex<Inputs>,
    /// The fields of the forms that were filled in during the line, for a test to give again.
    given: Mutex<Vec<(String, String)>>,
}

impl LineAnswers {
    pub fn new(of_run: Answers, terminal: Arc<Terminal>) -> Self {
        let inputs = Mutex::new(Inputs::new(of_run.clone(), terminal.clone()));
        Self { of_run, terminal, inputs, given: Mutex::default() }
    }

    /// Where both answer the same thing, the line wins. The default ends a line's answers.
    pub fn set(&self, of_line: Answers) {
        let mut answers = self.of_run.clone();
        answers.fields.retain(|(key, _)| of_line.fields.iter().all(|(other, _)| other != key));
        answers.fields.extend(of_line.fields);
        answers.accepts_defaults |= of_line.accepts_defaults;
        answers.sampling_reply = of_line.sampling_reply.or(answers.sampling_reply);
        *self.inputs.lock() = Inputs::new(answers, self.terminal.clone());
    }

    pub fn take_given(&self) -> Vec<(String, String)> {
        std::mem::take(&mut *self.given.lock())
    }

    fn inputs(&self) -> Inputs {
        self.inputs.lock().clone()
    }
}

impl RequestHandler for LineAnswers {
    fn capabilities(&self, revision: Revision) -> Object {
        self.inputs().capabilities(revision)
    }

    fn answer(&self, request: ServerRequest) -> BoxFuture<'_, Answer> {
        let inputs = self.inputs();
        let is_form = request.method == "elicitation/create";
        Box::pin(async move {
            let result = inputs.answer(request).await?;
            if is_form && let Ok(parsed) = JsonBuf::parse(result.as_str()) {
                let fields = parsed.view().entries("content");
                self.given.lock().extend(fields.map(|(key, value)| (key.into_owned(), value.plain().into_owned())));
            }
            Ok(result)
        })
    }

    fn withdrawn(&self) {
        self.inputs().withdrawn();
    }

    fn task_status(&self, status: &str) {
        self.inputs().task_status(status);
    }

    fn notification(&self, notification: &Message, exchange: Option<u64>) {
        self.inputs().notification(notification, exchange);
    }
}
