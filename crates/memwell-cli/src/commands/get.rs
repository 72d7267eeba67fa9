use console::style;
use memwell::Fetched;
use memwell_api::ops;

use crate::app::App;
use crate::failure::Result;
use crate::render::{self, facts, lines, table};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The memory's id, or its short form from a context
    id: String,
}

pub(super) fn run(app: &App, args: Args) -> Result {
    let store = app.open()?;
    let id = app.find_id(&store, &args.id)?;
    app.output.show(&app.space_in(&store, id)?.call(ops::Get { id })?, describe)
}

fn describe(Fetched { memory, fact, earlier_versions, used, .. }: &Fetched) -> String {
    let row = |name: &str, value: String| vec![style(name).dim().to_string(), value];
    let mut rows = render::fields(memory);
    let holds = fact
        .as_ref()
        .map(|fact| row("holds", format!("{} ({})", facts::period(fact), fact.status)));
    rows.splice(2..2, holds);
    let text = rows.len() - 1 - memory.tool_calls.len();
    let guard = memwell::explanation(memory.held, &memory.findings).map(|note| row("guard", note));
    rows.splice(
        text..text,
        guard.into_iter().chain(render::used(used).map(|used| row("recalled", used))),
    );
    for earlier in earlier_versions.iter().rev() {
        rows.push(row(&format!("version {}", earlier.version), lines(&earlier.text)));
    }
    table(&rows)
}
