//! Work on files that the mirror shares with the command line.

use std::fs::Metadata;
use std::io::{self, Read, Write};
use std::path::Path;

use memwell::{Error, ErrorKind, Limits, TimeInput};
use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

/// By these, the next sync knows the temporary files of a process that was killed.
pub(crate) const TEMPORARY_PREFIX: &str = ".memwell-sync-";
pub(crate) const TEMPORARY_SUFFIX: &str = ".tmp";

/// Who may read a staged file.
pub enum Permissions<'a> {
    /// Only this user.
    Private,
    /// It has the mode of this file.
    ModeOf(&'a Metadata),
    /// It has the owner and the group too, since the same mode under others would let others in.
    ModeAndOwnerOf(&'a Metadata),
}

/// Writes `bytes` to a temporary file beside `path`. Its `persist` then replaces a file atomically.
pub fn stage(path: &Path, bytes: &[u8], permissions: Permissions) -> io::Result<NamedTempFile> {
    let mut staged = tempfile::Builder::new()
        .prefix(TEMPORARY_PREFIX)
        .suffix(TEMPORARY_SUFFIX)
        .tempfile_in(path.with_file_name(""))?;
    staged.write_all(bytes)?;
    let file = staged.as_file();
    #[cfg(unix)]
    if let Permissions::ModeAndOwnerOf(old) = permissions {
        use std::os::unix::fs::{MetadataExt, fchown};
        let own = file.metadata()?;
        if (own.uid(), own.gid()) != (old.uid(), old.gid()) {
            fchown(file, Some(old.uid()), Some(old.gid()))?;
        }
    }
    if let Permissions::ModeOf(old) | Permissions::ModeAndOwnerOf(old) = permissions {
        file.set_permissions(old.permissions())?;
    }
    file.sync_all()?;
    Ok(staged)
}

/// Reads to the end, and fails past the limit on a document's size.
pub fn whole_document(reader: impl Read, limits: &Limits) -> memwell::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let limit = limits.document_bytes;
    (reader.take((limit as u64).saturating_add(1)).read_to_end(&mut bytes))
        .map_err(|error| failure(error, "check that it is a file that can be read"))?;
    if bytes.len() > limit {
        let cause = format!("it is over the limit of {limit} bytes");
        return Err(failure(cause, "split it, or raise limits.document_bytes in the config file"));
    }
    Ok(bytes)
}

/// When the file was last written. Never later than now, or its facts would lie in the future.
pub fn modified_at(file: &Metadata) -> Option<TimeInput> {
    let at = jiff::Timestamp::try_from(file.modified().ok()?).ok()?.min(jiff::Timestamp::now());
    at.display_with_offset(jiff::tz::TimeZone::system().to_offset(at)).to_string().parse().ok()
}

/// The path with `/` between its parts, on every system.
pub fn slashed(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// A file's name for something that may be long or secret, such as a path or a URL.
pub fn name_by_digest(bytes: &[u8]) -> String {
    hex::encode(&Sha256::digest(bytes)[..12])
}

/// Whether a walk through a folder passes over the entry of this name.
pub fn is_hidden(name: &str) -> bool {
    name.starts_with('.') || name == "node_modules"
}

pub(crate) fn failure(cause: impl std::fmt::Display, hint: impl Into<String>) -> Error {
    Error::new(ErrorKind::Invalid, cause).with_hint(hint)
}
