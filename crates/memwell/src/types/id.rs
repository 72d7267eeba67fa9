use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use super::error::quoted;
use super::{ErrorDetail, serde_as_text};
use crate::{Error, Result};

/// Crockford's base 32: no letter that looks like a digit.
const ALPHABET: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";
const SPACE_DIGITS: usize = 8;
const MEMORY_DIGITS: usize = 12;
const FEWEST_DIGITS: usize = 4;

/// A memory's place in its space's order of arrival, from 0. Never reused.
pub(crate) type Slot = u32;

/// A space's opaque id, which starts every key in the store.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct SpaceId(pub(crate) i64);

impl SpaceId {
    pub(crate) fn checked(number: i64) -> Option<Self> {
        (0..1 << (5 * SPACE_DIGITS)).contains(&number).then_some(Self(number))
    }

    pub(crate) fn random() -> Result<Self> {
        random_number(SPACE_DIGITS).map(Self)
    }
}

/// A memory's id, such as `7k2mq9xd-0f3hv8c1n5tw`. The first part stands for its space.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct MemoryId {
    pub(crate) space: SpaceId,
    pub(crate) number: i64,
}

impl MemoryId {
    pub(crate) fn random(space: SpaceId) -> Result<Self> {
        Ok(Self { space, number: random_number(MEMORY_DIGITS)? })
    }

    /// An id for the words that start at this byte of this version.
    pub(crate) fn of_part(self, version: u32, start: usize) -> Self {
        let place = [self.number, version.into(), start as i64].map(i64::to_le_bytes);
        let hash = xxhash_rust::xxh3::xxh3_64(place.as_flattened());
        Self { number: (hash >> (64 - 5 * MEMORY_DIGITS)) as i64, ..self }
    }

    /// The start of its second part: enough digits that in a space which has had so many memories,
    /// fewer than one in a thousand share theirs.
    pub(crate) fn shortened(self, memories: Slot) -> String {
        let digits = (u64::from(memories).next_power_of_two().ilog2() as usize + 10).div_ceil(5);
        self.to_string()[SPACE_DIGITS + 1..][..digits.max(FEWEST_DIGITS)].into()
    }

    /// The numbers that a shortened id may stand for.
    pub(crate) fn numbers_starting(short: &str) -> Option<RangeInclusive<i64>> {
        (FEWEST_DIGITS..=MEMORY_DIGITS).contains(&short.len()).then_some(())?;
        let open_bits = 5 * (MEMORY_DIGITS - short.len());
        let first = number_of(short)? << open_bits;
        Some(first..=first + (1 << open_bits) - 1)
    }
}

fn number_of(digits: &str) -> Option<i64> {
    digits.bytes().try_fold(0, |number, digit| {
        let value = ALPHABET.iter().position(|known| known.eq_ignore_ascii_case(&digit))?;
        Some(number << 5 | value as i64)
    })
}

impl fmt::Display for MemoryId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = |number: i64, count: usize| -> String {
            let digit = |place| char::from(ALPHABET[(number >> (5 * place)) as usize % 32]);
            (0..count).rev().map(digit).collect()
        };
        write!(f, "{}-{}", digits(self.space.0, SPACE_DIGITS), digits(self.number, MEMORY_DIGITS))
    }
}

impl FromStr for MemoryId {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let number = |digits: &str, count| (digits.len() == count).then(|| number_of(digits))?;
        let parse = || {
            let (space, memory) = text.split_once('-')?;
            let space = SpaceId(number(space, SPACE_DIGITS)?);
            Some(Self { space, number: number(memory, MEMORY_DIGITS)? })
        };
        parse().ok_or_else(|| {
            Error::invalid(format!("{} is not a memory's id", quoted(text)))
                .with_hint("ids look like 7k2mq9xd-0f3hv8c1n5tw")
                .with_detail(ErrorDetail::InvalidId)
        })
    }
}

serde_as_text!(MemoryId, "pattern": "^[0-9a-hjkmnp-tv-z]{8}-[0-9a-hjkmnp-tv-z]{12}$");

/// A space's name: 1 to 256 bytes without control characters. Names compare exactly.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SpaceName(String);

impl SpaceName {
    /// The name as it was given.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl Default for SpaceName {
    fn default() -> Self {
        Self("default".into())
    }
}

impl fmt::Display for SpaceName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl FromStr for SpaceName {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        if name.is_empty() || name.len() > 256 || name.contains(char::is_control) {
            return Err(Error::invalid(format!("{} can't name a space", quoted(name)))
                .with_hint("use 1 to 256 bytes without control characters"));
        }
        Ok(Self(name.into()))
    }
}

serde_as_text!(SpaceName, "minLength": 1, "maxLength": 256);

pub(crate) fn random_bytes<const N: usize>() -> Result<[u8; N]> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes)
        .map_err(|e| Error::storage(format!("the system gave no random numbers: {e}")))?;
    Ok(bytes)
}

fn random_number(digits: usize) -> Result<i64> {
    Ok(i64::from_le_bytes(random_bytes()?) & ((1 << (5 * digits)) - 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_reads_back_in_either_case() {
        let id = MemoryId::random(SpaceId::random().unwrap()).unwrap();
        assert_eq!(id.to_string().parse::<MemoryId>().unwrap(), id);
        assert_eq!(id.to_string().to_uppercase().parse::<MemoryId>().unwrap(), id);
    }

    #[test]
    fn anything_else_is_no_id() {
        for text in ["", "m7", "7k2mq9xd-0f3hv8c1n5t", "7k2mq9xd-0f3hv8c1n5tu", "7k2mq9xd-記憶記憶"]
        {
            assert!(text.parse::<MemoryId>().is_err(), "{text}");
        }
    }
}
