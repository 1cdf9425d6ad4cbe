//! Delivers a result: to stdout, or with `-o` to files.

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
};

use clap::Args;

use crate::{
    cli::{
        output::Output,
        render::{
            Paint,
            content::{self, Binary, Piece},
            json,
        },
    },
    support::{
        files,
        json::Json,
        problem::{Code, Problem, Result},
        text::size,
    },
};

#[derive(Args, Clone, Default)]
pub struct Destination {
    /// Save the result's binary content, or else the result itself, to a file or folder; - is stdout
    #[arg(short, long, value_name = "PATH")]
    pub output: Option<PathBuf>,
}

impl Destination {
    /// Fails now if the result could not be saved later, when the tool has already run.
    pub fn check(&self) -> Result<()> {
        match self.output.as_deref() {
            None => Ok(()),
            Some(path) if path == "-" => Ok(()),
            Some(path) if names_folder(path) => {
                files::check_folder(path).map_err(|error| Problem::file("write", path, error))
            }
            Some(path) => files::reserve(path),
        }
    }

    /// Saves a result that has been shown already. A name that ends in `.json` gets all of it.
    pub fn save(output: &Output, path: &Path, result: Json<'_>) -> Result<()> {
        let is_json = path.extension().is_some_and(|extension| extension == "json");
        if is_json { save_text(output, path, result, true) } else { save_pieces(output, path, result, false) }
    }

    pub fn deliver(&self, output: &Output, result: Json<'_>) -> Result<()> {
        let mut pieces = content::pieces(result);
        let is_json = output.is_json();
        let has_binary = binaries(&pieces).next().is_some();
        // An error must not replace the file that a result was meant for.
        match self.output.as_deref().filter(|_| !result.flag("isError")) {
            Some(path) if path != "-" => {
                if let Err(unsaved) = save_pieces(output, path, result, is_json) {
                    // The tool has run, and this is the only copy of what it gave.

                    output.result(|out, paint| json::write(out, paint, result))?;
                    return Err(unsaved.with_evidence("result", "it is on stdout instead, as JSON"));
                }
                if !has_binary {
                    return Ok(());
                }
            }
            Some(_) if has_binary && !output.stdout_paint().is_terminal => {
                return binaries(&pieces).try_for_each(|binary| {
                    decode(binary).and_then(|bytes| output.result(|out, _| out.write_all(&bytes)))
                });
            }
            _ if has_binary && !is_json && output.stdout_paint().is_terminal => {
                output.note("-o PATH saves binary content")
            }
            _ => {}
        }
        if is_json {
            return output.result(|out, paint| json::write(out, paint, result));
        }
        match content::unshown(result, &pieces) {
            Some(structured) if output.stdout_paint().is_terminal => {
                pieces.extend([Piece::Heading("structured".to_owned()), Piece::Data(structured)])
            }
            Some(_) => output.note("the result also has structuredContent, which --json prints"),
            None => {}
        }
        output.result(|out, paint| content::write(out, paint, &pieces))
    }
}

fn binaries<'a, 'b>(pieces: &'a [Piece<'b>]) -> impl Iterator<Item = &'a Binary<'b>> {
    pieces.iter().filter_map(|piece| if let Piece::Binary(binary) = piece { Some(binary) } else { None })
}

/// Saves each binary piece, or if there is none the result as it would be printed.
fn save_pieces(output: &Output, path: &Path, result: Json<'_>, is_json: bool) -> Result<()> {
    let pieces = content::pieces(result);
    if binaries(&pieces).next().is_none() {
        return save_text(output, path, result, is_json);
    }
    binaries(&pieces).enumerate().try_for_each(|(position, binary)| {
        let bytes = decode(binary)?;
        save(output, path, position, extension(&binary.media_type), |file| file.write_all(&bytes))
    })
}

fn save_text(output: &Output, path: &Path, result: Json<'_>, is_json: bool) -> Result<()> {
    save(output, path, 0, if is_json { "json" } else { "txt" }, |file| match &content::pieces(result)[..] {
        _ if is_json => json::write(file, Paint::PLAIN, result),
        [Piece::Text(text)] => file.write_all(text.plain().as_bytes()),
        pieces => content::write(file, Paint::PLAIN, pieces),
    })
}

fn names_folder(path: &Path) -> bool {
    path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator)
}

fn extension(media_type: &str) -> &'static str {
    match media_type {
        "audio/mpeg" => "mp3",
        other => mime2ext::mime2ext(other).unwrap_or("bin"),
    }
}

fn decode(binary: &Binary<'_>) -> Result<Vec<u8>> {
    crate::protocol::content::decode(binary.base64).map_err(|error| {
        Problem::new(Code::BadMessage, format!("the {} content is not Base64: {error}", binary.what))
            .hint("have the server encode the bytes as Base64")
    })
}

/// The first piece goes to the path that was named. Every other name is ours, so it never replaces a file.
fn save(
    output: &Output,
    path: &Path,
    position: usize,
    extension: &str,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    let numbered = |number: usize| match names_folder(path) {
        true => path.join(format!("result-{number}.{extension}")),
        false => {
            path.with_file_name(format!("{}-{number}.{extension}", path.file_stem().unwrap_or_default().display()))
        }
    };
    let is_named = position == 0 && !names_folder(path);
    let free = (position + 1..).map(numbered).find(|candidate| candidate.symlink_metadata().is_err());
    let path = free.filter(|_| !is_named).unwrap_or_else(|| path.to_owned());
    let written = files::replace_with(&path, write)?;
    output.note(&format!("saved {} to {}", size(written as usize), path.display()));
    Ok(())
}
