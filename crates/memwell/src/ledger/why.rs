//! The evidence and the decisions behind a memory.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::reading::{self, Extent};
use super::{Beliefs, LATEST, Ledger, Span};
use crate::types::{Act, Assertion};
use crate::{Error, MemoryId, Result, Space, Why};

impl Space {
    /// The words and decisions behind a fact, or what was made of another memory.
    pub fn why(&self, id: MemoryId) -> Result<Why> {
        let engine = &self.engine;
        engine.store.read(|tx| {
            let space = tx.space_named(&self.name)?.filter(|space| space.id == id.space);
            let space = space.ok_or_else(|| Error::no_memory(id))?;
            let now = space.now().unix_micros();
            let space = space.id;
            let mut row =
                tx.memories_by_id(space, &[id])?.pop().filter(|row| !row.memory.kind.is_fact());
            row.take_if(|row| !engine.shows(&mut row.memory));
            let slot = row.as_ref().map(|row| row.slot);
            let subjects = tx.subjects_around(id, slot)?;
            let mut ledger = reading::read(tx, space, Extent::Subjects(&subjects))?;
            ledger.assertions.retain(|assertion| !assertion.is_held);
            if row.is_none() && ledger.assertion(id).is_none() {
                return Err(Error::no_memory(id));
            }
            let beliefs = Beliefs::of(&ledger, LATEST);

            let is_own =
                |a: &&Arc<Assertion>| a.id == id || slot.is_some() && a.source_slot() == slot;
            let mut steps: BTreeMap<_, _> =
                ledger.assertions.iter().filter(is_own).map(|a| (a.number, a)).collect();
            let bears_on =
                |span: &&Span| steps.values().any(|a| span.has(a.id) || span.is_closed_by(a.id));
            let mut spans: Vec<_> = beliefs.spans().filter(bears_on).collect();
            if let Some(span) = beliefs.span(id) {
                spans = vec![span];
                steps
                    .extend(steps_of(span, &ledger).map(|assertion| (assertion.number, assertion)));
            }

            let cited =
                tx.sources_of(space, slot.as_slice())?.into_iter().map(|(_, source)| source);
            let mut sources = tx.memories_at(space, &cited.collect::<Vec<_>>())?;
            sources.retain_mut(|row| engine.shows(&mut row.memory));
            let read: Vec<_> = steps.values().filter_map(|a| a.source_slot()).chain(slot).collect();
            let guard = &engine.options.guard;
            let facts = spans.iter().map(|span| guard.redacted_fact(beliefs.fact(span, now)));
            let steps = steps.values().map(|assertion| guard.redacted_step(assertion.step()));
            Ok(Why {
                memory: row.map(|row| row.memory),
                facts: facts.collect(),
                steps: steps.collect(),
                sources: sources.into_iter().map(|row| row.memory).collect(),
                usage: tx.usage_on(space, &read)?,
            })
        })
    }
}

/// What states the fact, what ends, overrules or corrects it, what it corrects, and the attempts to end it.
fn steps_of<'a>(span: &'a Span, ledger: &'a Ledger) -> impl Iterator<Item = &'a Arc<Assertion>> {
    let replacement = span.opener().withdrawal.and_then(|withdrawal| withdrawal.replacement);
    let others = ledger.assertions.iter().filter(move |assertion| {
        Some(assertion.id) == replacement
            || assertion.withdrawal.and_then(|w| w.replacement).is_some_and(|id| span.has(id))
            || assertion.replaced.is_some_and(|id| span.has(id))
            || assertion.act == Act::Ends && assertion.target.is_some_and(|id| span.has(id))
    });
    span.members.iter().chain(&span.closer).chain(others)
}
