//! Which of the duplicates that a policy names may be merged.

use std::sync::Arc;

use super::scope::Scope;
use super::{Dreamer, DuplicateFact};
use crate::ledger::{Beliefs, LATEST, Ledger, Names, Span, name_of};
use crate::policy::{Duplicate, Survey};
use crate::types::{Merge, Name, NameKey};
use crate::{MemoryId, Result, Trust};

/// How many facts a partial pass compares with each other.
const LATEST_FACTS: usize = 200;

impl Dreamer<'_> {
    /// Returns what is believed once the planned merges are made.
    pub(super) fn merge_duplicates(&mut self, beliefs: Arc<Beliefs>) -> Result<Arc<Beliefs>> {
        let now = self.now.unix_micros();
        let is_surveyed =
            |span: &Span| beliefs.is_current(span, now) && span.opener().trust > Trust::External;
        let is_known = |name: &str| beliefs.about(NameKey::of(name)).any(is_surveyed);
        let spans = beliefs.spans().rev().filter(|span| is_surveyed(span));
        let most = if self.scope == Scope::Everything { usize::MAX } else { LATEST_FACTS };
        let spans: Vec<_> = spans.take(most).collect();
        let names = spans.iter().flat_map(|span| span.opener().terms.names());
        let survey = Survey {
            facts: spans.iter().map(|span| beliefs.fact(span, now)).collect(),
            entities: beliefs.entities_among(names.map(|name| name.key)),
        };
        if survey.facts.is_empty() {
            return Ok(beliefs);
        }
        let mut merges = beliefs.ledger.merges.clone();
        let policy = &*self.engine.options.policy;
        let found = self.ask("finding duplicates", |meter| policy.consolidate(&survey, meter));
        for duplicate in found.into_iter().flatten() {
            match duplicate {
                Duplicate::Entities { alias, entity } => {
                    let alias = name_of(&alias, None);
                    let entity = name_of(&entity, None);
                    let are_known = is_known(&alias.spelling) && is_known(&entity.spelling);
                    if are_known && may_merge(&beliefs, &merges, &alias, &entity) {
                        self.plan.merges.push((alias.clone(), entity.clone()));
                        let merge =
                            Merge { number: 0, alias, entity, merged_at: 0, undone_at: None };
                        merges.push(merge);
                    }
                }
                Duplicate::Facts(a, b) => {
                    let [a, b] = [a, b].map(|id| beliefs.span(id).filter(|span| is_surveyed(span)));
                    if let Some((a, b)) = a.zip(b) {
                        self.plan_duplicate(a, b)?;
                    }
                }
            }
        }
        if self.plan.merges.is_empty() {
            return Ok(beliefs);
        }
        // Facts that the merges make one are no longer duplicates.
        let merged = Beliefs::of(&Ledger { merges, ..beliefs.ledger.clone() }, LATEST);
        let opens =
            |id: MemoryId| merged.span(id).is_some_and(|s| s.opener().id == id && s.holds_at(now));
        self.plan.duplicates.retain(|duplicate| opens(duplicate.id) && opens(duplicate.of));
        Ok(merged.into())
    }

    /// Plans to merge the later into the earlier, unless they differ in subject or trust, or it has been restored.
    fn plan_duplicate(&mut self, a: &Span, b: &Span) -> Result<()> {
        let order = |span: &Span| (span.opener().start().unix_micros(), span.opener().number);
        let (kept, later) = if order(a) < order(b) { (a, b) } else { (b, a) };
        let of = kept.opener().id;
        let id = later.opener().id;
        let Some(slot) = later.opener().slot else { return Ok(()) };
        let outline = self.engine.store.read(|tx| tx.outlines_at(self.space.id, &[slot]))?.pop();
        let is_planned = |d: &DuplicateFact| d.id == id || d.id == of || d.of == id;
        if of != id
            && kept.lane.subject == later.lane.subject
            && kept.opener().trust == later.opener().trust
            && outline.is_some_and(|outline| outline.restored_at.is_none())
            && !self.plan.duplicates.iter().any(is_planned)
        {
            self.plan.duplicates.push(DuplicateFact { id, slot, of });
        }
        Ok(())
    }
}

/// Not what is one already, is of different types, has been parted, or has facts of the
/// owner's, which a merge could end.
fn may_merge(beliefs: &Beliefs, merges: &[Merge], alias: &Name, entity: &Name) -> bool {
    let names = Names::at(merges, LATEST);
    let pair = |a: &Name, b: &Name| {
        let a = names.entity(a.key);
        let b = names.entity(b.key);
        (a.min(b), a.max(b))
    };
    let wanted = pair(alias, entity);
    let vocabulary = &beliefs.lanes.vocabulary;
    let types = beliefs.type_of(alias.key).zip(beliefs.type_of(entity.key));
    let mut facts = beliefs.about(alias.key).chain(beliefs.about(entity.key));
    wanted.0 != wanted.1
        && facts.all(|span| span.opener().trust < Trust::Owner)
        && types.is_none_or(|(a, b)| vocabulary.is_a(&a, &b) || vocabulary.is_a(&b, &a))
        && !merges.iter().any(|merge| pair(&merge.alias, &merge.entity) == wanted)
}
