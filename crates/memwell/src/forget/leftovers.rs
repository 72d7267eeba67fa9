//! What forgetting can't reach, so that it can say so.

use std::collections::BTreeSet;

use crate::engine::Engine;
use crate::store::{SpaceRow, Tx};
use crate::text::{Folded, Original, has_name};
use crate::write::Erased;
use crate::{ForgetRequest, ForgetScope, PageName, Result};

/// The pages that have, in any version, a passage of what was erased or a name that went with it.
pub(super) fn pages_with(
    tx: &mut Tx,
    space: &SpaceRow,
    erased: &Erased,
    names: &[Folded],
) -> Result<Vec<PageName>> {
    let gone: Vec<_> = erased.names.iter().map(|name| Folded::new(name)).collect();
    let mut found = BTreeSet::new();
    for latest in tx.latest_pages(space.id)? {
        let versions = tx.page_versions(space.id, latest.id)?;
        let outcomes = tx.outcomes(space.id, latest.id)?;
        let written =
            versions.iter().filter(|row| !row.page.generated).flat_map(|row| row.page.text.lines());
        let mut seen = foldhash::HashSet::default();
        let lines = written.chain(outcomes.iter().filter_map(|outcome| outcome.note.as_deref()));
        let text = lines.filter(|line| seen.insert(*line)).collect::<Vec<_>>().join("\n");
        let (folded, mut original) = (Folded::new(&text), Original::new(&text));
        let has_copy = !text.is_empty()
            && (names.iter().chain(&gone).any(|name| has_name(&folded, name))
                || erased.rows.iter().any(|row| original.is_copied_in(&row.memory.text)));
        found.extend(has_copy.then(|| latest.page.named()));
    }
    Ok(Vec::from_iter(found))
}

pub(super) fn out_of_reach(
    engine: &Engine,
    request: &ForgetRequest,
    space: &SpaceRow,
) -> Vec<String> {
    let is_all = request.scope == ForgetScope::All;
    let places = [
        (true, "backups, and the files or transcripts that it came from"),
        (
            engine.store.keeps_dead_rows(),
            "PostgreSQL's dead rows and write-ahead log, until the server reuses them",
        ),
        (!is_all, "text that somebody copied into a page, or repeated in another memory"),
        (
            is_all && !request.no_tombstones,
            "the space's name and its log of codes, which stay with the tombstones",
        ),
        (
            space.model.name.starts_with(crate::Model::API_PREFIX)
                || engine.options.policy.name() == "llm",
            "what was sent to a model's server",
        ),
    ];
    places.into_iter().filter(|(applies, _)| *applies).map(|(_, place)| place.into()).collect()
}
