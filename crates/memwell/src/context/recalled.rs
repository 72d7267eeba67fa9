//! The recall layer: which memories are worth their tokens.

use std::borrow::Cow;

use foldhash::HashSet;

use super::Assembly;
use super::lines::{LineRenderer, MemoryLine};
use crate::store::{SpaceRow, Tx};
use crate::text::{Asks, Folded, count_tokens};
use crate::types::Slot;
use crate::{
    ContextForm, Fact, FactStatus, Hit, Layer, MemoryId, PageKind, RecallRequest, Result, Role,
    recall,
};

/// A hit that scores less than this share of the best is not worth its tokens.
const LEAST_SHARE: f32 = 0.05;
/// One that scores this share is, however many there are.
const CLOSE_SHARE: f32 = 0.5;
/// About what a line costs beside its text.
const LINE_TOKENS: f32 = 8.0;
/// How much a line's length counts against its score, as an exponent.
const THRIFT: f32 = 0.15;
/// No memory is cut to fewer tokens than this, however small the budget.
const WHOLE_TOKENS: usize = 160;
const INDEX_LINE_BYTES: usize = 90;

impl Assembly<'_> {
    /// The lines for a query, the most worthwhile first. `shown` are the turns that the model sees anyway.
    pub(super) fn recalled(
        &self,
        query: &str,
        shown: &[(Slot, MemoryId)],
    ) -> Result<Vec<MemoryLine>> {
        let request = RecallRequest {
            k: (self.budget / 20).clamp(10, 400),
            filter: self.request.filter.clone(),
            now: self.request.now,
            effort: self.request.effort,
            ..RecallRequest::new(query)
        };
        let mut lines = Vec::new();
        let asked = plain(query);
        if is_acknowledgement(query) {
            return Ok(lines);
        }
        for renderer in &self.renderers {
            let Some(space) = recall::request::space_of(self.engine, &renderer.space.name)? else {
                continue;
            };
            let shown = if renderer.is_further { &[] } else { shown };
            let mut passed_over =
                self.engine.store.read(|tx| shown_elsewhere(tx, renderer.space))?;
            passed_over.extend(shown.iter().map(|(slot, _)| slot));
            let search = |passed_over: &[Slot]| {
                recall::search(self.engine, &space, &request, recall::Among::AllBut(passed_over))
            };
            let mut hits = search(&passed_over)?.hits;
            // That the same was asked before doesn't mean that anything is known.
            let is_repeat = |hit: &&Hit| {
                hit.memory.role == Role::User
                    && hit.memory.kind.is_message()
                    && plain(&hit.memory.text) == asked
            };
            let repeats: Vec<_> = hits.iter().filter(is_repeat).map(|hit| hit.slot).collect();
            if !repeats.is_empty() && Asks::of(&Folded::new(query)).question {
                hits = search(&[passed_over, repeats].concat())?.hits;
            }
            keep_worthwhile(&mut hits, self.request.min_score, space.next_slot);
            without_echoes(&mut hits, shown);
            lines.extend(hits.iter().map(|hit| self.line(renderer, hit)));
        }
        let worth = |line: &MemoryLine| {
            line.item.score.unwrap_or(0.0) / (line.item.tokens as f32 + LINE_TOKENS).powf(THRIFT)
        };
        lines.sort_by(|a, b| worth(b).total_cmp(&worth(a)));
        Ok(lines)
    }

    fn line(&self, renderer: &LineRenderer, hit: &Hit) -> MemoryLine {
        let text = &hit.memory.text;
        let most = WHOLE_TOKENS.max(self.budget / 4);
        let shown = match self.request.form {
            ContextForm::Index => one_line(hit).into(),
            _ if text.len() <= most || count_tokens(text) <= most => Cow::from(text),
            _ => excerpt(text, hit.passage.start, hit.passage.end).into(),
        };
        let mut line = renderer.memory(Layer::Recall, &hit.memory, &shown);
        let change = match &hit.fact {
            Some(fact) => period(fact),
            None => hit.superseded.then(|| "since superseded".into()),
        };
        let status: Vec<_> = change.into_iter().chain(line.status.take()).collect();
        line.status = (!status.is_empty()).then(|| status.join(", "));
        line.item.score = Some(hit.score);
        line.order.1 = hit.slot.into();
        line
    }
}

/// The text folded, with single spaces for whatever is no letter or digit.
fn plain(text: &str) -> String {
    let folded = Folded::new(text);
    let words = folded.as_str().split(|c: char| !c.is_alphanumeric());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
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

/// Among few memories the scores lie close together, so only a share of them gets in on a low one.
fn keep_worthwhile(hits: &mut Vec<Hit>, min_score: f32, memories: Slot) {
    let best = hits.first().map_or(0.0, |hit| hit.score);
    let mut rank = 0;
    let ample = (memories / 8).max(3);
    hits.retain(|hit| {
        rank += 1;
        best >= min_score
            && hit.score >= best * if rank <= ample { LEAST_SHARE } else { CLOSE_SHARE }
    });
}

/// The memories behind the profile and the skills, which have layers of their own.
fn shown_elsewhere(tx: &mut Tx, space: &SpaceRow) -> Result<Vec<Slot>> {
    let profiles = tx.profiles(space.id)?;
    let skills = tx.pages(space.id, PageKind::Skill)?.into_iter().filter_map(|row| row.slot);
    Ok(profiles.iter().map(|row| row.slot).chain(skills).collect())
}

/// Drops a current fact that ranks below the words it was drawn from, and any hit without a text.
fn without_echoes(hits: &mut Vec<Hit>, shown: &[(Slot, MemoryId)]) {
    let mut seen: HashSet<_> = shown.iter().map(|(_, id)| *id).collect();
    hits.retain(|hit| {
        let current = hit.fact.as_ref().filter(|fact| fact.status == FactStatus::Current);
        // One that was stated directly is its own source.
        let is_echo = current.is_some_and(|fact| fact.sources.iter().any(|id| seen.contains(id)));
        seen.insert(hit.memory.id);
        !is_echo && !hit.memory.text.trim().is_empty()
    });
}

fn period(fact: &Fact) -> Option<String> {
    let [from, until] = [fact.valid_at, fact.invalid_at].map(|at| at.map(|at| at.date()));
    let from = from.map(|from| format!("from {from}"));
    let parts: Vec<_> =
        from.into_iter().chain(until.map(|until| format!("until {until}"))).collect();
    (!parts.is_empty()).then(|| parts.join(" "))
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
