//! What can be done on a connection. The command line and the REPL run the same actions.

mod arguments;
mod browse;
mod call;
mod raw;

pub use arguments::Arguments;
pub use browse::{Describe, Init, List};
pub use call::{Call, Prompt, Read};
pub use raw::Raw;

use super::session::Session;
use crate::{
    client::transport::Transport,
    schema::arguments::Word,
    support::problem::{Code, Problem, Result},
};

/// One command on a connected server. An action implements `perform`, and its callers use `run`.
pub trait Action {
    /// The ARG words. They are read before connecting, so that a typo in one costs no server start.
    fn words(&self) -> &[String] {
        &[]
    }

    /// Sends the requests and prints the result. It may fail with exit code 2 only until its own request is sent.
    fn perform(&self, session: &Session, words: Vec<Word>) -> impl Future<Output = Result<()>>;

    /// Performs the action. If a stdio server answers with an error, the problem shows what it wrote meanwhile.
    fn run(&self, session: &Session, words: Vec<Word>) -> impl Future<Output = Result<()>> {
        async move {
            let Transport::Stdio(stdio) = &session.client.connection.transport else {
                return self.perform(session, words).await;
            };
            stdio.tail().start_request().await;
            match self.perform(session, words).await {
                Err(problem) if needs_server_output(&problem) => {
                    Err(problem.with_all_evidence(stdio.tail().settled_evidence().await))
                }
                outcome => outcome,
            }
        }
    }
}

/// Whether the problem is with the server's answer. An exit or a silence comes with the server's output already.
fn needs_server_output(problem: &Problem) -> bool {
    let is_about_answer = problem.rpc.is_some() || matches!(problem.code, Code::ToolError | Code::TaskEnded | Code::BadMessage);
    is_about_answer && !problem.evidence.iter().any(|seen| seen.kind().is_verbatim())
}
