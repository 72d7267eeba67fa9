//! Making a page's next version: who may, from which version, and within which limits.

use std::collections::BTreeSet;

use super::{editing, files, guarding, held, mirror, no_page, no_proposal, profile};
use crate::ingest::forgotten;
use crate::store::{PageRow, Tx};
use crate::types::error::quoted;
use crate::types::{
    SkillFile, Slot, SpaceId, check_size, random_bytes, validate_label, without_nul,
};
use crate::unit_of_work::{UnitOfWork, screening};
use crate::{
    ChangeAction, Error, ErrorDetail, ErrorKind, Hold, Limits, Memory, Page, PageAction, PageEdit,
    PageKind, PageRequest, PageSettings, Result, Timestamp, Trust, Writer, Zone,
};

/// What there is under one name.
pub(crate) struct PageState {
    /// The page that has the name, or else the one that last had it.
    pub(crate) latest: Option<PageRow>,
    pub(crate) proposal: Option<PageRow>,
}

impl PageState {
    pub(crate) fn named(tx: &mut Tx, space: SpaceId, kind: PageKind, name: &str) -> Result<Self> {
        let (mut proposals, pages): (Vec<_>, Vec<_>) =
            tx.pages_named(space, kind, name)?.into_iter().partition(|row| row.page.version == 0);
        let order = |row: &PageRow| (!row.page.is_deleted(), row.page.updated_at.unix_micros());
        Ok(Self { latest: pages.into_iter().max_by_key(order), proposal: proposals.pop() })
    }

    /// With the caller's own pending edits.
    pub(crate) fn as_seen(tx: &mut Tx, space: SpaceId, kind: PageKind, name: &str) -> Result<Self> {
        let Self { latest, proposal } = Self::named(tx, space, kind, name)?;
        let mut rows = Vec::from_iter(latest);
        held::overlay(tx, space, kind, Some(name), &mut rows)?;
        Ok(Self { latest: rows.pop(), proposal })
    }

    pub(crate) fn live(&self) -> Option<&PageRow> {
        self.latest.as_ref().filter(|row| !row.page.is_deleted())
    }

    /// 0 where there is no page.
    pub(crate) fn version(&self) -> u32 {
        self.live().map_or(0, |row| row.page.version)
    }
}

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
        && let Some(sources) =
            profile::bring_up_to_date(work.tx, work.space, work.options(), None, latest)?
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
        files::check_vacant(&files::sizes(work.tx, work.space.id)?, name)?;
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

pub(crate) fn writer_of(kind: PageKind, trust: Option<Trust>) -> Trust {
    trust.unwrap_or(if kind == PageKind::File { Trust::User } else { Trust::Owner })
}

/// A block is there to be edited by agents, so only its setting closes it.
fn is_closed_to(page: &Page, writer: Trust) -> bool {
    let is_owners = page.kind != PageKind::Block && page.trust == Trust::Owner;
    writer < Trust::Owner && (page.settings.read_only || is_owners)
}

pub(crate) fn check_writer(kind: PageKind, writer: Trust, page: Option<&Page>) -> Result<()> {
    if writer == Trust::External && kind != PageKind::File {
        return Err(Error::refused(format!("external text can't go into a {kind}"))
            .with_hint("remember it instead; it is then shown as quoted data"));
    }
    let Some(page) = page.filter(|page| is_closed_to(page, writer)) else { return Ok(()) };
    let state = if page.settings.read_only { "read-only" } else { "the owner's" };
    Err(Error::refused(format!("the {kind} {} is {state}", quoted(&page.name)))
        .with_hint("only the owner can change it"))
}

pub(crate) fn check_version(
    kind: PageKind,
    name: &str,
    version: u32,
    expected: Option<u32>,
) -> Result<()> {
    let state = match (version, expected) {
        (_, None) => return Ok(()),
        (_, Some(expected)) if expected == version => return Ok(()),
        (0, Some(expected)) => format!("doesn't exist, so it isn't at version {expected}"),
        (_, Some(0)) => format!("exists already, at version {version}"),
        (_, Some(expected)) => format!("is at version {version}, not {expected}"),
    };
    Err(Error::new(ErrorKind::Conflict, format!("the {kind} {} {state}", quoted(name)))
        .with_hint("read it again, and give its present version with the edit"))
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

/// A version without a text or a number, with the settings that the page has.
pub(crate) fn blank(
    kind: PageKind,
    name: &str,
    latest: Option<&PageRow>,
    trust: Trust,
    writer: &Writer,
) -> Page {
    let limit = (kind == PageKind::Block).then_some(Page::DEFAULT_LIMIT);
    let defaults = PageSettings { limit, ..PageSettings::default() };
    Page {
        kind,
        name: name.into(),
        text: String::new(),
        version: 0,
        settings: latest.map_or(defaults, |row| row.page.settings.clone()),
        action: PageAction::Set,
        trust,
        generated: false,
        updated_at: Timestamp::now(&Zone::UTC),
        writer: writer.clone(),
        held: None,
        findings: Vec::new(),
        clearance: Default::default(),
    }
}

/// For a version that only takes something out, so that no rollback takes it for a writer's.
pub(crate) fn by_memwell(page: Page, action: PageAction) -> Page {
    Page { action, writer: Writer::memwell(), updated_at: Timestamp::now(&Zone::UTC), ..page }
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

/// Holds the text to its limits, and takes a skill's description from it.
pub(crate) fn admit_text(page: &mut Page, limits: &Limits) -> Result<()> {
    check_size("the text", page.text.len(), limits.text_bytes, "text_bytes")?;
    without_nul("text", &page.text)?;
    let name = quoted(&page.name);
    let length = page.text.chars().count();
    if let Some(limit) = page.settings.limit.filter(|&limit| length > limit) {
        return Err(Error::invalid(format!(
            "the block {name} would have {length} characters, {} over its limit of {limit}",
            length - limit
        ))
        .with_hint("shorten it, or have the owner raise the limit")
        .with_detail(ErrorDetail::PageTooLong));
    }
    if page.kind == PageKind::Skill {
        let skill = SkillFile::parse(&page.text)?;
        if skill.name != page.name {
            let message = format!("the skill {name} would be named {}", quoted(&skill.name));
            return Err(Error::invalid(message).with_hint("add it under its new name instead"));
        }
        page.settings.description = Some(skill.description);
    }
    Ok(())
}

pub(super) fn next_version(latest: Option<&PageRow>) -> u32 {
    latest.map_or(0, |row| row.page.version) + 1
}

/// Stores `page` as the version after `latest`.
pub(crate) fn commit(
    work: &mut UnitOfWork,
    latest: Option<&PageRow>,
    mut page: Page,
    sources: &[Slot],
) -> Result<Page> {
    page.version = next_version(latest);
    page.updated_at = work.space.now().in_utc();
    let slot = mirror::update(work, latest.and_then(|row| row.slot), &page)?;
    let id = latest.map_or_else(|| random_bytes().map(i64::from_le_bytes), |row| Ok(row.id))?;
    insert(work, PageRow { id, base: 0, slot, page }, sources).map(|row| row.page)
}

/// Stores `page` for the owner to accept. It takes the place of an earlier proposal if it has all
/// that one's new lines, or if dreaming has written both.
pub(crate) fn propose(
    work: &mut UnitOfWork,
    found: &PageState,
    page: Page,
    sources: &[Slot],
) -> Result<PageRow> {
    if let Some(earlier) = &found.proposal {
        let texts = found.live().map(|row| &row.page).into_iter().chain([&page]);
        let kept: BTreeSet<_> = texts.flat_map(|page| page.text.lines()).map(str::trim).collect();
        let is_lost = |line: &str| !line.is_empty() && !kept.contains(line);
        if !(earlier.page.generated && page.generated)
            && earlier.page.text.lines().map(str::trim).any(is_lost)
        {
            let name = quoted(&page.name);
            let message =
                format!("another proposal for the {} {name} waits for the owner", page.kind);
            let hint = "keep its new lines in yours, or propose again once the owner has accepted \
                        or rejected it";
            return Err(Error::new(ErrorKind::Conflict, message)
                .with_hint(hint)
                .with_detail(ErrorDetail::ProposalWaits));
        }
        work.tx.erase_pages(work.space.id, &[earlier.id])?;
    }
    let page = Page { version: 0, action: PageAction::Proposed, ..page };
    let id = i64::from_le_bytes(random_bytes()?);
    insert(work, PageRow { id, base: found.version(), slot: None, page }, sources)
}

fn insert(work: &mut UnitOfWork, row: PageRow, sources: &[Slot]) -> Result<PageRow> {
    work.tx.insert_page(work.space, &row, sources)?;
    work.log(ChangeAction::Paged, &[]).map(|()| row)
}
