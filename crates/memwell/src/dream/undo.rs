//! Undoing dreams, the latest first: a later one may rest on an earlier.

use super::{profile, report};
use crate::engine::Engine;
use crate::model::Slot;
use crate::store::Subjects;
use crate::write::{self, Revision, Scope};
use crate::{ChangeAction, Dream, DreamAction, Error, ErrorKind, Grounds, Result, SpaceName};

pub(crate) fn undo(engine: &Engine, name: &SpaceName) -> Result<Dream> {
    let nothing = || {
        Error::new(ErrorKind::NotFound, "there is no dream to undo")
            .with_hint("`memwell dream log` shows what earlier ones did")
    };
    let before = engine.find_space(name)?.ok_or_else(nothing)?;
    let (dream, after) = engine.store.write(before.id, |tx, space| {
        let mut dreams = tx.dreams(space.id, u32::MAX)?.into_iter();
        let latest =
            dreams.find(|dream| dream.undone_at.is_none() && !dream.report.items.is_empty());
        let mut row = latest.ok_or_else(nothing)?;
        let items = row.report.items.clone();
        let slots_of = |actions: &[DreamAction]| -> Vec<Slot> {
            let wanted = items.iter().filter(|(action, _)| actions.contains(action));
            wanted.filter_map(|&(_, slot)| slot.try_into().ok()).collect()
        };

        let mut revision = Revision::open(tx, space.id, Subjects::All)?;
        revision.split(|merge| items.contains(&(DreamAction::MergedEntities, merge.number)));
        revision.withdraw(&row.report.assertions, Grounds::Undone, None);
        row.undone_at = Some(revision.now.unix_micros());
        revision.commit(tx, space)?;
        tx.save_dream(space.id, &row)?;
        let dream = report::of_row(tx, space.id, row)?;

        let written = slots_of(&[DreamAction::SummarisedSession, DreamAction::WroteProfile]);
        write::erase(tx, space, &written, &[])?;
        let archived =
            [DreamAction::MergedFacts, DreamAction::RetiredSummary, DreamAction::Archived];
        let restored = tx.restore(space.id, &slots_of(&archived))?;
        tx.log(space, ChangeAction::Restored, &restored)?;
        let proposals = items.iter().filter(|(action, _)| report::is_proposal(*action));
        tx.erase_pages(space.id, &proposals.map(|(_, page)| *page).collect::<Vec<_>>())?;
        profile::publish(tx, space, &engine.options.limits, false)?;
        Ok((dream, space.clone()))
    })?;
    write::follow_up(engine, &after, Scope::Since(before.last_change + 1));
    Ok(dream)
}
