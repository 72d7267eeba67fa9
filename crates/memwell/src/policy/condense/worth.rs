//! What a clause is worth to someone who must go on without the rest.

use foldhash::HashSet;
use xxhash_rust::xxh3::xxh3_64;

use super::cues;
use crate::Role;
use crate::text::{self, Folded, Shape, TermId, is_unspaced};

/// What a decision, a task, a name or a number is worth, against 1 for a plain statement.
const ITEM: f32 = 5.0;
/// A clause gets this share of its neighbour's worth, since that may be what it is about.
const SPILL: f32 = 0.15;

pub(super) struct Worth {
    /// For what it says, which counts as far as its words are new.
    saying: f32,
    /// For being a decision or a task, which is new unless all of it has been said before.
    marked: (u64, f32),
    words: Vec<TermId>,
    /// Each name and number, with its worth.
    details: Vec<(u64, f32)>,
}

impl Worth {
    pub(super) fn of_sentence(clauses: &[&str], role: Role) -> Vec<Self> {
        let is_question = clauses.last().is_some_and(|last| Shape::of(&Folded::new(last)).question);
        let last = clauses.len().saturating_sub(1);
        let of = |(n, clause): (usize, &&str)| {
            // What follows a colon is what the speaker has been leading up to.
            let is_announced = n > 0 && clauses[n - 1].ends_with([':', '：']);
            Self::of(clause, role, is_question && n == last, is_announced)
        };
        let mut worths: Vec<_> = clauses.iter().enumerate().map(of).collect();
        let own: Vec<_> = worths.iter().map(|worth| worth.beyond(&HashSet::default())).collect();
        for (n, worth) in worths.iter_mut().enumerate() {
            let neighbours =
                [n.checked_sub(1), Some(n + 1)].into_iter().filter_map(|n| own.get(n?));
            worth.saying += SPILL * neighbours.fold(0.0, |most: f32, &worth| most.max(worth));
        }
        worths
    }

    pub(super) fn of_call() -> Self {
        Self { saying: ITEM / 2.0, marked: (0, 0.0), words: Vec::new(), details: Vec::new() }
    }

    fn of(clause: &str, role: Role, is_question: bool, is_announced: bool) -> Self {
        let folded = Folded::new(clause);
        let says = |cue: &cues::Cue| cue.is_in(folded.as_str());
        let terms = text::terms(&folded).into_iter();
        let words: Vec<_> = terms.filter(|t| t.kind.is_content()).map(|t| t.id).collect();
        let factors = [
            (role == Role::Assistant, 0.8),
            (is_question, 0.4),
            (says(&cues::LOOSE), 0.5),
            (says(&cues::ANECDOTE) && !says(&cues::DECIDED), 0.5),
        ];
        let weight: f32 =
            factors.iter().filter(|(holds, _)| *holds).map(|(_, factor)| factor).product();
        let marks = [
            (says(&cues::DECIDED), ITEM),
            (says(&cues::TASK), ITEM),
            (says(&cues::INTENDED), ITEM / 2.0),
            (is_announced, ITEM * 0.7),
            (says(&cues::WANTED), ITEM / 3.0),
            (says(&cues::NAMING), ITEM * 0.7),
        ];
        let marked =
            marks.iter().filter(|(holds, _)| *holds).map(|(_, worth)| *worth).fold(0.0, f32::max);
        let plain = if role == Role::Assistant { 0.3 } else { 1.0 };
        // "Agreed." says nothing without more.
        let substance = (words.len() as f32 / 3.0).min(1.0);
        let mut details = details_of(clause, folded.as_str());
        details.iter_mut().for_each(|(_, worth)| *worth *= weight);
        let marked = (xxh3_64(folded.as_str().as_bytes()), marked * weight * substance);
        Self { saying: plain * weight * substance, marked, words, details }
    }

    /// What it adds to the words, names and numbers that have been `told`.
    pub(super) fn beyond(&self, told: &HashSet<u64>) -> f32 {
        let new = self.words.iter().filter(|word| !told.contains(*word)).count();
        let novelty =
            if self.words.is_empty() { 1.0 } else { new as f32 / self.words.len() as f32 };
        let details = self.details.iter().filter(|(key, _)| !told.contains(key));
        // The first counts in full, and a list of them little more.
        let (best, sum) =
            details.fold((0.0_f32, 0.0), |(best, sum), (_, w)| (best.max(*w), sum + w));
        let marked = if told.contains(&self.marked.0) { 0.0 } else { self.marked.1 };
        self.saying * (2.0 * novelty).min(1.0) + marked + best + ((sum - best) / 3.0).min(best)
    }

    pub(super) fn notify(&self, told: &mut HashSet<u64>) {
        told.insert(self.marked.0);
        told.extend(self.words.iter().chain(self.details.iter().map(|(key, _)| key)));
    }
}

fn details_of(clause: &str, folded: &str) -> Vec<(u64, f32)> {
    let is_gap =
        |c: char| c.is_whitespace() || is_unspaced(c) || "，。、：；！？（）「」".contains(c);
    let is_chinese = clause.contains(is_unspaced);
    let mut details = Vec::new();
    let mut follows_a_name = false;
    for (place, whole) in clause.split(is_gap).filter(|word| !word.is_empty()).enumerate() {
        let word = whole.trim_matches(|c: char| !c.is_alphanumeric());
        let word = word.strip_suffix("'s").or(word.strip_suffix("’s")).unwrap_or(word);
        let is_capital =
            word.starts_with(char::is_uppercase) && word.split(['\'', '’']).next() != Some("I");
        let is_name = is_capital && (place > 0 || is_chinese);
        let is_identifier = whole.starts_with(['.', '/']) && !word.is_empty()
            || word.len() > 4 && word.contains(['_', '/', '@', '.']);
        // The more particular it is, the less it can be guessed again.
        let share = match word.chars().filter(|c| c.is_numeric()).count() {
            _ if is_identifier || is_name && follows_a_name => 1.5,
            0 if is_name => 0.7,
            0 if word.chars().skip(1).any(char::is_uppercase) => 0.7,
            0 => 0.0,
            digits if digits < word.len() || whole.starts_with(['$', '€', '£', '¥', '#']) => {
                1.5
            }
            _ => 1.2,
        };
        follows_a_name = is_capital && whole.ends_with(word);
        details.extend((share > 0.0).then(|| (word.to_lowercase(), share * ITEM)));
    }
    details.extend(cues::NUMBER_WORD.matches(folded).map(|number| (number.into(), ITEM * 0.3)));
    details.extend(cues::LONG_NUMBER_WORD.matches(folded).map(|number| (number.into(), ITEM)));
    details.sort_by(|a, b| a.0.cmp(&b.0));
    details.dedup_by(|a, b| a.0 == b.0);
    // Apart from the words' own ids, since a word may have been told without being a name.
    details.into_iter().map(|(detail, worth)| (!xxh3_64(detail.as_bytes()), worth)).collect()
}
