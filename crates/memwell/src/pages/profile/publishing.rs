//! Keeps the block `profile` in step with the profiles, for as long as nobody else writes it.

use super::{
    LABEL, LIMIT, ProfileText, ProfileView, fit_profiles, is_generated, limit_of, quotations,
};
use crate::pages::generated::Generated;
use crate::pages::{PageState, versions};
use crate::store::PageId;
use crate::unit_of_work::UnitOfWork;
use crate::{PageKind, Result, Trust};

const DESCRIPTION: &str = "What is known of the user, as of the last dream";

/// Makes the block without a text, which its reads then work out, unless the space has had it.
pub(crate) fn create_block(work: &mut UnitOfWork) -> Result<()> {
    let found = PageState::named(work.tx, work.space.id, PageKind::Block, LABEL)?;
    if found.latest.is_some() {
        return Ok(());
    }
    let limits = &work.options().limits;
    let mut block = Generated::new(
        PageKind::Block,
        LABEL,
        &found,
        String::new(),
        Trust::Agent,
        vec![],
        limits,
    )?;
    block.page.settings.limit = Some(LIMIT);
    versions::commit(work, None, block.page, &[]).map(drop)
}

/// Where the block has been edited, a profile that `is_new` becomes a proposal, whose page this
/// returns. Reading and writing in one transaction, it can't overwrite an edit that it hasn't seen.
pub(crate) fn publish(work: &mut UnitOfWork, is_new: bool) -> Result<Option<PageId>> {
    let found = PageState::named(work.tx, work.space.id, PageKind::Block, LABEL)?;
    let latest = found.latest.as_ref().map(|row| &row.page);
    let options = work.options();
    let limits = &options.limits;
    let ProfileText { text, trust, sources } =
        match quotations(work.tx, work.space, options, ProfileView::default())? {
            // Every read works these out, and a new version would only spoil prompt caches.
            Some(_) if latest.is_some_and(is_generated) => return Ok(None),
            Some(quotations) => quotations,
            None => {
                let slots =
                    Vec::from_iter(work.tx.profiles(work.space.id)?.iter().map(|row| row.slot));
                let mut profiles = work.tx.memories_at(work.space.id, &slots)?;
                profiles.retain(|row| !row.memory.archived);
                let profiles = profiles.into_iter().map(ProfileText::from).collect();
                fit_profiles(profiles, limit_of(latest, limits))
            }
        };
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
        Some(page) if is_generated(page) => {}
        Some(_) => return is_new.then(|| generated.propose(work, &found)).transpose(),
    }
    versions::commit(work, found.latest.as_ref(), generated.page, &generated.sources).map(|_| None)
}
