//! A model folder as its publisher wrote it: the configuration and the tensors.

use std::fs::File;
use std::ops::Range;
use std::path::{Path, PathBuf};

use half::{bf16, f16};
use memmap2::Mmap;
use safetensors::tensor::Metadata;
use safetensors::{Dtype, SafeTensors};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

use crate::Error;

#[derive(Deserialize)]
pub(crate) struct Config {
    pub(crate) hidden_size: usize,
    pub(crate) intermediate_size: usize,
    pub(crate) num_hidden_layers: usize,
    pub(crate) num_attention_heads: usize,
    pub(crate) max_position_embeddings: usize,
    pub(crate) type_vocab_size: usize,
    pub(crate) vocab_size: usize,
    pub(crate) layer_norm_eps: f32,
    hidden_act: String,
}

#[derive(Deserialize)]
struct Architecture {
    model_type: String,
}

#[derive(Deserialize)]
struct Pooling {
    pooling_mode_cls_token: bool,
}

pub(crate) struct Checkpoint {
    pub(crate) config: Config,
    /// The text's vector is the first token's, not the mean of all.
    pub(crate) pools_first_token: bool,
    path: PathBuf,
    map: Mmap,
    data_start: usize,
    metadata: Metadata,
}

/// A tensor of floats whose shape has been checked. Its values stay in the memory map.
pub(crate) struct Tensor {
    dtype: Dtype,
    bytes: Range<usize>,
    row_bytes: usize,
}

impl Checkpoint {
    pub(crate) fn open(folder: &Path) -> Result<Self, Error> {
        let config = read_config(&folder.join("config.json"))?;
        let pooling = folder.join("1_Pooling/config.json");
        let pools_first_token =
            pooling.exists() && read_json::<Pooling>(&pooling)?.pooling_mode_cls_token;
        let path = folder.join("model.safetensors");
        let map = map_file(&path)?;
        let (header, metadata) =
            SafeTensors::read_metadata(&map).map_err(|e| Error::model(&path, e))?;
        let data_start = size_of::<u64>() + header;
        Ok(Self { config, pools_first_token, path, map, data_start, metadata })
    }

    pub(crate) fn tensor(&self, name: &str, shape: &[usize]) -> Result<Tensor, Error> {
        let fail = |cause: String| Error::model(&self.path, format!("the tensor {name} {cause}"));
        let info = (self.metadata.info(name))
            .or_else(|| self.metadata.info(&format!("bert.{name}")))
            .ok_or_else(|| fail("is missing".into()))?;
        if info.shape != shape {
            return Err(fail(format!("has the shape {:?}, not {shape:?}", info.shape)));
        }
        if !matches!(info.dtype, Dtype::F32 | Dtype::F16 | Dtype::BF16) {
            return Err(fail(format!("holds {:?}, not F32, F16 or BF16", info.dtype)));
        }
        let (start, end) = info.data_offsets;
        let row_bytes = shape.last().unwrap_or(&1) * info.dtype.bitsize() / 8;
        let bytes = self.data_start + start..self.data_start + end;
        Ok(Tensor { dtype: info.dtype, bytes, row_bytes })
    }

    pub(crate) fn floats(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>, Error> {
        let tensor = self.tensor(name, shape)?;
        let mut values = Vec::new();
        decode(tensor.dtype, &self.map[tensor.bytes], &mut values);
        Ok(values)
    }

    /// Lets go of the pages that have been read, which would otherwise count as the process's own.
    pub(crate) fn release(&self) {
        // SAFETY: the map is of a file and only read, so a page that is needed again is read again.
        // If it fails, they only stay longer.
        #[cfg(unix)]
        let _ = unsafe { self.map.unchecked_advise(memmap2::UncheckedAdvice::DontNeed) };
    }

    pub(crate) fn append_row(
        &self,
        tensor: &Tensor,
        row: usize,
        values: &mut Vec<f32>,
    ) -> Result<(), Error> {
        let bytes = (self.map[tensor.bytes.clone()].chunks_exact(tensor.row_bytes).nth(row))
            .ok_or_else(|| Error::model(&self.path, "tokenizer.json belongs to another model"))?;
        decode(tensor.dtype, bytes, values);
        Ok(())
    }
}

/// Tells models apart by their weights, whatever their folder is called. It samples the file,
/// since every process start pays for it, and training changes every part.
pub fn fingerprint(folder: &Path) -> Result<String, Error> {
    const SAMPLES: usize = 64;
    const SAMPLE_BYTES: usize = 1024;
    let checkpoint = Checkpoint::open(folder)?;
    let mut hasher = Sha256::new_with_prefix((checkpoint.map.len() as u64).to_le_bytes());
    for stretch in checkpoint.map.chunks(checkpoint.map.len().div_ceil(SAMPLES)) {
        hasher.update(&stretch[..stretch.len().min(SAMPLE_BYTES)]);
    }
    hasher.update([u8::from(checkpoint.pools_first_token)]);
    Ok(hex::encode(&hasher.finalize()[..8]))
}

pub(crate) fn decode(dtype: Dtype, bytes: &[u8], values: &mut Vec<f32>) {
    let pairs = bytes.as_chunks::<2>().0.iter();
    match dtype {
        Dtype::F16 => values.extend(pairs.map(|&pair| f16::from_le_bytes(pair).to_f32())),
        Dtype::BF16 => values.extend(pairs.map(|&pair| bf16::from_le_bytes(pair).to_f32())),
        _ => values.extend(bytes.as_chunks::<4>().0.iter().map(|&quad| f32::from_le_bytes(quad))),
    }
}

fn read_config(path: &Path) -> Result<Config, Error> {
    let Architecture { model_type } = read_json(path)?;
    if model_type != "bert" {
        return Err(Error::model(path, format!("it is a {model_type} model; only bert runs here")));
    }
    let config: Config = read_json(path)?;
    if config.hidden_act != "gelu" {
        return Err(Error::model(path, format!("it uses {}, not gelu", config.hidden_act)));
    }
    let Config { hidden_size, intermediate_size, num_attention_heads, .. } = config;
    let sizes_fit = [hidden_size, intermediate_size].iter().all(|&n| n > 0 && n.is_multiple_of(16))
        && hidden_size.is_multiple_of(num_attention_heads)
        && config.max_position_embeddings >= 2
        && config.type_vocab_size >= 1;
    if !sizes_fit {
        return Err(Error::model(path, "its sizes are not multiples of 16 and of the heads"));
    }
    Ok(config)
}

fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T, Error> {
    let bytes = std::fs::read(path).map_err(|e| Error::model(path, e))?;
    serde_json::from_slice(&bytes).map_err(|e| Error::model(path, e))
}

pub(crate) fn map_file(path: &Path) -> Result<Mmap, Error> {
    let file = File::open(path).map_err(|e| Error::model(path, e))?;
    // SAFETY: the map is only read, and a download replaces the file instead of writing into it.
    unsafe { Mmap::map(&file) }.map_err(|e| Error::model(path, e))
}
