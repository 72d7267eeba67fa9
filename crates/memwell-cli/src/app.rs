//! What a command runs with.

use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use memwell::{ContextRequest, ErrorKind, Limits, MemoryId, Memwell, Space, SpaceName, Trust};
use memwell_formats::documents;

use crate::failure::{Failure, Result, Status};
use crate::flags::{self, GlobalFlags};
use crate::notices::Notices;
use crate::output::Output;
use crate::settings::{self, Settings};

pub(crate) struct App {
    pub(crate) settings: Settings,
    pub(crate) output: Output,
    pub(crate) notices: Arc<Notices>,
    /// The store was named on the command line itself.
    pub(crate) has_db_flag: bool,
}

impl App {
    pub(crate) fn new(flags: GlobalFlags) -> Result<Self> {
        let (output, has_db_flag) = (Output::new(flags.json), flags.db.is_some());
        let (mut settings, notices) = (Settings::resolve(flags)?, Arc::new(Notices::default()));
        let observer = Arc::clone(&notices);
        settings.options.observer = Arc::new(move |event| observer.observe(event));
        for warning in settings.options.guard.warnings() {
            notices.warn(&Failure::new(
                format!("in the guard's policy, {warning}"),
                "correct it; `memwell guard show --guard default` prints one to start from",
            ));
        }
        Ok(Self { settings, output, notices, has_db_flag })
    }

    pub(crate) fn limits(&self) -> Limits {
        self.settings.options.limits
    }

    pub(crate) fn open(&self) -> Result<Memwell> {
        let location = self.settings.db.clone().map_or_else(settings::default_db, Ok)?;
        let store = Memwell::open(&location, self.settings.options.clone())?;
        Ok(store.as_writer(self.settings.writer.clone(), Trust::Owner))
    }

    /// For a host: its writes name the channel, and get no more trust than `ceiling`.
    pub(crate) fn open_through(&self, channel: &str, ceiling: Trust) -> Result<Memwell> {
        Ok(self.open()?.as_writer(self.settings.writer.through(channel)?, ceiling))
    }

    pub(crate) fn space(&self, store: &Memwell) -> Space {
        store.space(self.settings.space.clone().unwrap_or_default())
    }

    /// The space that was named, else the id's own.
    pub(crate) fn space_of(&self, id: MemoryId) -> Result<Space> {
        self.space_in(&self.open()?, id)
    }

    /// As `space_of`, in a store that is open already.
    pub(crate) fn space_in(&self, store: &Memwell, id: MemoryId) -> Result<Space> {
        Ok(if self.settings.space.is_some() { self.space(store) } else { store.space_of(id)? })
    }

    /// A whole id, or a short one of the space that was named, else of any.
    pub(crate) fn find_id(&self, store: &Memwell, text: &str) -> Result<MemoryId> {
        if let Ok(id) = text.parse() {
            return Ok(id);
        }
        let names: Vec<_> = self.spaces(store)?.iter().map(|space| space.name().clone()).collect();
        store.find_id(text, &names).map_err(|error| match error.kind() {
            ErrorKind::Invalid => Failure::from(error).with_status(Status::Usage),
            _ => error.into(),
        })
    }

    /// The space that was named, else all of them.
    pub(crate) fn spaces(&self, store: &Memwell) -> Result<Vec<Space>> {
        let all = if self.settings.space.is_none() { store.spaces()? } else { Vec::new() };
        if all.is_empty() {
            return Ok(vec![self.space(store)]);
        }
        Ok(all.into_iter().map(|found| store.space(found.name)).collect())
    }

    /// In whichever encoding it was saved.
    pub(crate) fn text_file(&self, path: &Path) -> Result<String> {
        let read = || -> Result<_> {
            let file = File::open(path).map_err(|error| Failure::new(error, "check the path"))?;
            Ok(documents::decoded(&flags::whole_document(file, &self.limits())?)?)
        };
        let (text, warnings) = read().map_err(|failure| failure.within(path.display()))?;
        warnings.iter().for_each(|text| self.notices.note(&format!("{}: {text}", path.display())));
        Ok(text)
    }

    /// As the config file has it. `template` is a file to use in the place of that one's.
    pub(crate) fn context_request(&self, template: Option<&Path>) -> Result<ContextRequest> {
        let table = &self.settings.context;
        let mut request = ContextRequest::new(table.budget);
        let template = template.or(table.template.as_deref().map(Path::new));
        request.template = template.map(|path| self.text_file(path)).transpose()?;
        request.nudge_every = table.nudge_every;
        Ok(request)
    }

    /// Says why a result is empty: with `otherwise`, unless the whole space is.
    pub(crate) fn explain_empty(&self, store: &Memwell, otherwise: Option<&str>) -> Result {
        let name = self.space(store).name().clone();
        let mut filled = store.spaces()?;
        filled.retain(|space| space.memories > 0);
        if filled.iter().any(|space| space.name == name) {
            otherwise
                .filter(|_| !self.output.is_json())
                .into_iter()
                .for_each(|t| self.notices.note(t));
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
