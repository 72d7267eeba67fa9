//! Claude Code's hooks. A host blocks the prompt on exit status 2, so `main` never lets that out.

mod background;
mod senders;

use std::fs::File;
use std::io::{BufReader, ErrorKind as IoError};
use std::sync::mpsc;
use std::time::Duration;

use memwell::{
    Capture, CompactRequest, Context, ContextRequest, ErrorKind, Imported, Layer, Limits,
    NewMemory, SpaceName, Trust,
};
use memwell_api::{Space, Store, ops};
use memwell_formats::claude_code::{HookInput, Senders, Transcript};
use memwell_formats::{JsonLines, sanitize_json};
use memwell_sync::files::whole_document;
use serde_json::json;

use crate::app::App;
use crate::failure::{Failure, Result};
use crate::output::print_json;
use crate::render::count;
use crate::repository::{self, forgotten};

/// A hook speaks unasked, so it needs a real match. By default, any question about the past gets
/// the best that there is.
const LEAST_SCORE: f32 = 0.11;

/// Of a longer text, the host shows the model only a preview. It counts UTF-16 units.
const MOST_CHARS: usize = 10_000;
/// The time limit of each step. The host allows a prompt's hook 30 seconds, and the others more.
const DEADLINE: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Start no process for embedding and dreaming, because a worker is running
    #[arg(long)]
    no_background: bool,
    /// Be that process
    #[arg(long, hide = true)]
    work: bool,
}

pub(super) fn run(app: &mut App, args: Args) -> Result {
    if args.work {
        return background::run(app);
    }
    let input = read_input(&app.limits())?;
    let event = input.hook_event_name.as_str();
    if !["SessionStart", "UserPromptSubmit", "Stop", "PreCompact", "PostCompact"].contains(&event) {
        return Ok(());
    }
    if input.agent_id.is_some() {
        return Ok(());
    }
    let options = &mut app.settings.options;
    options.wait_for_jobs = false;
    options.responsive = true;
    let mut store = app.open_through("hook", Trust::User)?;
    // A session is shown personal memories, so it may repeat one after that has been forgotten.
    if let Store::Local(local) = &mut store {
        *local = local.also_forgetting(app.settings.space.clone().unwrap_or_default());
    }
    let space = store.space(repository::space(input.cwd.as_deref())?);
    let personal = app.space(&store);
    let senders = senders::read(&input, &app.limits());
    let turn = input.turn(&senders);

    // Before the prompt is stored, or it would count as something that is known. A failure here
    // mustn't cost the turn, so it is reported last.
    let injected = inject(app, &space, personal.name(), &input, turn.as_ref());
    let captured = match event {
        "PreCompact" | "PostCompact" => flush(app, &space, &personal, &input),
        _ => capture(&space, &input, turn, senders),
    };
    let notice = captured.as_ref().ok().and_then(|counts| notice_of(counts, space.name()));
    answer(event, injected.as_ref().ok(), notice)?;
    captured?;
    if !args.no_background && app.settings.url.is_none() && event != "UserPromptSubmit" {
        background::request(app, [space.name(), personal.name()])?;
    }
    injected.map(drop)
}

fn capture(
    space: &Space,
    input: &HookInput,
    turn: Option<NewMemory>,
    senders: Senders,
) -> Result<Imported> {
    let space = space.clone();
    let session = input.session_id.clone();
    let may_correct = input.hook_event_name == "Stop" && senders.has_others();
    in_time(move || {
        // A failure here mustn't cost the answer.
        let corrected = may_correct.then(|| senders::correct_prompts(&space, &session, &senders));
        let counts = turn
            .map(|turn| space.call(ops::CaptureTurns { turns: Capture::Latest(turn.into()) }))
            .transpose()?;
        corrected.transpose()?;
        Ok(counts.unwrap_or_default())
    })
}

/// The host shows this to the user, who sees no standard error.
fn notice_of(counts: &Imported, space: &SpaceName) -> Option<String> {
    let turns = |number| count(number, "turn", "turns");
    let notices = [
        (counts.redacted, format!("stored {} without secrets", turns(counts.redacted))),
        (
            counts.quarantined,
            format!(
                "quarantined {}; see `memwell --space {:?} quarantine list`",
                turns(counts.quarantined),
                space.as_str()
            ),
        ),
        (
            counts.blocked - counts.forgotten,
            format!("the guard blocked {}", turns(counts.blocked - counts.forgotten)),
        ),
    ];
    notices
        .into_iter()
        .filter(|(number, _)| *number > 0)
        .map(|(_, notice)| notice)
        .reduce(|a, b| format!("{a}; {b}"))
}

fn answer(event: &str, context: Option<&Context>, notice: Option<String>) -> Result {
    let mut output = json!({});
    if let Some(context) =
        context.filter(|context| !context.text.is_empty() || !context.warnings.is_empty())
    {
        output["hookSpecificOutput"] =
            json!({"hookEventName": event, "additionalContext": context.text});
    }
    let warnings: Vec<_> =
        context.iter().flat_map(|context| context.warnings.clone()).chain(notice).collect();
    if !warnings.is_empty() {
        output["systemMessage"] = format!("Memwell: {}", warnings.join("; ")).into();
    }
    if output == json!({}) { Ok(()) } else { print_json(&output) }
}

fn read_input(limits: &Limits) -> Result<HookInput> {
    let bytes = whole_document(std::io::stdin().lock(), limits)?;
    serde_json::from_slice(&sanitize_json(&bytes)).map_err(|error| {
        Failure::new(
            error,
            "Claude Code runs this command; `memwell setup claude-code` has it do so",
        )
        .within("the event on standard input")
    })
}

fn inject(
    app: &App,
    space: &Space,
    personal: &SpaceName,
    input: &HookInput,
    turn: Option<&NewMemory>,
) -> Result<Context> {
    let settings = &app.settings.context;
    let (layers, budget) = match input.hook_event_name.as_str() {
        "SessionStart" => ([Layer::Blocks, Layer::Skills], settings.hook_start_budget),
        "UserPromptSubmit" => ([Layer::Recall, Layer::Nudge], settings.hook_prompt_budget),
        _ => return Ok(Context::default()),
    };
    let mut request = app.context_request(None)?;
    request.layers = layers.into();
    request.budget = budget;
    request.min_score = LEAST_SCORE;
    request.also = vec![personal.clone()];
    request.query = Some(turn.map(|turn| turn.text.clone()).unwrap_or_default());
    request.session = Some(input.session_id.clone());
    let space = space.clone();
    in_time(move || within_the_hosts_limit(&space, request))
}

fn within_the_hosts_limit(space: &Space, mut request: ContextRequest) -> memwell::Result<Context> {
    loop {
        let context = space.call(ops::GetContext(request.clone()))?;
        let length = context.text.encode_utf16().count();
        if length <= MOST_CHARS {
            return Ok(context);
        }
        request.budget = (context.tokens * MOST_CHARS / length).saturating_sub(1);
        request.counts_as_use = false;
    }
}

/// Stores every turn that the other hooks haven't, and after a compaction the host's summary.
fn flush(app: &App, space: &Space, personal: &Space, input: &HookInput) -> Result<Imported> {
    let mut transcript = Transcript::default();
    let mut turns = Vec::new();
    if let Some(path) = &input.transcript_path {
        let lines = match File::open(path) {
            Ok(file) => Some(JsonLines::new(BufReader::new(file), app.limits())),
            // The host writes it only once something has been said.
            Err(error) if error.kind() == IoError::NotFound => None,
            Err(error) => {
                return Err(Failure::new(error, "make it readable").within(path.display()));
            }
        };
        for (number, line) in lines.into_iter().flatten() {
            match line.and_then(|fields| transcript.turns_of(fields)) {
                Ok(more) => turns.extend(more),
                Err(error) => app.notices.warn(
                    &Failure::from(error).within(format!("{}, line {number}", path.display())),
                ),
            }
        }
    }
    for turn in &mut turns {
        turn.session = Some(input.session_id.clone());
        turn.relayed = true;
    }
    let mut request = CompactRequest::new(&input.session_id);
    request.keep = Some(0);
    request.summary = input.compact_summary.clone().filter(|s| !s.trim().is_empty());
    let space = space.clone();
    let personal = personal.clone();
    in_time(move || {
        let left_out = forgotten::among_memories(&personal, &Vec::from_iter(&turns))?;
        let turns = turns.into_iter().enumerate().filter(|(at, _)| !left_out.contains(at));
        let turns = turns.map(|(_, turn)| turn).collect();
        let counts = space.call(ops::CaptureTurns { turns: Capture::Transcript(turns) })?;
        match request.summary.is_some().then(|| space.call(ops::Compact(request))) {
            Some(Err(error)) if error.kind() != ErrorKind::NotFound => Err(error),
            _ => Ok(counts),
        }
    })
}

/// A write that is given up on is rolled back when the process ends.
fn in_time<T: Send + 'static>(
    work: impl FnOnce() -> memwell::Result<T> + Send + 'static,
) -> Result<T> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || sender.send(work()));
    let result = receiver.recv_timeout(DEADLINE).map_err(|_| {
        let message = format!("the store gave no answer within {} seconds", DEADLINE.as_secs());
        Failure::new(message, "a turn that was missed is stored before the next compaction")
    })?;
    Ok(result?)
}
