//! Applying the guard's policy to what was stored under another. What it would block goes into the
//! quarantine, since only `forget` erases.

use super::uproot;
use crate::engine::Engine;
use crate::facts::{Act, Assertion, LATEST};
use crate::guard::Screen;
use crate::store::{MemoryRow, SpaceRow, Subjects, Tx};
use crate::write::{self, Scope, embed, extract, record};
use crate::{
    Finding, GuardAction, Hold, Kind, MemoryId, Options, PageName, Result, ScanRequest, Scanned,
    ScannedItem, SpaceName, pages,
};

const EXCERPT_BYTES: usize = 200;

pub(crate) fn scan(engine: &Engine, name: &SpaceName, request: &ScanRequest) -> Result<Scanned> {
    let Some(before) = engine.find_space(name)? else { return Ok(Scanned::default()) };
    engine.models.agree_with(&before)?;
    let (scanned, after) =
        engine.store.write_or_rehearse(before.id, request.dry_run, |tx, space| {
            let mut scanned = Scanned::default();
            scan_memories(tx, space, &engine.options, &mut scanned)?;
            scan_facts(tx, space, &engine.options, &mut scanned)?;
            for latest in tx.latest_pages(space.id)? {
                scanned.scanned += 1;
                let (text, findings, id) =
                    pages::undoing::scan(tx, space, &engine.options, &latest)?;
                scanned.note((id, Some(latest.page.named())), &text, findings);
            }
            Ok((scanned, space.clone()))
        })?;
    if !request.dry_run {
        write::erase_copies(engine, &after)?;
        write::follow_up(engine, &after, Scope::Since(before.last_change + 1));
    }
    Ok(scanned)
}

impl Scanned {
    fn note(
        &mut self,
        (id, page): (Option<MemoryId>, Option<PageName>),
        text: &str,
        findings: Vec<Finding>,
    ) {
        match findings.iter().map(|finding| finding.action).max() {
            None => return,
            Some(GuardAction::Quote) => self.quoted += 1,
            Some(GuardAction::Redact) => self.redacted += 1,
            Some(_) => self.quarantined += 1,
        }
        let text = text[..text.floor_char_boundary(EXCERPT_BYTES)].into();
        self.items.push(ScannedItem { id, page, text, findings });
    }
}

fn scan_memories(
    tx: &mut Tx,
    space: &mut SpaceRow,
    options: &Options,
    scanned: &mut Scanned,
) -> Result<()> {
    let guard = &options.guard;
    let mut clean = Vec::new();
    let mut fingerprint = 0;
    let is_shared = space.is_shared;
    let mut rows = tx.memories_where(space, |tx, MemoryRow { slot, memory, .. }| {
        if memory.kind == Kind::Fact || pages::page_of(memory).is_some() {
            return Ok(false);
        }
        scanned.scanned += 1;
        // What waits already is only redacted.
        let is_settled = memory.clearance.is_released || memory.is_quarantined();
        let mut screen = guard.screen_of(memory).in_space(is_shared).released(is_settled);
        let mut history = guard.screen_of(memory).released(true);
        for mut old in if memory.version > 1 {
            tx.earlier_versions(memory.id.space, *slot)?
        } else {
            Vec::new()
        } {
            old.tags.iter_mut().chain([&mut old.text]).for_each(|text| history.text(text));
            history.metadata(&mut old.metadata);
            if !history.findings().is_empty() {
                tx.rewrite_version(memory.id.space, *slot, &old)?;
            }
        }
        screen.size(memory.text.len(), None);
        screen.memory(memory);
        fingerprint = screen.clearance().policy;
        memory.findings.retain(|finding| finding.action != GuardAction::Redact);
        if screen.holds() {
            memory.held = Some(Hold::Quarantined);
        }
        let mut findings = [screen.into_findings(), history.into_findings()].concat();
        if memory.is_quoted_by_guard() {
            findings.retain(|finding| finding.action != GuardAction::Quote);
        }
        if findings.is_empty() {
            clean.extend((!guard.has_cleared(memory.clearance)).then_some(*slot));
            return Ok(false);
        }
        memory.clearance.policy = fingerprint;
        memory.findings.extend(findings.iter().cloned());
        scanned.note((Some(memory.id), None), &memory.text, findings);
        Ok(true)
    })?;
    tx.mark_cleared_by(space.id, fingerprint, &clean)?;

    let summaries: Vec<_> =
        rows.extract_if(.., |row| row.memory.kind == Kind::Summary).map(|row| row.slot).collect();
    rows.iter().try_for_each(|row| tx.rewrite_memory(space.id, row))?;
    uproot(tx, space, options, &mut rows)?;
    let memories = rows.iter().map(|row| (row.slot, &row.memory));
    embed::queue(tx, space, memories.clone())?;
    memories
        .clone()
        .try_for_each(|memory| extract::queue(tx, space, &*options.policy, [memory]))?;
    record::log_findings(tx, space, memories)?;
    if !summaries.is_empty() {
        let erased = write::erase(tx, space, &summaries, &[])?;
        write::rebuild::queue(tx, space, &*options.policy, &erased, &Default::default())?;
    }
    Ok(())
}

/// A fact's words never change, so one with a finding is erased. If it holds, it is stated anew
/// without its secrets, or waits.
fn scan_facts(
    tx: &mut Tx,
    space: &mut SpaceRow,
    options: &Options,
    scanned: &mut Scanned,
) -> Result<()> {
    let ledger = tx.ledger(space.id, Subjects::All)?;
    let mut flagged = Vec::new();
    for assertion in ledger.assertions.iter().filter(|assertion| assertion.act != Act::Dropped) {
        scanned.scanned += u64::from(assertion.evidence.is_none());
        let mut statement = assertion.statement();
        let keys = crate::guard::keys_of_fact([&*statement.subject], statement.relation.as_deref());
        let mut screen =
            Screen::new(&options.guard, assertion.trust, keys).released(assertion.is_released);
        screen.statement(&mut statement);
        if !screen.findings().is_empty() {
            flagged.push((assertion, statement, screen));
        }
    }
    if flagged.is_empty() {
        return Ok(());
    }
    let ids: Vec<_> = flagged.iter().map(|(assertion, ..)| assertion.id).collect();
    let erased = write::erase(tx, space, &[], &ids)?;
    write::rebuild::queue(tx, space, &*options.policy, &erased, &Default::default())?;
    let is_kept =
        |a: &Assertion| a.act == Act::Holds && a.stands_at(LATEST) && a.evidence.is_none();
    for (assertion, statement, screen) in flagged {
        let text = statement.text.clone().unwrap_or_default();
        let id = is_kept(assertion)
            .then(|| write::stating::restate(tx, space, options, (assertion, statement), &screen));
        scanned.note((id.transpose()?, None), &text, screen.into_findings());
    }
    Ok(())
}
