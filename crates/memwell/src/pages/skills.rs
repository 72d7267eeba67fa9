//! Fetching a skill to follow it, and recording how that went.

use super::{PageState, no_page};
use crate::engine::Engine;
use crate::guard::Screen;
use crate::store::{PageRow, SpaceRow, Tx};
use crate::types::{SkillFile, page_names, validate_label};
use crate::unit_of_work::screening;
use crate::{
    Arguments, Cause, ChangeAction, Error, NewOutcome, Outcome, PageKind, Result, Skill, Space,
    Trust,
};

const OUTCOMES_SHOWN: usize = 5;
/// How many times the limit on a text a skill may take once its arguments are filled in.
const MOST_GROWTH: usize = 4;

impl Space {
    /// A skill, with the arguments filled in.
    pub fn skill(&self, name: &str, arguments: &Arguments) -> Result<Skill> {
        super::read(self, PageKind::Skill, name, |tx, space, found| {
            found.live().map(|row| skill_of(&self.engine, tx, space, row, arguments)).transpose()
        })
    }

    /// Records how a use of a skill went.
    pub fn record_outcome(&self, mut new: NewOutcome) -> Result<Skill> {
        let engine = &self.engine.with_cause(Cause::Page);
        let name = &page_names::checked(PageKind::Skill, &new.skill)?;
        new.note.iter().try_for_each(|note| validate_label("note", note))?;
        let missing = || no_page(PageKind::Skill, name);
        engine.write(engine.find_space(&self.name)?.ok_or_else(missing)?.id, |work| {
            if let Some(note) = &mut new.note {
                screening::or_refuse(engine, note_screen(engine, name), note)?;
            }
            let found = PageState::named(work.tx, work.space.id, PageKind::Skill, name)?;
            let row = found.live().ok_or_else(missing)?;
            screening::is_pending(work.space, engine.writer(), engine.trust(None, Trust::Owner))?;
            let note = new.note.as_deref().unwrap_or_default();
            if screening::traced(work.tx, work.space, Trust::Agent, note)? < Trust::Agent {
                return Err(Error::refused("the note is copied from outside text")
                    .with_hint("say in your own words what happened"));
            }
            let version = row.page.version;
            let at = work.space.now().in_utc();
            let writer = engine.writer().clone();
            let outcome = Outcome { success: new.success, note: new.note, version, at, writer };
            work.log(ChangeAction::Paged, &[])?;
            work.tx.insert_outcome(work.space.id, row.id, work.space.last_change, &outcome)?;
            skill_of(engine, work.tx, work.space, row, &Arguments::new())
        })
    }
}

/// A note is an agent's report, whoever passes it on.
fn note_screen<'a>(engine: &'a Engine, skill: &str) -> Screen<'a> {
    Screen::new(&engine.options.guard, engine.trust(None, Trust::Agent), vec![skill.into()])
}

fn skill_of(
    engine: &Engine,
    tx: &mut Tx,
    space: &SpaceRow,
    row: &PageRow,
    arguments: &Arguments,
) -> Result<Skill> {
    let file = SkillFile::parse(&super::shown(engine, row.page.clone())?.text)?;
    let most_bytes = engine.options.limits.text_bytes.saturating_mul(MOST_GROWTH);
    let (body, missing) = file.fill(arguments, most_bytes)?;
    let mut outcomes = tx.outcomes(space.id, row.id)?;
    if space.is_shared && !engine.is_owner() {
        let reader = engine.writer().person();
        outcomes.retain(|outcome| !outcome.writer.is_named() || outcome.writer.person() == reader);
    }
    let successes = outcomes.iter().filter(|outcome| outcome.success).count() as u64;
    let failures = outcomes.len() as u64 - successes;
    outcomes.truncate(OUTCOMES_SHOWN);
    for Outcome { note, writer, .. } in &mut outcomes {
        let mut screen = note_screen(engine, &row.page.name);
        note.iter_mut().for_each(|note| screen.text(note));
        let is_own = writer.is_named() && writer.person() == engine.writer().person();
        note.take_if(|_| screen.holds() || space.is_shared && !is_own);
    }
    Ok(Skill {
        name: file.name,
        description: file.description,
        body,
        parameters: file.parameters,
        missing,
        version: row.page.version,
        trust: row.page.trust,
        successes,
        failures,
        outcomes,
    })
}
