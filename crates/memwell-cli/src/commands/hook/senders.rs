//! Who sent a prompt, where the event doesn't say. The host writes the prompt's row into the
//! transcript only after the prompt's hook, so the answer's hook looks again.

use std::fs::File;
use std::io::{self, BufReader, Seek, SeekFrom};

use memwell::{Capture, ForgetRequest, Kind, Limits, ListRequest, Memory, NewMemory, Result, Role};
use memwell_api::{Space, ops};
use memwell_formats::claude_code::{HookInput, Senders};

/// How much of a transcript's end is read while a prompt waits, and after an answer.
const BYTES_FOR_A_PROMPT: u64 = 1 << 20;
const BYTES_FOR_AN_ANSWER: u64 = 16 << 20;
/// Further prompts may arrive while the agent works on one.
const MOST_PROMPTS: usize = 20;

/// A transcript that can't be read tells nothing.
pub(super) fn read(input: &HookInput, limits: &Limits) -> Senders {
    let bytes = match input.hook_event_name.as_str() {
        "UserPromptSubmit" => BYTES_FOR_A_PROMPT,
        "Stop" => BYTES_FOR_AN_ANSWER,
        _ => return Senders::default(),
    };
    let read_end = |path| -> io::Result<_> {
        let mut file = File::open(path)?;
        let start = file.metadata()?.len().saturating_sub(bytes);
        file.seek(SeekFrom::Start(start))?;
        Ok(Senders::read(BufReader::new(file), limits))
    };
    input.transcript_path.as_ref().and_then(|path| read_end(path).ok()).unwrap_or_default()
}

/// Stores the prompts since the last answer anew, if they have proved not to be the user's. What was
/// drawn from them goes.
pub(super) fn correct_prompts(space: &Space, session: &str, senders: &Senders) -> Result<()> {
    let mut request = ListRequest::default();
    request.filter.session = Some(session.into());
    request.filter.kinds = vec![Kind::Message];
    request.limit = MOST_PROMPTS;
    let mut prompts = space.call(ops::List(request))?.memories;
    let is_answer = |turn: &Memory| turn.role == Role::Assistant && turn.tool_calls.is_empty();
    prompts.truncate(prompts.iter().position(is_answer).unwrap_or(prompts.len()));

    for stored in prompts.into_iter().rev().filter(|turn| turn.role == Role::User) {
        let Some(sender) = senders.of(&stored.text).filter(|it| it.trust() < stored.trust) else {
            continue;
        };
        let mut request = ForgetRequest::ids([stored.id]);
        request.no_tombstones = true;
        space.call(ops::Forget(request))?;
        let mut turn = NewMemory::new(stored.text);
        turn.session = stored.session;
        turn.source = Some(stored.source);
        turn.at = Some(stored.at.into());
        sender.mark(&mut turn);
        space.call(ops::CaptureTurns { turns: Capture::Latest(turn.into()) })?;
    }
    Ok(())
}
