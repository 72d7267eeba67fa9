//! The guard and the rules of trust, with what only the store can tell them.

use std::collections::BTreeSet;

use crate::engine::Engine;
use crate::guard::Screen;
use crate::store::{SpaceRow, Tx};
use crate::text::{Original, vocabulary};
use crate::{
    Cause, Detector, Error, ErrorDetail, Event, GuardAction, GuardPolicy, Hold, Memory, Result,
    Timestamp, Trust, Writer,
};

/// How much of the latest outside text an agent's write is compared with.
const TRACED_BYTES: usize = 512 << 10;
/// The share of their words that two texts have in common when they say the same.
const SAME_WORDS: f32 = 0.8;

/// Runs the guard over a stamped memory, and decides whether it has to wait.
pub(crate) fn memory(screen: Screen, space: &SpaceRow, memory: &mut Memory) -> Result<()> {
    let mut screen = screen.in_space(space.is_shared);
    screen.protection(false);
    screen.size(memory.text.len(), None);
    screen.memory(memory);
    memory.held = hold(&screen, space, &memory.writer)?;
    memory.clearance = screen.clearance();
    memory.findings = screen.into_findings();
    Ok(())
}

/// As `memory`, for one that is written by itself.
pub(crate) fn single(engine: &Engine, space: &SpaceRow, new: &mut Memory) -> Result<()> {
    let guard = &engine.options.guard;
    let is_agents_note = new.kind.is_note() && new.trust == Trust::Agent;
    if !is_agents_note && !guard.heeds(Detector::RapidChange) {
        return memory(guard.screen_of(new), space, new);
    }
    let screen = engine.store.read(|tx| {
        let mut screen = guard.screen_of(new);
        rate(tx, space, guard, &mut screen)?;
        if is_agents_note {
            repeats(tx, space, guard, &mut screen, &new.text)?;
        }
        Ok(screen)
    })?;
    memory(screen, space, new)
}

pub(crate) fn hold(screen: &Screen, space: &SpaceRow, writer: &Writer) -> Result<Option<Hold>> {
    let is_pending = is_pending(space, writer, screen.trust())?;
    Ok(if screen.holds() { Some(Hold::Quarantined) } else { is_pending.then_some(Hold::Pending) })
}

/// Whether a write is for its writer's eyes alone. Without a name, it would be for everybody's.
pub(crate) fn is_pending(space: &SpaceRow, writer: &Writer, trust: Trust) -> Result<bool> {
    let is_pending = space.is_shared && trust < Trust::Owner;
    if is_pending && !writer.is_named() {
        let cause = format!("the space `{}` is shared, and this writer has no name", space.name);
        return Err(Error::refused(cause)
            .with_hint("write with the trust owner, or under a name")
            .with_detail(ErrorDetail::UnnamedWriter));
    }
    Ok(is_pending)
}

/// For a change that has no way to wait for approval.
pub(crate) fn unless_shared(space: &SpaceRow, trust: Trust, action: &str) -> Result<()> {
    if space.is_shared && trust < Trust::Owner {
        return Err(Error::refused(format!("only the owner can {action} in a shared space"))
            .with_hint("write down what is true instead, for the owner to approve"));
    }
    Ok(())
}

/// What an agent has copied from outside text is still outside text.
pub(crate) fn traced(tx: &mut Tx, space: &SpaceRow, trust: Trust, text: &str) -> Result<Trust> {
    if trust != Trust::Agent || text.is_empty() {
        return Ok(trust);
    }
    let outside = tx.latest_external_texts(space.id)?;
    let is_copy = !outside.is_empty() && original_of(outside.iter()).is_copied_in(text);
    Ok(if is_copy { Trust::External } else { trust })
}

/// As much of these outside texts, the latest first, as copies are looked for in.
pub(crate) fn original_of<'a>(texts: impl Iterator<Item = &'a String>) -> Original {
    let mut outside = String::new();
    for text in texts {
        if outside.len() < TRACED_BYTES {
            // A tool's result is often JSON.
            outside.extend([&text.replace("\\n", " "), "\n"]);
        }
    }
    Original::new(&outside)
}

/// Counts the caller's single writes. An import is as fast as it likes.
pub(crate) fn rate(
    tx: &mut Tx,
    space: &SpaceRow,
    guard: &GuardPolicy,
    screen: &mut Screen,
) -> Result<()> {
    if !screen.runs(Detector::RapidChange) {
        return Ok(());
    }
    let most = guard.thresholds.writes;
    let seconds = i64::from(guard.thresholds.seconds);
    let since = Timestamp::now(&space.zone).unix_micros() - seconds * 1_000_000;
    let mut writes = BTreeSet::new();
    let mut before = i64::MAX;
    while writes.len() < most as usize {
        let mut changes = tx.changes_before(space.id, before, 256)?;
        changes.retain(|change| change.at >= since);
        let Some(last) = changes.last() else { return Ok(()) };
        before = last.number;
        changes.retain(|change| {
            change.writer == *tx.writer
                && matches!(change.cause, Cause::Remember | Cause::Edit | Cause::Fact | Cause::Page)
        });
        writes.extend(changes.iter().map(|change| change.at));
    }
    screen.anomaly(Detector::RapidChange, "many writes within seconds");
    Ok(())
}

pub(crate) fn repeats(
    tx: &mut Tx,
    space: &SpaceRow,
    guard: &GuardPolicy,
    screen: &mut Screen,
    text: &str,
) -> Result<()> {
    if screen.trust() != Trust::Agent || !screen.runs(Detector::SelfReinforcement) {
        return Ok(());
    }
    let words = vocabulary(&text[..text.floor_char_boundary(2000)]);
    let says_the_same = |earlier: &&String| {
        let earlier = vocabulary(earlier);
        let shared = words.intersection(&earlier).count();
        shared > 1 && shared as f32 >= SAME_WORDS * words.len().max(earlier.len()) as f32
    };
    let repeats = tx.latest_agent_texts(space)?.iter().filter(says_the_same).count();
    if repeats >= guard.thresholds.repeats {
        screen.anomaly(Detector::SelfReinforcement, "an agent's repeat of its own notes");
    }
    Ok(())
}

/// Fails if the guard blocks the write.
pub(crate) fn unless_blocked(screen: &Screen) -> Result<()> {
    if screen.action() == GuardAction::Block { Err(screen.refusal()) } else { Ok(()) }
}

/// Redacts a text that can't wait in the quarantine, and refuses it if it would have to.
pub(crate) fn or_refuse(engine: &Engine, mut screen: Screen, text: &mut String) -> Result<()> {
    screen.text(text);
    if screen.holds() {
        return Err(screen.refusal());
    }
    if !screen.findings().is_empty() {
        engine.notify(Event::Guarded { id: None, findings: screen.into_findings() });
    }
    Ok(())
}
