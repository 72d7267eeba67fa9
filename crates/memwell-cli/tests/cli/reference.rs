use memwell_testkit::Database;

use crate::support::*;

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/commands.md");

#[test]
fn the_command_reference_is_the_binarys_help() {
    let database = Database::sqlite();
    let help = |args: &[&str]| run(memwell(&database, args).arg("-h"), "").out;
    let overview = help(&[]);
    let mut page =
        format!("# Commands\n\nGenerated from `memwell -h`.\n\n```text\n{overview}```\n");
    let listed = overview.lines().skip_while(|line| *line != "Commands:").skip(1);
    for command in listed.map_while(|line| line.split_whitespace().next()).filter(|c| *c != "help")
    {
        let help = help(&[command]);
        let own: Vec<_> =
            help.trim_end().split("\n\n").filter(|part| !part.starts_with("Everywhere:")).collect();
        page += &format!("\n## {command}\n\n```text\n{}\n```\n", own.join("\n\n"));
    }
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(PAGE, &page).unwrap();
    }
    assert!(std::fs::read_to_string(PAGE).unwrap() == page, "stale: rerun with UPDATE_DOCS=1");
}
