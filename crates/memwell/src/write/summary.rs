//! Summaries: drafted by the policy outside any transaction, and stored with their sources.

use foldhash::HashSet;

use super::admit::{digest, validate_content};
use super::embed;
use crate::engine::Engine;
use crate::model::Slot;
use crate::policy::{Material, MemoryPolicy, Meter, Purpose, Summary};
use crate::store::{Digest, MemoryRow, NewRow, Reason, SpaceRow, SummaryRow, Tx};
use crate::{Error, Kind, Memory, MemoryId, Metadata, Result};

/// What a summary is of, as it stands.
#[derive(Clone, Copy)]
pub(crate) struct Topic {
    pub(crate) purpose: Purpose,
    pub(crate) key: Digest,
    pub(crate) material: Digest,
}

pub(crate) struct Draft {
    pub(crate) topic: Topic,
    pub(crate) memory: Memory,
    /// Each slot with its version, ascending.
    sources: Vec<(Slot, u32)>,
}

impl Topic {
    /// `material` is each memory's slot and version.
    pub(crate) fn new(
        space: &SpaceRow,
        purpose: Purpose,
        name: &str,
        material: impl IntoIterator<Item = (Slot, u32)>,
    ) -> Self {
        let numbers = material.into_iter().flat_map(|(slot, version)| [slot, version]);
        Self {
            purpose,
            key: digest(space, &[purpose.as_str().as_bytes(), name.as_bytes()]),
            material: digest(space, &[&numbers.flat_map(u32::to_le_bytes).collect::<Vec<_>>()]),
        }
    }
}

pub(crate) fn draft(
    engine: &Engine,
    policy: &dyn MemoryPolicy,
    (topic, title): (Topic, &str),
    rows: &[MemoryRow],
    meter: &mut Meter,
) -> Result<Option<Draft>> {
    let memories = rows.iter().map(|row| row.memory.clone()).collect();
    let summary = policy.summarise(&Material::new(topic.purpose, title, memories), meter)?;
    let refused = |cause: Error| {
        Error::policy(format!("a summary by the policy {} was refused: {cause}", policy.name()))
    };
    summary.map(|summary| admit(engine, (topic, title), rows, summary).map_err(refused)).transpose()
}

/// `rows` are what the summary may draw on.
pub(crate) fn admit(
    engine: &Engine,
    (topic, title): (Topic, &str),
    rows: &[MemoryRow],
    summary: Summary,
) -> Result<Draft> {
    validate_content(&summary.text, &[], &Metadata::new(), &engine.options.limits)?;
    let named: HashSet<_> = summary.sources.iter().collect();
    let cited: Vec<_> = rows.iter().filter(|row| named.contains(&row.memory.id)).collect();
    let trust =
        cited.iter().map(|row| row.memory.trust).min().filter(|_| cited.len() == named.len());
    let latest = rows.iter().map(|row| &row.memory).max_by_key(|memory| memory.at.unix_micros());
    let (Some(trust), Some(latest)) = (trust, latest) else {
        return Err(Error::invalid("its sources aren't among what it sums up"));
    };

    let source = match topic.purpose {
        Purpose::Document => title,
        Purpose::Compaction => "compaction",
        Purpose::Session | Purpose::Profile => "dream",
    };
    let is_of_a_session = matches!(topic.purpose, Purpose::Session | Purpose::Compaction);
    let id = MemoryId::random(latest.id.space)?;
    let memory = Memory {
        session: is_of_a_session.then(|| title.into()),
        source: source.into(),
        tags: vec![topic.purpose.as_str().into()],
        ..Memory::plain(id, Kind::Summary, summary.text, latest.at, trust)
    };
    let mut sources: Vec<_> = cited.iter().map(|row| (row.slot, row.memory.version)).collect();
    sources.sort_unstable();
    Ok(Draft { topic, memory, sources })
}

/// Stores the drafts, except those with a source that has been edited or forgotten meanwhile.
pub(crate) fn store<'a>(
    tx: &mut Tx,
    space: &mut SpaceRow,
    drafts: &'a [Draft],
) -> Result<Vec<(Slot, &'a Draft)>> {
    let mut stored = Vec::new();
    for draft in drafts {
        let sources: Vec<_> = draft.sources.iter().map(|(slot, _)| *slot).collect();
        let rows = tx.memories_at(space.id, &sources)?;
        let rows = rows.iter().filter(|row| !row.memory.hidden);
        if rows.map(|row| (row.slot, row.memory.version)).eq(draft.sources.iter().copied()) {
            let slot = tx.insert_memories(space, &[&NewRow::from(draft.memory.clone())])?.start;
            let Topic { purpose, key: topic, material } = draft.topic;
            tx.insert_summary(space.id, &SummaryRow { slot, purpose, topic, material }, &sources)?;
            stored.push((slot, draft));
        }
    }
    if !stored.is_empty() {
        embed::queue(tx, space, stored.iter().map(|(slot, draft)| (*slot, &draft.memory)))?;
        tx.log(space, Reason::Stored, &stored.iter().map(|(slot, _)| *slot).collect::<Vec<_>>())?;
    }
    Ok(stored)
}
