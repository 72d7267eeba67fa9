//! What the encoder makes of one text by itself: where its clauses lie, and which values they name.

use std::ops::Range;

use super::{RELATIONS, Reader, link, softmax};
use crate::bert::Input;
use crate::lanes::Lanes;
use crate::linear::Finish;
use crate::{Error, Sequence, into_passes};

const WINDOW_TOKENS: usize = 320;
/// What a turn asks stands at its end.
const ANSWERED_TOKENS: usize = 24;
/// Enough for those tokens, so that a long turn isn't tokenized whole.
const ANSWERED_BYTES: usize = 400;
/// For each token: that it starts a clause, its relation or none, that its value has ended, and how
/// well it tells one circumstance from another.
const TOKEN_LOGITS: usize = 1 + (1 + RELATIONS) + 1 + 1;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Text<'a> {
    Own(&'a str),
    Answered(&'a str),
}

pub(super) struct Window {
    pub(super) mean: Vec<f32>,
    /// What later turns know of it.
    pub(super) turn: Vec<f32>,
    pub(super) clauses: Vec<DraftClause>,
}

pub(super) struct DraftClause {
    pub(super) span: Range<usize>,
    pub(super) mean: Vec<f32>,
    pub(super) values: Vec<Value>,
    pub(super) vector: Vec<u8>,
}

/// Words that name the value of a relation.
#[derive(Debug, Clone, PartialEq)]
pub struct Value {
    /// Their bytes in the message's part.
    pub span: Range<usize>,
    /// The relation's number.
    pub relation: usize,
    /// The probability of that relation, at the likeliest of the tokens.
    pub confidence: f32,
    /// The value no longer holds, or is denied.
    pub has_ended: bool,
}

struct Token<'a> {
    id: u32,
    span: Range<usize>,
    state: &'a [f32],
    logits: &'a [f32],
}

impl Reader {
    pub(super) fn windows(&self, texts: &[Text], lanes: &Lanes) -> Result<Vec<Window>, Error> {
        let sequences =
            texts.iter().map(|&text| self.tokenize(text)).collect::<Result<Vec<_>, _>>()?;
        let mut rest = texts;
        let passes: Vec<_> = into_passes(&sequences)
            .into_iter()
            .map(|pass| (pass, rest.split_off(..pass.len()).unwrap_or_default()))
            .collect();
        let windows = lanes.map(&passes, |(sequences, texts)| self.run_pass(sequences, texts))?;
        Ok(windows.into_iter().flatten().collect())
    }

    /// Unlike the encoder's, its unknown tokens have spans, since they belong to clauses too.
    fn tokenize(&self, text: Text) -> Result<Sequence, Error> {
        let words = match text {
            Text::Own(words) => words,
            Text::Answered(words) => {
                &words[words.floor_char_boundary(words.len().saturating_sub(ANSWERED_BYTES))..]
            }
        };
        // The tokenizers drop line breaks, which often tell a paste from what is said about it.
        let words = words.replace("\r\n", " |").replace('\n', "|");
        let encoded = self.encoder.tokenizer.encode(words, true).map_err(Error::inference)?;
        let mut ids = encoded.get_ids().to_vec();
        let mut spans: Vec<_> =
            encoded.get_offsets().iter().map(|&(start, end)| Some(start..end)).collect();
        let closing = ids.len() - 1;
        let cut = match text {
            Text::Own(_) => closing.min(WINDOW_TOKENS - 1)..closing,
            Text::Answered(_) => 1..closing.saturating_sub(ANSWERED_TOKENS).max(1),
        };
        ids.drain(cut.clone());
        spans.drain(cut);
        spans[0] = None;
        spans[ids.len() - 1] = None;
        Ok(Sequence { ids, spans })
    }

    fn run_pass(&self, sequences: &[Sequence], texts: &[Text]) -> Result<Vec<Window>, Error> {
        let width = self.bert.width();
        let inputs: Vec<_> =
            sequences.iter().map(|it| Input { ids: &it.ids, second: it.ids.len() }).collect();
        let states = self.bert.forward(&inputs)?;
        let logits = self.heads.token.of(&states, Finish::Store)?;
        let mut rows = states.chunks_exact(width).zip(logits.chunks_exact(TOKEN_LOGITS));

        let mut windows = Vec::new();
        for (sequence, text) in sequences.iter().zip(texts) {
            let own: Vec<_> = rows.by_ref().take(sequence.ids.len()).collect();
            let mean = mean_of(own.iter().map(|(state, _)| *state), width);
            let mut turn = self.heads.turn.of(&mean, Finish::Store)?;
            turn.iter_mut().for_each(|value| *value = value.max(0.0));

            let mut clauses = Vec::new();
            if let Text::Own(text) = text {
                let tokens: Vec<_> = (sequence.ids.iter().zip(&sequence.spans).zip(own))
                    .filter_map(|((&id, span), (state, logits))| {
                        Some(Token { id, span: span.clone()?, state, logits })
                    })
                    .collect();
                for tokens in tokens.chunk_by(|last, next| !starts_clause(text, last, next)) {
                    clauses.push(self.draft(text, tokens)?);
                }
            }
            windows.push(Window { mean, turn, clauses });
        }
        Ok(windows)
    }

    fn draft(&self, text: &str, tokens: &[Token]) -> Result<DraftClause, Error> {
        let mean = mean_of(tokens.iter().map(|token| token.state), self.bert.width());
        let mut wording = vec![0.0; mean.len()];
        for token in tokens {
            let salience = 1.0 / (1.0 + (-token.logits[TOKEN_LOGITS - 1]).exp());
            let word = self.bert.word(token.id)?;
            wording.iter_mut().zip(word).for_each(|(sum, value)| *sum += salience * value);
        }
        let meaning = self.heads.meaning.of(&mean, Finish::Store)?;
        Ok(DraftClause {
            span: span_of(text, tokens),
            mean,
            values: values_in(text, tokens),
            vector: link::pack(&meaning, &wording),
        })
    }
}

/// The writers of the training data often left two sentences together, so a cut after a mark needs
/// less than even odds.
fn starts_clause(text: &str, last: &Token, next: &Token) -> bool {
    let (before, after) = text.split_at(next.span.start);
    if is_in_a_word(text, last, next)
        || after.starts_with(['\r', '\n', '！', '？', '。', '」', '”', '）'])
    {
        return false;
    }
    let least_logit = match before.trim_end_matches(' ').chars().next_back() {
        Some('\n' | '。' | '！' | '？') => return true,
        Some('.' | '!' | '?') if before.ends_with(' ') => -2.0,
        Some(',' | ';' | ':' | '，' | '；' | '：') => -0.5,
        _ => 0.0,
    };
    next.logits[0] > least_logit
}

/// Chinese has no spaces to go by, so there any two characters may be parted.
fn is_in_a_word(text: &str, last: &Token, next: &Token) -> bool {
    let is_letter = |character: char| character.is_alphanumeric() && character.len_utf8() < 3;
    last.span.end > next.span.start
        || text[..next.span.start].ends_with(is_letter)
            && text[next.span.start..].starts_with(is_letter)
}

/// Each word takes the relation that its tokens have on average, and neighbours with the same
/// relation are one value.
fn values_in(text: &str, tokens: &[Token]) -> Vec<Value> {
    let mut values = Vec::<Value>::new();
    let mut follows_a_value = false;
    for word in tokens.chunk_by(|last, next| is_in_a_word(text, last, next)) {
        let logits = mean_of(word.iter().map(|token| token.logits), TOKEN_LOGITS);
        let chances = softmax(&logits[1..=1 + RELATIONS]);
        let best = (0..chances.len()).max_by(|&a, &b| chances[a].total_cmp(&chances[b]));
        let relation = best.and_then(|tag| tag.checked_sub(1));
        if let Some(relation) = relation {
            let span = span_of(text, word);
            let confidence = chances[1 + relation];
            let has_ended = logits[TOKEN_LOGITS - 2] > 0.0;
            match values.last_mut().filter(|last| follows_a_value && last.relation == relation) {
                Some(last) => {
                    last.span.end = span.end;
                    last.confidence = last.confidence.max(confidence);
                }
                None => values.push(Value { span, relation, confidence, has_ended }),
            }
        }
        follows_a_value = relation.is_some();
    }
    values
}

/// Without the spaces and line breaks at its ends.
fn span_of(text: &str, tokens: &[Token]) -> Range<usize> {
    let start = tokens[0].span.start;
    let end = tokens[tokens.len() - 1].span.end.max(start);
    let start = end - text[start..end].trim_start().len();
    start..start + text[start..end].trim_end().len()
}

fn mean_of<'a>(rows: impl ExactSizeIterator<Item = &'a [f32]>, width: usize) -> Vec<f32> {
    let share = 1.0 / rows.len() as f32;
    let mut mean = vec![0.0; width];
    for row in rows {
        mean.iter_mut().zip(row).for_each(|(mean, value)| *mean += share * value);
    }
    mean
}
