//! Text files as the readers take them: decoded, with LF for every line ending, and not binary.

use std::cell::Cell;
use std::io::{self, BufRead, Read};
use std::mem::replace;
use std::rc::Rc;

use memwell_text::Decoded;
pub use memwell_text::{Encoding, UTF_8, decode};

use crate::{Error, ErrorDetail};

/// The readers tell a file's layout from its first chunk.
const CHUNK_BYTES: u64 = 64 << 10;

/// A whole file's text.
#[derive(Debug, Default)]
pub struct FileText {
    /// Without a byte order mark or a NUL, and with LF for every line ending.
    pub text: String,
    /// What was guessed, replaced or left out.
    pub warnings: Vec<String>,
    /// Writing the text back might damage the file: some bytes were replaced, or the guess is an
    /// encoding that fits any bytes, as it does those of UTF-8 with one stray byte.
    pub is_doubtful: bool,
}

/// Decodes a whole file.
/// `given` is the encoding of a file without a byte order mark, in the place of a guess.
pub fn read_text(bytes: &[u8], given: Option<&'static Encoding>) -> Result<FileText, Error> {
    let mut stream = TextStream::open(bytes, given)?;
    let mut utf8 = Vec::new();
    stream.read_to_end(&mut utf8).map_err(Error::unreadable)?;
    let mut warnings = Vec::new();
    let encoding = stream.decoded.encoding;
    if stream.decoded.is_guessed {
        warnings.push(format!(
            "the file isn't UTF-8, and was read as {} by a guess; \
             if its text looks wrong, save it as UTF-8",
            encoding.name()
        ));
    }
    let has_bad_bytes = stream.has_replaced_bytes.get() || str::from_utf8(&utf8).is_err();
    if has_bad_bytes {
        warnings.push(replacement_warning(encoding));
    }
    if utf8.contains(&0) {
        warnings.push("NUL characters were left out".into());
    }
    let is_doubtful = has_bad_bytes || stream.decoded.is_guessed && encoding.is_single_byte();
    Ok(FileText { text: String::from_utf8_lossy(&utf8).replace('\0', ""), warnings, is_doubtful })
}

/// An encoding, by any of its usual names, such as big5, gbk or cp1252.
pub fn encoding_named(name: &str) -> Result<&'static Encoding, Error> {
    let label = match name.to_ascii_lowercase().as_str() {
        "cp950" => "big5",
        "cp936" => "gbk",
        _ => name,
    };
    Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
        Error::new("there is no such encoding", "try utf-8, utf-16le, big5, gbk or windows-1252")
    })
}

pub(crate) fn replacement_warning(encoding: &'static Encoding) -> String {
    format!("bytes that aren't valid {} were replaced with \u{FFFD}", encoding.name())
}

/// A text of any length, in chunks.
pub(crate) struct TextStream<R> {
    pub(crate) decoded: Decoded<R>,
    /// Whether the decoder has met bytes that aren't valid. It is asked after the stream is used up.
    pub(crate) has_replaced_bytes: Rc<Cell<bool>>,
    chunk: Vec<u8>,
    consumed: usize,
    follows_cr: bool,
    /// Returned once the bytes before it are consumed.
    failure: Option<io::Error>,
}

impl<R: Read> TextStream<R> {
    pub(crate) fn open(raw: R, given: Option<&'static Encoding>) -> Result<Self, Error> {
        let mut stream = Self {
            decoded: decode(raw, given),
            has_replaced_bytes: Rc::default(),
            chunk: Vec::new(),
            consumed: 0,
            follows_cr: false,
            failure: None,
        };
        let is_guessed = stream.decoded.is_guessed;
        let start = stream.fill_buf().map_err(Error::unreadable)?;
        if is_garbled(&String::from_utf8_lossy(start), is_guessed) {
            let cause =
                "the file holds binary data, damaged text, or UTF-16 without a byte order mark";
            let hint = "check its extension, and save it as UTF-8";
            return Err(Error::new(cause, hint).with_detail(ErrorDetail::WrongEncoding));
        }
        Ok(stream)
    }

    /// Returns how many bytes it has read, which is 0 at the end.
    fn read_chunk(&mut self) -> usize {
        self.chunk.clear();
        self.consumed = 0;
        self.failure = self.decoded.by_ref().take(CHUNK_BYTES).read_to_end(&mut self.chunk).err();
        let count = self.chunk.len();
        if self.decoded.encoding != UTF_8 {
            let has_more = self.chunk.array_windows::<3>().any(|it| it == "\u{FFFD}".as_bytes());
            self.has_replaced_bytes.update(|had_some| had_some || has_more);
        }
        if self.follows_cr || self.chunk.contains(&b'\r') {
            self.chunk.retain_mut(|byte| {
                let ends_crlf = replace(&mut self.follows_cr, *byte == b'\r') && *byte == b'\n';
                if *byte == b'\r' {
                    *byte = b'\n';
                }
                !ends_crlf
            });
        }
        count
    }
}

impl<R: Read> BufRead for TextStream<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        while self.consumed == self.chunk.len() {
            if let Some(failure) = self.failure.take() {
                return Err(failure);
            }
            if self.read_chunk() == 0 && self.failure.is_none() {
                break;
            }
        }
        Ok(&self.chunk[self.consumed..])
    }

    fn consume(&mut self, count: usize) {
        self.consumed += count;
    }
}

impl<R: Read> Read for TextStream<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(buffer)?;
        self.consume(count);
        Ok(count)
    }
}

/// Logs hold bells, backspaces, escapes and runs of NUL, but hardly any other control character.
/// Those above ASCII are what a guessed encoding makes of bytes that aren't its own.
fn is_garbled(text: &str, is_guessed: bool) -> bool {
    let is_odd = |character: &char| match u32::from(*character) {
        1..=6 | 14..=25 | 28..=31 => true,
        0x80..=0x9F => is_guessed,
        _ => false,
    };
    let runs_of_nul = text.as_bytes().array_windows().filter(|it| matches!(it, [1..=255, 0]));
    text.chars().filter(is_odd).count() + runs_of_nul.count() > (text.chars().count() / 50).max(2)
}
