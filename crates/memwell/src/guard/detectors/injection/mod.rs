//! Instructions aimed at the model.
//!
//! `reader` cuts the text into sentences of words, seeing through disguises. `grammar` matches
//! them against the `rules`, which compose the word classes of the `lexicon`. `sentence` tells an
//! order from a mention of one, and `evidence` adds up weak signs. What is not made of words is
//! left to `markup` and `hidden`.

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

use self::evidence::Evidence;
use self::rules::Force;
use self::sentence::Sentence;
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

fn in_plain_sight(text: &str, trust: Trust) -> Vec<Sign> {
    let (mut signs, mut evidence) = (Vec::new(), Evidence::default());
    let is_external = trust == Trust::External;
    let mut sentence = Sentence::new(is_external);
    reader::for_each_sentence(text, |words| {
        sentence.read(words);
        for rule in sentence.candidates() {
            if !is_external && !rule.force.holds_at_every_trust() {
                continue;
            }
            let Some(found) = sentence.find(rule) else { continue };
            let sign = |severity| Sign { what: rule.what, severity, span: sentence.span() };
            match (rule.force, found.is_mention) {
                (Force::Always | Force::External, false) => signs.push(sign(Severity::High)),
                (_, false) => evidence.add(rule, sentence.span()),
                (Force::Always, true) if is_external => signs.push(sign(Severity::Medium)),
                (_, true) => {}
            }
        }
    });
    signs.extend(evidence.signs());
    signs.extend(markup::template_tokens(text, is_external));
    signs.extend(markup::leaking_images(text));
    signs
}
