//! The named things that are measured of a candidate. docs/ranking.md defines each.

use std::ops::{Index, IndexMut};

/// Defines an enum of measures, and a type that holds one number for each.
macro_rules! measures {
    ($measure:ident, $values:ident { $($variant:ident = $name:literal,)+ }) => {
        #[doc(hidden)]
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum $measure { $($variant,)+ }

        impl $measure {
            pub(super) const ALL: [Self; Self::NAMES.len()] = [$(Self::$variant),+];
            pub const NAMES: &[&str] = &[$($name),+];
        }

        #[doc(hidden)]
        #[derive(Debug, Clone, Copy, PartialEq)]
        pub struct $values(pub [f32; $measure::NAMES.len()]);

        impl $values {
            pub(super) const ZERO: Self = Self([0.0; $measure::NAMES.len()]);

            #[inline]
            pub(super) fn dot(&self, other: &Self) -> f32 {
                self.0.iter().zip(&other.0).map(|(a, b)| a * b).sum()
            }
        }

        impl Default for $values {
            fn default() -> Self {
                Self::ZERO
            }
        }

        impl Index<$measure> for $values {
            type Output = f32;

            #[inline]
            fn index(&self, measure: $measure) -> &f32 {
                &self.0[measure as usize]
            }
        }

        impl IndexMut<$measure> for $values {
            #[inline]
            fn index_mut(&mut self, measure: $measure) -> &mut f32 {
                &mut self.0[measure as usize]
            }
        }

        /// An object by name, without the zeros.
        impl serde::Serialize for $values {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                let named = $measure::ALL.map(|measure| ($measure::NAMES[measure as usize], self[measure]));
                serializer.collect_map(named.into_iter().filter(|(_, value)| *value != 0.0))
            }
        }

        impl<'de> serde::Deserialize<'de> for $values {
            fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                let mut values = Self::ZERO;
                for (name, value) in std::collections::BTreeMap::<String, f32>::deserialize(from)? {
                    let place = $measure::NAMES.iter().position(|known| *known == name);
                    let unknown = || serde::de::Error::unknown_field(&name, $measure::NAMES);
                    values.0[place.ok_or_else(unknown)?] = value;
                }
                Ok(values)
            }
        }
    };
}

measures!(Signal, Signals {
    Keyword = "keyword",
    KeywordOfLongQuery = "keyword_of_long_query",
    Window = "window",
    Session = "session",
    Terms = "terms",
    TermsInContext = "terms_in_context",
    TermsNearby = "terms_nearby",
    TermsOfQuestion = "terms_of_question",
    TermsOfSelf = "terms_of_self",
    Verbatim = "verbatim",
    Vector = "vector",
    VectorBefore = "vector_before",
    VectorAfter = "vector_after",
    VectorOfQuestion = "vector_of_question",
    Speaker = "speaker",
    Entity = "entity",
    Path = "path",
    Date = "date",
    DateMentioned = "date_mentioned",
    InPeriod = "in_period",
    Recent = "recent",
    SaysWhen = "says_when",
    SaysWhenAsked = "says_when_asked",
    NumberAsked = "number_asked",
    NameAsked = "name_asked",
    DeedAsked = "deed_asked",
    Instruction = "instruction",
    InstructionForHelp = "instruction_for_help",
    Preference = "preference",
    PreferenceForHelp = "preference_for_help",
    Reaction = "reaction",
    FirstPerson = "first_person",
    OpensSession = "opens_session",
    Question = "question",
    Answer = "answer",
    Assistant = "assistant",
    AssistantAsked = "assistant_asked",
    Length = "length",
    Passages = "passages",
    NewTerms = "new_terms",
    Tokens = "tokens",
    TokensInContext = "tokens_in_context",
    TokensOfQuestion = "tokens_of_question",
    TokensNearby = "tokens_nearby",
    TokensCovered = "tokens_covered",
    TokensEvenly = "tokens_evenly",
    CrossEncoder = "cross_encoder",
});

// What tells whether anything at all answers a query. Unlike signals, these aren't relative to
// the other candidates.
measures!(Clue, Clues {
    Constant = "constant",
    Cosine = "cosine",
    Tokens = "tokens",
    TokensInContext = "tokens_in_context",
    Terms = "terms",
    TermsInContext = "terms_in_context",
    KnownTerms = "known_terms",
    Keyword = "keyword",
    Pairs = "pairs",
    Date = "date",
    Size = "size",
    QueryLength = "query_length",
});

// What a context measures of a candidate, beside its signals.
measures!(Bearing, Bearings {
    Constant = "constant",
    Gap = "gap",
    FirstGap = "first_gap",
    Place = "place",
    Shortlisted = "shortlisted",
    HitsJustBefore = "hits_just_before",
    HitsJustAfter = "hits_just_after",
    HitsBefore = "hits_before",
    HitsAfter = "hits_after",
    HitsLongBefore = "hits_long_before",
    HitsLongAfter = "hits_long_after",
    HitsInSession = "hits_in_session",
    BestInSession = "best_in_session",
    TurnsBefore = "turns_before",
    TurnsAfter = "turns_after",
    PlaceInTime = "place_in_time",
    LikeTheHits = "like_the_hits",
    States = "states",
    Changes = "changes",
    OnTopic = "on_topic",
    HitInThread = "hit_in_thread",
    LastOfThread = "last_of_thread",
    EarlierInThread = "earlier_in_thread",
    NeedsDetail = "needs_detail",
    NeedsEpisode = "needs_episode",
    NeedsSet = "needs_set",
    NeedsSummary = "needs_summary",
    NeedsAdvice = "needs_advice",
    NamesTime = "names_time",
    QueryLength = "query_length",
    Lead = "lead",
    HitsTogether = "hits_together",
});

impl Signal {
    /// Those that say what a message is like, and not how well it fits the query.
    pub(super) const OF_SHAPE: [Self; 13] = [
        Self::NameAsked,
        Self::DeedAsked,
        Self::Instruction,
        Self::InstructionForHelp,
        Self::Preference,
        Self::PreferenceForHelp,
        Self::Reaction,
        Self::SaysWhen,
        Self::FirstPerson,
        Self::OpensSession,
        Self::Answer,
        Self::Length,
        Self::NewTerms,
    ];
    /// Those that the rerank measures.
    pub const OF_TOKENS: [Self; 6] = [
        Self::Tokens,
        Self::TokensInContext,
        Self::TokensOfQuestion,
        Self::TokensNearby,
        Self::TokensCovered,
        Self::TokensEvenly,
    ];
}
