//! Keeps what goes into a prompt within bounds.

use std::borrow::Cow;

const CUT: &str = " […] ";
const NAME_BYTES: usize = 100;
const SENTENCE_BYTES: usize = 300;

/// At most `bytes` of a text: its start, and a shorter part of its end.
pub(super) fn cut(text: &str, bytes: usize) -> Cow<'_, str> {
    if text.len() <= bytes {
        return text.into();
    }
    let kept = bytes.saturating_sub(CUT.len());
    let head = &text[..text.floor_char_boundary(kept - kept / 4)];
    format!("{head}{CUT}{}", &text[text.ceil_char_boundary(text.len() - kept / 4)..]).into()
}

pub(super) fn name(name: &str) -> Cow<'_, str> {
    cut(name, NAME_BYTES)
}

pub(super) fn sentence(sentence: &str) -> Cow<'_, str> {
    cut(sentence, SENTENCE_BYTES)
}

/// The length to cut texts to, so that they fit `bytes` together and short ones stay whole.
pub(super) fn fair_share(lengths: impl Iterator<Item = usize>, mut bytes: usize) -> usize {
    let mut lengths: Vec<_> = lengths.collect();
    lengths.sort_unstable();
    for (done, &length) in lengths.iter().enumerate() {
        let share = bytes / (lengths.len() - done);
        if length > share {
            return share;
        }
        bytes -= length;
    }
    usize::MAX
}

/// The first entries, as long as their JSON fits `bytes`.
pub(super) fn first<T: serde::Serialize>(entries: impl Iterator<Item = T>, bytes: usize) -> Vec<T> {
    let mut used = 0;
    let fits = |entry: &T| {
        used += size(entry);
        used <= bytes
    };
    entries.take_while(fits).collect()
}

/// An entry that can't be written fails later, with the whole prompt.
pub(super) fn size(entry: &impl serde::Serialize) -> usize {
    serde_json::to_vec(entry).map_or(0, |json| json.len())
}
