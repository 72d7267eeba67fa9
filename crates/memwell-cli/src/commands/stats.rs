use console::style;
use memwell::{JobStats, Portion, Stats};
use memwell_api::ops;

use crate::app::App;
use crate::failure::Result;
use crate::render::{self, harmless, table};

pub(super) fn run(app: &App) -> Result {
    let store = app.open()?;
    let stats = app.space(&store).call(ops::GetStats {})?;
    app.output.show(&stats, describe)?;
    if stats.changes == 0 { app.explain_empty(&store, None) } else { Ok(()) }
}

fn describe(stats: &Stats) -> String {
    let kinds = stats.memories.iter().filter(|(_, count)| **count > 0);
    let kinds: Vec<_> = kinds.map(|(kind, count)| format!("{kind} {count}")).collect();
    let total: u64 = stats.memories.values().sum();
    let memories = if total == 0 { "0".into() } else { format!("{total} ({})", kinds.join(", ")) };
    let any = |count: u64| (count > 0).then(|| count.to_string());
    let share = |(op, portion): (_, &Portion)| {
        format!("{op} {} ({:.0}%)", portion.count, 100.0 * portion.share)
    };
    let has_operations = stats.operations.values().any(|portion| portion.count > 0);
    let pages: Vec<_> = stats.pages.iter().map(|(kind, count)| format!("{kind} {count}")).collect();
    let held: Vec<_> = stats.held.iter().map(|(hold, count)| format!("{hold} {count}")).collect();
    let rows = [
        ("memories", Some(memories)),
        ("current facts", any(stats.current_facts)),
        (
            "operations",
            has_operations
                .then(|| stats.operations.iter().map(share).collect::<Vec<_>>().join(", ")),
        ),
        ("dropped claims", any(stats.dropped_claims)),
        ("archived", any(stats.archived)),
        ("hidden", any(stats.hidden).map(|n| n + "; see `memwell list --hidden`")),
        ("held", (!held.is_empty()).then(|| held.join(", ") + "; see `memwell quarantine list`")),
        ("pages", (!pages.is_empty()).then(|| pages.join(", "))),
        ("proposals", any(stats.proposals).map(|n| n + "; see `memwell proposals`")),
        ("sessions", Some(stats.sessions.to_string())),
        ("checkpoints", any(stats.checkpoints)),
        ("embedded", Some(stats.embedded.to_string())),
        ("recalled", Some(render::used(&stats.used).unwrap_or("never".into()))),
        ("changes", Some(stats.changes.to_string())),
        ("model", Some(stats.model.clone())),
        ("zone", Some(stats.zone.to_string())),
        ("LLM", render::usage(&stats.llm)),
        ("LLM today", render::usage(&stats.llm_today)),
        ("last dream", stats.last_dream_at.map(|at| format!("{} UTC", render::local_time(at)))),
        ("jobs", Some(jobs(&stats.jobs))),
        ("last error", stats.jobs.last_error.clone()),
    ];
    let rows = rows.into_iter().filter_map(|(name, value)| Some((name, value?)));
    let row = |(name, value): (&str, String)| vec![style(name).dim().to_string(), harmless(&value)];
    table(&rows.map(row).collect::<Vec<_>>())
}

fn jobs(jobs: &JobStats) -> String {
    if jobs.pending == 0 {
        return "none waiting".into();
    }
    let policies =
        jobs.by_policy.iter().map(|(policy, count)| format!(" ({count} for the policy {policy})"));
    let waiting = jobs.pending;
    let policies = policies.collect::<String>();
    format!("{waiting} waiting{policies}, {} failed; `memwell work` runs them", jobs.failed)
}
