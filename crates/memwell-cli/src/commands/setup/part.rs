//! Memwell's part of a host's file, as operations on text.

use super::entry::ConfigEntry;
use super::launch::Launch;
use super::{codex, hermes, hooks, server, values};
use crate::failure::Result;

const BOM: char = '\u{FEFF}';

#[derive(Clone, Copy)]
pub(super) enum Part {
    Server,
    Hooks,
    CodexServer,
    Values(values::Places),
    HermesProvider,
    /// A plug-in's file, which is Memwell's alone and has this text.
    Whole(&'static str),
}

/// `binaries` are paths known to be Memwell's, whatever their names.
impl Part {
    pub(super) fn install(self, text: &str, launch: &Launch, binaries: &[&str]) -> Result<String> {
        keeping_bom(text, |text| match self {
            Self::Server => server::install(text, launch),
            Self::Hooks => hooks::install(text, launch, binaries),
            Self::CodexServer => codex::install(text, launch),
            Self::Values(places) => values::install(places, text, launch),
            Self::HermesProvider => hermes::install(text),
            Self::Whole(own) => Ok(own.into()),
        })
    }

    /// Takes Memwell's entries back to what they were in `original`, and leaves the rest.
    pub(super) fn revert(self, text: &str, original: &str, binaries: &[&str]) -> Result<String> {
        let original = without_bom(original);
        keeping_bom(text, |text| match self {
            Self::Server => server::revert(text, original),
            Self::Hooks => hooks::revert(text, original, binaries),
            Self::CodexServer => codex::revert(text, original),
            Self::Values(places) => values::revert(places, text, original),
            Self::HermesProvider => hermes::revert(text, original),
            Self::Whole(_) => Ok(original.into()),
        })
    }

    pub(super) fn entries(self, text: &str, binaries: &[&str]) -> Result<Vec<ConfigEntry>> {
        let text = without_bom(text);
        match self {
            Self::Server => server::entries(text),
            Self::Hooks => hooks::entries(text, binaries),
            Self::CodexServer => codex::entries(text),
            Self::Values(places) => values::entries(places, text),
            Self::HermesProvider => hermes::entries(text),
            Self::Whole(_) => Ok(Vec::new()),
        }
    }
}

fn without_bom(text: &str) -> &str {
    text.strip_prefix(BOM).unwrap_or(text)
}

fn keeping_bom(text: &str, edit: impl FnOnce(&str) -> Result<String>) -> Result<String> {
    let edited = edit(without_bom(text))?;
    Ok(if text.starts_with(BOM) { format!("{BOM}{edited}") } else { edited })
}
