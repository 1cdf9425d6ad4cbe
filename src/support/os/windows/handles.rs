//! What becomes of the handles that we were started with.
//!
//! A child inherits every handle that is marked so, and not only its three streams. Ours come marked. A child that got
//! them would keep the caller's pipes open, and whoever reads those would wait for it.

use std::{
    fs::File,
    io,
    os::windows::io::{FromRawHandle, IntoRawHandle, OwnedHandle},
};

use windows_sys::{
    Win32::{
        Foundation::{HANDLE, HANDLE_FLAG_INHERIT, INVALID_HANDLE_VALUE, SetHandleInformation},
        System::Console::{
            GetStdHandle, STD_ERROR_HANDLE, STD_HANDLE, STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, SetStdHandle,
        },
    },
    core::BOOL,
};

pub const STREAMS: [STD_HANDLE; 3] = [STD_INPUT_HANDLE, STD_ERROR_HANDLE, STD_OUTPUT_HANDLE];

/// The outcome of a call that gives zero when it fails.
pub fn check(result: BOOL) -> io::Result<()> {
    if result == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

fn handle_of(stream: STD_HANDLE) -> HANDLE {
    // SAFETY: it takes a plain number.
    unsafe { GetStdHandle(stream) }
}

fn withhold(handle: HANDLE) {
    // SAFETY: it changes only a flag, and fails for a value that is no handle.
    unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0) };
}

/// A child can still be given a stream, since the standard library makes it a copy.
pub fn withhold_streams() {
    for stream in STREAMS {
        withhold(handle_of(stream));
    }
}

/// For a child that outlives us. A shell also leaks its own streams to us, and no documented call lists them.
pub fn withhold_all() {
    // Handles are multiples of four, and are given out from the bottom.
    const HANDLES: usize = 4096;
    withhold_streams();
    for index in 1..=HANDLES {
        withhold(std::ptr::without_provenance_mut(index * 4));
    }
}

/// Points a standard stream at NUL, and closes what it was.
pub fn silence(stream: STD_HANDLE) -> io::Result<()> {
    let null = File::options().read(true).write(true).open(r"\\.\NUL")?;
    let old = handle_of(stream);
    // SAFETY: the handle is open, and is never closed.
    check(unsafe { SetStdHandle(stream, null.into_raw_handle()) })?;
    // After `2>&1` two streams may be one handle.
    let is_in_use = STREAMS.into_iter().any(|other| handle_of(other) == old);
    if !is_in_use && !old.is_null() && old != INVALID_HANDLE_VALUE {
        // SAFETY: nothing else holds it, since the standard library asks for a stream's handle at each use.
        drop(unsafe { OwnedHandle::from_raw_handle(old) });
    }
    Ok(())
}
