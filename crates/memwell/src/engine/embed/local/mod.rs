//! The models that run in this process: finding, downloading and loading their files.

mod embedder;
mod lexicon;
mod reader;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use memwell_encoder::reader::Reader;
use memwell_encoder::{CrossEncoder, Encoder, Hub, Precision, Preset};

use self::embedder::LocalEmbedder;
use self::lexicon::CachedLexicon;
use super::Embedder;
use super::on_demand::OnDemand;
use crate::store::SpaceModel;
use crate::{Error, ErrorDetail, ErrorKind, Event, Model, Options, Result};

const PRESETS: [&Preset; 2] = [&Preset::ENGLISH, &Preset::MULTILINGUAL];

pub(super) struct LocalModels {
    hub: Hub,
    /// The folder that the caller has named as the model.
    asked_folder: Option<PathBuf>,
    is_responsive: bool,
    observer: Arc<dyn Fn(&Event) + Send + Sync>,
    cross_encoder: OnDemand<CrossEncoder>,
}

impl LocalModels {
    pub(super) fn new(options: &Options) -> Self {
        let asked_folder = match &options.model {
            Some(Model::Folder(folder)) => Some(folder.clone()),
            _ => None,
        };
        let hub =
            Hub { cache: options.model_cache.clone(), endpoint: options.model_endpoint.clone() };
        Self {
            hub,
            asked_folder,
            is_responsive: options.responsive,
            observer: Arc::clone(&options.observer),
            cross_encoder: OnDemand::default(),
        }
    }

    pub(super) fn describe(model: &Model) -> Result<SpaceModel> {
        let name = model.to_string();
        let Model::Folder(folder) = model else {
            let multilingual = *model == Model::Multilingual;
            let preset = if multilingual { &Preset::MULTILINGUAL } else { &Preset::ENGLISH };
            return Ok(SpaceModel {
                name,
                tag: preset.fingerprint.into(),
                multilingual,
                is_named: true,
            });
        };
        Ok(SpaceModel {
            name,
            tag: memwell_encoder::fingerprint(folder).map_err(bad_folder)?,
            multilingual: memwell_encoder::knows_characters(folder, "記憶過敏搬家")
                .map_err(bad_folder)?,
            is_named: true,
        })
    }

    pub(super) fn has_reader(model: &SpaceModel) -> bool {
        Reader::exists_for(&model.tag)
    }

    pub(super) fn needs_download(&self, model: &SpaceModel) -> bool {
        let preset = PRESETS.into_iter().find(|preset| preset.name == model.name);
        self.asked_folder.is_none() && preset.is_some_and(|preset| !self.is_downloaded(preset))
    }

    fn is_downloaded(&self, preset: &Preset) -> bool {
        Hub { cache: self.hub.cache.clone(), endpoint: None }.fetch(preset, &mut |_, _| ()).is_ok()
    }

    /// What is wrong with an earlier download of the model.
    pub(super) fn damage_to(&self, model: &SpaceModel) -> Option<Error> {
        self.hub.damage_to(preset_of(model)?).map(Error::from)
    }

    pub(super) fn load(&self, model: &SpaceModel) -> Result<Arc<dyn Embedder>> {
        let folder = self.folder_of(model)?;
        let encoder = Encoder::load(&folder, Precision::Int8).map_err(bad_folder)?;
        let lexicon = CachedLexicon {
            path: self.hub.cache.join(format!("memwell/lexicon-1-{}.bin", model.tag)),
            is_responsive: self.is_responsive,
            observer: Arc::clone(&self.observer),
            loaded: OnDemand::default(),
        };
        Ok(Arc::new(LocalEmbedder::new(encoder, folder, lexicon, model)))
    }

    pub(super) fn cross_encode(
        &self,
        query: &str,
        texts: &[&str],
        within: Duration,
    ) -> Result<Vec<f32>> {
        let cell = &self.cross_encoder;
        let preset = &Preset::CROSS_ENCODER;
        let hub = self.hub.clone();
        let observer = Arc::clone(&self.observer);
        let make = move || {
            let folder = fetch(&hub, preset, &*observer)
                .map_err(|error| error.with_hint("try again when online"))?;
            Ok(Arc::new(CrossEncoder::load(&folder, Precision::Int8)?))
        };
        let model = match self.is_responsive && !cell.is_ready() && !self.is_downloaded(preset) {
            true => cell.get_later("the cross-encoder", make)?,
            false => cell.get(make)?,
        };
        Ok(model.score(query, texts, Instant::now() + within)?)
    }

    pub(super) fn damaged_files(&self, model: &SpaceModel) -> Option<String> {
        let damage = match self.own_folder_of(model) {
            Some(folder) => {
                self.hub.forget_checksums(folder);
                self.hub.damage_to_folder(folder, &model.tag)
            }
            None => {
                let preset = preset_of(model)?;
                self.hub.forget_checksums(&self.hub.folder_of(preset));
                self.hub.damage_to(preset)
            }
        };
        damage.map(|error| error.to_string())
    }

    /// Any folder with the right weights will do, so that a model can be moved.
    fn own_folder_of<'a>(&'a self, model: &'a SpaceModel) -> Option<&'a Path> {
        let named = Some(Path::new(&model.name)).filter(|path| path.is_absolute());
        let fits =
            |folder: &&Path| memwell_encoder::fingerprint(folder).is_ok_and(|t| t == model.tag);
        self.asked_folder.as_deref().into_iter().chain(named).find(fits)
    }

    fn folder_of(&self, model: &SpaceModel) -> Result<PathBuf> {
        if let Some(folder) = self.own_folder_of(model) {
            return match self.hub.damage_to_folder(folder, &model.tag) {
                Some(damage) => Err(Error::from(damage).with_hint("put a whole copy in its place")),
                None => Ok(folder.into()),
            };
        }
        let Some(preset) = preset_of(model) else {
            let message = format!("the model in {} is gone or has changed", model.name);
            return Err(Error::new(ErrorKind::Model, message)
                .with_hint("name its new place, or reindex with another model")
                .with_detail(ErrorDetail::ModelMoved));
        };
        fetch(&self.hub, preset, &*self.observer).map_err(|error| {
            error
                .with_hint("work off the jobs when online, or give a model's folder")
                .with_detail(ErrorDetail::ModelUnavailable)
        })
    }
}

fn preset_of(model: &SpaceModel) -> Option<&'static Preset> {
    PRESETS.into_iter().find(|preset| preset.fingerprint == model.tag)
}

/// Damage that a download is about to repair is still told of, since the disk may be failing.
fn fetch(hub: &Hub, preset: &Preset, observer: &dyn Fn(&Event)) -> Result<PathBuf> {
    if hub.endpoint.is_some()
        && let Some(damage) = hub.damage_to(preset)
    {
        observer(&Event::Damaged(Error::from(damage).with_hint("it is being downloaded again")));
    }
    let mut progress =
        |done, total| observer(&Event::Downloading { model: preset.name, done, total });
    Ok(hub.fetch(preset, &mut progress)?)
}

fn bad_folder(error: memwell_encoder::Error) -> Error {
    Error::from(error).with_hint(
        "a model's folder holds a BERT model's config.json, tokenizer.json and model.safetensors",
    )
}

impl From<memwell_encoder::Error> for Error {
    fn from(error: memwell_encoder::Error) -> Self {
        Self::new(ErrorKind::Model, &error).with_source(error)
    }
}
