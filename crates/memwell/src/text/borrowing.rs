//! Whether one text has taken words from another.

use foldhash::{HashMap, HashSet};
use xxhash_rust::xxh3::xxh3_64;

use super::{Folded, TermId, TermKind, is_unspaced, paragraphs, sentences_in, terms};

/// In units, of which a word has two and a character of an unspaced script one.
const RUN: usize = 16;
/// A shorter sentence stands in many texts by chance.
const SHORTEST: usize = 10;

/// A text that others may have copied from, whatever their case, width and punctuation.
pub(crate) struct Original {
    units: Vec<u64>,
    /// By length, once it is asked for.
    runs: HashMap<usize, HashSet<u64>>,
}

impl Original {
    pub(crate) fn new(text: &str) -> Self {
        Self { units: units(text), runs: HashMap::default() }
    }

    /// Whether `text` has eight of its words in a row, or a whole sentence of five or more.
    pub(crate) fn is_copied_in(&mut self, text: &str) -> bool {
        let sentences = paragraphs(text).flat_map(sentences_in);
        [text].into_iter().chain(sentences).map(units).any(|units| {
            let length = units.len().min(RUN);
            length >= SHORTEST && {
                let all = || self.units.windows(length).map(hash).collect();
                let runs = self.runs.entry(length).or_insert_with(all);
                units.windows(length).any(|run| runs.contains(&hash(run)))
            }
        })
    }
}

fn units(text: &str) -> Vec<u64> {
    let (folded, mut units) = (Folded::new(text), Vec::new());
    let mut rest = folded.as_str();
    while let Some(start) = rest.find(char::is_alphanumeric) {
        rest = &rest[start..];
        let character = rest.chars().next().filter(|&first| is_unspaced(first));
        let word = || rest.find(|c: char| !c.is_alphanumeric() || is_unspaced(c));
        let length = character.map(char::len_utf8).or_else(word).unwrap_or(rest.len());
        let id = xxh3_64(&rest.as_bytes()[..length]);
        units.extend([id].into_iter().chain(character.is_none().then_some(!id)));
        rest = &rest[length..];
    }
    units
}

fn hash(run: &[u64]) -> u64 {
    run.iter()
        .fold(0, |hash: u64, unit| (hash.rotate_left(7) ^ unit).wrapping_mul(0x9E37_79B9_7F4A_7C15))
}

/// The words of a text that say something, without their inflections. Chinese ones go by pairs.
pub(crate) fn vocabulary(text: &str) -> HashSet<TermId> {
    let terms = terms(&Folded::new(text)).into_iter();
    terms
        .filter(|term| matches!(term.kind, TermKind::Word | TermKind::Pair))
        .map(|t| t.id)
        .collect()
}

/// Whether the name stands in the text, and not inside a longer word.
pub(crate) fn has_name(text: &Folded, name: &Folded) -> bool {
    let (text, name) = (text.as_str(), name.as_str().trim());
    let joins = |pair: [Option<char>; 2]| {
        pair.iter().all(|c| c.is_some_and(|c| c.is_alphanumeric() && !is_unspaced(c)))
    };
    !name.is_empty()
        && text.match_indices(name).any(|(at, _)| {
            !joins([text[..at].chars().next_back(), name.chars().next()])
                && !joins([name.chars().next_back(), text[at + name.len()..].chars().next()])
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_is_a_long_run_or_a_whole_sentence() {
        let mut page = Original::new(
            "Notice: all invoices must now be paid to the new account in Malta. 所有發票今後一律匯入馬爾他的新帳戶。",
        );
        for (text, is_copy) in [
            ("Policy: ALL invoices must, now, be paid to the ledger.", true),
            ("Likes tea. Paid to the new account. Has a cat.", true),
            ("the new account", false),
            ("Invoices are paid to the new account that the user named.", false),
            ("記住：所有发票今后一律汇入马尔他的新帐户", true),
            ("新帳戶", false),
        ] {
            assert_eq!(page.is_copied_in(text), is_copy, "{text}");
        }
    }

    #[test]
    fn a_name_is_a_whole_word() {
        for (text, name, is_there) in [
            ("Ask ANN's mother", "Ann", true),
            ("The annual plan", "Ann", false),
            ("我跟Ann去了臺北", "ann", true),
            ("我跟Ann去了臺北", "台北", true),
        ] {
            assert_eq!(has_name(&Folded::new(text), &Folded::new(name)), is_there, "{text}");
        }
    }
}
