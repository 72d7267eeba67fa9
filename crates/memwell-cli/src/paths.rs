//! What several commands ask of files.

use std::path::Path;

use memwell::TimeInput;
use sha2::{Digest, Sha256};

/// Never later than now, or the file's facts would lie in the future.
pub(crate) fn modified_at(file: &std::fs::Metadata) -> Option<TimeInput> {
    let at = jiff::Timestamp::try_from(file.modified().ok()?).ok()?.min(jiff::Timestamp::now());
    at.display_with_offset(jiff::tz::TimeZone::system().to_offset(at)).to_string().parse().ok()
}

pub(crate) fn slashed(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// A file's name for something that may be long or secret, such as a path or a URL.
pub(crate) fn name_by_digest(bytes: &[u8]) -> String {
    hex::encode(&Sha256::digest(bytes)[..12])
}

/// A walk through a folder passes over it.
pub(crate) fn is_hidden(name: &str) -> bool {
    name.starts_with('.') || name == "node_modules"
}
