use memwell_testkit::Database;

use crate::support::*;

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/commands.md");

fn listed_in(help: &str) -> impl DoubleEndedIterator<Item = String> {
    let lines = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let names = lines.map_while(|line| line.split_whitespace().next());
    names.filter(|name| *name != "help").map(String::from).collect::<Vec<_>>().into_iter()
}

#[test]
fn the_command_reference_is_the_binarys_help() {
    let database = Database::sqlite();
    let help = |args: &[&str]| run(memwell(&database, args).arg("-h"), "").out;
    let overview = help(&[]);
    let mut page =
        format!("# Commands\n\nGenerated from `memwell -h`.\n\n```text\n{overview}```\n");
    let mut waiting: Vec<_> = listed_in(&overview).rev().map(|command| vec![command]).collect();
    while let Some(path) = waiting.pop() {
        let help = help(&path.iter().map(String::as_str).collect::<Vec<_>>());
        let own: Vec<_> =
            help.trim_end().split("\n\n").filter(|part| !part.starts_with("Everywhere:")).collect();
        let level = "#".repeat(path.len() + 1);
        page += &format!("\n{level} {}\n\n```text\n{}\n```\n", path.join(" "), own.join("\n\n"));
        waiting.extend(listed_in(&help).rev().map(|command| [&path[..], &[command]].concat()));
    }
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(PAGE, &page).unwrap();
    }
    assert!(std::fs::read_to_string(PAGE).unwrap() == page, "stale: rerun with UPDATE_DOCS=1");
}
