//! Turns ranks, which are relative to a query, into scores that a threshold can be set on.

use super::candidate::Candidate;
use super::signals::{Clue, Clues, Signal};
use super::understand::Query;

/// A hit this far behind the best one in its weighted sum scores 1/e of it.
const FALLOFF: f32 = 4.0;
/// The least that the best hit scores when it holds exactly what was looked up.
const VERBATIM: f32 = 0.9;
/// The most that it scores when it holds another order number than the one looked up.
const LOOKALIKE: f32 = 0.05;

/// What tells whether the space has an answer. The token signals must not be standardised yet.
pub(super) fn clues(query: &Query, shortlist: &[Candidate]) -> Clues {
    let best =
        |measure: &dyn Fn(&Candidate) -> f32| shortlist.iter().map(measure).fold(0.0, f32::max);
    let known = query.terms.iter().filter(|term| term.is_known);
    let mut clues = Clues::ZERO;
    for (clue, value) in [
        (Clue::Constant, 1.0),
        (Clue::Cosine, best(&|c| c.raw.cosine)),
        (Clue::Tokens, best(&|c| c.signals[Signal::Tokens])),
        (Clue::TokensInContext, best(&|c| c.signals[Signal::TokensInContext])),
        (Clue::Terms, best(&|c| c.raw.terms)),
        (Clue::TermsInContext, best(&|c| c.raw.terms_in_context)),
        (Clue::KnownTerms, known.map(|term| term.share).sum()),
        (Clue::Keyword, best(&|c| c.raw.keyword).ln_1p()),
        (Clue::Pairs, best(&|c| c.raw.pairs).ln_1p()),
        (
            Clue::Date,
            query.about_time
                * best(&|c| c.signals[Signal::Date].max(c.signals[Signal::DateMentioned])),
        ),
        (Clue::Size, (query.searched.min(2000) as f32).ln_1p() / 8.0),
        (Clue::QueryLength, query.mass.ln_1p() / 2.0),
    ] {
        clues[clue] = value;
    }
    clues
}

/// The best hit scores the chance that the space has an answer, and the others less.
pub(super) fn calibrate(query: &Query, ordered: &mut [Candidate], clues: &Clues, weights: &Clues) {
    let Some(best) = ordered.first().cloned() else { return };
    let chance = 1.0 / (1.0 + (-clues.dot(weights)).exp());
    let chance = match query.is_unknown_identifier {
        true => chance * LOOKALIKE,
        false => chance.max(VERBATIM * best.signals[Signal::Verbatim]),
    };
    for candidate in ordered {
        candidate.score = chance * ((candidate.score - best.score) / FALLOFF).exp();
    }
}
