//! Keeps the block `profile` in step with the profiles, for as long as nobody else writes it.

use crate::pages::Found;
use crate::pages::generated::Generated;
use crate::pages::profile::{LABEL, LIMIT, Profile, fitted, limit_of};
use crate::policy::Purpose;
use crate::store::{PageId, SpaceRow, Tx};
use crate::{Limits, PageKind, Result};

const DESCRIPTION: &str = "What is known of the user, as of the last dream";

/// Where the block has been edited, a profile that `is_new` becomes a proposal, whose page this
/// returns. Reading and writing in one transaction, it can't overwrite an edit that it hasn't seen.
pub(crate) fn publish(
    tx: &mut Tx,
    space: &mut SpaceRow,
    limits: &Limits,
    is_new: bool,
) -> Result<Option<PageId>> {
    let found = Found::named(tx, space.id, PageKind::Block, LABEL)?;
    let latest = found.latest.as_ref().map(|row| &row.page);
    let summaries = tx.summaries(space.id)?.into_iter().filter(|s| s.purpose == Purpose::Profile);
    let mut profiles = tx.memories_at(space.id, &summaries.map(|s| s.slot).collect::<Vec<_>>())?;
    profiles.retain(|row| !row.memory.archived);
    let profiles = profiles.into_iter().map(Profile::from).collect();
    let Profile { text, trust, sources } = fitted(profiles, limit_of(latest, limits));
    let is_deleted = found.live().is_none() && latest.is_some();
    if is_deleted || latest.map_or("", |page| &page.text) == text {
        return Ok(None);
    }
    let mut generated =
        Generated::new((PageKind::Block, LABEL), &found, text, (trust, sources), limits)?;
    match latest {
        None => {
            let settings = &mut generated.page.settings;
            settings.limit = Some(LIMIT);
            settings.description = Some(DESCRIPTION.into());
        }
        Some(page) if page.generated && !page.settings.read_only => {}
        Some(_) => return is_new.then(|| generated.propose(tx, space, &found)).transpose(),
    }
    generated.commit(tx, space, &found).map(|_| None)
}
