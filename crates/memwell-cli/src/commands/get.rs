use console::style;
use memwell::{Fetched, MemoryId, Metadata};

use crate::app::App;
use crate::failure::Result;
use crate::flags::parsed;
use crate::render::{self, facts, harmless, table};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The memory's id
    #[arg(value_parser = parsed::<MemoryId>)]
    id: MemoryId,
}

pub(super) fn run(app: &App, Args { id }: Args) -> Result {
    app.output.show(&app.space_of(id)?.get(id)?, describe)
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
        ("recalled", render::used(used)),
    ];
    let row = |name: &str, value: String| vec![style(name).dim().to_string(), value];
    let lines = |text: &str| text.lines().map(harmless).collect::<Vec<_>>().join("\n");
    let mut rows: Vec<_> = fields
        .iter()
        .filter_map(|(name, value)| Some(row(name, harmless(value.as_ref()?))))
        .collect();
    rows.push(row("text", lines(&memory.text)));
    for earlier in earlier_versions.iter().rev() {
        rows.push(row(&format!("version {}", earlier.version), lines(&earlier.text)));
    }
    table(&rows)
}
