//! The reader: it cuts a person's message into clauses, and says what each tells of their life.
//!
//! `window` runs the encoder on each text by itself. Here, each clause is then judged together with
//! the turns before it. `link` tells which clauses speak of the same circumstance.
//! `memwell-lab/reader/model.py` is the same model, for training.

mod link;
mod window;

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

pub use self::link::{Labels, Pair};
pub use self::window::Value;
use self::window::{Text, Window};
use crate::bert::Bert;
use crate::checkpoint::Checkpoint;
use crate::linear::{Finish, Linear};
use crate::reader_weights::{self, ReaderWeights};
use crate::{Encoder, Error, Precision};

// How many labels there are of each sort. `memwell-lab/reader/labels.py` names them, in order.
const STANCES: usize = 8;
const TOPICS: usize = 15;
const ACTS: usize = 5;
const PEOPLE: usize = 6;
const RELATIONS: usize = 17;
const LABELS: usize = STANCES + TOPICS + ACTS + PEOPLE;

/// A loaded reader. Any number of threads may use it at once.
pub struct Reader {
    /// Lends its tokenizer and its threads.
    encoder: Arc<Encoder>,
    bert: Bert,
    heads: Heads,
}

struct Heads {
    token: Linear,
    turn: Linear,
    hidden: Linear,
    clause: Linear,
    meaning: Linear,
    pair: Linear,
    link: Linear,
}

/// What somebody has written, and what came before it in the conversation.
pub struct Message<'a> {
    /// In pieces of at most about 300 tokens.
    pub parts: Vec<&'a str>,
    /// The turn that it answers.
    pub answers: Option<&'a str>,
    /// The first part of each of the same person's turns before it, the latest first.
    pub earlier: Vec<&'a str>,
}

/// A sentence or a part of one, with the probability of each label.
#[derive(Debug, Clone, PartialEq)]
pub struct Clause {
    /// Which of the message's parts it is in.
    pub part: usize,
    /// Its bytes there.
    pub span: Range<usize>,
    /// Whether it is the writer's own life and meant seriously, or what else it is.
    pub stance: Vec<f32>,
    /// What part of their life it speaks of.
    pub topic: Vec<f32>,
    /// Whether it states, changes or ends something.
    pub act: Vec<f32>,
    /// Whom it is about.
    pub about: Vec<f32>,
    /// The words that name a home, an employer and so on.
    pub values: Vec<Value>,
    /// What [`Reader::link`] compares.
    pub vector: Vec<u8>,
}

impl Reader {
    /// How many of a person's earlier turns are looked at.
    pub const EARLIER_TURNS: usize = 4;

    /// Whether there is a reader for the model with this fingerprint.
    pub fn exists_for(fingerprint: &str) -> bool {
        reader_weights::bytes_for(fingerprint).is_some()
    }

    /// `encoder` has been loaded from `folder`, which holds a model that has a reader.
    pub fn load(encoder: Arc<Encoder>, folder: &Path) -> Result<Self, Error> {
        let bytes = reader_weights::bytes_for(&crate::fingerprint(folder)?);
        let weights =
            ReaderWeights::new(bytes.ok_or_else(|| Error::model(folder, "it has no reader"))?)?;
        let checkpoint = Checkpoint::open(folder)?;
        let bert = Bert::load(checkpoint, Some(&weights), Precision::Int8, &encoder.lanes)?;
        let heads = Heads {
            token: weights.head("token")?,
            turn: weights.head("turn")?,
            hidden: weights.head("hidden")?,
            clause: weights.head("clause")?,
            meaning: weights.head("meaning")?,
            pair: weights.head("pair")?,
            link: weights.head("link")?,
        };
        Ok(Self { encoder, bert, heads })
    }

    /// Each message's clauses. On Linux, work `in_background` gives way to other threads.
    pub fn read(
        &self,
        messages: &[Message],
        in_background: bool,
    ) -> Result<Vec<Vec<Clause>>, Error> {
        let lanes = if in_background { &self.encoder.background } else { &self.encoder.lanes };
        let mut texts: Vec<_> = messages.iter().flat_map(Message::texts).collect();
        // Most turns are also the context of the next few.
        texts.sort_unstable();
        texts.dedup();
        let windows = self.windows(&texts, lanes)?;
        let windows: HashMap<_, _> = texts.into_iter().zip(windows).collect();
        lanes.map(messages, |message| self.judge(message, &windows))
    }

    fn judge(
        &self,
        message: &Message,
        windows: &HashMap<Text, Window>,
    ) -> Result<Vec<Clause>, Error> {
        let strongest = |texts: &mut dyn Iterator<Item = Text>| {
            let mut most = vec![0.0; self.heads.turn.outputs()];
            for text in texts {
                most.iter_mut().zip(&windows[&text].turn).for_each(|(a, b)| *a = b.max(*a));
            }
            most
        };
        let conversation = [
            strongest(&mut message.answers.into_iter().map(Text::Answered)),
            strongest(&mut message.earlier_texts().take(1)),
            strongest(&mut message.earlier_texts().skip(1)),
        ]
        .concat();

        let mut drafts = Vec::new();
        let mut inputs = Vec::new();
        for (part, &text) in message.parts.iter().enumerate() {
            let window = &windows[&Text::Own(text)];
            let so_far = strongest(&mut message.parts[..part].iter().copied().map(Text::Own));
            for draft in &window.clauses {
                drafts.push((part, draft));
                for piece in [&draft.mean, &window.mean, &so_far, &conversation] {
                    inputs.extend_from_slice(piece);
                }
            }
        }
        let hidden = self.heads.hidden.of(&inputs, Finish::Gelu)?;
        let logits = self.heads.clause.of(&hidden, Finish::Store)?;

        let mut clauses = Vec::new();
        for ((part, draft), row) in drafts.into_iter().zip(logits.chunks_exact(LABELS)) {
            let (stance, rest) = row.split_at(STANCES);
            let (topic, rest) = rest.split_at(TOPICS);
            let (act, about) = rest.split_at(ACTS);
            clauses.push(Clause {
                part,
                span: draft.span.clone(),
                stance: softmax(stance),
                topic: softmax(topic),
                act: softmax(act),
                about: softmax(about),
                values: draft.values.clone(),
                vector: draft.vector.clone(),
            });
        }
        Ok(clauses)
    }
}

impl<'a> Message<'a> {
    fn earlier_texts(&self) -> impl Iterator<Item = Text<'a>> {
        self.earlier.iter().take(Reader::EARLIER_TURNS).copied().map(Text::Own)
    }

    fn texts(&self) -> impl Iterator<Item = Text<'a>> {
        let own = self.parts.iter().copied().map(Text::Own);
        own.chain(self.earlier_texts()).chain(self.answers.map(Text::Answered))
    }
}

fn softmax(logits: &[f32]) -> Vec<f32> {
    let highest = logits.iter().copied().fold(f32::MIN, f32::max);
    let weights = logits.iter().map(|logit| (logit - highest).exp());
    let sum: f32 = weights.clone().sum();
    weights.map(|weight| weight / sum).collect()
}
