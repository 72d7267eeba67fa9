//! A query's vectors: from the model, or at `fast` from a table of its tokens.

use super::{snapshot, speakers};
use crate::engine::Engine;
use crate::engine::embed::{QueryVectors, readable_share};
use crate::store::SpaceRow;
use crate::text::{self, Folded};
use crate::{Effort, Event, Result};

/// `None` where vectors wouldn't help, or the model fails.
pub(super) fn embed(
    engine: &Engine,
    space: &SpaceRow,
    text: &str,
    effort: Effort,
) -> Result<Option<QueryVectors>> {
    let Some(center) = space.token_center.as_ref() else { return Ok(None) };
    if readable_share(text, &space.model) == 0.0 {
        return Ok(None);
    }
    let embedder = match engine.models.for_queries(space) {
        Some(Ok(embedder)) => embedder,
        Some(Err(error)) => return Ok(by_keyword(engine, error)),
        None => return Ok(None),
    };
    if effort == Effort::Fast {
        match embedder.look_up(text, center) {
            Ok(vectors) => return Ok(vectors),
            Err(error) => engine.notify(Event::EffortUnmet(error)),
        }
    }
    let vectors = match embedder.is_remote() {
        true => embedder.embed_query(&engine.options.guard.without_secrets(text), center),
        false => embedder.embed_query(&as_speakers_say_it(engine, space, text)?, center),
    };
    Ok(vectors.map_or_else(|error| by_keyword(engine, error), Some))
}

fn by_keyword(engine: &Engine, error: crate::Error) -> Option<QueryVectors> {
    engine.notify(Event::KeywordOnly(error));
    None
}

/// People seldom say their own name, so it would only draw the query to those who greet them.
/// Every other word keeps its place.
fn as_speakers_say_it(engine: &Engine, space: &SpaceRow, text: &str) -> Result<String> {
    let folded = Folded::new(text);
    let mut said = text.to_owned();
    let named = snapshot::read(engine, space, |snapshot| {
        Ok(speakers::named_in(text, &folded, &snapshot.index.speakers))
    })?;
    let subject = speakers::subject(&folded, &named);
    for (speaker, span) in named {
        let mut span = folded.origin(&span);
        // Without a capital it may be an ordinary word, which the model must see.
        if !text[span.clone()].starts_with(char::is_uppercase) {
            continue;
        }
        let is_owner = text[span.end..].starts_with("'s") || text[span.end..].starts_with("’s");
        if is_owner {
            span.end += text[span.end..].find('s').map_or(0, |at| at + 1);
        }
        let word = match subject.is_none_or(|subject| subject == speaker) {
            true => ["I", "my"][usize::from(is_owner)],
            false => ["you", "your"][usize::from(is_owner)],
        };
        // In a script without spaces, the word would run into its neighbours.
        if word.len() <= span.len() && text::unspaced_share(&text[span.clone()]) == 0.0 {
            said.replace_range(span.clone(), &format!("{word:0$}", span.len()));
        }
    }
    Ok(said)
}
