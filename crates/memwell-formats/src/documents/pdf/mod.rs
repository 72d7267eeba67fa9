//! PDF: one section a page.
//!
//! lopdf parses the file, and the text is extracted here. pdf-extract overflows the stack on a form
//! that draws itself, panics on Big5 fonts, and unpacks streams without a bound.

mod canvas;
mod characters;
mod content;
mod file;
mod font;
mod layout;
mod matrix;
mod outline;
#[cfg(test)]
mod tests;

use std::fmt::Display;

use memwell::Section;

use self::content::PageReader;
use self::file::PdfFile;
use self::outline::Outline;
use super::ParsedDocument;
use super::panics::catch_quietly;
use crate::Error;

const MAX_PAGES_NAMED: usize = 10;
const RUN_OCR: &str = "run it through OCR, such as `ocrmypdf --force-ocr`, and import the result";

pub(super) fn read(bytes: &[u8], limit: usize) -> Result<ParsedDocument, Error> {
    if bytes.trim_ascii().is_empty() {
        return Ok(ParsedDocument::default());
    }
    // Offsets count from the header, whatever stands before it.
    let Some(header) = bytes.windows(5).position(|window| window == b"%PDF-") else {
        let hint = "give it the extension of what it holds, or download it again";
        return Err(Error::new("the file isn't a PDF", hint));
    };
    let bytes = &bytes[header..];
    catch_quietly(|| read_pages(&PdfFile::open(bytes, limit)?, limit)).map_err(damaged)?
}

fn read_pages(file: &PdfFile, limit: usize) -> Result<ParsedDocument, Error> {
    let pages = file.document.get_pages();
    let tree = file.document.catalog().ok().and_then(|catalog| file.dictionary(catalog, b"Pages"));
    let promised = tree.and_then(|tree| file.number_at(tree, b"Count")).map(|count| count as usize);
    if pages.is_empty() && promised != Some(0) {
        return Err(damaged("its pages can't be found"));
    }
    let outline = Outline::read(file, &pages);
    let mut reader = PageReader::new(file, limit);
    let mut read = ParsedDocument::default();
    let mut broken = Vec::new();
    let mut unmapped = Vec::new();
    let mut blank = Vec::new();
    let mut has_pictures = false;
    for (&number, &id) in &pages {
        let page = reader.read(id)?;
        has_pictures |= page.has_pictures;
        // Bullets and the odd symbol often have no character.
        if page.is_damaged {
            broken.push(number);
        } else if page.unknown_glyphs > page.known_glyphs / 20 {
            unmapped.push(number);
        } else if page.text.is_empty() {
            blank.push(number);
        }
        if !page.text.is_empty() {
            let mut section = Section::new(page.text);
            section.page = Some(number);
            section.headings = outline.headings(number);
            read.sections.push(section);
        }
    }

    if read.sections.is_empty() {
        if !broken.is_empty() {
            return Err(damaged("no page's text can be read"));
        } else if !unmapped.is_empty() {
            return Err(Error::new(
                "the PDF's fonts don't say which characters they draw",
                RUN_OCR,
            ));
        } else if has_pictures {
            return Err(Error::new("the PDF has no text, and is probably scanned", RUN_OCR));
        }
    }
    if let Some(promised) = promised.filter(|promised| *promised > pages.len()) {
        let found = pages.len();
        read.warnings.push(format!("the PDF is damaged: {found} of {promised} pages were found"));
    }
    let troubles = [
        (broken, "damaged, so text may be missing"),
        (unmapped, "some text was left out, as its font doesn't say which characters it draws"),
        (blank, "no text; scanned pages need OCR first"),
    ];
    for (pages, trouble) in troubles.iter().filter(|(pages, _)| !pages.is_empty()) {
        read.warnings.push(format!("{}: {trouble}", listed(pages)));
    }
    Ok(read)
}

fn listed(pages: &[u32]) -> String {
    let named: Vec<_> = pages.iter().take(MAX_PAGES_NAMED).map(u32::to_string).collect();
    let named = named.join(", ");
    match pages.len() {
        1 => format!("page {named}"),
        ..=MAX_PAGES_NAMED => format!("pages {named}"),
        count => format!("pages {named} and {} more", count - MAX_PAGES_NAMED),
    }
}

fn damaged(reason: impl Display) -> Error {
    Error::new(
        format!("the PDF is damaged: {reason}"),
        "download or export it again, or open it in a viewer and print it to a new PDF",
    )
}

fn encrypted() -> Error {
    Error::new(
        "the PDF is encrypted, and needs a password",
        "save a copy without one, such as with `qpdf --decrypt --password=…`, and import that",
    )
}
