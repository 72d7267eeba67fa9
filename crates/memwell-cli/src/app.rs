//! What a command runs with.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use memwell::{
    ConnectionString, ContextRequest, ErrorKind, Limits, MemoryId, Memwell, SpaceName, Trust,
    Writer,
};
use memwell_api::{Client, Space, Store, ops};
use memwell_formats::decoding::{FileText, read_text};
use memwell_sync::{Mirrors, Notice, files};

use crate::failure::{Failure, Result, Status};
use crate::flags::GlobalFlags;
use crate::notices::Notices;
use crate::output::Output;
use crate::postgres;
use crate::settings::{self, Settings};

pub(crate) struct App {
    pub(crate) settings: Settings,
    pub(crate) output: Output,
    pub(crate) notices: Arc<Notices>,
    /// The store was named on the command line itself.
    pub(crate) has_db_flag: bool,
    pub(crate) has_space_flag: bool,
}

impl App {
    pub(crate) fn new(flags: GlobalFlags) -> Result<Self> {
        let output = Output::new(flags.json);
        let has_db_flag = flags.db.is_some();
        let has_space_flag = flags.space.is_some();
        let mut settings = Settings::resolve(flags)?;
        let notices = Arc::new(Notices::default());
        let observer = Arc::clone(&notices);
        settings.options.observer = Arc::new(move |event| observer.observe(event));
        for warning in settings.options.guard.warnings() {
            notices.warn(&Failure::new(
                format!("in the guard's policy, {warning}"),
                "correct it; `memwell guard show --guard default` prints one to start from",
            ));
        }
        Ok(Self { settings, output, notices, has_db_flag, has_space_flag })
    }

    pub(crate) fn limits(&self) -> Limits {
        self.settings.options.limits
    }

    pub(crate) fn open(&self) -> Result<Store> {
        let Some(url) = &self.settings.url else { return self.open_here("").map(Store::Local) };
        let mut client = Client::new(url, self.settings.key.clone())?;
        client.writer =
            Some(self.settings.writer.clone()).filter(|writer| *writer != Writer::default());
        client.waits = self.settings.options.wait_for_jobs;
        Ok(Store::Remote(client))
    }

    /// Opens the database itself, for a `command` that can't work through a server.
    pub(crate) fn open_here(&self, command: &str) -> Result<Memwell> {
        self.expect_no_server(command)?;
        let location = postgres::with_environment(self.location()?)?;
        let store = Memwell::open(&location, self.settings.options.clone())?;
        Ok(store.as_writer(self.settings.writer.clone(), Trust::Owner))
    }

    /// Opens a database that exists already. A mistyped path mustn't pass for an empty store.
    pub(crate) fn open_existing(&self, command: &str) -> Result<Memwell> {
        self.expect_no_server(command)?;
        let location = self.location()?;
        let is_file = !location.contains("://") && !ConnectionString::is_one(&location);
        if is_file && !Path::new(&location).exists() {
            return Err(Failure::new(format!("there is no store {location}"), "check --db"));
        }
        self.open_here(command)
    }

    pub(crate) fn expect_no_server(&self, command: &str) -> Result {
        self.settings.url.as_ref().map_or(Ok(()), |_| Err(settings::not_through_a_server(command)))
    }

    pub(crate) fn location(&self) -> Result<String> {
        self.settings.db.clone().map_or_else(settings::default_db, Ok)
    }

    /// Opens the store so that writes name `channel`, with no more trust than `ceiling`. On a server,
    /// the key decides both.
    pub(crate) fn open_through(&self, channel: &str, ceiling: Trust) -> Result<Store> {
        Ok(match self.open()? {
            Store::Local(store) => {
                Store::Local(store.as_writer(self.settings.writer.through(channel)?, ceiling))
            }
            remote => remote,
        })
    }

    pub(crate) fn space(&self, store: &Store) -> Space {
        store.space(self.settings.space.clone().unwrap_or_default())
    }

    /// The space that was named, else the id's own.
    pub(crate) fn space_of(&self, id: MemoryId) -> Result<Space> {
        self.space_in(&self.open()?, id)
    }

    /// The space that was named, else the id's own, in a store that is open already.
    pub(crate) fn space_in(&self, store: &Store, id: MemoryId) -> Result<Space> {
        if self.settings.space.is_some() {
            return Ok(self.space(store));
        }
        Ok(store.space(store.call(ops::Locate { id: id.to_string(), spaces: Vec::new() })?.space))
    }

    /// A whole id, or a short one of the space that was named, else of any.
    pub(crate) fn find_id(&self, store: &Store, text: &str) -> Result<MemoryId> {
        if let Ok(id) = text.parse() {
            return Ok(id);
        }
        let spaces = self.spaces(store)?.iter().map(|space| space.name().clone()).collect();
        let located = store.call(ops::Locate { id: text.into(), spaces });
        located.map(|located| located.id).map_err(|error| match error.kind() {
            ErrorKind::Invalid => Failure::from(error).with_status(Status::Usage),
            _ => error.into(),
        })
    }

    /// The space that was named, else all of them.
    pub(crate) fn spaces(&self, store: &Store) -> Result<Vec<Space>> {
        let all = if self.settings.space.is_none() {
            store.call(ops::ListSpaces {})?.spaces
        } else {
            Vec::new()
        };
        if all.is_empty() {
            return Ok(vec![self.space(store)]);
        }
        Ok(all.into_iter().map(|found| store.space(found.name)).collect())
    }

    /// The folders on this machine that mirror the store.
    pub(crate) fn mirrors(&self) -> Mirrors {
        let notices = Arc::clone(&self.notices);
        let observer = Box::new(move |notice| match notice {
            Notice::Note(text) => notices.note(&text),
            Notice::Guarded(text) => notices.guarded(&text),
            Notice::Warning(error) => notices.warn(&error.into()),
        });
        Mirrors { registry: self.mirror_registry().ok(), limits: self.limits(), observer }
    }

    /// Named by a digest of the store's location, since a URL may hold a password.
    fn mirror_registry(&self) -> Result<PathBuf> {
        let location = self.settings.url.clone().map_or_else(|| self.location(), Ok)?;
        let location = std::fs::canonicalize(&location).unwrap_or(location.into());
        let name = files::name_by_digest(location.as_os_str().as_encoded_bytes());
        Ok(Path::new(&settings::default_db()?).with_file_name("mirrors").join(name))
    }

    /// Reads a text file, in whichever encoding it was saved.
    pub(crate) fn text_file(&self, path: &Path) -> Result<String> {
        let read = || -> Result<_> {
            let file = File::open(path).map_err(|error| Failure::new(error, "check the path"))?;
            Ok(read_text(&files::whole_document(file, &self.limits())?, None)?)
        };
        let FileText { text, warnings, .. } =
            read().map_err(|failure| failure.within(path.display()))?;
        for warning in warnings {
            self.notices.note(&format!("{}: {warning}", path.display()));
        }
        Ok(text)
    }

    /// A request with the config file's defaults. `template` overrides the file's template.
    pub(crate) fn context_request(&self, template: Option<&Path>) -> Result<ContextRequest> {
        let table = &self.settings.context;
        let mut request = ContextRequest::new(table.budget);
        let template = template.or(table.template.as_deref().map(Path::new));
        request.template = template.map(|path| self.text_file(path)).transpose()?;
        request.nudge_every = table.nudge_every;
        Ok(request)
    }

    /// Says why a result is empty: with `otherwise`, unless the whole space is.
    pub(crate) fn explain_empty(&self, store: &Store, otherwise: Option<&str>) -> Result {
        let name = self.space(store).name().clone();
        let mut filled = store.call(ops::ListSpaces {})?.spaces;
        filled.retain(|space| space.memories > 0);
        if filled.iter().any(|space| space.name == name) {
            if let Some(note) = otherwise.filter(|_| !self.output.is_json()) {
                self.notices.note(note);
            }
            return Ok(());
        }
        let distance = |other: &SpaceName| {
            strsim::damerau_levenshtein(
                &other.as_str().to_lowercase(),
                &name.as_str().to_lowercase(),
            )
        };
        let next_step =
            match filled.iter().map(|space| &space.name).min_by_key(|name| distance(name)) {
                Some(near) if distance(near) <= 2 => format!("did you mean `{near}`?"),
                Some(_) => "`memwell spaces` lists the others".into(),
                None => "add some with `memwell remember` or `memwell import`".into(),
            };
        self.notices.note(&format!("no memories in space `{name}`; {next_step}"));
        Ok(())
    }
}
