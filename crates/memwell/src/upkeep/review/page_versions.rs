//! Taking out of pages what a rollback or a scan objects to, as new versions.

use foldhash::HashSet;

use super::undone::{Change, Undone};
use crate::guard::Screen;
use crate::pages::{PageState, generated, held, versions};
use crate::store::{MemoryRow, PageRow};
use crate::types::SkillFile;
use crate::unit_of_work::UnitOfWork;
use crate::{
    ChangeAction, Finding, Hold, MemoryId, Outcome, Page, PageAction, PageEdit, PageKind,
    PageRequest, Result, RolledBack, Timestamp, Writer,
};

/// Undoes the versions that `is_theirs` picks, and takes out such proposals and outcomes.
pub(crate) fn undo_versions(
    work: &mut UnitOfWork,
    is_theirs: impl Fn(&Writer, Timestamp) -> bool,
    done: &mut RolledBack,
) -> Result<Vec<Undone>> {
    let is_unwanted = |page: &Page| is_theirs(&page.writer, page.updated_at);
    let mut undone = Vec::new();
    let (proposals, pages): (Vec<_>, Vec<_>) =
        work.tx.latest_pages(work.space.id)?.into_iter().partition(|row| row.page.version == 0);
    for latest in pages {
        let count = undone.len();
        let page = latest.page.kind;
        let history = work.tx.page_versions(work.space.id, latest.id)?;
        let may_remain = is_reworded(&history, is_unwanted);
        done.pages_to_check.extend(may_remain.then(|| latest.page.named()));
        if let Some(new) = undo(work, &history, is_unwanted)?
            && let Some(last) = history.iter().rfind(|row| is_unwanted(&row.page))
        {
            let change = Change::Page { page, name: new.name, version: latest.page.version };
            undone.push(Undone::by(&last.page.writer, change));
        }
        for (recorded_in, outcome) in work.tx.numbered_outcomes(work.space.id, latest.id)? {
            let Outcome { success, note, version, at, writer } = outcome;
            if is_theirs(&writer, at) {
                work.tx.erase_outcome(work.space.id, latest.id, recorded_in)?;
                let name = latest.page.name.clone();
                let change =
                    Change::Outcome { page, name, version, recorded_in, at, success, note };
                undone.push(Undone::by(&writer, change));
            }
        }
        done.pages.extend((undone.len() > count).then(|| latest.page.named()));
    }
    for PageRow { id, page, .. } in proposals.into_iter().filter(|row| is_unwanted(&row.page)) {
        work.tx.erase_pages(work.space.id, &[id])?;
        work.log(ChangeAction::Paged, &[])?;
        done.pages.push(page.named());
        if !page.generated {
            let request = PageRequest::new(page.kind, &page.name, PageEdit::Keep);
            let screen = Screen::new(&work.options().guard, page.trust, Vec::new());
            held::hold(work, request, &page, &screen, Hold::RolledBack)?;
        }
    }
    Ok(undone)
}

/// Brings back a version that a rollback has put another over, unless somebody has written the page
/// since or taken its name. Says whether nobody has.
pub(crate) fn redo(
    work: &mut UnitOfWork,
    kind: PageKind,
    name: &str,
    version: u32,
    writer: &Writer,
) -> Result<bool> {
    let Some(latest) = PageState::named(work.tx, work.space.id, kind, name)?.latest else {
        return Ok(true);
    };
    let history = work.tx.page_versions(work.space.id, latest.id)?;
    let Some(place) = history.iter().position(|row| row.page.version == version) else {
        return Ok(false);
    };
    let old = &history[place].page;
    let is_news = |row: &PageRow| row.page.writer != Writer::memwell();
    let is_taken = old.name != name
        && PageState::named(work.tx, work.space.id, kind, &old.name)?.live().is_some();
    if is_taken || history[place + 1..].iter().any(is_news) {
        return Ok(false);
    }
    // It counts as the rolled back writer's, so that another rollback finds it.
    let writer = if old.writer == Writer::memwell() { &old.writer } else { writer }.clone();
    let action = if old.is_deleted() { PageAction::Deleted } else { PageAction::Reverted };
    let page = Page { action, writer, ..old.clone() };
    let sources = work.tx.page_sources(work.space.id, latest.id, Some(version))?;
    versions::commit(work, Some(&latest), page, &sources).map(|_| true)
}

/// Whether somebody has put a new line in the place of one that an unwanted version added.
fn is_reworded(history: &[PageRow], is_unwanted: impl Fn(&Page) -> bool) -> bool {
    let mut theirs = HashSet::default();
    let mut before = HashSet::default();
    history.iter().any(|PageRow { page, .. }| {
        let lines: HashSet<_> = page.text.lines().map(str::trim).collect();
        let before = std::mem::replace(&mut before, lines.clone());
        if is_unwanted(page) {
            theirs.extend(lines.difference(&before).copied());
            return false;
        }
        page.writer != Writer::memwell()
            && !lines.is_subset(&before)
            && before.difference(&lines).any(|gone| theirs.contains(gone))
    })
}

/// The last version that is wanted comes back, without the lines that earlier unwanted ones added.
/// Returns the new version, if that changes anything.
fn undo(
    work: &mut UnitOfWork,
    history: &[PageRow],
    is_unwanted: impl Fn(&Page) -> bool,
) -> Result<Option<Page>> {
    let Some(latest) = history.last() else { return Ok(None) };
    let kept = history.iter().rposition(|row| !is_unwanted(&row.page));
    let mut doomed = HashSet::default();
    let mut before = HashSet::default();
    for PageRow { page, .. } in &history[..kept.map_or(0, |kept| kept + 1)] {
        let lines: HashSet<_> =
            page.text.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
        for &added in lines.difference(&before) {
            // Whoever writes a line again has made it their own.
            _ = if is_unwanted(page) { doomed.insert(added) } else { doomed.remove(added) };
        }
        before = lines;
    }
    let base = kept.map(|kept| &history[kept]);
    let mut page = base.unwrap_or(latest).page.clone();
    if page.text.lines().any(|line| doomed.contains(line.trim())) {
        let kept = page.text.lines().filter(|line| !doomed.contains(line.trim()));
        page.text = kept.collect::<Vec<_>>().join("\n");
    }
    let is_broken = page.kind == PageKind::Skill && SkillFile::parse(&page.text).is_err();
    let is_taken = page.name != latest.page.name
        && PageState::named(work.tx, work.space.id, page.kind, &page.name)?.live().is_some();
    let is_gone = base.is_none() || page.is_deleted() || is_broken;
    let is_same = (&page.text, &page.name, &page.settings)
        == (&latest.page.text, &latest.page.name, &latest.page.settings);
    if if is_gone { latest.page.is_deleted() } else { is_same && !latest.page.is_deleted() } {
        return Ok(None);
    }
    if is_taken {
        page.name.clone_from(&latest.page.name);
    }
    page.text.truncate(if is_gone { 0 } else { page.text.len() });
    let action = if is_gone { PageAction::Deleted } else { PageAction::RolledBack };
    let sources = match base {
        Some(row) => work.tx.page_sources(work.space.id, row.id, Some(row.page.version))?,
        None => Vec::new(),
    };
    versions::commit(work, Some(latest), versions::by_memwell(page, action), &sources).map(Some)
}

/// Redacts every version and note. If the present text must wait, the last one that needn't takes
/// its place. Returns the present text, its findings, and the note that it waits as.
pub(crate) fn scan(
    work: &mut UnitOfWork,
    latest: &PageRow,
) -> Result<(String, Vec<Finding>, Option<MemoryId>)> {
    let guard = &work.options().guard;
    let screen_of = |page: &Page| Screen::new(guard, page.trust, vec![page.name.clone()]);
    let mut redactions = screen_of(&latest.page).released(true);
    let mut flagged = HashSet::default();
    for (change, Outcome { mut note, .. }) in work.tx.numbered_outcomes(work.space.id, latest.id)? {
        note.iter_mut().for_each(|note| redactions.text(note));
        work.tx.rewrite_outcome(work.space.id, latest.id, change, note.as_deref())?;
    }
    let mut history = work.tx.page_versions(work.space.id, latest.id)?;
    let mut present = screen_of(&latest.page);
    for row in &mut history {
        let old = row.page.clone();
        let page = &mut row.page;
        for text in page.settings.description.iter_mut().chain([&mut page.text]) {
            redactions.text(text);
        }
        present = screen_of(page).released(page.clearance.is_released);
        for text in page.settings.description.iter().chain([&page.text]) {
            present.text(&mut text.clone());
        }
        match present.holds() {
            true => _ = flagged.insert(page.version),
            false => page.clearance = present.clearance(),
        }
        if *page != old {
            work.tx.rewrite_page(work.space.id, row)?;
        }
    }
    let Some(now) = history.last() else { return Ok(Default::default()) };
    let text = now.page.text.clone();
    let mut id = None;
    if present.holds() {
        let request = PageRequest::new(now.page.kind, &now.page.name, PageEdit::Keep);
        if now.page.version == 0 {
            work.tx.erase_pages(work.space.id, &[now.id])?;
        } else {
            undo(work, &history, |page| flagged.contains(&page.version))?;
        }
        id = Some(held::hold(work, request, &now.page, &present, Hold::Quarantined)?.id);
    } else if text != latest.page.text && now.page.version > 0 {
        // A new number, so that no edit of the old text can bring it back.
        let page = versions::by_memwell(now.page.clone(), PageAction::Scrubbed);
        let sources = work.tx.page_sources(work.space.id, now.id, Some(now.page.version))?;
        versions::commit(work, Some(now), page, &sources)?;
    }
    Ok((text, [present.into_findings(), redactions.into_findings()].concat(), id))
}

/// Takes what was generated from these memories out of the pages, as new versions, and drops such
/// proposals. The slots of `rows` ascend.
pub(crate) fn roll_back_generated(
    work: &mut UnitOfWork,
    rows: &[MemoryRow],
    done: &mut RolledBack,
) -> Result<Vec<Undone>> {
    let slots: Vec<_> = rows.iter().map(|row| row.slot).collect();
    let mut undone = Vec::new();
    for citing in work.tx.page_versions_citing(work.space.id, &slots)?.chunk_by(|a, b| a.0 == b.0) {
        let id = citing[0].0;
        let mut history = work.tx.page_versions(work.space.id, id)?;
        let Some(latest) = history.last().cloned() else { continue };
        if latest.page.version == 0 {
            work.tx.erase_pages(work.space.id, &[id])?;
            work.log(ChangeAction::Paged, &[])?;
            continue;
        }
        generated::strip(&mut history, &[], |version| citing.contains(&(id, version)));
        let stripped = history.pop().filter(|row| row.page.text != latest.page.text);
        let sources = work.tx.page_sources(work.space.id, id, None)?;
        let source = sources.iter().find_map(|slot| slots.binary_search(slot).ok());
        let (Some(stripped), Some(source)) = (stripped, source) else { continue };
        let page = generated::what_is_left(stripped.page, PageAction::RolledBack);
        versions::commit(work, Some(&latest), page, &[])?;
        done.pages.push(latest.page.named());
        let Page { kind: page, name, version, .. } = latest.page;
        undone.push(Undone::with(&rows[source].memory, Change::Page { page, name, version }));
    }
    Ok(undone)
}
