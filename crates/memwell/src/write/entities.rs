//! Merging, splitting and typing entities, and setting the ontology.

use super::revision::Revision;
use super::{revise, statement};
use crate::engine::Engine;
use crate::error::quoted;
use crate::facts::{Beliefs, LATEST, Name, normalised};
use crate::store::{SpaceRow, Subjects, Tx};
use crate::{Entity, Error, Ontology, Result, SpaceName};

pub(crate) fn merge(
    engine: &Engine,
    space: &SpaceName,
    alias: &str,
    entity: &str,
) -> Result<Entity> {
    let alias = statement::name("alias", &engine.options.guard.without_secrets(alias), None)?;
    change(engine, space, entity, |_, _, revision, name| {
        let names = &revision.lanes.names;
        if names.entity(alias.key) != names.entity(name.key) {
            revision.merge(alias, name.clone());
        }
        Ok(name)
    })
}

/// Returns the entity that the alias has left.
pub(crate) fn split(engine: &Engine, space: &SpaceName, alias: &str) -> Result<Entity> {
    change(engine, space, alias, |_, _, revision, alias| {
        let entity = Name::from(revision.lanes.names.spelling(&alias).to_owned());
        if !revision.split(|merge| merge.alias.key == alias.key) {
            return Err(Error::invalid(format!("{} is not an alias", quoted(&alias.spelling)))
                .with_hint("`memwell entity list` shows each entity's aliases"));
        }
        let is_left = Beliefs::of(&revision.ledger, LATEST).entity(entity.key).is_some();
        Ok(if is_left { entity } else { alias })
    })
}

pub(crate) fn set_type(
    engine: &Engine,
    space: &SpaceName,
    entity: &str,
    to: &str,
) -> Result<Entity> {
    let to = statement::word("type", Some(&engine.options.guard.without_secrets(to)))?
        .unwrap_or_default();
    change(engine, space, entity, |tx, space, revision, name| {
        revision.lanes.vocabulary.check_type(&to)?;
        tx.save_entity_type(space.id, &name, &to)?;
        revision.ledger.types.push((name.clone(), to));
        Ok(name)
    })
}

/// Changes an entity that exists. `body` returns the name of the one to reply with.
fn change(
    engine: &Engine,
    space: &SpaceName,
    entity: &str,
    body: impl FnOnce(&mut Tx, &SpaceRow, &mut Revision, Name) -> Result<Name>,
) -> Result<Entity> {
    let name = statement::name("entity", entity, None)?;
    let space = engine.find_space(space)?.ok_or_else(|| Error::no_entity(entity))?;
    engine.models.agree_with(&space)?;
    revise(engine, &space, |tx, space| {
        let mut revision = Revision::open(tx, space.id, Subjects::All)?;
        let find = |revision: &Revision, name: &Name| {
            Beliefs::of(&revision.ledger, LATEST)
                .entity(name.key)
                .ok_or_else(|| Error::no_entity(entity))
        };
        find(&revision, &name)?;
        let name = body(tx, space, &mut revision, name)?;
        Ok((find(&revision, &name)?, revision))
    })
}

pub(crate) fn set_ontology(
    engine: &Engine,
    name: &SpaceName,
    ontology: Ontology,
) -> Result<Ontology> {
    let ontology = normalised(ontology)?;
    revise(engine, &engine.space_for_writing(name)?, |tx, space| {
        let (_, now) = tx.next_assertion(space.id)?;
        tx.save_ontology(space.id, (space.last_change + 1, now.unix_micros()), &ontology)?;
        let revision = Revision::open(tx, space.id, Subjects::All)?;
        Ok((revision.lanes.vocabulary.ontology.clone(), revision))
    })
}
