//! What forgetting takes, and what it leaves.

use memwell::{Forgotten, PageName};

use super::{count, harmless, listing, memories};

const WIPE_DUE: &str = "Its bytes are still in the store's files, which another process is reading. \
    Once that has finished, the next command wipes them.";

pub(crate) fn is_nothing(forgotten: &Forgotten) -> bool {
    forgotten.erased + forgotten.derived + forgotten.checkpoints == 0 && forgotten.pages.is_empty()
}

pub(crate) fn preview(forgotten: &Forgotten) -> String {
    let all = forgotten.erased + forgotten.derived + forgotten.statements;
    let more = all.saturating_sub(forgotten.examples.len() as u64);
    let mut lines = vec![listing(&forgotten.examples)];
    lines.extend((more > 0).then(|| format!("… and {more} more")));
    lines.push(format!("This erases {}.", amount(forgotten)));
    if forgotten.statements > 0 {
        lines.push("With --keep-sources, only the fact goes.".into());
    }
    lines.extend(leftovers(forgotten));
    lines.join("\n").trim_start().into()
}

pub(crate) fn report(forgotten: &Forgotten, tells_of_leftovers: bool) -> String {
    let leftovers = leftovers(forgotten).into_iter().filter(|_| tells_of_leftovers);
    [format!("Erased {}", amount(forgotten))]
        .into_iter()
        .chain(forgotten.wipe_due.then(|| WIPE_DUE.into()))
        .chain(leftovers)
        .collect::<Vec<_>>()
        .join("\n")
}

fn amount(forgotten: &Forgotten) -> String {
    let mut text = memories(forgotten.erased);
    if forgotten.derived > 0 {
        text += &format!(
            ", and {}",
            count(forgotten.derived, "derived fact or summary", "derived facts and summaries")
        );
    }
    if forgotten.statements > 0 {
        text += &format!(", and the words that state it in {}", memories(forgotten.statements));
    }
    if forgotten.checkpoints > 0 {
        text += &format!(", and {}", count(forgotten.checkpoints, "checkpoint", "checkpoints"));
    }
    if !forgotten.pages.is_empty() {
        text += &format!(", with text in {}", pages(&forgotten.pages));
    }
    text
}

fn leftovers(forgotten: &Forgotten) -> Vec<String> {
    let mut lines = Vec::new();
    if let Some(first) = forgotten.still_in.first() {
        lines.push(format!(
            "Some of the same words stay in {}; `memwell {} forget` erases one with its history.",
            pages(&forgotten.still_in),
            first.kind
        ));
    }
    if !forgotten.repeated_in.is_empty() {
        let ids: Vec<_> = forgotten.repeated_in.iter().take(20).map(ToString::to_string).collect();
        lines.push(format!(
            "Some of the same words stay in {}; to erase those too, run `memwell forget {}`.",
            memories(forgotten.repeated_in.len() as u64),
            ids.join(" ")
        ));
    }
    if !forgotten.out_of_reach.is_empty() {
        lines.push("Out of reach:".into());
        lines.extend(forgotten.out_of_reach.iter().map(|place| format!("  - {place}")));
    }
    lines
}

pub(crate) fn pages(pages: &[PageName]) -> String {
    const MOST_NAMED: usize = 10;
    let named = pages
        .iter()
        .take(MOST_NAMED)
        .map(|page| format!("the {} {}", page.kind, harmless(&page.name)));
    let more = pages.len().checked_sub(MOST_NAMED).filter(|more| *more > 0);
    named.chain(more.map(|more| format!("{more} more"))).collect::<Vec<_>>().join(", ")
}
