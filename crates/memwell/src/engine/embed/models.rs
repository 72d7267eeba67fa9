//! Which model a space uses, and loading each one once.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use super::Embedder;
#[cfg(feature = "local-model")]
use super::local::LocalModels;
#[cfg(not(feature = "local-model"))]
use super::local_disabled::LocalModels;
use super::on_demand::OnDemand;
use crate::panics::Unpoisoned;
use crate::store::{SpaceModel, SpaceRow};
use crate::{Error, ErrorDetail, ErrorKind, Model, Options, Result};

pub(crate) struct Models {
    local: LocalModels,
    #[cfg(feature = "llm")]
    api: Option<crate::Endpoint>,
    asked: Option<Model>,
    is_responsive: bool,
    described: OnceLock<Result<SpaceModel>>,
    /// By tag. Each has a lock of its own, so that one model's download holds up no other.
    embedders: Mutex<HashMap<String, OnDemand<dyn Embedder>>>,
}

impl Models {
    /// For the first space of a store.
    pub(crate) const DEFAULT: Model =
        if cfg!(feature = "local-model") { Model::English } else { Model::None };

    pub(crate) fn new(options: &Options) -> Self {
        Self {
            local: LocalModels::new(options),
            #[cfg(feature = "llm")]
            api: options.embeddings.clone(),
            asked: options.model.clone(),
            is_responsive: options.responsive,
            described: OnceLock::new(),
            embedders: Mutex::default(),
        }
    }

    /// Downloads nothing.
    pub(crate) fn describe(model: &Model) -> Result<SpaceModel> {
        let name = model.to_string();
        match model {
            Model::None => {
                Ok(SpaceModel { name, tag: String::new(), multilingual: false, is_named: true })
            }
            Model::Api(_) => {
                Ok(SpaceModel { tag: name.clone(), name, multilingual: true, is_named: true })
            }
            Model::English | Model::Multilingual | Model::Folder(_) => LocalModels::describe(model),
        }
    }

    pub(crate) fn asked(&self) -> Result<Option<SpaceModel>> {
        let describe = |model| self.described.get_or_init(|| Self::describe(model)).clone();
        self.asked.as_ref().map(describe).transpose()
    }

    /// The caller wants no model to run, whichever the space has.
    pub(crate) fn are_switched_off(&self) -> bool {
        self.asked == Some(Model::None)
    }

    /// Vectors of two models can't be compared, so only `reindex` changes a space's.
    pub(crate) fn agree_with(&self, space: &SpaceRow) -> Result<()> {
        match self.asked()? {
            Some(asked) if asked.has_vectors() && asked.tag != space.model.tag => {
                let name = &space.name;
                let has = &space.model.name;
                let asked = asked.name;
                Err(Error::invalid(format!("the space `{name}` has the model {has}, not {asked}"))
                    .with_hint("name no model, or reindex with this one")
                    .with_detail(ErrorDetail::OtherModel { asked }))
            }
            _ => Ok(()),
        }
    }

    /// Whether a space that has this model may move to the multilingual one by itself.
    pub(crate) fn may_replace(&self, model: &SpaceModel) -> bool {
        self.asked.is_none() && !model.is_named && !model.multilingual && self.has_reader(model)
    }

    pub(crate) fn has_reader(&self, model: &SpaceModel) -> bool {
        LocalModels::has_reader(model)
    }

    /// Whether loading it needs no download.
    pub(crate) fn is_at_hand(&self, model: &SpaceModel) -> bool {
        self.embedders.lock().unpoisoned().get(&model.tag).is_some_and(OnDemand::is_ready)
            || !self.local.needs_download(model)
    }

    /// `None` where a query's vectors would be of no use.
    pub(crate) fn for_queries(&self, space: &SpaceRow) -> Option<Result<Arc<dyn Embedder>>> {
        space.token_center.as_ref().filter(|_| !self.are_switched_off())?;
        if self.is_responsive && !self.is_at_hand(&space.model) {
            let message = format!("the model {} hasn't been downloaded yet", space.model.name);
            let damage = self.local.damage_to(&space.model);
            let error = damage.unwrap_or_else(|| Error::new(ErrorKind::Model, message));
            return Some(Err(error.with_hint("a worker fetches it")));
        }
        Some(self.load(&space.model))
    }

    pub(crate) fn load(&self, model: &SpaceModel) -> Result<Arc<dyn Embedder>> {
        let cell = self.embedders.lock().unpoisoned().entry(model.tag.clone()).or_default().clone();
        cell.get(|| match model.tag.strip_prefix(Model::API_PREFIX) {
            #[cfg(feature = "llm")]
            Some(name) => Ok(Arc::new(super::remote::Remote::new(self.api.as_ref(), name)?)),
            #[cfg(not(feature = "llm"))]
            Some(_) => Err(Error::without_feature(ErrorKind::Model, "llm")),
            None => self.local.load(model),
        })
    }

    /// How well each text answers the query, for as many as the cross-encoder reads in the time.
    pub(crate) fn cross_encode(
        &self,
        query: &str,
        texts: &[&str],
        within: Duration,
    ) -> Result<Vec<f32>> {
        self.local.cross_encode(query, texts, within)
    }

    /// Reads the model's files, whatever is remembered of their checksums. Downloads nothing.
    pub(crate) fn damaged_files(&self, model: &SpaceModel) -> Option<String> {
        self.local.damaged_files(model)
    }
}
