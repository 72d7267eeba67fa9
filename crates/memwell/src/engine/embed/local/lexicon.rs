//! A model's table of token vectors, which a `fast` recall reads in place of running the model.

use std::path::PathBuf;
use std::sync::Arc;

use memwell_encoder::{Encoder, Lexicon};

use crate::engine::embed::on_demand::OnDemand;
use crate::{Error, Event, Result};

/// The table is kept beside the models. Without room there, each process computes it anew.
pub(super) struct CachedLexicon {
    pub(super) path: PathBuf,
    pub(super) is_responsive: bool,
    pub(super) observer: Arc<dyn Fn(&Event) + Send + Sync>,
    pub(super) loaded: OnDemand<Lexicon>,
}

impl CachedLexicon {
    pub(super) fn get(&self, encoder: &Arc<Encoder>) -> Result<Arc<Lexicon>> {
        let is_slow = self.is_responsive
            && !self.loaded.is_ready()
            && Lexicon::open(encoder, &self.path).is_none();
        let encoder = Arc::clone(encoder);
        let path = self.path.clone();
        let observer = Arc::clone(&self.observer);
        let make = move || {
            if let Some(stored) = Lexicon::open(&encoder, &path) {
                return Ok(Arc::new(stored));
            }
            observer(&Event::ComputingLexicon);
            let lexicon = Lexicon::compute(&encoder)?;
            if let Err(error) = lexicon.save(&path) {
                let error = Error::from(error).with_context("the tokens' vectors can't be kept");
                observer(&Event::EffortUnmet(error.with_hint("make the models' folder writable")));
            }
            Ok(Arc::new(lexicon))
        };
        match is_slow {
            true => self.loaded.get_later("the table of tokens", make),
            false => self.loaded.get(make),
        }
    }
}
