//! Segments: the index of 1,024 slots, packed into bytes.

use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::{Error, Result};

/// Raise this when a text would be analysed or packed otherwise. Older segments are then redone.
pub(crate) const FORMAT: u32 = 6;

pub(crate) fn pack(segment: u32, value: &impl Serialize) -> Result<Vec<u8>> {
    let mut bytes = postcard::to_stdvec(value).map_err(Error::storage)?;
    bytes.extend(checksum(segment, &bytes));
    Ok(bytes)
}

/// `None` where the bytes are damaged or of another format.
pub(crate) fn unpack<T: DeserializeOwned>(segment: u32, bytes: &[u8]) -> Option<T> {
    let (body, stored) = bytes.split_last_chunk()?;
    (*stored == checksum(segment, body)).then(|| postcard::from_bytes(body).ok())?
}

fn checksum(segment: u32, body: &[u8]) -> [u8; 8] {
    xxh3_64_with_seed(body, u64::from(FORMAT) << 32 | u64::from(segment)).to_le_bytes()
}
