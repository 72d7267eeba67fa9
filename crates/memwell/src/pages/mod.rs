//! Pages: one mechanism of versions for blocks, files and skills.

mod editing;
mod file_tree;
mod files;
pub(crate) mod generated;
mod guarding;
pub(crate) mod held;
pub(crate) mod mirror;
pub(crate) mod profile;
mod skills;
pub(crate) mod versions;
pub(crate) mod writing;

use self::profile::ProfileView;
pub(crate) use self::versions::PageState;
use crate::engine::Engine;
use crate::ledger;
use crate::store::{SpaceRow, Tx};
use crate::types::error::quoted;
use crate::types::page_names;
use crate::{
    Cause, ChangeAction, Error, ErrorDetail, ErrorKind, Missing, Page, PageEdit, PageKind,
    PageRequest, Pages, Result, Space, SpaceName,
};

impl Space {
    /// Makes a page's next version. An edit that changes nothing makes none, and an agent's rewrite
    /// of the owner's skill makes a proposal.
    pub fn write_page(&self, request: PageRequest) -> Result<Page> {
        write(&self.engine.with_cause(Cause::Page), &self.name, request)
    }

    /// The pages of a kind, by name.
    pub fn pages(&self, kind: PageKind) -> Result<Pages> {
        let engine = &self.engine;
        let Some(space) = engine.find_space(&self.name)? else { return Ok(Pages::default()) };
        let beliefs = ledger::beliefs_if_cached(engine, &space)?;
        let view = ProfileView { beliefs: beliefs.as_deref(), ..ProfileView::default() };
        let all = engine.store.read(|tx| visible(engine, tx, &space, kind, view))?;
        let (pages, next) = engine.paging.cut_sorted(all, |page| page.name.clone())?;
        Ok(Pages { pages, next })
    }

    /// The versions that wait for the owner. [`PageEdit::Accept`] takes one.
    pub fn proposals(&self) -> Result<Pages> {
        let engine = self.engine.owner_only("see the proposals")?;
        let Some(space) = engine.find_space(&self.name)? else { return Ok(Pages::default()) };
        let rows = engine.store.read(|tx| tx.proposals(space.id))?;
        Ok(Pages { pages: rows.into_iter().map(|row| row.page).collect(), next: None })
    }

    /// A page as it is now.
    pub fn page(&self, kind: PageKind, name: &str) -> Result<Page> {
        let engine = &self.engine;
        read(self, kind, name, |tx, space, found| {
            let Some(mut row) = found.live().cloned() else { return Ok(None) };
            profile::bring_up_to_date(
                tx,
                space,
                &engine.options,
                ProfileView::default(),
                &mut row,
            )?;
            shown(engine, row.page).map(Some)
        })
    }

    /// Every version of a page, which may have been deleted.
    pub fn page_history(&self, kind: PageKind, name: &str) -> Result<Pages> {
        let engine = &self.engine;
        read(self, kind, name, |tx, space, found| {
            let Some(latest) = found.latest else { return Ok(None) };
            let versions = tx.page_versions(space.id, latest.id)?.into_iter();
            let mut pages: Vec<_> = versions.map(|row| row.page).collect();
            // The owner needs the whole history to review it.
            pages.retain_mut(|page| engine.options.guard.passes_page(page) || engine.is_owner());
            let (pages, next) = engine.paging.cut(pages, |page| page.version.to_string())?;
            Ok(Some(Pages { pages, next }))
        })
    }

    /// Drops a page's proposal, and returns it.
    pub fn reject_proposal(&self, kind: PageKind, name: &str) -> Result<Page> {
        let engine = &self.as_owner(Cause::Review, "reject a proposal")?;
        let name = &page_names::checked(kind, name)?;
        let space = engine.find_space(&self.name)?.ok_or_else(|| no_proposal(kind, name))?;
        engine.write(space.id, |work| {
            let proposal = PageState::named(work.tx, work.space.id, kind, name)?.proposal;
            let proposal = proposal.ok_or_else(|| no_proposal(kind, name))?;
            work.tx.erase_pages(work.space.id, &[proposal.id])?;
            work.log(ChangeAction::Paged, &[]).map(|()| proposal.page)
        })
    }
}

fn write(engine: &Engine, name: &SpaceName, request: PageRequest) -> Result<Page> {
    let trust = Some(engine.trust(request.trust, versions::writer_of(request.kind, None)));
    let request =
        PageRequest { name: page_names::checked(request.kind, &request.name)?, trust, ..request };
    let space = match request.edit {
        PageEdit::Set(_) | PageEdit::Append(_) => engine.space_for_writing(name)?,
        _ => engine.find_space(name)?.ok_or_else(|| no_page(request.kind, &request.name))?,
    };
    engine.write(space.id, |work| writing::write(work, request, None))
}

/// The page after the guard on reads.
fn shown(engine: &Engine, mut page: Page) -> Result<Page> {
    if engine.options.guard.passes_page(&mut page) {
        return Ok(page);
    }
    Err(Error::refused(format!("the guard withholds the {} {}", page.kind, quoted(&page.name)))
        .with_hint("it was stored under another policy; a scan puts it up for review")
        .with_detail(ErrorDetail::Withheld))
}

/// Those that the caller sees, by name.
pub(crate) fn visible(
    engine: &Engine,
    tx: &mut Tx,
    space: &SpaceRow,
    kind: PageKind,
    view: ProfileView,
) -> Result<Vec<Page>> {
    let mut rows = tx.pages(space.id, kind)?;
    held::overlay(tx, space.id, kind, None, &mut rows)?;
    for row in &mut rows {
        profile::bring_up_to_date(tx, space, &engine.options, view, row)?;
    }
    let mut pages: Vec<_> = rows.into_iter().map(|row| row.page).collect();
    pages.retain_mut(|page| !page.is_deleted() && engine.shows_page(page));
    Ok(pages)
}

/// `body` returns `None` where what it needs of the page isn't there.
fn read<T>(
    space: &Space,
    kind: PageKind,
    name: &str,
    body: impl FnOnce(&mut Tx, &SpaceRow, PageState) -> Result<Option<T>>,
) -> Result<T> {
    let name = &page_names::checked(kind, name)?;
    let found = space.engine.store.read(|tx| {
        let Some(space) = tx.space_named(&space.name)? else { return Ok(None) };
        let found = PageState::as_seen(tx, space.id, kind, name)?;
        body(tx, &space, found)
    })?;
    found.ok_or_else(|| no_page(kind, name))
}

pub(crate) fn no_page(kind: PageKind, name: &str) -> Error {
    let hint = match kind {
        PageKind::File => "view /memories to see the files".into(),
        _ => format!("list the {kind}s to see which there are"),
    };
    Error::new(ErrorKind::NotFound, format!("there is no {kind} {}", quoted(name))).with_hint(hint)
}

fn no_proposal(kind: PageKind, name: &str) -> Error {
    Error::new(ErrorKind::NotFound, format!("nothing is proposed for the {kind} {}", quoted(name)))
        .with_hint("the list of proposals shows what is waiting")
        .with_detail(Missing::Proposal)
}
