//! The instructions that the model is given, and a user's own in their place.

use std::borrow::Cow;
use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use crate::text::{UTF_8, decode};
use crate::{Error, ErrorDetail, Result};

const MAX_BYTES: u64 = 64 << 10;

macro_rules! prompts {
    ($($variant:ident = $file:literal,)+) => {
        #[derive(Clone, Copy)]
        pub(super) enum Prompt { $($variant,)+ }

        /// File names and texts, in the order of `Prompt`.
        pub(super) const DEFAULTS: &[(&str, &str)] =
            &[$(($file, include_str!(concat!("prompts/", $file))),)+];
    };
}

prompts! {
    Extract = "extract.txt",
    Repair = "repair.txt",
    Reconcile = "reconcile.txt",
    Session = "summarise-session.txt",
    Document = "summarise-document.txt",
    Profile = "summarise-profile.txt",
    Consolidate = "consolidate.txt",
    Compact = "compact.txt",
    Skill = "draft-skill.txt",
    Instructions = "revise-instructions.txt",
}

pub(super) struct Prompts(Vec<Cow<'static, str>>);

impl Prompts {
    /// The defaults, but for those that `folder` has a file for.
    pub(super) fn load(folder: Option<&Path>) -> Result<Self> {
        let mut texts: Vec<_> = DEFAULTS.iter().map(|&(_, text)| Cow::from(text)).collect();
        let Some(folder) = folder else { return Ok(Self(texts)) };
        let unreadable = |error: io::Error| {
            fault(folder, format!("can't read the prompts: {error}"))
                .with_hint("correct llm.prompts; it names a folder of the prompts")
                .with_detail(ErrorDetail::InvalidPrompts)
        };
        for entry in fs::read_dir(folder).map_err(unreadable)? {
            let entry = entry.map_err(unreadable)?;
            let name = entry.file_name();
            let path = entry.path();
            if name.as_encoded_bytes().starts_with(b".") {
                continue;
            }
            // A misspelt name would otherwise leave the default in use, unnoticed.
            let place = DEFAULTS.iter().position(|(known, _)| name == *known).ok_or_else(|| {
                let known: Vec<_> = DEFAULTS.iter().map(|(name, _)| *name).collect();
                fault(&path, "no prompt has this name")
                    .with_hint(format!("remove it, or name it one of {}", known.join(", ")))
            })?;
            texts[place] = read(&path)
                .map_err(|e| fault(&path, e).with_hint("correct it, or remove it for the default"))?
                .into();
        }
        Ok(Self(texts))
    }

    pub(super) fn get(&self, prompt: Prompt) -> &str {
        self.0[prompt as usize].trim()
    }
}

fn read(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    decode(File::open(path)?, Some(UTF_8)).take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_BYTES {
        return Err(io::Error::other(format!("the prompt is over the limit of {MAX_BYTES} bytes")));
    }
    if bytes.trim_ascii().is_empty() {
        return Err(io::Error::other("the prompt is empty"));
    }
    String::from_utf8(bytes).map_err(io::Error::other)
}

fn fault(path: &Path, cause: impl Display) -> Error {
    Error::invalid(cause).with_context(path.display())
}
