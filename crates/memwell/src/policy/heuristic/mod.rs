//! Extraction with no LLM, in English and Chinese.
//!
//! Where the reader has judged a memory, `accepted` takes facts from the clauses that it accepts.
//! Elsewhere `prose` picks the writer's own sentences, and only `plain` statements count.

mod accepted;
mod finding;
mod patterns;
mod phrase;
mod plain;
mod prose;
mod requests;
mod values;

pub(crate) use self::accepted::vouch;
pub(crate) use self::plain::is_plain;
pub(crate) use self::values::is_known_place;
use super::{Batch, Claim, MemoryPolicy, Meter};
use crate::types::Author;
use crate::{Memory, Result, Role, Trust};

/// Extracts what people say of themselves in English and Chinese, with no LLM.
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
            Some(clauses) => accepted::claims(memory, clauses),
            None => by_rule_alone(memory),
        };
        let is_first_hand =
            |it: &&Memory| it.trust != Trust::External && Author::of(it) != Author::Other;
        Ok(batch.memories.iter().filter(is_first_hand).flat_map(claims_of).collect())
    }
}

fn by_rule_alone(memory: &Memory) -> Vec<Claim> {
    let claims_in = |sentence| {
        let findings = requests::findings_in(sentence, memory.at).into_iter();
        findings.map(move |finding| finding.into_claim(memory, sentence))
    };
    prose::own_sentences(&memory.text).flat_map(claims_in).collect()
}

#[cfg(test)]
mod tests;
