//! Threads: each accepted clause goes on with a circumstance that is known, or starts a new one.

use foldhash::{HashMap, HashSet};

use super::input::PolicyInput;
use super::thread_facts::ThreadFacts;
use crate::engine::Engine;
use crate::engine::embed::{ClausePair, Reader};
use crate::policy::{Batch, Claim};
use crate::store::{ClauseRow, LINKED_TO, MemoryRow};
use crate::text::{self, Folded};
use crate::types::built_in::{self, USER};
use crate::types::clause::{Clause, Mark, key_of_words};
use crate::types::{Author, NameKey};
use crate::{Memory, ProfileTopic, Result};

/// A longer clause is no line for a profile.
const MOST_BYTES: usize = 600;

struct Threads<'a> {
    reader: &'a dyn Reader,
    /// In the order in which they were said.
    known: Vec<ClauseRow>,
}

/// Returns the rows of the batch's accepted clauses, and adjusts the `claims` that quote them.
pub(super) fn thread(
    engine: &Engine,
    reader: &dyn Reader,
    given: &PolicyInput,
    batch: &Batch,
    claims: &mut Vec<Claim>,
) -> Result<Vec<ClauseRow>> {
    let space = &given.space;
    let mut sources: Vec<_> = given.rows.iter().collect();
    sources.sort_by_key(|row| (row.memory.at.unix_micros(), row.slot));
    let slots: HashSet<_> = sources.iter().map(|row| row.slot).collect();
    let mut known = engine.store.read(|tx| tx.clauses_to_link_to(space.id, &space.model.tag))?;
    known.retain(|row| !slots.contains(&row.slot) && row.mark != Some(Mark::Removed));
    let mut threads = Threads { reader, known };
    let mut facts = ThreadFacts::new(engine, space);

    let texts: HashMap<_, _> = batch.memories.iter().map(|it| (it.id, &it.text)).collect();
    let mut by_source = HashMap::<_, Vec<Claim>>::default();
    for claim in std::mem::take(claims) {
        by_source.entry(claim.source).or_default().push(claim);
    }
    let mut rows = Vec::new();
    for source in sources {
        let id = source.memory.id;
        let mut of_source = by_source.remove(&id).unwrap_or_default();
        for clause in batch.clauses.get(&id).into_iter().flatten().filter(|it| it.is_accepted()) {
            let words = &texts[&id][clause.span.clone()];
            let Some(mut row) = row_of(source, clause, words, &space.model.tag) else { continue };
            let mut own = Vec::from_iter(of_source.extract_if(.., |claim| claim.quote == words));
            let place = threads.known.partition_point(|it| it.position() < row.position());
            row.thread = threads.thread_of(&row, place, least_chance(&own))?.unwrap_or(row.id);
            let earlier = &threads.known[..place];
            facts.settle(&mut row, clause, &source.memory, words, &mut own, earlier)?;
            claims.append(&mut own);
            threads.known.insert(place, row.clone());
            rows.push(row);
        }
        claims.append(&mut of_source);
    }
    // The engine drops what cites no memory of the batch, and records that.
    claims.extend(by_source.into_values().flatten());
    Ok(rows)
}

/// `None` unless the stored text has these words, which a redaction on reading may have changed.
fn row_of(source: &MemoryRow, clause: &Clause, words: &str, reader: &str) -> Option<ClauseRow> {
    let MemoryRow { slot, memory, .. } = source;
    let is_in_place = memory.text.get(clause.span.clone()) == Some(words);
    let start = if is_in_place { clause.span.start } else { memory.text.find(words)? };
    (words.len() <= MOST_BYTES && words.contains(char::is_alphanumeric)).then_some(())?;
    let is_plan = clause.gist.topic == ProfileTopic::Plan;
    Some(ClauseRow {
        slot: *slot,
        bytes: start as u32..(start + words.len()) as u32,
        id: memory.id.of_part(memory.version, start).number,
        said_at: memory.at.unix_micros(),
        person: NameKey::of(Author::of(memory).speaker().unwrap_or(USER)),
        gist: clause.gist.clone(),
        confidence: (1000.0 * clause.weight()) as u32,
        thread: 0,
        relations: Vec::new(),
        words_key: key_of_words(words),
        due_day: is_plan.then(|| last_day_in(words, memory)).flatten(),
        mark: None,
        reader: reader.into(),
        trust: memory.trust,
        session: memory.session.clone(),
        is_held: false,
    })
}

/// The end of the latest time to come that a plan names.
fn last_day_in(words: &str, source: &Memory) -> Option<text::Day> {
    let said_on = source.at.date();
    let today = text::day_of(said_on);
    let next_end = |when: text::When| {
        let periods = when.periods_around(text::Period { first: today, last: today });
        periods.into_iter().map(|period| period.last).filter(|&last| last >= today).min()
    };
    text::mentions(&Folded::new(words), said_on)
        .into_iter()
        .filter_map(|it| next_end(it.when))
        .max()
}

/// People mostly have one home and one employer, so a clause that names one needs less.
fn least_chance(claims: &[Claim]) -> f32 {
    let mut relations = claims.iter().filter_map(|claim| claim.statement.relation.as_deref());
    if relations.any(built_in::is_single) { 0.3 } else { 0.5 }
}

impl Threads<'_> {
    /// The known thread that the clause likeliest goes on with, if that has the `least` chance.
    /// `place` is where it stands among the known clauses, since an import may bring earlier ones.
    fn thread_of(&self, row: &ClauseRow, place: usize, least: f32) -> Result<Option<i64>> {
        let (before, after) = self.known.split_at(place);
        let mut threads = Vec::new();
        let mut pairs = Vec::new();
        let mut between = HashMap::<_, usize>::default();
        let mut last_topics = HashMap::default();
        for earlier in before.iter().rev().filter(|it| it.person == row.person) {
            let count = between.entry(earlier.gist.topic).or_default();
            // A plan may come true under any topic. Other links across topics are mostly mistakes.
            let topic = *last_topics.entry(earlier.thread).or_insert(earlier.gist.topic);
            let may_link = [row.gist.topic, ProfileTopic::Plan].contains(&topic);
            if may_link && *count < LINKED_TO {
                threads.push(earlier.thread);
                pairs.push(pair_of(earlier, row, *count));
            }
            *count += 1;
        }
        let is_alike = |it: &&ClauseRow| (it.person, it.gist.topic) == (row.person, row.gist.topic);
        for (between, later) in after.iter().filter(is_alike).take(LINKED_TO).enumerate() {
            threads.push(later.thread);
            pairs.push(pair_of(row, later, between));
        }

        let mut odds = HashMap::<i64, f32>::default();
        for (thread, logit) in threads.into_iter().zip(self.reader.link(&pairs)?) {
            let best = odds.entry(thread).or_default();
            *best = best.max(logit.exp());
        }
        // A new thread has the odds 1.
        let all = 1.0 + odds.values().sum::<f32>();
        let best = odds.into_iter().max_by(|a, b| a.1.total_cmp(&b.1).then(a.0.cmp(&b.0)));
        Ok(best.filter(|(_, odds)| *odds > least * all).map(|(thread, _)| thread))
    }
}

fn pair_of<'a>(earlier: &'a ClauseRow, later: &'a ClauseRow, between: usize) -> ClausePair<'a> {
    let in_one_message = earlier.slot == later.slot;
    ClausePair {
        earlier: &earlier.gist,
        later: &later.gist,
        in_one_message,
        in_one_session: in_one_message
            || earlier.session.is_some() && earlier.session == later.session,
        between,
    }
}
