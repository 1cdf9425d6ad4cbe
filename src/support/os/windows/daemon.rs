//! Starting the daemon of a kept connection, and letting go of whoever started it.

use std::{
    ffi::OsString,
    fs::File,
    io::{self, BufRead, BufReader, ErrorKind},
    sync::atomic::{AtomicBool, Ordering},
};

use tokio::{
    io::AsyncWriteExt,
    net::windows::named_pipe::NamedPipeServer,
    process::{Child, Command},
};
use windows_sys::Win32::System::{Console::FreeConsole, Threading::CREATE_BREAKAWAY_FROM_JOB};

use super::{handles, pipe::new_pipe, terminal::copy_of_stdout};

static IS_DAEMON: AtomicBool = AtomicBool::new(false);

pub(super) fn is_daemon() -> bool {
    IS_DAEMON.load(Ordering::Relaxed)
}

/// Starts a process, hands it words that no other process can see, and gives it with its stdout.
///
/// That stdout is a two-way pipe, from which the process first reads the words. Its stdin and stderr stay the user's.
pub async fn spawn_with_words(mut command: Command, words: &[OsString]) -> io::Result<(Child, NamedPipeServer)> {
    let (name, mut ours) = new_pipe()?;
    let theirs = File::options().read(true).write(true).open(name)?;
    ours.connect().await?;
    handles::withhold_all();
    // A launcher or an SSH session may have put us in a job that ends with it. Not every job lets a process leave.
    let child = match command.stdout(theirs).creation_flags(CREATE_BREAKAWAY_FROM_JOB).spawn() {
        Err(error) if error.kind() == ErrorKind::PermissionDenied => command.creation_flags(0).spawn()?,
        spawned => spawned?,
    };
    // It holds a copy of their end, which would keep us from seeing the end of the output.
    drop(command);

    ours.write_all((serde_json::to_string(words)? + "\n").as_bytes()).await?;
    Ok((child, ours))
}

/// The words that [`spawn_with_words`] has handed to this process. It fails if stdout cannot be read.
pub fn words_from_parent() -> io::Result<Vec<OsString>> {
    let mut line = String::new();
    BufReader::new(copy_of_stdout()?).read_line(&mut line)?;
    let words = serde_json::from_str(&line)?;
    IS_DAEMON.store(true, Ordering::Relaxed);
    Ok(words)
}

/// Leaves the console, and the directory, which could not be deleted otherwise. Stdout goes last, since its end is
/// what the parent waits for.
pub fn detach() -> io::Result<()> {
    std::env::set_current_dir(std::env::var_os("SYSTEMROOT").unwrap_or_else(|| r"\".into()))?;
    let [stdin, stderr, stdout] = handles::STREAMS;
    handles::silence(stdin)?;
    handles::silence(stderr)?;
    // SAFETY: it takes nothing, and no stream is left that is the console's.
    unsafe { FreeConsole() };
    handles::silence(stdout)
}
