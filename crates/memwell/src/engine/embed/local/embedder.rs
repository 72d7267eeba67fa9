//! Vectors of passages and tokens, from the encoder in this process.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use memwell_encoder::{Encoder, Token, reader};

use super::lexicon::CachedLexicon;
use crate::Result;
use crate::engine::embed::on_demand::OnDemand;
use crate::engine::embed::{
    Embedder, PROBES, QueryVectors, Reader, TokenSpace, Urgency, readable_share,
};
use crate::store::SpaceModel;
use crate::text::{self, Folded};
use crate::types::{Quantized, TextVectors};

const PASSAGES_WITH_TOKENS: usize = 8;
const MAX_PASSAGE_TOKENS: usize = 160;
const MAX_QUERY_TOKENS: usize = 128;

pub(super) struct LocalEmbedder {
    encoder: Arc<Encoder>,
    folder: PathBuf,
    reader: OnDemand<dyn Reader>,
    lexicon: CachedLexicon,
    model: SpaceModel,
    center: OnceLock<Result<Vec<u8>>>,
}

impl LocalEmbedder {
    pub(super) fn new(
        encoder: Encoder,
        folder: PathBuf,
        lexicon: CachedLexicon,
        model: &SpaceModel,
    ) -> Self {
        Self {
            encoder: Arc::new(encoder),
            folder,
            reader: OnDemand::default(),
            lexicon,
            model: model.clone(),
            center: OnceLock::new(),
        }
    }

    fn query_vectors<'a>(
        &self,
        whole: &[f32],
        tokens: impl Iterator<Item = &'a Token>,
        center: &[u8],
    ) -> Result<QueryVectors> {
        let space = TokenSpace::new(center, self.dimensions())?;
        Ok(QueryVectors {
            whole: Quantized::new(whole),
            looked_up: None,
            tokens: tokens.map(|token| (token.span.clone(), space.place(&token.vector))).collect(),
            unrelated_cosine: None,
        })
    }

    fn dimensions(&self) -> usize {
        self.encoder.dimensions()
    }

    /// The tokens that are worth matching: no stop words, marks or unreadable characters.
    fn content<'a>(&'a self, text: &str, tokens: &'a [Token]) -> impl Iterator<Item = &'a Token> {
        let folded = Folded::new(text);

        let words: Vec<_> = (text::terms(&folded).iter())
            .filter(|term| term.kind.is_content())
            .filter(|term| readable_share(&folded.as_str()[term.span.clone()], &self.model) > 0.5)
            .map(|term| folded.origin(&term.span))
            .collect();
        tokens.iter().filter(move |token| words.iter().any(|word| text::overlap(word, &token.span)))
    }
}

impl Embedder for LocalEmbedder {
    fn is_remote(&self) -> bool {
        false
    }

    /// The mean vector of the probes' tokens.
    fn token_center(&self) -> Result<Vec<u8>> {
        let compute = || {
            let encodings = self.encoder.encode(&PROBES, MAX_PASSAGE_TOKENS)?;
            let tokens =
                PROBES.iter().zip(&encodings).flat_map(|(text, e)| self.content(text, &e.tokens));
            Ok(TokenSpace::center_of(tokens.map(|token| &token.vector[..]), self.dimensions()))
        };
        self.center.get_or_init(compute).clone()
    }

    fn embed(&self, texts: &[&str], center: &[u8], urgency: Urgency) -> Result<Vec<TextVectors>> {
        let space = TokenSpace::new(center, self.dimensions())?;
        let parts: Vec<Vec<&str>> =
            texts.iter().map(|t| text::passages(t).map(|span| &t[span]).collect()).collect();
        let encode = match urgency {
            Urgency::Awaited => Encoder::encode,
            Urgency::Background => Encoder::encode_in_background,
        };
        let mut encodings = encode(&self.encoder, &parts.concat(), MAX_PASSAGE_TOKENS)?.into_iter();
        let vectors_of = |passages: &Vec<&str>| {
            let mut vectors = TextVectors::default();
            for (number, (passage, encoding)) in passages.iter().zip(&mut encodings).enumerate() {
                Quantized::new(&encoding.vector).write_to(&mut vectors.passages);
                if number < PASSAGES_WITH_TOKENS {
                    for token in self.content(passage, &encoding.tokens) {
                        space.write_signs(&token.vector, &mut vectors.tokens);
                    }
                }
            }
            vectors
        };
        Ok(parts.iter().map(vectors_of).collect())
    }

    fn embed_query(&self, query: &str, center: &[u8]) -> Result<QueryVectors> {
        let encoding = self.encoder.encode(&[query], MAX_QUERY_TOKENS)?.swap_remove(0);
        self.query_vectors(&encoding.vector, self.content(query, &encoding.tokens), center)
    }

    fn look_up(&self, query: &str, center: &[u8]) -> Result<Option<QueryVectors>> {
        let lexicon = self.lexicon.get(&self.encoder)?;
        let tokens = self.encoder.look_up(&lexicon, query, MAX_QUERY_TOKENS)?;
        let content: Vec<_> = self.content(query, &tokens).collect();
        let looked_up = Some(content.iter().map(|token| token.vector.clone()).collect());
        let nothing = vec![0.0; self.dimensions()];
        let vectors = self.query_vectors(&nothing, content.into_iter(), center)?;
        Ok(Some(QueryVectors { looked_up, ..vectors }))
    }

    fn reader(&self) -> Result<Arc<dyn Reader>> {
        let encoder = Arc::clone(&self.encoder);
        self.reader.get(|| Ok(Arc::new(reader::Reader::load(encoder, &self.folder)?)))
    }
}
