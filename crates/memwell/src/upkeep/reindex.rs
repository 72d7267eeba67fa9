//! Rebuilding a space's index and vectors, or changing its model.

use super::jobs::{self, embed};
use super::vectors::change_model;
use crate::engine::JobScope;
use crate::engine::embed::Models;
use crate::recall::snapshot::packing;
use crate::unit_of_work::Committed;
use crate::{Cause, ReindexRequest, Result, Space, Worked};

impl Space {
    /// Rebuilds the index and any missing or damaged vectors, or changes the model.
    pub fn reindex(&self, request: &ReindexRequest) -> Result<Worked> {
        let engine = &self.as_owner(Cause::Settings, "reindex")?;
        let found = engine.find_space(&self.name)?;
        let model = match (&request.model, &found) {
            (Some(model), _) => Models::describe(model)?,
            (None, Some(space)) => space.model.clone(),
            (None, None) => return Ok(Worked::default()),
        };
        // The old vectors stay until the new model is known to work.
        if model.has_vectors() && found.as_ref().is_none_or(|space| space.model.tag != model.tag) {
            engine.models.load(&model)?.token_center()?;
        }
        let create = || engine.store.create_space(&self.name, &engine.options.zone, &model);
        let Committed { space, .. } =
            engine.commit(found.map_or_else(create, Ok)?.id, |work| change_model(work, model))?;
        let worked = match engine.waits.unwrap_or(engine.options.wait_for_jobs) {
            true if jobs::is_rereading_due(engine, &space) => self.work(),
            true => embed::run(engine, &space, JobScope::All),
            false => Ok(Worked::default()),
        };
        packing::pack_missing(engine, &space);
        worked
    }
}
