//! Text for people. Everything that was stored passes through `harmless` on its way out.

pub(crate) mod dreams;
pub(crate) mod facts;
pub(crate) mod forgetting;
pub(crate) mod pages;
pub(crate) mod review;
pub(crate) mod sessions;

use std::ops::Range;

use console::{Alignment, Term, measure_text_width, pad_str, style, truncate_str};
use memwell::{Finding, Hit, Hold, Kind, Memory, Metadata, Timestamp, Trust, Usage, Use};

const NAME_COLUMNS: usize = 16;
const LINE_BYTES: usize = 120;
const PREVIEW_BYTES: usize = 240;

/// One line in which no character can move the cursor, recolour or reorder text.
pub(crate) fn harmless(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for character in text.replace("\r\n", "\n").chars() {
        match character {
            '\n' | '\u{2028}' | '\u{2029}' => line.push_str(" ↵ "),
            '\t' => line.push(' '),
            '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}' => {
                line.extend(character.escape_unicode())
            }
            _ if character.is_control() => line.extend(character.escape_unicode()),
            _ => line.push(character),
        }
    }
    line
}

/// As `harmless`, but with its line breaks.
pub(crate) fn lines(text: &str) -> String {
    text.lines().map(harmless).collect::<Vec<_>>().join("\n")
}

/// A text that is the whole result. Piped, it keeps its tabs and line ends too.
pub(crate) fn verbatim(text: &str) -> String {
    let text = text.strip_suffix('\n').unwrap_or(text);
    if Term::stdout().is_term() { lines(text) } else { text.into() }
}

/// The start of a text, on one line.
fn preview(text: &str) -> String {
    let start = &text[..text.floor_char_boundary(LINE_BYTES)];
    harmless(start.trim_end()) + if start.len() < text.len() { "…" } else { "" }
}

/// What was done, and under it what the guard has to say.
pub(crate) fn with_guard_note(done: String, held: Option<Hold>, findings: &[Finding]) -> String {
    match memwell::explanation(held, findings) {
        Some(explanation) => format!("{done}\n  {}", style(explanation).yellow()),
        None => done,
    }
}

/// A row for each part of a memory, with its text last.
pub(crate) fn fields(memory: &Memory) -> Vec<Vec<String>> {
    let json = |metadata: &Metadata| serde_json::Value::from(metadata.clone()).to_string();
    let fields = [
        ("id", Some(memory.id.to_string())),
        ("kind", Some(memory.kind.to_string())),
        ("at", Some(memory.at.to_string())),
        ("role", Some(memory.role.to_string())),
        ("speaker", memory.speaker.clone()),
        ("session", memory.session.clone()),
        ("trust", Some(memory.trust.to_string())),
        ("source", Some(memory.source.clone())),
        ("writer", Some(memory.writer.to_string())),
        ("document", memory.place.as_ref().map(|place| place.document.clone())),
        ("place", memory.place.as_ref().map(ToString::to_string)),
        ("ref", memory.reference.clone()),
        ("tags", (!memory.tags.is_empty()).then(|| memory.tags.join(", "))),
        ("metadata", (!memory.metadata.is_empty()).then(|| json(&memory.metadata))),
        ("version", (memory.version > 1).then(|| memory.version.to_string())),
        ("archived", memory.archived.then(|| "yes".into())),
        ("hidden", memory.hidden.then(|| "an agent has asked to forget it".into())),
        ("scope", memory.session_only.then(|| "its session alone".into())),
        ("expires", memory.expires_at.map(|at| at.to_string())),
        ("answers", memory.tool_call_id.clone()),
    ];
    let row = |name: &str, value: String| vec![style(name).dim().to_string(), value];
    let mut rows: Vec<_> = fields
        .iter()
        .filter_map(|(name, value)| Some(row(name, harmless(value.as_ref()?))))
        .collect();
    rows.push(row("text", lines(&memory.text)));
    for call in &memory.tool_calls {
        rows.push(row(
            "calls",
            harmless(&format!("{} {} ({})", call.name, call.arguments, call.id)),
        ));
    }
    rows
}

pub(crate) fn count(number: u64, one: &str, many: &str) -> String {
    format!("{number} {}", if number == 1 { one } else { many })
}

pub(crate) fn memories(number: u64) -> String {
    count(number, "memory", "memories")
}

/// To the minute, as the clock showed it where it happened.
pub(crate) fn local_time(at: Timestamp) -> String {
    at.to_string().chars().take("2026-03-01T09:30".len()).collect::<String>().replace('T', " ")
}

/// `None` where nothing was used.
pub(crate) fn usage(usage: &Usage) -> Option<String> {
    let Usage { calls, input_tokens, output_tokens, cost, .. } = *usage;
    let cost = if cost > 0.0 { format!(", costing {cost:.4}") } else { String::new() };
    let calls = (calls > 0).then(|| count(calls, "call", "calls"))?;
    Some(format!("{calls}, {input_tokens} tokens in and {output_tokens} out{cost}"))
}

/// `None` for what has never been recalled.
pub(crate) fn used(used: &Use) -> Option<String> {
    let times = count(used.recall_count, "time", "times");
    let last = local_time(used.last_recalled_at?);
    Some(format!("{times}, last on {last} UTC"))
}

/// Aligns every column, and wraps the last to the terminal. A line break there starts a new line.
pub(crate) fn table(rows: &[Vec<String>]) -> String {
    let last = rows.iter().map(Vec::len).max().unwrap_or(1) - 1;
    let width =
        |column: usize| rows.iter().map(|row: &Vec<String>| measure_text_width(&row[column])).max();
    let widths: Vec<usize> = (0..last).filter_map(width).collect();
    let indent = widths.iter().map(|width| width + 2).sum::<usize>();
    let terminal = Term::stdout().size_checked().map(|(_, columns)| usize::from(columns));
    let room = terminal.map(|columns| columns.saturating_sub(indent).max(20));

    let line = |row: &Vec<String>| {
        let cells =
            row.iter().zip(&widths).map(|(cell, &w)| pad_str(cell, w + 2, Alignment::Left, None));
        let text = room.map_or_else(|| row[last].clone(), |room| textwrap::fill(&row[last], room));
        let text = text.replace('\n', &format!("\n{:indent$}", ""));
        (cells.collect::<String>() + &text).trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

pub(crate) fn hits(hits: &[Hit]) -> String {
    let row = |hit: &Hit| {
        let mut text = excerpt(&hit.memory.text, hit.passage.clone(), &hit.matches);
        text += &details(&hit.memory);
        if let Some(fact) = &hit.fact {
            text +=
                &format!("  {}", style(format!("{}, {}", fact.status, facts::period(fact))).dim());
        } else if hit.superseded {
            text += &format!("  {}", style("superseded").yellow());
        }
        for share in &hit.explain {
            let line = format!("{:+6.2}  {:<18} {:5.2}", share.share, share.signal, share.value);
            text += &format!("\n{}", style(line).dim());
        }
        [vec![format!("{:.2}", hit.score)], heading(&hit.memory), vec![text]].concat()
    };
    table(&hits.iter().map(row).collect::<Vec<_>>())
}

pub(crate) fn listing<'a>(memories: impl IntoIterator<Item = &'a Memory>) -> String {
    let row = |memory: &Memory| {
        let start = 0..memory.text.floor_char_boundary(PREVIEW_BYTES);
        [heading(memory), vec![excerpt(&memory.text, start, &[]) + &details(memory)]].concat()
    };
    table(&memories.into_iter().map(row).collect::<Vec<_>>())
}

fn heading(memory: &Memory) -> Vec<String> {
    let who = match memory.kind {
        Kind::Message | Kind::Note => memory.speaker.as_deref().unwrap_or(memory.role.as_str()),
        kind => kind.as_str(),
    };
    let who = harmless(who);
    vec![local_time(memory.at), style(truncate_str(&who, NAME_COLUMNS, "…")).cyan().to_string()]
}

fn details(memory: &Memory) -> String {
    let mut parts = vec![memory.id.to_string()];
    parts.extend(memory.heading().map(harmless));
    parts.extend(memory.session.as_deref().map(harmless));
    parts.extend(
        memory.place.as_ref().map(|place| harmless(&format!("{}, {place}", memory.source))),
    );
    parts.extend(memory.tags.iter().map(|tag| format!("#{}", harmless(tag))));
    parts.extend((memory.trust == Trust::External).then(|| "external".into()));
    parts.extend((memory.held == Some(Hold::Pending)).then(|| "pending".into()));
    parts.extend(memory.archived.then(|| if memory.hidden { "hidden" } else { "archived" }.into()));
    format!("\n{}", style(parts.join("  ")).dim())
}

fn excerpt(text: &str, passage: Range<usize>, matches: &[Range<usize>]) -> String {
    let mut shown = String::new();
    let mut position = passage.start;
    for span in matches {
        shown += &harmless(&text[position..span.start]);
        shown += &style(harmless(&text[span.clone()])).bold().yellow().to_string();
        position = span.end;
    }
    shown += &harmless(text[position..passage.end].trim_end());
    let dots = |is_cut| if is_cut { "…" } else { "" };
    format!("{}{shown}{}", dots(passage.start > 0), dots(passage.end < text.len()))
}
