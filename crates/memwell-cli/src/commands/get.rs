use console::style;
use memwell::{Fetched, Metadata};

use crate::app::App;
use crate::failure::Result;
use crate::render::{self, facts, harmless, lines, table};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The memory's id, or its short form from a context
    id: String,
}

pub(super) fn run(app: &App, args: Args) -> Result {
    let store = app.open()?;
    let id = app.find_id(&store, &args.id)?;
    app.output.show(&app.space_in(&store, id)?.get(id)?, describe)
}

fn describe(Fetched { memory, fact, earlier_versions, used, .. }: &Fetched) -> String {
    let json = |metadata: &Metadata| serde_json::Value::from(metadata.clone()).to_string();
    let fields = [
        ("id", Some(memory.id.to_string())),
        ("kind", Some(memory.kind.to_string())),
        ("holds", fact.as_ref().map(|fact| format!("{} ({})", facts::period(fact), fact.status))),
        ("at", Some(memory.at.to_string())),
        ("role", Some(memory.role.to_string())),
        ("speaker", memory.speaker.clone()),
        ("session", memory.session.clone()),
        ("trust", Some(memory.trust.to_string())),
        ("source", Some(memory.source.clone())),
        ("document", memory.place.as_ref().map(|place| place.document.clone())),
        ("place", memory.place.as_ref().map(ToString::to_string)),
        ("ref", memory.reference.clone()),
        ("tags", (!memory.tags.is_empty()).then(|| memory.tags.join(", "))),
        ("metadata", (!memory.metadata.is_empty()).then(|| json(&memory.metadata))),
        ("version", (memory.version > 1).then(|| memory.version.to_string())),
        ("archived", memory.archived.then(|| "yes".into())),
        ("hidden", memory.hidden.then(|| "an agent has asked to forget it".into())),
        ("scope", memory.session_only.then(|| "its session alone".into())),
        ("expires", memory.expires_at.map(|at| at.to_string())),
        ("answers", memory.tool_call_id.clone()),
        ("recalled", render::used(used)),
    ];
    let row = |name: &str, value: String| vec![style(name).dim().to_string(), value];
    let mut rows: Vec<_> = fields
        .iter()
        .filter_map(|(name, value)| Some(row(name, harmless(value.as_ref()?))))
        .collect();
    rows.push(row("text", lines(&memory.text)));
    for call in &memory.tool_calls {
        rows.push(row(
            "calls",
            harmless(&format!("{} {} ({})", call.name, call.arguments, call.id)),
        ));
    }
    for earlier in earlier_versions.iter().rev() {
        rows.push(row(&format!("version {}", earlier.version), lines(&earlier.text)));
    }
    table(&rows)
}
