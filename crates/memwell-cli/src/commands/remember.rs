use memwell::{GuardAction, Kind, Metadata, NewMemory, Role, Status, TimeInput, Trust};
use memwell_api::{Space, ops};
use memwell_formats::tool_calls_of;

use crate::app::App;
use crate::failure::{Failure, Result};
use crate::flags::{self, parsed};
use crate::render::{facts, with_guard_note};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// What to remember, or - to read standard input
    #[arg(allow_negative_numbers = true)]
    text: String,
    /// When it was said, such as 2026-03-01 or 2026-03-01T09:30:00+08:00 [default: now]
    #[arg(long, value_name = "TIME", value_parser = parsed::<TimeInput>)]
    at: Option<TimeInput>,
    /// user, assistant, system or tool
    #[arg(long, default_value = "user", value_parser = parsed::<Role>)]
    role: Role,
    /// Who said it
    #[arg(long, value_name = "NAME")]
    speaker: Option<String>,
    /// The conversation that it belongs to
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Your own id for it, so that a retry stores nothing twice
    #[arg(long = "ref", value_name = "ID")]
    reference: Option<String>,
    /// owner, user, agent or external; an assistant's is at most agent, and a tool's external
    #[arg(long, value_name = "LEVEL", value_parser = parsed::<Trust>)]
    trust: Option<Trust>,
    /// Where it came from [default: direct]
    #[arg(long, value_name = "NAME")]
    source: Option<String>,
    /// message or note
    #[arg(long, default_value = "message", value_parser = parsed::<Kind>)]
    kind: Kind,
    /// A label to filter by (repeatable)
    #[arg(long = "tag", value_name = "TAG")]
    tags: Vec<String>,
    /// A JSON object of values to filter by
    #[arg(long, value_name = "JSON", value_parser = flags::metadata)]
    metadata: Option<Metadata>,
    /// The tools that an assistant's turn calls, as [{"id":…,"name":…,"arguments":…}]
    #[arg(long, value_name = "JSON")]
    tool_calls: Option<String>,
    /// The call that a tool's result answers
    #[arg(long, value_name = "ID")]
    tool_call_id: Option<String>,
    /// The text is a file that came with the turn, and so is external
    #[arg(long)]
    attachment: bool,
    /// Return once it is stored, and leave embedding and extraction to `memwell work`
    #[arg(long)]
    no_wait: bool,
}

pub(super) fn run(app: &mut App, args: Args) -> Result {
    let mut memory = NewMemory::new(flags::text_or_input(args.text, &app.limits())?);
    memory.at = args.at;
    memory.role = args.role;
    memory.kind = args.kind;
    memory.trust = args.trust;
    memory.speaker = args.speaker;
    memory.session = args.session;
    memory.reference = args.reference;
    memory.source = args.source;
    memory.tags = args.tags;
    memory.metadata = args.metadata.unwrap_or_default();
    memory.tool_call_id = args.tool_call_id;
    memory.attachment = args.attachment;
    if let Some(json) = args.tool_calls {
        // Broken JSON gets the same hint as JSON of the wrong shape.
        memory.tool_calls = tool_calls_of(&serde_json::from_str(&json).unwrap_or(json.into()))?;
    }
    app.settings.options.wait_for_jobs = !args.no_wait;

    store(app, &app.space(&app.open()?), memory)
}

/// Stores the memory, and tells the writer what became of it.
pub(super) fn store(app: &App, space: &Space, memory: NewMemory) -> Result {
    let remembered = space.call(ops::Remember(memory))?;
    app.output.show(&remembered, |reply| {
        let verb = match reply.status {
            Status::Duplicate => "Already stored",
            Status::Quarantined => "Quarantined",
            _ => "Stored",
        };
        let stored = reply
            .id
            .map(|id| with_guard_note(format!("{verb} as {id}"), reply.held, &reply.findings));
        stored
            .into_iter()
            .chain(reply.facts.iter().map(facts::outcome))
            .collect::<Vec<_>>()
            .join("\n")
    })?;
    match (remembered.status, &remembered.findings[..]) {
        (Status::Blocked, []) => Err(Failure::new(
            "not stored, because the memory with this ref was forgotten",
            "to store it all the same, use another ref or none",
        )),
        (Status::Blocked, findings) => {
            let causes = findings.iter().filter(|finding| finding.action == GuardAction::Block);
            let causes: Vec<_> = causes.map(ToString::to_string).collect();
            Err(Failure::new(
                format!("not stored, because the guard blocks {}", causes.join("; ")),
                "`memwell guard test` explains a verdict",
            ))
        }
        _ => Ok(()),
    }
}
