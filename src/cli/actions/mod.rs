//! What can be done on a connection. The command line and the REPL run the same actions.

mod arguments;
mod call;
mod describe;
mod host;
mod init;
mod list;
mod lists;
mod raw;

pub use arguments::Arguments;
pub use call::{Call, Prompt, Read};
pub use describe::Describe;
pub use host::{RequiredHosts, server_name};
pub use init::Init;
pub use list::List;
pub use lists::{Browse, Lists};
pub use raw::Raw;

use super::session::{Plan, Session};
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

    /// Changes how the server is started and greeted. The REPL is connected already, and does not call it.
    fn adjust(&self, _plan: &mut Plan) -> Result<()> {
        Ok(())
    }

    /// Sends the requests and prints the result. It may fail with exit code 2 only until its own request is sent.
    fn perform(&self, session: &Session, words: Vec<Word>) -> impl Future<Output = Result<()>>;

    /// Performs the action. If a stdio server answers with an error, the problem shows what it wrote meanwhile.
    fn run(&self, session: &Session, words: Vec<Word>) -> impl Future<Output = Result<()>> {
        async move {
            forget_server_output(session).await;
            match self.perform(session, words).await {
                Ok(()) => Ok(()),
                Err(problem) => Err(with_server_output(session, problem).await),
            }
        }
    }
}

/// Keeps what a stdio server has written so far from being shown under the error of the next request.
async fn forget_server_output(session: &Session) {
    if let Transport::Stdio(stdio) = &session.client.connection.transport {
        stdio.tail().start_request().await;
    }
}

/// Adds a stdio server's output to an error that it answered with. An exit or a silence comes with it already.
async fn with_server_output(session: &Session, problem: Problem) -> Problem {
    let Transport::Stdio(stdio) = &session.client.connection.transport else { return problem };
    let is_answer = problem.rpc.is_some() || matches!(problem.code, Code::ToolError | Code::TaskEnded);
    if !is_answer {
        return problem;
    }
    problem.with_all_evidence(stdio.tail().settled_evidence().await)
}
