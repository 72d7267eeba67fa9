//! The folders that are mirrors on this machine, so that `forget` can reach them.

use std::fs;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::disk::{self, failure};
use super::state::State;
use crate::app::App;
use crate::failure::Result;
use crate::settings;

/// A file for each mirror, in a folder for each store. A URL may hold a password, so its name is a digest.
fn folder_of(app: &App) -> Result<PathBuf> {
    let location = app.settings.url.clone().map_or_else(|| app.location(), Ok)?;
    let location = fs::canonicalize(&location).unwrap_or(location.into());
    Ok(Path::new(&settings::default_db()?).with_file_name("mirrors").join(name_of(&location)))
}

fn name_of(path: &Path) -> String {
    hex::encode(&Sha256::digest(path.as_os_str().as_encoded_bytes())[..12])
}

pub(super) fn add(app: &App, mirror: &Path) -> Result {
    let record = folder_of(app)?.join(name_of(mirror));
    if record.exists() {
        Ok(())
    } else {
        disk::replace(&record, mirror.to_string_lossy().as_bytes())
    }
}

/// Those that are there now. A disk may come back, so the others stay on record.
pub(super) fn mirrors(app: &App) -> Result<Vec<PathBuf>> {
    let Some(folder) = folder_of(app).ok().filter(|folder| folder.exists()) else {
        return Ok(Vec::new());
    };
    let read = || {
        fs::read_dir(&folder)?
            .map(|record| fs::read_to_string(record?.path()).map(PathBuf::from))
            .collect::<std::io::Result<Vec<_>>>()
    };
    let mut mirrors = read().map_err(|error| failure(&folder, error))?;
    mirrors.retain(|mirror| State::path(mirror).exists());
    Ok(mirrors)
}
