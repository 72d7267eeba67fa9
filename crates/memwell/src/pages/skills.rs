//! Fetching a skill to follow it, and recording how that went.

use super::{Found, SkillFile, change, names, no_page};
use crate::engine::Engine;
use crate::model::SpaceId;
use crate::store::{PageRow, Reason, Tx};
use crate::write::admit;
use crate::{Arguments, NewOutcome, Outcome, PageKind, Result, Skill, SpaceName, Timestamp, Zone};

const OUTCOMES_SHOWN: usize = 5;

pub(crate) fn fetch(
    engine: &Engine,
    space: &SpaceName,
    name: &str,
    arguments: &Arguments,
) -> Result<Skill> {
    super::read(engine, space, (PageKind::Skill, name), |tx, space, found| {
        found.live().map(|row| skill_of(tx, space.id, row, arguments)).transpose()
    })
}

pub(crate) fn record(engine: &Engine, space: &SpaceName, new: NewOutcome) -> Result<Skill> {
    let name = &names::checked(PageKind::Skill, &new.skill)?;
    new.note.iter().try_for_each(|note| admit::validate_label("note", note))?;
    let missing = || no_page(PageKind::Skill, name);
    change(engine, &engine.find_space(space)?.ok_or_else(missing)?, |tx, space| {
        let found = Found::named(tx, space.id, PageKind::Skill, name)?;
        let row = found.live().ok_or_else(missing)?;
        let (version, at) = (row.page.version, Timestamp::now(&Zone::UTC));
        let outcome = Outcome { success: new.success, note: new.note, version, at };
        tx.log(space, Reason::Paged, &[])?;
        tx.insert_outcome(space.id, (row.id, space.last_change), &outcome)?;
        skill_of(tx, space.id, row, &Arguments::new())
    })
}

fn skill_of(tx: &mut Tx, space: SpaceId, row: &PageRow, arguments: &Arguments) -> Result<Skill> {
    let file = SkillFile::parse(&row.page.text)?;
    let (body, missing) = file.fill(arguments)?;
    let mut outcomes = tx.outcomes(space, row.id)?;
    let successes = outcomes.iter().filter(|outcome| outcome.success).count() as u64;
    let failures = outcomes.len() as u64 - successes;
    outcomes.truncate(OUTCOMES_SHOWN);
    let SkillFile { name, description, parameters, .. } = file;
    let (version, trust) = (row.page.version, row.page.trust);
    Ok(Skill {
        name,
        description,
        body,
        parameters,
        missing,
        version,
        trust,
        successes,
        failures,
        outcomes,
    })
}
