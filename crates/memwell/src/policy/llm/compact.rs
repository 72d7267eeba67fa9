//! A compaction's summary. Nothing may be passed over, so the turns are read a batch at a time,
//! each with the summary so far.

use serde::Serialize;

use super::prompts::Prompt;
use super::transcript::Turn;
use super::{Llm, excerpt, reply};
use crate::policy::{Material, Meter, Summary};
use crate::{Result, Trust};

#[derive(Serialize)]
struct CompactionInput<'a> {
    most_words: usize,
    summary_so_far: &'a str,
    turns: Vec<Turn<'a>>,
}

pub(super) fn compact(
    llm: &Llm,
    material: &Material,
    meter: &mut Meter,
) -> Result<Option<Summary>> {
    let (mut text, covered) = match &material.earlier {
        Some(earlier) => (earlier.text.clone(), &earlier.sources[..]),
        None => (String::new(), &[][..]),
    };
    let last_covered = material.memories.iter().rposition(|memory| covered.contains(&memory.id));
    let is_unread = |(place, memory): &(usize, &crate::Memory)| match memory.trust {
        Trust::External => Some(*place) > last_covered,
        _ => !covered.contains(&memory.id),
    };
    let bytes = llm.settings.batch_size.bytes.saturating_mul(2);
    let unread = material.memories.iter().enumerate().filter(is_unread);
    let mut turns = unread.map(|(_, memory)| Turn::with_tool_use(memory, bytes)).peekable();
    // A word is under two tokens, in English and in Chinese.
    let tokens = material.tokens.unwrap_or(usize::MAX).min(llm.settings.reply_tokens as usize);
    loop {
        let mut used = 0;
        let batch = std::iter::from_fn(|| {
            turns.next_if(|_| used < bytes).inspect(|turn| used += excerpt::size(turn))
        });
        let data = CompactionInput {
            most_words: tokens / 2,
            summary_so_far: &text,
            turns: batch.collect(),
        };
        let read = |text: &str| reply::prose(text, "summary").filter(|it| !it.is_empty());
        text = llm.ask(Prompt::Compact, &data, &reply::SUMMARY, meter, read)?;
        if turns.peek().is_none() {
            let read = material.memories.iter().filter(|memory| memory.trust > Trust::External);
            return Ok(Some(Summary::new(text, read.map(|memory| memory.id).collect())));
        }
    }
}
