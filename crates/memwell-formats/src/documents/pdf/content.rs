//! Follows a page's drawing instructions, to learn where each glyph stands.
//!
//! The library's own extraction ignores positions, by which many producers space their words.

use std::collections::{HashMap, HashSet};
use std::iter::successors;
use std::ptr;
use std::rc::Rc;

use lopdf::content::{Content, Operation};
use lopdf::{Dictionary, Object, ObjectId, Stream, decode_text_string};

use super::canvas::{Canvas, Page};
use super::file::PdfFile;
use super::font::Font;
use crate::Error;
use crate::documents::over_limit;

const MAX_DEPTH: usize = 32;
const MAX_SAVED_STATES: usize = 4096;
/// What drawing a form costs at the least.
const FORM_BYTES: usize = 256;
/// The parser stops silently at what it can't read, so a sound stream is one that gets to this.
const END_MARK: &str = "memwellEnd";

pub(super) struct PageReader<'a> {
    file: &'a PdfFile,
    /// By address, as a font needn't have an object number.
    fonts: HashMap<*const Dictionary, Rc<Font>>,
    forms_without_text: HashSet<*const Stream>,
    open_forms: Vec<*const Stream>,
    text_limit: usize,
    text_bytes: usize,
    canvas: Canvas,
}

impl<'a> PageReader<'a> {
    pub(super) fn new(file: &'a PdfFile, text_limit: usize) -> Self {
        Self {
            file,
            fonts: HashMap::new(),
            forms_without_text: HashSet::new(),
            open_forms: Vec::new(),
            text_limit,
            text_bytes: 0,
            canvas: Canvas::default(),
        }
    }

    pub(super) fn read(&mut self, id: ObjectId) -> Result<Page, Error> {
        let file = self.file;
        let page = file.document.get_dictionary(id).ok();
        let resources = successors(page, |node| file.dictionary(node, b"Parent"))
            .take(MAX_DEPTH)
            .find_map(|node| file.dictionary(node, b"Resources"));
        // An instruction may run on from one stream into the next.
        let mut content = Vec::new();
        for id in file.document.get_page_contents(id) {
            match file.document.get_object(id) {
                Ok(Object::Stream(stream)) => self.append(stream, &mut content)?,
                _ => self.canvas.page.is_damaged = true,
            }
        }
        self.run(content, resources)?;
        let canvas = std::mem::take(&mut self.canvas);
        Ok(Page { text: canvas.layout.into_text(), ..canvas.page })
    }

    fn append(&mut self, stream: &Stream, content: &mut Vec<u8>) -> Result<(), Error> {
        let bytes = self.file.unpack(stream)?;
        self.canvas.page.is_damaged |= bytes.is_none();
        content.extend(bytes.unwrap_or_default());
        content.push(b'\n');
        Ok(())
    }

    fn run(
        &mut self,
        mut content: Vec<u8>,
        resources: Option<&'a Dictionary>,
    ) -> Result<(), Error> {
        content.extend(END_MARK.bytes());
        let mut saved = Vec::new();
        for operation in Content::decode_iter(&content).map_while(Result::ok) {
            match operation.operator.as_str() {
                END_MARK => return Ok(()),
                "q" if saved.len() < MAX_SAVED_STATES => saved.push(self.canvas.state.clone()),
                "Q" => self.canvas.state = saved.pop().unwrap_or_else(|| self.canvas.state.clone()),
                _ => self.apply(&operation, resources)?,
            }
        }
        self.canvas.page.is_damaged = true;
        Ok(())
    }

    fn apply(&mut self, step: &Operation, resources: Option<&'a Dictionary>) -> Result<(), Error> {
        let file = self.file;
        let resource =
            |kind: &[u8], name: &[u8]| file.get(file.dictionary(resources?, kind)?, name);
        let canvas = &mut self.canvas;
        match (step.operator.as_str(), step.operands.as_slice()) {
            ("Tf", [Object::Name(name), size]) => {
                canvas.state.font_size = file.number(size).unwrap_or(0.0);
                let font = resource(b"Font", name).and_then(|font| font.as_dict().ok());
                self.canvas.state.font = font.map(|font| self.font(font)).transpose()?;
            }
            ("Tj", [Object::String(string, _)]) => self.show(string)?,
            ("'" | "\"", [spacings @ .., Object::String(string, _)]) => {
                if let [word, glyph] = numbers(spacings)[..] {
                    canvas.state.word_spacing = word;
                    canvas.state.glyph_spacing = glyph;
                }
                canvas.apply("T*", &[]);
                self.show(string)?;
            }
            ("TJ", [Object::Array(parts)]) => {
                for part in parts {
                    match part {
                        Object::String(string, _) => self.show(string)?,
                        _ => self.canvas.kern(file.number(part).unwrap_or(0.0)),
                    }
                }
            }
            ("Do", [Object::Name(name)]) => match resource(b"XObject", name) {
                Some(Object::Stream(form))
                    if file.name(&form.dict, b"Subtype") == Some(b"Form") =>
                {
                    self.draw_form(form, resources)?;
                }
                Some(_) => canvas.page.has_pictures = true,
                None => canvas.page.is_damaged = true,
            },
            ("BMC" | "BDC", operands) => {
                let span = operands.last().and_then(|span| span.as_dict().ok());
                let text = span.and_then(|span| file.get(span, b"ActualText"));
                let text = text.and_then(|text| decode_text_string(text).ok());
                canvas.spans.push(text.is_some());
                canvas.actual_text = text.or(canvas.actual_text.take());
            }
            (operator, operands) => canvas.apply(operator, &numbers(operands)),
        }
        Ok(())
    }

    fn font(&mut self, dictionary: &Dictionary) -> Result<Rc<Font>, Error> {
        if let Some(font) = self.fonts.get(&ptr::from_ref(dictionary)) {
            return Ok(Rc::clone(font));
        }
        let font = Rc::new(Font::load(self.file, dictionary)?);
        self.fonts.insert(dictionary, Rc::clone(&font));
        Ok(font)
    }

    fn draw_form(&mut self, form: &'a Stream, outer: Option<&'a Dictionary>) -> Result<(), Error> {
        let address = ptr::from_ref(form);
        let canvas = &mut self.canvas;
        // A chart draws the same marker thousands of times.
        if self.forms_without_text.contains(&address) {
            canvas.page.has_pictures = true;
            return Ok(());
        }
        if self.open_forms.len() == MAX_DEPTH || self.open_forms.contains(&address) {
            canvas.page.is_damaged = true;
            return Ok(());
        }
        self.file.spend(FORM_BYTES)?;
        let glyphs = |page: &Page| page.known_glyphs + page.unknown_glyphs;
        let state = canvas.state.clone();
        let glyphs_before = glyphs(&canvas.page);
        self.open_forms.push(address);
        canvas.apply("cm", &numbers(self.file.array(&form.dict, b"Matrix")));
        let mut content = Vec::new();
        self.append(form, &mut content)?;
        self.run(content, self.file.dictionary(&form.dict, b"Resources").or(outer))?;
        self.open_forms.pop();
        self.canvas.state = state;
        if glyphs(&self.canvas.page) == glyphs_before {
            self.forms_without_text.insert(address);
        }
        Ok(())
    }

    fn show(&mut self, string: &[u8]) -> Result<(), Error> {
        let canvas = &mut self.canvas;
        let Some(font) = canvas.state.font.clone() else {
            canvas.page.is_damaged |= !string.is_empty();
            return Ok(());
        };
        for glyph in font.glyphs(string) {
            let placed = canvas.place(&font, glyph.width, glyph.takes_word_spacing);
            let actual_text = canvas.actual_text.as_mut().map(std::mem::take);
            let Some(text) = actual_text.as_deref().or(glyph.text.as_deref()) else {
                canvas.page.unknown_glyphs += 1;
                continue;
            };
            canvas.page.known_glyphs += 1;
            self.text_bytes += text.len();
            if self.text_bytes > self.text_limit {
                return Err(over_limit("the document's text", self.text_limit));
            }
            canvas.layout.add(text, placed);
        }
        Ok(())
    }
}

fn numbers(operands: &[Object]) -> Vec<f32> {
    operands.iter().filter_map(|operand| operand.as_float().ok()).collect()
}
