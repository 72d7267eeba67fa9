use std::fmt::Display;
use std::path::{Path, PathBuf};

/// Why a model could not be fetched, loaded or run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages describe the fields")]
pub enum Error {
    #[error("can't use {path}: {cause}")]
    Model { path: PathBuf, cause: String },
    #[error("can't download {url}: {cause}")]
    Download { url: String, cause: String },
    #[error("{name} is not in {cache}, and downloads are switched off")]
    Offline { name: String, cache: PathBuf },
    #[error("the model's file {path} is damaged: its SHA-256 differs from {source_of_sum}")]
    Damaged { path: PathBuf, source_of_sum: String },
    #[error("the model failed: {0}")]
    Inference(String),
}

impl Error {
    pub(crate) fn model(path: &Path, cause: impl Display) -> Self {
        Self::Model { path: path.to_owned(), cause: cause.to_string() }
    }

    pub(crate) fn inference(cause: impl Display) -> Self {
        Self::Inference(cause.to_string())
    }
}
