//! Which of the duplicates that a policy names may be merged.

use super::{Dreamer, DuplicateFact};
use crate::facts::{Beliefs, Key, LATEST, Name, Names, Span, name_of};
use crate::policy::{Duplicate, Survey};
use crate::{MemoryId, Trust};

impl Dreamer<'_> {
    /// Returns what is believed once the planned merges are made.
    pub(super) fn merge_duplicates(&mut self) -> Beliefs {
        let beliefs = Beliefs::of(&self.ledger, LATEST);
        let now = self.now.unix_micros();
        let is_surveyed =
            |span: &Span| beliefs.is_current(span, now) && span.opener().trust > Trust::External;
        let is_known = |name: &str| beliefs.about(Key::of(name)).any(is_surveyed);
        let spans = beliefs.spans.iter().rev().filter(|span| is_surveyed(span));
        let mut survey = Survey {
            facts: spans.map(|span| beliefs.fact(span, now)).collect(),
            entities: beliefs.entities(),
        };
        survey.entities.retain(|entity| is_known(&entity.name));
        if survey.facts.is_empty() {
            return beliefs;
        }
        let policy = &*self.engine.options.policy;
        let found = self.ask("finding duplicates", |meter| policy.consolidate(&survey, meter));
        for duplicate in found.into_iter().flatten() {
            match duplicate {
                Duplicate::Entities { alias, entity } => {
                    let alias = name_of(&alias, None);
                    let entity = name_of(&entity, None);
                    let are_known = is_known(&alias.spelling) && is_known(&entity.spelling);
                    if are_known && self.may_merge(&beliefs, &alias, &entity) {
                        self.plan_merge(alias, entity);
                    }
                }
                Duplicate::Facts(a, b) => {
                    let [a, b] = [a, b].map(|id| beliefs.span(id).filter(|span| is_surveyed(span)));
                    let duplicate = a.zip(b).and_then(|(a, b)| self.duplicate_fact(a, b));
                    self.plan.duplicates.extend(duplicate);
                }
            }
        }
        // Facts that the merges make one are no longer duplicates.
        let merged = Beliefs::of(&self.ledger, LATEST);
        let opens =
            |id: MemoryId| merged.span(id).is_some_and(|s| s.opener().id == id && s.holds_at(now));
        self.plan.duplicates.retain(|duplicate| opens(duplicate.id) && opens(duplicate.of));
        merged
    }

    /// Not what is one already, is of different types, has been parted, or has facts of the
    /// owner's, which a merge could end.
    fn may_merge(&self, beliefs: &Beliefs, alias: &Name, entity: &Name) -> bool {
        let names = Names::at(&self.ledger.merges, LATEST);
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
            && !self.ledger.merges.iter().any(|merge| pair(&merge.alias, &merge.entity) == wanted)
    }

    /// The later of the two, unless they differ in subject or trust, or it has been restored.
    fn duplicate_fact(&self, a: &Span, b: &Span) -> Option<DuplicateFact> {
        let order = |span: &Span| (span.opener().start().unix_micros(), span.opener().number);
        let (kept, later) = if order(a) < order(b) { (a, b) } else { (b, a) };
        let of = kept.opener().id;
        let id = later.opener().id;
        let slot = later.opener().slot?;
        let is_planned = |d: &DuplicateFact| d.id == id || d.id == of || d.of == id;
        let may_merge = of != id
            && kept.lane.subject == later.lane.subject
            && kept.opener().trust == later.opener().trust
            && self.outline(slot)?.restored_at.is_none()
            && !self.plan.duplicates.iter().any(is_planned);
        may_merge.then_some(DuplicateFact { id, slot, of })
    }
}
