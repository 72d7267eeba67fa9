//! gzip and zip, within a limit on how far they may expand.

use std::cell::Cell;
use std::io::{self, Read, Seek, SeekFrom};
use std::rc::Rc;

use flate2::read::MultiGzDecoder;
use zip::ZipArchive;

use crate::Error;

/// An archive may always unpack to this many bytes, however small it is.
const FREE_BYTES: u64 = 8 << 20;
const AGAIN: &str = "download or copy it again, or unpack it and import that";

/// Whether a file that starts so is gzip.
pub fn is_gzip(start: &[u8]) -> bool {
    start.starts_with(&[0x1F, 0x8B])
}

/// Whether a file that starts so is a zip.
pub fn is_zip(start: &[u8]) -> bool {
    start.starts_with(b"PK\x03\x04") || start.starts_with(b"PK\x05\x06")
}

/// Unpacks a gzip stream, and fails once it has given more than `ratio` times what it has read.
pub fn gunzip<'a>(packed: impl Read + 'a, ratio: u64) -> impl Read + 'a {
    let taken = Rc::new(Cell::new(0));
    let counter = Rc::clone(&taken);
    let packed = Watched::new(packed, move |count| {
        counter.set(count);
        Ok(())
    });
    Watched::new(MultiGzDecoder::new(packed), move |count| within(count, taken.get(), ratio))
}

fn within(unpacked: u64, packed: u64, ratio: u64) -> Result<(), Error> {
    match unpacked <= FREE_BYTES.max(packed.saturating_mul(ratio)) {
        true => Ok(()),
        false => Err(Error::new(
            format!("it unpacks to over {ratio} times its size"),
            "if you trust it, unpack it and import that, or raise limits.expansion_ratio in the config file",
        )),
    }
}

/// A zip's files. Their names are never used as paths.
pub struct Zip<R> {
    archive: ZipArchive<R>,
    /// In the order of their names.
    pub members: Vec<Member>,
}

/// A file in a zip.
#[derive(Debug, Clone)]
pub struct Member {
    /// Its path, with slashes.
    pub name: String,
    /// Its size when it is unpacked.
    pub bytes: u64,
    /// When it was last written, in no stated zone.
    pub modified: Option<memwell::TimeInput>,
    index: usize,
}

impl<R: Read + Seek> Zip<R> {
    /// Refuses by the sizes that it states, before anything is unpacked.
    pub fn open(mut file: R, ratio: u64) -> Result<Self, Error> {
        let packed = file.seek(SeekFrom::End(0)).map_err(damaged)?;
        let mut archive = ZipArchive::new(file).map_err(damaged)?;
        let mut members = Vec::new();
        for index in 0..archive.len() {
            let member = archive.by_index_raw(index).map_err(damaged)?;
            if member.is_file() {
                let name = str::from_utf8(member.name_raw()).map(String::from);
                let name = name.or_else(|_| member.name().map(String::from)).map_err(damaged)?;
                let modified = member.last_modified().filter(|at| at.year() > 1980);
                let modified = modified.and_then(|at| at.to_string().parse().ok());
                let name = name.replace('\\', "/");
                members.push(Member { name, bytes: member.size(), modified, index });
            }
        }
        let unpacked = members.iter().fold(0, |sum, member| member.bytes.saturating_add(sum));
        within(unpacked, packed, ratio)?;
        members.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(Self { archive, members })
    }

    /// Unpacks a member, and fails where it is larger than it says.
    pub fn read(&mut self, member: &Member) -> Result<impl Read + use<'_, R>, Error> {
        let stated = member.bytes;
        let file = self.archive.by_index(member.index).map_err(damaged)?;
        Ok(Watched::new(file, move |count| {
            if count > stated { Err(damaged("a file is larger than it says")) } else { Ok(()) }
        }))
    }
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::new(format!("the zip can't be read: {cause}"), AGAIN)
}

/// Tells a function how many bytes have been read, and fails if that does.
pub struct Watched<R, F> {
    reader: R,
    count: u64,
    watch: F,
}

impl<R: Read, F: FnMut(u64) -> Result<(), Error>> Watched<R, F> {
    /// `watch` is given the total after each read.
    pub fn new(reader: R, watch: F) -> Self {
        Self { reader, count: 0, watch }
    }
}

impl<R: Read, F: FnMut(u64) -> Result<(), Error>> Read for Watched<R, F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.reader.read(buffer)?;
        self.count += count as u64;
        (self.watch)(self.count).map(|()| count).map_err(io::Error::other)
    }
}
