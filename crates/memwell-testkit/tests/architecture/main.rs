//! The rules of ARCHITECTURE.md that the compiler doesn't enforce.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod imports;

use std::collections::BTreeSet;
use std::path::PathBuf;

use self::imports::{Path, edges};

/// The engine's modules, from the top.
const LAYERS: [&[&str]; 10] = [
    &["upkeep"],
    &["context", "recall", "browse"],
    &["pages", "sessions", "items", "checkpoints"],
    &["ingest"],
    &["ledger"],
    &["unit_of_work"],
    &["engine"],
    &["store"],
    &["index", "guard", "policy", "llm"],
    &["types", "panics"],
];

/// Plain types that name each other, and a grammar whose rules do.
const MAY_HAVE_CYCLES: [&str; 1] = ["memwell/types"];

fn crates() -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("..")
}

/// Each file's path under the crate's `src`, and its text without its tests.
fn sources(name: &str) -> Vec<(String, String)> {
    let root = crates().join(name).join("src");
    let mut sources = Vec::new();
    for entry in walkdir::WalkDir::new(&root) {
        let path = entry.unwrap().into_path();
        let file = path.strip_prefix(&root).unwrap().to_str().unwrap().replace('\\', "/");
        if file.ends_with(".rs") && !file.contains("tests") {
            let text = std::fs::read_to_string(path).unwrap();
            sources.push((file, text.split("#[cfg(test)]\nmod tests {").next().unwrap().into()));
        }
    }
    assert!(!sources.is_empty(), "{name}");
    sources
}

fn upward_imports(sources: &[(String, String)]) -> Vec<String> {
    let layer = |path: &Path| {
        let module = path.first()?.as_str();
        let layer = LAYERS.iter().position(|layer| layer.contains(&module));
        Some(layer.unwrap_or_else(|| panic!("the module {module} is in no layer")))
    };
    let is_upward =
        |(from, to): &(Path, Path)| layer(from).zip(layer(to)).is_some_and(|(a, b)| b < a);
    let upward = edges(sources).into_iter().filter(is_upward);
    upward.map(|(from, to)| format!("{} uses {}", from.join("/"), to.join("/"))).collect()
}

/// The uses between sibling modules that are part of a cycle. A module's files count as that module.
fn cycles(sources: &[(String, String)]) -> Vec<String> {
    let mut siblings = BTreeSet::new();
    for (from, to) in edges(sources) {
        let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
        if shared < from.len().min(to.len()) {
            siblings.insert((from[..=shared].join("/"), to[..=shared].join("/")));
        }
    }
    let on_a_cycle = siblings.iter().filter(|(from, to)| reachable(&siblings, to).contains(from));
    on_a_cycle.map(|(from, to)| format!("{from} uses {to}")).collect()
}

/// The modules that `start` uses, directly or through others.
fn reachable<'a>(uses: &'a BTreeSet<(String, String)>, start: &'a String) -> BTreeSet<&'a String> {
    let mut reached = BTreeSet::new();
    let mut waiting = vec![start];
    while let Some(module) = waiting.pop() {
        let used = uses.iter().filter(|(from, _)| from == module).map(|(_, to)| to);
        waiting.extend(used.filter(|to| reached.insert(*to)));
    }
    reached
}

/// The files of a crate with a line that `is_wanted` picks, whatever the spacing.
fn files_with(name: &str, is_wanted: impl Fn(&str) -> bool) -> Vec<String> {
    let found =
        sources(name).into_iter().filter(|(_, text)| is_wanted(&text.replace([' ', '\n'], "")));
    BTreeSet::from_iter(found.map(|(file, _)| file)).into_iter().collect()
}

#[test]
fn no_module_of_the_engine_uses_a_higher_layer() {
    assert_eq!(upward_imports(&sources("memwell")), [""; 0]);
}

#[test]
fn no_crate_has_a_cycle_between_modules() {
    let mut found = Vec::new();
    for entry in std::fs::read_dir(crates()).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        found.extend(cycles(&sources(&name)).iter().map(|cycle| format!("{name}/{cycle}")));
    }
    found.retain(|cycle| {
        !MAY_HAVE_CYCLES.iter().any(|folder| cycle.starts_with(&format!("{folder}/")))
    });
    assert_eq!(found, [""; 0]);
}

#[test]
fn an_upward_import_and_its_cycle_are_found_through_a_re_export() {
    let sources = [
        ("lib.rs", "mod store; mod upkeep; pub use crate::upkeep::Worker;"),
        ("store/mod.rs", "mod jobs;"),
        ("store/jobs.rs", "fn start() { crate::Worker::start(); }"),
        ("upkeep/mod.rs", "use crate::store::{self, Tx}; pub struct Worker;"),
    ]
    .map(|(file, text)| (file.into(), text.into()));
    assert_eq!(upward_imports(&sources), ["store/jobs uses upkeep"]);
    assert_eq!(cycles(&sources), ["store uses upkeep", "upkeep uses store"]);
}

#[test]
fn a_use_that_leads_from_one_cycle_to_another_is_part_of_neither() {
    let sources = [
        ("lib.rs", "mod a; mod b; mod c; mod d;"),
        ("a.rs", "use crate::b;"),
        ("b.rs", "use crate::{a, c};"),
        ("c.rs", "use crate::d;"),
        ("d.rs", "use crate::c;"),
    ]
    .map(|(file, text)| (file.into(), text.into()));
    assert_eq!(cycles(&sources), ["a uses b", "b uses a", "c uses d", "d uses c"]);
}

#[test]
fn what_a_space_holds_is_written_only_through_the_unit_of_work() {
    let writes = |text: &str| text.contains("store.write(") || text.contains("store.write_or");
    // The others write only counts, a lifetime that a read renews, and packed segments.
    let expected = [
        "engine/metering.rs",
        "engine/uses.rs",
        "items/reading.rs",
        "recall/snapshot/packing.rs",
        "unit_of_work/mod.rs",
    ];
    assert_eq!(files_with("memwell", writes), expected);
}

#[test]
fn the_engine_compares_no_kinds() {
    let compares =
        |text: &str| ["==Kind::", "!=Kind::", "kind,Kind::"].iter().any(|it| text.contains(it));
    assert_eq!(files_with("memwell", compares), [""; 0]);
}

#[test]
fn the_engines_messages_name_no_command() {
    let names_one = |text: &str| {
        text.contains("`memwell") && text.contains("with_hint") || text.contains("MEMWELL_")
    };
    assert_eq!(files_with("memwell", names_one), [""; 0]);
}

#[test]
fn the_formats_use_only_the_engines_types() {
    let opens_a_store = |text: &str| {
        ["Memwell::", "&Space,", ":Space,", "memwell::Space"].iter().any(|it| text.contains(it))
    };
    assert_eq!(files_with("memwell-formats", opens_a_store), [""; 0]);
}
