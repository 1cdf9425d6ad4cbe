//! Keeps a command's outputs from replacing its inputs, or one another.
//!
//! Each file that is read or recorded to is noted by [`protect`], and each output by [`reserve`]. Whichever comes
//! second is refused, so their order does not matter as long as both come before the first call. Files are compared by
//! identity, which sees through symbolic and hard links. A command with no output compares nothing.

use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use same_file::Handle;

use super::{folder_of, save};
use crate::support::problem::{Problem, Result};

static CLAIMS: Mutex<Claims> = Mutex::new(Claims { inputs: Vec::new(), outputs: Vec::new(), lasting_inputs: None });

struct Claims {
    inputs: Vec<Input>,
    outputs: Vec<PathBuf>,
    /// In the REPL, how many of the inputs belong to the whole run and not to one command.
    lasting_inputs: Option<usize>,
}

#[derive(Clone, PartialEq)]
enum Input {
    File(PathBuf),
    Stdin,
}

impl Input {
    /// Devices and pipes are never replaced, and opening one could block, so only regular files count.
    fn is_at(&self, output: &Path) -> bool {
        if !output.is_file() {
            return false;
        }
        let input = match self {
            Self::File(path) if path.is_file() => Handle::from_path(path),
            Self::File(_) => return false,
            Self::Stdin => Handle::stdin(),
        };
        match (input, Handle::from_path(output)) {
            (Ok(input), Ok(output)) => input == output,
            _ => false,
        }
    }

    fn refuse_output(&self, output: &Path) -> Result<()> {
        if !self.is_at(output) {
            return Ok(());
        }
        let why = match self {
            Self::File(path) if *path == absolute(output) => "this command also reads it, or records to it".to_owned(),
            Self::File(path) => format!("it is {}, which this command reads or records to", path.display()),
            Self::Stdin => "this command reads it as stdin".to_owned(),
        };
        Err(clash(output, &why))
    }
}

fn clash(output: &Path, why: &str) -> Problem {
    Problem::file("write", output, why).hint("give the output another name")
}

/// Notes a file that this command reads or records to. Fails if an output would replace it.
pub fn protect(path: &Path) -> Result<()> {
    // A daemon leaves its working directory.
    add_input(Input::File(absolute(path)))
}

/// The files that have been [`protect`]ed, for the commands that use this process's connection to protect too.
pub fn protected() -> Vec<String> {
    let mut paths = Vec::new();
    for input in &CLAIMS.lock().inputs {
        if let Input::File(path) = input {
            paths.push(path.display().to_string());
        }
    }
    paths
}

/// The path from the root, or as it is if the working directory is gone.
pub fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.to_owned())
}

/// The same for stdin, which the shell may have redirected from a file.
pub fn protect_stdin() -> Result<()> {
    add_input(Input::Stdin)
}

fn add_input(input: Input) -> Result<()> {
    let mut claims = CLAIMS.lock();
    // It is noted even if it is refused, since a command that fails may still try to write a report.
    if !claims.inputs.contains(&input) {
        claims.inputs.push(input.clone());
    }
    for output in &claims.outputs {
        input.refuse_output(output)?;
    }
    Ok(())
}

/// Notes a file that this command will write. Fails now if that could not or must not be done later.
pub fn reserve(path: &Path) -> Result<()> {
    refuse_inputs(path)?;
    save::check_writable(path).map_err(|error| Problem::file("write", path, error))?;
    let mut claims = CLAIMS.lock();
    if claims.outputs.iter().any(|other| is_same_output(other, path)) {
        return Err(clash(path, "another output of this command goes there too"));
    }
    claims.outputs.push(path.to_owned());
    Ok(())
}

/// Fails if writing to `path` would replace an input.
pub(super) fn refuse_inputs(path: &Path) -> Result<()> {
    for input in &CLAIMS.lock().inputs {
        input.refuse_output(path)?;
    }
    Ok(())
}

fn is_same_output(one: &Path, other: &Path) -> bool {
    if one.exists() {
        return Input::File(one.to_owned()).is_at(other);
    }
    let place = future_place(one);
    place.is_some() && place == future_place(other)
}

/// Where a file that does not exist yet will be.
fn future_place(path: &Path) -> Option<PathBuf> {
    let target = save::follow_links(path)?;
    Some(folder_of(&target).canonicalize().ok()?.join(target.file_name()?))
}

/// Forgets the files of the REPL's previous command. What was read before the first command stays protected.
pub fn start_command() {
    let mut claims = CLAIMS.lock();
    let lasting = claims.lasting_inputs.unwrap_or(claims.inputs.len());
    claims.lasting_inputs = Some(lasting);
    claims.inputs.truncate(lasting);
    claims.outputs.clear();
}
