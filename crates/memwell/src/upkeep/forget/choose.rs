//! What a request to forget stands for.

use foldhash::HashSet;

use crate::ledger::{self, Extent, LATEST, name_of};
use crate::store::{MemoryRow, SpaceRow, Tx};
use crate::text::{Folded, Name};
use crate::types::built_in::USER;
use crate::types::{Assertion, DEFAULT_SOURCE, MemoryTest, NameKey, Slot, validate_label};
use crate::unit_of_work::UnitOfWork;
use crate::{Error, ForgetScope, Memory, MemoryId, Metadata, Result, Trust};

#[derive(Default)]
pub(super) struct Chosen {
    pub(super) rows: Vec<MemoryRow>,
    /// Assertions that were asked for, and have no row among those.
    pub(super) facts: Vec<MemoryId>,
    /// Summaries that go too, whatever they cite.
    pub(super) slots: Vec<Slot>,
    /// An entity's names.
    pub(super) names: Vec<Name>,
    /// What was left alone, though it could be meant.
    pub(super) note: Option<String>,
}

/// Below the owner, only from what the asker sees.
pub(super) fn choose(work: &mut UnitOfWork, scope: &ForgetScope, trust: Trust) -> Result<Chosen> {
    let UnitOfWork { engine, tx, space, .. } = work;
    let mut chosen = match scope {
        ForgetScope::Ids(ids) => return by_id(tx, space, ids, trust),
        ForgetScope::Source(source) => {
            validate_label("source", source)?;
            by_source(tx, space, [source, &engine.options.guard.without_secrets(source)])?
        }
        ForgetScope::Session(session) => {
            validate_label("session", session)?;
            let mut rows = tx.memories_of_session(space.id, session)?;
            rows.retain(|row| !row.memory.kind.is_derived());
            Chosen { rows, ..Chosen::default() }
        }
        ForgetScope::Entity(entity) => {
            validate_label("entity", entity.trim())?;
            by_entity(tx, space, entity)?
        }
        ForgetScope::Match(predicate) => {
            let test = MemoryTest::new(predicate, &space.zone)?;
            let is_wanted = |memory: &Memory| !memory.kind.is_derived() && test.is_met_by(memory);
            let rows = tx.memories_where(space, |tx, row| {
                tx.expect_not_cancelled()?;
                Ok(is_wanted(&row.memory))
            })?;
            Chosen { rows, ..Chosen::default() }
        }
        ForgetScope::All => Chosen::default(),
    };
    if trust < Trust::Owner {
        chosen.rows.retain(|row| row.memory.is_visible_to(tx.writer));
        (chosen.facts, chosen.slots, chosen.note) = Default::default();
    }
    Ok(chosen)
}

fn by_id(tx: &mut Tx, space: &SpaceRow, ids: &[MemoryId], trust: Trust) -> Result<Chosen> {
    let mut rows = tx.memories_by_id(space.id, ids)?;
    rows.retain(|row| trust == Trust::Owner || row.memory.is_visible_to(tx.writer));
    let mut found: HashSet<_> = rows.iter().map(|row| row.memory.id).collect();
    // An assertion that opens no fact has no memory, but can be erased too.
    let facts: Vec<_> = ids.iter().copied().filter(|&id| found.insert(id)).collect();
    for &id in &facts {
        if trust < Trust::Owner || id.space != space.id || tx.subjects_around(id, None)?.is_empty()
        {
            return Err(Error::no_memory(id));
        }
    }
    Ok(Chosen { rows, facts, ..Chosen::default() })
}

/// A source's name is redacted like any text, so it may be stored in either form.
fn by_source(tx: &mut Tx, space: &SpaceRow, names: [&String; 2]) -> Result<Chosen> {
    let is_wanted = |memory: &Memory| !memory.kind.is_derived() && names.contains(&&memory.source);
    let rows = tx.memories_where(space, |_, row| Ok(is_wanted(&row.memory)))?;
    let mut chosen = Chosen { rows, ..Chosen::default() };
    if names[0] == DEFAULT_SOURCE {
        add_stated(tx, space, &mut chosen, |_| true)?;
    }
    Ok(chosen)
}

fn by_entity(tx: &mut Tx, space: &SpaceRow, entity: &str) -> Result<Chosen> {
    let ledger = ledger::read(tx, space.id, Extent::All)?;
    let merged = ledger.lanes(LATEST).names;
    let asked = name_of(entity, None);
    let key = merged.entity(asked.key);
    let in_facts = ledger.assertions.iter().flat_map(|assertion| assertion.terms.names());
    let in_facts =
        in_facts.filter(|name| merged.entity(name.key) == key).map(|name| &*name.spelling);
    let all = in_facts.chain(merged.aliases(key).map(|(_, alias)| alias));
    let mut all: HashSet<_> = all.collect();
    // How the facts spell it tells better than the request whether it is a name.
    if !all.iter().any(|name| NameKey::of(name) == asked.key) {
        all.extend([&*asked.spelling, merged.spelling(&asked)]);
    }
    // The word "user" is not the person.
    all.retain(|name| NameKey::of(name) != NameKey::of(USER));
    let names: Vec<_> = all.into_iter().map(Name::new).collect();
    let mentions = |text: &str| {
        let folded = Folded::new(text);
        names.iter().any(|name| name.is_in(text, &folded) || name.is(text))
    };
    let is_about = |assertion: &Assertion| {
        assertion.terms.names().any(|name| merged.entity(name.key) == key)
            || mentions(&assertion.terms.text)
    };
    let about = ledger.assertions.iter().filter(|assertion| is_about(assertion));
    let sources: HashSet<_> = about.filter_map(|assertion| assertion.source_slot()).collect();

    let mut as_a_word = 0;
    let mut rows = tx.memories_where(space, |tx, MemoryRow { slot, memory, .. }| {
        if memory.is_copy() {
            return Ok(false);
        }
        let earlier =
            if memory.version > 1 { tx.earlier_versions(space.id, *slot)? } else { Vec::new() };
        let earlier = earlier.iter().flat_map(|old| words_of(&old.text, &old.tags, &old.metadata));
        let calls = memory.tool_calls.iter().map(|call| &call.arguments);
        let headings = memory.place.iter().flat_map(|place| &place.headings);
        let mut labels = calls.chain(headings).chain(&memory.speaker);
        let mut words = earlier.chain(words_of(&memory.text, &memory.tags, &memory.metadata));
        let is_named = sources.contains(slot)
            || labels.any(|label| mentions(label))
            || words.any(|words| mentions(&words));
        if !is_named && !memory.kind.is_summary() {
            let folded = Folded::new(&memory.text);
            as_a_word += usize::from(names.iter().any(|name| name.is_spelt_in(&folded)));
        }
        Ok(is_named)
    })?;
    let note = (as_a_word > 0).then(|| {
        format!("the name as an ordinary word, in {as_a_word} of the memories; check those by hand")
    });
    let slots =
        rows.extract_if(.., |row| row.memory.kind.is_summary()).map(|row| row.slot).collect();
    let mut chosen = Chosen { rows, slots, ..Chosen::default() };
    add_stated(tx, space, &mut chosen, is_about)?;
    Ok(Chosen { names, note, ..chosen })
}

fn words_of(text: &str, tags: &[String], metadata: &Metadata) -> Vec<String> {
    let values = metadata.values().map(|value| match value.as_str() {
        Some(text) => text.into(),
        None => value.to_string().replace("\\n", " "),
    });
    [text.into()].into_iter().chain(tags.iter().cloned()).chain(values).collect()
}

/// Facts that were stated directly have no source to go with.
fn add_stated(
    tx: &mut Tx,
    space: &SpaceRow,
    chosen: &mut Chosen,
    is_wanted: impl Fn(&Assertion) -> bool,
) -> Result<()> {
    let ledger = ledger::read(tx, space.id, Extent::All)?;
    let stated = ledger.assertions.iter().filter(|a| a.evidence.is_none() && is_wanted(a));
    let (opening, others): (Vec<_>, Vec<_>) =
        stated.partition(|assertion| assertion.slot.is_some());
    let slots: Vec<_> = opening.iter().filter_map(|assertion| assertion.slot).collect();
    chosen.rows.extend(tx.memories_at(space.id, &slots)?);
    chosen.facts.extend(others.iter().map(|assertion| assertion.id));
    Ok(())
}
