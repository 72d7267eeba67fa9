//! Cuts a turn into sentences, and those into clauses that can stand alone.

use super::cues;
use crate::text::{Folded, cut_at, is_unspaced, paragraphs, sentences_in};

/// The fewest words in a clause, of which a Chinese character is half.
const SHORTEST: f32 = 4.0;
/// A longer run without any mark is no prose.
const LONGEST_BYTES: usize = 600;

/// No sentence is without a clause. Code is left out, since it can be read again.
pub(super) fn clauses_of(text: &str) -> impl Iterator<Item = Vec<&str>> {
    let prose = text
        .split("```")
        .step_by(2)
        .flat_map(paragraphs)
        .flat_map(sentences_in)
        .flat_map(in_lower_case);
    let bare = prose.map(|sentence| sentence.trim().trim_start_matches(['-', '*', '>', '#', ' ']));
    // What is left of a numbered list has no letters.
    let bare = bare.filter(|sentence| sentence.len() > 3 || sentence.contains(char::is_alphabetic));
    bare.map(split).filter(|clauses| !clauses.is_empty())
}

/// Unicode ends no sentence before a small letter, and many people type no others.
pub(in crate::policy) fn in_lower_case(text: &str) -> impl Iterator<Item = &str> {
    let is_end = |&at: &usize| {
        let word = text[..at].rsplit(' ').next().unwrap_or_default();
        !word.contains('.') && !["etc", "vs", "approx", "cf", "incl"].contains(&word)
    };
    let ends = text.match_indices(". ").map(|(at, _)| at).filter(is_end).map(|at| at + 1);
    cut_at(text, ends)
}

fn split(sentence: &str) -> Vec<&str> {
    let mut clauses = Vec::new();
    let mut start = 0;
    for (at, mark) in sentence.match_indices([',', ';', ':', '，', '；', '：']) {
        let end = at + mark.len();
        let before = &sentence[start..end];
        let after = &sentence[end..];
        if is_break(mark, before, after) {
            clauses.push(before.trim());
            start = end;
        }
    }
    clauses.push(sentence[start..].trim());
    clauses.retain(|clause| !clause.is_empty() && clause.len() <= LONGEST_BYTES);
    clauses
}

/// A condition stays with what depends on it, on either side.
fn is_break(mark: &str, before: &str, after: &str) -> bool {
    let near = &after[..after.floor_char_boundary(40)];
    let before = &before[before.ceil_char_boundary(before.len().saturating_sub(LONGEST_BYTES))..];
    let last_part =
        before[..before.len() - mark.len()].rsplit([',', '，']).next().unwrap_or(before);
    let next = Folded::new(near.trim_start());
    let starts_a_clause = match mark {
        "," => after.starts_with(' ') && cues::JOINS.opens(next.as_str()),
        ":" => after.starts_with(' '),
        _ => true,
    };
    starts_a_clause
        && length(before) >= SHORTEST
        && length(near) >= SHORTEST
        && !cues::CONDITION.is_in(Folded::new(last_part).as_str())
        && !cues::EXCEPTION.opens(next.as_str())
}

fn length(text: &str) -> f32 {
    let characters = text.chars().filter(|&c| is_unspaced(c)).count();
    crate::text::words(text).count() as f32 + characters as f32 / 2.0
}
