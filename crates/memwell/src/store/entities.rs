//! What shapes the graph: merges, types that were set by hand, and ontologies.

use super::driver::{ToParam, params};
use super::{Tx, now_micros};
use crate::types::{Merge, Name, NameKey, SpaceId};
use crate::{Error, Ontology, Result};

impl Tx<'_> {
    pub(crate) fn merges(&mut self, space: SpaceId) -> Result<Vec<Merge>> {
        const SQL: &str = "SELECT number, alias, entity, merged_at, undone_at FROM memwell_merges
            WHERE space = $1 ORDER BY number";
        self.all(SQL, &params![space], |row| {
            Ok(Merge {
                number: row.take()?,
                alias: row.take::<String>()?.into(),
                entity: row.take::<String>()?.into(),
                merged_at: row.take()?,
                undone_at: row.take()?,
            })
        })
    }

    pub(crate) fn save_merge(&mut self, space: SpaceId, merge: &Merge) -> Result<()> {
        const SQL: &str = "INSERT INTO memwell_merges (space, number, alias, entity, merged_at,
                undone_at) VALUES ($1, $2, $3, $4, $5, $6)
            ON CONFLICT (space, number) DO UPDATE SET undone_at = excluded.undone_at";
        let Merge { number, alias, entity, merged_at, undone_at } = merge;
        let values = params![space, number, alias.spelling, entity.spelling, merged_at, undone_at];
        self.execute(SQL, &values).map(drop)
    }

    pub(crate) fn erase_merges(&mut self, space: SpaceId, numbers: &[i64]) -> Result<()> {
        const SQL: &str = "DELETE FROM memwell_merges WHERE space = $1 AND number IN (…)";
        self.execute_for_keys(SQL, space, numbers)
    }

    /// The latest last.
    pub(crate) fn entity_types(&mut self, space: SpaceId) -> Result<Vec<(Name, String)>> {
        const SQL: &str = "SELECT name, type FROM memwell_entity_types WHERE space = $1
            ORDER BY set_at, name_key";
        self.all(SQL, &params![space], |row| Ok((row.take::<String>()?.into(), row.take()?)))
    }

    pub(crate) fn save_entity_type(
        &mut self,
        space: SpaceId,
        name: &Name,
        set: &str,
    ) -> Result<()> {
        const SQL: &str = "INSERT INTO memwell_entity_types (space, name_key, name, type, set_at)
            VALUES ($1, $2, $3, $4, $5) ON CONFLICT (space, name_key)
            DO UPDATE SET type = excluded.type, set_at = excluded.set_at";
        self.execute(SQL, &params![space, name.key, name.spelling, set, now_micros()]).map(drop)
    }

    pub(crate) fn erase_entity_types(&mut self, space: SpaceId, names: &[NameKey]) -> Result<()> {
        const SQL: &str = "DELETE FROM memwell_entity_types WHERE space = $1 AND name_key IN (…)";
        self.execute_for_keys(SQL, space, names)
    }

    pub(crate) fn ontologies(&mut self, space: SpaceId) -> Result<Vec<(i64, Ontology)>> {
        const SQL: &str =
            "SELECT set_at, definition FROM memwell_ontologies WHERE space = $1 ORDER BY set_in";
        self.all(SQL, &params![space], |row| Ok((row.take()?, row.json())))
    }

    pub(crate) fn save_ontology(
        &mut self,
        space: &super::SpaceRow,
        at: i64,
        ontology: &Ontology,
    ) -> Result<()> {
        const SQL: &str = "INSERT INTO memwell_ontologies (space, set_in, set_at, definition)
            VALUES ($1, $2, $3, $4)";
        let definition = serde_json::to_string(ontology).map_err(Error::invalid)?;
        self.execute(SQL, &params![space.id, space.next_change(), at, definition]).map(drop)
    }
}
