"""Each question's scores, as {set: {system: a list for each history}}."""

import os
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from ..data import History, write_lines
from ..names import BEAM, EFFORTS, IN_CONTEXT, LOCOMO, LONGMEMEVAL, NORMAL, PEERS
from ..options import Options
from ..peers.embedding import Embedder, wording
from ..process import Command, Failed, run
from ..provenance import cores
from ..scoring import BUDGET, DEPTH, score_context, score_hits
from ..stores import fill
from ..systems import MEMWELL_ENV, Memwell, Peer, System

Rows = list[dict[str, Any]]
Scores = dict[str, dict[str, list[Rows]]]


def _scored(system: System, history: History) -> Rows:
    texts, rows = {message["ref"]: message["text"] for message in history.messages}, []
    for question in history.questions:
        hits = system.ask(question)[0]["hits"]
        # Memwell reads the sets itself. Only its guard may have changed a text.
        untouched = (hit for hit in hits if isinstance(system, Memwell) and "findings" not in hit)
        if any(hit["text"] != texts[hit["ref"]] for hit in untouched):
            raise Failed(f"Memwell holds other texts than the peers, for: {question.text}")
        refs = [hit["ref"] for hit in hits]
        rows.append({"category": question.category, **score_hits(history, question, refs)})
    return rows


def _spaces(options: Options, name: str) -> list[str]:
    """Fills those that `held-out` hasn't, since embedding takes most of the run's time."""
    path = {LOCOMO: options.locomo, BEAM: options.beam, LONGMEMEVAL: options.longmemeval}[name]
    limit = ["--limit", str(options.histories)] if options.histories else []
    store: Command = [options.memwell, "--json", "--db", options.sets_store / "memwell.db"]
    report, _ = run([*store, "eval", name.lower(), path, *limit], MEMWELL_ENV, Path(os.devnull))
    return list(report["spaces"])


def measure(options: Options, sets: Mapping[str, list[History]]) -> Scores:
    """One process at a time, since `deep` has a deadline."""
    scores: Scores = {name: {effort: [] for effort in EFFORTS} for name in sets}
    for name, histories in sets.items():
        chosen = histories[: options.histories]
        for history, space in zip(chosen, _spaces(options, name), strict=True):
            for effort in EFFORTS:
                with Memwell.recalling(options.memwell, DEPTH, effort) as memwell:
                    memwell.use(options.sets_store, space)
                    scores[name][effort].append(_scored(memwell, history))
            with Memwell(options.memwell, ["context", "--budget", str(BUDGET)]) as context:
                context.use(options.sets_store, space)
                for row, question in zip(scores[name][NORMAL][-1], history.questions, strict=True):
                    text = context.ask(question)[0]["text"]
                    row[IN_CONTEXT] = score_context(history, question, text)
    return scores


def measure_peers(options: Options, sets: Mapping[str, list[History]]) -> Scores:
    chosen = {name: histories[: options.histories] for name, histories in sets.items()}
    chosen[LONGMEMEVAL] = chosen[LONGMEMEVAL][: options.peer_histories]
    embedder = Embedder(options.work, cached=True)
    for histories in chosen.values():
        for history in histories:
            embedder.messages([wording(message) for message in history.messages])

    def score(peer: str, name: str) -> list[Rows]:
        scores = []
        with Peer(peer, options.work, DEPTH, cached=True) as system:
            for number, history in enumerate(chosen[name]):
                store = options.work / "stores/quality" / peer / f"{name}-{number}"
                lines = write_lines(store.with_suffix(".jsonl"), history.messages)
                fill(system, store, lines, options.reuse)
                scores.append(_scored(system, history))
        return scores

    # Nothing is timed here, and spaCy keeps to one core.
    with ThreadPoolExecutor(cores()) as pool:
        jobs = {(p, name): pool.submit(score, p, name) for p in PEERS for name in reversed(chosen)}
    return {name: {peer: jobs[peer, name].result() for peer in PEERS} for name in chosen}
