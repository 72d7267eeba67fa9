//! A skill from an episode, and instructions from feedback, each in one call and at most one repair.

use std::borrow::Cow;

use serde::Serialize;

use super::prompts::Prompt;
use super::transcript::Turn;
use super::{Llm, excerpt, reply};
use crate::llm::Schema;
use crate::policy::{Episode, Feedback, Meter, RevisedInstructions, SkillDraft};
use crate::{Memory, Result};

const SKILL: Schema = Schema::Object(&[
    ("name", Schema::Text),
    ("description", Schema::Text),
    ("steps", Schema::Text),
]);
const SKILLS: Schema = Schema::Object(&[("skills", Schema::List(&SKILL))]);
const CHANGE: Schema =
    Schema::Object(&[("because", Schema::Integer), ("old", Schema::Text), ("new", Schema::Text)]);
const CHANGES: Schema = Schema::Object(&[("changes", Schema::List(&CHANGE))]);
const SKILL_LIST_BYTES: usize = 4 << 10;
/// Of a longer episode, the start and the end are read.
const MOST_TURNS: usize = 80;

#[derive(Serialize)]
struct SkillInput<'a> {
    known_skills: Vec<[Cow<'a, str>; 2]>,
    turns: Vec<Turn<'a>>,
}

#[derive(Serialize)]
struct FeedbackInput<'a> {
    instructions: &'a str,
    exchanges: Vec<Exchange<'a>>,
}

#[derive(Serialize)]
struct Exchange<'a> {
    n: usize,
    assistant: Cow<'a, str>,
    user: Cow<'a, str>,
}

pub(super) fn draft_skill(
    llm: &Llm,
    episode: &Episode,
    meter: &mut Meter,
) -> Result<Option<SkillDraft>> {
    let mut read: Vec<_> = episode.turns.iter().collect();
    if read.len() > MOST_TURNS {
        read.drain(MOST_TURNS / 2..read.len() - MOST_TURNS / 2);
    }
    let share = share_of(llm, read.iter().copied());
    let known = episode.skills.iter().map(|(name, about)| [name.into(), excerpt::sentence(about)]);
    let data = SkillInput {
        known_skills: excerpt::first(known, SKILL_LIST_BYTES),
        turns: read.iter().map(|memory| Turn::with_tool_use(memory, share)).collect(),
    };
    let drafts = llm.ask(Prompt::Skill, &data, &SKILLS, meter, |text| {
        reply::list(text, "skills", |item| {
            let name = item.text("name")?.to_lowercase();
            let words: Vec<_> =
                name.split(|c: char| !c.is_alphanumeric()).filter(|w| !w.is_empty()).collect();
            Some(SkillDraft::new(words.join("-"), item.text("description")?, item.text("steps")?))
        })
    })?;
    let sources = read.iter().filter(|m| !m.is_quoted()).map(|m| m.id).collect();
    let complete =
        |draft: SkillDraft| SkillDraft { parameters: placeholders(&draft.body), sources, ..draft };
    Ok(drafts.into_iter().next().map(complete))
}

/// Read from the steps, so that the two can't disagree.
fn placeholders(body: &str) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    for name in body.split("{{").skip(1).filter_map(|rest| Some(rest.split_once("}}")?.0.trim())) {
        let is_name = !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_');
        if is_name && !names.iter().any(|known| known == name) {
            names.push(name.into());
        }
    }
    names
}

/// The model names changes and not a new text, so that it can't quietly drop the rest.
pub(super) fn revise_instructions(
    llm: &Llm,
    feedback: &Feedback,
    meter: &mut Meter,
) -> Result<Option<RevisedInstructions>> {
    let share = share_of(llm, feedback.exchanges.iter().flatten());
    let exchanges = (1..).zip(&feedback.exchanges).map(|(n, [answer, reply])| Exchange {
        n,
        assistant: excerpt::cut(&answer.text, share),
        user: excerpt::cut(&reply.text, share),
    });
    let data =
        FeedbackInput { instructions: &feedback.instructions, exchanges: exchanges.collect() };
    let changes = llm.ask(Prompt::Instructions, &data, &CHANGES, meter, |text| {
        reply::list(text, "changes", |item| {
            let exchange = feedback.exchanges.get(item.place("because")?)?;
            let old = item.text("old");
            let new = item.text("new");
            let applies =
                old.as_ref().map_or(new.is_some(), |old| feedback.instructions.contains(old));
            applies.then_some((exchange, old, new.unwrap_or_default()))
        })
    })?;
    let mut revised = RevisedInstructions::new(&feedback.instructions, Vec::new());
    for (exchange, old, new) in changes {
        revised.text = match old {
            Some(old) => revised.text.replacen(&old, &new, 1),
            None => format!("{}\n{new}", revised.text.trim_end()).trim_start().into(),
        };
        revised.sources.extend(exchange.iter().map(|turn| turn.id));
    }
    Ok((!revised.sources.is_empty()).then_some(revised))
}

fn share_of<'a>(llm: &Llm, turns: impl Iterator<Item = &'a Memory>) -> usize {
    let bytes = llm.settings.batch_size.bytes.saturating_mul(2);
    excerpt::fair_share(turns.map(|memory| memory.text.len()), bytes)
}
