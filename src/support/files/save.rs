//! Writes a file so that a failure leaves the old one.
//!
//! The usual way is to fill a new file beside the old, and rename it. Links are followed first, so that they stay
//! links. Where no rename is possible the file is overwritten, and its old bytes are put back if that fails.

use std::{
    fs::{File, Metadata, OpenOptions},
    io::{self, BufWriter, ErrorKind, Seek, Write},
    path::{Path, PathBuf},
};

use super::{claims::refuse_inputs, folder_of};
use crate::support::{
    os,
    problem::{Code, Problem, Result},
    shutdown::ExitGuard,
};

/// As many as Linux follows.
const MAX_LINKS: usize = 40;
const BUFFER_BYTES: usize = 64 * 1024;

#[derive(Clone, Copy, PartialEq)]
enum Access {
    /// That of the old file, or the default for a new one.
    Unchanged,
    Private,
}

pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    replace_with(path, |file| file.write_all(bytes))?;
    Ok(())
}

/// Like [`replace`], but only the user can read the file afterwards.
pub fn replace_private(path: &Path, bytes: &[u8]) -> Result<()> {
    save(path, Access::Private, |file| file.write_all(bytes))?;
    Ok(())
}

/// Replaces a file with what `write` writes, and gives its new size.
pub fn replace_with(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<u64> {
    save(path, Access::Unchanged, write)
}

/// Fails if no file can be made in the folder.
pub fn check_folder(folder: &Path) -> io::Result<()> {
    tempfile::tempfile_in(folder)?;
    Ok(())
}

pub(super) fn check_writable(path: &Path) -> io::Result<()> {
    match existing(path)? {
        Some(old) if old.is_file() || old.is_dir() => File::options().append(true).open(path).map(drop),
        // Opening a named pipe would wait for its reader, and closing it would end that reader's input.
        Some(_) => Ok(()),
        None => check_folder(folder_of(follow_links(path).as_deref().unwrap_or(path))),
    }
}

fn existing(path: &Path) -> io::Result<Option<Metadata>> {
    match path.metadata() {
        Ok(metadata) => Ok(Some(metadata)),
        // A device on Windows has no metadata.
        Err(error) if error.kind() == ErrorKind::NotFound || os::names_descriptor(path) => Ok(None),
        Err(error) => Err(error),
    }
}

/// The name at the end of a chain of links, which need not exist. `None` if the chain leads to an open descriptor, as
/// `/dev/stdout` does.
pub(super) fn follow_links(path: &Path) -> Option<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        if os::names_descriptor(&path) {
            return None;
        }
        let Ok(target) = path.read_link() else { break };
        path = folder_of(&path).join(target);
    }
    Some(path)
}

fn save(path: &Path, access: Access, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<u64> {
    refuse_inputs(path)?;
    os::survive_file_size_limit();
    write_file(path, access, write)
        .map_err(|error| Problem::new(Code::Unwritten, format!("cannot write {}: {error}", path.display())))
}

fn write_file(path: &Path, access: Access, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<u64> {
    let old = existing(path)?;
    let is_file = old.as_ref().is_some_and(Metadata::is_file);
    let is_device = old.is_some() && !is_file;
    let target = match follow_links(path) {
        Some(target) if !is_device => target,
        _ => return fill(&File::options().write(true).truncate(is_file).open(path)?, write),
    };
    // A rename would get around a read-only mode.
    if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
        return overwrite(&target, access, write);
    }
    let is_default_mode = old.is_none() && access == Access::Unchanged;
    let mut options = if is_default_mode { OpenOptions::new() } else { os::private_file() };
    options.write(true).create_new(true);
    let new = match tempfile::Builder::new().make_in(folder_of(&target), |name| options.open(name)) {
        Ok(new) => new,
        // A file may be writable in a folder that is not.
        Err(error) if old.is_some() && is_forbidden(&error) => return overwrite(&target, access, write),
        Err(error) => return Err(error),
    };
    if let Some(old) = &old
        && access == Access::Unchanged
    {
        new.as_file().set_permissions(old.permissions())?;
    }
    let size = fill(new.as_file(), write)?;
    match new.persist(&target) {
        Ok(_) => Ok(size),
        // A file that is mounted into a container cannot be renamed over.
        Err(failed) if old.is_some() => {
            overwrite(&target, access, |file| file.write_all(&std::fs::read(failed.file.path())?))
        }
        Err(failed) => Err(failed.error),
    }
}

fn is_forbidden(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem)
}

fn fill(file: &File, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<u64> {
    let mut buffered = BufWriter::with_capacity(BUFFER_BYTES, file);
    write(&mut buffered)?;
    buffered.flush()?;
    Ok(file.metadata().map_or(0, |metadata| metadata.len()))
}

/// The file is not emptied first, so the room for its old bytes is still there if they must be put back.
fn overwrite(path: &Path, access: Access, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<u64> {
    let file = File::options().write(true).open(path)?;
    if access == Access::Private {
        os::keep_private(&file)?;
    }
    let old_bytes = std::fs::read(path)?;
    let _guard = ExitGuard::hold();
    let written = fill(&file, write).and_then(|_| (&file).stream_position());
    let size = match written {
        Ok(size) => size,
        Err(_) => {
            (&file).rewind()?;
            // If this fails too, it does so where the first write did, and the bytes from there on are still the old.
            let _ = (&file).write_all(&old_bytes);
            old_bytes.len() as u64
        }
    };
    file.set_len(size)?;
    written
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_overwrite_puts_the_old_bytes_back() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "precious").unwrap();
        let failed = overwrite(file.path(), Access::Unchanged, |file| {
            file.write_all(&[b'x'; 2 * BUFFER_BYTES])?;
            Err(ErrorKind::StorageFull.into())
        });
        assert_eq!(failed.unwrap_err().kind(), ErrorKind::StorageFull);
        assert_eq!(std::fs::read(&file).unwrap(), b"precious");

        assert_eq!(overwrite(file.path(), Access::Unchanged, |file| file.write_all(b"new")).unwrap(), 3);
        assert_eq!(std::fs::read(&file).unwrap(), b"new");
    }
}
