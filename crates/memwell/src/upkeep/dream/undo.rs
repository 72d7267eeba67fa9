//! Undoing dreams, the latest first: a later one may rest on an earlier.

use super::report;
use crate::ledger::{Extent, Revision};
use crate::pages::profile;
use crate::types::Slot;
use crate::upkeep::erasure::erase;
use crate::{
    Cause, ChangeAction, Dream, DreamAction, Error, ErrorKind, Grounds, Missing, Result, Space,
};

impl Space {
    /// Undoes the latest dream that changed something and isn't undone yet.
    pub fn undo_dream(&self) -> Result<Dream> {
        let engine = &self.as_owner(Cause::Dream, "undo a dream")?;
        let nothing = || {
            Error::new(ErrorKind::NotFound, "there is no dream to undo")
                .with_hint("their reports show what earlier ones did")
                .with_detail(Missing::Dream)
        };
        let space = engine.find_space(&self.name)?.ok_or_else(nothing)?;
        engine.write(space.id, |work| {
            let mut dreams = work.tx.dreams(work.space.id, u32::MAX)?.into_iter();
            let latest =
                dreams.find(|dream| dream.undone_at.is_none() && !dream.report.items.is_empty());
            let mut row = latest.ok_or_else(nothing)?;
            let items = row.report.items.clone();
            let slots_of = |actions: &[DreamAction]| -> Vec<Slot> {
                let wanted = items.iter().filter(|(action, _)| actions.contains(action));
                wanted.filter_map(|&(_, slot)| slot.try_into().ok()).collect()
            };

            let mut revision = Revision::open(work, Extent::All)?;
            revision.split(|merge| items.contains(&(DreamAction::MergedEntities, merge.number)));
            revision.withdraw(&row.report.assertions, Grounds::Undone, None);
            row.undone_at = Some(revision.now.unix_micros());
            revision.commit(work)?;
            work.tx.save_dream(work.space.id, &row)?;
            let dream = report::of_row(work.tx, work.space.id, row)?;

            let written = slots_of(&[DreamAction::SummarisedSession, DreamAction::WroteProfile]);
            erase(work, &written, &[])?;
            let archived =
                [DreamAction::MergedFacts, DreamAction::RetiredSummary, DreamAction::Archived];
            let restored = work.tx.restore(work.space.id, &slots_of(&archived))?;
            work.log(ChangeAction::Restored, &restored)?;
            let proposals = items.iter().filter(|(action, _)| report::is_proposal(*action));
            work.tx.erase_pages(space.id, &Vec::from_iter(proposals.map(|(_, page)| *page)))?;
            profile::publish(work, false)?;
            Ok(dream)
        })
    }
}
