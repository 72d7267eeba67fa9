//! What the model makes of each token by itself, worked out once and kept in a file.

use std::io::Write;
use std::ops::Deref;
use std::path::Path;

use xxhash_rust::xxh3::xxh3_64;

use crate::checkpoint::map_file;
use crate::{Encoder, Error, Sequence, TOKENS_PER_PASS, Token};

/// Vocabularies start with their common tokens. This is all of an English one, in 12 MB.
const MOST_TOKENS: usize = 32_768;
const SCALE_BYTES: usize = size_of::<f32>();

/// Stands in for the forward pass, where speed counts for more than context.
pub struct Lexicon {
    /// For each token an f32 scale, then an i8 for each dimension. A checksum follows the last.
    rows: Box<dyn Deref<Target = [u8]> + Send + Sync>,
}

impl Lexicon {
    /// The one in this file, if it is whole.
    pub fn open(encoder: &Encoder, path: &Path) -> Option<Self> {
        let map = map_file(path).ok()?;
        let (rows, checksum) = map.split_last_chunk()?;
        let is_whole = rows.len() == encoder.common_tokens() * encoder.row_bytes()
            && xxh3_64(rows).to_le_bytes() == *checksum;
        is_whole.then(|| Self { rows: Box::new(map) })
    }

    /// Takes some seconds on all cores.
    pub fn compute(encoder: &Encoder) -> Result<Self, Error> {
        let ids: Vec<u32> = (0..encoder.common_tokens() as u32).collect();
        let passes: Vec<_> = ids.chunks(TOKENS_PER_PASS / 3).collect();
        let mut rows = encoder.lanes.map(&passes, |ids| encoder.rows_of(ids))?.concat();
        rows.extend(xxh3_64(&rows).to_le_bytes());
        Ok(Self { rows: Box::new(rows) })
    }

    /// The file gets its name only once it is whole.
    pub fn save(&self, path: &Path) -> Result<(), Error> {
        let save = || {
            let folder = path.parent().unwrap_or(Path::new("."));
            std::fs::create_dir_all(folder)?;
            let partial = path.with_extension(format!("partial-{}", std::process::id()));
            let mut file = std::fs::File::create(&partial)?;
            let saved = file.write_all(&self.rows).and_then(|()| file.sync_all());
            drop(file);
            saved.and_then(|()| std::fs::rename(&partial, path)).inspect_err(|_| {
                // The first failure is the one to tell.
                _ = std::fs::remove_file(&partial);
            })
        };
        save().map_err(|error| Error::model(path, error))
    }
}

impl Encoder {
    /// The text's tokens, each as if it stood alone. Only those that the lexicon lacks are run.
    pub fn look_up(
        &self,
        lexicon: &Lexicon,
        text: &str,
        max_tokens: usize,
    ) -> Result<Vec<Token>, Error> {
        let Sequence { ids, spans } = self.tokenize(text, max_tokens.max(2))?;
        let readable =
            || ids.iter().zip(&spans).filter_map(|(&id, span)| Some((id, span.clone()?)));
        let known = |id: u32| lexicon.rows.chunks_exact(self.row_bytes()).nth(id as usize);
        let rare: Vec<_> = readable().map(|(id, _)| id).filter(|&id| known(id).is_none()).collect();
        let passes: Vec<_> = rare.chunks(TOKENS_PER_PASS / 3).collect();
        let computed = self.lanes.map(&passes, |ids| self.rows_of(ids))?.concat();
        let mut computed = computed.chunks_exact(self.row_bytes());
        let token = |(id, span)| {
            let (scale, codes) = known(id).or_else(|| computed.next())?.split_first_chunk()?;
            let scale = f32::from_le_bytes(*scale);
            let vector = codes.iter().map(|code| f32::from(code.cast_signed()) * scale).collect();
            Some(Token { span, vector })
        };
        Ok(readable().filter_map(token).collect())
    }

    fn common_tokens(&self) -> usize {
        self.bert.checkpoint.config.vocab_size.min(MOST_TOKENS)
    }

    fn row_bytes(&self) -> usize {
        SCALE_BYTES + self.dimensions()
    }

    fn rows_of(&self, ids: &[u32]) -> Result<Vec<u8>, Error> {
        let markers = self.tokenize("", 2)?.ids;
        let place = markers.len().min(1);
        let alone = |&id: &u32| {
            let mut ids = markers.clone();
            ids.insert(place, id);
            let spans = (0..ids.len()).map(|at| (at == place).then_some(0..0)).collect();
            Sequence { ids, spans }
        };
        let mut rows = Vec::new();
        for encoding in self.run_pass(&ids.iter().map(alone).collect::<Vec<_>>())? {
            let vector = &encoding.tokens[0].vector;
            let scale = vector.iter().fold(f32::MIN_POSITIVE, |most, x| most.max(x.abs())) / 127.0;
            rows.extend(scale.to_le_bytes());
            rows.extend(vector.iter().map(|x| ((x / scale).round() as i8).cast_unsigned()));
        }
        Ok(rows)
    }
}
