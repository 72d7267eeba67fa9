//! What stands in for `local` without the Cargo feature. Spaces that have a local model are then
//! searched by keyword, and their embedding jobs wait for a build that has the feature.

use std::sync::Arc;
use std::time::Duration;

use super::Embedder;
use crate::store::SpaceModel;
use crate::{Error, ErrorKind, Model, Options, Result};

pub(super) struct LocalModels;

impl LocalModels {
    pub(super) fn new(_: &Options) -> Self {
        Self
    }

    pub(super) fn describe(_: &Model) -> Result<SpaceModel> {
        disabled()
    }

    pub(super) fn has_reader(_: &SpaceModel) -> bool {
        false
    }

    pub(super) fn needs_download(&self, _: &SpaceModel) -> bool {
        false
    }

    pub(super) fn damage_to(&self, _: &SpaceModel) -> Option<Error> {
        None
    }

    pub(super) fn load(&self, _: &SpaceModel) -> Result<Arc<dyn Embedder>> {
        disabled()
    }

    pub(super) fn cross_encode(&self, _: &str, _: &[&str], _: Duration) -> Result<Vec<f32>> {
        disabled()
    }

    pub(super) fn damaged_files(&self, _: &SpaceModel) -> Option<String> {
        None
    }
}

fn disabled<T>() -> Result<T> {
    Err(Error::without_feature(ErrorKind::Model, "local-model"))
}
