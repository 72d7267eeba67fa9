//! What `import` and `sync` both ask of files.

use std::path::Path;

use memwell::TimeInput;

/// Never later than now, or the file's facts would lie in the future.
pub(crate) fn modified_at(file: &std::fs::Metadata) -> Option<TimeInput> {
    let at = jiff::Timestamp::try_from(file.modified().ok()?).ok()?.min(jiff::Timestamp::now());
    at.display_with_offset(jiff::tz::TimeZone::system().to_offset(at)).to_string().parse().ok()
}

pub(crate) fn slashed(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// A walk through a folder passes over it.
pub(crate) fn is_hidden(name: &str) -> bool {
    name.starts_with('.') || name == "node_modules"
}
