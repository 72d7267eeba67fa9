//! Sessions: reading one, shortening it, and the notes that belong to it alone.

mod capture;
mod history;
mod notes;
mod shortening;

pub(crate) use self::capture::capture;
pub(crate) use self::history::{History, Turn};
pub(crate) use self::notes::{erase_expired, promote};
pub(crate) use self::shortening::{clear_tool_results, compact, last_that_fit};
use crate::engine::Engine;
use crate::error::quoted;
use crate::store::SpaceRow;
use crate::write::admit;
use crate::{Error, ErrorKind, Memory, Result, Session, SessionRequest, Sessions, SpaceName};

pub(crate) fn list(engine: &Engine, name: &SpaceName) -> Result<Sessions> {
    let Some(space) = engine.find_space(name)? else { return Ok(Sessions::default()) };
    Ok(Sessions { sessions: engine.store.read(|tx| tx.sessions(space.id))? })
}

pub(crate) fn get(engine: &Engine, name: &SpaceName, request: &SessionRequest) -> Result<Session> {
    let (_, history) = existing(engine, name, &request.session)?;
    let turns = match request.originals {
        true => history.turns.iter().map(|turn| turn.memory.clone()).collect(),
        false => (history.live())
            .map(|turn| Memory { text: turn.text().into(), ..turn.memory.clone() })
            .collect(),
    };
    Ok(Session {
        session: request.session.clone(),
        turns,
        compacted: history.turns.iter().filter(|turn| turn.is_compacted).count() as u64,
        tokens: history.tokens(),
        summary: history.summary.map(|row| row.memory),
        notes: history.notes,
    })
}

fn existing(engine: &Engine, name: &SpaceName, session: &str) -> Result<(SpaceRow, History)> {
    admit::validate_label("session", session)?;
    let found = engine.store.read(|tx| {
        let Some(space) = tx.space_named(name)? else { return Ok(None) };
        History::read(engine, tx, space.id, session).map(|history| Some((space, history)))
    })?;
    found.filter(|(_, history)| history.turns.len() + history.notes.len() > 0).ok_or_else(|| {
        Error::new(ErrorKind::NotFound, format!("there is no session {} here", quoted(session)))
            .with_hint("`memwell session list` shows the sessions")
    })
}
