//! Merging, splitting and typing entities, and setting the ontology.

use super::reading::Extent;
use super::revision::Revision;
use super::vocabulary::normalised;
use super::{Beliefs, LATEST, statement};
use crate::engine::Engine;
use crate::types::Name;
use crate::types::error::quoted;
use crate::unit_of_work::UnitOfWork;
use crate::{Cause, Entity, Error, ErrorDetail, Ontology, Result, Space, SpaceName};

impl Space {
    /// Makes `alias` another name of `entity`, with any facts that it has.
    pub fn merge_entities(&self, alias: &str, entity: &str) -> Result<Entity> {
        let engine = &self.as_owner(Cause::Entity, "merge entities")?;
        let alias = statement::name("alias", &engine.options.guard.without_secrets(alias), None)?;
        change(engine, &self.name, entity, |_, revision, name| {
            let names = &revision.lanes.names;
            if names.entity(alias.key) != names.entity(name.key) {
                revision.merge(alias, name.clone());
            }
            Ok(name)
        })
    }

    /// Undoes the merge of `alias`, and returns the entity that it has left. Dreams won't redo it.
    pub fn split_entity(&self, alias: &str) -> Result<Entity> {
        let engine = &self.as_owner(Cause::Entity, "split an entity")?;
        change(engine, &self.name, alias, |_, revision, alias| {
            let entity = Name::from(revision.lanes.names.spelling(&alias).to_owned());
            if !revision.split(|merge| merge.alias.key == alias.key) {
                return Err(Error::invalid(format!("{} is not an alias", quoted(&alias.spelling)))
                    .with_hint("the list of entities shows each one's aliases")
                    .with_detail(ErrorDetail::NotAnAlias));
            }
            let is_left = Beliefs::of(&revision.ledger, LATEST).entity(entity.key).is_some();
            Ok(if is_left { entity } else { alias })
        })
    }

    /// Sets an entity's type, whatever its facts imply.
    pub fn set_entity_type(&self, entity: &str, to: &str) -> Result<Entity> {
        let engine = &self.as_owner(Cause::Entity, "set an entity's type")?;
        let to = statement::word("type", Some(&engine.options.guard.without_secrets(to)))?
            .unwrap_or_default();
        change(engine, &self.name, entity, |work, revision, name| {
            revision.lanes.vocabulary.check_type(&to)?;
            work.tx.save_entity_type(work.space.id, &name, &to)?;
            revision.ledger.types.push((name.clone(), to));
            Ok(name)
        })
    }

    /// Replaces the space's own ontology, and returns the one in force. Stored facts all stay, and
    /// follow its rules on which relations hold one value at a time.
    pub fn set_ontology(&self, ontology: Ontology) -> Result<Ontology> {
        let engine = &self.as_owner(Cause::Settings, "set the ontology")?;
        let ontology = normalised(ontology)?;
        engine.write(engine.space_for_writing(&self.name)?.id, |work| {
            let (_, now) = work.tx.next_assertion(work.space.id)?;
            work.tx.save_ontology(work.space, now.unix_micros(), &ontology)?;
            let revision = Revision::open(work, Extent::All)?;
            let in_force = revision.lanes.vocabulary.ontology.clone();
            revision.commit(work)?;
            Ok(in_force)
        })
    }
}

/// Changes an entity that exists. `body` returns the name of the one to reply with.
fn change(
    engine: &Engine,
    space: &SpaceName,
    entity: &str,
    body: impl FnOnce(&mut UnitOfWork, &mut Revision, Name) -> Result<Name>,
) -> Result<Entity> {
    let name = statement::name("entity", entity, None)?;
    let space = engine.existing_space(space)?.ok_or_else(|| Error::no_entity(entity))?;
    let find = |revision: &Revision, name: &Name| {
        let found = Beliefs::of(&revision.ledger, LATEST).entity(name.key);
        found.ok_or_else(|| Error::no_entity(entity))
    };
    engine.write(space.id, |work| {
        let mut revision = Revision::open(work, Extent::All)?;
        find(&revision, &name)?;
        let name = body(work, &mut revision, name)?;
        let changed = find(&revision, &name)?;
        revision.commit(work)?;
        Ok(changed)
    })
}
