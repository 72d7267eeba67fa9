//! Which clauses and facts still hold, and what each is worth to a profile.

use foldhash::{HashMap, HashSet};

use crate::ledger::{Beliefs, Span, is_drawn_from, quoted_words, still_said};
use crate::store::ClauseRow;
use crate::text::Day;
use crate::types::built_in::{self, USER};
use crate::types::clause::{About, ClauseAct, Mark};
use crate::types::{Assertion, DAY_MICROS, NameKey, Slot};
use crate::{FactType, ProfileTopic};

/// Of one circumstance, the newest clause, the one that began its present state, and one more.
const SHARES_OF_A_THREAD: [f32; 3] = [1.0, 0.85, 0.45];
/// Of the clauses that it has replaced.
const SHARES_OF_BACKGROUND: [f32; 2] = [0.7, 0.5];
/// In thousandths. A less sure clause competes for room like any other.
const SURE_TO_BE_VITAL: u32 = 650;
const SURE_OF_AN_ALLERGY: u32 = 300;
const SURE_IN_A_GROUP: u32 = 850;
/// "Done", where it is unknown of which plan, is shown for this long, so that a model can tell.
const DAYS_OF_AN_ENDING: i64 = 60;
const FACTS_OF_A_TOPIC: usize = 40;

#[derive(Clone, Copy)]
pub(super) enum Origin<'a> {
    Clause(&'a ClauseRow),
    Fact(&'a Assertion),
}

pub(super) struct Candidate<'a> {
    pub(super) origin: Origin<'a>,
    pub(super) person: NameKey,
    pub(super) topic: ProfileTopic,
    pub(super) is_replaced: bool,
    pub(super) standing: Standing,
    pub(super) worth: f32,
}

/// No line is pushed out by one of a lower standing.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Standing {
    Ordinary,
    Instruction,
    /// An allergy, a medicine or a diet.
    Vital,
    Pinned,
}

/// The clauses on one circumstance, each list in the order in which they were said.
struct Thread<'a> {
    replaced: Vec<&'a ClauseRow>,
    current: Vec<&'a ClauseRow>,
}

/// In the order in which they get room.
pub(super) fn candidates<'a>(
    rows: &'a [ClauseRow],
    beliefs: &'a Beliefs,
    now: i64,
    today: Day,
) -> Vec<Candidate<'a>> {
    let rows = still_said(rows, beliefs);
    let mut by_thread = HashMap::<_, Vec<_>>::default();
    for &row in &rows {
        by_thread.entry(row.thread).or_default().push(row);
    }
    // The facts of these are shown as their clauses, or have gone with them.
    let mut covered = HashSet::default();
    let mut candidates = Vec::new();
    let mut topics = HashMap::<_, Vec<Thread>>::default();
    for rows in by_thread.into_values() {
        let mut thread = Thread::of(rows);
        let outdated = Vec::from_iter(
            thread.current.extract_if(.., |row| has_an_outdated_fact(row, beliefs, now)),
        );
        let all = thread.replaced.iter().chain(&thread.current);
        covered.extend(all.map(|row| (row.slot, row.words_key)));
        thread.replaced.extend(outdated);
        let candidate = |row, is_replaced| Candidate {
            standing: Standing::Pinned,
            ..Candidate::of(row, beliefs, is_replaced, 1.0)
        };
        let is_pinned = |row: &&&ClauseRow| row.mark == Some(Mark::Pinned);
        candidates.extend(thread.current.iter().filter(is_pinned).map(|it| candidate(it, false)));
        candidates.extend(thread.replaced.iter().filter(is_pinned).map(|it| candidate(it, true)));
        if let Some(newest) = thread.current.last().filter(|_| !thread.is_over(today)) {
            let person = beliefs.lanes.names.entity(newest.person);
            topics.entry((person, newest.gist.heading())).or_default().push(thread);
        }
    }
    for ((_, topic), threads) in topics {
        for (thread, worth) in by_worth(threads, topic) {
            candidates.extend(thread.candidates(beliefs, worth));
        }
    }
    let mut people: HashSet<_> = rows.iter().map(|row| row.person).collect();
    people.insert(NameKey::of(USER));
    let people: HashSet<_> = people.into_iter().map(|it| beliefs.lanes.names.entity(it)).collect();
    for person in people {
        candidates.extend(facts_of(person, beliefs, &covered, now));
    }
    let is_an_allergy = |it: &Candidate| {
        it.standing == Standing::Vital && it.topic == ProfileTopic::Allergy && !it.is_replaced
    };
    candidates.sort_by(|a, b| {
        (b.standing.cmp(&a.standing))
            .then(is_an_allergy(b).cmp(&is_an_allergy(a)))
            .then(b.worth.total_cmp(&a.worth))
            .then(b.origin.position().cmp(&a.origin.position()))
    });
    candidates
}

fn has_an_outdated_fact(row: &ClauseRow, beliefs: &Beliefs, now: i64) -> bool {
    // One message may state both the old and the new.
    let is_ended_by_it = |span: &Span| {
        span.closer.as_ref().is_some_and(|closer| closer.source_slot() == Some(row.slot))
    };
    (beliefs.outdated_in(row.slot, now))
        .any(|(it, _)| is_drawn_from(it, row) && !is_ended_by_it(it))
}

impl<'a> Thread<'a> {
    fn of(rows: Vec<&'a ClauseRow>) -> Self {
        let changes: Vec<_> = rows.iter().copied().filter(|row| row.is_a_change()).collect();
        let is_replaced = |row: &&ClauseRow| changes.iter().rev().any(|it| it.replaces(row));
        let (replaced, current) = rows.into_iter().partition(is_replaced);
        Self { replaced, current }
    }

    /// Whether it is a plan that is done, cancelled or past.
    fn is_over(&self, today: Day) -> bool {
        let Some(newest) = self.current.last().filter(|it| it.gist.topic == ProfileTopic::Plan)
        else {
            return false;
        };
        if newest.gist.act == ClauseAct::Ends {
            let days_ago = i64::from(today) - newest.said_at / DAY_MICROS;
            return !self.replaced.is_empty() || days_ago > DAYS_OF_AN_ENDING;
        }
        self.current.iter().rev().find_map(|row| row.due_day).is_some_and(|day| day < today)
    }

    fn newest(&self) -> &'a ClauseRow {
        self.current[self.current.len() - 1]
    }

    /// Before its topic's other threads are looked at.
    fn weight(&self) -> f32 {
        let newest = self.newest();
        let surest = self.current.iter().map(|row| row.confidence).max().unwrap_or_default();
        let clauses = self.replaced.len() + self.current.len();
        let is_of_kin = matches!(
            newest.gist.heading(),
            ProfileTopic::Partner | ProfileTopic::Family | ProfileTopic::Pet
        );
        let of_person = match newest.gist.about {
            About::Other => 0.2,
            About::Relative if !is_of_kin => 0.5,
            About::Partner | About::Child | About::Pet if !is_of_kin => 0.8,
            _ => 1.0,
        };
        let names_a_value = self.current.iter().any(|row| !row.relations.is_empty());
        let ends_nothing_known = newest.gist.act == ClauseAct::Ends && self.replaced.is_empty();
        let factors = [
            (surest as f32 / 1000.0).sqrt(),
            of_person,
            // What people come back to matters to them.
            1.0 + 0.1 * (clauses - 1).min(3) as f32,
            if names_a_value { 1.2 } else { 1.0 },
            if ends_nothing_known { 0.75 } else { 1.0 },
        ];
        factors.iter().product()
    }

    fn candidates(&self, beliefs: &Beliefs, worth: f32) -> Vec<Candidate<'a>> {
        let newest = self.newest();
        let earlier = &self.current[..self.current.len() - 1];
        let rows = [newest].into_iter().chain(earlier.first().copied());
        let rows = rows.chain(earlier.iter().skip(1).rev().copied());
        let mut candidates: Vec<_> = (rows.zip(SHARES_OF_A_THREAD))
            .map(|(row, share)| Candidate::of(row, beliefs, false, worth * share))
            .collect();
        // One message may take several clauses to say it. The thread's other messages add detail.
        let is_detail = |it: &&mut Candidate| it.origin.slot() != Some(newest.slot);
        if newest.gist.topic != ProfileTopic::Allergy {
            candidates.iter_mut().filter(is_detail).for_each(|it| it.standing = Standing::Ordinary);
        }
        let standing = if newest.gist.topic == ProfileTopic::Allergy {
            Standing::Vital
        } else {
            Standing::Ordinary
        };
        for (row, share) in self.background().into_iter().zip(SHARES_OF_BACKGROUND) {
            let earlier = Candidate::of(row, beliefs, true, worth * share);
            candidates.push(Candidate { standing: earlier.standing.min(standing), ..earlier });
        }
        candidates
    }

    /// The replaced clauses that the present ones need beside them.
    fn background(&self) -> Vec<&'a ClauseRow> {
        let names_a_value = |row: &&ClauseRow| !row.relations.is_empty();
        let last_change =
            self.replaced.iter().copied().rfind(|it| it.gist.act != ClauseAct::States);
        match self.newest().gist.topic {
            // "Down to 15 now" doesn't say of what. And a clause on two allergies still holds of one,
            // once the other is outgrown.
            ProfileTopic::Allergy | ProfileTopic::Medicine | ProfileTopic::Plan => {
                Vec::from_iter(self.replaced.first().copied())
            }
            _ if self.current.iter().any(names_a_value) => Vec::new(),
            // "I have a new manager" doesn't say where.
            _ => {
                let is_changed = self.newest().gist.act != ClauseAct::Ends;
                let last_value = self.replaced.iter().copied().rfind(names_a_value);
                last_value.filter(|_| is_changed).into_iter().chain(last_change).collect()
            }
        }
    }
}

/// Each further thread of a topic counts for less, so that every topic gets its turn.
fn by_worth(mut threads: Vec<Thread>, topic: ProfileTopic) -> Vec<(Thread, f32)> {
    threads.sort_by_key(|thread| std::cmp::Reverse(thread.newest().position()));
    // Open plans pile up. Of the rest, what still holds stays, however old.
    let (fading, least) = if topic == ProfileTopic::Plan { (0.9, 0.1) } else { (0.97, 0.8) };
    let mut weighed: Vec<_> = (threads.into_iter().zip(0..))
        .map(|(thread, newer)| {
            let weight = thread.weight() * f32::powi(fading, newer).max(least);
            (thread, weight)
        })
        .collect();
    weighed.sort_by(|a, b| b.1.total_cmp(&a.1));
    for (rank, (_, weight)) in weighed.iter_mut().enumerate() {
        *weight *= worth_of(topic, rank);
    }
    weighed
}

fn worth_of(topic: ProfileTopic, rank: usize) -> f32 {
    use ProfileTopic::*;
    let weight = match topic {
        Medicine | Allergy | Diet | Instruction => 1.2,
        Identity | Home | Work | Partner | Pet => 1.0,
        Family | Health => 0.85,
        Plan | Rule | Other => 0.6,
        Taste => 0.5,
        Purchase => 0.35,
    };
    weight / (1.0 + 0.3 * rank as f32)
}

fn standing_of(topic: ProfileTopic) -> Standing {
    match topic {
        ProfileTopic::Allergy | ProfileTopic::Medicine | ProfileTopic::Diet => Standing::Vital,
        ProfileTopic::Instruction => Standing::Instruction,
        _ => Standing::Ordinary,
    }
}

/// The current facts that no clause stands for, such as those that were stated directly.
fn facts_of<'a>(
    person: NameKey,
    beliefs: &'a Beliefs,
    covered: &HashSet<(Slot, i64)>,
    now: i64,
) -> Vec<Candidate<'a>> {
    let mut counts = HashMap::<_, usize>::default();
    let mut candidates = Vec::new();
    for span in beliefs.about(person).rev().filter(|span| span.lane.subject == person) {
        let fact = span.opener();
        let known =
            fact.terms.relation.as_ref().and_then(|it| beliefs.lanes.vocabulary.relation(it.key));
        let topic = match known.and_then(|known| built_in::topic_of(&known.name.spelling)) {
            Some(topic) => topic,
            None if fact.terms.fact_type == FactType::Procedural => ProfileTopic::Instruction,
            None => ProfileTopic::Other,
        };
        let rank = counts.entry(topic).or_default();
        let is_covered =
            |said: &_| quoted_words(said).is_some_and(|words| covered.contains(&words));
        if *rank >= FACTS_OF_A_TOPIC
            || !beliefs.suits_a_profile(span, now)
            || span.supporters().all(|said| is_covered(said))
        {
            continue;
        }
        // Somebody has taken the trouble to state it.
        let is_stated = span.supporters().any(|said| said.evidence.is_none());
        candidates.push(Candidate {
            origin: Origin::Fact(fact),
            person,
            topic,
            is_replaced: false,
            standing: standing_of(topic),
            worth: worth_of(topic, *rank) * if is_stated { 1.5 } else { 0.8 },
        });
        *rank += 1;
    }
    candidates
}

impl<'a> Candidate<'a> {
    /// Whether it may stand for one of so many named speakers. The reader has learnt from people who
    /// talk to an assistant, and finds much in a chat or a meeting that tells of nobody's life.
    pub(super) fn is_sure_among(&self, speakers: usize) -> bool {
        let Origin::Clause(row) = self.origin else { return true };
        let is_vague = self.topic == ProfileTopic::Taste && row.relations.is_empty();
        speakers < 2
            || row.confidence >= SURE_IN_A_GROUP && !is_vague
            || self.standing == Standing::Pinned
            || self.standing == Standing::Vital
                && (speakers == 2 || self.topic == ProfileTopic::Allergy)
    }

    fn of(row: &'a ClauseRow, beliefs: &Beliefs, is_replaced: bool, worth: f32) -> Self {
        let topic = row.gist.heading();
        let is_close = !matches!(row.gist.about, About::Other | About::Relative);
        let least =
            if topic == ProfileTopic::Allergy { SURE_OF_AN_ALLERGY } else { SURE_TO_BE_VITAL };
        let is_vital = row.confidence >= least && is_close;
        // A line that takes twice the room is worth a fifth less.
        let length = (row.bytes.len() as f32 / 60.0).max(1.0);
        Self {
            origin: Origin::Clause(row),
            person: beliefs.lanes.names.entity(row.person),
            topic,
            is_replaced,
            standing: if is_vital { standing_of(topic) } else { Standing::Ordinary },
            worth: worth * length.powf(-0.3),
        }
    }
}

impl Origin<'_> {
    /// The order in which they were said.
    pub(super) fn position(self) -> (i64, Slot, u32) {
        match self {
            Self::Clause(row) => row.position(),
            Self::Fact(fact) => (fact.said_at.unix_micros(), fact.slot.unwrap_or_default(), 0),
        }
    }

    /// The memory that has its words.
    pub(super) fn slot(self) -> Option<Slot> {
        match self {
            Self::Clause(row) => Some(row.slot),
            Self::Fact(fact) => fact.slot,
        }
    }
}
