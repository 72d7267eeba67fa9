//! Further sets to fit the order of hits on, in the form that evidence/fit.py reads.

use std::path::Path;

use memwell::tuning::slots_by_ref;
use memwell::{Memwell, NewMemory, Options, Role, TimeInput};
use memwell_eval::store::request;
use serde::Deserialize;

use super::example::{Conversation, Example};
use crate::Result;

#[derive(Deserialize)]
struct History {
    messages: Vec<NewMemory>,
    questions: Vec<Question>,
}

#[derive(Deserialize)]
struct Question {
    text: String,
    now: Option<TimeInput>,
    evidence: Vec<Piece>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Piece {
    Ref(String),
    AnyOf(Vec<String>),
}

/// Its store in `stores` is filled with default settings, unless it exists.
pub(super) fn conversations(
    file: &Path,
    stores: &Path,
    models: &Path,
) -> Result<Vec<Conversation>> {
    let set = file.file_prefix().unwrap_or_default().to_string_lossy().into_owned();
    let path = stores.join(format!("{set}.db"));
    let is_filled = path.exists();
    let store = Memwell::open(&path.to_string_lossy(), Options::new(models))?;
    let mut conversations = Vec::new();
    for (origin, line) in std::fs::read_to_string(file)?.lines().enumerate() {
        let History { messages, questions } = serde_json::from_str(line)?;
        let space = store.space(format!("history-{origin}").parse()?);
        let speaker_factor = named_share(&messages).powi(2);
        let last_ref = messages.last().and_then(|message| message.reference.clone());
        if !is_filled {
            let mut failure = None;
            space.import(messages.into_iter().map(|it| ((), it)), |(), error| {
                failure = Some(error)
            })?;
            failure.map_or(Ok(()), Err)?;
        }
        let slots = slots_by_ref(&space)?;
        if last_ref.is_some_and(|name| !slots.contains_key(&name)) {
            return Err(format!("{} lacks messages of {set}: delete it", path.display()).into());
        }
        let slots_of = |piece| {
            let refs = match piece {
                Piece::Ref(name) => vec![name],
                Piece::AnyOf(names) => names,
            };
            refs.iter().filter_map(|name| slots.get(name).copied()).collect()
        };
        let example = |Question { text, now, evidence }| {
            let mut example = Example::new(
                &space,
                request(&text, now),
                evidence.into_iter().map(slots_of).collect(),
            );
            example.speaker_factor = speaker_factor;
            example
        };
        let examples = questions.into_iter().map(example).collect();
        let set = set.clone();
        conversations.push(Conversation {
            set,
            origin,
            fits_order: true,
            calibrates: false,
            examples,
        });
    }
    Ok(conversations)
}

/// The share of people's messages that have a speaker. Where many have none, as in a phone's logs,
/// they are by the named one too, and would teach that a speaker means little.
fn named_share(messages: &[NewMemory]) -> f32 {
    let by_people = messages.iter().filter(|message| message.role == Role::User);
    let unnamed = by_people.clone().filter(|message| message.speaker.is_none()).count();
    1.0 - unnamed as f32 / by_people.count().max(1) as f32
}
