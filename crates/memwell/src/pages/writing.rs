//! From a request to a page's next version: the edit, the guard, and whether it has to wait.

use std::collections::BTreeSet;

use super::versions::{
    PageState, admit_text, blank, by_memwell, check_version, check_writer, commit, is_closed_to,
    next_version, propose, writer_of,
};
use super::{editing, file_tree, guarding, held, no_page, no_proposal, profile};
use crate::ingest::forgotten;
use crate::store::{MemoryRow, PageRow, Tx};
use crate::types::error::quoted;
use crate::types::{Slot, SpaceId, validate_label};
use crate::unit_of_work::{UnitOfWork, screening};
use crate::{
    Error, ErrorDetail, ErrorKind, Hold, Memory, Page, PageAction, PageEdit, PageKind, PageRequest,
    Result, Trust, Writer,
};

/// The request's name has been checked, and its trust held to the channel's. `released` is the note
/// that the request has waited as.
pub(crate) fn write(
    work: &mut UnitOfWork,
    mut request: PageRequest,
    released: Option<&Memory>,
) -> Result<Page> {
    let kind = request.kind;
    let name = &request.name.clone();
    let author = released.map_or(work.tx.writer, |note| &note.writer);
    let writer = writer_of(kind, request.trust);
    let is_pending = released.is_none() && screening::is_pending(work.space, author, writer)?;
    let read = if is_pending { PageState::as_seen } else { PageState::named };
    let mut found = read(work.tx, work.space.id, kind, name)?;
    // An agent's rewrite of the owner's skill is worth a look, and not an error.
    let is_proposal = kind == PageKind::Skill
        && found.live().is_some_and(|row| is_closed_to(&row.page, writer))
        && matches!(request.edit, PageEdit::Set(_));
    check_writer(kind, writer, found.latest.as_ref().filter(|_| !is_proposal).map(|r| &r.page))?;
    check_version(kind, name, found.version(), request.if_version)?;
    // An edit applies to the profile as its writer has read it.
    if let Some(latest) = &mut found.latest
        && !matches!(request.edit, PageEdit::Accept | PageEdit::Delete | PageEdit::Revert(_))
        && let Some(sources) = profile::bring_up_to_date(
            work.tx,
            work.space,
            work.options(),
            Default::default(),
            latest,
        )?
        && !is_pending
    {
        let page = by_memwell(latest.page.clone(), PageAction::Set);
        let sources = Vec::from_iter(BTreeSet::from_iter(sources));
        latest.page = commit(work, Some(latest), page, &sources)?;
    }
    let live = found.live().map(|row| &row.page);

    let (mut guard, trust) = guarding::before(work, &mut request, live, released.is_some())?;
    let (mut page, sources) = edited(work.tx, work.space.id, &found, &request, trust, author)?;
    configure(&mut page, &request, writer, found.latest.is_some())?;
    guarding::after(work, &mut guard, live, &mut page)?;
    if !page.is_deleted() {
        admit_text(&mut page, &work.options().limits)?;
    }
    let is_same = |live: &&Page| {
        (&live.text, &live.settings) == (&page.text, &page.settings)
            && !matches!(page.action, PageAction::Deleted | PageAction::Accepted)
            && live.trust >= page.trust
    };
    if let Some(unchanged) = live.filter(is_same) {
        return Ok(Page { findings: page.findings, ..unchanged.clone() });
    }
    if request.relayed && released.is_none() {
        forgotten::refuse_in(work.tx, work.space, &page.text, live.map_or("", |live| &live.text))?;
    }
    if kind == PageKind::File && live.is_none() {
        file_tree::check_vacant(&file_tree::sizes(work.tx, work.space.id)?, name)?;
    }
    if guard.holds() || is_pending && !is_proposal {
        let hold = if guard.holds() { Hold::Quarantined } else { Hold::Pending };
        let held = Some((hold, held::hold(work, request, &page, &guard, hold)?.id));
        let shown = match hold {
            Hold::Pending => Page { version: next_version(found.latest.as_ref()), ..page },
            _ => live.cloned().unwrap_or_else(|| blank(kind, name, None, trust, author)),
        };
        return Ok(Page { held, findings: guard.into_findings(), ..shown });
    }
    if is_proposal {
        return propose(work, &found, page, &[]).map(|row| row.page);
    }
    if let (PageEdit::Accept, Some(proposal)) = (&request.edit, &found.proposal) {
        work.tx.erase_pages(work.space.id, &[proposal.id])?;
    }
    commit(work, found.latest.as_ref(), page, &sources)
}

/// The page with its new text, and the memories that a generated text rests on.
fn edited(
    tx: &mut Tx,
    space: SpaceId,
    found: &PageState,
    request: &PageRequest,
    writer: Trust,
    author: &Writer,
) -> Result<(Page, Vec<Slot>)> {
    let PageRequest { kind, ref name, .. } = *request;
    let live = || found.live().ok_or_else(|| no_page(kind, name));
    let mut page = blank(kind, name, found.latest.as_ref(), writer, author);
    let base = found.live().map(|row| &row.page);
    // The words that stay keep their trust.
    let mut kept = base.map(|base| base.trust);
    let mut origin = None;
    (page.action, page.text) = match &request.edit {
        PageEdit::Keep => (PageAction::Configured, origin.insert(live()?).page.text.clone()),
        PageEdit::Revert(version) => {
            let latest = found.latest.as_ref().ok_or_else(|| no_page(kind, name))?;
            let old = tx.page_version(space, latest.id, *version)?.map(|row| row.page);
            let old = old.filter(|old| !old.is_deleted()).ok_or_else(|| {
                Error::new(ErrorKind::NotFound, format!("no version {version} has a text"))
                    .with_hint(format!("the {kind}'s history shows its versions"))
            })?;
            kept = Some(old.trust);
            (PageAction::Reverted, old.text)
        }
        PageEdit::Accept => {
            let proposal = origin.insert(accepted(found, request, writer)?);
            kept = None;
            (PageAction::Accepted, proposal.page.text.clone())
        }
        edit => {
            kept.take_if(|_| matches!(edit, PageEdit::Set(_)));
            editing::apply(kind, base.map(|base| &*base.text), edit)
                .ok_or_else(|| no_page(kind, name))??
        }
    };
    page.trust = kept.map_or(writer, |kept| kept.min(writer));
    let Some(origin) = origin else { return Ok((page, Vec::new())) };
    page.generated = origin.page.generated;
    Ok((page, tx.page_sources(space, origin.id, Some(origin.page.version))?))
}

fn accepted<'a>(found: &'a PageState, request: &PageRequest, writer: Trust) -> Result<&'a PageRow> {
    let PageRequest { kind, ref name, .. } = *request;
    let version = found.version();
    let proposal = found.proposal.as_ref().ok_or_else(|| no_proposal(kind, name))?;
    if writer < Trust::Owner {
        return Err(Error::refused("only the owner can accept a proposal")
            .with_hint("ask the owner")
            .with_detail(ErrorDetail::ProposalWaits));
    }
    if proposal.base != version && request.if_version.is_none() {
        let message = format!("the {kind} {} has changed since this was proposed", quoted(name));
        return Err(Error::new(ErrorKind::Conflict, message)
            .with_hint(format!("to replace it all the same, accept it for version {version}"))
            .with_detail(ErrorDetail::StaleProposal { current: version }));
    }
    Ok(proposal)
}

fn configure(page: &mut Page, request: &PageRequest, writer: Trust, exists: bool) -> Result<()> {
    let before = page.settings.clone();
    let settings = &mut page.settings;
    if let Some(description) = &request.description {
        settings.description = Some(description.trim().into()).filter(|d: &String| !d.is_empty());
    }
    settings.limit = request.limit.or(settings.limit);
    settings.read_only = request.read_only.unwrap_or(settings.read_only);
    if let Some(agents) = &request.agents {
        settings.agents.clone_from(agents);
        settings.agents.sort_unstable();
        settings.agents.dedup();
    }
    if *settings == before {
        return Ok(());
    }
    if page.kind != PageKind::Block {
        return Err(Error::invalid(format!("a {} has no settings", page.kind))
            .with_hint("they are for blocks; a skill's description is in its front matter"));
    }
    if writer < Trust::Owner && (exists || settings.read_only || settings.limit > before.limit) {
        return Err(Error::refused("only the owner can change a block's settings")
            .with_hint("change its text alone"));
    }
    settings.agents.iter().try_for_each(|agent| validate_label("agent", agent))?;
    settings.description.iter().try_for_each(|text| validate_label("description", text))
}

/// A whole text, or a deletion, overwrites only the page that it was made on, and the edits that
/// its writer had made before it.
pub(crate) fn release(work: &mut UnitOfWork, row: &MemoryRow) -> Result<()> {
    let MemoryRow { slot, memory: note, .. } = row;
    let (request, base) = held::request_of(note)?;
    let kind = request.kind;
    let name = request.name.clone();
    let before = PageState::named(work.tx, work.space.id, kind, &name)?.latest;
    if let Some(page) = &before
        && matches!(request.edit, PageEdit::Set(_) | PageEdit::Delete)
    {
        let is_own_earlier = |(writer, held_as): &(Writer, Option<Slot>)| {
            writer.person() == note.writer.person() && held_as.is_some_and(|other| other < *slot)
        };
        if !work.tx.writers_after(work.space.id, page.id, base)?.iter().all(is_own_earlier) {
            let message = format!("the {kind} has changed since");
            return Err(Error::new(ErrorKind::Conflict, message)
                .with_hint("write what you want of it yourself, then drop the held one")
                .with_detail(ErrorDetail::WouldOverwrite { id: note.id }));
        }
    }
    write(work, request, Some(note))?;
    let after = PageState::named(work.tx, work.space.id, kind, &name)?.latest;
    let version = |row: &PageRow| row.page.version;
    match after.filter(|after| Some(version(after)) != before.as_ref().map(version)) {
        Some(new) => work.tx.mark_held_as(work.space.id, new.id, *slot),
        None => Ok(()),
    }
}
