//! Writes again the summaries and profiles that forgetting has taken, from what is left.

use super::{Dreamer, report};
use crate::engine::Engine;
use crate::ingest::summary;
use crate::pages::profile;
use crate::store::{DreamRow, Job, Tx};
use crate::types::SpaceId;
use crate::{DreamRequest, Error, Result, ledger};

/// They count as the latest dream's work, so undoing that takes them along. Says whether any was stored.
pub(crate) fn rebuild(engine: &Engine, space: SpaceId, job: &Job) -> Result<bool> {
    let (row, dream) = engine.store.read(|tx| Ok((tx.space(space)?, latest_dream(tx, space)?)))?;
    let name = row.ok_or_else(Error::space_gone)?.name;
    let mut dreamer = Dreamer::wake(engine, &name, &DreamRequest::default(), false)?
        .ok_or_else(Error::space_gone)?;
    if let Some(dream) = dream {
        dreamer.rebuilds_before = Some(dream.next_slot);
        dreamer.keep_profiles(&*ledger::beliefs(engine, &dreamer.space)?)?;
        dreamer.summarise_sessions()?;
    }
    let failure = dreamer.plan.failures.first().map(Error::policy);
    let committed = engine.commit(space, |work| {
        let is_ours = match failure {
            Some(_) => work.tx.job(work.space.id, job)?.is_some(),
            None => work.tx.finish_job(work.space.id, job)?,
        };
        // Whoever has written a summary meanwhile has written these too.
        let seen = dreamer.summaries.last().map(|row| row.slot);
        let is_first = work.tx.summaries(work.space.id)?.iter().all(|row| {
            Some(row.slot) <= seen
                || dreamer.plan.drafts.iter().all(|draft| draft.topic.key != row.topic)
        });
        let latest = latest_dream(work.tx, space)?;
        let Some(mut dream) = latest.filter(|_| is_ours && is_first) else { return Ok(false) };
        let stored = summary::store(work, &dreamer.plan.drafts)?;
        let items = stored.iter().map(|(slot, draft)| (report::action_of(draft), i64::from(*slot)));
        dream.report.items.extend(items);
        work.tx.save_dream(work.space.id, &dream)?;
        profile::publish(work, false).map(|_| !stored.is_empty())
    })?;
    failure.map_or(Ok(committed.reply), Err)
}

fn latest_dream(tx: &mut Tx, space: SpaceId) -> Result<Option<DreamRow>> {
    Ok(tx.dreams(space, 100)?.into_iter().find(|dream| dream.undone_at.is_none()))
}
