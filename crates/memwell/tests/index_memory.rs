//! The index cache against what the allocator counts. It is a program of its own, since an
//! allocator counts for the whole process.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering};

use memwell::{Memwell, Model, NewMemory, Ontology, Options, RecallRequest, Relation, SpaceName};
use memwell_testkit::Database;
use serde_json::json;

/// What a block costs beside its content.
const HEADER_BYTES: usize = 16;

static LIVE_BYTES: AtomicUsize = AtomicUsize::new(0);

struct Counting;

// SAFETY: Each call goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        LIVE_BYTES.fetch_add(layout.size() + HEADER_BYTES, Ordering::Relaxed);
        // SAFETY: The caller keeps the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        LIVE_BYTES.fetch_sub(layout.size() + HEADER_BYTES, Ordering::Relaxed);
        // SAFETY: The caller keeps the same contract.
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

struct Case {
    name: &'static str,
    spaces: usize,
    memories: usize,
    memory: fn(usize) -> NewMemory,
    has_ontology: bool,
    has_model: bool,
}

fn chat(number: usize) -> NewMemory {
    let mut memory =
        NewMemory::new(format!("Kiln {number} was fired on day{} again.", number % 50));
    memory.session = Some(format!("a-session-with-a-long-name-{}", number / 4));
    memory
}

fn with_fact(number: usize) -> NewMemory {
    NewMemory::new(format!("I like kiln{number}."))
}

fn with_metadata(number: usize) -> NewMemory {
    let mut memory = chat(number);
    memory.metadata.insert("mem0".into(), json!({"user_id": "mei", "run": {"n": number}}));
    memory.tags = vec![format!("tag-{number}")];
    memory
}

fn space_name(number: usize) -> SpaceName {
    format!("user-{number}").parse().expect("it is a valid name")
}

fn open(database: &Database, case: &Case, cache_bytes: usize) -> memwell::Result<Memwell> {
    let mut options = Options::new(memwell_testkit::model_cache());
    options.model = (!case.has_model).then_some(Model::None);
    options.model_endpoint = None;
    options.index_cache_bytes = cache_bytes;
    Memwell::open(&database.location, options)
}

fn fill(store: &Memwell, case: &Case) -> memwell::Result<()> {
    for number in 0..=case.spaces {
        let space = store.space(space_name(number));
        space.remember_all((0..case.memories).map(case.memory).collect())?;
        if case.has_ontology {
            let mut ontology = Ontology::default();
            ontology.relations.extend((0..50).map(|n| (format!("r{n}"), Relation::default())));
            space.set_ontology(ontology)?;
        }
    }
    Ok(())
}

/// What the heap and the gauge have grown by, once each space has been searched.
fn growth(store: &Memwell, case: &Case) -> memwell::Result<(f64, f64)> {
    let search = |number| {
        let mut request = RecallRequest::new("When was the kiln fired?");
        request.counts_as_use = false;
        store.space(space_name(number)).recall(&request)?;
        request.filter.metadata.push("mem0.user_id=mei".parse()?);
        store.space(space_name(number)).recall(&request)
    };
    // The first search also loads what all spaces share.
    search(0)?;
    let gauge = store.health()?.index_bytes as f64;
    let heap = LIVE_BYTES.load(Ordering::Relaxed) as f64;
    for number in 1..=case.spaces {
        search(number)?;
    }
    Ok((
        LIVE_BYTES.load(Ordering::Relaxed) as f64 - heap,
        store.health()?.index_bytes as f64 - gauge,
    ))
}

#[test]
fn the_gauge_is_true_and_the_cap_holds() -> memwell::Result<()> {
    let tiny = Case {
        name: "one memory",
        spaces: 60,
        memories: 1,
        memory: chat,
        has_ontology: false,
        has_model: false,
    };
    for case in [
        Case { name: "one fact", memory: with_fact, ..tiny },
        Case { name: "an ontology", spaces: 10, has_ontology: true, ..tiny },
        Case { name: "one vector", spaces: 20, has_model: true, ..tiny },
        Case { name: "chats", spaces: 6, memories: 300, ..tiny },
        Case { name: "facts", spaces: 6, memories: 100, memory: with_fact, ..tiny },
        Case { name: "metadata", spaces: 6, memories: 300, memory: with_metadata, ..tiny },
        tiny,
    ] {
        let database = Database::sqlite();
        fill(&open(&database, &case, 0)?, &case)?;

        let (heap, gauge) = growth(&open(&database, &case, usize::MAX)?, &case)?;
        println!("{}: the heap grew by {heap} bytes, and the gauge by {gauge}", case.name);
        assert!((0.9..1.4).contains(&(gauge / heap)), "{}", case.name);

        let cap = heap / 3.0;
        let (capped_heap, _) = growth(&open(&database, &case, cap as usize)?, &case)?;
        assert!(capped_heap < 1.1 * cap, "{}: {capped_heap} bytes under a cap of {cap}", case.name);
    }
    Ok(())
}
