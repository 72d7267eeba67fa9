//! Keeps the block `profile` in step with the profiles, for as long as nobody else writes it.

use crate::pages::Found;
use crate::pages::generated::Generated;
use crate::policy::Purpose;
use crate::store::{MemoryRow, PageId, SpaceRow, Tx};
use crate::{Limits, PageKind, Result, Trust};

const LABEL: &str = "profile";
const DESCRIPTION: &str = "What is known of the user, as of the last dream";
/// It is in every prompt, so it starts smaller than other blocks.
const LIMIT: usize = 2000;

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
    // The fullest first, which is the space's own person.
    profiles.sort_by_key(|row| (std::cmp::Reverse(row.memory.text.len()), row.slot));

    let limit = latest.and_then(|page| page.settings.limit).unwrap_or(LIMIT);
    let (text, cited) = fitted(&profiles, limit.min(limits.text_bytes / 4));
    let is_deleted = found.live().is_none() && latest.is_some();
    if is_deleted || latest.map_or("", |page| &page.text) == text {
        return Ok(None);
    }
    let trust = cited.iter().map(|row| row.memory.trust).min().unwrap_or(Trust::Agent);
    let sources = (trust, cited.iter().map(|row| row.slot).collect());
    let mut generated = Generated::new((PageKind::Block, LABEL), &found, text, sources, limits)?;
    match latest {
        None => {
            let settings = &mut generated.page.settings;
            (settings.limit, settings.description) = (Some(LIMIT), Some(DESCRIPTION.into()));
        }
        Some(page) if page.generated && !page.settings.read_only => {}
        Some(_) => return is_new.then(|| generated.propose(tx, space, &found)).transpose(),
    }
    generated.commit(tx, space, &found).map(|_| None)
}

/// Takes each profile's next line in turn while there is room, so that nobody's is left out whole.
fn fitted(profiles: &[MemoryRow], limit: usize) -> (String, Vec<&MemoryRow>) {
    let lines_of = |row| {
        crate::text::paragraphs(row).flat_map(|paragraph: &str| {
            let is_long = paragraph.chars().count() > limit / 4;
            let sentences =
                is_long.then(|| crate::text::sentences_in(paragraph)).into_iter().flatten();
            sentences
                .chain((!is_long).then_some(paragraph))
                .map(str::trim)
                .filter(|l| !l.is_empty())
        })
    };
    let mut lines: Vec<_> = (profiles.iter().enumerate())
        .flat_map(|(person, row)| {
            lines_of(&row.memory.text).enumerate().map(move |(n, l)| (n, person, l))
        })
        .collect();
    lines.sort_unstable();
    let mut room = limit + 1;
    lines.retain(|(.., line)| {
        room.checked_sub(line.chars().count() + 1).map(|r| room = r).is_some()
    });
    lines.sort_unstable_by_key(|&(number, person, _)| (person, number));
    let cited = lines.chunk_by(|a, b| a.1 == b.1).map(|lines| &profiles[lines[0].1]).collect();
    (lines.iter().map(|(.., line)| *line).collect::<Vec<_>>().join("\n"), cited)
}
