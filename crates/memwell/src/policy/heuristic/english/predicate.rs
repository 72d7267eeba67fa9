//! What a clause says of its subject, with negation, tense and time taken out.

use super::clause::{self, Clause};
use super::phrase::Phrase;
use super::vocabulary::{ADVERBS, TIME, is_number, is_part_of_time};
use crate::policy::heuristic::finding::{Finding, Polarity};
use crate::policy::heuristic::word_set::WordSet;

/// After a home or a job, these make it planned, passing or partial.
static QUALIFIERS: WordSet = WordSet::new(
    "if unless next tomorrow soon starting temporarily briefly sometimes occasionally weekends \
     weekdays summers winters during or once twice vacation holiday holidays spirit theory paper \
     game mentally",
);

#[derive(Clone, Copy)]
pub(super) struct Predicate<'a> {
    /// From the main verb on; after a form of "be", from what follows that.
    pub(super) rest: Phrase<'a>,
    pub(super) polarity: Polarity,
    /// "Not" or "no longer", as opposed to "used to".
    pub(super) is_negated: bool,
    pub(super) follows_be: bool,
    /// "I have lived", "I have been".
    pub(super) is_perfect: bool,
    /// "I have always loved".
    pub(super) is_lifelong: bool,
    lead: Phrase<'a>,
    pub(super) sequel: Phrase<'a>,
    is_in_the_past: bool,
    follows_just: bool,
}

impl<'a> Predicate<'a> {
    pub(super) fn new(mut rest: Phrase<'a>, clause: &Clause<'a>, is_in_the_past: bool) -> Self {
        let (mut polarity, mut is_perfect) = (Polarity::Holds, false);
        let follows_just = rest.starts("have|has? just|recently");
        let is_lifelong = rest.starts("have|has always");
        let mut follows_be = clause.lacks_be;
        let mut is_negated = false;
        loop {
            rest.take_while(|word| ADVERBS.has(word.text));
            let perfect = rest.after("have|has").map(|mut verb| {
                verb.take_while(|word| ADVERBS.has(word.text));
                verb
            });
            if let Some(verb) = perfect.filter(|verb| verb.starts(PARTICIPLES)) {
                (rest, is_perfect) = (verb, true);
            } else if polarity == Polarity::Holds && !follows_be && rest.eat("used to") {
                polarity = Polarity::Ended;
            } else if rest.eat("no longer") {
                (polarity, is_negated) = (Polarity::Ended, true);
            } else if polarity == Polarity::Holds
                && !rest.starts("not just|only")
                && rest.eat("not")
            {
                (polarity, is_negated) = (Polarity::Not, true);
            } else if rest.eat("am|is|are|be|been") {
                follows_be = true;
            } else if !rest.eat("do|does") {
                break;
            }
        }
        if polarity == Polarity::Not
            && (rest.contains("anymore") || rest.contains("any more|longer"))
        {
            polarity = Polarity::Ended;
        }
        // What a question goes on to say is no part of the story.
        let asks = clause::is_question(clause::without_lead(clause.sequel));
        let (lead, sequel) =
            (clause.lead, if asks { clause.sequel.head(0) } else { clause.sequel });
        Self {
            rest,
            polarity,
            is_negated,
            follows_be,
            is_perfect,
            is_lifelong,
            lead,
            sequel,
            is_in_the_past,
            follows_just,
        }
    }

    /// Another thing that is said with the same verb.
    pub(super) fn with_rest(self, rest: Phrase<'a>) -> Self {
        Self { rest, ..self }
    }

    /// What follows a verb that comes straight after the subject.
    pub(super) fn verb(self, pattern: &str) -> Option<Phrase<'a>> {
        self.rest.after(pattern).filter(|_| !self.follows_be)
    }

    /// What follows "I am" and the pattern.
    pub(super) fn be(self, pattern: &str) -> Option<Phrase<'a>> {
        self.rest.after(pattern).filter(|_| self.follows_be)
    }

    /// What follows a verb such as "lived", if "since" or "for" says that it still holds.
    pub(super) fn lasting(self, pattern: &str) -> Option<Phrase<'a>> {
        let lasts = self.rest.contains("since|for|all") && !self.rest.contains("before|previously");
        self.verb(pattern).filter(|_| self.is_perfect && lasts)
    }

    pub(super) fn holds(self) -> bool {
        self.polarity == Polarity::Holds
    }

    /// In "I want to move and work at Sony", the second verb is only wanted too.
    pub(super) fn lends_its_subject(self) -> bool {
        let governs =
            self.rest.contains("to|will|would|could|should|might|may|can|must|let|help|that|who")
                && !self.rest.starts("moved|relocated|allergic|intolerant|married to");
        // In "I like the peace and love theme", no verb follows at all.
        self.holds() && !governs && !self.rest.starts("like|love the")
    }

    /// A state, unless the words after its object take it back.
    pub(super) fn state(self, finding: Finding, tail: Phrase) -> Option<Finding> {
        let tail = tail.unbroken();
        let is_passing =
            tail.contains("this week|weekend|month|summer|winter") || tail.starts("today|tonight");
        // "I don't work at Acme on Fridays" ends nothing.
        let is_whole = self.holds()
            || tail.is_empty()
            || tail.starts("anymore|now|any|but|since|before|though|when|for|years|until|as");
        let time = if self.holds() { self.start_of_state(tail) } else { None };
        // "In 2015, I work at Acme" tells a story.
        let is_dated = time.is_none()
            && self.holds()
            && time_in(self.lead).is_some_and(|time| !time.contains("now|recently|lately|days"));
        let stands = is_whole && !is_passing && !tail.has_any(&QUALIFIERS) && !is_dated;
        stands.then(|| finding.with(self.polarity).dated(time))
    }

    /// A change such as a move, unless it belongs to a story that has gone on since.
    pub(super) fn event(self, finding: Finding, tail: Phrase) -> Option<Finding> {
        let time = time_in(self.lead).or_else(|| time_in(tail));
        let is_recent = time.is_some_and(|time| time.contains("last|yesterday|this|recently"));
        let goes_on = |words: Phrase| {
            words.contains("then|later|until|till|before|afterwards")
                || words.contains("came|went|moved back")
        };
        let is_over = goes_on(tail)
            || goes_on(self.sequel)
            || tail.contains("but|and left|returned")
            || tail.unbroken().contains("when")
            || duration_in(tail).is_some()
            || tail.contains("for a|the while|bit|summer|winter|semester|weekend|week|month")
            || self.is_in_the_past && !is_recent;
        let stands = self.holds() && !is_over && !tail.unbroken().has_any(&QUALIFIERS);
        stands.then(|| finding.dated(time.map(|time| time.raw().into())))
    }

    /// Whether the clause says when it happened.
    pub(super) fn is_timed(self, tail: Phrase) -> bool {
        self.follows_just || time_in(self.lead).or_else(|| time_in(tail)).is_some()
    }

    fn start_of_state(self, tail: Phrase) -> Option<String> {
        let since = [self.lead, tail].into_iter().flat_map(Phrase::tails).find_map(|mut rest| {
            rest.eat_any(&["since", "as of"]).then(|| rest.take_while(is_part_of_time))
        });
        match since.filter(|time| !time.is_empty()) {
            Some(time) => Some(format!("since {}", time.raw())),
            None => {
                duration_in(tail).filter(|_| self.is_perfect).map(|it| format!("{} ago", it.raw()))
            }
        }
    }
}

const PARTICIPLES: &str = "been|lived|worked|moved|relocated|loved|liked|enjoyed|hated|started|\
     quit|left|adopted|joined|switched|changed|landed";

/// The first phrase of time, unless another verb or clause comes before it.
fn time_in(words: Phrase) -> Option<Phrase> {
    let own = words.tails().take_while(|tail| {
        !tail.starts("and|which|where|who|that|after") || tail.len() == words.len()
    });
    own.map(|mut tail| tail.take_while(is_part_of_time))
        .find(|time| time.has_any(&TIME) || time.starts("in") && time.words.iter().any(is_number))
}

/// The "three years" of "for about three years".
fn duration_in(words: Phrase) -> Option<Phrase> {
    words.tails().find_map(|tail| {
        let mut rest = tail.after("for the? past|last|about|around|almost|nearly|over?")?;
        let length =
            rest.take_while(|word| is_number(word) || word.is("a|few|couple|of|several")).len();
        let start = tail.len() - rest.len() - length;
        rest.starts("day|days|week|weeks|month|months|year|years")
            .then(|| tail.skip(start).head(length + 1))
    })
}
