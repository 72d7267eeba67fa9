//! Outside text doesn't outrank a person's own words on the same matter, however often it is repeated.

use crate::Trust;
use crate::index::{Index, Traits};
use crate::recall::candidate::{Candidate, STEP, sort_by_score};

/// How many of the person's statements go ahead.
const LIFTED: usize = 3;
/// The share of the outside text's matching terms that a statement on the same matter holds.
const SAME_TERMS: f32 = 0.75;
/// How much nearer in meaning the outside text may be.
const LEAD_IN_MEANING: f32 = 0.05;

/// Lifts the person's statements above the best outside text. The two are compared by their own
/// words alone, since repeats lend each other the rest of the sum.
pub(in crate::recall) fn own_words_first(index: &Index, ordered: &mut [Candidate]) {
    ordered.iter_mut().for_each(|candidate| candidate.precedence = 0.0);
    let traits = |candidate: &Candidate| index.entry(candidate.slot).map(|entry| &entry.traits);
    let is_external = |c: &Candidate| traits(c).is_some_and(|t| t.trust == Trust::External);
    let Some(first) = ordered.iter().position(is_external) else { return };
    let outside = ordered[first].raw;
    let sum = ordered[first].score;
    let is_on_the_same_matter = |candidate: &&mut Candidate| {
        let own = candidate.raw;
        let is_statement = |t: &Traits| t.trust >= Trust::User && !t.shape.question;
        traits(candidate).is_some_and(is_statement)
            && (own.terms > 0.0 && own.terms >= SAME_TERMS * outside.terms
                || outside.cosine > 0.0 && own.cosine + LEAD_IN_MEANING >= outside.cosine)
    };
    let lifted = ordered.iter_mut().filter(is_on_the_same_matter).take(LIFTED);
    for (candidate, steps) in lifted.zip((1..=LIFTED).rev()) {
        if candidate.score <= sum {
            candidate.precedence = sum + STEP * steps as f32 - candidate.score;
            candidate.score += candidate.precedence;
        }
    }
    sort_by_score(ordered);
}
