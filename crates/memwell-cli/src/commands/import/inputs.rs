//! From the paths that were named to the streams that are read.

use std::fs::File;
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};

use memwell::TimeInput;
use memwell_formats::archives::{self, Member};
use memwell_formats::claude_code::projects;
use memwell_formats::decoding::Encoding;
use memwell_formats::documents::{Detected, detect};
use memwell_formats::folders::{self, Purpose};
use memwell_sync::files::{is_hidden, modified_at, slashed};
use walkdir::{DirEntry, WalkDir};

use crate::failure::{Failure, Result};

const START_BYTES: u64 = 8 << 10;

/// A file, a zip's member, or standard input.
#[derive(Clone)]
pub(super) struct Origin {
    /// For messages to the user.
    pub(super) place: String,
    /// Its name, or its path from the folder that was named.
    pub(super) name: String,
    /// What tells a document from others of its name.
    pub(super) location: Option<String>,
    pub(super) purpose: Purpose,
    /// Nobody named it, so it is passed over unless it is clearly ours to read.
    pub(super) is_in_folder: bool,
    pub(super) bytes: Option<u64>,
    pub(super) modified: Option<TimeInput>,
}

/// A stream whose start has been looked at.
pub(super) struct Stream<'a> {
    pub(super) start: Vec<u8>,
    rest: Box<dyn Read + 'a>,
}

/// Lists all the inputs first, so that a mistyped path doesn't leave half of the work done.
pub(super) fn find(paths: &[PathBuf]) -> Result<Vec<(PathBuf, Origin)>> {
    let mut found = Vec::new();
    for path in paths {
        if path == "-" {
            found.push((path.clone(), Origin::nameless("standard input", "stdin")));
        } else if path.metadata().map_err(|error| unreadable(path, error))?.is_dir() {
            found.extend(files_in(path)?);
        } else {
            let mut origin = Origin::of_file(path, name_of(path));
            origin.purpose = folders::purpose_of_one(&slashed(Path::new(
                origin.location.as_ref().unwrap_or(&origin.name),
            )));
            found.push((path.clone(), origin));
        }
    }
    Ok(found)
}

fn files_in(path: &Path) -> Result<Vec<(PathBuf, Origin)>> {
    let folder = name_of(&path.canonicalize().map_err(|error| unreadable(path, error))?);
    let is_visible =
        |entry: &DirEntry| entry.depth() == 0 || !is_hidden(&entry.file_name().to_string_lossy());
    let mut files = Vec::new();
    for entry in WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(is_visible) {
        let entry = entry.map_err(|error| unreadable(path, error))?;
        if !entry.file_type().is_dir() && entry.path().is_file() {
            let within = entry.path().strip_prefix(path).unwrap_or(entry.path());
            let origin = Origin::of_file(entry.path(), slashed(&Path::new(&folder).join(within)));
            files.push((entry.into_path(), origin));
        }
    }
    Ok(with_purposes(files))
}

/// The members of a zip, as the files of a folder.
pub(super) fn members_of(zip: &Origin, members: &[Member]) -> Vec<(Member, Origin)> {
    // The folder that was packed may itself be hidden.
    let is_visible = |member: &&Member| {
        let mut parts = member.name.split('/');
        parts.next() != Some("__MACOSX") && !parts.any(is_hidden)
    };
    let origin_of = |member: &Member| Origin {
        place: format!("{}/{}", zip.place, member.name),
        name: member.name.clone(),
        location: Some(format!("{}/{}", zip.location.as_ref().unwrap_or(&zip.name), member.name)),
        bytes: Some(member.bytes),
        modified: member.modified.or(zip.modified),
        ..zip.clone()
    };
    let visible = members.iter().filter(is_visible);
    let mut files = with_purposes(visible.map(|it| (it.clone(), origin_of(it))).collect());
    if let [(_, only)] = &mut files[..] {
        only.is_in_folder = zip.is_in_folder;
    }
    // Claude Code's notes go where the transcripts beside them have gone.
    let is_a_note = |it: &Origin| it.name.split('/').any(|part| part == projects::NOTES);
    files.sort_by_key(|(_, origin)| is_a_note(origin));
    files
}

fn with_purposes<T>(mut files: Vec<(T, Origin)>) -> Vec<(T, Origin)> {
    let purposes =
        folders::purposes(&files.iter().map(|(_, origin)| &*origin.name).collect::<Vec<_>>());
    for ((_, origin), purpose) in files.iter_mut().zip(purposes) {
        origin.purpose = purpose_in_a_project(origin).unwrap_or(purpose);
        origin.is_in_folder = true;
    }
    files
}

/// Beside its transcripts and notes, a project of Claude Code's holds tools' results and indexes.
fn purpose_in_a_project(origin: &Origin) -> Option<Purpose> {
    let file = origin.path()?;
    let within = file.strip_prefix(projects::folder_of(file)?).ok()?;
    let is_read = within.starts_with(projects::NOTES) || origin.has_extension(&["jsonl", "gz"]);
    Some(if is_read { folders::purpose_of_one(&origin.name) } else { Purpose::Skip })
}

impl Origin {
    pub(super) fn nameless(place: &str, name: &str) -> Self {
        Self {
            place: place.into(),
            name: name.into(),
            location: None,
            purpose: Purpose::IfKnown,
            is_in_folder: false,
            bytes: None,
            modified: None,
        }
    }

    fn of_file(path: &Path, name: String) -> Self {
        let metadata = path.metadata().ok().filter(|metadata| metadata.is_file());
        let whole = metadata.as_ref().and_then(|_| path.canonicalize().ok());
        Self {
            location: whole.map(|path| path.display().to_string()),
            bytes: metadata.as_ref().map(|metadata| metadata.len()),
            modified: metadata.as_ref().and_then(modified_at),
            ..Self::nameless(&path.display().to_string(), &name)
        }
    }

    /// For a zip's member, the zip's path with the member's after it.
    pub(super) fn path(&self) -> Option<&Path> {
        self.location.as_deref().map(Path::new)
    }

    pub(super) fn file_name(&self) -> &str {
        self.name.rsplit('/').next().unwrap_or(&self.name)
    }

    pub(super) fn has_extension(&self, extensions: &[&str]) -> bool {
        Path::new(&self.name)
            .extension()
            .is_some_and(|end| extensions.iter().any(|it| end.eq_ignore_ascii_case(it)))
    }

    /// On standard input, the extension of `source` tells the format.
    pub(super) fn format(
        &self,
        start: &[u8],
        source: Option<&str>,
        encoding: Option<&'static Encoding>,
    ) -> Detected {
        let tells = |name: &&Path| {
            name.extension().is_some() && detect(Some(name), b"text", None) != Detected::Unknown
        };
        let name = if self.name == "stdin" && self.location.is_none() {
            source.map(Path::new).filter(tells)
        } else {
            Some(Path::new(&self.name))
        };
        detect(name, start, encoding)
    }
}

pub(super) fn open(path: &Path) -> Result<Option<File>> {
    (path != "-").then(|| File::open(path).map_err(|error| unreadable(path, error))).transpose()
}

impl<'a> Stream<'a> {
    pub(super) fn new(mut reader: impl Read + 'a) -> Result<Self> {
        let mut start = Vec::new();
        (reader.by_ref().take(START_BYTES).read_to_end(&mut start)).map_err(|error| {
            Failure::new(format!("can't read it: {error}"), "download or copy it again")
        })?;
        Ok(Self { start, rest: Box::new(reader) })
    }

    /// A packed file goes by the name of what it holds.
    pub(super) fn unpacked(self, origin: &mut Origin, ratio: u64) -> Result<Self> {
        if !archives::is_gzip(&self.start) {
            return Ok(self);
        }
        if origin.has_extension(&["gz"]) {
            origin.name.truncate(origin.name.len() - ".gz".len());
            if origin.purpose == Purpose::IfKnown {
                origin.purpose = folders::purpose_of_one(&origin.name);
            }
        }
        Self::new(archives::gunzip(self.reader(), ratio))
    }

    pub(super) fn reader(self) -> impl Read + 'a {
        Cursor::new(self.start).chain(self.rest)
    }
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into()
}

fn unreadable(path: &Path, cause: impl std::fmt::Display) -> Failure {
    let message = format!("can't read {}: {cause}", path.display());
    Failure::new(message, "name a file or a folder, or - for standard input")
}
