//! A summary of a session, a document or a person, in one call and at most one repair.

use std::borrow::Cow;

use serde::Serialize;

use super::prompts::Prompt;
use super::transcript::Turn;
use super::{Llm, compact, excerpt, reply};
use crate::policy::{Material, Meter, Purpose, Summary};
use crate::{Memory, Result, Role};

/// A session or document that is shorter than this is its own summary.
const LEAST_BYTES: usize = 300;
/// Fewer memories are read sooner than cut any shorter.
const LEAST_BYTES_EACH: usize = 200;
const MAX_SUMMARY_BYTES: usize = 4 << 10;

#[derive(Serialize)]
struct SummaryInput<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    title: Option<Cow<'a, str>>,
    items: Vec<Turn<'a>>,
}

pub(super) fn summarise(
    llm: &Llm,
    material: &Material,
    meter: &mut Meter,
) -> Result<Option<Summary>> {
    // What a tool returned would lower the summary's trust, and could steer it.
    let memories: Vec<_> = material.memories.iter().filter(|m| m.role != Role::Tool).collect();
    let title = Some(excerpt::name(&material.title));
    let (prompt, title, least_bytes) = match material.purpose {
        Purpose::Compaction => return compact::compact(llm, material, meter),
        Purpose::Session => (Prompt::Session, None, LEAST_BYTES),
        Purpose::Document => (Prompt::Document, title, LEAST_BYTES),
        Purpose::Profile => (Prompt::Profile, title, 1),
    };
    if memories.iter().map(|memory| memory.text.len()).sum::<usize>() < least_bytes {
        return Ok(None);
    }
    let bytes = llm.settings.batch_size.bytes.saturating_mul(2);
    let read = sample(memories, bytes / LEAST_BYTES_EACH, material.purpose);
    let share = excerpt::fair_share(read.iter().map(|memory| memory.text.len()), bytes);
    let data = SummaryInput { title, items: read.iter().map(|m| Turn::new(m, share)).collect() };

    let text =
        llm.ask(prompt, &data, &reply::SUMMARY, meter, |text| reply::prose(text, "summary"))?;
    let sources = read.iter().map(|memory| memory.id).collect();
    Ok((!text.is_empty()).then(|| Summary::new(excerpt::cut(&text, MAX_SUMMARY_BYTES), sources)))
}

/// A profile's most important facts; of anything else, an even spread from first to last.
fn sample(mut memories: Vec<&Memory>, most: usize, purpose: Purpose) -> Vec<&Memory> {
    let most = most.max(2);
    if purpose == Purpose::Profile || memories.len() <= most {
        memories.truncate(most);
        return memories;
    }
    (0..most).map(|step| memories[step * (memories.len() - 1) / (most - 1)]).collect()
}
