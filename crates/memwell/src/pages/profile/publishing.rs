//! Keeps the block `profile` in step with the profiles, for as long as nobody else writes it.

use super::{LABEL, LIMIT, Profile, fit_profiles, limit_of};
use crate::pages::generated::Generated;
use crate::pages::{PageState, versions};
use crate::store::PageId;
use crate::unit_of_work::UnitOfWork;
use crate::{PageKind, Result};

const DESCRIPTION: &str = "What is known of the user, as of the last dream";

/// Where the block has been edited, a profile that `is_new` becomes a proposal, whose page this
/// returns. Reading and writing in one transaction, it can't overwrite an edit that it hasn't seen.
pub(crate) fn publish(work: &mut UnitOfWork, is_new: bool) -> Result<Option<PageId>> {
    let found = PageState::named(work.tx, work.space.id, PageKind::Block, LABEL)?;
    let latest = found.latest.as_ref().map(|row| &row.page);
    let slots: Vec<_> = work.tx.profiles(work.space.id)?.iter().map(|row| row.slot).collect();
    let mut profiles = work.tx.memories_at(work.space.id, &slots)?;
    profiles.retain(|row| !row.memory.archived);
    let profiles = profiles.into_iter().map(Profile::from).collect();
    let limits = &work.options().limits;
    let Profile { text, trust, sources } = fit_profiles(profiles, limit_of(latest, limits));
    let is_deleted = found.live().is_none() && latest.is_some();
    if is_deleted || latest.map_or("", |page| &page.text) == text {
        return Ok(None);
    }
    let mut generated =
        Generated::new(PageKind::Block, LABEL, &found, text, trust, sources, limits)?;
    match latest {
        None => {
            let settings = &mut generated.page.settings;
            settings.limit = Some(LIMIT);
            settings.description = Some(DESCRIPTION.into());
        }
        Some(page) if page.generated && !page.settings.read_only => {}
        Some(_) => return is_new.then(|| generated.propose(work, &found)).transpose(),
    }
    versions::commit(work, found.latest.as_ref(), generated.page, &generated.sources).map(|_| None)
}
