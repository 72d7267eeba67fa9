//! Stores what the readers find.

mod pages;
mod transcripts;

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use memwell::{ErrorKind, Event, Imported, Kind, NewDocument, NewMemory, Trust};
use memwell_api::{Space, Store, ops};
use memwell_formats::folders::Purpose;
use memwell_formats::memory_files::Layout;
use memwell_formats::records::{ImportItem, ImportItems, LocatedItem, Place};

use self::transcripts::Projects;
use super::inputs::Origin;
use super::tally::Tally;
use super::{Args, hints};
use crate::app::App;
use crate::failure::{Failure, Result};

pub(super) struct Loader<'a> {
    pub(super) app: &'a App,
    pub(super) args: &'a Args,
    store: &'a Store,
    pub(super) space: Space,
    projects: Projects,
    pub(super) tally: RefCell<Tally<'a>>,
    /// The first file of message lines under each source.
    sources: RefCell<HashMap<String, String>>,
    /// The first file of each skill's name, and its text.
    skills: RefCell<HashMap<String, (String, String)>>,
    /// What a mirror may have written into the files, for each layout that has come up.
    pub(super) mirrored: Vec<(Layout, HashSet<String>)>,
}

impl<'a> Loader<'a> {
    pub(super) fn new(app: &'a App, store: &'a Store, space: Space, args: &'a Args) -> Self {
        let tally = RefCell::new(Tally::new(app));
        Self {
            app,
            args,
            store,
            space,
            projects: Projects::default(),
            tally,
            sources: RefCell::default(),
            skills: RefCell::default(),
            mirrored: Vec::new(),
        }
    }

    /// Each run of entries goes into its own space, since transcripts may have been joined.
    pub(super) fn load(&mut self, origin: &Origin, items: ImportItems) -> Result {
        let mut items = items.peekable();
        while let Some((_, first)) = items.peek() {
            let (space, folder) = match first {
                Ok(ImportItem::Session(_, folder)) => {
                    (self.space_for_session(origin, folder)?, Some(folder.clone()))
                }
                _ => (self.space_for_file(origin)?, None),
            };
            let goes_on = |(_, item): &LocatedItem| match item {
                Ok(ImportItem::Session(_, next)) => Some(next) == folder.as_ref(),
                _ => true,
            };
            let run = std::iter::from_fn(|| items.next_if(goes_on));
            if space.name() == self.space.name() {
                self.store_in(origin, &space, run)?;
            } else {
                self.store_in_project(origin, &space, run)?;
            }
        }
        Ok(())
    }

    fn store_in(
        &mut self,
        origin: &Origin,
        space: &Space,
        mut items: impl Iterator<Item = LocatedItem>,
    ) -> Result {
        let first = loop {
            match items.next() {
                None => return Ok(()),
                Some(first @ (_, Ok(ImportItem::Memory(_)))) => break first,
                Some((place, other)) => drop(self.take(origin, space, place, other)?),
            }
        };
        let mut failure = None;
        let taken = [first].into_iter().chain(items).map_while(|(place, item)| {
            let taken = self.take(origin, space, place, item);
            let memory = taken.map_err(|error| failure = Some(error)).ok()?;
            Some(memory.map(|memory| (place, memory)))
        });
        let mut named = 0;
        let counts = space.import(taken.flatten(), self.args.dry_run, |place, error| {
            let place = format!("{}, {place}", origin.place);
            // Blocking it is what the policy asks for, and no fault of the file's.
            if error.kind() == ErrorKind::Refused {
                return self.app.notices.guarded(&format!("{place}: {error}"));
            }
            named += 1;
            self.tally.borrow_mut().skip(Failure::from(error).within(place));
        });
        let counts = counts.map_err(|error| Failure::from(error).within(&origin.place))?;
        self.tally.get_mut().add_stream(counts, named);
        failure.map_or(Ok(()), Err)
    }

    /// Stores or reports an item, except a memory, which is returned to be stored with others.
    fn take(
        &self,
        origin: &Origin,
        space: &Space,
        place: Place,
        item: Result<ImportItem, memwell_formats::Error>,
    ) -> Result<Option<NewMemory>> {
        let max_trust = self.max_trust();
        let dry_run = self.args.dry_run;
        match item {
            Ok(ImportItem::Memory(memory)) if self.is_mirrored(origin, &memory) => {
                self.tally.borrow_mut().counts.duplicate += 1
            }
            Ok(ImportItem::Memory(memory)) => return Ok(Some(self.with_defaults(origin, *memory))),
            Ok(ImportItem::Page(page)) => {
                let counts = match self.document_if_name_is_taken(origin, space, &page)? {
                    Some(document) => self.import_document(origin, space, document),
                    None => pages::import(&self.app.notices, space, *page, max_trust, dry_run),
                };
                self.count(origin, counts)?
            }
            Ok(ImportItem::Document(document)) => {
                self.count(origin, self.import_document(origin, space, *document))?
            }
            Ok(ImportItem::Notice(text)) => self.note(origin, &text),
            Ok(ImportItem::Assumption(assumed)) => self.note(origin, &hints::note_on(&assumed)),
            Ok(ImportItem::UnknownKey(key)) => self.tally.borrow_mut().unknown_key(key),
            Ok(ImportItem::Unrecognised) => self.pass_over(origin),
            Ok(ImportItem::Session(..)) => {}
            Err(error) => {
                let failure = hints::with_flag(error).within(format!("{}, {place}", origin.place));
                self.tally.borrow_mut().skip(failure)
            }
        }
        Ok(None)
    }

    fn is_mirrored(&self, origin: &Origin, memory: &NewMemory) -> bool {
        matches!(origin.purpose, Purpose::MemoryFile(..))
            && memory.kind == Kind::Note
            && self.mirrored.iter().any(|(_, texts)| texts.contains(&memory.text))
    }

    fn max_trust(&self) -> Trust {
        self.args.trust.unwrap_or(Trust::User)
    }

    fn with_defaults(&self, origin: &Origin, mut memory: NewMemory) -> NewMemory {
        memory.trust = Some(memory.trust.unwrap_or(self.max_trust()).min(self.max_trust()));
        if self.args.mine && memory.kind == Kind::Note {
            memory.speaker.get_or_insert_with(|| "user".into());
        }
        if memory.relayed {
            memory.source = self.args.source.clone().or(memory.source);
            memory.at = memory.at.or(origin.modified);
        }
        memory.source.get_or_insert_with(|| {
            self.args.source.clone().unwrap_or_else(|| self.source_of(origin))
        });
        memory
    }

    fn source_of(&self, origin: &Origin) -> String {
        let mut sources = self.sources.borrow_mut();
        let source = origin.file_name();
        if sources.get(source) != Some(&origin.place)
            && let Some(other) = sources.insert(source.into(), origin.place.clone())
        {
            self.app.notices.warn(&Failure::new(
                format!(
                    "{other} and {} are one source, so a line that is the same in both is stored once",
                    origin.place
                ),
                "if they are unrelated, import each with a --source of its own",
            ));
        }
        source.into()
    }

    fn import_document(
        &self,
        origin: &Origin,
        space: &Space,
        mut document: NewDocument,
    ) -> memwell::Result<Imported> {
        document.source = self.args.source.clone().or(document.source);
        document.trust = Some(document.trust.unwrap_or(self.max_trust()).min(self.max_trust()));
        document.at = origin.modified;
        document.force = self.args.force;
        document.dry_run = self.args.dry_run;
        document.mine = self.args.mine;
        space.call(ops::ImportDocument(document))
    }

    fn count(&self, origin: &Origin, counts: memwell::Result<Imported>) -> Result {
        match counts {
            Ok(counts) => self.tally.borrow_mut().counts += counts,
            Err(error) if matches!(error.kind(), ErrorKind::Invalid | ErrorKind::Refused) => {
                self.skip_file(origin, error.into())?
            }
            Err(error) => return Err(Failure::from(error).within(&origin.place)),
        }
        Ok(())
    }

    pub(super) fn note(&self, origin: &Origin, text: &str) {
        self.app.notices.note(&format!("{}: {text}", origin.place));
    }

    pub(super) fn pass_over(&self, origin: &Origin) {
        self.tally.borrow_mut().pass_over(&origin.place);
    }

    /// Never fails, since the import goes on.
    pub(super) fn skip_file(&self, origin: &Origin, failure: Failure) -> Result {
        self.tally.borrow_mut().skip_file(failure.within(&origin.place));
        Ok(())
    }

    /// Finishes the jobs. What is stored stands whatever happens here.
    pub(super) fn work(&mut self) {
        let counts = &mut self.tally.get_mut().counts;
        for space in [&self.space].into_iter().chain(&self.projects.spaces) {
            match space.call(ops::FinishJobs {}) {
                Ok(worked) => {
                    counts.facts += worked.facts;
                    counts.facts_ended += worked.facts_ended;
                }
                Err(error) => self.app.notices.observe(&Event::WorkPostponed(error)),
            }
        }
    }

    pub(super) fn finish(self) -> Result {
        self.report_projects();
        self.tally.into_inner().finish(self.args.dry_run)
    }
}
