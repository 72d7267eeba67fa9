"""Reads sets of histories, and has the real pipeline measure their questions' candidates."""

from __future__ import annotations

import gzip
import json
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

# Every question is padded or cut to so many candidates and pieces of evidence.
CANDIDATES = 400
PIECES = 63


class Questions(NamedTuple):
    """A row for each question."""

    # For each candidate that is a message.
    measures: Tensor
    # Its length by estimate, or 0 for padding.
    tokens: Tensor
    # The piece of evidence that it is, from 1, or 0.
    piece: Tensor
    # With the pieces that no candidate is.
    all_pieces: Tensor
    history: Tensor

    def take(self, rows: Tensor) -> Questions:
        return Questions(*(column[rows] for column in self))


def joined(parts: Iterable[Questions]) -> Questions:
    return Questions(*map(torch.cat, zip(*parts, strict=True)))


@dataclass
class Programs:
    memwell: Path
    lab: Path
    models: Path
    # Where the stores are kept from one run to the next.
    folder: Path


def read_histories(path: Path) -> list[Any]:
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return [json.loads(line) for line in data.splitlines()]


def run(command: list[str | Path], lines: list[Any]) -> list[Any]:
    text = "".join(json.dumps(line) + "\n" for line in lines)
    output = subprocess.check_output(command, input=text, encoding="utf-8")
    return [json.loads(line) for line in output.split("\n") if line]


def store(name: str, histories: list[Any], programs: Programs) -> Path:
    """With default settings. A store that exists is taken as it is."""
    path = programs.folder / f"{name}.db"
    if not path.exists():
        for number, history in enumerate(histories):
            flags = ["--db", str(path), "--space", f"history-{number}", "--json"]
            run([programs.memwell, *flags, "import", "-"], history["messages"])
    return path


def tokens_in(text: str) -> int:
    characters = sum(character > "\u2e80" for character in text)
    return 1 + round(0.85 * characters + (len(text) - characters) / 4.4)


def measure(path: Path, programs: Programs) -> tuple[dict[str, list[str]], Questions]:
    """The measures' names, and the questions."""
    name = path.name.partition(".")[0]
    histories = read_histories(path)
    asked = [(n, question) for n, it in enumerate(histories) for question in it["questions"]]
    lines = [{"space": f"history-{n}", "query": q["text"], "now": q.get("now")} for n, q in asked]
    out = programs.folder / f"{name}.f32"
    flags = ["--db", store(name, histories, programs), "--models", programs.models, "--out", out]
    names, *candidates = run([programs.lab, "evidence", *map(str, flags)], lines)
    width = len(names["signals"]) + len(names["bearings"])
    rows = torch.from_numpy(np.fromfile(out, "<f4")).view(-1, width)

    texts = [{message["ref"]: message["text"] for message in it["messages"]} for it in histories]
    questions = []
    each = rows.split([len(refs) for refs in candidates])
    for (number, question), refs, measures in zip(asked, candidates, each, strict=True):
        kept = [place for place, ref in enumerate(refs) if ref in texts[number]][:CANDIDATES]
        padding = CANDIDATES - len(kept)
        evidence = [[it] if isinstance(it, str) else it for it in question["evidence"]]
        piece_of = {ref: n for n, piece in enumerate(evidence[:PIECES], 1) for ref in piece}
        row = Questions(
            F.pad(measures[kept], (0, 0, 0, padding))[None],
            torch.tensor([[tokens_in(texts[number][refs[it]]) for it in kept] + padding * [0]]),
            torch.tensor([[piece_of.get(refs[it], 0) for it in kept] + padding * [0]]),
            torch.tensor([len(evidence)]),
            torch.tensor([number]),
        )
        questions.append(row)
    return names, joined(questions)
