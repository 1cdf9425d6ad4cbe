//! Our own standard streams.

use std::{
    fs::File,
    io::{self, Read, Write},
    os::windows::io::AsHandle,
};

use windows_sys::Win32::System::Console::STD_OUTPUT_HANDLE;

use super::handles;

pub fn enable_color() {
    let _ = colored::control::set_virtual_terminal(true);
}

/// A standard stream. Its reads and writes always wait here.
pub struct Blocking<T>(pub T);

impl<T: Read> Read for Blocking<T> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl<T: Write> Write for Blocking<T> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// The console takes UTF-16, which only the standard handle writes.
pub fn raw_stdout() -> io::Result<io::Stdout> {
    Ok(io::stdout())
}

pub(super) fn copy_of_stdout() -> io::Result<File> {
    Ok(io::stdout().as_handle().try_clone_to_owned()?.into())
}

/// Our stdout, as its only handle: dropping it shows the reader the end.
pub fn take_stdout() -> io::Result<File> {
    let taken = copy_of_stdout()?;
    handles::silence(STD_OUTPUT_HANDLE)?;
    Ok(taken)
}

/// The shell resets the console's modes at each prompt.
pub fn save_terminal() {}

pub fn restore_terminal() {}

/// A console signals for any event, not for a whole line, so a read could always block.
pub fn stdin_is_ready() -> bool {
    false
}
