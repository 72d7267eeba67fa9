"""Fills the caches of vectors for a synthetic space, since embedding a million texts takes an hour.

A message's vector is the normalised sum of its two sentences' vectors.
"""

import hashlib
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np

from .data import Message
from .peers.embedding import Embedder, wording
from .peers.onnx import DIMENSIONS, Vectors
from .synthetic import Pair, joined

# A passage as Memwell stores it.
QUANTISED = np.dtype([("scale", "<f4"), ("codes", "i1", DIMENSIONS)])
PAIRS_AT_ONCE = 10_000


def _summed(vectors: Vectors, pairs: Sequence[Pair]) -> Iterator[Vectors]:
    for start in range(0, len(pairs), PAIRS_AT_ONCE):
        sums = vectors[np.array(pairs[start : start + PAIRS_AT_ONCE])].sum(axis=1)
        yield sums / np.linalg.norm(sums, axis=1, keepdims=True)


def _quantised(vectors: Vectors) -> list[bytes]:
    rows = np.empty(len(vectors), QUANTISED)
    rows["scale"] = abs(vectors).max(axis=1) / 127
    rows["codes"] = (vectors / rows["scale"][:, None]).round()
    return [row.tobytes() for row in rows]


def _key(message: Message) -> bytes:
    return hashlib.sha256(message["text"].encode()).digest()


def seed_peers(work: Path, sentences: Sequence[Message], pairs: Sequence[Pair]) -> None:
    embedder = Embedder(work, cached=True)
    vectors = embedder.messages([wording(sentence) for sentence in sentences])
    texts = [wording(joined(sentences, pair)) for pair in pairs]
    embedder.keep(texts, np.concatenate(list(_summed(vectors, pairs))))


def seed_memwell(
    target: Path, embedded: Path, sentences: Sequence[Message], pairs: Sequence[Pair]
) -> None:
    """`embedded` is a store of the sentences, and `target` one whose messages wait for vectors."""
    with closing(sqlite3.connect(embedded)) as source:
        query = "SELECT vector_key, passages, tokens FROM memwell_vectors"
        known = {key: (passage, tokens) for key, passage, tokens in source.execute(query)}
    # The guard may have held or changed a sentence. Memwell embeds its messages itself.
    found = [known.get(_key(sentence), (bytes(QUANTISED.itemsize), b"")) for sentence in sentences]
    passages = np.frombuffer(b"".join(passage for passage, _ in found), QUANTISED)
    pairs = [pair for pair in pairs if passages["scale"][list(pair)].all()]
    vectors = passages["codes"] * passages["scale"][:, None]
    mixed = (row for batch in _summed(vectors, pairs) for row in _quantised(batch))
    rows = (
        (_key(joined(sentences, pair)), passage, found[pair[0]][1] + found[pair[1]][1])
        for pair, passage in zip(pairs, mixed, strict=True)
    )
    insert = """INSERT INTO memwell_vectors (space, model_tag, vector_key, passages, tokens)
        SELECT id, model_tag, ?, ?, ? FROM memwell_spaces"""
    with closing(sqlite3.connect(target)) as store, store:
        store.execute("PRAGMA cache_size = -500000")
        store.executemany(insert, rows)
