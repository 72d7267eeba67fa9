//! Carries out a plan, as far as what it rests on is still there.

use super::{Dreamer, Plan, profile};
use crate::facts::{Assertion, Beliefs, LATEST};
use crate::model::Slot;
use crate::store::{DreamRow, Report, SpaceRow, Subjects, Tx};
use crate::write::{Revision, summary};
use crate::{ChangeAction, DreamAction, Error, ErrorKind, Grounds, MemoryId, Result};

pub(super) fn apply(tx: &mut Tx, space: &mut SpaceRow, dreamer: &Dreamer) -> Result<DreamRow> {
    if tx.dreams(space.id, 1)?.pop().map_or(0, |dream| dream.number) != dreamer.last_dream {
        return Err(Error::new(
            ErrorKind::Conflict,
            "another process has just dreamt in this space",
        )
        .with_hint("see its report with `memwell dream log`"));
    }
    let plan = &dreamer.plan;
    let mut report = Report {
        policy: dreamer.engine.options.policy.name().into(),
        failures: plan.failures.clone(),
        sessions_left: plan.sessions_left,
        usage: plan.usage,
        learnt_until: plan.learnt_until,
        ..Report::default()
    };
    let merged = merge(tx, space, plan, &mut report)?;
    for (slot, draft) in summary::store(tx, space, &plan.drafts)? {
        report.items.push((super::report::action_of(draft), slot.into()));
    }
    let mut archived = Vec::new();
    for (action, slots) in [
        (DreamAction::MergedFacts, &merged),
        (DreamAction::RetiredSummary, &plan.retired),
        (DreamAction::Archived, &plan.archived),
    ] {
        let moved = tx.archive(space.id, slots)?;
        report.items.extend(moved.iter().map(|&slot| (action, i64::from(slot))));
        archived.extend(moved);
    }
    archived.sort_unstable();
    if !archived.is_empty() {
        tx.log(space, ChangeAction::Archived, &archived)?;
    }
    let limits = &dreamer.engine.options.limits;
    let has_new_profile =
        report.items.iter().any(|(action, _)| *action == DreamAction::WroteProfile);
    let proposed = profile::publish(tx, space, limits, has_new_profile)?;
    report.items.extend(proposed.map(|page| (DreamAction::ProposedProfile, page)));
    for lesson in &plan.lessons {
        report.items.extend(lesson.propose(tx, space)?.map(|page| (lesson.action, page)));
    }
    let row = DreamRow {
        number: dreamer.last_dream + 1,
        at: space.now().unix_micros(),
        next_slot: dreamer.space.next_slot,
        undone_at: None,
        report,
    };
    tx.save_dream(space.id, &row).map(|()| row)
}

/// Returns the facts whose sources another has taken over.
fn merge(tx: &mut Tx, space: &mut SpaceRow, plan: &Plan, report: &mut Report) -> Result<Vec<Slot>> {
    let mut merged = Vec::new();
    if plan.merges.is_empty() && plan.duplicates.is_empty() {
        return Ok(merged);
    }
    let mut revision = Revision::open(tx, space.id, Subjects::All)?;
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
            let repeat = Assertion {
                evidence: source.evidence.clone(),
                from: Some(kept.start()),
                target: Some(kept.id),
                merges: Some(duplicate.id),
                ..Assertion::new(
                    MemoryId::random(space.id)?,
                    source.act,
                    kept.terms.clone(),
                    revision.now,
                    (kept.trust, tx.writer),
                )
            };
            report.assertions.push(revision.assert(repeat, Some(Grounds::Merged)).step);
        }
        merged.push(duplicate.slot);
    }
    revision.commit(tx, space).map(|()| merged)
}
