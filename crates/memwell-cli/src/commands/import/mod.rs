mod inputs;

use std::cell::{Cell, RefCell};
use std::collections::{BTreeSet, HashMap};
use std::io::{BufRead, BufReader, Read};
use std::path::PathBuf;

use memwell::{DocumentFormat, ErrorKind, Imported, NewDocument, NewMemory, Trust};
use memwell_formats::documents::{self, Detected};
use memwell_formats::{Fields, JsonLines, message_of};

use self::inputs::Input;
use crate::app::App;
use crate::backend::Space;
use crate::failure::{Failure, Result, Status};
use crate::flags::{self, parsed};
use crate::notices::Unit;
use crate::render::{count, memories};
use crate::settings::not_through_a_server;

/// Past these, a file is likely of another format, and more lines would only bury the cause.
const MOST_REPORTED: u64 = 20;

#[derive(clap::Args, Default)]
pub(crate) struct Args {
    /// Message lines; an export; text, Markdown, HTML or PDF; a folder of them; or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The source of documents, and of lines that name none [default: the file's name]
    #[arg(long, value_name = "NAME")]
    source: Option<String>,
    /// The most that is trusted: external for other people's documents [default: user]
    #[arg(long, value_name = "LEVEL", value_parser = parsed::<Trust>)]
    trust: Option<Trust>,
    /// Replace a document even if it is stored with more trust
    #[arg(long)]
    force: bool,
    /// Return once all is findable by keyword, and leave the rest to `memwell work`
    #[arg(long)]
    no_wait: bool,
}

pub(super) fn run(app: &mut App, args: Args) -> Result {
    let files = inputs::find(&args.paths)?;
    app.settings.options.wait_for_jobs = !args.no_wait;
    let space = app.space(&app.open()?);
    let mut importer = Importer::new(app, &space, &args);
    for file in &files {
        match file.open(args.source.as_deref()) {
            Ok(Input { format: Detected::Unknown, place, .. }) if file.is_in_folder => {
                importer.passed_over.push(place);
            }
            Ok(input) => importer.import(input)?,
            Err(failure) => importer.skip_file(failure),
        }
    }
    importer.finish()
}

/// Imports message lines that are built into the program.
pub(super) fn import_text(app: &App, space: &Space, name: &str, lines: &'static str) -> Result {
    let args = Args::default();
    let mut importer = Importer::new(app, space, &args);
    importer.import(Input::of(name, name, None, Box::new(lines.as_bytes()))?)?;
    importer.finish()
}

struct Importer<'a> {
    app: &'a App,
    space: &'a Space,
    args: &'a Args,
    counts: Imported,
    skipped: Cell<u64>,
    status: Cell<Status>,
    unknown_keys: RefCell<BTreeSet<String>>,
    skipped_files: u64,
    /// The files of a folder that are of no format that is read.
    passed_over: Vec<String>,
    /// The first file of message lines under each source.
    sources: HashMap<String, String>,
}

impl<'a> Importer<'a> {
    fn new(app: &'a App, space: &'a Space, args: &'a Args) -> Self {
        let (skipped, status) = (Cell::new(0), Cell::new(Status::Failed));
        Self {
            app,
            space,
            args,
            counts: Imported::default(),
            skipped,
            status,
            unknown_keys: RefCell::default(),
            skipped_files: 0,
            passed_over: Vec::new(),
            sources: HashMap::new(),
        }
    }

    fn import(&mut self, input: Input) -> Result {
        match input.format {
            _ if input.is_export => self.import_export(input),
            Detected::MessageLines => self.import_lines(input),
            Detected::Document(format) => self.import_document(input, format),
            Detected::Unknown => {
                let hint =
                    "give message lines, or text, Markdown, HTML or PDF with its usual extension";
                self.skip_file(Failure::new("its format isn't known", hint).within(input.place));
                Ok(())
            }
        }
    }

    fn import_export(&mut self, Input { place, bytes, reader, .. }: Input) -> Result {
        if self.args.trust.is_some() || self.args.source.is_some() {
            let cause = "an export is read back as it was, so --trust and --source don't apply";
            return Err(Failure::new(cause, "leave them out")
                .within(place)
                .with_status(Status::Usage));
        }
        let Space::Local(space) = self.space else {
            return Err(not_through_a_server("import EXPORT"));
        };
        let label = format!("Reading {place}");
        let report = |done| self.app.notices.progress(&label, done, bytes, Unit::Bytes);
        let mut reader = BufReader::with_capacity(1 << 16, Counted { reader, done: 0, report });
        self.counts +=
            space.import_export(&mut reader).map_err(|error| Failure::from(error).within(place))?;
        Ok(())
    }

    /// A file that can't be read or stored is skipped. Only the store's own failure stops the rest.
    fn import_document(&mut self, input: Input, format: DocumentFormat) -> Result {
        let (Input { place, source, location, modified, reader, .. }, limits) =
            (input, self.app.limits());
        let read = || -> Result<_> {
            let location = location.or(self.args.source.clone()).ok_or_else(|| {
                Failure::new(
                    "a document that isn't a file needs a name",
                    "give it one with --source",
                )
            })?;
            Ok((
                location,
                documents::read(format, &flags::whole_document(reader, &limits)?, &limits)?,
            ))
        };
        let (location, read) = match read() {
            Ok(read) => read,
            Err(failure) => {
                self.skip_file(failure.within(place));
                return Ok(());
            }
        };
        read.warnings
            .iter()
            .for_each(|warning| self.app.notices.note(&format!("{place}: {warning}")));
        if read.sections.is_empty() {
            self.app.notices.note(&format!("{place} holds no text"));
        }
        let mut document = NewDocument::new(location, format, read.sections);
        document.source = Some(self.args.source.clone().unwrap_or(source));
        (document.at, document.trust, document.force) =
            (modified, self.args.trust, self.args.force);
        match self.space.import_document(document) {
            Ok(counts) => self.counts += counts,
            Err(error) if matches!(error.kind(), ErrorKind::Invalid | ErrorKind::Refused) => {
                self.skip_file(Failure::from(error).within(place))
            }
            Err(error) => return Err(Failure::from(error).within(place)),
        }
        Ok(())
    }

    fn import_lines(&mut self, Input { place, source, bytes, reader, .. }: Input) -> Result {
        let first = self.sources.entry(source.clone()).or_insert_with(|| place.clone());
        if *first != place && self.args.source.is_none() {
            self.app.notices.warn(&Failure::new(
                format!(
                    "{first} and {place} are one source, so a line that both hold is stored once"
                ),
                "if they are unrelated, import each with a --source of its own",
            ));
        }
        let label = format!("Reading {place}");
        let report = |done| self.app.notices.progress(&label, done, bytes, Unit::Bytes);
        let reader: &mut dyn BufRead =
            &mut BufReader::with_capacity(1 << 16, Counted { reader, done: 0, report });
        let skip =
            |line, failure: Failure| self.skip(failure.within(format!("{place}, line {line}")));
        let messages = JsonLines::new(reader, self.app.limits()).filter_map(|(line, fields)| {
            let message = fields.and_then(|fields| self.message(fields, &source));
            message.map(|message| (line, message)).map_err(|error| skip(line, error.into())).ok()
        });
        let imported = self.space.import(messages, |line, error| match error.kind() {
            // Blocking it is what the policy asks for, and no fault of the file's.
            ErrorKind::Refused => {
                self.app.notices.guarded(&format!("{place}, line {line}: {error}"))
            }
            _ => skip(line, error.into()),
        });
        self.counts += imported.map_err(|error| Failure::from(error).within(&place))?;
        Ok(())
    }

    fn message(
        &self,
        mut fields: Fields,
        source: &str,
    ) -> Result<NewMemory, memwell_formats::Error> {
        let mut message = message_of(&mut fields)?;
        message.source.get_or_insert_with(|| self.args.source.as_deref().unwrap_or(source).into());
        let ceiling = self.args.trust.unwrap_or(Trust::User);
        message.trust = Some(message.trust.map_or(ceiling, |claimed| claimed.min(ceiling)));
        let mut unknown = self.unknown_keys.borrow_mut();
        let room = (MOST_REPORTED as usize).saturating_sub(unknown.len());
        unknown.extend(fields.into_unused().take(room));
        Ok(message)
    }

    fn skip(&self, failure: Failure) {
        self.skipped.update(|count| count + 1);
        self.status.update(|status| status.max(failure.status));
        if self.skipped.get() <= MOST_REPORTED {
            self.app.notices.warn(&failure);
        }
    }

    fn skip_file(&mut self, failure: Failure) {
        self.skipped_files += 1;
        self.skip(failure);
    }

    fn finish(mut self) -> Result {
        let notices = &self.app.notices;
        // A server names only the first that it skips.
        self.counts.skipped = self.counts.skipped.max(self.skipped.get());
        let unknown: Vec<_> =
            self.unknown_keys.take().iter().map(|key| format!("`{key:.40}`")).collect();
        if !unknown.is_empty() {
            let message =
                format!("these keys are unknown, and were not stored: {}", unknown.join(", "));
            notices.warn(&Failure::new(
                message,
                "a time goes in `at`, and values of your own in `metadata`",
            ));
        }
        if let Some(first) = self.passed_over.first() {
            let files = count(self.passed_over.len() as u64, "file", "files");
            notices.note(&format!("passed over {files} of other formats, such as {first}"));
        }
        notices.end_progress();
        self.app.output.show(&self.counts, summary)?;
        match self.counts.skipped {
            0 => Ok(()),
            skipped => {
                let shown =
                    if skipped > MOST_REPORTED { " (the first ones are named above)" } else { "" };
                let what = match self.skipped_files {
                    0 => count(skipped, "line was", "lines were"),
                    files if files == skipped => count(skipped, "file was", "files were"),
                    _ => format!("{skipped} lines and files were"),
                };
                let message = format!("{what} skipped{shown}");
                let hint =
                    "the others are stored; correct these and import again, which repeats nothing";
                Err(Failure::new(message, hint).with_status(self.status.get()))
            }
        }
    }
}

fn summary(counts: &Imported) -> String {
    let others = [
        (counts.redacted, "had parts redacted"),
        (counts.pending, "seen only by you until the owner approves"),
        (counts.quarantined, "quarantined, as `memwell quarantine list` shows"),
        (counts.blocked - counts.forgotten, "blocked by the guard"),
        (counts.duplicate, "already there"),
        (counts.forgotten, "left out because they were forgotten"),
        (counts.removed, "outdated and erased"),
        (counts.skipped, "skipped"),
    ];
    let others = others.iter().filter(|(number, _)| *number > 0);
    let mut stored = format!("Stored {}", memories(counts.stored + counts.redacted));
    if counts.facts > 0 {
        stored += &format!(" and {}", count(counts.facts, "fact", "facts"));
    }
    if counts.facts_ended > 0 {
        let ended = count(counts.facts_ended, "earlier fact", "earlier facts");
        stored += &format!("; ended {ended}, as `memwell fact list --all` shows");
    }
    others.fold(stored, |text, (number, what)| format!("{text}; {number} {what}"))
}

/// Reports how many bytes have been read.
struct Counted<F> {
    reader: Box<dyn Read>,
    done: u64,
    report: F,
}

impl<F: Fn(u64)> Read for Counted<F> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let count = self.reader.read(buffer)?;
        self.done += count as u64;
        (self.report)(self.done);
        Ok(count)
    }
}
