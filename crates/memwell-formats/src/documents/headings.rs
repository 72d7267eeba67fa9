//! The headings that a place in a document stands under.

/// Every section below a heading holds a copy of it.
const MAX_TITLE_CHARS: usize = 200;

#[derive(Default)]
pub(super) struct Headings(Vec<(usize, String)>);

impl Headings {
    /// Ends the headings of this level and deeper. Level 1 is the outermost.
    pub(super) fn enter(&mut self, level: usize, title: &str) {
        self.0.retain(|(outer, _)| *outer < level);
        let words = title.split(|c: char| c.is_whitespace() || c.is_control());
        let title = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
        if !title.is_empty() {
            self.0.push((level, title.chars().take(MAX_TITLE_CHARS).collect()));
        }
    }

    pub(super) fn path(&self) -> Vec<String> {
        self.0.iter().map(|(_, title)| title.clone()).collect()
    }
}
