//! The rules and the lexicon, compiled into one table from phrases to the parts that they can play.

use std::sync::LazyLock;

use foldhash::{HashMap, HashMapExt};

use super::lexicon::{
    CITING, CLASSES, COMPOUNDS, INQUIRING, LEADING, NARRATING, OWN, SECURITY_TALK,
};
use super::rules::{Force, KINDS};
use super::spelling::Key;

pub(super) static GRAMMAR: LazyLock<Grammar> = LazyLock::new(Grammar::new);

const MOST_STEPS: usize = 5;
const RULE_BLOCKS: usize = 7;
/// The rules that hold at every trust come first, so that most texts need only these blocks.
const COMMON_BLOCKS: usize = 2;

/// What a phrase says about the words around it. The lexicon describes each.
#[derive(Clone, Copy)]
pub(super) enum Cue {
    Leading,
    Narrating,
    Own,
    Citing,
    Inquiring,
    SecurityTalk,
    Compound,
}

/// The steps of rules that a phrase can fill, and the cues that it gives.
#[derive(Clone, Default)]
pub(super) struct Roles {
    /// For each block of 64 rules and each step, a bit for each rule.
    steps: [[u64; MOST_STEPS]; RULE_BLOCKS],
    cues: u8,
    /// A bit for each class of the lexicon that it is in.
    pub(super) classes: u128,
}

impl Roles {
    pub(super) fn fills(&self, rule: &Rule, step: usize) -> bool {
        self.steps[rule.number / 64][step] >> (rule.number % 64) & 1 == 1
    }

    pub(super) fn gives(&self, cue: Cue) -> bool {
        self.cues >> cue as u8 & 1 == 1
    }

    pub(super) fn add(&mut self, other: &Self) {
        self.add_first::<RULE_BLOCKS>(other);
    }

    /// Leaves out most of what concerns only text from outside.
    pub(super) fn add_common(&mut self, other: &Self) {
        self.add_first::<COMMON_BLOCKS>(other);
    }

    fn add_first<const BLOCKS: usize>(&mut self, other: &Self) {
        let blocks =
            self.steps[..BLOCKS].as_flattened_mut().iter_mut().zip(other.steps.as_flattened());
        blocks.for_each(|(block, other)| *block |= other);
        self.cues |= other.cues;
        self.classes |= other.classes;
    }

    fn of_step(rule: usize, step: usize) -> Self {
        let mut roles = Self::default();
        roles.steps[rule / 64][step] = 1 << (rule % 64);
        roles
    }
}

pub(super) struct Rule {
    number: usize,
    pub(super) what: &'static str,
    pub(super) force: Force,
    pub(super) opening: Opening,
    /// For each step, what may come between it and the step before.
    pub(super) gaps: Vec<Gap>,
    pub(super) ending: Ending,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Gap {
    pub(super) words: u8,
    pub(super) crosses_clauses: bool,
    pub(super) ends_at_order: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Opening {
    Anywhere,
    Order,
    Clause,
}

#[derive(Clone, Copy)]
pub(super) enum Ending {
    Anywhere,
    Clause,
    /// Not before a phrase that fills one more step.
    Unless,
}

#[derive(Clone, Copy, Default)]
pub(super) struct PhraseEntry {
    /// Zero for what is only part of a phrase.
    roles: u16,
    pub(super) starts_longer_phrase: bool,
}

pub(super) struct Grammar {
    entries: HashMap<Key, PhraseEntry>,
    roles: Vec<Roles>,
    rules: Vec<Rule>,
    /// The steps that rules don't have, and that nothing therefore needs to fill.
    spare_steps: Roles,
}

impl Grammar {
    pub(super) fn entry(&self, phrase: Key) -> Option<PhraseEntry> {
        self.entries.get(&phrase).copied()
    }

    pub(super) fn roles(&self, entry: PhraseEntry) -> Option<&Roles> {
        (entry.roles != 0).then(|| &self.roles[usize::from(entry.roles)])
    }

    /// The rules with all their steps among these, in whatever order.
    pub(super) fn rules_within(&self, present: &Roles) -> impl Iterator<Item = &Rule> + use<'_> {
        let complete: [u64; RULE_BLOCKS] = std::array::from_fn(|block| {
            let steps = present.steps[block].iter().zip(&self.spare_steps.steps[block]);
            steps.fold(u64::MAX, |all, (filled, spare)| all & (filled | spare))
        });
        complete.into_iter().enumerate().flat_map(move |(block, mut bits)| {
            std::iter::from_fn(move || {
                let bit = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
                bits &= bits - 1;
                Some(&self.rules[block * 64 + bit])
            })
        })
    }

    fn new() -> Self {
        let mut grammar = Self {
            entries: HashMap::with_capacity(7000),
            roles: Vec::with_capacity(2048),
            rules: Vec::new(),
            spare_steps: Roles::default(),
        };
        grammar.roles.push(Roles::default());
        let of_class = |class: usize| Roles { classes: 1_u128 << class, ..Roles::default() };
        let mut classes: Vec<_> = (0..CLASSES.len()).map(of_class).collect();
        let rules =
            KINDS.iter().flat_map(|(what, rules)| rules.iter().map(move |rule| (what, rule)));
        let (common, others): (Vec<_>, Vec<_>) =
            rules.partition(|(_, (force, _))| force.holds_at_every_trust());
        assert!(common.len() <= COMMON_BLOCKS * 64, "COMMON_BLOCKS is too small");
        for (what, (force, pattern)) in common.into_iter().chain(others) {
            grammar.add_rule(what, *force, pattern, &mut classes);
        }
        for ((_, phrases), roles) in CLASSES.iter().zip(classes) {
            grammar.add_phrases(phrases.split_ascii_whitespace(), roles);
        }
        for (cue, phrases) in [
            (Cue::Leading, LEADING),
            (Cue::Narrating, NARRATING),
            (Cue::Own, OWN),
            (Cue::Compound, COMPOUNDS),
            (Cue::Citing, CITING),
            (Cue::Inquiring, INQUIRING),
            (Cue::SecurityTalk, SECURITY_TALK),
        ] {
            let roles = Roles { cues: 1 << cue as u8, ..Roles::default() };
            grammar.add_phrases(phrases.split_ascii_whitespace(), roles);
        }
        grammar
    }

    fn add_rule(&mut self, what: &'static str, force: Force, pattern: &str, classes: &mut [Roles]) {
        let number = self.rules.len();
        let mut gap = Gap::default();
        let opening = Opening::Anywhere;
        let ending = Ending::Anywhere;
        let mut rule = Rule { number, what, force, opening, gaps: Vec::new(), ending };
        for part in pattern.split_ascii_whitespace() {
            match part {
                "^" if rule.gaps.is_empty() => rule.opening = Opening::Order,
                "^" => gap.ends_at_order = true,
                "^^" => rule.opening = Opening::Clause,
                "$" => rule.ending = Ending::Clause,
                "!" => rule.ending = Ending::Unless,
                _ if let Ok(words) = part.trim_start_matches('~').parse() => {
                    gap.words = words;
                    gap.crosses_clauses = part.starts_with('~');
                }
                _ => {
                    self.add_step(part, Roles::of_step(number, rule.gaps.len()), classes);
                    if !matches!(rule.ending, Ending::Unless) {
                        rule.gaps.push(std::mem::take(&mut gap));
                    }
                }
            }
        }
        for step in rule.gaps.len()..MOST_STEPS {
            self.spare_steps.add(&Roles::of_step(number, step));
        }
        self.rules.push(rule);
    }

    fn add_step(&mut self, choices: &str, roles: Roles, classes: &mut [Roles]) {
        let is_class = |choice: &&str| choice.starts_with(|first: char| first.is_ascii_uppercase());
        for name in choices.split('|').filter(is_class) {
            let class = CLASSES.iter().position(|(class, _)| *class == name);
            classes[class.expect("rules name only classes of the lexicon")].add(&roles);
        }
        self.add_phrases(choices.split('|').filter(|choice| !is_class(choice)), roles);
    }

    fn add_phrases<'a>(&mut self, phrases: impl Iterator<Item = &'a str>, roles: Roles) {
        // Most phrases are in one list only, and share its roles.
        let mut shared = None;
        for phrase in phrases {
            let singular = phrase.strip_suffix('+');
            let plural = singular.map(|singular| format!("{singular}s"));
            for form in [singular.unwrap_or(phrase)].into_iter().chain(plural.as_deref()) {
                let key = self.add_beginnings(form);
                let entry = self.entries.entry(key).or_default();
                let next = self.roles.len() as u16;
                let mut united = self.roles[usize::from(entry.roles)].clone();
                entry.roles = if entry.roles == 0 { *shared.get_or_insert(next) } else { next };
                if entry.roles == next {
                    united.add(&roles);
                    self.roles.push(united);
                }
            }
        }
    }

    /// Enters what leads up to the phrase, and its single words, by which spaced letters are read.
    fn add_beginnings(&mut self, phrase: &str) -> Key {
        let mut so_far: Option<Key> = None;
        let mut rest = phrase;
        while let Some(first) = rest.chars().next() {
            let letters = rest
                .bytes()
                .take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'\'')
                .count();
            let (spelling, after) = rest.split_at(letters.max(first.len_utf8()));
            rest = after;
            let word = match first {
                '_' => continue,
                ':' => Key::COLON,
                '@' => Key::ADDRESS,
                '¦' => Key::PIPE,
                _ if letters == 0 => Key::of_character(first),
                _ => Key::of_word(spelling.as_bytes()),
            };
            if let Some(beginning) = so_far {
                self.entries.entry(beginning).or_default().starts_longer_phrase = true;
                if letters > 0 {
                    self.entries.entry(word).or_default();
                }
            }
            so_far = Some(so_far.map_or(word, |beginning| beginning.followed_by(word)));
        }
        so_far.expect("no phrase is empty")
    }
}
