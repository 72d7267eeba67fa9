//! The choice of an embedding model.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use super::error::quoted;
use super::{Error, Result};

/// What turns text into vectors.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Model {
    /// all-MiniLM-L6-v2.
    English,
    /// paraphrase-multilingual-MiniLM-L12-v2.
    Multilingual,
    /// A BERT model's `config.json`, `tokenizer.json` and `model.safetensors`.
    Folder(PathBuf),
    /// The model of this name at [`crate::Options::embeddings`], written `api:NAME`.
    Api(String),
    /// No vectors: recall goes by keyword.
    None,
}

impl Model {
    pub(crate) const API_PREFIX: &str = "api:";
    const ENGLISH_NAME: &str = "all-MiniLM-L6-v2";
    const MULTILINGUAL_NAME: &str = "paraphrase-multilingual-MiniLM-L12-v2";
}

impl FromStr for Model {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let bare = name.strip_prefix("sentence-transformers/").unwrap_or(name);
        let is = |other: &str| bare.eq_ignore_ascii_case(other);
        if is("none") {
            Ok(Self::None)
        } else if is("english") || is(Self::ENGLISH_NAME) {
            Ok(Self::English)
        } else if is("multilingual") || is(Self::MULTILINGUAL_NAME) {
            Ok(Self::Multilingual)
        } else if let Some(name) = name.strip_prefix(Self::API_PREFIX).filter(|n| !n.is_empty()) {
            Ok(Self::Api(name.into()))
        } else if let Some(folder) = std::fs::canonicalize(name).ok().filter(|path| path.is_dir()) {
            Ok(Self::Folder(folder))
        } else {
            let hint = "use all-MiniLM-L6-v2, multilingual, api:NAME, none, or a model's folder";
            Err(Error::invalid(format!("{} is neither a model nor a folder", quoted(name)))
                .with_hint(hint))
        }
    }
}

impl fmt::Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::English => f.write_str(Self::ENGLISH_NAME),
            Self::Multilingual => f.write_str(Self::MULTILINGUAL_NAME),
            Self::Folder(path) => path.display().fmt(f),
            Self::Api(name) => write!(f, "{}{name}", Self::API_PREFIX),
            Self::None => f.write_str("none"),
        }
    }
}
