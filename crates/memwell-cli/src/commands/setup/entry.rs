//! Memwell's entry in a host's file, and the refusals of a file that can't take it.

use serde_json::Value;

use crate::failure::Failure;

pub(super) const SERVER_NAME: &str = "memwell";
/// The keys of the server's entry that setup writes. Any others are the user's.
pub(super) const SERVER_KEYS: [&str; 2] = ["command", "args"];

/// The values that setup looks after at one place in a file.
pub(super) struct ConfigEntry {
    pub(super) place: String,
    pub(super) values: Vec<(&'static str, Value)>,
}

/// The cause must not quote the file, which holds secrets.
pub(super) fn malformed(cause: String) -> Failure {
    Failure::new(cause, "correct the file, and run this again; no file was changed")
}

pub(super) fn name_taken(place: &str) -> Failure {
    Failure::new(
        format!("`{place}` is a remote server"),
        "rename or remove that entry, and run this again; no file was changed",
    )
}
