//! Reads a whole recording as conversations.

use std::path::Path;

use super::Reader;
use crate::{
    cli::output::Output,
    protocol::transcript::{Conversation, Transcriber},
    support::problem::{Problem, Result},
};

const MAX_BYTES: u64 = 4 << 30;

pub fn read_conversations(output: &Output, path: &Path) -> Result<Vec<Conversation>> {
    if path.metadata().is_ok_and(|metadata| metadata.len() > MAX_BYTES) {
        return Err(Problem::file("read", path, "it is larger than the limit of 4 GiB")
            .hint("`show` reads any size; `head -n LINES` cuts off a part that is a recording too"));
    }
    let mut reader = Reader::open(path)?;
    let mut transcriber = Transcriber::default();
    while let Some(event) = reader.next_event()? {
        transcriber.add(&event);
    }
    if let Some(last) = reader.finish(output)? {
        transcriber.add(&last);
    }
    Ok(transcriber.finish())
}
