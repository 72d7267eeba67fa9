//! One line of a file at a time, within a limit on its length.

use std::io::{BufRead, Read};

use memwell_text::{Encoding, UTF_8};

use crate::{Error, ErrorDetail};

/// Reads a line, and says whether it fits. One that doesn't is passed over, and only its start is kept.
pub(crate) fn read_line_within(
    reader: &mut impl BufRead,
    line: &mut Vec<u8>,
    limit: usize,
) -> Result<bool, Error> {
    line.clear();
    reader
        .take((limit as u64).saturating_add(1))
        .read_until(b'\n', line)
        .map_err(Error::unreadable)?;
    let fits = line.len() <= limit || line.ends_with(b"\n");
    if !fits {
        reader.skip_until(b'\n').map_err(Error::unreadable)?;
    }
    // Where files were joined, each has left its byte order mark at the start of a line.
    if let Some((_, mark_bytes)) = Encoding::for_bom(line).filter(|(it, _)| *it == UTF_8) {
        line.drain(..mark_bytes);
    }
    Ok(fits)
}

pub(crate) fn too_long(what: &str, limit: usize) -> Error {
    Error::new(
        format!("the {what} is over the limit of {limit} bytes"),
        "split it, or raise limits.request_bytes in the config file",
    )
}

/// A record as text, unless it has a NUL or a byte that isn't UTF-8.
pub(crate) fn text_in(bytes: &[u8]) -> Result<&str, Error> {
    let text = str::from_utf8(bytes).map_err(|error| {
        let cause = format!("invalid UTF-8 at byte {}", error.valid_up_to() + 1);
        Error::new(cause, "save the file as UTF-8").with_detail(ErrorDetail::WrongEncoding)
    })?;
    text.find('\0').map_or(Ok(text), |place| {
        let cause = format!("a NUL character at byte {}", place + 1);
        Err(Error::new(cause, "remove it, and check that the file is UTF-8 text"))
    })
}
