use std::path::PathBuf;

use memwell::{Context, ContextForm, ContextRequest, Layer, SpaceName, TimeInput};
use memwell_api::ops;
use memwell_formats::context_query_of;
use serde_json::json;

use crate::app::App;
use crate::batch;
use crate::failure::{Failure, Result};
use crate::flags::{EffortFlag, parsed};
use crate::output::print;
use crate::render::verbatim;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// What to recall for [default: the user's last turn in the session]
    #[arg(conflicts_with = "batch", allow_negative_numbers = true)]
    query: Vec<String>,
    /// The most tokens, in o200k [default: 2000]
    #[arg(long, value_name = "TOKENS")]
    budget: Option<usize>,
    /// The conversation whose notes, summary and last turns to add
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// The agent whose blocks to add, beside those that are attached to all
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// A further space to draw on, such as a team's (repeatable)
    #[arg(long, value_name = "SPACE", value_parser = parsed::<SpaceName>)]
    also: Vec<SpaceName>,
    /// An id and one line for each memory, to open with `get` when it is needed
    #[arg(long, conflicts_with = "brief")]
    index: bool,
    /// A brief for a sub-agent: at most 2,000 tokens, with a summary for the session
    #[arg(long)]
    brief: bool,
    /// Only these: blocks, skills, recall, session or nudge
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = parsed::<Layer>)]
    layers: Vec<Layer>,
    /// Recall nothing if the best hit scores less than this [default: 0.1]
    #[arg(long, value_name = "SCORE")]
    min_score: Option<f32>,
    #[command(flatten)]
    effort: EffortFlag,
    /// Add the reminder to save at every Nth turn of the user's; 0 for never [default: 10]
    #[arg(long, value_name = "N")]
    nudge_every: Option<u32>,
    /// What "yesterday" in the query is relative to [default: now]
    #[arg(long, value_name = "TIME", value_parser = parsed::<TimeInput>)]
    now: Option<TimeInput>,
    /// A Jinja template to use instead
    #[arg(long, value_name = "PATH")]
    template: Option<PathBuf>,
    /// Print the template that ships, for editing
    #[arg(long)]
    print_template: bool,
    /// Answer each line of {"query":…,"now":…} on standard input with a line of JSON
    #[arg(long)]
    batch: bool,
}

pub(super) fn run(app: &App, args: Args) -> Result {
    if args.print_template {
        return print(ContextRequest::TEMPLATE.trim_end());
    }
    let mut request = app.context_request(args.template.as_deref())?;
    request.query = (!args.query.is_empty()).then(|| args.query.join(" "));
    request.budget = args.budget.unwrap_or(request.budget);
    request.min_score = args.min_score.unwrap_or(request.min_score);
    request.nudge_every = args.nudge_every.unwrap_or(request.nudge_every);
    request.session = args.session;
    request.agent = args.agent;
    request.also = args.also;
    request.layers = args.layers;
    request.now = args.now;
    request.counts_as_use = !args.batch;
    request.effort = args.effort.into();
    request.form = match (args.index, args.brief) {
        (true, _) => ContextForm::Index,
        (_, true) => ContextForm::Brief,
        _ => ContextForm::Full,
    };
    let store = app.open()?;
    let space = app.space(&store);
    let known =
        if request.also.is_empty() { Vec::new() } else { store.call(ops::ListSpaces {})?.spaces };
    for name in request.also.iter().filter(|name| known.iter().all(|space| space.name != **name)) {
        app.notices
            .note(&format!("there is no space `{name}` to draw on; `memwell spaces` lists them"));
    }
    if args.batch {
        let empty = json!({"text": "", "tokens": 0, "items": []});
        return batch::answer_each(app, empty, |line| {
            Ok(space.call(ops::GetContext(context_query_of(line, &request)?))?)
        });
    }
    let context = space.call(ops::GetContext(request))?;
    app.output.show(&context, |context| verbatim(&context.text))?;
    for warning in &context.warnings {
        app.notices.warn(&Failure::new(warning, "raise --budget, or shorten the blocks"));
    }
    if context.items.is_empty() && context.left_out.is_empty() && context.text.is_empty() {
        let is_cut = context.layers.values().any(|layer| layer.left_out > 0);
        return app
            .explain_empty(&store, Some(if is_cut { "nothing fits" } else { "nothing relevant" }));
    }
    if !app.output.is_json() {
        app.notices.note(&costs(&context));
    }
    Ok(())
}

fn costs(context: &Context) -> String {
    let used = context.layers.iter().filter(|(_, report)| report.tokens + report.left_out > 0);
    let parts = used.map(|(layer, report)| match report.left_out {
        0 => format!("{layer} {}", report.tokens),
        left_out => format!("{layer} {} ({left_out} left out)", report.tokens),
    });
    format!("{} tokens: {}", context.tokens, parts.collect::<Vec<_>>().join(", "))
}
