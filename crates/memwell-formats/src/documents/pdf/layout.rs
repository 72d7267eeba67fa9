//! Finds words, lines and paragraphs among placed glyphs, in the order that they are drawn.
//!
//! Distances are shares of the font's size. The thresholds are guesses from common typesetting.

use unicode_normalization::char::decompose_compatible;

use super::matrix::Point;
use crate::documents::spacing::joins_without_space;

/// Wider than kerning, and narrower than the tightest space.
const WORD_GAP: f32 = 0.15;
/// Wider than justification spreads Chinese characters: the next cell of a table.
const CELL_GAP: f32 = 1.1;
/// Further off the baseline than a superscript.
const LINE_GAP: f32 = 0.6;
/// Further apart than double-spaced lines.
const PARAGRAPH_GAP: f32 = 2.6;
/// A shorter line ended by choice, and not at the margin.
const FULL_LINE: f32 = 15.0;

#[derive(Clone, Copy)]
pub(super) struct PlacedGlyph {
    pub(super) start: Point,
    pub(super) end: Point,
    /// A unit vector along the line.
    pub(super) direction: Point,
    pub(super) size: f32,
    pub(super) has_guessed_width: bool,
}

impl PlacedGlyph {
    /// How far `to` lies from `from`, along the line and down the page.
    fn offset(&self, from: Point, to: Point) -> Point {
        let [x, y] = [to[0] - from[0], to[1] - from[1]];
        let [dx, dy] = self.direction;
        [(x * dx + y * dy) / self.size, (x * dy - y * dx) / self.size]
    }
}

struct Line {
    text: String,
    start: Point,
    last: PlacedGlyph,
    /// Where in `text` the last glyph starts.
    last_offset: usize,
    /// How far below the line before it stands.
    drop: f32,
}

impl Line {
    fn width(&self) -> f32 {
        self.last.offset(self.start, self.last.end)[0]
    }
}

#[derive(Default)]
pub(super) struct Layout {
    lines: Vec<Line>,
}

impl Layout {
    pub(super) fn add(&mut self, text: &str, glyph: PlacedGlyph) {
        let Some(line) = self.lines.last_mut() else { return self.start_line(text, glyph, 0.0) };
        let larger = if glyph.size > line.last.size { glyph } else { line.last };
        let [gap, drop] = larger.offset(line.last.end, glyph.start);
        if drop.abs() > LINE_GAP {
            return self.start_line(text, glyph, drop);
        }
        // Bold is sometimes faked by drawing a glyph again, a little to the side.
        let [moved, _] = larger.offset(line.last.start, glyph.start);
        let [advance, _] = larger.offset(line.last.start, line.last.end);
        if moved.abs() < advance / 4.0 && line.text[line.last_offset..] == *text {
            return;
        }
        let is_apart = match joins_without_space(&line.text, text) {
            true => gap.abs() > CELL_GAP,
            // Too wide a guess makes the next word seem to start inside the last.
            false if line.last.has_guessed_width => gap.abs() > WORD_GAP,
            false => !(-CELL_GAP..=WORD_GAP).contains(&gap),
        };
        if is_apart {
            push_plain(&mut line.text, " ");
        }
        line.last = glyph;
        line.last_offset = line.text.len();
        push_plain(&mut line.text, text);
    }

    fn start_line(&mut self, text: &str, glyph: PlacedGlyph, drop: f32) {
        if !text.trim().is_empty() {
            let mut line =
                Line { text: String::new(), start: glyph.start, last: glyph, last_offset: 0, drop };
            push_plain(&mut line.text, text);
            self.lines.push(line);
        }
    }

    pub(super) fn into_text(self) -> String {
        let mut drops: Vec<f32> = self.lines.iter().map(|line| line.drop).collect();
        drops.retain(|drop| *drop > 0.0);
        drops.sort_by(f32::total_cmp);
        let leading = drops.get(drops.len() / 3).copied().unwrap_or(1.0);
        let same_paragraph = 0.0..(leading.max(1.0) * 1.25).min(PARAGRAPH_GAP);

        let mut text = self.lines.first().map_or("", |line| line.text.trim()).to_string();
        for [above, line] in self.lines.array_windows() {
            let next = line.text.trim();
            // The first line of a paragraph may be indented.
            let is_wrapped = above.width() >= FULL_LINE.max(line.width() - 3.0);
            if !same_paragraph.contains(&line.drop) {
                text.push_str("\n\n");
            } else if is_wrapped && is_hyphenated(&text, next) {
                text.pop();
            } else if !(is_wrapped && is_mid_sentence_in_chinese(&text, next)) {
                text.push('\n');
            }
            text.push_str(next);
        }
        text.replace('\u{AD}', "-").trim().to_string()
    }
}

fn is_hyphenated(before: &str, after: &str) -> bool {
    let stem = before.strip_suffix(['-', '\u{AD}', '\u{2010}']);
    stem.is_some_and(|stem| stem.ends_with(char::is_lowercase))
        && after.starts_with(char::is_lowercase)
}

/// Chinese lines wrap inside words.
fn is_mid_sentence_in_chinese(before: &str, after: &str) -> bool {
    joins_without_space(before, after) && !before.ends_with(['。', '！', '？', '：', '；'])
}

/// Spells out ligatures, and the radicals that fonts give for the characters that look the same.
fn push_plain(line: &mut String, text: &str) {
    for c in text.chars() {
        match c {
            '\u{FB00}'..='\u{FB06}' | '\u{2E80}'..='\u{2FDF}' => {
                decompose_compatible(c, |part| line.push(part));
            }
            _ if c.is_whitespace() && line.ends_with(' ') => {}
            _ if c.is_whitespace() => line.push(' '),
            _ if c.is_control() => {}
            _ => line.push(c),
        }
    }
}
