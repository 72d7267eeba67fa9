//! Text that dreaming writes into pages, and its removal when a source is erased.

use foldhash::HashSet;

use super::versions::{self, PageState};
use crate::store::{PageId, PageRow};
use crate::types::{SkillFile, Slot, page_names};
use crate::unit_of_work::UnitOfWork;
use crate::{ChangeAction, Limits, Page, PageAction, PageKind, PageName, Result, Trust, Writer};

/// A generated version that is fit to store.
pub(crate) struct Generated {
    pub(crate) page: Page,
    /// Ascending.
    pub(crate) sources: Vec<Slot>,
}

impl Generated {
    pub(crate) fn new(
        kind: PageKind,
        name: &str,
        found: &PageState,
        text: String,
        trust: Trust,
        mut sources: Vec<Slot>,
        limits: &Limits,
    ) -> Result<Self> {
        let name = page_names::checked(kind, name)?;
        let blank = versions::blank(kind, &name, found.latest.as_ref(), trust, &Writer::memwell());
        let mut page = Page { text, generated: true, ..blank };
        versions::check_writer(kind, trust, None)?;
        versions::admit_text(&mut page, limits)?;
        sources.sort_unstable();
        sources.dedup();
        Ok(Self { page, sources })
    }

    pub(crate) fn propose(&self, work: &mut UnitOfWork, found: &PageState) -> Result<PageId> {
        versions::propose(work, found, self.page.clone(), &self.sources).map(|row| row.id)
    }
}

/// Takes what was generated from these memories out of every version, those that were edited
/// further included. So goes any line there that still spells out one of the erased `facts`.
/// Returns those pages.
pub(crate) fn scrub(
    work: &mut UnitOfWork,
    erased: &[Slot],
    facts: &[&str],
) -> Result<Vec<PageName>> {
    let mut scrubbed = Vec::new();
    for sourceless in work.tx.take_page_sources(work.space.id, erased)?.chunk_by(|a, b| a.0 == b.0)
    {
        let id = sourceless[0].0;
        let mut history = work.tx.page_versions(work.space.id, id)?;
        let Some(before) = history.last().cloned() else { continue };
        scrubbed.push(before.page.named());
        strip(&mut history, facts, |version| sourceless.contains(&(id, version)));
        let is_left = history.iter().any(|row| !row.page.text.trim().is_empty());
        if before.page.version == 0 || before.page.kind == PageKind::Skill && !is_left {
            if let Some(slot) = before.slot {
                super::mirror::remove(work, slot)?;
            }
            work.tx.erase_pages(work.space.id, &[id])?;
            work.log(ChangeAction::Paged, &[])?;
            continue;
        }
        history.iter().try_for_each(|row| work.tx.rewrite_page(work.space.id, row))?;
        // A new number, so that no edit of the old text can bring it back.
        if let Some(latest) = history.pop().filter(|row| row.page.text != before.page.text) {
            let page = what_is_left(latest.page.clone(), PageAction::Scrubbed);
            versions::commit(work, Some(&latest), page, &[])?;
        }
    }
    Ok(scrubbed)
}

/// The next version of a page that has lost lines. A skill without its description is deleted.
pub(crate) fn what_is_left(page: Page, action: PageAction) -> Page {
    match page.kind == PageKind::Skill && page.settings.description.is_none() {
        true => versions::by_memwell(Page { text: String::new(), ..page }, PageAction::Deleted),
        false => versions::by_memwell(page, action),
    }
}

/// A line that a person or an agent wrote first stays, wherever it was carried to.
pub(crate) fn strip(history: &mut [PageRow], facts: &[&str], is_sourceless: impl Fn(u32) -> bool) {
    let mut doomed = HashSet::<String>::default();
    let mut own = HashSet::<String>::default();
    for PageRow { page, .. } in history {
        let lines = || page.text.lines().map(str::trim).filter(|line| !line.is_empty());
        if is_sourceless(page.version) {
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
