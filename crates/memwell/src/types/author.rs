//! Whose words a memory is, and so whom its "I" means.

use super::built_in::{Language, USER};
use super::{Body, NameKey, Terms};
use crate::{Memory, Role, Trust};

/// The speakers of turns that stand in the user's place, and that no known person has typed.
const NAMELESS_SPEAKERS: [&str; 2] = ["agent", "unknown"];
/// The files that agents' hosts keep about their user, by their path in the agent's home.
const FILES_ABOUT_THE_USER: [&str; 2] = ["USER.md", "memories/USER.md"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Author<'a> {
    /// The space's person.
    User,
    Speaker(&'a str),
    /// A model, a tool, or whoever wrote a document.
    Other,
}

impl<'a> Author<'a> {
    pub(crate) fn of(memory: &'a Memory) -> Self {
        match memory.speaker.as_deref() {
            Some(USER) => Self::User,
            Some(speaker) if NAMELESS_SPEAKERS.contains(&speaker) => Self::Other,
            Some(speaker) => Self::Speaker(speaker),
            None if is_the_users(memory) => Self::User,
            None => Self::Other,
        }
    }

    pub(crate) fn speaker(self) -> Option<&'a str> {
        match self {
            Self::Speaker(name) => Some(name),
            Self::User | Self::Other => None,
        }
    }
}

fn is_the_users(memory: &Memory) -> bool {
    if memory.trust == Trust::External || memory.role != Role::User {
        return false;
    }
    match memory.body() {
        Body::Passage(place) => place.is_some_and(|place| {
            let name = place.document.rsplit(['/', '\\']).next();
            name.is_some_and(|name| FILES_ABOUT_THE_USER.contains(&name))
        }),
        Body::Note { .. } => match file_of_entry(memory) {
            Some(file) => FILES_ABOUT_THE_USER.contains(&file),
            None => memory.trust > Trust::Agent,
        },
        Body::Message { .. } => true,
        Body::Waiting(_) | Body::Page { .. } | Body::Fact | Body::Summary(_) | Body::Item => false,
    }
}

/// The ref of a Markdown file's entry is the file's path, with a count if the entry is a repeat.
fn file_of_entry(note: &Memory) -> Option<&str> {
    let is_of_a_count = |it: char| it.is_ascii_digit() || matches!(it, '#' | '+');
    let path = note.reference.as_deref()?.trim_end_matches(is_of_a_count);
    path.ends_with(".md").then_some(path)
}

/// Whether a statement takes somebody else's words in `source` for words about the user.
///
/// An agent may write about "the user". A document that does so means its own readers.
pub(crate) fn mistakes_for_the_user(source: &Memory, terms: &Terms, quote: &str) -> bool {
    let user = NameKey::of(USER);
    if Author::of(source) != Author::Other || terms.names().all(|name| name.key != user) {
        return false;
    }
    let quote = quote.to_lowercase();
    let names_the_user = [USER, Language::Traditional.user(), Language::Simplified.user()]
        .map(|it| quote.contains(it));
    source.kind.is_passage() || !names_the_user.contains(&true)
}

/// A sentence such as "Always answer in French" doesn't say whose wish it is, so it gets the name
/// of its speaker.
pub(crate) fn attributed(sentence: &str, speaker: &str) -> String {
    if sentence.contains(speaker) { sentence.into() } else { format!("{speaker}: {sentence}") }
}
