//! Summaries: drafted by the policy outside any transaction, and stored with their sources.

use foldhash::HashSet;

use super::admit::{digest, validate_content};
use super::embed;
use crate::engine::Engine;
use crate::model::Slot;
use crate::policy::{Material, MemoryPolicy, Meter, Purpose};
use crate::store::{Digest, MemoryRow, NewRow, Reason, SpaceRow, SummaryRow, Tx};
use crate::{Error, Kind, Memory, MemoryId, Metadata, Result, Role, Timestamp, Zone};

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
    let material = Material { purpose: topic.purpose, title: title.into(), memories };
    let Some(summary) = policy.summarise(&material, meter)? else { return Ok(None) };
    let refused = |cause: &dyn std::fmt::Display| {
        Error::policy(format!("a summary by the policy {} was refused: {cause}", policy.name()))
    };
    validate_content(&summary.text, &[], &Metadata::new(), &engine.options.limits)
        .map_err(|error| refused(&error))?;
    let named: HashSet<_> = summary.sources.iter().collect();
    let cited: Vec<_> = rows.iter().filter(|row| named.contains(&row.memory.id)).collect();
    let trust =
        cited.iter().map(|row| row.memory.trust).min().filter(|_| cited.len() == named.len());
    let latest = rows.iter().map(|row| &row.memory).max_by_key(|memory| memory.at.unix_micros());
    let (Some(trust), Some(latest)) = (trust, latest) else {
        return Err(refused(&"its sources aren't among what it sums up"));
    };

    let now = Timestamp::now(&Zone::UTC);
    let memory = Memory {
        id: MemoryId::random(latest.id.space)?,
        reference: None,
        kind: Kind::Summary,
        text: summary.text,
        at: latest.at,
        trust,
        role: Role::System,
        speaker: None,
        session: (topic.purpose == Purpose::Session).then(|| title.into()),
        source: if topic.purpose == Purpose::Document { title } else { "dream" }.into(),
        place: None,
        tags: vec![topic.purpose.as_str().into()],
        metadata: Metadata::new(),
        version: 1,
        created_at: now,
        updated_at: now,
        archived: false,
    };
    let mut sources: Vec<_> = cited.iter().map(|row| (row.slot, row.memory.version)).collect();
    sources.sort_unstable();
    Ok(Some(Draft { topic, memory, sources }))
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
        if rows.iter().map(|row| (row.slot, row.memory.version)).eq(draft.sources.iter().copied()) {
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
