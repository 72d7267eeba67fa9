//! What each group of signals is worth.

use super::example::{Example, Variant};
use crate::recall::signals::Signal;
use crate::recall::signals::Signal::*;
use crate::recall::weights::Ranker;

const GROUPS: [(&str, &[Signal]); 9] = [
    ("nothing", &[]),
    (
        "keywords",
        &[
            Keyword,
            KeywordOfLongQuery,
            Window,
            Session,
            Terms,
            TermsInContext,
            TermsNearby,
            TermsOfQuestion,
            TermsOfSelf,
            Verbatim,
        ],
    ),
    ("vectors", &[Vector, VectorBefore, VectorAfter, VectorOfQuestion]),
    ("tokens", &Signal::OF_TOKENS),
    (
        "surroundings",
        &[
            Window,
            Session,
            TermsInContext,
            TermsNearby,
            TermsOfQuestion,
            VectorBefore,
            VectorAfter,
            VectorOfQuestion,
            TokensInContext,
            TokensNearby,
            TokensOfQuestion,
            TokensEvenly,
        ],
    ),
    ("speaker and role", &[Speaker, Assistant, AssistantAsked]),
    ("time", &[Date, DateMentioned, Recent, SaysWhen, SaysWhenAsked]),
    ("wishes", &[Instruction, InstructionForHelp, Preference, PreferenceForHelp]),
    (
        "shape",
        &[
            NumberAsked,
            NameAsked,
            DeedAsked,
            Reaction,
            FirstPerson,
            OpensSession,
            Question,
            Answer,
            Length,
            Passages,
            NewTerms,
        ],
    ),
];

/// For each group, the evidence recall@10 from 0 to 1 when its shipped weights are 0. The others
/// aren't fitted anew, and the candidates stay the same.
pub fn ablate(example: &Example) -> Vec<(&'static str, f64)> {
    let without = |(name, signals): (&'static str, &[Signal])| {
        let mut ranker = Ranker::shipped().clone();
        for weights in
            [&mut ranker.normal.rank, &mut ranker.normal.rerank, &mut ranker.keyword_only]
        {
            signals.iter().for_each(|&signal| weights[signal] = 0.0);
        }
        (name, example.share_found(&example.recall(Variant::Normal, &ranker).0))
    };
    GROUPS.map(without).into()
}
