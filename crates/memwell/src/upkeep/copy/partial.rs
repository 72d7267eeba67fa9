//! A file that gets its name only once it is whole.
//!
//! Until then it is a copy of the store that nobody knows of, and that no `forget` reaches. So it
//! has no name at all where the system allows that. Otherwise its writer holds a lock, and the next
//! one in that folder removes whatever is no longer locked.

use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use crate::types::random_bytes;

const PREFIX: &str = "memwell-";
const SUFFIX: &str = ".partial";
const LOCK: &str = "-lock";

/// A file on its way to `target`, which only its owner can read. Dropping it removes it.
#[doc(hidden)]
pub struct PartialFile {
    target: PathBuf,
    place: Place,
}

enum Place {
    #[cfg(target_os = "linux")]
    Unnamed(File),
    Named {
        path: PathBuf,
        _lock: File,
    },
}

impl PartialFile {
    /// Also returns the handle to write it through.
    pub fn create(target: &Path) -> io::Result<(Self, File)> {
        #[cfg(target_os = "linux")]
        if let Ok(file) = unnamed::create(folder_of(target)) {
            remove_abandoned(folder_of(target));
            let place = Place::Unnamed(file.try_clone()?);
            return Ok((Self { target: target.into(), place }, file));
        }
        let (partial, path) = Self::reserve(target)?;
        Ok((partial, create_private(&path)?))
    }

    /// For SQLite, which needs a path. Also returns the one to create the file at.
    pub(super) fn reserve(target: &Path) -> io::Result<(Self, PathBuf)> {
        let folder = folder_of(target);
        remove_abandoned(folder);
        let unique = hex::encode(random_bytes::<8>().map_err(io::Error::other)?);
        let path = folder.join(format!("{PREFIX}{unique}{SUFFIX}"));
        // In a file of its own, since on some systems it would be in the way of SQLite's locks.
        let lock = create_private(&with_ending(&path, LOCK))?;
        // Where there are no locks, nobody else gets this one either, and so nothing is removed.
        _ = lock.lock();
        let place = Place::Named { path: path.clone(), _lock: lock };
        Ok((Self { target: target.into(), place }, path))
    }

    /// Gives it its name, unless another file has that.
    pub fn finish(self) -> io::Result<()> {
        match &self.place {
            #[cfg(target_os = "linux")]
            Place::Unnamed(file) => unnamed::link(file, &self.target),
            Place::Named { path, .. } => match fs::hard_link(path, &self.target) {
                // Not every file system has links.
                Err(error) if error.kind() != ErrorKind::AlreadyExists && !self.target.exists() => {
                    fs::rename(path, &self.target)
                }
                linked => linked,
            },
        }
    }
}

impl Drop for PartialFile {
    fn drop(&mut self) {
        match &self.place {
            #[cfg(target_os = "linux")]
            Place::Unnamed(_) => {}
            Place::Named { path, .. } => remove(path),
        }
    }
}

/// What can't be removed, such as another user's, is no reason to stop.
fn remove_abandoned(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = entry.file_name();
        let Some(name) = name.to_str().and_then(|name| name.strip_suffix(LOCK)) else { continue };
        let is_ours = name.starts_with(PREFIX)
            && name.ends_with(SUFFIX)
            && entry.file_type().is_ok_and(|kind| kind.is_file());
        if is_ours
            && let Ok(lock) = OpenOptions::new().write(true).open(entry.path())
            && lock.try_lock().is_ok()
        {
            remove(&folder.join(name));
        }
    }
}

/// With SQLite's side files. The lock goes last, so that a removal that is cut short is taken up.
fn remove(path: &Path) {
    for ending in ["", "-wal", "-shm", "-journal", LOCK] {
        _ = fs::remove_file(with_ending(path, ending));
    }
}

fn with_ending(path: &Path, ending: &str) -> PathBuf {
    let mut path = path.as_os_str().to_owned();
    path.push(ending);
    path.into()
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."))
}

fn create_private(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create_new(true).open(path)
}

#[cfg(target_os = "linux")]
mod unnamed {
    use std::fs::File;
    use std::io;
    use std::os::fd::AsRawFd;
    use std::path::Path;

    use rustix::fs::{AtFlags, CWD, Mode, OFlags};

    /// Fails on a file system without `O_TMPFILE`, and without `/proc`, by which it gets its name.
    pub(super) fn create(folder: &Path) -> io::Result<File> {
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        let file = File::from(rustix::fs::open(folder, flags, Mode::RUSR | Mode::WUSR)?);
        std::fs::metadata(path_of(&file)).map(|_| file)
    }

    pub(super) fn link(file: &File, target: &Path) -> io::Result<()> {
        Ok(rustix::fs::linkat(CWD, path_of(file), CWD, target, AtFlags::SYMLINK_FOLLOW)?)
    }

    fn path_of(file: &File) -> String {
        format!("/proc/self/fd/{}", file.as_raw_fd())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_running_writers_file_is_left_alone_and_no_file_is_overwritten() {
        let folder = tempfile::tempdir().unwrap();
        let target = folder.path().join("copy");
        let (first, first_path) = PartialFile::reserve(&target).unwrap();
        fs::write(first_path, "first").unwrap();
        let (second, second_path) = PartialFile::reserve(&target).unwrap();
        fs::write(second_path, "second").unwrap();

        first.finish().unwrap();
        assert_eq!(second.finish().unwrap_err().kind(), ErrorKind::AlreadyExists);
        assert_eq!(fs::read_to_string(target).unwrap(), "first");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
