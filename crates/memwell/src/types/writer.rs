use std::fmt;
use std::str::FromStr;

use super::error::quoted;
use super::serde_as_text;
use crate::{Error, Result};

const UNNAMED: &str = "local";
const MEMWELL: &str = "memwell";

/// Who writes: a person, and after a slash the channel, as in `alice` or `alice/mcp`.
///
/// What is pending in a shared space is seen through all of its person's channels.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Writer(String);

impl Writer {
    /// The name as it was given.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The same person, writing through this channel.
    #[doc(hidden)]
    pub fn through(&self, channel: &str) -> Result<Self> {
        format!("{self}/{channel}").parse()
    }

    /// Memwell's own jobs and dreams.
    pub(crate) fn memwell() -> Self {
        Self(MEMWELL.into())
    }

    pub(crate) fn stored(name: String) -> Self {
        Self(name)
    }

    pub(crate) fn person(&self) -> &str {
        self.0.split_once('/').map_or(&self.0, |(person, _)| person)
    }

    /// Whether it stands for one person, and not for whoever gave no name.
    pub(crate) fn is_named(&self) -> bool {
        ![UNNAMED, MEMWELL].contains(&self.person())
    }

    /// Whether `other` is this writer, or one of its channels.
    pub(crate) fn covers(&self, other: &Self) -> bool {
        other.0.strip_prefix(&self.0).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }
}

/// `local`.
impl Default for Writer {
    fn default() -> Self {
        Self(UNNAMED.into())
    }
}

impl fmt::Display for Writer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

impl FromStr for Writer {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let writer = Self(name.into());
        let hint = if writer.person() == MEMWELL {
            "that is the name of Memwell's own jobs; choose another"
        } else if writer.person().is_empty() || name.len() > 256 || name.contains(char::is_control)
        {
            "use 1 to 256 bytes without control characters, such as alice or alice/laptop"
        } else {
            return Ok(writer);
        };
        Err(Error::invalid(format!("{} can't name a writer", quoted(name))).with_hint(hint))
    }
}

// Replies name Memwell itself, so JSON may.
serde_as_text!(Writer via |name: String| match name.as_str() {
    MEMWELL => Ok(Writer(name)),
    other => other.parse(),
});

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_writer_covers_its_channels_and_no_longer_name() {
        let covers = |a: &str, b: &str| Writer(a.into()).covers(&Writer(b.into()));
        assert!(covers("al", "al") && covers("al", "al/mcp"));
        assert!(!covers("al", "alice") && !covers("al/mcp", "al"));
    }

    #[test]
    fn nobody_can_pass_for_memwell_or_for_no_one() {
        for name in ["memwell", "memwell/mcp", "", "/mcp", "a\nb"] {
            assert!(name.parse::<Writer>().is_err(), "{name}");
        }
    }
}
