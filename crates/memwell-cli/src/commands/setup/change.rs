//! What is to become of one file, and the record that lets it be undone.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::entry::{ConfigEntry, SERVER_NAME};
use super::files::{self, Staged};
use super::launch::Launch;
use super::part::Part;
use crate::failure::{Failure, Result};

/// Kept beside the file from setup until undo, so that backups can be deleted freely.
#[derive(Serialize, Deserialize)]
struct UndoRecord {
    /// The file without setup's work; `None` if there would be no file.
    original: Option<String>,
    written: String,
    binary: String,
    /// How many of the folders above the file setup made.
    new_folders: usize,
}

pub(super) struct Change {
    pub(super) path: PathBuf,
    pub(super) before: Option<String>,
    pub(super) after: Option<String>,
    /// Memwell's entries, before and after.
    pub(super) entries: [Vec<ConfigEntry>; 2],
    /// Known once the change is applied.
    pub(super) backup: Option<PathBuf>,
    purpose: Purpose,
}

enum Purpose {
    Install(UndoRecord),
    Undo(Option<UndoRecord>),
    /// A plug-in's file needs neither a record nor a backup.
    Own,
}

impl Change {
    pub(super) fn install(path: PathBuf, part: Part, launch: &Launch) -> Result<Self> {
        if let Part::Whole(text) = part {
            return Self::own(path, Some(text.into()));
        }
        let before = files::read(&path)?;
        let earlier = UndoRecord::read(&path)?;
        let mut binaries = vec![launch.binary.as_str()];
        binaries.extend(earlier.as_ref().map(|record| record.binary.as_str()));
        let within = |failure: Failure| failure.within(path.display());

        let text = before.as_deref().unwrap_or_default();
        let written = part.install(text, launch, &binaries).map_err(within)?;
        let after = Some(written.clone());
        let entries = entries(part, [&before, &after], &binaries).map_err(within)?;
        // A second setup is undone together with the first.
        let (original, new_folders) = match &earlier {
            Some(record) => (record.undone(part, &before).map_err(within)?, record.new_folders),
            None => (before.clone(), path.ancestors().skip(1).take_while(|f| !f.exists()).count()),
        };
        let record = UndoRecord { original, written, binary: launch.binary.clone(), new_folders };
        Ok(Self { path, before, after, entries, backup: None, purpose: Purpose::Install(record) })
    }

    pub(super) fn undo(path: PathBuf, part: Part) -> Result<Self> {
        if let Part::Whole(_) = part {
            return Self::own(path, None);
        }
        let before = files::read(&path)?;
        let record = UndoRecord::read(&path)?;
        let binaries: Vec<_> = record.iter().map(|record| record.binary.as_str()).collect();
        let within = |failure: Failure| failure.within(path.display());
        let after = match &record {
            Some(record) => record.undone(part, &before).map_err(within)?,
            None => before.clone(),
        };
        let entries = entries(part, [&before, &after], &binaries).map_err(within)?;
        Ok(Self { path, before, after, entries, backup: None, purpose: Purpose::Undo(record) })
    }

    fn own(path: PathBuf, after: Option<String>) -> Result<Self> {
        let before = files::read(&path)?;
        let entries = Default::default();
        Ok(Self { path, before, after, entries, backup: None, purpose: Purpose::Own })
    }

    pub(super) fn is_own(&self) -> bool {
        matches!(self.purpose, Purpose::Own)
    }

    pub(super) fn is_needed(&self) -> bool {
        self.before != self.after
    }

    /// Taking back exactly what setup wrote loses nothing.
    fn text_to_back_up(&self) -> Option<&str> {
        self.before.as_deref().filter(|&text| match &self.purpose {
            Purpose::Undo(Some(record)) => record.written != text,
            Purpose::Own => false,
            _ => true,
        })
    }

    /// Does all that is likely to fail, and leaves the file itself as it is.
    fn stage(&self) -> Result<Vec<Staged>> {
        let mut staged = Vec::new();
        let Some(after) = self.after.as_ref().filter(|_| self.is_needed()) else {
            return Ok(staged);
        };
        // The record goes first, since one without its change is harmless.
        if let Purpose::Install(record) = &self.purpose {
            staged.push(record.stage(&self.path)?);
        }
        staged.push(Staged::new(&self.path, after)?);
        Ok(staged)
    }

    /// Hosts rewrite their files while they run.
    fn check_untouched(&self) -> Result {
        if self.is_needed() && files::read(&self.path)? != self.before {
            let failure =
                Failure::new("it changed meanwhile", "close the host, and run this again");
            return Err(failure.within(self.path.display()));
        }
        Ok(())
    }

    fn commit(&self, staged: Vec<Staged>) -> Result {
        staged.into_iter().try_for_each(Staged::commit)?;
        if self.is_needed() && self.after.is_none() {
            files::remove(&self.path)?;
        }
        if self.is_own() && self.is_needed() && self.after.is_none() {
            files::remove_bytecode_beside(&self.path)?;
            let depth =
                self.path.ancestors().skip(1).take_while(|it| it.ends_with(SERVER_NAME)).count();
            files::remove_empty_folders(&self.path, depth)?;
        }
        if let Purpose::Undo(Some(record)) = &self.purpose {
            files::remove(&UndoRecord::path(&self.path))?;
            files::remove_empty_folders(&self.path, record.new_folders)?;
        }
        Ok(())
    }
}

pub(super) fn apply(changes: &mut [Change]) -> Result {
    let staged = changes.iter().map(Change::stage).collect::<Result<Vec<_>>>()?;
    for change in changes.iter_mut().filter(|change| change.is_needed()) {
        let text = change.text_to_back_up();
        change.backup = text.map(|text| files::back_up(&change.path, text)).transpose()?;
    }
    changes.iter().try_for_each(Change::check_untouched)?;
    changes.iter().zip(staged).try_for_each(|(change, staged)| change.commit(staged))
}

fn entries(
    part: Part,
    texts: [&Option<String>; 2],
    binaries: &[&str],
) -> Result<[Vec<ConfigEntry>; 2]> {
    let [before, after] = texts.map(|t| part.entries(t.as_deref().unwrap_or_default(), binaries));
    Ok([before?, after?])
}

impl UndoRecord {
    fn path(file: &Path) -> PathBuf {
        file.with_added_extension("memwell-undo")
    }

    fn read(file: &Path) -> Result<Option<Self>> {
        let path = Self::path(file);
        let damaged = |_| {
            Failure::new("setup's record is damaged", "delete it, and take Memwell out by hand")
                .within(path.display())
        };
        files::read(&path)?.map(|text| serde_json::from_str(&text).map_err(damaged)).transpose()
    }

    fn stage(&self, file: &Path) -> Result<Staged> {
        let path = Self::path(file);
        let text = serde_json::to_string(self).map_err(|e| files::unusable(&path)(e.into()))?;
        Staged::new(&path, &text)
    }

    /// The file as it is `now`, without setup's work.
    fn undone(&self, part: Part, now: &Option<String>) -> Result<Option<String>> {
        let Some(now) = now else { return Ok(None) };
        if *now == self.written {
            return Ok(self.original.clone());
        }
        let original = self.original.as_deref();
        let rest = part.revert(now, original.unwrap_or_default(), &[&self.binary])?;
        let is_bare = rest.chars().all(|c| c.is_whitespace() || c == '{' || c == '}');
        Ok(Some(rest).filter(|_| original.is_some() || !is_bare))
    }
}
