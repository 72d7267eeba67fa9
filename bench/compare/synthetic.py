"""Large spaces in which every message is another pair of real sentences."""

import random
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from itertools import count, islice

from .data import History, Message, stamp

# In bytes. Two are within one of Memwell's passages, so every system has one vector for a message.
SENTENCE_LENGTHS = range(30, 200)
# Every size spans the years that LoCoMo's questions name.
FIRST, SPAN = datetime(2022, 1, 1), timedelta(days=730)

Pair = tuple[int, int]


def pool(histories: Iterable[History], size: int) -> list[Message]:
    """The first distinct sentences, each as a message."""
    sentences: dict[str, Message] = {}
    for message in (message for history in histories for message in history.messages):
        for text in re.split(r"(?<=[.!?])\s+", message["text"]):
            is_plain = text[:1].isalpha() and text.isprintable() and text.endswith(tuple(".!?"))
            if is_plain and len(text.encode()) in SENTENCE_LENGTHS:
                sentences.setdefault(text, {**message, "ref": f"m{len(sentences)}", "text": text})
    return list(sentences.values())[:size]


def pairs(sentences: int, size: int) -> list[Pair]:
    """Places in the pool. No two messages have the same two sentences, in either order."""
    if size > sentences * (sentences - 1) // 2:
        raise ValueError(f"{sentences} sentences are too few for {size} messages")
    chance = random.Random(0)
    chosen: dict[frozenset[int], Pair] = {}
    while len(chosen) < size:
        first, second = chance.sample(range(sentences), 2)
        chosen.setdefault(frozenset((first, second)), (first, second))
    return list(chosen.values())


def joined(sentences: Sequence[Message], pair: Pair) -> Message:
    first, second = (sentences[place] for place in pair)
    return {**first, "text": f"{first['text']} {second['text']}"}


def space(sentences: Sequence[Message], chosen: Sequence[Pair]) -> Iterator[Message]:
    chance, left = random.Random(0), enumerate(chosen)
    for session in count():
        turns = list(islice(left, chance.randint(20, 30)))
        if not turns:
            return
        for place, pair in turns:
            at = stamp(FIRST + SPAN * (place / len(chosen)))
            yield {
                **joined(sentences, pair),
                "ref": f"m{place}",
                "session": f"s{session}",
                "at": at,
            }
