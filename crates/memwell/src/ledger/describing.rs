//! Facts and entities as the API shows them.

use foldhash::HashSet;

use super::beliefs::Beliefs;
use super::timeline::Span;
use crate::types::NameKey;
use crate::{Entity, Fact, FactStatus};

impl Beliefs {
    pub(crate) fn fact(&self, span: &Span, as_of: i64) -> Fact {
        let opener = span.opener();
        let names = &self.lanes.names;
        let terms = &opener.terms;
        let recorded = span.members.iter().map(|member| member.recorded_at);
        let created_at = recorded.min_by_key(|at| at.unix_micros()).unwrap_or(opener.recorded_at);
        let closed_at = span.closer.as_ref().map(|closer| {
            std::cmp::max_by_key(closer.recorded_at, created_at, |at| at.unix_micros())
        });
        let sources = span.supporters().flat_map(|member| {
            member.cited().map(|(_, id)| id).chain(member.evidence.is_none().then_some(member.id))
        });
        let mut seen = HashSet::default();
        Fact {
            id: opener.id,
            text: terms.text.clone(),
            subject: names.spelling(&terms.subject).into(),
            relation: self.lanes.relation_name(terms),
            object: terms.object.as_ref().map(|object| names.spelling(object).into()),
            fact_type: terms.fact_type,
            status: span.status_at(as_of),
            valid_at: span.start,
            invalid_at: span.end,
            created_at,
            expired_at: match span.void {
                Some(FactStatus::Withdrawn) => opener.withdrawal.map(|withdrawal| withdrawal.at),
                _ => closed_at,
            },
            superseded_by: self.successor(span).map(|successor| successor.opener().id),
            trust: opener.trust,
            sources: sources.filter(|id| seen.insert(*id)).collect(),
            archived: self.is_archived(span),
        }
    }

    pub(crate) fn entity(&self, name: NameKey) -> Option<Entity> {
        let names = &self.lanes.names;
        let key = names.entity(name);
        let mut written = self.about(key).flat_map(|span| span.opener().terms.names());
        let first = written.find(|name| names.entity(name.key) == key)?;
        let mut aliases: Vec<String> = names.aliases(key).map(|(_, name)| name.into()).collect();
        aliases.sort();
        Some(Entity {
            name: names.spelling(first).into(),
            entity_type: self.type_of(key),
            aliases,
            facts: self.about(key).count() as u64,
        })
    }

    /// Those with the most facts first.
    pub(crate) fn entities_among(&self, names: impl IntoIterator<Item = NameKey>) -> Vec<Entity> {
        let keys: HashSet<_> =
            names.into_iter().map(|name| self.lanes.names.entity(name)).collect();
        let mut all: Vec<_> = keys.into_iter().filter_map(|key| self.entity(key)).collect();
        all.sort_by(|a, b| b.facts.cmp(&a.facts).then_with(|| a.name.cmp(&b.name)));
        all
    }
}
