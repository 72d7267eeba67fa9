//! A page's versions: who may make one, within which limits, and storing it.

use std::collections::BTreeSet;

use super::mirror;
use crate::store::{PageRow, Tx};
use crate::types::error::quoted;
use crate::types::{SkillFile, Slot, SpaceId, check_size, random_bytes, without_nul};
use crate::unit_of_work::UnitOfWork;
use crate::{
    ChangeAction, Error, ErrorDetail, ErrorKind, Limits, Page, PageAction, PageKind, PageSettings,
    Result, Timestamp, Trust, Writer, Zone,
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

    pub(crate) fn live(&self) -> Option<&PageRow> {
        self.latest.as_ref().filter(|row| !row.page.is_deleted())
    }

    /// 0 where there is no page.
    pub(crate) fn version(&self) -> u32 {
        self.live().map_or(0, |row| row.page.version)
    }
}

pub(crate) fn writer_of(kind: PageKind, trust: Option<Trust>) -> Trust {
    trust.unwrap_or(if kind == PageKind::File { Trust::User } else { Trust::Owner })
}

/// A block is there to be edited by agents, so only its setting closes it.
pub(super) fn is_closed_to(page: &Page, writer: Trust) -> bool {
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
