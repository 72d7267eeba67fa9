//! What a space holds, and what it has cost.

use crate::engine::Engine;
use crate::facts::{Beliefs, LATEST, Moment};
use crate::store::{SpaceRow, Subjects, Tx};
use crate::{JobStats, Kind, Operation, Portion, Result, SpaceName, Stats, Timestamp, Zone};

pub(crate) fn stats(engine: &Engine, name: &SpaceName) -> Result<Stats> {
    engine.write_uses();
    let found =
        engine.store.read(|tx| tx.space_named(name)?.map(|space| count(tx, space)).transpose())?;
    let mut stats = match found {
        Some(stats) => stats,
        None => empty(engine.new_space_model()?.name, engine.options.zone.clone()),
    };
    for kind in [Kind::Message, Kind::Note, Kind::Passage, Kind::Fact, Kind::Summary] {
        stats.memories.entry(kind).or_default();
    }
    for operation in [Operation::Add, Operation::Update, Operation::Delete, Operation::Noop] {
        stats.operations.entry(operation).or_default();
    }
    Ok(stats)
}

pub(crate) fn jobs(engine: &Engine, name: &SpaceName) -> Result<JobStats> {
    let Some(space) = engine.find_space(name)? else { return Ok(JobStats::default()) };
    engine.store.read(|tx| tx.job_stats(space.id))
}

fn count(tx: &mut Tx, space: SpaceRow) -> Result<Stats> {
    let (sessions, embedded) = tx.count_sessions_and_embedded(space.id)?;
    let beliefs = Beliefs::of(&tx.ledger(space.id, Subjects::All)?, LATEST);
    let facts = beliefs.spans.iter().filter(|span| span.void.is_none());
    let now = Moment::at(space.now());
    let mut memories = tx.count_by_kind(space.id)?;
    memories.insert(Kind::Fact, facts.clone().count() as u64);

    let operations = tx.count_operations(space.id)?;
    let all: u64 = operations.iter().map(|(_, count)| count).sum();
    let portion =
        |(operation, count)| (operation, Portion { count, share: count as f64 / all as f64 });
    let (archived, hidden) = tx.count_archived_and_hidden(space.id)?;
    let last_dream = tx.dreams(space.id, 1)?.pop();
    Ok(Stats {
        memories,
        sessions,
        checkpoints: tx.count_checkpoints(space.id)?,
        embedded,
        changes: space.last_change.unsigned_abs(),
        jobs: tx.job_stats(space.id)?,
        current_facts: facts.filter(|span| beliefs.shows(span, now)).count() as u64,
        archived,
        hidden,
        held: tx.count_held(space.id)?.into_iter().collect(),
        pages: tx.count_pages(space.id)?.into_iter().collect(),
        proposals: tx.proposals(space.id)?.len() as u64,
        operations: operations.into_iter().map(portion).collect(),
        dropped_claims: tx.count_dropped_claims(space.id)?,
        used: tx.total_use(space.id)?,
        llm: tx.usage_since(space.id, i64::MIN)?,
        llm_today: tx
            .usage_since(space.id, Timestamp::start_of_today(&space.zone)?.unix_micros())?,
        last_dream_at: last_dream.map(|dream| Timestamp::from_parts(dream.at, 0)).transpose()?,
        model: space.model.name,
        zone: space.zone,
    })
}

fn empty(model: String, zone: Zone) -> Stats {
    Stats {
        memories: Default::default(),
        sessions: 0,
        checkpoints: 0,
        embedded: 0,
        changes: 0,
        jobs: Default::default(),
        current_facts: 0,
        archived: 0,
        hidden: 0,
        held: Default::default(),
        pages: Default::default(),
        proposals: 0,
        operations: Default::default(),
        dropped_claims: 0,
        used: Default::default(),
        llm: Default::default(),
        llm_today: Default::default(),
        last_dream_at: None,
        model,
        zone,
    }
}
