//! Unpacks each input, and hands it to the reader of its format.
//!
//! A file that can't be read is skipped. Only the store's own failure stops the rest.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use memwell::{DocumentFormat, Memwell, NewDocument, PageRequest};
use memwell_api::Space;
use memwell_formats::archives::{Watched, Zip, is_zip};
use memwell_formats::decoding::read_text;
use memwell_formats::documents::{self, Detected};
use memwell_formats::folders::Purpose;
use memwell_formats::memory_files::Layout;
use memwell_formats::records::{self, ImportItem, ImportItems, Place, ReadOptions};
use memwell_sync::files::whole_document;
use memwell_sync::mirrored_texts;

use super::hints::with_flag;
use super::inputs::{self, Origin, Stream};
use super::loader::Loader;
use crate::failure::{Failure, Result, Status};
use crate::notices::Unit;
use crate::render::count;
use crate::settings::not_through_a_server;

impl<'a> Loader<'a> {
    pub(super) fn read_file(&mut self, path: &Path, origin: Origin) -> Result {
        if origin.purpose == Purpose::Skip {
            self.pass_over(&origin);
            return Ok(());
        }
        let file = match inputs::open(path) {
            Ok(Some(file)) => file,
            Ok(None) => return self.unpack(origin, io::stdin(), None),
            Err(failure) => {
                self.tally.get_mut().skip_file(failure);
                return Ok(());
            }
        };
        let seekable = origin.bytes.map(|_| &file);
        self.unpack(origin, &file, seekable)
    }

    fn unpack(&mut self, mut origin: Origin, raw: impl Read, seekable: Option<&File>) -> Result {
        let ratio = self.app.limits().expansion_ratio;
        let raw = self.with_progress(&origin, raw);
        // Office's files are zips too.
        let may_be_zip = origin.has_extension(&["zip"]) || !origin.file_name().contains('.');
        match Stream::new(raw) {
            Ok(stream) if may_be_zip && is_zip(&stream.start) => {
                self.read_zip(&origin, stream, seekable)
            }
            stream => match stream.and_then(|stream| stream.unpacked(&mut origin, ratio)) {
                Ok(stream) => self.read(origin, stream),
                Err(failure) => self.skip_file(&origin, failure),
            },
        }
    }

    fn read_zip(&mut self, origin: &Origin, stream: Stream, seekable: Option<&File>) -> Result {
        if origin.is_in_folder {
            self.pass_over(origin);
            return Ok(());
        }
        // A zip's index is at its end.
        let spooled = || {
            let mut file = tempfile::tempfile()?;
            io::copy(&mut stream.reader(), &mut file).map(|_| file)
        };
        let file = seekable
            .map_or_else(spooled, File::try_clone)
            .map_err(|error| Failure::new(error, "name the zip as a file"));
        let ratio = self.app.limits().expansion_ratio;
        let mut zip = match file.and_then(|file| Ok(Zip::open(BufReader::new(file), ratio)?)) {
            Ok(zip) => zip,
            Err(failure) => return self.skip_file(origin, failure),
        };
        for (member, origin) in inputs::members_of(origin, &zip.members) {
            if origin.purpose == Purpose::Skip {
                self.pass_over(&origin);
                continue;
            }
            // The limit on expansion would multiply.
            if origin.has_extension(&["zip", "gz"]) {
                let failure =
                    Failure::new("it is packed twice", "unpack the zip, and name this file");
                self.skip_file(&origin, failure)?;
                continue;
            }
            let raw = zip.read(&member).map(|raw| self.with_progress(&origin, raw));
            match raw.map_err(Failure::from).and_then(Stream::new) {
                Ok(stream) => self.read(origin, stream)?,
                Err(failure) => self.skip_file(&origin, failure)?,
            }
        }
        Ok(())
    }

    pub(super) fn read(&mut self, origin: Origin, stream: Stream) -> Result {
        let is_export = Memwell::is_export(&stream.start);
        let is_lines = origin.has_extension(&["jsonl", "ndjson", "af"]);
        let options = ReadOptions {
            name: self.args.source.clone().unwrap_or(origin.name.clone()),
            limits: self.app.limits(),
            date_order: self.args.date_order,
            encoding: self.args.encoding,
            columns: self.args.columns.clone(),
            user: self.args.user.clone(),
            must_be_recognised: origin.is_in_folder
                && !is_lines
                && origin.purpose != Purpose::Export,
        };
        let format = origin.format(&stream.start, self.args.source.as_deref(), self.args.encoding);
        let entries = match (&origin.purpose, format) {
            // An export brings its own trust, so it is read only when it is named.
            (..) if is_export && !origin.is_in_folder => return self.read_export(&origin, stream),
            (Purpose::MemoryFile(layout, path), _) => {
                if !self.mirrored.iter().any(|(known, _)| known == layout) {
                    self.mirrored.push((*layout, mirrored_texts(&self.space, *layout)?));
                }
                self.text_of(&origin, stream).map(|text| memories_in(*layout, path, &text))
            }
            (Purpose::Skill, _) => self
                .text_of(&origin, stream)
                .and_then(|text| Ok(only(ImportItem::Page(PageRequest::skill(&text)?.into())))),
            (_, Detected::Json) if !is_export => Ok(records::read_json(stream.reader(), &options)),
            (_, Detected::Table) => Ok(records::read_table(stream.reader(), &options)),
            (_, Detected::Document(format)) => self
                .document_of(&origin, stream, format)
                .map(|it| only(ImportItem::Document(it.into()))),
            (..) if origin.is_in_folder => Ok(only(ImportItem::Unrecognised)),
            (..) => Err(Failure::new(
                "its format isn't known",
                "give JSON, CSV, text, Markdown, HTML or PDF with its usual extension, or a .zip or .gz of those",
            )),
        };
        match entries {
            Ok(entries) => self.load(&origin, entries),
            Err(failure) => self.skip_file(&origin, failure),
        }
    }

    fn read_export(&mut self, origin: &Origin, stream: Stream) -> Result {
        if self.args.trust.is_some() || self.args.source.is_some() || self.args.dry_run {
            let cause = "an export is read back as it was, whole or not at all, so --trust, --source and --dry-run don't apply";
            return Err(Failure::new(cause, "leave them out")
                .within(&origin.place)
                .with_status(Status::Usage));
        }
        let Space::Local(space) = &self.space else {
            return Err(not_through_a_server("import EXPORT"));
        };
        let counts = space.import_export(&mut BufReader::with_capacity(1 << 16, stream.reader()));
        self.tally.get_mut().counts +=
            counts.map_err(|error| Failure::from(error).within(&origin.place))?;
        Ok(())
    }

    fn with_progress<R: Read>(&self, origin: &Origin, raw: R) -> impl Read + use<'a, R> {
        let Self { app, args, .. } = *self;
        let state =
            if args.dry_run { "a dry run" } else { "search already works, and it is safe to stop" };
        let label = format!("Reading {} ({state})", origin.place);
        let bytes = origin.bytes;
        Watched::new(raw, move |done| {
            app.notices.progress(&label, done, bytes, Unit::Bytes);
            Ok(())
        })
    }

    fn text_of(&self, origin: &Origin, stream: Stream) -> Result<String> {
        let bytes = whole_document(stream.reader(), &self.app.limits())?;
        let file = read_text(&bytes, self.args.encoding).map_err(with_flag)?;
        file.warnings.iter().for_each(|warning| self.note(origin, warning));
        Ok(file.text)
    }

    fn document_of(
        &self,
        origin: &Origin,
        stream: Stream,
        format: DocumentFormat,
    ) -> Result<NewDocument> {
        let location = origin.location.clone().or(self.args.source.clone()).ok_or_else(|| {
            Failure::new("a document that isn't a file needs a name", "give it one with --source")
        })?;
        let limits = self.app.limits();
        let bytes = whole_document(stream.reader(), &limits)?;
        let read =
            documents::read(format, &bytes, self.args.encoding, &limits).map_err(with_flag)?;
        read.warnings.iter().for_each(|warning| self.note(origin, warning));
        if read.sections.is_empty() {
            self.app.notices.note(&format!("{} holds no text", origin.place));
        }
        let mut document = NewDocument::new(location, format, read.sections);
        document.source = Some(origin.name.clone());
        Ok(document)
    }
}

fn only(entry: ImportItem) -> ImportItems<'static> {
    Box::new([(Place::line(1), Ok(entry))].into_iter())
}

fn memories_in(layout: Layout, path: &str, text: &str) -> ImportItems<'static> {
    // One of Hermes's that has been copied out of its folder.
    let (layout, path) = match layout {
        Layout::OpenClaw if !path.contains('/') && text.contains("\n§\n") => {
            (Layout::Hermes, format!("memories/{path}"))
        }
        _ => (layout, path.into()),
    };
    let entries = layout.entries(text);
    let (superseded, standing): (Vec<_>, Vec<_>) = entries
        .iter()
        .zip(layout.memories(&path, &entries))
        .partition(|(entry, _)| entry.is_superseded);
    let notice = superseded.first().map(|(first, _)| {
        let entries = count(superseded.len() as u64, "superseded entry", "superseded entries");
        (first.line, ImportItem::Notice(format!("left out {entries}")))
    });
    let standing =
        standing.into_iter().map(|(entry, memory)| (entry.line, ImportItem::Memory(memory.into())));
    let items = standing.chain(notice).map(|(line, entry)| (Place::line(line), Ok(entry)));
    Box::new(Vec::from_iter(items).into_iter())
}
