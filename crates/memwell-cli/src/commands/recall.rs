use memwell::{RecallRequest, TimeInput};
use memwell_api::ops;
use memwell_formats::query_of;
use serde_json::json;

use crate::app::App;
use crate::failure::Result;
use crate::flags::{EffortFlag, FilterFlags, ThresholdFlags, ViewpointFlags, parsed};
use crate::{batch, render};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A question, or words to look up
    #[arg(
        required_unless_present = "batch",
        conflicts_with = "batch",
        allow_negative_numbers = true
    )]
    query: Vec<String>,
    /// The most hits to return
    #[arg(short, value_name = "N", default_value_t = 10)]
    k: usize,
    /// What "yesterday" in the query is relative to [default: now]
    #[arg(long, value_name = "TIME", value_parser = parsed::<TimeInput>)]
    now: Option<TimeInput>,
    #[command(flatten)]
    effort: EffortFlag,
    /// Show each signal's share in the rank, and its value
    #[arg(long)]
    explain: bool,
    /// Answer each line of {"query":…,"now":…} on standard input with a line of JSON
    #[arg(long)]
    batch: bool,
    #[command(flatten)]
    threshold: ThresholdFlags,
    #[command(flatten)]
    viewpoint: ViewpointFlags,
    #[command(flatten)]
    filter: FilterFlags,
}

pub(super) fn run(app: &App, args: Args) -> Result {
    let mut request = RecallRequest::new(args.query.join(" "));
    request.k = args.k;
    request.now = args.now;
    request.explain = args.explain;
    request.min_score = args.threshold.min_score();
    request.filter = args.filter.into();
    request.viewpoint = args.viewpoint.into();
    request.counts_as_use = !args.batch;
    request.effort = args.effort.into();
    let store = app.open()?;
    if args.batch {
        let space = app.space(&store);
        return batch::answer_each(app, json!({"hits": []}), |line| {
            Ok(space.call(ops::Recall(query_of(line, &request)?))?)
        });
    }
    let recalled = app.space(&store).call(ops::Recall(request.clone()))?;
    if recalled.hits.is_empty() {
        let why = if request.min_score > 0.0 { "nothing relevant" } else { "nothing matches" };
        app.explain_empty(&store, Some(why))?;
    }
    app.output.show(&recalled, |recalled| render::hits(&recalled.hits))
}
