//! What a space holds, and what it has cost.

use crate::ledger::{self, Beliefs, Moment};
use crate::store::{SpaceRow, Tx};
use crate::{Health, JobStats, Kind, Memwell, Operation, Portion, Result, Space, Stats, Timestamp};

fn count(tx: &mut Tx, space: SpaceRow, beliefs: &Beliefs) -> Result<Stats> {
    let (sessions, embedded) = tx.count_sessions_and_embedded(space.id)?;
    let facts = beliefs.spans().filter(|span| span.void.is_none());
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

impl Memwell {
    /// Whether the database answers, and whether jobs fail. It is quick.
    pub fn health(&self) -> Result<Health> {
        let engine = self.engine.stores_owner_only("see the store's health")?;
        let (pending_jobs, failed_jobs) = engine.store.read(|tx| tx.count_all_jobs())?;
        Ok(Health { pending_jobs, failed_jobs, index_bytes: engine.cache.bytes() as u64 })
    }
}

impl Space {
    /// When a memory was first stored through this channel, be it forgotten since.
    #[doc(hidden)]
    pub fn first_stored_through(&self, channel: &str) -> Result<Option<Timestamp>> {
        let Some(space) = self.engine.find_space(&self.name)? else { return Ok(None) };
        self.engine.store.read(|tx| tx.first_stored_through(space.id, channel))
    }

    /// What the space holds, and what work is waiting.
    pub fn stats(&self) -> Result<Stats> {
        let engine = &self.engine;
        engine.write_uses();
        let mut stats = match engine.find_space(&self.name)? {
            Some(space) => {
                let beliefs = ledger::beliefs(engine, &space)?;
                engine.store.read(|tx| count(tx, space, &beliefs))?
            }
            None => {
                let model = engine.new_space_model()?.name;
                Stats { model, zone: engine.options.zone.clone(), ..Stats::default() }
            }
        };
        for kind in [Kind::Message, Kind::Note, Kind::Passage, Kind::Fact, Kind::Summary] {
            stats.memories.entry(kind).or_default();
        }
        for operation in [Operation::Add, Operation::Update, Operation::Delete, Operation::Noop] {
            stats.operations.entry(operation).or_default();
        }
        Ok(stats)
    }

    /// The work that is waiting. It is a part of the stats, and much quicker.
    pub fn jobs(&self) -> Result<JobStats> {
        let engine = &self.engine;
        let Some(space) = engine.find_space(&self.name)? else { return Ok(JobStats::default()) };
        engine.store.read(|tx| tx.job_stats(space.id))
    }
}
