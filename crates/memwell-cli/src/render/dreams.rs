//! A dream's report.

use console::style;
use memwell::{Dream, DreamAction, DreamItem};

use super::{count, harmless, table, usage};

const ITEMS_OF_A_KIND: usize = 10;
const PREVIEW_BYTES: usize = 160;

pub(crate) fn report(dream: &Dream) -> String {
    let title = match dream.number {
        Some(number) => format!("Dream {number}, {} UTC", super::local_time(dream.at)),
        None => "A dry run, which changes nothing".into(),
    };
    let undone = if dream.undone_at.is_some() { ", undone" } else { "" };
    let mut rows = Vec::new();
    for items in dream.items.chunk_by(|a, b| a.action == b.action) {
        rows.extend(
            items.iter().take(ITEMS_OF_A_KIND).map(|item| row(label(item.action), &text(item))),
        );
        if items.len() > ITEMS_OF_A_KIND {
            rows.push(row(
                "",
                &format!("and {} more; --json lists all", items.len() - ITEMS_OF_A_KIND),
            ));
        }
    }
    rows.extend(dream.failures.iter().map(|failure| row("failed", &harmless(failure))));
    if dream.sessions_left > 0 {
        rows.push(row("left for later", &count(dream.sessions_left, "session", "sessions")));
    }
    rows.extend(usage(&dream.usage).map(|usage| row("LLM", &usage)));
    let body = if rows.is_empty() { "Nothing to do".into() } else { table(&rows) };
    format!("{}\n{body}", style(title + undone).bold())
}

fn row(label: &str, text: &str) -> Vec<String> {
    vec![style(label).cyan().to_string(), text.into()]
}

fn label(action: DreamAction) -> &'static str {
    match action {
        DreamAction::MergedEntities => "merged names",
        DreamAction::MergedFacts => "merged duplicate",
        DreamAction::SummarisedSession => "session summary",
        DreamAction::WroteProfile => "profile",
        DreamAction::RetiredSummary => "retired summary",
        DreamAction::ProposedProfile => "proposed profile",
        DreamAction::DraftedSkill => "proposed skill",
        DreamAction::RevisedInstructions => "proposed instructions",
        other => other.as_str(),
    }
}

fn text(item: &DreamItem) -> String {
    let text = item.text.as_deref().unwrap_or("(erased)");
    let start = &text[..text.floor_char_boundary(PREVIEW_BYTES)];
    let id = item.id.map(|id| format!("\n{}", style(id).dim())).unwrap_or_default();
    format!("{}{}{id}", harmless(start), if start.len() < text.len() { "…" } else { "" })
}
