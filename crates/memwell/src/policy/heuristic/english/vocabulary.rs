//! The closed classes of English words that several rules use.

use super::phrase::Word;
use crate::policy::heuristic::word_set::WordSet;

/// They may stand before a verb without changing what is claimed.
pub(super) static ADVERBS: WordSet = WordSet::new(
    "really also just actually still now currently recently finally absolutely totally truly \
     definitely honestly personally especially particularly always already originally simply \
     generally mostly mainly genuinely quite very so much both all officially happily severely \
     highly extremely mildly slightly deathly seriously strongly super presently even usually \
     terribly badly dangerously somewhat",
);

/// They may stand before a clause's subject.
pub(super) static OPENERS: WordSet = WordSet::new(
    "hi hello hey well oh ok okay yes yeah yep yup no nope sure thanks anyway anyways btw fyi plus \
     and but so because since as though although however lol haha wow um hmm sorry unfortunately \
     sadly luckily fortunately basically nowadays",
);

pub(super) static TIME: WordSet = WordSet::new(
    "last this past ago back yesterday today tonight earlier early late mid day days week weeks \
     weekend month months year years decade decades morning afternoon evening night spring summer \
     autumn fall winter monday tuesday wednesday thursday friday saturday sunday january february \
     march april may june july august september october november december jan feb mar apr jul aug \
     sep sept oct nov dec recently lately now anymore",
);

pub(super) static NUMBERS: WordSet = WordSet::new(
    "one two three four five six seven eight nine ten eleven twelve fifteen twenty thirty",
);

pub(super) static PREPOSITIONS: WordSet = WordSet::new(
    "in on at for with to from of about by near over under into through around during without \
     after before since until than as like across outside between",
);

/// They point at something outside the sentence, which a fact can't carry along.
pub(super) static POINTERS: WordSet = WordSet::new(
    "it its this that these those them they their theirs you your yours u ur ya him his he her \
     hers she here there one ones both either neither each such same other others another former \
     latter what how why where who which whatever everything anything something nothing everyone \
     anyone someone nobody all any some none me us i we mine em y'all",
);

pub(super) static AUXILIARIES: WordSet = WordSet::new(
    "am is are was were been has have had do does did will would can could should might must \
     shall not never",
);

pub(super) static CONJUNCTIONS: WordSet = WordSet::new(
    "and or but so because since as though although when whenever while if unless whereas plus \
     cause cuz then yet",
);

pub(super) static DETERMINERS: WordSet = WordSet::new("a an the my our no every many most more");

/// Whether it is a word of grammar or time, and so no name and no noun.
pub(super) fn is_function_word(word: &Word) -> bool {
    let classes = [&ADVERBS, &PREPOSITIONS, &POINTERS, &AUXILIARIES, &CONJUNCTIONS, &DETERMINERS];
    word.is_mark()
        || word.is("'s|\"|too|again|right|lol|haha|btw|tho|please|thanks|anymore|yesterday|today|last|next|tomorrow")
        || classes.iter().any(|class| class.has(word.text))
}

pub(super) fn is_number(word: &Word) -> bool {
    NUMBERS.has(word.text) || word.text.starts_with(|it: char| it.is_ascii_digit())
}

/// Whether it can be part of a phrase such as "about a couple of years ago".
pub(super) fn is_part_of_time(word: &Word) -> bool {
    TIME.has(word.text)
        || is_number(word)
        || word.is(
            "in|on|since|a|an|the|few|couple|of|several|about|around|almost|nearly|over|half|end",
        )
}
