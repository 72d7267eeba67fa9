//! Edits that wait for the owner. Each is kept as the edit, and not as the page that it would make,
//! so that it holds no copy of others' words and still applies after theirs.

use serde::{Deserialize, Serialize};

use super::{PageState, editing, versions};
use crate::guard::Screen;
use crate::store::{PageRow, Tx};
use crate::types::{Intent, SkillFile, Slot, SpaceId};
use crate::unit_of_work::{HeldWrite, UnitOfWork};
use crate::{Hold, Memory, Page, PageAction, PageEdit, PageKind, PageRequest, Result};

/// A held note's metadata. Its text is the edit's new words.
#[derive(Serialize, Deserialize)]
struct HeldEdit {
    page: PageKind,
    name: String,
    edit: PageAction,
    /// The version that everybody saw at the time.
    base: u32,
    old: Option<String>,
    after_line: Option<usize>,
    description: Option<String>,
    limit: Option<usize>,
    agents: Option<Vec<String>>,
}

/// `made` is the page that the request would make.
pub(crate) fn hold(
    work: &mut UnitOfWork,
    request: PageRequest,
    made: &Page,
    screen: &Screen,
    hold: Hold,
) -> Result<Memory> {
    let PageRequest { kind: page, name, description, limit, agents, .. } = request;
    let (edit, text, old, after_line) = match request.edit {
        PageEdit::Append(text) => (PageAction::Appended, text, None, None),
        PageEdit::Replace { old, new } => (PageAction::Replaced, new, Some(old), None),
        PageEdit::Insert { after_line, text } => {
            (PageAction::Inserted, text, None, Some(after_line))
        }
        PageEdit::Delete => (PageAction::Deleted, String::new(), None, None),
        _ => (PageAction::Set, made.text.clone(), None, None),
    };
    let latest = PageState::named(work.tx, work.space.id, page, &name)?.latest;
    let base = latest.map_or(0, |row| row.page.version);
    let source = Some(name.clone());
    let parts = HeldEdit { page, name, edit, base, old, after_line, description, limit, agents };
    HeldWrite::new(Intent::PageEdit, text, source, parts)?.store(work, screen, hold, &made.writer)
}

/// The request that a note stands for, and the version that it was made on.
pub(super) fn request_of(note: &Memory) -> Result<(PageRequest, u32)> {
    let parts: HeldEdit = HeldWrite::parts_of(note)?;
    let text = note.text.clone();
    let edit = match (parts.edit, parts.old, parts.after_line) {
        (PageAction::Appended, ..) => PageEdit::Append(text),
        (PageAction::Deleted, ..) => PageEdit::Delete,
        (_, Some(old), _) => PageEdit::Replace { old, new: text },
        (_, _, Some(after_line)) => PageEdit::Insert { after_line, text },
        _ => PageEdit::Set(text),
    };
    let HeldEdit { description, limit, agents, .. } = parts;
    let request = PageRequest::new(parts.page, parts.name, edit);
    Ok((PageRequest { trust: Some(note.trust), description, limit, agents, ..request }, parts.base))
}

/// Whoever made them, and those that a rollback has undone too.
pub(crate) fn edits_of(
    tx: &mut Tx,
    space: SpaceId,
    kind: PageKind,
    name: &str,
) -> Result<Vec<Slot>> {
    let is_of_the_page = |note: &Memory| {
        let part = |key| note.metadata.get(key).and_then(|value| value.as_str());
        matches!(note.intent, Some(Intent::PageEdit | Intent::Redo))
            && part("page") == Some(kind.as_str())
            && part("name") == Some(name)
    };
    let notes = tx.held_memories(space)?;
    Ok(notes.iter().filter(|row| is_of_the_page(&row.memory)).map(|row| row.slot).collect())
}

impl PageState {
    /// With the caller's own pending edits.
    pub(crate) fn as_seen(tx: &mut Tx, space: SpaceId, kind: PageKind, name: &str) -> Result<Self> {
        let Self { latest, proposal } = Self::named(tx, space, kind, name)?;
        let mut rows = Vec::from_iter(latest);
        overlay(tx, space, kind, Some(name), &mut rows)?;
        Ok(Self { latest: rows.pop(), proposal })
    }
}

/// Applies the caller's own pending edits to the latest versions of a kind, and adds the pages that
/// they create. An edit that no longer fits is passed over.
pub(crate) fn overlay(
    tx: &mut Tx,
    space: SpaceId,
    kind: PageKind,
    name: Option<&str>,
    rows: &mut Vec<PageRow>,
) -> Result<()> {
    for note in tx.pending_page_edits(space)?.into_iter().map(|row| row.memory) {
        let (request, _) = request_of(&note)?;
        if request.kind != kind || name.is_some_and(|name| name != request.name) {
            continue;
        }
        let old = rows.extract_if(.., |row| row.page.name == request.name).next();
        let live = old.as_ref().map(|row| &row.page).filter(|page| !page.is_deleted());
        let Some(Ok((action, text))) =
            editing::apply(kind, live.map(|page| &*page.text), &request.edit)
        else {
            rows.extend(old);
            continue;
        };
        let trust = live.map_or(note.trust, |page| page.trust.min(note.trust));
        let is_cleared = live.is_none_or(|page| page.clearance == note.clearance);
        let mut page = Page {
            action,
            text,
            version: versions::next_version(old.as_ref()),
            held: Some((Hold::Pending, note.id)),
            clearance: if is_cleared { note.clearance } else { Default::default() },
            updated_at: note.created_at,
            ..versions::blank(kind, &request.name, old.as_ref(), trust, &note.writer)
        };
        page.settings.description = match kind {
            PageKind::Skill => SkillFile::parse(&page.text).ok().map(|skill| skill.description),
            _ => request.description.or(page.settings.description),
        };
        let (id, slot) = old.map_or((0, None), |row| (row.id, row.slot));
        rows.push(PageRow { id, base: 0, slot, page });
    }
    rows.sort_by(|a, b| a.page.name.cmp(&b.page.name));
    Ok(())
}
