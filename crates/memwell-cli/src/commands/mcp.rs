use memwell::{SpaceName, Trust};
use memwell_server::mcp::{self, Scope};

use crate::app::App;
use crate::failure::{Failure, Result};
use crate::flags::parsed;
use crate::repository;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Write to this repository's own space, and read it together with the personal one
    #[arg(long)]
    repository: bool,
    /// The agent whose blocks are offered, beside those that are attached to all
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// A further space to read, such as a team's (repeatable)
    #[arg(long, value_name = "SPACE", value_parser = parsed::<SpaceName>)]
    also: Vec<SpaceName>,
}

pub(super) fn run(app: &mut App, args: Args) -> Result {
    app.settings.options.responsive = true;
    let store = app.open_here("mcp")?.as_writer(app.settings.writer.through("mcp")?, Trust::Agent);
    let mut context = app.context_request(None)?;
    context.agent = args.agent;
    context.also = args.also;
    let named = app.settings.space.clone().unwrap_or_default();
    let (space, personal) = match args.repository {
        true => (repository::space(None)?, Some(named)),
        false => (named, None),
    };
    for name in [&space].into_iter().chain(&personal) {
        // Stopping one would wait for a download or an LLM, and a job survives any exit.
        std::mem::forget(store.space(name.clone()).start_worker());
    }
    let served = mcp::serve_stdio(Scope { store: store.clone(), space, personal, context });
    store.flush();
    served.map_err(|error| Failure::new(error, "`memwell setup` adds this server to an MCP client"))
}
