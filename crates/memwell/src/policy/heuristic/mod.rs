//! Extraction by rule, in English and Chinese.
//!
//! `prose` picks the sentences that are the writer's own, a reader for each language finds what
//! they state, and `finding` words that as claims. Every rule passes over what it isn't sure of.

mod accepted;
mod chinese;
mod companies;
mod english;
mod finding;
mod framing;
mod places;
mod prose;
mod word_set;

use std::collections::HashSet;

use self::finding::Context;
use super::{Batch, Claim, MemoryPolicy, Meter};
use crate::text::Folded;
use crate::types::Author;
use crate::types::built_in::{Language, is_han};
use crate::types::clause::Clause;
use crate::{Memory, Result, Role, Trust};

/// Extracts plain first-person statements in English and Chinese, with no LLM.
#[derive(Debug, Clone, Copy, Default)]
pub struct Heuristic;

impl MemoryPolicy for Heuristic {
    fn name(&self) -> &str {
        "heuristic"
    }

    /// An agent's notes give no facts, but the profile may quote them.
    fn reads(&self, memory: &Memory) -> bool {
        memory.role == Role::User || memory.role == Role::Assistant && memory.kind.is_note()
    }

    fn uses_reader(&self) -> bool {
        true
    }

    fn extract(&self, batch: &Batch, _: &mut Meter) -> Result<Vec<Claim>> {
        let claims_of = |memory: &Memory| match batch.clauses.get(&memory.id) {
            Some(clauses) => accepted::claims(memory, clauses, claims(memory)),
            None => claims(memory),
        };
        Ok(batch.memories.iter().filter(|it| is_first_hand(it)).flat_map(claims_of).collect())
    }
}

impl Heuristic {
    /// Raises the reader's confidence in the clauses where the rules find a statement too.
    pub(crate) fn vouch_for(memory: &Memory, clauses: &mut [Clause]) {
        if is_first_hand(memory) {
            accepted::vouch(memory, clauses, &claims(memory));
        }
    }
}

fn is_first_hand(memory: &Memory) -> bool {
    memory.trust != Trust::External && Author::of(memory) != Author::Other
}

fn claims(memory: &Memory) -> Vec<Claim> {
    let mut context = Context {
        may_address_people: Author::of(memory).speaker().is_some(),
        ..Context::default()
    };
    let mut script = None;
    let mut seen = HashSet::new();
    let mut claims = Vec::new();
    let mut before_last = 0;
    for sentence in prose::own_sentences(&memory.text) {
        if takes_back(sentence) {
            claims.truncate(before_last);
        }
        before_last = claims.len();
        let is_chinese = is_chinese(sentence);
        let read = if is_chinese { chinese::read } else { english::read };
        let findings = read(sentence, &mut context);
        context.end_sentence();

        for finding in findings.into_iter().filter(|finding| seen.insert(finding.clone())) {
            let language = match is_chinese {
                true => *script.get_or_insert_with(|| Language::of(&memory.text)),
                false => Language::English,
            };
            claims.extend(finding.into_claim(memory, sentence, language));
        }
    }
    claims
}

/// It opens by unsaying the sentence before it.
fn takes_back(sentence: &str) -> bool {
    const OPENINGS: [&str; 8] =
        ["just kidding", "just joking", "kidding", "jk", "not really", "开玩笑", "骗你的", "才怪"];
    let start = Folded::new(&sentence[..sentence.floor_char_boundary(32)]);
    let mut rests =
        OPENINGS.iter().filter_map(|opening| start.as_str().trim_start().strip_prefix(opening));
    rests.any(|rest| !rest.starts_with(|next: char| next == ' ' || next.is_ascii_alphanumeric()))
}

/// Either language borrows names from the other, so the grammar decides: "I live in 台北".
fn is_chinese(sentence: &str) -> bool {
    let is_english_subject =
        |word: &str| ["i", "i'm", "my"].iter().any(|it| it.eq_ignore_ascii_case(word));
    sentence.contains(is_han)
        && (sentence.contains('我') || !sentence.split(' ').any(is_english_subject))
}

#[cfg(test)]
mod tests;
