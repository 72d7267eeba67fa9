//! Sessions: reading one, shortening it, and the notes that belong to it alone.

mod history;
mod notes;
mod shortening;

pub(crate) use self::history::{History, Turn};
pub(crate) use self::shortening::last_that_fit;
use crate::engine::Engine;
use crate::store::SpaceRow;
use crate::types::error::quoted;
use crate::types::validate_label;
use crate::{
    Error, ErrorKind, Memory, Missing, Result, Session, SessionRequest, Sessions, Space, SpaceName,
};

impl Space {
    /// Every session, the latest first.
    pub fn sessions(&self) -> Result<Sessions> {
        let engine = &self.engine;
        let Some(space) = engine.find_space(&self.name)? else { return Ok(Sessions::default()) };
        let all = engine.store.read(|tx| tx.sessions(space.id))?;
        let (sessions, next) = engine.paging.cut(all, |outline| outline.session.clone())?;
        Ok(Sessions { sessions, next })
    }

    /// A session's summary, turns and notes.
    pub fn session(&self, request: &SessionRequest) -> Result<Session> {
        let engine = &self.engine;
        let (_, history) = existing(engine, &self.name, &request.session)?;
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
}

fn existing(engine: &Engine, name: &SpaceName, session: &str) -> Result<(SpaceRow, History)> {
    validate_label("session", session)?;
    let found = engine.store.read(|tx| {
        let Some(space) = tx.space_named(name)? else { return Ok(None) };
        History::read(engine, tx, space.id, session).map(|history| Some((space, history)))
    })?;
    found.filter(|(_, history)| history.turns.len() + history.notes.len() > 0).ok_or_else(|| {
        Error::new(ErrorKind::NotFound, format!("there is no session {} here", quoted(session)))
            .with_hint("list the sessions to see which there are")
            .with_detail(Missing::Session)
    })
}
