//! A reader's own weights, which `memwell-lab/reader/train.py` writes.

use safetensors::SafeTensors;

use crate::checkpoint::decode;
use crate::linear::Linear;
use crate::{Error, Precision, Preset};

const BUILT_IN: [(&Preset, &[u8]); 2] = [
    (&Preset::ENGLISH, include_bytes!("reader/english.safetensors")),
    (&Preset::MULTILINGUAL, include_bytes!("reader/multilingual.safetensors")),
];

pub(crate) struct ReaderWeights(SafeTensors<'static>);

pub(crate) fn bytes_for(fingerprint: &str) -> Option<&'static [u8]> {
    BUILT_IN.iter().find(|(preset, _)| preset.fingerprint == fingerprint).map(|(_, bytes)| *bytes)
}

impl ReaderWeights {
    pub(crate) fn new(bytes: &'static [u8]) -> Result<Self, Error> {
        SafeTensors::deserialize(bytes).map(Self).map_err(Error::inference)
    }

    fn floats(&self, name: &str) -> Result<Vec<f32>, Error> {
        let tensor = self.0.tensor(name).map_err(Error::inference)?;
        let mut values = Vec::new();
        decode(tensor.dtype(), tensor.data(), &mut values);
        Ok(values)
    }

    pub(crate) fn head(&self, name: &str) -> Result<Linear, Error> {
        let weights = self.floats(&format!("{name}.weight"))?;
        Ok(Linear::new(&weights, self.floats(&format!("{name}.bias"))?, Precision::F32))
    }

    /// Adds a dense layer's low-rank update (LoRA) to its published `weights`.
    pub(crate) fn update(
        &self,
        layer: &str,
        weights: &mut [f32],
        inputs: usize,
    ) -> Result<(), Error> {
        let down = self.floats(&format!("{layer}.down"))?;
        let up = self.floats(&format!("{layer}.up"))?;
        let rank = down.len() / inputs;
        for (row, factors) in weights.chunks_exact_mut(inputs).zip(up.chunks_exact(rank)) {
            for (factor, direction) in factors.iter().zip(down.chunks_exact(inputs)) {
                row.iter_mut().zip(direction).for_each(|(weight, step)| *weight += factor * step);
            }
        }
        Ok(())
    }
}
