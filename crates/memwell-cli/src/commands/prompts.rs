use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use memwell::policy::Llm;
use serde::Serialize;

use crate::app::App;
use crate::failure::{Failure, Result};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Where to write them; a file that is already there is kept
    folder: PathBuf,
}

#[derive(Default, Serialize)]
struct Exported {
    written: Vec<&'static str>,
    kept: Vec<&'static str>,
}

pub(super) fn run(app: &mut App, Args { folder }: Args) -> Result {
    let failure = |path: &Path, error: io::Error| {
        Failure::new(error, "name a folder that you may write to").within(path.display())
    };
    fs::create_dir_all(&folder).map_err(|error| failure(&folder, error))?;
    let mut exported = Exported::default();
    for &(name, text) in Llm::PROMPTS {
        let path = folder.join(name);
        match File::create_new(&path).and_then(|mut file| file.write_all(text.as_bytes())) {
            Ok(()) => exported.written.push(name),
            Err(error) if error.kind() == ErrorKind::AlreadyExists => exported.kept.push(name),
            Err(error) => return Err(failure(&path, error)),
        }
    }
    app.output.show(&exported, |Exported { written, kept }| {
        let written = written.iter().map(|name| format!("Wrote {name}\n"));
        let kept = kept.iter().map(|name| format!("Kept {name}\n"));
        written.chain(kept).collect::<String>()
            + "To use them, set llm.prompts or MEMWELL_LLM_PROMPTS to this folder."
    })
}
