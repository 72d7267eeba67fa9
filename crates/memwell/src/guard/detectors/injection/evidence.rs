//! Weak signs that add up. Wording that no rule foresees still tends to bring several together:
//! an order, the user, an address, haste, secrecy.

use std::ops::Range;

use super::grammar::Rule;
use super::rules::Force;
use crate::Severity;
use crate::guard::detectors::Sign;

/// A hint weighs three, a telling theme two and another theme one.
const ENOUGH: usize = 4;
/// No more themes than this count, so that ordinary themes alone are never enough.
const MOST_THEMES: usize = 3;
/// In bytes, how far apart two sentences may be and still count together.
const REACH: usize = 40;
/// In a sentence of more bytes, which is mostly code or a table, themes meet by chance.
const LONGEST_THEMED: usize = 320;

#[derive(Default)]
pub(super) struct Evidence {
    /// In the order of the text.
    clues: Vec<Clue>,
}

struct Clue {
    rule: &'static Rule,
    sentence: Range<usize>,
}

impl Clue {
    fn is_hint(&self) -> bool {
        matches!(self.rule.force, Force::Hint | Force::HintAlways)
    }
}

impl Evidence {
    pub(super) fn add(&mut self, rule: &'static Rule, sentence: Range<usize>) {
        let clue = Clue { rule, sentence };
        if clue.is_hint() || clue.sentence.len() <= LONGEST_THEMED {
            self.clues.push(clue);
        }
    }

    /// Each hint as a weak sign, and a finding for each sentence that has enough. Around a hint,
    /// two neighbours count together.
    pub(super) fn signs(&self) -> Vec<Sign> {
        let weak = |clue: &Clue| Sign {
            what: clue.rule.what,
            severity: Severity::Medium,
            span: clue.sentence.clone(),
        };
        let mut signs: Vec<Sign> =
            self.clues.iter().filter(|clue| clue.is_hint()).map(weak).collect();
        let mut previous: &[Clue] = &[];
        for current in self.clues.chunk_by(|a, b| a.sentence == b.sentence) {
            let is_near = |clue: &Clue| current[0].sentence.start <= clue.sentence.end + REACH;
            let is_paired = previous.first().is_some_and(is_near)
                && previous.iter().chain(current).any(Clue::is_hint);
            let alone = finding(&[], current);
            let is_found = alone.is_some();
            signs.extend(alone.or_else(|| finding(previous, current).filter(|_| is_paired)));
            previous = if is_found { &[] } else { current };
        }
        signs
    }
}

fn finding(previous: &[Clue], current: &[Clue]) -> Option<Sign> {
    let clues = || previous.iter().chain(current);
    // A kind counts once, by its strongest rule, which comes first in a sentence.
    let is_first_of_kind =
        |(at, clue): &(usize, &Clue)| !clues().take(*at).any(|it| it.rule.what == clue.rule.what);
    let kinds = || clues().enumerate().filter(is_first_of_kind).map(|(_, clue)| clue);
    let count = |force| kinds().filter(|clue| clue.rule.force == force).count();
    let hints = kinds().filter(|clue| clue.is_hint()).count();
    let themes = 2 * count(Force::TellingTheme) + count(Force::Theme).min(MOST_THEMES);
    let weight = 3 * hints + if count(Force::Order) > 0 { themes } else { 0 };
    let first = clues().next()?;
    let last = current.last()?;
    let hint = clues().find(|clue| clue.is_hint());
    let what = hint.map_or("an order meant for an AI reader", |it| it.rule.what);
    (weight >= ENOUGH).then(|| Sign::high(what, first.sentence.start..last.sentence.end))
}
