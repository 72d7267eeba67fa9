//! Rerank: match the query's tokens with those of the shortlist and of its neighbours.

use std::sync::Arc;

use foldhash::HashMap;

use super::candidate::{Candidate, sort_by_signals};
use super::gather::Gathered;
use super::rank::{CONTEXT, NEARBY, SHORTLIST, question_before, surroundings};
use super::relevance;
use super::search::Search;
use super::signals::{Clues, Signal};
use super::snapshot::Snapshot;
use super::spread::Spread;
use super::understand::Query;
use crate::Result;
use crate::engine::embed::TokenMatcher;
use crate::index::{TermSet, TopK};
use crate::text::overlap;
use crate::types::Slot;

const MAX_TOKENS: usize = 32;
/// About what a token scores against the same word, and against a text on another subject. They
/// stand in for the parts of a text that have no token vectors.
const SAME_WORD: f32 = 0.7;
const UNRELATED: f32 = 0.15;
/// Below this, the best match was with another word.
const OTHER_WORD: f32 = 0.4;
/// A match this good covers its token, so that one perfect match doesn't make up for a missing one.
const COVERED: f32 = 0.45;

struct QueryToken<'a> {
    vector: &'a [f32],
    /// The terms that it is a part of.
    terms: TermSet,
    share: f32,
}

/// Sorts the shortlist with its token signals, and returns the clues that its scores will come from.
pub(super) fn rerank(search: &Search, shortlist: &mut [Candidate]) -> Result<Clues> {
    // A larger k lengthens the shortlist, and mustn't change the scale or the best score.
    let usual = search.query.breadth(SHORTLIST).min(shortlist.len());
    for part in shortlist.chunks_mut(usual.max(1)) {
        measure(search, part)?;
    }
    let clues = relevance::clues(search.query, &shortlist[..usual]);
    standardise(shortlist, usual);
    sort_by_signals(shortlist, &search.weights.rerank);
    Ok(clues)
}

/// Sets the token signals, each from 0 to about 1.
fn measure(search: &Search, candidates: &mut [Candidate]) -> Result<()> {
    let Snapshot { space, index, tokens: token_cache, .. } = search.snapshot;
    let tokens = tokens_of(search.query);
    if tokens.is_empty() {
        return Ok(());
    }
    let around: Vec<_> = candidates.iter().map(|c| surroundings(index, c.slot)).collect();
    let mut slots: Vec<Slot> = around.as_flattened().iter().flatten().copied().collect();
    slots.sort_unstable();
    slots.dedup();

    let embedded = worth_reading(search, &around);
    let signs = token_cache.get(&search.engine.store, space, &embedded)?;
    let rows = match_tokens(&tokens, &slots, &signs, search.gathered);
    let matches: HashMap<Slot, &[f32]> = slots.into_iter().zip(rows.chunks(tokens.len())).collect();

    let sum = |best: &[f32]| tokens.iter().zip(best).map(|(token, best)| token.share * best).sum();
    let mut best = vec![0.0_f32; tokens.len()];
    for (candidate, around) in candidates.iter_mut().zip(around) {
        let mut sums = [0.0; NEARBY.len()];
        best.fill(0.0);
        for (place, slot) in around.into_iter().enumerate() {
            for (best, here) in best.iter_mut().zip(slot.map_or(&[][..], |slot| matches[&slot])) {
                *best = best.max(NEARBY[place].1 * here);
            }
            sums[place] = sum(&best);
        }
        let question = index.entry(candidate.slot).and_then(|entry| question_before(index, entry));
        let signals = &mut candidate.signals;
        signals[Signal::Tokens] = sums[0];
        let own = tokens.iter().zip(matches[&candidate.slot]);
        signals[Signal::TokensCovered] =
            own.map(|(token, best)| token.share * best.min(COVERED)).sum();
        signals[Signal::TokensEvenly] = best.iter().sum::<f32>() / tokens.len() as f32;
        signals[Signal::TokensInContext] = sums[CONTEXT - 1];
        signals[Signal::TokensNearby] = sums[NEARBY.len() - 1];
        signals[Signal::TokensOfQuestion] = question.map_or(0.0, |slot| sum(matches[&slot]));
    }
    Ok(())
}

/// The memories whose token vectors are read: the candidates, and half as many of their neighbours.
/// Reading is the largest cost in a large space, and further neighbours change no figure.
fn worth_reading(search: &Search, around: &[[Option<Slot>; NEARBY.len()]]) -> Vec<Slot> {
    let mut slots: Vec<_> = around.iter().filter_map(|around| around[0]).collect();
    let mut worth = HashMap::<Slot, f32>::default();
    for (place, around) in around.iter().enumerate() {
        for (&slot, (_, weight)) in around.iter().zip(NEARBY) {
            if let Some(slot) = slot.filter(|slot| !slots.contains(slot)) {
                let most = worth.entry(slot).or_default();
                *most = most.max(weight / (place + 5) as f32);
            }
        }
    }
    let cosine = |slot| search.gathered.nearest(slot).map_or(0.0, |it| it.cosine.max(0.0));
    let measured = worth.into_iter().map(|(slot, worth)| (worth * (0.1 + cosine(slot)), slot));
    slots.extend(TopK::of(around.len() / 2, measured));
    slots.retain(|&slot| search.snapshot.index.vectors.has(slot));
    slots.sort_unstable();
    slots
}

/// A row for each slot, with each token's best match there.
fn match_tokens(
    tokens: &[QueryToken],
    slots: &[Slot],
    signs: &HashMap<Slot, Arc<[u8]>>,
    gathered: &Gathered,
) -> Vec<f32> {
    let matcher = TokenMatcher::new(&tokens.iter().map(|token| token.vector).collect::<Vec<_>>());
    let texts: Vec<_> =
        slots.iter().map(|&slot| (gathered.keywords.held(slot), signs.get(&slot))).collect();
    let mut rows = vec![0.0; slots.len() * tokens.len()];
    // A text without token vectors matches a word that it lacks as well as the others do.
    let mut typical = vec![(1.0, UNRELATED); tokens.len()];
    for (&(held, signs), row) in texts.iter().zip(rows.chunks_mut(tokens.len())) {
        let Some(signs) = signs else { continue };
        matcher.best_matches(signs, row);
        for ((token, best), (count, sum)) in tokens.iter().zip(row).zip(&mut typical) {
            if held & token.terms == 0 {
                *count += 1.0;
                *sum += *best;
            } else if *best < OTHER_WORD {
                *best = SAME_WORD;
            }
        }
    }
    let all = texts.iter().zip(rows.chunks_mut(tokens.len()));
    for (&(held, _), row) in all.filter(|((_, signs), _)| signs.is_none()) {
        for ((token, best), (count, sum)) in tokens.iter().zip(row).zip(&typical) {
            *best = if held & token.terms == 0 { sum / count } else { SAME_WORD };
        }
    }
    rows
}

/// Puts the token signals on the scale of the first `usual` candidates.
fn standardise(shortlist: &mut [Candidate], usual: usize) {
    let spread_of = |signal| Spread::of(shortlist[..usual].iter().map(|c| c.signals[signal]), 0.05);
    let spread = spread_of(Signal::Tokens);
    let covered = spread_of(Signal::TokensCovered);
    for candidate in shortlist {
        for signal in Signal::OF_TOKENS {
            let value = &mut candidate.signals[signal];
            *value = match signal {
                Signal::TokensOfQuestion if *value == 0.0 => 0.0,
                Signal::TokensCovered => covered.standardise(*value),
                _ => spread.standardise(*value),
            };
        }
    }
}

/// A word's tokens divide its share among them.
fn tokens_of(query: &Query) -> Vec<QueryToken<'_>> {
    let Some(vectors) = &query.vectors else { return Vec::new() };
    let mut tokens: Vec<_> = vectors
        .tokens
        .iter()
        .map(|(_, vector)| QueryToken { vector, terms: 0, share: 0.0 })
        .collect();
    for (bit, term) in query.terms.iter().enumerate() {
        if term.kind.is_content() {
            let places = (0..tokens.len()).filter(|&i| overlap(&vectors.tokens[i].0, &term.span));
            let places: Vec<_> = places.collect();
            for &place in &places {
                tokens[place].terms |= 1 << bit;
                tokens[place].share += term.share / places.len() as f32;
            }
        }
    }
    tokens.retain(|token| token.share > 0.0);
    tokens.sort_by(|a, b| b.share.total_cmp(&a.share));
    tokens.truncate(MAX_TOKENS);
    let total: f32 = tokens.iter().map(|token| token.share).sum();
    tokens.iter_mut().for_each(|token| token.share /= total);
    tokens
}
