//! HTML: the readable text, one section a heading.
//!
//! It is read from html5gum's tokens. Converters such as htmd and html2text build the standard's
//! tree, which takes time that grows with the square of the nesting.

mod elements;
mod open_elements;
#[cfg(test)]
mod tests;
mod writer;

use html5gum::{StartTag, Token, Tokenizer};
use memwell::Section;

use self::elements::{ElementRole, HEADINGS, LISTS, attribute};
use self::open_elements::{Element, OpenElements};
use self::writer::{Gap, Writer};

/// An end tag inside one of these closes nothing outside it.
const ENCLOSURES: &[&str] = &["table", "template"];

pub(super) fn sections(text: &str) -> Vec<Section> {
    let mut page = PageReader::default();
    let mut tokens = Tokenizer::new(text);
    while let Some(Ok(token)) = tokens.next() {
        match token {
            Token::StartTag(tag) => {
                let name = String::from_utf8_lossy(&tag.name);
                page.start(&name, &tag);
                if let Some(state) = elements::text_state(&name).filter(|_| !tag.self_closing) {
                    tokens.set_state(state);
                }
            }
            Token::EndTag(tag) => page.end(&String::from_utf8_lossy(&tag.name)),
            Token::String(text) => page.text(&String::from_utf8_lossy(&text)),
            _ => {}
        }
    }
    page.writer.finish()
}

#[derive(Default)]
struct PageReader {
    open: OpenElements,
    writer: Writer,
    open_preformatted: usize,
}

impl PageReader {
    fn start(&mut self, name: &str, tag: &StartTag<()>) {
        // Their tags are optional, and a hidden body is one that a script would have shown.
        if matches!(name, "html" | "head" | "body") {
            return;
        }
        let role = elements::role(name);
        if role != ElementRole::Inline {
            self.close(&["p"], &["button", "table", "template"]);
        }
        let (implied, within) = elements::implied_ends(name);
        self.close(implied, within);

        let is_left_out = self.open.is_left_out() || elements::is_left_out(name, tag);
        if !is_left_out {
            self.write_start(name, role, tag);
        }
        let first_number = || attribute(tag, "start").and_then(|start| start.parse().ok());
        let number = (name == "ol").then(|| first_number().unwrap_or(1));
        self.open.push(Element { name: name.into(), role, is_left_out, number });
        // Browsers ignore the slash of `<script/>`, but in XHTML it ends the element.
        if tag.self_closing || elements::is_void(name) {
            self.close(&[name], &[]);
        }
    }

    fn end(&mut self, name: &str) {
        match elements::role(name) {
            ElementRole::Inline if matches!(name, "svg" | "button") => self.close(&[name], &[]),
            ElementRole::Inline if self.open.innermost(&[name]) < self.open.innermost_block() => {}
            ElementRole::Heading(_) if name != "title" => self.close(HEADINGS, ENCLOSURES),
            _ if name == "template" => self.close(&[name], &[]),
            _ => self.close(&[name], ENCLOSURES),
        }
    }

    /// Closes the innermost of `names` and all inside it, unless one of `within` is inside it.
    fn close(&mut self, names: &[&str], within: &[&str]) {
        let Some(depth) = self.open.innermost(names) else { return };
        if self.open.innermost(within) > Some(depth) {
            return;
        }
        while let Some(element) = self.open.pop_from(depth) {
            if !element.is_left_out {
                self.write_end(element.role);
            }
        }
    }

    fn text(&mut self, text: &str) {
        match self.open_preformatted {
            _ if self.open.is_left_out() => {}
            0 => self.writer.flowing(text),
            _ => self.writer.verbatim(text),
        }
    }

    fn write_start(&mut self, name: &str, role: ElementRole, tag: &StartTag<()>) {
        match role {
            ElementRole::Inline if name == "br" => self.writer.line_break(),
            ElementRole::Inline if name == "img" => {
                if let Some(alt) = attribute(tag, "alt").filter(|alt| !alt.is_empty()) {
                    self.writer.flowing(&format!(" {alt} "));
                }
            }
            ElementRole::Preformatted => {
                self.open_preformatted += 1;
                self.writer.gap(Gap::Paragraph);
            }
            ElementRole::Heading(level) => self.writer.start_heading(level),
            ElementRole::Item => {
                let number = self.next_number();
                self.writer.start_item(number);
            }
            ElementRole::Row => self.writer.start_row(),
            ElementRole::Cell => self.writer.start_cell(),
            ElementRole::Inline | ElementRole::Line | ElementRole::Block | ElementRole::List => {
                self.write_gap(role)
            }
        }
    }

    fn write_end(&mut self, role: ElementRole) {
        match role {
            ElementRole::Preformatted => {
                self.open_preformatted -= 1;
                self.writer.gap(Gap::Paragraph);
            }
            ElementRole::Heading(_) => self.writer.end_heading(),
            ElementRole::Item | ElementRole::Row => self.writer.end_line(),
            _ => self.write_gap(role),
        }
    }

    fn write_gap(&mut self, role: ElementRole) {
        let is_nested = self.open.innermost(&["li", "td", "th"]).is_some();
        self.writer.gap(match role {
            ElementRole::Line => Gap::Line,
            ElementRole::List | ElementRole::Block if is_nested => Gap::Line,
            ElementRole::List | ElementRole::Block => Gap::Paragraph,
            _ => Gap::None,
        });
    }

    fn next_number(&mut self) -> Option<i64> {
        let list = self.open.at(self.open.innermost(LISTS)?)?;
        let number = list.number?;
        list.number.replace(number.saturating_add(1))
    }
}
