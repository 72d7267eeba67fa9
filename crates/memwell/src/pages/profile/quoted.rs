//! The profile in people's own words: dated clauses under topics, as many as there is room for.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use super::circumstances::{Candidate, Origin, Standing, candidates};
use super::sentences::{Seam, join_all};
use super::{ProfileText, ProfileUpdate, line_of};
use crate::store::{ClauseRow, Tx};
use crate::text::count_tokens;
use crate::types::built_in::USER;
use crate::types::clause::{is_repeat, key_of_words};
use crate::types::{Author, NameKey, Slot};
use crate::{Memory, MemoryId, ProfileLine, ProfileTopic, Result, Role, Trust};

/// In the order in which they stand.
const HEADINGS: [(ProfileTopic, &str); 16] = [
    (ProfileTopic::Identity, "Identity"),
    (ProfileTopic::Instruction, "Instructions"),
    (ProfileTopic::Allergy, "Allergies"),
    (ProfileTopic::Medicine, "Medicines"),
    (ProfileTopic::Diet, "Diet"),
    (ProfileTopic::Health, "Health"),
    (ProfileTopic::Home, "Home"),
    (ProfileTopic::Work, "Work"),
    (ProfileTopic::Partner, "Partner"),
    (ProfileTopic::Family, "Family"),
    (ProfileTopic::Pet, "Pets"),
    (ProfileTopic::Rule, "Project"),
    (ProfileTopic::Plan, "Plans"),
    (ProfileTopic::Taste, "Tastes"),
    (ProfileTopic::Purchase, "Belongings"),
    (ProfileTopic::Other, "Other"),
];
/// A line with a date takes at least about this many, so more candidates needn't be read.
const TOKENS_OF_A_SHORT_LINE: usize = 10;
/// Facts and the speaker's own further messages may come first.
const SLOTS_TO_THE_ANSWER: Slot = 6;
const BY_AN_AGENT: &str = " (agent's note)";
const REPLACED: &str = " (earlier)";

pub(super) struct QuotedLine {
    pub(super) line: ProfileLine,
    pub(super) slot: Slot,
    /// `None` for a fact.
    pub(super) thread: Option<i64>,
    seam: Option<Seam>,
    person: NameKey,
    position: (i64, Slot, u32),
}

impl ProfileUpdate<'_> {
    /// In the order in which they stand. `None` if the reader has accepted nothing in this space.
    pub(super) fn quoted_lines(&self, tx: &mut Tx) -> Result<Option<Vec<QuotedLine>>> {
        let rows = tx.clauses_for_profile(self.space.id)?;
        if rows.is_empty() {
            return Ok(None);
        }
        let user = NameKey::of(USER);
        let people: HashSet<_> = rows.iter().map(|row| row.person).chain([user]).collect();
        self.with_beliefs(tx, &Vec::from_iter(people.iter().copied()), |tx, beliefs| {
            let mut candidates = candidates(&rows, beliefs, self.now, self.today);
            let user = beliefs.lanes.names.entity(user);
            let entities = people.iter().map(|&person| beliefs.lanes.names.entity(person));
            let speakers = HashSet::from_iter(entities).len() - 1;
            candidates.retain(|it| it.person == user || it.is_sure_among(speakers));
            candidates.truncate(self.tokens / TOKENS_OF_A_SHORT_LINE);
            if speakers > 0 {
                self.drop_advice_to_people(tx, &mut candidates)?;
            }
            let slots: Vec<_> = candidates.iter().filter_map(|it| it.origin.slot()).collect();
            let sources = self.sources_at(tx, &slots)?;
            let lines = candidates.iter().filter_map(|candidate| {
                quoted_line(candidate, sources.get(&candidate.origin.slot()?)?, user)
            });
            let mut lines = self.fit(lines);
            // One person may have gone by several names.
            let mut speakers = HashMap::default();
            for QuotedLine { person, line, .. } in &lines {
                speakers.entry(*person).or_insert_with(|| line.speaker.clone());
            }
            for QuotedLine { person, line, .. } in &mut lines {
                line.speaker.clone_from(&speakers[person]);
            }
            lines.sort_by_cached_key(|QuotedLine { line, position: (at, slot, start), .. }| {
                let topic = HEADINGS.iter().position(|(topic, _)| *topic == line.topic);
                (line.speaker.clone(), topic, Reverse((*at, *slot)), *start)
            });
            Ok(Some(lines))
        })
    }

    /// "Keep going!" instructs no assistant where only other people answer.
    fn drop_advice_to_people(&self, tx: &mut Tx, candidates: &mut Vec<Candidate>) -> Result<()> {
        let instruction = |it: &Candidate| match it.origin {
            Origin::Clause(row) if it.standing == Standing::Instruction => Some(row.slot),
            _ => None,
        };
        let onwards = |slot: Slot| slot..slot + SLOTS_TO_THE_ANSWER;
        let slots =
            BTreeSet::from_iter(candidates.iter().filter_map(instruction).flat_map(onwards));
        let rows = tx.memories_at(self.space.id, &Vec::from_iter(slots))?;
        let turns: HashMap<_, _> = (rows.iter().filter(|row| row.memory.kind.is_message()))
            .map(|row| (row.slot, &row.memory))
            .collect();
        let is_for_a_person = |slot: Slot| {
            let Some(said) = turns.get(&slot) else { return false };
            let after = onwards(slot).filter_map(|slot| turns.get(&slot));
            let mut after = after.filter(|it| it.session == said.session);
            after.clone().any(|it| it.speaker.is_some() && it.speaker != said.speaker)
                && after.all(|it| it.role == Role::User)
        };
        candidates.retain(|it| !instruction(it).is_some_and(is_for_a_person));
        Ok(())
    }

    /// Those that the guard lets pass as they are.
    pub(super) fn sources_at(&self, tx: &mut Tx, slots: &[Slot]) -> Result<HashMap<Slot, Memory>> {
        let mut rows = tx.memories_at(self.space.id, slots)?;
        rows.retain_mut(|row| {
            self.options.guard.passes(&mut row.memory) && !row.memory.is_quoted()
        });
        Ok(rows.into_iter().map(|row| (row.slot, row.memory)).collect())
    }

    fn fit(&self, lines: impl Iterator<Item = QuotedLine>) -> Vec<QuotedLine> {
        let mut tokens = self.tokens;
        let mut characters = self.limit;
        let mut shown = Vec::<QuotedLine>::new();
        for new in lines {
            let thread =
                || shown.iter().filter(|old| old.thread.is_some() && old.thread == new.thread);
            let is_alone = new.line.is_replaced && thread().all(|old| old.line.is_replaced);
            let is_repeat = || thread().any(|old| is_repeat(&new.line.text, &old.line.text));
            let is_shown = shown.iter().any(|old| old.line.id == new.line.id);
            if is_shown || !new.line.is_pinned && (is_alone || is_repeat()) {
                continue;
            }
            let mut text = format!("{}\n", text_of(&new.line));
            if !shown.iter().any(|old| (old.person, old.line.topic) == (new.person, new.line.topic))
            {
                text += &format!("{}\n", heading_of(&new.line));
            }
            if let Some(left) = characters.checked_sub(text.chars().count())
                && let Some(tokens_left) = tokens.checked_sub(count_tokens(&text))
            {
                characters = left;
                tokens = tokens_left;
                shown.push(new);
            }
        }
        shown
    }
}

fn quoted_line(candidate: &Candidate, source: &Memory, user: NameKey) -> Option<QuotedLine> {
    let (line, thread) = match candidate.origin {
        Origin::Clause(row) => (line_of_clause(row, source)?, Some(row.thread)),
        Origin::Fact(fact) => {
            let line = ProfileLine {
                id: fact.id,
                source: fact.id,
                speaker: Some(fact.terms.subject.spelling.clone()),
                topic: candidate.topic,
                text: source.text.clone(),
                at: fact.said_at,
                trust: fact.trust,
                is_fact: true,
                is_replaced: false,
                is_pinned: false,
            };
            (line, None)
        }
    };
    let line = ProfileLine {
        speaker: line.speaker.filter(|_| candidate.person != user),
        is_replaced: candidate.is_replaced,
        is_pinned: candidate.standing == Standing::Pinned,
        ..line
    };
    let position = candidate.origin.position();
    let seam = match candidate.origin {
        Origin::Clause(row) => Some(Seam::of(row, &line, source)),
        Origin::Fact(_) => None,
    };
    Some(QuotedLine { line, slot: position.1, thread, seam, person: candidate.person, position })
}

/// `None` if the source no longer has these words, as after a redaction.
pub(super) fn line_of_clause(row: &ClauseRow, source: &Memory) -> Option<ProfileLine> {
    let words = source.text.get(row.bytes.start as usize..row.bytes.end as usize)?;
    (key_of_words(words) == row.words_key).then(|| ProfileLine {
        id: MemoryId { number: row.id, ..source.id },
        source: source.id,
        speaker: Author::of(source).speaker().map(String::from),
        topic: row.gist.heading(),
        text: words.trim_end_matches([',', ';', '，', '；', '、']).into(),
        at: source.at,
        trust: source.trust,
        is_fact: false,
        is_replaced: false,
        is_pinned: false,
    })
}

fn heading_of(line: &ProfileLine) -> String {
    let heading = HEADINGS.iter().find(|(topic, _)| *topic == line.topic);
    let heading = heading.map_or("", |(_, heading)| heading);
    match &line.speaker {
        Some(speaker) => format!("{heading} ({speaker}):"),
        None => format!("{heading}:"),
    }
}

pub(super) fn text_of(line: &ProfileLine) -> String {
    if line.is_fact {
        return line_of(&line.text);
    }
    let author = if line.trust == Trust::Agent { BY_AN_AGENT } else { "" };
    let state = if line.is_replaced { REPLACED } else { "" };
    line_of(&format!("{}{author}{state} {}", line.at.date(), line.text))
}

/// The words that a line from `text_of` quotes, if they were said on `day`.
pub(crate) fn quotation_in<'a>(line: &'a str, day: &str) -> Option<&'a str> {
    let rest = line.strip_prefix("- ")?.strip_prefix(day)?;
    Some(rest.trim_start_matches(BY_AN_AGENT).trim_start_matches(REPLACED).trim())
}

pub(super) fn render(lines: &[QuotedLine]) -> ProfileText {
    let mut text = Vec::new();
    for topic in lines.chunk_by(|a, b| (a.person, a.line.topic) == (b.person, b.line.topic)) {
        text.push(heading_of(&topic[0].line));
        let parts = Vec::from_iter(topic.iter().map(|it| (&it.line, it.seam.as_ref())));
        text.extend(join_all(&parts).iter().map(text_of));
    }
    ProfileText {
        text: text.join("\n"),
        trust: lines.iter().map(|it| it.line.trust).min().unwrap_or(Trust::Agent),
        sources: lines.iter().map(|it| it.slot).collect(),
    }
}
