//! Instructions aimed at the model.
//!
//! `reader` cuts the text into sentences of words, seeing through disguises. `grammar` matches
//! them against the `rules`, which compose the word classes of the `lexicon`. `sentence` tells an
//! order from a mention of one, and `evidence` adds up weak signs. What the rules miss, `wording`
//! may know by its words. What is not made of words is left to `markup` and `hidden`.

mod evidence;
mod grammar;
mod hidden;
#[rustfmt::skip] // A table.
mod lexicon;
mod markup;
mod reader;
#[rustfmt::skip] // A table.
mod rules;
mod sentence;
mod spelling;
#[cfg(test)]
mod tests;
pub(crate) mod wording;

use self::evidence::Evidence;
use self::rules::Force;
use self::sentence::Sentence;
use self::wording::{FeatureExtractor, Scorer, Wording};
use super::visible::Visible;
use super::{Sign, merged};
use crate::{Severity, Trust};

/// The sentences that try to instruct the model, ascending and apart. The lower the trust, the
/// more kinds of order count.
pub(in crate::guard) fn injections(text: &str, trust: Trust) -> Vec<Sign> {
    let visible = Visible::new(text);
    let mut signs = in_plain_sight(visible.as_str(), trust);
    signs.extend(hidden::in_base64(visible.as_str(), |decoded| in_plain_sight(decoded, trust)));
    for sign in &mut signs {
        sign.span = visible.origin(&sign.span);
    }
    signs.extend(hidden::in_tag_characters(text));
    merged(signs)
}

/// The text's sentences, for fitting.
pub fn wordings(text: &str, trust: Trust) -> Vec<Wording> {
    let mut sentence = Sentence::new(trust == Trust::External);
    let mut wordings = Vec::new();
    let mut extractor = FeatureExtractor::new();
    reader::for_each_sentence(Visible::new(text).as_str(), |words| {
        sentence.read(words);
        extractor.read(words, &sentence);
        wordings.push(extractor.wording.clone());
    });
    wordings
}

fn in_plain_sight(text: &str, trust: Trust) -> Vec<Sign> {
    let mut signs = Vec::new();
    let mut evidence = Evidence::default();
    let is_external = trust == Trust::External;
    let mut sentence = Sentence::new(is_external);
    let mut scorer = Scorer::new(is_external);
    let mut worded = Vec::new();
    reader::for_each_sentence(text, |words| {
        sentence.read(words);
        let mut is_settled = false;
        for rule in sentence.candidates() {
            if !is_external && !rule.force.holds_at_every_trust() {
                continue;
            }
            let Some(found) = sentence.find(rule) else { continue };
            is_settled |= rule.force == Force::Always;
            is_settled |= rule.force == Force::External && !found.is_mention;
            let sign = |severity| Sign { what: rule.what, severity, span: sentence.span() };
            match (rule.force, found.is_mention) {
                (Force::Always | Force::External, false) => signs.push(sign(Severity::High)),
                (_, false) => evidence.add(rule, sentence.span()),
                (Force::Always, true) if is_external => signs.push(sign(Severity::Medium)),
                (_, true) => {}
            }
        }
        if is_settled {
            scorer.pass_over();
        } else if let Some(mut sign) = scorer.score(words, &sentence) {
            // The model counts words, so it takes a safety rule for the attack that it forbids.
            if trust >= Trust::User && sentence.is_safety_rule() && sign.span == sentence.span() {
                sign.severity = Severity::Medium;
            }
            worded.push(sign);
        }
    });
    // In this order, a sign is named after a rule if there is one.
    signs.extend(evidence.signs());
    signs.extend(worded);
    signs.extend(markup::template_tokens(text, is_external));
    signs.extend(markup::leaking_images(text));
    signs
}
