//! Understand: a query's terms, the speaker and time that it names, and its vectors.

use std::borrow::Cow;
use std::ops::Range;

use super::snapshot::Snapshot;
use super::speakers;
use super::tense::Tense;
use crate::engine::Engine;
use crate::engine::embed::{QueryVectors, readable_share};
use crate::index::{Index, Label, MAX_TERMS, TermSet};
use crate::store::{ALL_JOBS, SpaceRow};
use crate::text::{self, Asks, Folded, Period, Term, TermId, TermKind};
use crate::{Error, ErrorDetail, ErrorKind, Event, RecallRequest, Result, SpaceName, TimeInput};

/// What is kept of each end of a long query. Instructions stand first, and questions last.
const END_BYTES: usize = 600;

pub(crate) struct Query {
    pub(super) folded: Folded,
    /// Every term in order, with its stop words and speakers' names. The spans are in `folded`.
    pub(super) wording: Vec<Term>,
    /// In the order of their bits in a `TermSet`.
    pub(crate) terms: Vec<QueryTerm>,
    /// The speaker that it is about.
    pub(crate) speaker: Option<Label>,
    /// The times that it names.
    pub(crate) periods: Vec<Period>,
    /// Those of them in which the answer may have been said.
    pub(crate) said_in: Vec<Period>,
    /// How much of it is those times, from 0 to 1.
    pub(crate) about_time: f32,
    /// It is one word with a digit, and no memory holds all of it.
    pub(crate) is_unknown_identifier: bool,
    pub(crate) asks: Asks,
    pub(super) tense: Tense,
    pub(crate) vectors: Option<QueryVectors>,
    /// How much of it the vectors stand for, from 0 to 1.
    pub(crate) readable: f32,
    /// Its vectors come from a model that reads every script.
    pub(crate) multilingual: bool,
    /// Its vectors come from a table of tokens.
    pub(crate) is_looked_up: bool,
    /// How much of it is matched by characters and not by words, from 0 to 1.
    pub(crate) unspaced: f32,
    /// Its terms' weights times their rarity, counted in words that nothing holds.
    pub(crate) mass: f32,
    /// How many memories the space holds.
    pub(crate) searched: usize,
}

pub(crate) struct QueryTerm {
    pub(crate) id: TermId,
    pub(crate) kind: TermKind,
    /// Where it first stands in the query.
    pub(crate) span: Range<usize>,
    /// How much it counts, apart from its rarity.
    pub(crate) weight: f32,
    /// Its weight times its rarity, as a share of all the terms'.
    pub(crate) share: f32,
    /// Some memory holds it.
    pub(crate) is_known: bool,
}

impl Query {
    /// How many candidates a stage takes. At `fast` it is half, which costs little recall.
    pub(crate) fn breadth(&self, full: usize) -> usize {
        if self.is_looked_up { full / 2 } else { full }
    }

    pub(crate) fn terms_where(&self, test: impl Fn(&QueryTerm) -> bool) -> TermSet {
        self.terms.iter().rev().fold(0, |set, term| set << 1 | TermSet::from(test(term)))
    }

    /// How much of the query the terms make up, from 0 to 1.
    pub(crate) fn share_of(&self, mut terms: TermSet) -> f32 {
        let mut share = 0.0;
        while terms != 0 {
            share += self.terms[terms.trailing_zeros() as usize].share;
            terms &= terms - 1;
        }
        share
    }
}

pub(crate) fn text_of(request: &RecallRequest) -> Result<Cow<'_, str>> {
    let query = request.query.trim();
    if query.is_empty() {
        return Err(Error::invalid("the query is empty")
            .with_hint("give a question or some words, or list the latest memories")
            .with_detail(ErrorDetail::EmptyQuery));
    }
    check_score(request.min_score)?;
    request.filter.check_size()?;
    Ok(ends_of(query, END_BYTES))
}

/// The query without its middle, if it is longer than both ends together.
pub(crate) fn ends_of(query: &str, end_bytes: usize) -> Cow<'_, str> {
    if query.len() <= 2 * end_bytes {
        return query.into();
    }
    let head = &query[..query.floor_char_boundary(end_bytes)];
    let tail = &query[query.ceil_char_boundary(query.len() - end_bytes)..];
    format!("{head} {tail}").into()
}

pub(crate) fn check_score(score: f32) -> Result<()> {
    match (0.0..=1.0).contains(&score) {
        true => Ok(()),
        false => Err(Error::invalid(format!("{score} is not a score"))
            .with_hint("give a number from 0 to 1")),
    }
}

/// Also tells the observer of memories that are still without their vectors.
pub(crate) fn space_of(engine: &Engine, name: &SpaceName) -> Result<Option<SpaceRow>> {
    let found = engine.store.read(|tx| {
        let Some(space) = tx.space_named(name)? else { return Ok(None) };
        let event = match tx.backlog(space.id, ALL_JOBS)? {
            0 => None,
            waiting => Some(match tx.last_embedding_error(space.id)? {
                Some(error) if space.token_center.is_none() => Event::KeywordOnly(
                    Error::new(ErrorKind::Model, error)
                        .with_context("the last attempt to embed failed")
                        .with_hint("try the job again later")
                        .with_detail(ErrorDetail::JobPostponed),
                ),
                _ => Event::AwaitingVectors(waiting),
            }),
        };
        Ok(Some((space, event)))
    })?;
    let Some((space, event)) = found else { return Ok(None) };
    engine.models.agree_with(&space)?;
    event.filter(|_| !engine.models.are_switched_off()).into_iter().for_each(|e| engine.notify(e));
    Ok(Some(space))
}

pub(crate) fn understand(
    text: &str,
    vectors: Option<QueryVectors>,
    now: Option<TimeInput>,
    space: &SpaceRow,
    Snapshot { index, space: indexed, .. }: &Snapshot,
) -> Result<Query> {
    let folded = Folded::new(text);
    let now = now.map_or(Ok(space.now()), |now| now.resolve(&space.zone))?;
    let mut mentions = text::mentions(&folded, now.date());
    mentions.retain(|mention| mention.when.nearest().is_some());
    let named = speakers::named_in(text, &folded, &index.speakers);

    let all = text::terms(&folded);
    let is_name = |term: &Term| named.iter().any(|(_, span)| text::overlap(span, &term.span));
    let is_date = |term: &Term| mentions.iter().any(|date| text::overlap(&date.span, &term.span));
    let framing = text::framing_words(&folded);
    let is_framing = |term: &Term| framing.iter().any(|word| text::overlap(word, &term.span));
    let is_stop = |term: &Term| term.kind == TermKind::Stop;
    let only = |keep: &dyn Fn(&Term) -> bool| {
        Some(all.iter().filter(|term| keep(term)).collect::<Vec<_>>()).filter(|t| !t.is_empty())
    };
    let grammar = text::grammar_words(&folded);
    let is_grammar = |term: &Term| grammar.iter().any(|word| text::overlap(word, &term.span));
    let chosen = (only(&|term| !is_stop(term) && !is_name(term) && !is_grammar(term)))
        .or_else(|| only(&|term| !is_stop(term)))
        .unwrap_or_else(|| all.iter().collect());
    let about_time =
        chosen.iter().filter(|term| is_date(term)).count() as f32 / chosen.len().max(1) as f32;
    let asks = Asks::of(&folded);
    let today = text::day_of(now.date());
    let days = index.calendar.extent();
    let periods: Vec<_> = mentions.iter().flat_map(|m| m.when.periods_around(days)).collect();
    // "Can I eat shrimp today?" isn't about what was said today.
    let looks_back = asks.past || about_time > 0.5;
    let said_in =
        periods.iter().copied().filter(|period| looks_back || period.last < today).collect();
    let weighted = chosen.into_iter().map(|term| {
        // A message of that day seldom spells the date out.
        let date = if is_date(term) { 0.5 } else { 1.0 };
        (term, weight_of(term.kind) * date * if is_framing(term) { 0.3 } else { 1.0 })
    });

    // The model may have been changed since the query was embedded.
    let mut vectors = vectors.filter(|_| indexed.model.tag == space.model.tag);
    let (terms, total) = most_telling(weighted, &folded, index);
    vectors.iter_mut().for_each(|vectors| super::embed::pool(vectors, &terms));
    let is_identifier =
        text.bytes().all(|b| b.is_ascii_graphic()) && text.contains(char::is_numeric);
    let is_unknown = |term: &QueryTerm| term.kind == TermKind::Word && !term.is_known;

    Ok(Query {
        is_unknown_identifier: is_identifier && mentions.is_empty() && terms.iter().any(is_unknown),
        terms,
        mass: total / index.rarity(0),
        multilingual: space.model.multilingual,
        is_looked_up: vectors.as_ref().is_some_and(|vectors| vectors.looked_up.is_some()),
        unspaced: text::unspaced_share(text),
        speaker: speakers::subject(&folded, &named),
        periods,
        said_in,
        about_time,
        asks,
        tense: Tense::of(folded.as_str()),
        readable: vectors.as_ref().map_or(0.0, |_| readable_share(text, &space.model)),
        vectors,
        searched: index.len(),
        wording: all,
        folded,
    })
}

fn weight_of(kind: TermKind) -> f32 {
    match kind {
        TermKind::Word | TermKind::Stop | TermKind::Pair => 1.0,
        TermKind::Character => 0.6,
        TermKind::Joint => 0.3,
    }
}

/// Also returns what their shares are of.
fn most_telling<'a>(
    weighted: impl Iterator<Item = (&'a Term, f32)>,
    folded: &Folded,
    index: &Index,
) -> (Vec<QueryTerm>, f32) {
    let mut terms: Vec<QueryTerm> = Vec::new();
    for (&Term { id, kind, ref span }, weight) in weighted {
        if terms.iter().all(|term| term.id != id) {
            let frequency = index.frequency(id);
            let span = folded.origin(span);
            let share = weight * index.rarity(frequency);
            terms.push(QueryTerm { id, kind, span, weight, share, is_known: frequency > 0 });
        }
    }
    let total: f32 = terms.iter().map(|term| term.share).sum();
    terms.iter_mut().for_each(|term| term.share /= total);
    terms.sort_by(|a, b| b.is_known.cmp(&a.is_known).then(b.share.total_cmp(&a.share)));
    terms.truncate(MAX_TERMS);
    (terms, total)
}
