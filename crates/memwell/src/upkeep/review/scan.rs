//! Applying the guard's policy to what was stored under another. What it would block goes into the
//! quarantine, since only `forget` erases.

use super::{hold_for_good, page_versions};
use crate::guard::Screen;
use crate::ledger::{self, Extent, LATEST, stating};
use crate::store::MemoryRow;
use crate::types::{Act, Assertion};
use crate::unit_of_work::UnitOfWork;
use crate::upkeep::erasure::erase;
use crate::upkeep::resummarising;
use crate::{
    Cause, Finding, GuardAction, Hold, MemoryId, PageName, Result, ScanRequest, Scanned,
    ScannedItem, Space,
};

const EXCERPT_BYTES: usize = 200;

impl Space {
    /// Applies [`Options::guard`] to what is stored. It redacts for good, and quarantines what the
    /// policy would block.
    pub fn scan(&self, request: &ScanRequest) -> Result<Scanned> {
        let engine = &self.as_owner(Cause::Scan, "scan")?;
        let Some(space) = engine.existing_space(&self.name)? else { return Ok(Scanned::default()) };
        let scanned = engine.write_or_dry_run(space.id, request.dry_run, |work| {
            let mut scanned = Scanned::default();
            scan_memories(work, &mut scanned)?;
            scan_facts(work, &mut scanned)?;
            for latest in work.tx.latest_pages(work.space.id)? {
                scanned.scanned += 1;
                let (text, findings, id) = page_versions::scan(work, &latest)?;
                scanned.note(id, Some(latest.page.named()), &text, findings);
            }
            Ok(scanned)
        })?;
        if !request.dry_run {
            engine.await_wipe()?;
        }
        Ok(scanned)
    }
}

impl Scanned {
    fn note(
        &mut self,
        id: Option<MemoryId>,
        page: Option<PageName>,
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

fn scan_memories(work: &mut UnitOfWork, scanned: &mut Scanned) -> Result<()> {
    let guard = &work.options().guard;
    let mut clean = Vec::new();
    let mut fingerprint = 0;
    let space = &*work.space;
    let mut rows = work.tx.memories_where(space, |tx, MemoryRow { slot, memory, .. }| {
        if memory.is_copy() {
            return Ok(false);
        }
        scanned.scanned += 1;
        // What waits already is only redacted.
        let is_settled = memory.clearance.is_released || memory.is_quarantined();
        let mut screen = guard.screen_of(memory).in_space(space.is_shared).released(is_settled);
        let mut history = guard.screen_of(memory).released(true);
        let earlier =
            if memory.version > 1 { tx.earlier_versions(space.id, *slot)? } else { Vec::new() };
        for mut old in earlier {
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
        scanned.note(Some(memory.id), None, &memory.text, findings);
        Ok(true)
    })?;
    work.tx.mark_cleared_by(work.space.id, fingerprint, &clean)?;

    let summaries: Vec<_> =
        rows.extract_if(.., |row| row.memory.kind.is_summary()).map(|row| row.slot).collect();
    rows.iter().try_for_each(|row| work.tx.rewrite_memory(work.space.id, row))?;
    hold_for_good(work, &mut rows)?;
    let memories = rows.iter().map(|row| (row.slot, &row.memory));
    work.queue_embedding(memories.clone())?;
    memories.clone().try_for_each(|memory| work.queue_extraction([memory]))?;
    work.log_findings(memories)?;
    let erased = erase(work, &summaries, &[])?;
    resummarising::queue(work, &erased, &Default::default())
}

/// A fact's words never change, so one with a finding is erased. If it holds, it is stated anew
/// without its secrets, or waits.
fn scan_facts(work: &mut UnitOfWork, scanned: &mut Scanned) -> Result<()> {
    let ledger = ledger::read(work.tx, work.space.id, Extent::All)?;
    let mut flagged = Vec::new();
    for assertion in ledger.assertions.iter().filter(|assertion| assertion.act != Act::Dropped) {
        scanned.scanned += u64::from(assertion.evidence.is_none());
        let mut statement = assertion.statement();
        let keys = crate::guard::keys_of_fact([&*statement.subject], statement.relation.as_deref());
        let mut screen = Screen::new(&work.options().guard, assertion.trust, keys)
            .released(assertion.is_released);
        screen.statement(&mut statement);
        if !screen.findings().is_empty() {
            flagged.push((assertion, statement, screen));
        }
    }
    let ids: Vec<_> = flagged.iter().map(|(assertion, ..)| assertion.id).collect();
    let erased = erase(work, &[], &ids)?;
    resummarising::queue(work, &erased, &Default::default())?;
    let is_kept =
        |a: &Assertion| a.act == Act::Holds && a.stands_at(LATEST) && a.evidence.is_none();
    for (assertion, statement, screen) in flagged {
        let text = statement.text.clone().unwrap_or_default();
        let id = is_kept(assertion).then(|| stating::restate(work, assertion, statement, &screen));
        scanned.note(id.transpose()?, None, &text, screen.into_findings());
    }
    Ok(())
}
