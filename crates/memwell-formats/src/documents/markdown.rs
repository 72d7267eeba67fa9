//! Markdown: one section a heading.

use memwell::Section;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::ParsedDocument;
use super::headings::Headings;
use super::lines::{Cutter, line_start, whole};
use super::panics::catch_quietly;
use crate::decoding::FileText;

struct Heading {
    level: usize,
    title: String,
    start: usize,
    end: usize,
}

/// The parser panics on a few odd inputs, which costs the headings but none of the text.
pub(super) fn read(FileText { text, mut warnings, .. }: FileText) -> ParsedDocument {
    let sections = catch_quietly(|| sections(&text)).unwrap_or_else(|reason| {
        warnings
            .push(format!("it was read as plain text, as the Markdown parser failed: {reason}"));
        whole(&text)
    });
    ParsedDocument { sections, warnings }
}

/// Front matter stays with whatever stands before the first heading.
fn sections(text: &str) -> Vec<Section> {
    let mut sections = Vec::new();
    let mut cutter = Cutter::new(text);
    let mut headings = Headings::default();
    let mut body_start = 0;
    for heading in headings_from(text, front_matter_end(text)) {
        let start = line_start(text, heading.start);
        if text.get(body_start..start).is_some_and(|body| !body.trim().is_empty()) {
            sections.extend(cutter.cut_at(start, headings.path()));
        }
        headings.enter(heading.level, &heading.title);
        body_start = heading.end;
    }
    sections.extend(cutter.cut_at(text.len(), headings.path()));
    sections
}

/// The parser's own option also takes the text between any two later rules for front matter.
fn front_matter_end(text: &str) -> usize {
    let mut lines = text.split_inclusive('\n').scan(0, |end, line| {
        *end += line.len();
        Some((line.trim_end(), *end))
    });
    let closers: &[&str] = match lines.next() {
        Some(("---", _)) => &["---", "..."],
        Some(("+++", _)) => &["+++"],
        _ => return 0,
    };
    let mut lines = lines.peekable();
    if lines.peek().is_some_and(|(line, _)| line.is_empty()) {
        return 0;
    }
    lines.find(|(line, _)| closers.contains(line)).map_or(0, |(_, end)| end)
}

/// One inside a quotation or a list doesn't divide the document.
fn headings_from(text: &str, offset: usize) -> Vec<Heading> {
    let mut headings = Vec::new();
    let mut open = None;
    let mut depth = 0_usize;
    let parser = Parser::new_ext(&text[offset..], Options::ENABLE_TABLES);
    for (event, range) in parser.into_offset_iter() {
        match (&event, &mut open) {
            (Event::Start(Tag::Heading { level, .. }), _) if depth == 0 => {
                let start = offset + range.start;
                let end = offset + range.end;
                open = Some(Heading { level: *level as usize, title: String::new(), start, end });
            }
            (Event::End(TagEnd::Heading(_)), _) => headings.extend(open.take().map(without_anchor)),
            (Event::Text(words) | Event::Code(words), Some(open)) => open.title.push_str(words),
            (Event::SoftBreak | Event::HardBreak, Some(open)) => open.title.push(' '),
            (Event::Start(_), None) => depth += 1,
            (Event::End(_), None) => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    headings
}

/// Drops `{#setup}`. The parser's own option would also drop the end of `GET /users/{id}`.
fn without_anchor(mut heading: Heading) -> Heading {
    if let Some(anchor) = heading.title.rfind(" {#").filter(|_| heading.title.ends_with('}')) {
        heading.title.truncate(anchor);
    }
    heading
}
