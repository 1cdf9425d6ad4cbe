//! Delivers a result: to stdout, or with `-o` to files.

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
};

use clap::Args;

use crate::{
    cli::{
        filter::Filter,
        output::Output,
        render::{
            Paint,
            content::{self, Binary, Piece},
            json,
        },
        session::Session,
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
    #[arg(short, long, value_name = "PATH", conflicts_with = "jq")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub filter: Filter,
}

/// How a result with no binary content is saved.
#[derive(Clone, Copy)]
enum Format {
    Json,
    Text,
}

impl Destination {
    /// Fails now if the result could not or must not be delivered later, when the tool has already run.
    pub async fn check(&self, session: &Session) -> Result<()> {
        self.filter.check(session).await?;
        match self.output.as_deref() {
            None => Ok(()),
            Some(path) if path == "-" => Ok(()),
            Some(path) if names_folder(path) => {
                files::check_folder(path).map_err(|error| Problem::file("write", path, error))
            }
            Some(path) => files::reserve(path),
        }
    }

    /// Saves a result that has been shown already. A name that ends in `.json` gets all of it, and `-` is stdout.
    pub fn save(output: &Output, path: &Path, result: Json<'_>) -> Result<()> {
        if path == "-" {
            print(output, result, content::pieces(result))
        } else if path.extension().is_some_and(|extension| extension == "json") {
            save_whole(output, path, result, Format::Json)
        } else {
            save_pieces(output, path, result, Format::Text)
        }
    }

    pub fn deliver(&self, output: &Output, result: Json<'_>) -> Result<()> {
        let pieces = content::pieces(result);
        let binaries = binaries(&pieces);
        let has_binary = !binaries.is_empty();
        let is_terminal = output.stdout_paint().is_terminal;
        // An error must not replace the file that a result was meant for.
        let path = if result.flag("isError") { None } else { self.output.as_deref() };
        match path {
            Some(path) if path != "-" => {
                save_or_print(output, path, result)?;
                // Beside binary content there may be text, which has not been saved.
                if !has_binary {
                    return Ok(());
                }
            }
            Some(_) if has_binary && !is_terminal => return print_binaries(output, &binaries),
            _ if has_binary && is_terminal && !output.is_json() => output.note("-o PATH saves binary content"),
            _ => {}
        }
        print(output, result, pieces)
    }
}

fn print<'a>(output: &Output, result: Json<'a>, mut pieces: Vec<Piece<'a>>) -> Result<()> {
    if output.is_json() {
        return output.result(|out, paint| json::write(out, paint, result));
    }
    if !output.is_muted()
        && let Some(structured) = content::unshown(result, &pieces)
    {
        if output.stdout_paint().is_terminal {
            pieces.extend([Piece::Heading("structured".to_owned()), Piece::Data(structured)]);
        } else {
            output.note("the result also has structuredContent, which --json prints");
        }
    }
    output.result(|out, paint| content::write(out, paint, &pieces))
}

fn print_binaries(output: &Output, binaries: &[&Binary<'_>]) -> Result<()> {
    for binary in binaries {
        let bytes = decode(binary)?;
        output.result(|out, _| out.write_all(&bytes))?;
    }
    Ok(())
}

/// A result that cannot be saved is printed, since the tool has run and this is the only copy of what it gave.
fn save_or_print(output: &Output, path: &Path, result: Json<'_>) -> Result<()> {
    let format = if output.is_json() { Format::Json } else { Format::Text };
    let Err(unsaved) = save_pieces(output, path, result, format) else { return Ok(()) };
    let printed = output.result(|out, paint| json::write(out, paint, result));
    if printed.is_err() || output.has_reader_left() {
        return Err(unsaved.with_evidence("result", "it could not be written to stdout either"));
    }
    Err(unsaved.with_evidence("result", "it is on stdout instead, as JSON"))
}

fn binaries<'a, 'b>(pieces: &'a [Piece<'b>]) -> Vec<&'a Binary<'b>> {
    let mut binaries = Vec::new();
    for piece in pieces {
        if let Piece::Binary(binary) = piece {
            binaries.push(binary);
        }
    }
    binaries
}

/// Saves each binary piece, or if there is none the result as it would be printed.
fn save_pieces(output: &Output, path: &Path, result: Json<'_>, format: Format) -> Result<()> {
    let pieces = content::pieces(result);
    let binaries = binaries(&pieces);
    if binaries.is_empty() {
        return save_whole(output, path, result, format);
    }
    for (position, binary) in binaries.into_iter().enumerate() {
        let bytes = decode(binary)?;
        let file = file_for(path, position, extension(&binary.media_type));
        save(output, &file, |file| file.write_all(&bytes))?;
    }
    Ok(())
}

fn save_whole(output: &Output, path: &Path, result: Json<'_>, format: Format) -> Result<()> {
    match format {
        Format::Json => save(output, &file_for(path, 0, "json"), |file| json::write(file, Paint::PLAIN, result)),
        Format::Text => save(output, &file_for(path, 0, "txt"), |file| match &content::pieces(result)[..] {
            [Piece::Text(text)] => file.write_all(text.plain().as_bytes()),
            pieces => content::write(file, Paint::PLAIN, pieces),
        }),
    }
}

fn save(output: &Output, path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let written = files::replace_with(path, write)?;
    output.note(&format!("saved {} to {}", size(written as usize), path.display()));
    Ok(())
}

/// The first piece goes to the file that was named. Every other name is ours, so it is one that is not in use.
fn file_for(path: &Path, position: usize, extension: &str) -> PathBuf {
    let is_folder = names_folder(path);
    if position == 0 && !is_folder {
        return path.to_owned();
    }
    let mut number = position + 1;
    loop {
        let candidate = if is_folder {
            path.join(format!("result-{number}.{extension}"))
        } else {
            path.with_file_name(format!("{}-{number}.{extension}", path.file_stem().unwrap_or_default().display()))
        };
        if candidate.symlink_metadata().is_err() {
            return candidate;
        }
        number += 1;
    }
}

fn names_folder(path: &Path) -> bool {
    path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator)
}

fn extension(media_type: &str) -> &'static str {
    match media_type {
        // mime2ext gives the first of this type's extensions, which is `mpga`.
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
