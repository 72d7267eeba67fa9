//! Whether forgetting takes time in proportion to what it erases: `cargo bench --bench forgetting`.

use std::error::Error;
use std::time::{Duration, Instant};

use memwell::{
    ForgetRequest, ForgetScope, Memwell, Model, NewMemory, Options, PageEdit, PageKind,
    PageRequest, Statement,
};
use memwell_testkit::Database;

const SMALL: usize = 10_000;
const LARGE: usize = 100_000;
/// The most that ten times as many memories may cost.
const MOST_RATIO: f64 = 15.0;
const RUNS: usize = 3;
const THINGS: [&str; 7] = ["invoice", "kiln", "parcel", "meeting", "garden", "release", "recipe"];

fn main() -> Result<(), Box<dyn Error>> {
    let source = ForgetScope::Source("history".into());
    let cases = [
        ("--source", source.clone(), false),
        ("--source, beside files", source, true),
        ("--entity", ForgetScope::Entity("Kaohsiung".into()), false),
        ("--all", ForgetScope::All, false),
    ];
    let mut worst: f64 = 0.0;
    for (name, scope, has_files) in cases {
        let small = median_time(SMALL, &scope, has_files)?.as_secs_f64();
        let large = median_time(LARGE, &scope, has_files)?.as_secs_f64();
        println!(
            "{name}: {small:.2} s for {SMALL}, {large:.2} s for {LARGE}, ratio {:.1}",
            large / small
        );
        worst = worst.max(large / small);
    }
    if worst > MOST_RATIO {
        return Err(format!("a ratio of {worst:.1} is over {MOST_RATIO}").into());
    }
    Ok(())
}

fn median_time(count: usize, scope: &ForgetScope, has_files: bool) -> memwell::Result<Duration> {
    let mut times =
        (0..RUNS).map(|_| time(count, scope, has_files)).collect::<Result<Vec<_>, _>>()?;
    times.sort();
    Ok(times[RUNS / 2])
}

/// The files grow with the memories: 30 beside 10,000, and 300 beside 100,000.
fn time(count: usize, scope: &ForgetScope, has_files: bool) -> memwell::Result<Duration> {
    let database = Database::sqlite();
    let mut options = Options::new("unused");
    options.model = Some(Model::None);
    let space = Memwell::open(&database.location, options)?.space(Default::default());
    space.import((0..count).map(|number| ((), memory(number))), |(), error| panic!("{error}"))?;
    for number in 0..if has_files { count * 3 / 1000 } else { 0 } {
        let lines = (0..40).map(|line| format!("Step {line} of plan {number} is still open.\n"));
        let path = format!("/memories/plan-{number}.md");
        space.write_page(PageRequest::new(PageKind::File, path, PageEdit::Set(lines.collect())))?;
    }
    let start = Instant::now();
    let forgotten = space.forget(&ForgetRequest::new(scope.clone()))?;
    let elapsed = start.elapsed();
    assert_eq!(forgotten.erased, count as u64);
    Ok(elapsed)
}

/// One in twenty states a fact.
fn memory(number: usize) -> NewMemory {
    let thing = THINGS[number % THINGS.len()];
    let mut memory = NewMemory::new(format!(
        "The {thing} numbered {number} went to Kaohsiung on day {}. It was checked twice.",
        number % 365
    ));
    memory.source = Some("history".into());
    memory.session = Some(format!("session {}", number / 50));
    if number.is_multiple_of(20) {
        memory.fact = Some(Statement::new(format!("Person {number}"), "likes", thing).into());
    }
    memory
}
