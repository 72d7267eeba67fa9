//! Summaries: drafted by the policy outside any transaction, and stored with their sources.

use foldhash::HashSet;

use crate::engine::Engine;
use crate::guard::Screen;
use crate::policy::{Material, MemoryPolicy, Meter, Purpose, Summary};
use crate::store::{Digest, MemoryRow, NewRow, SpaceRow, SummaryRow};
use crate::text::{sentences_in, vocabulary};
use crate::types::{Slot, validate_content};
use crate::unit_of_work::UnitOfWork;
use crate::{ChangeAction, Error, Hold, Kind, Memory, MemoryId, Metadata, Result};

/// How derived text calls those who have no name.
const OWN_WORDS: &str = "user assistant 使用者 用户 助理";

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
    /// Each slot with a hash of its text, ascending.
    sources: Vec<(Slot, u64)>,
}

impl Topic {
    /// `material` is each memory's slot and version.
    pub(crate) fn new(
        space: &SpaceRow,
        purpose: Purpose,
        name: impl AsRef<[u8]>,
        material: impl IntoIterator<Item = (Slot, u32)>,
    ) -> Self {
        let numbers = material.into_iter().flat_map(|(slot, version)| [slot, version]);
        Self {
            purpose,
            key: space.digest(&[purpose.as_str().as_bytes(), name.as_ref()]),
            material: space.digest(&[&numbers.flat_map(u32::to_le_bytes).collect::<Vec<_>>()]),
        }
    }
}

pub(crate) fn draft(
    engine: &Engine,
    policy: &dyn MemoryPolicy,
    topic: Topic,
    title: &str,
    rows: &[MemoryRow],
    meter: &mut Meter,
) -> Result<Option<Draft>> {
    let mut memories: Vec<_> = rows.iter().map(|row| row.memory.clone()).collect();
    memories.retain_mut(|memory| engine.shows(memory));
    let summary = policy.summarise(&Material::new(topic.purpose, title, memories), meter)?;
    let refused = |cause: Error| {
        Error::policy(format!("a summary by the policy {} was refused: {cause}", policy.name()))
    };
    let Some(summary) = summary else { return Ok(None) };
    match admit(engine, topic, title, rows, summary, IfHeld::LeaveSentencesOut) {
        // The guard has left nothing of it, and would do the same the next time.
        Err(error) if !error.refused_findings().is_empty() => Ok(None),
        result => result.map(Some).map_err(refused),
    }
}

/// What becomes of a summary that the guard would hold.
#[derive(PartialEq)]
pub(crate) enum IfHeld {
    /// For one that a caller gives.
    Refuse,
    /// For Memwell's own. Sentences that passed one by one may read as an attack side by side.
    LeaveSentencesOut,
}

/// `rows` are what the summary may draw on.
pub(crate) fn admit(
    engine: &Engine,
    topic: Topic,
    title: &str,
    rows: &[MemoryRow],
    summary: Summary,
    if_held: IfHeld,
) -> Result<Draft> {
    validate_content(&summary.text, &[], &Metadata::new(), &engine.options.limits)?;
    let named: HashSet<_> = summary.sources.iter().collect();
    let mut cited: Vec<_> = rows.iter().filter(|row| named.contains(&row.memory.id)).collect();
    let are_known = !cited.is_empty() && cited.len() == named.len();
    cited.extend(uncited(&summary.text, &cited, rows));
    let trust = cited.iter().map(|row| row.memory.trust).min().filter(|_| are_known);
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
    let passed = cited.iter().map(|row| &row.memory);
    let passed = passed.filter(|m| m.clearance.is_released || m.trust > trust).map(|m| &*m.text);
    let screen = || {
        Screen::new(&engine.options.guard, trust, vec![source.into()]).inheriting(passed.clone())
    };
    let shortened =
        (if_held == IfHeld::LeaveSentencesOut).then(|| without_refused(&summary.text, screen));
    let mut text = shortened.filter(|text| !text.is_empty()).unwrap_or(summary.text);
    let mut guard = screen();
    guard.text(&mut text);
    if guard.holds() {
        return Err(guard.refusal());
    }
    let is_pending = cited.iter().any(|row| row.memory.held.is_some());
    let memory = Memory {
        writer: engine.writer().clone(),
        held: is_pending.then_some(Hold::Pending),
        clearance: guard.clearance(),
        findings: guard.into_findings(),
        session: is_of_a_session.then(|| title.into()),
        source: source.into(),
        tags: vec![topic.purpose.as_str().into()],
        ..Memory::plain(id, Kind::Summary, text, latest.at, trust)
    };
    let mut sources: Vec<_> = cited.iter().copied().map(state_of).collect();
    sources.sort_unstable();
    Ok(Draft { topic, memory, sources })
}

/// The text without the sentences that make the guard hold it. Each is read after those just
/// before it that stay.
pub(crate) fn without_refused<'a>(text: &str, screen: impl Fn() -> Screen<'a>) -> String {
    const LEAD_BYTES: usize = 1000;
    let passes = |text: &str| {
        let mut screen = screen();
        screen.spans(text);
        !screen.holds()
    };
    if passes(text) {
        return text.into();
    }
    let mut kept = String::new();
    for line in text.lines() {
        let line_start = kept.len();
        for sentence in sentences_in(line) {
            let end = kept.len();
            kept.push_str(sentence);
            if !passes(&kept[kept.floor_char_boundary(end.saturating_sub(LEAD_BYTES))..]) {
                kept.truncate(end);
                // The line's first sentence names the speaker of the others.
                if end == line_start {
                    break;
                }
            }
        }
        kept.truncate(kept.trim_end().len());
        kept.extend((!kept.is_empty()).then_some('\n'));
    }
    let kept = kept.trim_end();
    if passes(kept) { kept.into() } else { String::new() }
}

/// Those of `shown` that are not cited, though `text` has a word of theirs which no cited one has.
/// They are sources all the same, for trust and for erasure, whatever the policy says.
pub(crate) fn uncited<'a>(
    text: &str,
    cited: &[&MemoryRow],
    shown: impl IntoIterator<Item = &'a MemoryRow>,
) -> Vec<&'a MemoryRow> {
    let mut unexplained = vocabulary(text);
    let speakers = cited.iter().filter_map(|row| row.memory.speaker.as_deref());
    for known in cited.iter().map(|row| &*row.memory.text).chain(speakers).chain([OWN_WORDS]) {
        vocabulary(known).iter().for_each(|word| _ = unexplained.remove(word));
    }
    let lends = |row: &&MemoryRow| {
        !unexplained.is_empty() && !vocabulary(&row.memory.text).is_disjoint(&unexplained)
    };
    shown.into_iter().filter(lends).collect()
}

fn state_of(row: &MemoryRow) -> (Slot, u64) {
    (row.slot, xxhash_rust::xxh3::xxh3_64(row.memory.text.as_bytes()))
}

/// Stores the drafts, except those with a source that has been changed, held or forgotten meanwhile.
pub(crate) fn store<'a>(
    work: &mut UnitOfWork,
    drafts: &'a [Draft],
) -> Result<Vec<(Slot, &'a Draft)>> {
    let mut stored = Vec::new();
    for draft in drafts {
        let sources: Vec<_> = draft.sources.iter().map(|(slot, _)| *slot).collect();
        let mut rows = work.tx.memories_at(work.space.id, &sources)?;
        rows.retain(|row| !row.memory.hidden && row.memory.is_visible_to(&draft.memory.writer));
        if rows.iter().map(state_of).eq(draft.sources.iter().copied()) {
            let slot = work.insert_unlogged(&[&NewRow::from(draft.memory.clone())])?.start;
            let Topic { purpose, key: topic, material } = draft.topic;
            let row = SummaryRow { slot, purpose, topic, material };
            work.tx.insert_summary(work.space.id, &row, &sources)?;
            stored.push((slot, draft));
        }
    }
    work.log_any(ChangeAction::Stored, &Vec::from_iter(stored.iter().map(|(slot, _)| *slot)))?;
    Ok(stored)
}
