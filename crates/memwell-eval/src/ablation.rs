//! What each group of signals is worth.

use memwell::tuning::Signal::*;
use memwell::tuning::{ByNeed, Ranker, Signal, Tuning};
use memwell::{Hit, RecallRequest, Result, Space};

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
    ("time", &[Date, DateMentioned, InPeriod, Recent, SaysWhen, SaysWhenAsked]),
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

/// For each group, the hits when its shipped weights are 0. The others aren't fitted anew.
pub(crate) fn hits_without_each_group(
    space: &Space,
    request: &RecallRequest,
) -> Result<Vec<(&'static str, Vec<Hit>)>> {
    let mut results = Vec::new();
    for (group, signals) in GROUPS {
        let mut ranker = Ranker::shipped().clone();
        let stages = [&mut ranker.normal.rank, &mut ranker.normal.rerank, &mut ranker.keyword_only];
        for weights in stages.into_iter().flat_map(ByNeed::parts_mut) {
            signals.iter().for_each(|&signal| weights[signal] = 0.0);
        }
        let mut tuning = Tuning { ranker: &ranker, ..Tuning::shipped() };
        results.push((group, space.recall_tuned(request, &mut tuning)?.hits));
    }
    Ok(results)
}
