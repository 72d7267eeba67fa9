//! A parsed PDF, and the bounds on what may be unpacked from it.

use std::cell::Cell;

use lopdf::content::{Content, Operation};
use lopdf::{DecompressError, Dictionary, Document, LoadOptions, Object, Stream};

use super::{damaged, encrypted};
use crate::Error;
use crate::documents::over_limit;

/// A page's instructions are many times the size of its text.
const MIN_STREAM_BYTES: usize = 1 << 20;
/// All streams together may unpack to this many times the limit of one.
const STREAMS_IN_BUDGET: usize = 8;
/// An empty stream, once compressed and encoded, is shorter than this.
const EMPTY_STREAM_BYTES: usize = 32;

pub(super) struct PdfFile {
    pub(super) document: Document,
    stream_limit: usize,
    unpacked: Cell<usize>,
}

impl PdfFile {
    pub(super) fn open(bytes: &[u8], limit: usize) -> Result<Self, Error> {
        let stream_limit = limit.max(MIN_STREAM_BYTES);
        let options = LoadOptions::with_max_decompressed_size(stream_limit);
        let load = |bytes: &[u8]| Document::load_mem_with_options(bytes, options.clone());
        let loaded = load(bytes).and_then(|document| match document.trailer.get(b"Encrypt") {
            Ok(inline @ Object::Dictionary(_)) => load(&with_own_object(bytes, &document, inline)?),
            _ => Ok(document),
        });
        match loaded {
            // One that only restricts copying has an empty password, and is decrypted by now.
            Ok(document) if document.trailer.has(b"Encrypt") => Err(encrypted()),
            Ok(document) => Ok(Self { document, stream_limit, unpacked: Cell::new(0) }),
            Err(
                lopdf::Error::Decryption(_)
                | lopdf::Error::InvalidPassword
                | lopdf::Error::UnsupportedSecurityHandler(_),
            ) => Err(encrypted()),
            Err(error) if is_over_limit(&error) => Err(too_large(stream_limit)),
            Err(error) => Err(damaged(error)),
        }
    }

    /// None if the stream is damaged. A stream counts each time, as pages can share one.
    pub(super) fn unpack(&self, stream: &Stream) -> Result<Option<Vec<u8>>, Error> {
        let bytes = match stream.get_plain_content_with_limit(self.stream_limit) {
            Err(error) if is_over_limit(&error) => return Err(too_large(self.stream_limit)),
            unpacked => unpacked.ok(),
        };
        let length = bytes.as_ref().map_or(0, Vec::len);
        self.spend(length.max(stream.content.len()))?;
        // The library gives no error where inflating fails.
        Ok(bytes.filter(|_| length > 0 || stream.content.len() < EMPTY_STREAM_BYTES))
    }

    /// Counts work that costs as much as unpacking so many bytes.
    pub(super) fn spend(&self, bytes: usize) -> Result<(), Error> {
        let budget = self.stream_limit.saturating_mul(STREAMS_IN_BUDGET);
        self.unpacked.set(self.unpacked.get().saturating_add(bytes));
        if self.unpacked.get() > budget { Err(too_large(budget)) } else { Ok(()) }
    }

    pub(super) fn resolve<'a>(&'a self, object: &'a Object) -> Option<&'a Object> {
        self.document.dereference(object).ok().map(|(_, object)| object)
    }

    pub(super) fn get<'a>(&'a self, from: &'a Dictionary, key: &[u8]) -> Option<&'a Object> {
        self.resolve(from.get(key).ok()?)
    }

    pub(super) fn dictionary<'a>(
        &'a self,
        from: &'a Dictionary,
        key: &[u8],
    ) -> Option<&'a Dictionary> {
        self.get(from, key)?.as_dict().ok()
    }

    /// A missing array reads as empty.
    pub(super) fn array<'a>(&'a self, from: &'a Dictionary, key: &[u8]) -> &'a [Object] {
        self.get(from, key).and_then(|array| array.as_array().ok()).map_or(&[], Vec::as_slice)
    }

    pub(super) fn name<'a>(&'a self, from: &'a Dictionary, key: &[u8]) -> Option<&'a [u8]> {
        self.get(from, key)?.as_name().ok()
    }

    pub(super) fn number(&self, object: &Object) -> Option<f32> {
        self.resolve(object)?.as_float().ok()
    }

    pub(super) fn number_at(&self, from: &Dictionary, key: &[u8]) -> Option<f32> {
        self.number(from.get(key).ok()?)
    }

    pub(super) fn unpack_at(&self, from: &Dictionary, key: &[u8]) -> Result<Vec<u8>, Error> {
        match self.get(from, key) {
            Some(Object::Stream(stream)) => Ok(self.unpack(stream)?.unwrap_or_default()),
            _ => Ok(Vec::new()),
        }
    }
}

/// Appends a revision that moves the encryption settings out of the trailer, where MuPDF writes
/// them and the library doesn't look.
fn with_own_object(bytes: &[u8], document: &Document, settings: &Object) -> lopdf::Result<Vec<u8>> {
    let followed_by = |object, keyword| {
        Content { operations: vec![Operation::new(keyword, vec![object])] }.encode()
    };
    let number = document.max_id.saturating_add(1);
    let mut trailer = document.trailer.clone();
    trailer.set("Encrypt", (number, 0));
    trailer.set("Size", i64::from(number) + 1);
    trailer.set("Prev", i64::try_from(document.xref_start)?);

    let mut revised = [bytes, b"\n"].concat();
    let object_start = revised.len();
    revised.extend(format!("{number} 0 obj\n").bytes());
    revised.extend(followed_by(settings.clone(), "endobj\n")?);
    let table_start = revised.len();
    revised.extend(format!("xref\n{number} 1\n{object_start:010} 00000 n \ntrailer\n").bytes());
    revised.extend(followed_by(trailer.into(), "\nstartxref\n")?);
    revised.extend(format!("{table_start}\n%%EOF\n").bytes());
    Ok(revised)
}

fn is_over_limit(error: &lopdf::Error) -> bool {
    matches!(error, lopdf::Error::Decompress(DecompressError::MemoryLimitExceeded { .. }))
}

fn too_large(limit: usize) -> Error {
    over_limit("the PDF's unpacked content", limit)
}
