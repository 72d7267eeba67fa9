//! Text that dreaming writes into pages, and its removal when a source is erased.

use foldhash::HashSet;

use super::versions::{self, Found};
use super::{SkillFile, names};
use crate::model::Slot;
use crate::review::redo::{Change, Undone};
use crate::store::{MemoryRow, PageId, PageRow, SpaceRow, Tx};
use crate::{
    ChangeAction, Limits, Page, PageAction, PageKind, PageName, Result, RolledBack, Trust, Writer,
};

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
            let page = what_is_left(latest.page.clone(), PageAction::Scrubbed);
            versions::commit(tx, space, Some(&latest), page, &[])?;
        }
    }
    Ok(scrubbed)
}

/// Takes what was generated from these memories out of the pages, as new versions, and drops such
/// proposals. The slots of `rows` ascend.
pub(crate) fn roll_back(
    tx: &mut Tx,
    space: &mut SpaceRow,
    rows: &[MemoryRow],
    done: &mut RolledBack,
) -> Result<Vec<Undone>> {
    let slots: Vec<_> = rows.iter().map(|row| row.slot).collect();
    let mut undone = Vec::new();
    for citing in tx.page_versions_citing(space.id, &slots)?.chunk_by(|a, b| a.0 == b.0) {
        let id = citing[0].0;
        let mut history = tx.page_versions(space.id, id)?;
        let Some(latest) = history.last().cloned() else { continue };
        if latest.page.version == 0 {
            tx.erase_pages(space.id, &[id])?;
            tx.log(space, ChangeAction::Paged, &[])?;
            continue;
        }
        strip(&mut history, &[], |version| citing.contains(&(id, version)));
        let stripped = history.pop().filter(|row| row.page.text != latest.page.text);
        let sources = tx.page_sources(space.id, id, None)?;
        let source = sources.iter().find_map(|slot| slots.binary_search(slot).ok());
        let (Some(stripped), Some(source)) = (stripped, source) else { continue };
        let page = what_is_left(stripped.page, PageAction::RolledBack);
        versions::commit(tx, space, Some(&latest), page, &[])?;
        done.pages.push(latest.page.named());
        let Page { kind: page, name, version, .. } = latest.page;
        undone.push(Undone::with(&rows[source].memory, Change::Page { page, name, version }));
    }
    Ok(undone)
}

/// The next version of a page that has lost lines. A skill without its description is deleted.
fn what_is_left(page: Page, action: PageAction) -> Page {
    match page.kind == PageKind::Skill && page.settings.description.is_none() {
        true => versions::by_memwell(Page { text: String::new(), ..page }, PageAction::Deleted),
        false => versions::by_memwell(page, action),
    }
}

/// A line that a person or an agent wrote first stays, wherever it was carried to.
fn strip(history: &mut [PageRow], facts: &[&str], is_uprooted: impl Fn(u32) -> bool) {
    let mut doomed = HashSet::<String>::default();
    let mut own = HashSet::<String>::default();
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
