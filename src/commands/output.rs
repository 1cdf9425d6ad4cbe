//! Delivers a result: to stdout, or with `-o` to files.

use std::{
    fs::File,
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
};

use base64::{
    Engine, alphabet,
    engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig},
};
use clap::Args;

use crate::{
    diagnostic::{Code, Problem, Result},
    json::Json,
    render::{
        Paint,
        content::{self, Binary, Piece},
        json, screen,
    },
    text::size,
};

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

#[derive(Args, Clone, Default)]
pub struct Destination {
    /// Save the result's binary content, or else the result itself, to a file or folder; - is stdout
    #[arg(short, long, value_name = "PATH")]
    pub output: Option<PathBuf>,
}

impl Destination {
    /// Fails now if the result could not be saved later, when the tool has already run.
    pub fn check(&self) -> Result<()> {
        let Some(path) = self.output.as_deref().filter(|path| *path != "-") else { return Ok(()) };
        let folder = if names_folder(path) {
            path
        } else {
            path.parent().filter(|parent| *parent != "").unwrap_or(Path::new("."))
        };
        let tried = match path.metadata() {
            Ok(existing) if existing.is_file() => File::options().append(true).open(path),
            Ok(existing) if !existing.is_dir() => return Ok(()),
            _ => tempfile::tempfile_in(folder),
        };
        tried.map(drop).map_err(|error| Problem::file("write", path, error))
    }

    pub fn deliver(&self, result: Json<'_>) -> Result<()> {
        let mut pieces = content::pieces(result);
        // An error must not replace the file that a result was meant for.
        let path = self.output.as_deref().filter(|_| !result.flag("isError"));
        let binaries: Vec<&Binary> = pieces
            .iter()
            .filter_map(|piece| if let Piece::Binary(binary) = piece { Some(binary) } else { None })
            .collect();
        let is_json = screen::settings().is_json;
        match path {
            Some(path) if path == "-" && !binaries.is_empty() && !screen::out().is_terminal => {
                return binaries.iter().try_for_each(|binary| {
                    decode(binary).and_then(|bytes| screen::result(|out, _| out.write_all(&bytes)))
                });
            }
            Some(path) if path != "-" && binaries.is_empty() => {
                return save(path, 0, if is_json { "json" } else { "txt" }, |file| match &pieces[..] {
                    _ if is_json => json::write(file, Paint::PLAIN, result),
                    [Piece::Text(text)] => file.write_all(text.plain().as_bytes()),
                    _ => content::write(file, Paint::PLAIN, &pieces),
                });
            }
            Some(path) if path != "-" => {
                for (position, binary) in binaries.iter().enumerate() {
                    let bytes = decode(binary)?;
                    save(path, position, extension(&binary.media_type), |file| file.write_all(&bytes))?;
                }
            }
            _ if !binaries.is_empty() && !is_json && screen::out().is_terminal => {
                screen::note("-o PATH saves binary content")
            }
            _ => {}
        }
        if is_json {
            return screen::result(|out, paint| json::write(out, paint, result));
        }
        match content::unshown(result, &pieces) {
            Some(structured) if screen::out().is_terminal => {
                pieces.extend([Piece::Heading("structured".to_owned()), Piece::Data(structured)])
            }
            Some(_) => screen::note("the result also has structuredContent, which --json prints"),
            None => {}
        }
        screen::result(|out, paint| content::write(out, paint, &pieces))
    }
}

fn names_folder(path: &Path) -> bool {
    path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator)
}

fn extension(media_type: &str) -> &'static str {
    let known = mime_guess::get_mime_extensions_str(media_type)
        .filter(|_| media_type != "application/octet-stream")
        .unwrap_or_default();
    let usual = known.iter().find(|extension| media_type.ends_with(**extension) || **extension == "mp3");
    usual.or(known.first()).copied().unwrap_or("bin")
}

fn decode(binary: &Binary<'_>) -> Result<Vec<u8>> {
    let text = binary.base64.plain();
    // Encoders that wrap their lines are common.
    let decoded = BASE64.decode(&*text).or_else(|_| BASE64.decode(text.split_ascii_whitespace().collect::<String>()));
    decoded.map_err(|error| {
        Problem::new(Code::BadMessage, format!("the {} content is not Base64: {error}", binary.what))
            .hint("--json prints it as it came")
    })
}

/// The first piece goes to the path that was named. Every other name is ours, so it never replaces a file.
fn save(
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
    let written = File::create(&path).and_then(|file| {
        let mut file = BufWriter::new(file);
        write(&mut file)?;
        file.into_inner()?.metadata()
    });
    let written = written.map_err(|error| Problem::file("write", &path, error))?;
    screen::note(&format!("saved {} to {}", size(written.len() as usize), path.display()));
    Ok(())
}
