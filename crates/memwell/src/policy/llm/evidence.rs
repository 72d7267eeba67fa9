//! Cheap tests that a statement is made of its source's words. Small models attach a real
//! quotation to an invented fact, which the engine's test of the quotation lets through.

use foldhash::HashSet;

use crate::text::{self, Folded, TermId, letters};

/// How a sentence calls a speaker who has no name, and the end of "user's".
const ALWAYS_KNOWN: &str = "user speaker s 使用者 用户";

/// The words of some texts, without their inflections, case and accents.
pub(super) struct Words {
    terms: HashSet<TermId>,
    letters: String,
}

impl Words {
    pub(super) fn of<'a>(texts: impl IntoIterator<Item = &'a str>) -> Self {
        let all = texts.into_iter().collect::<Vec<_>>().join("\n");
        Self { terms: content_terms(&all).collect(), letters: letters(&all) }
    }

    /// Every word of a name or phrase is among them.
    pub(super) fn include(&self, phrase: &str) -> bool {
        match self.count(phrase) {
            (_, 0) => self.letters.contains(&letters(phrase)),
            (found, all) => found == all,
        }
    }

    /// At least half of a sentence's words are. It needs a few of its own to stand alone.
    pub(super) fn support(&self, sentence: &str) -> bool {
        let (found, all) = self.count(sentence);
        found > 0 && 2 * found >= all
    }

    /// They have a word of the phrase that `others` lack.
    pub(super) fn add_to(&self, others: &Self, phrase: &str) -> bool {
        let known: Vec<_> = content_terms(ALWAYS_KNOWN).collect();
        let is_new = |term: &TermId| !known.contains(term) && !others.terms.contains(term);
        content_terms(phrase).any(|term| is_new(&term) && self.terms.contains(&term))
    }

    fn count(&self, text: &str) -> (usize, usize) {
        let known: Vec<_> = content_terms(ALWAYS_KNOWN).collect();
        let terms: Vec<_> = content_terms(text).filter(|term| !known.contains(term)).collect();
        (terms.iter().filter(|term| self.terms.contains(term)).count(), terms.len())
    }
}

fn content_terms(text: &str) -> impl Iterator<Item = TermId> {
    let terms = text::terms(&Folded::new(text)).into_iter();
    terms.filter(|term| term.kind.is_content()).map(|term| term.id)
}
