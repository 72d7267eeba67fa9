//! Blocks, files and skills.

use console::style;
use memwell::{Hold, Page, PageAction, PageKind};
use similar::{ChangeTag, TextDiff};

use super::{harmless, local_time, preview, table, with_guard_note};

pub(crate) fn written(page: &Page) -> String {
    let kind = page.kind;
    let name = harmless(&page.name);
    let done = match page.action {
        _ if let Some((Hold::Quarantined, id)) = page.held => {
            format!("The {kind} {name} is unchanged, and the edit is quarantined as {id}")
        }
        PageAction::Proposed => format!("Proposed a new version of the {kind} {name} to the owner"),
        PageAction::Deleted => {
            format!("Deleted the {kind} {name}; `memwell {kind} revert` brings it back")
        }
        _ => format!("The {kind} {name} is at version {}, with {}", page.version, size(page)),
    };
    with_guard_note(done, page.held.map(|(hold, _)| hold), &page.findings)
}

pub(crate) fn listing(pages: &[Page]) -> String {
    let row = |page: &Page| {
        let settings = &page.settings;
        let agents =
            (!settings.agents.is_empty()).then(|| format!("for {}", settings.agents.join(", ")));
        let facts = [Some(size(page)), settings.read_only.then(|| "read-only".into()), agents];
        let facts = harmless(&facts.into_iter().flatten().collect::<Vec<_>>().join(", "));
        let about = preview(settings.description.as_deref().unwrap_or(&page.text));
        vec![
            style(harmless(&page.name)).cyan().to_string(),
            format!("v{}", page.version),
            facts,
            about,
        ]
    };
    table(&pages.iter().map(row).collect::<Vec<_>>())
}

/// Each version with the first lines that it changed.
pub(crate) fn history(versions: &[Page]) -> String {
    let row = |(before, page): (&str, &Page)| {
        let changes: Vec<_> =
            changed_lines(before, &page.text).iter().take(4).map(|l| preview(l)).collect();
        let by = if page.generated { "dream" } else { page.trust.as_str() };
        let version = format!("v{}", page.version);
        let made = format!("{}, {by}", page.action);
        vec![version, format!("{} UTC", local_time(page.updated_at)), made, changes.join("\n")]
    };
    let earlier = [""].into_iter().chain(versions.iter().map(|page| page.text.as_str()));
    table(&earlier.zip(versions).map(row).collect::<Vec<_>>())
}

pub(crate) fn proposal(present: &str, proposal: &Page) -> String {
    let kind = proposal.kind;
    let name = harmless(&proposal.name);
    let by = if proposal.generated { "a dream" } else { "an agent" };
    let lines: Vec<_> =
        changed_lines(present, &proposal.text).iter().map(|line| harmless(line)).collect();
    let title = style(format!("The {kind} {name}, by {by}")).bold();
    let next = style(format!("memwell {kind} accept {name}, or reject")).dim();
    format!("{title}\n{}\n{next}", lines.join("\n"))
}

fn changed_lines(before: &str, after: &str) -> Vec<String> {
    let [before, after] = [before, after].map(|text| text.lines().collect::<Vec<_>>());
    let diff = TextDiff::configure()
        .timeout(std::time::Duration::from_millis(200))
        .diff_slices(&before, &after);
    let changes = diff.iter_all_changes().filter(|change| change.tag() != ChangeTag::Equal);
    changes.map(|change| format!("{} {}", change.tag(), change.value())).collect()
}

fn size(page: &Page) -> String {
    match (page.kind, page.settings.limit, page.text.chars().count()) {
        (PageKind::Block, Some(limit), length) => format!("{length} of {limit} characters"),
        (.., length) => super::count(length as u64, "character", "characters"),
    }
}
