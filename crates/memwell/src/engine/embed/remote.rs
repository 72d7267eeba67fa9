//! Vectors of passages from an API. It gives none for tokens.

use super::{Embedder, PROBES, QueryVectors, TokenSpace, Urgency};
use crate::llm::Embeddings;
use crate::types::{Quantized, TextVectors};
use crate::{Endpoint, Error, ErrorDetail, ErrorKind, Result, text};

pub(super) struct Remote {
    api: Embeddings,
    name: String,
}

impl Remote {
    pub(super) fn new(endpoint: Option<&Endpoint>, name: &str) -> Result<Self> {
        let endpoint = endpoint.ok_or_else(|| {
            Error::new(ErrorKind::Model, format!("no endpoint is set for the model api:{name}"))
                .with_hint("set the embeddings server's URL")
                .with_detail(ErrorDetail::NoEmbeddingsEndpoint)
        })?;
        Ok(Self { api: Embeddings::new(endpoint, name)?, name: name.into() })
    }

    fn quantized(&self, vector: &[f32], center: &[u8]) -> Result<Quantized> {
        let name = &self.name;
        let now = vector.len();
        let before = TokenSpace::dimensions(center);
        if now == before {
            return Ok(Quantized::new(vector));
        }
        let message = format!("api:{name} now gives {now} dimensions, and the space has {before}");
        let hint =
            "serve the earlier model again, or reindex with the model none and then with this one";
        let detail = ErrorDetail::DimensionsChanged { model: format!("api:{name}") };
        Err(Error::new(ErrorKind::Model, message).with_hint(hint).with_detail(detail))
    }
}

impl Embedder for Remote {
    fn is_remote(&self) -> bool {
        true
    }

    /// The mean vector of the probes. It is asked for each time, as a test of the server.
    fn token_center(&self) -> Result<Vec<u8>> {
        let vectors = self.api.embed(&PROBES)?;
        let width = vectors.first().map_or(0, Vec::len);
        if vectors.iter().any(|vector| vector.len() != width) {
            return Err(self.api.faulty("vectors of several sizes"));
        }
        if vectors.windows(2).all(|pair| pair[0] == pair[1]) {
            return Err(self.api.faulty("the same vector for every text"));
        }
        Ok(TokenSpace::center_of(vectors.iter().map(Vec::as_slice), width))
    }

    fn embed(&self, texts: &[&str], center: &[u8], _: Urgency) -> Result<Vec<TextVectors>> {
        let (owners, passages): (Vec<usize>, Vec<&str>) = (texts.iter().enumerate())
            .flat_map(|(owner, t)| text::passages(t).map(move |span| (owner, &t[span])))
            .unzip();
        let mut all = vec![TextVectors::default(); texts.len()];
        for (owner, vector) in owners.into_iter().zip(self.api.embed(&passages)?) {
            self.quantized(&vector, center)?.write_to(&mut all[owner].passages);
        }
        Ok(all)
    }

    fn embed_query(&self, query: &str, center: &[u8]) -> Result<QueryVectors> {
        let vector = self.api.embed_query(query)?;
        let whole = self.quantized(&vector, center)?;
        let mean = center.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes));
        let unrelated = vector.iter().zip(mean).map(|(x, c)| x * c).sum();
        Ok(QueryVectors {
            whole,
            looked_up: None,
            tokens: Vec::new(),
            unrelated_cosine: Some(unrelated),
        })
    }

    fn look_up(&self, _query: &str, _center: &[u8]) -> Result<Option<QueryVectors>> {
        Ok(None)
    }
}
