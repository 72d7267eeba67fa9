"""Trains the model that tells what a turn asks, on ../data/questions, and writes its weights.

    python crates/memwell-lab/reader/needs.py

It is a logistic regression on a turn's words, to which each preset adds one on its vector. It first
reports on each file with that file left out.
"""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import torch
import torch.nn.functional as F
from batches import attention_rows, simplified
from labels import TOPICS
from model import Bert
from tokenizers import Tokenizer
from torch import Tensor
from train import LAB, PRESETS, Preset, download
from xxhash import xxh3_64_intdigest

# These are the engine's too, in `recall/need`.
NEEDS = ["detail", "episode", "set", "summary", "advice", "none"]
BUCKETS = 1 << 14
WORD_STEP = 1 / 16
VECTOR_STEP = 1 / 4
WORDS_BESIDE_A_VECTOR = 0.7
OUTPUTS = len(NEEDS) + len(TOPICS)

HAN = "\u3400-\u9fff"
WORD = re.compile(rf"[{HAN}]|[^\W_{HAN}]+")
# A preset's vectors have unit length, so their numbers are small.
VECTOR_GAIN = 8.0
STEPS = 120
WORD_PENALTY = 1.5e-5
VECTOR_PENALTY = 1e-3


@dataclass
class Turns:
    file: Tensor
    need: Tensor
    topics: Tensor
    is_chinese: Tensor
    # Each feature's turn and bucket, and its weight.
    features: Tensor
    weights: Tensor
    vectors: list[Tensor]


def buckets_of(text: str) -> list[int]:
    folded = simplified(unicodedata.normalize("NFKC", text)).lower()
    words = ["0" if word[0] in "0123456789" else word for word in WORD.findall(folded)]
    pairs = [f"{first} {second}" for first, second in pairwise(["", *words, ""])]
    return sorted({xxh3_64_intdigest(feature.encode()) % BUCKETS for feature in words + pairs})


class Texts:
    """As much of a `Batch` as the encoder reads."""

    def __init__(self, texts: list[list[int]]) -> None:
        self.ids = torch.tensor([id for ids in texts for id in ids])
        self.positions = torch.cat([torch.arange(len(ids)) for ids in texts])
        self.rows = attention_rows([len(ids) for ids in texts])


def embed(preset: Preset, texts: list[str]) -> Tensor:
    folder = download(preset)
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()
    bert = Bert(folder)
    vectors = []
    with torch.no_grad():
        for first in range(0, len(texts), 32):
            ids = [tokenizer.encode(text).ids for text in texts[first : first + 32]]
            states = bert(Texts(ids))  # type: ignore[arg-type]
            vectors += [part.mean(0) for part in states.split([len(it) for it in ids])]
    return F.normalize(torch.stack(vectors))


def read_turns(files: list[Path]) -> Turns:
    lines = [file.read_text(encoding="utf-8").splitlines() for file in files]
    rows = [line.split("\t") for own in lines for line in own]
    texts = [text.replace("\\n", "\n") for *_, text in rows]
    buckets = [buckets_of(text) for text in texts]
    is_chinese = [bool(re.search(f"[{HAN}]", text)) for text in texts]
    english = ["" if chinese else text for text, chinese in zip(texts, is_chinese, strict=True)]
    return Turns(
        file=torch.tensor([number for number, own in enumerate(lines) for _ in own]),
        need=torch.tensor([NEEDS.index(row[0]) for row in rows]),
        topics=torch.tensor([[float(it in row[1].split(",")) for it in TOPICS] for row in rows]),
        is_chinese=torch.tensor(is_chinese),
        features=torch.tensor([(n, it) for n, own in enumerate(buckets) for it in own]).T,
        weights=torch.tensor([len(own) ** -0.25 for own in buckets for _ in own]),
        vectors=[embed(PRESETS["english"], english), embed(PRESETS["multilingual"], texts)],
    )


class Model:
    def __init__(self, width: int) -> None:
        # The last row of each is its constant.
        self.words = torch.zeros(BUCKETS + 1, OUTPUTS, requires_grad=True)
        self.vectors = torch.zeros(2, width + 1, OUTPUTS, requires_grad=True)

    def logits(self, turns: Turns, kept: float = 1.0) -> list[Tensor]:
        """By words alone, and then with each preset. Training keeps only a share of the words."""
        turn, bucket = turns.features
        weights = F.dropout(turns.weights, 1 - kept)
        by_words = self.words[-1].expand(len(turns.need), -1)
        by_words = by_words.index_add(0, turn, self.words[bucket] * weights[:, None])
        return [by_words] + [
            WORDS_BESIDE_A_VECTOR * by_words + VECTOR_GAIN * vectors @ own[:-1] + own[-1]
            for vectors, own in zip(turns.vectors, self.vectors, strict=True)
        ]


def fit(turns: Turns, among: Tensor) -> Model:
    torch.manual_seed(0)
    model = Model(turns.vectors[0].shape[1])
    # Otherwise every word first learns that topics are rare.
    rates = turns.topics[among].mean(0).logit()
    model.words.data[-1, len(NEEDS) :] = rates
    model.vectors.data[:, -1, len(NEEDS) :] = (1 - WORDS_BESIDE_A_VECTOR) * rates
    optimizer = torch.optim.Adam([model.words, model.vectors], lr=0.08)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.05, STEPS)
    for _ in range(STEPS):
        loss = WORD_PENALTY * model.words[:-1].square().sum()
        loss += VECTOR_PENALTY * model.vectors[:, :-1].square().sum()
        readable = [among, among & ~turns.is_chinese, among]
        for logits, used in zip(model.logits(turns, kept=0.7), readable, strict=True):
            need, topics = logits[used].split([len(NEEDS), len(TOPICS)], 1)
            loss += F.cross_entropy(need, turns.need[used])
            loss += len(TOPICS) * F.binary_cross_entropy_with_logits(topics, turns.topics[used])
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
    return model


def report(turns: Turns, files: list[Path]) -> None:
    for number, file in enumerate(files):
        tested = turns.file == number
        logits = fit(turns, ~tested).logits(turns)
        own_preset = 2 if turns.is_chinese[tested].float().mean() > 0.5 else 1
        for name, variant in [("words", logits[0]), ("with its preset", logits[own_preset])]:
            need, topics = variant[tested].split([len(NEEDS), len(TOPICS)], 1)
            is_right = need.argmax(1) == turns.need[tested]
            truth = turns.topics[tested]
            topic_is_right = truth.gather(1, topics.argmax(1, keepdim=True))[truth.sum(1) > 0]
            figures = f"need {is_right.float().mean():.1%}, first topic {topic_is_right.mean():.1%}"
            print(f"{file.name}, {name}: {figures}", flush=True)


def save(model: Model, path: Path) -> None:
    vectors = model.vectors.detach().clone()
    vectors[:, :-1] *= VECTOR_GAIN
    steps = torch.cat([model.words.detach() / WORD_STEP, vectors.flatten(0, 1) / VECTOR_STEP])
    path.write_bytes(steps.round().clamp(-127, 127).to(torch.int8).numpy().tobytes())


def main() -> None:
    files = sorted((LAB / "data/questions").glob("*.tsv"))
    turns = read_turns(files)
    model = fit(turns, torch.ones_like(turns.is_chinese))
    save(model, LAB.parent / "memwell/src/recall/need/weights.bin")
    report(turns, files)


if __name__ == "__main__":
    main()
