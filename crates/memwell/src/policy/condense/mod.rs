//! Compaction without an LLM: the clauses that hold decisions, open tasks, names and numbers.

mod clauses;
mod cues;
mod worth;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::HashSet;

use self::clauses::clauses_of;
pub(super) use self::clauses::in_lower_case;
use self::worth::Worth;
use super::Summary;
use crate::text::{count_tokens, is_unspaced};
use crate::{Memory, Role};

/// About what a piece costs beside its text, in speakers and ellipses.
const MARKUP_TOKENS: usize = 1;
/// Keeps a scrap from winning for its shortness alone.
const LENGTH_SLACK: f32 = 14.0;
const CALL_BYTES: usize = 80;

/// A part of a turn that may be kept.
struct Piece<'a> {
    /// Its turn's place.
    turn: usize,
    memory: &'a Memory,
    who: &'a str,
    text: String,
    opens_sentence: bool,
    ends_sentence: bool,
    tokens: usize,
    worth: Worth,
}

/// At most `tokens` of the turns' own words, in order. Of an `external` turn only the id is used.
pub(crate) fn condense<'a>(
    turns: impl IntoIterator<Item = &'a Memory>,
    tokens: usize,
) -> Option<Summary> {
    Condenser::new(turns).summary(0, tokens)
}

/// Turns that have been cut into pieces, which is most of the work of a summary.
pub(crate) struct Condenser<'a> {
    turns: usize,
    pieces: Vec<Piece<'a>>,
}

impl<'a> Condenser<'a> {
    pub(crate) fn new(turns: impl IntoIterator<Item = &'a Memory>) -> Self {
        let turns = Vec::from_iter(turns);
        Self { turns: turns.len(), pieces: pieces_of(&turns) }
    }

    /// As `condense`, without the last `spared` turns.
    pub(crate) fn summary(&self, spared: usize, tokens: usize) -> Option<Summary> {
        let end = self.pieces.partition_point(|piece| piece.turn + spared < self.turns);
        let pieces = &self.pieces[..end];
        let mut chosen = choose(pieces, tokens);
        // The pieces were counted apart, so the whole can be a little longer.
        loop {
            let mut kept = chosen.clone();
            kept.sort_unstable();
            let text = written(pieces, &kept);
            let mut over = count_tokens(&text).saturating_sub(tokens);
            if over == 0 {
                let mut sources = Vec::from_iter(kept.iter().map(|&place| pieces[place].memory.id));
                sources.dedup();
                return (!kept.is_empty()).then(|| Summary::new(text, sources));
            }
            while over > 0 {
                over = over.saturating_sub(pieces[chosen.pop()?].tokens);
            }
        }
    }
}

fn pieces_of<'a>(turns: &[&'a Memory]) -> Vec<Piece<'a>> {
    let mut pieces = Vec::new();
    for (turn, &memory) in turns.iter().enumerate().filter(|(_, m)| !m.is_quoted()) {
        let mut add = |who, text: &str, worth, opens_sentence, ends_sentence| {
            let text = single_spaced(text);
            let tokens = count_tokens(&text);
            let piece =
                Piece { turn, memory, who, text, opens_sentence, ends_sentence, tokens, worth };
            pieces.push(piece);
        };
        for (who, role, text) in voices(memory) {
            for sentence in clauses_of(text) {
                for (n, worth) in Worth::of_sentence(&sentence, role).into_iter().enumerate() {
                    add(who, sentence[n], worth, n == 0, n + 1 == sentence.len());
                }
            }
        }
        for call in &memory.tool_calls {
            let result = turns[turn..].iter().find(|m| m.tool_call_id.as_ref() == Some(&call.id));
            let arguments = &call.arguments[..call.arguments.floor_char_boundary(CALL_BYTES)];
            let result = result.map(|result| format!(" → {}", result.id)).unwrap_or_default();
            let text = format!("called {} {arguments}{result}", call.name);
            let who = memory.speaker.as_deref().unwrap_or("assistant");
            add(who, &text, Worth::of_call(), true, true);
        }
    }
    pieces
}

fn single_spaced(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Who says what. An earlier summary has a speaker for each line, if it was made here.
fn voices(memory: &Memory) -> Vec<(&str, Role, &str)> {
    if !memory.kind.is_summary() {
        let who = memory.speaker.as_deref().unwrap_or(memory.role.as_str());
        return vec![(who, memory.role, &memory.text)];
    }
    let voice = |line| match str::split_once(line, ": ").filter(|(who, _)| who.len() < 24) {
        Some((who, text)) => (who, Role::User, text),
        None => ("", Role::User, line),
    };
    memory.text.lines().map(voice).collect()
}

/// The most worth for each token first. A name or number counts only once, so a piece's worth can
/// only fall, and is worked out again when it comes to the top.
fn choose(pieces: &[Piece], mut room: usize) -> Vec<usize> {
    let mut told = HashSet::default();
    let mut chosen = Vec::new();
    // Positive floats order as their bits do.
    let density = |piece: &Piece, told: &_| {
        (piece.worth.beyond(told) / (piece.tokens as f32 + LENGTH_SLACK)).to_bits()
    };
    let ranked = |place: usize| (density(&pieces[place], &told), Reverse(place));
    let mut waiting: BinaryHeap<_> = (0..pieces.len()).map(ranked).collect();
    while let Some((was, Reverse(place))) = waiting.pop() {
        let piece = &pieces[place];
        let cost = piece.tokens + MARKUP_TOKENS;
        let now = density(piece, &told);
        if cost > room || now == 0 {
            continue;
        } else if now < was {
            waiting.push((now, Reverse(place)));
            continue;
        }
        room -= cost;
        piece.worth.notify(&mut told);
        chosen.push(place);
    }
    chosen
}

/// A line for each run of one speaker. `…` stands where a part of a sentence is left out.
fn written(pieces: &[Piece], kept: &[usize]) -> String {
    let line = |places: &[usize]| {
        let who = single_spaced(pieces[places[0]].who);
        let mut text = if who.is_empty() { who } else { who + ":" };
        for (n, &place) in places.iter().enumerate() {
            let piece = &pieces[place];
            let follows = n > 0 && places[n - 1] + 1 == place;
            let joins_closely = text.ends_with(['，', '。', '；', '：', '！', '？'])
                || text.ends_with('…') && piece.text.starts_with(is_unspaced);
            if !piece.opens_sentence && !follows && !text.ends_with('…') {
                text.push_str(if text.ends_with('。') { "…" } else { " …" });
            } else if !joins_closely {
                text.push(' ');
            }
            if piece.ends_sentence || places.get(n + 1) == Some(&(place + 1)) {
                text.push_str(&piece.text);
            } else {
                text.push_str(piece.text.trim_end_matches([',', ';', ':', '，', '；', '：']));
                text.push('…');
            }
        }
        text.trim_start().to_owned()
    };
    kept.chunk_by(|&a, &b| pieces[a].who == pieces[b].who).map(line).collect::<Vec<_>>().join("\n")
}
