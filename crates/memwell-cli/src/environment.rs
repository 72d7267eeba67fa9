//! The process's environment variables.

use std::env::{self, VarError};

use crate::failure::{Failure, Result};

/// Reads an environment variable. An empty one counts as unset.
pub(crate) fn variable(name: &str) -> Result<Option<String>> {
    match env::var(name) {
        Ok(value) => Ok(Some(value).filter(|value| !value.is_empty())),
        Err(VarError::NotPresent) => Ok(None),
        Err(VarError::NotUnicode(_)) => {
            Err(Failure::new(format!("{name} is not valid UTF-8"), "correct or unset it"))
        }
    }
}
