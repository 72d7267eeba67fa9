use console::style;
use memwell::{Grounds, Kind, MemoryId, Step, Why};
use memwell_api::ops;

use crate::app::App;
use crate::failure::Result;
use crate::flags::parsed;
use crate::render::{self, facts, harmless, table};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The id of a fact, of a summary, or of what facts are drawn from
    #[arg(value_parser = parsed::<MemoryId>)]
    id: MemoryId,
}

pub(super) fn run(app: &App, Args { id }: Args) -> Result {
    app.output.show(&app.space_of(id)?.call(ops::GetWhy { id })?, describe)
}

fn describe(why: &Why) -> String {
    let is_source = why.memory.as_ref().is_some_and(|memory| memory.kind != Kind::Summary);
    let decisions = match why.steps.is_empty() && is_source {
        true => "Nothing has been drawn from it.".into(),
        false => table(&why.steps.iter().map(step).collect::<Vec<_>>()),
    };
    let sections = [
        ("Memory", render::listing(&why.memory)),
        (if why.memory.is_some() { "Facts" } else { "Fact" }, facts::listing(&why.facts)),
        ("Decisions", decisions),
        ("Made from", render::listing(&why.sources)),
        ("LLM, for the whole batch", render::usage(&why.usage).unwrap_or_default()),
    ];
    let filled = sections.into_iter().filter(|(_, body)| !body.is_empty());
    filled
        .map(|(title, body)| format!("{}\n{body}", style(title).bold()))
        .collect::<Vec<_>>()
        .join("\n\n")
}

fn step(step: &Step) -> Vec<String> {
    let statement = format!("{}{}", if step.denies { "No longer: " } else { "" }, step.text);
    let mut lines = Vec::from_iter((!step.text.is_empty()).then_some(statement));
    lines.extend(step.quote.as_ref().map(|quote| format!("from “{quote}”")));
    lines.push(format!("because {}", step.explanation));
    lines.extend(
        step.withdrawn_reason.map(|why| format!("no longer counts: {}", why.explanation())),
    );
    let origin = match (&step.policy, step.source) {
        (Some(policy), Some(source)) => format!("drawn by {policy} from {source}"),
        _ => "stated directly".into(),
    };
    let details = harmless(&format!("{}  {origin}, trust {}", step.id, step.trust));
    let lines = lines.iter().map(|line| harmless(line)).chain([style(details).dim().to_string()]);
    let is_dropped =
        matches!(step.reason, Grounds::NoEvidence | Grounds::Rejected | Grounds::PassedOver);
    let op = style(if is_dropped { "dropped" } else { step.op.as_str() }).cyan().to_string();
    vec![render::local_time(step.said_at), op, lines.collect::<Vec<_>>().join("\n")]
}
