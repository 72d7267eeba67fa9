use std::cell::{Cell, RefCell};
use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use memwell::{Imported, NewMemory, Space, Trust};
use memwell_formats::{Fields, JsonLines, message_of};

use crate::app::App;
use crate::failure::{Failure, Result, Status};
use crate::flags::parsed;
use crate::notices::Unit;
use crate::render::{count, memories};

/// Past these, a file is likely of another format, and more lines would only bury the cause.
const MOST_REPORTED: u64 = 20;

#[derive(clap::Args, Default)]
pub(crate) struct Args {
    /// Files with one JSON message a line, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The source of lines that name none [default: the file's name]
    #[arg(long, value_name = "NAME")]
    source: Option<String>,
    /// The trust of lines that name none, and the most that a line may claim
    #[arg(long, value_name = "LEVEL", value_parser = parsed::<Trust>)]
    trust: Option<Trust>,
    /// Return once all is findable by keyword, and leave embedding to `memwell work`
    #[arg(long)]
    no_wait: bool,
}

pub(super) fn run(app: &mut App, args: Args) -> Result {
    // So that a mistyped path stops the command before it has done half of its work.
    args.paths.iter().try_for_each(|path| Input::check(path))?;
    app.settings.options.wait_for_jobs = !args.no_wait;
    if args.source.is_none() {
        warn_of_shared_names(app, &args.paths);
    }
    let space = app.space(&app.open()?);
    let mut importer = Importer::new(app, &space, &args);
    for path in &args.paths {
        importer.import(Input::open(path)?)?;
    }
    importer.finish()
}

fn warn_of_shared_names(app: &App, paths: &[PathBuf]) {
    let mut first_of_name = HashMap::new();
    let mut pairs =
        paths.iter().map(|path| (*first_of_name.entry(path.file_name()).or_insert(path), path));
    if let Some((first, second)) = pairs.find(|(first, path)| first != path) {
        let (first, second) = (first.display(), second.display());
        app.notices.warn(&Failure::new(
            format!("{first} and {second} are one source, so a line that both hold is stored once"),
            "if they are unrelated, import each with a --source of its own",
        ));
    }
}

/// Imports message lines that are built into the program.
pub(super) fn import_text(app: &App, space: &Space, name: &str, lines: &'static str) -> Result {
    let args = Args::default();
    let mut importer = Importer::new(app, space, &args);
    let reader = Box::new(lines.as_bytes());
    importer.import(Input { place: name.into(), source: name.into(), bytes: None, reader })?;
    importer.finish()
}

struct Input {
    place: String,
    source: String,
    bytes: Option<u64>,
    reader: Box<dyn Read>,
}

impl Input {
    fn check(path: &Path) -> Result {
        match path.metadata() {
            _ if path == "-" => Ok(()),
            Ok(found) if found.is_dir() => Err(Self::unreadable(path, "it is a folder")),
            found => found.map(drop).map_err(|error| Self::unreadable(path, error)),
        }
    }

    fn open(path: &Path) -> Result<Self> {
        if path == "-" {
            let (place, reader) = ("standard input".into(), Box::new(std::io::stdin()));
            return Ok(Self { place, source: "stdin".into(), bytes: None, reader });
        }
        let file = File::open(path).map_err(|error| Self::unreadable(path, error))?;
        Ok(Self {
            place: path.display().to_string(),
            source: path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into(),
            bytes: file.metadata().ok().filter(|found| found.is_file()).map(|found| found.len()),
            reader: Box::new(file),
        })
    }

    fn unreadable(path: &Path, cause: impl std::fmt::Display) -> Failure {
        let message = format!("can't read {}: {cause}", path.display());
        Failure::new(message, "name a file of message lines, or - for standard input")
    }
}

struct Importer<'a> {
    app: &'a App,
    space: &'a Space,
    args: &'a Args,
    counts: Imported,
    skipped: Cell<u64>,
    status: Cell<Status>,
    unknown_keys: RefCell<BTreeSet<String>>,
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
        }
    }

    fn import(&mut self, Input { place, source, bytes, reader }: Input) -> Result {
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
        let imported = self.space.import(messages, |line, error| skip(line, error.into()));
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
        message.trust = message.trust.into_iter().chain(self.args.trust).min();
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

    fn finish(mut self) -> Result {
        let notices = &self.app.notices;
        self.counts.skipped = self.skipped.get();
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
        notices.end_progress();
        self.app.output.show(&self.counts, summary)?;
        match self.counts.skipped {
            0 => Ok(()),
            skipped => {
                let shown =
                    if skipped > MOST_REPORTED { " (the first ones are named above)" } else { "" };
                let message =
                    format!("{} skipped{shown}", count(skipped, "line was", "lines were"));
                let hint =
                    "the others are stored; correct these and import again, which repeats nothing";
                Err(Failure::new(message, hint).with_status(self.status.get()))
            }
        }
    }
}

fn summary(counts: &Imported) -> String {
    let others = [
        (counts.duplicate, "already there"),
        (counts.blocked, "left out because they were forgotten"),
        (counts.skipped, "skipped"),
    ];
    let others = others.iter().filter(|(number, _)| *number > 0);
    let stored = format!("Stored {}", memories(counts.stored));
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
