//! The guard's verdicts, the quarantine, the log and rollbacks.

use console::style;
use memwell::{Change, Finding, GuardAction, Memory, RolledBack, Scanned, Screening};

use super::forgetting::pages;
use super::{count, harmless, lines, listing, local_time, memories, preview, table};

pub(crate) fn screening(screening: &Screening, tested: &str) -> String {
    let row = |finding: &Finding| {
        let words = finding.span.clone().and_then(|span| tested.get(span));
        let words = words.map(|words| format!("\n{}", style(preview(words)).yellow()));
        vec![finding.action.to_string(), because(finding) + &words.unwrap_or_default()]
    };
    let mut text = match screening.findings.is_empty() {
        true => "allow: nothing was found".into(),
        false => {
            let rows: Vec<_> = screening.findings.iter().map(row).collect();
            format!("{}\nVerdict: {}", table(&rows), style(screening.action).bold())
        }
    };
    if screening.text != tested && screening.action < GuardAction::Block {
        text += &format!("\nIt would be stored as: {}", lines(&screening.text));
    }
    text
}

fn because(finding: &Finding) -> String {
    let rule = finding.rule.as_ref().map(|rule| format!(", by the rule {}", harmless(rule)));
    format!("{finding}{}", rule.unwrap_or_default())
}

pub(crate) fn scanned(scanned: &Scanned, is_dry_run: bool) -> String {
    let row = |item: &memwell::ScannedItem| {
        let place = item.page.as_slice().first().map(|page| pages(std::slice::from_ref(page)));
        let details = place
            .into_iter()
            .chain(item.id.filter(|_| !is_dry_run || item.page.is_none()).map(|id| id.to_string()));
        let details: Vec<_> =
            details.chain(item.findings.iter().map(|finding| finding.what.clone())).collect();
        let strongest = item.findings.iter().map(|finding| finding.action).max();
        // A scan quarantines what the policy would block.
        let action = strongest.unwrap_or(GuardAction::Allow).min(GuardAction::Quarantine);
        vec![
            action.to_string(),
            format!("{}\n{}", preview(&item.text), style(details.join("  ")).dim()),
        ]
    };
    let Scanned { scanned, redacted, quoted, quarantined, items, .. } = scanned;
    let would = if is_dry_run { "would be " } else { "" };
    let mut counts =
        format!("Scanned {scanned}: {redacted} {would}redacted, {quarantined} {would}quarantined");
    if *quoted > 0 {
        counts += &format!(", {quoted} {would}quoted");
    }
    format!("{}\n{counts}", table(&items.iter().map(row).collect::<Vec<_>>())).trim_start().into()
}

pub(crate) fn held(all: &[Memory]) -> String {
    let row = |memory: &Memory| {
        let mut details = vec![memory.id.to_string(), origin(memory)];
        details.extend(memory.findings.iter().map(|finding| finding.what.clone()));
        let hold = memory.held.map(|hold| hold.to_string()).unwrap_or_default();
        let text = format!(
            "{}{}\n{}",
            intent(memory),
            preview(&memory.text),
            style(details.join("  ")).dim()
        );
        vec![
            format!("{} UTC", local_time(memory.created_at)),
            style(hold).yellow().to_string(),
            text,
        ]
    };
    table(&all.iter().map(row).collect::<Vec<_>>())
}

fn origin(memory: &Memory) -> String {
    harmless(&format!("{} by {} from {}", memory.trust, memory.writer, memory.source))
}

/// What a note that stands for a fact or an edit would do.
fn intent(memory: &Memory) -> String {
    let part = |name: &str| {
        harmless(memory.metadata.get(name).and_then(|part| part.as_str()).unwrap_or_default())
    };
    match memory.intent {
        Some(memwell::Intent::PageEdit) => {
            format!("{} {} {}: ", part("page"), part("name"), part("edit"))
        }
        Some(memwell::Intent::Redo) => String::new(),
        Some(_) if memory.metadata.contains_key("relation") => {
            format!("fact {} {} {}: ", part("subject"), part("relation"), part("object"))
        }
        Some(_) => "fact: ".into(),
        None => String::new(),
    }
}

pub(crate) fn one_held(memory: &Memory) -> String {
    let row = |name: &str, value: String| vec![style(name).dim().to_string(), value];
    let mut rows = vec![row("held", memory.held.map(|hold| hold.to_string()).unwrap_or_default())];
    rows.extend(
        memory.findings.iter().map(|finding| row(finding.action.as_str(), because(finding))),
    );
    rows.extend(super::fields(memory));
    let next = format!("memwell quarantine release {}, or drop", memory.id);
    format!("{}\n{}", table(&rows), style(next).dim())
}

pub(crate) fn log(changes: &[Change]) -> String {
    let row = |change: &Change| {
        let mut what = format!("{}", style(change.action).bold());
        if change.count > 1 || change.count == 1 && change.memories.is_empty() {
            what += &format!(" {}", memories(change.count));
        }
        change
            .page
            .iter()
            .for_each(|page| what += &format!(" {}", pages(std::slice::from_ref(page))));
        let why =
            [change.cause.as_str()].into_iter().chain(change.detectors.iter().map(|d| d.as_str()));
        what += &format!(" ({})", why.collect::<Vec<_>>().join(", "));
        for step in &change.steps {
            let reason = step.withdrawn_reason.map_or(&*step.explanation, |why| why.explanation());
            what += &format!(
                "\n{} {}  {}",
                step.op,
                preview(&step.text),
                style(harmless(reason)).dim()
            );
        }
        for memory in change.memories.iter().filter(|_| change.steps.is_empty()) {
            what += &format!(
                "\n{}  {}",
                preview(&memory.text),
                style(format!("{}  {}", memory.id, harmless(&memory.source))).dim()
            );
        }
        let writer = style(harmless(change.writer.as_str())).cyan().to_string();
        vec![change.number.to_string(), format!("{} UTC", local_time(change.at)), writer, what]
    };
    table(&changes.iter().map(row).collect::<Vec<_>>())
}

pub(crate) fn rolled_back(done: &RolledBack, is_dry_run: bool) -> String {
    let mut lines = vec![listing(&done.examples)];
    let more = done.memories.saturating_sub(done.examples.len() as u64);
    lines.extend((more > 0).then(|| format!("… and {more} more")));
    lines.extend(done.facts_undone.iter().map(|fact| format!("Undone: {}", harmless(fact))));
    lines.extend(done.facts_reopened.iter().map(|fact| format!("Holds again: {}", harmless(fact))));
    lines.extend(
        (done.edits_undone > 0)
            .then(|| format!("Undone: the edits to {}", memories(done.edits_undone))),
    );
    lines.extend(
        (!done.pages.is_empty()).then(|| format!("Undone: the changes to {}", pages(&done.pages))),
    );
    lines.extend(
        (done.restored > 0).then(|| format!("Back from the archive: {}", memories(done.restored))),
    );
    let edited = done.memories_to_check.iter().map(ToString::to_string);
    let edited: Vec<_> = edited
        .chain((!done.pages_to_check.is_empty()).then(|| pages(&done.pages_to_check)))
        .collect();
    lines.extend(
        (!edited.is_empty())
            .then(|| format!("Edited by others since, so check by hand: {}", edited.join(", "))),
    );
    lines.push(match (is_dry_run, done.memories) {
        (true, _) => format!(
            "Nothing was changed. {} would go into the quarantine.",
            memories(done.memories)
        ),
        (false, 0) => String::new(),
        (false, moved) => format!(
            "{} into the quarantine; `memwell quarantine release` or `drop` takes the same filters",
            count(moved, "memory went", "memories went")
        ),
    });
    lines.join("\n").trim().into()
}
