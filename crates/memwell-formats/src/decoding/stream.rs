//! Turns a stream of any length into UTF-8, with LF for every line ending.

use std::cell::RefCell;
use std::io::{self, BufRead, Read};
use std::rc::Rc;

use encoding_rs::{Decoder, Encoding, UTF_8};

use super::{SAMPLE_BYTES, is_damaged_utf8, legacy_encoding, unmarked_utf16};

const CHUNK_BYTES: usize = 64 << 10;

/// Bytes that aren't valid in a UTF-8 file stay, so that only their record fails.
pub struct Decoding<R> {
    raw: R,
    mode: Mode,
    text: Vec<u8>,
    taken: usize,
    follows_cr: bool,
    is_damaged: bool,
    has_ended: bool,
    failure: Option<io::Error>,
    warnings: Rc<RefCell<Vec<String>>>,
}

enum Mode {
    Unread(Option<&'static Encoding>),
    /// So far it could be in nearly any encoding.
    Ascii,
    Utf8,
    Other(Decoder),
}

impl<R: Read> Decoding<R> {
    /// A byte order mark overrules `given`. Without either, the first bytes past ASCII decide.
    pub fn new(raw: R, given: Option<&'static Encoding>) -> Self {
        Self {
            raw,
            mode: Mode::Unread(given),
            text: Vec::new(),
            taken: 0,
            follows_cr: false,
            is_damaged: false,
            has_ended: false,
            failure: None,
            warnings: Rc::default(),
        }
    }

    /// What has been guessed or replaced. It grows while the stream is read.
    pub(crate) fn warnings(&self) -> Rc<RefCell<Vec<String>>> {
        Rc::clone(&self.warnings)
    }

    fn refill(&mut self) -> io::Result<()> {
        let mut bytes = Vec::with_capacity(CHUNK_BYTES);
        self.read_more(&mut bytes, CHUNK_BYTES)?;
        if let Mode::Unread(given) = self.mode {
            let (marked, mark_bytes) = Encoding::for_bom(&bytes).unzip();
            bytes.drain(..mark_bytes.unwrap_or(0));
            self.mode = marked.or(given).or(unmarked_utf16(&bytes)).map_or(Mode::Ascii, mode_of);
        }
        if matches!(self.mode, Mode::Ascii) && !bytes.is_ascii() {
            self.read_more(&mut bytes, SAMPLE_BYTES)?;
            self.mode = mode_of(self.guess(&bytes));
        }
        if let Mode::Other(decoder) = &mut self.mode {
            let room = decoder.max_utf8_buffer_length(bytes.len()).unwrap_or(4 * bytes.len());
            let mut text = String::with_capacity(room);
            let (_, _, is_damaged) = decoder.decode_to_string(&bytes, &mut text, self.has_ended);
            if is_damaged && !std::mem::replace(&mut self.is_damaged, true) {
                self.warnings.borrow_mut().push(super::damage(decoder.encoding()));
            }
            bytes = text.into_bytes();
        }
        if self.follows_cr || bytes.contains(&b'\r') {
            bytes.retain_mut(|byte| {
                let follows_cr = std::mem::replace(&mut self.follows_cr, *byte == b'\r');
                let is_kept = !(follows_cr && *byte == b'\n');
                *byte = if *byte == b'\r' { b'\n' } else { *byte };
                is_kept
            });
        }
        self.text = bytes;
        self.taken = 0;
        Ok(())
    }

    /// What came before a failure is handed on first.
    fn read_more(&mut self, bytes: &mut Vec<u8>, count: usize) -> io::Result<()> {
        match self.raw.by_ref().take(count as u64).read_to_end(bytes) {
            Ok(read) => self.has_ended = read < count,
            Err(error) if bytes.is_empty() => return Err(error),
            Err(error) => self.failure = Some(error),
        }
        Ok(())
    }

    fn guess(&self, sample: &[u8]) -> &'static Encoding {
        let is_only_cut = str::from_utf8(sample)
            .map_or_else(|error| error.error_len().is_none() && !self.has_ended, |_| true);
        if is_only_cut || is_damaged_utf8(sample) {
            return UTF_8;
        }
        let guess = legacy_encoding(sample);
        self.warnings.borrow_mut().push(format!(
            "the file isn't UTF-8, and was read as {} by a guess; if its text looks wrong, \
             forget it with --no-tombstones, and import it with --encoding",
            guess.name()
        ));
        guess
    }
}

fn mode_of(encoding: &'static Encoding) -> Mode {
    if encoding == UTF_8 {
        Mode::Utf8
    } else {
        Mode::Other(encoding.new_decoder_without_bom_handling())
    }
}

impl<R: Read> BufRead for Decoding<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        while self.taken == self.text.len() && !self.has_ended {
            self.failure.take().map_or_else(|| self.refill(), Err)?;
        }
        Ok(&self.text[self.taken..])
    }

    fn consume(&mut self, count: usize) {
        self.taken += count;
    }
}

impl<R: Read> Read for Decoding<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(buffer)?;
        self.consume(count);
        Ok(count)
    }
}
