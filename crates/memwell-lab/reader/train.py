"""Trains a reader on ../data/reader, and writes its weights into memwell-encoder.

    python crates/memwell-lab/reader/train.py english
    python crates/memwell-lab/reader/train.py multilingual

It needs the packages in requirements.txt. One person in twenty is held out, and the figures
after each epoch are measured on them.
"""

from __future__ import annotations

import argparse
import random
import time
import zlib
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import torch
import torch.nn.functional as F
from batches import STATEMENT_ACTS, Batch, Batcher
from huggingface_hub import hf_hub_download
from labels import STANCES, Person, read_people, read_values, writes_chinese
from model import Bert, Heads, Output
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer
from torch import Tensor
from voices import Voices, read_headings

LAB = Path(__file__).resolve().parent.parent
PEOPLE_PER_STEP = 2
HELD_OUT_EVERY = 20


@dataclass
class Preset:
    repository: str
    commit: str
    reads_chinese: bool
    # The share of the English speakers that each epoch draws.
    english_share: float
    epochs: int
    learning_rate: float
    # The share of tokens that training hides.
    hidden_tokens: float


# The commits are those of memwell-encoder's `preset.rs`.
PRESETS = {
    "english": Preset(
        "sentence-transformers/all-MiniLM-L6-v2",
        "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
        reads_chinese=False,
        english_share=1.0,
        epochs=5,
        learning_rate=8e-4,
        hidden_tokens=0.07,
    ),
    "multilingual": Preset(
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
        reads_chinese=True,
        english_share=0.4,
        epochs=5,
        learning_rate=1.3e-3,
        hidden_tokens=0.04,
    ),
}


def download(preset: Preset) -> Path:
    names = ["config.json", "tokenizer.json", "model.safetensors"]
    paths = [hf_hub_download(preset.repository, name, revision=preset.commit) for name in names]
    return Path(paths[0]).parent


def is_held_out(person: Person) -> bool:
    """By their words, so that new files change nobody's side."""
    text = "".join(turn.text for session in person for turn in session)
    return zlib.crc32(text.encode()) % HELD_OUT_EVERY == 0


def thread_logits(output: Output, batch: Batch) -> tuple[Tensor, Tensor]:
    """Each statement's logits for the threads so far and, last, a new one; and the right one."""
    count = len(batch.thread)
    scores = output.link.masked_fill(~batch.precedes, -1e4)
    threads = batch.thread.expand(count, -1)
    best = torch.full((count, count), -1e4).scatter_reduce(1, threads, scores, "amax")
    is_new = batch.thread == torch.arange(count)
    return F.pad(best, (0, 1)), batch.thread.masked_fill(is_new, count)


def loss_of(output: Output, batch: Batch) -> Tensor:
    def choice(logits: Tensor, truth: Tensor) -> Tensor:
        return F.cross_entropy(logits, truth, label_smoothing=0.02)

    def yes_or_no(logits: Tensor, truth: Tensor, among: Tensor) -> Tensor:
        losses = F.binary_cross_entropy_with_logits(logits, truth, reduction="none")
        return losses[among].sum() / among.sum().clamp(min=1)

    own = batch.topics.sum(1) > 0
    return (
        2 * choice(output.stance, batch.stance)
        + choice(output.topic[own], batch.topics[own])
        + choice(output.act[own], batch.act[own])
        + 0.5 * choice(output.about[own], batch.about[own])
        + 0.7 * F.cross_entropy(*thread_logits(output, batch))
        + 4 * yes_or_no(output.starts_clause, batch.starts_clause, batch.may_start_clause)
        + 3 * F.cross_entropy(output.relation, batch.relation)
        + 0.3 * yes_or_no(output.has_ended, batch.has_ended, batch.relation > 0)
    )


def outcomes(output: Output, batch: Batch) -> dict[str, Tensor]:
    """For each figure, whether each of its cases came out right, given the true clauses."""
    kept = batch.statements
    chance = output.stance.softmax(1)[:, 0] * output.act.softmax(1)[:, STATEMENT_ACTS].sum(1)
    accepted = chance > 0.5
    logits, thread = thread_logits(output, batch)
    is_linked = logits.argmax(1) == thread
    starts = output.starts_clause[batch.may_start_clause] > 0
    true_starts = batch.starts_clause[batch.may_start_clause] > 0
    relation = output.relation.argmax(1)
    topic = output.topic.argmax(1, keepdim=True)
    return {
        "statements kept": accepted[kept],
        "kept that are statements": kept[accepted],
        "requests and chat left out": ~accepted[(batch.stance == 1) | (batch.stance == 2)],
        "pastes, play and jokes left out": ~accepted[batch.stance >= STANCES.index("paste")],
        "topic": (batch.topics.gather(1, topic)[:, 0] > 0)[kept],
        "act": (output.act.argmax(1) == batch.act)[kept],
        "about": (output.about.argmax(1) == batch.about)[kept],
        "thread continued": is_linked[thread < len(thread)],
        "thread begun": is_linked[thread == len(thread)],
        "cuts found": starts[true_starts],
        "cuts right": true_starts[starts],
        "value tokens found": (relation == batch.relation)[batch.relation > 0],
        "value tokens right": (relation == batch.relation)[(relation > 0) & (batch.relation >= 0)],
    }


def report(bert: Bert, heads: Heads, batches: list[Batch]) -> None:
    cases = defaultdict(list)
    heads.eval()
    with torch.no_grad():
        for batch in batches:
            output = heads(bert(batch), bert.words(batch.ids), batch)
            for name, right in outcomes(output, batch).items():
                cases[name].append(right)
    heads.train()
    for name, parts in cases.items():
        right = torch.cat(parts).float()
        print(f"  {name}: {right.mean():.1%} of {len(right)}", flush=True)


def save(bert: Bert, heads: Heads, path: Path) -> None:
    weights = {**bert.updates, **heads.state_dict()}
    save_file({name: tensor.detach().half() for name, tensor in weights.items()}, path)


def load(bert: Bert, heads: Heads, path: Path) -> None:
    weights = {name: tensor.float() for name, tensor in load_file(path).items()}
    bert.updates = {name: weights[name].requires_grad_() for name in bert.updates}
    heads.load_state_dict({name: weights[name] for name in heads.state_dict()})


def train(preset: Preset, epochs: int, start: Path | None, path: Path) -> None:
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    variety = random.Random(1 if start else 0)
    folder = download(preset)
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.no_truncation()

    files = sorted((LAB / "data/reader").glob("*.txt"))
    people = [person for file in files for person in read_people(file)]
    people = [person for person in people if preset.reads_chinese or not writes_chinese(person)]
    held_out = [Batcher(tokenizer).batch([person]) for person in people if is_held_out(person)]
    people = [person for person in people if not is_held_out(person)]
    chinese = [person for person in people if writes_chinese(person)]
    english = [person for person in people if not writes_chinese(person)]
    drawn = round(preset.english_share * len(english))

    bert = Bert(folder)
    heads = Heads(bert.width)
    if start:
        load(bert, heads, start)
    updates = list(bert.updates.values())
    links = [*heads.pair.parameters(), *heads.link.parameters()]
    others = [it for it in heads.parameters() if all(it is not link for link in links)]
    groups = [{"params": group} for group in (updates, others, links)]
    optimizer = torch.optim.AdamW(groups, weight_decay=0.05, fused=True)
    steps = range(0, len(chinese) + drawn, PEOPLE_PER_STEP)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer,
        max_lr=[rate / 2 if start else rate for rate in (preset.learning_rate, 2e-3, 6e-3)],
        total_steps=epochs * len(steps),
        pct_start=0.08,
        anneal_strategy="linear",
        cycle_momentum=False,
    )
    english_values = read_values(LAB / "data/reader/values.tsv")
    chinese_values = read_values(LAB / "data/reader/values-chinese.tsv")
    batcher = Batcher(tokenizer, variety, english_values, chinese_values, preset.hidden_tokens)
    voices = Voices(people, read_headings(LAB / "data/reader/headings.tsv"), variety)
    started = time.monotonic()
    for epoch in range(1, epochs + 1):
        people = chinese + variety.sample(english, drawn)
        variety.shuffle(people)
        for first in steps:
            batch = batcher.batch(
                [voices.vary(person) for person in people[first : first + PEOPLE_PER_STEP]]
            )
            loss_of(heads(bert(batch), bert.words(batch.ids), batch), batch).backward()
            torch.nn.utils.clip_grad_norm_([*updates, *heads.parameters()], 2.0)
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()
        print(f"Epoch {epoch} of {epochs}, after {time.monotonic() - started:.0f} s")
        report(bert, heads, held_out)
        save(bert, heads, path)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("model", choices=PRESETS)
    parser.add_argument("--epochs", type=int)
    parser.add_argument("--resume", type=Path, help="go on from these weights, at half the rate")
    parser.add_argument("--output", type=Path, help="instead of the weights that are built in")
    arguments = parser.parse_args()
    preset = PRESETS[arguments.model]
    built_in = LAB.parent / f"memwell-encoder/src/reader/{arguments.model}.safetensors"
    train(preset, arguments.epochs or preset.epochs, arguments.resume, arguments.output or built_in)


if __name__ == "__main__":
    main()
