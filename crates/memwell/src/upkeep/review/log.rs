//! The log for people: who did what and why, with the texts looked up as they are now.

use foldhash::HashSet;

use super::Matcher;
use crate::store::{Logged, SpaceRow, Tx};
use crate::types::Slot;
use crate::{Cause, Change, ChangeAction, GuardPolicy, Log, LogRequest, Result, Space, Timestamp};

/// How many memories and decisions a change shows.
const EXAMPLES: usize = 5;

impl Space {
    /// Who changed what, and why.
    pub fn log(&self, request: &LogRequest) -> Result<Log> {
        use Cause::{Forget, Review, Rollback, Scan};
        let engine = self.engine.owner_only("read the log")?;
        engine.store.read(|tx| {
            let mut log = Log::default();
            let Some(space) = tx.space_named(&self.name)? else { return Ok(log) };
            let matcher = Matcher::new(&request.origin, &space)?;
            let wanted = wanted_slots(tx, &space, request, &matcher)?;
            let mut before =
                request.before.and_then(|number| number.try_into().ok()).unwrap_or(i64::MAX);
            loop {
                let page = tx.changes_before(space.id, before, 256)?;
                let Some(last) = page.last() else { return Ok(log) };
                before = last.number;
                for logged in
                    page.iter().filter(|logged| matcher.has_act(&logged.writer, logged.at))
                {
                    let is_wanted =
                        |slot: &Slot| wanted.as_ref().is_none_or(|wanted| wanted.contains(slot));
                    let slots: Vec<_> = logged.each_slot().filter(is_wanted).collect();
                    let is_routine = logged.action == ChangeAction::Embedded && !request.all;
                    if is_routine || wanted.is_some() && slots.is_empty() {
                        continue;
                    }
                    if log.changes.len() >= request.limit.max(1) {
                        log.next = log.changes.last().map(|change| change.number);
                        return Ok(log);
                    }
                    let change = described(tx, &engine.options.guard, &space, logged, &slots)?;
                    // An erasure also logs that the facts were worked out anew.
                    let is_echo = change.action == ChangeAction::Asserted
                        && matches!(change.cause, Forget | Rollback | Review | Scan)
                        && change.count == 0
                        && change.steps.is_empty();
                    log.changes.extend((request.all || !is_echo).then_some(change));
                }
            }
        })
    }
}

/// `None` where the request names no memories.
fn wanted_slots(
    tx: &mut Tx,
    space: &SpaceRow,
    request: &LogRequest,
    matcher: &Matcher,
) -> Result<Option<HashSet<Slot>>> {
    let mut rows = match request.memory {
        Some(id) => {
            let row = tx.memories_by_id(space.id, &[id])?.pop();
            vec![row.ok_or_else(|| crate::Error::no_memory(id))?]
        }
        None if matcher.has_place("", None) => return Ok(None),
        None => tx.memories_where(space, |_, row| Ok(matcher.has_place_of(&row.memory)))?,
    };
    rows.retain(|row| matcher.has_place_of(&row.memory));
    Ok(Some(rows.iter().map(|row| row.slot).collect()))
}

fn described(
    tx: &mut Tx,
    guard: &GuardPolicy,
    space: &SpaceRow,
    logged: &Logged,
    slots: &[Slot],
) -> Result<Change> {
    let mut rows = tx.memories_at(space.id, &slots[..slots.len().min(EXAMPLES)])?;
    // The owner is shown what would be held, but no secret.
    rows.iter_mut().for_each(|row| _ = guard.passes(&mut row.memory));
    let assertions = match logged.action {
        ChangeAction::Asserted => {
            tx.assertions_of_change(space.id, logged.number, EXAMPLES as u32)?
        }
        _ => Vec::new(),
    };
    let is_paged = logged.action == ChangeAction::Paged;
    Ok(Change {
        number: logged.number.unsigned_abs(),
        at: Timestamp::from_parts(logged.at, 0)?,
        writer: logged.writer.clone(),
        action: logged.action,
        cause: logged.cause,
        detectors: logged.detectors.clone(),
        count: slots.len() as u64,
        memories: rows.into_iter().map(|row| row.memory).collect(),
        steps: assertions.iter().map(|assertion| guard.redacted_step(assertion.step())).collect(),
        page: is_paged.then(|| tx.page_of_change(space.id, logged.number)).transpose()?.flatten(),
    })
}
