//! The SHA-256 of models' files, without reading hundreds of megabytes at every start.

use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use sha2::{Digest, Sha256};

/// A smaller file is hashed in about the time that it takes to look its sum up.
const SMALLEST_REMEMBERED_BYTES: u64 = 1 << 20;
const SECONDS_PER_DAY: u64 = 24 * 60 * 60;

/// Sums that are kept in a folder. If that can't be written, they are worked out each time.
pub(crate) struct Checksums {
    pub(crate) folder: PathBuf,
}

impl Checksums {
    /// A sum is remembered until the file is written to. A failing disk leaves no sign of that, so
    /// it is also worked out anew each day.
    pub(crate) fn of(&self, path: &Path) -> io::Result<String> {
        let metadata = fs::metadata(path)?;
        if metadata.len() < SMALLEST_REMEMBERED_BYTES {
            return sha256_of(path);
        }
        let today =
            SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs() / SECONDS_PER_DAY;
        let stamp = format!("{today} {} ", state_of(&metadata));
        let record = record_name(path);
        if let Some(sum) = self.read(&record).as_ref().and_then(|line| line.strip_prefix(&stamp)) {
            return Ok(sum.into());
        }
        let sum = sha256_of(path)?;
        self.write(&record, &format!("{stamp}{sum}"));
        Ok(sum)
    }

    /// Makes the next call of `of` read the file.
    pub(crate) fn forget(&self, path: &Path) {
        _ = fs::remove_file(self.folder.join(record_name(path)));
    }

    /// `None` for a record that another process has yet to finish.
    pub(crate) fn read(&self, record: &str) -> Option<String> {
        fs::read_to_string(self.folder.join(record)).ok()?.strip_suffix('\n').map(String::from)
    }

    pub(crate) fn write(&self, record: &str, line: &str) {
        _ = fs::create_dir_all(&self.folder)
            .and_then(|()| fs::write(self.folder.join(record), format!("{line}\n")));
    }
}

fn record_name(path: &Path) -> String {
    format!("file-{}", hex::encode(&Sha256::digest(path.as_os_str().as_encoded_bytes())[..12]))
}

/// A program can set the time of the last write back, but not the time of the last change.
#[cfg(unix)]
fn state_of(file: &Metadata) -> String {
    use std::os::unix::fs::MetadataExt;
    format!("{} {} {}.{}", file.len(), file.ino(), file.ctime(), file.ctime_nsec())
}

#[cfg(not(unix))]
fn state_of(file: &Metadata) -> String {
    format!("{} {:?}", file.len(), file.modified().ok())
}

fn sha256_of(path: &Path) -> io::Result<String> {
    let mut file = File::open(path)?;
    let mut hasher = Sha256::new();
    let mut buffer = vec![0; 1 << 18];
    while let count @ 1.. = file.read(&mut buffer)? {
        hasher.update(&buffer[..count]);
    }
    Ok(hex::encode(hasher.finalize()))
}
