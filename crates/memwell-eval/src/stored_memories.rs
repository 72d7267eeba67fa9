//! What a space holds, and which of the benchmark's messages each memory stands for.

use std::collections::{HashMap, HashSet};

use memwell::{FactsRequest, Kind, ListRequest, MemoryId, Result, Space};
use memwell_text::count_tokens;

pub(super) struct StoredMemories(HashMap<MemoryId, StoredMemory>);

pub(super) struct StoredMemory {
    kind: Kind,
    /// A message's own ref, or those of a fact's sources.
    refs: Vec<String>,
    pub(super) tokens: usize,
    pub(super) bytes: usize,
}

impl StoredMemory {
    fn new(kind: Kind, text: &str, refs: Vec<String>) -> Self {
        Self { kind, refs, tokens: count_tokens(text), bytes: text.len() }
    }
}

impl StoredMemories {
    pub(super) fn of(space: &Space) -> Result<Self> {
        let mut held = HashMap::new();
        let mut request = ListRequest::default();
        request.filter.kinds = vec![Kind::Message];
        request.limit = 1000;
        loop {
            let page = space.list(&request)?;
            for message in page.memories {
                let refs = message.reference.into_iter().collect();
                held.insert(message.id, StoredMemory::new(Kind::Message, &message.text, refs));
            }
            request.cursor = page.next;
            if request.cursor.is_none() {
                break;
            }
        }
        // Those that have ended too: they take room, and a question about the past recalls them.
        let mut request = FactsRequest::default();
        request.viewpoint.all = true;
        for fact in space.facts(&request)?.facts {
            let sources = fact.sources.iter().filter_map(|id| held.get(id));
            let refs = sources.flat_map(|source| source.refs.clone()).collect();
            held.insert(fact.id, StoredMemory::new(Kind::Fact, &fact.text, refs));
        }
        Ok(Self(held))
    }

    pub(super) fn of_kinds(&self, kinds: &[Kind]) -> impl Iterator<Item = &StoredMemory> {
        self.0.values().filter(|memory| kinds.contains(&memory.kind))
    }

    pub(super) fn with_ids(&self, ids: impl Iterator<Item = MemoryId>) -> Vec<&StoredMemory> {
        ids.filter_map(|id| self.0.get(&id)).collect()
    }
}

/// The messages that some memories stand for, each once.
pub(super) struct Covered<'a>(HashSet<&'a String>);

impl<'a> Covered<'a> {
    pub(super) fn by(stored_memories: &[&'a StoredMemory]) -> Self {
        Self(stored_memories.iter().flat_map(|memory| &memory.refs).collect())
    }

    pub(super) fn share_of(&self, evidence: &[String]) -> f64 {
        evidence.iter().filter(|cited| self.0.contains(cited)).count() as f64
            / evidence.len() as f64
    }
}
