//! Of two statements that say the same thing with another value, the later is likelier to hold.

mod wording;
mod words;

use foldhash::{HashMap, HashSet};

use self::wording::{Difference, Phrasing};
use crate::Result;
use crate::index::{IndexEntry, Traits};
use crate::ledger::Beliefs;
use crate::recall::candidate::{Candidate, STEP, sort_by_score};
use crate::recall::rank::SHORTLIST;
use crate::recall::search::Search;
use crate::recall::signals::{Signal, Signals};
use crate::recall::snapshot::Snapshot;
use crate::recall::understand::Query;
use crate::store::{MemoryRow, Tx};
use crate::text::Day;
use crate::types::{Slot, may_close};

/// The most terms of a statement. Longer texts say many things, and fill their sketches.
const LONGEST_STATEMENT: u32 = 40;
/// The share of the older one's matching terms that the later must hold. It is below 1, since an
/// inserted 不 breaks up a pair of characters.
const SAME_TERMS: f32 = 0.85;
/// How much better the older one may fit the query, in shares of the weighted sum. Past it, the
/// query means its value without naming it: "a flight to France" is the one to Paris.
const LEAD_OF_VALUE: f32 = 1.5;
/// The same, where it is less sure that the two say the same thing.
const LEAD_OF_WORDING: f32 = 1.0;
/// How much better it may fit the time that the query names, from 0 to 1.
const LEAD_IN_TIME: f32 = 0.1;
/// How many statements are compared, unless more could be versions of the best one.
const CONTENDERS: usize = 12;

/// Puts each statement just above its earlier versions, or below them for a query that looks back.
/// One about something narrower than was asked goes below its plain counterpart.
pub(super) fn later_versions_first(
    search: &Search,
    tx: &mut Tx,
    ordered: &mut [Candidate],
) -> Result<()> {
    let Snapshot { space, index, .. } = search.snapshot;
    let beliefs = &search.view.beliefs;
    let weights = &search.weights.rerank;
    let mut statements: Vec<_> = (ordered.iter().take(SHORTLIST).enumerate())
        .filter(|(_, candidate)| candidate.succession == 0.0)
        .filter_map(|(place, c)| ShortStatement::new(place, c, index.entry(c.slot)?, weights))
        .collect();
    keep_contenders(&mut statements);
    statements.sort_unstable_by_key(|statement| (statement.entry.traits.at, statement.slot));
    let mut pairs = likely_pairs(&statements);
    pairs.retain(|[earlier, later]| may_compete(beliefs, earlier.slot, later.slot));
    if pairs.is_empty() {
        return Ok(());
    }

    let mut slots: Vec<_> = pairs.iter().flatten().map(|statement| statement.slot).collect();
    slots.sort_unstable();
    slots.dedup();
    let comparer = VersionComparer::new(search.query, &tx.memories_at(space.id, &slots)?);

    let mut narrower = Vec::new();
    for [earlier, later] in pairs {
        let sum = ordered[later.place].score;
        let rival = ordered[earlier.place].score;
        let moved = match comparer.precedence(earlier, later) {
            Some(Precedence::Later) => sum.max(rival + STEP),
            Some(Precedence::Earlier) => sum.min(rival - STEP),
            Some(Precedence::Plain { plain, narrow }) => {
                narrower.push((plain, narrow));
                continue;
            }
            None => continue,
        };
        ordered[later.place].score = moved;
        ordered[later.place].recency += moved - sum;
    }
    // Last, so that no version of a narrower statement is lifted over the plain one again.
    for (plain, narrow) in narrower {
        let moved = (ordered[plain].score - STEP - ordered[narrow].score).min(0.0);
        ordered[narrow].score += moved;
        ordered[narrow].narrowness += moved;
    }
    sort_by_score(ordered);
    Ok(())
}

/// Where facts are known of both, those say whether the two are about the same thing.
fn may_compete(beliefs: &Beliefs, a: Slot, b: Slot) -> bool {
    let lanes = |slot| beliefs.drawn_from(slot).chain(beliefs.span_at(slot)).map(|span| span.lane);
    let is_unknown = |slot| lanes(slot).next().is_none();
    is_unknown(a) || is_unknown(b) || lanes(a).any(|lane| lanes(b).any(|other| other == lane))
}

/// Which of two statements goes first.
enum Precedence {
    Later,
    Earlier,
    /// By their places in the shortlist.
    Plain {
        plain: usize,
        narrow: usize,
    },
}

/// Reads two statements in the light of the query.
struct VersionComparer {
    wordings: HashMap<Slot, Phrasing>,
    /// Those that the query's tense looks behind.
    outdated: HashSet<Slot>,
    /// The end of the time that the query names.
    asked_until: Option<Day>,
}

impl VersionComparer {
    fn new(query: &Query, rows: &[MemoryRow]) -> Self {
        // With its stop words and speakers' names, which may be all that tells two statements apart.
        let asked: Vec<_> = query.wording.iter().map(|term| term.id).collect();
        let wording = |row: &MemoryRow| (row.slot, Phrasing::of(&row.memory.text, &asked));
        let wordings: HashMap<_, _> = rows.iter().map(wording).collect();
        let outdated =
            wordings.iter().filter(|(_, wording)| query.tense.looks_behind(wording.text()));
        Self {
            outdated: outdated.map(|(&slot, _)| slot).collect(),
            wordings,
            asked_until: query.said_in.iter().map(|period| period.last).max(),
        }
    }

    fn precedence(&self, earlier: &ShortStatement, later: &ShortStatement) -> Option<Precedence> {
        let old = self.wordings.get(&earlier.slot)?;
        let new = self.wordings.get(&later.slot)?;
        let difference = old.difference_to(new)?;
        let lead = if difference == Difference::Value { LEAD_OF_VALUE } else { LEAD_OF_WORDING };
        let earlier_may_win = !new.is_named_beside(old) && later.fit - earlier.fit <= lead;
        let later_may_win = !old.is_named_beside(new) && earlier.fit - later.fit <= lead;
        let plain_first = |plain: &ShortStatement, narrow: &ShortStatement| Precedence::Plain {
            plain: plain.place,
            narrow: narrow.place,
        };
        let is_outranked = !may_close(later.entry.traits.trust, earlier.entry.traits.trust);
        match difference {
            Difference::Narrower => earlier_may_win.then(|| plain_first(earlier, later)),
            Difference::Wider => later_may_win.then(|| plain_first(later, earlier)),
            _ if is_outranked || self.looks_back(earlier, later) => {
                earlier_may_win.then_some(Precedence::Earlier)
            }
            _ => later_may_win.then_some(Precedence::Later),
        }
    }

    fn looks_back(&self, earlier: &ShortStatement, later: &ShortStatement) -> bool {
        let traits = &later.entry.traits;
        // A time that the statement mentions may be its subject: "the 2024 budget".
        match self.asked_until.filter(|_| !traits.says_when) {
            Some(last_day) => traits.day > last_day,
            None => self.outdated.contains(&earlier.slot),
        }
    }
}

/// What the index knows of a short candidate.
struct ShortStatement<'a> {
    /// In the shortlist.
    place: usize,
    slot: Slot,
    entry: &'a IndexEntry,
    /// Its sum without the signals of its shape, which favour whatever was said first.
    fit: f32,
    terms: f32,
    time: f32,
}

impl<'a> ShortStatement<'a> {
    fn new(place: usize, of: &Candidate, entry: &'a IndexEntry, weights: &Signals) -> Option<Self> {
        let mut signals = of.signals;
        Signal::OF_SHAPE.iter().for_each(|&signal| signals[signal] = 0.0);
        // The thresholds above were measured without the cross-encoder.
        signals[Signal::CrossEncoder] = 0.0;
        (entry.traits.length <= LONGEST_STATEMENT && entry.traits.passages == 1).then(|| Self {
            place,
            slot: of.slot,
            entry,
            fit: signals.dot(weights),
            terms: signals[Signal::Terms],
            time: signals[Signal::Date].max(signals[Signal::DateMentioned]),
        })
    }

    fn may_replace(&self, earlier: &Self) -> bool {
        let voice = |e: &IndexEntry| (e.speaker, e.traits.role, e.traits.shape.question);
        voice(self.entry) == voice(earlier.entry)
            && self.terms > SAME_TERMS * earlier.terms
            && earlier.fit - self.fit <= LEAD_OF_VALUE
            && earlier.time - self.time <= LEAD_IN_TIME
            && may_be_alike(&self.entry.traits, &earlier.entry.traits)
    }
}

/// Comparing the whole shortlist would take longer than a keyword search.
fn keep_contenders(statements: &mut Vec<ShortStatement>) {
    statements.sort_by(|a, b| b.fit.total_cmp(&a.fit));
    let near_best = statements.partition_point(|s| statements[0].fit - s.fit <= LEAD_OF_VALUE);
    statements.truncate(near_best.max(CONTENDERS));
}

/// The pairs whose texts are worth fetching, each with its earlier one first. They are in the order
/// of their later ones, so that a statement has found its place before the next is put beside it.
fn likely_pairs<'a>(by_time: &'a [ShortStatement<'a>]) -> Vec<[&'a ShortStatement<'a>; 2]> {
    let pairs = (by_time.iter().enumerate())
        .flat_map(|(count, later)| by_time[..count].iter().map(move |earlier| [earlier, later]));
    pairs.filter(|[earlier, later]| later.may_replace(earlier)).collect()
}

/// By the sketches: they share a term, and neither has more of its own than a long value has.
fn may_be_alike(a: &Traits, b: &Traits) -> bool {
    let count = |join: fn(u64, u64) -> u64| -> usize {
        a.sketch.iter().zip(b.sketch).map(|(&a, b)| join(a, b).count_ones() as usize).sum()
    };
    let shared = count(|a, b| a & b);
    let own = count(|a, b| a & !b).max(count(|a, b| b & !a));
    shared > 0 && own <= shared.max(wording::LONGEST_VALUE)
}
