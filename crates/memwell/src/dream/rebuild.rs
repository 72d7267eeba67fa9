//! Writes again the summaries and profiles that forgetting has taken, from what is left.

use super::{Dreamer, profile, report};
use crate::engine::Engine;
use crate::facts::{Beliefs, LATEST};
use crate::model::SpaceId;
use crate::store::{DreamRow, Job, Tx};
use crate::write::summary;
use crate::{DreamRequest, Error, Result};

/// They count as the latest dream's work, so undoing that takes them along. Says whether any was stored.
pub(crate) fn rebuild(engine: &Engine, space: SpaceId, job: &Job) -> Result<bool> {
    let (row, dream) = engine.store.read(|tx| Ok((tx.space(space)?, latest_dream(tx, space)?)))?;
    let name = row.ok_or_else(Error::space_gone)?.name;
    let mut dreamer =
        Dreamer::wake(engine, &name, &DreamRequest::default())?.ok_or_else(Error::space_gone)?;
    if let Some(dream) = dream {
        dreamer.rebuilds_before = Some(dream.next_slot);
        dreamer.keep_profiles(&Beliefs::of(&dreamer.ledger, LATEST))?;
        dreamer.summarise_sessions()?;
    }
    let failure = dreamer.plan.failures.first().map(Error::policy);
    let has_stored = engine.store.write(space, |tx, space| {
        let is_ours = match failure {
            Some(_) => tx.job(space.id, job)?.is_some(),
            None => tx.finish_job(space.id, job)?,
        };
        // Whoever has written a summary meanwhile has written these too.
        let seen = dreamer.summaries.last().map(|row| row.slot);
        let is_first = tx.summaries(space.id)?.iter().all(|row| {
            Some(row.slot) <= seen
                || dreamer.plan.drafts.iter().all(|draft| draft.topic.key != row.topic)
        });
        let Some(mut dream) = latest_dream(tx, space.id)?.filter(|_| is_ours && is_first) else {
            return Ok(false);
        };
        let stored = summary::store(tx, space, &dreamer.plan.drafts)?;
        let items = stored.iter().map(|(slot, draft)| (report::action_of(draft), i64::from(*slot)));
        dream.report.items.extend(items);
        tx.save_dream(space.id, &dream)?;
        profile::publish(tx, space, &engine.options.limits, false).map(|_| !stored.is_empty())
    })?;
    failure.map_or(Ok(has_stored), Err)
}

fn latest_dream(tx: &mut Tx, space: SpaceId) -> Result<Option<DreamRow>> {
    Ok(tx.dreams(space, 100)?.into_iter().find(|dream| dream.undone_at.is_none()))
}
