//! Text that dreaming writes into pages, and its removal when a source is erased.

use foldhash::HashSet;

use super::versions::{self, Found};
use super::{SkillFile, names};
use crate::model::Slot;
use crate::store::{PageId, PageRow, SpaceRow, Tx};
use crate::{ChangeAction, Limits, Page, PageAction, PageKind, PageName, Result, Trust, Writer};

/// A generated version that is fit to store.
pub(crate) struct Generated {
    pub(crate) page: Page,
    /// Ascending.
    pub(crate) sources: Vec<Slot>,
}

impl Generated {
    pub(crate) fn new(
        (kind, name): (PageKind, &str),
        found: &Found,
        text: String,
        (trust, mut sources): (Trust, Vec<Slot>),
        limits: &Limits,
    ) -> Result<Self> {
        let blank = versions::blank(
            kind,
            &names::checked(kind, name)?,
            found.latest.as_ref(),
            (trust, &Writer::memwell()),
        );
        let mut page = Page { text, generated: true, ..blank };
        versions::check_writer(kind, trust, None)?;
        versions::admit_text(&mut page, limits)?;
        sources.sort_unstable();
        sources.dedup();
        Ok(Self { page, sources })
    }

    pub(crate) fn commit(&self, tx: &mut Tx, space: &mut SpaceRow, found: &Found) -> Result<Page> {
        versions::commit(tx, space, found.latest.as_ref(), self.page.clone(), &self.sources)
    }

    pub(crate) fn propose(
        &self,
        tx: &mut Tx,
        space: &mut SpaceRow,
        found: &Found,
    ) -> Result<PageId> {
        versions::propose(tx, space, found, self.page.clone(), &self.sources).map(|row| row.id)
    }
}

/// Takes what was generated from these memories out of every version, those that were edited
/// further included. So goes any line there that still spells out one of the erased `facts`.
/// Returns those pages.
pub(crate) fn scrub(
    tx: &mut Tx,
    space: &mut SpaceRow,
    erased: &[Slot],
    facts: &[&str],
) -> Result<Vec<PageName>> {
    let mut scrubbed = Vec::new();
    for uprooted in tx.uproot_page_versions(space.id, erased)?.chunk_by(|a, b| a.0 == b.0) {
        let id = uprooted[0].0;
        let mut history = tx.page_versions(space.id, id)?;
        let Some(before) = history.last().cloned() else { continue };
        scrubbed.push(before.page.named());
        strip(&mut history, facts, |version| uprooted.contains(&(id, version)));
        let is_left = history.iter().any(|row| !row.page.text.trim().is_empty());
        if before.page.version == 0 || before.page.kind == PageKind::Skill && !is_left {
            before.slot.iter().try_for_each(|&slot| super::mirror::remove(tx, space, slot))?;
            tx.erase_pages(space.id, &[id])?;
            tx.log(space, ChangeAction::Paged, &[])?;
            continue;
        }
        history.iter().try_for_each(|row| tx.rewrite_page(space.id, row))?;
        // A new number, so that no edit of the old text can bring it back.
        if let Some(latest) = history.pop().filter(|row| row.page.text != before.page.text) {
            let is_broken =
                latest.page.kind == PageKind::Skill && latest.page.settings.description.is_none();
            let page = match is_broken {
                true => versions::by_memwell(
                    Page { text: String::new(), ..latest.page.clone() },
                    PageAction::Deleted,
                ),
                false => versions::by_memwell(latest.page.clone(), PageAction::Scrubbed),
            };
            versions::commit(tx, space, Some(&latest), page, &[])?;
        }
    }
    Ok(scrubbed)
}

/// A line that a person or an agent wrote first stays, wherever it was carried to.
fn strip(history: &mut [PageRow], facts: &[&str], is_uprooted: impl Fn(u32) -> bool) {
    let (mut doomed, mut own) = (HashSet::<String>::default(), HashSet::<String>::default());
    for PageRow { page, .. } in history {
        let lines = || page.text.lines().map(str::trim).filter(|line| !line.is_empty());
        if is_uprooted(page.version) {
            doomed.extend(lines().filter(|line| !own.contains(*line)).map(String::from));
        } else if page.generated {
            // It has sources of its own, and they are all there.
            continue;
        } else {
            let spells_out = |line: &&str| facts.iter().any(|fact| line.contains(fact));
            doomed.extend(lines().filter(spells_out).map(String::from));
            own.extend(lines().filter(|line| !doomed.contains(*line)).map(String::from));
        }
        if lines().any(|line| doomed.contains(line)) {
            let kept = page.text.lines().filter(|line| !doomed.contains(line.trim()));
            page.text = kept.collect::<Vec<_>>().join("\n").trim_matches('\n').into();
        }
        if page.kind == PageKind::Skill {
            page.settings.description = SkillFile::parse(&page.text).ok().map(|s| s.description);
        }
    }
}
