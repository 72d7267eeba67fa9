//! Which space a transcript goes into, so that no turn is stored twice or comes back once forgotten.

use std::path::Path;

use memwell::{ErrorKind, Imported, SessionRequest};
use memwell_formats::records::{Entries, Entry};

use super::inputs::Origin;
use super::loader::Loader;
use crate::backend::Space;
use crate::failure::Result;
use crate::repository;

impl Loader<'_> {
    /// A session that hooks have captured goes on in its project's space.
    pub(super) fn route<'e>(
        &mut self,
        origin: &Origin,
        (session, folder): (&str, &Path),
        entries: Entries<'e>,
    ) -> Result<(Space, Entries<'e>)> {
        let project = self.store.space(repository::space_of(folder)?);
        let is_in_use = !self.app.has_space_flag
            && project.name() != self.space.name()
            && unless_out_of_reach(project.feed(&Default::default()))?
                .is_some_and(|feed| !feed.changes.is_empty());
        if !is_in_use {
            return Ok((self.space.clone(), entries));
        }
        let mut entries: Vec<_> = entries.collect();
        let known_in = |space: &Space| {
            let turns = entries.iter().filter_map(|(place, entry)| match entry {
                Ok(Entry::Memory(turn)) => Some((*place, self.ready(origin, *turn.clone()))),
                _ => None,
            });
            let counts = unless_out_of_reach(space.import(turns, true, |_, _| {}))?;
            Ok::<_, memwell::Error>(counts.unwrap_or_default())
        };
        let count = |known: Imported| known.duplicate + known.forgotten;
        let has_session = unless_out_of_reach(project.session(&SessionRequest::new(session)))?;
        if has_session.is_none() && count(known_in(&project)?) == 0 {
            return Ok((self.space.clone(), Box::new(entries.into_iter())));
        }
        // A transcript only grows, so what an import took before there were hooks is its start.
        let earlier = known_in(&self.space)?;
        let mut start = 0..count(earlier);
        entries
            .retain(|(_, entry)| !matches!(entry, Ok(Entry::Memory(_))) || start.next().is_none());
        let counts = &mut self.tally.get_mut().counts;
        counts.duplicate += earlier.duplicate;
        counts.blocked += earlier.forgotten;
        counts.forgotten += earlier.forgotten;
        if self.other_spaces.iter().all(|known| known.name() != project.name()) {
            let name = project.name();
            self.note(
                origin,
                &format!("hooks have captured this session, so it goes into the space `{name}`"),
            );
            self.other_spaces.push(project.clone());
        }
        Ok((project, Box::new(entries.into_iter())))
    }
}

fn unless_out_of_reach<T>(result: memwell::Result<T>) -> memwell::Result<Option<T>> {
    let is_missing =
        |kind| matches!(kind, ErrorKind::NotFound | ErrorKind::Refused | ErrorKind::Invalid);
    match result {
        Err(error) if is_missing(error.kind()) => Ok(None),
        result => result.map(Some),
    }
}
