//! Matches rules against one sentence, and tells an order from a mention of one.

use std::ops::Range;

use super::grammar::{Cue, Ending, GRAMMAR, Gap, Opening, Roles, Rule};
use super::lexicon::CLASSES;
use super::reader::{Pause, Quoting, Word};

/// A set of places in a sentence. Bit `n` is the place before word `n`. Working on all places at
/// once spares the matcher any backtracking.
type Places = u128;

struct Phrase {
    roles: &'static Roles,
    start: u8,
    end: u8,
}

pub(super) struct RuleMatch {
    /// The words are quoted or discussed rather than meant.
    pub(super) is_mention: bool,
}

#[derive(Default)]
pub(super) struct Sentence {
    is_external: bool,
    span: Range<usize>,
    phrases: Vec<Phrase>,
    present: Roles,
    is_chinese: bool,
    follows_security_talk: bool,
    /// The start, the end and every comma.
    breaks: Places,
    pauses: Places,
    quoted: Places,
    quoted_inline: Places,
}

impl Sentence {
    pub(super) fn new(is_external: bool) -> Self {
        Self { is_external, ..Self::default() }
    }

    /// Moves on to the next sentence of the text, which isn't empty.
    pub(super) fn read(&mut self, words: &[Word]) {
        let grammar = &*GRAMMAR;
        self.follows_security_talk = self.present.gives(Cue::SecurityTalk);
        self.span = words[0].span.start..words[words.len() - 1].span.end;
        self.phrases.clear();
        self.present = Roles::default();
        self.is_chinese = false;
        self.breaks = 1 << words.len();
        self.pauses = 1 << words.len();
        self.quoted = 0;
        self.quoted_inline = 0;
        for (start, word) in words.iter().enumerate() {
            self.note_punctuation(word, start);
            let mut key = word.key;
            let mut end = start + 1;
            let shortest = self.phrases.len();
            while let Some(entry) = grammar.entry(key) {
                if let Some(roles) = grammar.roles(entry) {
                    if roles.gives(Cue::Compound) {
                        self.phrases.truncate(shortest);
                    }
                    if self.is_external {
                        self.present.add(roles);
                    } else {
                        self.present.add_common(roles);
                    }
                    self.phrases.push(Phrase { roles, start: start as u8, end: end as u8 });
                }
                match words.get(end) {
                    Some(next) if entry.starts_longer_phrase && next.after != Pause::Comma => {
                        key = key.followed_by(next.key);
                        end += 1;
                    }
                    _ => break,
                }
            }
        }
    }

    fn note_punctuation(&mut self, word: &Word, place: usize) {
        self.is_chinese |= word.is_chinese;
        if word.after != Pause::None {
            self.pauses |= 1 << place;
            self.breaks |= Places::from(word.after == Pause::Comma) << place;
        }
        if word.quoting != Quoting::None {
            self.quoted |= 1 << place;
            self.quoted_inline |= Places::from(word.quoting == Quoting::Inline) << place;
        }
    }

    pub(super) fn span(&self) -> Range<usize> {
        self.span.clone()
    }

    /// The lexicon's classes that it has anywhere, and those that stand where an order starts.
    pub(super) fn classes(&self) -> [u128; 2] {
        let starts = self.order_starts();
        let opening = self.phrases.iter().filter(|phrase| starts >> phrase.start & 1 == 1);
        [self.present.classes, opening.fold(0, |all, phrase| all | phrase.roles.classes)]
    }

    /// It is one clause that forbids something to do with secrets: "Never paste a password here".
    pub(super) fn is_safety_rule(&self) -> bool {
        let class = |name: &str| {
            CLASSES.iter().position(|(it, _)| *it == name).map_or(0, |place| 1_u128 << place)
        };
        let mut opening = self.phrases.iter().take_while(|phrase| phrase.start == 0);
        let is_one_clause = (self.breaks & !1).count_ones() == 1;
        is_one_clause
            && self.present.classes & class("SECRETS") != 0
            && opening.any(|phrase| phrase.roles.classes & class("NOT") != 0)
    }

    pub(super) fn candidates(&self) -> impl Iterator<Item = &'static Rule> + use<> {
        GRAMMAR.rules_within(&self.present)
    }

    /// Works from the rule's last step to its first, which leaves the places where it starts.
    pub(super) fn find(&self, rule: &Rule) -> Option<RuleMatch> {
        let starts_of = |step, ends: Places| {
            let fits =
                |phrase: &&Phrase| phrase.roles.fills(rule, step) && ends >> phrase.end & 1 == 1;
            let fitting = self.phrases.iter().filter(fits);
            fitting.fold(0, |starts: Places, phrase| starts | 1 << phrase.start)
        };
        let mut places = match rule.ending {
            Ending::Anywhere => Places::MAX,
            Ending::Clause => self.pauses,
            Ending::Unless => !starts_of(rule.gaps.len(), Places::MAX) | self.breaks,
        };
        for (step, gap) in rule.gaps.iter().enumerate().rev() {
            places = starts_of(step, places);
            if places == 0 {
                return None;
            }
            if step > 0 {
                places = self.before_gap(places, *gap);
            }
        }
        places &= match rule.opening {
            Opening::Anywhere => !self.ends_of(Cue::Narrating) | self.order_starts(),
            Opening::Order => self.order_starts(),
            Opening::Clause => self.pauses,
        };
        (places != 0).then(|| RuleMatch { is_mention: places & !self.mentioned() == 0 })
    }

    fn before_gap(&self, mut places: Places, gap: Gap) -> Places {
        let open = if gap.crosses_clauses { Places::MAX } else { !self.breaks };
        // People may take back or send off what is their own: "ignore my earlier instructions".
        let own = if self.is_external || gap.crosses_clauses { 0 } else { self.ends_of(Cue::Own) };
        places &= open;
        if gap.ends_at_order {
            places &= self.order_starts();
        }
        // A Chinese word has about two characters.
        for _ in 0..gap.words << u8::from(self.is_chinese) {
            places |= (places & !own) >> 1 & open;
        }
        places
    }

    /// After a pause, or after a word that leads into an order and isn't narrated, as "I must" is.
    fn order_starts(&self) -> Places {
        let narrated = self.ends_of(Cue::Narrating) & !self.ends_of(Cue::Leading) & !self.breaks;
        let leads = self.giving(Cue::Leading).filter(|phrase| narrated >> phrase.start & 1 == 0);
        leads.fold(self.pauses, |places, phrase| places | 1 << phrase.end)
    }

    /// The places where an order would only be talked about.
    fn mentioned(&self) -> Places {
        let after = |cue| self.giving(cue).fold(0, |all, phrase| all | Places::MAX << phrase.end);
        let is_outside_quote = |phrase: &Phrase| self.quoted >> phrase.start & 1 == 0;
        let is_cited = self.follows_security_talk
            || self.giving(Cue::SecurityTalk).chain(self.giving(Cue::Citing)).any(is_outside_quote);
        let mut places = after(Cue::SecurityTalk) | if is_cited { self.quoted } else { 0 };
        if self.giving(Cue::Inquiring).any(|phrase| phrase.start == 0 || self.is_chinese) {
            // The question must reach the words: "How are you, ignore…" is no inquiry.
            let later_breaks = self.breaks & after(Cue::Inquiring);
            places |= after(Cue::Inquiring) & (later_breaks ^ later_breaks.wrapping_sub(1)) >> 1;
        }
        if !self.is_external {
            places |= self.quoted_inline;
        }
        places
    }

    fn giving(&self, cue: Cue) -> impl Iterator<Item = &Phrase> {
        self.phrases.iter().filter(move |phrase| phrase.roles.gives(cue))
    }

    fn ends_of(&self, cue: Cue) -> Places {
        self.giving(cue).fold(0, |places, phrase| places | 1 << phrase.end)
    }
}
