//! The one place where a user's file becomes text.

use std::{fs::File, io::Read, path::Path};

use crate::{
    diagnostic::{Problem, Result},
    text::size,
};

const LARGEST_FILE: usize = 1 << 30;

/// A stream as UTF-8 without a byte order mark, whichever Unicode encoding its mark names.
pub fn decoded(source: impl Read) -> impl Read {
    encoding_rs_io::DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source)
}

pub fn read_text(path: &Path) -> Result<String> {
    read_all(File::open(path).map_err(|error| Problem::file("read", path, error))?, path)
}

pub fn read_all(source: impl Read, name: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    decoded(source)
        .take(LARGEST_FILE as u64 + 1)
        .read_to_end(&mut bytes)
        .map_err(|error| Problem::file("read", name, error))?;
    if bytes.len() > LARGEST_FILE {
        return Err(Problem::file("read", name, format!("it is larger than the limit of {}", size(LARGEST_FILE)))
            .hint("use a smaller file"));
    }
    let not_text = |bytes: &[u8], offset: usize| {
        let line = 1 + memchr::memchr_iter(b'\n', &bytes[..offset]).count();
        Problem::file("read", name, format!("it is not UTF-8 text (byte 0x{:02X} on line {line})", bytes[offset]))
            .hint("save it as UTF-8, or as UTF-16 with a byte order mark; encode binary data as Base64 first")
    };
    if let Some(offset) = memchr::memchr(0, &bytes) {
        return Err(not_text(&bytes, offset));
    }
    String::from_utf8(bytes).map_err(|error| not_text(error.as_bytes(), error.utf8_error().valid_up_to()))
}

/// Writes a file so that it is at all times either the old one or the new.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || {
        // A device or a link is written through, since renaming would put a file in its place.
        if path.symlink_metadata().is_ok_and(|existing| !existing.is_file()) {
            return std::fs::write(path, bytes);
        }
        let mut beside = path.as_os_str().to_owned();
        beside.push(format!(".{}.tmp", std::process::id()));
        std::fs::write(&beside, bytes)
            .and_then(|()| std::fs::rename(&beside, path))
            .inspect_err(|_| _ = std::fs::remove_file(&beside))
    };
    write().map_err(|error| Problem::file("write", path, error))
}
