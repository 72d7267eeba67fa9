//! OpenClaw's Markdown. An entry is a list item with what is indented under it, a paragraph, a code
//! block, or a turn of a session.
//!
//! It goes by lines, and not by CommonMark, in which a line appended after an item would join it.

use std::ops::Range;

use memwell::{Metadata, Role};

use super::{Changes, FileEntry};
use crate::times;

const GENERATED: &str = "<!-- openclaw:dreaming:";
const MOST_HEADING_BYTES: usize = 200;
const MOST_LINES_OF_A_COMMENT: usize = 50;

struct Line<'a> {
    start: usize,
    /// Without its line ending.
    text: &'a str,
}

/// What the lines so far say about the entries to come.
#[derive(Default)]
struct Surroundings<'a> {
    heading: Option<&'a str>,
    /// The comment right above, and where it starts.
    remark: Option<(usize, &'a str)>,
    session: Option<SessionHeader>,
}

/// What the top of a session's file says.
struct SessionHeader {
    at: Option<memwell::TimeInput>,
    id: Option<String>,
    have_turns_begun: bool,
}

pub(super) fn entries(text: &str) -> Vec<FileEntry> {
    let lines = lines_of(text);
    let mut entries = Vec::new();
    let mut around = Surroundings::default();
    let mut at = front_matter(&lines);
    while let Some(line) = lines.get(at) {
        let rest = &lines[at..];
        let remark = around.remark.take();
        let trimmed = line.text.trim();
        let turn = around.session.as_ref().filter(|it| it.have_turns_begun).and(turn_of(line.text));
        let count = if turn.is_some() {
            until(rest, |next| turn_of(next).is_some())
        } else if trimmed.starts_with(GENERATED) && trimmed.ends_with(":start -->") {
            at +=
                until(rest, |next| next.trim().starts_with(GENERATED) && next.contains(":end")) + 1;
            continue;
        } else if is_comment(rest) {
            let count =
                rest.iter().position(|line| line.text.contains("-->")).map_or(1, |last| last + 1);
            around.remark = Some((remark.map_or(line.start, |(start, _)| start), trimmed));
            at += count;
            continue;
        } else if trimmed.is_empty() || is_rule(trimmed) || around.takes(line.text) {
            at += 1;
            continue;
        } else {
            length_of_block(rest)
        };
        let mut entry = entry_of(text, &rest[..count], turn);
        entry.line = at as u64 + 1;
        around.describe(&mut entry, remark);
        entries.extend((!entry.text.is_empty()).then_some(entry));
        at += count;
    }
    entries
}

fn lines_of(text: &str) -> Vec<Line<'_>> {
    let mut next = 0;
    let line_of = |text| {
        let start = next;
        next += str::len(text) + 1;
        Line { start, text }
    };
    text.split_terminator('\n').map(line_of).collect()
}

/// How many lines there are before the next that `ends` them. The first doesn't count as one.
fn until(lines: &[Line], ends: impl Fn(&str) -> bool) -> usize {
    lines[1..].iter().position(|line| ends(line.text)).map_or(lines.len(), |at| at + 1)
}

fn front_matter(lines: &[Line]) -> usize {
    let is_field =
        |line: &Line| line.text.split_once(':').is_some_and(|(key, _)| !key.contains(' '));
    let opens = matches!(lines, [first, second, ..] if first.text == "---" && is_field(second));
    let end = if opens { until(lines, |line| line == "---") } else { lines.len() };
    if end < lines.len() { end + 1 } else { 0 }
}

/// Whether the lines open with an HTML comment that has nothing after it on its last line.
fn is_comment(lines: &[Line]) -> bool {
    let mut near = lines.iter().take(MOST_LINES_OF_A_COMMENT);
    lines[0].text.trim_start().starts_with("<!--")
        && near
            .find(|line| line.text.contains("-->"))
            .is_some_and(|last| last.text.trim_end().ends_with("-->"))
}

fn is_rule(line: &str) -> bool {
    line.len() >= 3 && "-*_=".chars().any(|mark| line.chars().all(|c| c == mark))
}

fn heading_of(line: &str) -> Option<&str> {
    let title = line.trim_start_matches('#');
    (line.starts_with('#') && (title.is_empty() || title.starts_with(' '))).then(|| title.trim())
}

/// The length of a list item's bullet or number, with the spaces around it.
fn marker_of(line: &str) -> Option<usize> {
    let start = line.trim_start_matches([' ', '\t']);
    let after_number = start.trim_start_matches(|c: char| c.is_ascii_digit());
    let rest = match start.len() - after_number.len() {
        0 => start.strip_prefix(['-', '*', '+', '•'])?,
        1..=3 => after_number.strip_prefix(['.', ')'])?,
        _ => return None,
    };
    let text = rest.trim_start_matches([' ', '\t', '\u{A0}']);
    (text.len() < rest.len() || rest.is_empty()).then_some(line.len() - text.len())
}

fn turn_of(line: &str) -> Option<(usize, Role)> {
    let roles = [("user: ", Role::User), ("assistant: ", Role::Assistant)];
    let opens = |mark: &str| line.get(..mark.len()).is_some_and(|it| it.eq_ignore_ascii_case(mark));
    roles.into_iter().find(|(mark, _)| opens(mark)).map(|(mark, role)| (mark.len(), role))
}

fn indent_of(line: &str) -> usize {
    line.bytes()
        .take_while(|byte| b" \t".contains(byte))
        .map(|byte| if byte == b'\t' { 4 } else { 1 })
        .sum()
}

fn length_of_block(lines: &[Line]) -> usize {
    let first = lines[0].text;
    if marker_of(first).is_some() {
        return until(lines, |next| {
            !next.trim().is_empty() && indent_of(next) < indent_of(first) + 2
        });
    }
    let is_fence = |line: &str| line.starts_with("```");
    if is_fence(first)
        && let count = until(lines, is_fence)
        && count < lines.len()
    {
        return count + 1;
    }
    until(lines, |next| {
        let starts_another =
            marker_of(next).is_some() || heading_of(next).is_some() || is_fence(next);
        starts_another || next.trim().is_empty() || is_rule(next.trim()) || next.starts_with("<!--")
    })
}

fn entry_of(text: &str, lines: &[Line], turn: Option<(usize, Role)>) -> FileEntry {
    let filled = lines.iter().rposition(|line| !line.text.trim().is_empty()).unwrap_or(0);
    let first = &lines[0];
    let last = &lines[filled];
    let marker = marker_of(first.text).filter(|_| turn.is_none());
    let start = first.start + turn.map(|(length, _)| length).or(marker).unwrap_or(0);
    let end = last.start + last.text.len();
    let mut body = text[start..end].trim_end();
    let mut metadata = Metadata::new();
    while let Some((before, comment)) =
        body.strip_suffix("-->").and_then(|open| open.rsplit_once("<!--"))
    {
        let typed = |value: &str| value.parse::<u8>().map_or(value.into(), Into::into);
        metadata.extend(fields_in(comment).map(|(key, value)| (key, typed(value))));
        body = before.trim_end();
    }
    let indent = marker.map_or(0, |_| indent_of(first.text) + 2);
    let unindented = |line| {
        let spaces = str::bytes(line).take(indent).take_while(|&byte| byte == b' ').count();
        str::trim_end(&line[spaces..])
    };
    FileEntry {
        text: body.split('\n').map(unindented).collect::<Vec<_>>().join("\n").trim().into(),
        body: start..start + body.len(),
        whole: first.start..text.len().min(end + 1),
        is_listed: marker.is_some(),
        turn: turn.map(|(_, role)| (None, role)),
        metadata,
        ..FileEntry::default()
    }
}

/// The known fields of a comment such as `observed: 2026-03-01 | status: active`.
fn fields_in(comment: &str) -> impl Iterator<Item = (String, &str)> {
    let inside = comment.trim_start_matches("<!--").trim_end_matches("-->");
    let fields = inside.split('|').filter_map(|field| field.split_once(':'));
    let known = ["trigger", "importance", "project", "observed", "status"];
    fields
        .map(|(key, value)| (key.trim().to_lowercase(), value.trim()))
        .filter(move |(key, _)| known.contains(&&**key))
}

/// The time of day that a text starts with.
fn clock_of(text: &str) -> Option<jiff::civil::Time> {
    let start = text.trim_start_matches(['*', '[', '(']);
    jiff::civil::Time::strptime("%H:%M", start.get(..5)?).ok()
}

impl<'a> Surroundings<'a> {
    /// Whether the line is a heading, or one of the fields at the top of a session's file.
    fn takes(&mut self, line: &'a str) -> bool {
        if let Some(title) = heading_of(line) {
            self.heading = Some(&title[..title.floor_char_boundary(MOST_HEADING_BYTES)]);
            if let Some(time) = line.strip_prefix("# Session: ") {
                let at = times::parse(time, None).ok();
                self.session = Some(SessionHeader { at, id: None, have_turns_begun: false });
            } else if let Some(session) = &mut self.session {
                session.have_turns_begun |= title == "Conversation Summary";
            }
            return true;
        }
        let Some(SessionHeader { id, have_turns_begun: false, .. }) = &mut self.session else {
            return false;
        };
        let field = line.strip_prefix("- ").and_then(|field| field.split_once(':'));
        match field.map(|(key, value)| (key.trim_matches('*'), value.trim_matches(['*', ' ']))) {
            Some(("Session ID", value)) if !value.is_empty() => *id = Some(value.into()),
            Some(("Session Key" | "Source" | "Reason", _)) => {}
            _ => return false,
        }
        true
    }

    fn describe(&self, entry: &mut FileEntry, remark: Option<(usize, &str)>) {
        if let Some((start, comment)) = remark.filter(|(_, text)| {
            fields_in(text).next().is_some() || text.contains("openclaw-memory-promotion")
        }) {
            entry.whole.start = start;
            entry.metadata.extend(fields_in(comment).map(|(key, value)| (key, value.into())));
        }
        let mut field =
            |key| entry.metadata.remove(key).and_then(|value| value.as_str().map(String::from));
        let observed = field("observed");
        let status = field("status");
        entry.is_superseded =
            status.is_some_and(|status| status.eq_ignore_ascii_case("superseded"));
        let promoted = self.heading.and_then(|title| title.strip_suffix(')')?.rsplit_once('('));
        let promoted = promoted.map(|(_, date)| date).filter(|date| date.len() == 10);
        let dated = observed.as_deref().or(promoted).and_then(|date| times::parse(date, None).ok());
        entry.at = dated.or(self.session.as_ref().and_then(|session| session.at));
        entry.clock = clock_of(&entry.text).or(self.heading.and_then(clock_of));
        match (&mut entry.turn, &self.session) {
            (Some((session, _)), Some(header)) => session.clone_from(&header.id),
            _ => entry.metadata.extend(self.heading.map(|title| ("heading".into(), title.into()))),
        }
    }
}

pub(super) fn disarmed(text: &str) -> String {
    text.split('\n').map(str::trim_end).collect::<Vec<_>>().join("\n").replace("<!--", "<\\!--")
}

fn indented(text: &str, indent: usize) -> String {
    let line_of =
        |line: &str| if line.is_empty() { String::new() } else { format!("{:indent$}{line}", "") };
    text.split('\n').map(line_of).collect::<Vec<_>>().join("\n").trim_start().into()
}

pub(super) fn changed(text: &str, entries: &[FileEntry], changes: &Changes) -> String {
    let mut changed = String::new();
    let mut copied = 0;
    for (at, entry) in entries.iter().enumerate() {
        let Some(new) = changes.replaced.get(&at) else { continue };
        let (Range { start, end }, new) = match new {
            Some(new) if entry.turn.is_some() => (entry.body.clone(), new.clone()),
            Some(new) if entry.is_listed => {
                let line = text[..entry.body.start].rsplit('\n').next().unwrap_or_default();
                (entry.body.clone(), indented(new, indent_of(line) + 2))
            }
            Some(new) => (entry.body.clone(), format!("- {}", indented(new, 2))),
            None => (entry.whole.clone(), String::new()),
        };
        changed.extend([&text[copied..start], &new]);
        copied = end;
        // A paragraph that follows mustn't join what stands above.
        let next = text[end..].split('\n').next().unwrap_or_default();
        let is_after_a_gap = changed.is_empty() || changed.ends_with("\n\n");
        if new.is_empty() && is_after_a_gap && text[end..].starts_with('\n') {
            copied += 1;
        } else if new.is_empty()
            && !is_after_a_gap
            && !next.is_empty()
            && marker_of(next).is_none()
            && !next.starts_with("<!--")
        {
            changed.push('\n');
        }
    }
    changed.push_str(&text[copied..]);
    if !changes.added.is_empty() && !changed.is_empty() {
        let last = changed.trim_end_matches('\n').rsplit('\n').next().unwrap_or_default();
        let is_in_a_list = marker_of(last).is_some() || indent_of(last) > 0;
        let wanted = if is_in_a_list { "\n" } else { "\n\n" };
        while !changed.ends_with(wanted) {
            changed.push('\n');
        }
    }
    changed.extend(changes.added.iter().map(|text| format!("- {}\n", indented(text, 2))));
    changed
}
