//! Moving a space to the multilingual model, and having a new reader go through what is stored.

use super::read;
use crate::engine::Engine;
use crate::engine::embed::Models;
use crate::store::{Languages, SpaceModel, SpaceRow};
use crate::types::segments_before;
use crate::unit_of_work::UnitOfWork;
use crate::upkeep::vectors::change_model;
use crate::{Event, Model, Result};

/// Returns the space as it is now, if it has moved.
pub(super) fn move_to_multilingual(engine: &Engine, space: &SpaceRow) -> Result<Option<SpaceRow>> {
    if !engine.models.may_replace(&space.model) {
        return Ok(None);
    }
    let languages = match space.languages {
        Some(languages) => languages,
        None => engine.commit(space.id, count_languages)?.reply,
    };
    if !languages.need_multilingual() {
        return Ok(None);
    }
    let multilingual = SpaceModel { is_named: false, ..Models::describe(&Model::Multilingual)? };
    // The old vectors stay until the new model is known to work.
    engine.models.load(&multilingual)?.token_center()?;
    let committed = engine.commit(space.id, |work| {
        // Another process may have been first.
        if engine.models.may_replace(&work.space.model) {
            work.notify(Event::MovedToMultilingual { space: work.space.name.clone() });
            change_model(work, multilingual)?;
        }
        Ok(())
    })?;
    Ok(Some(committed.space))
}

/// For a space that an earlier release has written.
fn count_languages(work: &mut UnitOfWork) -> Result<Languages> {
    let mut languages = Languages::default();
    for (_, slots) in segments_before(work.space.next_slot) {
        for row in work.tx.memories_in(work.space.id, slots)? {
            languages.count(&row.memory);
        }
    }
    work.space.languages = Some(languages);
    work.tx.save_space(work.space).map(|()| languages)
}

/// After an upgrade, or a change of model.
pub(crate) fn is_rereading_due(engine: &Engine, space: &SpaceRow) -> bool {
    space.read_with.as_ref() != Some(&space.model.tag)
        && read::is_wanted(engine, &*engine.options.policy, space)
}

/// No write waits for these jobs.
pub(super) fn queue_rereading(engine: &Engine, space: &SpaceRow) -> Result<()> {
    if !is_rereading_due(engine, space) {
        return Ok(());
    }
    let queue = |work: &mut UnitOfWork| {
        if !is_rereading_due(engine, work.space) {
            return Ok(());
        }
        work.tx.delete_rereading_jobs(work.space.id)?;
        let waiting = work.tx.policy_jobs(work.space.id)?;
        let waiting = Vec::from_iter(waiting.iter().filter(|job| !job.task.is_summary()));
        for (_, slots) in segments_before(work.space.next_slot) {
            let mut rows = work.tx.memories_in(work.space.id, slots)?;
            rows.retain(|row| !waiting.iter().any(|job| job.slots().contains(&row.slot)));
            work.queue_rereading(0, rows.iter().map(|row| (row.slot, &row.memory)))?;
        }
        work.space.read_with = Some(work.space.model.tag.clone());
        work.tx.save_space(work.space)
    };
    engine.commit(space.id, queue).map(drop)
}
