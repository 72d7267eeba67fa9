//! The state of a page while it is drawn.

use std::rc::Rc;

use super::font::Font;
use super::layout::{Layout, PlacedGlyph};
use super::matrix::{Matrix, Point};

/// Spacing between glyphs is part of a word up to this share of the font's size.
const MAX_TRACKING: f32 = 0.2;

#[derive(Default)]
pub(super) struct Page {
    pub(super) text: String,
    /// Images or filled shapes, which may be pictures of text.
    pub(super) has_pictures: bool,
    pub(super) is_damaged: bool,
    pub(super) known_glyphs: usize,
    pub(super) unknown_glyphs: usize,
}

/// What `q` saves and `Q` restores.
#[derive(Clone, Default)]
pub(super) struct GraphicsState {
    to_page: Matrix,
    pub(super) font: Option<Rc<Font>>,
    pub(super) font_size: f32,
    pub(super) glyph_spacing: f32,
    pub(super) word_spacing: f32,
    /// The horizontal scaling, or None for 100%.
    stretch: Option<f32>,
    leading: f32,
}

/// What one page has come to so far.
#[derive(Default)]
pub(super) struct Canvas {
    pub(super) page: Page,
    pub(super) layout: Layout,
    pub(super) state: GraphicsState,
    cursor: Matrix,
    line_start: Matrix,
    /// For each open marked span, whether it gives its own text.
    pub(super) spans: Vec<bool>,
    /// Stands in for the glyphs of such a span.
    pub(super) actual_text: Option<String>,
}

impl Canvas {
    /// The instructions that take only numbers.
    pub(super) fn apply(&mut self, operator: &str, numbers: &[f32]) {
        let state = &mut self.state;
        match (operator, numbers) {
            ("cm", &[a, b, c, d, x, y]) => {
                state.to_page = Matrix([a, b, c, d, x, y]).then(state.to_page);
            }
            ("Tc", &[spacing]) => state.glyph_spacing = spacing,
            ("Tw", &[spacing]) => state.word_spacing = spacing,
            ("Tz", &[percent]) => state.stretch = Some(percent / 100.0),
            ("TL", &[leading]) => state.leading = leading,
            ("BT", _) => self.start_line(Matrix::default()),
            ("Tm", &[a, b, c, d, x, y]) => self.start_line(Matrix([a, b, c, d, x, y])),
            ("Td", &[x, y]) => self.next_line([x, y]),
            ("TD", &[x, y]) => {
                state.leading = -y;
                self.next_line([x, y]);
            }
            ("T*", _) => self.next_line([0.0, -self.state.leading]),
            ("EMC", _) if self.spans.pop() == Some(true) => self.actual_text = None,
            ("BI" | "f" | "f*" | "B" | "B*", _) => self.page.has_pictures = true,
            _ => {}
        }
    }

    fn start_line(&mut self, at: Matrix) {
        self.cursor = at;
        self.line_start = at;
    }

    fn next_line(&mut self, offset: Point) {
        self.start_line(Matrix::shift(offset).then(self.line_start));
    }

    pub(super) fn kern(&mut self, thousandths: f32) {
        self.advance(self.step(-thousandths / 1000.0 * self.state.font_size));
    }

    fn step(&self, length: f32) -> Point {
        match self.state.font.as_ref().is_some_and(|font| font.is_vertical) {
            true => [0.0, length],
            false => [length * self.state.stretch.unwrap_or(1.0), 0.0],
        }
    }

    fn advance(&mut self, step: Point) {
        self.cursor = Matrix::shift(step).then(self.cursor);
    }

    /// Moves past one glyph.
    pub(super) fn place(
        &mut self,
        font: &Font,
        width: f32,
        takes_word_spacing: bool,
    ) -> PlacedGlyph {
        let state = &self.state;
        let to_page = self.cursor.then(state.to_page);
        let em = if font.is_vertical { -state.font_size } else { state.font_size };
        let length = if font.is_vertical { em } else { em * width };
        let [x, y] = to_page.turn(self.step(em));
        let size = x.hypot(y).max(f32::EPSILON);
        // Glyph spacing is a gap, as some producers part words by it. A little of it is tracking.
        let is_tracking = state.glyph_spacing.abs() < em.abs() * MAX_TRACKING;
        let tracking = if is_tracking { state.glyph_spacing } else { 0.0 };
        let placed = PlacedGlyph {
            start: to_page.map([0.0, 0.0]),
            end: to_page.map(self.step(length + tracking)),
            direction: [x / size, y / size],
            size,
            has_guessed_width: font.has_guessed_widths,
        };
        let word_spacing = if takes_word_spacing { state.word_spacing } else { 0.0 };
        self.advance(self.step(length + state.glyph_spacing + word_spacing));
        placed
    }
}
