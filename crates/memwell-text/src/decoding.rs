//! Bytes to text. Every reader of a text file goes through [`decode`].

use std::io::{self, Chain, Cursor, Read};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

/// An encoding is guessed from this much of a file's start.
const SAMPLE_BYTES: u64 = 1 << 20;
const LONGEST_MARK_BYTES: u64 = 3;

/// Streams `raw` as UTF-8, without its byte order mark.
///
/// The encoding is the one that the mark names, or else `given`, or else chardetng's guess. A file in
/// UTF-8 is passed on unchecked, so that a reader can tell which of its records has a bad byte.
pub fn decode<R: Read>(mut raw: R, given: Option<&'static Encoding>) -> Decoded<R> {
    let mut start = Vec::new();
    let wanted = if given.is_some() { LONGEST_MARK_BYTES } else { SAMPLE_BYTES };
    let failure = raw.by_ref().take(wanted).read_to_end(&mut start).err();
    let known = Encoding::for_bom(&start).map(|(marked, _)| marked).or(given);
    let encoding = known.unwrap_or_else(|| {
        // The detector would say the same, but takes up to a quarter of a second over it.
        if str::from_utf8(&start).err().is_none_or(|error| error.error_len().is_none()) {
            return UTF_8;
        }
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        // Never the last bytes, since the sample or the file may be cut inside a character.
        detector.feed(&start, false);
        detector.guess(None, Utf8Detection::Allow)
    });
    let text = DecodeReaderBytesBuilder::new()
        .encoding((encoding != UTF_8).then_some(encoding))
        .utf8_passthru(true)
        .strip_bom(true)
        .build(Cursor::new(start).chain(Rest { raw, failure }));
    Decoded { text, encoding, is_guessed: known.is_none() && encoding != UTF_8 }
}

/// A file's text, to be read as UTF-8.
pub struct Decoded<R> {
    text: DecodeReaderBytes<SampleAndRest<R>, Vec<u8>>,
    /// What the file is read as.
    pub encoding: &'static Encoding,
    /// The encoding is a legacy one that nobody has named, so the user should be told.
    pub is_guessed: bool,
}

impl<R: Read> Read for Decoded<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.text.read(buffer)
    }
}

type SampleAndRest<R> = Chain<Cursor<Vec<u8>>, Rest<R>>;

/// What follows the sample. A failure in reading the sample comes after the bytes that were read.
struct Rest<R> {
    raw: R,
    failure: Option<io::Error>,
}

impl<R: Read> Read for Rest<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.failure.take().map_or_else(|| self.raw.read(buffer), Err)
    }
}

#[cfg(test)]
mod tests {
    use encoding_rs::{BIG5, GBK, UTF_16LE};

    use super::*;

    const TEXT: &str = "我對花生過敏，上週搬到東京";

    #[test]
    fn a_mark_overrules_the_given_encoding_which_overrules_a_guess() {
        let marked = format!("\u{FEFF}{TEXT}");
        let in_utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let cases: [(Vec<u8>, _, _); 7] = [
            (TEXT.into(), None, false),
            (marked.clone().into(), Some(BIG5), false),
            (in_utf16(&marked), Some(UTF_8), false),
            (in_utf16(TEXT), Some(UTF_16LE), false),
            (BIG5.encode(TEXT).0.into(), Some(BIG5), false),
            (BIG5.encode(TEXT).0.into(), None, true),
            (GBK.encode(TEXT).0.into(), None, true),
        ];
        for (bytes, given, is_guessed) in cases {
            let decoded = decode(&bytes[..], given);
            assert_eq!(decoded.is_guessed, is_guessed);
            assert_eq!(io::read_to_string(decoded).unwrap(), TEXT);
        }
    }

    #[test]
    fn what_precedes_a_failure_is_read() {
        let failing = Rest { raw: io::empty(), failure: Some(io::Error::other("cut off")) };
        let mut text = Vec::new();
        let outcome = decode(TEXT.as_bytes().chain(failing), None).read_to_end(&mut text);
        assert_eq!(outcome.unwrap_err().to_string(), "cut off");
        assert_eq!(text, TEXT.as_bytes());
    }

    #[test]
    fn a_file_of_any_length_streams() {
        let mut endless = decode(TEXT.as_bytes().chain(io::repeat(b' ')), None);
        let mut start = [0; TEXT.len()];
        endless.read_exact(&mut start).unwrap();
        assert_eq!(start, TEXT.as_bytes());
    }
}
