//! Translates between the engine's clauses and the numbered labels of the reader in this process.

use std::borrow::Cow;
use std::ops::Range;

use memwell_encoder::reader as model;

use crate::engine::embed::{ClausePair, Reader, Turn, Urgency};
use crate::types::clause::{About, Clause, ClauseAct, ClauseValue, Gist, READ_TOPICS};
use crate::{ProfileTopic, Result, text};

// In the order of `memwell-lab/reader/labels.py`.
const OWN: usize = 0;
const DISOWNED: std::ops::RangeFrom<usize> = 3..;
const OTHER_VOICES: Range<usize> = 3..6;
const JOKE: usize = 6;
const PEOPLE: [About; 6] =
    [About::Speaker, About::Partner, About::Child, About::Relative, About::Pet, About::Other];
const RELATIONS: [&str; 17] = [
    "name",
    "comes_from",
    "lives_in",
    "works_at",
    "works_as",
    "studies_at",
    "studies",
    "married_to",
    "has_partner",
    "has_child",
    "has_sibling",
    "has_parent",
    "has_pet",
    "allergic_to",
    "diet",
    "likes",
    "dislikes",
];

/// How much likelier a paste or a role-play is after a clause of one.
const ODDS_OF_GOING_ON: f32 = 8.0;
/// A false line in a profile costs this many times as much as a missing one.
const COST_OF_A_FALSE_LINE: f32 = 4.0;
/// The reader seldom gets the point of a joke, so from this chance of one it counts for far more.
const MAYBE_A_JOKE: f32 = 0.12;
const COST_OF_A_JOKE: f32 = 25.0;
/// A reaction to a food or a drug is easily taken for mere health.
const LIKELY_AN_ALLERGY: f32 = 0.25;

/// In bytes.
const LONGEST_HEADING: usize = 30;
/// Of a very long text, so many windows are read at the start and at the end. What people say of
/// themselves seldom stands in the middle of a document that they paste.
const FIRST_WINDOWS: usize = 6;
const LAST_WINDOWS: usize = 2;

impl Reader for model::Reader {
    fn read(&self, turns: &[Turn], urgency: Urgency) -> Result<Vec<Vec<Clause>>> {
        let windows: Vec<_> = turns.iter().map(|turn| windows_of(turn.text)).collect();
        let texts: Vec<_> = turns.iter().map(|turn| with_heading_run_in(turn.text)).collect();
        let mut messages = Vec::new();
        for ((turn, text), windows) in turns.iter().zip(&texts).zip(&windows) {
            let earlier = turn.earlier.iter();
            messages.push(model::Message {
                parts: windows.iter().map(|window| &text[window.clone()]).collect(),
                answers: turn.answers,
                earlier: earlier.filter_map(|it| Some(&it[text::windows(it).next()?])).collect(),
            });
        }
        let read = Self::read(self, &messages, matches!(urgency, Urgency::Background))?;
        let clauses = |(mut read, windows): (Vec<model::Clause>, &Vec<Range<usize>>)| {
            carry_voices_on(&mut read);
            read.into_iter().map(|it| clause_of(windows[it.part].start, it)).collect()
        };
        Ok(read.into_iter().zip(&windows).map(clauses).collect())
    }

    fn link(&self, pairs: &[ClausePair]) -> Result<Vec<f32>> {
        let pairs = pairs.iter().map(|pair| model::Pair {
            earlier: labels_of(pair.earlier),
            later: labels_of(pair.later),
            in_one_message: pair.in_one_message,
            in_one_session: pair.in_one_session,
            between: pair.between,
        });
        Ok(Self::link(self, &Vec::from_iter(pairs))?)
    }
}

/// The reader tells "About me" from "Fix my grammar" better before a colon than before a line
/// break. Every byte keeps its place.
fn with_heading_run_in(text: &str) -> Cow<'_, str> {
    let Some((heading, rest)) = text.split_once('\n') else { return text.into() };
    let words = heading.trim_start_matches(['#', ' ']).trim_end();
    if words.len() > LONGEST_HEADING || !words.ends_with(char::is_alphanumeric) {
        return text.into();
    }
    let body = rest.trim_start_matches(['\r', '\n']);
    let gap = " ".repeat(rest.len() - body.len());
    format!("{}:{gap}{body}", heading.replace('#', " ")).into()
}

fn windows_of(text: &str) -> Vec<Range<usize>> {
    let mut windows: Vec<_> = text::windows(text).collect();
    if windows.len() > FIRST_WINDOWS + LAST_WINDOWS {
        windows.drain(FIRST_WINDOWS..windows.len() - LAST_WINDOWS);
    }
    windows
}

/// The reader judges each clause by itself, but a paste or a role-play tends to go on.
fn carry_voices_on(clauses: &mut [model::Clause]) {
    let mut is_in_another_voice = false;
    for stance in clauses.iter_mut().map(|clause| &mut clause.stance) {
        if is_in_another_voice {
            stance[OTHER_VOICES].iter_mut().for_each(|chance| *chance *= ODDS_OF_GOING_ON);
            let sum: f32 = stance.iter().sum();
            stance.iter_mut().for_each(|chance| *chance /= sum);
        }
        is_in_another_voice = stance[OTHER_VOICES].iter().sum::<f32>() > 0.5;
    }
}

/// `offset` is where its window starts.
fn clause_of(offset: usize, read: model::Clause) -> Clause {
    let shifted = |span: Range<usize>| offset + span.start..offset + span.end;
    // The other acts tell of long ago, or only touch the topic.
    let [states, changes, ends] = [0, 1, 2].map(|act| read.act[act]);
    let act = match states >= changes + ends {
        true => ClauseAct::States,
        false if changes >= ends => ClauseAct::Changes,
        false => ClauseAct::Ends,
    };
    let value = |value: model::Value| ClauseValue {
        relation: RELATIONS[value.relation],
        span: shifted(value.span),
        confidence: value.confidence,
        has_ended: value.has_ended,
    };
    let allergy = ProfileTopic::Allergy as usize;
    let topic =
        if read.topic[allergy] >= LIKELY_AN_ALLERGY { allergy } else { likeliest(&read.topic) };
    let disowned: f32 = read.stance[DISOWNED].iter().sum();
    let cost = match read.stance[JOKE] {
        // A missed allergy costs as much as a false one.
        _ if topic == allergy => 1.0,
        MAYBE_A_JOKE.. => COST_OF_A_JOKE,
        _ => COST_OF_A_FALSE_LINE,
    };
    let own = read.stance[OWN] / (1.0 + (cost - 1.0) * disowned);
    Clause {
        span: shifted(read.span),
        confidence: own * (states + changes + ends),
        topic_confidence: read.topic[topic],
        about_confidence: read.about[likeliest(&read.about)],
        is_disowned: disowned > 0.5,
        gist: Gist {
            topic: READ_TOPICS[topic],
            act,
            about: PEOPLE[likeliest(&read.about)],
            vector: read.vector,
        },
        values: read.values.into_iter().map(value).collect(),
    }
}

fn likeliest(chances: &[f32]) -> usize {
    (0..chances.len()).max_by(|&a, &b| chances[a].total_cmp(&chances[b])).unwrap_or(0)
}

fn labels_of(gist: &Gist) -> model::Labels<'_> {
    model::Labels {
        topic: gist.topic as usize,
        act: gist.act as usize,
        about: gist.about as usize,
        vector: &gist.vector,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The names of a list in the training code.
    fn trained(list: &str) -> Vec<String> {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../memwell-lab/reader/labels.py");
        let source = std::fs::read_to_string(path).unwrap();
        let (_, rest) = source.split_once(&format!("\n{list} = [")).unwrap();
        let (names, _) = rest.split_once(']').unwrap();
        names.split('"').skip(1).step_by(2).map(String::from).collect()
    }

    #[test]
    fn the_labels_are_in_the_order_of_training() {
        assert_eq!(trained("TOPICS"), READ_TOPICS.map(ProfileTopic::as_str));
        assert_eq!(READ_TOPICS.map(|topic| topic as usize), std::array::from_fn(|place| place));
        assert_eq!(trained("PEOPLE"), PEOPLE.map(About::as_str));
        assert_eq!(trained("ACTS")[..3], ["state", "change", "end"]);
        assert_eq!(trained("STANCES")[OWN], "own");
        assert_eq!(trained("STANCES")[JOKE], "joke");
        assert_eq!(trained("STANCES")[OTHER_VOICES], ["paste", "forward", "play"]);
        assert_eq!(trained("STANCES")[DISOWNED], ["paste", "forward", "play", "joke", "suppose"]);
        let relations =
            RELATIONS.map(|it| it.trim_start_matches("has_").replace("married_to", "spouse"));
        assert_eq!(trained("RELATIONS"), relations);
    }
}
