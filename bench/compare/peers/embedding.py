"""The text and the vectors that every peer gets."""

import sqlite3
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..data import Message
from .onnx import Encoder, Vectors


def wording(message: Message) -> str:
    """No peer ranks by metadata, so the speaker's name only helps in the text."""
    return f"{message['speaker']}: {message['text']}" if "speaker" in message else message["text"]


class Embedder:
    def __init__(self, work: Path, cached: bool) -> None:
        self._encoder = Encoder(work)
        self._cache = sqlite3.connect(work / "vectors.db", timeout=60) if cached else None
        if self._cache:
            self._cache.execute("CREATE TABLE IF NOT EXISTS vectors (text PRIMARY KEY, vector)")

    def query(self, text: str) -> Vectors:
        return np.asarray(self._encoder.encode([text])[0])

    def messages(self, texts: Sequence[str]) -> Vectors:
        if not self._cache:
            return self._encoder.encode(texts)
        lookup = "SELECT vector FROM vectors WHERE text = ?"
        rows = {text: self._cache.execute(lookup, [text]).fetchone() for text in set(texts)}
        known = {text: np.frombuffer(row[0], np.float32) for text, row in rows.items() if row}
        if missing := sorted(rows.keys() - known.keys()):
            vectors = self._encoder.encode(missing)
            known.update(zip(missing, vectors, strict=True))
            self.keep(missing, vectors)
        return np.stack([known[text] for text in texts])

    def keep(self, texts: Sequence[str], vectors: Vectors) -> None:
        assert self._cache
        rows = zip(texts, (vector.tobytes() for vector in vectors), strict=True)
        with self._cache:
            self._cache.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)
