use std::ops::Deref;
use std::sync::{Arc, Mutex};

use memwell::{
    Event, Imported, ListRequest, Memory, MemoryId, Memwell, Model, NewMemory, Options,
    RecallRequest, Space,
};
use memwell_testkit::Database;

/// An open store and its default space. It must pass `check` when the test ends.
pub(crate) struct Fixture {
    pub(crate) store: Memwell,
    space: Space,
    events: Arc<Mutex<Vec<Event>>>,
}

pub(crate) fn by_keyword(database: &Database) -> Fixture {
    open(database, |options| options.model = Some(Model::None))
}

pub(crate) fn with_model(database: &Database) -> Fixture {
    open(database, |options| options.model_cache = memwell_testkit::model_cache())
}

/// Offline and without a model in the cache, unless `adjust` says otherwise.
pub(crate) fn open(database: &Database, adjust: impl FnOnce(&mut Options)) -> Fixture {
    let events = Arc::new(Mutex::new(Vec::new()));
    let (mut options, heard) =
        (Options::new(database.folder().join("models")), Arc::clone(&events));
    options.model_endpoint = None;
    options.observer = Arc::new(move |event| heard.lock().unwrap().push(event.clone()));
    adjust(&mut options);
    let store = Memwell::open(&database.location, options).unwrap();
    Fixture { space: store.space(Default::default()), store, events }
}

impl Fixture {
    pub(crate) fn named(&self, name: &str) -> Space {
        self.store.space(name.parse().unwrap())
    }

    pub(crate) fn say(&self, text: &str) -> MemoryId {
        self.remember(NewMemory::new(text)).unwrap().id.unwrap()
    }

    pub(crate) fn add(&self, memories: impl IntoIterator<Item = NewMemory>) -> Imported {
        self.import((1..).zip(memories), |line: u32, error| panic!("line {line}: {error}")).unwrap()
    }

    pub(crate) fn texts(&self, request: &RecallRequest) -> Vec<String> {
        self.recall(request).unwrap().hits.into_iter().map(|hit| hit.memory.text).collect()
    }

    pub(crate) fn best(&self, query: &str) -> String {
        self.texts(&RecallRequest::new(query)).into_iter().next().unwrap_or_default()
    }

    /// Takes the events so far, and counts those that `wanted` picks.
    pub(crate) fn heard(&self, wanted: impl Fn(&Event) -> bool) -> usize {
        self.events.lock().unwrap().drain(..).filter(wanted).count()
    }
}

impl Deref for Fixture {
    type Target = Space;

    fn deref(&self) -> &Space {
        &self.space
    }
}

impl Drop for Fixture {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            assert_eq!(self.store.check().unwrap().problems, [""; 0]);
        }
    }
}

pub(crate) fn message(text: impl Into<String>, adjust: impl FnOnce(&mut NewMemory)) -> NewMemory {
    let mut message = NewMemory::new(text);
    adjust(&mut message);
    message
}

pub(crate) fn said_on(at: &str, text: &str) -> NewMemory {
    message(text, |message| message.at = Some(at.parse().unwrap()))
}

pub(crate) fn with_ref(reference: &str, text: &str) -> NewMemory {
    message(text, |message| message.reference = Some(reference.into()))
}

/// Distinct messages in sessions of twenty, about nothing that a test asks for.
pub(crate) fn small_talk(count: usize) -> impl Iterator<Item = NewMemory> {
    const THINGS: [&str; 7] = ["order", "weather", "error", "lunch", "path", "meeting", "status"];
    (0..count).map(|n| {
        let text =
            format!("I think the {} and the {} were fine, take {n}.", THINGS[n % 7], THINGS[n % 5]);
        message(text, |message| {
            message.session = Some(format!("talk-{}", n / 20));
            message.at = Some("2025-01-01T00:00:00Z".parse().unwrap());
        })
    })
}

pub(crate) fn everything(space: &Space) -> Vec<Memory> {
    let mut request = ListRequest::default();
    request.limit = usize::MAX;
    space.list(&request).unwrap().memories
}
