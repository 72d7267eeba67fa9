//! Sections that are exact runs of a file's lines.

use memwell::Section;

/// Plain text has no structure to split it by.
pub(super) fn whole(text: &str) -> Vec<Section> {
    Cutter::new(text).cut_at(text.len(), Vec::new()).into_iter().collect()
}

/// Cuts sections off the front of a text, and counts its lines.
pub(super) struct Cutter<'a> {
    text: &'a str,
    start: usize,
    lines_before: usize,
}

impl<'a> Cutter<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { text, start: 0, lines_before: 0 }
    }

    /// The lines from the last cut up to `end`, less the blank ones around them.
    pub(super) fn cut_at(&mut self, end: usize, headings: Vec<String>) -> Option<Section> {
        let run = &self.text[self.start..end];
        let lines_before = self.lines_before;
        self.start = end;
        self.lines_before += run.matches('\n').count();

        let first = line_start(run, run.find(|c: char| !c.is_whitespace())?);
        let last = run.trim_end().len();
        let last = run[last..].find('\n').map_or(run.len(), |length| last + length);
        let mut section = Section::new(&run[first..last]);
        section.line = u32::try_from(lines_before + run[..first].matches('\n').count() + 1).ok();
        section.headings = headings;
        Some(section)
    }
}

pub(super) fn line_start(text: &str, offset: usize) -> usize {
    text[..offset].rfind('\n').map_or(0, |newline| newline + 1)
}
