//! What Claude Code's own files still tell of its sessions and notes.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::BufReader;
use std::path::{Path, PathBuf};

use memwell::{Limits, NewMemory, SpaceName};
use memwell_formats::claude_code::Senders;
use memwell_formats::claude_code::projects::{NOTES, sessions_in_history, working_folder_in};
use memwell_formats::decoding::read_text;
use memwell_formats::memory_files::Layout;
use memwell_formats::records::{self, ImportItem, ReadOptions};

use crate::environment::variable;
use crate::failure::{Failure, Result};
use crate::repository::projects::{children_of, space_of_project, transcripts_in};
use crate::repository::space_of_former;

pub(super) struct ClaudeFolder {
    pub(super) limits: Limits,
    projects: Vec<PathBuf>,
    /// Each session's transcript.
    transcripts: HashMap<String, PathBuf>,
    /// Each session's working folder.
    history: HashMap<String, PathBuf>,
}

impl ClaudeFolder {
    /// The usual folder may be missing, but not one that is named.
    pub(super) fn read(named: Option<PathBuf>, limits: Limits) -> Result<Self> {
        let root = match named {
            Some(named) => fs::canonicalize(&named).map_err(|error| {
                Failure::new(error, "name the folder `projects`, or leave out --transcripts")
                    .within(named.display())
            })?,
            None => {
                let home = || std::env::home_dir().unwrap_or_default().join(".claude");
                let folder = variable("CLAUDE_CONFIG_DIR")?.map_or_else(home, PathBuf::from);
                let usual = folder.join("projects");
                fs::canonicalize(&usual).unwrap_or(usual)
            }
        };
        let mut history = HashMap::new();
        if let Ok(file) = File::open(root.with_file_name("history.jsonl")) {
            for (session, folder) in sessions_in_history(BufReader::new(file), limits) {
                history.entry(session).or_insert(folder);
            }
        }
        let projects = children_of(&root);
        let by_session = |file: PathBuf| Some((file.file_stem()?.to_str()?.to_owned(), file));
        let transcripts = projects.iter().flat_map(|it| transcripts_in(it)).filter_map(by_session);
        Ok(Self { limits, transcripts: transcripts.collect(), projects, history })
    }

    pub(super) fn has_transcript(&self, session: &str) -> bool {
        self.transcripts.contains_key(session)
    }

    pub(super) fn project_of(&self, file: &Path) -> Option<&Path> {
        self.projects.iter().map(PathBuf::as_path).find(|project| file.starts_with(project))
    }

    /// Finds a session's space by its transcript, the history of prompts, or its tool results' folder.
    pub(super) fn space_of(&self, session: &str) -> Result<Option<SpaceName>> {
        let in_transcript =
            self.open(session).and_then(|file| working_folder_in(file, self.limits));
        if let Some(folder) = in_transcript.as_ref().or(self.history.get(session)) {
            return space_of_former(folder).map(Some);
        }
        let holds_it = |project: &&PathBuf| {
            children_of(project).iter().any(|it| it.file_stem().is_some_and(|name| name == session))
        };
        self.projects.iter().find(holds_it).map(|it| space_of_project(it, self.limits)).transpose()
    }

    /// The session's turns as an import reads them. There are none if the transcript is gone.
    pub(super) fn turns_of(&self, session: &str) -> Vec<NewMemory> {
        let Some(file) = self.open(session) else { return Vec::new() };
        let options =
            ReadOptions { name: session.into(), limits: self.limits, ..ReadOptions::default() };
        let turns = records::read_json(file, &options).filter_map(|(_, entry)| match entry {
            Ok(ImportItem::Memory(turn)) => Some(*turn),
            _ => None,
        });
        turns.collect()
    }

    pub(super) fn senders_in(&self, session: &str) -> Senders {
        self.open(session).map(|file| Senders::read(file, &self.limits)).unwrap_or_default()
    }

    /// The text of each entry of a project's `MEMORY.md`, with the project's folder.
    pub(super) fn entries_of_notes(&self) -> HashMap<String, &Path> {
        let mut entries = HashMap::new();
        for project in &self.projects {
            let bytes = fs::read(project.join(NOTES).join("MEMORY.md")).unwrap_or_default();
            let text = read_text(&bytes, None).unwrap_or_default().text;
            let found = Layout::OpenClaw.entries(&text).into_iter();
            entries.extend(found.map(|entry| (entry.text, project.as_path())));
        }
        entries
    }

    fn open(&self, session: &str) -> Option<BufReader<File>> {
        File::open(self.transcripts.get(session)?).ok().map(BufReader::new)
    }
}
