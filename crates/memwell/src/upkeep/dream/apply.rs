//! Carries out a plan, as far as what it rests on is still there.

use super::{DreamPlan, Dreamer};
use crate::ingest::summary;
use crate::ledger::{Beliefs, Extent, LATEST, Revision};
use crate::pages::profile;
use crate::store::{DreamReport, DreamRow, FullPass};
use crate::types::{Assertion, Slot};
use crate::unit_of_work::UnitOfWork;
use crate::{ChangeAction, DreamAction, Error, ErrorDetail, ErrorKind, Grounds, MemoryId, Result};

pub(super) fn apply(
    work: &mut UnitOfWork,
    dreamer: &Dreamer,
    full_pass: Option<FullPass>,
) -> Result<DreamRow> {
    let last_number = dreamer.last_dream.as_ref().map_or(0, |dream| dream.number);
    if work.tx.dreams(work.space.id, 1)?.pop().map_or(0, |dream| dream.number) != last_number {
        let message = "another process has just dreamt in this space";
        return Err(Error::new(ErrorKind::Conflict, message)
            .with_hint("see its report")
            .with_detail(ErrorDetail::AlreadyDreamt));
    }
    let plan = &dreamer.plan;
    let mut report = DreamReport {
        policy: dreamer.engine.options.policy.name().into(),
        failures: plan.failures.clone(),
        sessions_left: plan.sessions_left,
        usage: plan.usage,
        learnt_until: plan.learnt_until,
        last_change: dreamer.space.last_change,
        full_pass,
        ..DreamReport::default()
    };
    let merged = merge(work, plan, &mut report)?;
    for (slot, draft) in summary::store(work, &plan.drafts)? {
        report.items.push((super::report::action_of(draft), slot.into()));
    }
    let mut archived = Vec::new();
    for (action, slots) in [
        (DreamAction::MergedFacts, &merged),
        (DreamAction::RetiredSummary, &plan.retired),
        (DreamAction::Archived, &plan.archived),
    ] {
        let moved = work.tx.archive(work.space.id, slots)?;
        report.items.extend(moved.iter().map(|&slot| (action, i64::from(slot))));
        archived.extend(moved);
    }
    archived.sort_unstable();
    work.log_any(ChangeAction::Archived, &archived)?;
    let has_new_profile =
        report.items.iter().any(|(action, _)| *action == DreamAction::WroteProfile);
    let proposed = profile::publish(work, has_new_profile)?;
    report.items.extend(proposed.map(|page| (DreamAction::ProposedProfile, page)));
    for lesson in &plan.lessons {
        report.items.extend(lesson.propose(work)?.map(|page| (lesson.action, page)));
    }
    let row = DreamRow {
        number: last_number + 1,
        at: work.space.now().unix_micros(),
        next_slot: dreamer.space.next_slot,
        undone_at: None,
        report,
    };
    work.tx.save_dream(work.space.id, &row).map(|()| row)
}

/// Returns the facts whose sources another has taken over.
fn merge(work: &mut UnitOfWork, plan: &DreamPlan, report: &mut DreamReport) -> Result<Vec<Slot>> {
    let mut merged = Vec::new();
    if plan.merges.is_empty() && plan.duplicates.is_empty() {
        return Ok(merged);
    }
    let mut revision = Revision::open(work, Extent::All)?;
    let beliefs = Beliefs::of(&revision.ledger, LATEST);
    let now = revision.now.unix_micros();
    for (alias, entity) in &plan.merges {
        if [alias, entity].iter().all(|name| beliefs.about(name.key).next().is_some()) {
            let number = revision.merge(alias.clone(), entity.clone());
            report.items.push((DreamAction::MergedEntities, number));
        }
    }
    for duplicate in &plan.duplicates {
        let [later, kept] = [duplicate.id, duplicate.of]
            .map(|id| beliefs.span(id).filter(|span| span.holds_at(now)));
        let (Some(later), Some(kept)) = (later, kept.map(|kept| kept.opener())) else { continue };
        for source in later.supporters() {
            let id = MemoryId::random(work.space.id)?;
            let terms = kept.terms.clone();
            let repeat = Assertion {
                evidence: source.evidence.clone(),
                from: Some(kept.start()),
                target: Some(kept.id),
                merges: Some(duplicate.id),
                ..Assertion::new(id, source.act, terms, revision.now, kept.trust, work.tx.writer)
            };
            report.assertions.push(revision.assert(repeat, Some(Grounds::Merged)).step);
        }
        merged.push(duplicate.slot);
    }
    revision.commit(work).map(|()| merged)
}
