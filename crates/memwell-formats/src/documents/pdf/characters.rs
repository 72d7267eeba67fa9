//! Which characters a font's codes stand for.

use lopdf::{Dictionary, Document, Encoding, Object, Stream, dictionary};

use super::file::PdfFile;
use crate::Error;

/// The font's ToUnicode map, if it has a sound one.
pub(super) fn unicode_map(
    file: &PdfFile,
    font: &Dictionary,
) -> Result<Option<Encoding<'static>>, Error> {
    // A stand-in, so that the map is unpacked within the budget and nothing falls back silently.
    let map = Stream::new(Dictionary::new(), file.unpack_at(font, b"ToUnicode")?);
    let mut stand_in = dictionary! { "Type" => "Font", "Subtype" => "Type1", "ToUnicode" => map };
    if file.name(font, b"Subtype") == Some(b"Type0") {
        stand_in.set("Subtype", "Type0");
        stand_in.set("Encoding", file.get(font, b"Encoding").cloned().unwrap_or(Object::Null));
    }
    Ok(match stand_in.get_font_encoding(&file.document) {
        Ok(Encoding::UnicodeMapEncoding(map)) => Some(Encoding::UnicodeMapEncoding(map)),
        _ => None,
    })
}

pub(super) fn look_up(encoding: &Encoding<'_>, code: &[u8]) -> Option<String> {
    encoding.bytes_to_string(code).ok().filter(|text| is_known(text))
}

pub(super) fn is_known(text: &str) -> bool {
    !text.is_empty() && !text.contains(['\0', char::REPLACEMENT_CHARACTER])
}

/// The text of each of a simple font's 256 codes.
pub(super) fn one_byte_table(
    file: &PdfFile,
    font: &Dictionary,
) -> Result<Vec<Option<String>>, Error> {
    let custom = file.dictionary(font, b"Encoding");
    let base = file.name(font, b"Encoding").or_else(|| file.name(custom?, b"BaseEncoding"));
    let mut table = with_encoding(
        &file.document,
        Object::Name(base.unwrap_or(b"StandardEncoding").to_vec()),
        |encoding| Some((0..=u8::MAX).map(|code| look_up(encoding, &[code])).collect()),
    )
    .unwrap_or_else(|| vec![None; 256]);
    let mut rename = |code: usize, name: &[u8]| {
        if let Some(text) = table.get_mut(code) {
            *text = glyph_text(&file.document, &String::from_utf8_lossy(name));
        }
    };

    if let (None, Some(descriptor)) = (base, file.dictionary(font, b"FontDescriptor")) {
        let program = file.unpack_at(descriptor, b"FontFile")?;
        built_in_names(&program).for_each(|(code, name)| rename(code, name.as_bytes()));
    }
    let mut code = 0_usize;
    for entry in custom.map_or(&[][..], |custom| file.array(custom, b"Differences")) {
        match entry {
            Object::Integer(next) => code = usize::try_from(*next).unwrap_or(usize::MAX),
            Object::Name(name) => {
                rename(code, name);
                code = code.saturating_add(1);
            }
            _ => {}
        }
    }
    if let Some(map) = unicode_map(file, font)? {
        for (code, text) in (0..=u8::MAX).zip(&mut table) {
            *text = look_up(&map, &[code]).or(text.take());
        }
    }
    Ok(table)
}

/// TeX's fonts name their glyphs only in the font program, in lines such as `dup 12 /fi put`.
fn built_in_names(program: &[u8]) -> impl Iterator<Item = (usize, &str)> {
    let clear_text = program.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    clear_text.split("dup ").filter_map(|entry| {
        let (code, rest) = entry.split_once('/')?;
        Some((code.trim().parse().ok()?, rest.split_once(" put")?.0))
    })
}

/// A glyph's text, by Adobe's rules for names such as `eacute`, `uni4E2D`, `f_i` and `a.sc`.
fn glyph_text(document: &Document, name: &str) -> Option<String> {
    let part_text = |part: &str| {
        let digits = part.strip_prefix("uni").or_else(|| part.strip_prefix('u'));
        let numbered = digits
            .filter(|digits| digits.len() >= 4)
            .and_then(|digits| char::from_u32(u32::from_str_radix(digits, 16).ok()?));
        // One name at a time, as the library drops a whole encoding for one that it doesn't know.
        let listed = || {
            let encoding = dictionary! { "Differences" => vec![0.into(), part.into()] };
            with_encoding(document, encoding.into(), |encoding| look_up(encoding, &[0]))
        };
        numbered.map(String::from).or_else(listed)
    };
    name.split('.').next()?.split('_').map(part_text).collect()
}

/// The library's tables can be reached only through a font.
fn with_encoding<T>(
    document: &Document,
    encoding: Object,
    read: impl FnOnce(&Encoding<'_>) -> Option<T>,
) -> Option<T> {
    let font = dictionary! { "Type" => "Font", "Encoding" => encoding };
    read(&font.get_font_encoding(document).ok()?)
}

/// The encoding behind one of the standard's named CMaps, such as `ETen-B5-H`.
pub(super) fn named_encoding(name: &str) -> Option<&'static encoding_rs::Encoding> {
    use encoding_rs::{BIG5, EUC_JP, EUC_KR, GBK, SHIFT_JIS, UTF_16BE};
    let marks = [
        ("UCS2", UTF_16BE),
        ("UTF16", UTF_16BE),
        ("B5", BIG5),
        ("GBK", GBK),
        ("GB-EUC", GBK),
        ("GBpc-EUC", GBK),
        ("RKSJ", SHIFT_JIS),
        ("KSC", EUC_KR),
    ];
    let marked = marks.into_iter().find(|(mark, _)| name.contains(mark));
    marked.map(|(_, encoding)| encoding).or(name.starts_with("EUC-").then_some(EUC_JP))
}
