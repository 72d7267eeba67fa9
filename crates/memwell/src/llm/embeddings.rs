//! OpenAI's embeddings, which Ollama, llama.cpp and vLLM serve too.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::{Value, json};

use super::Endpoint;
use super::failure::Failure;
use super::http::{BEARER, Http, Service};
use crate::panics::Unpoisoned;
use crate::{Error, ErrorKind, Result};

const SERVICE: Service = Service {
    noun: "embeddings server",
    table: "embeddings",
    error_kind: ErrorKind::Model,
    reply_bytes: 32 << 20,
};
const TEXTS_PER_REQUEST: usize = 32;
const QUERY_TIMEOUT: Duration = Duration::from_secs(5);
/// So that a run of queries doesn't wait for a stalled server once for each.
const REST_AFTER_TIMEOUT: Duration = Duration::from_secs(30);

pub(crate) struct Embeddings {
    http: Http,
    model: String,
    stalled_at: Mutex<Option<Instant>>,
}

#[derive(Deserialize)]
struct Reply {
    data: Vec<Entry>,
}

#[derive(Deserialize)]
struct Entry {
    index: Option<usize>,
    embedding: Vec<f32>,
}

impl Embeddings {
    pub(crate) fn new(endpoint: &Endpoint, model: &str) -> Result<Self> {
        let http = Http::new(SERVICE, endpoint, "embeddings", BEARER)?;
        Ok(Self { http, model: model.into(), stalled_at: Mutex::default() })
    }

    /// One vector for each text, in order, of length 1 unless it is all zeros.
    pub(crate) fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
        let mut vectors = Vec::with_capacity(texts.len());
        for texts in texts.chunks(TEXTS_PER_REQUEST) {
            let reply = self.http.post(&self.request(texts)).map_err(|f| self.http.explain(&f))?;
            vectors.extend(self.read(&reply, texts.len())?);
            *self.stalled_at.lock().unpoisoned() = None;
        }
        Ok(vectors)
    }

    /// One short attempt, since somebody is waiting.
    pub(crate) fn embed_query(&self, query: &str) -> Result<Vec<f32>> {
        let stalled =
            || self.http.error("is too slow for a query", "queries try it again in half a minute");
        if self.stalled_at.lock().unpoisoned().is_some_and(|at| at.elapsed() < REST_AFTER_TIMEOUT) {
            return Err(stalled());
        }
        match self.http.post_once(&self.request(&[query]), QUERY_TIMEOUT) {
            Ok(reply) => Ok(self.read(&reply, 1)?.swap_remove(0)),
            Err(Failure::TimedOut(_)) => {
                *self.stalled_at.lock().unpoisoned() = Some(Instant::now());
                Err(stalled())
            }
            Err(failure) => Err(self.http.explain(&failure)),
        }
    }

    fn request(&self, texts: &[&str]) -> Value {
        json!({"model": self.model, "input": texts})
    }

    fn read(&self, reply: &[u8], count: usize) -> Result<Vec<Vec<f32>>> {
        // The parser's own message may quote the reply.
        let Reply { mut data } = serde_json::from_slice(reply)
            .map_err(|_| self.faulty("something other than vectors of numbers"))?;
        if data.len() != count {
            return Err(self.faulty(&format!("{} vectors for {count} texts", data.len())));
        }
        data.sort_by_key(|entry| entry.index);
        let is_unnumbered = data.iter().all(|entry| entry.index.is_none());
        if !is_unnumbered && !data.iter().map(|entry| entry.index).eq((0..count).map(Some)) {
            return Err(self.faulty("vectors that are numbered wrongly"));
        }
        let vectors = data.into_iter().map(|entry| normalised(entry.embedding));
        vectors.collect::<Option<_>>().ok_or_else(|| self.faulty("an empty or infinite vector"))
    }

    pub(crate) fn faulty(&self, what: &str) -> Error {
        let hint = "check embeddings.url, and that the model is one for embeddings";
        self.http.error(format!("sent {what}"), hint)
    }
}

fn normalised(mut vector: Vec<f32>) -> Option<Vec<f32>> {
    let length = vector.iter().map(|&x| f64::from(x).powi(2)).sum::<f64>().sqrt();
    if length > 0.0 {
        vector.iter_mut().for_each(|x| *x = (f64::from(*x) / length) as f32);
    }
    (length.is_finite() && !vector.is_empty()).then_some(vector)
}
