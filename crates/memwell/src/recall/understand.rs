//! Understand: a query's terms, the speaker and time that it names, and its vectors.

use std::ops::Range;

use super::need::{Need, PresetVector};
use super::snapshot::Snapshot;
use super::speakers;
use super::tense::Tense;
use crate::engine::embed::{QueryVectors, readable_share};
use crate::index::{Index, Label, MAX_TERMS, Probe, TermSet};
use crate::store::SpaceRow;
use crate::text::{self, Asks, Folded, Period, Term, TermId, TermKind};
use crate::types::Quantized;
use crate::{Result, TimeInput};

pub(super) struct Query {
    pub(super) folded: Folded,
    /// Every term in order, with its stop words and speakers' names. The spans are in `folded`.
    pub(super) wording: Vec<Term>,
    /// In the order of their bits in a `TermSet`.
    pub(super) terms: Vec<QueryTerm>,
    /// Those of them that have a capital, after its first word.
    pub(super) names: TermSet,
    /// The speaker that it is about.
    pub(super) speaker: Option<Label>,
    /// The times that it names.
    pub(super) periods: Vec<Period>,
    /// Those of them in which the answer may have been said.
    pub(super) said_in: Vec<Period>,
    /// How much of it is those times, from 0 to 1.
    pub(super) about_time: f32,
    /// It is one word with a digit, and no memory holds all of it.
    pub(super) is_unknown_identifier: bool,
    pub(super) asks: Asks,
    pub(super) need: Need,
    pub(super) tense: Tense,
    pub(super) vectors: Option<QueryVectors>,
    /// Its whole vector, as the index compares it.
    pub(super) probe: Option<Probe>,
    /// How much of it the vectors stand for, from 0 to 1.
    pub(super) readable: f32,
    /// Its vectors come from a model that reads every script.
    pub(super) multilingual: bool,
    /// Its vectors come from a table of tokens.
    pub(super) is_looked_up: bool,
    /// How much of it is matched by characters and not by words, from 0 to 1.
    pub(super) unspaced: f32,
    /// Its terms' weights times their rarity, counted in words that nothing holds.
    pub(super) mass: f32,
    /// How many memories the space holds.
    pub(super) searched: usize,
}

pub(super) struct QueryTerm {
    pub(super) id: TermId,
    pub(super) kind: TermKind,
    /// Where it first stands in the query.
    pub(super) span: Range<usize>,
    /// How much it counts, apart from its rarity.
    pub(super) weight: f32,
    /// Its weight times its rarity, as a share of all the terms'.
    pub(super) share: f32,
    /// Some memory holds it.
    pub(super) is_known: bool,
}

impl Query {
    /// How many candidates a stage takes. At `fast` it is half, which costs little recall.
    pub(super) fn breadth(&self, full: usize) -> usize {
        if self.is_looked_up { full / 2 } else { full }
    }

    pub(super) fn terms_where(&self, test: impl Fn(&QueryTerm) -> bool) -> TermSet {
        terms_where(&self.terms, test)
    }

    /// Those of its terms that a text holds.
    pub(super) fn terms_in(&self, text: &str) -> TermSet {
        let held = text::terms(&Folded::new(text));
        self.terms_where(|asked| held.iter().any(|term| term.id == asked.id))
    }

    /// How much of the query the terms make up, from 0 to 1.
    #[inline]
    pub(super) fn share_of(&self, mut terms: TermSet) -> f32 {
        let mut share = 0.0;
        while terms != 0 {
            share += self.terms[terms.trailing_zeros() as usize].share;
            terms &= terms - 1;
        }
        share
    }
}

pub(super) fn understand(
    text: &str,
    vectors: Option<QueryVectors>,
    is_preset: bool,
    now: Option<TimeInput>,
    space: &SpaceRow,
    snapshot: &Snapshot,
) -> Result<Query> {
    let index = snapshot.index;
    let folded = Folded::new(text);
    let now = now.map_or(Ok(space.now()), |now| now.resolve(&space.zone))?;
    let mut mentions = text::mentions_in_query(&folded, now.date());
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
    // The model may have been changed since the query was embedded.
    let mut vectors = vectors.filter(|_| snapshot.space.model.tag == space.model.tag);
    let readable = vectors.as_ref().map_or(0.0, |_| readable_share(text, &space.model));
    let encoded =
        vectors.as_ref().filter(|it| is_preset && readable > 0.5 && it.looked_up.is_none());
    let is_multilingual = space.model.multilingual;
    let preset = encoded.map(|it| PresetVector { vector: &it.whole, is_multilingual });
    let need = Need::of(&folded, preset);
    let today = text::day_of(now.date());
    let days = index.calendar.extent();
    let periods: Vec<_> = mentions.iter().flat_map(|m| m.when.periods_around(days)).collect();
    // "Can I eat shrimp today?" isn't about what was said today.
    let looks_back = asks.past || about_time > 0.5 || need.summary > 0.5;
    let said_in =
        periods.iter().copied().filter(|period| looks_back || period.last < today).collect();
    let weighted = chosen.into_iter().map(|term| {
        // A message of that day seldom spells the date out.
        let date = if is_date(term) { 0.5 } else { 1.0 };
        (term, weight_of(term.kind) * date * if is_framing(term) { 0.3 } else { 1.0 })
    });

    let (terms, total) = weightiest_terms(weighted, &folded, index);
    if let Some(vectors) = &mut vectors {
        pool(vectors, &terms);
    }
    let is_identifier =
        text.bytes().all(|b| b.is_ascii_graphic()) && text.contains(char::is_numeric);
    let is_unknown = |term: &QueryTerm| term.kind == TermKind::Word && !term.is_known;

    let has_a_capital = |term: &QueryTerm| {
        term.span.start > 0 && text[term.span.start..].starts_with(char::is_uppercase)
    };

    Ok(Query {
        names: terms_where(&terms, has_a_capital),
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
        need,
        tense: Tense::of(folded.as_str()),
        readable,
        probe: vectors.as_ref().map(|it| index.vectors.probe(&it.whole)),
        vectors,
        searched: index.len(),
        wording: all,
        folded,
    })
}

fn terms_where(terms: &[QueryTerm], test: impl Fn(&QueryTerm) -> bool) -> TermSet {
    terms.iter().rev().fold(0, |set, term| set << 1 | TermSet::from(test(term)))
}

fn weight_of(kind: TermKind) -> f32 {
    match kind {
        TermKind::Word | TermKind::Stop | TermKind::Pair => 1.0,
        TermKind::Character => 0.6,
        TermKind::Joint => 0.3,
    }
}

/// The terms that count most, each once, and the total weight of all that their shares are parts of.
fn weightiest_terms<'a>(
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

/// Tokens that were looked up make the query's vector together, the rare ones counting most.
fn pool(vectors: &mut QueryVectors, terms: &[QueryTerm]) {
    let Some(looked_up) = &vectors.looked_up else { return };
    let mut sum = vec![0.0; vectors.whole.codes.len()];
    for term in terms.iter().filter(|term| term.kind.is_content()) {
        let own = vectors
            .tokens
            .iter()
            .zip(looked_up)
            .filter(|((span, _), _)| text::overlap(span, &term.span));
        let share = term.share / (own.clone().count() as f32).sqrt();
        for (_, vector) in own {
            let weight = share / length(vector);
            sum.iter_mut().zip(vector).for_each(|(sum, value)| *sum += weight * value);
        }
    }
    let length = length(&sum);
    vectors.whole = Quantized::new(&Vec::from_iter(sum.iter().map(|value| value / length)));
}

fn length(vector: &[f32]) -> f32 {
    vector.iter().map(|value| value * value).sum::<f32>().sqrt().max(f32::MIN_POSITIVE)
}
