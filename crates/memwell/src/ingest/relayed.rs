//! What comes out of another system, which can't send it again in a better form.
//!
//! A turn without an id is known by its session, role and words, and by how often those have come up.

use crate::store::{Digest, SpaceRow};
use crate::text::without_contexts;
use crate::{Limits, NewMemory};

const CUT: &str = "\n[cut: over the limit of a memory's size]";

pub(super) fn sanitise(new: &mut NewMemory, limits: &Limits) {
    if !new.relayed {
        return;
    }
    let sanitise_text = |text: &mut String, limit: usize| {
        *text = without_contexts(text).trim().replace('\0', "\u{FFFD}");
        if text.len() > limit {
            text.truncate(text.floor_char_boundary(limit.saturating_sub(CUT.len())));
            text.push_str(CUT);
        }
    };
    sanitise_text(&mut new.text, limits.text_bytes);
    let share = limits.text_bytes / new.tool_calls.len().max(1);
    new.tool_calls.iter_mut().for_each(|call| sanitise_text(&mut call.arguments, share));
}

/// Stored keys and tombstones depend on this.
pub(crate) fn words_of(space: &SpaceRow, new: &NewMemory) -> Digest {
    let session = new.session.as_deref().unwrap_or_default();
    let calls = new.tool_calls.iter().map(|call| &call.id).chain(&new.tool_call_id);
    let parts = [session, new.role.as_str(), &new.text].into_iter();
    let parts: Vec<_> = parts.chain(calls.map(String::as_str)).map(str::as_bytes).collect();
    space.digest(&parts)
}

pub(crate) fn key_of(space: &SpaceRow, words: &Digest, occurrence: u32) -> Digest {
    space.digest(&[b"captured", words, &occurrence.to_le_bytes()])
}

/// What a forgotten note leaves behind, since it may come back in a file, under any path and
/// spaced or escaped in another way. Tombstones depend on this.
pub(crate) fn key_of_note(space: &SpaceRow, text: &str) -> Digest {
    let words = text.replace('\\', "").split_whitespace().collect::<Vec<_>>().join(" ");
    space.digest(&[b"note", words.as_bytes()])
}
