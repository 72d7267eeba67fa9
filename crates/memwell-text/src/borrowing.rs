//! Whether one text has taken words from another.

use foldhash::{HashMap, HashSet};
use xxhash_rust::xxh3::xxh3_64;

use super::{Folded, TermId, TermKind, is_unspaced, paragraphs, sentences_in, terms};

/// A shared run of this length is a copy. A word counts two, and a Chinese character one.
const RUN: usize = 16;
/// A shorter sentence stands in many texts by chance.
const SHORTEST: usize = 10;

/// A text that others may have copied from, whatever their case, width and punctuation.
pub struct Original {
    units: Vec<u64>,
    /// The hashes of its runs, by length. Each length is hashed when first needed.
    runs: HashMap<usize, HashSet<u64>>,
}

impl Original {
    pub fn new(text: &str) -> Self {
        Self { units: units(text), runs: HashMap::default() }
    }

    /// Adds a further text to look for.
    pub fn push(&mut self, text: &str) {
        let known = self.units.len();
        self.units.extend(units(text));
        for (&length, runs) in &mut self.runs {
            runs.extend(self.units[known..].windows(length).map(hash));
        }
    }

    /// Whether `text` has eight of its words in a row, or a whole sentence of five or more.
    pub fn is_copied_in(&mut self, text: &str) -> bool {
        passages_of(text).any(|(units, length)| {
            let all = || self.units.windows(length).map(hash).collect();
            let runs = self.runs.entry(length).or_insert_with(all);
            units.windows(length).any(|run| runs.contains(&hash(run)))
        })
    }
}

/// Many texts, indexed so that a search among them costs only the length of what is looked for.
pub struct Originals {
    texts: Vec<Vec<u64>>,
    /// The texts that have each run, by its length. Each length is hashed when first needed.
    runs: HashMap<usize, HashMap<u64, Vec<usize>>>,
}

impl Originals {
    pub fn new<'a>(texts: impl IntoIterator<Item = &'a str>) -> Self {
        Self { texts: texts.into_iter().map(units).collect(), runs: HashMap::default() }
    }

    /// The places of the texts that share a passage with this one, as [`Original::is_copied_in`]
    /// sees it. Each shared passage is reported once only.
    pub fn sharing_with(&mut self, text: &str) -> Vec<usize> {
        let mut found = Vec::new();
        for (units, length) in passages_of(text) {
            let runs = self.runs_of(length);
            found.extend(units.windows(length).filter_map(|run| runs.remove(&hash(run))).flatten());
        }
        found
    }

    /// The places of the texts that have the first few of these words in a row.
    pub fn having(&mut self, words: &str) -> &[usize] {
        let units = units(words);
        let start = &units[..units.len().min(RUN)];
        if start.is_empty() {
            return &[];
        }
        self.runs_of(start.len()).get(&hash(start)).map_or(&[], Vec::as_slice)
    }

    fn runs_of(&mut self, length: usize) -> &mut HashMap<u64, Vec<usize>> {
        self.runs.entry(length).or_insert_with(|| {
            let mut runs = HashMap::<_, Vec<_>>::default();
            for (place, units) in self.texts.iter().enumerate() {
                for run in units.windows(length) {
                    let places = runs.entry(hash(run)).or_default();
                    places.extend((places.last() != Some(&place)).then_some(place));
                }
            }
            runs
        })
    }
}

/// The units of the whole text and of each sentence, with the length of a run that counts as a copy.
fn passages_of(text: &str) -> impl Iterator<Item = (Vec<u64>, usize)> {
    let sentences = paragraphs(text).flat_map(sentences_in);
    let passages = [text].into_iter().chain(sentences).map(units);
    passages.filter(|units| units.len() >= SHORTEST).map(|units| {
        let length = units.len().min(RUN);
        (units, length)
    })
}

fn units(text: &str) -> Vec<u64> {
    let folded = Folded::new(text);
    let mut units = Vec::new();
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
pub fn vocabulary(text: &str) -> HashSet<TermId> {
    let terms = terms(&Folded::new(text)).into_iter();
    terms
        .filter(|term| matches!(term.kind, TermKind::Word | TermKind::Pair))
        .map(|t| t.id)
        .collect()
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
}
