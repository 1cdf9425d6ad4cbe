//! Files and stdin as a command line names them.

use std::{
    path::Path,
    sync::atomic::{AtomicBool, Ordering},
};

use crate::{
    schema::arguments::Word,
    support::{
        files,
        problem::{Problem, Result},
    },
};

static STDIN_IS_TAKEN: AtomicBool = AtomicBool::new(false);

/// Claims stdin, which can be read only once.
pub fn take_stdin() -> Result<std::io::Stdin> {
    match STDIN_IS_TAKEN.swap(true, Ordering::Relaxed) {
        true => Err(Problem::usage("stdin is in use already, so - cannot be read").hint("put the value in a file")),
        false => Ok(std::io::stdin()),
    }
}

/// The text of a file, or of stdin for `-`.
pub fn read_text(path: &str) -> Result<String> {
    match path {
        "-" => files::read_all(take_stdin()?, Path::new("stdin")),
        _ => files::read_text(Path::new(path)),
    }
}

pub fn parse_words(words: &[String]) -> Result<Vec<Word>> {
    words.iter().map(|word| Word::parse(word, read_text)).collect()
}
