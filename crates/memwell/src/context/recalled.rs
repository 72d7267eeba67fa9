//! The recall layer: which memories are worth their tokens.

use std::borrow::Cow;
use std::ops::Range;

use super::Assembly;
use super::lines::{LineRenderer, MemoryLine};
use super::repeats::{Shown, drop_repeats, plain};
use crate::store::{SpaceRow, Tx};
use crate::text::{self, Asks, Folded, count_tokens};
use crate::types::Slot;
use crate::{ContextForm, Fact, Hit, Layer, PageKind, RecallRequest, Result, Role, recall};

/// More than recall ever weighs.
const MOST_HITS: usize = 1000;
/// About what a line costs beside its text.
const LINE_TOKENS: f32 = 12.0;
/// No memory is cut to fewer tokens than this, however small the budget.
const WHOLE_TOKENS: usize = 160;
/// The same for an instance of a set that doesn't fit, which is cut to the sentences that match.
const WHOLE_INSTANCE_TOKENS: usize = 100;
/// A hit that scores this share of the best may well belong to a set.
pub(super) const LIKELY: f32 = 0.1;
/// How many of a line's relative times are explained.
const MOST_TIMES: usize = 2;
const INDEX_LINE_BYTES: usize = 90;

/// What a query has found.
#[derive(Default)]
pub(super) struct Recollection {
    /// The most worthwhile first.
    pub(super) lines: Vec<MemoryLine>,
    /// Something bears on the query, though other layers may show all of it.
    pub(super) is_relevant: bool,
    /// The query asks for every instance of something.
    pub(super) is_a_set: bool,
}

impl Assembly<'_> {
    pub(super) fn recalled(&self, query: &str, shown: &Shown) -> Result<Recollection> {
        let request = RecallRequest {
            k: MOST_HITS,
            filter: self.request.filter.clone(),
            now: self.request.now,
            effort: self.request.effort,
            ..RecallRequest::new(query)
        };
        let mut found = Recollection::default();
        let asked = plain(query);
        if is_acknowledgement(query) {
            return Ok(found);
        }
        for renderer in &self.renderers {
            let Some(space) = recall::request::space_of(self.engine, &renderer.space.name)? else {
                continue;
            };
            let turns = if renderer.is_further { &[] } else { shown.turns };
            let mut passed_over =
                self.engine.store.read(|tx| shown_elsewhere(tx, renderer.space))?;
            passed_over.extend(turns.iter().map(|(slot, _)| slot));
            let search =
                |passed_over: &[Slot]| recall::evidence(self.engine, &space, &request, passed_over);
            let (mut recalled, need) = search(&passed_over)?;
            // That the same was asked before doesn't mean that anything is known.
            let is_repeat = |hit: &&Hit| {
                hit.memory.role == Role::User
                    && hit.memory.kind.is_message()
                    && plain(&hit.memory.text) == asked
            };
            let repeats = recalled.hits.iter().filter(is_repeat);
            let repeats: Vec<_> = repeats.map(|hit| hit.slot).collect();
            if !repeats.is_empty() && Asks::of(&Folded::new(query)).question {
                (recalled, _) = search(&[passed_over, repeats].concat())?;
            }
            let mut hits = recalled.hits;
            if hits.first().is_none_or(|best| best.score < self.request.min_score) {
                continue;
            }
            let is_a_set = need.set > 0.5;
            found.is_relevant = true;
            found.is_a_set |= is_a_set;
            drop_repeats(&mut hits, shown, need.set + need.summary > 0.5);
            let are_cut = is_a_set && tokens_of_the_likely(&hits) > self.budget * 2 / 3;
            found.lines.extend(hits.iter().map(|hit| self.line(renderer, hit, are_cut)));
        }
        let worth = |line: &MemoryLine| {
            line.item.score.unwrap_or(0.0) / (line.item.tokens as f32 + LINE_TOKENS)
        };
        found.lines.sort_by(|a, b| worth(b).total_cmp(&worth(a)));
        Ok(found)
    }

    fn line(&self, renderer: &LineRenderer, hit: &Hit, is_cut: bool) -> MemoryLine {
        let text = &hit.memory.text;
        let is_longer = |most| text.len() > most && count_tokens(text) > most;
        let shown = match self.request.form {
            ContextForm::Index => one_line(hit).into(),
            _ if is_cut && is_longer(WHOLE_INSTANCE_TOKENS) => matching_sentences(hit).into(),
            _ if is_longer(WHOLE_TOKENS.max(self.budget / 3)) => {
                excerpt(text, hit.passage.start, hit.passage.end).into()
            }
            _ => Cow::from(text),
        };
        let mut line = renderer.memory(Layer::Recall, &hit.memory, &shown);
        let change = match &hit.fact {
            Some(fact) => period(fact),
            None => hit.superseded.then(|| "since superseded".into()),
        };
        let mut status: Vec<_> = change.into_iter().chain(line.status.take()).collect();
        // A document or a summary isn't of the day on which it was stored.
        if (hit.memory.kind.is_message() || hit.memory.kind.is_note()) && !line.external {
            let times = text::relative_times(&shown, hit.memory.at.date()).into_iter();
            let explained = |(span, dates): (Range<usize>, _)| {
                format!("{} = {dates}", renderer.name(&shown[span]))
            };
            status.extend(times.take(MOST_TIMES).map(explained));
        }
        line.status = (!status.is_empty()).then(|| status.join(", "));
        line.item.score = Some(hit.score);
        line.order.1 = hit.slot.into();
        line
    }
}

/// A turn that only agrees or thanks asks for nothing, though the same words stand in many others.
pub(super) fn is_acknowledgement(query: &str) -> bool {
    const WORDS: &str = "yes yeah yep no nope ok okay k sure fine good great cool nice perfect right \
        thanks thank thx you please continue proceed go on ahead do it that done hi hello hey bye \
        sounds looks lgtm again try retry next";
    const CHINESE: &str =
        "没问题 可以 谢谢 继续 收到 再试 你好 好 的 了 是 对 嗯 行 请 吧 啊 呀 不";
    let is_one = |word: &str| {
        let rest = CHINESE.split(' ').fold(word.to_owned(), |rest, known| rest.replace(known, ""));
        rest.is_empty() || WORDS.split_whitespace().any(|known| known == word)
    };
    plain(query).split(' ').all(is_one)
}

fn tokens_of_the_likely(hits: &[Hit]) -> usize {
    let best = hits.iter().map(|hit| hit.score).fold(0.0, f32::max);
    let likely = hits.iter().filter(|hit| hit.score >= LIKELY * best);
    likely.map(|hit| count_tokens(&hit.memory.text)).sum()
}

/// The memories behind the profile and the skills, which have layers of their own.
fn shown_elsewhere(tx: &mut Tx, space: &SpaceRow) -> Result<Vec<Slot>> {
    let profiles = tx.profiles(space.id)?;
    let skills = tx.pages(space.id, PageKind::Skill)?.into_iter().filter_map(|row| row.slot);
    Ok(profiles.iter().map(|row| row.slot).chain(skills).collect())
}

fn period(fact: &Fact) -> Option<String> {
    let [from, until] = [fact.valid_at, fact.invalid_at].map(|at| at.map(|at| at.date()));
    let from = from.map(|from| format!("from {from}"));
    let parts: Vec<_> =
        from.into_iter().chain(until.map(|until| format!("until {until}"))).collect();
    (!parts.is_empty()).then(|| parts.join(" "))
}

/// The best passage, from the first sentence with a match to the one after the last, which often
/// has the particulars.
fn matching_sentences(hit: &Hit) -> String {
    let Range { start, end } = hit.passage;
    let ends: Vec<_> =
        text::sentence_ends(&hit.memory.text[start..end]).map(|at| start + at).collect();
    let first = hit.matches.first().and_then(|first| ends.iter().rfind(|&&at| at <= first.start));
    let last = hit.matches.last().and_then(|last| ends.iter().filter(|&&at| at >= last.end).nth(1));
    excerpt(&hit.memory.text, *first.unwrap_or(&start), *last.unwrap_or(&end))
}

/// The start of the best passage, or the part of it around its first match.
fn one_line(hit: &Hit) -> String {
    let text = &hit.memory.text;
    let passage = &hit.passage;
    let far = hit.matches.first().filter(|m| m.end > passage.start + INDEX_LINE_BYTES);
    let start = far.map_or(passage.start, |first| first.start);
    let mut end = text.floor_char_boundary(start + INDEX_LINE_BYTES);
    if end < text.len() {
        let between_words = text[start..end].rfind(' ').filter(|&at| at > INDEX_LINE_BYTES / 2);
        end = between_words.map_or(end, |at| start + at);
    }
    excerpt(text, start, end).split_whitespace().collect::<Vec<_>>().join(" ")
}

fn excerpt(text: &str, start: usize, end: usize) -> String {
    let dots = |is_cut| if is_cut { "…" } else { "" };
    format!("{}{}{}", dots(start > 0), text[start..end].trim(), dots(end < text.len()))
}
