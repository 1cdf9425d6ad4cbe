//! What can be done on a connection. The command line and the REPL run the same actions.

mod browse;
mod call;
mod raw;

pub use browse::{Describe, Init, List};
pub use call::{Arguments, Call, Prompt, Read};
pub use raw::Raw;

use super::session::Session;
use crate::{schema::arguments::Word, support::problem::Result};

pub trait Action {
    /// The ARG words. They are read before connecting, so that a slip in one costs no server start.
    fn words(&self) -> &[String] {
        &[]
    }

    fn run(&self, session: &Session, words: Vec<Word>) -> impl Future<Output = Result<()>>;
}
