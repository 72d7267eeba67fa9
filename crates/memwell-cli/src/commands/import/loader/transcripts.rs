//! Claude Code's transcripts and notes go into the space that hooks use in their project, unless the
//! user names a space. The personal space is read in every project, so they never fall back to it.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use memwell::{NewMemory, SpaceName};
use memwell_api::Space;
use memwell_formats::claude_code::projects::{self, NOTES};
use memwell_formats::records::{ImportItem, LocatedItem};

use super::Loader;
use crate::commands::import::inputs::Origin;
use crate::failure::Result;
use crate::render::count;
use crate::repository::{self, forgotten};

/// What an import has learnt of the projects so far.
#[derive(Default)]
pub(super) struct Projects {
    /// By the folder that holds a project's transcripts. `None` for a folder that is no project's.
    by_folder: BTreeMap<PathBuf, Option<SpaceName>>,
    /// Those that something has gone into.
    pub(super) spaces: Vec<Space>,
    /// The sessions of the personal space, once they have been looked up.
    personal_sessions: Option<HashSet<String>>,
    moved_sessions: u64,
}

impl Loader<'_> {
    /// `folder` is the session's working folder, or empty.
    pub(super) fn space_for_session(&mut self, origin: &Origin, folder: &Path) -> Result<Space> {
        if self.app.has_space_flag {
            return Ok(self.space.clone());
        }
        if folder.as_os_str().is_empty() {
            let project = self.project_of(origin)?;
            return Ok(self.store.space(project.map_or_else(repository::unplaced_space, Ok)?));
        }
        let name = repository::space_of_former(folder)?;
        // The transcripts in a zip can't be looked at again when its notes come up.
        if let Some(project) = origin.path().and_then(Path::parent).filter(|it| !it.is_dir()) {
            self.projects.by_folder.entry(project.into()).or_insert(Some(name.clone()));
        }
        Ok(self.store.space(name))
    }

    /// For any file: its project's space if it has one, and otherwise the usual one.
    pub(super) fn space_for_file(&mut self, origin: &Origin) -> Result<Space> {
        let project = if self.app.has_space_flag { None } else { self.project_of(origin)? };
        Ok(project.map_or_else(|| self.space.clone(), |name| self.store.space(name)))
    }

    /// Under another name than its usual one, a project's folder is known by its transcripts.
    fn project_of(&mut self, origin: &Origin) -> Result<Option<SpaceName>> {
        let Some(file) = origin.path() else { return Ok(None) };
        let named = projects::folder_of(file);
        let above_the_notes = file.parent().filter(|it| it.ends_with(NOTES)).and_then(Path::parent);
        let Some(project) = named.or(above_the_notes) else {
            return projects::is_of_an_unknown_project(file)
                .then(repository::unplaced_space)
                .transpose();
        };
        if let Some(known) = self.projects.by_folder.get(project) {
            return Ok(known.clone());
        }
        let limits = self.app.limits();
        let is_a_project = named.is_some()
            || repository::projects::folder_in_transcripts(project, limits).is_some();
        let space = is_a_project
            .then(|| repository::projects::space_of_project(project, limits))
            .transpose()?;
        self.projects.by_folder.insert(project.into(), space.clone());
        Ok(space)
    }

    /// Stores entries in a project's space, without those that the personal space has forgotten.
    /// Sessions that the personal space still holds are moved first, so that each turn is stored once.
    pub(super) fn store_in_project(
        &mut self,
        origin: &Origin,
        project: &Space,
        items: impl Iterator<Item = LocatedItem>,
    ) -> Result {
        if self.projects.spaces.iter().all(|known| known.name() != project.name()) {
            self.projects.spaces.push(project.clone());
        }
        if !forgotten::is_in_use(&self.space)? {
            return self.store_in(origin, project, items);
        }
        let mut memories = Vec::new();
        let mut kept = Vec::new();
        for (place, mut item) in items {
            if let Ok(ImportItem::Document(document)) = &mut item {
                let passages = forgotten::drop_sections(&self.space, document)?;
                self.tally.get_mut().add_forgotten(passages);
            }
            match item {
                Ok(ImportItem::Memory(memory)) => {
                    memories.push((place, self.with_defaults(origin, *memory)))
                }
                other => kept.push((place, other)),
            }
        }
        let all: Vec<_> = memories.iter().map(|(_, memory)| memory).collect();
        let left_out = forgotten::among_memories(&self.space, &all)?;
        self.move_sessions(&all, project)?;
        self.tally.get_mut().add_forgotten(left_out.len() as u64);
        let memories = memories.into_iter().enumerate().filter(|(at, _)| !left_out.contains(at));
        kept.extend(
            memories.map(|(_, (place, memory))| (place, Ok(ImportItem::Memory(memory.into())))),
        );
        self.store_in(origin, project, kept.into_iter())
    }

    fn move_sessions(&mut self, turns: &[&NewMemory], project: &Space) -> Result {
        let (Space::Local(personal), false) = (&self.space, self.args.dry_run) else {
            return Ok(());
        };
        let sessions = match &mut self.projects.personal_sessions {
            Some(sessions) => sessions,
            unknown => unknown
                .insert(personal.sessions()?.sessions.into_iter().map(|it| it.session).collect()),
        };
        for session in turns.iter().filter_map(|turn| turn.session.as_ref()) {
            if sessions.remove(session) {
                let own = turns.iter().filter(|turn| turn.session.as_ref() == Some(session));
                let transcript = own.map(|&turn| turn.clone()).collect();
                personal.move_session(session, transcript, project.name())?;
                self.projects.moved_sessions += 1;
            }
        }
        Ok(())
    }

    pub(super) fn report_projects(&self) {
        let Projects { spaces, moved_sessions, .. } = &self.projects;
        if let Some(first) = spaces.first() {
            self.app.notices.note(&format!(
                "Claude Code's files go into the space of their project ({} in all); try `memwell --space {:?} list`",
                count(spaces.len() as u64, "space", "spaces"),
                first.name().as_str()
            ));
        }
        if *moved_sessions > 0 {
            self.app.notices.note(&format!(
                "moved {} there from the space `{}`; `memwell upgrade` moves those whose transcripts are gone",
                count(*moved_sessions, "session", "sessions"),
                self.space.name()
            ));
        }
    }
}
