//! Pages: one mechanism of versions for blocks, files and skills.

mod editing;
pub(crate) mod files;
pub(crate) mod generated;
pub(crate) mod held;
mod mirror;
mod names;
pub(crate) mod profile;
mod screening;
mod skill_file;
pub(crate) mod skills;
pub(crate) mod undoing;
mod versions;

pub(crate) use self::mirror::page_of;
pub(crate) use self::skill_file::SkillFile;
pub(crate) use self::versions::Found;
use crate::engine::Engine;
use crate::error::quoted;
use crate::facts::Beliefs;
use crate::forget::Tombstones;
use crate::store::{SpaceRow, Tx};
use crate::write::{self, Scope};
use crate::{
    ChangeAction, Error, ErrorKind, Forgotten, Page, PageEdit, PageKind, PageRequest, Pages,
    Result, SpaceName,
};

pub(crate) fn write(engine: &Engine, name: &SpaceName, request: PageRequest) -> Result<Page> {
    let trust = Some(engine.trust(request.trust, versions::writer_of(request.kind, None)));
    let request =
        PageRequest { name: names::checked(request.kind, &request.name)?, trust, ..request };
    let space = match request.edit {
        PageEdit::Set(_) | PageEdit::Append(_) => engine.space_for_writing(name)?,
        _ => engine.find_space(name)?.ok_or_else(|| no_page(request.kind, &request.name))?,
    };
    change(engine, &space, |tx, space| versions::write(tx, space, &engine.options, request, None))
}

/// Commits what `body` does to pages, and embeds those that are recallable.
fn change<T>(
    engine: &Engine,
    space: &SpaceRow,
    body: impl FnOnce(&mut Tx, &mut SpaceRow) -> Result<T>,
) -> Result<T> {
    let (reply, space, first, has_jobs) = engine.store.write(space.id, |tx, space| {
        let first = space.last_change + 1;
        let reply = body(tx, space)?;
        Ok((reply, space.clone(), first, tx.backlog(space.id, first..i64::MAX)? > 0))
    })?;
    match has_jobs {
        true => drop(write::follow_up(engine, &space, Scope::Since(first))),
        false => write::pack(engine, &space),
    }
    Ok(reply)
}

pub(crate) fn get(engine: &Engine, space: &SpaceName, kind: PageKind, name: &str) -> Result<Page> {
    read(engine, space, (kind, name), |tx, space, found| {
        let Some(mut row) = found.live().cloned() else { return Ok(None) };
        profile::bring_up_to_date(tx, space, &engine.options, None, &mut row)?;
        shown(engine, row.page).map(Some)
    })
}

/// The page after the guard on reads.
fn shown(engine: &Engine, mut page: Page) -> Result<Page> {
    match engine.options.guard.passes_page(&mut page) {
        true => Ok(page),
        false => Err(Error::refused(format!(
            "the guard withholds the {} {}",
            page.kind,
            quoted(&page.name)
        ))
        .with_hint(
            "it was stored under another policy; `memwell guard scan` puts it up for review",
        )),
    }
}

/// Those that the caller sees, by name. `beliefs` are the space's, if the process has them at hand.
pub(crate) fn visible(
    engine: &Engine,
    tx: &mut Tx,
    space: &SpaceRow,
    kind: PageKind,
    beliefs: Option<&Beliefs>,
) -> Result<Vec<Page>> {
    let mut rows = tx.pages(space.id, kind)?;
    held::overlay(tx, space.id, (kind, None), &mut rows)?;
    for row in &mut rows {
        profile::bring_up_to_date(tx, space, &engine.options, beliefs, row)?;
    }
    let mut pages: Vec<_> = rows.into_iter().map(|row| row.page).collect();
    pages.retain_mut(|page| !page.is_deleted() && engine.shows_page(page));
    Ok(pages)
}

pub(crate) fn history(
    engine: &Engine,
    space: &SpaceName,
    kind: PageKind,
    name: &str,
) -> Result<Pages> {
    read(engine, space, (kind, name), |tx, space, found| {
        let Some(latest) = found.latest else { return Ok(None) };
        let versions = tx.page_versions(space.id, latest.id)?.into_iter();
        let mut pages: Vec<_> = versions.map(|row| row.page).collect();
        // The owner needs the whole history to review it.
        pages.retain_mut(|page| engine.options.guard.passes_page(page) || engine.is_owner());
        Ok(Some(Pages { pages }))
    })
}

/// `body` returns `None` where what it needs of the page isn't there.
fn read<T>(
    engine: &Engine,
    space: &SpaceName,
    (kind, name): (PageKind, &str),
    body: impl FnOnce(&mut Tx, &SpaceRow, Found) -> Result<Option<T>>,
) -> Result<T> {
    let name = &names::checked(kind, name)?;
    let found = engine.store.read(|tx| {
        let Some(space) = tx.space_named(space)? else { return Ok(None) };
        let found = Found::as_seen(tx, space.id, kind, name)?;
        body(tx, &space, found)
    })?;
    found.ok_or_else(|| no_page(kind, name))
}

/// With `None`, the proposals of every kind.
pub(crate) fn list(engine: &Engine, name: &SpaceName, kind: Option<PageKind>) -> Result<Pages> {
    let pages = engine.store.read(|tx| match (tx.space_named(name)?, kind) {
        (Some(space), Some(kind)) => visible(engine, tx, &space, kind, None),
        (Some(space), None) => {
            Ok(tx.proposals(space.id)?.into_iter().map(|row| row.page).collect())
        }
        (None, _) => Ok(Vec::new()),
    })?;
    Ok(Pages { pages })
}

pub(crate) fn reject(
    engine: &Engine,
    space: &SpaceName,
    kind: PageKind,
    name: &str,
) -> Result<Page> {
    let name = &names::checked(kind, name)?;
    let space = engine.find_space(space)?.ok_or_else(|| no_proposal(kind, name))?;
    change(engine, &space, |tx, space| {
        let proposal = Found::named(tx, space.id, kind, name)?.proposal;
        let proposal = proposal.ok_or_else(|| no_proposal(kind, name))?;
        tx.erase_pages(space.id, &[proposal.id])?;
        tx.log(space, ChangeAction::Paged, &[]).map(|()| proposal.page)
    })
}

pub(crate) fn forget(
    engine: &Engine,
    space: &SpaceName,
    kind: PageKind,
    name: &str,
) -> Result<Forgotten> {
    let name = &names::checked(kind, name)?;
    let space = engine.find_space(space)?.ok_or_else(|| no_page(kind, name))?;
    let (after, erased) = engine.store.write(space.id, |tx, space| {
        let is_every_file = kind == PageKind::File && name == names::ROOT;
        let mut names = vec![name.clone()];
        if is_every_file {
            let files = tx.latest_pages(space.id)?.into_iter().filter(|row| row.page.kind == kind);
            names = files.map(|row| row.page.name).collect();
        }
        let mut tombstones = Tombstones::default();
        let mut erased = 0;
        for name in &names {
            tombstones.add_page(tx, space, kind, name)?;
            erased += u64::from(erase(tx, space, kind, name)?);
        }
        if erased == 0 && !is_every_file {
            return Err(no_page(kind, name));
        }
        tombstones.leave(tx, space)?;
        Ok((space.clone(), erased))
    })?;
    let wipe_due = write::erase_copies(engine, &after)?;
    Ok(Forgotten { erased, wipe_due, ..Forgotten::default() })
}

/// Erases every version of whatever has this name and the edits that wait, and says whether there was any.
pub(crate) fn erase(tx: &mut Tx, space: &mut SpaceRow, kind: PageKind, name: &str) -> Result<bool> {
    let rows = tx.pages_named(space.id, kind, name)?;
    rows.iter().filter_map(|row| row.slot).try_for_each(|slot| mirror::remove(tx, space, slot))?;
    tx.erase_pages(space.id, &rows.iter().map(|row| row.id).collect::<Vec<_>>())?;
    let edits = held::edits_of(tx, space.id, kind, name)?;
    if !edits.is_empty() {
        write::erase(tx, space, &edits, &[])?;
    }
    tx.log(space, ChangeAction::Paged, &[]).map(|()| rows.len() + edits.len() > 0)
}

fn no_page(kind: PageKind, name: &str) -> Error {
    let hint = match kind {
        PageKind::File => "view /memories to see the files".into(),
        _ => format!("list the {kind}s to see which there are"),
    };
    Error::new(ErrorKind::NotFound, format!("there is no {kind} {}", quoted(name))).with_hint(hint)
}

fn no_proposal(kind: PageKind, name: &str) -> Error {
    Error::new(ErrorKind::NotFound, format!("nothing is proposed for the {kind} {}", quoted(name)))
        .with_hint("`memwell proposals` shows what is waiting")
}
