//! Times each operation in a space of a usual size and in one ten times as large:
//! `cargo bench --bench scaling -- [--size MEMORIES] [--no-model] [PART OF A NAME]`.

use std::cell::{Cell, RefCell};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::time::Instant;

use clap::Parser;
use memwell::{
    AroundRequest, CompactRequest, CorrectRequest, EndRequest, ForgetRequest, GraphRequest,
    MemoryId, Memwell, Model, NewFact, NewMemory, Options, PageEdit, PageKind, PageRequest, Paging,
    Result, Role, SessionRequest, Space, Statement, UndoRequest,
};
use memwell_testkit::{Database, model_cache};
use serde_json::{Value, json};

const RUNS: usize = 15;
const MOST_RATIO: f64 = 2.0;

#[derive(Parser)]
struct Args {
    /// Only the operations whose names contain this
    #[arg(default_value = "")]
    filter: String,
    /// The messages of the smaller space
    #[arg(long, default_value_t = 10_000)]
    size: usize,
    /// Keywords only
    #[arg(long)]
    no_model: bool,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

type Step = fn(&Sample) -> Result<()>;
const NOTHING: Step = |_| Ok(());

/// Each has a name, a step that isn't timed, and the step that is.
const OPERATIONS: &[(&str, Step, Step)] = &[
    ("a write that yields a fact", NOTHING, Sample::say_fact),
    ("recall after such a write", Sample::say_fact, Sample::recall),
    ("a page of facts", NOTHING, |it| it.space.facts(&Default::default()).map(drop)),
    ("recall after an edit", Sample::edit, Sample::recall),
    ("recall after an item's overwrite", |it| it.put_item(0), Sample::recall),
    ("recall with match on role", NOTHING, |it| {
        let fields = json!({"query": it.question(), "match": {"eq": [["role"], "assistant"]}});
        let hits = it.space.recall(&request(fields))?.hits;
        assert!(hits.iter().all(|hit| hit.memory.role == Role::Assistant));
        Ok(())
    }),
    ("context with a session", NOTHING, |it| it.context(json!("long"), json!([]))),
    ("a dream after one new message", Sample::say, Sample::dream),
    ("recall", NOTHING, Sample::recall),
    ("context", NOTHING, |it| it.context(Value::Null, json!([]))),
    ("context beside a session", NOTHING, |it| it.context(json!("long"), json!(["recall"]))),
    ("remember", NOTHING, Sample::say),
    ("import 20 messages", NOTHING, |it| it.import((0..20).map(|_| message(it.next(), "new")))),
    ("import a document", NOTHING, |it| {
        let text = sentence(it.next());
        let document = json!({"location": it.next().to_string(), "format": "markdown", "sections": [{"text": text}]});
        it.space.import_document(request(document)).map(drop)
    }),
    ("a document's new version", NOTHING, |it| {
        let document = json!({"location": "notes.md", "format": "markdown", "sections": [{"text": sentence(it.next())}]});
        it.space.import_document(request(document)).map(drop)
    }),
    ("a dream after a new fact", Sample::say_fact, Sample::dream),
    ("get", NOTHING, |it| it.space.get(it.take_message()).map(drop)),
    ("around", NOTHING, |it| it.space.around(&AroundRequest::new(it.take_message())).map(drop)),
    ("list", NOTHING, |it| it.space.list(&Default::default()).map(drop)),
    ("edit", NOTHING, Sample::edit),
    ("forget", NOTHING, |it| it.space.forget(&ForgetRequest::ids([it.take_message()])).map(drop)),
    ("archive", NOTHING, |it| it.space.archive(&[it.take_message()]).map(drop)),
    ("add a fact", NOTHING, Sample::add_fact),
    ("correct a fact", Sample::add_fact, |it| {
        let mut correction = CorrectRequest::new(it.last_fact());
        correction.object = Some(word(it.next()));
        it.space.correct_fact(correction).map(drop)
    }),
    ("end a fact", Sample::add_fact, |it| {
        it.space.end_fact(&EndRequest::new(it.last_fact())).map(drop)
    }),
    ("undo a fact", Sample::add_fact, |it| {
        it.space.undo_fact(&UndoRequest::new(it.last_fact())).map(drop)
    }),
    ("merge entities", Sample::add_fact, |it| {
        it.space.merge_entities(&format!("kiln{}", it.counter.get() - 1), "kiln0").map(drop)
    }),
    ("why", Sample::add_fact, |it| it.space.why(it.last_fact()).map(drop)),
    ("a fact's history", Sample::add_fact, |it| it.space.fact_history(it.last_fact()).map(drop)),
    ("graph", NOTHING, |it| it.space.graph(&GraphRequest::new("user")).map(drop)),
    ("a page of entities", NOTHING, |it| it.space.entities().map(drop)),
    ("set a block", NOTHING, |it| {
        let edit = PageEdit::Set(sentence(it.next()));
        it.space.write_page(PageRequest::new(PageKind::Block, "notes", edit)).map(drop)
    }),
    ("write a file", NOTHING, |it| it.write_file(0)),
    ("read a file", NOTHING, |it| it.space.page(PageKind::File, "/memories/0.md").map(drop)),
    ("a page of files", NOTHING, |it| it.space.pages(PageKind::File).map(drop)),
    ("overwrite an item", NOTHING, |it| it.put_item(0)),
    ("get an item", NOTHING, |it| {
        it.space.item(&request(json!({"namespace": ["shelf0"], "key": "0"}))).map(drop)
    }),
    ("a namespace's items", NOTHING, |it| {
        it.space.items(&request(json!({"prefix": ["shelf0"]}))).map(drop)
    }),
    ("put a checkpoint", NOTHING, Sample::put_checkpoint),
    ("the last checkpoint", NOTHING, |it| {
        let latest = json!({"session": "run", "namespace": "", "limit": 1});
        it.space.checkpoints(&request(latest)).map(drop)
    }),
    ("a short session", NOTHING, |it| it.space.session(&SessionRequest::new("s0")).map(drop)),
    ("compact a short session", NOTHING, |it| {
        let session = format!("s{}", it.next() % RUNS);
        it.space.compact(&CompactRequest::new(session).tokens(100).keep(2)).map(drop)
    }),
    ("a page of sessions", NOTHING, |it| it.space.sessions().map(drop)),
    ("a page of the log", NOTHING, |it| it.space.log(&Default::default()).map(drop)),
    ("one change of the feed", NOTHING, |it| {
        it.space.feed(&request(json!({"limit": 1}))).map(drop)
    }),
    ("roll back a session", Sample::say, |it| {
        it.space.rollback(&request(json!({"session": "latest"}))).map(drop)
    }),
    ("list the few held writes", NOTHING, |it| it.space.held(&Default::default()).map(drop)),
    ("jobs, with none waiting", NOTHING, |it| it.space.jobs().map(drop)),
    ("export", NOTHING, |it| it.space.export(&mut std::io::sink()).map(drop)),
    ("stats", NOTHING, |it| it.space.stats().map(drop)),
    ("growth", NOTHING, |it| it.space.growth().map(drop)),
];

fn main() -> Result<()> {
    let args = Args::parse();
    let samples = [Sample::new(args.size, &args)?, Sample::new(10 * args.size, &args)?];
    let [plain_small, plain_large] = median_times(&samples, NOTHING, Sample::recall)?;
    println!("| Operation | {} | {} | Ratio | Over recall's |", args.size, 10 * args.size);
    println!("|---|---|---|---|---|");
    for &(name, prepare, timed) in OPERATIONS.iter().filter(|it| it.0.contains(&args.filter)) {
        let [small, large] = median_times(&samples, prepare, timed)?;
        let ratio = large / small;
        let mark = if ratio > MOST_RATIO { " (grows)" } else { "" };
        let relative = match name.starts_with("recall ") {
            true => format!("{:.1}", ratio / (plain_large / plain_small)),
            false => String::new(),
        };
        println!("| {name} | {small:.2} ms | {large:.2} ms | {ratio:.1}{mark} | {relative} |");
    }
    Ok(())
}

/// In milliseconds. The two spaces take turns, so that noise falls on both alike.
fn median_times(samples: &[Sample; 2], prepare: Step, timed: Step) -> Result<[f64; 2]> {
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..RUNS {
        for (sample, times) in samples.iter().zip(&mut times) {
            prepare(sample)?;
            let start = Instant::now();
            timed(sample)?;
            times.push(start.elapsed().as_secs_f64() * 1000.0);
        }
    }
    Ok(times.map(|mut times| *times.select_nth_unstable_by(RUNS / 2, f64::total_cmp).1))
}

/// A filled space in a store of its own.
struct Sample {
    space: Space,
    messages: RefCell<Vec<MemoryId>>,
    last_fact: Cell<Option<MemoryId>>,
    /// Makes each text and question another.
    counter: Cell<usize>,
    _database: Database,
}

impl Sample {
    /// Everything in it grows with `size`.
    fn new(size: usize, args: &Args) -> Result<Self> {
        let database = Database::sqlite();
        let mut options = Options::new(model_cache());
        options.model = args.no_model.then_some(Model::None);
        let store = Memwell::open(&database.location, options)?.paged(Paging::new(20, None));
        let sample = Self {
            space: store.space(Default::default()),
            messages: RefCell::default(),
            last_fact: Cell::new(None),
            counter: Cell::new(1 << 30),
            _database: database,
        };
        sample.import((0..size).map(|number| message(number, &format!("s{}", number / 25))))?;
        let mut messages = sample.space.list(&request(json!({"limit": size})))?.memories;
        // Their random ids spread the edits over the space.
        messages.sort_by_key(|memory| memory.id);
        sample.messages.replace(messages.into_iter().map(|memory| memory.id).collect());
        sample.import((0..size / 5).map(liking))?;
        sample.import((0..size / 20).map(|number| message(size + number, "long")))?;
        for number in 0..size / 50 {
            sample.put_item(number)?;
            sample.write_file(number)?;
            sample.put_checkpoint()?;
        }
        while sample.space.dream(&Default::default())?.sessions_left > 0 {}
        Ok(sample)
    }

    fn next(&self) -> usize {
        self.counter.replace(self.counter.get() + 1)
    }

    fn take_message(&self) -> MemoryId {
        self.messages.borrow_mut().pop().expect("--size leaves a message for each run")
    }

    fn last_fact(&self) -> MemoryId {
        self.last_fact.get().expect("one has been added")
    }

    fn question(&self) -> String {
        format!("Where did my {} {} go?", word(self.next()), word(self.next()))
    }

    fn import(&self, memories: impl Iterator<Item = NewMemory>) -> Result<()> {
        self.space.import(memories.map(|it| ((), it)), |(), error| panic!("{error}")).map(drop)
    }

    fn say(&self) -> Result<()> {
        self.space.remember(message(self.next(), "latest")).map(drop)
    }

    fn say_fact(&self) -> Result<()> {
        assert_eq!(self.space.remember(liking(self.next()))?.facts.len(), 1);
        Ok(())
    }

    fn add_fact(&self) -> Result<()> {
        let statement = Statement::new("user", "owns", format!("kiln{}", self.next()));
        self.last_fact.set(Some(self.space.add_fact(NewFact::new(statement))?.id));
        Ok(())
    }

    fn recall(&self) -> Result<()> {
        self.space.recall(&request(json!({"query": self.question()}))).map(drop)
    }

    fn context(&self, session: Value, layers: Value) -> Result<()> {
        let query = self.question();
        let fields = json!({"query": query, "budget": 2000, "session": session, "layers": layers});
        self.space.context(&request(fields)).map(drop)
    }

    fn edit(&self) -> Result<()> {
        let edit = json!({"id": self.take_message(), "text": sentence(self.next())});
        self.space.edit(request(edit)).map(drop)
    }

    fn dream(&self) -> Result<()> {
        self.space.dream(&Default::default()).map(drop)
    }

    fn put_item(&self, number: usize) -> Result<()> {
        let namespace = [format!("shelf{}", number / 20)];
        let value = json!({"note": sentence(self.next())});
        let item = json!({"namespace": namespace, "key": number.to_string(), "value": value});
        self.space.put_item(request(item)).map(drop)
    }

    fn write_file(&self, number: usize) -> Result<()> {
        let path = format!("/memories/{number}.md");
        let edit = PageEdit::Set(sentence(self.next()));
        self.space.write_page(PageRequest::new(PageKind::File, path, edit)).map(drop)
    }

    fn put_checkpoint(&self) -> Result<()> {
        let checkpoint = json!({"session": "run", "id": self.next().to_string(), "state": "AAAA"});
        self.space.put_checkpoint(&request(checkpoint))
    }
}

fn request<T: serde::de::DeserializeOwned>(fields: Value) -> T {
    serde_json::from_value(fields).expect("the fields are the request's")
}

fn message(number: usize, session: &str) -> NewMemory {
    let mut message = NewMemory::new(sentence(number));
    message.session = Some(session.into());
    message.role = if number.is_multiple_of(2) { Role::User } else { Role::Assistant };
    message
}

fn liking(number: usize) -> NewMemory {
    NewMemory::new(format!("I like kiln{number}."))
}

fn sentence(number: usize) -> String {
    let [a, b, c, d, e, f] = std::array::from_fn(|place| word(6 * number + place));
    format!("The {a} {b} of the {c} went to the {d} {e} with a {f}.")
}

/// One of 8,000 made-up words, which are as unevenly frequent as a language's.
fn word(seed: usize) -> String {
    let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one(seed);
    let uniform = hash as f64 / u64::MAX as f64;
    let rank = 8000_f64.powf(uniform) as usize;
    let consonant = |place: usize| char::from(b"bcdfghjklmnpqrstvwxz"[rank / place % 20]);
    format!("{}a{}o{}u", consonant(1), consonant(20), consonant(400))
}
