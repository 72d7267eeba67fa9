use console::style;
use memwell::Stats;

use crate::app::App;
use crate::failure::Result;
use crate::render::{harmless, table};

pub(super) fn run(app: &App) -> Result {
    let store = app.open()?;
    let stats = app.space(&store).stats()?;
    app.output.show(&stats, describe)?;
    if stats.changes == 0 { app.explain_empty(&store, None) } else { Ok(()) }
}

fn describe(stats: &Stats) -> String {
    let kinds = stats.memories.iter().filter(|(_, count)| **count > 0);
    let kinds: Vec<_> = kinds.map(|(kind, count)| format!("{kind} {count}")).collect();
    let total: u64 = stats.memories.values().sum();
    let jobs = &stats.jobs;
    let mut rows = vec![
        (
            "memories",
            if total == 0 { "0".into() } else { format!("{total} ({})", kinds.join(", ")) },
        ),
        ("sessions", stats.sessions.to_string()),
        ("embedded", stats.embedded.to_string()),
        ("changes", stats.changes.to_string()),
        ("model", stats.model.clone()),
        ("zone", stats.zone.to_string()),
        (
            "jobs",
            match jobs.pending {
                0 => "none waiting".into(),
                pending => {
                    format!("{pending} waiting, {} failed; `memwell work` runs them", jobs.failed)
                }
            },
        ),
    ];
    rows.extend(jobs.last_error.clone().map(|error| ("last error", error)));
    let row = |(name, value): (&str, String)| vec![style(name).dim().to_string(), harmless(&value)];
    table(&rows.into_iter().map(row).collect::<Vec<_>>())
}
