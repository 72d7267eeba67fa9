//! The block `profile`, which every read brings up to date.
//!
//! Where the reader has accepted clauses, it quotes those: `circumstances` works out which hold, and
//! `quoted` fits them in. Elsewhere it is what a dream has written from the facts (`generated`).

mod circumstances;
mod edited;
mod generated;
mod lines;
mod publishing;
mod quoted;
mod sentences;

pub(crate) use self::publishing::{create_block, publish};
pub(crate) use self::quoted::quotation_in;
use super::versions::PageState;
use crate::ingest::summary::Topic;
use crate::ledger::{self, Beliefs, Extent, LATEST, PROFILE_FACTS, Span};
use crate::policy::Purpose;
use crate::store::{MemoryRow, PageRow, SpaceRow, Tx};
use crate::text::{Day, day_of, paragraphs, sentences_in};
use crate::types::{NameKey, Slot};
use crate::{Limits, Options, Page, PageAction, PageKind, Result, Timestamp, Trust};

pub(crate) const LABEL: &str = "profile";
/// It is in every prompt, so it starts smaller than other blocks.
pub(crate) const LIMIT: usize = 2000;
/// What a profile of quotations may take at that limit. It grows with the limit.
const TOKENS: usize = 600;
const QUOTED_DESCRIPTION: &str = "Own words, dated, the newest first";

/// A text about one person or several, with what it rests on.
#[derive(Clone)]
pub(crate) struct ProfileText {
    pub(crate) text: String,
    pub(crate) trust: Trust,
    /// Summaries, or facts.
    pub(crate) sources: Vec<Slot>,
}

impl From<MemoryRow> for ProfileText {
    fn from(MemoryRow { slot, memory, .. }: MemoryRow) -> Self {
        Self { text: memory.text, trust: memory.trust, sources: vec![slot] }
    }
}

/// What a reader of the profile knows and wants.
#[derive(Clone, Copy, Default)]
pub(crate) struct ProfileView<'a> {
    /// The whole space's, if the process has them at hand.
    pub(crate) beliefs: Option<&'a Beliefs>,
    /// Plans before this day are past; by default, today.
    pub(crate) now: Option<Timestamp>,
    pub(crate) most_tokens: Option<usize>,
}

/// What bringing the block up to date works with.
struct ProfileUpdate<'a> {
    options: &'a Options,
    space: &'a SpaceRow,
    /// The whole space's, if the process has them at hand.
    cached: Option<&'a Beliefs>,
    now: i64,
    today: Day,
    /// In characters.
    limit: usize,
    tokens: usize,
}

/// If `row` is the block and the facts have changed under it, gives it the text that they now call
/// for, and returns that text's sources. No model runs, and nothing is stored.
pub(super) fn bring_up_to_date(
    tx: &mut Tx,
    space: &SpaceRow,
    options: &Options,
    view: ProfileView,
    row: &mut PageRow,
) -> Result<Option<Vec<Slot>>> {
    let page = &row.page;
    if page.kind != PageKind::Block || page.name != LABEL || page.is_deleted() {
        return Ok(None);
    }
    let profile = if !is_generated(page) {
        let view = ProfileView { most_tokens: None, ..view };
        ProfileUpdate::new(options, space, Some(page), view).edited(tx, row)?
    } else {
        let update = ProfileUpdate::new(options, space, Some(page), view);
        match update.quoted_lines(tx)? {
            Some(lines) => {
                row.page.settings.description = Some(QUOTED_DESCRIPTION.into());
                Some(quoted::render(&lines))
            }
            None => update.generated(tx, page.action == PageAction::Scrubbed)?,
        }
    };
    let Some(ProfileText { text, trust, sources }) =
        profile.filter(|new| new.text != row.page.text)
    else {
        return Ok(None);
    };
    row.page.text = text;
    row.page.trust = trust;
    Ok(Some(sources))
}

/// Nobody has edited or locked it.
fn is_generated(block: &Page) -> bool {
    block.generated && !block.settings.read_only
}

/// The profile of quotations, unless the reader has accepted nothing in this space.
pub(crate) fn quotations(
    tx: &mut Tx,
    space: &SpaceRow,
    options: &Options,
    view: ProfileView,
) -> Result<Option<ProfileText>> {
    let block = PageState::named(tx, space.id, PageKind::Block, LABEL)?.latest;
    let update = ProfileUpdate::new(options, space, block.as_ref().map(|row| &row.page), view);
    Ok(update.quoted_lines(tx)?.map(|lines| quoted::render(&lines)))
}

impl<'a> ProfileUpdate<'a> {
    fn new(
        options: &'a Options,
        space: &'a SpaceRow,
        block: Option<&Page>,
        view: ProfileView<'a>,
    ) -> Self {
        let limit = limit_of(block, &options.limits);
        Self {
            options,
            space,
            cached: view.beliefs,
            now: space.now().unix_micros(),
            today: day_of(view.now.unwrap_or(space.now()).date()),
            limit,
            tokens: (limit * TOKENS / LIMIT).min(view.most_tokens.unwrap_or(usize::MAX)),
        }
    }

    fn with_beliefs<T>(
        &self,
        tx: &mut Tx,
        people: &[NameKey],
        body: impl FnOnce(&mut Tx, &Beliefs) -> Result<T>,
    ) -> Result<T> {
        if let Some(beliefs) = self.cached {
            return body(tx, beliefs);
        }
        let ledger = ledger::read(tx, self.space.id, Extent::Subjects(people))?;
        body(tx, &Beliefs::of(&ledger, LATEST))
    }

    /// The facts' memories in the same order, as far as the guard lets them pass.
    fn facts_at(&self, tx: &mut Tx, slots: &[Slot]) -> Result<Vec<MemoryRow>> {
        let mut rows = tx.memories_at(self.space.id, slots)?;
        rows.retain_mut(|row| self.options.guard.passes(&mut row.memory));
        rows.sort_by_key(|row| slots.iter().position(|&slot| slot == row.slot));
        Ok(rows)
    }
}

/// A fact as a profile without an LLM has it.
fn line_of(fact: &str) -> String {
    format!("- {}", fact.split_whitespace().collect::<Vec<_>>().join(" "))
}

pub(crate) fn limit_of(block: Option<&Page>, limits: &Limits) -> usize {
    block.and_then(|page| page.settings.limit).unwrap_or(LIMIT).min(limits.text_bytes / 4)
}

/// The memories of as many of the first facts as a profile takes.
pub(crate) fn slots_of(facts: &[&Span]) -> Vec<Slot> {
    facts.iter().filter_map(|span| span.opener().slot).take(PROFILE_FACTS).collect()
}

pub(crate) fn topic_of(space: &SpaceRow, person: NameKey, facts: &[Slot]) -> Topic {
    Topic::new(space, Purpose::Profile, person.0.to_string(), facts.iter().map(|&slot| (slot, 1)))
}

/// Takes each profile's next line in turn while there is room, so that nobody's is left out whole.
pub(crate) fn fit_profiles(mut profiles: Vec<ProfileText>, limit: usize) -> ProfileText {
    // The fullest first, which is the space's own person.
    profiles.sort_by_key(|profile| std::cmp::Reverse(profile.text.len()));
    let mut lines = Vec::new();
    for (person, profile) in profiles.iter().enumerate() {
        let numbered = lines_of(&profile.text, limit).enumerate();
        lines.extend(numbered.map(|(number, line)| (number, person, line)));
    }
    lines.sort_unstable();
    let mut room = limit + 1;
    lines.retain(|(.., line)| {
        room.checked_sub(line.chars().count() + 1).map(|left| room = left).is_some()
    });
    lines.sort_unstable_by_key(|&(number, person, _)| (person, number));
    let cited: Vec<_> = lines.chunk_by(|a, b| a.1 == b.1).map(|run| &profiles[run[0].1]).collect();
    ProfileText {
        text: lines.iter().map(|(.., line)| *line).collect::<Vec<_>>().join("\n"),
        trust: cited.iter().map(|profile| profile.trust).min().unwrap_or(Trust::Agent),
        sources: cited.iter().flat_map(|profile| profile.sources.iter().copied()).collect(),
    }
}

/// A long paragraph is taken a sentence at a time.
fn lines_of(text: &str, limit: usize) -> impl Iterator<Item = &str> {
    let parts = paragraphs(text).flat_map(move |paragraph| {
        let is_long = paragraph.chars().count() > limit / 4;
        let sentences = is_long.then(|| sentences_in(paragraph)).into_iter().flatten();
        sentences.chain((!is_long).then_some(paragraph))
    });
    parts.map(str::trim).filter(|line| !line.is_empty())
}
