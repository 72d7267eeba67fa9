//! Files that other programs write at the same time.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use memwell::{Limits, Result, TimeInput};
use memwell_formats::decoding::{FileText, read_text};
use walkdir::WalkDir;

use crate::files::{self, Permissions, failure, is_hidden, modified_at, slashed};

const LOCK_PATIENCE: Duration = Duration::from_secs(30);
const BOM: &[u8] = "\u{FEFF}".as_bytes();
/// An agent's home may hold whole repositories beside these.
pub(crate) const MIRRORED: [&str; 7] =
    ["MEMORY.md", "USER.md", "memory", "memories", "users", "skills", "blocks"];

/// A file as it was read. A missing one has no bytes.
pub(crate) struct TextFile {
    path: PathBuf,
    bytes: Option<Vec<u8>>,
    /// The decoded text, with LF for every line ending.
    pub(crate) text: String,
    pub(crate) modified: Option<TimeInput>,
    /// What was guessed or replaced in reading it.
    pub(crate) warnings: Vec<String>,
    is_doubtful: bool,
}

impl TextFile {
    pub(crate) fn read(path: PathBuf, limits: &Limits) -> Result<Self> {
        let file = match File::open(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            file => Some(file.map_err(|error| file_error(&path, error))?),
        };
        let modified = file.as_ref().and_then(|file| modified_at(&file.metadata().ok()?));
        let read = || -> Result<_> {
            let bytes = file.map(|file| files::whole_document(file, limits)).transpose()?;
            Ok((read_text(bytes.as_deref().unwrap_or_default(), None)?, bytes))
        };
        let (FileText { text, warnings, is_doubtful }, bytes) =
            read().map_err(|error| error.with_context(path.display()))?;
        Ok(Self { path, bytes, text, modified, warnings, is_doubtful })
    }

    /// Writes UTF-8, with the file's byte order mark and line endings. A log is appended to where it
    /// can be, so that a program which has it open loses nothing.
    pub(crate) fn write(&self, text: &str, is_log: bool) -> Result<()> {
        let old = self.bytes.as_deref().unwrap_or_default();
        if self.is_doubtful {
            return Err(failure(
                "it has bytes that might be lost in writing it",
                "save it as UTF-8",
            )
            .with_context(self.path.display()));
        }
        let has_crlf = old.windows(2).any(|bytes| bytes == b"\r\n")
            || old.windows(3).any(|in_utf16| in_utf16 == b"\r\0\n");
        let text = if has_crlf { text.replace('\n', "\r\n") } else { text.into() };
        let new = [if old.starts_with(BOM) { BOM } else { b"" }, text.as_bytes()].concat();
        match new.strip_prefix(old).filter(|_| is_log && !old.is_empty()) {
            Some(more) => {
                self.expect_unchanged()?;
                let append = |mut file: File| file.write_all(more).and_then(|()| file.sync_all());
                File::options()
                    .append(true)
                    .open(&self.path)
                    .and_then(append)
                    .map_err(|error| file_error(&self.path, error))
            }
            None => replace_if(&self.path, &new, || self.expect_unchanged()),
        }
    }

    pub(crate) fn remove(&self) -> Result<()> {
        self.expect_unchanged()?;
        fs::remove_file(&self.path).map_err(|error| file_error(&self.path, error))
    }

    fn expect_unchanged(&self) -> Result<()> {
        match fs::read(&self.path).ok() == self.bytes {
            true => Ok(()),
            false => Err(failure("it has changed meanwhile, and was left as it is", "sync again")
                .with_context(self.path.display())),
        }
    }
}

pub(crate) fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    replace_if(path, bytes, || Ok(()))
}

/// Replaces the file atomically, unless `last_look` fails just before. A new file is private to its owner, as the store is.
fn replace_if(path: &Path, bytes: &[u8], last_look: impl FnOnce() -> Result<()>) -> Result<()> {
    let target = path.canonicalize().unwrap_or(path.into());
    let prepare = || {
        target.parent().map_or(Ok(()), fs::create_dir_all)?;
        let old = target.metadata().ok();
        files::stage(&target, bytes, old.as_ref().map_or(Permissions::Private, Permissions::ModeOf))
    };
    let file = prepare().map_err(|error| file_error(path, error))?;
    last_look()?;
    file.persist(&target).map(drop).map_err(|refusal| file_error(path, refusal.error))
}

/// The same kind of lock as Hermes takes. It ends when the file is closed.
pub(crate) fn lock(path: &Path) -> Result<File> {
    let open = || {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        File::options().read(true).write(true).create(true).truncate(false).open(path)
    };
    let file = open().map_err(|error| file_error(path, error))?;
    let start = Instant::now();
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(fs::TryLockError::Error(error)) => return Err(file_error(path, error)),
            Err(_) if start.elapsed() < LOCK_PATIENCE => {
                std::thread::sleep(Duration::from_millis(50))
            }
            Err(_) => {
                return Err(failure(
                    "another program keeps it locked",
                    "try again when that has finished",
                )
                .with_context(path.display()));
            }
        }
    }
}

/// The path, size and time of each Markdown file that could be mirrored.
pub(crate) type FileListing = Vec<(String, u64, Option<SystemTime>)>;

pub(crate) fn list_files(folder: &Path) -> Result<FileListing> {
    let is_wanted = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() > 1 && !is_hidden(&name) || entry.depth() == 1 && MIRRORED.contains(&&*name)
    };
    let mut files = Vec::new();
    for entry in
        WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter().filter_entry(is_wanted)
    {
        let path = entry.map_err(|error| file_error(folder, error))?.into_path();
        let name = slashed(path.strip_prefix(folder).unwrap_or(&path));
        let file = path.metadata().ok().filter(|file| file.is_file() && name.ends_with(".md"));
        files.extend(file.map(|file| (name, file.len(), file.modified().ok())));
    }
    Ok(files)
}

pub(crate) fn file_error(path: &Path, cause: impl std::fmt::Display) -> memwell::Error {
    failure(cause, "check that you may read and write it, and that the disk has room")
        .with_context(path.display())
}
