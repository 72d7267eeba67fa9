//! A clause's thread settles which facts it may replace or end.

use foldhash::HashMap;

use crate::engine::Engine;
use crate::ledger::{self, Beliefs, Extent, LATEST, Span};
use crate::policy::{Claim, is_known_place, is_plain};
use crate::store::{ClauseRow, SpaceRow, Tx};
use crate::text::{self, Folded};
use crate::types::built_in::{self, USER};
use crate::types::clause::{About, Clause, ClauseAct, key_of_words};
use crate::types::{Author, NameKey};
use crate::{Memory, Result, Statement};

/// People often have two of these at once, though the ontology has room for one.
const HELD_SIDE_BY_SIDE: [&str; 4] = ["works_at", "works_as", "studies_at", "diet"];
/// Of the relations with several values, those that end with their thread. A child stays a child
/// whatever changes, and an allergy ends only by name.
const PASSING: [&str; 3] = ["likes", "dislikes", "has_pet"];
/// A change in which the reader has marked nothing must be this sure to end a fact.
const SURE_WITHOUT_A_VALUE: f32 = 0.75;

/// A relation of the speaker's, with its object.
type Value = (String, String);

pub(super) struct ThreadFacts<'a> {
    engine: &'a Engine,
    space: &'a SpaceRow,
    /// By the clause's id, for those of the batch and those that have been looked up.
    values: HashMap<i64, Vec<Value>>,
}

impl<'a> ThreadFacts<'a> {
    pub(super) fn new(engine: &'a Engine, space: &'a SpaceRow) -> Self {
        Self { engine, space, values: HashMap::default() }
    }

    /// Adjusts the `claims` that quote a clause, and its row. `earlier` are the clauses before it.
    pub(super) fn settle(
        &mut self,
        row: &mut ClauseRow,
        clause: &Clause,
        source: &Memory,
        words: &str,
        claims: &mut Vec<Claim>,
        earlier: &[ClauseRow],
    ) -> Result<()> {
        let mut kept = Vec::new();
        for mut claim in std::mem::take(claims) {
            if claim.denies || self.place(&mut claim, row, clause, source, earlier)? {
                kept.push(claim);
            }
        }
        let stated = kept.iter().filter(|claim| !claim.denies);
        let values: Vec<_> = stated.filter_map(|claim| value_of(&claim.statement)).collect();
        row.relations = values.iter().map(|(relation, _)| relation.clone()).collect();
        row.relations.dedup();
        self.values.insert(row.id, values);

        let is_own = Author::of(source) != Author::Other;
        let is_sure = clause.is_certain()
            && (clause.weight() >= SURE_WITHOUT_A_VALUE || !clause.values.is_empty());
        if is_own && row.gist.act != ClauseAct::States && is_sure {
            for (relation, object) in self.ended_by(row, &kept, earlier)? {
                let relation = Some(relation);
                let statement =
                    Statement { relation, object, text: None, ..Statement::sentence("I", "") };
                kept.push(Claim { denies: true, ..Claim::new(source.id, words, statement) });
            }
        }
        *claims = kept;
        Ok(())
    }

    /// Keeps a doubtful statement from ending a fact. A second job stays as a sentence. Returns
    /// whether the claim stays.
    fn place(
        &mut self,
        claim: &mut Claim,
        row: &mut ClauseRow,
        clause: &Clause,
        source: &Memory,
        earlier: &[ClauseRow],
    ) -> Result<bool> {
        let Some((relation, object)) = value_of(&claim.statement) else { return Ok(true) };
        let holder = last_to_give(row.person, &relation, earlier);
        let Some(holder) = holder.filter(|it| !has_ended(it.thread, earlier)) else {
            return Ok(true);
        };
        // Somebody may have ended or undone its fact.
        if self.values_of(holder)?.iter().all(|(of, _)| *of != relation) {
            return Ok(true);
        }
        // The same value again is the same circumstance, however it is worded.
        let is_same = |(of, known): &&Value| *of == relation && stems(known) == stems(&object);
        if let Some((_, known)) = self.values_of(holder)?.iter().find(is_same) {
            claim.statement.object = Some(known.clone());
            if built_in::is_single(&relation) && row.thread == row.id {
                row.thread = holder.thread;
            }
            return Ok(true);
        }

        // A bare "I work at Globex" is the job. With more to it, such as "on Saturdays", it may be another.
        let only_states = row.gist.act == ClauseAct::States;
        let is_doubtful = only_states && !is_plain(&claim.quote, source.at);
        if !HELD_SIDE_BY_SIDE.contains(&&*relation) {
            return Ok(match &*relation {
                // Not "I live in Google Docs".
                "lives_in" if only_states => {
                    is_known_place(&object)
                        || !is_doubtful && holder.thread == row.thread && !clause.values.is_empty()
                }
                _ => !(is_doubtful && built_in::is_single(&relation)),
            });
        }
        let is_another = text::says_also(&Folded::new(&claim.quote));
        if is_another || is_doubtful && relation == "works_at" {
            row.thread = row.id;
            row.gist.act = ClauseAct::States;
        }
        if is_another || is_doubtful || only_states && holder.thread != row.thread {
            let speaker = Author::of(source).speaker().unwrap_or(USER);
            let statement = &mut claim.statement;
            statement.text.get_or_insert_with(|| built_in::sentence(speaker, &relation, &object));
            statement.relation = None;
            statement.object = None;
            statement.object_type = None;
        }
        Ok(true)
    }

    /// What the thread gave before this change, and the change doesn't speak of. Without an
    /// object, it is whatever value the relation has.
    fn ended_by(
        &mut self,
        row: &ClauseRow,
        claims: &[Claim],
        earlier: &[ClauseRow],
    ) -> Result<Vec<(String, Option<String>)>> {
        let names_a_value = claims.iter().any(|claim| !claim.denies);
        let stated = |relation: &str| {
            claims.iter().any(|claim| claim.statement.relation.as_deref() == Some(relation))
        };
        let mut given = Vec::new();
        for old in earlier.iter().filter(|it| it.thread == row.thread && it.slot != row.slot) {
            given.extend(self.values_of(old)?.iter().map(|value| (value.clone(), old.gist.about)));
        }
        let mut ended = Vec::new();
        for ((relation, object), about) in &given {
            if built_in::is_single(relation) {
                let last = last_to_give(row.person, relation, earlier);
                let ends = row.gist.about == About::Speaker
                    && !names_a_value
                    && !stated(relation)
                    && last.is_some_and(|it| it.thread == row.thread);
                ended.extend(ends.then(|| (relation.clone(), None)));
                continue;
            }
            // Of two cats, an end that names neither doesn't say which is gone.
            let is_alone = given.iter().all(|((of, other), _)| of != relation || other == object);
            let is_named = claims.iter().any(|it| it.statement.object.as_ref() == Some(object));
            let is_over = match row.gist.act {
                ClauseAct::Ends => !stated(relation) && row.gist.about == *about,
                _ => relation != "has_pet" && row.relations.contains(relation),
            };
            if PASSING.contains(&&**relation) && is_over && is_alone && !is_named {
                ended.push((relation.clone(), Some(object.clone())));
            }
        }
        ended.sort_unstable();
        ended.dedup();
        Ok(ended)
    }

    /// The values that a clause gave, and that still hold.
    fn values_of(&mut self, row: &ClauseRow) -> Result<&[Value]> {
        if !row.relations.is_empty() && !self.values.contains_key(&row.id) {
            let values = self.engine.store.read(|tx| stored_values(tx, self.space, row))?;
            self.values.insert(row.id, values);
        }
        Ok(self.values.get(&row.id).map_or(&[], Vec::as_slice))
    }
}

fn stored_values(tx: &mut Tx, space: &SpaceRow, row: &ClauseRow) -> Result<Vec<Value>> {
    let drawn = tx.assertions_resting_on(space.id, row.slot)?;
    let terms: Vec<_> = drawn.iter().map(|assertion| &assertion.terms).collect();
    let ledger = ledger::read(tx, space.id, Extent::Lanes(&terms))?;
    let beliefs = Beliefs::of(&ledger, LATEST);
    let is_of_the_clause = |fact: &&Span| {
        !row.is_held
            && fact.lane.subject == beliefs.lanes.names.entity(row.person)
            && ledger::is_drawn_from(fact, row)
            && beliefs.is_current(fact, space.now().unix_micros())
    };
    let value = |fact: &Span| {
        let terms = &fact.opener().terms;
        Some((terms.relation.as_ref()?.spelling.clone(), terms.object.as_ref()?.spelling.clone()))
    };
    Ok(beliefs.drawn_from(row.slot).filter(is_of_the_clause).filter_map(value).collect())
}

fn value_of(statement: &Statement) -> Option<Value> {
    let value = statement.relation.clone().zip(statement.object.clone());
    value.filter(|_| statement.subject == "I")
}

fn last_to_give<'a>(
    person: NameKey,
    relation: &str,
    earlier: &'a [ClauseRow],
) -> Option<&'a ClauseRow> {
    earlier.iter().rfind(|it| it.person == person && it.relations.iter().any(|it| it == relation))
}

fn has_ended(thread: i64, earlier: &[ClauseRow]) -> bool {
    let last = earlier.iter().rfind(|it| it.thread == thread);
    last.is_some_and(|it| it.gist.act == ClauseAct::Ends)
}

/// "Hiking", "to hike" and "going hiking" have the same.
fn stems(object: &str) -> Vec<text::TermId> {
    let object = object.trim_start_matches("going ").trim_start_matches("playing ");
    let terms = text::terms(&Folded::new(object)).into_iter();
    let stems: Vec<_> = terms.filter(|term| term.kind.is_content()).map(|term| term.id).collect();
    if stems.is_empty() { vec![key_of_words(object).cast_unsigned()] } else { stems }
}
