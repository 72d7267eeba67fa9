//! Lays a page's words out as plain text, in sections.

use std::mem::take;

use memwell::Section;

use crate::documents::headings::Headings;
use crate::documents::spacing::joins_without_space;

/// What parts the next words from the last. The widest one asked for wins.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub(super) enum Gap {
    #[default]
    None,
    /// A line break in the page's source.
    Wrap,
    Space,
    Line,
    Paragraph,
}

#[derive(Default)]
pub(super) struct Writer {
    sections: Vec<Section>,
    headings: Headings,
    text: String,
    /// Whether `text` holds more than headings.
    has_body: bool,
    /// The level of the heading that is being read, and where in `text` it starts.
    open_heading: Option<(usize, usize)>,
    gap: Gap,
    /// The bullet or the cell borders that come before the next words.
    marker: String,
    cells_in_row: usize,
    row_has_text: bool,
}

impl Writer {
    pub(super) fn gap(&mut self, gap: Gap) {
        // The first paragraph in an item or a cell doesn't start a line of its own.
        if gap > self.gap && self.marker.is_empty() {
            self.gap = gap;
        }
    }

    pub(super) fn line_break(&mut self) {
        self.gap(if self.gap >= Gap::Line { Gap::Paragraph } else { Gap::Line });
    }

    pub(super) fn flowing(&mut self, text: &str) {
        for piece in text.split_inclusive(char::is_whitespace) {
            let word = piece.trim_end();
            self.verbatim(word);
            match &piece[word.len()..] {
                "" => {}
                "\n" => self.gap = if self.gap > Gap::Space { self.gap } else { Gap::Wrap },
                _ if self.gap == Gap::Wrap => {}
                _ => self.gap(Gap::Space),
            }
        }
    }

    pub(super) fn verbatim(&mut self, text: &str) {
        let text = if self.gap >= Gap::Line { text.trim_start_matches('\n') } else { text };
        if text.is_empty() {
            return;
        }
        let gap = take(&mut self.gap);
        if gap >= Gap::Line {
            self.text.truncate(self.text.trim_end().len());
        }
        self.text.push_str(match gap {
            _ if self.text.is_empty() => "",
            Gap::None => "",
            Gap::Wrap if self.marker.is_empty() && joins_without_space(&self.text, text) => "",
            Gap::Wrap | Gap::Space => " ",
            Gap::Line => "\n",
            Gap::Paragraph => "\n\n",
        });
        self.text.push_str(&take(&mut self.marker));
        self.text.push_str(text);
        self.has_body |= self.open_heading.is_none();
        self.row_has_text = true;
    }

    pub(super) fn start_item(&mut self, number: Option<i64>) {
        self.gap(Gap::Line);
        self.marker = number.map_or("- ".into(), |number| format!("{number}. "));
    }

    /// Ends a list's item or a table's row.
    pub(super) fn end_line(&mut self) {
        self.marker.clear();
        self.gap(Gap::Line);
    }

    pub(super) fn start_row(&mut self) {
        self.end_line();
        self.cells_in_row = 0;
        self.row_has_text = false;
    }

    pub(super) fn start_cell(&mut self) {
        if self.cells_in_row > 0 {
            self.marker.push_str("| ");
            if self.row_has_text {
                self.gap = Gap::Space;
            }
        }
        self.cells_in_row += 1;
    }

    pub(super) fn start_heading(&mut self, level: usize) {
        self.end_heading();
        if self.has_body {
            self.end_section();
        }
        self.marker.clear();
        self.gap(Gap::Paragraph);
        self.text.truncate(self.text.trim_end().len());
        self.open_heading = Some((level, self.text.len()));
    }

    pub(super) fn end_heading(&mut self) {
        let Some((level, start)) = self.open_heading.take() else { return };
        let (before, title) = self.text.split_at_checked(start).unwrap_or_default();
        // Documentation generators end each heading with a link to itself.
        let title = title.trim().trim_end_matches('¶');
        if !title.is_empty() {
            self.headings.enter(level, title);
            // A page's title is often its first heading too.
            if before == title {
                self.text.truncate(start);
            }
        }
        self.gap(Gap::Paragraph);
    }

    fn end_section(&mut self) {
        let text = take(&mut self.text);
        self.has_body = false;
        if !text.trim().is_empty() {
            let mut section = Section::new(text.trim_end());
            section.headings = self.headings.path();
            self.sections.push(section);
        }
    }

    pub(super) fn finish(mut self) -> Vec<Section> {
        self.end_heading();
        self.end_section();
        self.sections
    }
}
