//! Summaries made of the material's own sentences.

use foldhash::{HashMap, HashSet};

use super::{Material, Purpose, Summary, condense};
use crate::text::{self, Folded, Shape, TermId, TermKind, paragraphs, sentences_in};
use crate::{Memory, Role};

const MOST_SENTENCES: usize = 8;
const MOST_BYTES: usize = 1000;
/// Less than this is quicker read than summed up.
const FEWEST_SENTENCES: usize = 4;
const LONGEST_SENTENCE: usize = 360;
const FEWEST_TERMS: usize = 2;

struct Sentence<'a> {
    memory: &'a Memory,
    text: &'a str,
    terms: Vec<TermId>,
    /// What it counts for, apart from its terms.
    weight: f32,
}

pub(super) fn summarise(material: &Material) -> Option<Summary> {
    let chosen = match material.purpose {
        Purpose::Compaction => return condense(&material.memories, material.tokens?),
        Purpose::Profile => material.memories.iter().map(|m| (m, m.text.as_str())).collect(),
        _ => most_telling(material.memories.iter().flat_map(sentences_of).collect()),
    };
    let line = |&(memory, text): &(&Memory, &str)| {
        let role = (material.purpose == Purpose::Session).then(|| memory.role.as_str());
        let who = role.map(|role| format!("{}: ", memory.speaker.as_deref().unwrap_or(role)));
        let line = format!("- {}{text}", who.unwrap_or_default());
        line.split_whitespace().collect::<Vec<_>>().join(" ")
    };
    let mut sources: Vec<_> = chosen.iter().map(|(memory, _)| memory.id).collect();
    sources.dedup();
    (!chosen.is_empty())
        .then(|| Summary::new(chosen.iter().map(line).collect::<Vec<_>>().join("\n"), sources))
}

/// A memory's sentences, without front matter, headings, code and scraps.
fn sentences_of(memory: &Memory) -> impl Iterator<Item = Sentence<'_>> {
    let front_matter = memory.text.strip_prefix("---\n").and_then(|rest| rest.split_once("\n---"));
    let body = front_matter.map_or(&*memory.text, |(_, body)| body);
    let prose = body.split("```").step_by(2).flat_map(paragraphs);
    let sentences = prose.flat_map(|paragraph| sentences_in(paragraph).enumerate());
    sentences.filter_map(move |(place, text)| {
        let text = text.trim().trim_start_matches(['-', '*', '>', ' ']);
        if text.len() > LONGEST_SENTENCE || text.starts_with(['#', '|']) {
            return None;
        }
        let folded = Folded::new(text);
        let terms = text::terms(&folded).into_iter();
        let telling = terms.filter(|t| matches!(t.kind, TermKind::Word | TermKind::Pair));
        let mut terms: Vec<_> = telling.map(|term| term.id).collect();
        terms.sort_unstable();
        terms.dedup();
        let shape = Shape::of(&folded);
        let factors = [
            (memory.role == Role::Assistant, 0.4),
            (shape.question, 0.6),
            (shape.first_person, 1.3),
            (shape.has_number, 1.2),
            (place == 0, 1.2),
        ];
        let weight = factors.iter().filter(|(holds, _)| *holds).map(|(_, factor)| factor).product();
        (terms.len() >= FEWEST_TERMS).then_some(Sentence { memory, text, terms, weight })
    })
}

/// Takes the sentence whose terms recur most, counts those terms as told, and goes on. In order.
fn most_telling<'a>(sentences: Vec<Sentence<'a>>) -> Vec<(&'a Memory, &'a str)> {
    if sentences.len() < FEWEST_SENTENCES {
        return Vec::new();
    }
    let mut counts = HashMap::<TermId, f32>::default();
    for &term in sentences.iter().flat_map(|sentence| &sentence.terms) {
        *counts.entry(term).or_default() += 1.0;
    }
    let mut told = HashSet::default();
    let mut chosen = Vec::new();
    let mut bytes = 0;
    while chosen.len() < MOST_SENTENCES.min(sentences.len().div_ceil(2)) {
        let score = |sentence: &Sentence| {
            let new = sentence.terms.iter().filter(|term| !told.contains(*term));
            let sum: f32 = new.map(|term| counts[term].ln_1p()).sum();
            sentence.weight * sum / (sentence.terms.len() as f32).sqrt()
        };
        let fitting =
            sentences.iter().enumerate().filter(|(_, s)| bytes + s.text.len() <= MOST_BYTES);
        let scored = fitting.map(|(place, sentence)| (score(sentence), place)).rev();
        let best = scored.filter(|(score, _)| *score > 0.0).max_by(|a, b| a.0.total_cmp(&b.0));
        let Some((_, best)) = best else { break };
        told.extend(sentences[best].terms.iter().copied());
        bytes += sentences[best].text.len();
        chosen.push(best);
    }
    chosen.sort_unstable();
    chosen.into_iter().map(|place| (sentences[place].memory, sentences[place].text)).collect()
}
