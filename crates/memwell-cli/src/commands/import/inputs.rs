//! From the paths that were named to the files that are read.

use std::fs::File;
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};

use memwell::TimeInput;
use memwell_formats::documents::{Detected, detect};
use walkdir::{DirEntry, WalkDir};

use crate::failure::{Failure, Result};

const START_BYTES: u64 = 8 << 10;

/// A file to import.
pub(super) struct Found {
    pub(super) path: PathBuf,
    /// Its name, or its path from the folder that was named.
    name: String,
    /// Nobody named it, so it is passed over unless it is clearly ours to read.
    pub(super) is_in_folder: bool,
}

pub(super) struct Input {
    /// For messages to the user.
    pub(super) place: String,
    pub(super) source: String,
    /// What tells a document from others of its name.
    pub(super) location: Option<String>,
    pub(super) format: Detected,
    /// It is Memwell's own export, whatever `format` says.
    pub(super) is_export: bool,
    pub(super) bytes: Option<u64>,
    pub(super) modified: Option<TimeInput>,
    pub(super) reader: Box<dyn Read>,
}

/// Fails before anything is stored, so that a mistyped path doesn't leave half of the work done.
pub(super) fn find(paths: &[PathBuf]) -> Result<Vec<Found>> {
    let mut found = Vec::new();
    for path in paths {
        if path == "-" || !path.metadata().map_err(|error| unreadable(path, error))?.is_dir() {
            found.push(Found { path: path.clone(), name: name_of(path), is_in_folder: false });
            continue;
        }
        let folder = name_of(&path.canonicalize().map_err(|error| unreadable(path, error))?);
        let is_visible = |entry: &DirEntry| {
            let name = entry.file_name().to_string_lossy();
            entry.depth() == 0 || !name.starts_with('.') && name != "node_modules"
        };
        for entry in WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(is_visible) {
            let entry = entry.map_err(|error| unreadable(path, error))?;
            if !entry.file_type().is_dir() && entry.path().is_file() {
                let within = entry.path().strip_prefix(path).unwrap_or(entry.path());
                let name = Path::new(&folder).join(within).display().to_string();
                found.push(Found { path: entry.into_path(), name, is_in_folder: true });
            }
        }
    }
    Ok(found)
}

impl Found {
    /// On standard input, the extension of `source` tells text and Markdown from message lines.
    pub(super) fn open(&self, source: Option<&str>) -> Result<Input> {
        let path = &self.path;
        if path == "-" {
            let is_prose = |name: &&Path| {
                name.extension().is_some()
                    && matches!(detect(Some(name), b"text"), Detected::Document(_))
            };
            let name = source.map(Path::new).filter(is_prose);
            return Input::of("standard input", "stdin", name, Box::new(std::io::stdin()));
        }
        let file = File::open(path).map_err(|error| unreadable(path, error))?;
        let metadata = file.metadata().ok().filter(|metadata| metadata.is_file());
        let mut input =
            Input::of(&path.display().to_string(), &self.name, Some(path), Box::new(file))?;
        if matches!(input.format, Detected::MessageLines) {
            input.source = name_of(path);
            let is_lines = |end: &std::ffi::OsStr| {
                ["jsonl", "ndjson"].iter().any(|e| end.eq_ignore_ascii_case(e))
            };
            // An export brings its own trust, so it is read only when it is named.
            if self.is_in_folder && (input.is_export || !path.extension().is_some_and(is_lines)) {
                input.format = Detected::Unknown;
            }
        }
        let whole = metadata.as_ref().and_then(|_| path.canonicalize().ok());
        input.location = whole.map(|path| path.display().to_string());
        input.bytes = metadata.as_ref().map(|metadata| metadata.len());
        input.modified = metadata.and_then(|metadata| local(metadata.modified().ok()?));
        Ok(input)
    }
}

impl Input {
    pub(super) fn of(
        place: &str,
        source: &str,
        path: Option<&Path>,
        mut reader: Box<dyn Read>,
    ) -> Result<Self> {
        let mut start = Vec::new();
        (reader.by_ref().take(START_BYTES).read_to_end(&mut start))
            .map_err(|error| unreadable(Path::new(place), error))?;
        Ok(Self {
            place: place.into(),
            source: source.into(),
            location: None,
            format: detect(path, &start),
            is_export: memwell::Memwell::is_export(&start),
            bytes: None,
            modified: None,
            reader: Box::new(Cursor::new(start).chain(reader)),
        })
    }
}

/// Never later than now, or the file's facts would lie in the future.
fn local(time: std::time::SystemTime) -> Option<TimeInput> {
    let at = jiff::Timestamp::try_from(time).ok()?.min(jiff::Timestamp::now());
    at.display_with_offset(jiff::tz::TimeZone::system().to_offset(at)).to_string().parse().ok()
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into()
}

fn unreadable(path: &Path, cause: impl std::fmt::Display) -> Failure {
    let message = format!("can't read {}: {cause}", path.display());
    Failure::new(message, "name a file or a folder, or - for standard input")
}
