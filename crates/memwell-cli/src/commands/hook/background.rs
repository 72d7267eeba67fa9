//! The one process that works off a store's jobs for all its hooks.
//!
//! A hook leaves a note for each space that needs work, and starts the process unless one holds the
//! lock. The process looks for notes again after it has let go of the lock, so none is missed.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use memwell::{DreamRequest, SpaceName};
use memwell_api::ops;
use memwell_sync::files::{Permissions, name_by_digest, stage};

use crate::app::App;
use crate::failure::{Failure, Result};
use crate::settings;

/// The extensions of a note that waits, and of one whose work has begun.
const DUE: &str = "due";
const TAKEN: &str = "taken";

/// Has the spaces' jobs done, where the host doesn't wait for it.
pub(super) fn request(app: &App, spaces: [&SpaceName; 2]) -> Result {
    let queue = Queue::of(app)?;
    let request = || {
        spaces.iter().try_for_each(|space| queue.add(space))?;
        let is_free = queue.try_lock()?.is_some();
        if is_free { start() } else { Ok(()) }
    };
    request().map_err(failure)
}

/// This command again, with the same settings. Hooks may start several at once, so each waits until
/// its own has either got the lock or ended.
fn start() -> io::Result<()> {
    let mut command = Command::new(std::env::current_exe()?);
    command.args(std::env::args_os().skip(1)).arg("--work");
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let mut child = command.spawn()?;
    let has_the_lock = child.stdout.take().is_some_and(|mut out| out.read_exact(&mut [0]).is_ok());
    if has_the_lock { Ok(()) } else { child.wait().map(drop) }
}

/// Nobody reads this process's errors, but `stats` shows a job that has failed.
pub(super) fn run(app: &App) -> Result {
    let queue = Queue::of(app)?;
    let mut lock = queue.try_lock().map_err(failure)?;
    if lock.is_none() {
        return Ok(());
    }
    // The hook may have been killed meanwhile, and the work is due all the same.
    _ = writeln!(io::stdout());
    let store = app.open()?;
    let mut dream = DreamRequest::default();
    dream.only_if_due = true;
    while let Some(held) = lock {
        for note in queue.take_all().map_err(failure)? {
            if let Ok(name) = fs::read_to_string(&note).map_err(failure)?.parse() {
                let space = store.space(name);
                _ = space.call(ops::FinishJobs {}).and_then(|_| space.call(ops::RunDream(dream)));
            }
            fs::remove_file(note).map_err(failure)?;
        }
        drop(held);
        let is_done = queue.notes(DUE).map_err(failure)?.is_empty();
        lock = if is_done { None } else { queue.try_lock().map_err(failure)? };
    }
    Ok(())
}

struct Queue {
    folder: PathBuf,
}

impl Queue {
    /// Beside a store that is a file, and otherwise in the data folder.
    fn of(app: &App) -> Result<Self> {
        let location = app.location()?;
        let folder = match fs::canonicalize(&location) {
            Ok(file) => file.with_added_extension("hooks"),
            Err(_) => Path::new(&settings::default_db()?)
                .with_file_name("hooks")
                .join(name_by_digest(location.as_bytes())),
        };
        fs::create_dir_all(&folder).map_err(failure)?;
        Ok(Self { folder })
    }

    /// The note appears whole, so that it is never taken while it is empty.
    fn add(&self, space: &SpaceName) -> io::Result<()> {
        let name = space.as_str().as_bytes();
        let path = self.folder.join(name_by_digest(name)).with_extension(DUE);
        stage(&path, name, Permissions::Private)?.persist(&path)?;
        Ok(())
    }

    /// Takes the notes that are due, and those that a killed process had taken.
    fn take_all(&self) -> io::Result<Vec<PathBuf>> {
        for note in self.notes(DUE)? {
            fs::rename(&note, note.with_extension(TAKEN))?;
        }
        self.notes(TAKEN)
    }

    fn notes(&self, extension: &str) -> io::Result<Vec<PathBuf>> {
        let paths = fs::read_dir(&self.folder)?.map(|entry| Ok(entry?.path()));
        let mut paths = paths.collect::<io::Result<Vec<_>>>()?;
        paths.retain(|path| path.extension().is_some_and(|own| own == extension));
        Ok(paths)
    }

    /// The lock ends when the file is closed, or with the process.
    fn try_lock(&self) -> io::Result<Option<File>> {
        let file = File::options()
            .write(true)
            .create(true)
            .truncate(false)
            .open(self.folder.join("lock"))?;
        match file.try_lock() {
            Ok(()) => Ok(Some(file)),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }
}

fn failure(error: io::Error) -> Failure {
    Failure::new(format!("can't start the background work: {error}"), "run `memwell work`")
}
