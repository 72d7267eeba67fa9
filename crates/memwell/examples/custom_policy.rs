//! A policy of one's own: it reads assignments such as "Mei owns BUG-7" beside what `heuristic` does.
//!
//! Run it with `cargo run --example custom_policy`.

use std::sync::Arc;

use memwell::policy::{Batch, Claim, Heuristic, MemoryPolicy, Meter};
use memwell::{Memory, Memwell, Model, NewMemory, Ontology, Options, Relation, Statement};

struct Assignments;

impl MemoryPolicy for Assignments {
    fn name(&self) -> &str {
        "assignments"
    }

    fn extract(&self, batch: &Batch, meter: &mut Meter) -> memwell::Result<Vec<Claim>> {
        let mut claims = Heuristic.extract(batch, meter)?;
        claims.extend(batch.memories.iter().filter_map(assignment));
        Ok(claims)
    }
}

fn assignment(memory: &Memory) -> Option<Claim> {
    let (person, ticket) = memory.text.split_once(" owns ")?;
    Some(Claim::new(memory.id, &memory.text, Statement::new(ticket, "owned_by", person)))
}

/// Returns the facts that hold in the end.
fn run() -> Result<Vec<String>, Box<dyn std::error::Error>> {
    let folder = tempfile::tempdir()?;
    let mut options = Options::new(folder.path().join("models"));
    options.model = Some(Model::None);
    options.policy = Arc::new(Assignments);
    let store = Memwell::open(&folder.path().join("memwell.db").display().to_string(), options)?;
    let space = store.space("team".parse()?);

    // A ticket has one owner at a time. The engine does the superseding.
    let mut ontology = Ontology::default();
    let mut owned_by = Relation::default();
    owned_by.single = true;
    ontology.relations.insert("owned_by".into(), owned_by);
    space.set_ontology(ontology)?;

    for text in ["Mei owns BUG-7", "I live in Taipei", "Ken owns BUG-7"] {
        space.remember(NewMemory::new(text))?;
    }
    Ok(space.facts(&Default::default())?.facts.into_iter().map(|fact| fact.text).collect())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    run().map(|facts| println!("{}", facts.join("\n")))
}

#[test]
fn the_latest_owner_holds() {
    assert_eq!(run().expect("the example"), ["BUG-7 owned by Ken", "The user lives in Taipei"]);
}
