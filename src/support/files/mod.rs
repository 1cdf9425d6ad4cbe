//! The one place where a user's file becomes text, and where one is replaced.

mod claims;
mod save;

use std::{fs::File, io::Read, path::Path};

pub use self::{
    claims::{absolute, protect, protect_stdin, protected, reserve, start_command},
    save::{check_folder, replace, replace_private, replace_with},
};
use crate::support::{
    problem::{Problem, Result},
    text::size,
};

const MAX_FILE_BYTES: usize = 1 << 30;

/// A stream as UTF-8 without a byte order mark, whichever Unicode encoding its mark names.
pub fn decoded(source: impl Read) -> impl Read {
    encoding_rs_io::DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source)
}

/// The text of an input, which no output of this command may then replace.
pub fn read_text(path: &Path) -> Result<String> {
    protect(path)?;
    read_reserved(path)
}

/// The text of a file that this command has [`reserve`]d in order to rewrite it.
pub fn read_reserved(path: &Path) -> Result<String> {
    let file = File::open(path).map_err(|error| Problem::file("read", path, error))?;
    read_all(file, path)
}

/// The text of a stream. `name` stands for it in errors.
pub fn read_all(source: impl Read, name: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    let mut limited = decoded(source).take(MAX_FILE_BYTES as u64 + 1);
    limited.read_to_end(&mut bytes).map_err(|error| Problem::file("read", name, error))?;
    if bytes.len() > MAX_FILE_BYTES {
        let why = format!("it is larger than the limit of {}", size(MAX_FILE_BYTES));
        return Err(Problem::file("read", name, why).hint("use a smaller file"));
    }
    // Reading has filled the spare room with zeros, so it takes up memory.
    bytes.shrink_to_fit();
    if let Some(offset) = memchr::memchr(0, &bytes) {
        return Err(not_text(name, &bytes, offset));
    }
    String::from_utf8(bytes).map_err(|error| not_text(name, error.as_bytes(), error.utf8_error().valid_up_to()))
}

fn not_text(name: &Path, bytes: &[u8], offset: usize) -> Problem {
    let line = 1 + memchr::memchr_iter(b'\n', &bytes[..offset]).count();
    Problem::file("read", name, format!("it is not UTF-8 text (byte 0x{:02X} on line {line})", bytes[offset]))
        .hint("save it as UTF-8, or as UTF-16 with a byte order mark; encode binary data as Base64 first")
}

/// The folder that a path is in, which is `.` for a bare name.
pub fn folder_of(path: &Path) -> &Path {
    match path.parent() {
        Some(parent) if parent != "" => parent,
        _ => Path::new("."),
    }
}
