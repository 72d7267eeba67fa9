//! Splits a string into glyphs, each with its text and width.

use std::borrow::Cow;
use std::collections::BTreeMap;

use encoding_rs::UTF_16BE;
use lopdf::{Dictionary, Encoding, Object};

use super::characters::{is_known, look_up, named_encoding, one_byte_table, unicode_map};
use super::file::PdfFile;
use crate::Error;

/// Widths are given in thousandths of the font's size.
const UNIT: f32 = 0.001;
/// What a font's tables take in memory, roughly.
const FONT_BYTES: usize = 16 << 10;

pub(super) struct Font {
    codes: Codes,
    /// By the first glyph of a run: its last glyph, and their width.
    widths: BTreeMap<u32, (u32, f32)>,
    default_width: f32,
    pub(super) is_vertical: bool,
    pub(super) has_guessed_widths: bool,
}

enum Codes {
    OneByte(Vec<Option<String>>),
    Composite { map: Option<Encoding<'static>>, named: Option<&'static encoding_rs::Encoding> },
}

pub(super) struct Glyph<'a> {
    /// None if the font doesn't say which character it is.
    pub(super) text: Option<Cow<'a, str>>,
    /// As a share of the font's size.
    pub(super) width: f32,
    pub(super) takes_word_spacing: bool,
}

impl Font {
    pub(super) fn load(file: &PdfFile, font: &Dictionary) -> Result<Self, Error> {
        file.spend(FONT_BYTES)?;
        match file.name(font, b"Subtype") {
            Some(b"Type0") => Self::composite(file, font),
            _ => Self::simple(file, font),
        }
    }

    fn simple(file: &PdfFile, font: &Dictionary) -> Result<Self, Error> {
        let table = one_byte_table(file, font)?;
        let listed = file.array(font, b"Widths");
        let widths = if listed.is_empty() {
            let name = String::from_utf8_lossy(file.name(font, b"BaseFont").unwrap_or_default());
            let guess = |text: &Option<String>| guessed_width(&name, text.as_deref().unwrap_or(""));
            (0..).zip(&table).map(|(code, text)| (code, (code, guess(text)))).collect()
        } else {
            let own_unit = file.array(font, b"FontMatrix").first().and_then(|it| file.number(it));
            let first = file.number_at(font, b"FirstChar").unwrap_or(0.0) as u32;
            runs_of_one(file, first, listed, own_unit.map_or(UNIT, f32::abs)).collect()
        };
        Ok(Self {
            codes: Codes::OneByte(table),
            widths,
            default_width: 0.0,
            is_vertical: false,
            has_guessed_widths: listed.is_empty(),
        })
    }

    fn composite(file: &PdfFile, font: &Dictionary) -> Result<Self, Error> {
        let name = String::from_utf8_lossy(file.name(font, b"Encoding").unwrap_or_default());
        let descendant = file.array(font, b"DescendantFonts").first();
        let descendant = descendant.and_then(|it| file.resolve(it)?.as_dict().ok()).unwrap_or(font);
        let mut widths = BTreeMap::new();
        let mut entries = file.array(descendant, b"W").iter().filter_map(|it| file.resolve(it));
        while let (Some(first), Some(second)) = (entries.next(), entries.next()) {
            let number = |object| file.number(object).unwrap_or(0.0);
            let first = number(first) as u32;
            if let Object::Array(listed) = second {
                file.spend(listed.len() * size_of::<(u32, (u32, f32))>())?;
                widths.extend(runs_of_one(file, first, listed, UNIT));
            } else if let Some(width) = entries.next() {
                widths.insert(first, (number(second) as u32, number(width) * UNIT));
            }
        }
        Ok(Self {
            codes: Codes::Composite { map: unicode_map(file, font)?, named: named_encoding(&name) },
            widths,
            default_width: file.number_at(descendant, b"DW").map_or(1.0, |width| width * UNIT),
            is_vertical: name.ends_with("-V"),
            has_guessed_widths: false,
        })
    }

    pub(super) fn glyphs<'a>(&'a self, mut string: &'a [u8]) -> impl Iterator<Item = Glyph<'a>> {
        std::iter::from_fn(move || {
            let (code, rest) = string.split_at_checked(self.code_length(string))?;
            string = rest;
            Some(self.glyph(code))
        })
    }

    fn code_length(&self, string: &[u8]) -> usize {
        match (&self.codes, string) {
            (Codes::OneByte(_), _) => 1,
            (Codes::Composite { named: Some(named), .. }, [first, ..]) => match first {
                0xD8..=0xDB if *named == UTF_16BE => 4,
                ..=0x80 if *named != UTF_16BE => 1,
                _ => 2,
            },
            _ => 2,
        }
    }

    fn glyph(&self, code: &[u8]) -> Glyph<'_> {
        let number = code.iter().fold(0, |number, byte| number << 8 | u32::from(*byte));
        let (text, width) = match &self.codes {
            Codes::OneByte(table) => {
                let text = table.get(number as usize).and_then(Option::as_deref);
                (text.map(Cow::Borrowed), self.width(number))
            }
            Codes::Composite { map, named } => {
                let decoded = || Some((*named)?.decode_without_bom_handling(code).0.into_owned());
                let mapped = map.as_ref().and_then(|map| look_up(map, code));
                let width = match (named, number) {
                    (None, _) => self.width(number),
                    _ if code.len() == 1 => 0.5,
                    // Each of Adobe's collections starts with ASCII, the space being glyph 1.
                    (_, 0x20..=0x7E) => self.width(number - 0x1F),
                    _ => self.default_width,
                };
                (mapped.or_else(|| decoded().filter(|text| is_known(text))).map(Cow::Owned), width)
            }
        };
        Glyph { text, width, takes_word_spacing: code == b" " }
    }

    fn width(&self, glyph: u32) -> f32 {
        match self.widths.range(..=glyph).next_back() {
            Some((_, (last, width))) if glyph <= *last => *width,
            _ => self.default_width,
        }
    }
}

fn runs_of_one(
    file: &PdfFile,
    first: u32,
    widths: &[Object],
    unit: f32,
) -> impl Iterator<Item = (u32, (u32, f32))> {
    let widths = widths.iter().map(move |width| file.number(width).unwrap_or(0.0) * unit);
    (first..=u32::MAX).zip(widths).map(|(glyph, width)| (glyph, (glyph, width)))
}

/// A PDF may leave out the widths of Courier, Helvetica and Times.
fn guessed_width(font: &str, text: &str) -> f32 {
    let (in_helvetica, in_times) = match text.chars().next() {
        _ if font.contains("Courier") => return 0.6,
        Some('i' | 'j' | 'l' | '\'') => (0.22, 0.28),
        Some(' ' | 't' | '.' | ',' | ':' | ';' | '!' | '/') => (0.28, 0.26),
        Some('f' | 'r' | 'I' | '-' | '(' | ')') => (0.31, 0.33),
        Some('m' | 'w' | 'M' | 'W') => (0.8, 0.78),
        Some('A'..='Z') => (0.69, 0.67),
        Some('c' | 's' | 'z') => (0.5, 0.41),
        Some('a' | 'e') => (0.56, 0.44),
        _ => (0.55, 0.5),
    };
    let weight = if font.contains("Bold") { 1.07 } else { 1.0 };
    weight * if font.contains("Times") { in_times } else { in_helvetica }
}
