"""One space at several sizes, as {system: {size: {measure: samples}}}, with the pool's size."""

import os
import random
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

from .. import synthetic
from ..data import History, Message, Question, distinct_questions, write_lines
from ..names import LANCEDB, LOCOMO, NORMAL, SQLITE
from ..options import ROOT, Options
from ..process import run
from ..seeding import seed_memwell, seed_peers
from ..stores import fill
from ..systems import MEMWELL_ENV, Memwell, Peer, System
from ..timing import WARM_UP, first_answer, in_turns, warm_recalls

STARTS = 5


def measure(options: Options, sets: Mapping[str, list[History]]) -> dict[str, Any]:
    pool = synthetic.pool((history for part in sets.values() for history in part), options.pool)
    questions = distinct_questions(sets[LOCOMO])
    random.Random(0).shuffle(questions)
    embedded = _embedded(options, pool)
    systems: dict[tuple[str, int], System] = {}
    stores: dict[tuple[str, int], Path] = {}
    with ExitStack() as running:
        for size in sorted(set(options.sizes)):
            folder = options.work / "stores/scale" / str(size)
            pairs = synthetic.pairs(len(pool), size)
            lines = write_lines(folder / "messages.jsonl", synthetic.space(pool, pairs))
            memwell = _memwell(options)
            memwell.seed = partial(seed_memwell, embedded=embedded, sentences=pool, pairs=pairs)
            own: dict[str, System] = {NORMAL: memwell}
            if size <= options.peer_size:
                seed_peers(options.work, pool, pairs)
                own |= {it: Peer(it, options.work, 10, cached=True) for it in (LANCEDB, SQLITE)}
            for name, system in own.items():
                systems[name, size] = running.enter_context(system)
                stores[name, size] = folder / name
                fill(system, folder / name, lines, options.reuse)
                system.stop()
        os.sync()

        starts: dict[tuple[str, int], list[float]] = {key: [] for key in systems}
        for key, question in in_turns(list(systems), questions[:STARTS], block=1):
            starts[key].append(first_answer(systems[key], stores[key], question))
        recalls = warm_recalls(systems, questions[STARTS:][: WARM_UP + options.questions])
        measured: dict[str, Any] = {"pool": len(pool)}
        for (name, size), system in systems.items():
            measured.setdefault(name, {})[str(size)] = {
                "start": starts[name, size],
                "recall": recalls[name, size],
                "memory": [system.peak_megabytes()],
            }
    for size in set(options.sizes):
        shares = _exact_hits_found(options, stores[NORMAL, size], questions[: options.questions])
        measured[NORMAL][str(size)]["exact"] = shares
    return measured


def _exact_hits_found(options: Options, store: Path, questions: Sequence[Question]) -> Any:
    lines = store / "questions.txt"
    lines.write_text("".join(f"{question.text}\n" for question in questions))
    return run([options.lab, "exact", "--db", store / "memwell.db"], MEMWELL_ENV, lines, ROOT)[0]


def _memwell(options: Options) -> Memwell:
    return Memwell.recalling(options.memwell, 10, policy="keep-all")


def _embedded(options: Options, pool: list[Message]) -> Path:
    """The file of a store of these sentences."""
    folder = options.work / "stores/scale/pool"
    lines = write_lines(folder / "messages.jsonl", pool)
    with _memwell(options) as memwell:
        fill(memwell, folder / NORMAL, lines, options.reuse)
        return memwell.file
