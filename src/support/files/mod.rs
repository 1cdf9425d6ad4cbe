//! The one place where a user's file becomes text, and where one is replaced.

use std::{
    fs::File,
    io::{self, BufWriter, Read, Write},
    path::Path,
};

use crate::support::{
    problem::{Problem, Result},
    text::size,
};

const MAX_FILE: usize = 1 << 30;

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
        .take(MAX_FILE as u64 + 1)
        .read_to_end(&mut bytes)
        .map_err(|error| Problem::file("read", name, error))?;
    if bytes.len() > MAX_FILE {
        return Err(Problem::file("read", name, format!("it is larger than the limit of {}", size(MAX_FILE)))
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

pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    replace_with(path, |file| file.write_all(bytes)).map(drop)
}

/// Writes a file so that it is at all times either the old one or the new, and gives its size.
pub fn replace_with(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<u64> {
    let fill = |file: &File| {
        let mut buffered = BufWriter::with_capacity(64 * 1024, file);
        write(&mut buffered).and_then(|()| buffered.flush())?;
        Ok(file.metadata()?.len())
    };
    let replace = || -> io::Result<u64> {
        // Renaming would put a file in the place of a device or a link, and would get around a read-only mode.
        let existing = path.symlink_metadata().ok();
        if existing.as_ref().is_some_and(|existing| !existing.is_file() || existing.permissions().readonly()) {
            return fill(&File::create(path)?);
        }
        let beside = match tempfile::Builder::new().make_in(folder_of(path), |name| File::create_new(name)) {
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => return fill(&File::create(path)?),
            beside => beside?,
        };
        existing.map(|existing| beside.as_file().set_permissions(existing.permissions())).transpose()?;
        let size = fill(beside.as_file())?;
        // A file that is mounted into a container cannot be renamed over.
        beside.persist(path).map(drop).or_else(|refused| std::fs::copy(refused.file.path(), path).map(drop))?;
        Ok(size)
    };
    crate::support::os::survive_file_size_limit();
    replace().map_err(|error| Problem::file("write", path, error))
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| *parent != "").unwrap_or(Path::new("."))
}
