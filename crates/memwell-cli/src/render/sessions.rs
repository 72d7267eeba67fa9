//! Sessions.

use console::style;
use memwell::{Memory, Session, SessionOutline, Sessions, Shortened};

use super::{count, harmless, heading, lines, local_time, memories, table};

pub(crate) fn listing(listed: &Sessions) -> String {
    let row = |outline: &SessionOutline| {
        let name = style(harmless(&outline.session)).cyan().to_string();
        vec![format!("{} UTC", local_time(outline.last_at)), memories(outline.memories), name]
    };
    table(&listed.sessions.iter().map(row).collect::<Vec<_>>())
}

pub(crate) fn session(session: &Session) -> String {
    let row = |memory: &Memory| {
        let calls = memory
            .tool_calls
            .iter()
            .map(|call| harmless(&format!("→ {} {}", call.name, call.arguments)));
        let until = memory.expires_at.map(|at| format!(", until {} UTC", local_time(at)));
        let note =
            memory.session_only.then(|| format!("note {}{}", memory.id, until.unwrap_or_default()));
        let text = Some(lines(&memory.text)).filter(|text| !text.is_empty());
        let parts: Vec<_> =
            text.into_iter().chain(calls).chain(note.map(|n| style(n).dim().to_string())).collect();
        [heading(memory), vec![parts.join("\n")]].concat()
    };
    let all = session.notes.iter().chain(&session.summary).chain(&session.turns);
    table(&all.map(row).collect::<Vec<_>>())
}

pub(crate) fn shortened(verb: &str, noun: &str, done: &Shortened) -> String {
    if done.turns == 0 && done.tokens == done.tokens_before {
        return format!("Nothing to do; the session has {} tokens", done.tokens);
    }
    let turns = count(done.turns, noun, &format!("{noun}s"));
    format!("{verb} {turns}: from {} tokens to {}", done.tokens_before, done.tokens)
}
