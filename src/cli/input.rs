//! Files and stdin as a command line names them.

use std::{
    io::Stdin,
    path::Path,
    sync::atomic::{AtomicBool, Ordering},
};

use crate::{
    schema::arguments::Word,
    support::{
        files,
        os::Blocking,
        problem::{Problem, Result},
    },
};

static STDIN_IS_TAKEN: AtomicBool = AtomicBool::new(false);

/// Claims stdin, which can be read only once.
pub fn take_stdin() -> Result<Blocking<Stdin>> {
    let was_taken = STDIN_IS_TAKEN.swap(true, Ordering::Relaxed);
    if was_taken {
        return Err(Problem::usage("stdin is in use already, so - cannot be read").hint("put the value in a file"));
    }
    files::protect_stdin()?;
    Ok(Blocking(std::io::stdin()))
}

/// The text of a file, or of stdin for `-`.
pub fn read_text(path: &str) -> Result<String> {
    if path == "-" { files::read_all(take_stdin()?, Path::new("stdin")) } else { files::read_text(Path::new(path)) }
}

/// Parses ARG words, and reads the files that they name.
pub fn parse_words(words: &[String]) -> Result<Vec<Word>> {
    words.iter().map(|word| Word::parse(word, read_text)).collect()
}
