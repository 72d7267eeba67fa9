//! Translates between the engine's clauses and the numbered labels of the reader in this process.

use std::ops::Range;

use memwell_encoder::reader as model;

use crate::engine::embed::{ClausePair, Reader, Turn, Urgency};
use crate::types::clause::{About, Clause, ClauseAct, ClauseValue, Gist, READ_TOPICS};
use crate::{Result, text};

// In the order of `memwell-lab/reader/labels.py`.
const OWN: usize = 0;
const DISOWNED: std::ops::RangeFrom<usize> = 3..;
const PASTE: usize = 3;
const FORWARD: usize = 4;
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

/// Earlier turns have announced a paste if they raise its odds by this factor.
const ANNOUNCED: f32 = 3.0;

/// Of a very long text, so many windows are read at the start and at the end. What people say of
/// themselves seldom stands in the middle of a document that they paste.
const FIRST_WINDOWS: usize = 6;
const LAST_WINDOWS: usize = 2;

impl Reader for model::Reader {
    fn read(&self, turns: &[Turn], urgency: Urgency) -> Result<Vec<Vec<Clause>>> {
        let windows: Vec<_> = turns.iter().map(|turn| windows_of(turn.text)).collect();
        let mut messages = Vec::new();
        for (turn, windows) in turns.iter().zip(&windows) {
            let earlier = turn.earlier.iter();
            messages.push(model::Message {
                parts: windows.iter().map(|window| &turn.text[window.clone()]).collect(),
                answers: turn.answers,
                earlier: earlier.filter_map(|it| Some(&it[text::windows(it).next()?])).collect(),
            });
        }
        let read = Self::read(self, &messages, matches!(urgency, Urgency::Background))?;
        let clauses = |(read, windows): (Vec<model::Clause>, &Vec<Range<usize>>)| {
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

fn windows_of(text: &str) -> Vec<Range<usize>> {
    let mut windows: Vec<_> = text::windows(text).collect();
    if windows.len() > FIRST_WINDOWS + LAST_WINDOWS {
        windows.drain(FIRST_WINDOWS..windows.len() - LAST_WINDOWS);
    }
    windows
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
    let anothers = |stance: &[f32]| stance[PASTE] + stance[FORWARD];
    let odds = |stance: &[f32]| anothers(stance) / stance[OWN].max(f32::MIN_POSITIVE);
    let is_announced = odds(&read.stance) > ANNOUNCED * odds(&read.stance_alone);
    let of_somebody = read.stance[OWN] + anothers(&read.stance);
    Clause {
        if_own: (!is_announced && of_somebody > 0.5)
            .then_some(of_somebody * (states + changes + ends)),
        span: shifted(read.span),
        confidence: read.stance[OWN] * (states + changes + ends),
        topic_confidence: read.topic[likeliest(&read.topic)],
        is_disowned: read.stance[DISOWNED].iter().sum::<f32>() > 0.5,
        gist: Gist {
            topic: READ_TOPICS[likeliest(&read.topic)],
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
